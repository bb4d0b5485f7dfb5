//! A worker in a browser. Each message is one frame of the protocol.
//!
//! It starts as one Web Worker, on the module that the target names. What runs programs is a large module of its
//! own, which is fetched, and gets a second Web Worker, when the first program comes. The two share no state.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::closure::Closure;

use super::{Output, Transport};
use crate::platform::browser::connection::Connection;
use crate::program;
use crate::worker::protocol::{FromWorker, ToWorker, read_frame, write_frame};
use crate::worker::{Ending, Target};

const ENGINE_MODULE: &str = "engine";

struct WebWorkers {
    first: WebWorker,
    engine: RefCell<Option<WebWorker>>,
    /// What opens the engine's device.
    opening: ToWorker,
    listener: Rc<Listener>,
}

struct Listener {
    deliver: Box<dyn Fn(Output)>,
    has_opened: Cell<bool>,
    /// Why a Web Worker ended, as a clause.
    last_words: RefCell<String>,
}

#[expect(clippy::unnecessary_wraps, reason = "a process can fail to start at once")]
pub(in crate::worker) fn connect(
    target: &Target,
    deliver: impl Fn(Output) + 'static,
) -> Result<Box<dyn Transport>, String> {
    let listener = Rc::new(Listener {
        deliver: Box::new(deliver),
        has_opened: Cell::new(false),
        last_words: RefCell::default(),
    });
    Ok(Box::new(WebWorkers {
        first: WebWorker::start(&target.program.to_string_lossy(), &listener),
        engine: RefCell::new(None),
        opening: ToWorker::Open(target.device.clone()),
        listener,
    }))
}

impl Transport for WebWorkers {
    fn send(&self, frame: ToWorker) {
        let mut engine = self.engine.borrow_mut();
        match &frame {
            // A Web Worker gets no message while it runs a job.
            ToWorker::Cancel { .. } => {
                engine.iter().chain([&self.first]).for_each(|worker| worker.connection.cancel());
            }
            ToWorker::Run { name, .. } if program::JOB_NAMES.contains(&name.as_str()) => {
                let start = || {
                    let engine = WebWorker::start(ENGINE_MODULE, &self.listener);
                    engine.send(&self.opening);
                    engine
                };
                engine.get_or_insert_with(start).send(&frame);
            }
            _ => self.first.send(&frame),
        }
    }

    fn process_id(&self) -> Option<u32> {
        None
    }

    fn ending(self: Box<Self>) -> Ending {
        Ending::Other(self.listener.last_words.take())
    }

    fn start_failure(self: Box<Self>) -> String {
        format!("The worker could not be started: {}.", self.listener.last_words.take())
    }
}

impl Listener {
    /// Without bytes, it is a sign that a module is still coming in.
    fn hear(&self, mut bytes: &[u8]) {
        if bytes.is_empty() {
            return (self.deliver)(Output::Frame(FromWorker::Alive));
        }
        match read_frame(&mut bytes) {
            Ok(FromWorker::Opened(_)) if self.has_opened.replace(true) => {}
            Ok(frame) => (self.deliver)(Output::Frame(frame)),
            Err(_) => self.end("its answers could not be read".to_owned()),
        }
    }

    fn end(&self, cause: String) {
        self.last_words.replace(cause);
        (self.deliver)(Output::Closed);
    }
}

/// Dropping it terminates it.
struct WebWorker {
    connection: Connection,
    _on_frame: Closure<dyn Fn(Vec<u8>)>,
    _on_end: Closure<dyn Fn(String)>,
}

impl WebWorker {
    fn start(module: &str, listener: &Rc<Listener>) -> Self {
        let [hearer, ender] = [listener, listener].map(Rc::clone);
        let on_frame = Closure::new(move |bytes: Vec<u8>| hearer.hear(&bytes));
        let on_end = Closure::new(move |cause: String| ender.end(cause));
        let connection = Connection::new(module, on_frame.as_ref(), on_end.as_ref());
        Self { connection, _on_frame: on_frame, _on_end: on_end }
    }

    fn send(&self, frame: &ToWorker) {
        let mut bytes = Vec::new();
        if write_frame(&mut bytes, frame).is_ok() {
            self.connection.send(&bytes);
        }
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.connection.close();
    }
}
