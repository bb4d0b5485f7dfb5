//! What the window and the commands hold: a worker, and a ticket for each job given to it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use super::queue::{Activity, Reply, Request};
use super::supervisor::{Board, Event, Supervisor, Wake, lock};
use super::{Ending, Failure, Opened, Target};
use crate::backend::DeviceChoice;
use crate::labs::{Job, LabError, Order};
use crate::msgpack;
use crate::platform::background::{Mailbox, Running};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// There is no process; the next job starts one.
    #[default]
    Stopped,
    Starting,
    Ready(Arc<Opened>),
    /// Jobs fail with this sentence until [`Worker::start`] is called again.
    Unavailable(String),
}

/// A supervised worker. Its process starts with the first job, is replaced when it ends, and is killed
/// when this is dropped.
pub struct Worker {
    target: Target,
    identity: u64,
    board: Arc<Mutex<Board>>,
    /// The boards of the spares that were made from it.
    spares: Mutex<Vec<Weak<Mutex<Board>>>>,
    wake: Wake,
    supervisor: Running<Event>,
}

fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Worker {
    pub fn new(target: Target) -> Self {
        Self::waking(target, Arc::new(|| {}))
    }

    /// `wake` is called, perhaps from another thread, whenever there is something new to see.
    pub fn waking(target: Target, wake: Arc<dyn Fn() + Send + Sync>) -> Self {
        let board = Arc::default();
        let supervisor = Running::start({
            let target = target.clone();
            let board = Arc::clone(&board);
            let wake = Arc::clone(&wake);
            move |events| Supervisor::new(target, board, wake, events)
        });
        Self { target, identity: next_id(), board, spares: Mutex::default(), wake, supervisor }
    }

    /// Another worker on the same device, for work that may kill it.
    ///
    /// Once this one has opened a card, the spare gets that card or none, and never the simulator in its place.
    pub fn spare(&self) -> Self {
        let card = match self.status() {
            Status::Ready(opened) => opened.info.index.map(DeviceChoice::Card),
            _ => None,
        };
        let spare = self.sibling(Target {
            device: card.unwrap_or_else(|| self.target.device.clone()),
            ..self.target.clone()
        });
        let mut spares = self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        spares.retain(|board| board.strong_count() > 0);
        spares.push(Arc::downgrade(&spare.board));
        spare
    }

    /// How many of its spares have a process now. The driver lists each as a process on the card.
    pub fn running_spares(&self) -> u32 {
        let spares = self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        let boards = spares.iter().filter_map(Weak::upgrade);
        boards.filter(|board| lock(board).process_id.is_some()).count() as u32
    }

    /// A worker on another target that wakes the same listener.
    pub fn sibling(&self, target: Target) -> Self {
        Self::waking(target, Arc::clone(&self.wake))
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Starts the process ahead of the first job, or tries again after it was unavailable.
    pub fn start(&self) {
        self.supervisor.mailbox().send(Event::Start);
    }

    pub fn status(&self) -> Status {
        lock(&self.board).status.clone()
    }

    /// Differs for every `Worker`, so a change means that the user picked another source.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// Counts the processes that have ended. When it changes, all buffers and job state are gone.
    pub fn generation(&self) -> u64 {
        lock(&self.board).generation
    }

    pub fn process_id(&self) -> Option<u32> {
        lock(&self.board).process_id
    }

    pub fn is_busy(&self) -> bool {
        lock(&self.board).unfinished_jobs > 0
    }

    pub fn activity(&self) -> Option<Activity> {
        lock(&self.board).activity
    }

    /// [`Ticket::cancel`] for whichever job is running.
    pub fn cancel_running(&self) {
        self.supervisor.mailbox().send(Event::CancelRunning);
    }

    /// How the last process ended, once.
    pub fn take_ending(&self) -> Option<Ending> {
        lock(&self.board).ending.take()
    }

    pub fn submit<J: Job>(&self, job: &J) -> Ticket<J> {
        let (id, (replies, inbox)) = (next_id(), mpsc::channel());
        match rmp_serde::to_vec_named(job) {
            Ok(job) => {
                lock(&self.board).unfinished_jobs += 1;
                let request = Request {
                    id,
                    name: J::NAME,
                    job,
                    order: J::ORDER,
                    patience: J::PATIENCE,
                    activity: Activity { tab: J::TAB, is_cancellable: J::IS_CANCELLABLE, done: None },
                    replies,
                    has_given_way: false,
                };
                self.supervisor.mailbox().send(Event::Submit(request));
            }
            Err(error) => drop(replies.send(Reply::Done(Err(garbled(&error))))),
        }
        Ticket { id, inbox, events: self.supervisor.mailbox().clone(), progress: Vec::new(), finished: false }
    }

    /// Runs a job and waits for it.
    pub fn call<J: Job>(&self, job: &J) -> Result<J::Output, Failure> {
        self.submit(job).wait()
    }

    /// Starts the process if need be, and waits until it has opened its device.
    pub fn open(&self) -> Result<Arc<Opened>, Failure> {
        self.call(&crate::labs::Ping)?;
        match self.status() {
            Status::Ready(opened) => Ok(opened),
            _ => Err(Ending::Other("just after it started".to_owned()).into()),
        }
    }
}

/// A job that has been submitted. Its result is handed out once.
pub struct Ticket<J: Job> {
    id: u64,
    inbox: Receiver<Reply>,
    events: Mailbox<Event>,
    progress: Vec<J::Progress>,
    finished: bool,
}

impl<J: Job> Ticket<J> {
    /// The result, if it has come.
    pub fn poll(&mut self) -> Option<Result<J::Output, Failure>> {
        self.wait_for(Duration::ZERO)
    }

    /// Waits up to `timeout` for news, and gives the result if that is among it.
    pub fn wait_for(&mut self, mut timeout: Duration) -> Option<Result<J::Output, Failure>> {
        while !self.finished {
            let result = match self.receive(std::mem::take(&mut timeout)) {
                Ok(Reply::Progress(encoded)) => {
                    self.progress.extend(msgpack::decode(&encoded).ok());
                    continue;
                }
                Ok(Reply::Done(result)) => result,
                Err(RecvTimeoutError::Timeout) => return None,
                Err(RecvTimeoutError::Disconnected) => Err(LabError::Cancelled.into()),
            };
            self.finished = true;
            return Some(
                result.and_then(|encoded| msgpack::decode(&encoded).map_err(|error| garbled(&error))),
            );
        }
        None
    }

    /// A page cannot wait, nor even read the clock that waiting needs.
    fn receive(&self, timeout: Duration) -> Result<Reply, RecvTimeoutError> {
        match self.inbox.try_recv() {
            Err(TryRecvError::Empty) if timeout.is_zero() => Err(RecvTimeoutError::Timeout),
            Err(TryRecvError::Empty) => self.inbox.recv_timeout(timeout),
            Err(TryRecvError::Disconnected) => Err(RecvTimeoutError::Disconnected),
            Ok(reply) => Ok(reply),
        }
    }

    pub fn wait(mut self) -> Result<J::Output, Failure> {
        while !self.finished {
            if let Some(result) = self.wait_for(Duration::from_mins(1)) {
                return result;
            }
        }
        Err(LabError::Cancelled.into())
    }

    /// The reports that polling has gathered since the last call.
    pub fn take_progress(&mut self) -> Vec<J::Progress> {
        std::mem::take(&mut self.progress)
    }

    /// Asks the job to stop. It still answers, perhaps with what it has so far.
    pub fn cancel(&self) {
        self.events.send(Event::Cancel(self.id));
    }
}

impl<J: Job> Drop for Ticket<J> {
    fn drop(&mut self) {
        if !self.finished && J::ORDER != Order::InTurn {
            self.cancel();
        }
    }
}

fn garbled(cause: &dyn std::fmt::Display) -> Failure {
    Failure::Unavailable(format!("The worker's protocol does not match this program's: {cause}."))
}
