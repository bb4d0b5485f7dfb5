//! Copies and fills: which ones the driver refuses, and what the rest do.

use super::access::Actor;
use super::heap::Heap;
use super::watch::Watched;
use crate::backend::{CopyKind, DriverError, FlatCopy, PitchedCopy, PitchedSide, Result};
use crate::memory::MemoryKind;

/// Long rows move in pieces of this size, so that a copy needs little memory of its own.
const PIECE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub row_bytes: u64,
    pub rows: u64,
    pub slices: u64,
}

impl Extent {
    pub fn flat(bytes: u64) -> Self {
        Self { row_bytes: bytes, rows: 1, slices: 1 }
    }

    pub fn bytes(self) -> u64 {
        self.row_bytes.saturating_mul(self.rows).saturating_mul(self.slices)
    }

    /// Calls `visit` with the slice, row, offset and length of each piece, in order.
    fn each_piece(self, mut visit: impl FnMut([u64; 3], usize) -> Result<()>) -> Result<()> {
        for z in 0..self.slices {
            for y in 0..self.rows {
                for x in (0..self.row_bytes).step_by(PIECE_BYTES as usize) {
                    visit([x, y, z], PIECE_BYTES.min(self.row_bytes - x) as usize)?;
                }
            }
        }
        Ok(())
    }
}

/// One side of a transfer that has passed the driver's checks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    start: u64,
    pitch_bytes: u64,
    slice_bytes: u64,
    pub kind: MemoryKind,
    read_only: bool,
}

impl Region {
    /// `on_device` is the caller's claim. Any memory that the driver knows satisfies it.
    pub fn flat(heap: &Heap, start: u64, bytes: u64, on_device: bool) -> Result<Self> {
        let (kind, read_only) = match heap.find(start) {
            Some((found, offset)) if bytes <= found.bytes - offset => (found.kind, found.read_only),
            None if !on_device && start != 0 => (MemoryKind::Pageable, false),
            _ => return Err(DriverError::INVALID_VALUE),
        };
        Ok(Self { start, pitch_bytes: 0, slice_bytes: 0, kind, read_only })
    }

    /// The allocation is the one that holds the base address, wherever the offsets lead.
    pub fn pitched(heap: &Heap, side: &PitchedSide, extent: Extent, on_device: bool) -> Result<Self> {
        let [pitch_bytes, slice_bytes, first, end] =
            measure(side, extent).ok_or(DriverError::INVALID_VALUE)?;
        let whole = Self::flat(heap, side.base.0, end, on_device)?;
        Ok(Self { start: (side.base + first).0, pitch_bytes, slice_bytes, ..whole })
    }

    /// Refuses memory that was registered as read-only.
    pub fn writable(self) -> Result<Self> {
        if self.read_only { Err(DriverError::INVALID_VALUE) } else { Ok(self) }
    }

    fn at(&self, [x, y, z]: [u64; 3]) -> u64 {
        self.start.wrapping_add(z * self.slice_bytes + y * self.pitch_bytes + x)
    }

    /// The driver copies pageable memory with the CPU, so a bad pointer there is a segmentation fault.
    fn actor(&self) -> Actor {
        if self.kind == MemoryKind::Pageable { Actor::Cpu } else { Actor::CopyEngine }
    }

    pub fn fill(&self, memory: &mut Watched<'_, '_>, extent: Extent, value: u8) -> Result<()> {
        extent.each_piece(|at, length| {
            memory.count(length)?;
            memory.heap.touch(self.actor(), self.at(at), length, |_, piece| piece.fill(value))
        })
    }
}

/// A side's pitch, its slice pitch, and the offsets of its first byte and its end. `None` is a refusal.
fn measure(side: &PitchedSide, extent: Extent) -> Option<[u64; 4]> {
    // The driver reads a size of zero as "just large enough".
    let at_least =
        |given: u64, needed: u64| if given == 0 { Some(needed) } else { (given >= needed).then_some(given) };
    let right = side.x_bytes.checked_add(extent.row_bytes)?;
    let bottom = side.y.checked_add(extent.rows)?;
    // It does not hold a pitch to `MAX_PITCH`, although its documentation says so.
    let pitch_bytes = at_least(side.pitch_bytes, right)?;
    let slice_bytes = pitch_bytes.checked_mul(at_least(side.slice_rows, bottom)?)?;
    let offset_of = |x: u64, y: u64, z: u64| {
        z.checked_mul(slice_bytes)?.checked_add(y.checked_mul(pitch_bytes)?)?.checked_add(x)
    };
    let end = offset_of(right, bottom - 1, side.z.checked_add(extent.slices - 1)?)?;
    Some([pitch_bytes, slice_bytes, offset_of(side.x_bytes, side.y, side.z)?, end])
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub to: Region,
    pub from: Region,
    pub extent: Extent,
}

impl Transfer {
    /// `None` when there is nothing to move, which the driver accepts whatever the pointers are.
    pub fn flat(heap: &Heap, copy: &FlatCopy) -> Result<Option<Self>> {
        if copy.bytes == 0 {
            return Ok(None);
        }
        let to = Region::flat(heap, copy.to.0, copy.bytes, writes_device(copy.kind))?.writable()?;
        let from = Region::flat(heap, copy.from.0, copy.bytes, reads_device(copy.kind))?;
        Ok(Some(Self { to, from, extent: Extent::flat(copy.bytes) }))
    }

    /// See [`Transfer::flat`].
    pub fn pitched(heap: &Heap, copy: &PitchedCopy) -> Result<Option<Self>> {
        let extent = Extent { row_bytes: copy.row_bytes, rows: copy.rows, slices: copy.slices.unwrap_or(1) };
        if extent.bytes() == 0 {
            return Ok(None);
        }
        let region = |side: PitchedSide, on_device| {
            let side = if copy.slices.is_some() { side } else { PitchedSide { z: 0, slice_rows: 0, ..side } };
            Region::pitched(heap, &side, extent, on_device)
        };
        let to = region(copy.to, writes_device(copy.kind))?.writable()?;
        Ok(Some(Self { to, from: region(copy.from, reads_device(copy.kind))?, extent }))
    }

    pub fn run(&self, heap: &mut Heap) -> Result<()> {
        let mut buffer = vec![0; PIECE_BYTES.min(self.extent.row_bytes) as usize];
        self.extent.each_piece(|at, length| {
            heap.read_as(self.from.actor(), self.from.at(at), &mut buffer[..length])?;
            heap.write_as(self.to.actor(), self.to.at(at), &buffer[..length])
        })
    }

    /// Reads the source now, packed, for [`Transfer::deliver`] to write later.
    pub fn stage(&self, heap: &mut Heap) -> Result<Vec<u8>> {
        let mut staged = Vec::new();
        self.extent.each_piece(|at, length| {
            heap.touch(self.from.actor(), self.from.at(at), length, |_, piece| {
                staged.extend_from_slice(piece);
            })
        })?;
        Ok(staged)
    }

    pub fn deliver(&self, heap: &mut Heap, mut staged: &[u8]) -> Result<()> {
        self.extent.each_piece(|at, length| {
            let piece;
            (piece, staged) = staged.split_at(length);
            heap.write_as(self.to.actor(), self.to.at(at), piece)
        })
    }
}

fn writes_device(kind: CopyKind) -> bool {
    matches!(kind, CopyKind::HostToDevice | CopyKind::DeviceToDevice)
}

fn reads_device(kind: CopyKind) -> bool {
    matches!(kind, CopyKind::DeviceToHost | CopyKind::DeviceToDevice)
}
