//! Keeps unsaved scenes on disk, so that neither a crash nor closing the window loses them.
//!
//! Each window has a capture of its own, and holds a lock beside it. A capture whose lock is free was left behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::capture::{self, Capture};
use crate::report::Scene;

pub(super) struct Recovery {
    folder: PathBuf,
    own: Option<Claim>,
    /// Left behind by other windows. They go only once their scenes are safe elsewhere.
    adopted: Vec<Claim>,
}

struct Claim {
    capture: PathBuf,
    _lock: File,
}

impl Claim {
    fn take(capture: PathBuf) -> io::Result<Self> {
        let lock = File::create(lock_of(&capture))?;
        lock.try_lock()?;
        Ok(Self { capture, _lock: lock })
    }

    /// A file that will not go is only offered once more.
    fn discard(self) {
        fs::remove_file(&self.capture).and_then(|()| fs::remove_file(lock_of(&self.capture))).ok();
    }
}

fn lock_of(capture: &Path) -> PathBuf {
    capture.with_extension("lock")
}

impl Recovery {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, own: None, adopted: Vec::new() }
    }

    /// The scenes that closed windows left behind, oldest first. A file that cannot be read stays as it is.
    pub fn adopt(&mut self) -> Vec<Scene> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> =
            entries.filter(|path| path.extension().is_some_and(|end| end == capture::EXTENSION)).collect();
        files.sort();
        let mut scenes = Vec::new();
        for claim in files.into_iter().filter_map(|file| Claim::take(file).ok()) {
            if let Ok(capture) = Capture::open(&claim.capture) {
                scenes.extend(capture.scenes);
                self.adopted.push(claim);
            }
        }
        scenes
    }

    /// The error is a sentence.
    pub fn keep(&mut self, scenes: Vec<Scene>) -> Result<(), String> {
        if scenes.is_empty() {
            self.adopted.extend(self.own.take());
        } else {
            let own = self.own.take().map_or_else(|| self.claim(), Ok);
            let own = own.map_err(|error| {
                format!("Cannot write in {}: {}.", self.folder.display(), crate::files::cause(&error))
            })?;
            let file = &self.own.insert(own).capture;
            Capture::new(Vec::new(), scenes).save(file).map_err(|error| error.to_string())?;
        }
        self.adopted.drain(..).for_each(Claim::discard);
        Ok(())
    }

    fn claim(&self) -> io::Result<Claim> {
        fs::create_dir_all(&self.folder)?;
        let name = format!("{}-{:08x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u32(..));
        Claim::take(self.folder.join(name).with_extension(capture::EXTENSION))
    }
}
