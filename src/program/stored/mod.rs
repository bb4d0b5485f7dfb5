//! The results of a run, as they cross from the worker and lie in captures.
//!
//! Released versions wrote these: add fields with defaults, and never rename or retype one.

mod array;
mod buffer_map;
mod closeup;
mod finding;
mod kernel;
mod line;
mod managed;
mod request;
mod run;
mod state;
mod traffic;

pub use array::{ArrayShape, Field, RowsFrom};
pub use buffer_map::{BufferMap, MapCell, Reach, Visitor};
pub use closeup::{Access, AccessChoice, Closeup, Padded};
pub use finding::{Absentee, ByteSpan, Code, Cure, Finding, Race, RacingAccess, Severity, Touch};
pub use kernel::{Kernel, KernelParameter};
pub use line::{NamedLine, SourceLine};
pub use managed::{Mover, PageMoves, PageRun, Pages, Residence};
pub use request::{LINE_BYTES, Request};
pub use run::{
    Agreement, BufferSize, Call, Comparison, Coverage, Define, Ending, Gap, LaunchShape, Note, Problem,
    Refusal, Run, Smaller, Step, Timeline, WrittenFile,
};
pub use state::{
    Buffer, BufferId, ByteRange, ByteState, Cell, Datum, Frame, Home, Pending, Pointer, Position,
    ProgramState, Rows, StoredPointer, Target, ThreadId, ThreadStep, Variable, Writer,
};
pub use traffic::{AccessKind, Accesses, BANK_BYTES, BANKS, Cost, LANES, LineCost, SECTOR_BYTES, Space};
