//! The worker's jobs: run a program, then look at any moment of that run.

use serde::{Deserialize, Serialize};

use super::machine::Goal;
use super::{BufferId, ByteRange, Cell, Position, Run, Session, Snapshot, ThreadId, ThreadStep, Timeline};
use crate::labs::{Context, Job, LabError, Order, Outcome, Registry};

/// A program and all that decides how it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub text: String,
    /// As with `-D`. Each also replaces a numeric `#define` of the same name.
    pub defines: Vec<(String, String)>,
    /// What `main` finds in `argv` after the program's name.
    pub arguments: Vec<String>,
    /// Replaces the limit on the statements that a run may take.
    pub max_steps: Option<u64>,
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Runs a program to its end. A source that cannot run is a result too: see [`Run::problem`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunProgram(pub Source);

/// Variables and buffers at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect {
    pub source: Source,
    pub at: Position,
}

/// The steps of one GPU thread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowThread {
    pub source: Source,
    pub thread: ThreadId,
}

/// The first host step after `after` that is on `line`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindStep {
    pub source: Source,
    pub line: u32,
    pub after: u64,
}

/// Up to 1 MiB of a buffer, with each byte's writer. The range is cut to the buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bytes {
    pub source: Source,
    pub at: Position,
    pub buffer: BufferId,
    pub offset: u64,
    pub bytes: u64,
}

/// A buffer seen as rows of `row_bytes`, reduced to `columns` × `rows` cells, row by row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    pub source: Source,
    pub at: Position,
    pub buffer: BufferId,
    pub row_bytes: u64,
    pub columns: u32,
    pub rows: u32,
}

macro_rules! job {
    ($job:ident $name:literal $output:ty, $run:expr) => {
        impl Job for $job {
            const NAME: &'static str = $name;
            const ORDER: Order = Order::NewestWins;
            type State = Session;
            type Progress = ();
            type Output = $output;

            fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<$output> {
                let run: fn(Self, &mut Session, &mut Context<'_, ()>) -> Outcome<$output> = $run;
                run(self, session, cx)
            }
        }
    };
}

job!(RunProgram "program.run" Run, |job, session, cx| session.run(job.0, cx));

job!(Inspect "program.inspect" Snapshot, |job, session, cx| {
    let (machine, ended) = session.machine_at(&job.source, job.at, cx)?;
    Ok(machine.snapshot(ended))
});

job!(FollowThread "program.follow" Timeline, |job, session, cx| {
    let goal = Goal::Thread(ThreadStep { thread: job.thread, step: u64::MAX });
    let (machine, _) = session.pause_at(&job.source, goal, cx)?;
    if machine.control.thread_timeline.steps.is_empty() {
        return Err(LabError::Refused("That thread never ran.".to_owned()));
    }
    let steps = machine.control.thread_timeline.steps.clone();
    let is_running = machine.thread.writer == machine.control.followed;
    Ok(Timeline { count: if is_running { machine.thread.steps } else { steps.len() as u64 }, steps })
});

job!(FindStep "program.find-step" Option<u64>, |job, session, cx| {
    let (machine, found) = session.pause_at(&job.source, Goal::Line { line: job.line, after: job.after }, cx)?;
    Ok(found.then_some(machine.thread.steps))
});

job!(Bytes "program.bytes" ByteRange, |job, session, cx| {
    let (machine, _) = session.machine_at(&job.source, job.at, cx)?;
    machine.byte_range(job.buffer, job.offset, job.bytes).ok_or_else(no_such_buffer)
});

job!(Overview "program.overview" Vec<Cell>, |job, session, cx| {
    let (machine, _) = session.machine_at(&job.source, job.at, cx)?;
    machine.overview(job.buffer, job.row_bytes, job.columns, job.rows).ok_or_else(no_such_buffer)
});

fn no_such_buffer() -> LabError {
    LabError::Refused("That buffer does not exist at this step.".to_owned())
}

pub fn register(jobs: &mut Registry) {
    jobs.add::<RunProgram>();
    jobs.add::<Inspect>();
    jobs.add::<FollowThread>();
    jobs.add::<FindStep>();
    jobs.add::<Bytes>();
    jobs.add::<Overview>();
    super::look::register(jobs);
}
