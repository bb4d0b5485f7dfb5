//! Programs at the edges of the language are refused or run, and never panic.

use memloupe::backend::sim::Simulator;
use memloupe::labs::run_alone;
use memloupe::program::{Ending, Look, Position, ProgramSource, RunProgram, Session, ThreadId, ThreadStep};

use super::{folder, read};

/// Runs a program, and looks at it half way and inside its first kernel.
fn runs(text: &str) -> bool {
    let source = ProgramSource { max_steps: Some(20_000), ..ProgramSource::new(text) };
    let mut session = Session::default();
    let mut backend = Simulator::default();
    let run = run_alone(RunProgram::new(source.clone()), &mut session, &mut backend).unwrap();
    if run.timeline.count == 0 {
        return false;
    }
    let launch = run.calls.iter().position(|call| call.launch.is_some());
    let thread = launch.map(|call| ThreadId { call: call as u64, ..ThreadId::default() });
    let in_kernel = thread.map(|thread| Position::Thread(ThreadStep { thread, step: 1 }));
    for at in in_kernel.into_iter().chain([Position::Host(run.timeline.count / 2)]) {
        let look = Look { source: source.clone(), at, open: None, keeps_bytes: false };
        run_alone(look, &mut session, &mut backend).unwrap();
    }
    true
}

/// One program a line, in which ` @ ` stands for a line break.
fn lines(file: &str) -> Vec<String> {
    read(&folder().join(file)).lines().map(|line| line.replace(" @ ", "\n")).collect()
}

/// Between them they use the whole language. Each asserts its own results.
#[test]
fn the_fuzzers_seeds_are_correct_programs() {
    for line in lines("language.txt") {
        let run = super::simulate(ProgramSource::new(&line));
        assert!(
            run.ending == Ending::Exited { status: 0 } && !run.has_errors(),
            "{line}: {:?} {}",
            run.ending,
            run.stderr
        );
    }
}

/// One program a line, each at the edge of some arithmetic or type. An input that the fuzzer finds joins them.
#[test]
fn extreme_programs_never_panic() {
    let ran: Vec<bool> = lines("extremes.txt").iter().map(|line| runs(line)).collect();
    assert!(ran.contains(&true));
}
