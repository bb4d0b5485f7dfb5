//! The line to one worker, wherever that runs: in a child process, behind `ssh`, or in a Web Worker.

#[cfg_attr(target_family = "wasm", path = "web_worker.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "process.rs")]
mod kind;

pub(super) use kind::connect;

use super::Ending;
use super::protocol::{FromWorker, ToWorker};

/// [`connect`] makes one, and is given where its [`Output`] goes. Dropping it ends the worker.
pub(super) trait Transport {
    /// Never waits. A request to a dead worker is lost; its death is reported through its output.
    fn send(&self, frame: ToWorker);
    fn process_id(&self) -> Option<u32>;
    /// How the worker ended, once its output has.
    fn ending(self: Box<Self>) -> Ending;
    /// Why it ended before it had opened a device, as a sentence.
    fn start_failure(self: Box<Self>) -> String;
}

pub(super) enum Output {
    Frame(FromWorker),
    /// The worker greeted as this other version. Nothing follows.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a site's modules are built together"))]
    OtherVersion(String),
    /// Its output has ended, or cannot be read.
    Closed,
}
