//! The kernel that is running: its launch, its current block, and that block's warps.

use std::collections::VecDeque;
use std::rc::Rc;

use super::lane_memory::Scratch;
use super::schedule::Schedule;
use super::threads::{self, Threads};
use super::traffic::Counter;
use super::warp::{ThreadIndex, Warp};
use crate::language::code::{Program, Routine};
use crate::ledger::event::{Footprint, Overlap};
use crate::ledger::{
    BufferId, Call, Kinship, LANES, LaunchShape, Race, RacingAccess, Span, StreamId, ThreadId, Value,
};
use crate::machine::driver::Doubt;
use crate::machine::habit;
use crate::machine::lanes::{LaneRows, Ramp, Slope};
use crate::machine::memory::{Manner, Mark, Storage};
use crate::machine::race::{Conflict, Detector};

/// A launch that was accepted.
#[derive(Clone)]
pub struct Launch {
    pub routine: usize,
    pub shape: LaunchShape,
    pub shared_bytes: u64,
    pub stream: StreamId,
    pub arguments: Vec<Value>,
    /// Its index among the run's calls.
    pub call: u64,
    /// The buffers that it may write; `None` is any.
    pub writable: Option<Vec<BufferId>>,
    /// The host's constants whose addresses it is handed.
    pub constants: Vec<BufferId>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub rank: u64,
    /// `blockIdx`, `blockDim` and `gridDim`.
    coordinates: [[u32; 3]; 3],
    pub first_writer: u32,
    /// The run's work when it began.
    pub began_at: u64,
    /// How many of its warps have begun.
    pub begun: usize,
    /// These name places among the grid's warps.
    pub ready: VecDeque<usize>,
    pub at_barrier: Vec<usize>,
    /// Of the threads that ran to the closing brace since the last barrier, the latest last statement, and whose it is.
    pub furthest_leaver: Option<(usize, u32)>,
}

#[derive(Clone)]
pub struct Grid {
    pub launch: Launch,
    /// The launch as a call, with its arguments, until it returns.
    pub record: Option<(Call, Vec<Value>)>,
    pub schedule: Schedule,
    pub detector: Detector,
    pub counter: Counter,
    pub block: Block,
    /// A warp that has ended is used again for the next.
    pub warps: Vec<Warp>,
    pub idle: Vec<usize>,
    /// The warp that is running, and the lane of it that the machine attends to.
    pub running: usize,
    pub lane: usize,
    pub first_writer: u32,
    /// The first threads of the blocks that were given up, because they needed a value that was not computed.
    pub abandoned: Vec<u32>,
    pub doubt: Option<Doubt>,
    pub uses_atomics: bool,
    /// On a card, what each host buffer held before the kernel first touched it.
    pub host_bytes: Vec<(BufferId, Storage)>,
    pub scratch: Scratch,
    /// The kernel's registers on entry, with its arguments.
    entry: Rc<[Value]>,
    /// `threadIdx` for each warp of a block.
    thread_indices: Rc<[[ThreadIndex; 3]]>,
    lane_rows: LaneRows,
}

impl Grid {
    pub fn new(launch: Launch, mut entry: Vec<Value>, first_writer: u32, spent: u64) -> Self {
        entry.iter_mut().zip(&launch.arguments).for_each(|(register, argument)| *register = *argument);
        let shape = launch.shape;
        let lane_rows = LaneRows::of_block(shape.block[0]);
        let indices = |warp: u64| {
            let positions: [_; LANES] =
                std::array::from_fn(|lane| threads::position(warp * LANES as u64 + lane as u64, shape.block));
            [0, 1, 2].map(|axis| {
                let lanes = positions.map(|position| position[axis].into());
                ThreadIndex {
                    lanes,
                    ramp: Slope::fit(&lanes, lane_rows).map(|slope| Ramp::new(lanes[0], slope)),
                }
            })
        };
        Self {
            record: None,
            schedule: Schedule::new(shape.grid, spent),
            detector: Detector::new(first_writer),
            counter: Counter::default(),
            block: Block::default(),
            warps: vec![Warp::default()],
            idle: vec![0],
            running: 0,
            lane: 0,
            first_writer,
            abandoned: Vec::new(),
            doubt: None,
            uses_atomics: false,
            host_bytes: Vec::new(),
            scratch: Scratch::default(),
            entry: entry.into(),
            lane_rows,
            thread_indices: (0..shape.block_threads().div_ceil(LANES as u64)).map(indices).collect(),
            launch,
        }
    }

    #[inline]
    pub fn warp(&self) -> &Warp {
        &self.warps[self.running]
    }

    #[inline]
    pub fn warp_mut(&mut self) -> &mut Warp {
        &mut self.warps[self.running]
    }

    /// The attended thread's place in its block, and its number in a byte's mark.
    #[inline]
    pub fn rank(&self) -> usize {
        self.warp().index * LANES + self.lane
    }

    #[inline]
    pub fn writer(&self) -> u32 {
        self.warp().first_writer + self.lane as u32
    }

    pub fn register_bytes(&self) -> u64 {
        self.warps.iter().map(|warp| (warp.registers.count() * LANES * size_of::<Value>()) as u64).sum()
    }

    /// What it takes while it runs.
    pub fn held_bytes(&self) -> u64 {
        self.register_bytes() + self.detector.held_bytes()
    }

    pub fn blocks_run(&self) -> u64 {
        self.schedule.begun - self.abandoned.len() as u64
    }

    pub fn begin_block(&mut self, rank: u64, first_writer: u32, work: u64) {
        let LaunchShape { grid, block } = self.launch.shape;
        self.block.rank = rank;
        self.block.coordinates = [threads::position(rank, grid), block, grid];
        self.block.first_writer = first_writer;
        self.block.began_at = work;
        self.block.begun = 0;
        self.block.furthest_leaver = None;
        self.detector.begin_block(first_writer, self.thread_indices.len());
    }

    /// Makes the block's next warp the running one, if one has yet to begin.
    pub fn begin_warp(&mut self, kernel: &Routine) -> bool {
        let index = self.block.begun;
        if index == self.thread_indices.len() || self.schedule.begun == 0 {
            return false;
        }
        self.block.begun += 1;
        self.running = self.idle.pop().unwrap_or_else(|| {
            self.warps.push(Warp::default());
            self.warps.len() - 1
        });
        let threads = (self.launch.shape.block_threads() as usize - index * LANES).min(LANES);
        let warp = &mut self.warps[self.running];
        // A warp that is used again keeps the coordinates of its block.
        let is_in_new_block = warp.first_writer < self.block.first_writer;
        warp.index = index;
        warp.registers.rows = self.lane_rows;
        warp.registers.on_device = true;
        warp.first_writer = self.block.first_writer + (index * LANES) as u32;
        warp.start((self.launch.routine, kernel), &self.entry, u32::MAX >> (LANES - threads));
        if is_in_new_block {
            self.set_coordinates(kernel);
        } else {
            warp.set_thread_indices(kernel, &self.thread_indices[index]);
        }
        true
    }

    /// Gives the running warp's innermost frame the coordinates that it uses.
    pub fn set_coordinates(&mut self, routine: &Routine) {
        let warp = &mut self.warps[self.running];
        warp.set_thread_indices(routine, &self.thread_indices[warp.index]);
        warp.set_block_coordinates(routine, self.block.coordinates.as_flattened());
    }

    /// Gives up the running block, and all of its warps.
    pub fn abandon_block(&mut self) {
        self.abandoned.push(self.block.first_writer);
        self.block.begun = self.thread_indices.len();
        self.block.ready.clear();
        self.block.at_barrier.clear();
        self.warps.iter_mut().for_each(|warp| warp.live = 0);
        self.idle = (0..self.warps.len()).collect();
    }

    /// Whether a mark is a store by a block of this launch that ran to its end.
    pub fn is_final(&self, mark: Mark) -> bool {
        let lanes = threads::lanes_in_block(self.launch.shape);
        let block_start = mark.writer.checked_sub(self.first_writer).map(|index| mark.writer - index % lanes);
        !mark.manner.is_atomic()
            && block_start.is_some_and(|start| self.abandoned.binary_search(&start).is_err())
    }

    /// A thread's block and its place in that block, if it is of this launch.
    pub fn ranks_of(&self, thread: ThreadId) -> Option<(u64, usize)> {
        let shape = Some(self.launch.shape).filter(|_| self.launch.call == thread.call)?;
        Some((threads::rank(thread.block, shape.grid)?, threads::rank(thread.thread, shape.block)? as usize))
    }

    /// Whether a thread of this launch has yet to pass its statement number `step`.
    pub fn is_before(&self, thread: ThreadId, step: u64) -> bool {
        let Some((block, rank)) = self.ranks_of(thread) else { return false };
        let lane = rank % LANES;
        let is_there = |warp: &Warp| {
            warp.index == rank / LANES && warp.live >> lane & 1 == 1 && warp.steps.of(lane) <= step
        };
        self.schedule.begun == 0
            || block > self.block.rank
            || block == self.block.rank
                && (rank / LANES >= self.block.begun || self.warps.iter().any(is_there))
    }

    /// What it has done to each buffer that outlives it.
    pub fn footprints(&self, threads: &Threads, address_spans: impl Fn(Span) -> Vec<Span>) -> Vec<Footprint> {
        let lasting = self.detector.watches.iter().filter(|watch| !watch.is_shared);
        lasting
            .map(|watch| Footprint {
                buffer: watch.buffer,
                touches: watch.touched.ranges(),
                first_touch: watch.first_touch,
                overlap: watch.overlap.map(|overlap| Overlap {
                    first: racing_access(overlap.mark, threads),
                    address_spans: address_spans(overlap.mark.span),
                    offset: overlap.offset,
                    bytes: overlap.bytes,
                    count: overlap.count,
                }),
            })
            .collect()
    }

    /// In the order in which they were found.
    pub fn races(&self, program: &Program, threads: &Threads) -> Vec<Race> {
        let watches = self.detector.watches.iter();
        let mut found: Vec<_> =
            watches.flat_map(|watch| watch.races.iter().map(|race| (watch.buffer, race))).collect();
        found.sort_by_key(|(_, conflict)| conflict.number);
        found
            .into_iter()
            .map(|(buffer, conflict)| race(buffer, conflict, self.launch.shape, program, threads))
            .collect()
    }
}

fn racing_access(mark: Mark, threads: &Threads) -> RacingAccess {
    RacingAccess {
        thread: threads.thread(mark.writer).unwrap_or_default(),
        span: mark.span,
        touch: mark.manner.touch(),
        is_volatile: matches!(mark.manner, Manner::VolatileRead | Manner::VolatileWrite),
        is_for_block_only: mark.manner == Manner::BlockAtomic,
    }
}

fn race(
    buffer: BufferId,
    conflict: &Conflict,
    shape: LaunchShape,
    program: &Program,
    threads: &Threads,
) -> Race {
    let is_one_warp = shape.block_threads() <= LANES as u64;
    let kinship = if is_one_warp { conflict.kinship.max(Kinship::Block) } else { conflict.kinship };
    Race {
        buffer,
        offset: conflict.offset,
        bytes: conflict.bytes,
        accesses: conflict.marks.map(|mark| racing_access(mark, threads)),
        thread_step: conflict.thread_step,
        kinship,
        barrier_before: conflict.barrier_before,
        barrier_after: conflict.barrier_after,
        habit: habit::of(program, conflict.marks.map(|mark| mark.span)),
        has_many_writers: conflict.has_many_writers,
        lacks_fence: conflict.lacks_fence,
        count: conflict.count,
    }
}
