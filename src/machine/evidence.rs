//! What the machine can tell an observer beyond the ledger.

use std::ops::Range;

use super::host::Host;
use super::kernel::{Grid, Threads};
use super::memory::Memory;
use super::slice::AddressSlice;
use super::stack::Stack;
use crate::language::code::{Op, Program, Via};
use crate::ledger::event::{Capture, Destruction, Evidence, Holder, Position};
use crate::ledger::{BufferId, ElementKind, Ledger, Span, Tag};

pub struct Witness<'a> {
    pub program: &'a Program,
    pub ledger: &'a Ledger,
    pub memory: &'a mut Memory,
    pub host: &'a Host,
    pub grid: Option<&'a Grid>,
    pub threads: &'a Threads,
}

impl Witness<'_> {
    fn stack(&self) -> &Stack {
        self.grid.map_or(&self.host.stack, |grid| &grid.warp().path.stack)
    }

    fn bits(&self, register: u32) -> u64 {
        let index = self.stack().frame.base + register as usize;
        self.grid
            .map_or_else(|| self.host.registers[index], |grid| grid.warp().registers.get(index, grid.lane))
            .bits
    }
}

/// The variable, such as a `std::vector`, whose elements a buffer holds.
pub fn container_of(
    program: &Program,
    ledger: &Ledger,
    memory: &Memory,
    host: &Host,
    id: BufferId,
) -> Option<BufferId> {
    let globals = (0..program.globals.len()).map(|index| BufferId(index as u32));
    host.owned.iter().copied().chain(globals).find(|&variable| {
        memory[variable].storage.mark_at(0).tag.buffer() == Some(id)
            && ledger[variable].is_live()
            && ledger
                .element_of(variable)
                .is_some_and(|element| matches!(element.kind, ElementKind::Container | ElementKind::Struct))
    })
}

impl Evidence for Witness<'_> {
    fn position(&self) -> Position {
        let thread =
            |grid: &Grid| Some((self.threads.thread(grid.writer())?, grid.warp().steps.of(grid.lane)));
        Position {
            span: self.stack().span(self.program),
            step: self.host.steps.saturating_sub(1),
            thread: self.grid.and_then(thread),
        }
    }

    fn caller(&self) -> Option<Span> {
        self.stack().spans(self.program).nth(1)
    }

    fn launch(&self) -> Option<Span> {
        self.grid.and_then(|_| self.host.stack.span(self.program).written())
    }

    fn address_spans(&self) -> Vec<Span> {
        let spans = &self.ledger.declarations.spans;
        let own = self.position().span;
        let mut others = AddressSlice::of(self.program, &self.stack().frame).spans;
        others.retain(|&span| !spans.share_a_line(span, own));
        others.dedup_by(|a, b| spans.share_a_line(*a, *b));
        others
    }

    fn inclusive_bound(&self) -> Option<Span> {
        let frame = &self.stack().frame;
        AddressSlice::of(self.program, frame)
            .inclusive_bound(self.program, frame, |register| self.bits(register))
    }

    fn compares_with_literal(&self) -> bool {
        let frame = &self.stack().frame;
        let instruction = frame.instruction(self.program);
        [instruction.b, instruction.c]
            .into_iter()
            .any(|register| self.program.routines[frame.routine].holds_literal(register))
    }

    fn only_glimpses(&self) -> bool {
        matches!(self.stack().frame.instruction(self.program).op, Op::Load(_, Via::Glimpse | Via::Volatile))
    }

    fn container_of(&self, buffer: BufferId) -> Option<BufferId> {
        container_of(self.program, self.ledger, self.memory, self.host, buffer)
    }

    fn pointed_at_from(&self, buffer: BufferId) -> Vec<BufferId> {
        self.memory.pointed_at_from(buffer)
    }

    fn destruction_of_copy(&self, buffer: BufferId) -> Option<Destruction> {
        self.find_destruction(buffer)
    }

    fn holder_of(&self, buffer: BufferId) -> Option<Holder> {
        self.find_holder(buffer)
    }

    fn capture_of(&self, buffer: BufferId) -> Option<Capture> {
        self.find_capture(buffer)
    }

    fn tag_at(&self, buffer: BufferId, offset: u64) -> Tag {
        self.memory[buffer].storage.mark_at(offset).tag
    }

    fn retag(&mut self, buffer: BufferId, range: Range<u64>, change: &dyn Fn(Tag) -> Tag) {
        let (storage, usage) = self.memory.storage(buffer);
        let end = range.end.min(storage.length());
        storage.retag(range.start.min(end)..end, |mark| change(mark.tag), usage);
    }
}
