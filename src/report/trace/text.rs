//! A trace as the terminal shows it: the headline, the findings with their lines, and the table by line.

use std::fmt::Write;

use super::{TraceReport, heading, words};
use crate::memory::size;
use crate::report::text::{self, one_line};
use crate::trace::{Finding, Kind, Trace};

const MOST_LINES: usize = 15;
/// Of those lines, if other calls want them too.
const MOST_KERNELS: usize = 5;
const MOST_SOURCE_CHARS: usize = 48;
const MOST_STEPS: usize = 30;

pub fn of(report: &TraceReport) -> String {
    let trace = &report.trace;
    let mut parts = vec![text::heading(&heading::of_trace(trace))];
    parts.extend(trace.findings.iter().map(|own| finding(trace, own)));
    parts.extend([lines(trace), steps(trace)]);
    let caching =
        words::caching(trace).map(|words| format!("{}.", words.replace("these are", "its allocations are")));
    let has_cost = trace.findings.iter().any(|own| own.cost.as_ref().is_some_and(|cost| cost.time_ns > 0));
    let key = has_cost.then(|| words::TIME_KEY.to_owned());
    let notes: Vec<_> = key
        .into_iter()
        .chain(caching)
        .chain(words::notes(trace))
        .map(|note| format!("note: {note}"))
        .collect();
    parts.push(notes.join("\n"));
    if !trace.processes.is_empty() {
        let errors = trace.findings.iter().filter(|finding| finding.is_error).count() as u64;
        let tally = if errors == 0 {
            "No errors found".to_owned()
        } else {
            format!("Found {}", size::counted(errors, "error"))
        };
        parts.push(format!(
            "{tally} in its CUDA calls. A trace does not see a kernel's own accesses; `memloupe run` does."
        ));
    }
    let parts: Vec<_> = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}

fn finding(trace: &Trace, finding: &Finding) -> String {
    let severity = if finding.is_error { "error" } else { "note" };
    let mut text =
        format!("{severity}[{}]: {}\n", finding.code.name(), one_line(&words::message(trace, finding)));
    let times = if finding.cost.is_none() { words::weight(finding) } else { String::new() };
    let places = [(finding.site, &times)]
        .into_iter()
        .chain(finding.related.iter().map(|(site, label)| (*site, label)));
    let row = |(site, label): (usize, &String)| {
        let site = &trace.sites[site];
        vec![
            site.label(),
            site.text.clone(),
            if label.is_empty() { String::new() } else { format!("({label})") },
        ]
    };
    text += &text::table(&places.map(row).collect::<Vec<_>>(), &[]);
    write!(text, "  fix: {}", one_line(&finding.fix)).ok();
    text
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_SOURCE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn lines(trace: &Trace) -> String {
    let lines = words::ordered_lines(trace);
    if lines.is_empty() {
        return String::new();
    }
    let titles = ["Line", "Does", "Count", "Bytes", "GB/s", "Time", "Source"].map(String::from).to_vec();
    let line_count = lines.len();
    let (kernels, calls): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|line| matches!(line.kind, Kind::Launch | Kind::Start));
    let room_for_calls = MOST_LINES - kernels.len().min(MOST_KERNELS);
    let shown = calls.into_iter().take(room_for_calls).chain(kernels).take(MOST_LINES);
    let rows = shown.map(|line| {
        let site = &trace.sites[line.site];
        let doing = words::doing(line.kind, &line.name);
        let doing = if line.kind == Kind::Failure { doing } else { shortened(&doing) };
        [
            vec![words::line_label(trace, line), doing],
            words::figures(line).to_vec(),
            vec![shortened(&site.text)],
        ]
        .concat()
    });
    text::table(&[titles].into_iter().chain(rows).collect::<Vec<_>>(), &[2, 3, 4, 5])
        + &rest(line_count, MOST_LINES)
}

fn steps(trace: &Trace) -> String {
    if trace.steps.is_empty() {
        return String::new();
    }
    let titles = ["Step", "Line", "Call", "Changed"].map(String::from).to_vec();
    let rows = (1..).zip(&trace.steps).take(MOST_STEPS).map(|(number, step): (u64, _)| {
        let action = &trace.actions[step.action];
        let changed = step.buffers.iter().filter(|kept| kept.changed_bytes > 0).map(|kept| {
            let padding = match kept.changed_padding_bytes {
                0 => String::new(),
                bytes => format!(" ({} in padding)", size::bytes(bytes)),
            };
            format!(
                "{} of {}{padding}",
                size::bytes(kept.changed_bytes),
                words::block_name(trace, &trace.blocks[kept.block])
            )
        });
        vec![
            number.to_string(),
            trace.sites[action.site].label(),
            shortened(&words::called(action)),
            changed.collect::<Vec<_>>().join(", "),
        ]
    });
    text::table(&[titles].into_iter().chain(rows).collect::<Vec<_>>(), &[0])
        + &rest(trace.steps.len(), MOST_STEPS)
}

fn rest(all: usize, shown: usize) -> String {
    if all > shown {
        format!("  and {} more, which --json lists", size::count((all - shown) as u64))
    } else {
        String::new()
    }
}
