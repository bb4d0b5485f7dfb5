//! Makes the writers of one file take turns, across processes.
//!
//! A write replaces its file, so the lock is held on a small file beside it, which goes when the turn ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

const LONGEST_WAIT: Duration = Duration::from_mins(1);
const PAUSE: Duration = Duration::from_millis(5);
/// Windows refuses to open a file for a moment while it is being deleted.
const MOST_REFUSALS: u32 = 20;

pub(super) struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    /// Waits for the turn to write `file`, which is not a link.
    pub fn take(file: &Path) -> io::Result<Self> {
        // Some file systems ignore case, and a checksum fits however long the name is.
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let path = file.with_file_name(format!(".memloupe-{:08x}.lock", crc32fast::hash(name.as_bytes())));
        let deadline = Instant::now() + LONGEST_WAIT;
        let mut refusals = 0;
        while Instant::now() < deadline {
            match try_to_hold(&path) {
                Ok(Some(held)) => return Ok(Self { path, _held: held }),
                Ok(None) => refusals = 0,
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied && refusals < MOST_REFUSALS => {
                    refusals += 1;
                }
                Err(error) => return Err(error),
            }
            std::thread::sleep(PAUSE);
        }
        Err(io::Error::other("another memloupe has been writing it for over a minute"))
    }
}

/// `None` while it is another writer's turn.
fn try_to_hold(path: &Path) -> io::Result<Option<Handle>> {
    let opened = File::options().write(true).create(true).truncate(false).open(path);
    // In a shared folder it may be another user's, and reading is enough to lock it.
    let file = opened.or_else(|error| File::open(path).map_err(|_| error))?;
    // Any other failure is a file system with no locks, as on some clusters. Writing must still work there.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Ok(None);
    }
    // The last holder may have removed this file since it was opened, and then its lock excludes no one.
    let held = Handle::from_file(file)?;
    let is_in_place = Handle::from_path(path).is_ok_and(|in_place| in_place == held);
    Ok(is_in_place.then_some(held))
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays behind is taken over by the next writer.
        fs::remove_file(&self.path).ok();
    }
}
