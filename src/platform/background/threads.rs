//! Background work on the desktop: a thread for each piece.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Actor;

/// What may be handed to background work.
pub trait Movable: Send + 'static {}
impl<T: Send + 'static> Movable for T {}

/// Calls `turn` soon, and again after each `pause` until it breaks.
pub fn repeat(pause: Duration, mut turn: impl FnMut() -> ControlFlow<()> + Movable) {
    thread::spawn(move || {
        while turn().is_continue() {
            thread::sleep(pause);
        }
    });
}

/// The way to an actor. What is sent after it has stopped is dropped.
pub struct Mailbox<M>(Sender<Option<M>>);

impl<M> Mailbox<M> {
    pub fn send(&self, message: M) {
        self.0.send(Some(message)).ok();
    }
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Dropping it waits until the actor has handled what was sent so far, and has been dropped itself.
pub struct Running<M> {
    mailbox: Mailbox<M>,
    thread: Option<JoinHandle<()>>,
}

impl<M: Movable> Running<M> {
    pub fn start<A: Actor<Message = M>>(make: impl FnOnce(Mailbox<M>) -> A + Movable) -> Self {
        let (sender, inbox) = mpsc::channel();
        let own = Mailbox(sender.clone());
        let thread = thread::spawn(move || run(make(own), &inbox));
        Self { mailbox: Mailbox(sender), thread: Some(thread) }
    }

    pub fn mailbox(&self) -> &Mailbox<M> {
        &self.mailbox
    }
}

impl<M> Drop for Running<M> {
    fn drop(&mut self) {
        self.mailbox.0.send(None).ok();
        self.thread.take().map(JoinHandle::join);
    }
}

/// `None` in the inbox is the order to stop.
fn run<A: Actor>(mut actor: A, inbox: &Receiver<Option<A::Message>>) {
    loop {
        let received = match actor.deadline() {
            Some(deadline) => inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(Some(message)) => actor.handle(message),
            Err(RecvTimeoutError::Timeout) => actor.time_out(),
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
