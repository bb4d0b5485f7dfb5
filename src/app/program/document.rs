//! The text being edited, and where it came from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::input::Input;
use crate::program::exercise::Exercise;
use crate::program::lessons::{self, Lesson};
use crate::program::{KernelLaunch, Note, ProgramSource, Root, SOURCE_BYTES, SourceFile, SourceLine};
use crate::report::program::ProgramReport;

const UNTITLED: &str = "untitled.cu";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Lesson { name: String, is_fixed: bool },
    File(PathBuf),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub origin: Origin,
    /// Its lines end in plain line feeds.
    pub text: String,
    /// The checksum of the text as it was opened or last saved.
    pub unedited: u32,
    /// What the sliders hold, where that is not what the text says.
    pub defines: Vec<(String, String)>,
    pub arguments: Vec<String>,
    pub max_steps: Option<u64>,
    /// What was done to the text so that it can be edited.
    pub repairs: Vec<Note>,
    /// Saving writes the line endings that the file had.
    pub had_crlf: bool,
    /// Saving writes a UTF-8 byte order mark if the file had one. Some compilers go by it.
    pub had_mark: bool,
    /// Empty but in the document of a program's first file.
    pub project: Project,
    /// Set when its findings are hidden, for a student to find.
    pub exercise: Option<Exercise>,
}

/// What a program has besides its first file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    /// `None` until a file on this machine is part of the program. Without it, no header is read from the disk.
    pub root: Option<Root>,
    /// What the first file was called where a capture was made.
    pub stored_name: String,
    pub others: Vec<OtherFile>,
    pub include_folders: Vec<String>,
    pub inputs: Vec<Input>,
    pub launch: Option<KernelLaunch>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherFile {
    /// As the program knows it.
    pub name: String,
    pub is_unit: bool,
    pub document: Document,
}

impl OtherFile {
    pub fn stored(file: &SourceFile) -> Self {
        let document =
            Document { repairs: Vec::new(), ..Document::new(Origin::Text(file.name.clone()), &file.text) };
        Self { name: file.name.clone(), is_unit: file.is_unit, document }
    }

    pub fn source(&self) -> SourceFile {
        SourceFile { name: self.name.clone(), text: self.document.text.clone(), is_unit: self.is_unit }
    }
}

impl Default for Document {
    fn default() -> Self {
        Self::lesson(&lessons::ALL[0], false)
    }
}

impl Document {
    pub fn new(origin: Origin, text: &str) -> Self {
        let had_crlf = text.contains("\r\n");
        let plain = text.trim_start_matches('\u{feff}');
        let repairs = [
            (plain.len() < text.len(), "Dropped a byte order mark."),
            (had_crlf, "Read CRLF line endings as plain ones."),
            (!had_crlf && text.contains('\r'), "Read CR line endings as plain ones."),
        ];
        let repairs = repairs.iter().filter(|(was_made, _)| *was_made);
        let repairs = repairs.map(|&(_, message)| Note::general(message)).collect();
        let text = plain_line_ends(plain);
        Self {
            origin,
            unedited: checksum(&text),
            text,
            defines: Vec::new(),
            arguments: Vec::new(),
            max_steps: None,
            repairs,
            had_crlf,
            had_mark: false,
            project: Project::default(),
            exercise: None,
        }
    }

    /// Text that exists nowhere else, so it counts as unsaved from the start.
    pub fn untitled(text: &str) -> Self {
        Self::new(Origin::Text(UNTITLED.to_owned()), text).unsaved()
    }

    /// The same, counted as work that no file holds.
    pub fn unsaved(self) -> Self {
        Self { unedited: checksum(""), ..self }
    }

    pub fn lesson(lesson: &Lesson, is_fixed: bool) -> Self {
        Self::new(Origin::Lesson { name: lesson.name.to_owned(), is_fixed }, &lesson.text(is_fixed))
    }

    /// The source that a scene or a capture holds. It is never tied to a file on this machine.
    pub fn stored_in(report: &ProgramReport) -> Self {
        let origin = match &report.lesson {
            Some(lesson) => Origin::Lesson { name: lesson.name.clone(), is_fixed: lesson.is_fixed },
            None => Origin::Text(report.name.clone()),
        };
        let ProgramSource {
            text,
            file_name,
            other_files,
            include_folders,
            defines,
            arguments,
            inputs,
            launch,
            max_steps,
        } = report.source.clone();
        let project = Project {
            root: None,
            stored_name: file_name,
            others: other_files.iter().map(OtherFile::stored).collect(),
            include_folders,
            inputs: inputs.into_iter().map(Input::carried).collect(),
            launch,
        };
        let exercise = report.exercise.as_ref().map(|shown| shown.exercise.clone());
        Self {
            defines,
            arguments,
            max_steps,
            project,
            exercise,
            repairs: Vec::new(),
            ..Self::new(origin, &text)
        }
    }

    pub fn source(&self) -> ProgramSource {
        let project = &self.project;
        let is_named_here =
            self.path().is_some() && (project.stored_name.is_empty() || project.others.is_empty());
        ProgramSource {
            text: self.text.clone(),
            file_name: if is_named_here { self.file_name() } else { project.stored_name.clone() },
            other_files: project.others.iter().map(OtherFile::source).collect(),
            include_folders: project.include_folders.clone(),
            defines: self.defines.clone(),
            arguments: self.arguments.clone(),
            inputs: project.inputs.iter().filter_map(|input| input.read.clone()).collect(),
            launch: project.launch.clone(),
            max_steps: self.max_steps,
        }
    }

    /// Gives a size another value than the text does, or with `None` the text's own.
    pub fn set_size(&mut self, name: &str, value: Option<String>) {
        self.defines.retain(|(known, _)| known != name);
        self.defines.extend(value.map(|value| (name.to_owned(), value)));
    }

    pub fn is_edited(&self) -> bool {
        checksum(&self.text) != self.unedited
    }

    /// Whether any of the program's files is edited.
    pub fn has_edits(&self) -> bool {
        self.files().any(Self::is_edited)
    }

    /// Whether it has text that no file holds.
    pub fn is_draft(&self) -> bool {
        self.files().any(|file| file.is_edited() && !file.text.trim().is_empty())
    }

    /// Itself, and then the program's other files.
    pub fn files(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.project.others.iter().map(|other| &other.document))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.files().map(|file| &*file.text)
    }

    pub fn file_count(&self) -> u32 {
        1 + self.project.others.len() as u32
    }

    /// One of [`Document::files`], or past them the first.
    pub fn file(&self, index: u32) -> &Self {
        self.files().nth(index as usize).unwrap_or(self)
    }

    pub fn file_mut(&mut self, index: u32) -> &mut Self {
        if (1..self.file_count()).contains(&index) {
            &mut self.project.others[index as usize - 1].document
        } else {
            self
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.origin { Some(path) } else { None }
    }

    /// Takes a file as it was read again, and keeps how the program is run.
    pub fn take_text_of(&mut self, read: Self) {
        *self = Self {
            defines: std::mem::take(&mut self.defines),
            arguments: std::mem::take(&mut self.arguments),
            max_steps: self.max_steps,
            project: std::mem::take(&mut self.project),
            exercise: self.exercise.take(),
            ..read
        };
    }

    /// What was done to each file so that it can be edited, once for each kind of repair.
    pub fn all_repairs(&self) -> Vec<Note> {
        let mut all: Vec<Note> = Vec::new();
        for (file, note) in
            (0..).zip(self.files()).flat_map(|(file, it)| it.repairs.iter().map(move |note| (file, note)))
        {
            if !note.line.is_none() {
                all.push(Note { line: SourceLine { file, ..note.line }, ..note.clone() });
            } else if !all.contains(note) {
                all.push(note.clone());
            }
        }
        all
    }

    /// Too long to run, and to lay out. Only a capture or an earlier release's draft brings such text in.
    pub fn is_oversize(&self) -> bool {
        self.text.len() > SOURCE_BYTES
    }

    pub fn mark_saved(&mut self, path: PathBuf) {
        self.origin = Origin::File(path);
        self.unedited = checksum(&self.text);
    }

    /// The lesson, and whether this is its fix.
    pub fn taught(&self) -> Option<(&'static Lesson, bool)> {
        let Origin::Lesson { name, is_fixed } = &self.origin else { return None };
        Some((lessons::named(name)?, *is_fixed))
    }

    pub fn file_name(&self) -> String {
        match &self.origin {
            Origin::Lesson { name, .. } => format!("{name}.cu"),
            Origin::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Origin::Text(name) => name.clone(),
        }
    }

    pub fn title(&self) -> String {
        self.taught().map_or_else(|| self.file_name(), |(lesson, _)| lesson.title())
    }

    /// Call after an edit. A lesson that has been mostly written over is no longer that lesson.
    pub fn after_edit(&mut self) {
        let Some((lesson, is_fixed)) = self.taught() else { return };
        let original = lesson.text(is_fixed);
        let telling: Vec<_> = original.lines().map(str::trim).filter(|line| line.len() > 12).collect();
        if 2 * telling.iter().filter(|line| self.text.contains(**line)).count() < telling.len() {
            self.origin = Origin::Text(UNTITLED.to_owned());
        }
    }
}

pub fn plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}
