//! Hosts that are fitted differently, and the HTML report of a comparison.

use memloupe::backend::health::{EccErrors, Repairs, Slowdowns};
use memloupe::labs::check::{self, Checkup, Status, Thresholds};
use memloupe::labs::memtest::{Plant, PlantKind, Results};
use memloupe::memory::size::{GIB, MIB};
use memloupe::report::compare::CompareReport;
use memloupe::report::device::memtest::{self, MemtestReport};
use memloupe::report::{Report, Snapshot};
use serde_json::json;

use crate::support::command::memloupe;
use crate::support::fixture;
use crate::timed::check_lab::healthy;

fn fitted() -> Checkup {
    let mut card = healthy();
    card.host_cards = Some(8);
    card.machine.driver_version = Some("580.105.08".into());
    card.device.total_bytes = 80 * GIB;
    card.health.ecc_enabled = Some(true);
    card.health.ecc_errors_lifetime = Some(EccErrors::default());
    card
}

fn fleet(hosts: usize) -> Vec<(String, Checkup)> {
    let named = |name: String| (name.clone(), Checkup { host: Some(name), ..fitted() });
    (0..hosts).map(|number| named(format!("n{number}"))).collect()
}

fn errors(corrected: u64, uncorrected: u64) -> EccErrors {
    EccErrors { corrected, uncorrected }
}

#[test]
fn the_host_that_is_fitted_differently_is_named() {
    type Change = fn(&mut Checkup);
    let cases: &[(Change, &str)] = &[
        (|it| it.host_cards = Some(7), "Its host has 7 cards, against 8"),
        (
            |it| it.machine.driver_version = Some("580.95.05".into()),
            "Its driver is 580.95.05, against 580.105.08",
        ),
        (|it| it.device.total_bytes = 75 * GIB, "It has 75 GiB of memory, against 80 GiB"),
        (|it| it.health.ecc_enabled = Some(false), "Its ECC is off"),
        (|it| it.device.total_bytes -= 100 * MIB, ""),
        (|it| it.health.ecc_enabled = None, ""),
        (|it| it.complete = false, "Its check was cut short"),
        (
            |it| {
                it.health.remapped_rows = Some(Repairs { pending: true, ..Repairs::default() });
                it.judge(&Thresholds::default());
            },
            "Its check warned: A row waits to be remapped",
        ),
        (|it| it.host_cards = None, ""),
        (
            |it| it.health.ecc_errors_lifetime = Some(errors(5000, 0)),
            "ECC has counted 5,000 corrected errors in its life, against 0",
        ),
        (|it| it.health.ecc_errors_lifetime = Some(errors(0, 1)), "ECC has counted 1 uncorrected error"),
        (|it| it.health.ecc_errors_lifetime = Some(errors(40, 0)), ""),
        (|it| it.health.ecc_errors_lifetime = None, ""),
    ];
    for hosts in [2, 5] {
        for &(change, expected) in cases {
            let mut checks = fleet(hosts);
            change(&mut checks[1].1);
            let members = check::compare(&checks, 10.0);
            let outliers: Vec<_> = members.iter().filter(|member| !member.reasons.is_empty()).collect();
            assert_eq!(outliers.len(), usize::from(!expected.is_empty()), "{expected} among {hosts}");
            assert!(
                outliers.iter().all(|it| it.name == "n1" && it.reasons[0].starts_with(expected)),
                "{outliers:?}"
            );
        }
    }
}

#[test]
fn in_an_old_fleet_only_far_more_errors_stand_out() {
    let mut checks = fleet(5);
    for ((_, card), corrected) in checks.iter_mut().zip([900, 2000, 3000, 8000, 90_000]) {
        card.health.ecc_errors_lifetime = Some(errors(corrected, 2));
    }
    let members = check::compare(&checks, 10.0);
    assert_eq!(members.iter().map(|member| member.reasons.len()).collect::<Vec<_>>(), [0, 0, 0, 0, 1]);
}

#[test]
fn soak_tests_are_compared_as_checks_are() {
    type Change = fn(&mut Results);
    let cases: &[(Change, &str)] = &[
        (|it| it.wrong_words = 2, "Its memory test failed: 2 words"),
        (|it| it.complete = false, "Its memory test was cut short"),
        (|it| it.bytes = GIB, "Its memory test covered 1 GiB"),
        (|it| it.patterns[0].seconds = Some(60.0), "Memory test, read + written: "),
        (|it| it.health.ecc_errors_lifetime = Some(errors(0, 3)), "ECC has counted 3"),
        (
            |it| it.health.slowdowns = Some(Slowdowns { readings: 9, heat: 1, ..Slowdowns::default() }),
            "Its memory test warned: Heat",
        ),
        (
            |it| {
                it.health.slowdowns = Some(Slowdowns { readings: 9, power_limit: 9, ..Slowdowns::default() });
            },
            "",
        ),
    ];
    let (source, recorded) = memtest::recording();
    let line = |host: &str, change: Change| {
        let mut results = Results { host: Some(host.into()), ..recorded.results.clone() };
        change(&mut results);
        format!("{host}: {}\n", Snapshot::new(source.clone(), MemtestReport::of(results)).json())
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    for &(change, expected) in cases {
        std::fs::write(&file, [line("n0", |_| ()), line("n1", change), line("n2", |_| ())].concat()).unwrap();
        let found = memloupe(&["compare", file.path().to_str().unwrap(), "--json"]).json();
        assert_eq!(found["outliers"], if expected.is_empty() { json!([]) } else { json!(["n1"]) });
        let reason = found["reports"][1]["reasons"][0].as_str().unwrap_or_default();
        assert!(reason.starts_with(expected), "{reason}");
    }
}

#[test]
fn a_failed_card_is_named_before_other_outliers() {
    let mut checks = fleet(12);
    checks[..4].iter_mut().for_each(|(_, card)| card.host_cards = Some(7));
    checks[9].1.figures[0].wrong_bytes = 1;
    checks[9].1.judge(&Thresholds::default());
    let report = CompareReport { members: check::compare(&checks, 10.0), ..CompareReport::default() };
    let detail = report.heading().detail;
    assert!(detail.starts_with("n9: Its check failed") && detail.ends_with("And 2 more."), "{detail}");
}

#[test]
fn a_report_that_does_not_count_its_cards_has_them_counted() {
    let host = |name: &str, cards: u32| {
        let card = |index| {
            let mut card = Checkup { host: Some(name.into()), ..healthy() };
            card.device.index = Some(index);
            card
        };
        let mut document = json!(card(0));
        document["cards"] = (0..cards).map(|index| json!(card(index))).collect();
        document.to_string()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [host("a", 4), host("b", 3), host("c", 4)].join("\n")).unwrap();
    let run = memloupe(&["compare", file.path().to_str().unwrap(), "--json"]);
    assert_eq!(run.json()["outliers"], json!(["b card 0"]));
}

#[test]
fn a_deep_check_fails_with_its_memory_test_and_warns_without_it() {
    let mut card =
        Checkup { memtest: Some(super::memtest::simulated(&[Plant::of(PlantKind::Flip)])), ..healthy() };
    card.judge(&Thresholds::default());
    assert_eq!((card.status(), card.verdicts[0].id.as_str()), (Status::Fail, "memtest"));
    card.memtest = None;
    card.skipped.push(check::Skipped { id: "memtest".into(), reason: "No memory is free.".into() });
    card.judge(&Thresholds::default());
    assert_eq!((card.status(), card.verdicts[0].evidence.as_str()), (Status::Warn, "No memory is free."));
}

#[test]
fn compare_and_show_write_the_same_tables_and_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let [all, capture, first, second] = ["all.json", "all.loupe", "a.html", "b.html"]
        .map(|name| folder.path().join(name).display().to_string());
    let odd = Checkup { host: Some("<script>x".into()), host_cards: Some(7), ..fitted() };
    std::fs::write(&all, json!([fitted(), odd]).to_string()).unwrap();
    assert_eq!(memloupe(&["compare", &all, "--html", &first, "--save", &capture]).status, 0);
    assert_eq!(memloupe(&["show", &capture, "--html", &second]).status, 0);
    for file in [first, second] {
        let page = std::fs::read_to_string(file).unwrap();
        assert!(page.contains("<td>&lt;script&gt;x</td><td>Its host has 7 cards, against 8</td>"));
        assert!(page.contains("<svg") && page.contains("580.105.08") && !page.contains("<script"));
        assert!(!page.contains(folder.path().to_str().unwrap()), "a report names no folder");
    }
}

#[test]
fn html_is_refused_where_it_would_be_empty_or_replace_other_work() {
    let folder = tempfile::tempdir().unwrap();
    let [page, source] = ["a.html", "a.cu"].map(|name| folder.path().join(name).display().to_string());
    let [waste, check] =
        ["waste", "check"].map(|name| fixture(&format!("captures/v1-{name}.loupe")).display().to_string());
    memloupe(&["show", &waste, "--html", &page]).assert_refused(2, "needs a check");
    std::fs::write(&source, "int main() {}").unwrap();
    assert_eq!(memloupe(&["show", &check, "--html", &source]).status, 2);
    assert_eq!(memloupe(&["compare", &check, &check, "--html", &source]).status, 2);
    assert_eq!(std::fs::read_to_string(source).unwrap(), "int main() {}");
}
