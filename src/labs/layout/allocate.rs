//! Allocating the lab's buffer, with a clear refusal when it does not fit.

use super::{Pitch, Settings};
use crate::backend::{Backend, DriverError};
use crate::labs::{LabError, Outcome};
use crate::memory::size::{MIB, bytes};
use crate::memory::{Address, Geometry};

/// The guard grows to catch the whole overrun, up to this size. The kernel stores nothing past it.
const MAX_GUARD_BYTES: u64 = 64 * MIB;

/// The shape that the buffer is likely to get, for sizing it before the driver has been asked.
pub fn expected_geometry(backend: &dyn Backend, settings: &Settings) -> Outcome<Geometry> {
    let alignment = backend.info().pitch_alignment.max(1);
    Ok(settings.geometry(|row_bytes| row_bytes.next_multiple_of(alignment.into()))?)
}

/// Enough rows to catch all that the kernel aims past the end, and a clean one to show where it stopped.
pub fn guard_rows(settings: &Settings, geometry: &Geometry) -> u64 {
    let overrun_rows = settings
        .kernel
        .reach_bytes(geometry)
        .div_ceil(geometry.pitch_bytes())
        .saturating_sub(geometry.rows());
    (overrun_rows + 1).min(MAX_GUARD_BYTES / geometry.pitch_bytes())
}

/// Allocates the buffer and its guard as one, and gives the shape that it really has.
pub fn buffer(
    backend: &mut dyn Backend,
    settings: &Settings,
    guard_rows: u64,
) -> Outcome<(Address, Geometry)> {
    let expected = expected_geometry(backend, settings)?.with_guard_rows(guard_rows)?;
    let allocated = if settings.pitch == Pitch::Driver {
        let access_bytes = settings.element.alignment_bytes().max(4) as u32;
        backend.alloc_pitched(expected.row_bytes(), expected.rows_with_guard(), access_bytes)
    } else {
        backend.alloc_device(expected.bytes_with_guard()).map(|address| (address, expected.pitch_bytes()))
    };
    let (address, pitch_bytes) = allocated.map_err(|error| refusal(backend, &expected, error))?;
    Ok((address, settings.geometry(|_| pitch_bytes)?.with_guard_rows(guard_rows)?))
}

/// Explains a failed allocation for a buffer of this shape.
pub fn refusal(backend: &mut dyn Backend, geometry: &Geometry, error: DriverError) -> LabError {
    let size = bytes(geometry.buffer_bytes());
    let max_pitch = backend.info().max_pitch_bytes;
    let device = if backend.info().is_simulator() { "simulator" } else { "card" };
    LabError::Refused(match (error, backend.free_bytes()) {
        (DriverError::OUT_OF_MEMORY, Ok(free)) => format!(
            "A buffer of {size} does not fit: checking it takes a quarter as much again, and the {device} has {} of {} free.",
            bytes(free),
            bytes(backend.info().total_bytes),
        ),
        (DriverError::INVALID_VALUE, _) if geometry.pitch_bytes() > max_pitch => format!(
            "A row of {} is longer than the {device}'s largest pitch, {}. Use a linear buffer, or more and shorter rows.",
            bytes(geometry.row_bytes()),
            bytes(max_pitch),
        ),
        _ => return error.into(),
    })
}
