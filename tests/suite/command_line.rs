//! What all commands have in common.

use std::process::Stdio;

use crate::support::command::{command, memloupe};

#[test]
fn without_a_display_it_names_what_works() {
    memloupe(&[]).assert_refused(3, "check, bench, pitch, map");
}

#[test]
fn a_mistyped_command_is_not_taken_for_a_file() {
    memloupe(&["chekc"]).assert_refused(2, "neither a command nor a file");
}

#[test]
fn the_simulator_stands_in_only_when_no_card_was_named() {
    let run = memloupe(&["pitch", "--width", "4", "--height", "4", "--json"]);
    assert!(run.stderr.contains("using the simulator"), "{run:?}");
    assert_eq!((run.status, &run.json()["source"]["kind"]), (0, &"simulated".into()));
    assert_eq!(memloupe(&["pitch", "--width", "4", "--height", "4", "--device", "0"]).status, 3);
}

#[test]
fn options_may_come_before_the_command() {
    let run = memloupe(&["--device", "sim,pitch=128", "--json", "pitch", "--width", "33", "--height", "2"]);
    assert_eq!((&run.json()["format_version"], &run.json()["pitch_bytes"]), (&1.into(), &256.into()));
}

#[test]
fn bad_devices_are_refused() {
    for (device, words) in
        [("-1", "card's number"), ("sim,pitch=100", "power of two"), ("sim,fast", "\"fast\"")]
    {
        memloupe(&["map", "--device", device]).assert_refused(2, words);
    }
}

#[test]
fn a_closed_pipe_does_no_harm() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        command().args(["map", "--device", "sim"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn completions_and_the_manual_know_the_commands() {
    for args in [&["completions", "bash"][..], &["completions", "zsh"], &["completions", "fish"], &["man"]] {
        let run = memloupe(args);
        assert!(run.status == 0 && run.stdout.contains("pitch") && run.stdout.contains("export"), "{args:?}");
    }
}

#[test]
fn each_command_has_a_manual_page() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(memloupe(&["man", "--into", folder.path().to_str().unwrap()]).status, 0);
    assert!(std::fs::read_to_string(folder.path().join("memloupe-pitch.1")).unwrap().contains("width"));
}
