//! The experiment with no guard: a second allocation lies behind the buffer, and the kernel is not held back.
//!
//! The kernel may overwrite anything on the device, so the host does the checking.

use super::guarded::{copy_to_host, first_mistake, host_request, write};
use super::{Counts, Observation, Pattern, SENTINELS, Settings, allocate, kernels};
use crate::backend::{Backend, DriverError, Stream};
use crate::labs::{LabError, Outcome};
use crate::memory::size::bytes;
use crate::memory::{Address, Contents, Geometry, Plane, StoredBytes, Tile, states};

pub fn run(backend: &mut dyn Backend, settings: &Settings) -> Outcome<Observation> {
    let size = allocate::expected_geometry(backend, settings)?.buffer_bytes();
    if size > Settings::MAX_NEIGHBOUR_BYTES {
        return Err(LabError::Refused(format!(
            "A buffer with a neighbour can be up to {}, and this one is {}. Make it smaller, or use the guard region.",
            bytes(Settings::MAX_NEIGHBOUR_BYTES),
            bytes(size),
        )));
    }
    let (first, geometry) = allocate::buffer(backend, settings, 0)?;
    let (second, _) = allocate::buffer(backend, settings, 0)?;
    // Large allocations are often handed out downwards, and an overrun goes up.
    let pair = [first.min(second), first.max(second)];
    let geometry = geometry.with_guard_rows(geometry.rows())?;
    let array = backend.alloc_pageable(geometry.dense().buffer_bytes())?;
    let observed = observe(backend, settings, geometry, pair, array);
    if let Some(fault) = backend.sticky_error() {
        return Ok(Observation { neighbour: Some(pair[1]), ..faulted(settings, pair[0], geometry, fault) });
    }
    backend.free_pageable(array)?;
    pair.into_iter().try_for_each(|address| backend.free_device(address))?;
    observed
}

fn observe(
    backend: &mut dyn Backend,
    settings: &Settings,
    geometry: Geometry,
    pair: [Address; 2],
    array: Address,
) -> Outcome<Observation> {
    let pattern = Pattern { geometry, content: settings.content };
    let dense = geometry.dense();
    let (mut device, mut host) = (blank(&geometry), blank(&dense));
    for sentinel in SENTINELS {
        for address in pair {
            backend.set(address, sentinel, geometry.buffer_bytes(), Stream::DEFAULT)?;
        }
        write(backend, settings, pair[0], &pattern, u64::MAX)?;
        backend.synchronize()?;
        for (address, half) in pair.into_iter().zip(device.bytes.chunks_mut(geometry.buffer_bytes() as usize))
        {
            backend.download(address, half)?;
        }
        copy_to_host(backend, settings.read_back, &geometry, pair[0], array)?;
        backend.cpu_read(array, &mut host.bytes)?;
        kernels::compare_bytes(&pattern, 0, &device.bytes, sentinel, &mut device.states);
        kernels::compare_bytes(
            &Pattern { geometry: dense, ..pattern },
            0,
            &host.bytes,
            sentinel,
            &mut host.states,
        );
    }
    let counts = count(&geometry, &device);
    let Ok(first_mistake) = first_mistake(&geometry, &counts, |request| {
        Tile::cut(&geometry, request, |plane, offset, into| device.read(plane, offset, into))
    });
    Ok(Observation {
        settings: *settings,
        base: pair[0],
        neighbour: Some(pair[1]),
        fault: None,
        counts,
        first_mistake,
        host_elements_correct: count(&dense, &host).elements_correct,
        device: Contents::whole(geometry, device),
        host: Contents::overview(dense, host.cut(&dense, &host_request(&dense))),
    })
}

fn count(geometry: &Geometry, stored: &StoredBytes) -> Counts {
    let Ok(counts) = kernels::count(geometry, |offset, into| stored.read(Plane::States, offset, into));
    counts
}

/// Room for a buffer's bytes and states.
pub fn blank(geometry: &Geometry) -> StoredBytes {
    let size = geometry.bytes_with_guard();
    StoredBytes { bytes: vec![0; size as usize], states: vec![0; states::span(&(0..size)).end as usize] }
}

/// What is known after a fault: the shape, and no bytes.
pub fn faulted(settings: &Settings, base: Address, geometry: Geometry, fault: DriverError) -> Observation {
    Observation {
        settings: *settings,
        base,
        neighbour: None,
        fault: Some(fault),
        counts: Counts::default(),
        host_elements_correct: 0,
        first_mistake: None,
        device: Contents::unknown(geometry),
        host: Contents::unknown(geometry.dense()),
    }
}
