//! The jobs that wait for a worker, the one that it runs, and who goes first.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::Duration;

use web_time::Instant;

use super::Failure;
use super::protocol::ToWorker;
use crate::labs::{LabError, Order, Outcome, Tab};

/// A job that gives way may hold the others up for this long, since it is probably about to finish.
const RIGHT_OF_WAY: Duration = Duration::from_millis(300);

/// The job that a worker is running.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    pub tab: Option<Tab>,
    pub is_cancellable: bool,
    /// From 0 to 1, once the job has said. It starts afresh when the job has given way to another.
    pub done: Option<f32>,
}

pub(super) struct Request {
    /// Its ticket's.
    pub id: u64,
    pub name: &'static str,
    pub job: Vec<u8>,
    pub order: Order,
    pub patience: Duration,
    pub activity: Activity,
    pub replies: Sender<Reply>,
    /// Such a job is known to be slow, so it gives way again at once. It also waits its turn, or two slow
    /// ones would stop each other for ever.
    pub has_given_way: bool,
}

pub(super) enum Reply {
    Progress(Vec<u8>),
    Done(Result<Vec<u8>, Failure>),
}

struct Running {
    request: Request,
    since: Instant,
    stop: Option<Stop>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    ForGood,
    ToGiveWay,
}

#[derive(Default)]
pub(super) struct Queue {
    pub waiting: VecDeque<Request>,
    running: Option<Running>,
    /// Counts the runs, which is how the worker knows them: a job that starts again is not still cancelled.
    runs: u64,
}

impl Queue {
    pub fn running(&self) -> Option<&Request> {
        self.running.as_ref().map(|running| &running.request)
    }

    /// Makes the oldest waiting job the running one, and gives the frame that starts it.
    pub fn start_next(&mut self) -> Option<ToWorker> {
        let mut request = self.waiting.pop_front()?;
        let job = if request.order == Order::GivesWay {
            request.job.clone()
        } else {
            std::mem::take(&mut request.job)
        };
        self.runs += 1;
        let frame = ToWorker::Run { id: self.runs, name: request.name.to_owned(), job: job.into() };
        self.running = Some(Running { request, since: Instant::now(), stop: None });
        Some(frame)
    }

    pub fn remove_waiting(&mut self, id: u64) -> Option<Request> {
        self.waiting.remove(self.waiting.iter().position(|request| request.id == id)?)
    }

    /// The frame that cancels the running job.
    pub fn cancel_running(&mut self) -> Option<ToWorker> {
        self.running.as_mut()?.stop = Some(Stop::ForGood);
        Some(ToWorker::Cancel { id: self.runs })
    }

    /// The frame that stops the running job, if it should now let another pass.
    pub fn give_way(&mut self) -> Option<ToWorker> {
        let Running { request, since, stop } = self.running.as_mut()?;
        let is_slow = request.has_given_way || since.elapsed() > RIGHT_OF_WAY;
        let may_stop = request.order == Order::GivesWay && stop.is_none();
        let is_held_up = |other: &Request| other.name != request.name && !other.has_given_way;
        (is_slow && may_stop && self.waiting.iter().any(is_held_up)).then(|| {
            *stop = Some(Stop::ToGiveWay);
            ToWorker::Cancel { id: self.runs }
        })
    }

    /// The request that `outcome` answers. One that only gave way goes to the back of the queue instead.
    pub fn finish<T>(&mut self, outcome: &Outcome<T>) -> Option<Request> {
        let Running { request, stop, .. } = self.running.take()?;
        if stop == Some(Stop::ToGiveWay) && matches!(outcome, Err(LabError::Cancelled)) {
            self.waiting.push_back(Request { has_given_way: true, ..request });
            return None;
        }
        Some(request)
    }

    /// The request that a dead worker leaves unanswered.
    pub fn abandon(&mut self) -> Option<Request> {
        self.running.take().map(|running| running.request)
    }
}
