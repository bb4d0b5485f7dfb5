//! Runs 32 turns of a host loop side by side, as if they were the lanes of a warp.
//!
//! A batch changes nothing until it is sure to give what its turns would give one by one, down to marks, steps and
//! work. Whatever is unusual ends it, and is then met by a single turn. So no result depends on what ran in batches.

mod accesses;
mod plan;

use std::collections::HashMap;
use std::rc::Rc;

use super::{Host, POLL_TICKS};
use crate::language::code::{Instruction, Op, Routine};
use crate::language::shortcut::{Shortcut, match_shortcut};
use crate::ledger::scalar::{Arith, Scalar};
use crate::ledger::{LANES, Value};
use crate::machine::lanes::compute::{self, Placed};
use crate::machine::lanes::{Ramp, Registers, Slope};
use crate::machine::memory::Memory;
use crate::machine::plain;
use crate::machine::stack::Frame;
use accesses::Accesses;
use plan::{Plan, Role};

/// The work between two tries, after the first that gains nothing and at most.
const LEAST_WAIT: u64 = 1 << 8;
const MOST_WAIT: u64 = 1 << 14;
/// Loops wait apart as far as the low bits of their last instructions differ.
const WAITS: usize = 32;

/// When a loop is next tried, in the host's work.
#[derive(Clone, Copy, Default)]
struct Wait {
    until: u64,
    length: u64,
}

#[derive(Clone, Default)]
pub struct Batches {
    waits: [Wait; WAITS],
    /// By routine, and by the jump that closes the loop.
    plans: HashMap<(usize, usize), Option<Rc<Plan>>>,
    registers: Registers,
    accesses: Accesses,
}

impl Batches {
    /// Whether it is time to try the loop that the jump at `end` closes.
    #[inline]
    pub fn is_due(&self, end: usize, work: u64) -> bool {
        work >= self.waits[end % WAITS].until
    }
}

/// Runs as many turns as it can of the loop that the jump at `end` closes. The host is at that loop's start.
#[inline(never)]
pub fn run(routine: &Routine, end: usize, host: &mut Host, memory: &mut Memory) {
    let known = host.batches.plans.entry((host.stack.frame.routine, end));
    let plan = known.or_insert_with(|| Plan::of(routine, end).map(Rc::new)).clone();
    let turns = plan.map_or(0, |plan| run_batches(routine, &plan, host, memory));
    let wait = &mut host.batches.waits[end % WAITS];
    wait.length = if turns >= LANES / 2 { 0 } else { (2 * wait.length).clamp(LEAST_WAIT, MOST_WAIT) };
    wait.until = host.work + wait.length;
}

/// Gives the number of turns that ran.
fn run_batches(routine: &Routine, plan: &Plan, host: &mut Host, memory: &mut Memory) -> usize {
    let frame = host.stack.frame;
    let own = &mut host.registers[frame.base..frame.top];
    let Batches { registers, accesses, .. } = &mut host.batches;
    let last_register = plan.inputs.iter().chain(&plan.outputs).max();
    registers.grow_to(last_register.map_or(0, |&last| last as usize + 1));
    for &input in &plan.inputs {
        registers.set_uniform(input as usize, own[input as usize]);
    }
    let mut all = 0;
    loop {
        // The host must still come to the statement, or the turn, at which it looks at its goal and its limits.
        let by_steps = host.next_check.saturating_sub(host.steps).checked_div(plan.steps);
        let by_ticks = (POLL_TICKS - 1 - host.ticks % POLL_TICKS).checked_div(plan.ticks);
        let most = by_steps.into_iter().chain(by_ticks).fold(LANES as u64, u64::min);
        let mut batch = Batch { routine, frame, own, registers, accesses, memory };
        let Some(turns) = batch.attempt(plan, most as usize) else { return all };
        accesses.commit(memory, turns);
        for &output in &plan.outputs {
            own[output as usize] = registers.get(output as usize, turns - 1);
        }
        host.steps += plan.steps * turns as u64;
        host.ticks += plan.ticks * turns as u64;
        host.work += plan.work * turns as u64;
        all += turns;
        if turns < LANES {
            return all;
        }
    }
}

struct Batch<'a> {
    routine: &'a Routine,
    frame: Frame,
    /// The frame's registers, before the first turn.
    own: &'a [Value],
    registers: &'a mut Registers,
    accesses: &'a mut Accesses,
    memory: &'a Memory,
}

impl Batch<'_> {
    /// Works out up to `most` turns. Gives how many of them are good, if any is.
    fn attempt(&mut self, plan: &Plan, most: usize) -> Option<usize> {
        self.registers.active = u32::MAX;
        self.keep_only(((1u64 << most) - 1) as u32)?;
        self.accesses.clear();
        for counter in &plan.counters {
            let first = self.own[counter.register as usize];
            let step = Some(self.own[counter.step as usize]).filter(|step| step.tag <= first.tag)?;
            let slope = Slope::in_one_row(u32::try_from(step.bits).ok()?.checked_mul(counter.scale)?)?;
            let ramp = Ramp::new(first.bits, slope).within(counter.scalar)?;
            self.registers.set_ramp(counter.register as usize, ramp, first.tag);
        }
        for (instruction, role) in &plan.way {
            let at = Placed { instruction, base: 0 };
            match *role {
                Role::Independent => self.carry_out(at)?,
                Role::Accumulates => self.accumulate(instruction)?,
                Role::Jump { is_taken } => {
                    let taken = compute::taken(self.registers, at)?;
                    self.keep_only(if is_taken { taken } else { !taken })?;
                }
            }
        }
        Some(self.registers.active.trailing_ones() as usize)
    }

    /// Ends the batch before the first turn that is not in a mask.
    fn keep_only(&mut self, good: u32) -> Option<()> {
        self.registers.active &= good & !good.wrapping_add(1);
        (self.registers.active != 0).then_some(())
    }

    fn carry_out(&mut self, at: Placed<'_>) -> Option<()> {
        let registers = &mut *self.registers;
        let instruction = at.instruction;
        macro_rules! arithmetic {
            ($op:expr) => {
                compute::arithmetic(registers, $op, at).then_some(())?
            };
        }
        match_shortcut!(instruction.shortcut, arithmetic, {
            _ => match instruction.op {
                Op::Move => registers.copy(at.a(), at.b()),
                Op::Offset => compute::offset(registers, at, |_, _| None)?,
                Op::Forget => registers.set_uniform(at.a(), plain::unset(self.routine, instruction.a as usize)),
                Op::Within => {
                    let within = compute::within(registers, at);
                    self.keep_only(within)?;
                }
                Op::Load(scalar, _) => self.accesses.load(self.memory, registers, at, scalar)?,
                Op::Store(scalar, _) => {
                    self.accesses.store(self.memory, registers, at, scalar, self.frame.span_of(instruction))?;
                }
                _ => compute::any_arithmetic(registers, at).then_some(())?,
            },
        });
        Some(())
    }

    fn accumulate(&mut self, instruction: &Instruction) -> Option<()> {
        macro_rules! fold {
            ($op:expr) => {
                self.fold($op, instruction)
            };
        }
        match_shortcut!(instruction.shortcut, fold, { _ => fold!(instruction.op) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold(&mut self, op: Op, instruction: &Instruction) -> Option<()> {
        let total = instruction.a as usize;
        let Value { mut bits, tag } = self.own[total];
        self.registers.set_uniform(total, self.own[total]);
        let operands = Placed { instruction, base: 0 }.operands(op);
        let [b, c, d] = operands.map(|operand| self.registers.tag(operand));
        // Every turn must find the same tag.
        plain::tag(op, [b?, c?, d?]).filter(|&result| result == tag)?;
        for operand in operands {
            self.registers.spread(operand);
        }
        let [b, c, d] = operands.map(|operand| (operand == total, self.registers.lanes(operand)));
        let mut results = [0; LANES];
        let mut unusual = 0;
        for (turn, result) in results.iter_mut().enumerate() {
            let pick = |(is_total, lanes): (bool, &[u64; LANES])| if is_total { bits } else { lanes[turn] };
            let (next, is_unusual) = plain::bits(op, [pick(b), pick(c), pick(d)], false);
            unusual |= u32::from(is_unusual) << turn;
            bits = next;
            *result = next;
        }
        self.registers.set_lanes(total, &results, tag);
        self.keep_only(!unusual)
    }
}
