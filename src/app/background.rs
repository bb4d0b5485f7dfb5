//! Slow work, such as rendering or a file dialog, kept off the thread that draws.

use std::sync::mpsc::{self, Receiver, TryRecvError};

/// At most one piece of work. Starting another forgets the first.
pub struct Task<T>(Option<Receiver<T>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    pub fn start(&mut self, ctx: &egui::Context, work: impl FnOnce() -> T + Send + 'static) {
        let (ctx, (sender, receiver)) = (ctx.clone(), mpsc::channel());
        self.0 = Some(receiver);
        std::thread::spawn(move || {
            sender.send(work()).ok();
            ctx.request_repaint();
        });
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
