//! Whether a loop's turns can run side by side, as far as its instructions say.

use std::collections::{BTreeMap, BTreeSet};

use crate::language::code::{Instruction, Op, Routine};
use crate::language::shortcut::{self, Shortcut};
use crate::ledger::scalar::{Arith, Scalar};
use crate::machine::cost;

/// A longer turn runs by itself.
const MOST_INSTRUCTIONS: usize = 200;

/// What an instruction is to a batch.
#[derive(Clone, Copy)]
pub enum Role {
    /// It needs nothing from the turn before.
    Independent,
    /// It gives a register a new value from its old one, as `sum += x` does, and so goes turn by turn.
    Accumulates,
    /// A jump. The batch ends before the first turn that goes the other way.
    Jump { is_taken: bool },
}

/// A register that rises by the same amount in each turn.
pub struct Counter {
    pub register: u32,
    /// The amount is what this register holds, times `scale`.
    pub step: u32,
    pub scale: u32,
    pub scalar: Scalar,
}

/// One turn of a loop, on the way that passes over every `if` in it.
#[derive(Default)]
pub struct Plan {
    pub way: Vec<(Instruction, Role)>,
    /// The registers that it reads and never writes.
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
    pub counters: Vec<Counter>,
    /// What each turn adds to the host's counts.
    pub steps: u64,
    pub ticks: u64,
    pub work: u64,
}

fn written_by(instruction: &Instruction) -> Option<u32> {
    instruction.writes_register().then_some(instruction.a)
}

impl Plan {
    /// For the loop that the jump at `end` closes.
    pub fn of(routine: &Routine, end: usize) -> Option<Self> {
        let mut plan = Self::default();
        plan.find_way(routine, end)?;
        plan.sort_registers()?;
        Some(plan)
    }

    fn find_way(&mut self, routine: &Routine, end: usize) -> Option<()> {
        let start = routine.instructions[end].d as usize;
        let mut next = start;
        while next <= end {
            let single = routine.instructions[next];
            let single = Instruction { shortcut: shortcut::of_one(single.op), ..single };
            let is_last = next == end;
            next += 1;
            self.work += 1;
            match single.op {
                Op::Step => self.steps += 1,
                Op::Tick => self.ticks += 1,
                _ if single.is_jump() => {
                    let skips_ahead = (next..=end).contains(&(single.d as usize));
                    next = if skips_ahead { single.d as usize } else { next };
                    self.way.push((single, Role::Jump { is_taken: skips_ahead || is_last }));
                }
                Op::Move | Op::Offset | Op::Within | Op::Load(..) | Op::Store(..) | Op::Forget => {
                    self.way.push((single, Role::Independent));
                }
                op if op.is_arithmetic() => {
                    self.work += if single.shortcut == Shortcut::None { cost::RARE_OPERATION } else { 0 };
                    self.way.push((single, Role::Independent));
                }
                _ => return None,
            }
            if self.way.len() > MOST_INSTRUCTIONS {
                return None;
            }
        }
        Some(())
    }

    /// Each register that carries a value from one turn to the next must be a counter or an accumulator.
    fn sort_registers(&mut self) -> Option<()> {
        let mut writes = BTreeMap::<u32, usize>::new();
        for register in self.way.iter().filter_map(|(instruction, _)| written_by(instruction)) {
            *writes.entry(register).or_default() += 1;
        }
        let is_input = |register: u32| !writes.contains_key(&register);
        let counters = self.way.iter().filter_map(|(instruction, _)| counter(instruction));
        self.counters =
            counters.filter(|counter| writes[&counter.register] == 1 && is_input(counter.step)).collect();
        let mut inputs = BTreeSet::new();
        let mut known: BTreeSet<u32> = self.counters.iter().map(|counter| counter.register).collect();
        for (instruction, role) in &mut self.way {
            for register in instruction.operands() {
                if is_input(register) {
                    inputs.insert(register);
                } else if !known.contains(&register) {
                    let accumulates =
                        instruction.op.is_arithmetic() && instruction.a == register && writes[&register] == 1;
                    *role = accumulates.then_some(Role::Accumulates)?;
                }
            }
            known.extend(written_by(instruction));
        }
        self.inputs = inputs.into_iter().collect();
        self.outputs = writes.into_keys().collect();
        Some(())
    }
}

fn counter(instruction: &Instruction) -> Option<Counter> {
    let (scalar, scale) = match instruction.op {
        Op::Arith(Arith::Add, scalar) if !scalar.is_float() => (scalar, 1),
        Op::Offset => (Scalar::U64, instruction.d),
        _ => return None,
    };
    (instruction.a == instruction.b).then_some(Counter {
        register: instruction.a,
        step: instruction.c,
        scale,
        scalar,
    })
}
