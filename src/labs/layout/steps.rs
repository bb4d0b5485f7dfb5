//! The steps that the experiment takes with a guard and without one.

use super::{Content, Counts, Pattern, ReadBack, Settings, kernels};
use crate::backend::{self, Backend, CopyKind, FlatCopy, PitchedCopy, PitchedSide, Stream};
use crate::labs::{LabError, Outcome};
use crate::memory::{Address, Area, Geometry, Marks, Region, StoredBytes, Tile, TileRequest, size, states};

/// The most cells, across and down, in the overview of the host's array.
const HOST_CELLS: [u64; 2] = [384, 192];

pub fn check_stray_byte(settings: &Settings, geometry: &Geometry) -> Outcome<()> {
    let Some(offset) = settings.stray_byte.filter(|&offset| offset >= geometry.buffer_bytes()) else {
        return Ok(());
    };
    let offset = size::count(offset);
    let last = size::count(geometry.buffer_bytes() - 1);
    Err(LabError::Refused(format!("The stray byte at offset {offset} lies past the buffer's last, {last}.")))
}

/// Runs the user's kernel, and then spoils the stray byte if there is one.
pub fn write(
    backend: &mut dyn Backend,
    settings: &Settings,
    buffer: Address,
    pattern: &Pattern,
    limit_bytes: u64,
) -> Outcome<()> {
    let geometry = &pattern.geometry;
    kernels::fill(
        backend,
        buffer,
        pattern,
        settings.block,
        settings.kernel.step_bytes(geometry),
        limit_bytes,
    )?;
    let Some(offset) = settings.stray_byte else { return Ok(()) };
    Ok(backend.set(buffer + offset, pattern.wrong_byte(offset), 1, Stream::DEFAULT)?)
}

pub fn copy_to_host(
    backend: &mut dyn Backend,
    read_back: ReadBack,
    geometry: &Geometry,
    from: Address,
    to: Address,
) -> backend::Result<()> {
    let row_bytes = geometry.row_bytes();
    let rows = geometry.rows();
    let kind = CopyKind::DeviceToHost;
    if read_back == ReadBack::Flat || geometry.padding_bytes() == 0 || rows == 1 {
        return backend.copy(&FlatCopy { to, from, bytes: row_bytes * rows, kind }, None);
    }
    let to = PitchedSide::rows(to, row_bytes);
    let from = PitchedSide::rows(from, geometry.pitch_bytes());
    backend.copy_pitched(&PitchedCopy { to, from, row_bytes, rows, slices: None, kind }, None)
}

/// Searches only if the counts say that there is something to find.
pub fn first_mistake<E>(
    geometry: &Geometry,
    counts: &Counts,
    cut: impl FnMut(&TileRequest) -> Result<Tile, E>,
) -> Result<Option<u64>, E> {
    let strays = counts.padding_bytes_written + counts.guard_bytes_written;
    if counts.elements_correct == geometry.elements() && strays == 0 {
        return Ok(None);
    }
    Tile::first_with(geometry, Marks::MISTAKEN | Marks::UNTOUCHED, cut)
}

pub fn host_request(geometry: &Geometry) -> TileRequest {
    let dense = geometry.dense();
    TileRequest::fitting(&dense, &dense.area_of(Region::Data), HOST_CELLS[0], HOST_CELLS[1])
}

/// Single rows from the middle of a picture whose overview merges rows, and so cannot show one slide on the next.
pub fn host_close_up_request(pattern: &Pattern) -> Option<TileRequest> {
    const ROWS: u64 = 16;
    let dense = pattern.geometry.dense();
    let overview = host_request(&pattern.geometry);
    let first = (dense.slice_rows() / 2).saturating_sub(ROWS / 2);
    let area = Area { rows: first..first + ROWS, ..overview.area.clone() };
    (pattern.content == Content::Picture && overview.cell_rows > 1).then_some(TileRequest {
        area,
        cell_rows: 1,
        ..overview
    })
}

/// Room for a buffer's bytes and states.
pub fn blank(geometry: &Geometry) -> StoredBytes {
    let size = geometry.bytes_with_guard();
    StoredBytes { bytes: vec![0; size as usize], states: vec![0; states::span(&(0..size)).end as usize] }
}
