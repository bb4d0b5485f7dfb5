//! Host memory that the driver does not manage, and the CPU's own accesses.

use std::collections::HashMap;
use std::ffi::c_void;
use std::hint::black_box;
use std::sync::atomic::{Ordering, fence};

use memmap2::MmapMut;

use super::calls::{address_of, pointer};
use crate::backend::{DriverError, PAGEABLE_SLACK_BYTES, Result};
use crate::memory::Address;
use crate::memory::size::MIB;
use crate::platform;

const PAGE_BYTES: usize = 4096;
/// What an allocation must leave for the rest of the machine.
const RESERVE_BYTES: u64 = 256 * MIB;
/// Asking the system costs more than a small allocation does, so it is asked once per this much.
const UNCHECKED_BYTES: u64 = 64 * MIB;

#[derive(Default)]
pub(super) struct HostMemory {
    /// Each has pages of its own, so that an overrun does not land in the worker's heap.
    pageable: HashMap<Address, MmapMut>,
    unchecked_bytes: u64,
}

impl HostMemory {
    /// Refuses what the machine has no room for. Linux would grant it, then kill a process to make room.
    pub fn admit(&mut self, bytes: u64) -> Result<()> {
        self.unchecked_bytes = self.unchecked_bytes.saturating_add(bytes);
        if self.unchecked_bytes < UNCHECKED_BYTES {
            return Ok(());
        }
        if platform::available_memory_bytes().is_some_and(|room| bytes > room.saturating_sub(RESERVE_BYTES)) {
            return Err(DriverError::OUT_OF_MEMORY);
        }
        self.unchecked_bytes = 0;
        Ok(())
    }

    pub fn alloc(&mut self, bytes: u64) -> Result<Address> {
        self.admit(bytes)?;
        let span = bytes.checked_add(PAGEABLE_SLACK_BYTES).and_then(|span| usize::try_from(span).ok());
        let mut pages =
            span.and_then(|span| MmapMut::map_anon(span).ok()).ok_or(DriverError::OUT_OF_MEMORY)?;
        // Untouched pages all share one frame, which would flatter copy timings and hide them from `admit`.
        pages[..bytes as usize].iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = black_box(0));
        let address = address_of(pages.as_mut_ptr());
        self.pageable.insert(address, pages);
        Ok(address)
    }

    pub fn free(&mut self, address: Address) -> Result<()> {
        self.pageable.remove(&address).map(drop).ok_or(DriverError::INVALID_VALUE)
    }
}

unsafe extern "C" {
    fn memmove(to: *mut c_void, from: *const c_void, bytes: usize) -> *mut c_void;
}

/// Copies as a C program would, ordered against the card's view of mapped memory.
pub(super) fn cpu_copy(to: Address, from: Address, bytes: usize) {
    fence(Ordering::SeqCst);
    // SAFETY: not safe, by design: a bad address is meant to end the worker with a real segmentation fault.
    // `black_box` keeps the compiler from reasoning about the addresses.
    unsafe { memmove(black_box(pointer(to)), black_box(pointer(from)), bytes) };
    fence(Ordering::SeqCst);
}

pub(super) fn cpu_evict(start: Address, bytes: usize) {
    // SAFETY: as for `cpu_copy`: the caller names its own buffer, and a bad address ends the worker.
    platform::cpu_cache::evict(unsafe {
        std::slice::from_raw_parts(pointer(start).cast_const().cast(), bytes)
    });
}
