//! Up to 16 KiB of a buffer, with the marks of those bytes.

use std::ops::Range;
use std::rc::Rc;

use super::marks::{Mark, Marks};
use super::prefetch::prefetch;
use crate::ledger::Tag;

pub const PAGE_BYTES: u64 = 1 << 14;
/// A page has this much slack, so that any load can take eight bytes.
const SLACK: usize = 8;
/// A variable up to this size is ready at once for its members to be stored.
pub const SMALL_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct Page {
    pub bytes: Vec<u8>,
    pub marks: Marks,
    /// One byte and one mark fill it, and it may stand for many pages.
    pub(super) is_uniform: bool,
}

impl Page {
    pub(super) fn uniform(length: usize, byte: u8, mark: Mark) -> Rc<Self> {
        Rc::new(Self { bytes: vec![byte; length + SLACK], marks: Marks::new(length, mark), is_uniform: true })
    }

    pub(super) fn held_bytes(&self) -> u64 {
        if self.is_uniform { 0 } else { self.bytes.len() as u64 + self.marks.held_bytes() }
    }

    pub(super) fn reset(&mut self, length: usize, mark: Mark) {
        self.bytes.clear();
        self.bytes.resize(length + SLACK, 0);
        self.marks.reset(length, mark);
        if length <= SMALL_BYTES {
            self.marks.refine(size_of::<u32>().ilog2());
        }
    }

    /// Up to eight bytes, with whatever follows them in the high bits, and the largest of their tags.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load(&self, at: usize, bytes: u64) -> (u64, Tag) {
        let range = at..at + bytes as usize;
        (self.word(at), if self.marks.is_surely_plain(&range) { Tag::PLAIN } else { self.marks.tag(&range) })
    }

    /// The same, unless they run on into the next page.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load_within(&self, at: usize, bytes: u64) -> Option<(u64, Tag)> {
        if at as u64 + bytes > PAGE_BYTES { None } else { Some(self.load(at, bytes)) }
    }

    /// Stores up to eight bytes, if they stay in the page and need no finer marks.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store(&mut self, at: usize, bytes: u64, bits: u64, mark: Mark) -> bool {
        let range = at..at + bytes as usize;
        if self.marks.is_granule(at, bytes) {
            self.marks.set_granule(at, mark);
        } else if range.end <= PAGE_BYTES as usize && self.marks.suits(&range) {
            self.marks.set(range, mark);
        } else {
            return false;
        }
        self.put(at, bytes as usize, bits);
        true
    }

    /// Stores neighbouring elements of `size` bytes, and leaves marks as fine as storing them one by one would.
    #[inline]
    pub fn store_all(&mut self, at: usize, elements: &[u8], size: usize, mark: Mark) {
        self.marks.refine_for(&(at..at + size));
        self.marks.set(at..at + elements.len(), mark);
        self.bytes[at..at + elements.len()].copy_from_slice(elements);
    }

    /// The next block of a kernel most likely touches as many bytes again, straight after these.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_more_after(&self, range: &Range<usize>, will_mark: bool) {
        let last = range.end + range.len() - 1;
        prefetch(&self.bytes, last);
        if will_mark {
            self.marks.prefetch(last);
        }
    }

    /// Eight bytes from `at` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn word(&self, at: usize) -> u64 {
        self.bytes.get(at..at + 8).and_then(<[u8]>::first_chunk).map_or(0, |word| u64::from_le_bytes(*word))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, at: usize, bytes: usize, bits: u64) {
        let word = bits.to_le_bytes();
        match bytes {
            4 => self.bytes[at..at + 4].copy_from_slice(&word[..4]),
            8 => self.bytes[at..at + 8].copy_from_slice(&word),
            1 => self.bytes[at] = word[0],
            _ => self.bytes[at..at + 2].copy_from_slice(&word[..2]),
        }
    }
}
