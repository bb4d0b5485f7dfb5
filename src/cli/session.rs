//! A command's worker.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{Error, Options, Result, output};
use crate::backend::DeviceChoice;
use crate::labs::Job;
use crate::platform::process;
use crate::report::Source;
use crate::worker::{Failure, Opened, Target, Worker};

/// When the first Ctrl-C came. Another ends the command at once.
static INTERRUPTED: OnceLock<Instant> = OnceLock::new();
/// One that comes this soon is the same: `timeout` signals its child, and then the whole group.
const ECHO: Duration = Duration::from_secs(1);

pub struct Session {
    pub worker: Worker,
    pub opened: Arc<Opened>,
}

/// One of a machine's cards, which may have failed to open.
pub struct Card {
    pub index: u32,
    pub name: String,
    pub session: Result<Session>,
}

/// The machine's cards, if it has any. Each is opened when the iterator reaches it.
pub fn each_card(options: &Options) -> Result<impl ExactSizeIterator<Item = Card>> {
    // clap misses this conflict when --device stands before the command.
    if options.device.is_some() {
        return Err(Error::Input("Give either --all or --device.".to_owned()));
    }
    // The automatic choice lists the cards even when the first of them cannot be opened.
    let first = Session::open_quietly(options.target())?;
    let names = first.opened.cards.clone().and_then(std::result::Result::ok).unwrap_or_default();
    let mut first = first.opened.fallback.is_none().then_some(first);
    Ok((0..names.len() as u32).zip(names).map(move |(index, name)| {
        let open = || Session::open_quietly(Target { device: DeviceChoice::Card(index), ..options.target() });
        Card { index, name, session: first.take().map_or_else(open, Ok) }
    }))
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

    /// How many cards CUDA sees on the worker's host.
    pub fn host_cards(&self) -> Option<u32> {
        Some(self.opened.cards.as_ref()?.as_ref().ok()?.len() as u32)
    }

    /// Runs a long job. Ctrl-C, SIGTERM or SIGHUP cancels it, so that it can answer with what it has.
    pub fn watch<J: Job>(&self, job: &J, mut on_progress: impl FnMut(J::Progress)) -> Result<J::Output> {
        // A second job finds the handler in place, which is the only way for this to fail that matters.
        ctrlc::set_handler(|| {
            if INTERRUPTED.get_or_init(Instant::now).elapsed() > ECHO {
                std::process::exit(130);
            }
        })
        .ok();
        process::end_as_if_interrupted();
        let mut ticket = self.worker.submit(job);
        loop {
            let result = ticket.wait_for(Duration::from_millis(50));
            ticket.take_progress().into_iter().for_each(&mut on_progress);
            if let Some(result) = result {
                // A signal to the whole process group ends the worker too.
                return result.map_err(|failure| match failure {
                    Failure::Ended(_) if INTERRUPTED.get().is_some() => Error::Interrupted,
                    other => other.into(),
                });
            }
            if INTERRUPTED.get().is_some() {
                ticket.cancel();
            }
        }
    }
}
