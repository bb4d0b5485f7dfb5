//! A long job in steps: it reports progress, and ends a step early on a cancel.

use std::ops::ControlFlow;

use super::{Caller, Context, LabError, Outcome};
use crate::backend::Backend;

/// A job's way through a known number of steps.
pub struct Pace<'a> {
    pub backend: &'a mut dyn Backend,
    tally: Tally<'a>,
}

struct Tally<'a> {
    caller: &'a mut dyn Caller,
    steps: u32,
    taken: u32,
}

impl<P> Context<'_, P> {
    pub fn pace(&mut self, steps: u32) -> Pace<'_> {
        Pace { backend: self.backend, tally: Tally { caller: self.caller, steps, taken: 0 } }
    }
}

impl Pace<'_> {
    /// Says what share of the current step the host has done.
    pub fn partway(&mut self, share: f32) -> Outcome<()> {
        self.tally.tell(share)
    }

    /// Counts a step that the host has just done.
    pub fn step(&mut self) -> Outcome<()> {
        self.tally.taken += 1;
        self.tally.tell(0.0)
    }

    /// Waits, as one step, for queued work that reads and writes about `bytes`.
    pub fn wait(&mut self, bytes: u64) -> Outcome<()> {
        let mut outcome = Ok(());
        self.backend.synchronize_watched(&mut |touched_bytes| {
            outcome = self.tally.tell(touched_bytes as f32 / bytes as f32);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome.and_then(|()| self.step())
    }
}

impl Tally<'_> {
    fn tell(&mut self, share_of_step: f32) -> Outcome<()> {
        self.caller.advance(((self.taken as f32 + share_of_step.min(1.0)) / self.steps as f32).min(1.0));
        if self.caller.is_cancelled() { Err(LabError::Cancelled) } else { Ok(()) }
    }
}
