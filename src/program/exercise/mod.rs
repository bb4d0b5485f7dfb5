//! An exercise: a program that is handed out with its findings hidden, and what it takes to solve it.

mod answer;

use serde::{Deserialize, Serialize};

pub use answer::without_answer;

use super::lessons::{self, Lesson};
use super::{Code, Finding, ProgramSource, Run, Severity};

/// Notes that say that a program works by luck. They count in every exercise.
const LUCKY: [Code; 2] = [Code::PitchLatent, Code::PageableAccess];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exercise {
    /// The lecturer's words to the student.
    pub task: String,
    /// Words that the program must print, in this order and side by side.
    pub prints: String,
    /// The kernels that it must still launch, so that deleting the work solves nothing.
    pub kernels: Vec<String>,
    /// The kinds of note that count as mistakes. Errors always do.
    pub notes: Vec<Code>,
    /// The `-D` values that it was handed out with. Other sizes can hide a mistake.
    pub defines: Vec<(String, String)>,
    /// The sizes that the text must keep, each with its value.
    pub sizes: Vec<(String, String)>,
    /// The buffers that it overruns, each with its bytes. Enlarging one would only hide the mistake.
    pub overrun_buffers: Vec<(String, u64)>,
    pub asked: Option<Asked>,
}

/// Each tells what those before it do, and more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Hint {
    Kind,
    Line,
    Fix,
}

/// The last hint that the student asked for. It lapses once that mistake is mended, and tells nothing of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asked {
    pub hint: Hint,
    pub code: Code,
    /// How many were left.
    pub mistakes: u32,
}

impl Exercise {
    /// For the program that gave `run`. Its notes count only if it has no error.
    pub fn of_run(source: &ProgramSource, run: &Run) -> Self {
        let mut kernels: Vec<String> = launched(run).map(str::to_owned).collect();
        kernels.sort();
        kernels.dedup();
        Self {
            kernels,
            notes: if run.has_errors() { Vec::new() } else { Self::optional_notes(run) },
            defines: source.defines.clone(),
            sizes: Self::sizes_of(run),
            overrun_buffers: Self::overrun_buffers_of(run),
            ..Self::default()
        }
    }

    pub fn of_lesson(lesson: &Lesson) -> Self {
        let text = lesson.text(false);
        let kernels = text.split("__global__ void ").skip(1).filter_map(|rest| rest.split('(').next());
        let sizes = text.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        Self {
            sizes: sizes.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            overrun_buffers: lesson.overruns.iter().map(|&(name, bytes)| (name.to_owned(), bytes)).collect(),
            prints: lesson.prints.to_owned(),
            kernels: kernels.map(str::to_owned).collect(),
            notes: Vec::from_iter(
                (Severity::from(lesson.code.severity()) == Severity::Note).then_some(lesson.code),
            ),
            ..Self::default()
        }
    }

    /// Each size that has a slider, with its value in `run`.
    pub fn sizes_of(run: &Run) -> Vec<(String, String)> {
        run.defines.iter().map(|size| (size.name.clone(), size.value.to_string())).collect()
    }

    /// The first of its sizes that has another value in `run`.
    pub fn changed_size(&self, run: &Run) -> Option<&(String, String)> {
        let now = Self::sizes_of(run);
        self.sizes.iter().find(|size| !now.contains(size) && now.iter().any(|(name, _)| *name == size.0))
    }

    pub fn overrun_buffers_of(run: &Run) -> Vec<(String, u64)> {
        let overrun = run.buffer_sizes.iter().filter(|buffer| buffer.is_overrun);
        overrun.map(|buffer| (buffer.name.clone(), buffer.bytes)).collect()
    }

    /// The first of its overrun buffers that is larger in `run`.
    pub fn enlarged_buffer(&self, run: &Run) -> Option<&(String, u64)> {
        self.overrun_buffers
            .iter()
            .find(|(name, bytes)| run.buffer_sizes.iter().any(|now| now.name == *name && now.bytes > *bytes))
    }

    /// Lets the student change any size.
    pub fn free_sizes(&mut self) {
        self.sizes.clear();
        self.overrun_buffers.clear();
    }

    /// A lesson's own name would give its mistake away.
    pub fn file_name_for(lesson: &Lesson) -> String {
        format!("exercise-{}.cu", 1 + lessons::ALL.iter().take_while(|&other| other != lesson).count())
    }

    /// The kinds of note in `run` that the lecturer may count or not.
    pub fn optional_notes(run: &Run) -> Vec<Code> {
        let has =
            |code: &Code| run.findings.iter().any(|own| own.code == *code && own.severity == Severity::Note);
        Code::ALL.iter().copied().filter(|code| has(code) && !LUCKY.contains(code)).collect()
    }

    pub fn counts(&self, finding: &Finding) -> bool {
        finding.severity == Severity::Error
            || LUCKY.contains(&finding.code)
            || self.notes.contains(&finding.code)
    }

    /// The same exercise, as the next student gets it.
    pub fn without_hints(&self) -> Self {
        Self { asked: None, ..self.clone() }
    }

    pub fn is_printed_in(&self, output: &str) -> bool {
        let wanted: Vec<&str> = self.prints.split_whitespace().collect();
        let printed: Vec<&str> = output.split_whitespace().collect();
        wanted.is_empty() || printed.windows(wanted.len()).any(|words| words == wanted)
    }

    /// The first of its kernels that `run` does not launch.
    pub fn missing_kernel(&self, run: &Run) -> Option<&str> {
        self.kernels.iter().map(String::as_str).find(|&kernel| launched(run).all(|own| own != kernel))
    }

    pub fn has_sizes_of(&self, source: &ProgramSource) -> bool {
        self.defines.len() == source.defines.len()
            && self.defines.iter().all(|own| source.defines.contains(own))
    }
}

/// A template's arguments are left out, since a fix may change them.
fn launched(run: &Run) -> impl Iterator<Item = &str> {
    run.calls.iter().filter(|call| call.launch.is_some()).filter_map(|call| call.name.split('<').next())
}
