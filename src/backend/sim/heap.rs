//! The driver's allocator and its books: who owns which addresses.

use std::collections::BTreeMap;
use std::ops::Range;

use super::SIZE_LIMIT_BYTES;
use super::defects::Planted;
use super::free_list::FreeList;
use super::space::{Backing, Space};
use crate::backend::{DriverError, PAGEABLE_SLACK_BYTES, Result, SimProfile};
use crate::memory::size::{MIB, TIB};
use crate::memory::{Address, HostFlags, MemoryKind};

pub(super) const PAGE_BYTES: u64 = 4096;
const BLOCK_BYTES: u64 = 2 * MIB;
/// Allocations up to a block's size share blocks, this far apart.
const PACKING_BYTES: u64 = 512;
const DRIVER_BASE: u64 = 0x7f40_23e0_0000;
const PAGEABLE_BASE: u64 = 0x5560_11a4_0000;
/// Where the card sees registered memory, when that differs from where the CPU does.
const ALIAS_BASE: u64 = 0x13_0000_0000;
/// `CU_MEMHOSTREGISTER_READ_ONLY`.
const READ_ONLY: HostFlags = HostFlags(8);

/// A range that the driver knows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allocation {
    pub start: u64,
    pub bytes: u64,
    pub kind: MemoryKind,
    /// As the driver reports them, which is not as they were asked for.
    pub flags: HostFlags,
    pub device_start: u64,
    pub read_only: bool,
}

impl Allocation {
    pub fn end(&self) -> u64 {
        self.start + self.bytes
    }

    /// The whole pages that hold it.
    pub fn pages(&self) -> Range<u64> {
        self.start / PAGE_BYTES * PAGE_BYTES..self.end().next_multiple_of(PAGE_BYTES)
    }
}

/// Whole blocks that are mapped together, and stay so while anything is allocated in them.
struct Blocks {
    bytes: u64,
    backing: Backing,
    /// Those of the first allocation, which the driver then reports for all.
    flags: HostFlags,
    /// `None` when one large allocation has them to itself.
    shared: Option<FreeList>,
}

pub(super) struct Heap {
    pub space: Space,
    pub profile: SimProfile,
    pub defects: Vec<Planted>,
    allocations: BTreeMap<u64, Allocation>,
    /// From the device address of a registration to its host address, where the two differ.
    aliases: BTreeMap<u64, u64>,
    blocks: BTreeMap<u64, Blocks>,
    pageable_bytes: BTreeMap<u64, u64>,
    driver_addresses: FreeList,
    pageable_addresses: FreeList,
    alias_addresses: FreeList,
    device_used_bytes: u64,
    host_used_bytes: u64,
}

impl Heap {
    pub fn new(profile: SimProfile) -> Self {
        // On an H100 the first block lies just below memory of the driver's own, so an overrun of 2 MiB is
        // still silent. Should the host have no room for it, such an overrun faults instead.
        let mut space = Space::default();
        space.map(DRIVER_BASE + BLOCK_BYTES, BLOCK_BYTES, Backing::Device).ok();
        let mut driver_addresses = FreeList::new(DRIVER_BASE + 38 * BLOCK_BYTES..DRIVER_BASE + TIB / 2);
        driver_addresses.give_back(DRIVER_BASE, BLOCK_BYTES);
        Self {
            space,
            profile,
            defects: Vec::new(),
            allocations: BTreeMap::new(),
            aliases: BTreeMap::new(),
            blocks: BTreeMap::new(),
            pageable_bytes: BTreeMap::new(),
            driver_addresses,
            pageable_addresses: FreeList::new(PAGEABLE_BASE..PAGEABLE_BASE + TIB),
            alias_addresses: FreeList::new(ALIAS_BASE..ALIAS_BASE + TIB),
            device_used_bytes: 0,
            host_used_bytes: 0,
        }
    }

    pub fn free_device_bytes(&self) -> u64 {
        SIZE_LIMIT_BYTES - self.device_used_bytes
    }

    /// The allocation that holds `address`, by either of its addresses, and the offset into it.
    pub fn find(&self, address: u64) -> Option<(Allocation, u64)> {
        let address = self.unalias(address).unwrap_or(address);
        let (_, found) = self.allocations.range(..=address).next_back()?;
        (address < found.end()).then(|| (*found, address - found.start))
    }

    /// The host address behind a registration's own device address.
    pub fn unalias(&self, address: u64) -> Option<u64> {
        let (&alias, &page) = self.aliases.range(..=address).next_back()?;
        let pages = self.allocations.get(&page)?.pages();
        (address - alias < pages.end - pages.start).then(|| pages.start + (address - alias))
    }

    /// The registration that has locked the page of `address`.
    pub fn locker_of(&self, address: u64) -> Option<Allocation> {
        let (_, found) = self.allocations.range(..=address | (PAGE_BYTES - 1)).next_back()?;
        (found.kind == MemoryKind::Registered && found.pages().contains(&address)).then_some(*found)
    }

    /// Device or pinned memory.
    pub fn alloc(&mut self, kind: MemoryKind, bytes: u64, flags: HostFlags) -> Result<Address> {
        if bytes > SIZE_LIMIT_BYTES {
            return Err(DriverError::OUT_OF_MEMORY);
        }
        let backing = if kind == MemoryKind::Device { Backing::Device } else { Backing::Pinned };
        let (start, flags) = if bytes <= BLOCK_BYTES {
            self.alloc_small(self.packed_bytes(bytes), backing, flags)?
        } else {
            (self.map_blocks(bytes.next_multiple_of(BLOCK_BYTES), backing, flags)?, flags)
        };
        let allocation = Allocation { start, bytes, kind, flags, device_start: start, read_only: false };
        self.allocations.insert(start, allocation);
        Ok(Address(start))
    }

    /// Rows must start aligned, so a coarser pitch alignment packs more coarsely too.
    fn packed_bytes(&self, bytes: u64) -> u64 {
        bytes.next_multiple_of(PACKING_BYTES.max(self.profile.pitch_alignment.into()))
    }

    /// The address, and the flags of the block that it lies in.
    fn alloc_small(&mut self, bytes: u64, backing: Backing, flags: HostFlags) -> Result<(u64, HostFlags)> {
        let class = |backing, flags: HostFlags| (backing, flags.contains(HostFlags::WRITE_COMBINED));
        let alike = self.blocks.values_mut().filter(|b| class(b.backing, b.flags) == class(backing, flags));
        let roomy = alike.filter_map(|b| Some((b.shared.as_ref()?.best_fit(bytes)?, b)));
        if let Some((_, block)) = roomy.min_by_key(|&(room, _)| room)
            && let Some(start) = block.shared.as_mut().and_then(|free| free.take(bytes))
        {
            return Ok((start, block.flags));
        }
        let start = self.map_blocks(BLOCK_BYTES, backing, flags)?;
        let rest = FreeList::new(start + bytes..start + BLOCK_BYTES);
        self.blocks.entry(start).and_modify(|block| block.shared = Some(rest));
        Ok((start, flags))
    }

    fn map_blocks(&mut self, bytes: u64, backing: Backing, flags: HostFlags) -> Result<u64> {
        let start = self.map(bytes, 0, backing)?;
        self.blocks.insert(start, Blocks { bytes, backing, flags, shared: None });
        Ok(start)
    }

    /// The allocation that starts at `address`, if it is of this kind.
    pub fn starting_at(&self, address: Address, kind: MemoryKind) -> Result<Allocation> {
        let found = self.allocations.get(&address.0).filter(|found| found.kind == kind);
        found.copied().ok_or(DriverError::INVALID_VALUE)
    }

    pub fn free(&mut self, allocation: &Allocation) {
        self.allocations.remove(&allocation.start);
        let packed_bytes = self.packed_bytes(allocation.bytes);
        let Some((&start, blocks)) = self.blocks.range_mut(..=allocation.start).next_back() else { return };
        if let Some(free) = &mut blocks.shared {
            free.give_back(allocation.start, packed_bytes);
            if free.free_bytes() < blocks.bytes {
                return;
            }
        }
        let bytes = blocks.bytes;
        let backing = blocks.backing;
        self.blocks.remove(&start);
        self.unmap(start, bytes, 0, backing);
    }

    pub fn alloc_pageable(&mut self, bytes: u64) -> Result<Address> {
        let bytes = bytes.checked_next_multiple_of(PAGE_BYTES).ok_or(DriverError::OUT_OF_MEMORY)?;
        let start = self.map(bytes, PAGEABLE_SLACK_BYTES, Backing::Pageable)?;
        self.pageable_bytes.insert(start, bytes);
        Ok(Address(start))
    }

    pub fn free_pageable(&mut self, address: Address) -> Result<()> {
        let bytes = self.pageable_bytes.remove(&address.0).ok_or(DriverError::INVALID_VALUE)?;
        self.unmap(address.0, bytes, PAGEABLE_SLACK_BYTES, Backing::Pageable);
        Ok(())
    }

    fn books(&mut self, backing: Backing) -> (&mut u64, &mut FreeList, &mut Space) {
        match backing {
            Backing::Device => (&mut self.device_used_bytes, &mut self.driver_addresses, &mut self.space),
            Backing::Pinned => (&mut self.host_used_bytes, &mut self.driver_addresses, &mut self.space),
            Backing::Pageable => (&mut self.host_used_bytes, &mut self.pageable_addresses, &mut self.space),
        }
    }

    /// Maps `bytes` that count against the limit, then `slack_bytes` that do not.
    fn map(&mut self, bytes: u64, slack_bytes: u64, backing: Backing) -> Result<u64> {
        let (used_bytes, addresses, space) = self.books(backing);
        if bytes > SIZE_LIMIT_BYTES - *used_bytes {
            return Err(DriverError::OUT_OF_MEMORY);
        }
        let span = bytes + slack_bytes;
        let start = addresses.take(span).ok_or(DriverError::OUT_OF_MEMORY)?;
        space.map(start, span, backing).inspect_err(|_| addresses.give_back(start, span))?;
        *used_bytes += bytes;
        Ok(start)
    }

    fn unmap(&mut self, start: u64, bytes: u64, slack_bytes: u64, backing: Backing) {
        let (used_bytes, addresses, space) = self.books(backing);
        space.unmap(start);
        addresses.give_back(start, bytes + slack_bytes);
        *used_bytes -= bytes;
    }

    pub fn register(&mut self, Address(start): Address, bytes: u64, asked: HostFlags) -> Result<()> {
        let known = HostFlags::PORTABLE.0 | HostFlags::MAPPED.0 | READ_ONLY.0;
        let is_pageable =
            matches!(self.space.tail(start), Some((Backing::Pageable, tail)) if bytes <= tail.len() as u64);
        if bytes == 0 || asked.0 & !known != 0 || !is_pageable {
            return Err(DriverError::INVALID_VALUE);
        }
        if self.allocations.range(..start + bytes).next_back().is_some_and(|(_, last)| last.end() > start) {
            return Err(DriverError::HOST_MEMORY_ALREADY_REGISTERED);
        }
        let mut new = Allocation {
            start,
            bytes,
            kind: MemoryKind::Registered,
            flags: asked.with(HostFlags::MAPPED, true).with(READ_ONLY, false),
            device_start: start,
            read_only: asked.contains(READ_ONLY),
        };
        if self.profile.registered_pairs_differ {
            let pages = new.pages();
            let alias =
                self.alias_addresses.take(pages.end - pages.start).ok_or(DriverError::OUT_OF_MEMORY)?;
            self.aliases.insert(alias, start);
            new.device_start = alias + (start - pages.start);
        }
        self.allocations.insert(start, new);
        Ok(())
    }

    /// The registration that `cuMemHostUnregister` would end.
    pub fn registration_at(&self, address: Address) -> Result<Allocation> {
        if self.find(address.0).is_none() && !address.is_null() {
            return Err(DriverError::HOST_MEMORY_NOT_REGISTERED);
        }
        self.starting_at(address, MemoryKind::Registered)
    }

    pub fn unregister(&mut self, registration: &Allocation) {
        self.allocations.remove(&registration.start);
        let alias = registration.device_start / PAGE_BYTES * PAGE_BYTES;
        if self.aliases.remove(&alias).is_some() {
            let pages = registration.pages();
            self.alias_addresses.give_back(alias, pages.end - pages.start);
        }
    }
}
