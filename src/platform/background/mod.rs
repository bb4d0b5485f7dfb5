//! Work that goes on beside the drawing: on threads, or in a browser, which has none, between its frames.

#[cfg_attr(target_family = "wasm", path = "timers.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "threads.rs")]
mod runner;

pub use runner::{Mailbox, Movable, Running, repeat};
use web_time::Instant;

/// State that reacts to messages, one at a time, and to a deadline of its own. [`Running`] starts one.
pub trait Actor: 'static {
    type Message: Movable;

    fn handle(&mut self, message: Self::Message);
    /// Asked again after every message.
    fn deadline(&self) -> Option<Instant>;
    /// The deadline has passed.
    fn time_out(&mut self);
}
