//! Compiles and runs a source, and reaches any moment of that run again from its checkpoints.

use std::cell::RefCell;
use std::rc::Rc;

use super::checkpoints::Checkpoints;
use super::launch::{self, Prepared};
use super::lockstep::{Cards, Live, Recording, Replay};
use super::running::{run_on, start};
use super::{Ending, Position, ProgramSource, Run, RunProgram, describe, other_pitch};
use crate::labs::{Context, LabError, Outcome};
use crate::language::Compilation;
use crate::ledger::ThreadId;
use crate::machine::traffic::Recorder;
use crate::machine::{Goal, Machine};

/// The last run, kept so that any moment of it can be reached again.
#[derive(Default)]
pub struct Session {
    last: Option<Finished>,
    cards: Cards,
}

struct Finished {
    source: ProgramSource,
    recording: Recording,
    checkpoints: Checkpoints,
    at_end: Machine,
    paused: Option<(Goal, Machine)>,
}

impl Session {
    pub(super) fn run(&mut self, job: RunProgram, cx: &mut Context<'_, ()>) -> Outcome<Run> {
        self.last = None;
        let RunProgram { source, faults, will_step } = job;
        let Prepared { compilation, kernels, launcher } = launch::compile(&source);
        let Compilation { program, declarations, repairs, sizes } = compilation;
        let mut run = Run { kernels, launcher, ..describe::reading(&declarations, &repairs, &sizes) };
        run.notes.extend(source.launch.as_ref().and_then(|launch| launch.note(&run)));
        let program = match program {
            Ok(program) => program,
            Err(problem) => {
                run.ending = Ending::Refused(describe::problem(&declarations, &problem));
                run.refusal = Some(describe::refusal(&problem));
                run.smaller = problem.is_limit().then(|| describe::smaller_for_refusal(&sizes)).flatten();
                return Ok(run);
            }
        };
        cx.stop_if_cancelled()?;
        let mut driver = Live::open(&program, &mut self.cards, faults, cx);
        let mut machine = start(Rc::new(program), declarations, driver.device(), &source);
        let mut checkpoints = Checkpoints::new(&machine);
        let halt = run_on(&mut machine, &mut driver, will_step.then_some(&mut checkpoints));
        let recording = driver.close(&machine.ledger, &mut run);
        describe::outcome(&machine, &halt?, &sizes, &mut run);
        other_pitch::drop_false_alarms(&mut run.findings, &machine, &source, cx)?;
        self.last = Some(Finished { source, recording, checkpoints, at_end: machine, paused: None });
        Ok(run)
    }

    /// What the last run learnt from its backend.
    pub(super) fn recording(&self) -> Option<Recording> {
        self.last.as_ref().map(|last| last.recording.clone())
    }

    /// Repeats a run that another worker made, without the backend.
    pub(super) fn adopt(
        &mut self,
        source: ProgramSource,
        recording: Recording,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<()> {
        self.last = None;
        let Compilation { program, declarations, .. } = launch::compile(&source).compilation;
        let program = program.map_err(|problem| LabError::Refused(problem.message))?;
        let mut machine = start(Rc::new(program), declarations, recording.device(), &source);
        let mut checkpoints = Checkpoints::new(&machine);
        run_on(&mut machine, &mut Replay { recording: &recording, cx }, Some(&mut checkpoints))?;
        self.last = Some(Finished { source, recording, checkpoints, at_end: machine, paused: None });
        Ok(())
    }

    fn finished(&mut self, source: &ProgramSource, cx: &mut Context<'_, ()>) -> Outcome<&mut Finished> {
        if self.last.as_ref().is_none_or(|last| last.source != *source) {
            let job = RunProgram { will_step: true, ..RunProgram::new(source.clone()) };
            if let Ending::Refused(problem) = self.run(job, cx)?.ending {
                return Err(LabError::Refused(problem.message));
            }
        }
        let last = self.last.as_mut().ok_or(LabError::Cancelled)?;
        // One job asks many times, and bytes that are shared compare at once.
        last.source.inputs.clone_from(&source.inputs);
        Ok(last)
    }

    /// The machine at a position, and whether that is the end.
    pub(super) fn machine_at(
        &mut self,
        source: &ProgramSource,
        at: Position,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<(&Machine, bool)> {
        let finished = self.finished(source, cx)?;
        let goal = match at {
            Position::Host(step) if step < finished.at_end.host_steps() => Goal::HostStep(step),
            Position::Host(_) => return Ok((&finished.at_end, true)),
            Position::Thread(at) => Goal::Thread(at.thread.into(), at.step),
        };
        Ok((finished.pause_at(goal, goal, cx)?, false))
    }

    pub(super) fn pause_at(
        &mut self,
        source: &ProgramSource,
        goal: Goal,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<&Machine> {
        self.finished(source, cx)?.pause_at(goal, goal, cx)
    }

    /// The machine as a thread ends, with the thread's whole timeline.
    pub(super) fn follow(
        &mut self,
        source: &ProgramSource,
        thread: ThreadId,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<&Machine> {
        let finished = self.finished(source, cx)?;
        // An earlier pause there may have begun after the thread did.
        finished.paused = None;
        finished.pause_at(Goal::Thread(thread, 0), Goal::Thread(thread, u64::MAX), cx)
    }

    /// Runs the recorder's blocks again, and gives the machine as they leave it.
    pub(super) fn record(
        &mut self,
        source: &ProgramSource,
        recorder: &Rc<RefCell<Recorder>>,
        cx: &mut Context<'_, ()>,
    ) -> Outcome<Machine> {
        let finished = self.finished(source, cx)?;
        let first = finished.at_end.thread_of(recorder.borrow().wanted.threads.start).unwrap_or_default();
        let mut machine = finished.checkpoints.before(Goal::Thread(first, 0));
        machine.aim_to_record(Rc::clone(recorder), finished.at_end.host_steps());
        // A checkpoint of this machine would go on recording.
        run_on(&mut machine, &mut Replay { recording: &finished.recording, cx }, None)?;
        Ok(machine)
    }
}

impl Finished {
    /// Replays from a checkpoint before `from`, until `goal`.
    fn pause_at(&mut self, from: Goal, goal: Goal, cx: &mut Context<'_, ()>) -> Outcome<&Machine> {
        let machine = match self.paused.take() {
            Some((reached, machine)) if reached == goal => machine,
            _ => {
                let mut machine = self.checkpoints.before(from);
                machine.aim(goal, self.at_end.host_steps());
                let mut driver = Replay { recording: &self.recording, cx };
                run_on(&mut machine, &mut driver, Some(&mut self.checkpoints))?;
                machine
            }
        };
        Ok(&self.paused.insert((goal, machine)).1)
    }
}
