//! The machine's own file system.

mod destination;
mod lock;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use self::destination::ClaimedFile;
use super::{Destination, Entry, Held, Kind, Store};

pub static STORE: &dyn Store = &Disk;

struct Disk;

impl Store for Disk {
    fn open(&self, file: &Path) -> io::Result<Box<dyn Read>> {
        Ok(Box::new(File::open(file)?))
    }

    fn look_up(&self, path: &Path) -> io::Result<Entry> {
        let found = path.metadata()?;
        Ok(Entry {
            is_file: found.is_file(),
            is_folder: found.is_dir(),
            bytes: found.len(),
            modified: found.modified().ok(),
        })
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)
    }

    fn current_folder(&self) -> PathBuf {
        std::env::current_dir().unwrap_or_default()
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
    }

    fn real(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn vet(&self, path: &Path, kind: Kind) -> io::Result<()> {
        destination::vet(path, kind)
    }

    fn claim(&self, path: &Path, kind: Kind) -> io::Result<Box<dyn Destination>> {
        Ok(Box::new(ClaimedFile::claim(path, kind)?))
    }

    fn hold(&self, file: &Path) -> io::Result<Box<dyn Held>> {
        let lock = File::options().append(true).read(true).create(true).open(lock_of(file))?;
        lock.try_lock()?;
        Ok(Box::new(HeldFile { file: file.to_owned(), _lock: lock }))
    }
}

/// The mark is a lock on a file beside it, which the system lifts when the process ends.
struct HeldFile {
    file: PathBuf,
    _lock: File,
}

fn lock_of(file: &Path) -> PathBuf {
    file.with_extension("lock")
}

impl Held for HeldFile {
    fn discard(self: Box<Self>) {
        fs::remove_file(&self.file).and_then(|()| fs::remove_file(lock_of(&self.file))).ok();
    }
}
