//! The copy bench: one 2D or 3D copy with any arguments, and the bytes that it really moved.

mod arguments;
mod bench;
mod diagnosis;
mod provenance;
mod settings;
pub mod source;

pub use arguments::{Argument, Arguments};
pub use bench::{LIMIT_BYTES, MAX_ROWS, Observation, RunCopy, TryFaults};
pub use diagnosis::{Blame, Refusal};
pub use provenance::{Counts, Move};
pub use settings::{End, Ends, Mistake, PitchRule, Settings, Side, WidthRule};

#[cfg(test)]
mod tests;
