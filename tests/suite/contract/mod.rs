//! One table of driver behaviour, which the simulator and a real card must both match.
//!
//! The expected answers were seen on Hopper cards. Other cards may differ where CUDA promises nothing.

mod allocation;
mod copies;
mod faults;
mod host_memory;
mod ordering;
mod rig;
mod simulator;

use std::sync::Mutex;

use memloupe::backend::sim::Simulator;
use memloupe::backend::{self, Backend, DeviceChoice, DriverError, Result};

use self::rig::Rig;
use crate::support::rerun;

const CARD_PROCESSES: usize = 8;
const OK: &str = "ok";
const INVALID: &str = "CUDA_ERROR_INVALID_VALUE";
const NO_MEMORY: &str = "CUDA_ERROR_OUT_OF_MEMORY";
const ILLEGAL_LATER: &str = "ok, then CUDA_ERROR_ILLEGAL_ADDRESS";
const SEGFAULT: &str = "segmentation fault";

/// A name, the expected outcome, and the calls.
type Case = (&'static str, &'static str, fn(&mut Rig) -> Result<String>);

fn cases() -> impl Iterator<Item = &'static Case> + Send {
    [allocation::CASES, copies::CASES, faults::CASES, host_memory::CASES, ordering::CASES]
        .into_iter()
        .flatten()
}

fn ok<T>(result: Result<T>) -> Result<String> {
    result.map(|_| OK.to_owned())
}

/// What the calls gave, then any error that a synchronise brings out, which must be sticky.
fn outcome((_, _, calls): &Case, backend: Box<dyn Backend>) -> String {
    let mut rig = Rig::new(backend);
    let result = calls(&mut rig).unwrap_or_else(DriverError::name);
    let late = rig.synchronize().err();
    assert_eq!((rig.sticky_error(), rig.alloc_device(64).err()), (late, late));
    late.map_or(result.clone(), |error| format!("{result}, then {}", error.name()))
}

fn mismatch((name, expected, _): &Case, seen: &str) -> Option<String> {
    // A wild address gives either error, depending on what the card keeps there.
    let seen = seen.replace("INVALID_ADDRESS_SPACE", "ILLEGAL_ADDRESS");
    (seen != *expected).then(|| format!("{name}: expected {expected}; saw {seen}"))
}

#[test]
fn the_simulator_keeps_it() {
    let wrong: Vec<_> =
        cases().filter_map(|case| mismatch(case, &outcome(case, Box::new(Simulator::default())))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs a card"]
fn a_card_keeps_it() {
    if let Some(name) = rerun::asked_case() {
        memloupe::platform::process::forbid_core_files();
        let (card, _) = backend::open(&DeviceChoice::Card(0)).unwrap();
        return rerun::answer(&outcome(cases().find(|case| case.0 == name).unwrap(), card));
    }
    backend::list_cards().unwrap();
    let (queue, wrong) = (Mutex::new(cases()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..CARD_PROCESSES {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let seen = outcome_in_child(case);
                    wrong.lock().unwrap().extend(mismatch(case, &seen));
                }
            });
        }
    });
    let wrong = wrong.into_inner().unwrap();
    assert!(wrong.is_empty(), "{} of {} differ:\n{}", wrong.len(), cases().count(), wrong.join("\n"));
}

fn outcome_in_child(case: &Case) -> String {
    let seen = rerun::answer_in(&rerun::command("contract::a_card_keeps_it", case.0).output().unwrap());
    if seen.contains("SIGSEGV") { SEGFAULT.to_owned() } else { seen }
}
