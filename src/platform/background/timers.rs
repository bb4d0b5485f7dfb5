//! Background work in a browser: on the page's one thread, from timers.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::{Rc, Weak};
use std::time::Duration;

use web_time::Instant;

use super::Actor;
use crate::platform::browser::after;

/// What may be handed to background work. With one thread, that is anything.
pub trait Movable: 'static {}
impl<T: 'static> Movable for T {}

/// Calls `turn` soon, and again after each `pause` until it breaks.
pub fn repeat(pause: Duration, turn: impl FnMut() -> ControlFlow<()> + Movable) {
    fn schedule(wait: Duration, pause: Duration, mut turn: Box<dyn FnMut() -> ControlFlow<()>>) {
        after(wait, move || {
            if turn().is_continue() {
                schedule(pause, pause, turn);
            }
        });
    }
    schedule(Duration::ZERO, pause, Box::new(turn));
}

/// The way to an actor, which handles a message before `send` returns unless it is the sender.
pub struct Mailbox<M>(Weak<Home<M>>);

impl<M: Movable> Mailbox<M> {
    pub fn send(&self, message: M) {
        if let Some(home) = self.0.upgrade() {
            home.inbox.borrow_mut().push_back(message);
            home.work_off();
        }
    }
}

impl<M> Clone for Mailbox<M> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

/// Dropping it drops the actor.
pub struct Running<M> {
    mailbox: Mailbox<M>,
    _home: Rc<Home<M>>,
}

impl<M: Movable> Running<M> {
    pub fn start<A: Actor<Message = M>>(make: impl FnOnce(Mailbox<M>) -> A + Movable) -> Self {
        let home = Rc::new_cyclic(|home| Home {
            actor: RefCell::new(Box::new(make(Mailbox(Weak::clone(home))))),
            inbox: RefCell::default(),
            alarm: Cell::new(None),
        });
        Self { mailbox: Mailbox(Rc::downgrade(&home)), _home: home }
    }

    pub fn mailbox(&self) -> &Mailbox<M> {
        &self.mailbox
    }
}

struct Home<M> {
    actor: RefCell<Box<dyn Actor<Message = M>>>,
    inbox: RefCell<VecDeque<M>>,
    /// When the earliest timer goes off.
    alarm: Cell<Option<Instant>>,
}

impl<M: Movable> Home<M> {
    fn work_off(self: &Rc<Self>) {
        // An actor that is at work comes to the message next.
        let Ok(mut actor) = self.actor.try_borrow_mut() else { return };
        let next = || self.inbox.borrow_mut().pop_front();
        while let Some(message) = next() {
            actor.handle(message);
        }
        let is_uncovered = |deadline: &Instant| self.alarm.get().is_none_or(|alarm| *deadline < alarm);
        if let Some(deadline) = actor.deadline().filter(is_uncovered) {
            self.alarm.set(Some(deadline));
            let home = Rc::downgrade(self);
            after(deadline.saturating_duration_since(Instant::now()), move || {
                home.upgrade().inspect(Self::ring);
            });
        }
    }

    fn ring(self: &Rc<Self>) {
        self.alarm.set(None);
        let deadline = self.actor.borrow().deadline();
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            self.actor.borrow_mut().time_out();
        }
        self.work_off();
    }
}
