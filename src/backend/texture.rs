//! What describes a CUDA array and a texture object.

use crate::memory::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TexelFormat {
    pub kind: ChannelKind,
    /// 1, 2 or 4, and for floats not 1.
    pub channel_bytes: u64,
    /// 1, 2 or 4.
    pub channels: u64,
}

impl TexelFormat {
    pub fn bytes(self) -> u64 {
        self.channel_bytes * self.channels
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayShape {
    pub format: TexelFormat,
    /// In texels. An axis that the array lacks has 0.
    pub sides: [u64; 3],
    /// Its third axis counts layers.
    pub is_layered: bool,
}

impl ArrayShape {
    pub fn row_bytes(&self) -> u64 {
        self.sides[0] * self.format.bytes()
    }

    pub fn rows(&self) -> u64 {
        self.sides[1].max(1)
    }

    pub fn slices(&self) -> u64 {
        self.sides[2].max(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayHandle(pub u64);

/// What a texture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Array(ArrayHandle),
    Linear { start: Address, bytes: u64 },
    Pitched { start: Address, width: u64, height: u64, pitch_bytes: u64 },
}

/// What a coordinate outside a texture reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub modes: [AddressMode; 3],
    /// Coordinates run from 0 to 1.
    pub is_normalized: bool,
    /// Neighbouring texels are blended.
    pub is_filtered: bool,
    /// Integers are read as floats from 0 or -1 to 1.
    pub is_scaled: bool,
    pub border: [f32; 4],
}
