//! Calls and returns, on the host and on the device.

use super::host::Code;
use super::kernel::{Path, State};
use super::{Halt, Machine, Result, cost, limits};
use crate::language::Side;
use crate::language::code::Instruction;
use crate::ledger::event::{Action, Death, Overflow};
use crate::ledger::{Value, VariableId};
use crate::memory::size::count;

/// A stack that overflows with a frame this large does so for its variables, rather than for its depth.
const LARGE_FRAME_BYTES: u64 = 1 << 16;

impl Machine {
    #[inline]
    fn callee(&mut self, pointer: Value) -> Result<usize> {
        if let Some(routine) = self.routine_at(pointer) {
            return Ok(routine);
        }
        let cause = self.unresolved(pointer, Action::CallFunction)?;
        self.die(Death::SegmentationFault, cause)
    }

    fn too_deep(&self) -> Result<()> {
        let depth = count(self.stack().callers.len() as u64);
        self.past_limit(format!(
            "Calls are nested {depth} deep, which is the limit. Does this recursion end?"
        ))
    }

    pub(super) fn enter_on_host(&mut self, call: &Instruction) -> Result<()> {
        let number = self.callee(self.register(call.b))?;
        if !self.host.has_room_for(self.entry_registers[number].len()) {
            return self.too_deep();
        }
        self.host.enter(
            Code { program: &self.program, entry_registers: &self.entry_registers },
            number,
            call,
        );
        let routine = &self.program.routines[number];
        let bytes = routine.stack_bytes;
        let sizes =
            (0..routine.locals.len()).map(|local| (routine.variable(local), &routine.locals[local].ty));
        let is_large = bytes >= LARGE_FRAME_BYTES;
        let sizes = sizes
            .take_while(|_| is_large)
            .map(|(variable, ty)| (variable, self.program.types.bytes(ty).unwrap_or(0)));
        self.grow_host_stack(bytes, sizes.max_by_key(|&(_, bytes)| bytes))
    }

    /// `largest` is the largest variable among these bytes, with its size.
    pub(super) fn grow_host_stack(&mut self, bytes: u64, largest: Option<(VariableId, u64)>) -> Result<()> {
        self.host.stack_bytes += bytes;
        if self.host.stack_bytes <= limits::HOST_STACK_BYTES {
            return Ok(());
        }
        let overflow = Overflow {
            bytes: self.host.stack_bytes,
            most_bytes: limits::HOST_STACK_BYTES,
            depth: self.host.stack.callers.len() as u64,
            large_variable: largest.filter(|_| bytes >= LARGE_FRAME_BYTES),
        };
        self.die(Death::StackOverflow(overflow), None)
    }

    pub(super) fn leave_on_host(&mut self, instruction: &Instruction) -> Result<()> {
        let result = self.register(instruction.b);
        let frame = self.host.stack.frame;
        let routine = &self.program.routines[frame.routine];
        let is_main = self.host.stack.callers.len() == 1 && &*routine.name == "main";
        // The frame of `main` stays, so that the last picture shows its variables.
        let (Some(&entry), false) = (self.host.entries.last(), is_main) else {
            return Halt::Exit(result.bits as i32).now();
        };
        if routine.may_lose_allocations {
            self.look_for_orphans(entry, result);
        }
        for index in entry.first_owned..self.host.owned.len() {
            self.release_variable(self.host.owned[index], frame.span_of(instruction));
        }
        self.host.leave(&self.program, result);
        self.host.work += cost::SLOW_INSTRUCTION;
        Ok(())
    }

    pub(super) fn enter_on_device(&mut self, call: &Instruction) -> Result<()> {
        let pointer = self.register(call.b);
        let number = self.callee(pointer)?;
        let caller = self.stack().frame;
        let is_by_pointer = (call.b as usize) < self.program.routines[caller.routine].first_constant;
        if is_by_pointer && self.program.routines[number].side == Side::Host {
            let name = self.program.routines[number].name.clone();
            let cause = self.unresolved(pointer, Action::CallHostFunction(&name))?;
            return self.die(Death::SegmentationFault, cause);
        }
        let entry = &self.entry_registers[number];
        if self.stack().callers.len() >= limits::DEVICE_CALL_DEPTH
            || caller.top + entry.len() > limits::DEVICE_REGISTERS
        {
            return self.too_deep();
        }
        let Some(grid) = &mut self.grid else { return Ok(()) };
        let warp = grid.warp_mut();
        if warp.registers.uniform(caller.base + call.b as usize).is_none() {
            // Lanes that call another function make the call again, on a path of their own.
            let differs =
                |&lane: &usize| warp.registers.get(caller.base + call.b as usize, lane).bits != pointer.bits;
            let others = warp.running_lanes().filter(differs).fold(0, |mask, lane| mask | 1 << lane);
            if others != 0 {
                let mut path = Path { lanes: others, ..warp.path.clone() };
                path.stack.frame.next -= 1;
                warp.split_off(path);
            }
        }
        let routine = &self.program.routines[number];
        let first = caller.base + call.d as usize;
        let given = routine.incoming.min(caller.top - first);
        warp.registers.grow_to(caller.top + entry.len());
        for index in 0..given {
            warp.registers.copy(caller.top + index, first + index);
        }
        warp.registers.set_all_uniform(caller.top + given, &entry[given..routine.locals.len()]);
        warp.registers.set_all_uniform(caller.top + routine.first_constant, &entry[routine.first_constant..]);
        warp.path.stack.push(number, entry.len(), caller.span_of(call));
        warp.work += 2 * cost::SLOW_INSTRUCTION + entry.len() as u64 / 2;
        if warp.is_overdue() {
            warp.path.state = State::Aside;
        }
        grid.set_coordinates(routine);
        Ok(())
    }

    pub(super) fn leave_on_device(&mut self, instruction: &Instruction) {
        self.release_variables_of_lanes();
        let Some(grid) = &mut self.grid else { return };
        let warp = &mut grid.warps[grid.running];
        let frame = warp.path.stack.frame;
        let lanes = warp.path.lanes;
        if let Some(caller) = warp.path.stack.callers.pop() {
            warp.path.stack.frame = caller;
            let result = caller.base + caller.instruction(&self.program).a as usize;
            warp.registers.copy(result, frame.base + instruction.b as usize);
        } else {
            let leaver = (warp.path.last_statement, warp.first_writer + lanes.trailing_zeros());
            if warp.is_at_closing_brace() && grid.block.furthest_leaver.is_none_or(|known| known.0 < leaver.0)
            {
                grid.block.furthest_leaver = Some(leaver);
            }
            warp.live &= !lanes;
            warp.path.lanes = 0;
        }
    }

    /// Ends the variables that the running lanes have in their innermost frame.
    fn release_variables_of_lanes(&mut self) {
        let Some(warp) = self.grid.as_mut().map(|grid| grid.warp_mut()).filter(|warp| !warp.owned.is_empty())
        else {
            return;
        };
        let span = warp.path.stack.span(&self.program);
        let lanes = warp.path.lanes;
        let depth = warp.path.stack.callers.len();
        let ended: Vec<_> =
            warp.owned.extract_if(.., |owned| owned.depth == depth && lanes >> owned.lane & 1 == 1).collect();
        for owned in &ended {
            warp.unplace_variable(owned.lane, self.ledger[owned.buffer].address);
        }
        for owned in ended {
            self.release_variable(owned.buffer, span);
        }
    }
}
