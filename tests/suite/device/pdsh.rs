//! The manual's line for gathering reports, through the real pdsh, ssh and an sshd on loopback.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::time::Duration;

use crate::support::command::{memloupe, run};
use crate::support::sshd::Server;

#[test]
#[ignore = "needs pdsh and sshd"]
fn the_documented_line_gathers_a_fleet() {
    let manual = include_str!("../../../docs/check.md");
    let line = manual.lines().map(str::trim).find(|line| line.starts_with("pdsh ")).unwrap();
    // Only ssh reads the configuration that leads every name to loopback.
    assert!(line.starts_with("pdsh -R ssh -w 'gpu[01-64]' "), "{line}");

    let server = Server::start(Duration::ZERO);
    std::fs::write(server.path("banner"), "Welcome: maintenance is on Monday\n").unwrap();
    // The first host to arrive has no card, and the second another driver. The rest answer with the recording.
    let binary = crate::support::binary();
    let script = format!(
        "real() {{ '{}' \"$@\"; }}\n\
         if mkdir first 2>/dev/null; then real \"$@\"\n\
         elif mkdir second 2>/dev/null; then real \"$@\" --recorded | sed 's/\"driver_version\": \"/&0./'\n\
         else real \"$@\" --recorded; fi",
        binary.display()
    );
    server.script("bin/memloupe", &script);
    let [config, key] = ["ssh_config", "user"].map(|name| server.path(name).display().to_string());
    let mut shell = Command::new("sh");
    shell.args(["-c", &line.replace("01-64", "01-05")]).current_dir(server.path(""));
    shell.env("PDSH_SSH_ARGS", format!("-F {config} -i {key} -T -o RemoteCommand=none %h"));
    let gathered = run(&mut shell);

    let all = server.path("all.txt").display().to_string();
    let compared = memloupe(&["compare", &all, "--json", "--strict"]);
    assert_eq!(compared.status, 1, "{gathered:?} {compared:?}");
    let document = compared.json();
    let [reports, outliers, notes] =
        ["reports", "outliers", "notes"].map(|key| document[key].as_array().unwrap());
    assert_eq!([reports.len(), outliers.len(), notes.len()], [4, 1, 1], "{document:#}");
    let outlier = reports.iter().find(|report| report["name"] == outliers[0]).unwrap();
    assert!(outlier["name"].as_str().unwrap().starts_with("gpu0"));
    assert!(outlier["reasons"][0].as_str().unwrap().starts_with("Its driver is 0."));
    let note = notes[0].as_str().unwrap();
    assert!(note.starts_with("gpu0") && note.contains("gave no report, but: error: "), "{note}");
}
