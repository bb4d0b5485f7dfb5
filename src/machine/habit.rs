//! What the instructions around two racing accesses say that the program means by them.

use super::kernel::Meeting;
use crate::language::code::{Instruction, Op, Program, Routine};
use crate::ledger::scalar::Compare;
use crate::ledger::{Habit, Span};

/// An expression is followed through this many instructions.
const MOST_DEPTH: usize = 8;

/// For accesses at two places, in either order.
pub fn of(program: &Program, spans: [Span; 2]) -> Option<Habit> {
    let [one, other] = spans;
    program.routines.iter().find_map(|routine| {
        let stores_bit_field = |span: Span| {
            routine.instructions.iter().any(|own| own.span == span && matches!(own.op, Op::Insert(..)))
        };
        if spans.into_iter().all(stores_bit_field) {
            return Some(Habit::BitField);
        }
        [(one, other), (other, one)]
            .into_iter()
            .find_map(|(load, change)| of_load(program, routine, load, change))
    })
}

fn of_load(program: &Program, routine: &Routine, load_span: Span, change_span: Span) -> Option<Habit> {
    let code = &routine.instructions;
    let load = code.iter().position(|own| own.span == load_span && matches!(own.op, Op::Load(..)))?;
    let user = final_user(code, load)?;
    let is_barrier = |own: &Instruction| {
        own.op == Op::Native
            && matches!(Meeting::named(&program.sites[own.c as usize].name), Some(Meeting::Barrier(_)))
    };
    if code[user].is_jump() {
        let target = code[user].d as usize;
        if code[user.min(target)..user.max(target)].iter().any(is_barrier) {
            return Some(Habit::Steers);
        }
    }
    let changes = |own: &Instruction| own.span == change_span && matches!(own.op, Op::Store(..) | Op::Native);
    let change = code.iter().position(changes)?;
    if code[change].op == Op::Native {
        return (change < load && code[user].op == Op::Offset).then_some(Habit::TakesTicket);
    }
    let is_same_address = code[load].d == code[change].d
        && are_alike(routine, [(load, code[load].b), (change, code[change].b)], MOST_DEPTH);
    if load > change || !is_same_address {
        return None;
    }
    if is_tested_for_equality(&code[load..change]) {
        return Some(Habit::TestThenSet);
    }
    let stored = code[change].c;
    let compares_with_stored =
        matches!(code[user].op, Op::JumpCompare(..)) && code[user].operands().any(|own| own == stored);
    (compares_with_stored && (stored as usize) < routine.locals.len()).then_some(Habit::KeepsExtreme)
}

/// The instruction that takes the result of another, at once or after some arithmetic on it.
fn final_user(code: &[Instruction], source: usize) -> Option<usize> {
    user_after(code, source, Op::is_arithmetic)
}

/// The first instruction that takes the result of another and does more than hand it on to the next.
fn user_after(code: &[Instruction], mut source: usize, hands_on: fn(Op) -> bool) -> Option<usize> {
    loop {
        let user =
            code.get(source + 1).filter(|user| user.operands().any(|operand| operand == code[source].a))?;
        source += 1;
        if !hands_on(user.op) {
            return Some(source);
        }
    }
}

/// Whether a load is the test of a loop.
pub fn is_polled(routine: &Routine, load: usize) -> bool {
    let code = &routine.instructions;
    final_user(code, load).filter(|&user| code[user].is_jump()).is_some_and(|test| {
        let goes_back =
            |(at, jump): (usize, &Instruction)| jump.is_jump() && (jump.d as usize) <= at.min(test + 1);
        code.iter().enumerate().skip(test).any(goes_back)
    })
}

/// Whether the result of the first instruction goes straight to a test that tells only whether it equals something.
fn is_tested_for_equality(code: &[Instruction]) -> bool {
    let hands_on =
        |op| matches!(op, Op::Convert(..) | Op::Resign(_) | Op::Compare(Compare::Eq | Compare::Ne, _));
    let test = user_after(code, 0, hands_on).map(|user| code[user].op);
    matches!(test, Some(Op::JumpIf(_) | Op::JumpCompare(Compare::Eq | Compare::Ne, ..)))
}

/// Whether two registers, each read by an instruction, hold the same expression of variables and constants.
fn are_alike(routine: &Routine, reads: [(usize, u32); 2], depth: usize) -> bool {
    let is_temporary =
        |register: u32| (routine.locals.len()..routine.first_constant).contains(&(register as usize));
    let [(_, one), (_, other)] = reads;
    if !is_temporary(one) || !is_temporary(other) {
        return one == other;
    }
    let code = &routine.instructions;
    let writer = |(reader, register): (usize, u32)| {
        code[..reader].iter().rposition(|earlier| earlier.a == register && earlier.writes_register())
    };
    let [Some(first), Some(second)] = reads.map(writer) else { return false };
    let operands = code[first].operands().zip(code[second].operands());
    let is_same_number =
        !matches!(code[first].op, Op::Offset | Op::Load(..)) || code[first].d == code[second].d;
    depth > 0
        && code[first].op == code[second].op
        && is_same_number
        && operands
            .into_iter()
            .all(|(one, other)| are_alike(routine, [(first, one), (second, other)], depth - 1))
}
