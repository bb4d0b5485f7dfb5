//! Whole checks of laptops, desktops and cloud machines: a card of known speed, seen through the mock NVML.

use memloupe::backend::DeviceChoice;
use memloupe::labs::check::{Check, Status, Thresholds};
use memloupe::memory::size::KIB;
use memloupe::worker::Worker;

use super::{Machine, expect};
use crate::support::{rerun, target};
use crate::timed::fake_card::{FakeCard, UP_GB_PER_S};

/// Checks a card that uploads at `gb_per_s`, and answers with its status and its verdicts.
pub fn answer_with_check(gb_per_s: f64, check: Check) {
    let mut card = FakeCard::new();
    card.info.pci_bus_id = Some("ffff:ff:1f.0".into());
    card.speed = gb_per_s / UP_GB_PER_S;
    let found = card.run(Check { link_bytes: 64 * KIB, rounds: 3, ..check }).unwrap();
    let verdicts =
        found.verdicts.iter().map(|verdict| format!("{}: {}", verdict.status.name(), verdict.title));
    let outcome = if found.status() == Status::Pass { "healthy" } else { "blamed" };
    rerun::answer(&format!("{outcome}; {}", verdicts.collect::<Vec<_>>().join("; ")));
}

#[test]
fn a_link_fails_only_against_what_is_known() {
    if let Some(case) = rerun::asked_case() {
        let (gb_per_s, demand) = case.split_once(' ').unwrap_or((&case, ""));
        let thresholds = Thresholds {
            least_width: (demand == "16 lanes").then_some(16),
            least_generation: (demand == "generation 4").then_some(4),
            strict: demand == "strict",
            ..Thresholds::default()
        };
        return answer_with_check(gb_per_s.parse().unwrap(), Check { thresholds, ..Check::default() });
    }
    let machine = Machine::new("healthy::a_link_fails_only_against_what_is_known");
    for (settings, case, expected) in [
        ("", "25", ["healthy", "pass: The link is at full speed"]),
        ("lanes=8", "12 strict", ["healthy", "unknown: The link has 8 lanes"]),
        ("lanes=8", "12 generation 4", ["healthy", "unknown: The link has 8 lanes"]),
        ("lanes=4", "6", ["healthy", "unknown: The link has 4 lanes"]),
        // About half a second of copies, and the packets that waking costs.
        ("asleep=130", "25", ["healthy", "pass: The link is at full speed"]),
        ("lanes=8", "12 16 lanes", ["blamed", "fail: The link is narrow: 8 of 16"]),
        ("lanes=8", "3", ["blamed", "fail: Copies fall short of the link"]),
        ("lanes=1", "1.5", ["blamed", "warn: The link is narrow: 1 of 16"]),
        ("generation=1", "3", ["blamed", "warn: The link is slow"]),
        ("generation=3", "12 generation 4", ["blamed", "fail: The link is slow"]),
    ] {
        expect(&mut machine.child(&format!("processes=1 {settings}"), case), &expected);
    }
}

#[test]
fn a_desktop_and_our_own_workers_are_not_other_processes() {
    if let Some(spares) = rerun::asked_case() {
        let worker = Worker::new(target(DeviceChoice::Auto));
        worker.open().unwrap();
        // Neither a spare that has ended nor one that never started is on the card.
        worker.spare().open().unwrap();
        let _unused = worker.spare();
        let spares: Vec<_> = (0..spares.parse().unwrap()).map(|_: u32| worker.spare()).collect();
        for spare in &spares {
            spare.open().unwrap();
        }
        return answer_with_check(25.0, Check { own_spares: worker.running_spares(), ..Check::default() });
    }
    let machine = Machine::new("healthy::a_desktop_and_our_own_workers_are_not_other_processes");
    for (settings, spares, expected) in [
        ("processes=1 desktop=14", "0", ["healthy", "pass: No other compute process"]),
        ("processes=3 desktop=1", "2", ["healthy", "pass: No other compute process"]),
        ("processes=0", "0", ["healthy", "unknown: Other processes"]),
        ("processes=2 desktop=14", "0", ["blamed", "warn: Another process"]),
        ("processes=3", "1", ["blamed", "warn: Another process"]),
    ] {
        expect(&mut machine.child(settings, spares), &expected);
    }
}
