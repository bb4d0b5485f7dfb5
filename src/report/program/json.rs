//! The JSON document of a run.

use serde_json::{Value, json};

use super::ProgramReport;

pub fn of(report: &ProgramReport) -> Value {
    let run = &report.run;
    json!({ "stdout": run.stdout, "findings": run.findings, "gpu_agrees": run.gpu_agrees() })
}
