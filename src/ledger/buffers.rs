//! Every buffer of a program, by number and by address.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};

use super::buffer::{Buffer, Released};
use super::tag::BufferId;

/// A variable that has ended keeps its number for this many more, so that a pointer to it is seen to dangle.
const QUARANTINE: usize = 64;
/// How many of the newest buffers are searched for an address that no live one holds.
const SEARCHED: usize = 4096;

#[derive(Clone, Default)]
pub struct Buffers {
    all: Vec<Buffer>,
    /// Live allocations and globals.
    by_address: BTreeMap<u64, BufferId>,
    /// Variables whose functions have returned, oldest first.
    returned: VecDeque<BufferId>,
    last_added: Option<BufferId>,
}

impl Index<BufferId> for Buffers {
    type Output = Buffer;

    #[inline]
    fn index(&self, id: BufferId) -> &Buffer {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<BufferId> for Buffers {
    #[inline]
    fn index_mut(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.all[id.0 as usize]
    }
}

impl Buffers {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: BufferId) -> Option<&Buffer> {
        self.all.get(id.0 as usize)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (BufferId, &Buffer)> {
        self.all.iter().enumerate().map(|(index, buffer)| (BufferId(index as u32), buffer))
    }

    /// Adds an allocation or a global.
    pub fn add(&mut self, buffer: Buffer) -> BufferId {
        let id = BufferId(self.all.len() as u32);
        self.by_address.insert(buffer.address, id);
        self.all.push(buffer);
        self.last_added = Some(id);
        id
    }

    /// The host step that made the newest allocation or global.
    pub fn last_allocation_step(&self) -> Option<u64> {
        Some(self[self.last_added?].step)
    }

    pub fn release(&mut self, id: BufferId, released: Released) {
        self[id].released = Some(released);
        self.by_address.remove(&self.all[id.0 as usize].address);
    }

    /// Adds a function's variable, which may take the number of one that has long ended.
    #[inline]
    pub fn add_local(&mut self, buffer: Buffer) -> BufferId {
        if self.returned.len() > QUARANTINE
            && let Some(id) = self.returned.pop_front()
        {
            self[id] = Buffer { generation: self[id].generation.wrapping_add(1), ..buffer };
            return id;
        }
        self.all.push(buffer);
        BufferId(self.all.len() as u32 - 1)
    }

    #[inline]
    pub fn release_local(&mut self, id: BufferId, released: Released) {
        let buffer = &mut self.all[id.0 as usize];
        buffer.released = buffer.released.or(Some(released));
        if buffer.registrations.is_empty() && buffer.uses.is_empty() {
            self.returned.push_back(id);
        }
    }

    /// The allocation or global at an address; failing that, the last one released there.
    pub fn find(&self, address: u64) -> Option<BufferId> {
        let nearest = self.by_address.range(..=address).next_back().map(|(_, &id)| id);
        let once_held = |buffer: &Buffer| {
            buffer.allocator().is_some() && (0..=buffer.bytes as i64).contains(&buffer.offset_of(address))
        };
        let released = || self.iter().rev().take(SEARCHED).find(|(_, buffer)| once_held(buffer));
        nearest.filter(|&id| self[id].holds(address)).or_else(|| released().map(|(id, _)| id))
    }
}
