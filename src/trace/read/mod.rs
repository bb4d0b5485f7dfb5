//! From the recorder's files to a [`Trace`]. Each process is read by itself, in one pass.

mod blocks;
mod callers;
mod costs;
mod file;
mod idle;
mod kept;
mod kernels;
mod process;
mod replay;
mod shortages;
mod sites;
mod timeline;

use std::path::{Path, PathBuf};

use super::format::RECORDS_EXTENSION;
use super::{Error, Trace};
use crate::files;

/// The most that a timeline holds. Later events are counted and judged, and not drawn.
pub const MOST_EVENTS: u64 = 6_000_000;

/// Reads what `--keep-records` left.
pub fn read_folder(folder: &Path) -> Result<Trace, Error> {
    read_folder_within(folder, MOST_EVENTS)
}

pub fn read_folder_within(folder: &Path, most_events: u64) -> Result<Trace, Error> {
    let files = record_files(folder)?;
    if files.is_empty() {
        return Err(Error::Input(format!(
            "{} holds no records. `--keep-records` makes them, of a program that uses a card.",
            folder.display()
        )));
    }
    read_files(&files, most_events)
}

pub(super) fn record_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let cannot = |error| Error::Input(format!("Cannot read {}: {}.", folder.display(), files::cause(&error)));
    let paths = folder.read_dir().map_err(cannot)?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == RECORDS_EXTENSION)).collect();
    files.sort();
    Ok(files)
}

pub(super) fn read_files(files: &[PathBuf], most_events: u64) -> Result<Trace, Error> {
    let sizes: Vec<u64> = files.iter().map(|file| file.metadata().map_or(0, |found| found.len())).collect();
    let all_bytes = sizes.iter().sum::<u64>().max(1);
    let mut binaries = sites::Binaries::default();
    let mut parts = Vec::new();
    for (file, bytes) in files.iter().zip(sizes) {
        let most_events = (most_events as f64 * bytes as f64 / all_bytes as f64) as u64;
        let part = process::read(file, most_events, &mut binaries);
        parts.push(part.map_err(|cause| Error::Input(format!("Cannot read {}: {cause}.", file.display())))?);
    }
    let mut trace = Trace::merged(parts)?;
    // One process that could not be recorded leaves the others' trace standing.
    if !trace.processes.is_empty()
        && let Some(problem) = trace.problem.take()
    {
        trace.note(format!("One process was not recorded. {problem}"));
    }
    Ok(trace)
}
