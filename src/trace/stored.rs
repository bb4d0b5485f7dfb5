//! A trace, as reports show it and captures store it. Times are nanoseconds since its origin.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Bars, Curve, Overview, Totals};
use crate::diagnosis::{Code, Severity};
use crate::labs::timing::Direction;
use crate::memory::{Address, Element};

/// Every number that names a site, an action, a block, a process or a version is checked when one is read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(remote = "Self", default)]
pub struct Trace {
    /// The command's first word without its folder, and the script that it ran if that is among the sites.
    pub program: String,
    /// Nanoseconds since 1970.
    pub origin_ns: u64,
    pub duration_ns: u64,
    /// `None` for records that were read later.
    pub ending: Option<Ending>,
    /// Why nothing could be recorded.
    pub problem: Option<String>,
    /// Sentences about what the trace lacks.
    pub notes: Vec<String>,
    pub processes: Vec<Process>,
    pub cards: Vec<Card>,
    pub totals: Totals,
    /// Errors first, and cost notes by their cost.
    pub findings: Vec<Finding>,
    pub sites: Vec<Site>,
    /// By falling time.
    pub lines: Vec<LineTotals>,
    pub actions: Vec<Action>,
    pub lanes: Vec<Lane>,
    /// The first allocations, and those whose bytes were kept.
    pub blocks: Vec<Block>,
    /// Of `--bytes`.
    pub steps: Vec<Step>,
    /// The contents that steps refer to.
    pub versions: Vec<ByteBuf>,
    pub curves: Vec<Curve>,
    #[serde(skip)]
    pub(super) overview: OnceLock<Overview>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Exited(u8),
    Signal(u8),
}

impl Ending {
    /// As a shell reports it.
    pub fn status(self) -> u8 {
        match self {
            Self::Exited(status) => status,
            Self::Signal(signal) => signal.saturating_add(128),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Process {
    pub name: String,
    pub pid: u32,
    pub rank: Option<u32>,
    /// The framework whose allocator caches, so that allocations are its blocks and not its tensors.
    pub cached_by: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub name: String,
    pub total_bytes: u64,
    /// Its number in the first process that used it.
    pub ordinal: u32,
    /// Tells cards apart between processes. It is a checksum, and not the card's UUID.
    pub key: u32,
}

/// A place in the user's program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    /// Without its folder. With no line, it is a place in a binary or the name of a library.
    pub file: String,
    /// 0 if it is not known.
    pub line: u32,
    /// What the line says, if its file could be read.
    pub text: String,
}

impl Site {
    /// `train.py:17`.
    pub fn label(&self) -> String {
        if self.line == 0 { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Memory {
    Device,
    Pitched,
    Pooled,
    Virtual,
    Array,
    Managed,
    Pinned,
    Registered,
}

impl Memory {
    /// Managed memory may lie on either side, and is not counted.
    pub fn is_on_device(self) -> bool {
        self < Self::Managed
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Pitched => "pitched",
            Self::Pooled => "pooled",
            Self::Virtual => "virtual",
            Self::Array => "array",
            Self::Managed => "managed",
            Self::Pinned => "pinned",
            Self::Registered => "registered",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    ToDevice,
    ToHost,
    /// Or from one card to another.
    OnDevice,
    OnHost,
}

impl Route {
    pub fn label(self) -> &'static str {
        match self {
            Self::ToDevice => "to GPU",
            Self::ToHost => "to host",
            Self::OnDevice => "on the GPU",
            Self::OnHost => "on the host",
        }
    }

    /// For a copy that crosses the link.
    pub fn direction(self) -> Option<Direction> {
        match self {
            Self::ToDevice => Some(Direction::ToDevice),
            Self::ToHost => Some(Direction::ToHost),
            Self::OnDevice | Self::OnHost => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Allocate(Memory),
    Release,
    Copy {
        route: Route,
        is_pageable: bool,
    },
    Memset,
    Launch,
    GraphLaunch,
    Wait,
    Failure,
    /// An NVTX range.
    Range,
    /// The part of a call that went into making a context.
    Start,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allocate(_) => "allocation",
            Self::Release => "release",
            Self::Copy { .. } => "copy",
            Self::Memset => "memset",
            Self::Launch => "launch",
            Self::GraphLaunch => "graph-launch",
            Self::Wait => "wait",
            Self::Failure => "failure",
            Self::Range => "range",
            Self::Start => "start",
        }
    }
}

/// What a bar of the timeline stands for. Many bars share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Action {
    pub kind: Kind,
    /// The call, the kernel or the range. A failure adds its status.
    pub name: String,
    pub site: usize,
    pub bytes: u64,
}

/// The sums of one kind of call at one site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineTotals {
    pub site: usize,
    /// Some of these launches were made at other sites.
    #[serde(default)]
    pub is_also_elsewhere: bool,
    pub kind: Kind,
    pub name: String,
    pub count: u64,
    pub bytes: u64,
    /// Inside the calls.
    pub host_ns: u64,
    /// By the card's clock, and the bytes that it moved in that time.
    pub card_ns: u64,
    pub card_bytes: u64,
}

impl LineTotals {
    pub(super) fn add(&mut self, other: &Self) {
        self.is_also_elsewhere |= other.is_also_elsewhere;
        for (sum, more) in [
            (&mut self.count, other.count),
            (&mut self.bytes, other.bytes),
            (&mut self.host_ns, other.host_ns),
            (&mut self.card_ns, other.card_ns),
            (&mut self.card_bytes, other.card_bytes),
        ] {
            *sum = sum.saturating_add(more);
        }
    }

    /// The card's time where it has one. The host's also holds any wait for earlier work.
    pub fn time_ns(&self) -> u64 {
        if self.card_ns > 0 { self.card_ns } else { self.host_ns }
    }

    /// Of one call.
    pub fn mean_bytes(&self) -> u64 {
        self.bytes / self.count.max(1)
    }

    pub fn gb_per_s(&self) -> Option<f64> {
        (self.card_ns > 0 && self.card_bytes > 0).then(|| self.card_bytes as f64 / self.card_ns as f64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Track {
    /// Thread 0 has the ranges that belong to no thread.
    Ranges {
        thread: u32,
        depth: u32,
    },
    Host {
        thread: u32,
    },
    Copies {
        card: u32,
        route: Route,
    },
    Stream {
        card: u32,
        stream: u32,
    },
    /// The lives of allocations, which overlap.
    Memory,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    pub process: usize,
    pub track: Track,
    pub bars: Bars,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    pub process: usize,
    pub site: usize,
    /// The variable that its line gives to the allocator, or nothing.
    pub label: String,
    pub memory: Memory,
    pub flags: u32,
    pub address: Address,
    /// What the program was told when it asked for the device's address.
    pub alias: Option<Address>,
    pub bytes: u64,
    /// The bytes in a row, the pitch, the rows in a slice and the slices.
    pub rows: Option<[u64; 4]>,
    /// What the first kernel that tells takes it for. Only `--bytes` looks.
    #[serde(default)]
    pub element: Option<Element>,
    pub start_ns: u64,
    pub end_ns: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    /// A mistake that is only suspected is a note, whatever its code.
    pub is_error: bool,
    pub site: usize,
    /// Sites, each with what it has to do with it.
    pub related: Vec<(usize, String)>,
    pub message: String,
    pub fix: String,
    pub count: u64,
    /// When it first happened.
    pub time_ns: u64,
    pub bytes: Option<BlockBytes>,
    pub cost: Option<Cost>,
}

impl Finding {
    /// It would be an error if the trace could prove it.
    pub fn is_suspicion(&self) -> bool {
        !self.is_error && self.code.severity() == Severity::Error
    }

    pub fn is_shortage(&self) -> bool {
        self.code == Code::OutOfMemory
    }

    pub fn is_pageable_cost(&self) -> bool {
        self.code == Code::PageableCopies
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockBytes {
    pub block: usize,
    pub offset: i64,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub time_ns: u64,
    pub bytes: u64,
    /// What the line does, to follow its name in a headline.
    pub predicate: String,
}

/// A call after which `--bytes` kept some buffers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub time_ns: u64,
    pub action: usize,
    /// The one that changed most comes first.
    pub buffers: Vec<Kept>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    pub block: usize,
    pub version: usize,
    /// The version before this step, if there is one.
    pub earlier: Option<usize>,
    pub changed_bytes: u64,
    pub changed_padding_bytes: u64,
}

impl Trace {
    pub fn overview(&self) -> &Overview {
        self.overview.get_or_init(|| Overview::of(self))
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.is_error)
    }

    /// Whether the program itself did.
    pub fn has_failed(&self) -> bool {
        self.ending.is_some_and(|ending| ending.status() != 0)
    }

    /// The failed call that the program gave up over.
    pub fn fatal_failure(&self) -> Option<&Action> {
        let last = self.overview().last_failure.filter(|_| self.has_failed() && !self.was_interrupted());
        last.map(|bar| &self.actions[bar.action])
    }

    /// The note on that call, if it found no room.
    pub fn fatal_shortage(&self) -> Option<&Finding> {
        let site = self.fatal_failure()?.site;
        self.findings.iter().find(|finding| finding.is_shortage() && finding.site == site)
    }

    /// Whether somebody stopped it, and so wants no more waiting.
    pub fn was_interrupted(&self) -> bool {
        matches!(self.ending.map(Ending::status), Some(129 | 130 | 137 | 143))
    }

    pub fn has_pageable_cost(&self) -> bool {
        self.findings.iter().any(Finding::is_pageable_cost)
    }

    pub fn events(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.bars.len() as u64).sum()
    }

    /// `Rank 3: python3 (4711)`.
    pub fn process_name(&self, process: usize) -> String {
        let Process { name, pid, .. } = &self.processes[process];
        format!("{}: {name} ({pid})", self.short_process_name(process))
    }

    /// Where there is little room.
    pub fn short_process_name(&self, process: usize) -> String {
        self.processes[process]
            .rank
            .map_or_else(|| format!("Process {}", process + 1), |rank| format!("Rank {rank}"))
    }

    pub fn track_name(&self, lane: &Lane) -> String {
        let of_card = |card: u32| if self.cards.len() > 1 { format!(", card {card}") } else { String::new() };
        match lane.track {
            Track::Ranges { .. } => "NVTX".to_owned(),
            Track::Host { thread: 1 } => "Host thread".to_owned(),
            Track::Host { thread } => format!("Host thread {thread}"),
            Track::Copies { card, route } => format!("Copies {}{}", route.label(), of_card(card)),
            Track::Stream { card, stream } => format!("Stream {stream}{}", of_card(card)),
            Track::Memory => "Memory".to_owned(),
        }
    }

    /// Errors, suspected mistakes, what the program gave up over, costs by their time, and the rest.
    pub(super) fn sort(&mut self) {
        let fatal = self.has_failed().then(|| self.fatal_shortage().cloned()).flatten();
        self.findings.sort_by_key(|finding| {
            let cost = finding.cost.as_ref().map(|cost| (cost.time_ns, cost.bytes));
            (
                !finding.is_error,
                finding.code.severity(),
                Some(finding) != fatal.as_ref(),
                std::cmp::Reverse(cost),
            )
        });
        // Its focus is on the first finding.
        self.overview.take();
        self.lines.sort_by_key(|line| std::cmp::Reverse(line.time_ns()));
    }
}

/// Which bytes differ between two versions of a buffer. A byte can keep its value by chance, so where rows are
/// whole words, a word counts as a whole.
pub fn changes<'a>(
    block: &Block,
    before: &'a [u8],
    after: &'a [u8],
) -> impl Iterator<Item = std::ops::Range<u64>> + 'a {
    let row_bytes = block.rows.map_or(block.bytes, |[row_bytes, ..]| row_bytes);
    let unit = if row_bytes.is_multiple_of(4) { 4 } else { 1 };
    let units = (0_u64..).step_by(unit).zip(before.chunks(unit).zip(after.chunks(unit)));
    units.filter(|(_, (old, new))| old != new).map(|(start, (_, new))| start..start + new.len() as u64)
}
