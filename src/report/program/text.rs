//! A run as the terminal shows it.

use super::ProgramReport;
use crate::report::{Report, text};

pub fn of(report: &ProgramReport) -> String {
    format!("{}\n{}", report.run.stdout, text::heading(&report.heading()))
}
