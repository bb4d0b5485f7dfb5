//! Serving in a Web Worker, where `web/worker.js` hands over one frame at a time.

use std::cell::RefCell;
use std::io;
use std::time::Duration;

use web_time::Instant;

use super::{Channel, Server};
use crate::labs::Registry;
use crate::platform::browser::{self, line};
use crate::worker::protocol::{FromWorker, ToWorker, read_frame, write_frame};

/// Asking the page takes about a millisecond.
const TIME_BETWEEN_ASKING: Duration = Duration::from_millis(50);

thread_local! {
    static SERVER: RefCell<Option<Server<Messages>>> = const { RefCell::new(None) };
}

/// The entry to the `labs` module.
#[cfg_attr(feature = "web-labs", wasm_bindgen::prelude::wasm_bindgen)]
pub fn labs(frame: &[u8]) {
    serve_frame(frame, crate::labs::register);
}

/// The entry to the `engine` module.
#[cfg_attr(feature = "web-engine", wasm_bindgen::prelude::wasm_bindgen)]
pub fn engine(frame: &[u8]) {
    serve_frame(frame, crate::program::register);
}

/// Does what one frame says. A module can run only the jobs that it registers.
pub fn serve_frame(mut frame: &[u8], register: fn(&mut Registry)) {
    let served = SERVER.with_borrow_mut(|server| match (read_frame(&mut frame)?, server) {
        (ToWorker::Open(choice), server) => {
            browser::on_panic(line::end);
            let page = Messages { job: 0, last_asked: Instant::now(), is_cancelled: false };
            Server::open(&choice, Registry::of(&[register]), page).map(|opened| *server = opened)
        }
        (ToWorker::Run { id, name, job }, Some(server)) => server.run(id, &name, &job),
        _ => Err(io::Error::other("the first request must open a device")),
    });
    if let Err(error) = served {
        line::end(&error.to_string());
    }
}

struct Messages {
    /// The job that the other fields are about.
    job: u64,
    last_asked: Instant,
    is_cancelled: bool,
}

impl Channel for Messages {
    fn send(&mut self, frame: &FromWorker) -> io::Result<()> {
        let mut bytes = Vec::new();
        write_frame(&mut bytes, frame).map(|()| line::post(&bytes))
    }

    fn is_cancelled(&mut self, job: u64) -> bool {
        if job != self.job {
            *self = Self { job, last_asked: Instant::now(), is_cancelled: false };
        } else if !self.is_cancelled && self.last_asked.elapsed() > TIME_BETWEEN_ASKING {
            self.is_cancelled = line::is_cancelled();
            self.last_asked = Instant::now();
        }
        self.is_cancelled
    }
}
