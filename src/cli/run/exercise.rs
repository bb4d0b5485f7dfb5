//! The flags of `run` that hand a program out as an exercise, or mark a solution.

use std::path::PathBuf;

use super::project::Reading;
use super::{Error, Result, output, solution};
use crate::capture::Capture;
use crate::memory::size;
use crate::program::exercise::{Exercise, Hint, without_answer};
use crate::program::lessons::Lesson;
use crate::program::{Code, ProgramSource};
use crate::report::Content;
use crate::report::program::{Grade, ProgramReport};

#[derive(clap::Args)]
#[command(next_help_heading = "Exercises")]
pub struct ExerciseArgs {
    /// Hide the findings, and say only whether the program is clean; --save makes the file for students
    #[arg(long, conflicts_with_all = ["fixed", "costs", "CloseupArgs"])]
    exercise: bool,

    /// What the student is to do
    #[arg(long, value_name = "TEXT", requires = "exercise")]
    task: Option<String>,

    /// Words that the solved program must print
    #[arg(long, value_name = "TEXT", requires = "exercise")]
    prints: Option<String>,

    /// A kind of note that counts as a mistake [default: the program's own, if it has no error]
    #[arg(long, value_name = "CODE", value_parser = code, requires = "exercise")]
    count_note: Vec<Code>,

    /// Let the student change the program's sizes and enlarge a buffer that it overruns, as when one of them is the mistake
    #[arg(long, requires = "exercise")]
    free_sizes: bool,

    /// Tell this much of the first mistake
    #[arg(long, requires = "exercise", conflicts_with = "save")]
    hint: Option<Hint>,

    /// Judge the program as a solution of this exercise, and hide nothing; it exits 0 only if it is clean
    #[arg(long, value_name = "FILE.loupe", conflicts_with_all = ["exercise", "lesson"])]
    mark: Option<PathBuf>,

    /// Print the file, its verdict and the reason as a line of CSV instead
    #[arg(long, requires = "mark", conflicts_with = "json")]
    csv: bool,
}

fn code(name: &str) -> std::result::Result<Code, &'static str> {
    Code::ALL.iter().copied().find(|code| code.name() == name).ok_or("give a finding's code, such as leak")
}

impl ExerciseArgs {
    pub fn hands_out(&self) -> bool {
        self.exercise
    }

    /// The solution's line of marks, if that is wanted in place of its report.
    pub fn row(&self, report: &ProgramReport) -> Option<String> {
        report.mark_row().filter(|_| self.csv)
    }

    /// A solution that never got a report still gets its line.
    pub fn give_up(&self, file: Option<&PathBuf>, error: Error) -> Error {
        if let Some(file) = file.filter(|_| self.csv && !matches!(error, Error::Interrupted)) {
            let row = Grade::NotChecked.row(&file.to_string_lossy(), &error.to_string());
            output::print(row.as_bytes()).ok();
        }
        error
    }

    /// Makes `source` what is to be run. Gives the exercise to mark it by, if there is one.
    pub fn prepare(&self, source: &mut ProgramSource, reading: &mut Reading) -> Result<Option<Exercise>> {
        if self.exercise {
            *source = without_answer(source).map_err(Error::Input)?;
        }
        let Some(path) = &self.mark else { return Ok(None) };
        let capture = Capture::open(path)?;
        let mut exercises = capture.snapshots().filter_map(|snapshot| match &snapshot.content {
            Content::Program(report) => Some((&report.exercise.as_ref()?.exercise, &report.source)),
            _ => None,
        });
        let refuse = |reason: &str| Error::Input(format!("{} holds {reason}.", path.display()));
        let (exercise, handed_out) = exercises.next().ok_or_else(|| refuse("no exercise"))?;
        if exercises.any(|(other, _)| other.without_hints() != exercise.without_hints()) {
            return Err(refuse("several exercises. Give one a file of its own with `show --scene N --save`"));
        }
        let mut exercise = exercise.without_hints();
        // The marker's own sizes take the place of those handed out.
        if !source.defines.is_empty() {
            exercise.defines.clone_from(&source.defines);
            exercise.free_sizes();
        }
        solution::complete(source, reading, handed_out, &exercise);
        Ok(Some(exercise))
    }

    /// Hides what the flags do not ask for. Only a lecturer, who saves it, is told its terms.
    pub fn hand_out(&self, report: &mut ProgramReport, lesson: Option<&Lesson>, is_saved: bool) {
        let mut exercise =
            lesson.map_or_else(|| Exercise::of_run(&report.source, &report.run), Exercise::of_lesson);
        exercise.defines.clone_from(&report.source.defines);
        exercise.sizes = Exercise::sizes_of(&report.run);
        exercise.overrun_buffers = Exercise::overrun_buffers_of(&report.run);
        if self.free_sizes {
            exercise.free_sizes();
        }
        for (name, bytes) in exercise.overrun_buffers.iter().filter(|_| is_saved && lesson.is_none()) {
            output::note(&format!(
                "note: students may not enlarge `{name}` past {} B. If its size is the mistake, add --free-sizes.",
                size::count(*bytes)
            ));
        }
        exercise.task = self.task.clone().unwrap_or_default();
        exercise.prints = self.prints.clone().unwrap_or(exercise.prints);
        if exercise.prints.is_empty() {
            output::note("note: without --prints, a program that computes nothing can be clean.");
        }
        if !self.count_note.is_empty() {
            exercise.notes.clone_from(&self.count_note);
        }
        if let Some(lesson) = lesson {
            report.name = Exercise::file_name_for(lesson);
        }
        report.judge(&exercise);
        exercise.asked = self.hint.and_then(|hint| report.exercise.as_ref()?.asking(hint));
        report.set_as_exercise(&exercise);
    }
}
