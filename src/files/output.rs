//! Saving a file under a name that a program chose.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{Kind, WriteError};

/// Writes inside `folder`, whatever `name` says, and replaces no file. Gives where it went.
pub fn write_within(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, WriteError> {
    let parts = Path::new(name).components().filter(|part| matches!(part, Component::Normal(_)));
    let parts: Vec<Component<'_>> = parts.collect();
    let mut path = folder.to_owned();
    let refusal =
        |path: &Path, reason: &str| Err(WriteError::new(path, std::io::Error::other(reason.to_owned())));
    for part in &parts {
        path.push(part);
        if path.is_symlink() {
            return refusal(&path, "it is a link, which may lead out of the folder");
        }
    }
    if parts.is_empty() || path.exists() && !path.is_file() {
        return refusal(&path, "it is not an ordinary file");
    }
    let is_saved = path.metadata().is_ok_and(|found| found.len() == bytes.len() as u64)
        && fs::read(&path).is_ok_and(|found| found == bytes);
    if !is_saved {
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(|error| WriteError::new(&path, error))?;
        super::write(&path, Kind::Output, bytes)?;
    }
    Ok(path)
}
