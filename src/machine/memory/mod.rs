//! The bytes of every buffer in the ledger, and who last wrote each.

mod marks;
mod page;
mod prefetch;
mod storage;

use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

pub use marks::{Manner, Mark, Marks, Summary};
use page::SMALL_BYTES;
pub use page::{PAGE_BYTES, Page};
pub use storage::{Storage, Usage, locate, pieces};

use super::{cost, limits};
use crate::ledger::managed::ManagedPages;
use crate::ledger::{Buffer, BufferId, Home, Rows, Sort, Tag, Value};
use crate::memory::size::as_index;

/// Which GPU threads can see a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// One thread's own, or a constant.
    #[default]
    Private,
    Block,
    Grid,
}

/// A buffer's bytes, with as much of its ledger entry as a plainly right access needs.
#[derive(Clone, Default)]
#[repr(align(64))]
pub struct Contents {
    pub storage: Storage,
    pub address: u64,
    pub scope: Scope,
    /// Its place among the buffers that the running kernel has touched, if it is one of them.
    pub watch: usize,
    is_open_to_host: bool,
    is_open_to_device: bool,
    pub is_read_only: bool,
    pub is_in_constant_memory: bool,
    rows: Option<Rows>,
    pub managed: Option<Rc<ManagedPages>>,
}

impl Contents {
    /// Where an access lies, if it is inside the buffer.
    #[inline]
    pub fn offset_of(&self, address: u64, bytes: u64) -> Option<u64> {
        let offset = address.wrapping_sub(self.address);
        self.holds(offset, bytes).then_some(offset)
    }

    #[inline]
    pub fn holds(&self, offset: u64, bytes: u64) -> bool {
        offset < self.storage.length() && bytes <= self.storage.length() - offset
    }

    /// Whether the host may touch it with no check but that of its bounds.
    #[inline]
    pub fn admits_host(&self) -> bool {
        self.is_open_to_host
    }

    /// Whether the host can touch these bytes with no managed page moving.
    #[inline]
    pub fn has_on_host(&self, bytes: &Range<u64>) -> bool {
        self.managed.as_ref().is_none_or(|pages| pages.are_on_host(bytes))
    }

    /// Whether a kernel may touch it with no other check.
    ///
    /// In a pitched buffer, it must have come by the pitch and stay within a row.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn admits_device(&self, pointer: Tag, offset: u64, bytes: u64) -> bool {
        let Some(Rows { row_bytes, pitch_bytes, .. }) = self.rows else { return self.is_open_to_device };
        let is_by_own_pitch = pointer.at_least(Sort::OwnPitch) && !pointer.at_least(Sort::ShortPitch);
        self.is_open_to_device
            && is_by_own_pitch
            && (row_bytes == pitch_bytes || offset % pitch_bytes + bytes <= row_bytes)
    }

    #[inline]
    pub fn rows(&self) -> Option<Rows> {
        self.rows
    }
}

/// The next free address of each region that the model lays out itself.
#[derive(Clone)]
struct Regions {
    heap: u64,
    statics: u64,
    device: u64,
}

#[derive(Clone)]
pub struct Memory {
    buffers: Vec<Contents>,
    regions: Regions,
    pub usage: Usage,
    /// Scratch space for copies.
    bytes: Vec<u8>,
    runs: Vec<(Range<u64>, Tag)>,
}

impl Index<BufferId> for Memory {
    type Output = Contents;

    #[inline]
    fn index(&self, id: BufferId) -> &Contents {
        &self.buffers[id.0 as usize]
    }
}

impl IndexMut<BufferId> for Memory {
    #[inline]
    fn index_mut(&mut self, id: BufferId) -> &mut Contents {
        &mut self.buffers[id.0 as usize]
    }
}

impl Memory {
    pub(super) fn new() -> Self {
        Self {
            buffers: Vec::new(),
            regions: Regions { heap: 0x5600_0000_02a0, statics: 0x5500_0000_4000, device: 0x6c00_0000_0000 },
            usage: Usage::default(),
            bytes: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// A buffer's storage, with the count that writing to it needs.
    #[inline]
    pub fn storage(&mut self, id: BufferId) -> (&mut Storage, &mut Usage) {
        (&mut self.buffers[id.0 as usize].storage, &mut self.usage)
    }

    /// An address of the model's own. Gaps lie between buffers, so that one's end is not another's start.
    pub(super) fn fresh_address(&mut self, home: Home, bytes: u64, align: u64) -> u64 {
        let (next, align) = match home {
            Home::Heap => (&mut self.regions.heap, align.max(16)),
            Home::Static | Home::Literal | Home::Stack => (&mut self.regions.statics, align.max(32)),
            _ => (&mut self.regions.device, align.max(512)),
        };
        let address = next.next_multiple_of(align);
        *next = address + bytes + 16;
        address
    }

    /// Gives a buffer of the ledger fresh bytes, all with one tag.
    pub(super) fn renew(&mut self, id: BufferId, buffer: &Buffer, tag: Tag) {
        if id.0 as usize == self.buffers.len() {
            self.buffers.push(Contents::default());
        }
        let (storage, usage) = self.storage(id);
        storage.reset(buffer.bytes, tag, usage);
        self[id].managed = (buffer.home == Home::Managed).then(|| Rc::new(ManagedPages::new(buffer.bytes)));
        self.follow(id, buffer);
    }

    /// Call when a buffer's entry in the ledger has changed.
    pub(super) fn follow(&mut self, id: BufferId, buffer: &Buffer) {
        let contents = &mut self[id];
        contents.address = buffer.address;
        contents.rows = buffer.rows;
        contents.is_read_only = buffer.is_read_only;
        contents.is_open_to_host = buffer.is_live() && !buffer.home.is_on_device() && buffer.uses.is_empty();
        contents.is_open_to_device = buffer.is_live()
            && !buffer.is_array()
            && (!buffer.home.is_pageable() || buffer.home == Home::Literal);
        contents.scope = match buffer.home {
            Home::Local | Home::Literal => Scope::Private,
            Home::Shared => Scope::Block,
            _ => Scope::Grid,
        };
    }

    /// Takes the host's accesses to each buffer off the quick path, until that buffer is next followed.
    pub(super) fn close_to_host(&mut self) {
        self.buffers.iter_mut().for_each(|contents| contents.is_open_to_host = false);
    }

    /// Copies bytes with their tags, as `memmove` does. `stamp` gives the rest of each new mark.
    pub(super) fn copy(
        &mut self,
        (to, to_offset): (BufferId, u64),
        (from, from_offset): (BufferId, u64),
        bytes: u64,
        stamp: Mark,
    ) {
        const CHUNK: u64 = 64 * PAGE_BYTES;
        if self.copy_small((to, to_offset), (from, from_offset), as_index(bytes), stamp).is_some() {
            return;
        }
        let chunks = bytes.div_ceil(CHUNK);
        let goes_backwards = to == from && to_offset > from_offset;
        for chunk in 0..chunks {
            let start = CHUNK * if goes_backwards { chunks - 1 - chunk } else { chunk };
            let source = from_offset + start..from_offset + bytes.min(start + CHUNK);
            let storage = &self.buffers[from.0 as usize].storage;
            self.runs.clear();
            storage.tag_runs(source.clone(), &mut self.runs);
            let uniform = storage.uniform_byte(source.clone());
            if uniform.is_none() {
                self.bytes.resize((source.end - source.start) as usize, 0);
                storage.read(source.start, &mut self.bytes);
                self.buffers[to.0 as usize].storage.write(to_offset + start, &self.bytes, &mut self.usage);
                self.usage.work += self.bytes.len() as u64 / cost::BYTES_PER_UNIT / 2;
            }
            self.usage.work +=
                cost::RUN * (self.runs.len() as u64 + (source.end - source.start) / PAGE_BYTES);
            let storage = &mut self.buffers[to.0 as usize].storage;
            for (run, tag) in &self.runs {
                let moved = run.start - from_offset + to_offset..run.end - from_offset + to_offset;
                let mark = Mark { tag: *tag, ..stamp };
                match uniform {
                    Some(byte) => storage.fill(moved, byte, mark, &mut self.usage),
                    None => storage.set_marks(moved, mark, &mut self.usage),
                }
            }
            if self.usage.held_bytes > limits::TRACKED_BYTES {
                return;
            }
        }
    }

    /// The same for a small object that lies within a page at both ends, as most structs do.
    fn copy_small(
        &mut self,
        (to, to_offset): (BufferId, u64),
        (from, from_offset): (BufferId, u64),
        bytes: usize,
        stamp: Mark,
    ) -> Option<()> {
        let (from_page, from_at) = locate(from_offset);
        let (to_page, to_at) = locate(to_offset);
        if !(1..=SMALL_BYTES).contains(&bytes) || from_at.max(to_at) + bytes > PAGE_BYTES as usize {
            return None;
        }
        let source = self.buffers[from.0 as usize].storage.page(from_page)?;
        let mut object = [0; SMALL_BYTES];
        object[..bytes].copy_from_slice(&source.bytes[from_at..from_at + bytes]);
        self.runs.clear();
        let mut done = 0;
        while done < bytes {
            let (tag, end) = source.marks.granule_tag(from_at + done);
            let end = bytes.min(end - from_at);
            match self.runs.last_mut() {
                Some((run, known)) if *known == tag => run.end = (to_at + end) as u64,
                _ => self.runs.push(((to_at + done) as u64..(to_at + end) as u64, tag)),
            }
            done = end;
        }
        self.usage.work += cost::RUN * (1 + self.runs.len() as u64);
        self.buffers[to.0 as usize].storage.change_page(to_page, &mut self.usage, |page| {
            page.bytes[to_at..to_at + bytes].copy_from_slice(&object[..bytes]);
            for (run, tag) in &self.runs {
                page.marks.set(run.start as usize..run.end as usize, Mark { tag: *tag, ..stamp });
            }
        });
        Some(())
    }

    /// The buffers that the pointers stored in one lead to.
    pub fn pointed_at_from(&self, id: BufferId) -> Vec<BufferId> {
        let storage = &self[id].storage;
        let mut found = Vec::new();
        stored_pointers(storage, 0..storage.length(), |_, pointer| found.extend(pointer.tag.buffer()));
        found.dedup();
        found
    }

    /// About what a copy of it takes, apart from the pages that it shares.
    pub fn own_bytes(&self) -> u64 {
        let pages: usize = self.buffers.iter().map(|contents| contents.storage.page_count()).sum();
        (self.buffers.len() * (size_of::<Contents>() + size_of::<Buffer>()) + pages * 8 + self.bytes.len())
            as u64
    }
}

/// Visits the pointers stored in a range, with their offsets.
pub fn stored_pointers(storage: &Storage, range: Range<u64>, mut visit: impl FnMut(u64, Value)) {
    let end = range.end;
    let mut next = 0;
    let is_pointer = |tag: Tag| tag.buffer().is_some();
    storage.runs_where(range, is_pointer, |run, mark| {
        next = next.max(run.start);
        while is_pointer(mark.tag) && next < run.end && next + 8 <= end {
            visit(next, Value { bits: storage.load(next, 8).0, tag: mark.tag });
            next += 8;
        }
    });
}
