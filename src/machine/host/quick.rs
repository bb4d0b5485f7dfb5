//! The host's instruction loop, for instructions that need only its frames and plainly right memory.

use super::{Code, Host, POLL_TICKS, batch};
use crate::language::code::{Instruction, Op};
use crate::language::shortcut::{Shortcut, match_shortcut};
use crate::ledger::scalar::{Arith, Scalar};
use crate::ledger::{Sort, Tag, Value};
use crate::machine::memory::{Manner, Mark, Memory};
use crate::machine::{cost, plain};

/// Runs until an instruction that needs the whole machine, and gives that instruction, not yet carried out.
#[inline]
pub fn run<'a>(code: Code<'a>, host: &mut Host, memory: &mut Memory) -> &'a Instruction {
    loop {
        match run_singly(code, host, memory) {
            Stop::At(instruction) => return instruction,
            Stop::LoopTurned { end } => {
                batch::run(&code.program.routines[host.stack.frame.routine], end, host, memory);
            }
        }
    }
}

enum Stop<'a> {
    At(&'a Instruction),
    /// The jump at `end` has gone back, and it is time to see whether its loop can run in batches.
    LoopTurned {
        end: usize,
    },
}

#[inline(never)]
#[expect(clippy::too_many_lines, reason = "one loop keeps its state in the processor's registers")]
fn run_singly<'a>(code: Code<'a>, host: &mut Host, memory: &mut Memory) -> Stop<'a> {
    let mut routine = &code.program.routines[host.stack.frame.routine];
    let mut instructions = &routine.instructions[..];
    let mut registers = &mut host.registers[host.stack.frame.base..];
    let mut next = host.stack.frame.next;
    // A taken jump adds the instructions since the last one.
    host.work = host.work.wrapping_sub(next as u64);
    let mut instruction;
    let stop = loop {
        macro_rules! fetch {
            () => {{
                instruction = &instructions[next];
                next += 1;
            }};
        }
        macro_rules! operand {
            ($field:ident) => {
                registers[instruction.$field as usize]
            };
        }
        macro_rules! set {
            ($value:expr) => {{
                let Some(value) = $value else { break Stop::At(instruction) };
                operand!(a) = value;
                value
            }};
        }
        macro_rules! evaluate {
            ($op:expr) => {{
                let count = $op.operand_count();
                let c = if count > 1 { operand!(c) } else { Value::ZERO };
                let d = if count > 2 { operand!(d) } else { Value::ZERO };
                set!(plain::evaluate($op, [operand!(b), c, d], false))
            }};
        }
        macro_rules! compute {
            ($op:expr) => {
                _ = evaluate!($op)
            };
        }
        // After a jump or a store, a statement most likely begins.
        macro_rules! pass_step {
            () => {
                if instructions[next].shortcut == Shortcut::Step && host.steps < host.next_check {
                    host.steps += 1;
                    next += 1;
                }
            };
        }
        macro_rules! jump_if {
            ($tag:expr, $is_taken:expr) => {
                if $tag.at_least(Sort::Unmeasured) {
                    break Stop::At(instruction);
                } else if $is_taken {
                    host.work = host.work.wrapping_add((next as u64).wrapping_sub(instruction.d.into()));
                    let after = std::mem::replace(&mut next, instruction.d as usize);
                    if next < after && host.batches.is_due(after - 1, host.work.wrapping_add(next as u64)) {
                        break Stop::LoopTurned { end: after - 1 };
                    }
                    pass_step!();
                }
            };
        }
        macro_rules! jump_if_less {
            ($left:expr, $when:expr) => {{
                let right = operand!(c);
                jump_if!($left.tag.max(right.tag), (($left.bits as i64) < right.bits as i64) == $when)
            }};
        }
        macro_rules! count_up {
            () => {{
                let count = evaluate!(Op::Arith(Arith::Add, Scalar::I32));
                fetch!();
                jump_if_less!(count, true);
            }};
        }
        macro_rules! offset {
            () => {{
                let index = operand!(c);
                set!(
                    (index.tag == Tag::PLAIN)
                        .then(|| operand!(b).plus(index.bits.wrapping_mul(instruction.d.into())))
                )
            }};
        }
        macro_rules! load {
            ($pointer:expr, $scalar:expr) => {{
                let pointer = $pointer.plus(instruction.d.into());
                let Some((bits, tag)) = host.windows.load(memory, next, pointer, $scalar.bytes()) else {
                    break Stop::At(instruction);
                };
                let Some(tag) = plain::loaded(tag, $scalar) else { break Stop::At(instruction) };
                operand!(a) = Value { bits: $scalar.wrap(bits), tag };
            }};
        }
        macro_rules! store {
            ($pointer:expr, $bytes:expr) => {{
                let pointer = $pointer.plus(instruction.d.into());
                let Value { bits, tag } = operand!(c);
                let span = host.stack.frame.span_of(instruction);
                let mark = Mark { tag, span, writer: 0, clock: 0, manner: Manner::Write };
                if !host.windows.store(memory, next, pointer, $bytes, bits, mark) {
                    break Stop::At(instruction);
                }
                pass_step!();
                if instructions[next].shortcut == Shortcut::CountUp {
                    fetch!();
                    count_up!();
                }
            }};
        }
        macro_rules! after_offset {
            ($second:ident, $argument:expr) => {{
                let pointer = offset!();
                fetch!();
                $second!(pointer, $argument);
            }};
        }
        macro_rules! change_frame {
            ($change:expr) => {{
                host.stack.frame.next = next;
                let Some(entered) = $change else { break Stop::At(instruction) };
                host.work = host.work.wrapping_add((next as u64).wrapping_sub(host.stack.frame.next as u64));
                routine = entered;
                instructions = &routine.instructions[..];
                registers = &mut host.registers[host.stack.frame.base..];
                next = host.stack.frame.next;
                pass_step!();
            }};
        }
        fetch!();
        match_shortcut!(instruction.shortcut, compute, {
            Shortcut::Step if host.steps < host.next_check => host.steps += 1,
            Shortcut::Step => break Stop::At(instruction),
            Shortcut::Move => operand!(a) = Value { bits: operand!(b).bits, tag: operand!(b).tag },
            Shortcut::Offset => _ = offset!(),
            Shortcut::LoadF32At => after_offset!(load, Scalar::F32),
            Shortcut::LoadI32At => after_offset!(load, Scalar::I32),
            Shortcut::LoadF64At => after_offset!(load, Scalar::F64),
            Shortcut::Store4At => after_offset!(store, 4),
            Shortcut::Store8At => after_offset!(store, 8),
            Shortcut::JumpIfLess => jump_if_less!(operand!(b), true),
            Shortcut::JumpUnlessLess => jump_if_less!(operand!(b), false),
            Shortcut::CountUp => count_up!(),
            Shortcut::None => match instruction.op {
                Op::Tick => {
                    host.ticks += 1;
                    if host.ticks.is_multiple_of(POLL_TICKS) {
                        break Stop::At(instruction);
                    }
                }
                Op::Within if operand!(b).bits < operand!(c).bits => {}
                Op::Load(scalar, _) => load!(operand!(b), scalar),
                Op::Store(scalar, _) => store!(operand!(b), scalar.bytes()),
                Op::Jump => jump_if!(Tag::PLAIN, true),
                Op::JumpIf(when) => jump_if!(operand!(b).tag, (operand!(b).bits != 0) == when),
                Op::JumpCompare(op, scalar, when) => {
                    let [left, right] = [operand!(b), operand!(c)];
                    jump_if!(left.tag.max(right.tag), scalar.compare(op, left.bits, right.bits) == when);
                }
                Op::Call => change_frame!(host.enter_plainly(code, instruction)),
                Op::Return => change_frame!(host.leave_plainly(code.program, instruction.b)),
                Op::Forget => operand!(a) = plain::unset(routine, instruction.a as usize),
                op if op.is_arithmetic() => {
                    set!(evaluate_any(op, instruction, registers));
                    host.work = host.work.wrapping_add(cost::RARE_OPERATION);
                }
                _ => break Stop::At(instruction),
            },
        });
    };
    host.windows.close_all(memory);
    host.stack.frame.next = next;
    host.work = host.work.wrapping_add(next as u64);
    stop
}

#[inline(never)]
fn evaluate_any(op: Op, instruction: &Instruction, registers: &[Value]) -> Option<Value> {
    let mut operands = [Value::ZERO; 3];
    for (operand, register) in operands.iter_mut().zip(instruction.operands()) {
        *operand = registers[register as usize];
    }
    plain::evaluate(op, operands, false)
}
