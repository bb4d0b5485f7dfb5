//! Vocabulary and arithmetic: addresses, sizes, element types, pitched geometry, kinds and flags.

mod address;
mod contents;
mod element;
mod geometry;
mod kind;
pub mod size;
pub mod states;
mod tile;

pub use address::Address;
pub use contents::{Contents, StoredBytes};
pub use element::{Element, ElementError, hex};
pub use geometry::{Area, Geometry, GeometryError, Region, overlap};
pub use kind::{HostFlags, MemoryKind};
pub use states::ByteState;
pub use tile::{Cell, Marks, Plane, Tile, TileRequest};
