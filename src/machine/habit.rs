//! What the instructions around two racing accesses say that the program means by them.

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
        let tests_then_sets =
            tests_then_sets(routine, one, other).or_else(|| tests_then_sets(routine, other, one));
        tests_then_sets.map(|()| Habit::TestThenSet)
    })
}

/// A load is tested for equality, and a later instruction stores to the same address.
fn tests_then_sets(routine: &Routine, load_span: Span, store_span: Span) -> Option<()> {
    let code = &routine.instructions;
    let load = code.iter().position(|own| own.span == load_span && matches!(own.op, Op::Load(..)))?;
    let store = code.iter().position(|own| own.span == store_span && matches!(own.op, Op::Store(..)))?;
    let is_same_address = code[load].d == code[store].d
        && are_alike(routine, [(load, code[load].b), (store, code[store].b)], MOST_DEPTH);
    (load < store && is_same_address && is_tested_for_equality(&code[load..store])).then_some(())
}

/// Whether the result of the first instruction goes straight to a test that tells only whether it equals something.
fn is_tested_for_equality(code: &[Instruction]) -> bool {
    for (source, user) in code.iter().zip(&code[1..]) {
        match user.op {
            _ if user.operands().all(|operand| operand != source.a) => return false,
            Op::JumpIf(_) | Op::JumpCompare(Compare::Eq | Compare::Ne, ..) => return true,
            Op::Convert(..) | Op::Resign(_) | Op::Compare(Compare::Eq | Compare::Ne, _) => {}
            _ => return false,
        }
    }
    false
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
