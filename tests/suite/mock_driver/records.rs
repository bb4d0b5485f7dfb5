//! What a card has recorded of its own health, read through the mock NVML.

use memloupe::labs::check::Check;
use memloupe::labs::memtest::{Settings, Test};
use memloupe::memory::size::{KIB, MIB};

use super::healthy::answer_with_check;
use super::{Machine, expect};
use crate::support::rerun;
use crate::timed::fake_card::FakeCard;

/// NVML's fields: ECC's mode, then its corrected and uncorrected errors, recent and in the card's life.
const ECC: &str = "field1=1 field3=0 field4=0 field5=0 field6=0";
/// After corrected and uncorrected errors, then whether one is pending, and whether one failed.
const ROWS: &str = "field142=0 field143=0 field144=0 field145=0";
const PAGES: &str = "field29=0 field30=0 field31=0";

#[test]
fn each_record_has_its_verdict() {
    if rerun::asked_case().is_some() {
        return answer_with_check(25.0, Check::default());
    }
    let machine = Machine::new("records::each_record_has_its_verdict");
    let silent = [
        "unknown: ECC errors",
        "unknown: Remapped rows",
        "unknown: Slowdowns by heat",
        "unknown: Slowdowns by power",
    ];
    expect(&mut machine.child("processes=1", "check"), &silent);
    // The first setting of a name counts.
    for (settings, repairs, expected) in [
        (
            "",
            ROWS,
            [
                "healthy",
                "pass: ECC counts no recent error; pass: No remapped rows; pass: No slowdown by heat",
            ],
        ),
        ("field1=0", ROWS, ["healthy", "unknown: ECC is off"]),
        ("field3=5 field6=1", ROWS, ["healthy", "pass: ECC has corrected every recent error"]),
        ("field3=5 rise3=2", ROWS, ["blamed", "warn: ECC corrected 2 errors during the run"]),
        ("field4=1", ROWS, ["blamed", "fail: ECC could not correct 1 error"]),
        ("field142=2 field143=1", ROWS, ["healthy", "pass: 3 remapped rows"]),
        ("field144=1", ROWS, ["blamed", "warn: A row waits to be remapped"]),
        ("field145=1", ROWS, ["blamed", "fail: A row could not be remapped"]),
        ("field29=3", PAGES, ["healthy", "pass: 3 retired pages"]),
        ("field31=1", PAGES, ["blamed", "warn: A page waits to be retired"]),
        ("field29=60 field30=3", PAGES, ["blamed", "fail: 63 retired pages"]),
        ("slowed=1", ROWS, ["healthy", "pass: No slowdown by power"]),
        ("slowed=32 slowed-for=1", ROWS, ["blamed", "warn: Heat slowed the card"]),
        ("slowed=72", ROWS, ["fail: The card overheated", "pass: No slowdown by power"]),
        ("slowed=4", ROWS, ["blamed", "warn: The power limit slowed the card"]),
        ("slowed=4 slowed-for=1", ROWS, ["healthy", "pass: The power limit was met only briefly"]),
        ("slowed=136", ROWS, ["fail: The power supply braked", "pass: No slowdown by heat"]),
    ] {
        expect(
            &mut machine.child(&format!("{settings} processes=1 slowed=0 {ECC} {repairs}"), "check"),
            &expected,
        );
    }
}

#[test]
fn a_memory_test_hears_of_ecc_and_of_other_users() {
    if rerun::asked_case().is_some() {
        let mut card = FakeCard::new();
        card.info.pci_bus_id = Some("ffff:ff:1f.0".into());
        card.reported_free_bytes = Some(600 * MIB);
        let settings = Settings { size_bytes: Some(8 * KIB), ..Settings::default() };
        let results = card.run(Test { settings, own_spares: 0 }).unwrap();
        let reserved_for = results.reserved_for.as_deref().unwrap_or("nobody");
        return rerun::answer(&format!("{}; reserve for {reserved_for}", results.status().name()));
    }
    let machine = Machine::new("records::a_memory_test_hears_of_ecc_and_of_other_users");
    for (settings, expected) in [
        ("field3=9", "pass; reserve for nobody"),
        ("rise3=1", "warn; reserve for nobody"),
        ("rise4=1", "fail; reserve for nobody"),
        ("display=1", "pass; reserve for the display"),
        ("desktop=2", "pass; reserve for the display"),
        ("processes=2", "pass; reserve for other processes"),
    ] {
        expect(&mut machine.child(&format!("{settings} processes=1 {ECC}"), "test"), &[expected]);
    }
}

#[test]
fn a_check_keeps_what_the_card_tells_of_itself() {
    if rerun::asked_case().is_some() {
        let mut card = FakeCard::new();
        card.info.pci_bus_id = Some("ffff:ff:1f.0".into());
        let found = card.run(Check { link_bytes: 64 * KIB, rounds: 3, ..Check::default() }).unwrap();
        return rerun::answer(&format!("{:?}, {:?} W", found.identity, found.power_limit_watts));
    }
    let machine = Machine::new("records::a_check_keeps_what_the_card_tells_of_itself");
    expect(&mut machine.child("", "check"), &["uuid: Some(\"GPU-mock\"), serial: None", "Some(450) W"]);
}
