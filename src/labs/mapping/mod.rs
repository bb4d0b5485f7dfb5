//! Which address works on which side, and where the bytes live.

mod access;
mod arrange;
mod held;
mod settings;
mod sharing;
pub mod source;

pub use access::{Access, AccessRow, AccessTable, Side, Trial, Tried};
pub use arrange::{Arrange, Buffer, Carried, Observation, Refusal};
pub use settings::{BufferSpec, MemoryType, Settings, VALUE_COUNT};
pub use sharing::Sharing;

#[cfg(test)]
mod tests;
