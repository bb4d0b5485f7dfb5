//! One worker process and the threads that tend its pipes.

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Ending;
use super::protocol::{FromWorker, GREETING, ToWorker, read_frame, write_frame};
use crate::backend::DeviceChoice;
use crate::platform::process;

/// Where a worker runs, and on what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The memloupe binary.
    pub program: PathBuf,
    pub device: DeviceChoice,
}

impl Target {
    /// This binary, on this machine.
    pub fn local(device: DeviceChoice) -> Self {
        Self { program: std::env::current_exe().unwrap_or_else(|_| "memloupe".into()), device }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("worker");
        command
    }
}

/// Dropping it kills the process and reaps it.
pub(super) struct Process {
    child: Child,
    requests: Sender<ToWorker>,
    last_words: Option<JoinHandle<String>>,
}

impl Process {
    /// `deliver` gets each frame, then `None` when the worker's output ends.
    pub fn spawn(target: &Target, deliver: impl Fn(Option<FromWorker>) + Send + 'static) -> io::Result<Self> {
        let mut command = target.command();
        process::bind_to_this_thread(&mut command);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(mut input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("its pipes are missing"));
        };

        // A frozen worker stops reading, which must not block the supervisor.
        let (requests, unsent) = mpsc::channel();
        thread::spawn(move || unsent.iter().try_for_each(|frame: ToWorker| write_frame(&mut input, &frame)));
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            let mut greeting = String::new();
            if output.read_line(&mut greeting).is_ok() && greeting == GREETING {
                while let Ok(frame) = read_frame(&mut output) {
                    deliver(Some(frame));
                }
            }
            deliver(None);
        });
        let process = Self { child, requests, last_words: Some(thread::spawn(move || last_words(errors))) };
        process.send(ToWorker::Open(target.device.clone()));
        Ok(process)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// A request to a dead worker is lost; its death is reported through its output.
    pub fn send(&self, frame: ToWorker) {
        self.requests.send(frame).ok();
    }

    /// How the process ended, once its output has.
    pub fn ending(mut self) -> Ending {
        // A dying process closes its pipes before the driver has released its context.
        let deadline = Instant::now() + Duration::from_secs(5);
        let status = loop {
            match self.child.try_wait() {
                Ok(Some(status)) => break status,
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(1)),
                _ => return Ending::Other("its answers could not be read".to_owned()),
            }
        };
        if process::is_memory_fault(status) {
            return Ending::Segfault;
        }
        match self.last_words.take().and_then(|thread| thread.join().ok()).filter(|words| !words.is_empty()) {
            Some(words) => Ending::Other(format!("{status}: {words}")),
            None => Ending::Other(status.to_string()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The end of what the process wrote to standard error, on one line.
fn last_words(mut errors: impl Read) -> String {
    const KEPT_BYTES: usize = 400;
    let (mut kept, mut chunk) = (Vec::new(), [0; 1024]);
    while let Ok(length @ 1..) = errors.read(&mut chunk) {
        kept.extend_from_slice(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    String::from_utf8_lossy(&kept).split_whitespace().collect::<Vec<_>>().join(" ")
}
