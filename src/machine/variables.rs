//! The buffers of variables: how they begin and end, and what a function's parameters take with them.

use super::host::Entry;
use super::kernel::Owned;
use super::memory::{Memory, Storage};
use super::stack::Frame;
use super::{Machine, Result, cost, limits};
use crate::language::Role;
use crate::language::code::Program;
use crate::ledger::event::Orphaned;
use crate::ledger::{
    Buffer, BufferId, Home, Ledger, Name, Origin, Released, Releaser, Sort, Span, Tag, Value, VariableId,
};
use crate::memory::size::count;

/// How many of the frames that lost an allocation are kept for the picture.
const MOST_RETURNED: usize = 4;
/// A larger variable gives its bytes up when it ends.
const KEPT_BYTES: u64 = 1 << 12;
/// Dynamic shared memory has no size until a launch gives it one.
const DYNAMIC_ROOM_BYTES: u64 = 1 << 20;

/// A frame of the host or of one GPU thread, with the registers of its locals.
#[derive(Clone)]
pub struct FrameView {
    pub frame: Frame,
    pub on_device: bool,
    pub locals: Vec<Value>,
}

/// A frame as it was when its function returned, with the bytes of its variables.
#[derive(Clone)]
pub struct ReturnedFrame {
    pub view: FrameView,
    pub variables: Vec<(BufferId, Storage)>,
}

/// Global `n` is buffer `n`.
pub fn add_globals(program: &Program, ledger: &mut Ledger, memory: &mut Memory) {
    for (index, global) in program.globals.iter().enumerate() {
        let bytes = program.types.bytes(&global.ty).unwrap_or(0);
        let room = if bytes == 0 { DYNAMIC_ROOM_BYTES } else { bytes };
        let variable = VariableId(program.first_global.0 + index);
        let id = ledger.buffers.add(Buffer {
            address: memory.fresh_address(
                global.home,
                room,
                program.types.align(&global.ty).max(global.align),
            ),
            bytes,
            home: global.home,
            origin: Origin::Variable(variable),
            span: global.span,
            element: Some(ledger.variable(variable).element),
            is_read_only: global.role == Role::Text,
            is_virtual_table: global.role == Role::VirtualTable,
            ..Buffer::default()
        });
        let tag = if global.home == Home::Shared { Tag::pointer(Sort::Unwritten, id) } else { Tag::PLAIN };
        memory.renew(id, &ledger[id], tag);
        memory[id].is_in_constant_memory = global.is_in_constant_memory;
        let (storage, usage) = memory.storage(id);
        storage.write(0, &global.bytes, usage);
    }
}

impl Machine {
    pub(super) fn check_buffer_count(&self) -> Result<()> {
        if self.ledger.buffers.count() >= limits::ALLOCATIONS {
            let limit = count(limits::ALLOCATIONS as u64);
            return self
                .past_limit(format!("The program is past the limit of {limit} allocations and arrays."));
        }
        Ok(())
    }

    /// Gives a local of the running frame its buffer, or makes the one that it has unwritten again.
    pub(super) fn reserve(&mut self, local: u32, bytes: u64, align: u64) -> Result<Value> {
        let routine = &self.program.routines[self.stack().frame.routine];
        let variable = routine.variable(local as usize);
        let varies = self.program.types.bytes(&routine.locals[local as usize].ty).is_none();
        if bytes > limits::HOST_BYTES {
            return self.problem("This array's length is negative, or too large for any stack.");
        }
        let known = self.register(local).tag.buffer();
        let known_bytes = known.map_or(0, |id| self.ledger[id].bytes);
        if varies && !self.on_device() {
            self.host.stack_bytes = self.host.stack_bytes.saturating_sub(known_bytes);
            self.grow_host_stack(bytes, Some((variable, bytes)))?;
        }
        // Nothing may stop the run between here and `renew`, or the ledger would have a buffer that memory lacks.
        let id = known.map_or_else(|| self.add_variable(variable), Ok)?;
        if known.is_none() || bytes > known_bytes {
            let align = align.max(if bytes >= 64 { 64 } else { 16 });
            self.ledger[id].address = if let Some(grid) = &mut self.grid {
                let lane = grid.lane;
                grid.warp_mut().place_variable(lane, bytes, align)
            } else {
                let address = self.host.next_address.next_multiple_of(align);
                self.host.next_address = address + bytes + 1;
                address
            };
        }
        let span = self.span();
        let buffer = &mut self.ledger[id];
        buffer.bytes = bytes;
        buffer.span = span;
        buffer.released = None;
        self.memory.renew(id, buffer, Tag::new(Sort::Unset, variable.0));
        self.charge(cost::VARIABLE + bytes.min(1 << 14) / 64);
        Ok(self.ledger[id].pointer(id))
    }

    fn add_variable(&mut self, variable: VariableId) -> Result<BufferId> {
        self.check_buffer_count()?;
        let buffer = self.ledger.buffers.add_local(Buffer {
            home: if self.on_device() { Home::Local } else { Home::Stack },
            origin: Origin::Variable(variable),
            element: Some(self.ledger.variable(variable).element),
            step: self.host.steps,
            ..Buffer::default()
        });
        match &mut self.grid {
            Some(grid) => {
                let owned = Owned { lane: grid.lane, depth: grid.warp().path.stack.callers.len(), buffer };
                grid.warp_mut().owned.push(owned);
            }
            None => self.host.owned.push(buffer),
        }
        Ok(buffer)
    }

    /// A variable's block ends. It keeps its buffer, since a loop may come back to it.
    pub(super) fn retire(&mut self, variable: Value) {
        if let Some(id) = variable.tag.buffer() {
            self.ledger[id].released = Some(Released { by: Releaser::BlockEnd, span: self.span() });
            self.memory.follow(id, &self.ledger[id]);
        }
    }

    pub(super) fn release_variable(&mut self, id: BufferId, span: Span) {
        self.ledger.buffers.release_local(id, Released { by: Releaser::Return, span });
        self.memory.follow(id, &self.ledger[id]);
        if self.ledger[id].bytes > KEPT_BYTES {
            let (storage, usage) = self.memory.storage(id);
            storage.discard(usage);
        }
    }

    /// Ends the variables of threads that will not return.
    pub(super) fn release_all_lanes(&mut self) {
        let warps = self.grid.iter_mut().flat_map(|grid| &mut grid.warps);
        let owned: Vec<Owned> = warps.flat_map(|warp| warp.owned.drain(..)).collect();
        for Owned { buffer, .. } in owned {
            self.release_variable(buffer, Span::BUILT_IN);
        }
    }

    /// The host's frames and then those of the attended GPU thread, each outermost first and at most `most` deep.
    pub fn frames(&self, most: usize) -> Vec<FrameView> {
        let mut frames: Vec<_> =
            self.host.stack.frames().take(most).map(|frame| self.host_frame(frame)).collect();
        frames.reverse();
        if let Some(grid) = &self.grid {
            let warp = grid.warp();
            let own: Vec<&Frame> = warp.path.stack.frames().take(most).collect();
            frames.extend(own.into_iter().rev().map(|&frame| {
                let locals =
                    (0..self.program.routines[frame.routine].locals.len()).map(|local| frame.base + local);
                FrameView {
                    frame,
                    on_device: true,
                    locals: locals.map(|local| warp.registers.get(local, grid.lane)).collect(),
                }
            }));
        }
        frames
    }

    fn host_frame(&self, &frame: &Frame) -> FrameView {
        let locals = &self.host.registers[frame.base..][..self.program.routines[frame.routine].locals.len()];
        FrameView { frame, on_device: false, locals: locals.to_vec() }
    }

    /// A host function is about to return. Announces what it allocated that only its parameters point at.
    pub(super) fn look_for_orphans(&mut self, entry: Entry, result: Value) {
        if self.ledger.buffers.last_allocation_step().is_none_or(|step| step < entry.step) {
            return;
        }
        let view = self.host_frame(&self.host.stack.frame);
        let routine = &self.program.routines[view.frame.routine];
        let own = &self.host.owned[entry.first_owned..];
        let is_new = |id: &BufferId| {
            let buffer = &self.ledger[*id];
            buffer.allocator().is_some()
                && buffer.is_live()
                && buffer.step >= entry.step
                && result.tag.buffer() != Some(*id)
        };
        let mut orphans: Vec<(BufferId, Name)> = Vec::new();
        for (local, register) in routine.locals.iter().zip(&view.locals) {
            let is_candidate =
                local.is_parameter && local.in_memory && !self.program.types.owns_storage(&local.ty);
            let held =
                register.tag.buffer().filter(|_| is_candidate).map(|id| self.memory.pointed_at_from(id));
            orphans.extend(held.into_iter().flatten().filter(is_new).map(|id| (id, local.name.clone())));
        }
        orphans.retain(|&(id, _)| !self.is_pointed_at(id, own));
        if !orphans.is_empty() && self.returned.len() < MOST_RETURNED {
            let variables = own.iter().map(|&id| (id, self.memory[id].storage.clone())).collect();
            self.returned.push(ReturnedFrame { view, variables });
        }
        let function = routine.name.clone();
        for (buffer, parameter) in orphans {
            self.announce(&Orphaned {
                buffer,
                parameter: &parameter,
                function: &function,
                entered_at: entry.step,
            });
        }
    }

    fn is_pointed_at(&self, target: BufferId, ignored: &[BufferId]) -> bool {
        // Newest first, since whatever keeps it is likely to be recent or on the stack.
        let mut others = self.ledger.buffers.iter().rev();
        others.any(|(id, buffer)| {
            buffer.is_live()
                && id != target
                && !ignored.contains(&id)
                && self.memory.pointed_at_from(id).contains(&target)
        })
    }
}
