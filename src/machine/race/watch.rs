//! What is remembered of one buffer during one launch: the bytes touched, the reads, and its races.

use std::rc::Rc;

use super::order::{LaneRun, Order};
use super::touched::Touched;
use crate::ledger::{BufferId, Kinship, LANES, Span, Touch};
use crate::machine::cost;
use crate::machine::memory::{Mark, Marks, locate, pieces};

/// Reads of shared memory that may wait for a write which never comes.
const MOST_POSTPONED: usize = 1 << 16;
/// Pages of reads are not searched for empty ones while there are fewer than this.
const FEW_PAGES: usize = 64;

/// Two accesses that race, the earlier first.
#[derive(Clone, Copy)]
pub struct Conflict {
    /// How many other races the launch had before this one.
    pub number: usize,
    pub offset: u64,
    pub bytes: u64,
    pub marks: [Mark; 2],
    pub thread_step: u64,
    pub barrier_before: Option<Span>,
    pub barrier_after: Option<Span>,
    pub kinship: Kinship,
    pub has_many_writers: bool,
    pub lacks_fence: bool,
    pub count: u64,
}

/// The first write over another thread's, and how many there were.
#[derive(Clone, Copy)]
pub struct Overlap {
    pub offset: u64,
    pub bytes: u64,
    pub mark: Mark,
    pub count: u64,
}

#[derive(Clone)]
pub struct Watch {
    pub buffer: BufferId,
    pub first_touch: Span,
    pub is_shared: bool,
    pub may_be_written: bool,
    /// In this launch or, for shared memory, since the last barrier.
    pub is_written: bool,
    pub touched: Touched,
    /// One for each pair of places in the source.
    pub races: Vec<Conflict>,
    pub overlap: Option<Overlap>,
    page_length: usize,
    /// Two earlier accesses for each byte, by page: reads, and writes that a later one hid.
    reads: Vec<Option<Rc<[Marks; 2]>>>,
    read_pages: usize,
    /// At this many pages of reads, the empty ones are dropped.
    most_read_pages: usize,
    /// Reads of shared memory since the last barrier, while nothing has written it.
    postponed: Vec<(LaneRun, u64, Mark)>,
}

impl Watch {
    pub(super) fn new(
        buffer: BufferId,
        span: Span,
        page_length: usize,
        is_shared: bool,
        may_be_written: bool,
    ) -> Self {
        Self {
            buffer,
            first_touch: span,
            is_shared,
            may_be_written,
            is_written: false,
            touched: Touched::default(),
            races: Vec::new(),
            overlap: None,
            page_length,
            reads: Vec::new(),
            read_pages: 0,
            most_read_pages: FEW_PAGES,
            postponed: Vec::new(),
        }
    }

    pub(super) fn held_bytes(&self) -> u64 {
        self.touched.held_bytes + (2 * self.read_pages * self.page_length) as u64
    }

    /// Says whether a write that could race with this access may have come before it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn touch(&mut self, run: LaneRun, bytes: u64, touch: Touch) -> bool {
        if self.is_shared {
            return self.is_written;
        }
        let range = run.offset..run.offset + run.extent(bytes);
        let was_changed = self.is_written && self.touched.has_changed(range.clone());
        self.touched.add(range, touch, self.page_length);
        was_changed
    }

    /// All the accesses so far come before all that follow.
    pub(super) fn forget_accesses(&mut self) {
        self.is_written = false;
        self.postponed.clear();
        for marks in self.reads.iter_mut().flatten().flat_map(Rc::make_mut) {
            marks.reset(self.page_length, Mark::default());
        }
    }

    /// Remembers a read. `mark` is lane 0's. Gives the work that it took.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn remember(&mut self, run: LaneRun, bytes: u64, mark: Mark, order: &Order) -> u64 {
        if self.is_shared && !self.is_written && self.postponed.len() < MOST_POSTPONED {
            self.postponed.push((run, bytes, mark));
            return 0;
        }
        self.record(run, bytes, mark, order)
    }

    /// Records the postponed reads, because a write has come. Gives the work that it took.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn catch_up(&mut self, order: &Order) -> u64 {
        if self.postponed.is_empty() { 0 } else { self.record_postponed(order) }
    }

    fn record_postponed(&mut self, order: &Order) -> u64 {
        let mut postponed = std::mem::take(&mut self.postponed);
        let work = postponed.drain(..).map(|(run, bytes, mark)| self.record(run, bytes, mark, order)).sum();
        self.postponed = postponed;
        work
    }

    fn record(&mut self, run: LaneRun, bytes: u64, mark: Mark, order: &Order) -> u64 {
        let mark_of = |lane: usize| Mark { writer: mark.writer + lane as u32, ..mark };
        let first = mark_of(run.first_lane);
        if let Some(range) = run.within_page(bytes) {
            let [nearest, _] = self.page(locate(run.offset).0);
            match nearest.summary(&range) {
                Some(summary) if order.is_beyond_reach(summary) => return cost::RUN,
                Some(summary) if !run.is_broadcast() && order.settles(summary, first.writer, run) => {
                    nearest.set_lanes(range, bytes as usize, first);
                    return cost::RUN;
                }
                _ => {}
            }
        }
        // Two lanes stand for all that read one word.
        let last_lane = run.first_lane + run.count - 1;
        let is_kept =
            |&(lane, _): &(usize, u64)| !run.is_broadcast() || lane == run.first_lane || lane == last_lane;
        let kept =
            run.lanes().filter(is_kept).map(|(lane, offset)| self.keep(offset, bytes, mark_of(lane), order));
        kept.fold(cost::RUN, |work, ()| work + cost::RACE_CHECK)
    }

    /// Puts an access in place of one that it comes after, or else beside it.
    pub(super) fn keep(&mut self, offset: u64, bytes: u64, mark: Mark, order: &Order) {
        for (index, range) in pieces(offset..offset + bytes) {
            let [first, second] = self.page(index);
            let [one, other] = [first.at(range.start), second.at(range.start)];
            let share_a_warp = one.writer as usize / LANES == other.writer as usize / LANES;
            // An atomic cannot stand in for a plain access, which also races with other atomics.
            let is_as_telling =
                |kept: Mark| !mark.manner.is_atomic() || kept.manner.is_atomic() || !order.is_recent(kept);
            if order.orders(one, mark.writer) && is_as_telling(one) {
                first.set(range, mark);
            } else if (share_a_warp || order.orders(other, mark.writer)) && is_as_telling(other) {
                second.set(range, mark);
            }
        }
    }

    fn page(&mut self, index: usize) -> &mut [Marks; 2] {
        if index >= self.reads.len() {
            self.reads.resize(index + 1, None);
        }
        if self.reads[index].is_none() {
            if self.read_pages >= self.most_read_pages {
                self.drop_empty_pages();
            }
            self.read_pages += 1;
        }
        let empty = || Marks::new(self.page_length, Mark::default());
        Rc::make_mut(self.reads[index].get_or_insert_with(|| Rc::new([empty(), empty()])))
    }

    /// A kernel that updates each element in place leaves no read behind.
    #[cold]
    fn drop_empty_pages(&mut self) {
        for page in &mut self.reads {
            page.take_if(|page| page.iter().all(Marks::is_as_new));
        }
        self.read_pages = self.reads.iter().flatten().count();
        self.most_read_pages = FEW_PAGES.max(self.reads.len() / FEW_PAGES) + 2 * self.read_pages;
    }

    /// Whether it is plain, without looking at each lane, that the reads come before this access.
    /// `lane_0` is the first thread of its warp.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn reads_are_settled(&self, run: LaneRun, bytes: u64, lane_0: u32, order: &Order) -> bool {
        if self.read_pages == 0 {
            return true;
        }
        let Some(range) = run.within_page(bytes) else { return false };
        let Some(Some(page)) = self.reads.get(locate(run.offset).0) else { return true };
        let writer = lane_0 + run.first_lane as u32;
        page.iter()
            .all(|marks| marks.summary(&range).is_some_and(|summary| order.settles(summary, writer, run)))
    }

    pub(super) fn find_kept(&self, offset: u64, bytes: u64, test: impl Fn(Mark) -> bool) -> Option<Mark> {
        let mut found = None;
        for (index, range) in pieces(offset..offset + bytes) {
            for marks in self.reads.get(index).into_iter().flatten().flat_map(|page| page.iter()) {
                marks.runs(range.clone(), |_, mark| found = found.or(Some(mark).filter(|&mark| test(mark))));
            }
        }
        found
    }

    /// Whatever would race with these reads races with the write that follows them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn forget_reads(&mut self, run: LaneRun, bytes: u64) {
        if self.read_pages > 0 {
            self.clear(run.offset, run.extent(bytes));
        }
    }

    fn clear(&mut self, offset: u64, bytes: u64) {
        for (index, range) in pieces(offset..offset + bytes) {
            if let Some(Some(page)) = self.reads.get_mut(index) {
                for marks in Rc::make_mut(page) {
                    marks.clear(range.clone());
                }
            }
        }
    }

    pub(super) fn note_overlap(&mut self, offset: u64, bytes: u64, [earlier, mark]: [Mark; 2]) {
        self.overlap.get_or_insert(Overlap { offset, bytes, mark, count: 0 }).count += 1;
        for race in self.races.iter_mut().filter(|race| race.offset == offset && earlier.span == mark.span) {
            race.has_many_writers |= race.marks.iter().any(|own| own.span == mark.span);
        }
    }
}
