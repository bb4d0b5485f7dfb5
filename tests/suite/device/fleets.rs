//! Hosts that are fitted differently, and the HTML report of a comparison.

use memloupe::backend::health::Repairs;
use memloupe::labs::check::{self, Checkup, Status, Thresholds};
use memloupe::labs::memtest::{Plant, PlantKind};
use memloupe::memory::size::{GIB, MIB};
use memloupe::report::Report;
use memloupe::report::compare::CompareReport;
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
    card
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
    ];
    for hosts in [2, 5] {
        for &(change, expected) in cases {
            let mut checks: Vec<_> = (0..hosts).map(|host| (format!("n{host}"), fitted())).collect();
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
fn a_failed_card_is_named_before_other_outliers() {
    let mut checks: Vec<_> = (0..12).map(|host| (format!("n{host}"), fitted())).collect();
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
