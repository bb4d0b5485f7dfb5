//! What is written under the source lines of a race: who does what there, and where the cure belongs.

use super::{Encounter, Meaning, ProgramReport, barrier_place};
use crate::program::{Cure, Race, SourceLine, Touch};

/// A row of its own under a line. Names are between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    pub line: SourceLine,
    /// The line whose indentation it takes. A barrier drawn as deep as the body of an `if` would seem to be in it.
    pub indented_as: SourceLine,
    pub meaning: Meaning,
    pub words: String,
}

impl ProgramReport {
    /// Those under one line are in order.
    pub fn annotations(&self) -> Vec<Annotation> {
        let Some(encounter) = self.encounter() else { return Vec::new() };
        let annotate = |line: SourceLine, meaning, words| {
            let number = match meaning {
                Meaning::Fix => barrier_place::statement_start(self.text_of(line.file), line.number),
                _ => line.number,
            };
            Annotation { line, indented_as: SourceLine { number, ..line }, meaning, words }
        };
        let parties = encounter.parties.iter().map(|party| {
            let block = if encounter.crosses_blocks() {
                format!(" of {}", party.thread.block_name())
            } else {
                String::new()
            };
            let place = if encounter.race.is_none() { " here" } else { "" };
            annotate(
                party.line,
                Meaning::Mistake,
                format!("{}{block} {}{place}", party.thread.in_block(), party.action()),
            )
        });
        let cure = match encounter.race {
            Some(race) => Some(cure(self, &encounter, race)),
            None => self.common_barrier(&encounter),
        };
        parties.chain(cure.map(|(line, words)| annotate(line, Meaning::Fix, words))).collect()
    }

    /// For barriers of a whole block in the branches of one `if`.
    fn common_barrier(&self, encounter: &Encounter) -> Option<(SourceLine, String)> {
        let lines = encounter.parties.each_ref().map(|party| party.line);
        let are_barriers = lines.iter().all(|&line| self.line(line).contains("__syncthreads("));
        let file = Some(lines[0].file).filter(|&file| are_barriers && file == lines[1].file)?;
        let number = barrier_place::after_branches(self.text_of(file), lines.map(|line| line.number))?;
        Some((SourceLine { file, number }, "one `__syncthreads()` for both belongs here".to_owned()))
    }
}

fn cure(report: &ProgramReport, encounter: &Encounter, race: Race) -> (SourceLine, String) {
    let [first, second] = race.accesses;
    let name = encounter.cure_words();
    match race.cure {
        Cure::Barrier | Cure::WarpBarrier if first.line == second.line && first.touch == Touch::Read => {
            (first.line, format!("split it: read, {name}, then write"))
        }
        Cure::Barrier | Cure::WarpBarrier => {
            let file = first.line.file;
            let text = report.text_of(file);
            let place = barrier_place::after_line(
                text,
                first.line.number,
                second.line.number,
                race.cure == Cure::Barrier,
            );
            match place.filter(|_| file == second.line.file) {
                Some(number) => (SourceLine { file, number }, format!("{name} belongs here")),
                None if first.line == second.line => (first.line, format!("{name} before the next access")),
                None => (
                    first.line,
                    format!("{name} between this and line {}", report.run.named(second.line).short()),
                ),
            }
        }
        Cure::Fence => (first.line, format!("{name} after this, before the signal")),
        Cure::SecondLaunch => (second.line, format!("this belongs in {name}")),
        Cure::Atomic => (second.line, format!("make this {name}")),
        Cure::SecondBuffer if first.touch == Touch::Write => (first.line, name.to_owned()),
        Cure::SecondBuffer | Cure::OneWriter => (second.line, name.to_owned()),
    }
}
