//! A buffer that exists in the worker: making it, changing its registration, and freeing it.

use std::ops::Range;

use super::{BufferSpec, MemoryType};
use crate::backend::{Backend, Result};
use crate::memory::{Address, HostFlags, MemoryKind};

pub(super) struct Held {
    pub base: Address,
    /// What allocated it: never `Registered`, which is pageable memory with a registration.
    origin: MemoryType,
    bytes: u64,
    registration: Option<(Range<u64>, HostFlags)>,
    /// How far the card's free memory fell, unless something else moved it at that moment.
    pub cost_bytes: Option<u64>,
}

fn origin(memory: MemoryType) -> MemoryType {
    match memory.kind {
        MemoryKind::Registered => MemoryType::new(MemoryKind::Pageable, HostFlags::NONE),
        _ => memory,
    }
}

impl Held {
    /// Registered memory starts as pageable: [`Held::register`] does the rest.
    pub fn allocate(backend: &mut dyn Backend, memory: MemoryType, bytes: u64) -> Result<Self> {
        let free_before = backend.free_bytes()?;
        let base = match memory.kind {
            MemoryKind::Pageable | MemoryKind::Registered => backend.alloc_pageable(bytes),
            MemoryKind::Pinned => backend.alloc_pinned(bytes, memory.flags),
            MemoryKind::Device => backend.alloc_device(bytes),
        }?;
        let cost_bytes = free_before.checked_sub(backend.free_bytes()?);
        Ok(Self { base, origin: origin(memory), bytes, registration: None, cost_bytes })
    }

    /// Whether this allocation can serve for `spec`, perhaps with another registration.
    pub fn suits(&self, spec: &BufferSpec) -> bool {
        (self.origin, self.bytes) == (origin(spec.memory), spec.bytes)
    }

    /// Registers `range` if `memory` is of that kind, and ends any other registration.
    pub fn register(
        &mut self,
        backend: &mut dyn Backend,
        memory: MemoryType,
        range: Range<u64>,
    ) -> Result<()> {
        let wanted = (memory.kind == MemoryKind::Registered).then_some((range, memory.flags));
        if wanted != self.registration {
            self.unregister(backend)?;
            if let Some((range, flags)) = &wanted {
                backend.register(self.base + range.start, range.end - range.start, *flags)?;
            }
            self.registration = wanted;
        }
        Ok(())
    }

    fn unregister(&mut self, backend: &mut dyn Backend) -> Result<()> {
        self.registration.take().map_or(Ok(()), |(range, _)| backend.unregister(self.base + range.start))
    }

    pub fn free(mut self, backend: &mut dyn Backend) -> Result<()> {
        self.unregister(backend)?;
        backend.release(self.origin.kind, self.base)
    }

    /// The host address and the device address of the byte at `offset`, where it has them.
    pub fn addresses(&self, backend: &mut dyn Backend, offset: u64) -> (Option<Address>, Option<Address>) {
        let address = self.base + offset;
        match self.origin.kind {
            MemoryKind::Device => (None, Some(address)),
            _ => (Some(address), backend.device_pointer(address).ok()),
        }
    }
}
