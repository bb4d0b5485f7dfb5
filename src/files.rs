//! Writing a file so that a full disk or a kill leaves the old one whole.

use std::io::{self, Write};
use std::path::Path;

/// Writes beside `path`, flushes to disk, then renames over it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Write through a link, rather than replacing the link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let existing = path.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return std::fs::write(&path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `File::create_new` gives the usual permissions, where a temporary file's own are private.
    let mut draft = tempfile::Builder::new()
        .prefix(".memloupe-")
        .make_in(folder, |name| std::fs::File::create_new(name))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failed| failed.error)
}

/// The system's words for a failure, to follow a colon: `no space left on device`.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').to_lowercase()
}
