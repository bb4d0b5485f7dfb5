//! The ends and the shape of a copy or a memset.

use super::declarations::ElementId;
use super::ranges::Ranges;
use super::tag::{BufferId, Value};
use crate::backend::CopyKind;

/// One side of a copy.
#[derive(Clone, Default)]
pub struct End {
    /// Its first byte, with any position already added.
    pub pointer: Value,
    pub pitch: Value,
    pub slice_rows: u64,
    /// What the source says that it points at.
    pub element: Option<ElementId>,
    pub buffer: Option<BufferId>,
    pub offset: u64,
    /// Where it starts in a CUDA array, if it is given as one: the byte in a row, the row and the slice.
    pub corner: Option<[u64; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub width: Value,
    pub rows: u64,
    pub slices: u64,
    pub is_pitched: bool,
}

impl Shape {
    pub fn flat(bytes: Value) -> Self {
        Self { width: bytes, rows: 1, slices: 1, is_pitched: false }
    }

    pub fn total_rows(&self) -> u64 {
        self.rows.saturating_mul(self.slices)
    }

    pub fn bytes(&self) -> u64 {
        self.width.bits.saturating_mul(self.total_rows())
    }

    /// From the first byte to the end of the last row. The shape is not empty.
    pub fn extent(&self, end: &End) -> u64 {
        let last_row = (self.slices - 1).saturating_mul(end.slice_rows).saturating_add(self.rows - 1);
        last_row.saturating_mul(end.pitch.bits).saturating_add(self.width.bits)
    }

    /// Whether it runs past the first `bytes` of its buffer. The shape is not empty.
    pub fn overruns(&self, end: &End, bytes: u64) -> bool {
        end.offset.saturating_add(self.extent(end)) > bytes
    }

    pub fn row_offsets(&self, end: &End) -> impl Iterator<Item = u64> + use<> {
        let rows = self.rows;
        let offset = end.offset;
        let pitch = end.pitch.bits;
        let slice_rows = end.slice_rows;
        let start = move |z: u64, y| z.saturating_mul(slice_rows).saturating_add(y).saturating_mul(pitch);
        (0..self.slices).flat_map(move |z| (0..rows).map(move |y| offset.saturating_add(start(z, y))))
    }

    /// The bytes that it covers at one end.
    pub fn ranges(&self, end: &End) -> Ranges {
        self.row_offsets(end).map(|start| start..start + self.width.bits).collect()
    }
}

/// Where the bytes of a transfer come from.
#[derive(Clone, Copy)]
pub enum Supply<'a> {
    Copy(&'a End, CopyKind),
    /// A memset's value.
    Fill(Value),
}

/// A copy or a memset.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub to: &'a End,
    pub supply: Supply<'a>,
    pub shape: &'a Shape,
    pub is_async: bool,
}

impl<'a> Supply<'a> {
    /// A memset has none.
    pub fn source(self) -> Option<&'a End> {
        if let Self::Copy(from, _) = self { Some(from) } else { None }
    }
}

impl<'a> Transfer<'a> {
    /// The source, if there is one, and then the destination.
    pub fn ends(&self) -> impl Iterator<Item = (&'a End, BufferId)> + use<'a> {
        self.supply.source().into_iter().chain([self.to]).filter_map(|end| Some((end, end.buffer?)))
    }

    pub fn other_end(&self, end: &End) -> Option<&'a End> {
        if self.writes(end) { self.supply.source() } else { Some(self.to) }
    }

    pub fn writes(&self, end: &End) -> bool {
        std::ptr::eq(end, self.to)
    }
}
