//! Keeps unsaved scenes and drafts in the store, so that neither a crash nor closing the window loses them.
//!
//! Each window has a file of its own for each, and holds it. A file that none holds was left behind.

use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::app::program::{Carried, Document};
use crate::capture::{self, Capture};
use crate::files::{self, Held, Kind, STORE, WriteError};
use crate::report::Scene;

/// A kind of unsaved work, and how it is stored.
pub(super) trait Work: Sized {
    const EXTENSION: &str;
    const KIND: Kind;

    fn encode(all: &[Self]) -> io::Result<Vec<u8>>;
    fn read(file: &Path) -> Option<Vec<Self>>;
}

impl Work for Scene {
    const EXTENSION: &str = capture::EXTENSION;
    const KIND: Kind = Kind::Capture;

    fn encode(all: &[Self]) -> io::Result<Vec<u8>> {
        Capture::new(Vec::new(), all.to_vec()).encode().map_err(io::Error::other)
    }

    fn read(file: &Path) -> Option<Vec<Self>> {
        Some(Capture::open(file).ok()?.scenes)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredDrafts<T> {
    format_version: u32,
    drafts: T,
    #[serde(default)]
    inputs: Carried,
}

const DRAFTS_VERSION: u32 = 1;

impl Work for Document {
    const EXTENSION: &str = "drafts";
    const KIND: Kind = Kind::State;

    fn encode(drafts: &[Self]) -> io::Result<Vec<u8>> {
        let mut inputs = Carried::default();
        for draft in drafts {
            inputs.add(draft);
        }
        Ok(serde_json::to_vec_pretty(&StoredDrafts { format_version: DRAFTS_VERSION, drafts, inputs })?)
    }

    fn read(file: &Path) -> Option<Vec<Self>> {
        let text = files::decode(&STORE.read(file).ok()?).text;
        let mut stored: StoredDrafts<Vec<Self>> = serde_json::from_str(&text).ok()?;
        for draft in &mut stored.drafts {
            stored.inputs.refill(draft);
        }
        (stored.format_version <= DRAFTS_VERSION).then_some(stored.drafts)
    }
}

pub(super) struct Recovery<T> {
    folder: PathBuf,
    own: Option<Claim>,
    /// Left behind by other windows. They go only once their work is safe elsewhere.
    adopted: Vec<Claim>,
    work: PhantomData<T>,
}

struct Claim {
    file: PathBuf,
    held: Box<dyn Held>,
}

impl Claim {
    fn take(file: PathBuf) -> io::Result<Self> {
        Ok(Self { held: STORE.hold(&file)?, file })
    }

    /// A file that will not go is only offered once more.
    fn discard(self) {
        self.held.discard();
    }
}

impl<T: Work> Recovery<T> {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, own: None, adopted: Vec::new(), work: PhantomData }
    }

    /// What each closed window left behind, oldest first. A file that cannot be read stays as it is.
    pub fn adopt(&mut self) -> Vec<Vec<T>> {
        let mut files = STORE.list(&self.folder);
        files.retain(|path| path.extension().is_some_and(|end| end == T::EXTENSION));
        files.sort();
        let mut found = Vec::new();
        for claim in files.into_iter().filter_map(|file| Claim::take(file).ok()) {
            if let Some(work) = T::read(&claim.file) {
                found.push(work);
                self.adopted.push(claim);
            }
        }
        found
    }

    /// Makes `unwritten` all that this window keeps, and takes it once it is on disk. The error is a sentence.
    pub fn keep(&mut self, unwritten: &mut Option<Vec<T>>) -> Result<(), String> {
        match unwritten.as_deref() {
            None => return Ok(()),
            Some([]) => self.adopted.extend(self.own.take()),
            Some(work) => self.write(work).map_err(|error| error.to_string())?,
        }
        *unwritten = None;
        self.adopted.drain(..).for_each(Claim::discard);
        Ok(())
    }

    fn write(&mut self, work: &[T]) -> Result<(), WriteError> {
        let own = self.own.take().map_or_else(|| self.claim(), Ok);
        let file = &self.own.insert(own.map_err(|error| WriteError::new(&self.folder, error))?).file;
        let bytes = T::encode(work).map_err(|error| WriteError::new(file, error))?;
        files::write(file, T::KIND, &bytes)
    }

    fn claim(&self) -> io::Result<Claim> {
        STORE.make_folder(&self.folder)?;
        let name = format!("{}-{:08x}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), fastrand::u32(..));
        Claim::take(self.folder.join(name).with_extension(T::EXTENSION))
    }
}
