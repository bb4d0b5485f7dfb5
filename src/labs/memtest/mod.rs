//! The memory test: patterns written to all free device memory and read back, and what a wrong word turns out to be.

mod arena;
mod examine;
mod findings;
mod kernels;
mod plan;
mod planted;
mod results;
mod run;
mod settings;
mod word;

pub use plan::{Action, Pattern, SWEEPS, Sweep};
pub use planted::{Plant, PlantKind};
pub use results::{PatternTotals, Position, Results};
pub use run::{Progress, Test};
pub use settings::{SIMULATOR_BYTES, Settings};
pub use word::{Cause, Neighbour, SURROUNDING_BYTES, WORD_BYTES, Word, WrongWord};
