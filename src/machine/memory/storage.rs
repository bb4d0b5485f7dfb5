//! A buffer's bytes and their marks, in pages that cost nothing until they are touched.
//!
//! Pages are shared, between the untouched parts of a buffer and between checkpoints, and copied when written.

use std::ops::Range;
use std::rc::Rc;

use super::marks::Mark;
use super::page::{PAGE_BYTES, Page};
use crate::ledger::Tag;
use crate::machine::cost;
use crate::memory::size::as_index;

/// What all storage takes, and has cost.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub held_bytes: u64,
    /// The bytes of pages that this machine has left to its checkpoints. No limit depends on it.
    pub left_bytes: u64,
    pub work: u64,
}

impl Usage {
    #[inline]
    fn resize(&mut self, before: u64, after: u64) {
        self.held_bytes = (self.held_bytes + after).saturating_sub(before);
        self.work += after.saturating_sub(before) / cost::BYTES_PER_UNIT;
    }

    fn let_go(&mut self, page: &Rc<Page>) {
        self.resize(page.held_bytes(), 0);
        self.left_bytes += if Rc::strong_count(page) > 1 { page.held_bytes() } else { 0 };
    }
}

#[derive(Clone, Default)]
pub struct Storage {
    pages: Vec<Rc<Page>>,
    length: u64,
    /// The mark of pages that do not exist yet. Their bytes are zero.
    blank: Mark,
}

/// Splits a range at page boundaries.
pub fn pieces(range: Range<u64>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let pages = range.start / PAGE_BYTES..if range.is_empty() { 0 } else { range.end.div_ceil(PAGE_BYTES) };
    pages.map(move |page| {
        let base = page * PAGE_BYTES;
        (
            page as usize,
            range.start.saturating_sub(base) as usize..(range.end - base).min(PAGE_BYTES) as usize,
        )
    })
}

/// The page that holds a byte, and the byte's place in it.
#[inline]
pub fn locate(offset: u64) -> (usize, usize) {
    (as_index(offset / PAGE_BYTES), (offset % PAGE_BYTES) as usize)
}

/// Callers keep ranges within the length.
impl Storage {
    #[inline]
    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn page_length(&self) -> usize {
        self.length.min(PAGE_BYTES) as usize
    }

    /// Starts afresh, keeping the first page's memory for reuse.
    pub fn reset(&mut self, length: u64, tag: Tag, usage: &mut Usage) {
        self.blank = Mark { tag, ..Mark::default() };
        self.length = length;
        let kept = usize::from(length > 0).min(self.pages.len());
        self.pages.drain(kept..).for_each(|page| usage.let_go(&page));
        if kept > 0 {
            let length = self.page_length();
            let blank = self.blank;
            self.change_page(0, usage, |page| page.reset(length, blank));
        }
    }

    pub fn discard(&mut self, usage: &mut Usage) {
        self.pages.drain(..).for_each(|page| usage.let_go(&page));
    }

    #[inline]
    pub fn page(&self, index: usize) -> Option<&Page> {
        self.pages.get(index).map(|page| &**page)
    }

    /// Makes the pages up to the one that holds `offset` exist, so that they can be read quickly.
    #[inline]
    pub fn extend_to(&mut self, offset: u64, usage: &mut Usage) {
        let count = locate(offset).0 + 1;
        if count > self.pages.len() {
            usage.resize(0, ((count - self.pages.len()) * size_of::<Rc<Page>>()) as u64);
            self.pages.resize(count, Page::uniform(self.page_length(), 0, self.blank));
        }
    }

    #[inline]
    pub fn change_page<T>(
        &mut self,
        index: usize,
        usage: &mut Usage,
        change: impl FnOnce(&mut Page) -> T,
    ) -> T {
        self.extend_to(index as u64 * PAGE_BYTES, usage);
        let shared = &mut self.pages[index];
        let before = shared.held_bytes();
        usage.left_bytes += if Rc::strong_count(shared) > 1 { before } else { 0 };
        let page = Rc::make_mut(shared);
        page.is_uniform = false;
        let result = change(page);
        usage.resize(before, page.held_bytes());
        result
    }

    /// A page that is ready for elements of `size` bytes to be stored and marked.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn page_for(&mut self, index: usize, size: u64, usage: &mut Usage) -> &mut Page {
        let is_ready = |page: &Rc<Page>| {
            Rc::strong_count(page) == 1 && !page.is_uniform && page.marks.is_as_fine_as(size)
        };
        if !self.pages.get(index).is_some_and(is_ready) {
            self.change_page(index, usage, |page| page.marks.refine(size.ilog2()));
        }
        Rc::make_mut(&mut self.pages[index])
    }

    /// Up to eight bytes, with whatever follows them in the high bits, and the largest of their tags.
    /// `None` unless they lie in one page that exists.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load_quickly(&self, offset: u64, bytes: u64) -> Option<(u64, Tag)> {
        let (index, at) = locate(offset);
        self.page(index)?.load_within(at, bytes)
    }

    pub fn load(&self, offset: u64, bytes: u64) -> (u64, Tag) {
        self.load_quickly(offset, bytes).unwrap_or_else(|| {
            let mut word = [0; 8];
            let mut tag = Tag::PLAIN;
            self.read(offset, &mut word[..bytes as usize]);
            self.runs(offset..offset + bytes, |_, mark| tag = tag.max(mark.tag));
            (u64::from_le_bytes(word), tag)
        })
    }

    /// Stores up to eight bytes, if that needs no new memory.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store_quickly(&mut self, offset: u64, bytes: u64, bits: u64, mark: Mark) -> bool {
        let (index, at) = locate(offset);
        match self.own_page(index) {
            Some(page) => page.store(at, bytes, bits, mark),
            None => false,
        }
    }

    /// A page that stands for no other, and that no checkpoint shares.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn own_page(&mut self, index: usize) -> Option<&mut Page> {
        Rc::get_mut(self.pages.get_mut(index)?).filter(|page| !page.is_uniform)
    }

    /// Lends out such a page, or takes it back. Says whether there was one.
    pub fn exchange_page(&mut self, index: usize, other: &mut Page) -> bool {
        self.own_page(index).map(|page| std::mem::swap(page, other)).is_some()
    }

    pub fn store(&mut self, offset: u64, bytes: u64, bits: u64, mark: Mark, usage: &mut Usage) {
        if !self.store_quickly(offset, bytes, bits, mark) {
            self.write(offset, &bits.to_le_bytes()[..bytes as usize], usage);
            self.set_marks(offset..offset + bytes, mark, usage);
        }
    }

    #[inline]
    pub fn mark_at(&self, offset: u64) -> Mark {
        let (index, at) = locate(offset);
        self.page(index).filter(|_| offset < self.length).map_or(self.blank, |page| page.marks.at(at))
    }

    pub fn read(&self, offset: u64, mut into: &mut [u8]) {
        for (index, range) in pieces(offset..offset + into.len() as u64) {
            let (piece, rest) = into.split_at_mut(range.len());
            match self.page(index) {
                Some(page) => piece.copy_from_slice(&page.bytes[range]),
                None => piece.fill(0),
            }
            into = rest;
        }
    }

    /// Changes the bytes and not their marks.
    pub fn write(&mut self, offset: u64, mut bytes: &[u8], usage: &mut Usage) {
        for (index, range) in pieces(offset..offset + bytes.len() as u64) {
            let (piece, rest) = bytes.split_at(range.len());
            self.change_page(index, usage, |page| page.bytes[range].copy_from_slice(piece));
            bytes = rest;
        }
    }

    /// Whether a range is all that the buffer has of a page, in a buffer of several.
    fn is_whole_page(&self, index: usize, range: &Range<usize>) -> bool {
        let reaches_end =
            range.end as u64 == PAGE_BYTES || index as u64 * PAGE_BYTES + range.end as u64 == self.length;
        self.length > PAGE_BYTES && range.start == 0 && reaches_end
    }

    /// `last` is the page that the same operation made last, which is used again if it is alike.
    fn make_uniform(
        &mut self,
        index: usize,
        byte: u8,
        mark: Mark,
        last: &mut Option<Rc<Page>>,
        usage: &mut Usage,
    ) {
        last.take_if(|page| page.bytes[0] != byte || page.marks.at(0) != mark);
        let page = last.get_or_insert_with(|| Page::uniform(self.page_length(), byte, mark));
        if index == self.pages.len() {
            usage.resize(0, size_of::<Rc<Page>>() as u64);
            self.pages.push(page.clone());
        } else {
            self.extend_to(index as u64 * PAGE_BYTES, usage);
            usage.let_go(&std::mem::replace(&mut self.pages[index], page.clone()));
        }
    }

    pub fn fill(&mut self, range: Range<u64>, byte: u8, mark: Mark, usage: &mut Usage) {
        let mut last = None;
        for (index, range) in pieces(range) {
            if self.is_whole_page(index, &range) {
                self.make_uniform(index, byte, mark, &mut last, usage);
            } else {
                usage.work += range.len() as u64 / cost::BYTES_PER_UNIT / 4;
                self.change_page(index, usage, |page| {
                    page.bytes[range.clone()].fill(byte);
                    page.marks.set(range, mark);
                });
            }
        }
    }

    pub fn set_marks(&mut self, range: Range<u64>, mark: Mark, usage: &mut Usage) {
        let length = self.page_length();
        for (index, range) in pieces(range) {
            let is_whole = self.is_whole_page(index, &range);
            self.change_page(index, usage, |page| {
                if is_whole { page.marks.reset(length, mark) } else { page.marks.set(range, mark) }
            });
        }
    }

    /// Gives each mark in a range the tag that `change` chooses for it.
    pub fn retag(&mut self, mut range: Range<u64>, change: impl Fn(Mark) -> Tag, usage: &mut Usage) {
        let existing = self.pages.len() as u64 * PAGE_BYTES;
        if range.start <= existing && range.end == self.length {
            self.blank.tag = change(self.blank);
            range.end = range.end.min(existing);
        }
        let mut last = None;
        let mut changes = Vec::new();
        for (index, range) in pieces(range) {
            self.extend_to(index as u64 * PAGE_BYTES, usage);
            let page = &self.pages[index];
            usage.work +=
                1 + page.marks.held_bytes() * range.len() as u64 / PAGE_BYTES / cost::BYTES_PER_UNIT;
            page.marks.runs(range.clone(), |run, mark| {
                let tag = change(mark);
                changes.extend((tag != mark.tag).then_some((run, Mark { tag, ..mark })));
            });
            match changes[..] {
                [] => {}
                [(_, mark)] if page.is_uniform && self.is_whole_page(index, &range) => {
                    self.make_uniform(index, page.bytes[0], mark, &mut last, usage);
                }
                _ => self.change_page(index, usage, |page| {
                    for (run, mark) in &changes {
                        page.marks.set(run.clone(), *mark);
                    }
                }),
            }
            changes.clear();
        }
    }

    /// Visits the runs of equal marks in a range.
    pub fn runs(&self, range: Range<u64>, visit: impl FnMut(Range<u64>, Mark)) {
        self.runs_where(range, |_| true, visit);
    }

    /// The same, but it may pass over pages in which no tag passes a test.
    pub fn runs_where(
        &self,
        range: Range<u64>,
        test: impl Fn(Tag) -> bool,
        mut visit: impl FnMut(Range<u64>, Mark),
    ) {
        let existing = range.end.min(self.pages.len() as u64 * PAGE_BYTES).max(range.start);
        for (index, within) in pieces(range.start..existing) {
            let base = index as u64 * PAGE_BYTES;
            let marks = &self.pages[index].marks;
            if marks.may_have(&test) {
                marks.runs(within, |run, mark| visit(base + run.start as u64..base + run.end as u64, mark));
            }
        }
        if existing < range.end {
            visit(existing..range.end, self.blank);
        }
    }

    /// Appends the runs of equal tags in a range.
    pub fn tag_runs(&self, range: Range<u64>, into: &mut Vec<(Range<u64>, Tag)>) {
        let mut add = |run: Range<u64>, tag: Tag| match into.last_mut() {
            Some((last, known)) if *known == tag && last.end == run.start => last.end = run.end,
            _ => into.push((run, tag)),
        };
        for (index, within) in pieces(range) {
            let base = index as u64 * PAGE_BYTES;
            let piece = base + within.start as u64..base + within.end as u64;
            if self.page(index).is_some_and(|page| page.marks.is_plain(&within)) {
                add(piece, Tag::PLAIN);
            } else {
                self.runs(piece, |run, mark| add(run, mark.tag));
            }
        }
    }

    /// The one byte that fills a range, when that is known without looking at each.
    pub fn uniform_byte(&self, range: Range<u64>) -> Option<u8> {
        let fill =
            |index: usize| self.page(index).map_or(Some(0), |page| page.is_uniform.then(|| page.bytes[0]));
        let first = fill(locate(range.start).0)?;
        pieces(range).all(|(index, _)| fill(index) == Some(first)).then_some(first)
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }
}
