//! Reads the files that the command line names, and the headers that they include.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::cli::{Error, Result, output};
use crate::files;
use crate::program::{self, Note, ProgramSource, Root, SourceFile, SourceLine};
use crate::report::program::{OnDisk, shell_word};

/// Looking for a header takes many folders' listings.
const MOST_SOUGHT: usize = 8;

/// What reading a project gives besides its source.
#[derive(Default)]
pub struct Reading {
    pub on_disk: OnDisk,
    /// On how the files were decoded.
    pub notes: Vec<Note>,
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("Cannot read {}: {}.", path.display(), files::cause(error))
}

impl Reading {
    /// Reads the next file, which the user knows as `shown`.
    fn add(&mut self, path: &Path, shown: String) -> Result<String> {
        let bytes = if path == "-" {
            program::read_source(io::stdin())
        } else {
            File::open(path).and_then(program::read_source)
        };
        let bytes = bytes.map_err(|error| Error::Input(unreadable(Path::new(&shown), &error)))?;
        let (text, notes) = program::decode(&bytes);
        let file = self.on_disk.paths.len() as u32;
        let is_first = file == 0;
        let place = |line: SourceLine| SourceLine { file, number: line.number.max(u32::from(!is_first)) };
        self.notes.extend(notes.into_iter().map(|note| Note { line: place(note.line), ..note }));
        self.on_disk.paths.push(shown);
        Ok(text)
    }
}

/// The files to compile. Headers among them, as from `*`, are left to be included.
pub fn units(given: &[PathBuf]) -> Result<Vec<&Path>> {
    if let Some(folder) = given.iter().find(|path| path.is_dir()) {
        let folder = shell_word(&folder.to_string_lossy());
        return Err(Error::Input(format!(
            "{folder} is a directory. Give the source files in it, or `-I {folder}` for its headers."
        )));
    }
    let is_stray = |path: &&PathBuf| *path != Path::new("-") && !program::is_source_file(path);
    if let Some(stray) = given.iter().skip(1).find(is_stray) {
        return Err(Error::Input(format!(
            "{} is not a source file. The program's own arguments follow `--`, and `--file` gives it a file to read.",
            stray.display()
        )));
    }
    let is_header = |path: &&Path| program::is_source_file(path) && !program::is_unit(path);
    let (headers, units): (Vec<&Path>, Vec<&Path>) = given.iter().map(PathBuf::as_path).partition(is_header);
    Ok(if units.is_empty() { headers } else { units })
}

/// Gives `source` its files. Its definitions must be in place, since they decide what is included.
pub fn read(source: &mut ProgramSource, given: &[PathBuf], include_folders: &[PathBuf]) -> Result<Reading> {
    let units = units(given)?;
    let mut reading = Reading::default();
    let Some((first, others)) = units.split_first() else { return Ok(reading) };
    let mut root = Root::of(first);
    source.text = reading.add(first, first.display().to_string())?;
    if *first != "-" {
        source.file_name = root.name_file(first);
    }
    for path in others {
        let name = root.name_file(path);
        if name != source.file_name && source.other_files.iter().all(|known| known.name != name) {
            let text = reading.add(path, path.display().to_string())?;
            source.other_files.push(SourceFile { name, text, is_unit: true });
        }
    }
    for folder in include_folders {
        if folder.is_dir() {
            source.include_folders.push(root.name_folder(folder));
        } else {
            output::note(&format!("note: `-I {}` names no folder.", folder.display()));
        }
    }

    let mut failure = None;
    let missing = source.gather(|name| {
        let path = root.header(name)?;
        reading.add(&path, program::as_typed(&path)).map_err(|error| failure = Some(error)).ok()
    });
    failure.map_or(Ok(()), Err)?;
    let hint = |header: String| {
        let in_a_folder = || {
            let folder = program::as_typed(&root.folder_with(&header)?);
            Some(format!("`-I {}` would find `{header}`.", shell_word(&folder)))
        };
        let hint = root.differing_in_case(&header).or_else(in_a_folder)?;
        Some((header, hint))
    };
    reading.on_disk.hints = missing.into_iter().take(MOST_SOUGHT).filter_map(hint).collect();

    let word = |path: &Path| shell_word(&path.to_string_lossy());
    let words = units
        .iter()
        .map(|path| word(path))
        .chain(include_folders.iter().map(|folder| format!("-I {}", word(folder))));
    reading.on_disk.command = Some(format!("memloupe run {}", words.collect::<Vec<_>>().join(" ")));
    Ok(reading)
}
