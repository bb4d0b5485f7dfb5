//! The arguments and answers of backend calls.

use serde::{Deserialize, Serialize};

use crate::memory::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stream(pub u64);

impl Stream {
    /// The legacy default stream.
    pub const DEFAULT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Event(pub u64);

/// What the caller claims about a copy's two pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum CopyKind {
    HostToHost,
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
    /// The driver works it out from the addresses, as for `cudaMemcpyDefault`.
    Inferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlatCopy {
    pub to: Address,
    pub from: Address,
    pub bytes: u64,
    pub kind: CopyKind,
}

/// One side of a 2D or 3D copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PitchedSide {
    pub base: Address,
    pub pitch_bytes: u64,
    /// Rows from one slice to the next. Only a 3D copy reads it.
    pub slice_rows: u64,
    pub x_bytes: u64,
    pub y: u64,
    pub z: u64,
}

impl PitchedSide {
    /// Rows that start at `base`, with no offset.
    pub fn rows(base: Address, pitch_bytes: u64) -> Self {
        Self { base, pitch_bytes, ..Self::default() }
    }

    /// Where `x_bytes` and `y` lead.
    pub fn first_byte(&self) -> Address {
        self.base + self.y.wrapping_mul(self.pitch_bytes) + self.x_bytes
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PitchedCopy {
    pub to: PitchedSide,
    pub from: PitchedSide,
    pub row_bytes: u64,
    pub rows: u64,
    /// `None` is a 2D copy.
    pub slices: Option<u64>,
    pub kind: CopyKind,
}

/// What `cuPointerGetAttribute` says of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PointerAttributes {
    /// The memory type is `DEVICE` rather than `HOST`.
    pub on_device: bool,
    pub host_address: Option<Address>,
    pub device_address: Option<Address>,
    pub range_start: Address,
    pub range_bytes: u64,
}
