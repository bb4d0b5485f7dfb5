//! The worker's own side: read jobs, run them, write what they give.

#[cfg(target_family = "wasm")]
pub mod messages;
#[cfg(not(target_family = "wasm"))]
pub mod pipes;

use std::io;
use std::time::Duration;

use web_time::Instant;

use super::protocol::{FromWorker, Opened};
use crate::backend::{self, Backend, DeviceChoice};
use crate::labs::{Caller, Registry};

const HEARTBEAT: Duration = Duration::from_millis(250);
/// A job that is quicker than this never reports how far it is.
const TIME_BETWEEN_ADVANCES: Duration = Duration::from_millis(50);

/// The worker's end of a transport.
trait Channel {
    fn send(&mut self, frame: &FromWorker) -> io::Result<()>;
    fn is_cancelled(&mut self, job: u64) -> bool;
}

struct Server<L> {
    backend: Box<dyn Backend>,
    jobs: Registry,
    parent: Parent<L>,
}

impl<L: Channel> Server<L> {
    /// Tells the parent which device it opened, or why it could open none.
    fn open(choice: &DeviceChoice, jobs: Registry, mut line: L) -> io::Result<Option<Self>> {
        let (backend, fallback) = match backend::open(choice) {
            Ok(opened) => opened,
            Err(reason) => return line.send(&FromWorker::Opened(Err(reason))).map(|()| None),
        };
        let cards = (!matches!(choice, DeviceChoice::Simulator(_))).then(backend::list_cards);
        line.send(&FromWorker::Opened(Ok(Box::new(Opened {
            info: backend.info().clone(),
            fallback,
            cards,
        }))))?;
        let now = Instant::now();
        Ok(Some(Self { backend, jobs, parent: Parent { line, job: 0, last_sign: now, last_advance: now } }))
    }

    fn run(&mut self, id: u64, name: &str, job: &[u8]) -> io::Result<()> {
        self.parent.job = id;
        self.parent.last_advance = Instant::now();
        let outcome = self.jobs.run(name, job, self.backend.as_mut(), &mut self.parent).map(Into::into);
        self.parent.send(&FromWorker::Done { outcome, sticky_error: self.backend.sticky_error() })
    }
}

struct Parent<L> {
    line: L,
    job: u64,
    last_sign: Instant,
    last_advance: Instant,
}

impl<L: Channel> Parent<L> {
    fn send(&mut self, frame: &FromWorker) -> io::Result<()> {
        self.last_sign = Instant::now();
        self.line.send(frame)
    }
}

// A failed write means that the parent has gone, and the worker goes with it.
impl<L: Channel> Caller for Parent<L> {
    fn progress(&mut self, encoded: Vec<u8>) {
        self.send(&FromWorker::Progress(encoded.into())).ok();
    }

    fn advance(&mut self, done: f32) {
        if self.last_advance.elapsed() >= TIME_BETWEEN_ADVANCES {
            self.last_advance = Instant::now();
            self.send(&FromWorker::Advanced(done)).ok();
        }
    }

    fn is_cancelled(&mut self) -> bool {
        if self.last_sign.elapsed() > HEARTBEAT {
            self.send(&FromWorker::Alive).ok();
        }
        self.line.is_cancelled(self.job)
    }
}
