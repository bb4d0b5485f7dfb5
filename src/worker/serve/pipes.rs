//! Serving as a process, on standard input and output.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use super::{Channel, Server};
use crate::labs::{self, Registry};
use crate::platform::process;
use crate::worker::protocol::{FromWorker, ToWorker, read_frame, write_frame, write_greeting};
use crate::{program, trace};

/// Room for the front end's recursion on every platform. Only the pages in use cost memory.
const STACK_BYTES: usize = 256 << 20;

/// Serves jobs until standard input closes.
pub fn serve() -> io::Result<()> {
    process::forbid_core_files();
    let mut output = process::take_stdout()?;
    write_greeting(&mut output)?;

    let cancelled = Arc::new(AtomicU64::new(0));
    let (sender, requests) = mpsc::channel();
    let pipe = Pipe { output, cancelled: Arc::clone(&cancelled) };
    let (renewals, leases) = mpsc::channel();
    std::thread::spawn(move || end_with_the_lease(&leases));
    // Reading apart from the job lets a cancellation, or the parent's death, arrive while a job is stuck.
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(frame) = read_frame(&mut input) {
            match frame {
                ToWorker::Cancel { id } => cancelled.store(id, Ordering::Relaxed),
                ToWorker::Lease(term) => drop(renewals.send(term)),
                other => drop(sender.send(other)),
            }
        }
        process::exit_now();
    });
    let jobs =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || run_jobs(&requests, pipe))?;
    jobs.join().map_err(|_| io::Error::other("a job stopped on an internal error"))?
}

/// A worker that was never given a lease has no limit.
fn end_with_the_lease(leases: &Receiver<Duration>) {
    let mut term = Duration::MAX;
    while let Ok(renewed) = leases.recv_timeout(term) {
        term = renewed;
    }
    process::exit_now();
}

fn run_jobs(requests: &Receiver<ToWorker>, pipe: Pipe) -> io::Result<()> {
    let Ok(ToWorker::Open(choice)) = requests.recv() else {
        return Err(io::Error::other("the first request must open a device"));
    };
    let jobs = Registry::of(&[labs::register, program::register, trace::register]);
    let Some(mut server) = Server::open(&choice, jobs, pipe)? else { return Ok(()) };
    while let Ok(ToWorker::Run { id, name, job }) = requests.recv() {
        server.run(id, &name, &job)?;
    }
    Ok(())
}

struct Pipe {
    output: Box<dyn Write + Send>,
    /// The last job that was cancelled. Ids start at 1.
    cancelled: Arc<AtomicU64>,
}

impl Channel for Pipe {
    fn send(&mut self, frame: &FromWorker) -> io::Result<()> {
        write_frame(&mut self.output, frame)
    }

    fn is_cancelled(&mut self, job: u64) -> bool {
        self.cancelled.load(Ordering::Relaxed) == job
    }
}
