//! The `.loupe` file: results and scenes that replay with no card. `docs/captures.md` gives the format.

mod container;
pub mod course;
mod privacy;
mod ranks;
mod saving;
mod shape;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use container::{FORMAT_VERSION, MAX_BYTES, pack, unpack};
pub use privacy::{BEFORE_A_FILE, disclosure, rename_absolute_inputs, without_folders};
pub use saving::{Consent, Inventory, Outcome, Saved};

use crate::files::{self, STORE};
use crate::memory::size;
use crate::msgpack;
use crate::report::{Scene, Snapshot, SourceKind};

pub const EXTENSION: &str = "loupe";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    /// The version of memloupe that wrote it.
    written_by: String,
    /// At most one of each kind. The first is the one that was on screen.
    pub results: Vec<Snapshot>,
    pub scenes: Vec<Scene>,
}

/// What is wrong with a capture, to follow the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it is not a memloupe capture")]
    Foreign,
    #[error("it is cut short, as by an interrupted copy")]
    Truncated,
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("it has format version {0}, and this memloupe reads up to {FORMAT_VERSION}. Update memloupe")]
    Newer(u32),
    #[error("it holds more than the {} that a capture may", size::bytes(MAX_BYTES))]
    TooLarge,
    #[error("it holds more separate values than a capture may")]
    TooIntricate,
    #[error("it holds something that this memloupe cannot read, perhaps from a newer one ({0})")]
    Unreadable(String),
    #[error("it holds no result and no scene")]
    Empty,
    #[error("it holds more than an exercise, and students would get that too")]
    NotOnlyExercise,
    #[error("it holds another exercise, {0}. Delete the file, or give another name")]
    OtherExercise(String),
    #[error("it holds no trace, and only traces open together")]
    NoTrace,
    #[error("it holds the same trace as an earlier file")]
    Repeated,
    #[error("{}", files::cause(.0))]
    Io(#[from] io::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Cannot open {}: {}.", .0.display(), .1)]
    Open(PathBuf, Problem),
    #[error("Cannot save {}: {}. Any earlier file of that name is unchanged.", .0.display(), .1)]
    Save(PathBuf, Problem),
}

impl Capture {
    /// Labels everything as recorded today, unless it is a recording already, and drops folders from names.
    pub fn new(results: Vec<Snapshot>, scenes: Vec<Scene>) -> Self {
        let mut capture = Self { written_by: env!("CARGO_PKG_VERSION").to_owned(), results, scenes };
        capture.snapshots_mut().for_each(|snapshot| snapshot.source = snapshot.source.clone().recorded());
        capture.snapshots_mut().for_each(privacy::drop_folders);
        capture
    }

    /// As this release would write it. One from an earlier release may name folders.
    pub fn renewed(self) -> Self {
        Self::new(self.results, self.scenes)
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        STORE
            .open(path)
            .map_err(Problem::from)
            .and_then(Self::read)
            .map_err(|problem| Error::Open(path.into(), problem))
    }

    /// Takes bounded time and memory, whatever the bytes are.
    pub fn read(from: impl Read) -> Result<Self, Problem> {
        let body = unpack(from)?;
        shape::check(&body)?;
        let mut capture: Self = msgpack::decode(&body).map_err(unreadable)?;
        // No file can pass itself off as live.
        capture.snapshots_mut().for_each(|snapshot| snapshot.source.kind = SourceKind::Recorded);
        if capture.first().is_none() { Err(Problem::Empty) } else { Ok(capture) }
    }

    /// Refuses what [`Capture::read`] would refuse.
    pub fn encode(&self) -> Result<Vec<u8>, Problem> {
        self.first().ok_or(Problem::Empty)?;
        let body = rmp_serde::to_vec_named(self).map_err(unreadable)?;
        shape::check(&body)?;
        pack(&body)
    }

    /// The result that was on screen, else the first scene. A capture that was read always has one.
    pub fn first(&self) -> Option<&Snapshot> {
        self.snapshots().next()
    }

    /// The results, then the scenes' snapshots.
    pub fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.results.iter().chain(self.scenes.iter().map(|scene| &scene.snapshot))
    }

    pub fn snapshots_mut(&mut self) -> impl Iterator<Item = &mut Snapshot> {
        self.results.iter_mut().chain(self.scenes.iter_mut().map(|scene| &mut scene.snapshot))
    }
}

/// Whether a file is meant as a capture, by its name or by how it starts.
pub fn is_capture(path: &Path) -> bool {
    let mut start = [0; files::CAPTURE_MAGIC.len()];
    // Looking into a pipe would use up its bytes.
    let mut look =
        || STORE.is_file(path) && STORE.open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION))
        || (look() && start == files::CAPTURE_MAGIC)
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    // The cause may quote the file at any length.
    Problem::Unreadable(cause.to_string().chars().take(160).collect())
}
