//! `compare`: which reports stand out, and the many ways in which reports get saved.

use memloupe::labs::check::{self, Checkup};
use memloupe::report::Report;
use memloupe::report::compare::CompareReport;
use serde_json::{Value, json};

use super::check_lab::healthy;
use crate::support::command::{self, Run, memloupe};

fn outliers(count: usize, change: impl Fn(usize, &mut Checkup)) -> Vec<usize> {
    let check = |index: usize| {
        let mut card = Checkup { host: Some(format!("n{index}")), ..healthy() };
        change(index, &mut card);
        (index.to_string(), card)
    };
    let members = check::compare(&(0..count).map(check).collect::<Vec<_>>(), 10.0);
    (0..count).filter(|&index| !members[index].reasons.is_empty()).collect()
}

#[test]
fn the_worse_of_two_is_the_outlier() {
    assert_eq!(outliers(2, |index, card| card.figures[0].value -= 10.0 * index as f64), [1]);
    assert_eq!(outliers(2, |index, card| card.figures[3].value += 300.0 * index as f64), [1]);
    assert!(outliers(2, |index, card| card.figures[0].value -= index as f64).is_empty());
}

#[test]
fn outliers_stand_out_from_a_scattered_fleet() {
    let scatter = |index: usize| 0.88 + 0.24 * fastrand::Rng::with_seed(index as u64).f64();
    let found = outliers(1000, |index, card| {
        card.figures[0].value *= if index % 400 == 7 { 0.4 } else { scatter(index) }
    });
    assert_eq!(found, [7, 407, 807]);
    let half_broken = outliers(10, |index, card| card.figures[0].value /= (1 + index % 2) as f64);
    assert_eq!(half_broken, [1, 3, 5, 7, 9]);
}

#[test]
fn cards_are_held_against_their_own_model_and_link() {
    let mixed = outliers(7, |index, card| {
        if index >= 4 {
            (card.machine.card, card.figures[2].value) = ("Larger".into(), 4000.0);
        }
        card.machine.link.under_load.iter_mut().filter(|_| index == 1).for_each(|link| link.width = 8);
    });
    assert_eq!(mixed, [1]);
}

#[test]
fn a_rare_model_stands_out_however_well_its_cards_agree() {
    for (usual, other, stands_out) in
        [(6, 1, true), (3, 2, true), (64, 8, true), (2, 2, false), (8, 8, false)]
    {
        let found = outliers(usual + other, |index, card| {
            if index >= usual {
                card.machine.card = "Other".into();
            }
        });
        let expected = if stands_out { usual..usual + other } else { 0..0 };
        assert_eq!(found, expected.collect::<Vec<_>>(), "{usual} and {other}");
    }
}

#[test]
fn a_report_that_is_given_twice_counts_once_and_is_named() {
    let good = report("a", 25.0).to_string();
    let slow = report("b", 12.0).to_string();
    let found = compare(&[("slow", slow.as_bytes()), ("good", good.as_bytes())], &["slow", "--json"]).json();
    assert_eq!(found["outliers"], json!(["slow", "slow"]));
    let twice = compare(&[("good", good.as_bytes())], &["good", "--strict"]);
    assert!(
        twice.status == 1 && twice.stdout.starts_with("Both reports agree; one is a repeat"),
        "{twice:?}"
    );
    assert!(twice.stdout.contains("Note: good repeats an earlier report"));
}

#[test]
fn a_report_of_no_card_at_hand_is_named() {
    let good = report("a", 25.0).to_string();
    for (line, caution, words) in [
        ("check --recorded --json", "example", "one is the bundled example"),
        ("memtest --recorded --json", "example", "one is the bundled example"),
        ("memtest --device sim --size 8k --json", "simulated", "one is simulated"),
    ] {
        let other = memloupe(&line.split(' ').collect::<Vec<_>>()).stdout;
        let run = compare(&[("good", good.as_bytes()), ("other", other.as_bytes())], &["--json", "--strict"]);
        let found = run.json();
        assert_eq!((run.status, &found["reports"][1]["caution"]), (1, &json!(caution)));
        assert!(found["headline"].as_str().unwrap().ends_with(words), "{found}");
        assert!(found["cautions"][0].as_str().unwrap().starts_with("other is "));
    }
}

#[test]
fn each_row_names_its_host() {
    let [good, slow] = [report("gpu01", 25.0), report("gpu02", 12.0)].map(|it| it.to_string());
    let files = [("a.json", good.as_bytes()), ("b.json", slow.as_bytes())];
    let text = compare(&files, &[]).stdout;
    assert!(text.contains("a.json  gpu01  unknown") && text.contains("outlier: b.json (gpu02)"), "{text}");
    assert_eq!(compare(&files, &["--json"]).json()["reports"][0]["host"], "gpu01");
    assert!(compare(&files, &["--csv"]).stdout.ends_with(",gpu02\n"));
}

fn report(host: &str, upload_gb_per_s: f64) -> Value {
    let mut card = Checkup { host: Some(host.into()), ..healthy() };
    card.figures[0].value = upload_gb_per_s;
    let mut document = json!(card);
    document["format_version"] = json!(1);
    document
}

fn compare(files: &[(&str, &[u8])], flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    command::run(
        command::command()
            .current_dir(&folder)
            .arg("compare")
            .args(files.iter().map(|file| file.0))
            .args(flags),
    )
}

/// The lines of both reports in turn, each behind its prefix.
fn interleaved(reports: [&Value; 2], prefixes: [&str; 2]) -> String {
    let [first, second] = reports.map(|report| format!("{report:#}"));
    let pairs = first.lines().zip(second.lines());
    pairs.flat_map(|(one, other)| [prefixes[0], one, "\n", prefixes[1], other, "\n"]).collect()
}

#[test]
fn reads_a_report_however_it_was_saved() {
    let (good, slow) = (format!("{:#}\n", report("a", 25.0)), format!("{:#}\n", report("b", 12.0)));
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{slow}").encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    for saved in [
        format!("\u{feff}{}", slow.replace('\n', "\r\n")).into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("Warning: Permanently added 'b'\n[motd] hello\n{slow}Connection to b closed.\n").into_bytes(),
    ] {
        let found = compare(&[("a.json", good.as_bytes()), ("b.json", &saved)], &["--json"]).json();
        assert_eq!((&found["outliers"], &found["notes"]), (&json!(["b.json"]), &json!([])));
    }
}

#[test]
fn reads_many_reports_from_one_file() {
    let (good, slow) = (report("a", 25.0), report("b", 12.0));
    let mut all = report("c", 25.0);
    all["cards"] = json!([report("c", 25.0), report("c", 12.0)]);
    all["cards"][1]["device"]["index"] = json!(1);
    for (text, outlier) in [
        (interleaved([&good, &slow], ["gpu-01: ", "gpu-02: "]), "gpu-02"),
        (interleaved([&good, &slow], [" 9: ", "10: "]), "b"),
        (format!("{good}{slow:#}"), "b"),
        (format!("{:#}", json!([good, slow])), "b"),
        (all.to_string(), "all card 1"),
    ] {
        assert_eq!(compare(&[("all", text.as_bytes())], &["--json"]).json()["outliers"], json!([outlier]));
    }
}

#[test]
fn a_host_with_no_report_is_named_and_fails_a_strict_comparison() {
    let good = report("a", 25.0);
    let text =
        interleaved([&good, &good], ["n1: ", "n2: "]) + "n3: error: no card\npdsh@head: n3: ssh exited\n";
    let run = compare(&[("all", text.as_bytes())], &[]);
    assert!(
        run.status == 0
            && run.stdout.contains("Both reports agree")
            && run.stdout.contains("n3 gave no report")
    );
    assert_eq!(compare(&[("all", text.as_bytes())], &["--strict"]).status, 1);
}

#[test]
fn a_report_that_is_cut_short_is_named_and_the_rest_are_compared() {
    let whole = memloupe(&["check", "--recorded", "--json"]).stdout;
    let whole = whole.replace("\"example\": true", "\"example\": false");
    let of = |host: &str| whole.replace("\"host\": null", &format!("\"host\": \"{host}\""));
    let behind = |prefix: &str, text: &str| -> String {
        text.lines().flat_map(|line| [prefix, ": ", line, "\n"]).collect()
    };
    let (first, last) = (of("n1"), of("n3"));
    let name_end = of("n2").find("\"n2\"").unwrap() + 4;
    // Every kind of place: in a key, in a value, and where a value is due.
    for cut in of("n2").char_indices().map(|(at, _)| at).filter(|&at| at >= name_end).take(40).step_by(3) {
        let short = &of("n2")[..cut];
        let cases = [
            vec![[behind("n1", &first), behind("n2", short), behind("n3", &last)].concat()],
            vec![
                [behind("0", &first), behind("1", short), behind("2", &last), "1: Killed\n".into()].concat(),
            ],
            vec![[&*first, short, &*last].concat()],
            vec![first.clone(), short.to_owned(), last.clone()],
        ];
        for texts in cases {
            let files: Vec<_> = ["a", "b", "c"].into_iter().zip(texts.iter().map(String::as_bytes)).collect();
            let run = compare(&files, &["--json"]);
            let found = run.json();
            assert_eq!(
                (run.status, &found["headline"]),
                (0, &json!("Both reports agree; one more is missing"))
            );
            assert!(found["notes"][0].as_str().unwrap().contains("of n2 is cut short"), "{}", found["notes"]);
        }
    }
    let with_empty = [("a", first.as_bytes()), ("b", &b""[..]), ("c", last.as_bytes())];
    assert!(compare(&with_empty, &[]).stdout.contains("A report in b is left out"));
    assert_eq!(compare(&with_empty, &["--strict"]).status, 1);
}

#[test]
fn two_way_copies_may_differ_as_they_do_between_healthy_runs() {
    let with_two_way = |slow_gb_per_s: f64| {
        outliers(2, |index, card| {
            card.figures[4].id = check::FigureKind::UploadBothWays.id().into();
            card.figures[4].value = [48.7, slow_gb_per_s][index];
        })
    };
    assert!(with_two_way(38.6).is_empty());
    assert_eq!(with_two_way(24.0), [1]);
}

#[test]
fn reads_captures_and_saves_one() {
    let folder = tempfile::tempdir().unwrap();
    let [check, both] =
        ["check.loupe", "both.loupe"].map(|name| folder.path().join(name).display().to_string());
    memloupe(&["check", "--recorded", "--save", &check]);
    let compared = memloupe(&["compare", &check, &check, "--save", &both]);
    assert!(compared.stdout.starts_with("Both reports agree"), "{compared:?}");
    assert_eq!(memloupe(&["show", &both]).stdout.lines().next(), compared.stdout.lines().next());
}

#[test]
fn unusable_files_are_named_with_the_cause() {
    let good = report("a", 25.0).to_string();
    for (bad, words) in [
        ("", "empty"),
        (&good[..200], "cut short"),
        ("Healthy: 25 GB/s", "--json"),
        ("{\"pitch_bytes\": 512}", "no `figures`"),
        ("{\"figures\": []}", "no figure and no verdict"),
        ("{\"experiment\": \"sweep\"}", "--overlay"),
        ("{\"figures\": [{\"id\": \"x\", \"value\": \"fast\", \"unit\": \"\"}]}", "damaged"),
        (&good.replace("\"format_version\":1", "\"format_version\":2"), "newer"),
    ] {
        let run = compare(&[("good", good.as_bytes()), ("bad", bad.as_bytes())], &[]);
        run.assert_refused(2, words);
        assert!(run.stderr.contains("Cannot use bad:"));
    }
    compare(&[("good", good.as_bytes())], &[]).assert_refused(2, "at least 2");
    compare(
        &[("many", "{\"figures\":[{\"id\":\"x\",\"value\":1,\"unit\":\"\"}]}".repeat(1001).as_bytes())],
        &[],
    )
    .assert_refused(2, "at most 1,000");
}

#[test]
fn the_figure_says_why_its_one_outlier_stands_out() {
    let mut failed = healthy();
    failed.figures[0].wrong_bytes = 1;
    failed.judge(&check::Thresholds::default());
    let members = check::compare(&[("a".into(), healthy()), ("b".into(), failed)], 10.0);
    let heading = CompareReport { members, ..CompareReport::default() }.heading();
    assert_eq!(heading.detail, "Its check failed: Bytes were corrupted.");
}

#[test]
fn any_one_unusable_report_is_named_and_the_rest_are_compared() {
    let good = report("a", 25.0).to_string();
    let newer = good.replace("\"format_version\":1", "\"format_version\":2");
    let unmarked: Vec<_> = good.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let capture = |name: &str| std::fs::read(crate::support::fixture(&format!("captures/{name}"))).unwrap();
    for (bad, words) in [
        (&capture("v1-check.loupe")[..200], "cut short"),
        (&capture("v1-waste.loupe"), "no check"),
        (b"ssh: connect to host n3 port 22: No route to host\n", "no JSON"),
        (&unmarked, "UTF-16 needs a byte order mark"),
        (b"{\"error\": \"no card\"}", "no `figures`"),
        (b"{\"cards\": []}", "no `figures`"),
        (b"{\"experiment\": \"sweep\"}", "--overlay"),
        (newer.as_bytes(), "newer"),
    ] {
        let files = [("a", good.as_bytes()), ("bad", bad), ("c", good.as_bytes())];
        let run = compare(&files, &[]);
        assert_eq!(run.status, 0, "{run:?}");
        for words in ["Both reports agree", "A report in bad is left out", words] {
            assert!(run.stdout.contains(words), "{words} in {run:?}");
        }
        assert_eq!(compare(&files, &["--strict"]).status, 1);
    }
    for bad in [&newer, "{\"figures\": [7]}"] {
        let all = format!("n1: {good}\nn2: {bad}\nn3: {good}\n");
        let run = compare(&[("all", all.as_bytes())], &[]);
        assert!(run.stdout.contains("Both reports agree") && run.stdout.contains("as for n2, "), "{run:?}");
    }
    let both = [("a", good.as_bytes()), ("b", good.as_bytes())];
    compare(&both, &["mistyped"]).assert_refused(2, "Cannot use mistyped");
}

#[test]
fn reports_with_no_figure_get_no_median_and_no_key() {
    let saved = memloupe(&["memtest", "--device", "sim", "--size", "8k", "--json"]).stdout;
    let text = compare(&[("a.json", saved.as_bytes()), ("b.json", saved.as_bytes())], &[]).stdout;
    assert!(text.contains("Memory tests") && !text.contains("Median") && !text.contains("GB/s"), "{text}");
    assert!(!text.contains("\n\n\n"), "{text}");
}

#[test]
fn an_outlier_that_shared_its_card_says_so_first() {
    let reasons = |slower_by: f64| {
        let mut shared = Checkup { host: Some("b".into()), other_processes: Some(1), ..healthy() };
        shared.figures[0].value -= slower_by;
        check::compare(&[("a".into(), healthy()), ("b".into(), shared)], 10.0).remove(1).reasons
    };
    assert_eq!(reasons(10.0)[0], "Another process was on the card during its check");
    assert_eq!(reasons(0.0), [""; 0]);
}

#[test]
fn an_html_report_is_named_as_one() {
    let good = report("a", 25.0).to_string();
    let run = compare(&[("a.json", good.as_bytes()), ("b.html", b"<!DOCTYPE html>\n<html></html>")], &[]);
    run.assert_refused(2, "it is a page for reading");
}

#[test]
fn the_table_has_the_median_that_outliers_are_held_against() {
    let [good, slow] = [report("a", 25.0), report("b", 12.0)].map(|it| it.to_string());
    let text = compare(&[("a.json", good.as_bytes()), ("b.json", slow.as_bytes())], &[]).stdout;
    let median = text.lines().find(|line| line.trim_start().starts_with("Median")).unwrap();
    assert!(median.contains("25.0") && text.contains("below 25.0 GB/s"), "{text}");
}
