//! The mark that a solution of an exercise gets.

use super::{ProgramReport, ShownExercise};
use crate::program::{Coverage, Refusal, Run};
use crate::report::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Clean,
    NotClean,
    DoesNotCompile,
    NotInLibrary,
    NotSupported,
    NotChecked,
}

impl Grade {
    pub fn of(shown: &ShownExercise, run: &Run) -> Self {
        match run.refusal {
            Some(Refusal::Invalid) => Self::DoesNotCompile,
            Some(Refusal::NotInLibrary) => Self::NotInLibrary,
            Some(Refusal::Unsupported) => Self::NotSupported,
            _ if shown.is_clean() => Self::Clean,
            _ if shown.mistakes == 0 && run.coverage() != Coverage::Whole => Self::NotChecked,
            _ => Self::NotClean,
        }
    }

    /// Markers' scripts rely on these.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::NotClean => "not clean",
            Self::DoesNotCompile => "does not compile",
            Self::NotInLibrary => "not in the library",
            Self::NotSupported => "not supported",
            Self::NotChecked => "not checked",
        }
    }

    /// A line of CSV.
    pub fn row(self, file: &str, reason: &str) -> String {
        text::csv(&[[file, self.name(), reason].map(str::to_owned).to_vec()])
    }
}

impl ProgramReport {
    /// The file, its verdict and the reason, as a line of CSV. `None` when it is no exercise.
    pub fn mark_row(&self) -> Option<String> {
        let shown = self.exercise.as_ref()?;
        let grade = Grade::of(shown, &self.run);
        let reason = if let Some(problem) = self.run.shortfall().filter(|_| grade != Grade::NotClean) {
            self.locate(problem)
        } else {
            let unmet = shown.checks.iter().filter(|check| check.is_met == Some(false));
            let mistakes = self.run.findings.iter().filter(|finding| shown.exercise.counts(finding));
            let mistakes =
                mistakes.map(|own| format!("{} on line {}", own.code.name(), self.run.named(own.line)));
            unmet.map(|check| check.words.clone()).chain(mistakes).collect::<Vec<_>>().join("; ")
        };
        Some(grade.row(&self.name, &reason))
    }
}
