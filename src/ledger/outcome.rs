//! What the runtime and the hardware do with each access and call, right or wrong.

use super::event::{Access, Launch, Release};
use super::{Buffer, BufferId, End, Home, Ledger, Shape, Sort, Supply, Transfer, Value, status};
use crate::backend::{CopyKind, DeviceInfo, DriverError};
use crate::memory::size::MIB;

/// A card maps memory in large pages, so only an access this far out is sure to fault.
const FAR_BYTES: u64 = 64 * MIB;
/// No card gives a block this much shared memory.
const FAR_SHARED_BYTES: u64 = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeds,
    /// It would pass unnoticed, and damage bytes that belong to no buffer of the program's.
    Strays,
    /// With the error that a card gives. For the host's own access, any error is a crash.
    Fails(u32),
}

fn fails_if(is_noticed: bool, status: u32) -> Outcome {
    if is_noticed { Outcome::Fails(status) } else { Outcome::Strays }
}

pub fn of_access(ledger: &Ledger, access: &Access) -> Outcome {
    const ILLEGAL: u32 = DriverError::ILLEGAL_ADDRESS.0;
    let buffer = &ledger[access.buffer];
    let distance = access.offset.unsigned_abs();
    if is_foreign_table(ledger, access) {
        Outcome::Fails(ILLEGAL)
    } else if !access.on_device && access.home.is_on_device() {
        // The host has a shadow of each symbol, so it does not crash there.
        fails_if(access.home != Home::Symbol, ILLEGAL)
    } else if !buffer.is_live() {
        let is_unmapped =
            if access.on_device { access.home.is_pageable() } else { access.home == Home::Pinned };
        fails_if(is_unmapped || buffer.bytes >= FAR_BYTES, ILLEGAL)
    } else if buffer.is_array()
        || reaches_for_pageable(buffer, access) && !ledger.device.info.kernels_reach_pageable
    {
        Outcome::Fails(ILLEGAL)
    } else if !access.fits {
        let is_far_in_shared = access.home == Home::Shared && distance >= FAR_SHARED_BYTES;
        fails_if(is_far_in_shared || distance > buffer.bytes + FAR_BYTES, ILLEGAL)
    } else if is_misaligned(access) {
        Outcome::Fails(DriverError::MISALIGNED_ADDRESS.0)
    } else {
        Outcome::Succeeds
    }
}

/// Whether it looks for a virtual function in the other side's table. Even a card that can read that cannot call it.
pub fn is_foreign_table(ledger: &Ledger, access: &Access) -> bool {
    ledger[access.buffer].is_virtual_table && access.on_device != access.home.is_on_device()
}

pub fn is_misaligned(access: &Access) -> bool {
    access.on_device && access.pointer.bits & (access.align - 1) != 0
}

/// Whether a kernel follows a host address that is not mapped for it.
pub fn reaches_for_pageable(buffer: &Buffer, access: &Access) -> bool {
    if !access.on_device || !access.home.is_pageable() || access.home == Home::Literal {
        return false;
    }
    let offset = access.offset as u64;
    let is_by_alias = buffer
        .registration_at(offset)
        .is_some_and(|own| access.pointer.bits.wrapping_sub(own.alias) == offset - own.range.start);
    let overruns_registration = offset >= buffer.bytes && !buffer.registrations.is_empty();
    !is_by_alias && !overruns_registration
}

/// For a call that is given a buffer which has been released.
pub fn of_released_argument(buffer: &Buffer) -> Outcome {
    fails_if(!buffer.home.is_pageable(), status::INVALID_VALUE)
}

pub fn accepts_release(ledger: &Ledger, release: &Release) -> bool {
    let buffer = &ledger[release.buffer];
    buffer.is_live()
        && buffer.address == release.pointer.bits
        && buffer.allocator().is_some_and(|allocator| allocator.releaser() == release.by)
}

/// For a transfer that is not empty, between live buffers.
pub fn of_transfer(ledger: &Ledger, transfer: &Transfer<'_>) -> Outcome {
    let ends = || transfer.ends();
    let is_refused = match transfer.supply {
        Supply::Copy(from, kind) => claimed_on_device(kind).is_some_and(|claims| {
            [from, transfer.to].into_iter().zip(claims).any(|(end, claim)| claim && ledger.is_pageable(end))
        }),
        Supply::Fill(_) => ledger.is_pageable(transfer.to),
    };
    let is_no_address = |(end, id): (&End, BufferId)| {
        names_symbol(ledger, end.pointer, id) || ledger[id].is_array() && end.corner.is_none()
    };
    let is_past_sides = |(end, id): (&End, BufferId)| leaves_array(&ledger[id], end, transfer.shape);
    if is_refused || ends().any(is_no_address) || ends().any(is_past_sides) {
        return Outcome::Fails(status::INVALID_VALUE);
    }
    if let Some(flaw) = ends().find_map(|(end, _)| pitch_flaw(end, transfer.shape)) {
        let has_several = match flaw {
            PitchFlaw::RowsOverlap => transfer.shape.total_rows() > 1,
            PitchFlaw::SlicesOverlap => transfer.shape.slices > 1,
        };
        // Only a copy blames the pitch by name.
        let names_pitch = has_several && transfer.supply.source().is_some();
        return Outcome::Fails(if names_pitch { status::INVALID_PITCH } else { status::INVALID_VALUE });
    }
    match ends().find(|&(end, id)| transfer.shape.overruns(end, reach_of(&ledger[id], end))) {
        Some((end, _)) => fails_if(!ledger.is_pageable(end), status::INVALID_VALUE),
        None => Outcome::Succeeds,
    }
}

/// Whether a copy's end in a CUDA array goes past one of its sides. A flat copy runs on from row to row.
pub fn leaves_array(buffer: &Buffer, end: &End, shape: &Shape) -> bool {
    let Some(([x, y, z], rows)) = end.corner.zip(buffer.rows) else { return false };
    if !shape.is_pitched {
        return x >= rows.row_bytes || shape.overruns(end, rows.row_bytes * rows.rows);
    }
    x.saturating_add(shape.width.bits) > rows.row_bytes
        || y.saturating_add(shape.rows) > rows.rows
        || z.saturating_add(shape.slices) > rows.slices
}

/// Whether a copy's kind puts its source, and its destination, on the device.
pub fn claimed_on_device(kind: CopyKind) -> Option<[bool; 2]> {
    match kind {
        CopyKind::HostToHost => Some([false, false]),
        CopyKind::HostToDevice => Some([false, true]),
        CopyKind::DeviceToHost => Some([true, false]),
        CopyKind::DeviceToDevice => Some([true, true]),
        CopyKind::Inferred => None,
    }
}

/// On the host, a `__device__` variable's name stands for a shadow in host memory.
pub fn names_symbol(ledger: &Ledger, pointer: Value, id: BufferId) -> bool {
    ledger[id].home == Home::Symbol && pointer.tag.sort() != Sort::Alias
}

/// The `__device__` variable that a kernel is given by name, which makes it fault.
pub fn symbol_among(ledger: &Ledger, arguments: &[Value]) -> Option<BufferId> {
    let pointers = arguments.iter().filter(|argument| argument.tag.sort() == Sort::Pointer);
    pointers.filter_map(|argument| argument.tag.buffer()).find(|&id| ledger[id].home == Home::Symbol)
}

/// How far a transfer may go: to the end of the registration that it starts in, or else of the buffer.
pub fn reach_of(buffer: &Buffer, end: &End) -> u64 {
    buffer.registration_at(end.offset).map_or(buffer.bytes, |registration| registration.range.end)
}

#[derive(Clone, Copy)]
pub enum PitchFlaw {
    /// The pitch is below the width.
    RowsOverlap,
    /// The slice height is below the rows.
    SlicesOverlap,
}

pub fn pitch_flaw(end: &End, shape: &Shape) -> Option<PitchFlaw> {
    if shape.is_pitched && end.pitch.bits < shape.width.bits {
        return Some(PitchFlaw::RowsOverlap);
    }
    let has_slices = shape.slices > 1 || end.slice_rows > 0;
    (has_slices && end.slice_rows < shape.rows).then_some(PitchFlaw::SlicesOverlap)
}

#[derive(Clone, Copy)]
pub enum LaunchFlaw {
    Empty,
    /// Each has the most that is allowed.
    TooManyThreads(u64),
    PastBounds(u64),
    /// Each has the axis.
    LongBlock(usize),
    LongGrid(usize),
    TooMuchShared,
}

pub fn launch_flaw(info: &DeviceInfo, launch: &Launch<'_>) -> Option<LaunchFlaw> {
    let threads = launch.shape.block_threads();
    let most_threads = u64::from(info.max_threads_per_block);
    let long_axis = |sides: [u32; 3], most: [u32; 3]| (0..3).find(|&axis| sides[axis] > most[axis]);
    (launch.shape.threads() == 0)
        .then_some(LaunchFlaw::Empty)
        .or((threads > most_threads).then_some(LaunchFlaw::TooManyThreads(most_threads)))
        .or(launch.most_threads.filter(|&bound| threads > bound).map(LaunchFlaw::PastBounds))
        .or(long_axis(launch.shape.block, info.max_block).map(LaunchFlaw::LongBlock))
        .or(long_axis(launch.shape.grid, info.max_grid).map(LaunchFlaw::LongGrid))
        .or((launch.shared_bytes > launch.most_shared_bytes).then_some(LaunchFlaw::TooMuchShared))
}

/// The status of a launch that has a flaw.
pub fn refusal_of_launch(info: &DeviceInfo, launch: &Launch<'_>) -> u32 {
    // CUDA 13 stopped telling a bad shape from any other bad value.
    let is_bad_value = info.driver_cuda_version >= 13_000 || launch.shared_bytes > launch.most_shared_bytes;
    if is_bad_value { status::INVALID_VALUE } else { status::INVALID_CONFIGURATION }
}
