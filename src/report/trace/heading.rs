//! The sentence over a trace: its first mistake, or else its largest cost.

use super::words::{self, percent, time};
use super::{OpenStep, TraceReport};
use crate::memory::MemoryKind;
use crate::memory::size::{bytes, count, counted};
use crate::report::{Heading, Tone};
use crate::trace::{Action, Ending, Finding, Kind, Trace};

/// A card that idles for less than one part in so many is no cause for alarm.
const ALARMING_IDLE: u64 = 10;

pub fn of_trace(trace: &Trace) -> Heading {
    if let Some(problem) = &trace.problem {
        return Heading::new("Nothing was recorded", problem);
    }
    if trace.processes.is_empty() {
        let detail = "No process of it made a CUDA call that concerns memory or a kernel. Processes on other machines are traced there.";
        return Heading::new(
            format!("`{}` did not use a card", trace.program),
            format!("{}{detail}", ending(trace)),
        );
    }
    let totals = &trace.totals;
    let (title, first) = opening(trace);
    let detail = format!(
        "{first}{}A trace of `{}`{}: {}, {} and {} in {}.",
        ending(trace),
        trace.program,
        if trace.processes.len() > 1 {
            format!(", {} processes", count(trace.processes.len() as u64))
        } else {
            String::new()
        },
        counted(totals.allocations, "allocation"),
        plural(totals.copies, "copy", "copies"),
        plural(totals.launches, "launch", "launches"),
        time(trace.duration_ns)
    );
    let capacity = trace.cards.iter().fold(0_u64, |sum, card| sum.saturating_add(card.total_bytes));
    let of_capacity = if capacity > 0 { format!(", of {}", bytes(capacity)) } else { String::new() };
    let moved = |heading: Heading, label: &str, all: u64, pageable: u64| {
        let (share, kind) = match all.saturating_sub(pageable) {
            _ if all == 0 => return heading.stat(label, "nothing", Tone::Plain),
            pinned if pinned > pageable => (pinned, MemoryKind::Pinned),
            _ => (pageable, MemoryKind::Pageable),
        };
        let share = if share == all { "all".to_owned() } else { percent(share, all) };
        heading.stat(format!("{label}, {share} {}", kind.name()), bytes(all), Tone::Memory(kind))
    };
    let peak = bytes(totals.peak_device_bytes);
    let heading = Heading::new(title, detail).stat(
        format!("Peak GPU memory{of_capacity}"),
        peak,
        Tone::Memory(MemoryKind::Device),
    );
    let heading = moved(heading, "To GPU", totals.bytes_to_device, totals.pageable_bytes_to_device);
    let heading = moved(heading, "To host", totals.bytes_to_host, totals.pageable_bytes_to_host);
    match trace.overview().idle_ns() {
        Some([idle_ns, all_ns]) => heading.stat(
            match trace.overview().end_of_set_up() {
                Some(_) => format!("No kernel, of {} after set-up", time(all_ns)),
                None => format!("Time with no kernel, of {}", time(all_ns)),
            },
            percent(idle_ns, all_ns),
            if idle_ns > all_ns / ALARMING_IDLE { Tone::Warning } else { Tone::Plain },
        ),
        None => heading,
    }
}

/// The title, and what follows it with a space after that.
fn opening(trace: &Trace) -> (String, String) {
    let told = |finding: &Finding| (title_of(trace, finding), format!("{} ", finding.message));
    if let Some(mistake) = trace.findings.first().filter(|first| first.is_error || first.is_suspicion()) {
        return told(mistake);
    }
    if let Some(failure) = trace.fatal_failure() {
        return trace.fatal_shortage().map_or_else(|| (failure_title(trace, failure), String::new()), told);
    }
    match trace.findings.iter().find(|finding| finding.cost.is_some()) {
        Some(costliest) => (title_of(trace, costliest), gain(trace, costliest)),
        // `--bytes` spoils the times, and a short timeline lacks them.
        None if trace.findings.is_empty() && trace.steps.is_empty() && trace.totals.thinned == 0 => {
            (plain_title(trace), "No line costs enough for a note. ".to_owned())
        }
        None => (plain_title(trace), String::new()),
    }
}

fn plural(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", count(number), if number == 1 { one } else { many })
}

fn title_of(trace: &Trace, finding: &Finding) -> String {
    let site = &trace.sites[finding.site];
    let place = words::place(site);
    let subject = if site.line == 0 { format!("The call in {place}") } else { words::capitalised(&place) };
    match &finding.cost {
        Some(cost) if cost.time_ns > 0 => {
            format!("{subject} {}, which costs {}", cost.predicate, time(cost.time_ns))
        }
        Some(cost) => format!("{subject} {}", cost.predicate),
        None if finding.is_error => {
            format!("{}, {} {place}", finding.code.title(), if site.line == 0 { "in" } else { "on" })
        }
        None if finding.is_shortage() => format!("{subject} runs out of memory"),
        None => format!("{subject} gives a kernel a pointer to released memory"),
    }
}

/// What pinning would change, with a space after it.
fn gain(trace: &Trace, finding: &Finding) -> String {
    let pinned = words::if_pinned(trace, finding.site).filter(|_| finding.is_pageable_cost());
    let Some((line, pinned_ns)) = pinned else { return String::new() };
    let on_card_ns = (line.mean_bytes() as f64 / line.gb_per_s().unwrap_or(1.0)) as u64;
    // The curves are from call to completion, which takes at least as long as the host is held.
    let held_ns = finding.cost.as_ref().map_or(0, |cost| cost.time_ns / finding.count.max(1));
    let each_ns = on_card_ns.max(held_ns);
    if pinned_ns >= each_ns {
        return String::new();
    }
    format!("Pinned, such a copy takes {} on this card instead of {}. ", time(pinned_ns), time(each_ns))
}

fn failure_title(trace: &Trace, failure: &Action) -> String {
    let (call, status) = failure.name.split_once(": ").unwrap_or((&failure.name, "an error"));
    format!("`{call}` failed with {status}, at {}", trace.sites[failure.site].label())
}

fn plain_title(trace: &Trace) -> String {
    let totals = &trace.totals;
    format!(
        "`{}` peaks at {} of GPU memory, and moves {} across the link",
        trace.program,
        bytes(totals.peak_device_bytes),
        bytes(totals.bytes_to_device.saturating_add(totals.bytes_to_host))
    )
}

/// How the program failed, with a space after it.
fn ending(trace: &Trace) -> String {
    let signal = match trace.ending {
        None | Some(Ending::Exited(0)) => return String::new(),
        Some(Ending::Exited(status)) => return format!("The program exited with status {status}. "),
        Some(Ending::Signal(signal)) => signal,
    };
    let cause = match signal {
        2 => "an interrupt",
        6 => "`abort`",
        9 => "a kill",
        11 => "a segmentation fault",
        _ => return format!("The program ended by signal {signal}. "),
    };
    format!("The program ended by {cause}. ")
}

pub fn of_step(report: &TraceReport, open: &OpenStep<'_>) -> Heading {
    let trace = &report.trace;
    let name = words::block_name(trace, open.block);
    let call = format!("`{}`", words::called(open.action));
    let kept = open.kept;
    let title = match (kept.earlier, kept.changed_bytes, kept.changed_padding_bytes) {
        (None, ..) if matches!(open.action.kind, Kind::Allocate(_)) => format!("`{name}` as {call} gave it"),
        (None, ..) => format!("`{name}` after {call}, when it was first kept"),
        (_, 0, _) => format!("{call} changed nothing in `{name}`"),
        (_, _, padding @ 1..) if open.finding.is_some() => {
            format!("{call} ignores the pitch, and writes {} of padding in `{name}`", bytes(padding))
        }
        (_, changed, _) if open.finding.is_some() => {
            format!("{call} ignores a pitch, and changes {} of `{name}`", bytes(changed))
        }
        (_, changed, _) => format!("{call} changed {} of `{name}`", bytes(changed)),
    };
    let kept_bytes = trace.versions[kept.version].len() as u64;
    let part = if kept_bytes < open.block.bytes {
        format!(" Only its first {} were kept.", bytes(kept_bytes))
    } else {
        String::new()
    };
    let meaning =
        open.finding.map_or("A write that leaves a value as it was cannot be seen.".to_owned(), |finding| {
            format!("{} {}", finding.message, finding.fix)
        });
    let detail = format!(
        "Step {} of {}, at {}. {meaning}{part}",
        count(open.number as u64),
        count(trace.steps.len() as u64),
        trace.sites[open.action.site].label()
    );
    let heading = Heading::new(title, detail).stat(
        words::capitalised(&words::block_kind(open.block)),
        bytes(open.block.bytes),
        Tone::Plain,
    );
    let heading = heading.stat(
        "Changed in this step",
        if kept.earlier.is_some() { bytes(kept.changed_bytes) } else { "not known".to_owned() },
        Tone::Plain,
    );
    let Some([row_bytes, pitch, ..]) = open.block.rows else { return heading };
    let tone =
        if open.finding.is_some() && kept.changed_padding_bytes > 0 { Tone::Mistake } else { Tone::Plain };
    heading.stat("Of that, in padding", bytes(kept.changed_padding_bytes), tone).stat(
        "Row, and pitch from the driver",
        format!("{} B, {} B", count(row_bytes), count(pitch)),
        Tone::Memory(MemoryKind::Device),
    )
}
