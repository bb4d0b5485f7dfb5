//! Arithmetic on 32 lanes at once. The lanes are a warp's threads, or as many turns of a host loop.

pub mod compute;
mod mask;
pub mod packing;
mod registers;
mod slope;

pub use mask::{Lanes, lanes_in, mask_of};
pub use registers::Registers;
pub use slope::{LaneRows, Ramp, Slope};
