//! What the instructions around a running one say of it: where its address came from, and which loops it is in.

use super::stack::Frame;
use crate::language::code::{Instruction, Op, Program, Routine};
use crate::ledger::Span;
use crate::ledger::scalar::{Arith, Compare};

/// How far back an address is followed.
const MOST_INSTRUCTIONS: usize = 400;
const MOST_LOOPS: usize = 8;

/// The jumps that close the loops around a frame's running instruction, innermost first, each with its index.
fn loop_ends<'a>(
    program: &'a Program,
    frame: &Frame,
) -> impl Iterator<Item = (usize, &'a Instruction)> + use<'a> {
    let at = frame.running();
    let later = program.routines[frame.routine].instructions.iter().enumerate().skip(at);
    later.filter(move |(_, jump)| jump.is_jump() && jump.d as usize <= at).take(MOST_LOOPS)
}

/// The registers that the tests of those loops compare.
pub fn loop_operands(program: &Program, frame: &Frame) -> Vec<[u32; 2]> {
    let tests = loop_ends(program, frame).filter(|(_, test)| matches!(test.op, Op::JumpCompare(..)));
    tests.map(|(_, test)| [test.b, test.c]).collect()
}

/// A loop around the running instruction that has no way out, and whose test holds and cannot change.
pub fn endless_loop(program: &Program, frame: &Frame, bits: impl Fn(u32) -> u64) -> Option<Span> {
    loop_ends(program, frame).find_map(|(end, test)| {
        let inside = test.d as usize..=end;
        let ends_program = |site: u32| {
            ["exit", "abort", "__assertion_failed"].contains(&&*program.sites[site as usize].name)
        };
        let is_harmless = |inner: &Instruction| match (inner.op, test.op) {
            _ if inner.is_jump() => inside.contains(&(inner.d as usize)),
            (Op::Call | Op::Return, _) => false,
            (Op::Native, _) if ends_program(inner.c) => false,
            (Op::Step | Op::Tick | Op::Within | Op::Store(..) | Op::Copy(_), _) => true,
            (_, Op::JumpIf(_)) => inner.a != test.b,
            (_, Op::JumpCompare(..)) => inner.a != test.b && inner.a != test.c,
            _ => true,
        };
        let repeats = match test.op {
            Op::JumpIf(when) => (bits(test.b) != 0) == when,
            Op::JumpCompare(op, scalar, when) => scalar.compare(op, bits(test.b), bits(test.c)) == when,
            _ => true,
        };
        let body = &program.routines[frame.routine].instructions[inside.clone()];
        let span = body.iter().rfind(|step| step.op == Op::Step)?.span;
        (repeats && body.iter().all(is_harmless)).then_some(span)
    })
}

/// Whether a statement follows an instruction for good: it lies later, outside that one's loops, and in no `else` of it.
pub fn comes_after(routine: &Routine, instruction: usize, statement: usize) -> bool {
    let Some(between) = routine.instructions.get(instruction..statement) else { return false };
    let skips_it = |other: &Instruction| other.op == Op::Jump && other.d as usize > statement;
    let loops_back = |other: &Instruction| other.is_jump() && other.d as usize <= instruction;
    !between.is_empty()
        && !between.iter().any(skips_it)
        && !routine.instructions[statement..].iter().any(loops_back)
}

/// What went into the address that a frame's running instruction uses.
#[derive(Default)]
pub struct AddressSlice {
    /// Where it was computed, the multiplications first.
    pub spans: Vec<Span>,
    pub registers: Vec<u32>,
}

impl AddressSlice {
    pub fn of(program: &Program, frame: &Frame) -> Self {
        let access = frame.instruction(program);
        let mut wanted = match access.op {
            Op::Load(..) | Op::Store(..) | Op::Within => vec![access.b],
            Op::Copy(_) => vec![access.b, access.c],
            _ => return Self::default(),
        };
        let mut registers = wanted.clone();
        let mut steps = Vec::new();
        let earlier = &program.routines[frame.routine].instructions[..frame.running()];
        for earlier in earlier.iter().rev().take(MOST_INSTRUCTIONS) {
            let (count, multiplies) = match earlier.op {
                Op::Arith(op, _) => (2, matches!(op, Arith::Mul | Arith::Div)),
                Op::Offset => (2, false),
                Op::Index(_) => (3, true),
                Op::Move | Op::Resign(_) | Op::Convert(..) | Op::ToPointer | Op::ToInteger => (1, false),
                Op::Load(..) | Op::Call | Op::Native => (0, false),
                _ => continue,
            };
            if wanted.contains(&earlier.a) {
                let sources = &[earlier.b, earlier.c, earlier.d][..count];
                wanted.retain(|&register| register != earlier.a);
                wanted.extend(sources);
                registers.extend(sources);
                steps.extend(earlier.span.written().map(|span| (!multiplies, span)));
            }
        }
        steps.sort_by_key(|&(adds, _)| adds);
        Self { spans: steps.into_iter().map(|(_, span)| span).collect(), registers }
    }

    /// A test in this function that lets one of the address's variables equal its bound, as it now does.
    pub fn inclusive_bound(
        &self,
        program: &Program,
        frame: &Frame,
        bits: impl Fn(u32) -> u64,
    ) -> Option<Span> {
        let routine = &program.routines[frame.routine];
        let is_variable = |register: u32| (register as usize) < routine.locals.len();
        // A temporary has long been overwritten, so a bound such as `n - 1` is not judged.
        let is_lasting = |register: u32| is_variable(register) || register as usize >= routine.first_constant;
        let tests = routine.instructions.iter().enumerate().filter(|&(index, test)| match test.op {
            Op::JumpCompare(op @ (Compare::Le | Compare::Gt), _, when) => {
                let jumps_on_equal = (op == Compare::Le) == when;
                let [target, access] = [test.d as usize, frame.running()];
                let leads_to_access =
                    if jumps_on_equal { target <= access } else { index < access && access < target };
                leads_to_access
                    && bits(test.c) != 0
                    && is_variable(test.b)
                    && self.registers.contains(&test.b)
                    && is_lasting(test.c)
                    && bits(test.b) == bits(test.c)
            }
            _ => false,
        });
        tests
            .min_by_key(|(index, _)| index.abs_diff(frame.running()))
            .and_then(|(_, test)| test.span.written())
    }
}

/// Where the address of the store at a place was computed.
pub fn spans_behind_store(program: &Program, span: Span) -> Vec<Span> {
    let is_it = |instruction: &Instruction| {
        instruction.span == span && matches!(instruction.op, Op::Store(..) | Op::Copy(_))
    };
    let mut routines = program.routines.iter().enumerate();
    let frame = routines.find_map(|(routine, code)| {
        Some(Frame { routine, next: code.instructions.iter().position(is_it)? + 1, ..Frame::default() })
    });
    frame.map(|frame| AddressSlice::of(program, &frame).spans).unwrap_or_default()
}
