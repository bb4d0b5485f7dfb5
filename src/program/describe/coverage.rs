//! What a run left unchecked, although it did not stop there.

use crate::language::Side;
use crate::ledger::Allocator;
use crate::machine::Machine;
use crate::memory::size::count;
use crate::program::{Coverage, Ending, Gap, Note, Problem, Run};

pub fn gap(machine: &Machine, run: &Run) -> Option<Gap> {
    sampled_launch(machine).or_else(|| super::files::gap(machine, run)).or_else(|| early_exit(machine, run))
}

fn sampled_launch(machine: &Machine) -> Option<Gap> {
    let sampled = machine.sampled.as_ref()?;
    let others = match sampled.later_launches {
        0 => String::new(),
        1 => ", and part of one later launch".to_owned(),
        later => format!(", and part of {} later launches", count(later)),
    };
    let message = format!(
        "`{}` is too large to run whole: {} of its {} blocks ran{others}. What the rest would write was not computed.",
        machine.program.routines[sampled.routine].name,
        count(sampled.blocks_run),
        count(sampled.shape.blocks()),
    );
    Some(Gap {
        coverage: Coverage::Partial,
        reason: Problem { line: machine.ledger.line(sampled.span), message },
    })
}

/// A program that prints its usage, or gives up, has done none of what it was written for.
fn early_exit(machine: &Machine, run: &Run) -> Option<Gap> {
    let Ending::Exited { status } = run.ending else { return None };
    if run.has_errors() || !machine.launched.is_empty() {
        return None;
    }
    let has_launches = machine.program.has_launches();
    let has_allocations = Allocator::OF_CUDA.iter().any(|allocator| machine.program.calls(allocator.name()));
    let has_allocated =
        machine.ledger.buffers.iter().any(|(_, buffer)| buffer.allocator().is_some_and(Allocator::is_cuda));
    let has_tried = has_allocated || machine.ledger.failed_allocation.is_some();
    let (coverage, message) = match () {
        () if !has_tried && (has_launches || has_allocations) => (
            Coverage::None,
            "The program ended before any of its CUDA work, so nothing was checked. Does it need arguments?"
                .to_owned(),
        ),
        () if has_launches && status != 0 => (
            Coverage::Partial,
            format!(
                "The program exited with status {status} before its first launch, so no kernel was checked."
            ),
        ),
        () => return None,
    };
    Some(Gap { coverage, reason: Problem { line: machine.ledger.line(machine.span()), message } })
}

/// Names the kernels of a program that ran to its end without launching them.
pub fn idle_kernels(machine: &Machine, run: &Run) -> Option<Note> {
    const MOST_NAMED: usize = 4;
    let routines = machine.program.routines.iter().enumerate();
    let idle =
        routines.filter(|(index, routine)| routine.side == Side::Kernel && !machine.launched.contains(index));
    let mut names: Vec<String> = idle.map(|(_, routine)| format!("`{}`", routine.name)).collect();
    names.dedup();
    if names.is_empty() || run.coverage() != Coverage::Whole || run.has_errors() {
        return None;
    }
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED).len();
        names.push(format!("and {others} more"));
    }
    Some(Note::general(format!("Never launched, so not checked: {}.", names.join(", "))))
}
