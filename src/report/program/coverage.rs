//! Words for how much of a program was checked.

use crate::memory::size;
use crate::program::{Call, Coverage, Ending, Run};

/// How much ran, in one line. `None` when all of it did.
pub fn coverage_words(run: &Run) -> Option<String> {
    let extent = match run.coverage() {
        Coverage::Whole => return None,
        Coverage::None => return Some("Nothing was checked".to_owned()),
        Coverage::Partial => [blocks(run), stop(run)].into_iter().flatten().collect::<Vec<_>>(),
    };
    let extent =
        if extent.is_empty() { "not all of the program ran".to_owned() } else { extent.join(", and ") };
    Some(format!("Partial check: {extent}"))
}

/// Counts the blocks of every launch that took place.
fn blocks(run: &Run) -> Option<String> {
    run.calls.iter().find_map(sample_words)?;
    let launches = run.calls.iter().filter(|call| call.blocks_run > Some(0));
    let ran = launches.clone().filter_map(|call| call.blocks_run).fold(0, u64::saturating_add);
    let all =
        launches.filter_map(|call| call.launch).map(|shape| shape.blocks()).fold(0, u64::saturating_add);
    let is_listed = run.call_count <= run.calls.len() as u64;
    Some(format!("{}{}", share(ran, all), if is_listed { "" } else { " in the first launches" }))
}

fn stop(run: &Run) -> Option<String> {
    let Ending::Stopped(problem) = &run.ending else { return None };
    let place =
        if problem.line.is_none() { String::new() } else { format!(" on line {}", run.named(problem.line)) };
    Some(format!("the run stopped{place}"))
}

/// `10 of 1,024 blocks ran`, for a launch of which some blocks ran and others did not.
pub fn sample_words(call: &Call) -> Option<String> {
    let all = call.launch?.blocks();
    call.blocks_run.filter(|ran| (1..all).contains(ran)).map(|ran| share(ran, all))
}

fn share(ran: u64, all: u64) -> String {
    format!("{} of {} ran", size::count(ran), size::counted(all, "block"))
}
