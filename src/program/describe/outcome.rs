//! What reading a source and running it gave.

use super::buffer_sizes::buffer_sizes;
use super::{calls, coverage, files, findings, smaller};
use crate::language::{self, Reason, Size};
use crate::ledger::{Declarations, Remark, Span};
use crate::machine::{Halt, Machine};
use crate::program::{Define, Ending, Note, Problem, Refusal, Run, SourceLine, Step, Timeline};

fn line(declarations: &Declarations, span: Option<Span>) -> SourceLine {
    span.map_or(SourceLine::NONE, |span| declarations.spans.line(span))
}

fn note(declarations: &Declarations, remark: &Remark) -> Note {
    Note { line: line(declarations, remark.span), message: remark.message.clone() }
}

pub fn problem(declarations: &Declarations, problem: &language::Problem) -> Problem {
    Problem { line: line(declarations, problem.span), message: problem.message.clone() }
}

pub fn refusal(problem: &language::Problem) -> Refusal {
    match problem.reason {
        Reason::Mistake | Reason::Undeclared => Refusal::Invalid,
        Reason::NotInLibrary => Refusal::NotInLibrary,
        Reason::Unsupported => Refusal::Unsupported,
        Reason::Limit => Refusal::TooLarge,
    }
}

/// A run that has only been read.
pub fn reading(declarations: &Declarations, repairs: &[Remark], sizes: &[Size]) -> Run {
    let define = |size: &Size| Define {
        name: size.name.to_string(),
        line: declarations.spans.line(size.span),
        written: size.written,
        value: size.value,
        is_integer: size.is_integer,
    };
    Run {
        repairs: repairs.iter().map(|repair| note(declarations, repair)).collect(),
        file_names: declarations.spans.short_names().to_vec(),
        defines: sizes.iter().map(define).collect(),
        ..Run::default()
    }
}

/// The first statements of the host or of the followed thread.
pub fn steps(machine: &Machine) -> Vec<Step> {
    let statements = machine.timeline().iter();
    statements
        .map(|statement| Step { line: machine.ledger.line(statement.span), depth: statement.depth })
        .collect()
}

/// Adds to `run` what the machine has done.
pub fn outcome(machine: &Machine, halt: &Halt, sizes: &[Size], run: &mut Run) {
    let declarations = &machine.ledger.declarations;
    run.ending = ending(machine, halt);
    run.stdout = String::from_utf8_lossy(&machine.output.stdout).into_owned();
    run.stderr = String::from_utf8_lossy(&machine.output.stderr).into_owned();
    run.findings = findings::findings(machine);
    run.buffer_sizes = buffer_sizes(machine, &run.findings);
    run.calls = calls::calls(machine);
    run.line_costs = super::traffic::line_costs(machine, machine.traffic.keys().copied());
    run.page_moves = super::managed::moves(machine);
    run.call_count = machine.ledger.call_count;
    run.timeline = Timeline { count: machine.host_steps(), steps: steps(machine) };
    run.notes.extend(machine.notes.iter().map(|remark| note(declarations, remark)));
    if !machine.output.from_device.is_empty() && run.problem().is_none() {
        let message = "What a kernel printed is lost, because the host never waited for it: call `cudaDeviceSynchronize`.";
        run.notes.push(Note::general(message));
    }
    run.notes.extend(files::notes(machine));
    run.written_files = files::written(machine);
    run.missing_files = machine.files.failed_opens.iter().map(|failed| failed.path.clone()).collect();
    run.gap = coverage::gap(machine, run);
    run.notes.extend(coverage::idle_kernels(machine, run));
    let met_limit = matches!(halt, Halt::Problem(problem) if problem.is_limit());
    if met_limit || machine.sampled.is_some() {
        run.smaller = smaller::smaller(machine, sizes, met_limit);
    }
}

fn ending(machine: &Machine, halt: &Halt) -> Ending {
    let line = machine.ledger.line(machine.span());
    let stopped = |message: &str| Ending::Stopped(Problem { line, message: message.to_owned() });
    match halt {
        Halt::Exit(status) => Ending::Exited { status: status & 0xff },
        Halt::Crash(death) => Ending::Crashed { status: death.status(), line, cause: death.to_string() },
        Halt::Problem(own) => Ending::Stopped(problem(&machine.ledger.declarations, own)),
        Halt::NotComputed => stopped("What the program does next depends on results that were not computed."),
        Halt::Cancelled | Halt::Paused | Halt::Rest | Halt::Fault(..) => stopped("The run was interrupted."),
    }
}
