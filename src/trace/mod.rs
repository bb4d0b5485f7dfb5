//! Any built program on a real card: running it with the recorder, and its records as a [`Trace`].
//!
//! The recorder's own source is in `recorder/`, beside `src/`.

mod bars;
mod cupti;
mod curves;
#[path = "../../recorder/format.rs"]
pub mod format;
mod job;
mod launch;
mod levels;
mod merge;
mod overview;
pub mod perfetto;
mod read;
mod stored;
mod totals;
mod vet;

pub use bars::{Bar, Bars, Piece};
pub use curves::Curve;
pub use job::{Printed, Record};
pub use launch::{Recording, Setup};
pub use levels::{Level, Levels, MOST_OWNERS};
pub use overview::{Overview, Slice};
pub use read::{MOST_EVENTS, read_folder, read_folder_within};
pub use stored::*;
pub use totals::Totals;

use crate::labs::{Tab, list_jobs};

list_jobs! {
    Some(Tab::Trace) => [Record],
}

/// A whole sentence.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command or the records are at fault.
    #[error("{0}")]
    Input(String),
    /// This machine cannot trace.
    #[error("{0}")]
    Unavailable(String),
}
