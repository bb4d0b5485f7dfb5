//! A program as the user gives it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{KernelLaunch, Note, SourceLine};
use crate::files;
use crate::language::{self, Project, ProjectFile};

/// A program and all that decides how it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ProgramSource {
    /// The first file.
    pub text: String,
    /// What the first file is called, without its folder. Empty for text that came from no file.
    pub file_name: String,
    /// The other units, and the headers that were found for them all.
    pub other_files: Vec<SourceFile>,
    /// As with `-I`, named like the files.
    pub include_folders: Vec<String>,
    /// As with `-D`. Each also replaces the [`super::Define`] of the same name.
    pub defines: Vec<(String, String)>,
    /// What `main` finds in `argv` after the program's name.
    pub arguments: Vec<String>,
    /// The files that it may read.
    pub inputs: Vec<InputFile>,
    /// A kernel to launch in place of running `main`.
    pub launch: Option<KernelLaunch>,
    /// Replaces the limit on the steps that a run may take.
    pub max_steps: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceFile {
    /// Its path from the first file's folder.
    pub name: String,
    pub text: String,
    /// It is compiled by itself, and not only included.
    pub is_unit: bool,
}

impl SourceFile {
    /// Empty for one beside the first file.
    pub fn folder(&self) -> &str {
        language::project::folder_of(&self.name)
    }
}

/// A file that a program is given to read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InputFile {
    /// What the program opens it by.
    pub path: String,
    #[serde(with = "shared_bytes")]
    pub bytes: Arc<[u8]>,
}

mod shared_bytes {
    use std::sync::Arc;

    pub fn serialize<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        serde_bytes::deserialize(deserializer).map(Vec::<u8>::into)
    }
}

impl ProgramSource {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Adds the headers that its units include. `fetch` gives the text of the file with a name, if there is one.
    /// Gives the headers that were found nowhere, but for those of unsupported libraries.
    pub fn gather(&mut self, mut fetch: impl FnMut(&str) -> Option<String> + Send) -> Vec<String> {
        let mut headers = Vec::new();
        let missing = language::gather(&self.project(), |name| {
            let text = fetch(name)?;
            headers.push(SourceFile { name: name.to_owned(), text: text.clone(), is_unit: false });
            Some(text)
        });
        self.other_files.append(&mut headers);
        missing.into_iter().filter(|header| header.library.is_none()).map(|header| header.name).collect()
    }

    /// The text of each file, from the first.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.text).chain(self.other_files.iter().map(|file| &*file.text))
    }

    /// A copy of each file, from the first, under the name that it is compiled by.
    pub fn files(&self) -> Vec<SourceFile> {
        let owned = |file: ProjectFile<'_>| SourceFile {
            name: file.name.to_owned(),
            text: file.text.to_owned(),
            is_unit: file.is_unit,
        };
        self.project().files.into_iter().map(owned).collect()
    }

    pub(super) fn project(&self) -> Project<'_> {
        let name = if self.file_name.is_empty() { Project::UNNAMED } else { &self.file_name };
        let mut files = vec![ProjectFile { name, text: &self.text, is_unit: true }];
        let others = self.other_files.iter();
        files.extend(others.map(|file| ProjectFile {
            name: &file.name,
            text: &file.text,
            is_unit: file.is_unit,
        }));
        Project { files, include_folders: &self.include_folders, defines: &self.defines }
    }
}

/// A file's bytes as text, with a note when they were not plain UTF-8.
pub fn decode(bytes: &[u8]) -> (String, Vec<Note>) {
    let decoded = files::decode(bytes);
    let encoding = decoded.encoding;
    let mut notes = Vec::new();
    if !decoded.is_utf8() {
        notes.push(Note::general(format!("Read the file as {encoding}.")));
    } else if decoded.has_mark {
        notes.push(Note {
            line: SourceLine::in_first_file(1),
            message: "Dropped a byte order mark.".to_owned(),
        });
    }
    if decoded.is_lossy {
        let readable = decoded.text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let message = format!(
            "The file has bytes that are not {encoding}, first on this line, and each is read as U+FFFD. \
             Convert the file to UTF-8 to keep those characters."
        );
        notes.push(Note {
            line: SourceLine::in_first_file(1 + readable.matches('\n').count() as u32),
            message,
        });
    }
    (decoded.text, notes)
}
