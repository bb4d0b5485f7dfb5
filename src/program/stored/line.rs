//! How a line is stored: as one number, which for a line of the first file is the line's own.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use crate::ledger::{NamedLine, SourceLine};

impl Serialize for SourceLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(u64::from(self.file) << 32 | u64::from(self.number))
    }
}

impl<'de> Deserialize<'de> for SourceLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(|both| Self { file: (both >> 32) as u32, number: both as u32 })
    }
}
