//! Makes and ends the frames of the host's calls.

use super::{Entry, Host};
use crate::language::code::{Instruction, Program, Routine};
use crate::ledger::Value;
use crate::machine::stack::routine_at;
use crate::machine::{cost, limits};

/// The program, with each routine's registers on entry.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub program: &'a Program,
    pub entry_registers: &'a [Vec<Value>],
}

impl Host {
    pub fn has_room_for(&self, registers: usize) -> bool {
        self.stack.frame.top + registers <= limits::HOST_REGISTERS
    }

    /// Enters a routine. Its caller adds what it takes of the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn enter(&mut self, code: Code<'_>, number: usize, call: &Instruction) {
        let entry = &code.entry_registers[number];
        let caller = &self.stack.frame;
        let first = caller.base + call.d as usize;
        let given = code.program.routines[number].incoming.min(caller.top - first);
        self.registers.extend_from_slice(entry);
        for index in 0..given {
            let Value { bits, tag } = self.registers[first + index];
            self.registers[caller.top + index] = Value { bits, tag };
        }
        self.entries.push(Entry {
            first_owned: self.owned.len(),
            next_address: self.next_address,
            stack_bytes: self.stack_bytes,
            step: self.steps,
        });
        self.stack.push(number, entry.len(), caller.span_of(call));
        self.work = self.work.wrapping_add(cost::CALL + entry.len() as u64 / 4);
    }

    /// Returns from a routine whose variables have ended.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn leave(&mut self, program: &Program, result: Value) {
        let (Some(entry), Some(caller)) = (self.entries.pop(), self.stack.callers.pop()) else { return };
        self.owned.truncate(entry.first_owned);
        self.registers.truncate(caller.top);
        self.stack.frame = caller;
        self.next_address = entry.next_address;
        self.stack_bytes = entry.stack_bytes;
        self.registers[caller.base + caller.instruction(program).a as usize] = result;
    }

    /// Makes a call and gives its routine, unless that needs the whole machine.
    #[inline(never)]
    pub(super) fn enter_plainly<'a>(&mut self, code: Code<'a>, call: &Instruction) -> Option<&'a Routine> {
        let number = routine_at(code.program, self.registers[self.stack.frame.base + call.b as usize])?;
        let routine = &code.program.routines[number];
        let stack_bytes = self.stack_bytes + routine.stack_bytes;
        if stack_bytes > limits::HOST_STACK_BYTES || !self.has_room_for(code.entry_registers[number].len()) {
            return None;
        }
        self.enter(code, number, call);
        self.stack_bytes = stack_bytes;
        Some(routine)
    }

    /// Returns and gives the caller's routine, unless variables end or `main` may.
    #[inline(never)]
    pub(super) fn leave_plainly<'a>(&mut self, program: &'a Program, result: u32) -> Option<&'a Routine> {
        if self.entries.len() < 2 || self.entries.last()?.first_owned < self.owned.len() {
            return None;
        }
        let Value { bits, tag } = self.registers[self.stack.frame.base + result as usize];
        self.leave(program, Value { bits, tag });
        Some(&program.routines[self.stack.frame.routine])
    }
}
