//! The CPU writes, a kernel adds 1, and the CPU reads before and after it synchronises. Nothing is copied.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Buffer;
use crate::backend::{Arg, Backend, DeviceInfo, Kernel, KernelMemory, Launch, Result, Stream};
use crate::memory::{Address, MemoryKind};

/// Long enough for the CPU to read first, and too short to feel.
const KERNEL_DELAY: Duration = Duration::from_millis(8);

const ADD_ONE_LATE: Kernel =
    Kernel { ptx: crate::ptx!("mapping"), name: "add_one_late", reference: add_one_late };

fn add_one_late(memory: &mut dyn KernelMemory, launch: &Launch) -> Result<()> {
    let mut values = vec![0_i32; launch.block[0] as usize];
    memory.read(launch.pointer(0)?, 4, bytemuck::cast_slice_mut(&mut values))?;
    memory.write(launch.pointer(1)?, 4, bytemuck::cast_slice(&values))?;
    memory.write(launch.pointer(0)?, 4, bytemuck::cast_slice(&plus_one(&values)))
}

fn plus_one(values: &[i32]) -> Vec<i32> {
    values.iter().map(|value| value.wrapping_add(1)).collect()
}

/// The same integers at four moments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sharing {
    pub cpu_wrote: Vec<i32>,
    pub kernel_read: Vec<i32>,
    pub before_sync: Vec<i32>,
    pub after_sync: Vec<i32>,
}

impl Sharing {
    /// Whether the read before synchronising missed the kernel's work on this value.
    pub fn is_stale(&self, index: usize) -> bool {
        self.before_sync.get(index) != self.after_sync.get(index)
    }

    pub fn stale_count(&self) -> usize {
        (0..self.after_sync.len()).filter(|&index| self.is_stale(index)).count()
    }
}

/// `None` for a buffer that one side has no address for, or that is too small for an `int`.
pub(super) fn share(backend: &mut dyn Backend, buffer: &Buffer) -> Result<Option<Sharing>> {
    let (offset, count) = buffer.spec.value_place();
    let pageable_address =
        buffer.host_address.filter(|_| kernels_take_host_address(backend.info(), buffer.kind()));
    let (Some(host), Some(device), 1..) =
        (buffer.host_address, buffer.device_address.or(pageable_address), count)
    else {
        return Ok(None);
    };
    let skipped = offset - buffer.spec.span().start;
    let host = host + skipped;
    let cpu_wrote = buffer.spec.values[..count].to_vec();
    let read = |backend: &mut dyn Backend| {
        let mut values = vec![0; count];
        backend.cpu_read(host, bytemuck::cast_slice_mut(&mut values)).map(|()| values)
    };
    backend.cpu_write(host, bytemuck::cast_slice(&cpu_wrote))?;
    let (kernel_read, before_sync) = run_kernel(backend, device + skipped, count, KERNEL_DELAY, read)?;
    Ok(Some(Sharing { cpu_wrote, kernel_read, before_sync, after_sync: read(backend)? }))
}

/// Has a kernel add 1 to `count` integers, and waits for it. Gives what the kernel read, and the result
/// of `meanwhile`, which runs straight after the launch.
pub(super) fn run_kernel<T>(
    backend: &mut dyn Backend,
    values: Address,
    count: usize,
    delay: Duration,
    meanwhile: impl FnOnce(&mut dyn Backend) -> Result<T>,
) -> Result<(Vec<i32>, T)> {
    let seen = backend.alloc_device(4 * count as u64)?;
    let args = [Arg::Pointer(values), Arg::Pointer(seen), Arg::U64(delay.as_nanos() as u64)];
    backend.launch(&ADD_ONE_LATE, &Launch::linear(1, count as u32, args), Stream::DEFAULT)?;
    let result = meanwhile(backend)?;
    backend.synchronize()?;
    let mut kernel_read = vec![0; count];
    backend.download(seen, bytemuck::cast_slice_mut(&mut kernel_read))?;
    backend.free_device(seen)?;
    Ok((kernel_read, result))
}

/// Whether the card promises that kernels can use this memory's host address as it is.
pub(super) fn kernels_take_host_address(card: &DeviceInfo, kind: MemoryKind) -> bool {
    card.kernels_reach_pageable && matches!(kind, MemoryKind::Pageable | MemoryKind::Registered)
}
