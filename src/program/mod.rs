//! CUDA source, run step by step: the front end, the machine, the runtime API and the diagnosis.

mod contents;
mod finding;
mod jobs;
pub mod lessons;
mod look;
mod run;
mod snapshot;

pub use contents::{BufferBytes, BufferTiles};
pub use finding::{ByteSpan, Code, Finding, Severity};
pub use jobs::{Bytes, FindStep, FollowThread, Inspect, Overview, RunProgram, Session, Source, register};
pub use look::{Look, Moment, Preview, RunAndLook, SeekLine, register as register_looks};
pub use run::{Agreement, Call, Comparison, Define, Ending, LaunchShape, Note, Problem, Run, Step, Timeline};
pub use snapshot::{
    Buffer, BufferId, ByteRange, ByteState, Cell, Datum, Frame, Home, Pending, Pointer, Position, Rows,
    Snapshot, StoredPointer, Target, ThreadId, ThreadStep, Variable, Writer,
};
