//! The buffers that the user wants to exist.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::memory::size::{KIB, MIB};
use crate::memory::{HostFlags, MemoryKind};

/// How many integers the CPU and the kernel share.
pub const VALUE_COUNT: usize = 16;

/// A kind of memory with its flags: all that decides who may touch it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryType {
    pub kind: MemoryKind,
    pub flags: HostFlags,
}

impl MemoryType {
    /// The kinds from furthest from the card to nearest.
    pub const KINDS: [MemoryKind; 4] =
        [MemoryKind::Pageable, MemoryKind::Registered, MemoryKind::Pinned, MemoryKind::Device];

    /// Drops the flags that `kind` does not take.
    pub fn new(kind: MemoryKind, flags: HostFlags) -> Self {
        Self { kind, flags: HostFlags(flags.0 & Self::flags_taken(kind).0) }
    }

    pub fn flags_taken(kind: MemoryKind) -> HostFlags {
        let of_both = HostFlags::MAPPED.with(HostFlags::PORTABLE, true);
        match kind {
            MemoryKind::Pinned => of_both.with(HostFlags::WRITE_COMBINED, true),
            MemoryKind::Registered => of_both,
            MemoryKind::Pageable | MemoryKind::Device => HostFlags::NONE,
        }
    }

    /// `kind` with each set of flags that it takes.
    pub fn every_of(kind: MemoryKind) -> impl Iterator<Item = Self> {
        (0..=Self::flags_taken(kind).0).map(move |bits| Self { kind, flags: HostFlags(bits) })
    }

    pub fn every() -> impl Iterator<Item = Self> {
        Self::KINDS.into_iter().flat_map(Self::every_of)
    }

    /// `pinned, mapped`.
    pub fn name(self) -> String {
        [vec![self.kind.name()], self.flags.names()].concat().join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BufferSpec {
    /// Gives the buffer its name, and tells it from the others while they come and go.
    pub id: u32,
    pub memory: MemoryType,
    pub bytes: u64,
    /// The offsets that registration covers; `None` is all of them.
    #[serde(default)]
    pub range: Option<Range<u64>>,
    /// What the CPU writes before the kernel runs.
    pub values: [i32; VALUE_COUNT],
}

impl BufferSpec {
    /// `a` to `z`, then `a1` to `z1` and so on: each is also a name in C.
    pub fn name(&self) -> String {
        let letter = char::from(b'a' + (self.id % 26) as u8);
        if self.id < 26 { letter.to_string() } else { format!("{letter}{}", self.id / 26) }
    }

    /// The offsets that its kind applies to: only registration can cover less than the allocation.
    pub fn span(&self) -> Range<u64> {
        self.range.clone().filter(|_| self.memory.kind == MemoryKind::Registered).unwrap_or(0..self.bytes)
    }

    pub fn span_bytes(&self) -> u64 {
        let span = self.span();
        span.end.saturating_sub(span.start)
    }

    /// The offset of the first whole `int` in the span, and how many values fit from there.
    pub fn value_place(&self) -> (u64, usize) {
        let span = self.span();
        let first = span.start.checked_next_multiple_of(4).unwrap_or(u64::MAX);
        (first, (span.end.saturating_sub(first) / 4).min(VALUE_COUNT as u64) as usize)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// In the order of allocation.
    pub buffers: Vec<BufferSpec>,
    /// The buffer that the CPU and the kernel share.
    pub selected: Option<u32>,
    /// Carried through both addresses of each buffer, or as far as its last byte.
    pub offset: u64,
}

impl Settings {
    /// These buffers, with the first pinned one selected, or else the first that is nearest to that.
    pub fn of(buffers: impl IntoIterator<Item = (MemoryType, u64)>) -> Self {
        let mut settings = Self { buffers: Vec::new(), selected: None, offset: 256 };
        for (memory, bytes) in buffers {
            settings.add(memory, bytes);
        }
        let first_of = |kind| settings.buffers.iter().find(|spec| spec.memory.kind == kind);
        let kinds = [MemoryKind::Pinned, MemoryKind::Registered, MemoryKind::Pageable, MemoryKind::Device];
        settings.selected = kinds.into_iter().find_map(first_of).map(|spec| spec.id);
        settings
    }

    /// Device buffers small enough to share a block, and one that is not.
    pub fn small_allocations() -> Self {
        let device = MemoryType::new(MemoryKind::Device, HostFlags::NONE);
        Self::of([100, 100, 1000, 4 * KIB, 600, 3 * MIB].map(|bytes| (device, bytes)))
    }

    /// Adds a buffer and selects it.
    pub fn add(&mut self, memory: MemoryType, bytes: u64) {
        let id = self.buffers.iter().map(|spec| spec.id.saturating_add(1)).max().unwrap_or(0);
        let values = std::array::from_fn(|index| 10 * index as i32);
        self.buffers.push(BufferSpec { id, memory, bytes, range: None, values });
        self.selected = Some(id);
    }

    /// Takes a buffer away. The selection moves to the newest one left if need be.
    pub fn remove(&mut self, id: u32) {
        self.buffers.retain(|spec| spec.id != id);
        if self.selected == Some(id) {
            self.selected = self.buffers.last().map(|spec| spec.id);
        }
    }

    pub fn selected_mut(&mut self) -> Option<&mut BufferSpec> {
        self.buffers.iter_mut().find(|spec| Some(spec.id) == self.selected)
    }
}

/// One buffer of each kind.
impl Default for Settings {
    fn default() -> Self {
        Self::of(MemoryType::KINDS.map(|kind| (MemoryType::new(kind, HostFlags::MAPPED), MIB)))
    }
}
