//! A program's variables and memory at one step.

use serde::{Deserialize, Serialize};

use super::{Field, Pages, SourceLine};
use crate::ledger::{self, IndexName};
use crate::memory::{Address, HostFlags};

/// One thread of one launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ThreadId {
    /// The launch's index among the run's calls.
    pub call: u64,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

impl ThreadId {
    /// `thread 5`.
    pub fn in_block(self) -> IndexName {
        ledger::ThreadId::from(self).in_block()
    }

    /// `block (1, 2)`.
    pub fn block_name(self) -> IndexName {
        ledger::ThreadId::from(self).block_name()
    }
}

/// `thread 5 of block (1, 2)`.
impl std::fmt::Display for ThreadId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        ledger::ThreadId::from(*self).fmt(out)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ThreadStep {
    pub thread: ThreadId,
    pub step: u64,
}

/// A moment in a run: just before a statement. A step past the last one is the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Position {
    Host(u64),
    Thread(ThreadStep),
}

impl Position {
    pub const END: Self = Self::Host(u64::MAX);
}

/// Names a buffer within one run. That of a variable may name another once its function has returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BufferId(pub u32);

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Home {
    /// A host function's variable.
    #[default]
    Stack,
    /// A host global or static.
    Static,
    /// A string literal or other constant, which both sides can read.
    Literal,
    /// From `malloc`, `new` or a container.
    Heap,
    Pinned,
    Managed,
    Device,
    /// A `__device__` variable.
    Symbol,
    /// A `__constant__` variable.
    Constant,
    Shared,
    /// A GPU thread's variable.
    Local,
}

impl Home {
    pub fn is_on_device(self) -> bool {
        matches!(self, Self::Device | Self::Symbol | Self::Constant | Self::Shared | Self::Local)
    }

    pub fn is_pageable(self) -> bool {
        matches!(self, Self::Stack | Self::Static | Self::Literal | Self::Heap)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Stack => "stack",
            Self::Static => "static",
            Self::Literal => "read-only",
            Self::Constant => "constant",
            Self::Heap => "pageable",
            Self::Pinned => "pinned",
            Self::Managed => "managed",
            Self::Device | Self::Symbol => "device",
            Self::Shared => "shared",
            Self::Local => "local",
        }
    }
}

/// The geometry of a pitched allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows {
    pub row_bytes: u64,
    pub pitch_bytes: u64,
    /// In one slice.
    pub rows: u64,
    pub slices: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Null,
    /// Nothing has been assigned to the pointer.
    Unset,
    /// It belongs to no buffer.
    Unknown,
    /// The offset may lie outside the buffer.
    Buffer {
        buffer: BufferId,
        offset: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub address: Address,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredPointer {
    pub offset: u64,
    pub pointer: Pointer,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Buffer {
    pub id: BufferId,
    /// The variable, or the expression that received the allocation: the caller's, if a helper made it. It may be empty.
    pub name: String,
    pub home: Home,
    /// Such as `cudaMallocPitch`; empty for a variable.
    pub allocator: String,
    pub line: SourceLine,
    pub address: Address,
    pub bytes: u64,
    pub rows: Option<Rows>,
    /// The C type of its elements, such as `float`, when the program has shown one.
    pub element: Option<String>,
    pub element_bytes: u64,
    pub flags: HostFlags,
    /// The page-locked parts of pageable memory, as offset and length.
    pub registered: Vec<(u64, u64)>,
    pub freed_on_line: Option<SourceLine>,
    /// Whether any variable or live buffer points into it.
    pub reachable: bool,
    /// The first 64 pointers stored in it.
    pub pointers: Vec<StoredPointer>,
    /// The members of its elements, if those are structs.
    pub fields: Vec<Field>,
    /// For managed memory.
    pub pages: Option<Pages>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Datum {
    /// Nothing has written it.
    Unset,
    /// A number, or other text to show as it is.
    Text(String),
    Pointer(Pointer),
    /// The members of a struct, or the first 16 elements of an array (named `[0]`, `[1]` and so on).
    Parts(Vec<Variable>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    pub value: Datum,
    /// Set for arrays, structs and variables whose address is taken: pointers to it name this buffer.
    pub buffer: Option<BufferId>,
    pub is_parameter: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub function: String,
    pub line: SourceLine,
    pub on_device: bool,
    pub variables: Vec<Variable>,
}

/// Queued work that the host has not waited for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pending {
    /// Its index among the run's calls.
    pub call: u64,
    pub line: SourceLine,
    pub name: String,
    /// 0 is the default stream; the others count up as they are made.
    pub stream: u32,
    pub reads: Vec<BufferId>,
    pub writes: Vec<BufferId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramState {
    /// The host step; within a kernel, that of its launch.
    pub step: u64,
    /// The line about to run; at the end, the last one that ran.
    pub line: SourceLine,
    pub ended: bool,
    pub globals: Vec<Variable>,
    /// `main` first. A followed thread's frames come after the host's. At the end, the frames as they last were.
    pub frames: Vec<Frame>,
    /// Functions that lost an allocation, as they were when they returned.
    pub returned: Vec<Frame>,
    /// Allocations, released ones included, then the buffers of the variables above. At most 512.
    pub buffers: Vec<Buffer>,
    pub pending: Vec<Pending>,
    /// How many bytes of the run's `stdout` have been printed.
    pub stdout_bytes: usize,
    /// How many calls have been made.
    pub call_count: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ByteState {
    #[default]
    Unwritten,
    Written,
    /// Written, but copied or computed from bytes that nothing wrote.
    Tainted,
    /// A block that was not run might have written it.
    NotComputed,
}

/// Who last wrote a run of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Writer {
    pub offset: u64,
    pub bytes: u64,
    pub state: ByteState,
    /// 0 when nothing did.
    pub line: SourceLine,
    pub thread: Option<ThreadId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ByteRange {
    pub offset: u64,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// In order, covering all of `bytes`.
    pub writers: Vec<Writer>,
}

/// Many bytes reduced to one cell of an overview.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cell {
    /// The share of its bytes that were written, from 0 to 255. Only none is 0, and only all is 255.
    pub written: u8,
    /// The same for bytes that are [`ByteState::Tainted`].
    pub tainted: u8,
    /// The same for bytes that are [`ByteState::NotComputed`].
    #[serde(default)]
    pub not_computed: u8,
    /// The mean of its bytes.
    pub mean: u8,
    /// The line that wrote its first written byte, if any did.
    pub line: SourceLine,
}
