//! The worker's jobs: run a program, then look at any moment of that run.

use serde::{Deserialize, Serialize};

use super::{
    BufferId, ByteRange, Cell, Position, ProgramSource, ProgramState, Run, Session, SourceLine, ThreadId,
    Timeline, describe,
};
use crate::labs::{Context, Faults, Job, LabError, Order, Outcome};
use crate::machine::Goal;

/// Runs a program to its end. A source that cannot run is a result too: see [`Run::problem`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunProgram {
    pub source: ProgramSource,
    pub faults: Faults,
    /// Whether other moments of the run will be looked at, so that it pays to keep checkpoints.
    pub will_step: bool,
}

impl RunProgram {
    pub fn new(source: ProgramSource) -> Self {
        Self { source, faults: Faults::Predict, will_step: false }
    }
}

/// Variables and buffers at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inspect {
    pub source: ProgramSource,
    pub at: Position,
}

/// The steps of one GPU thread.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowThread {
    pub source: ProgramSource,
    pub thread: ThreadId,
}

/// The first host step after `after` that is on `line`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindStep {
    pub source: ProgramSource,
    pub line: SourceLine,
    pub after: u64,
}

/// Up to 1 MiB of a buffer, with each byte's writer. The range is cut to the buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bytes {
    pub source: ProgramSource,
    pub at: Position,
    pub buffer: BufferId,
    pub offset: u64,
    pub bytes: u64,
}

/// A buffer seen as rows of `row_bytes`, reduced to `columns` × `rows` cells, row by row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    pub source: ProgramSource,
    pub at: Position,
    pub buffer: BufferId,
    pub row_bytes: u64,
    pub columns: u32,
    pub rows: u32,
}

/// The bytes of one of [`Run::written_files`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadWrittenFile {
    pub source: ProgramSource,
    pub path: String,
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

job!(RunProgram "program.run" Run, |job, session, cx| session.run(job, cx));

job!(Inspect "program.inspect" ProgramState, |job, session, cx| {
    let (machine, has_ended) = session.machine_at(&job.source, job.at, cx)?;
    Ok(describe::state(machine, has_ended))
});

job!(FollowThread "program.follow" Timeline, |job, session, cx| {
    let machine = session.follow(&job.source, job.thread.into(), cx)?;
    let steps = describe::steps(machine);
    if steps.is_empty() {
        return Err(LabError::Refused("That thread never ran.".to_owned()));
    }
    let count = machine.thread_steps().filter(|_| machine.has_reached_goal());
    Ok(Timeline { count: count.unwrap_or(steps.len() as u64), steps })
});

job!(FindStep "program.find-step" Option<u64>, |job, session, cx| {
    let machine = session.pause_at(&job.source, Goal::Line { line: job.line, after: job.after }, cx)?;
    Ok(machine.has_reached_goal().then(|| machine.host_steps()))
});

job!(Bytes "program.bytes" ByteRange, |job, session, cx| {
    let (machine, _) = session.machine_at(&job.source, job.at, cx)?;
    describe::byte_range(machine, job.buffer.into(), job.offset, job.bytes).ok_or_else(no_such_buffer)
});

job!(Overview "program.overview" Vec<Cell>, |job, session, cx| {
    let (machine, _) = session.machine_at(&job.source, job.at, cx)?;
    describe::overview(machine, job.buffer.into(), job.row_bytes, job.columns, job.rows).ok_or_else(no_such_buffer)
});

job!(ReadWrittenFile "program.written-file" serde_bytes::ByteBuf, |job, session, cx| {
    let (machine, _) = session.machine_at(&job.source, Position::END, cx)?;
    let file = machine.files.named().find(|(path, _)| *path == job.path);
    let (_, contents) = file.ok_or_else(|| LabError::Refused("The program wrote no such file.".to_owned()))?;
    Ok(contents.read(0, contents.length).into())
});

fn no_such_buffer() -> LabError {
    LabError::Refused("That buffer does not exist at this step.".to_owned())
}
