//! Who last touched each byte of a page, in four bytes for each granule.
//!
//! Granules are only as fine as the accesses to the page. A granule's cell holds the low bits of its thread and
//! the number of an entry, which has all the rest and is shared by many cells.

use std::cell::Cell;
use std::ops::Range;

use super::prefetch::prefetch;
use crate::ledger::{Span, Tag, Touch};

const WRITER_BITS: u32 = 16;
const WRITER_MASK: u32 = (1 << WRITER_BITS) - 1;
/// Set in a cell whose tag is not plain, so that most loads need no entry.
const TAGGED: u32 = 1 << 31;
/// A page has at most 64 stretches of this many bytes.
const STRETCH_BYTES: usize = 256;
/// How many of the newest entries are searched for an equal.
const SEARCHED: usize = 32;

/// How a thread touched a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    Read,
    /// A read that an atomic will confirm.
    Glimpse,
    VolatileRead,
    #[default]
    Write,
    VolatileWrite,
    /// A store that raises a flag or opens a lock.
    Signal,
    Atomic,
    /// Atomic only among the threads of one block.
    BlockAtomic,
}

impl Manner {
    #[inline]
    pub fn touch(self) -> Touch {
        match self {
            Self::Read | Self::Glimpse | Self::VolatileRead => Touch::Read,
            Self::Write | Self::VolatileWrite | Self::Signal => Touch::Write,
            Self::Atomic | Self::BlockAtomic => Touch::Atomic,
        }
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.touch() == Touch::Atomic
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub tag: Tag,
    /// [`Span::BUILT_IN`] until the program writes.
    pub span: Span,
    /// The GPU thread, numbered over the whole run; 0 is the host.
    pub writer: u32,
    /// How often that thread's warp had synchronised.
    pub clock: u32,
    pub manner: Manner,
}

/// Cells whose marks differ only in their threads.
#[derive(Clone, Copy)]
pub struct Summary {
    /// The mark of the lowest thread.
    pub lowest: Mark,
    pub highest_writer: u32,
    /// How many cells there are, if each has the thread after its neighbour's; else 0.
    pub consecutive: u32,
}

#[derive(Clone, Default)]
pub struct Marks {
    length: usize,
    /// A granule has two to this power bytes.
    shift: u32,
    cells: Vec<u32>,
    /// The first is what the page began with, and is never dropped.
    entries: Vec<Mark>,
    /// At this many entries, the unused ones are dropped.
    most_entries: usize,
    /// The entry that was used last, and its number.
    latest: (Mark, usize),
    /// A bit for each stretch that may hold a tag. Loads clear them as they find none, and then look at no cell.
    doubtful: Cell<u64>,
}

/// A bit for each stretch that a range reaches.
#[inline]
fn stretches(range: &Range<usize>) -> u64 {
    (u64::MAX << (range.start / STRETCH_BYTES % 64))
        & (u64::MAX >> (63 - (range.end - 1) / STRETCH_BYTES % 64))
}

fn cell(entry: usize, mark: Mark) -> u32 {
    let tagged = if mark.tag == Tag::PLAIN { 0 } else { TAGGED };
    tagged | (entry as u32) << WRITER_BITS | mark.writer & WRITER_MASK
}

#[inline]
fn entry_of(cell: u32) -> usize {
    ((cell & !TAGGED) >> WRITER_BITS) as usize
}

#[inline]
fn as_entry(mark: Mark) -> Mark {
    Mark { writer: mark.writer & !WRITER_MASK, ..mark }
}

/// Ranges lie within the length, and are not empty.
impl Marks {
    pub fn new(length: usize, mark: Mark) -> Self {
        let mut marks = Self::default();
        marks.reset(length, mark);
        marks
    }

    pub fn reset(&mut self, length: usize, mark: Mark) {
        self.length = length;
        self.shift = length.next_power_of_two().ilog2();
        self.cells.clear();
        self.cells.push(cell(0, mark));
        self.entries.clear();
        self.entries.push(as_entry(mark));
        self.most_entries = SEARCHED;
        self.latest = (as_entry(mark), 0);
        self.doubtful.set(if mark.tag == Tag::PLAIN { 0 } else { u64::MAX });
    }

    pub fn held_bytes(&self) -> u64 {
        size_of_val(&self.cells[..]) as u64
    }

    #[inline]
    fn cells(&self, range: &Range<usize>) -> &[u32] {
        &self.cells[range.start >> self.shift..=(range.end - 1) >> self.shift]
    }

    #[inline]
    fn decode(&self, cell: u32) -> Mark {
        let entry = self.entries[entry_of(cell)];
        Mark { writer: entry.writer | cell & WRITER_MASK, ..entry }
    }

    #[inline]
    pub fn at(&self, offset: usize) -> Mark {
        self.decode(self.cells[offset >> self.shift])
    }

    /// `offset` may lie past the end.
    #[inline]
    pub(super) fn prefetch(&self, offset: usize) {
        prefetch(&self.cells, offset >> self.shift);
    }

    /// Whether a range is known to be plain, without looking.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_surely_plain(&self, range: &Range<usize>) -> bool {
        self.doubtful.get() == 0 || self.doubtful.get() & stretches(range) == 0
    }

    #[inline]
    pub fn is_plain(&self, range: &Range<usize>) -> bool {
        self.is_surely_plain(range) || self.proves_plain(range)
    }

    #[inline(never)]
    fn proves_plain(&self, range: &Range<usize>) -> bool {
        let has_no_tag =
            |range: &Range<usize>| self.cells(range).iter().fold(0, |all, cell| all | cell) & TAGGED == 0;
        if !has_no_tag(range) {
            return false;
        }
        let whole = range.start / STRETCH_BYTES * STRETCH_BYTES
            ..range.end.next_multiple_of(STRETCH_BYTES).min(self.length);
        // Trying once in each stretch is enough, and spares the others where a tag stays.
        if range.start - whole.start < range.len() && has_no_tag(&whole) {
            self.doubtful.set(self.doubtful.get() & !stretches(&whole));
        }
        true
    }

    /// The largest tag in a range.
    pub fn tag(&self, range: &Range<usize>) -> Tag {
        let is_worth_proving = self.length > STRETCH_BYTES && range.start.is_multiple_of(STRETCH_BYTES);
        if is_worth_proving && self.proves_plain(range) {
            return Tag::PLAIN;
        }
        match self.cells(range) {
            [only] => self.tag_of(*only),
            several => several.iter().fold(Tag::PLAIN, |most, &cell| most.max(self.tag_of(cell))),
        }
    }

    /// The one tag that all of a range has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn common_tag(&self, range: &Range<usize>) -> Option<Tag> {
        if self.is_surely_plain(range) {
            Some(Tag::PLAIN)
        } else {
            self.find_common_tag(range.start, range.end)
        }
    }

    #[inline(never)]
    fn find_common_tag(&self, start: usize, end: usize) -> Option<Tag> {
        let range = &(start..end);
        if self.proves_plain(range) { Some(Tag::PLAIN) } else { Some(self.summary(range)?.lowest.tag) }
    }

    /// The tag of the granule that holds a byte, and where that granule ends.
    #[inline]
    pub fn granule_tag(&self, offset: usize) -> (Tag, usize) {
        let granule = offset >> self.shift;
        (self.tag_of(self.cells[granule]), (granule + 1) << self.shift)
    }

    #[inline]
    fn tag_of(&self, cell: u32) -> Tag {
        if cell & TAGGED == 0 { Tag::PLAIN } else { self.entries[entry_of(cell)].tag }
    }

    /// Whether an element is exactly one granule, as it usually is. Its size is a power of two.
    #[inline]
    pub fn is_granule(&self, offset: usize, bytes: u64) -> bool {
        self.shift == bytes.trailing_zeros() && offset & (bytes as usize - 1) == 0
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_granule(&mut self, offset: usize, mark: Mark) {
        self.cells[offset >> self.shift] = self.intern(&(offset..offset + 1), mark);
    }

    /// `None` when the marks in a range differ in more than their threads.
    #[inline]
    pub fn summary(&self, range: &Range<usize>) -> Option<Summary> {
        let cells = self.cells(range);
        let mut lowest = u32::MAX;
        let mut highest = 0;
        let mut strays = 0;
        for (index, &cell) in cells.iter().enumerate() {
            lowest = lowest.min(cell);
            highest = highest.max(cell);
            strays |= cell ^ cells[0].wrapping_add(index as u32);
        }
        let mark = self.decode(lowest);
        (entry_of(lowest) == entry_of(highest)).then(|| Summary {
            lowest: mark,
            highest_writer: mark.writer + (highest - lowest),
            consecutive: if strays == 0 { cells.len() as u32 } else { 0 },
        })
    }

    /// Visits the runs of equal marks in a range.
    pub fn runs(&self, range: Range<usize>, mut visit: impl FnMut(Range<usize>, Mark)) {
        let mut granule = range.start >> self.shift;
        for run in self.cells(&range).chunk_by(|a, b| a == b) {
            let start = range.start.max(granule << self.shift);
            granule += run.len();
            visit(start..range.end.min(granule << self.shift), self.decode(run[0]));
        }
    }

    /// Whether any tag here may pass a test. One that is no longer in use can count.
    pub fn may_have(&self, test: impl Fn(Tag) -> bool) -> bool {
        self.entries.iter().any(|entry| test(entry.tag))
    }

    /// Whether every granule has the mark that the page began with.
    pub fn is_as_new(&self) -> bool {
        self.entries.len() == 1 || self.cells.iter().all(|&cell| entry_of(cell) == 0)
    }

    /// Whether a range can be marked without making the granules finer.
    #[inline]
    pub fn suits(&self, range: &Range<usize>) -> bool {
        self.needed_shift(range) >= self.shift
    }

    #[inline]
    fn needed_shift(&self, range: &Range<usize>) -> u32 {
        let end = if range.end == self.length { 0 } else { range.end };
        (range.start | end).trailing_zeros()
    }

    #[inline]
    pub fn set(&mut self, range: Range<usize>, mark: Mark) {
        self.refine_for(&range);
        let cell = self.intern(&range, mark);
        match &mut self.cells[range.start >> self.shift..=(range.end - 1) >> self.shift] {
            [only] => *only = cell,
            several => several.fill(cell),
        }
    }

    /// Gives elements of `size` bytes to neighbouring lanes of one warp, the first of which is `mark`'s.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set_lanes(&mut self, range: Range<usize>, size: usize, mark: Mark) {
        if range.len() == size {
            return self.set(range, mark);
        }
        self.refine(size.ilog2());
        let first = self.intern(&range, mark);
        let finer = size.ilog2() - self.shift;
        if finer == 0 {
            let cells = &mut self.cells[range.start >> self.shift..][..range.len() >> size.ilog2()];
            cells.iter_mut().zip(0..).for_each(|(cell, lane)| *cell = first + lane);
        } else {
            let cells = &mut self.cells[range.start >> self.shift..range.end >> self.shift];
            cells.iter_mut().zip(0..).for_each(|(cell, index)| *cell = first + (index >> finer));
        }
    }

    /// Gives a range the mark that the page began with, which is plain.
    #[inline]
    pub fn clear(&mut self, range: Range<usize>) {
        if self.entries.len() > 1 {
            self.refine_for(&range);
            let first = cell(0, self.entries[0]);
            self.cells[range.start >> self.shift..=(range.end - 1) >> self.shift].fill(first);
        }
    }

    #[inline]
    pub fn is_as_fine_as(&self, bytes: u64) -> bool {
        1 << self.shift <= bytes
    }

    /// Makes the granules fine enough for a range to be marked.
    #[inline]
    pub fn refine_for(&mut self, range: &Range<usize>) {
        self.refine(self.needed_shift(range));
    }

    /// Makes the granules no larger than two to this power.
    #[inline]
    pub fn refine(&mut self, shift: u32) {
        if shift < self.shift {
            self.split_granules(shift);
        }
    }

    #[inline(never)]
    fn split_granules(&mut self, shift: u32) {
        let count = self.length.div_ceil(1 << shift);
        let was_uniform = self.cells.len() == 1;
        self.cells.resize(count, self.cells[0]);
        if !was_uniform {
            for index in (0..count).rev() {
                self.cells[index] = self.cells[index >> (self.shift - shift)];
            }
        }
        self.shift = shift;
    }

    /// The cell for a mark that a range is about to get.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn intern(&mut self, range: &Range<usize>, mark: Mark) -> u32 {
        if mark.tag != Tag::PLAIN {
            *self.doubtful.get_mut() |= stretches(range);
        }
        if self.latest.0 != as_entry(mark) {
            self.latest = (as_entry(mark), self.find_or_add(as_entry(mark)));
        }
        cell(self.latest.1, mark)
    }

    #[inline(never)]
    fn find_or_add(&mut self, entry: Mark) -> usize {
        if let Some(back) = self.entries.iter().rev().take(SEARCHED).position(|known| *known == entry) {
            return self.entries.len() - 1 - back;
        }
        if self.entries.len() >= self.most_entries.max(self.cells.len() / SEARCHED) {
            self.drop_unused_entries();
        }
        self.entries.push(entry);
        self.entries.len() - 1
    }

    #[cold]
    fn drop_unused_entries(&mut self) {
        let old = std::mem::take(&mut self.entries);
        let mut numbers = vec![None; old.len()];
        numbers[0] = Some(0);
        self.entries.push(old[0]);
        for cell in &mut self.cells {
            let entry = entry_of(*cell);
            let number = *numbers[entry].get_or_insert_with(|| {
                self.entries.push(old[entry]);
                self.entries.len() as u32 - 1
            });
            *cell = *cell & (TAGGED | WRITER_MASK) | number << WRITER_BITS;
        }
        // A page has at most 2¹⁴ cells, so this stays within the 15 bits of an entry's number.
        self.most_entries = SEARCHED + self.entries.len() * 3 / 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::Sort;

    #[test]
    fn marks_read_back_as_a_plain_array_would_give_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut marks = Marks::new(1000, Mark::default());
        let mut expected = vec![Mark::default(); 1000];
        for _ in 0..5000 {
            let size = 1 << random.usize(0..4);
            let lanes = random.usize(1..=32);
            let start = size * random.usize(0..1000 / size - lanes);
            let tag =
                if random.u8(0..8) > 0 { Tag::PLAIN } else { Tag::new(Sort::Pointer, random.usize(0..99)) };
            let mark = Mark { tag, writer: 32 * random.u32(0..1 << 20), ..Mark::default() };
            marks.set_lanes(start..start + size * lanes, size, mark);
            let asked = random.usize(0..900);
            let asked = asked..asked + random.usize(1..100);
            for byte in 0..size * lanes {
                expected[start + byte] = Mark { writer: mark.writer + (byte / size) as u32, ..mark };
            }
            assert_eq!(marks.is_plain(&asked), expected[asked].iter().all(|mark| mark.tag == Tag::PLAIN));
        }
        assert_eq!((0..1000).map(|offset| marks.at(offset)).collect::<Vec<_>>(), expected);
        assert!(marks.entries.len() < 2000);
    }
}
