//! A process's allocations, by address: those that live, and those whose addresses nothing has taken since.

use std::collections::{BTreeMap, HashMap};

use crate::ledger::BufferId;
use crate::memory::{Address, Element};
use crate::trace::format::{self, Allocation};
use crate::trace::{Block, Memory};

/// So many are listed with their addresses.
const MOST_LISTED: usize = 2_000;
const MOST_FREED: usize = 1 << 16;

#[derive(Clone)]
pub struct Entry {
    pub block: Block,
    pub action: usize,
    card: u32,
    context: u64,
    /// Its place in [`Blocks::listed`].
    pub listing: Option<usize>,
    /// `None` for memory that the ledger has no rules for.
    pub buffer: Option<BufferId>,
}

/// Memory from `cuMemCreate`, which lives until it is both released and unmapped.
struct Physical {
    entry: Entry,
    holders: u32,
}

#[derive(Default)]
pub struct Blocks {
    pub listed: Vec<Block>,
    live: BTreeMap<u64, Entry>,
    freed: BTreeMap<u64, Entry>,
    /// By handle.
    arrays: HashMap<u64, Entry>,
    physical: HashMap<u64, Physical>,
    /// The handle that is mapped at each address.
    mappings: BTreeMap<u64, u64>,
    device_bytes: u64,
    /// Device memory, by its card and then by the site that holds it.
    pub held: BTreeMap<(u32, usize), u64>,
    pub peak_device_bytes: u64,
}

pub fn memory_of(allocation: &Allocation) -> Memory {
    match allocation.memory {
        format::Memory::Registered => Memory::Registered,
        format::Memory::Managed => Memory::Managed,
        format::Memory::Pooled => Memory::Pooled,
        format::Memory::Array => Memory::Array,
        format::Memory::Virtual if allocation.flags == 0 => Memory::Virtual,
        format::Memory::Virtual | format::Memory::Pinned => Memory::Pinned,
        _ if allocation.rows.is_some() => Memory::Pitched,
        _ => Memory::Device,
    }
}

fn around(map: &BTreeMap<u64, Entry>, address: u64) -> Option<&Entry> {
    map.range(..=address)
        .next_back()
        .filter(|(start, entry)| address - *start < entry.block.bytes)
        .map(|(_, entry)| entry)
}

/// The starts of the entries that overlap some bytes.
fn overlapping(map: &BTreeMap<u64, Entry>, address: u64, bytes: u64) -> Vec<u64> {
    let first = around(map, address).map_or(address, |entry| entry.block.address.0);
    map.range(first..address.saturating_add(bytes.max(1))).map(|(&start, _)| start).collect()
}

/// Whether there is a row, and all lie within `bytes`. The rules count on that, and a damaged record can say otherwise.
fn fit_in([row_bytes, pitch, rows, slices]: [u64; 4], bytes: u64) -> bool {
    let all_bytes = pitch.checked_mul(rows).and_then(|slice_bytes| slice_bytes.checked_mul(slices));
    (1..=pitch).contains(&row_bytes) && all_bytes.is_some_and(|all_bytes| (1..=bytes).contains(&all_bytes))
}

impl Entry {
    pub fn new(allocation: &Allocation, action: usize, site: usize, label: String, start_ns: u64) -> Self {
        let has_address = !matches!(allocation.memory, format::Memory::Array | format::Memory::Virtual);
        let block = Block {
            process: 0,
            site,
            label,
            memory: memory_of(allocation),
            flags: allocation.flags,
            address: Address(if has_address { allocation.address } else { 0 }),
            alias: None,
            bytes: allocation.bytes,
            rows: allocation.rows.filter(|&rows| fit_in(rows, allocation.bytes)),
            element: None,
            start_ns,
            end_ns: None,
        };
        Self {
            block,
            action,
            card: allocation.card,
            context: allocation.context,
            listing: None,
            buffer: None,
        }
    }
}

impl Blocks {
    pub fn live_at(&self, address: u64) -> Option<&Entry> {
        around(&self.live, address)
    }

    pub fn freed_at(&self, address: u64) -> Option<&Entry> {
        around(&self.freed, address)
    }

    /// Whether a kernel could leave its results where the host reads them with no copy.
    pub fn is_given_host_memory(&self, launch: &format::Launch) -> bool {
        let mut targets =
            launch.words.iter().filter_map(|word| self.live_at(word.value).filter(|_| word.is_whole));
        targets.any(|entry| !entry.block.memory.is_on_device())
    }

    pub fn live_within(&self, address: u64, bytes: u64) -> Option<&Entry> {
        self.live.get(overlapping(&self.live, address, bytes).first()?)
    }

    /// The place in the list of the live block that starts there, which is added if need be.
    pub fn list(&mut self, address: u64) -> Option<usize> {
        let entry = self.live.get_mut(&address)?;
        Some(*entry.listing.get_or_insert_with(|| {
            self.listed.push(entry.block.clone());
            self.listed.len() - 1
        }))
    }

    /// Gives the blocks that must have ended for it to get its address, though no record has said so yet.
    pub fn displace(&mut self, address: u64, bytes: u64, time_ns: u64) -> Vec<Entry> {
        let starts = overlapping(&self.live, address, bytes);
        let ended = starts.into_iter().filter_map(|start| self.end_at(start, time_ns)).collect();
        for start in overlapping(&self.freed, address, bytes) {
            self.freed.remove(&start);
        }
        ended
    }

    pub fn add(&mut self, allocation: &Allocation, mut entry: Entry) {
        if entry.block.memory.is_on_device() {
            self.device_bytes = self.device_bytes.saturating_add(entry.block.bytes);
            self.peak_device_bytes = self.peak_device_bytes.max(self.device_bytes);
            let held = self.held.entry((entry.card, entry.block.site)).or_default();
            *held = held.saturating_add(entry.block.bytes);
        }
        if self.listed.len() < MOST_LISTED {
            entry.listing = Some(self.listed.len());
            self.listed.push(entry.block.clone());
        }
        match allocation.memory {
            format::Memory::Array => _ = self.arrays.insert(allocation.address, entry),
            format::Memory::Virtual => {
                _ = self.physical.insert(allocation.address, Physical { entry, holders: 1 });
            }
            _ => _ = self.live.insert(allocation.address, entry),
        }
    }

    fn end(&mut self, mut entry: Entry, time_ns: u64) -> Entry {
        if entry.block.memory.is_on_device() {
            self.device_bytes = self.device_bytes.saturating_sub(entry.block.bytes);
            let held = self.held.entry((entry.card, entry.block.site)).or_default();
            *held = held.saturating_sub(entry.block.bytes);
        }
        entry.block.end_ns = Some(time_ns.max(entry.block.start_ns));
        if let Some(listing) = entry.listing {
            self.listed[listing].end_ns = entry.block.end_ns;
        }
        entry
    }

    fn end_at(&mut self, address: u64, time_ns: u64) -> Option<Entry> {
        let entry = self.live.remove(&address)?;
        let entry = self.end(entry, time_ns);
        // Memory that was only registered is still the program's.
        if entry.block.memory != Memory::Registered {
            if self.freed.len() >= MOST_FREED {
                self.freed.pop_first();
            }
            self.freed.insert(address, entry.clone());
        }
        Some(entry)
    }

    fn let_go(&mut self, handle: u64, time_ns: u64) -> Option<Entry> {
        let physical = self.physical.get_mut(&handle)?;
        physical.holders -= 1;
        if physical.holders > 0 {
            return None;
        }
        let entry = self.physical.remove(&handle)?.entry;
        Some(self.end(entry, time_ns))
    }

    /// `call` is when it began and ended.
    pub fn release(&mut self, release: &format::Release, call: [u64; 2]) -> Option<Entry> {
        match release.memory {
            format::Memory::Array => {
                self.arrays.remove(&release.address).map(|entry| self.end(entry, call[1]))
            }
            format::Memory::Virtual => self.let_go(release.address, call[1]),
            // Another thread may have got the same address, and written its record first.
            _ if self.live.get(&release.address)?.block.start_ns > call[0] => None,
            _ => self.end_at(release.address, call[1]),
        }
    }

    pub fn map(&mut self, address: u64, handle: u64) {
        let Some(physical) = self.physical.get_mut(&handle) else { return };
        physical.holders += 1;
        self.mappings.insert(address, handle);
        if let Some(listing) = physical.entry.listing {
            self.listed[listing].address = Address(address);
        }
    }

    pub fn unmap(&mut self, address: u64, bytes: u64, time_ns: u64) -> Vec<Entry> {
        let handles: Vec<_> =
            self.mappings.extract_if(address..address.saturating_add(bytes), |_, _| true).collect();
        handles.into_iter().filter_map(|(_, handle)| self.let_go(handle, time_ns)).collect()
    }

    pub fn set_alias(&mut self, host: u64, device: u64) {
        let Some(start) = self.live_at(host).map(|entry| entry.block.address.0) else { return };
        let alias = Some(Address(device.wrapping_sub(host - start)));
        self.live.entry(start).and_modify(|entry| entry.block.alias = alias);
        if let Some(listing) = self.live[&start].listing {
            self.listed[listing].alias = alias;
        }
    }

    /// A kernel has been given a pointer of this type.
    pub fn suggest_element(&mut self, address: u64, element: Element) {
        let start = self.live_at(address).map(|entry| entry.block.address.0);
        if let Some(listing) = start.and_then(|start| self.list(start)) {
            self.listed[listing].element.get_or_insert(element);
        }
    }

    /// Pools and physical memory outlive a context.
    pub fn end_context(&mut self, context: u64, time_ns: u64) -> Vec<Entry> {
        let is_own = |entry: &Entry| entry.context == context && entry.block.memory != Memory::Pooled;
        let starts: Vec<u64> =
            self.live.iter().filter(|(_, entry)| is_own(entry)).map(|(&start, _)| start).collect();
        let arrays: Vec<Entry> =
            self.arrays.extract_if(|_, entry| is_own(entry)).map(|(_, entry)| entry).collect();
        let mut ended: Vec<Entry> =
            starts.into_iter().filter_map(|start| self.end_at(start, time_ns)).collect();
        ended.extend(arrays.into_iter().map(|entry| self.end(entry, time_ns)));
        ended
    }

    pub fn survivors(&self) -> impl Iterator<Item = &Entry> {
        self.live
            .values()
            .chain(self.arrays.values())
            .chain(self.physical.values().map(|physical| &physical.entry))
    }
}
