//! The words that a trace's text and its pictures share.

use crate::memory::{HostFlags, size};
use crate::trace::{Action, Block, Finding, Kind, LineTotals, Memory, Site, Trace};

/// Why a line's time in the table is not its cost in a note.
pub const TIME_KEY: &str = "Time is the card's for copies, memsets and kernels, and the host's for the rest. \
    A note's cost is only the time that the line keeps the GPU from running kernels.";

pub fn time(nanoseconds: u64) -> String {
    size::seconds(nanoseconds as f64 / 1e9)
}

/// Never 0 or 100 unless it is exactly so.
pub fn percent(part: u64, whole: u64) -> String {
    match part as f64 * 100.0 / whole.max(1) as f64 {
        share if share < 1.0 && part > 0 => "under 1 %".to_owned(),
        share if share > 99.0 && part < whole => "over 99 %".to_owned(),
        share => format!("{share:.0} %"),
    }
}

pub fn rate(gb_per_s: f64) -> String {
    if gb_per_s < 0.005 { "<0.01".to_owned() } else { size::three_digits(gb_per_s) }
}

/// `line 17 of train.py`, or a place that has no line.
pub fn place(site: &Site) -> String {
    if site.line == 0 { site.file.clone() } else { format!("line {} of {}", site.line, site.file) }
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// What a line or a bar does, in a few words.
pub fn doing(kind: Kind, name: &str) -> String {
    match kind {
        Kind::Allocate(memory) => format!("allocates {}", memory.name()),
        Kind::Release => "releases".to_owned(),
        Kind::Copy { route, is_pageable } if route.direction().is_some() => {
            format!("{}, {}", route.label(), if is_pageable { "pageable" } else { "pinned" })
        }
        Kind::Copy { route, .. } => format!("copies {}", route.label()),
        Kind::Memset => "memset".to_owned(),
        Kind::Launch => name.rsplit("::").next().unwrap_or(name).to_owned(),
        Kind::GraphLaunch => "launches a graph".to_owned(),
        Kind::Wait => "waits".to_owned(),
        Kind::Start => "starts CUDA".to_owned(),
        Kind::Failure | Kind::Range => name.to_owned(),
    }
}

/// The call, or the kernel without its namespaces.
pub fn called(action: &Action) -> String {
    if action.kind == Kind::Launch { doing(action.kind, &action.name) } else { action.name.clone() }
}

/// `train.py:17`, or `train.py:17 etc.` for a kernel that other lines launch too.
pub fn line_label(trace: &Trace, line: &LineTotals) -> String {
    trace.sites[line.site].label() + if line.is_also_elsewhere { " etc." } else { "" }
}

/// Failures, the lines that concern memory, the kernels, and starting CUDA. Each part is by falling time.
pub fn ordered_lines(trace: &Trace) -> Vec<&LineTotals> {
    let mut lines: Vec<&LineTotals> = trace.lines.iter().collect();
    lines.sort_by_key(|line| {
        (line.kind != Kind::Failure, line.kind == Kind::Start, line.kind == Kind::Launch)
    });
    lines
}

/// A line's count, bytes, GB/s and time.
pub fn figures(line: &LineTotals) -> [String; 4] {
    [
        size::count(line.count),
        if line.bytes > 0 { size::bytes(line.bytes) } else { String::new() },
        line.gb_per_s().filter(|_| matches!(line.kind, Kind::Copy { .. })).map(rate).unwrap_or_default(),
        time(line.time_ns()),
    ]
}

/// `d_image`, or where it was allocated.
pub fn block_name(trace: &Trace, block: &Block) -> String {
    if block.label.is_empty() { trace.sites[block.site].label() } else { block.label.clone() }
}

/// `pinned, mapped`.
pub fn block_kind(block: &Block) -> String {
    let flags = match block.memory {
        Memory::Pinned if !block.address.is_null() => HostFlags(block.flags),
        // A registration's third flag means something else.
        Memory::Registered => HostFlags(block.flags).with(HostFlags::WRITE_COMBINED, false),
        _ => HostFlags::NONE,
    };
    [vec![block.memory.name()], flags.names()].concat().join(", ")
}

/// What the same copies take from pinned memory, by this card's curve: the line, and the nanoseconds for each.
pub fn if_pinned(trace: &Trace, site: usize) -> Option<(&LineTotals, u64)> {
    trace.lines.iter().filter(|line| line.site == site && line.card_ns > 0).find_map(|line| {
        let Kind::Copy { route, is_pageable: true } = line.kind else { return None };
        let bytes = Some(line.mean_bytes()).filter(|&bytes| bytes >= 64 * size::KIB)?;
        Some((line, (trace.curve(route.direction()?, false)?.seconds_for(bytes)? * 1e9) as u64))
    })
}

/// Its message, and what this card's curves add to it.
pub fn message(trace: &Trace, finding: &Finding) -> String {
    let pinned = if_pinned(trace, finding.site).filter(|_| finding.is_pageable_cost());
    let rates = pinned.and_then(|(line, pinned_ns)| {
        Some([line.gb_per_s()?, line.mean_bytes() as f64 / pinned_ns.max(1) as f64])
    });
    // The line's own rate leaves out the host's part of each copy, so for small ones it can be the higher.
    match rates.filter(|[own, pinned]| pinned > own) {
        Some([_, pinned]) => {
            format!("{} Pinned, this card reaches {} GB/s at that size.", finding.message, rate(pinned))
        }
        None => finding.message.clone(),
    }
}

/// What a note costs, or how often a mistake was made.
pub fn weight(finding: &Finding) -> String {
    match &finding.cost {
        Some(cost) if cost.time_ns > 0 => time(cost.time_ns),
        Some(cost) => size::bytes(cost.bytes),
        None if finding.count > 1 => format!("{} times", size::count(finding.count)),
        None => String::new(),
    }
}

/// The framework whose blocks the allocations are.
pub fn caching(trace: &Trace) -> Option<String> {
    let framework = trace.processes.iter().find_map(|process| process.cached_by.as_ref())?;
    Some(format!("{framework} caches memory, so these are its blocks and not its tensors"))
}

/// The trace's own notes, and those that follow from its figures.
pub fn notes(trace: &Trace) -> Vec<String> {
    let dropped = (trace.totals.dropped > 0).then(|| {
        format!("{} found no room, so the totals are too low.", size::counted(trace.totals.dropped, "record"))
    });
    dropped.into_iter().chain(trace.notes.iter().cloned()).collect()
}
