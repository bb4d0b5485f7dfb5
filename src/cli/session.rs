//! A command's worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Options, Result, output};
use crate::labs::Job;
use crate::report::Source;
use crate::worker::{Opened, Target, Worker};

pub struct Session {
    pub worker: Worker,
    pub opened: Arc<Opened>,
}

impl Session {
    /// Opens the device that the options name, and says so when the simulator stands in for a card.
    pub fn open(options: &Options) -> Result<Self> {
        let session = Self::open_quietly(options.target())?;
        if let Some(reason) = &session.opened.fallback {
            let place = session.worker.target().remote.as_ref().map(|remote| format!(" on {}", remote.host));
            output::note(&format!("note: using the simulator{}. {reason}", place.unwrap_or_default()));
        }
        Ok(session)
    }

    pub fn open_quietly(target: Target) -> Result<Self> {
        let worker = Worker::new(target);
        let opened = worker.open()?;
        Ok(Self { worker, opened })
    }

    pub fn source(&self) -> Source {
        Source::of(&self.opened.info)
    }

    /// Runs a long job. The first Ctrl-C cancels it, so that it can answer with what it has.
    pub fn watch<J: Job>(&self, job: &J, mut on_progress: impl FnMut(J::Progress)) -> Result<J::Output> {
        static INTERRUPTED: AtomicBool = AtomicBool::new(false);
        // A second job finds the handler in place, which is the only way for this to fail that matters.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })
        .ok();
        let mut ticket = self.worker.submit(job);
        loop {
            let result = ticket.wait_for(Duration::from_millis(50));
            ticket.take_progress().into_iter().for_each(&mut on_progress);
            if let Some(result) = result {
                return Ok(result?);
            }
            if INTERRUPTED.load(Ordering::Relaxed) {
                ticket.cancel();
            }
        }
    }
}
