//! Files in and out: all go through the [`STORE`], and all text comes in through [`decode`].

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod kind;
mod output;
mod store;
mod text;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(target_family = "wasm")]
pub use browser::{STATE_FOLDER, STORE};
#[cfg(not(target_family = "wasm"))]
pub use disk::STORE;
pub use kind::{CAPTURE_MAGIC, Kind, TIMELINE_START};
pub use output::write_within;
pub use store::{Destination, Entry, Held, Store};
pub use text::{Decoded, decode};

/// A sentence that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("Cannot write {}: {}.", .path.display(), cause(.error))]
pub struct WriteError {
    path: PathBuf,
    error: io::Error,
}

impl WriteError {
    pub fn new(path: &Path, error: io::Error) -> Self {
        Self { path: path.to_owned(), error }
    }
}

/// Makes a file, or replaces one of the same kind. A full disk or a kill leaves the old one whole.
pub fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<(), WriteError> {
    STORE
        .claim(path, kind)
        .and_then(|destination| destination.write(bytes))
        .map_err(|error| WriteError::new(path, error))
}

/// Refuses now a file that [`write`] would refuse to replace, so that no work is done in vain.
pub fn vet(path: &Path, kind: Kind) -> Result<(), WriteError> {
    STORE.vet(path, kind).map_err(|error| WriteError::new(path, error))
}

/// Does all of [`write`] but the writing, so that a slip in a path is found before a night's run and not after it.
pub fn rehearse(path: &Path, kind: Kind) -> Result<(), WriteError> {
    let attempt = || {
        if STORE.is_folder(path) || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("that names a folder"));
        }
        if let Some(folder) = path.parent().filter(|folder| *folder != "" && !STORE.is_folder(folder)) {
            return Err(io::Error::other(format!("there is no folder {}", folder.display())));
        }
        // A claim puts its lock beside the file, so it needs the same rights as the write.
        STORE.claim(path, kind)?;
        // Only the file's own name shows whether that is too long.
        STORE.look_up(path).err().filter(|error| error.kind() != io::ErrorKind::NotFound).map_or(Ok(()), Err)
    };
    attempt().map_err(|error| WriteError::new(path, error))
}

/// The words for a failure, to follow a colon: `no space left on device`.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((words, _)) => words.trim_end_matches('.').to_lowercase(),
        None => text,
    }
}
