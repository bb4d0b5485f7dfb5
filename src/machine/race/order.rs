//! What orders two accesses of one launch.
//!
//! Each warp has a clock, which ticks whenever it synchronises. An access comes before a thread's present when it
//! is that thread's own, when a barrier or a `__syncwarp` that both took part in lies between them, or when a fence
//! and an atomic have carried it over ([`super::fences`]). Being in one warp orders nothing. A shuffle or a vote
//! orders the reads before it, since their values have been used, but not the writes.

use std::ops::Range;

use super::fences::{FenceScope, Fences, View};
use crate::ledger::{BufferId, LANES, Touch};
use crate::machine::memory::{Mark, PAGE_BYTES, Summary, locate};

/// Neighbouring lanes that touch neighbouring elements, or all the same one.
#[derive(Clone, Copy)]
pub struct LaneRun {
    pub offset: u64,
    pub first_lane: usize,
    pub count: usize,
    /// From one lane's bytes to the next one's: an element's size, or 0.
    pub stride: u64,
}

impl LaneRun {
    pub fn one_lane(lane: usize, offset: u64) -> Self {
        Self { offset, first_lane: lane, count: 1, stride: 0 }
    }

    #[inline]
    pub fn is_broadcast(self) -> bool {
        self.stride == 0 && self.count > 1
    }

    /// From its first byte to its last, for elements of this size.
    #[inline]
    pub fn extent(self, bytes: u64) -> u64 {
        (self.count as u64 - 1) * self.stride + bytes
    }

    /// Its bytes within their page, if they lie in one.
    #[inline]
    pub fn within_page(self, bytes: u64) -> Option<Range<usize>> {
        let (_, at) = locate(self.offset);
        Some(at..at + self.extent(bytes) as usize).filter(|range| range.end as u64 <= PAGE_BYTES)
    }

    /// Each lane with its offset.
    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = (usize, u64)> {
        (0..self.count).map(move |index| (self.first_lane + index, self.offset + index as u64 * self.stride))
    }
}

/// Up to which clock each lane of a warp knows of each other lane's accesses.
#[derive(Clone, Default)]
struct LaneClocks {
    /// What holds for every pair.
    all: u32,
    /// By the lane that knows. Empty until only some lanes synchronise.
    pairs: Vec<[u32; LANES]>,
}

impl LaneClocks {
    #[inline]
    fn known(&self, lane: usize, other: usize) -> u32 {
        self.all.max(self.pairs.get(lane).map_or(0, |row| row[other]))
    }

    fn join(&mut self, lanes: u32, is_whole_warp: bool, clock: u32) {
        if is_whole_warp {
            self.all = clock;
            return;
        }
        self.pairs.resize(LANES, [0; LANES]);
        let members = || (0..LANES).filter(|lane| lanes >> lane & 1 == 1);
        let mut joined = [0; LANES];
        for lane in members() {
            joined.iter_mut().zip(self.pairs[lane]).for_each(|(joined, known)| *joined = known.max(*joined));
        }
        members().for_each(|lane| joined[lane] = clock);
        members().for_each(|lane| self.pairs[lane] = joined);
    }
}

#[derive(Clone, Default)]
struct WarpOrder {
    clock: u32,
    writes: LaneClocks,
    reads: LaneClocks,
    /// The lanes that have looked at a flag, or at an atomic's result.
    have_waited: u32,
}

#[derive(Clone)]
pub struct Order {
    /// The first threads of the launch and of the running block.
    launch_start: u32,
    block_start: u32,
    /// The clock that all warps took at the block's last barrier.
    barrier_clock: u32,
    warps: Vec<WarpOrder>,
    fences: Fences,
}

impl Order {
    pub(super) fn new(first_writer: u32) -> Self {
        Self {
            launch_start: first_writer,
            block_start: first_writer,
            barrier_clock: 0,
            warps: Vec::new(),
            fences: Fences::default(),
        }
    }

    pub(super) fn begin_block(&mut self, first_writer: u32, warps: usize) {
        self.block_start = first_writer;
        self.barrier_clock = 0;
        self.warps.clear();
        self.warps.resize_with(warps, WarpOrder::default);
        self.fences.begin_block(first_writer, warps * LANES);
    }

    /// A thread's place in the running block, if it is there.
    #[inline]
    pub fn rank(&self, writer: u32) -> Option<usize> {
        writer.checked_sub(self.block_start).map(|rank| rank as usize)
    }

    #[inline]
    pub fn clock(&self, warp: usize) -> u32 {
        self.warps[warp].clock
    }

    pub(super) fn pass_barrier(&mut self) {
        self.barrier_clock = 1 + self.warps.iter().map(|warp| warp.clock).max().unwrap_or(0);
        self.warps.iter_mut().for_each(|warp| warp.clock = self.barrier_clock);
        self.fences.pass_barrier();
    }

    /// Some lanes of a warp meet, at a `__syncwarp` if that `orders_writes`, or else at a shuffle or a vote.
    pub fn meet(&mut self, warp: usize, lanes: u32, is_whole_warp: bool, orders_writes: bool) {
        let warp = &mut self.warps[warp];
        warp.clock += 1;
        warp.reads.join(lanes, is_whole_warp, warp.clock);
        if orders_writes {
            warp.writes.join(lanes, is_whole_warp, warp.clock);
        }
    }

    /// All that comes before a thread's present, as a fence or an atomic passes it on.
    fn view(&mut self, rank: usize) -> View {
        let warp = &mut self.warps[rank / LANES];
        warp.clock += 1;
        let in_warp = (0..LANES).map(|other| warp.reads.known(rank % LANES, other)).max().unwrap_or(0);
        View { rank, own: warp.clock, in_warp, in_block: self.barrier_clock }
    }

    pub fn fence(&mut self, rank: usize, scope: FenceScope) {
        let view = self.view(rank);
        self.fences.fence(view, scope);
    }

    #[inline]
    pub fn block_has_fenced(&self) -> bool {
        self.fences.block_has_fenced()
    }

    pub fn has_fenced(&self, rank: usize) -> bool {
        self.fences.has_fenced(rank)
    }

    /// A thread changes a word atomically, or raises a flag there.
    pub fn release(&mut self, rank: usize, word: (BufferId, u64)) {
        if self.block_has_fenced() {
            let view = self.view(rank);
            self.fences.release(view, word);
        }
    }

    /// A thread sees what a word holds, atomically or through `volatile`.
    pub fn acquire(&mut self, rank: usize, word: (BufferId, u64)) {
        self.fences.acquire(rank / LANES, word);
        self.warps[rank / LANES].have_waited |= 1 << (rank % LANES);
    }

    pub(super) fn has_met_without_fence(&self, earlier: Mark, later: Mark) -> bool {
        let has_waited = |rank: usize| self.warps[rank / LANES].have_waited >> (rank % LANES) & 1 == 1;
        let is_other_block = self.rank(earlier.writer).is_none();
        self.rank(later.writer).is_some_and(has_waited)
            || is_other_block && self.barrier_clock > 0 && self.block_has_waited()
    }

    pub(super) fn block_has_waited(&self) -> bool {
        self.warps.iter().any(|warp| warp.have_waited != 0)
    }

    /// Whether an access could race with one that is still to come.
    #[inline]
    pub(super) fn is_recent(&self, mark: Mark) -> bool {
        mark.writer >= self.launch_start
    }

    /// Whether an earlier access comes before the present of a thread of the running block.
    #[inline]
    pub(super) fn orders(&self, earlier: Mark, writer: u32) -> bool {
        if !self.is_recent(earlier) || earlier.writer == writer {
            return true;
        }
        // The hidden write of an earlier block is kept among the reads, and nothing comes before it.
        let Some(rank) = self.rank(writer) else { return false };
        let is_synchronised = self.rank(earlier.writer).is_some_and(|other| {
            let warp = &self.warps[rank / LANES];
            let lanes = if earlier.manner.touch() == Touch::Read { &warp.reads } else { &warp.writes };
            earlier.clock < self.barrier_clock
                || other / LANES == rank / LANES && earlier.clock < lanes.known(rank % LANES, other % LANES)
        });
        is_synchronised || self.fences.carry(earlier, rank / LANES)
    }

    /// Whether all the accesses of a summary plainly come before those of a run, whose first thread is `writer`.
    #[inline]
    pub(super) fn settles(&self, summary: Summary, writer: u32, run: LaneRun) -> bool {
        let Summary { lowest, highest_writer, consecutive } = summary;
        let is_each_lanes_own = if run.count == 1 {
            highest_writer == writer
        } else {
            !run.is_broadcast() && consecutive as usize == run.count
        };
        highest_writer < self.launch_start
            || lowest.writer >= self.block_start && lowest.clock < self.barrier_clock
            || lowest.writer == writer && is_each_lanes_own
    }

    /// Whether the accesses of a summary are of earlier blocks, and nothing can yet order them before another's.
    #[inline]
    pub(super) fn is_beyond_reach(&self, summary: Summary) -> bool {
        self.is_recent(summary.lowest) && summary.highest_writer < self.block_start && self.fences.is_unused()
    }
}
