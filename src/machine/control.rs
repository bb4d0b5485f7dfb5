//! Counting statements and work: for the timeline, for pausing at a goal, for limits, rests and cancellation.

use std::rc::Rc;

use super::driver::Driver;
use super::kernel::Budget;
use super::{Halt, Machine, Result, cost, limits, slice};
use crate::language::Problem;
use crate::ledger::{LANES, SourceLine, Span, ThreadId};
use crate::memory::size::{self, count};

/// Host statements, and a kernel's work, between two looks at the limits and at cancellation.
const POLL_STEPS: u64 = 1 << 13;
const POLL_WORK: u64 = 1 << 17;
/// The work between two rests, which bounds how long a step back takes.
const REST_WORK: u64 = 8_000_000;
/// A timeline lists this many statements.
const LISTED: usize = 20_000;

/// Where the machine pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    HostStep(u64),
    /// Past the thread's last step, it pauses as the thread ends.
    Thread(ThreadId, u64),
    /// The first host statement on a line that comes after a step.
    Line {
        line: SourceLine,
        after: u64,
    },
}

/// A statement that has begun.
#[derive(Clone, Copy)]
pub struct Statement {
    pub span: Span,
    /// How many calls deep it is; 1 in `main` or in the kernel itself.
    pub depth: u32,
}

/// The two numbers that the test of a loop compares. One that is neither a variable nor a constant reads as 0.
#[derive(Clone, Copy)]
pub struct LoopTest {
    pub left: u64,
    pub right: u64,
}

/// A run that is being repeated.
#[derive(Clone, Copy)]
struct Replay {
    goal: Goal,
    /// How many statements the host began the first time.
    steps: u64,
}

#[derive(Clone)]
pub struct Control {
    replay: Option<Replay>,
    has_reached_goal: bool,
    /// The host's first statements or, in a replay, those of the goal's thread.
    timeline: Rc<Vec<Statement>>,
    /// These count work.
    limit: u64,
    next_poll: u64,
    next_rest: u64,
    next_loop_check: u64,
}

impl Control {
    pub fn new(max_steps: Option<u64>) -> Self {
        let limit = max_steps.unwrap_or(limits::STEPS).saturating_mul(cost::STEP);
        Self {
            replay: None,
            has_reached_goal: false,
            timeline: Rc::default(),
            limit,
            next_poll: 0,
            next_rest: REST_WORK,
            next_loop_check: limit / 100,
        }
    }

    fn list(&mut self, span: Span, depth: usize) -> bool {
        let has_room = self.timeline.len() < LISTED;
        if has_room {
            Rc::make_mut(&mut self.timeline).push(Statement { span, depth: depth as u32 });
        }
        has_room
    }
}

impl Machine {
    /// Has a checkpoint pause at a goal. The host began `steps` statements when the program first ran.
    pub fn aim(&mut self, goal: Goal, steps: u64) {
        self.control.replay = Some(Replay { goal, steps });
        self.control.timeline = Rc::default();
        self.host.next_check = 0;
    }

    /// Whether a machine at rest has yet to pass a goal.
    pub fn is_before(&self, goal: Goal) -> bool {
        match goal {
            Goal::HostStep(step) | Goal::Line { after: step, .. } => self.host.steps <= step,
            Goal::Thread(thread, step) if self.ledger.call_count == thread.call => {
                self.grid.as_ref().is_none_or(|grid| grid.is_before(thread, step))
            }
            Goal::Thread(thread, _) => self.ledger.call_count < thread.call,
        }
    }

    pub fn has_reached_goal(&self) -> bool {
        self.control.has_reached_goal
    }

    /// The first statements of the host or, after [`Machine::aim`], of the goal's thread.
    pub fn timeline(&self) -> &[Statement] {
        &self.control.timeline
    }

    /// All the work so far. It orders the moments of a run.
    #[inline]
    pub fn work(&self) -> u64 {
        self.host.work + self.device_work + self.memory.usage.work
    }

    pub(super) fn budget(&self) -> Budget {
        Budget { spent: self.work(), limit: self.control.limit }
    }

    #[inline]
    pub(super) fn charge(&mut self, work: u64) {
        match &mut self.grid {
            Some(grid) => grid.warp_mut().work += work,
            None => self.host.work += work,
        }
    }

    fn pause<T>(&mut self, has_reached_goal: bool) -> Result<T> {
        self.control.has_reached_goal = has_reached_goal;
        Halt::Paused.now()
    }

    fn is_due_to_rest(&mut self) -> bool {
        let is_due = self.work() >= self.control.next_rest;
        if is_due {
            self.control.next_rest = self.work() + REST_WORK;
        }
        is_due
    }

    /// A host statement is about to begin, and the host has reached its `next_check`.
    pub(super) fn begin_host_statement(&mut self, span: Span, driver: &mut dyn Driver) -> Result<()> {
        if self.is_due_to_rest() {
            // The statement is met again after the rest.
            self.host.stack.frame.next -= 1;
            self.host.work -= 1;
            return Halt::Rest.now();
        }
        let steps = self.host.steps;
        let next_check = match self.control.replay {
            None => {
                let is_listed = self.control.list(span, self.host.stack.callers.len());
                if is_listed { steps + 1 } else { u64::MAX }
            }
            Some(Replay { goal, steps: all }) => {
                let wanted = match goal {
                    Goal::HostStep(step) => step,
                    Goal::Line { line, after } if steps > after => {
                        steps + u64::from(self.ledger.line(span) != line)
                    }
                    Goal::Line { after, .. } => after.saturating_add(1),
                    Goal::Thread(thread, _) if self.ledger.call_count > thread.call => {
                        return self.pause(false);
                    }
                    Goal::Thread(..) => u64::MAX,
                };
                // The last statement may never end, unless the goal is inside it.
                let last = if matches!(goal, Goal::Thread(..)) { all } else { all.saturating_sub(1) };
                if steps >= wanted.min(last) {
                    return self.pause(steps >= wanted);
                }
                wanted.min(last)
            }
        };
        self.host.next_check = next_check.min(steps + POLL_STEPS);
        self.host.steps += 1;
        self.check_limits_now_and_then(driver)
    }

    fn check_limits_now_and_then(&mut self, driver: &mut dyn Driver) -> Result<()> {
        if self.work() < self.control.next_poll { Ok(()) } else { self.poll(driver) }
    }

    /// After host work that may have been much, has the next statement look at the limits.
    #[inline]
    pub(super) fn check_work(&mut self) -> Result<()> {
        if self.work() >= self.control.next_poll {
            self.host.next_check = 0;
            return self.check_memory();
        }
        Ok(())
    }

    /// Between two turns of warps.
    pub(super) fn check_in_kernel(&mut self, driver: &mut dyn Driver) -> Result<()> {
        self.check_limits_now_and_then(driver)?;
        if self.is_due_to_rest() { Halt::Rest.now() } else { Ok(()) }
    }

    #[cold]
    pub(super) fn poll(&mut self, driver: &mut dyn Driver) -> Result<()> {
        self.control.next_poll = self.work() + POLL_WORK;
        if driver.is_cancelled() {
            return Halt::Cancelled.now();
        }
        // A replay must get as far as the first run did, which looked at the limits at other moments.
        let slack = if self.control.replay.is_some() { REST_WORK } else { 0 };
        let in_block = self.grid.as_ref().map_or(0, |grid| self.work() - grid.block.began_at);
        let shares = [
            ("One block of this kernel", in_block, 2),
            ("The host", self.host.work, 2),
            ("The program", self.work(), 1),
        ];
        for (who, spent, share) in shares {
            if spent > (self.control.limit / share).saturating_add(slack) {
                let steps = count(self.control.limit / share / cost::STEP);
                return self.past_limit(format!("{who} is past the limit of {steps} steps."));
            }
        }
        // Until then the loop may still crash, which tells more.
        if !self.on_device() && self.control.replay.is_none() && self.host.work > self.control.next_loop_check
        {
            self.control.next_loop_check = self.host.work + self.control.limit / 100;
            self.refuse_endless_loop()?;
        }
        self.check_memory()
    }

    fn check_memory(&self) -> Result<()> {
        let watched = self.grid.as_ref().map_or(0, |grid| grid.held_bytes());
        if self.memory.usage.held_bytes + watched > limits::TRACKED_BYTES {
            let limit = size::bytes(limits::TRACKED_BYTES);
            return self.past_limit(format!(
                "Tracking the bytes that the program touches takes more than the limit of {limit}."
            ));
        }
        Ok(())
    }

    /// Spares the wait for the host's limit where a loop plainly cannot end.
    fn refuse_endless_loop(&self) -> Result<()> {
        let frame = &self.host.stack.frame;
        let endless = slice::endless_loop(&self.program, frame, |register| self.register(register).bits);
        let message = "This loop would pass any limit of steps: nothing in it changes its test or leaves it.";
        endless.map_or(Ok(()), |span| Halt::Problem(Problem::new(span, message)).now())
    }

    /// The loops that are under way, on the host and in the attended GPU thread, outermost first.
    pub fn loop_tests(&self) -> Vec<LoopTest> {
        let mut tests = Vec::new();
        for view in self.frames(64) {
            let entry = &self.entry_registers[view.frame.routine];
            let value =
                |register: u32| view.locals.get(register as usize).unwrap_or(&entry[register as usize]).bits;
            let operands = slice::loop_operands(&self.program, &view.frame).into_iter().rev();
            tests.extend(operands.map(|[left, right]| LoopTest { left: value(left), right: value(right) }));
        }
        tests
    }

    /// The lane of the running warp that is the goal's thread, as a mask.
    pub(super) fn followed_lanes(&self) -> u32 {
        let (Some(Replay { goal: Goal::Thread(thread, _), .. }), Some(grid)) =
            (self.control.replay, &self.grid)
        else {
            return 0;
        };
        let is_here =
            |&(block, rank): &(u64, usize)| block == grid.block.rank && rank / LANES == grid.warp().index;
        grid.ranks_of(thread).filter(is_here).map_or(0, |(_, rank)| 1 << (rank % LANES))
    }

    /// A statement is about to begin for lanes among which is the goal's thread.
    pub(super) fn begin_followed_statement(&mut self, span: Span, followed: u32) -> Result<()> {
        let (Some(Replay { goal: Goal::Thread(_, step), .. }), Some(grid)) =
            (self.control.replay, &mut self.grid)
        else {
            return Ok(());
        };
        let warp = grid.warp_mut();
        if warp.steps.of(followed.ilog2() as usize) >= step {
            return self.pause_at_lane(followed);
        }
        warp.begin_statement();
        self.control.list(span, warp.path.stack.callers.len() + 1);
        Ok(())
    }

    pub(super) fn pause_at_lane<T>(&mut self, followed: u32) -> Result<T> {
        self.grid.iter_mut().for_each(|grid| grid.lane = followed.ilog2() as usize);
        self.pause(true)
    }

    /// About what a copy of it takes, apart from the pages that it shares.
    pub fn own_bytes(&self) -> u64 {
        let in_kernel = self.grid.as_ref().map_or(0, |grid| grid.register_bytes());
        self.memory.own_bytes()
            + size_of_val(&self.host.registers[..]) as u64
            + self.output.held_bytes()
            + in_kernel
    }
}
