//! Call frames. They are explicit, so that lanes can wait at a barrier, a run can pause at any statement, and deep
//! recursion needs no native stack.

use std::cmp::Ordering;

use crate::language::code::{Instruction, Program};
use crate::ledger::{Span, Value};
use crate::memory::size::as_index;

/// Functions have addresses of their own, for pointers to them.
pub const FUNCTIONS_ADDRESS: u64 = 0x5500_0000_0000 - (1 << 32);

/// The routine that a function pointer names.
#[inline]
pub fn routine_at(program: &Program, pointer: Value) -> Option<usize> {
    let index = as_index(pointer.bits.wrapping_sub(FUNCTIONS_ADDRESS));
    (1..program.routines.len()).contains(&index).then_some(index)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Frame {
    pub routine: usize,
    /// The instruction after the one that is running.
    pub next: usize,
    /// Its first register, and the one after its last.
    pub base: usize,
    pub top: usize,
    /// The nearest call that the user wrote, which answers for library code.
    pub call: Span,
}

impl Frame {
    #[inline]
    pub fn running(&self) -> usize {
        self.next.saturating_sub(1)
    }

    #[inline]
    pub fn instruction<'a>(&self, program: &'a Program) -> &'a Instruction {
        &program.routines[self.routine].instructions[self.running()]
    }

    /// The place that answers for an instruction of this frame.
    #[inline]
    pub fn span_of(&self, instruction: &Instruction) -> Span {
        instruction.span.written().unwrap_or(self.call)
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Stack {
    /// The innermost frame, and those that wait for it.
    pub frame: Frame,
    pub callers: Vec<Frame>,
}

impl Stack {
    /// Innermost first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame> {
        std::iter::once(&self.frame).chain(self.callers.iter().rev())
    }

    pub fn span(&self, program: &Program) -> Span {
        self.frame.span_of(self.frame.instruction(program))
    }

    /// The user's own place in each frame that has one, innermost first.
    pub fn spans<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = Span> + 'a {
        self.frames().filter_map(|frame| frame.instruction(program).span.written())
    }

    /// Enters a routine that has this many registers.
    #[inline]
    pub fn push(&mut self, routine: usize, registers: usize, call: Span) {
        let base = self.frame.top;
        let frame = Frame { routine, next: 0, base, top: base + registers, call };
        self.callers.push(std::mem::replace(&mut self.frame, frame));
    }

    /// Orders two places in one kernel by how far through it they are.
    pub fn compare_progress(&self, other: &Self) -> Ordering {
        // A call that is under way lies between its instruction and the next.
        fn key(stack: &Stack) -> impl Iterator<Item = usize> + '_ {
            stack.callers.iter().map(|caller| 2 * caller.next - 1).chain([2 * stack.frame.next])
        }
        key(self).cmp(key(other))
    }
}
