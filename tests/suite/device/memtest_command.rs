//! `memtest` and `check --deep`, as a user runs them.

use serde_json::json;

use crate::support::command::{Run, memloupe};

fn simulated(options: &str) -> Run {
    let words = "memtest --device sim".split(' ').chain(options.split(' '));
    memloupe(&words.collect::<Vec<_>>())
}

#[test]
fn a_pass_says_what_it_does_not_prove() {
    let run = simulated("--size 64k");
    assert_eq!(run.status, 0);
    for words in ["Every word of 64 KiB came back right", "does not prove", "ECC hides single", "Simulated"] {
        assert!(run.stdout.contains(words), "{words} in {run:?}");
    }
    let document = simulated("--size 64k --rounds 2 --json").json();
    let fields = ["status", "bytes_tested", "bytes_moved", "wrong_words"].map(|key| &document[key]);
    assert_eq!(json!(fields), json!(["pass", 65_536, 40 * 65_536, 0]));
    assert_eq!(document["patterns"][0]["name"], "own_address");
}

#[test]
fn a_wrong_word_fails_and_is_kept_in_a_capture() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.loupe").display().to_string();
    let run = simulated(&format!("--size 64k --plant stuck@0x1230 --json --save {file}"));
    let word = &run.json()["words"][0];
    assert_eq!(
        (run.status, json!([word["offset"], word["bits"], word["repeats"]])),
        (1, json!([0x1230, [21], true]))
    );
    let shown = memloupe(&["show", &file, "--json"]);
    assert_eq!((shown.status, &shown.json()["words"][0]), (1, word));
    assert_eq!(shown.json()["source"]["kind"], "simulated");
    assert!(memloupe(&["show", &file]).stdout.starts_with("Planted, and found. 1 word of 64 KiB is wrong"));
}

#[test]
fn show_reads_back_the_json_of_both_commands() {
    let folder = tempfile::tempdir().unwrap();
    let [file, html] = ["a.json", "a.html"].map(|name| folder.path().join(name).display().to_string());
    for (command, status) in
        [("memtest --device sim --size 8k --plant coupled", 1), ("hierarchy --recorded", 0)]
    {
        let run = memloupe(&command.split(' ').chain(["--json", "--html", &html]).collect::<Vec<_>>());
        std::fs::write(&file, &run.stdout).unwrap();
        let shown = memloupe(&["show", &file, "--json"]);
        assert_eq!(shown.status, status, "{shown:?}");
        for key in ["headline", "example", "words", "levels"] {
            assert_eq!(shown.json()[key], run.json()[key]);
        }
        assert_eq!(shown.json()["source"]["kind"], run.json()["source"]["kind"]);
        assert!(std::fs::read_to_string(&html).unwrap().contains(run.json()["headline"].as_str().unwrap()));
    }
}

#[test]
fn the_simulator_never_stands_in_for_a_card() {
    memloupe(&["memtest"]).assert_refused(3, "--recorded");
    assert!(memloupe(&["memtest", "--recorded"]).stdout.starts_with("An example from another machine."));
}

#[test]
fn bad_settings_are_named() {
    for (options, words) in [
        ("--size 5G", "5 GiB cannot be tested"),
        ("--size 100", "at least 8 KiB"),
        ("--size 8k --plant flip@8,stuck@12", "Two faults would lie in the word at 0x8"),
        ("--duration 1h --save /no/such/folder/x.loupe", "there is no folder"),
        ("--rounds 0", "--rounds"),
        ("--duration -3s", "above zero"),
        ("--duration soon", "90s, 10m or 2h"),
        ("--plant rust", "stuck, coupled, aliased, flip"),
        ("--size 64k --plant flip@64k", "outside the 64 KiB"),
    ] {
        simulated(options).assert_refused(2, words);
    }
    assert_eq!(simulated("--size 8k --duration 10m --rounds 2 --json").json()["rounds"], 2);
}

#[test]
#[cfg(unix)]
fn a_signal_keeps_the_result_so_far() {
    // A minus sign stands for the whole process group, worker included.
    for kills in
        ["kill -s INT $0", "kill -s INT $0; kill -s INT -- -$0", "kill -s TERM $0", "kill -s TERM -- -$0"]
    {
        stop_a_soak_test(&format!("{kills}; true"));
    }
}

#[cfg(unix)]
fn stop_a_soak_test(kills: &str) {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    let mut command = crate::support::command::command();
    command.args("memtest --device sim --size 64k --duration 1h --plant stuck --json".split(' '));
    let mut child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    let first_note = notes.next().unwrap().unwrap();
    assert!(Command::new("sh").args(["-c", kills, &child.id().to_string()]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert!(first_note.contains("was wrong in round 1"), "{first_note}");
    let document: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(130), "{kills}");
    assert_eq!(
        json!([document["status"], document["complete"], document["wrong_words"]]),
        json!(["fail", false, 1])
    );
}

#[test]
fn a_deep_check_holds_the_hierarchy_and_the_test_in_every_format() {
    let folder = tempfile::tempdir().unwrap();
    let [report, html] =
        ["deep.json", "deep.html"].map(|name| folder.path().join(name).display().to_string());
    let run = memloupe(&["check", "--recorded", "--deep", "--json"]);
    let document = run.json();
    assert_eq!(
        json!([document["hierarchy"]["levels"][2]["name"], document["memtest"]["status"]]),
        json!(["l2", "pass"])
    );
    assert!(document["verdicts"].as_array().unwrap().iter().any(|verdict| verdict["id"] == "memtest"));
    assert!(memloupe(&["check", "--recorded", "--json"]).json().get("memtest").is_none());

    std::fs::write(&report, run.stdout).unwrap();
    let text = memloupe(&["show", &report, "--html", &html]).stdout;
    let page = std::fs::read_to_string(html).unwrap();
    assert_eq!(page.matches("<svg").count(), 3);
    for document in [text, page, memloupe(&["check", "--recorded", "--deep", "--markdown"]).stdout] {
        assert!(document.contains("A miss in every cache") && document.contains("does not prove"));
    }
}
