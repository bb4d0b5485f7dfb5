//! A worker at the end of a child's pipes: this binary, or `ssh` to another machine's.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{Output, Transport};
use crate::platform::process;
use crate::worker::protocol::{FromWorker, ToWorker, VERSION, read_frame, read_greeting, write_frame};
use crate::worker::{Ending, Remote, Target};

/// People export it while debugging. It makes every launch wait, which would hide races and overlap.
const LAUNCH_BLOCKING: &str = "CUDA_LAUNCH_BLOCKING";
/// A remote worker ends itself when it has heard nothing for this long.
const LEASE: Duration = Duration::from_mins(2);

/// The error is a sentence.
pub(in crate::worker) fn connect(
    target: &Target,
    deliver: impl Fn(Output) + Send + 'static,
) -> Result<Box<dyn Transport>, String> {
    Ok(Box::new(Process::spawn(target, deliver)?))
}

fn command(target: &Target) -> Command {
    if let Some(remote) = &target.remote {
        return remote.command(&target.ssh);
    }
    let mut command = Command::new(&target.program);
    command.arg("worker").env_remove(LAUNCH_BLOCKING);
    command
}

/// Dropping it kills the process and reaps it.
struct Process {
    child: Child,
    remote: Option<Remote>,
    requests: Sender<ToWorker>,
    errors: LastWords,
}

impl Process {
    fn spawn(target: &Target, deliver: impl Fn(Output) + Send + 'static) -> Result<Self, String> {
        let explain = |error: io::Error| match &target.remote {
            Some(_) => format!(
                "`{}` could not be started: {error}. Install an OpenSSH client.",
                target.ssh.display()
            ),
            None => format!("The worker process could not be started: {error}."),
        };
        let mut command = command(target);
        process::bind_to_this_thread(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(explain)?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(explain(io::Error::other("its pipes are missing")));
        };

        // A frozen worker stops reading, which must not block the supervisor.
        let (requests, unsent) = mpsc::channel();
        let is_remote = target.remote.is_some();
        thread::spawn(move || write_requests(input, &unsent, is_remote));
        thread::spawn(move || deliver(read_output(output, &deliver)));
        Ok(Self { child, remote: target.remote.clone(), requests, errors: LastWords::gather(errors) })
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        // A dying process closes its pipes before the driver has released its context.
        wait_briefly(Duration::from_secs(5), || self.child.try_wait().ok().flatten())
    }
}

impl Transport for Process {
    fn send(&self, frame: ToWorker) {
        self.requests.send(frame).ok();
    }

    fn process_id(&self) -> Option<u32> {
        Some(self.child.id())
    }

    fn ending(mut self: Box<Self>) -> Ending {
        let Some(status) = self.exit_status() else {
            return Ending::Other("its answers could not be read".to_owned());
        };
        let known = match &self.remote {
            Some(remote) => remote.ending(status),
            None => process::is_memory_fault(status).then_some(Ending::Segfault),
        };
        known.unwrap_or_else(|| match self.errors.text() {
            words if words.is_empty() => Ending::Other(status.to_string()),
            words => Ending::Other(format!("{status}: {words}")),
        })
    }

    fn start_failure(mut self: Box<Self>) -> String {
        match (self.exit_status(), &self.remote) {
            (Some(status), Some(remote)) => remote.start_failure(status, &self.errors.text()),
            _ => format!("No device could be opened. {}", self.ending()),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn wait_briefly<T>(limit: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match look() {
            None if start.elapsed() < limit => thread::sleep(Duration::from_millis(1)),
            found => return found,
        }
    }
}

/// A link can drop without the far side being told, so a remote worker lives on a lease that this renews.
fn write_requests(mut input: impl Write, unsent: &Receiver<ToWorker>, is_remote: bool) -> io::Result<()> {
    let mut renewal = Instant::now();
    loop {
        if is_remote && Instant::now() >= renewal {
            write_frame(&mut input, &ToWorker::Lease(LEASE))?;
            renewal = Instant::now() + LEASE / 8;
        }
        match unsent.recv_timeout(LEASE / 8) {
            Ok(frame) => write_frame(&mut input, &frame)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

/// Delivers every frame, and gives what ended them.
fn read_output(output: impl Read, deliver: &impl Fn(Output)) -> Output {
    let on_bytes = || deliver(Output::Frame(FromWorker::Alive));
    let mut output = BufReader::new(Watched { inner: output, last_sign: Instant::now(), on_bytes });
    match read_greeting(&mut output) {
        Some(version) if version == VERSION => {}
        Some(version) => return Output::OtherVersion(version),
        None => return Output::Closed,
    }
    while let Ok(frame) = read_frame(&mut output) {
        deliver(Output::Frame(frame));
    }
    Output::Closed
}

/// Says once a second that bytes are arriving, so that a long answer on a slow link is not taken for a hang.
struct Watched<R, F> {
    inner: R,
    last_sign: Instant,
    on_bytes: F,
}

impl<R: Read, F: Fn()> Read for Watched<R, F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(into)?;
        if length > 0 && self.last_sign.elapsed() > Duration::from_secs(1) {
            self.last_sign = Instant::now();
            (self.on_bytes)();
        }
        Ok(length)
    }
}

/// The end of what the process wrote to standard error.
struct LastWords {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl LastWords {
    const KEPT_BYTES: usize = 400;

    fn gather(mut errors: impl Read + Send + 'static) -> Self {
        let kept = Arc::<Mutex<Vec<u8>>>::default();
        let shared = Arc::clone(&kept);
        let reader = thread::spawn(move || {
            let mut chunk = [0; 1024];
            while let Ok(length @ 1..) = errors.read(&mut chunk) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend_from_slice(&chunk[..length]);
                let excess = kept.len().saturating_sub(Self::KEPT_BYTES);
                kept.drain(..excess);
            }
        });
        Self { kept, reader }
    }

    /// On one line.
    fn text(&self) -> String {
        // A helper that ssh started can hold the pipe open long after ssh has gone.
        wait_briefly(Duration::from_millis(500), || self.reader.is_finished().then_some(()));
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(&kept).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
