//! `bench` and `check` on the bundled recordings.

use memloupe::export::{self, Drawing, Style};
use memloupe::labs::check::{FigureKind, Thresholds};
use memloupe::labs::transfers::{EXPERIMENTS, Settings};
use memloupe::report::device::{self, DeviceReport};
use memloupe::report::transfers::{TransfersReport, recording};
use memloupe::report::{Report, Snapshot, SourceKind};

use crate::support::command::memloupe;

#[test]
fn without_a_card_they_point_to_the_recording() {
    for args in [&["bench"][..], &["check"], &["check", "--all"], &["bench", "rows", "--device", "sim"]] {
        memloupe(args).assert_refused(3, "--recorded");
    }
}

#[test]
fn the_recordings_answer_every_control() {
    for experiment in EXPERIMENTS {
        let ((source, results), full) = (recording(experiment), Settings::full(experiment));
        assert!(
            source.kind == SourceKind::Recorded && source.device.contains("NVIDIA") && source.date.is_some()
        );
        assert!(results.complete && results.wrong_bytes() == 0);
        for case in full.cases().iter().filter(|case| results.find(case).is_none()) {
            assert!(case.method == "kernel" && !results.skipped.is_empty(), "{case:?} is missing");
        }
        for part in experiment.parts {
            let settings = Settings { part: part.name.into(), ..Settings::of(experiment) };
            let report = TransfersReport::new(&settings, &results, &[]);
            assert!(
                report.heading().stats.len() >= 3 && report.results.remarks().count() == 0,
                "{}",
                part.name
            );
            assert_eq!(report.cuda_excerpt().lines().count(), 3);
        }
    }
    let (_, card) = device::recording();
    assert!(card.host.is_none() && FigureKind::ALL.iter().all(|&kind| card.figure(kind).is_some()));
}

#[test]
fn json_and_csv_hold_the_same_points() {
    let args = ["bench", "--recorded", "--memory", "pinned,pinned", "--direction", "both", "--size", "1M"];
    let json = memloupe(&[&args[..], &["--json"]].concat()).json();
    assert_eq!((&json["source"]["kind"], &json["clock"]), (&"recorded".into(), &"host".into()));
    let points = json["series"][0]["points"].as_array().unwrap();
    let csv = memloupe(&[&args[..], &["--csv"]].concat()).stdout;
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!((points.len(), rows.len()), (21, 21));
    for field in ["x", "bytes", "median_seconds", "gb_per_s", "samples"] {
        assert_eq!(points[20][field].to_string(), rows[20][field]);
    }
}

#[test]
fn options_that_do_not_apply_are_refused() {
    for (args, words) in [
        ("bench --size 0", "at least 1"),
        ("bench --size 2G", "from 64 KiB to 1 GiB"),
        ("bench stride --memory pinned", "takes no --memory"),
        ("bench zero-copy --memory pageable", "one or more of pinned"),
        ("bench sweep --rows 4", "takes no --rows"),
        ("bench overlap --streams 9", "from 1 to 8"),
        ("bench zero-copy --read-percent 101", "from 10 to 100"),
        ("bench rows --rows 100 --recorded", "only --rows 16, 256, 4096"),
        ("bench stride --part tall", "stride, offset, alignment"),
        ("bench --overlay nowhere.json", "nowhere.json"),
        ("check --min speed=3", "host_to_device_memcpy_ce"),
        ("check --min-share nan", "give a number"),
        ("check --markdown --json", "Only one format"),
    ] {
        memloupe(&args.split(' ').collect::<Vec<_>>()).assert_refused(2, words);
    }
}

#[test]
fn the_cuda_programs_run_with_no_mistake() {
    let folder = tempfile::tempdir().unwrap();
    for experiment in EXPERIMENTS {
        let file = folder.path().join("program.cu").display().to_string();
        std::fs::write(&file, memloupe(&["bench", experiment.name, "--cuda"]).stdout).unwrap();
        let found = memloupe(&["run", &file, "--device", "sim", "--json"]).json();
        // Copies of pageable memory get a note, and are the point.
        assert!(found["findings"].as_array().unwrap().iter().all(|it| it["severity"] == "note"), "{found}");
        assert!(found["stdout"].as_str().unwrap().lines().count() >= 4);
    }
}

#[test]
fn an_earlier_run_is_drawn_behind_the_results() {
    let folder = tempfile::tempdir().unwrap();
    let [earlier, figure] =
        ["monday.loupe", "both.svg"].map(|name| folder.path().join(name).display().to_string());
    assert_eq!(memloupe(&["bench", "--recorded", "--save", &earlier]).status, 0);
    assert_eq!(memloupe(&["bench", "--recorded", "--overlay", &earlier, "--export", &figure]).status, 0);
    assert!(std::fs::read_to_string(figure).unwrap().contains("monday: Pinned, to GPU"));
    memloupe(&["bench", "rows", "--recorded", "--overlay", &earlier])
        .assert_refused(2, "no results of the rows");
}

#[test]
fn thresholds_set_the_exit_status() {
    let status = |flags: &[&str]| {
        let run = memloupe(&[&["check", "--recorded", "--json"], flags].concat());
        (run.status, run.json()["status"] == "fail")
    };
    assert_eq!(status(&["--min-bandwidth", "1GB/s", "--min-share", "50%", "--min-width", "16"]), (0, false));
    for flags in
        [["--min-bandwidth", "500"], ["--min-generation", "7"], ["--max", "host_device_latency_sm=5ns"]]
    {
        assert_eq!(status(&flags), (1, true));
    }
    let missed = memloupe(&["check", "--recorded", "--min-bandwidth", "500"]).stdout;
    assert!(missed.starts_with("An example from another machine. Failed."), "{missed}");
}

#[test]
fn names_stay_text_in_every_format() {
    const NAME: &str = "=<script>alert(1)</script> | *x* [y](z)\n\x1b[2J";
    let (mut source, mut card) = device::recording();
    (source.device, card.machine.card, card.host) = (NAME.into(), NAME.into(), Some(NAME.into()));
    let report = DeviceReport::of(card);
    let html = export::check_html(&report, &source, &[]);
    assert!(html.contains("<svg") && html.contains("&lt;script&gt;") && !html.contains("<script"));
    assert!(!html.contains("src=") && !html.contains("href=\"http"), "the report must be self-contained");
    let markdown = device::markdown(&report, &source);
    assert!(
        markdown.contains(r"&lt;/script&gt; \| \*x\* \[y\](z) ") && markdown.contains("device_local_copy")
    );
    assert!(report.csv().unwrap().contains(",'=<script>"));
    let printed = [html, markdown, report.csv().unwrap(), Snapshot::new(source, report).text()];
    assert!(printed.iter().all(|text| !text.contains('\x1b')));
}

#[test]
fn one_bad_card_fails_a_check_of_all() {
    let (source, good) = device::recording();
    let mut bad = good.clone();
    (bad.device.index, bad.figures[0].wrong_bytes) = (Some(1), 3);
    bad.judge(&Thresholds::default());
    let report = DeviceReport::of_all(vec![good, bad]);
    assert!(report.failed() && report.text().contains("FAIL    Card 1"));
    assert_eq!(
        (&report.json()["status"], &report.json()["cards"][0]["status"]),
        (&"fail".into(), &"pass".into())
    );
    assert!(
        Drawing::of(&Snapshot::new(source, report), "", Style::default())
            .svg()
            .contains("Bytes were corrupted")
    );
}

#[test]
fn a_check_says_whose_it_is_and_ends_with_its_outcome() {
    let (source, mut card) = device::recording();
    (card.host, card.device.pci_bus_id) = (Some("gpu07".into()), Some("0000:3b:00.0".into()));
    let (date, report) = (card.machine.date.clone(), DeviceReport::of(card));
    let (text, markdown) = (report.text(), device::markdown(&report, &source));
    assert!(text.contains("gpu07") && !markdown.contains("gpu07"));
    assert!(text.contains("0000:3b:00.0") && markdown.contains(&format!("| Date | {date} |")));
    assert_eq!(text.lines().last(), text.lines().next());
}

#[test]
fn a_report_names_the_very_card_but_a_bug_report_does_not() {
    let (source, mut card) = device::recording();
    card.identity.uuid = Some("GPU-0a1b".into());
    card.identity.serial = Some("4711".into());
    let report = DeviceReport::of(card);
    for document in [report.text(), report.json().to_string(), export::check_html(&report, &source, &[])] {
        assert!(document.contains("GPU-0a1b") && document.contains("4711"), "{document}");
    }
    let markdown = device::markdown(&report, &source);
    assert!(!markdown.contains("GPU-0a1b") && !markdown.contains("4711"), "{markdown}");
}

#[test]
fn a_report_is_not_taken_for_that_of_more_than_it_checked() {
    let (source, mut card) = device::recording();
    let example = export::check_html(&DeviceReport::of(card.clone()), &source, &[]);
    assert!(example.contains("<h1>GPU check of another machine, as an example"));
    card.example = false;
    card.host_cards = Some(8);
    card.note_other_cards();
    let report = DeviceReport::of(card);
    let words = "Only one of this host's 8 cards was checked";
    for document in [report.text(), report.heading().detail, export::check_html(&report, &source, &[])] {
        assert!(document.contains(words), "{document}");
    }
    assert_eq!(report.json()["status"], "pass");
}

#[test]
fn each_file_that_is_written_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for (flag, name) in [("--markdown", "a.md"), ("--save", "a.loupe"), ("--export", "a.svg")] {
        let file = folder.path().join(name).display().to_string();
        assert_eq!(memloupe(&["check", "--recorded", flag, &file]).stderr, format!("Wrote {file}\n"));
    }
}
