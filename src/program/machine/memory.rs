//! Every buffer of a program: variables, allocations and where they lie.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut, Range};

use super::storage::{Mark, Storage};
use super::value::{Sort, Tag, Value};
use crate::memory::HostFlags;
use crate::program::diagnose::Walk;
use crate::program::runtime::Use;
use crate::program::types::Type;
use crate::program::{BufferId, Home, Rows};

/// A returned variable keeps its buffer for this many more, so that a pointer to it is seen to dangle.
const QUARANTINE: usize = 64;

/// A page-locked part of pageable memory.
#[derive(Clone)]
pub struct Registration {
    pub range: Range<u64>,
    pub line: u32,
    pub flags: HostFlags,
    /// The backend's memory that stands in for it, and that memory's device address.
    pub stand_in: u64,
    pub stand_in_alias: u64,
    /// Where kernels of the model find it.
    pub alias: u64,
}

#[derive(Clone, Default)]
pub enum Origin {
    #[default]
    Nowhere,
    Global(usize),
    /// By its number among all locals of the program.
    Local(usize),
    Allocator {
        name: &'static str,
        label: Option<String>,
    },
}

#[derive(Default)]
pub struct Block {
    pub address: u64,
    pub bytes: u64,
    /// Whether the host, and a kernel, may touch it with no check but that of its bounds.
    pub open: [bool; 2],
    /// Whether a kernel's touches are recorded.
    pub is_watched: bool,
    pub storage: Storage,
    pub home: Home,
    pub origin: Origin,
    pub line: u32,
    /// The host step that made it.
    pub step: u64,
    pub rows: Option<Rows>,
    pub element: Option<Type>,
    pub flags: HostFlags,
    /// The call that released it, and its line.
    pub freed: Option<(&'static str, u32)>,
    pub registrations: Vec<Registration>,
    /// Queued work that the host has not waited for.
    pub uses: Vec<Use>,
    /// How the running kernel walks it, if it is pitched.
    pub walk: Option<Box<Walk>>,
    /// The finding that explains further trouble with it.
    pub blame: Option<usize>,
    /// Whether the backend, and not the model alone, holds it.
    pub is_backed: bool,
}

impl Block {
    pub fn pointer(&self, id: BufferId) -> Value {
        Value { bits: self.address, tag: Tag::new(Sort::Pointer, id.0 as usize) }
    }

    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) <= self.bytes
    }

    pub fn allocator(&self) -> Option<&'static str> {
        if let Origin::Allocator { name, .. } = self.origin { Some(name) } else { None }
    }

    pub fn registration_at(&self, offset: u64) -> Option<&Registration> {
        self.registrations.iter().find(|registration| registration.range.contains(&offset))
    }

    /// How far into it an address lies, also one that is a registration's device address.
    pub fn offset_of(&self, address: u64) -> i64 {
        let aliased = self.registrations.iter().find_map(|registration| {
            let within = address.wrapping_sub(registration.alias);
            (within < registration.range.end - registration.range.start + (1 << 30))
                .then(|| registration.range.start + within)
        });
        aliased.unwrap_or(address.wrapping_sub(self.address)) as i64
    }

    /// Works out `open` again, after a change to what it depends on.
    pub fn reopen(&mut self) {
        let is_live = self.freed.is_none();
        let on_host = !self.home.is_on_device() && self.uses.is_empty();
        let on_device = (!self.home.is_pageable() || self.home == Home::Literal) && self.rows.is_none();
        self.open = [is_live && on_host, is_live && on_device];
        self.is_watched = !matches!(self.home, Home::Local | Home::Shared | Home::Literal);
    }
}

/// The next free address of each region that the model lays out itself.
struct Regions {
    heap: u64,
    statics: u64,
    device: u64,
}

pub struct Memory {
    blocks: Vec<Block>,
    /// Live allocations and globals, by address.
    by_address: BTreeMap<u64, BufferId>,
    returned: VecDeque<BufferId>,
    regions: Regions,
    /// The memory that all storage takes.
    pub held: u64,
    /// Scratch space for copies.
    buffer: Vec<u8>,
    runs: Vec<(Range<u64>, Tag)>,
}

impl Index<BufferId> for Memory {
    type Output = Block;

    #[inline]
    fn index(&self, id: BufferId) -> &Block {
        &self.blocks[id.0 as usize]
    }
}

impl IndexMut<BufferId> for Memory {
    #[inline]
    fn index_mut(&mut self, id: BufferId) -> &mut Block {
        &mut self.blocks[id.0 as usize]
    }
}

impl Memory {
    pub fn new() -> Self {
        Self {
            blocks: Vec::new(),
            by_address: BTreeMap::new(),
            returned: VecDeque::new(),
            regions: Regions { heap: 0x5600_0000_02a0, statics: 0x5500_0000_4000, device: 0x6c00_0000_0000 },
            held: 0,
            buffer: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    pub fn get(&self, id: BufferId) -> Option<&Block> {
        self.blocks.get(id.0 as usize)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (BufferId, &Block)> {
        self.blocks.iter().enumerate().map(|(index, block)| (BufferId(index as u32), block))
    }

    /// A block's storage, with the count that writing to it needs.
    #[inline]
    pub fn storage(&mut self, id: BufferId) -> (&mut Storage, &mut u64) {
        (&mut self.blocks[id.0 as usize].storage, &mut self.held)
    }

    /// An address of the model's own. Gaps lie between buffers, so that one's end is not another's start.
    pub fn fresh_address(&mut self, home: Home, bytes: u64, align: u64) -> u64 {
        let (next, align) = match home {
            Home::Heap => (&mut self.regions.heap, align.max(16)),
            Home::Static | Home::Literal | Home::Stack => (&mut self.regions.statics, align.max(32)),
            _ => (&mut self.regions.device, align.max(512)),
        };
        let address = next.next_multiple_of(align);
        *next = address + bytes + 16;
        address
    }

    /// Adds an allocation or a global, unwritten.
    pub fn add(&mut self, mut block: Block) -> BufferId {
        let id = BufferId(self.blocks.len() as u32);
        block.storage.reset(block.bytes, Tag::new(Sort::Unwritten, id.0 as usize), &mut self.held);
        block.reopen();
        self.by_address.insert(block.address, id);
        self.blocks.push(block);
        id
    }

    pub fn free(&mut self, id: BufferId, by: &'static str, line: u32) {
        let block = &mut self.blocks[id.0 as usize];
        block.freed = Some((by, line));
        block.reopen();
        // A small buffer keeps its bytes, for the picture.
        if block.bytes > 1 << 16 || id.0 > 4096 {
            block.storage.discard(&mut self.held);
        }
        self.by_address.remove(&block.address);
    }

    /// A block for a variable. The caller sizes and places it.
    #[inline]
    pub fn add_local(&mut self, home: Home, variable: usize) -> BufferId {
        let id = if self.returned.len() > QUARANTINE { self.returned.pop_front() } else { None }
            .unwrap_or_else(|| {
                self.blocks.push(Block::default());
                BufferId(self.blocks.len() as u32 - 1)
            });
        let block = &mut self[id];
        (block.home, block.origin, block.freed, block.blame) = (home, Origin::Local(variable), None, None);
        block.registrations.clear();
        block.uses.clear();
        block.reopen();
        id
    }

    #[inline]
    pub fn drop_local(&mut self, id: BufferId, line: u32) {
        let block = &mut self.blocks[id.0 as usize];
        (block.freed, block.open) = (Some(("return", line)), [false; 2]);
        if block.bytes > 1 << 12 {
            block.storage.discard(&mut self.held);
        }
        if block.registrations.is_empty() {
            self.returned.push_back(id);
        }
    }

    /// The allocation or global at an address; failing that, the last one released there.
    pub fn find(&self, address: u64) -> Option<BufferId> {
        let live = self
            .by_address
            .range(..=address)
            .next_back()
            .map(|(_, &id)| id)
            .filter(|&id| self[id].holds(address));
        let is_other = |block: &Block| {
            (0..=block.bytes as i64).contains(&block.offset_of(address)) && block.allocator().is_some()
        };
        live.or_else(|| self.iter().rev().take(4096).find(|(_, block)| is_other(block)).map(|(id, _)| id))
    }

    /// Copies bytes with their tags, as `memmove` does. `stamp` gives the new line and writer.
    pub fn copy(
        &mut self,
        (to, to_offset): (BufferId, u64),
        (from, from_offset): (BufferId, u64),
        bytes: u64,
        stamp: Mark,
    ) {
        const CHUNK: u64 = 1 << 16;
        let (chunks, backwards) = (bytes.div_ceil(CHUNK), to == from && to_offset > from_offset);
        for chunk in 0..chunks {
            let start = CHUNK * if backwards { chunks - 1 - chunk } else { chunk };
            let source = from_offset + start..from_offset + bytes.min(start + CHUNK);
            let moved =
                |run: &Range<u64>| run.start - from_offset + to_offset..run.end - from_offset + to_offset;
            let storage = &self.blocks[from.0 as usize].storage;
            self.runs.clear();
            storage.tag_runs(source.clone(), &mut self.runs);
            let uniform = storage.uniform_byte(source.clone());
            if uniform.is_none() {
                self.buffer.resize((source.end - source.start) as usize, 0);
                storage.read(source.start, &mut self.buffer);
                self.blocks[to.0 as usize].storage.write(to_offset + start, &self.buffer, &mut self.held);
            }
            let storage = &mut self.blocks[to.0 as usize].storage;
            for (run, tag) in &self.runs {
                match uniform {
                    Some(byte) => storage.fill(moved(run), byte, Mark { tag: *tag, ..stamp }, &mut self.held),
                    None => storage.set_marks(moved(run), Mark { tag: *tag, ..stamp }, &mut self.held),
                }
            }
            if self.held > crate::program::limits::TRACKED_BYTES {
                return;
            }
        }
    }

    /// Visits the pointers stored in a block, with their offsets.
    pub fn stored_pointers(&self, id: BufferId, visit: impl FnMut(u64, Value)) {
        self.pointers_within(id, 0..self[id].bytes, visit);
    }

    pub fn pointers_within(&self, id: BufferId, range: Range<u64>, mut visit: impl FnMut(u64, Value)) {
        let (storage, end, mut next) = (&self[id].storage, range.end, 0);
        storage.runs(range, |run, mark| {
            next = next.max(run.start);
            while mark.tag.buffer().is_some() && next < run.end && next + 8 <= end {
                visit(next, Value { bits: storage.load(next, 8).0, tag: mark.tag });
                next += 8;
            }
        });
    }
}
