//! The memory hierarchy: latency and bandwidth against the size of the data, and the levels that show in them.

mod kernels;
mod levels;
mod measure;
mod plateaus;
mod results;

pub use levels::{Level, LevelName};
pub use measure::{Measure, Progress};
pub use results::{Point, Results, Settings, Sizes};
