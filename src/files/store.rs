//! Where files are: on a disk, or with a page in a browser.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Kind;

/// All that the window asks of a file system. Only the command line and a trace's launcher use a disk directly.
pub trait Store: Sync {
    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>>;
    /// Follows links.
    fn look_up(&self, path: &Path) -> io::Result<Entry>;
    /// In no order. A folder that cannot be read is empty.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;
    fn make_folder(&self, folder: &Path) -> io::Result<()>;

    fn current_folder(&self) -> PathBuf;
    /// A name for `path` that does not depend on the current folder.
    fn absolute(&self, path: &Path) -> PathBuf;
    /// The one name of something that exists, however it was reached.
    fn real(&self, path: &Path) -> io::Result<PathBuf>;

    /// Fails if there is a file at `path` that must not be replaced by one of this kind.
    fn vet(&self, path: &Path, kind: Kind) -> io::Result<()>;
    /// Waits for the turn to write a file, and vets it.
    fn claim(&self, path: &Path, kind: Kind) -> io::Result<Box<dyn Destination>>;
    /// Marks a file, which need not exist yet, as this window's. Fails if it is another open window's.
    fn hold(&self, file: &Path) -> io::Result<Box<dyn Held>>;

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(file)?.read_to_end(&mut bytes).map(|_| bytes)
    }

    fn exists(&self, path: &Path) -> bool {
        self.look_up(path).is_ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.look_up(path).is_ok_and(|entry| entry.is_file)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.look_up(path).is_ok_and(|entry| entry.is_folder)
    }
}

/// What lies at a path. A pipe is neither a file nor a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub is_file: bool,
    pub is_folder: bool,
    pub bytes: u64,
    pub modified: Option<SystemTime>,
}

/// A file that may be written, and that no other memloupe writes until this is dropped.
pub trait Destination {
    /// What is about to be replaced, if there is anything.
    fn existing(&self) -> io::Result<Option<Box<dyn Read>>>;
    /// Replaces the file whole, or not at all.
    fn write(self: Box<Self>, bytes: &[u8]) -> io::Result<()>;
}

/// See [`Store::hold`]. The mark goes with the window.
pub trait Held: Send {
    /// Removes the file and the mark. A file that will not go stays.
    fn discard(self: Box<Self>);
}
