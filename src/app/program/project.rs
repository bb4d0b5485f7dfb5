//! Reading the rest of a program from this machine: its other sources, its headers and its input files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::disk;
use super::document::{Document, Origin, OtherFile, Project};
use super::input::Input;
use crate::files::STORE;
use crate::program::{self, InputFile, Root};

/// Looking for a header takes many folders' listings.
const MOST_SOUGHT: usize = 4;

/// Something of this machine's that is to become part of the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Addition {
    Source(PathBuf),
    IncludeFolder(PathBuf),
    /// With the path that the program is to know it by, if that is settled.
    Input(PathBuf, Option<String>),
}

/// What following the includes found out.
#[derive(Default)]
pub struct Gathered {
    /// Where a header was looked for in vain.
    pub absent: Vec<PathBuf>,
    pub missing: Vec<String>,
    /// Why headers that exist could not be read, in sentences.
    pub failures: Vec<String>,
}

impl Project {
    /// Reads those of its inputs that are not in memory. Gives a sentence for each that had to go.
    pub fn read_inputs(&mut self) -> Vec<String> {
        let mut held: Vec<InputFile> = self.inputs.iter().filter_map(|input| input.read.clone()).collect();
        let mut failures = Vec::new();
        self.inputs.retain_mut(|input| {
            if let (None, Some(file)) = (&input.read, &input.file) {
                let read = InputFile::read(input.path.clone(), file, &held);
                input.read = read.map_err(|sentence| failures.push(sentence)).ok();
                held.extend(input.read.clone());
            }
            input.read.is_some()
        });
        failures
    }

    /// The same for those in `changed`. Bytes that prove the same stay shared, so that they compare at once.
    pub fn read_inputs_again(&mut self, changed: &[PathBuf]) -> Vec<String> {
        let is_changed = |input: &&mut Input| input.file.as_ref().is_some_and(|file| changed.contains(file));
        let before: Vec<InputFile> =
            self.inputs.iter_mut().filter(is_changed).filter_map(|input| input.read.take()).collect();
        let failures = self.read_inputs();
        for read in self.inputs.iter_mut().filter_map(|input| input.read.as_mut()) {
            if let Some(same) = before.iter().find(|old| *old == read) {
                *read = same.clone();
            }
        }
        failures
    }

    /// Takes the bytes of the files that `earlier` has read too.
    pub fn keep_inputs_of(&mut self, earlier: &Self) {
        for input in self.inputs.iter_mut().filter(|input| input.file.is_some()) {
            let same = earlier.inputs.iter().find(|old| (&old.path, &old.file) == (&input.path, &input.file));
            input.read = same.and_then(|old| old.read.clone());
        }
    }

    /// Each of `missing` that lies in a folder nearby, with that folder.
    pub fn nearby(&self, missing: &[String]) -> Vec<(String, PathBuf)> {
        let find = |header: &String| Some((header.clone(), self.root.as_ref()?.folder_with(header)?));
        missing.iter().take(MOST_SOUGHT).filter_map(find).collect()
    }
}

impl Document {
    /// The root, which is the first file's folder or else that of `beside`.
    fn root(&mut self, beside: &Path) -> &mut Root {
        let first = if let Origin::File(path) = &self.origin { path } else { beside };
        self.project.root.get_or_insert_with(|| Root::of(first))
    }

    /// `wanted` are the paths that the program has tried to open. The error is a sentence.
    pub fn add(&mut self, addition: &Addition, wanted: &[String]) -> Result<(), String> {
        match addition {
            Addition::Source(path) => self.add_source(path),
            Addition::IncludeFolder(folder) if !STORE.is_folder(folder) => {
                Err(format!("{} is not a folder.", folder.display()))
            }
            Addition::IncludeFolder(folder) => {
                let name = self.root(&folder.join("beside")).name_folder(folder);
                if !self.project.include_folders.contains(&name) {
                    self.project.include_folders.push(name);
                }
                Ok(())
            }
            Addition::Input(file, path) => {
                let name = file.file_name().unwrap_or_default();
                let has_its_name = |path: &&String| Path::new(path).file_name() == Some(name);
                let path = path.as_ref().or_else(|| wanted.iter().chain(&self.arguments).find(has_its_name));
                let path = path.cloned().unwrap_or_else(|| name.to_string_lossy().into_owned());
                self.project.inputs.retain(|input| input.path != path);
                self.project.inputs.push(Input::unread(path, STORE.absolute(file)));
                self.project.read_inputs().pop().map_or(Ok(()), Err)
            }
        }
    }

    fn add_source(&mut self, path: &Path) -> Result<(), String> {
        if !program::is_unit(path) {
            let file = path.display();
            return Err(format!(
                "{file} is not a file to compile. A header joins the program when it is included."
            ));
        }
        let document = disk::read(path)?;
        let name = self.root(path).name_file(path);
        let is_first = name == self.source().file_name;
        match self.project.others.iter_mut().find(|other| other.name == name) {
            Some(known) => known.is_unit = true,
            None if is_first => {}
            None => self.project.others.push(OtherFile { name, is_unit: true, document }),
        }
        Ok(())
    }

    /// Reads the headers that the text includes by now, and lets go of those that it no longer does.
    /// One with edits stays, and so does the file called `shown`.
    pub fn gather(&mut self, shown: Option<&str>) -> Gathered {
        let mut gathered = Gathered::default();
        // What a capture brought is complete, and its includes name another machine's files.
        if let (Origin::File(path), true) = (self.origin.clone(), self.project.others.is_empty()) {
            self.root(&path);
        }
        let Some(root) = self.project.root.clone() else { return gathered };
        let mut source = self.source();
        source.other_files.retain(|file| file.is_unit);
        let others = &mut self.project.others;
        let mut included = HashSet::new();
        gathered.missing = source.gather(|name| {
            included.insert(name.to_owned());
            if let Some(known) = others.iter().find(|other| other.name == name) {
                return Some(known.document.text.clone());
            }
            let read = root.header(name).map(|path| disk::read(&path));
            let Some(Ok(document)) = read else {
                gathered.failures.extend(read.and_then(Result::err));
                gathered.absent.push(root.path_of(name));
                return None;
            };
            let text = document.text.clone();
            others.push(OtherFile { name: name.to_owned(), is_unit: false, document });
            Some(text)
        });
        let missing = gathered.missing.iter().take(MOST_SOUGHT);
        gathered.failures.extend(missing.filter_map(|header| root.differing_in_case(header)));
        others.retain(|other| {
            let can_be_read_again =
                matches!(other.document.origin, Origin::File(_)) && !other.document.is_edited();
            other.is_unit
                || !can_be_read_again
                || included.contains(&other.name)
                || shown == Some(&other.name)
        });
        gathered
    }

    /// Whether it was saved, but has headers or inputs that came with a link or a capture and that no file holds.
    pub fn is_saved_in_part(&self) -> bool {
        let has_carried_source = self.files().any(|file| file.path().is_none());
        let has_carried_input = self.project.inputs.iter().any(|input| input.file.is_none());
        self.path().is_some() && (has_carried_source || has_carried_input)
    }

    /// Every file on this machine that it was read from.
    pub fn paths(&self) -> Vec<PathBuf> {
        let sources = self.files().filter_map(Self::path).map(Path::to_owned);
        sources.chain(self.project.inputs.iter().filter_map(|input| input.file.clone())).collect()
    }
}
