//! The bytes behind addresses: what the page tables map, whoever owns it.

use crate::backend::{DriverError, Result};
use crate::platform::{Pages, zeroed_pages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backing {
    Device,
    Pinned,
    Pageable,
}

struct Mapping {
    start: u64,
    end: u64,
    backing: Backing,
    bytes: Pages,
}

#[derive(Default)]
pub(super) struct Space {
    /// In address order.
    mappings: Vec<Mapping>,
    /// Where the last look-ups hit. Accesses mostly alternate between a few buffers.
    recent: [usize; 2],
}

impl Space {
    pub fn map(&mut self, start: u64, bytes: u64, backing: Backing) -> Result<()> {
        let pages = zeroed_pages(bytes).ok_or(DriverError::OUT_OF_MEMORY)?;
        let index = self.mappings.partition_point(|mapping| mapping.start < start);
        self.mappings.insert(index, Mapping { start, end: start + bytes, backing, bytes: pages });
        Ok(())
    }

    pub fn unmap(&mut self, start: u64) {
        if let Some(index) = self.find(start) {
            self.mappings.remove(index);
        }
    }

    /// The bytes from `address` to the end of its mapping.
    pub fn tail(&mut self, address: u64) -> Option<(Backing, &mut [u8])> {
        let index = self.find(address)?;
        let mapping = &mut self.mappings[index];
        Some((mapping.backing, &mut mapping.bytes[(address - mapping.start) as usize..]))
    }

    fn find(&mut self, address: u64) -> Option<usize> {
        let [last, before] = self.recent;
        if self.holds(last, address) {
            return Some(last);
        }
        let index = if self.holds(before, address) {
            before
        } else {
            self.mappings.partition_point(|mapping| mapping.end <= address)
        };
        self.recent = [index, last];
        self.holds(index, address).then_some(index)
    }

    fn holds(&self, index: usize, address: u64) -> bool {
        matches!(self.mappings.get(index), Some(mapping) if mapping.start <= address && address < mapping.end)
    }
}
