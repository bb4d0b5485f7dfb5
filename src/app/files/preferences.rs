//! The settings file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::export::Style;
use crate::files;
use crate::memory::size::MIB;

const MAX_FILE_BYTES: u64 = 16 * MIB;
const MOST_RECENT: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    /// `None` follows the system.
    pub dark: Option<bool>,
    pub tab: String,
    pub export: Style,
    /// Newest first.
    pub recent_files: Vec<PathBuf>,
    /// What the source picker's fields held. They are offered again, never connected to unasked.
    pub remote_host: String,
    pub remote_program: String,
    /// By each view's title.
    pub views: BTreeMap<String, Value>,
}

impl Preferences {
    /// A file that is missing or damaged gives the defaults.
    pub fn read(file: &Path) -> Self {
        let parse = |file: File| serde_json::from_reader(BufReader::new(file.take(MAX_FILE_BYTES))).ok();
        let mut read: Self = File::open(file).ok().and_then(parse).unwrap_or_default();
        read.export.scale = read.export.scale.filter(|scale| Style::SCALES.contains(scale));
        read.recent_files.truncate(MOST_RECENT);
        read
    }

    pub fn write(&self, file: &Path) -> io::Result<()> {
        file.parent().map(std::fs::create_dir_all).transpose()?;
        files::write_atomically(file, &serde_json::to_vec_pretty(self)?)
    }

    pub fn add_recent(&mut self, path: &Path) {
        // JSON cannot hold a name that is not Unicode.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else {
            return;
        };
        self.recent_files.retain(|other| *other != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MOST_RECENT);
    }
}
