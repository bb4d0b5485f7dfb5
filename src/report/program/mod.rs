//! A program, its run, and the moment of that run which a picture shows.

mod annotations;
mod barrier_place;
mod byte;
mod closeup;
mod coverage;
mod encounter;
mod exercise;
mod film;
mod grade;
mod heading;
mod json;
mod marks;
mod on_disk;
mod text;

pub use annotations::Annotation;
pub use byte::writer_words;
pub use closeup::ShownCloseup;
pub use coverage::{coverage_words, sample_words};
pub use encounter::{Encounter, Party, element_name};
pub use exercise::ShownExercise;
pub use grade::Grade;
pub use heading::{agreement, ending_words, smaller_words, written_words};
pub use json::access_counts;
pub use marks::{LineMark, Meaning};
pub use on_disk::{OnDisk, shell_word};

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CudaLines, Heading, Playback, Report, Viewpoint};

use crate::program::lessons::Lesson;
use crate::program::{
    Buffer, BufferBytes, BufferId, Call, Finding, LAUNCHER_NAME, Look, Moment, Position, ProgramSource, Run,
    SourceLine, ThreadStep, Timeline,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramReport {
    /// The file, or the lesson.
    pub name: String,
    pub source: ProgramSource,
    #[serde(skip)]
    pub on_disk: OnDisk,
    pub lesson: Option<LessonShown>,
    pub exercise: Option<ShownExercise>,
    pub run: Run,
    /// The finding in focus, as an index into the run's.
    pub finding: Option<usize>,
    /// Empty until a [`Look`] has answered.
    pub moment: Moment,
    /// The moment shown before this one, so that what stepping changed can stand out.
    #[serde(skip)]
    pub previous: Option<crate::program::ProgramState>,
    /// The steps of the thread that the moment follows.
    pub thread: Option<Timeline>,
    /// The buffer that the byte canvas shows in place of the diagram.
    pub opened: Option<OpenBuffer>,
    /// One warp's request, which is shown in place of both.
    pub closeup: Option<ShownCloseup>,
    /// The moments that an animation steps through. Only a report that is being exported has any.
    #[serde(skip_serializing_if = "<[Moment]>::is_empty")]
    pub reel: Arc<[Moment]>,
    /// Whether the text lists what each line costs.
    #[serde(skip)]
    pub lists_costs: bool,
}

/// One side of a lesson, in full, so that a capture outlives changes to the lessons.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonShown {
    pub name: String,
    pub title: String,
    pub is_fixed: bool,
    pub explanation: String,
    pub fix_lines: Vec<u32>,
}

impl LessonShown {
    pub fn of(lesson: &Lesson, is_fixed: bool) -> Self {
        Self {
            name: lesson.name.to_owned(),
            title: lesson.title(),
            is_fixed,
            explanation: lesson.explanation(is_fixed),
            fix_lines: if is_fixed { lesson.fix_lines() } else { Vec::new() },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenBuffer {
    pub buffer: BufferId,
    pub viewpoint: Viewpoint,
    pub colours: ByteColours,
    /// The elements in a row of a linear buffer, if the user chose them.
    pub fold: Option<u64>,
}

/// What the colour of a written byte tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ByteColours {
    #[default]
    Value,
    Line,
    Block,
}

impl ProgramReport {
    pub fn new(name: impl Into<String>, source: ProgramSource, run: Run) -> Self {
        let finding = run.leading_finding(None);
        let mut report = Self { name: name.into(), source, run, ..Self::default() };
        report.focus(finding);
        report
    }

    pub fn teaching(mut self, lesson: &Lesson, is_fixed: bool) -> Self {
        self.focus(self.run.leading_finding(Some(lesson.code)));
        Self { lesson: Some(LessonShown::of(lesson, is_fixed)), ..self }
    }

    /// Puts a finding in focus, with the contested bytes open if it is a race.
    pub fn focus(&mut self, finding: Option<usize>) {
        self.finding = finding;
        self.opened =
            self.run.contested_buffer(finding).map(|buffer| OpenBuffer { buffer, ..OpenBuffer::default() });
    }

    /// The job that gives the most telling moment, with the bytes that a capture keeps.
    pub fn look(&self) -> Look {
        let at = self.run.telling_position(self.finding);
        let open = self.opened.map(|opened| opened.buffer);
        Look { source: self.source.clone(), at, open, keeps_bytes: true }
    }

    /// Whether the moment lies after the start of `finding`.
    pub fn has_reached(&self, finding: &Finding) -> bool {
        let state = &self.moment.state;
        match self.moment.thread() {
            Some(at) => {
                let is_past = |own: ThreadStep| own.step <= at.step;
                let is_there = finding.within_kernel().map_or(finding.line == state.line, is_past);
                finding.step < state.step || (finding.thread == Some(at.thread) && is_there)
            }
            None => finding.step < state.step || self.is_at_end(),
        }
    }

    pub fn is_at_end(&self) -> bool {
        matches!(self.moment.at, Position::Host(step) if step >= self.run.timeline.count)
    }

    /// A picture of the run's outcome tells all that it prints. Any other tells what has been printed so far.
    pub fn shown_output(&self) -> &str {
        let is_telling = self.moment.at == self.run.telling_position(self.finding);
        let is_outcome =
            is_telling || self.is_at_end() || self.closeup.is_some() || self.shown_task().is_some();
        let so_far = self.run.stdout.get(..self.moment.state.stdout_bytes).filter(|_| !is_outcome);
        so_far.unwrap_or(&self.run.stdout)
    }

    pub fn focused_finding(&self) -> Option<&Finding> {
        self.run.findings.get(self.finding?)
    }

    /// The finding in focus, once it has happened.
    pub fn shown_finding(&self) -> Option<&Finding> {
        self.focused_finding().filter(|finding| self.has_reached(finding))
    }

    pub fn call(&self, index: u64) -> Option<&Call> {
        self.run.calls.get(usize::try_from(index).ok()?)
    }

    /// The text of each source file, in the order by which a [`SourceLine`] counts them.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.source.texts().chain(self.run.launcher.as_deref())
    }

    /// Empty for a file that it does not have.
    pub fn text_of(&self, file: u32) -> &str {
        self.texts().nth(file as usize).unwrap_or_default()
    }

    /// Empty past the end.
    pub fn line(&self, line: SourceLine) -> &str {
        self.text_of(line.file).lines().nth((line.number as usize).wrapping_sub(1)).unwrap_or_default()
    }

    /// A source file as the user would name it.
    pub fn path_of(&self, file: u32) -> &str {
        let carried = (file as usize).checked_sub(1).and_then(|other| self.source.other_files.get(other));
        match self.on_disk.paths.get(file as usize).or(carried.map(|file| &file.name)) {
            Some(path) => path,
            None if file == 0 => &self.name,
            None => LAUNCHER_NAME,
        }
    }

    /// Call when the moment has changed: a finding may have selected a byte past the buffer's end.
    pub fn keep_selection_inside(&mut self) {
        let Some((_, buffer, _)) = self.opened_bytes() else { return };
        let last = buffer.bytes.saturating_sub(1);
        if let Some(selection) = self.opened.as_mut().and_then(|opened| opened.viewpoint.selection.as_mut()) {
            selection.anchor = selection.anchor.min(last);
            selection.cursor = selection.cursor.min(last);
        }
    }

    /// Call when the fold or the moment has changed.
    pub fn refold(&mut self) {
        let Some(OpenBuffer { buffer, fold: Some(width), .. }) = self.opened else { return };
        let Some((_, entry, _)) = self.opened_bytes().filter(|(_, entry, bytes)| bytes.can_refold(entry))
        else {
            return;
        };
        let row_bytes = width.saturating_mul(entry.element_type().bytes());
        for bytes in self.moment.bytes.iter_mut().filter(|bytes| bytes.buffer == buffer) {
            bytes.refold(row_bytes);
        }
    }

    /// The opened buffer, if it exists at this moment.
    pub fn opened_bytes(&self) -> Option<(&OpenBuffer, &Buffer, &BufferBytes)> {
        let opened = self.opened.as_ref()?;
        Some((opened, self.moment.buffer(opened.buffer)?, self.moment.bytes_of(opened.buffer)?))
    }
}

impl Report for ProgramReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        Some(CudaLines {
            text: self.source.text.clone(),
            mistake: None,
            program_name: Some(self.name.clone()),
        })
    }

    fn heading(&self) -> Heading {
        heading::of(self)
    }

    fn text(&self) -> String {
        text::of(self)
    }

    fn json(&self) -> serde_json::Value {
        json::of(self)
    }

    fn failed(&self) -> bool {
        self.exercise.as_ref().map_or_else(|| self.run.has_errors(), |shown| !shown.is_clean())
    }

    fn playback(&self) -> Option<Playback> {
        self.closeup.as_ref().map_or_else(|| self.reel_playback(), ShownCloseup::playback)
    }

    fn seek(&mut self, step: Option<u64>) {
        if let Some(shown) = &mut self.closeup {
            shown.focus.position = step;
        } else {
            self.wind_reel(step);
        }
    }
}
