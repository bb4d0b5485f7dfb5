//! The JSON document of a run.

use serde_json::{Value, json};

use super::ProgramReport;
use crate::program::{Call, Ending, Finding, Kernel, Note, Race, RacingAccess, SourceLine, ThreadId};

fn thread(id: ThreadId) -> Value {
    json!({ "block": id.block, "thread": id.thread })
}

/// `file` and `line`, and then `rest`.
fn placed(report: &ProgramReport, line: SourceLine, rest: Value) -> Value {
    let mut object = json!({ "file": report.path_of(line.file), "line": line.number });
    if let (Value::Object(object), Value::Object(rest)) = (&mut object, rest) {
        object.extend(rest);
    }
    object
}

fn remark(report: &ProgramReport, line: SourceLine, message: &str) -> Value {
    placed(report, line, json!({ "message": message }))
}

fn notes(report: &ProgramReport, notes: &[Note]) -> Vec<Value> {
    notes.iter().map(|note| remark(report, note.line, &report.with_folders(&note.message))).collect()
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

fn launch(report: &ProgramReport, call: &Call) -> Option<Value> {
    let blocks = call.launch?.blocks();
    Some(placed(
        report,
        call.line,
        json!({ "kernel": call.name, "blocks": blocks, "blocks_run": call.blocks_run }),
    ))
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
        "stdout": run.stdout,
        "stderr": run.stderr,
        "exit_status": exit_status,
        "coverage": run.coverage(),
        "problem": run.shortfall().map(|problem| remark(report, problem.line, &report.with_advice(problem))),
        "smaller": run.smaller,
        "findings": run.findings.iter().map(|own| finding(report, own)).collect::<Vec<_>>(),
        "launches": run.calls.iter().filter_map(|call| launch(report, call)).collect::<Vec<_>>(),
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
