//! A file that the program may read.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::program::InputFile;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// What the program opens it by.
    pub path: String,
    /// `None` when it was carried here by a capture or a link.
    pub file: Option<PathBuf>,
    /// That of a carried one's bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<u32>,
    /// Too large for each step of Undo. It is read again, or found among the carried ones.
    #[serde(skip)]
    pub read: Option<InputFile>,
}

impl Input {
    pub fn unread(path: String, file: PathBuf) -> Self {
        Self { path, file: Some(file), checksum: None, read: None }
    }

    pub fn carried(read: InputFile) -> Self {
        Self {
            path: read.path.clone(),
            file: None,
            checksum: Some(crc32fast::hash(&read.bytes)),
            read: Some(read),
        }
    }

    /// Its checksum and its bytes, if no file of this machine has them.
    pub fn carried_bytes(&self) -> Option<(u32, Arc<[u8]>)> {
        Some((self.checksum?, Arc::clone(&self.read.as_ref()?.bytes)))
    }

    /// `find` gives the bytes that have a checksum.
    pub fn refill(&mut self, find: impl Fn(u32) -> Option<Arc<[u8]>>) {
        if let Some(bytes) = self.checksum.and_then(find) {
            self.read = Some(InputFile { path: self.path.clone(), bytes });
        }
    }
}
