//! The source lines that stand out, and why.

use super::ProgramReport;
use crate::program::{Ending, Severity, SourceLine};

/// From the strongest claim on a line to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// The program is refused or stopped here.
    Problem,
    Mistake,
    /// The finding in focus is a note, or names this line as related.
    Related,
    /// The request on show is made here.
    Chosen,
    /// Work that begins here was not all checked.
    Unchecked,
    /// A lesson's fix, or the cure of a race.
    Fix,
    /// A size whose value was set from outside.
    Redefined,
    /// Any other note, or a repair.
    Remark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineMark {
    pub line: SourceLine,
    pub meaning: Meaning,
    pub words: String,
}

impl ProgramReport {
    /// By line, each line's strongest first.
    pub fn line_marks(&self) -> Vec<LineMark> {
        let run = &self.run;
        let mut marks = Vec::new();
        let mut mark =
            |line, meaning, words: &str| marks.push(LineMark { line, meaning, words: words.to_owned() });
        if let Some(gap) = &run.gap {
            mark(gap.reason.line, Meaning::Unchecked, &gap.reason.message);
        }
        if let Some(problem) = run.problem() {
            mark(problem.line, Meaning::Problem, &problem.message);
        }
        if let Ending::Crashed { line, cause, .. } = &run.ending {
            mark(*line, if run.has_errors() { Meaning::Related } else { Meaning::Mistake }, cause);
        }
        if let Some(line) = self.hinted_line() {
            mark(line, Meaning::Mistake, "The mistake shows here.");
        }
        let closeup_note = self.closeup_note();
        for (index, finding) in run.findings.iter().enumerate() {
            let is_focused = self.finding == Some(index) && self.closeup.is_none();
            let meaning = match finding.severity {
                Severity::Error => Meaning::Mistake,
                Severity::Note if is_focused || closeup_note == Some(index) => Meaning::Related,
                Severity::Note => Meaning::Remark,
            };
            mark(finding.line, meaning, &format!("{}: {}", finding.code.name(), finding.message));
            for (index, &line) in finding.related_lines.iter().enumerate().filter(|_| is_focused) {
                let label = finding.related_labels.get(index);
                mark(line, Meaning::Related, label.map_or("related to the finding", String::as_str));
            }
        }
        if let Some(shown) = &self.closeup {
            mark(shown.closeup.line, Meaning::Chosen, "The picture shows a request of this line.");
        }
        for party in self.encounter().iter().flat_map(|encounter| &encounter.parties) {
            mark(party.line, Meaning::Mistake, &format!("{} {}", party.thread, party.action()));
        }
        for &line in self.lesson.iter().flat_map(|lesson| &lesson.fix_lines) {
            mark(SourceLine::in_first_file(line), Meaning::Fix, "part of the fix");
        }
        for define in run.defines.iter().filter(|define| define.value.to_bits() != define.written.to_bits()) {
            mark(define.line, Meaning::Redefined, &format!("set to {}", define.value));
        }
        let difference = run.comparison.iter().flat_map(|comparison| &comparison.difference);
        for note in run.repairs.iter().chain(&run.notes).chain(difference) {
            mark(note.line, Meaning::Remark, &note.message);
        }
        marks.retain(|mark| !mark.line.is_none());
        marks.sort_by_key(|mark| (mark.line, mark.meaning));
        marks
    }

    /// An exercise's line, while it is all that has been told.
    fn hinted_line(&self) -> Option<SourceLine> {
        self.exercise.as_ref()?.line.filter(|_| self.hides_answer())
    }

    /// The line to bring into view: a problem's, a finding's or a fix's where those are the subject.
    pub fn line_of_interest(&self) -> SourceLine {
        if let Some(shown) = &self.closeup {
            return shown.closeup.line;
        }
        if self.shown_task().is_some() {
            let problem = self.run.problem().map(|problem| problem.line);
            return self.hinted_line().or(problem).unwrap_or(SourceLine::NONE);
        }
        let is_telling = self.moment.at == self.run.telling_position(self.finding);
        let problem = self.run.problem().filter(|_| self.is_at_end()).map(|problem| problem.line);
        let fix = self.lesson.as_ref().and_then(|lesson| lesson.fix_lines.first().copied());
        let fix = fix.map(SourceLine::in_first_file);
        let subject = self.focused_finding().map(|finding| finding.line).or(fix);
        problem.or(subject.filter(|_| is_telling)).unwrap_or(self.moment.state.line)
    }

    /// The line about to run, unless the run is over or the picture is of no one moment.
    pub fn next_line(&self) -> Option<SourceLine> {
        Some(self.moment.state.line).filter(|&line| {
            !line.is_none() && !self.is_at_end() && self.closeup.is_none() && self.shown_task().is_none()
        })
    }
}
