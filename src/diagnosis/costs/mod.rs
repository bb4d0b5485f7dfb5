//! Notes on what a line of a traced program costs. Every time in them was measured.

mod fixes;
mod usage;

pub use usage::{Copies, LineUse, Setting, Sharing, Yardstick};

use usage::Time;

use super::Code;
use crate::memory::size::{self, KIB, MIB, count};

/// Below this, a copy's time is that of the call and not of its bytes.
pub const SMALL_BYTES: u64 = 64 * KIB;
/// A line that costs less is not worth a note.
const LEAST_NS: u64 = 1_000_000;
/// Nor is one that costs less than one part in so many of the card's working time.
const LEAST_SHARE: u64 = 500;
/// The same for what every program has some of: its set-up, and the host's own work.
const LEAST_LARGE_SHARE: u64 = 10;
const LEAST_PAGEABLE_COPIES: u64 = 3;
const LEAST_SMALL_COPIES: u64 = 100;
/// Of waits, and of allocations that are released again.
const LEAST_REPEATS: u64 = 20;
const LEAST_KEPT: u64 = 10;
const LEAST_PAUSES: u64 = 10;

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

pub fn judge(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Vec<Note> {
    let timed = [
        pageable(line, setting, yardstick),
        small(line, setting, yardstick),
        needless_sync(line, setting, yardstick),
        churn(line, setting, yardstick),
        host_bound(line, setting, yardstick),
    ];
    let timed = timed.into_iter().filter(|_| !setting.has_added_waits);
    timed.chain([growth(line, setting, yardstick)]).flatten().collect()
}

impl Yardstick {
    fn is_set_up(self, time: Time) -> bool {
        time.last_ns < self.set_up_until_ns
    }

    /// A cost must also matter without its longest part, in which a library may have been loaded.
    fn matters(self, time: Time) -> bool {
        let share = if self.is_set_up(time) { LEAST_LARGE_SHARE } else { LEAST_SHARE };
        time.sum_ns - time.longest_ns >= LEAST_NS && time.sum_ns >= self.working_ns / share
    }
}

fn tenths(marked: [bool; 10]) -> usize {
    marked.iter().filter(|&&is_marked| is_marked).count()
}

fn time(nanoseconds: u64) -> String {
    size::seconds(nanoseconds as f64 / 1e9)
}

fn pageable(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    let is_upload = line.pageable_uploads.time.sum_ns >= line.pageable_downloads.time.sum_ns;
    let copies = if is_upload { line.pageable_uploads } else { line.pageable_downloads };
    if copies.count < LEAST_PAGEABLE_COPIES || !yardstick.matters(copies.time) {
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
        fix: fixes::pageable(setting, is_upload, yardstick.is_set_up(copies.time)),
        count: copies.count,
        time_ns: copies.time.sum_ns,
        bytes: copies.bytes,
    })
}

fn small(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    let copies = line.small;
    let are_many = copies.count >= LEAST_SMALL_COPIES && yardstick.matters(copies.time);
    let do_stall = line.stalls.count >= LEAST_REPEATS && yardstick.matters(line.stalls);
    if !are_many && !do_stall {
        return None;
    }
    let each = size::bytes(copies.bytes / copies.count.max(1));
    let predicate = format!("makes {} copies of {each} on average", count(copies.count));
    let held = time(copies.time.sum_ns);
    let stalled_ns = if do_stall { line.stalls.sum_ns } else { 0 };
    let message = if do_stall {
        format!(
            "This line {predicate}. They wait for the GPU, which then idles for {} while the host works on alone. The calls add {held}.",
            time(stalled_ns)
        )
    } else {
        let held_each = time(copies.time.sum_ns / copies.count);
        format!(
            "This line {predicate}. Each holds the host for {held_each} with no kernel running, {held} in all."
        )
    };
    let are_downloads = line.small_downloads > copies.count / 2;
    Some(Note {
        code: Code::SmallCopies,
        message,
        predicate,
        fix: fixes::small(setting, are_downloads, stalled_ns > copies.time.sum_ns),
        count: copies.count,
        time_ns: copies.time.sum_ns.saturating_add(stalled_ns),
        bytes: copies.bytes,
    })
}

fn needless_sync(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    let is_habit = line.bare_waits >= LEAST_REPEATS && yardstick.matters(line.idle_after_waits);
    (is_habit && setting.sharing < Sharing::AnyKernel).then(|| {
        let predicate = format!("waits for the GPU {} times only to launch more", count(line.bare_waits));
        Note {
            code: Code::NeedlessSync,
            message: format!(
                "This line {predicate}, with no result fetched. The GPU stood idle for {} around those waits.",
                time(line.idle_after_waits.sum_ns)
            ),
            predicate,
            fix: fixes::NEEDLESS_SYNC,
            count: line.bare_waits,
            time_ns: line.idle_after_waits.sum_ns,
            bytes: 0,
        }
    })
}

fn churn(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    // Buffers that all live to the end are no churn, however many they are.
    let turns = line.releases.saturating_sub(line.outliving);
    let predicate = format!("allocates {} buffers that are soon released", count(line.releases));
    (turns >= LEAST_REPEATS && yardstick.matters(line.allocating)).then(|| Note {
        code: Code::AllocationChurn,
        message: format!(
            "This line {predicate}. Allocating and releasing them holds the host for {} with no kernel running.",
            time(line.allocating.sum_ns)
        ),
        predicate,
        fix: fixes::churn(setting),
        count: line.releases,
        time_ns: line.allocating.sum_ns,
        bytes: 0,
    })
}

fn host_bound(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    let pauses = line.pauses;
    // Loading a library also pauses the card many times, but in one burst.
    let is_habit = pauses.count >= LEAST_PAUSES && tenths(line.paused_in_tenths) >= 5;
    let is_large = pauses.sum_ns - pauses.longest_ns >= yardstick.steady_ns / LEAST_LARGE_SHARE;
    (is_habit && is_large).then(|| Note {
        code: Code::HostBound,
        predicate: "is kept waiting by the host's own work before it".to_owned(),
        message: format!(
            "The GPU stood idle {} times before this line, for {} on average, with no copy, launch or wait under way.",
            count(pauses.count),
            time(pauses.sum_ns / pauses.count)
        ),
        fix: fixes::host_bound(setting),
        count: pauses.count,
        time_ns: pauses.sum_ns,
        bytes: 0,
    })
}

fn growth(line: &LineUse, setting: Setting, yardstick: Yardstick) -> Option<Note> {
    let [first_ns, last_ns] = line.kept_between?;
    // The first step sets things up, and the last one's arrays are still live. Growth goes on in between.
    if line.kept < LEAST_KEPT || line.kept_bytes < MIB || tenths(line.kept_in_tenths) < 8 {
        return None;
    }
    let is_pinned = line.kept_pinned_bytes > line.kept_bytes / 2;
    let memory = if is_pinned { "pinned host memory" } else { "memory" };
    let all = size::bytes(line.kept_bytes);
    let held = if yardstick.matters(line.allocating) && !setting.has_added_waits {
        format!(" Allocating held the host for {} with no kernel running.", time(line.allocating.sum_ns))
    } else {
        String::new()
    };
    Some(Note {
        code: Code::MemoryGrowth,
        predicate: format!("takes more {memory} all through the run, {all} by its end"),
        message: format!(
            "{} allocations, {all} of {memory} in all, were made here over {}, and none was released before the work ended.{held}",
            count(line.kept),
            time(last_ns - first_ns)
        ),
        fix: fixes::growth(setting, is_pinned),
        count: line.kept,
        time_ns: 0,
        bytes: line.kept_bytes,
    })
}
