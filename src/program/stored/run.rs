//! What running a program gives.

use serde::{Deserialize, Serialize};

use super::{Accesses, ByteSpan, Finding, Kernel, LineCost, NamedLine, Severity, SourceLine};

/// Why a source cannot be run, or run to its end: a mistake in it, something unsupported, or a limit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {}: {message}", .line.number)]
pub struct Problem {
    /// [`SourceLine::NONE`] when no line is to blame.
    pub line: SourceLine,
    pub message: String,
}

/// A repair made to pasted text, or a remark on how the program was run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// [`SourceLine::NONE`] when it concerns the whole program.
    pub line: SourceLine,
    pub message: String,
}

impl Note {
    /// About the whole program.
    pub fn general(message: impl Into<String>) -> Self {
        Self { line: SourceLine::NONE, message: message.into() }
    }
}

/// A `#define` or a variable that is set to one number. A definition from outside replaces it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Define {
    pub name: String,
    pub line: SourceLine,
    /// The value in the source.
    pub written: f64,
    /// The value in this run.
    pub value: f64,
    pub is_integer: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
pub enum Ending {
    Exited {
        status: i32,
    },
    /// A real process would have died here, of a segmentation fault (139), `abort` (134) or the like.
    Crashed {
        status: i32,
        line: SourceLine,
        cause: String,
    },
    /// It was not run: it is not valid, or not supported.
    Refused(Problem),
    /// It met a limit, or something unsupported, on the way.
    Stopped(Problem),
}

/// Why a source was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    /// A compiler would refuse it too.
    Invalid,
    /// It uses a name or a call that the built-in library lacks: a slip, or a part that is left out.
    NotInLibrary,
    Unsupported,
    TooLarge,
}

impl Default for Ending {
    fn default() -> Self {
        Self::Exited { status: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl LaunchShape {
    pub fn blocks(&self) -> u64 {
        self.grid.iter().fold(1, |product: u64, &side| product.saturating_mul(side.into()))
    }

    pub fn block_threads(&self) -> u64 {
        self.block.iter().fold(1, |product: u64, &side| product.saturating_mul(side.into()))
    }

    pub fn block_warps(&self) -> u64 {
        self.block_threads().div_ceil(super::LANES as u64)
    }

    /// `blockIdx` of the block with this number. Blocks are numbered with x fastest.
    pub fn block_index(&self, number: u64) -> [u32; 3] {
        index_within(self.grid, number)
    }

    pub fn block_number(&self, index: [u32; 3]) -> u64 {
        number_within(self.grid, index)
    }

    /// The same for `threadIdx`.
    pub fn thread_index(&self, number: u64) -> [u32; 3] {
        index_within(self.block, number)
    }

    pub fn thread_number(&self, index: [u32; 3]) -> u64 {
        number_within(self.block, index)
    }
}

fn index_within(size: [u32; 3], number: u64) -> [u32; 3] {
    let [x, y, _] = size.map(|side| u64::from(side.max(1)));
    [number % x, number / x % y, number / x / y].map(|axis| axis as u32)
}

fn number_within(size: [u32; 3], index: [u32; 3]) -> u64 {
    let within = |number: u64, axis: usize| {
        number.saturating_mul(size[axis].into()).saturating_add(index[axis].into())
    };
    (0..3).rev().fold(0, within)
}

/// One call of the CUDA runtime, or one launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// The host step that makes it.
    pub step: u64,
    pub line: SourceLine,
    /// The function, or the kernel.
    pub name: String,
    /// Its arguments in words, such as `1,024 B, host to device`.
    pub detail: String,
    /// `cudaSuccess`, or the error's name.
    pub result: String,
    pub launch: Option<LaunchShape>,
    /// How many of a launch's blocks were run, where that was recorded.
    pub blocks_run: Option<u64>,
    /// What those blocks asked of memory, in the order of the lines, where that was recorded.
    pub accesses: Option<Vec<Accesses>>,
}

/// A statement about to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub line: SourceLine,
    /// How many calls deep it is; 1 in `main` or in the kernel itself.
    pub depth: u32,
}

/// The statements of the host, or of one GPU thread. At step `n`, `n` of them have begun.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    /// Step `count` is the end.
    pub count: u64,
    /// The first [`Timeline::LISTED`] steps. Later ones can still be inspected.
    pub steps: Vec<Step>,
}

impl Timeline {
    pub const LISTED: usize = 20_000;
}

/// How the card's bytes compare with the model's, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    #[default]
    Identical,
    /// Floating-point values differ in their last digits.
    Rounding,
    /// Values differ that depend on the order in which threads ran.
    Order,
    Different,
}

/// What lockstep with a card showed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    pub agreement: Agreement,
    pub kernels_launched: u64,
    pub bytes_compared: u64,
    /// The worst difference in a sentence, with its line.
    pub difference: Option<Note>,
    pub bytes: Option<ByteSpan>,
}

/// How much of a program was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    Whole,
    Partial,
    None,
}

/// Work that went unchecked, although the program did not stop at it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub coverage: Coverage,
    pub reason: Problem,
}

/// A size with which a program that met a limit should fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Smaller {
    pub name: String,
    pub value: u64,
    /// The other sides of the same arrays, which shrink with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<Self>,
}

impl Smaller {
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.also)
    }

    /// Words for each size, joined as in `a, b and c`.
    pub fn listed(&self, words: impl Fn(&Self) -> String) -> String {
        let mut parts: Vec<String> = self.all().map(words).collect();
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
    }
}

/// A file that a program made or changed. It lies in the worker's memory until the user saves it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrittenFile {
    pub path: String,
    pub bytes: u64,
    /// False when blocks that were not run would have written some of it.
    pub is_computed: bool,
}

/// The largest array or allocation of one name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BufferSize {
    pub name: String,
    pub bytes: u64,
    /// An `out-of-bounds` finding is about it.
    pub is_overrun: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub ending: Ending,
    /// Errors first, each cause before what followed it.
    pub findings: Vec<Finding>,
    pub repairs: Vec<Note>,
    pub notes: Vec<Note>,
    pub defines: Vec<Define>,
    /// The first [`Run::LISTED_CALLS`] calls.
    pub calls: Vec<Call>,
    pub call_count: u64,
    pub timeline: Timeline,
    /// For each line that the listed launches reach memory from, in order.
    pub line_costs: Vec<LineCost>,
    /// False when the model ran alone, even though a card was open; a note then says why.
    pub on_card: bool,
    pub comparison: Option<Comparison>,
    /// A kernel that may fault the card was kept from it.
    pub held_back_a_kernel: bool,
    pub gap: Option<Gap>,
    pub smaller: Option<Smaller>,
    /// What sentences call each source file. Empty when there is only one.
    pub file_names: Vec<String>,
    pub written_files: Vec<WrittenFile>,
    /// The paths of the files that it wanted to read, and did not find.
    pub missing_files: Vec<String>,
    /// Listed only when the program's own `main` does not run.
    pub kernels: Vec<Kernel>,
    /// The text of the `main` that was written to launch one of them. It is the last of the source files.
    pub launcher: Option<String>,
    pub page_moves: Vec<super::PageMoves>,
    /// Set with [`Ending::Refused`].
    pub refusal: Option<Refusal>,
    pub buffer_sizes: Vec<BufferSize>,
}

impl Run {
    pub const LISTED_CALLS: usize = 5_000;

    /// To follow the word "line".
    pub fn named(&self, line: SourceLine) -> NamedLine {
        line.named(&self.file_names)
    }

    /// Whether it was refused for want of a `main`, or of what it takes to launch a kernel without one.
    pub fn awaits_launch(&self) -> bool {
        !self.kernels.is_empty() && self.launcher.is_none()
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// `None` when nothing was compared.
    pub fn gpu_agrees(&self) -> Option<bool> {
        self.comparison.as_ref().map(|comparison| comparison.agreement != Agreement::Different)
    }

    pub fn coverage(&self) -> Coverage {
        match (&self.ending, &self.gap) {
            (Ending::Refused(_), _) => Coverage::None,
            (_, Some(gap)) => gap.coverage,
            (Ending::Stopped(_), None) => Coverage::Partial,
            (Ending::Exited { .. } | Ending::Crashed { .. }, None) => Coverage::Whole,
        }
    }

    /// The first reason why the coverage is not whole.
    pub fn shortfall(&self) -> Option<&Problem> {
        self.gap.as_ref().map(|gap| &gap.reason).or_else(|| self.problem())
    }

    /// Why it did not run to its end.
    pub fn problem(&self) -> Option<&Problem> {
        match &self.ending {
            Ending::Refused(problem) | Ending::Stopped(problem) => Some(problem),
            Ending::Exited { .. } | Ending::Crashed { .. } => None,
        }
    }
}
