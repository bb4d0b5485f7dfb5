//! A diagnosed mistake.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BufferId, SourceLine, ThreadId, ThreadStep};
pub use crate::diagnosis::Code;

/// A code is stored by its name, which never changes.
impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let code = Self::ALL.iter().find(|code| code.name() == name);
        code.copied().ok_or_else(|| D::Error::custom(format!("unknown finding `{name}`")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Note,
}

/// Bytes counted from the start of a buffer. They may lie outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByteSpan {
    pub buffer: BufferId,
    pub offset: i64,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Touch {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RacingAccess {
    pub thread: ThreadId,
    pub line: SourceLine,
    pub touch: Touch,
}

/// What would end a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cure {
    Barrier,
    WarpBarrier,
    Atomic,
    Fence,
    SecondLaunch,
    SecondBuffer,
    OneWriter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Race {
    /// In the order that the program means them to have.
    pub accesses: [RacingAccess; 2],
    /// The lines of the barriers that both accesses lie between. `None` is the kernel's start, or its end.
    pub barrier_before: Option<SourceLine>,
    pub barrier_after: Option<SourceLine>,
    pub cure: Cure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absentee {
    pub thread: ThreadId,
    pub line: SourceLine,
    /// It waits on that line, rather than running on through it.
    pub is_waiting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    pub line: SourceLine,
    /// In characters, counted from 1; 0 when it was not recorded.
    #[serde(default)]
    pub column: u32,
    /// Up to three lines where the bad value came from or a symptom appeared.
    pub related_lines: Vec<SourceLine>,
    /// What each of `related_lines` has to do with it.
    #[serde(default)]
    pub related_labels: Vec<String>,
    pub message: String,
    #[serde(default)]
    pub fix: String,
    /// The first bytes concerned.
    #[serde(default)]
    pub bytes: Option<ByteSpan>,
    /// The host step during which it first happened.
    #[serde(default)]
    pub step: u64,
    /// The first thread that did it, when a kernel did.
    #[serde(default)]
    pub thread: Option<ThreadId>,
    /// That thread's step just after it, when the finding is best seen from inside the kernel.
    #[serde(default)]
    pub thread_step: Option<u64>,
    #[serde(default)]
    pub race: Option<Race>,
    /// For a divergent barrier, the thread that does not come.
    #[serde(default)]
    pub absentee: Option<Absentee>,
    /// How often it happened.
    #[serde(default)]
    pub count: u64,
}

impl Finding {
    /// The moment inside its kernel that shows it, if it needs one.
    pub fn within_kernel(&self) -> Option<ThreadStep> {
        Some(ThreadStep { thread: self.thread?, step: self.thread_step? })
    }
}
