//! The experiment with no guard: a second allocation lies behind the buffer, and the kernel is not held back.
//!
//! The kernel may overwrite anything on the device, so the host does the checking.

use super::prediction::{self, Prediction};
use super::steps::{blank, check_stray_byte, copy_to_host, first_mistake, host_request, write};
use super::{Counts, Observation, Pattern, SENTINELS, Settings, allocate, kernels};
use crate::backend::{Backend, Stream};
use crate::labs::{Faults, LabError, Outcome};
use crate::memory::size::bytes;
use crate::memory::{Address, Contents, Geometry, MemoryKind, Plane, StoredBytes, Tile};

pub fn run(backend: &mut dyn Backend, settings: &Settings, faults: Faults) -> Outcome<Observation> {
    let size = allocate::expected_geometry(backend, settings)?.buffer_bytes();
    if size > Settings::MAX_NEIGHBOUR_BYTES {
        return Err(LabError::Refused(format!(
            "A buffer with a neighbour can be up to {}, and this one is {}. Make it smaller, or use the guard region.",
            bytes(Settings::MAX_NEIGHBOUR_BYTES),
            bytes(size),
        )));
    }
    let mut owned = Vec::new();
    let observed = allocate_and_observe(backend, settings, faults, &mut owned);
    if backend.sticky_error().is_none() {
        owned.into_iter().try_for_each(|(kind, address)| backend.release(kind, address))?;
    }
    observed
}

/// Notes each allocation in `owned` as it is made, so that a refusal of the next one loses none.
fn allocate_and_observe(
    backend: &mut dyn Backend,
    settings: &Settings,
    faults: Faults,
    owned: &mut Vec<(MemoryKind, Address)>,
) -> Outcome<Observation> {
    let mut buffer =
        || allocate::buffer(backend, settings, 0).inspect(|&(at, _)| owned.push((MemoryKind::Device, at)));
    let [(first, geometry), (second, _)] = [buffer()?, buffer()?];
    // Large allocations are often handed out downwards, and an overrun goes up.
    let pair = [first.min(second), first.max(second)];
    let geometry = geometry.with_guard_rows(geometry.rows())?;
    check_stray_byte(settings, &geometry)?;
    let pattern = Pattern { geometry, content: settings.content };

    let prediction = prediction::predict(settings, &geometry, pair);
    let is_predicted = prediction != Prediction::Safe && !faults.are_tried_on(backend.info());
    let observed = if !is_predicted {
        let array = backend.alloc_pageable(geometry.dense().buffer_bytes())?;
        owned.push((MemoryKind::Pageable, array));
        observe(settings, &pattern, pair, |sentinel, device, host| {
            run_kernel(backend, settings, &pattern, pair, sentinel, device)?;
            copy_to_host(backend, settings.read_back, &geometry, pair[0], array)?;
            Ok(backend.cpu_read(array, host)?)
        })
    } else if let Prediction::Fault(fault) = prediction {
        Err(fault.into())
    } else {
        observe(settings, &pattern, pair, |sentinel, device, host| {
            device.fill(sentinel);
            prediction::write(settings, &pattern, pair, device);
            prediction::copy_to_host(settings.read_back, &geometry, device, host);
            Ok(())
        })
    };
    let seen = observed.or_else(|error| Observation::faulted(settings, pair[0], geometry, error))?;
    Ok(Observation { neighbour: Some(pair[1]), is_predicted, ..seen })
}

/// Runs the kernel over `sentinel`, and reads the buffer and then its neighbour into `device`.
fn run_kernel(
    backend: &mut dyn Backend,
    settings: &Settings,
    pattern: &Pattern,
    pair: [Address; 2],
    sentinel: u8,
    device: &mut [u8],
) -> Outcome<()> {
    let buffer_bytes = pattern.geometry.buffer_bytes();
    for address in pair {
        backend.set(address, sentinel, buffer_bytes, Stream::DEFAULT)?;
    }
    write(backend, settings, pair[0], pattern, u64::MAX)?;
    backend.synchronize()?;
    for (address, half) in pair.into_iter().zip(device.chunks_mut(buffer_bytes as usize)) {
        backend.download(address, half)?;
    }
    Ok(())
}

/// For each sentinel, `pass` gives the bytes on the device and the bytes in the host's array.
fn observe(
    settings: &Settings,
    &pattern: &Pattern,
    pair: [Address; 2],
    mut pass: impl FnMut(u8, &mut [u8], &mut [u8]) -> Outcome<()>,
) -> Outcome<Observation> {
    let geometry = pattern.geometry;
    let dense = geometry.dense();
    let mut device = blank(&geometry);
    let mut host = blank(&dense);
    for sentinel in SENTINELS {
        pass(sentinel, &mut device.bytes, &mut host.bytes)?;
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
        is_predicted: false,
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
