//! A run put together: the session and its checkpoints, lockstep with a card, and the lessons.
//!
//! What leaves this module is of the [`stored`] types, so that the engine can change while captures keep opening.

mod checkpoints;
mod closeup;
mod contents;
mod describe;
pub mod examples;
pub mod exercise;
mod fields;
mod film;
mod jobs;
mod launch;
pub mod lessons;
mod lockstep;
mod look;
mod other_pitch;
mod root;
mod running;
mod session;
mod source;
mod stored;

pub use closeup::{Examine, Wish, examine};
pub use contents::{BufferBytes, BufferTiles};
pub use film::{Film, Reel};
pub use jobs::{Bytes, FindStep, FollowThread, Inspect, Overview, ReadWrittenFile, RunProgram};
pub use launch::{KernelLaunch, LAUNCHER_NAME};
pub use look::{Look, Moment, Preview, RunAndLook, SeekLine, Seen};
pub use root::{Root, as_typed, is_source_file, is_unit, read_source};
pub use session::Session;
pub use source::{InputFile, ProgramSource, SourceFile, decode};
pub use stored::*;

pub use crate::language::limits::SOURCE_BYTES;
pub use crate::ledger::{short_names, shortened};
pub use crate::machine::STANDARD_INPUT;
pub use crate::machine::limits::STEPS;

use crate::labs::{Tab, list_jobs};

list_jobs! {
    Some(Tab::Kernels) => [examples::Count],
    Some(Tab::Program) => [
        RunProgram, RunAndLook, look::Adopt, Look, Inspect, Examine, FollowThread, FindStep, SeekLine,
        Bytes, BufferTiles, Overview, ReadWrittenFile, Film,
    ],
}
