//! The bytes of input files that came with a link or a capture, and so cannot be read again.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::document::Document;

/// By their checksums, which are all that a stored document has of them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Carried(BTreeMap<u32, Bytes>);

impl Carried {
    pub fn add(&mut self, document: &Document) {
        for input in &document.project.inputs {
            self.0.extend(input.carried_bytes().map(|(checksum, bytes)| (checksum, Bytes(bytes))));
        }
    }

    pub(super) fn get(&self, checksum: u32) -> Option<Arc<[u8]>> {
        self.0.get(&checksum).map(|bytes| Arc::clone(&bytes.0))
    }

    /// Gives a document that was stored its inputs back.
    pub fn refill(&self, document: &mut Document) {
        for input in &mut document.project.inputs {
            input.refill(|checksum| self.get(checksum));
        }
    }
}

/// Stored as base64.
#[derive(Debug)]
pub(super) struct Bytes(pub Arc<[u8]>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(Self(bytes.into()))
    }
}
