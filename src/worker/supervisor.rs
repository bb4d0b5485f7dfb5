//! What queues jobs, starts a worker when one is needed, and notices its end.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::protocol::{FromWorker, ToWorker};
use super::queue::{Queue, Reply, Request};
use super::transport::{self, Output, Transport};
use super::{Activity, Ending, Failure, Status, Target};
use crate::labs::LabError;
use crate::platform::background::{Actor, Mailbox};

/// Starting the driver on a server with many cards can take tens of seconds.
const START_PATIENCE: Duration = Duration::from_secs(90);

/// A local worker that dies while starting may just have been killed. A login is never repeated unasked.
const LOCAL_START_ATTEMPTS: u32 = 3;

pub(super) enum Event {
    Start,
    Submit(Request),
    Cancel(u64),
    CancelRunning,
    /// From the process of that generation.
    Output(u64, Output),
}

/// What the supervisor publishes.
#[derive(Default)]
pub(super) struct Board {
    pub status: Status,
    pub generation: u64,
    pub process_id: Option<u32>,
    pub ending: Option<Ending>,
    pub unfinished_jobs: usize,
    pub activity: Option<Activity>,
}

pub(super) fn lock(board: &Mutex<Board>) -> MutexGuard<'_, Board> {
    board.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) type Wake = Arc<dyn Fn() + Send + Sync>;

pub(super) struct Supervisor {
    target: Target,
    board: Arc<Mutex<Board>>,
    wake: Wake,
    events: Mailbox<Event>,
    transport: Option<Box<dyn Transport>>,
    queue: Queue,
    last_sign: Instant,
    failed_starts: u32,
}

impl Actor for Supervisor {
    type Message = Event;

    fn handle(&mut self, event: Event) {
        // A heartbeat changes nothing on screen, but a slot needs the frame to let a waiting job in.
        let is_heartbeat = matches!(event, Event::Output(_, Output::Frame(FromWorker::Alive)));
        let is_news = !is_heartbeat || !self.queue.waiting.is_empty();
        match event {
            Event::Start => self.start(),
            Event::Submit(request) => self.queue.waiting.push_back(request),
            Event::Cancel(id) => self.cancel(id),
            Event::CancelRunning => self.send(Queue::cancel_running),
            Event::Output(generation, output) => self.receive(generation, output),
        }
        self.advance();
        if is_news {
            (self.wake)();
        }
    }

    fn deadline(&self) -> Option<Instant> {
        self.last_sign.checked_add(self.patience()?)
    }

    fn time_out(&mut self) {
        self.stop_silent_worker();
        self.advance();
        (self.wake)();
    }
}

impl Supervisor {
    pub fn new(target: Target, board: Arc<Mutex<Board>>, wake: Wake, events: Mailbox<Event>) -> Self {
        let last_sign = Instant::now();
        Self {
            target,
            board,
            wake,
            events,
            transport: None,
            queue: Queue::default(),
            last_sign,
            failed_starts: 0,
        }
    }

    fn status(&self) -> Status {
        lock(&self.board).status.clone()
    }

    fn patience(&self) -> Option<Duration> {
        match self.status() {
            Status::Starting => Some(START_PATIENCE),
            _ => self.queue.running().map(|request| request.patience),
        }
    }

    fn advance(&mut self) {
        self.send(Queue::give_way);
        if self.queue.waiting.is_empty() || self.queue.running().is_some() {
            return;
        }
        if self.status() == Status::Stopped {
            self.start();
        }
        match self.status() {
            Status::Unavailable(reason) => {
                for request in std::mem::take(&mut self.queue.waiting) {
                    self.answer(&request, Err(Failure::Unavailable(reason.clone())));
                }
            }
            Status::Ready(_) => {
                self.send(Queue::start_next);
                self.last_sign = Instant::now();
                self.publish_activity(None);
            }
            Status::Stopped | Status::Starting => {}
        }
    }

    /// Sends the worker what the queue decides, if anything.
    fn send(&mut self, decide: fn(&mut Queue) -> Option<ToWorker>) {
        if let Some(transport) = &self.transport
            && let Some(frame) = decide(&mut self.queue)
        {
            transport.send(frame);
        }
    }

    fn publish_activity(&self, done: Option<f32>) {
        lock(&self.board).activity =
            self.queue.running().map(|request| Activity { done, ..request.activity });
    }

    fn start(&mut self) {
        if self.transport.is_some() {
            return;
        }
        let events = self.events.clone();
        let generation = lock(&self.board).generation;
        let connected =
            transport::connect(&self.target, move |output| events.send(Event::Output(generation, output)));
        let mut board = lock(&self.board);
        match connected {
            Ok(transport) => {
                transport.send(ToWorker::Open(self.target.device.clone()));
                board.status = Status::Starting;
                board.process_id = transport.process_id();
                self.transport = Some(transport);
            }
            Err(reason) => board.status = Status::Unavailable(reason),
        }
        self.last_sign = Instant::now();
    }

    fn cancel(&mut self, id: u64) {
        if let Some(request) = self.queue.remove_waiting(id) {
            self.answer(&request, Err(LabError::Cancelled.into()));
        } else if self.queue.running().is_some_and(|request| request.id == id) {
            self.send(Queue::cancel_running);
        }
    }

    fn receive(&mut self, generation: u64, output: Output) {
        if generation != lock(&self.board).generation {
            return;
        }
        self.last_sign = Instant::now();
        match output {
            Output::Frame(frame) => self.receive_frame(frame),
            Output::OtherVersion(version) => self.give_up(match &self.target.remote {
                Some(remote) => remote.mismatch(&version),
                None => format!("memloupe was replaced by version {version} while it ran. Start it again."),
            }),
            Output::Closed => match self.transport.take() {
                Some(transport) if self.status() == Status::Starting => {
                    self.fail_start(transport.start_failure());
                }
                Some(transport) => self.end(transport.ending()),
                None => {}
            },
        }
    }

    fn receive_frame(&mut self, frame: FromWorker) {
        match frame {
            FromWorker::Opened(Ok(opened)) => {
                self.failed_starts = 0;
                lock(&self.board).status = Status::Ready(opened.into());
            }
            FromWorker::Opened(Err(reason)) => self.give_up(match &self.target.remote {
                Some(remote) => format!("On {}: {reason}", remote.host),
                None => reason.to_string(),
            }),
            FromWorker::Alive => {}
            FromWorker::Advanced(done) => {
                self.publish_activity(Some(done).filter(|done| (0.0..=1.0).contains(done)));
            }
            FromWorker::Progress(encoded) => {
                if let Some(request) = self.queue.running() {
                    request.replies.send(Reply::Progress(encoded.into_vec())).ok();
                }
            }
            FromWorker::Done { outcome, sticky_error } => {
                let request = self.queue.finish(&outcome);
                self.publish_activity(None);
                // Retiring first means that whoever gets the answer also sees the new generation.
                if let Some(error) = sticky_error {
                    self.end(Ending::Sticky(error));
                }
                if let Some(request) = request {
                    self.answer(&request, outcome.map(serde_bytes::ByteBuf::into_vec).map_err(Failure::Lab));
                }
            }
        }
    }

    fn stop_silent_worker(&mut self) {
        let seconds = self.last_sign.elapsed().as_secs();
        match (self.status(), &self.target.remote) {
            (Status::Starting, Some(remote)) => self.give_up(remote.silence(seconds)),
            (Status::Starting, None) => {
                self.give_up(format!("No device could be opened. {}", Ending::Hung { seconds }));
            }
            _ => self.end(Ending::Hung { seconds }),
        }
    }

    fn fail_start(&mut self, reason: String) {
        self.failed_starts += 1;
        if self.target.remote.is_some() || self.failed_starts >= LOCAL_START_ATTEMPTS {
            return self.give_up(reason);
        }
        self.retire(Status::Starting, None);
        self.start();
    }

    fn give_up(&mut self, reason: String) {
        self.failed_starts = 0;
        self.retire(Status::Unavailable(reason.clone()), None);
        if let Some(request) = self.queue.abandon() {
            self.answer(&request, Err(Failure::Unavailable(reason)));
        }
    }

    fn end(&mut self, ending: Ending) {
        self.retire(Status::Stopped, Some(ending.clone()));
        if let Some(request) = self.queue.abandon() {
            self.answer(&request, Err(ending.into()));
        }
    }

    fn retire(&mut self, status: Status, ending: Option<Ending>) {
        self.transport = None;
        let mut board = lock(&self.board);
        board.generation += 1;
        board.ending = ending.or(board.ending.take());
        board.status = status;
        board.process_id = None;
        board.activity = None;
    }

    fn answer(&self, request: &Request, result: Result<Vec<u8>, Failure>) {
        request.replies.send(Reply::Done(result)).ok();
        lock(&self.board).unfinished_jobs -= 1;
    }
}
