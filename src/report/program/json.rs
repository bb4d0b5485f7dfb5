//! The JSON document of a run.

use serde_json::{Value, json};

use super::ProgramReport;
use crate::program::{
    AccessKind, Accesses, Call, Closeup, Ending, Finding, Kernel, LineCost, Note, PageMoves, Race,
    RacingAccess, SECTOR_BYTES, SourceLine, ThreadId,
};
use crate::report::Report;

fn thread(id: ThreadId) -> Value {
    json!({ "block": id.block, "thread": id.thread })
}

/// The fields of one object, and then those of another.
fn joined(mut object: Value, rest: Value) -> Value {
    if let (Value::Object(object), Value::Object(rest)) = (&mut object, rest) {
        object.extend(rest);
    }
    object
}

/// `file` and `line`, and then `rest`.
fn placed(report: &ProgramReport, line: SourceLine, rest: Value) -> Value {
    joined(json!({ "file": report.path_of(line.file), "line": line.number }), rest)
}

fn remark(report: &ProgramReport, line: SourceLine, message: &str) -> Value {
    placed(report, line, json!({ "message": message }))
}

fn notes(report: &ProgramReport, notes: &[Note]) -> Vec<Value> {
    notes.iter().map(|note| remark(report, note.line, &report.with_hints(&note.message))).collect()
}

fn race(report: &ProgramReport, race: &Race) -> Value {
    let access = |access: RacingAccess| {
        placed(report, access.line, json!({ "does": access.touch, "thread": thread(access.thread) }))
    };
    json!({
        "accesses": race.accesses.map(access),
        "barrier_before": race.barrier_before.map(|line| line.number),
        "barrier_before_file": race.barrier_before.map(|line| report.path_of(line.file)),
        "barrier_after": race.barrier_after.map(|line| line.number),
        "barrier_after_file": race.barrier_after.map(|line| report.path_of(line.file)),
        "cure": race.cure,
    })
}

fn page_moves(report: &ProgramReport, moves: &PageMoves) -> Value {
    let PageMoves { buffer, line, mover, to, pages, page_bytes } = moves;
    placed(
        report,
        *line,
        json!({ "buffer": buffer, "by": mover, "to": to, "pages": pages, "page_bytes": page_bytes }),
    )
}

/// The sums of some accesses.
pub fn access_counts(accesses: &[Accesses]) -> Value {
    use AccessKind::{
        ConstantLoad, GlobalAtomic, GlobalLoad, GlobalStore, SharedAtomic, SharedIncrement, SharedLoad,
        SharedStore,
    };

    let sum = |kinds: &[AccessKind], part: fn(&Accesses) -> u64| {
        accesses.iter().filter(|own| kinds.contains(&own.kind)).map(part).fold(0, u64::saturating_add)
    };
    let requests = |kinds: &[AccessKind]| sum(kinds, |own| own.requests);
    let units = |kinds: &[AccessKind]| sum(kinds, |own| own.units);
    json!({
        "global_load_requests": requests(&[GlobalLoad]),
        "global_load_sectors": units(&[GlobalLoad]),
        "global_store_requests": requests(&[GlobalStore]),
        "global_store_sectors": units(&[GlobalStore]),
        "global_bytes_used": sum(&[GlobalLoad, GlobalStore], |own| own.used_bytes),
        "global_bytes_fetched": units(&[GlobalLoad, GlobalStore]).saturating_mul(SECTOR_BYTES),
        "shared_load_requests": requests(&[SharedLoad]),
        "shared_load_wavefronts": units(&[SharedLoad]),
        "shared_store_requests": requests(&[SharedStore]),
        "shared_store_wavefronts": units(&[SharedStore]),
        "global_atomic_requests": requests(&[GlobalAtomic]),
        "global_atomic_sectors": units(&[GlobalAtomic]),
        "shared_atomic_requests": requests(&[SharedAtomic, SharedIncrement]),
        "shared_atomic_wavefronts": units(&[SharedAtomic, SharedIncrement]),
        "constant_requests": requests(&[ConstantLoad]),
        "constant_turns": units(&[ConstantLoad]),
        "idle_lanes": accesses.iter().map(|own| own.idle_lanes).fold(0, u64::saturating_add),
    })
}

fn launch(report: &ProgramReport, call: &Call) -> Option<Value> {
    let blocks = call.launch?.blocks();
    let mut object = json!({ "kernel": call.name, "blocks": blocks, "blocks_run": call.blocks_run });
    if let Some(accesses) = &call.accesses {
        let lines = accesses.chunk_by(|one, other| one.line == other.line);
        object = joined(object, access_counts(accesses));
        object["lines"] = lines.map(|own| placed(report, own[0].line, access_counts(own))).collect();
    }
    Some(placed(report, call.line, object))
}

/// A launch's place in `launches`, counted from 1.
fn launch_number(report: &ProgramReport, call: u64) -> usize {
    report.run.launches().take_while(|&own| own <= call).count()
}

fn line_cost(report: &ProgramReport, line: &LineCost) -> Value {
    let rest = json!({
        "launch": launch_number(report, line.call),
        "kind": line.kind,
        "requests": line.cost.requests,
        "units": line.cost.units,
        "needed_units": line.cost.needed_units,
    });
    placed(report, line.line, rest)
}

fn closeup(report: &ProgramReport, closeup: &Closeup) -> Value {
    let place = placed(report, closeup.line, json!({ "launch": launch_number(report, closeup.call) }));
    joined(place, crate::report::closeup::json(closeup))
}

fn kernel(report: &ProgramReport, kernel: &Kernel) -> Value {
    let parameters = kernel.parameters.iter().map(|parameter| {
        json!({ "name": parameter.name, "type": parameter.type_name, "pointer": parameter.is_pointer })
    });
    placed(report, kernel.line, json!({ "name": kernel.name, "parameters": parameters.collect::<Vec<_>>() }))
}

fn finding(report: &ProgramReport, finding: &Finding) -> Value {
    let related = &finding.related_lines;
    json!({
        "code": finding.code,
        "severity": finding.severity,
        "file": report.path_of(finding.line.file),
        "line": finding.line.number,
        "column": (finding.column > 0).then_some(finding.column),
        "related_lines": related.iter().map(|line| line.number).collect::<Vec<_>>(),
        "related_files": related.iter().map(|line| report.path_of(line.file)).collect::<Vec<_>>(),
        "message": finding.message,
        "fix": finding.fix,
        "count": finding.count,
        "bytes": finding.bytes.map(|span| json!({ "offset": span.offset, "length": span.bytes })),
        "thread": finding.thread.map(thread),
        "race": finding.race.as_ref().map(|own| race(report, own)),
    })
}

pub fn of(report: &ProgramReport) -> Value {
    let run = &report.run;
    let exit_status = match run.ending {
        Ending::Exited { status } | Ending::Crashed { status, .. } => Some(status),
        Ending::Refused(_) | Ending::Stopped(_) => None,
    };
    let calls = run.calls.iter().map(|call| {
        placed(report, call.line, json!({ "name": call.name, "detail": call.detail, "result": call.result }))
    });
    let written = run
        .written_files
        .iter()
        .map(|file| json!({ "path": file.path, "bytes": file.bytes, "computed": file.is_computed }));
    let comparison = run.comparison.as_ref().map(|comparison| {
        json!({
            "agreement": comparison.agreement,
            "kernels_launched": comparison.kernels_launched,
            "bytes_compared": comparison.bytes_compared,
            "difference": comparison.difference.as_ref().map(|note| remark(report, note.line, &note.message)),
        })
    });
    json!({
        "headline": report.heading().title,
        "stdout": run.stdout,
        "stderr": run.stderr,
        "exit_status": exit_status,
        "coverage": run.coverage(),
        "problem": run.shortfall().map(|problem| remark(report, problem.line, &report.with_advice(problem))),
        "smaller": run.smaller,
        "findings": (!report.hides_answer()).then(|| run.findings.iter().map(|own| finding(report, own)).collect::<Vec<_>>()),
        "exercise": report.exercise.as_ref().map(|shown| shown.json(run)),
        "launches": run.calls.iter().filter_map(|call| launch(report, call)).collect::<Vec<_>>(),
        "line_costs": report.line_costs().iter().map(|cost| line_cost(report, cost)).collect::<Vec<_>>(),
        "closeup": report.closeup.as_ref().filter(|shown| !shown.is_only_drawn).map(|shown| closeup(report, &shown.closeup)),
        "page_moves": run.page_moves.iter().map(|moves| page_moves(report, moves)).collect::<Vec<_>>(),
        "kernel_held_back": run.held_back_a_kernel,
        "gpu_agrees": run.gpu_agrees(),
        "comparison": comparison,
        "repairs": notes(report, &run.repairs),
        "notes": notes(report, &run.notes),
        "files": (0..report.texts().count() as u32).map(|file| report.path_of(file)).collect::<Vec<_>>(),
        "kernels": run.kernels.iter().map(|own| kernel(report, own)).collect::<Vec<_>>(),
        "written_files": written.collect::<Vec<_>>(),
        "missing_files": run.missing_files,
        "calls": calls.collect::<Vec<_>>(),
        "call_count": run.call_count,
    })
}
