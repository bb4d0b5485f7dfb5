//! Finds races between the threads of one launch.
//!
//! Two accesses race when they touch the same byte from different threads, at least one writes, they are not both
//! atomic for both threads, and nothing orders them ([`order`] says what does). Stores of one and the same value do not race, and nor
//! does a flag with the `volatile` reads that wait for it. The answer does not depend on the order in which the
//! model happened to run the threads.
//!
//! The method is that of `FastTrack` (Flanagan and Freund, 2009): each byte remembers its last write, which is its
//! mark, and a few reads since, each as a thread and a clock. It keeps two reads, from threads as far apart as it
//! has seen. So it can miss a race in which only a third reader takes part, and one on a path that did not run.

mod fences;
mod order;
mod touched;
mod watch;

use std::collections::HashMap;

pub use fences::FenceScope;
pub use order::{LaneRun, Order};
pub use watch::{Conflict, Watch};

use super::cost;
use super::memory::{Contents, Manner, Mark, Scope, Storage, Summary, locate};
use super::steps::LaneSteps;
use crate::ledger::{BufferId, Kinship, LANES, Span, Touch};

/// Further races in one buffer and launch are only counted.
const MOST_RACES: usize = 16;

/// One instruction's access to memory.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    /// Its writer is lane 0 of the warp.
    pub mark: Mark,
    /// For each lane.
    pub bytes: u64,
    pub steps: &'a LaneSteps,
}

impl Visit<'_> {
    #[inline]
    pub fn mark_of(&self, lane: usize) -> Mark {
        Mark { writer: self.mark.writer + lane as u32, ..self.mark }
    }
}

#[derive(Clone)]
pub struct Detector {
    /// The buffers that the launch has touched.
    pub watches: Vec<Watch>,
    pub order: Order,
    /// The places among `watches` of the shared buffers.
    shared: Vec<usize>,
    /// For bytes to which several threads of this block stored one value, a bit for each of those threads.
    agreed: HashMap<(BufferId, u64), [u32; LANES]>,
    last_barrier: Option<Span>,
    /// The races that first happened in this block since that barrier: each a watch, and a place among its races.
    open_races: Vec<(usize, usize)>,
    races: usize,
    pub work: u64,
}

fn conflict(a: Manner, b: Manner) -> bool {
    let synchronises = |manner: Manner| manner.is_atomic() || manner == Manner::Signal;
    let may_meet_one =
        |manner| synchronises(manner) || matches!(manner, Manner::VolatileRead | Manner::Glimpse);
    let are_reads = a.touch() == Touch::Read && b.touch() == Touch::Read;
    !(are_reads || synchronises(a) && may_meet_one(b) || synchronises(b) && may_meet_one(a))
}

impl Detector {
    pub fn new(first_writer: u32) -> Self {
        Self {
            watches: Vec::new(),
            order: Order::new(first_writer),
            shared: Vec::new(),
            agreed: HashMap::new(),
            last_barrier: None,
            open_races: Vec::new(),
            races: 0,
            work: 0,
        }
    }

    #[inline]
    pub fn is_watching(&self, id: BufferId, contents: &Contents) -> bool {
        self.watches.get(contents.watch).is_some_and(|watch| watch.buffer == id)
    }

    /// Reads are remembered only in a buffer that `may_be_written`.
    pub fn watch(&mut self, id: BufferId, contents: &mut Contents, span: Span, may_be_written: bool) {
        contents.watch = self.watches.len();
        let is_shared = contents.scope == Scope::Block;
        self.shared.extend(is_shared.then_some(contents.watch));
        self.watches.push(Watch::new(id, span, contents.storage.page_length(), is_shared, may_be_written));
    }

    pub fn shared_buffers(&self) -> impl Iterator<Item = BufferId> + '_ {
        self.shared.iter().map(|&index| self.watches[index].buffer)
    }

    pub fn begin_block(&mut self, first_writer: u32, warps: usize) {
        self.order.begin_block(first_writer, warps);
        self.open_races.clear();
        self.forget_interval(None);
    }

    pub fn pass_barrier(&mut self, span: Span) {
        self.order.pass_barrier();
        for (watch, race) in self.open_races.drain(..) {
            self.watches[watch].races[race].barrier_after = Some(span);
        }
        self.forget_interval(Some(span));
    }

    fn forget_interval(&mut self, barrier: Option<Span>) {
        self.last_barrier = barrier;
        if !self.agreed.is_empty() {
            self.agreed = HashMap::new();
        }
        self.shared.iter().for_each(|&index| self.watches[index].forget_accesses());
    }

    pub fn held_bytes(&self) -> u64 {
        self.watches.iter().map(Watch::held_bytes).sum::<u64>() + 150 * self.agreed.len() as u64
    }

    /// Whether a read of this buffer needs [`Detector::read`], or only [`Detector::read_unwritten`].
    #[inline]
    pub fn may_be_written(&self, contents: &Contents) -> bool {
        self.watches[contents.watch].may_be_written
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_unwritten(&mut self, contents: &Contents, run: LaneRun, bytes: u64) {
        self.watches[contents.watch].touch(run, bytes, Touch::Read);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(&mut self, contents: &Contents, run: LaneRun, visit: &Visit<'_>) {
        let watch = &mut self.watches[contents.watch];
        let was_written = watch.touch(run, visit.bytes, Touch::Read);
        if !watch.may_be_written {
            return;
        }
        if was_written && !self.writes_are_settled(&contents.storage, run, visit) {
            self.check_reads(contents, run, visit);
        }
        self.work += self.watches[contents.watch].remember(run, visit.bytes, visit.mark, &self.order);
    }

    /// Comes before the bytes change. `is_unchanged` says whether a lane stores what is there already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(
        &mut self,
        contents: &Contents,
        run: LaneRun,
        visit: &Visit<'_>,
        is_unchanged: impl Fn(usize) -> bool,
    ) {
        let touch = visit.mark.manner.touch();
        let watch = &mut self.watches[contents.watch];
        let was_written = watch.touch(run, visit.bytes, touch);
        self.work += watch.catch_up(&self.order);
        watch.is_written = true;
        let are_reads_settled = watch.reads_are_settled(run, visit.bytes, visit.mark.writer, &self.order);
        if !are_reads_settled || was_written && !self.writes_are_settled(&contents.storage, run, visit) {
            return self.write_each_lane(contents, run, visit, &is_unchanged);
        }
        if touch == Touch::Write {
            self.watches[contents.watch].forget_reads(run, visit.bytes);
        } else if was_written {
            self.keep_hidden(contents, run.offset, visit.bytes, visit.mark_of(run.first_lane));
        }
    }

    fn write_each_lane(
        &mut self,
        contents: &Contents,
        run: LaneRun,
        visit: &Visit<'_>,
        is_unchanged: &dyn Fn(usize) -> bool,
    ) {
        for (lane, offset) in run.lanes() {
            let has_agreed = self.check_write(contents, offset, lane, visit, is_unchanged(lane));
            if has_agreed || visit.mark.manner.is_atomic() {
                self.keep_hidden(contents, offset, visit.bytes, visit.mark_of(lane));
            } else {
                self.watches[contents.watch].forget_reads(LaneRun::one_lane(lane, offset), visit.bytes);
            }
        }
    }

    /// An atomic, or a store of the same value, hides the last write. Later accesses can still race with that one.
    fn keep_hidden(&mut self, contents: &Contents, offset: u64, bytes: u64, own: Mark) {
        let hidden = contents.storage.mark_at(offset);
        let is_replaced = hidden.manner == own.manner && self.order.orders(hidden, own.writer);
        if self.order.is_recent(hidden) && !is_replaced {
            self.watches[contents.watch].keep(offset, bytes, hidden, &self.order);
        }
    }

    /// Whether it is plain, without looking at each lane, that the last writes come before this access.
    #[inline]
    fn writes_are_settled(&self, storage: &Storage, run: LaneRun, visit: &Visit<'_>) -> bool {
        let (index, _) = locate(run.offset);
        let Some(page) = storage.page(index) else { return true };
        let summary = run.within_page(visit.bytes).and_then(|range| page.marks.summary(&range));
        let may_hide_others =
            |summary: &Summary| summary.lowest.manner.is_atomic() && self.order.is_recent(summary.lowest);
        let summary = summary.filter(|summary| !may_hide_others(summary));
        summary.is_some_and(|summary| self.order.settles(summary, visit.mark_of(run.first_lane).writer, run))
    }

    fn check_reads(&mut self, contents: &Contents, run: LaneRun, visit: &Visit<'_>) {
        for (lane, offset) in run.lanes() {
            self.work += cost::RACE_CHECK;
            let own = visit.mark_of(lane);
            let is_atomic = |earlier: Mark| earlier.manner.is_atomic();
            let last = self.unordered_write(contents, offset, visit.bytes, own);
            let last = last.filter(|_| !self.has_agreed(contents, offset, own.writer));
            if let Some(write) =
                last.or_else(|| self.unordered_kept(contents, offset, visit.bytes, own, is_atomic))
            {
                self.report(contents, offset, visit, lane, write);
            }
        }
    }

    /// Says whether it stores what another thread has, with nothing to order the two.
    fn check_write(
        &mut self,
        contents: &Contents,
        offset: u64,
        lane: usize,
        visit: &Visit<'_>,
        is_unchanged: bool,
    ) -> bool {
        self.work += cost::RACE_CHECK;
        let own = visit.mark_of(lane);
        let are_stores =
            |earlier: Mark| earlier.manner.touch() == Touch::Write && own.manner.touch() == Touch::Write;
        let last = self.unordered_write(contents, offset, visit.bytes, own);
        let agrees_with = last.filter(|&write| is_unchanged && are_stores(write));
        let matters = |kept: Mark| if are_stores(kept) { !is_unchanged } else { last.is_none() };
        let kept = self.unordered_kept(contents, offset, visit.bytes, own, matters);
        if let Some(write) = agrees_with {
            self.agree(contents, offset, [write.writer, own.writer]);
        }
        for earlier in last.filter(|_| agrees_with.is_none()).into_iter().chain(kept) {
            self.report(contents, offset, visit, lane, earlier);
        }
        if let Some(earlier) = last.filter(|&earlier| are_stores(earlier)) {
            self.watches[contents.watch].note_overlap(offset, visit.bytes, [earlier, own]);
        }
        agrees_with.is_some()
    }

    fn races_with(&self, contents: &Contents, earlier: Mark, own: Mark) -> bool {
        // Warps may pass a word through global memory, if both ends are `volatile`.
        let is_message = contents.scope == Scope::Grid
            && earlier.writer as usize / LANES != own.writer as usize / LANES
            && matches!(
                (earlier.manner, own.manner),
                (Manner::VolatileWrite, Manner::VolatileRead) | (Manner::VolatileRead, Manner::VolatileWrite)
            );
        let is_out_of_scope = self.order.rank(earlier.writer).is_none()
            && [earlier.manner, own.manner].contains(&Manner::BlockAtomic);
        (is_out_of_scope || conflict(earlier.manner, own.manner))
            && !is_message
            && !self.order.orders(earlier, own.writer)
    }

    fn unordered_write(&self, contents: &Contents, offset: u64, bytes: u64, own: Mark) -> Option<Mark> {
        let mut found = None;
        contents.storage.runs(offset..offset + bytes, |_, write| {
            if found.is_none() && self.races_with(contents, write, own) {
                found = Some(write);
            }
        });
        found
    }

    /// A remembered access that passes a test, and races with this one.
    fn unordered_kept(
        &self,
        contents: &Contents,
        offset: u64,
        bytes: u64,
        own: Mark,
        test: impl Fn(Mark) -> bool,
    ) -> Option<Mark> {
        // A block that has drawn the last ticket of a counter knows that the other atomics on it are over.
        let may_be_over = |earlier: Mark| earlier.manner.is_atomic() && self.order.block_has_waited();
        let races =
            |earlier: Mark| test(earlier) && self.races_with(contents, earlier, own) && !may_be_over(earlier);
        self.watches[contents.watch].find_kept(offset, bytes, races)
    }

    fn agree(&mut self, contents: &Contents, offset: u64, writers: [u32; 2]) {
        self.work += 2 * cost::RACE_CHECK;
        let threads = self.agreed.entry((self.watches[contents.watch].buffer, offset)).or_default();
        for rank in writers.into_iter().filter_map(|writer| self.order.rank(writer)) {
            threads[rank / LANES] |= 1 << (rank % LANES);
        }
    }

    /// Whether a thread itself stored the value that it now reads, so that the others' stores change nothing for it.
    fn has_agreed(&self, contents: &Contents, offset: u64, writer: u32) -> bool {
        let threads = self.agreed.get(&(self.watches[contents.watch].buffer, offset));
        let has = |(threads, rank): (&[u32; LANES], usize)| threads[rank / LANES] >> (rank % LANES) & 1 == 1;
        threads.zip(self.order.rank(writer)).is_some_and(has)
    }

    fn report(&mut self, contents: &Contents, offset: u64, visit: &Visit<'_>, lane: usize, earlier: Mark) {
        let own = visit.mark_of(lane);
        let races = &mut self.watches[contents.watch].races;
        let is_alike = |race: &Conflict| {
            let spans = race.marks.map(|mark| mark.span);
            spans == [earlier.span, own.span] || spans == [own.span, earlier.span]
        };
        let index = races.iter().position(is_alike).unwrap_or(races.len().min(MOST_RACES - 1));
        let kinship = match self.order.rank(earlier.writer) {
            None => Kinship::Grid,
            Some(_) if earlier.writer as usize / LANES == own.writer as usize / LANES => Kinship::Warp,
            Some(_) => Kinship::Block,
        };
        // A race between blocks tells more than one within a block, since no barrier ends it.
        if races.get(index).is_none_or(|known| kinship == Kinship::Grid && known.kinship != kinship) {
            let race = Conflict {
                number: races.get(index).map_or(self.races, |known| known.number),
                offset,
                bytes: visit.bytes,
                marks: [earlier, own],
                thread_step: visit.steps.of(lane),
                barrier_before: self.last_barrier,
                barrier_after: None,
                kinship,
                has_many_writers: false,
                lacks_fence: self.order.has_met_without_fence(earlier, own),
                count: races.get(index).map_or(0, |known| known.count),
            };
            races.splice(index..races.len().min(index + 1), [race]);
            self.open_races.push((contents.watch, index));
            self.races += 1;
        }
        races[index].kinship = races[index].kinship.max(kinship);
        races[index].count += 1;
    }
}
