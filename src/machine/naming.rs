//! Gives a buffer that a helper function made the name of the caller's pointer to it.

use super::{Frame, Machine};
use crate::ledger::{Allocator, BufferId, Name, Origin};

const MOST_WAITING: usize = 32;
/// In deeper calls, as in a recursion, a buffer keeps its first name.
const DEEPEST: usize = 8;
/// A caller that has no pointer to a buffer after this many looks has put it elsewhere.
const MOST_LOOKS: u32 = 8;

/// The buffers that are still named after a variable of a function that `main` called.
#[derive(Clone, Default)]
pub struct Naming {
    waiting: Vec<Waiting>,
    /// The host's step at the last look.
    looked_at: u64,
}

#[derive(Clone, Copy)]
struct Waiting {
    buffer: BufferId,
    /// How many callers the function has whose variable names it.
    depth: usize,
    looks: u32,
}

impl Machine {
    /// Call for each new allocation.
    pub(super) fn await_callers_name(&mut self, buffer: BufferId) {
        let depth = self.host.stack.callers.len();
        let locals = &self.program.routines[self.host.stack.frame.routine].locals;
        let is_local = |label: &str| locals.iter().any(|local| *local.name == *label);
        if !self.on_device()
            && (2..=DEEPEST).contains(&depth)
            && self.naming.waiting.len() < MOST_WAITING
            && self.ledger[buffer].allocator() != Some(Allocator::Container)
            && self.ledger.label(buffer).is_none_or(is_local)
        {
            self.naming.waiting.push(Waiting { buffer, depth, looks: 0 });
        }
    }

    /// Renames what the callers have taken over by now. It looks once for each statement.
    #[inline]
    pub(super) fn name_after_callers(&mut self) {
        if !self.naming.waiting.is_empty() && self.naming.looked_at != self.host.steps {
            self.look_for_names();
        }
    }

    fn look_for_names(&mut self) {
        self.naming.looked_at = self.host.steps;
        let mut waiting = std::mem::take(&mut self.naming.waiting);
        waiting.retain_mut(|own| {
            if let Some((depth, name)) = self.pointer_to(*own) {
                own.depth = depth;
                if let Origin::Allocation { label, .. } = &mut self.ledger.buffers[own.buffer].origin {
                    *label = Some(name);
                }
            }
            own.looks += u32::from(self.host.stack.callers.len() < own.depth);
            own.depth > 1 && own.looks < MOST_LOOKS && self.ledger[own.buffer].is_live()
        });
        self.naming.waiting = waiting;
    }

    /// The name that a buffer is about to take, for a run that has paused before the next look.
    pub fn callers_name(&self, buffer: BufferId) -> Option<Name> {
        let waiting = self.naming.waiting.iter().find(|own| own.buffer == buffer)?;
        self.pointer_to(*waiting).map(|(_, name)| name)
    }

    /// The outermost caller's variable that points at the buffer's start, with that caller's depth.
    fn pointer_to(&self, waiting: Waiting) -> Option<(usize, Name)> {
        let mut callers = self.host.stack.frames().rev().enumerate().take(waiting.depth);
        callers.find_map(|(depth, frame)| Some((depth, self.pointer_in(frame, waiting.buffer)?)))
    }

    fn pointer_in(&self, frame: &Frame, buffer: BufferId) -> Option<Name> {
        let routine = &self.program.routines[frame.routine];
        routine.span.written()?;
        let registers = &self.host.registers[frame.base..];
        let mut locals = routine.locals.iter().zip(&routine.visible).zip(registers);
        let found = locals.find(|((local, visible), register)| {
            let points_at_it = || match register.tag.buffer() {
                Some(own) if local.in_memory => self.memory.pointed_at_from(own).contains(&buffer),
                target => target == Some(buffer) && register.bits == self.ledger[buffer].address,
            };
            !local.name.is_empty()
                && local.ty.pointee().is_some()
                && visible.contains(&frame.running())
                && points_at_it()
        });
        found.map(|((local, _), _)| local.name.clone())
    }
}
