//! What the machine can tell an observer of C++ objects: who holds a pointer, and by what right.

use super::evidence::Witness;
use super::memory::stored_pointers;
use crate::language::types::Type;
use crate::ledger::event::{Capture, Destruction, Holder};
use crate::ledger::{BufferId, ElementKind};

/// How many of the newest variables and allocations are searched for an object's twin, and how much of each.
const SEARCHED_BUFFERS: usize = 64;
const SEARCHED_BYTES: u64 = 1 << 12;

impl Witness<'_> {
    /// Where, in its first `bytes`, a buffer stores a pointer into `target`.
    fn offset_of_pointer(&self, holder: BufferId, bytes: u64, target: BufferId) -> Option<u64> {
        let storage = &self.memory[holder].storage;
        let mut first = None;
        stored_pointers(storage, 0..storage.length().min(bytes), |offset, pointer| {
            first = first.or((pointer.tag.buffer() == Some(target)).then_some(offset));
        });
        first
    }

    pub(super) fn find_destruction(&self, released: BufferId) -> Option<Destruction> {
        let holds_it = |id: BufferId| self.offset_of_pointer(id, SEARCHED_BYTES, released).is_some();
        let frames = self.host.stack.frames().take(SEARCHED_BUFFERS).filter(|_| self.grid.is_none());
        let destructors = frames.filter(|frame| {
            let routine = &self.program.routines[frame.routine];
            routine.is_destructor() && !routine.span.is_built_in()
        });
        let objects =
            destructors.filter_map(|frame| Some((self.host.registers[frame.base].tag.buffer()?, frame.call)));
        let (copy, span) = objects.filter(|&(object, _)| holds_it(object)).last()?;

        let variables = self.host.owned.iter().rev().copied().take(SEARCHED_BUFFERS);
        let globals = (0..self.program.globals.len()).map(|index| BufferId(index as u32));
        let newest = self.ledger.buffers.iter().rev().map(|(id, _)| id).take(SEARCHED_BUFFERS);
        let is_survivor = |&id: &BufferId| {
            id != copy
                && self.ledger[id].is_live()
                && self.ledger.element_of(id).is_some_and(|element| element.kind == ElementKind::Struct)
                && holds_it(id)
        };
        let survivors: Vec<BufferId> = variables.chain(globals).chain(newest).filter(is_survivor).collect();
        let twin = survivors.iter().find(|&&id| self.ledger[id].element == self.ledger[copy].element);
        Some(Destruction { copy, survivor: *twin.or(survivors.first())?, span })
    }

    pub(super) fn find_holder(&self, target: BufferId) -> Option<Holder> {
        let arguments = self.grid.iter().flat_map(|grid| &grid.launch.arguments);
        let handed = arguments.filter_map(|argument| argument.tag.buffer());
        let is_in_reach = |&id: &BufferId| {
            let home = self.ledger[id].home;
            if self.grid.is_some() { !home.is_pageable() } else { !home.is_on_device() }
        };
        let others = self.ledger.buffers.iter().rev().map(|(id, _)| id).filter(is_in_reach);
        handed.chain(others).filter(|&id| self.ledger[id].is_live()).find_map(|buffer| {
            let offset = self.offset_of_pointer(buffer, u64::MAX, target)?;
            Some(Holder { buffer, offset, written: self.memory[buffer].storage.mark_at(offset).span })
        })
    }

    pub(super) fn find_capture(&self, target: BufferId) -> Option<Capture> {
        let launch = &self.grid?.launch;
        let types = &self.program.routines[launch.routine].parameter_types;
        let mut arguments = launch.arguments.iter().zip(types);
        arguments.find_map(|(argument, ty)| self.capture_in(argument.tag.buffer()?, 0, ty, target))
    }

    /// Searches the object of type `ty` at `start`, and those within it.
    fn capture_in(&self, holder: BufferId, start: u64, ty: &Type, target: BufferId) -> Option<Capture> {
        let layout = self.program.types.layout(ty)?;
        layout.members.iter().find_map(|member| {
            let offset = start + member.offset;
            if layout.is_closure && self.memory[holder].storage.mark_at(offset).tag.buffer() == Some(target) {
                if &*member.name == "this" {
                    return Some(Capture::This);
                }
                if matches!(member.ty, Type::Reference(_)) {
                    return Some(Capture::Reference(member.name.clone()));
                }
            }
            self.capture_in(holder, offset, &member.ty, target)
        })
    }
}
