//! The JSON document of a run.

use serde_json::{Value, json};

use super::ProgramReport;
use crate::program::{Ending, Finding};

fn finding(finding: &Finding) -> Value {
    json!({
        "code": finding.code,
        "severity": finding.severity,
        "line": finding.line,
        "related_lines": finding.related_lines,
        "message": finding.message,
        "fix": finding.fix,
        "count": finding.count,
        "bytes": finding.bytes.map(|span| json!({ "offset": span.offset, "length": span.bytes })),
        "thread": finding.thread.map(|id| json!({ "block": id.block, "thread": id.thread })),
    })
}

pub fn of(report: &ProgramReport) -> Value {
    let run = &report.run;
    let exit_status = match run.ending {
        Ending::Exited { status } | Ending::Crashed { status, .. } => Some(status),
        Ending::Refused(_) | Ending::Stopped(_) => None,
    };
    let calls = run.calls.iter().map(
        |call| json!({ "line": call.line, "name": call.name, "detail": call.detail, "result": call.result }),
    );
    let comparison = run.comparison.as_ref().map(|comparison| {
        json!({
            "agreement": comparison.agreement,
            "kernels_launched": comparison.kernels_launched,
            "bytes_compared": comparison.bytes_compared,
            "difference": comparison.difference,
        })
    });
    json!({
        "stdout": run.stdout,
        "stderr": run.stderr,
        "exit_status": exit_status,
        "problem": run.problem(),
        "findings": run.findings.iter().map(finding).collect::<Vec<_>>(),
        "gpu_agrees": run.gpu_agrees(),
        "comparison": comparison,
        "repairs": run.repairs,
        "notes": run.notes,
        "calls": calls.collect::<Vec<_>>(),
        "call_count": run.call_count,
    })
}
