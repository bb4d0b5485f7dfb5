//! Where an example's accesses get counted.

use crate::labs::kernels::Settings;
use crate::platform::IN_BROWSER;
use crate::program::AccessChoice;
use crate::program::examples::{Count, Counter, Counts};
use crate::worker::{Ticket, Worker};

pub type Question = (Settings, AccessChoice);

/// Counting takes a few milliseconds, so the desktop does it within the frame, and never behind a measurement.
/// A page has no engine of its own, and asks its worker.
#[derive(Default)]
pub struct Counting {
    counter: Counter,
    asked: Option<(Question, Ticket<Count>)>,
}

impl Counting {
    /// An answer with its question, which may be an earlier one while a slider moves. The error is a sentence.
    pub fn count(&mut self, worker: &Worker, wanted: Question) -> Option<(Question, Result<Counts, String>)> {
        if !IN_BROWSER {
            let counts = self.counter.count(&wanted.0, &wanted.1).map_err(|error| error.to_string());
            return Some((wanted, counts));
        }
        let ask = || {
            let ticket = worker.submit(&Count { settings: wanted.0.clone(), choice: wanted.1.clone() });
            (wanted, ticket)
        };
        let counts = self.asked.get_or_insert_with(ask).1.poll()?;
        let (question, _) = self.asked.take()?;
        Some((question, counts.map_err(|failure| failure.to_string())))
    }

    /// Drops an answer that is on its way.
    pub fn forget(&mut self) {
        self.asked = None;
    }
}
