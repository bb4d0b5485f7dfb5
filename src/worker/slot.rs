//! Newest wins: one place for a job that is asked for again whenever a control moves.

use std::time::Duration;

use web_time::Instant;

use super::{Failure, Ticket, Worker};
use crate::labs::{Job, LabError};

/// A job younger than this may finish although a newer one waits, so a drag shows its way.
const GRACE: Duration = Duration::from_millis(250);

/// Holds at most one running job and one waiting behind it.
pub struct Slot<J: Job> {
    running: Option<(Ticket<J>, Instant)>,
    waiting: Option<Ticket<J>>,
}

impl<J: Job> Default for Slot<J> {
    fn default() -> Self {
        Self { running: None, waiting: None }
    }
}

impl<J: Job> Slot<J> {
    /// Submits `job`, in place of any that is still waiting.
    pub fn request(&mut self, worker: &Worker, job: &J) {
        self.waiting = None;
        match &self.running {
            Some((_, since)) if since.elapsed() < GRACE => self.waiting = Some(worker.submit(job)),
            _ => self.running = Some((worker.submit(job), Instant::now())),
        }
    }

    /// The newest result that has come since the last call. Call it every frame.
    pub fn poll(&mut self) -> Option<Result<J::Output, Failure>> {
        let mut newest = None;
        while let Some((ticket, since)) = &mut self.running {
            match ticket.poll() {
                None if self.waiting.is_none() || since.elapsed() < GRACE => break,
                None | Some(Err(Failure::Lab(LabError::Cancelled))) => {}
                result => newest = result,
            }
            self.running = self.waiting.take().map(|ticket| (ticket, Instant::now()));
        }
        newest
    }

    /// [`Slot::poll`], which also tells when the newest job was cancelled, as the user can have it be.
    pub fn poll_or_cancelled(&mut self) -> Option<Result<J::Output, Failure>> {
        let was_busy = self.is_busy();
        self.poll().or_else(|| (was_busy && !self.is_busy()).then(|| Err(LabError::Cancelled.into())))
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// Cancels and forgets whatever was asked for.
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}
