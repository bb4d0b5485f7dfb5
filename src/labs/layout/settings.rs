//! What the Layout lab is asked to do.

use serde::{Deserialize, Serialize};

use crate::labs::{LabError, Outcome};
use crate::memory::size::{self, MIB};
use crate::memory::{Element, Geometry, GeometryError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Elements in a row.
    pub width: u64,
    /// Rows in a slice.
    pub height: u64,
    /// Slices. `None` is a 2D buffer.
    pub depth: Option<u64>,
    #[serde(rename = "type")]
    pub element: Element,
    pub pitch: Pitch,
    pub kernel: RowRule,
    /// Threads in a block, across and down.
    pub block: [u32; 2],
    pub content: Content,
    pub read_back: ReadBack,
    pub beyond: Beyond,
    /// The offset of one byte to spoil after the kernel has run.
    pub stray_byte: Option<u64>,
}

/// Who decides how far apart the rows lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pitch {
    /// `cudaMalloc`, with no padding.
    Linear,
    /// `cudaMallocPitch` or `cudaMalloc3D`.
    Driver,
    /// `cudaMalloc`, with this many bytes for each row.
    Chosen(u64),
}

/// How the kernel finds a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum RowRule {
    /// By the pitch in bytes, which is correct.
    Pitched,
    /// By the width, ignoring the pitch.
    Flat,
    /// By the pitch as a count of elements.
    PitchAsElements,
}

/// What the kernel stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// `y * width + x`, with rows counted through all slices.
    Index,
    Picture,
}

/// How the host fetches the buffer into a dense array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ReadBack {
    /// A 2D copy, which skips the padding.
    #[serde(rename = "2d")]
    #[value(name = "2d")]
    Pitched,
    /// One flat copy of the data's size, which ignores the pitch.
    Flat,
}

/// What lies past the end of the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Beyond {
    /// Spare rows of the same allocation, which catch an overrun.
    Guard,
    /// A second allocation: an overrun really overwrites it, or faults.
    Neighbour,
}

impl Default for Settings {
    fn default() -> Self {
        Self::USUAL
    }
}

impl Settings {
    pub const USUAL: Self = Self {
        width: 100,
        height: 24,
        depth: None,
        element: Element::F32,
        pitch: Pitch::Driver,
        kernel: RowRule::Pitched,
        block: [32, 8],
        content: Content::Index,
        read_back: ReadBack::Pitched,
        beyond: Beyond::Guard,
        stray_byte: None,
    };
    pub const MAX_BLOCK_THREADS: u64 = 1024;
    /// With a neighbour, nothing on the card is safe from the kernel, so the host checks every byte.
    pub const MAX_NEIGHBOUR_BYTES: u64 = 8 * MIB;

    /// The buffer's shape, with `driver_pitch` giving the pitch for a row of so many bytes.
    pub fn geometry(&self, driver_pitch: impl FnOnce(u64) -> u64) -> Result<Geometry, GeometryError> {
        let row_bytes = self.width.saturating_mul(self.element.bytes());
        if row_bytes > Geometry::MAX_BYTES {
            return Err(GeometryError::TooLarge);
        }
        let pitch_bytes = match self.pitch {
            Pitch::Linear => row_bytes,
            Pitch::Driver => driver_pitch(row_bytes),
            Pitch::Chosen(bytes) => bytes,
        };
        let rows = self.height.saturating_mul(self.depth.unwrap_or(1));
        Geometry::new(self.element, row_bytes, pitch_bytes, rows)?.with_slice_rows(self.height)
    }

    /// Spoils a byte some way into the buffer, at an offset that exists whatever the pitch.
    pub const fn with_stray_byte(self) -> Self {
        let data_bytes = self.width.saturating_mul(self.element.bytes()).saturating_mul(self.height);
        Self { stray_byte: Some((data_bytes as f64 * 0.618) as u64), ..self }
    }

    /// Refuses what no device could run.
    pub fn check(&self) -> Outcome<()> {
        self.geometry(|row_bytes| row_bytes)?;
        let [across, down] = self.block;
        if !(1..=Self::MAX_BLOCK_THREADS).contains(&(u64::from(across) * u64::from(down))) {
            let most = size::count(Self::MAX_BLOCK_THREADS);
            return Err(LabError::Refused(format!(
                "A block holds 1 to {most} threads, not {across} × {down}."
            )));
        }
        Ok(())
    }

    /// Whether the kernel would step to a row that is not aligned for its elements.
    pub fn is_misaligned(&self) -> bool {
        let has_second_row = self.height > 1 || self.depth.is_some_and(|depth| depth > 1);
        let alignment = self.element.alignment_bytes();
        let is_odd = matches!(self.pitch, Pitch::Chosen(bytes) if !bytes.is_multiple_of(alignment));
        self.kernel == RowRule::Pitched && has_second_row && is_odd
    }

    /// Whether running this may spoil other buffers or the context, and so belongs in a spare worker.
    pub fn is_hazardous(&self) -> bool {
        self.beyond == Beyond::Neighbour || self.is_misaligned()
    }
}

impl RowRule {
    /// How far the kernel moves from one row to the next.
    pub fn step_bytes(self, geometry: &Geometry) -> u64 {
        match self {
            Self::Pitched => geometry.pitch_bytes(),
            Self::Flat => geometry.row_bytes(),
            Self::PitchAsElements => geometry.pitch_bytes() * geometry.element().bytes(),
        }
    }

    /// The offset just past the last byte that the kernel aims at.
    pub fn reach_bytes(self, geometry: &Geometry) -> u64 {
        (geometry.rows() - 1) * self.step_bytes(geometry) + geometry.row_bytes()
    }
}

impl From<GeometryError> for LabError {
    fn from(error: GeometryError) -> Self {
        Self::Refused(error.to_string())
    }
}
