//! A warp's instruction loop, for instructions in which nothing unusual happens to any lane.

use super::lane_memory::LaneMemory;
use super::warp::Warp;
use crate::language::code::{Instruction, Op, Routine};
use crate::language::shortcut::{Shortcut, match_shortcut};
use crate::ledger::Provenance;
use crate::ledger::scalar::{Arith, Scalar};
use crate::machine::lanes::compute::{self, Placed};
use crate::machine::{cost, plain};

/// Runs the warp's path. Gives the first instruction that needs the whole machine, not yet carried out, or `None`
/// when it is time to choose a path. A statement of the `followed` lanes is such an instruction.
pub fn run<'a>(
    routine: &'a Routine,
    warp: &mut Warp,
    memory: &mut LaneMemory<'_>,
    provenance: &Provenance,
    followed: u32,
) -> Option<&'a Instruction> {
    if !warp.others.is_empty() {
        warp.guard_only_variables(routine);
    }
    let base = warp.path.stack.frame.base;
    let instructions = &routine.instructions[..warp.meets_at.min(routine.instructions.len())];
    let mut next = warp.path.stack.frame.next;
    while let Some(instruction) = instructions.get(next) {
        next += 1;
        warp.path.stack.frame.next = next;
        warp.work += cost::WARP_INSTRUCTION;
        let at = Placed { instruction, base };
        let registers = &mut warp.registers;
        macro_rules! arithmetic {
            ($op:expr) => {
                compute::arithmetic(registers, $op, at)
            };
        }
        let is_done = match_shortcut!(instruction.shortcut, arithmetic, {
            Shortcut::Step if followed & warp.path.lanes != 0 => false,
            Shortcut::Step => {
                warp.begin_statement();
                true
            }
            Shortcut::Move => {
                registers.copy(at.a(), at.b());
                true
            }
            Shortcut::Offset => compute::offset(registers, at, #[cfg_attr(not(debug_assertions), inline(always))] |pointer, index| {
                memory.scratch.moves.moved(pointer, index, instruction.d, memory.memory, provenance)
            })
            .is_some(),
            _ => match instruction.op {
                Op::Tick => true,
                Op::Forget => {
                    registers.set_uniform(at.a(), plain::unset(routine, instruction.a as usize));
                    true
                }
                Op::Within => compute::within(registers, at) == registers.active,
                Op::Load(scalar, via) => memory.load(warp, at, scalar, via).is_some(),
                Op::Store(scalar, via) => memory.store(warp, at, scalar, via).is_some(),
                Op::Copy(align) => {
                    memory.count_copy(warp, at, 1 << align);
                    false
                }
                Op::Jump | Op::JumpIf(_) | Op::JumpCompare(..) => match compute::taken(registers, at) {
                    Some(taken) if warp.branch(taken, instruction.d as usize) => {
                        next = warp.path.stack.frame.next;
                        true
                    }
                    Some(_) => return None,
                    None => false,
                },
                op => op.is_arithmetic() && compute::any_arithmetic(registers, at),
            },
        });
        if !is_done {
            return Some(instruction);
        }
    }
    None
}
