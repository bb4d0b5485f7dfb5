//! What the lines of a kernel ask of the card's memory.

use serde::{Deserialize, Serialize};

use super::SourceLine;
pub use crate::ledger::traffic::SECTOR_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AccessKind {
    GlobalLoad,
    GlobalStore,
    SharedLoad,
    SharedStore,
    ConstantLoad,
}

/// All the accesses of one kind that one line makes in one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accesses {
    pub line: SourceLine,
    pub kind: AccessKind,
    /// A request is one warp's load or store of up to 16 bytes for each lane.
    pub requests: u64,
    /// Sectors of global memory, or turns of shared or constant memory.
    pub units: u64,
    pub used_bytes: u64,
    pub idle_lanes: u64,
}
