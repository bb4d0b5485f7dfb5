//! The JSON document of a trace.

use serde_json::{Value, json};

use super::{TraceReport, heading, words};
use crate::report::text;
use crate::trace::{Block, Ending, Finding, Kind, LineTotals, Step, Trace};

fn seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}

pub fn of(report: &TraceReport) -> Value {
    let trace = &*report.trace;
    let cards = trace.cards.iter().map(|card| json!({ "name": card.name, "total_bytes": card.total_bytes }));
    let idle = trace.overview().idle_ns();
    json!({
        "headline": heading::of_trace(trace).title,
        "program": trace.program,
        "exit_status": trace.ending.map(Ending::status),
        "problem": trace.problem,
        "seconds": seconds(trace.duration_ns),
        "working_seconds": idle.map(|[_, all]| seconds(all)),
        "idle_seconds": idle.map(|[idle, _]| seconds(idle)),
        "findings": trace.findings.iter().map(|own| finding(trace, own)).collect::<Vec<_>>(),
        "totals": trace.totals,
        "lines": words::ordered_lines(trace).into_iter().map(|own| line(trace, own)).collect::<Vec<_>>(),
        "buffers": trace.blocks.iter().map(|own| buffer(trace, own)).collect::<Vec<_>>(),
        "steps": trace.steps.iter().map(|own| step(trace, own)).collect::<Vec<_>>(),
        "processes": trace.processes,
        "cards": cards.collect::<Vec<_>>(),
        "notes": words::notes(trace),
    })
}

fn finding(trace: &Trace, finding: &Finding) -> Value {
    let site = &trace.sites[finding.site];
    let related = || finding.related.iter().map(|(site, _)| &trace.sites[*site]);
    json!({
        "code": finding.code,
        "severity": if finding.is_error { "error" } else { "note" },
        "file": site.file,
        "line": site.line,
        "column": null,
        "related_lines": related().map(|site| site.line).collect::<Vec<_>>(),
        "related_files": related().map(|site| &site.file).collect::<Vec<_>>(),
        "message": words::message(trace, finding),
        "fix": finding.fix,
        "count": finding.count,
        "bytes": finding.bytes.map(|span| json!({ "offset": span.offset, "length": span.bytes })),
        "thread": null,
        "race": null,
        "cost_seconds": finding.cost.as_ref().map(|cost| seconds(cost.time_ns)),
    })
}

fn line(trace: &Trace, line: &LineTotals) -> Value {
    let site = &trace.sites[line.site];
    let (route, memory) = match line.kind {
        Kind::Allocate(memory) => (None, Some(memory.name())),
        Kind::Copy { route, is_pageable } => {
            (Some(route), route.direction().map(|_| if is_pageable { "pageable" } else { "pinned" }))
        }
        _ => (None, None),
    };
    json!({
        "file": site.file,
        "line": site.line,
        "source": site.text,
        "also_elsewhere": line.is_also_elsewhere,
        "kind": line.kind.name(),
        "name": line.name,
        "direction": route,
        "memory": memory,
        "count": line.count,
        "bytes": line.bytes,
        "host_seconds": seconds(line.host_ns),
        "card_seconds": seconds(line.card_ns),
        "gb_per_s": line.gb_per_s(),
    })
}

fn buffer(trace: &Trace, block: &Block) -> Value {
    let site = &trace.sites[block.site];
    json!({
        "name": Some(&block.label).filter(|label| !label.is_empty()),
        "file": site.file,
        "line": site.line,
        "process": block.process,
        "memory": block.memory,
        "bytes": block.bytes,
        "address": Some(block.address).filter(|address| !address.is_null()),
        "device_address": block.alias,
        "row_bytes": block.rows.map(|[row_bytes, ..]| row_bytes),
        "pitch_bytes": block.rows.map(|[_, pitch, ..]| pitch),
        "allocated_seconds": seconds(block.start_ns),
        "released_seconds": block.end_ns.map(seconds),
    })
}

fn step(trace: &Trace, step: &Step) -> Value {
    let action = &trace.actions[step.action];
    let site = &trace.sites[action.site];
    let buffers = step.buffers.iter().map(|kept| {
        json!({
            "buffer": kept.block,
            "kept_bytes": trace.versions[kept.version].len(),
            "changed_bytes": kept.earlier.map(|_| kept.changed_bytes),
            "changed_padding_bytes": kept.earlier.map(|_| kept.changed_padding_bytes),
        })
    });
    json!({ "file": site.file, "line": site.line, "name": action.name, "buffers": buffers.collect::<Vec<_>>() })
}

/// The same fields as the document's `lines`.
pub fn lines_as_csv(trace: &Trace) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for own in words::ordered_lines(trace) {
        let Value::Object(fields) = line(trace, own) else { continue };
        if rows.is_empty() {
            rows.push(fields.keys().cloned().collect());
        }
        rows.push(text::cells(&fields.into_values().collect()));
    }
    text::csv(&rows)
}
