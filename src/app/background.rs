//! Slow work, such as saving or a file dialog, kept out of the frame that is being drawn.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use crate::platform::background::{Movable, repeat};

const PAUSE_BETWEEN_LOOKS: Duration = Duration::from_millis(5);

/// At most one piece of work. Starting another forgets the first.
pub struct Task<T>(Option<Receiver<T>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    /// In a browser the page waits while this runs, so it is for work that takes a moment.
    pub fn start(&mut self, ctx: &egui::Context, work: impl FnOnce() -> T + Movable) {
        let mut work = Some(work);
        self.watch(ctx, move || work.take().map(|work| work()));
    }

    /// Calls `look` until it gives the result, whichever tab is on screen.
    pub fn watch(&mut self, ctx: &egui::Context, mut look: impl FnMut() -> Option<T> + Movable) {
        let mut answer = Some(self.await_answer(ctx));
        repeat(PAUSE_BETWEEN_LOOKS, move || {
            let Some(result) = look() else { return ControlFlow::Continue(()) };
            if let Some(answer) = answer.take() {
                answer(result);
            }
            ControlFlow::Break(())
        });
    }

    /// For work that goes on elsewhere: gives what to call with its result.
    pub fn await_answer(&mut self, ctx: &egui::Context) -> impl FnOnce(T) + Send + use<T> {
        let (sender, receiver) = mpsc::channel();
        self.0 = Some(receiver);
        let ctx = ctx.clone();
        move |result| {
            sender.send(result).ok();
            ctx.request_repaint();
        }
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// The result, once.
    pub fn poll(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            self.0 = None;
        }
        result.ok()
    }
}
