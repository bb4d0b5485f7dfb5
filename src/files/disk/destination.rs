//! The one way to write a file on a disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::lock::Lock;
use crate::files::{Destination, Kind};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// How much of a file is read to tell its kind. It covers the longest source, all of which must decode.
const TELLING_BYTES: u64 = 8 << 20;

/// It is new, empty, or a writable file of the kind asked for. Links are followed, and stay links.
pub struct ClaimedFile {
    path: PathBuf,
    /// `None` for a pipe or a terminal, which holds nothing to lose.
    lock: Option<Lock>,
}

impl ClaimedFile {
    pub fn claim(path: &Path, kind: Kind) -> io::Result<Self> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(Self { path: path.to_owned(), lock: None });
        }
        let path = follow_links(path)?;
        let lock = Lock::take(&path)?;
        vet(&path, kind)?;
        Ok(Self { path, lock: Some(lock) })
    }
}

impl Destination for ClaimedFile {
    fn existing(&self) -> io::Result<Option<Box<dyn Read>>> {
        let has_contents = self.path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        Ok(if has_contents { Some(Box::new(File::open(&self.path)?)) } else { None })
    }

    /// Writes beside the file, flushes to disk, then renames over it.
    fn write(self: Box<Self>, bytes: &[u8]) -> io::Result<()> {
        if self.lock.is_none() {
            return fs::write(&self.path, bytes);
        }
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // `File::create_new` gives the usual permissions, where a temporary file's own are private.
        let mut fresh = tempfile::Builder::new()
            .prefix(".memloupe-")
            .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
        if let Ok(old) = self.path.metadata() {
            fresh.as_file().set_permissions(old.permissions())?;
        }
        fresh.as_file_mut().write_all(bytes)?;
        fresh.as_file().sync_all()?;
        fresh.persist(&self.path).map(drop).map_err(|failed| failed.error)
    }
}

/// Fails if there is a file at `path` that must not be replaced by one of this kind.
pub(super) fn vet(path: &Path, kind: Kind) -> io::Result<()> {
    let Some(found) = path.metadata().ok().filter(fs::Metadata::is_file) else { return Ok(()) };
    // A rename needs no right to the file itself, and root may open any file, so both are asked.
    if found.permissions().readonly() {
        return Err(io::Error::other("that file is read-only"));
    }
    let file = File::options().read(true).write(true).open(path)?;
    let mut start = Vec::new();
    file.take(TELLING_BYTES).read_to_end(&mut start)?;
    if start.is_empty() {
        return Ok(());
    }
    kind.recognise(&start).map_err(io::Error::other)
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links lead in a circle"))
}
