//! Notes on what a line of a traced program costs. Every time in them was measured.

use super::Code;
use super::framework::Framework;
use crate::memory::size::{self, KIB, MIB, count};

/// Below this, a copy's time is that of the call and not of its bytes.
pub const SMALL_BYTES: u64 = 64 * KIB;
/// A line that costs less is not worth a note.
const LEAST_NS: u64 = 1_000_000;
const LEAST_PAGEABLE_COPIES: u64 = 3;
const LEAST_SMALL_COPIES: u64 = 100;
/// Of waits, and of allocations that are released again.
const LEAST_REPEATS: u64 = 20;
const LEAST_KEPT: u64 = 10;

/// What holds for a whole process.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub is_python: bool,
    pub framework: Option<Framework>,
    pub sharing: Sharing,
    /// The recorder has waited too, which spoils every time.
    pub has_added_waits: bool,
}

/// Which of the card's work touches the host's memory with no call to copy it. A wait for that work may be needed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    #[default]
    Nothing,
    Graphs,
    AnyKernel,
}

impl Setting {
    pub fn shares(&mut self, sharing: Sharing) {
        self.sharing = self.sharing.max(sharing);
    }
}

/// A sum of times.
#[derive(Clone, Copy, Default)]
pub struct Time {
    sum_ns: u64,
    longest_ns: u64,
}

impl Time {
    pub fn add(&mut self, time_ns: u64) {
        self.sum_ns = self.sum_ns.saturating_add(time_ns);
        self.longest_ns = self.longest_ns.max(time_ns);
    }

    /// Whether the cost would still matter without the longest, in which a library may have been loaded.
    fn matters(self) -> bool {
        self.sum_ns - self.longest_ns >= LEAST_NS
    }
}

#[derive(Clone, Copy, Default)]
pub struct Copies {
    pub count: u64,
    pub bytes: u64,
    /// That the host spent on them while no kernel ran.
    pub time: Time,
}

/// What one line did in a whole run.
#[derive(Default)]
pub struct LineUse {
    pub first_ns: u64,
    pub pageable_uploads: Copies,
    pub pageable_downloads: Copies,
    pub pageable_gb_per_s: Option<f64>,
    pub small: Copies,
    /// Waits that fetched nothing, after which the host only launched more.
    pub bare_waits: u64,
    pub idle_after_waits: Time,
    /// Of its allocations, wherever that was done.
    pub releases: u64,
    /// Those releases that came only after the card had stopped working.
    pub outliving: u64,
    /// In allocating and releasing, while no kernel ran.
    pub allocating: Time,
    /// Allocations that were still live when the card stopped working.
    pub kept: u64,
    pub kept_bytes: u64,
    pub kept_between: Option<[u64; 2]>,
    /// For each tenth of the kernels, whether one of those was made during it.
    pub kept_in_tenths: [bool; 10],
}

pub struct Note {
    pub code: Code,
    /// What the line does, to follow its name.
    pub predicate: String,
    pub message: String,
    pub fix: &'static str,
    pub count: u64,
    pub time_ns: u64,
    pub bytes: u64,
}

pub fn judge(line: &LineUse, setting: Setting) -> Vec<Note> {
    let timed = [
        pageable(line, setting),
        small(line.small, setting),
        needless_sync(line, setting),
        churn(line, setting),
    ];
    timed.into_iter().filter(|_| !setting.has_added_waits).chain([growth(line, setting)]).flatten().collect()
}

fn time(nanoseconds: u64) -> String {
    size::seconds(nanoseconds as f64 / 1e9)
}

fn pageable(line: &LineUse, setting: Setting) -> Option<Note> {
    let is_upload = line.pageable_uploads.time.sum_ns >= line.pageable_downloads.time.sum_ns;
    let copies = if is_upload { line.pageable_uploads } else { line.pageable_downloads };
    if copies.count < LEAST_PAGEABLE_COPIES || !copies.time.matters() {
        return None;
    }
    let [verb, side] = if is_upload { ["upload", "from"] } else { ["download", "to"] };
    let each = size::bytes(copies.bytes / copies.count);
    let times = count(copies.count);
    let rate = line
        .pageable_gb_per_s
        .map(|rate| format!(" at {} GB/s", size::three_digits(rate)))
        .unwrap_or_default();
    let others = match line.small.count {
        0 => String::new(),
        _ => format!(" The line's copies under {} are not among them.", size::bytes(SMALL_BYTES)),
    };
    Some(Note {
        code: Code::PageableCopies,
        predicate: format!("{verb}s {} {side} pageable memory in {times} copies", size::bytes(copies.bytes)),
        message: format!(
            "{times} {verb}s of {each} on average ran{rate}, and held the host for {} with no kernel beside them.{others}",
            time(copies.time.sum_ns)
        ),
        fix: how_to_pin(setting, is_upload),
        count: copies.count,
        time_ns: copies.time.sum_ns,
        bytes: copies.bytes,
    })
}

fn how_to_pin(setting: Setting, is_upload: bool) -> &'static str {
    match setting.framework {
        _ if !setting.is_python => {
            "Allocate the host's buffer once with `cudaMallocHost`, and copy with `cudaMemcpyAsync`."
        }
        Some(Framework::PyTorch) if is_upload => {
            "Pin the source: `pin_memory=True` in the `DataLoader`, then `.cuda(non_blocking=True)`."
        }
        Some(Framework::PyTorch) => {
            "Copy into a tensor that is made once, by `torch.empty(…, pin_memory=True)`."
        }
        Some(Framework::CuPy) if is_upload => "Keep the source in an array from `cupyx.empty_pinned`.",
        Some(Framework::CuPy) => {
            "Make an array once with `cupyx.empty_pinned`, and fill it with `.get(out=…)`."
        }
        Some(Framework::Numba) => "Keep the host's side in a `cuda.pinned_array` that is made once.",
        _ => "Keep the host's side in pinned memory that is allocated once, or keep the data on the GPU.",
    }
}

fn small(copies: Copies, setting: Setting) -> Option<Note> {
    (copies.count >= LEAST_SMALL_COPIES && copies.time.matters()).then(|| {
        let predicate = format!(
            "makes {} copies of {} on average",
            count(copies.count),
            size::bytes(copies.bytes / copies.count)
        );
        Note {
            code: Code::SmallCopies,
            message: format!(
                "This line {predicate}. Each holds the host for {} with no kernel running, {} in all.",
                time(copies.time.sum_ns / copies.count),
                time(copies.time.sum_ns)
            ),
            predicate,
            fix: if setting.is_python {
                "Gather the values on one side, as with `stack`, and copy them once."
            } else {
                "Gather the pieces and copy them once. For rows, use `cudaMemcpy2D`."
            },
            count: copies.count,
            time_ns: copies.time.sum_ns,
            bytes: copies.bytes,
        }
    })
}

fn needless_sync(line: &LineUse, setting: Setting) -> Option<Note> {
    let is_habit = line.bare_waits >= LEAST_REPEATS && line.idle_after_waits.matters();
    (is_habit && setting.sharing < Sharing::AnyKernel).then(|| {
        let predicate = format!("waits for the GPU {} times only to launch more", count(line.bare_waits));
        Note {
            code: Code::NeedlessSync,
            message: format!(
                "This line {predicate}, with no result fetched. The GPU stood idle for {} around those waits.",
                time(line.idle_after_waits.sum_ns)
            ),
            predicate,
            fix: "Unless the host times the work or hands its result on, as to MPI, drop the wait: a stream runs its work in order. Order streams with events.",
            count: line.bare_waits,
            time_ns: line.idle_after_waits.sum_ns,
            bytes: 0,
        }
    })
}

fn churn(line: &LineUse, setting: Setting) -> Option<Note> {
    // Buffers that all live to the end are no churn, however many they are.
    let turns = line.releases.saturating_sub(line.outliving);
    let predicate = format!("allocates {} buffers that are soon released", count(line.releases));
    (turns >= LEAST_REPEATS && line.allocating.matters()).then(|| Note {
        code: Code::AllocationChurn,
        message: format!(
            "This line {predicate}. Allocating and releasing them holds the host for {} with no kernel running.",
            time(line.allocating.sum_ns)
        ),
        predicate,
        fix: if setting.is_python {
            "Keep the array and reuse it, and let the framework keep its cache."
        } else {
            "Allocate once before the loop, or take it from a pool with `cudaMallocAsync`."
        },
        count: line.releases,
        time_ns: line.allocating.sum_ns,
        bytes: 0,
    })
}

fn growth(line: &LineUse, setting: Setting) -> Option<Note> {
    let [first_ns, last_ns] = line.kept_between?;
    // The first step sets things up, and the last one's arrays are still live. Growth goes on in between.
    let tenths = line.kept_in_tenths.iter().filter(|&&was_made| was_made).count();
    (line.kept >= LEAST_KEPT && line.kept_bytes >= MIB && tenths >= 8).then(|| Note {
        code: Code::MemoryGrowth,
        predicate: format!("takes more memory all through the run, {} by its end", size::bytes(line.kept_bytes)),
        message: format!(
            "{} allocations, {} in all, were made here over {}, and none was released before the work ended.",
            count(line.kept),
            size::bytes(line.kept_bytes),
            time(last_ns - first_ns)
        ),
        fix: if setting.is_python {
            "Find what keeps each step's arrays, such as a list of results or a sum of losses with their graphs."
        } else {
            "Release each when its turn of the loop is done with it."
        },
        count: line.kept,
        time_ns: 0,
        bytes: line.kept_bytes,
    })
}
