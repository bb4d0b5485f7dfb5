//! The three choices that make a transfer: which host memory, which way, and what moves the bytes.

use serde::{Deserialize, Serialize};

use crate::memory::MemoryKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostMemory {
    Pageable,
    Pinned,
    WriteCombined,
    Registered,
}

impl HostMemory {
    pub const ALL: [Self; 4] = [Self::Pageable, Self::Pinned, Self::WriteCombined, Self::Registered];

    pub fn kind(self) -> MemoryKind {
        match self {
            Self::Pageable => MemoryKind::Pageable,
            Self::Pinned | Self::WriteCombined => MemoryKind::Pinned,
            Self::Registered => MemoryKind::Registered,
        }
    }

    pub fn name(self) -> &'static str {
        if self == Self::WriteCombined { "write-combined" } else { self.kind().name() }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Pageable => "From malloc. The driver copies it through a pinned buffer of its own.",
            Self::Pinned => "From cudaHostAlloc. It cannot be swapped out, so the card reaches it directly.",
            Self::WriteCombined => "Pinned memory that bypasses the CPU's caches.",
            Self::Registered => "From malloc, then pinned in place by cudaHostRegister.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    ToDevice,
    ToHost,
    Both,
    OnDevice,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::ToDevice, Self::ToHost, Self::Both, Self::OnDevice];

    pub fn name(self) -> &'static str {
        match self {
            Self::ToDevice => "to-device",
            Self::ToHost => "to-host",
            Self::Both => "both",
            Self::OnDevice => "on-device",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ToDevice => "to GPU",
            Self::ToHost => "to host",
            Self::Both => "both at once",
            Self::OnDevice => "on the GPU",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::ToDevice => "An upload, from host memory to the card.",
            Self::ToHost => "A download, from the card to host memory.",
            Self::Both => "An upload and a download on two streams. The bytes of both are counted.",
            Self::OnDevice => "From device memory to device memory. Bytes read and written are counted.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    CopyEngine,
    Kernel,
}

impl Engine {
    pub const ALL: [Self; 2] = [Self::CopyEngine, Self::Kernel];

    pub fn name(self) -> &'static str {
        match self {
            Self::CopyEngine => "copy-engine",
            Self::Kernel => "kernel",
        }
    }

    pub fn label(self) -> &'static str {
        if self == Self::CopyEngine { "copy engine" } else { self.name() }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::CopyEngine => "cudaMemcpyAsync, which leaves the work to the card's DMA hardware.",
            Self::Kernel => "Threads load and store 16 bytes each. They need host memory that is mapped.",
        }
    }
}
