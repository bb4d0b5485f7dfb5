//! Where each way of stepping leads.

use crate::program::{Position, Run, ThreadId, ThreadStep};
use crate::report::program::ProgramReport;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Start,
    PreviousCall,
    Back,
    Forward,
    NextCall,
    End,
}

/// Stepping off either end of a thread returns to the host, on that side of the launch.
pub fn destination(report: &ProgramReport, from: Position, way: Move) -> Position {
    let run = &report.run;
    let step = match (from, way) {
        (Position::Host(step), _) => step.min(run.timeline.count),
        (Position::Thread(at), _) => {
            let count = report.thread.as_ref().map_or(u64::MAX, |timeline| timeline.count);
            let launch = report.call(at.thread.call).map_or(0, |call| call.step);
            match way {
                Move::Back if at.step > 0 => {
                    return Position::Thread(ThreadStep { step: at.step.min(count).saturating_sub(1), ..at });
                }
                Move::Forward if at.step < count => {
                    return Position::Thread(ThreadStep { step: at.step + 1, ..at });
                }
                Move::Back | Move::PreviousCall => launch.saturating_add(1),
                _ => launch,
            }
        }
    };
    let step = match way {
        Move::Start => 0,
        Move::PreviousCall => after_calls(run).rfind(|&after| after < step).unwrap_or(0),
        Move::Back => step.saturating_sub(1),
        Move::Forward => step.saturating_add(1),
        Move::NextCall => after_calls(run).find(|&after| after > step).unwrap_or(u64::MAX),
        Move::End => u64::MAX,
    };
    Position::Host(step.min(run.timeline.count))
}

/// The step at which each call's effect shows.
pub fn after_calls(run: &Run) -> impl DoubleEndedIterator<Item = u64> {
    run.calls.iter().map(|call| call.step.saturating_add(1))
}

/// The index of each launch that ran, among the calls.
pub fn launches(run: &Run) -> impl Iterator<Item = u64> {
    let calls = (0..).zip(&run.calls);
    calls.filter(|(_, call)| call.launch.is_some() && call.result == "cudaSuccess").map(|(index, _)| index)
}

/// The threads to search for a line that the host never runs: each finding's, and each kernel's first.
pub fn likely_threads(report: &ProgramReport) -> Vec<ThreadId> {
    let mut threads: Vec<_> =
        report.focused_finding().and_then(|finding| finding.thread).into_iter().collect();
    let mut kernels = Vec::new();
    for call in launches(&report.run) {
        let kernel = report.call(call).map(|call| &call.name);
        if !kernels.contains(&kernel) {
            kernels.push(kernel);
            threads.push(ThreadId { call, ..ThreadId::default() });
        }
    }
    threads
}
