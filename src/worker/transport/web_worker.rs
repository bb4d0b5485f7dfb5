//! A worker in a browser. Each message is one frame of the protocol.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::closure::Closure;

use super::{Output, Transport};
use crate::platform::browser::connection::Connection;
use crate::worker::protocol::{ToWorker, read_frame, write_frame};
use crate::worker::{Ending, Target};

struct WebWorker {
    connection: Connection,
    /// Why it ended, as a clause.
    last_words: Rc<RefCell<String>>,
    _on_frame: Closure<dyn Fn(Vec<u8>)>,
    _on_end: Closure<dyn Fn(String)>,
}

/// The target's program is the name of a module on the site.
#[expect(clippy::unnecessary_wraps, reason = "a process can fail to start at once")]
pub(in crate::worker) fn connect(
    target: &Target,
    deliver: impl Fn(Output) + 'static,
) -> Result<Box<dyn Transport>, String> {
    let deliver = Rc::new(deliver);
    let last_words = Rc::new(RefCell::new("its answers could not be read".to_owned()));
    let on_frame = Closure::new({
        let deliver = Rc::clone(&deliver);
        move |bytes: Vec<u8>| deliver(read_frame(&mut &bytes[..]).map_or(Output::Closed, Output::Frame))
    });
    let on_end = Closure::new({
        let last_words = Rc::clone(&last_words);
        move |cause: String| {
            last_words.replace(cause);
            deliver(Output::Closed);
        }
    });
    let connection = Connection::new(&target.program.to_string_lossy(), on_frame.as_ref(), on_end.as_ref());
    Ok(Box::new(WebWorker { connection, last_words, _on_frame: on_frame, _on_end: on_end }))
}

impl Transport for WebWorker {
    fn send(&self, frame: ToWorker) {
        let mut bytes = Vec::new();
        if matches!(frame, ToWorker::Cancel { .. }) {
            // A Web Worker gets no message while it runs a job.
            self.connection.cancel();
        } else if write_frame(&mut bytes, &frame).is_ok() {
            self.connection.send(&bytes);
        }
    }

    fn process_id(&self) -> Option<u32> {
        None
    }

    fn ending(self: Box<Self>) -> Ending {
        Ending::Other(self.last_words.take())
    }

    fn start_failure(self: Box<Self>) -> String {
        format!("The worker could not be started: {}.", self.last_words.take())
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.connection.close();
    }
}
