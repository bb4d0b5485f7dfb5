//! A warp: 32 lanes, the paths that they have split into, and which path runs next.
//!
//! The path that is least far through the kernel runs first, so lanes that split at a branch meet again after it.
//! A path that waits for memory to change steps aside, so that the lanes it waits for get their turn.

use crate::language::code::{Instruction, Op, Routine};
use crate::ledger::{BufferId, LANES, Tag, Value};
use crate::machine::cost;
use crate::machine::lanes::{Lanes, Ramp, Registers, lanes_in};
use crate::machine::memory::{Manner, Mark};
use crate::machine::race::Order;
use crate::machine::stack::{Frame, Stack};
use crate::machine::steps::LaneSteps;

/// A path steps aside after this much work, whatever it is doing.
const TURN_WORK: u64 = 1 << 18;
const LOCAL_ADDRESS: u64 = 0x6b00_0000_0000;
const LANE_STACK_BYTES: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Ready,
    /// Until the warp's next turn.
    Aside,
    AtBarrier,
    /// At a `_sync` function.
    AtExchange,
}

/// Lanes that are at the same place.
#[derive(Clone, Default)]
pub struct Path {
    pub lanes: u32,
    pub stack: Stack,
    pub state: State,
    /// The instruction at which all its lanes last began a statement of the kernel itself, or an earlier one.
    pub last_statement: usize,
}

impl Path {
    #[inline]
    fn is_ready(&self) -> bool {
        self.lanes != 0 && self.state == State::Ready
    }

    fn can_move(&self) -> bool {
        matches!(self.state, State::Ready | State::Aside)
    }
}

/// The buffer of one lane's variable.
#[derive(Clone, Copy)]
pub struct Owned {
    pub lane: usize,
    /// How many callers its frame has.
    pub depth: usize,
    pub buffer: BufferId,
}

#[derive(Clone, Default)]
pub struct Warp {
    /// Its place in its block.
    pub index: usize,
    /// Lane 0, as in a byte's mark.
    pub first_writer: u32,
    pub registers: Registers,
    /// The path that is running, or that ran last.
    pub path: Path,
    pub others: Vec<Path>,
    /// The lanes that have not returned from the kernel.
    pub live: u32,
    /// From this instruction of its frame on, another path may be the one to run.
    pub meets_at: usize,
    pub steps: LaneSteps,
    pub owned: Vec<Owned>,
    /// How much of each lane's stack its variables take.
    stack_bytes: [u32; LANES],
    /// Since the running path last jumped back: whether it looked at a lock or a flag, and whether it changed memory.
    pub has_polled: bool,
    pub has_changed_memory: bool,
    /// In this turn.
    pub work: u64,
    /// The kernel's last instruction, which returns.
    exit: usize,
}

/// One axis of `threadIdx`, for the lanes of one warp.
pub struct ThreadIndex {
    pub lanes: Lanes,
    pub ramp: Option<Ramp>,
}

impl Warp {
    /// Begins a kernel. `entry` is its registers on entry, with its arguments.
    pub fn start(&mut self, (number, kernel): (usize, &Routine), entry: &[Value], lanes: u32) {
        // The kernel's constants are still there from the last warp.
        let stale = if self.registers.count() == 0 { entry.len() } else { kernel.locals.len() };
        self.registers.grow_to(entry.len());
        self.path.stack.callers.clear();
        self.path.stack.frame = Frame { routine: number, top: entry.len(), ..Frame::default() };
        self.path.lanes = lanes;
        self.path.state = State::Ready;
        self.path.last_statement = 0;
        self.others.clear();
        self.live = lanes;
        self.work += cost::SWITCH;
        self.steps = LaneSteps::default();
        self.stack_bytes = [0; LANES];
        self.exit = kernel.instructions.len() - 1;
        self.follow_only_path();
        self.registers.set_all_uniform(0, &entry[..stale]);
    }

    /// Gives the innermost frame the axes of `threadIdx` that it uses.
    #[inline]
    pub fn set_thread_indices(&mut self, routine: &Routine, axes: &[ThreadIndex; 3]) {
        for &(register, axis) in &routine.thread_indices {
            let register = self.path.stack.frame.base + register;
            let ThreadIndex { lanes, ramp } = &axes[axis];
            if !ramp.is_some_and(|ramp| self.registers.set_ramp(register, ramp, Tag::PLAIN)) {
                self.registers.set_lanes(register, lanes, Tag::PLAIN);
            }
        }
    }

    /// The same for the axes of `blockIdx`, `blockDim` and `gridDim`.
    #[inline]
    pub fn set_block_coordinates(&mut self, routine: &Routine, axes: &[u32]) {
        for &(register, axis) in &routine.block_coordinates {
            self.registers
                .set_uniform(self.path.stack.frame.base + register, Value::plain(axes[axis].into()));
        }
    }

    /// The running path's `taken` lanes jump to `target`. Says whether that path is still the one to run.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn branch(&mut self, taken: u32, target: usize) -> bool {
        let next = self.path.stack.frame.next;
        if taken == 0 {
            return true;
        }
        let stays = self.path.lanes & !taken;
        if stays != 0 {
            self.leave_behind(stays);
        }
        self.path.stack.frame.next = target;
        if target < next {
            let is_spinning =
                std::mem::take(&mut self.has_polled) & !std::mem::take(&mut self.has_changed_memory);
            if is_spinning || self.is_overdue() {
                self.path.state = State::Aside;
                return false;
            }
        }
        stays == 0
    }

    #[inline(never)]
    fn leave_behind(&mut self, lanes: u32) {
        self.others.push(Path { lanes, ..self.path.clone() });
        self.path.lanes &= !lanes;
    }

    /// The running lanes begin the statement that they have just come to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin_statement(&mut self) {
        self.steps.count(self.path.lanes, self.live);
        if self.path.stack.callers.is_empty() {
            self.path.last_statement = self.path.stack.frame.next - 1;
        }
    }

    /// What an access by lane 0 would leave.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn mark(&self, access: &Instruction, tag: Tag, manner: Manner, order: &Order) -> Mark {
        let span = self.path.stack.frame.span_of(access);
        Mark { tag, span, writer: self.first_writer, clock: order.clock(self.index), manner }
    }

    /// Whether the running lanes have come to the kernel's closing brace, rather than to a `return`.
    pub fn is_at_closing_brace(&self) -> bool {
        self.path.stack.frame.running() == self.exit
    }

    /// Takes some lanes off the running path.
    pub fn split_off(&mut self, path: Path) {
        self.path.lanes &= !path.lanes;
        self.others.push(path);
        self.follow_path();
    }

    /// Ends the turn, and gives its work.
    #[inline]
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.registers.work)
    }

    #[inline]
    pub fn is_overdue(&self) -> bool {
        self.work + self.registers.work > TURN_WORK
    }

    /// Joins the paths that have met, and chooses the next to run. Says whether there is one.
    #[inline]
    pub fn choose_path(&mut self) -> bool {
        if self.others.is_empty() {
            self.work += cost::WARP_INSTRUCTION;
            self.follow_only_path();
            return self.path.is_ready();
        }
        self.choose_among_paths()
    }

    fn choose_among_paths(&mut self) -> bool {
        self.work += cost::SWITCH;
        loop {
            if self.path.can_move() {
                let path = &mut self.path;
                self.others.retain(|other| {
                    let has_met = other.can_move() && other.stack == path.stack;
                    if has_met {
                        path.lanes |= other.lanes;
                        path.last_statement = path.last_statement.min(other.last_statement);
                    }
                    !has_met
                });
            }
            let ready = self.others.iter().enumerate().filter(|(_, other)| other.is_ready());
            match ready.min_by(|(_, a), (_, b)| self.compare(a, b)) {
                Some((index, best)) if !self.path.is_ready() || self.compare(best, &self.path).is_lt() => {
                    self.switch_to(index);
                }
                _ => {
                    self.follow_path();
                    return self.path.is_ready();
                }
            }
        }
    }

    /// Lanes that are about to return go first, so that the others need not spare their registers.
    fn compare(&self, a: &Path, b: &Path) -> std::cmp::Ordering {
        let stays = |path: &Path| !path.stack.callers.is_empty() || path.stack.frame.next != self.exit;
        stays(a).cmp(&stays(b)).then_with(|| a.stack.compare_progress(&b.stack))
    }

    pub fn switch_to(&mut self, index: usize) {
        std::mem::swap(&mut self.path, &mut self.others[index]);
        if self.others[index].lanes == 0 {
            self.others.swap_remove(index);
        }
        self.has_polled = false;
        self.follow_path();
    }

    #[inline]
    fn follow_only_path(&mut self) {
        self.meets_at = usize::MAX;
        self.registers.active = self.path.lanes;
        self.registers.guarded = 0;
    }

    /// Lets the running path write the temporaries of its frame freely, if the other paths there are between statements.
    pub fn guard_only_variables(&mut self, routine: &Routine) {
        let own = &self.path.stack;
        let guarded_by = |other: &Path| {
            let frame = &other.stack.frame;
            let is_between_statements = other.can_move()
                && frame.routine == own.frame.routine
                && other.stack.callers == own.callers
                && matches!(routine.instructions[frame.next].op, Op::Step | Op::Tick);
            if is_between_statements { frame.base + routine.locals.len() } else { frame.top }
        };
        self.registers.guarded = self.others.iter().map(guarded_by).max().unwrap_or(0);
    }

    fn follow_path(&mut self) {
        let stack = &self.path.stack;
        let is_ahead = |other: &&Path| {
            let theirs = &other.stack;
            other.can_move() && theirs.callers.get(..stack.callers.len()) == Some(&stack.callers[..])
        };
        // A path inside a call is met at the instruction after that call.
        let place =
            |other: &Path| other.stack.callers.get(stack.callers.len()).unwrap_or(&other.stack.frame).next;
        let ahead = self.others.iter().filter(is_ahead).map(place).filter(|&next| next > stack.frame.next);
        self.meets_at = ahead.min().unwrap_or(usize::MAX);
        self.registers.active = self.path.lanes;
        self.registers.guarded = self.others.iter().map(|other| other.stack.frame.top).max().unwrap_or(0);
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.path).chain(&self.others).filter(|path| path.lanes != 0)
    }

    /// Makes every path in this state ready.
    #[inline]
    pub fn wake(&mut self, state: State) {
        let paths = std::iter::once(&mut self.path).chain(&mut self.others);
        paths.filter(|path| path.state == state).for_each(|path| path.state = State::Ready);
    }

    /// Makes these lanes ready, and leaves the rest of their paths as they are.
    pub fn wake_lanes(&mut self, lanes: u32) {
        let mut left = Vec::new();
        for path in
            std::iter::once(&mut self.path).chain(&mut self.others).filter(|path| path.lanes & lanes != 0)
        {
            if path.lanes & !lanes != 0 {
                left.push(Path { lanes: path.lanes & !lanes, ..path.clone() });
            }
            path.lanes &= lanes;
            path.state = State::Ready;
        }
        self.others.append(&mut left);
    }

    /// Room on a lane's stack.
    pub fn place_variable(&mut self, lane: usize, bytes: u64, align: u64) -> u64 {
        let offset = u64::from(self.stack_bytes[lane]).next_multiple_of(align);
        self.stack_bytes[lane] = (offset + bytes + 1).min(LANE_STACK_BYTES) as u32;
        LOCAL_ADDRESS + (self.index * LANES + lane) as u64 * LANE_STACK_BYTES + offset
    }

    /// Gives back a lane's stack from an address on.
    pub fn unplace_variable(&mut self, lane: usize, address: u64) {
        self.stack_bytes[lane] = self.stack_bytes[lane].min((address % LANE_STACK_BYTES) as u32);
    }

    pub fn running_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        lanes_in(self.path.lanes)
    }
}
