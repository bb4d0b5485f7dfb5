//! The kinds of memory, and the flags that page-locked memory takes.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MemoryKind {
    Pageable,
    Pinned,
    Registered,
    Device,
}

impl MemoryKind {
    pub const ALL: [Self; 4] = [Self::Pageable, Self::Pinned, Self::Registered, Self::Device];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pageable => "pageable",
            Self::Pinned => "pinned",
            Self::Registered => "registered",
            Self::Device => "device",
        }
    }

    /// The runtime call that makes memory of this kind.
    pub fn allocator(self) -> &'static str {
        match self {
            Self::Pageable => "malloc",
            Self::Pinned => "cudaHostAlloc",
            Self::Registered => "cudaHostRegister",
            Self::Device => "cudaMalloc",
        }
    }

    pub fn is_page_locked(self) -> bool {
        matches!(self, Self::Pinned | Self::Registered)
    }
}

/// The flag bits of `cudaHostAlloc` and `cudaHostRegister`, unknown ones included.
///
/// Registration has no write-combined flag: there, bit 4 means I/O memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HostFlags(pub u32);

impl HostFlags {
    pub const NONE: Self = Self(0);
    pub const PORTABLE: Self = Self(1);
    pub const MAPPED: Self = Self(2);
    pub const WRITE_COMBINED: Self = Self(4);

    pub const NAMED: [(Self, &'static str); 3] =
        [(Self::MAPPED, "mapped"), (Self::PORTABLE, "portable"), (Self::WRITE_COMBINED, "write-combined")];

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn with(self, other: Self, on: bool) -> Self {
        Self(if on { self.0 | other.0 } else { self.0 & !other.0 })
    }

    pub fn names(self) -> Vec<&'static str> {
        Self::NAMED.iter().filter(|(flag, _)| self.contains(*flag)).map(|&(_, name)| name).collect()
    }
}
