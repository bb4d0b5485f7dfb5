//! Vocabulary and arithmetic: addresses, sizes, element types, pitched geometry, kinds and flags.

mod address;
mod kind;
pub mod size;

pub use address::Address;
pub use kind::{HostFlags, MemoryKind};
