//! Where a program's files lie on the user's machine. A run never asks: it has only their names and their text.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{InputFile, SOURCE_BYTES};
use crate::files::{self, STORE};
use crate::language::project::{ELIDED, has_source_extension};
use crate::memory::size::{self, MIB};

/// Of all the files that a program is given to read.
pub const INPUT_BYTES: u64 = 64 * MIB;
/// Enough to tell that a source is too long, even in UTF-16.
const SOURCE_FILE_BYTES: u64 = 2 * SOURCE_BYTES as u64 + 4;
/// How far up, how far down from there, and through how many entries of folders a missing header is sought.
const NEAR_UP: usize = 4;
const NEAR_DOWN: usize = 3;
const NEAR_ENTRIES: usize = 20_000;

/// Turns places on the disk into the names that a program carries, and back.
///
/// A name is the path from the first file's folder. A folder that has nothing to do with that one is called `...1`,
/// `...2` and so on instead, so that a capture does not tell how the user's disk is laid out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    folder: PathBuf,
    distant: Vec<PathBuf>,
}

fn real(folder: &Path) -> PathBuf {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    STORE.real(folder).unwrap_or_else(|_| folder.to_owned())
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { [folder, name].concat() } else { format!("{folder}/{name}") }
}

fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The way from one real folder to another: how far up, the folder reached, and the way down.
fn way<'a>(from: &'a Path, to: &'a Path) -> Option<(usize, &'a Path, &'a Path)> {
    from.ancestors().enumerate().find_map(|(up, shared)| Some((up, shared, to.strip_prefix(shared).ok()?)))
}

impl Root {
    pub fn of(first_file: &Path) -> Self {
        Self { folder: real(first_file.parent().unwrap_or(Path::new(""))), distant: Vec::new() }
    }

    pub fn name_folder(&mut self, folder: &Path) -> String {
        let folder = real(folder);
        let home = std::env::home_dir().map(|home| real(&home)).unwrap_or_default();
        if let Some((up, shared, down)) = way(&self.folder, &folder) {
            let is_above_home = shared.parent().is_none() || home.starts_with(shared) && home != shared;
            let is_a_project = shared.ancestors().count() > 2 && home != shared;
            if up == 0 || !is_above_home && (is_a_project || down.iter().count() <= 1) {
                return joined(&vec![".."; up].join("/"), &slashed(down));
            }
        }
        if !self.distant.iter().any(|known| folder.starts_with(known)) {
            self.distant.push(folder.clone());
        }
        let named = (1..).zip(&self.distant).find_map(|(number, known)| {
            Some(joined(&format!("{ELIDED}{number}"), &slashed(folder.strip_prefix(known).ok()?)))
        });
        named.unwrap_or_default()
    }

    pub fn name_file(&mut self, file: &Path) -> String {
        let folder = self.name_folder(file.parent().unwrap_or(Path::new("")));
        joined(&folder, &file.file_name().unwrap_or_default().to_string_lossy())
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        let (first, rest) = name.split_once('/').unwrap_or((name, ""));
        let number = first.strip_prefix(ELIDED).and_then(|number| number.parse::<usize>().ok());
        let distant = number.and_then(|number| self.distant.get(number.checked_sub(1)?));
        let (folder, name) = distant.map_or((&self.folder, name), |folder| (folder, rest));
        let mut path = folder.clone();
        for part in Path::new(name).components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                Component::Normal(part) => path.push(part),
                Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
            }
        }
        path
    }

    /// The file of that name, if an `#include` may read it.
    pub fn header(&self, name: &str) -> Option<PathBuf> {
        Some(self.path_of(name)).filter(|path| may_be_included(path))
    }

    /// A sentence about a file that only a system which ignores case would take for `header`.
    pub fn differing_in_case(&self, header: &str) -> Option<String> {
        let wanted = self.path_of(&header.replace('\\', "/"));
        let name = wanted.file_name()?;
        let mut names =
            wanted.parent()?.read_dir().ok()?.take(NEAR_ENTRIES).flatten().map(|entry| entry.file_name());
        let other = names.find(|other| other != name && other.eq_ignore_ascii_case(name))?;
        Some(format!("`{header}` is called `{}` on this disk, where case matters.", other.display()))
    }

    /// The nearest folder in which `header` would be found. Only names are looked at.
    pub fn folder_with(&self, header: &str) -> Option<PathBuf> {
        let written = Path::new(header);
        if written.is_absolute() {
            return written.parent().filter(|_| may_be_included(written)).map(Path::to_owned);
        }
        let home = std::env::home_dir().map(|home| real(&home)).unwrap_or_default();
        // The home folder, and one such as `/tmp`, hold much that is no part of this project.
        let is_shared = |folder: &Path| home.starts_with(folder) || folder.ancestors().count() <= 2;
        let mut entries = 0;
        for (up, top) in self.folder.ancestors().take(NEAR_UP + 1).enumerate() {
            let depth = if up > 0 && is_shared(top) { 1 } else { NEAR_DOWN };
            let mut queue = VecDeque::from([(top.to_owned(), 0)]);
            while let Some((folder, down)) = queue.pop_front() {
                if may_be_included(&folder.join(header)) {
                    return Some(folder);
                }
                let listed = (down < depth).then(|| folder.read_dir().ok()).flatten().into_iter().flatten();
                let listed = listed.take(NEAR_ENTRIES - entries).inspect(|_| entries += 1).flatten();
                let is_folder = |entry: &std::fs::DirEntry| {
                    entry.file_type().is_ok_and(|kind| kind.is_dir())
                        && !entry.file_name().to_string_lossy().starts_with('.')
                };
                let mut below: Vec<PathBuf> = listed.filter(is_folder).map(|entry| entry.path()).collect();
                below.sort();
                let is_new = |below: &PathBuf| !self.folder.starts_with(below);
                queue.extend(below.into_iter().filter(is_new).map(|below| (below, down + 1)));
            }
            if is_shared(top) {
                break;
            }
        }
        None
    }
}

/// An ordinary source file, and no link to another kind of file.
fn may_be_included(path: &Path) -> bool {
    let is_source =
        |target: &PathBuf| is_source_file(path) && is_source_file(target) && STORE.is_file(target);
    STORE
        .real(path)
        .ok()
        .filter(is_source)
        .is_some_and(|target| !target.ancestors().any(holds_built_in_headers))
}

/// Whether it is the toolkit's include folder or the system's, which a makefile's `-I` may well name.
fn holds_built_in_headers(folder: &Path) -> bool {
    let signs = [["cuda_runtime.h", "crt/host_config.h"], ["stdio.h", "features.h"]];
    signs.iter().any(|names| names.iter().all(|name| STORE.is_file(&folder.join(name))))
}

/// A real path as the user would type it in the current folder.
pub fn as_typed(path: &Path) -> String {
    let here = real(Path::new(""));
    match way(&here, path).filter(|&(up, shared, _)| up <= NEAR_UP && shared.parent().is_some()) {
        Some((0, _, down)) if down.as_os_str().is_empty() => ".".to_owned(),
        Some((up, _, down)) => joined(&vec![".."; up].join("/"), &slashed(down)),
        None => path.display().to_string(),
    }
}

pub fn is_source_file(path: &Path) -> bool {
    has_source_extension(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether a source file is one to compile, rather than one to include.
pub fn is_unit(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["cu", "c", "cc", "cpp", "cxx", "c++"].iter().any(|known| extension == *known)
}

/// Reads no more than it takes to tell that a source is too long.
pub fn read_source(from: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(SOURCE_FILE_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

impl InputFile {
    /// Reads `file`, which the program is to know as `path`, beside the `others`. The error is a sentence.
    pub fn read(path: String, file: &Path, others: &[Self]) -> Result<Self, String> {
        let refusal = |reason: &str| format!("Cannot give the program {}: {reason}.", file.display());
        let failure = |error: io::Error| refusal(&files::cause(&error));
        let found = STORE.look_up(file).map_err(failure)?;
        if !found.is_file {
            return Err(refusal("it is not an ordinary file"));
        }
        let room = INPUT_BYTES.saturating_sub(others.iter().map(|other| other.bytes.len() as u64).sum());
        let mut bytes = Vec::new();
        if found.bytes <= room {
            STORE.open(file).and_then(|file| file.take(room + 1).read_to_end(&mut bytes)).map_err(failure)?;
        }
        if found.bytes.max(bytes.len() as u64) > room {
            return Err(refusal(&format!("its files may have {} in all", size::bytes(INPUT_BYTES))));
        }
        Ok(Self { path, bytes: bytes.into() })
    }
}
