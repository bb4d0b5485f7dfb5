//! How a run stands as an exercise, and what of it the student may not see yet.
//!
//! What would give the answer away is taken out of the report itself, so no picture, text or file can show it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Grade, ProgramReport};
use crate::memory::size::{count, counted};
use crate::program::exercise::{Asked, Exercise, Hint};
use crate::program::{Code, Coverage, Ending, Finding, Moment, Position, Refusal, Run, SourceLine};
use crate::report::Heading;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownExercise {
    pub exercise: Exercise,
    /// It is clean when all are met.
    pub checks: Vec<Check>,
    /// The findings that count, in the part that ran.
    pub mistakes: u32,
    /// The kind of the first of them, which hints are about.
    code: Option<Code>,
    /// The hint that still applies.
    pub hint: Option<Hint>,
    /// Set once it has been asked for.
    pub line: Option<SourceLine>,
    /// Whether findings were taken out of the run.
    pub hides_findings: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    /// What is so. Names are between backticks.
    pub words: String,
    /// `None` when the program did not get far enough to tell.
    pub is_met: Option<bool>,
}

impl Check {
    fn new(is_met: Option<bool>, words: impl Into<String>) -> Self {
        Self { words: words.into(), is_met }
    }
}

fn ending_check(run: &Run) -> Check {
    match (&run.ending, run.coverage()) {
        (Ending::Refused(_), _) => {
            let words = match run.refusal {
                Some(Refusal::Invalid) => "It does not compile",
                Some(Refusal::NotInLibrary) => "It uses a name or a call that memloupe's library lacks",
                Some(Refusal::Unsupported) => "It uses something that memloupe does not support",
                Some(Refusal::TooLarge) | None => "It cannot be run",
            };
            Check::new(Some(false), words)
        }
        (Ending::Crashed { .. }, _) => Check::new(Some(false), "It crashes"),
        (Ending::Exited { status: 0 }, Coverage::Whole) => Check::new(Some(true), "It runs to its end"),
        (Ending::Exited { status }, Coverage::Whole) => {
            Check::new(Some(false), format!("It exits with status {status}"))
        }
        _ => Check::new(Some(false), "Not all of it could be checked"),
    }
}

fn checks(exercise: &Exercise, report: &ProgramReport, mistakes: u32) -> Vec<Check> {
    let run = &report.run;
    let has_ended = matches!(run.ending, Ending::Exited { .. }) && run.coverage() == Coverage::Whole;
    let tells = |is_met: bool| (is_met || has_ended).then_some(is_met);
    let mut checks = vec![ending_check(run)];
    checks.push(match mistakes {
        0 if has_ended => Check::new(Some(true), "No mistake is left"),
        0 => Check::new(None, "It must have no mistake"),
        _ => Check::new(Some(false), format!("It has {}", counted(mistakes.into(), "mistake"))),
    });
    if !exercise.kernels.is_empty() {
        let names: Vec<_> = exercise.kernels.iter().map(|name| format!("`{name}`")).collect();
        checks.push(match exercise.missing_kernel(run) {
            None => Check::new(Some(true), format!("It still launches {}", names.join(", "))),
            Some(name) => Check::new(tells(false), format!("It must still launch `{name}`")),
        });
    }
    if !exercise.prints.trim().is_empty() {
        let is_met = exercise.is_printed_in(&run.stdout);
        let verb = if is_met { "prints" } else { "must print" };
        checks.push(Check::new(tells(is_met), format!("It {verb} “{}”", exercise.prints.trim())));
    }
    if !exercise.has_sizes_of(&report.source) {
        checks.push(Check::new(Some(false), "Its sizes must be as they were handed out"));
    } else if let Some((name, value)) = exercise.changed_size(run) {
        checks.push(Check::new(Some(false), format!("`{name}` must stay at {value}")));
    } else if let Some((name, bytes)) = exercise.enlarged_buffer(run) {
        let words = format!("`{name}` must stay at {} B: more room only hides the mistake", count(*bytes));
        checks.push(Check::new(Some(false), words));
    }
    checks
}

impl ShownExercise {
    pub fn is_clean(&self) -> bool {
        !self.checks.is_empty() && self.checks.iter().all(|check| check.is_met == Some(true))
    }

    /// What to put in the exercise to get this hint. `None` when there is no mistake to tell of.
    pub fn asking(&self, hint: Hint) -> Option<Asked> {
        Some(Asked { hint, code: self.code?, mistakes: self.mistakes })
    }

    pub fn next_hint(&self) -> Option<Asked> {
        self.asking(match self.hint {
            None => Hint::Kind,
            Some(Hint::Kind) => Hint::Line,
            Some(Hint::Line | Hint::Fix) => Some(Hint::Fix).filter(|&fix| self.hint != Some(fix))?,
        })
    }

    /// The kind and the line, as far as they were asked for.
    pub fn hints(&self, run: &Run) -> Vec<String> {
        let kind = self.hint.and(self.code).map(|code| format!("{}.", code.title()));
        let line = self.line.map(|line| format!("It shows on line {}.", run.named(line)));
        kind.into_iter().chain(line).collect()
    }

    pub(super) fn heading(&self) -> Heading {
        let unmet = self.checks.iter().find(|check| check.is_met != Some(true));
        match (self.mistakes, unmet) {
            (0, None) => Heading::new(
                "Clean: the exercise is solved",
                "The whole program ran, and no mistake was found.",
            ),
            (0, Some(check)) => Heading::new("Not clean yet", format!("{}.", check.words)),
            (mistakes, _) => Heading::new(
                format!("Exercise: {} to find", counted(mistakes.into(), "mistake")),
                "Edit the program until it is clean. It runs as you type.",
            ),
        }
    }

    pub(super) fn text(&self, run: &Run) -> String {
        let mark = |check: &Check| match check.is_met {
            Some(true) => "yes",
            Some(false) => "NO ",
            None => "?  ",
        };
        let mut lines = vec![self.heading().title];
        lines.extend(self.exercise.task.lines().map(str::to_owned));
        lines.extend(self.checks.iter().map(|check| format!("  {} {}", mark(check), check.words)));
        lines.extend(self.hints(run).into_iter().map(|hint| format!("hint: {hint}")));
        lines.join("\n")
    }

    pub(super) fn json(&self, run: &Run) -> Value {
        let checks = self.checks.iter().map(|check| json!({ "check": check.words, "met": check.is_met }));
        json!({
            "clean": self.is_clean(),
            "verdict": Grade::of(self, run).name(),
            "mistakes": self.mistakes,
            "task": self.exercise.task,
            "checks": checks.collect::<Vec<_>>(),
            "hints": self.hints(run),
        })
    }
}

impl ProgramReport {
    /// Judges the run, and hides nothing. This is the marker's view.
    pub fn judge(&mut self, exercise: &Exercise) {
        let counting: Vec<&Finding> = self.run.findings.iter().filter(|own| exercise.counts(own)).collect();
        let mistakes = counting.len() as u32;
        self.exercise = Some(ShownExercise {
            exercise: exercise.clone(),
            checks: checks(exercise, self, mistakes),
            mistakes,
            code: counting.first().map(|first| first.code),
            ..ShownExercise::default()
        });
    }

    /// Judges the run, and takes out what the student has not asked for.
    pub fn set_as_exercise(&mut self, exercise: &Exercise) {
        self.judge(exercise);
        self.lesson = None;
        self.focus(None);
        let first = self.run.findings.iter().find(|own| exercise.counts(own)).cloned();
        let Some((shown, first)) = self.exercise.as_mut().zip(first) else { return };
        let applies = |asked: &Asked| asked.code == first.code && asked.mistakes <= shown.mistakes;
        shown.hint = exercise.asked.filter(applies).map(|asked| asked.hint);
        shown.line = (shown.hint >= Some(Hint::Line)).then_some(first.line);
        shown.hides_findings = true;
        if shown.hint == Some(Hint::Fix) {
            self.run.findings = vec![first];
            self.focus(Some(0));
        } else {
            conceal(&mut self.run);
        }
    }

    /// Whether nothing may point at a mistake.
    pub fn hides_answer(&self) -> bool {
        self.exercise.as_ref().is_some_and(|shown| shown.hides_findings && shown.hint < Some(Hint::Fix))
    }

    /// The moment at which an exercise shows its task in place of the memory.
    pub fn task_moment() -> Moment {
        Moment { at: Position::Host(0), ..Moment::default() }
    }

    /// The exercise, while the picture is of its task.
    pub fn shown_task(&self) -> Option<&ShownExercise> {
        let is_at_task =
            self.moment.at == Position::Host(0) && self.finding.is_none() && self.closeup.is_none();
        self.exercise.as_ref().filter(|_| is_at_task)
    }
}

/// Leaves what the program itself would show: its output, and whether it died.
fn conceal(run: &mut Run) {
    run.findings.clear();
    run.notes.clear();
    run.line_costs.clear();
    run.page_moves.clear();
    run.buffer_sizes.clear();
    run.comparison = None;
    run.held_back_a_kernel = false;
    if let Ending::Crashed { line, cause, .. } = &mut run.ending {
        *line = SourceLine::NONE;
        "a crash".clone_into(cause);
    }
    for call in &mut run.calls {
        call.accesses = None;
        // A launch that took place can still be followed.
        if call.launch.is_none() || call.result != "cudaSuccess" {
            call.result.clear();
        }
    }
}
