//! `memloupe run` as a user calls it.

use super::folder;
use crate::support::command::{Run, memloupe};

fn run_case(name: &str, more: &[&str]) -> Run {
    memloupe(
        &[&["run", folder().join("cases").join(name).to_str().unwrap(), "--device", "sim"], more].concat(),
    )
}

#[test]
fn a_finding_is_printed_as_a_compiler_would_after_the_output() {
    let run = run_case("free-after-buffer-swap.cu", &[]);
    assert_eq!(run.status, 1);
    assert!(run.stdout.starts_with("1 9 36 84"), "{run:?}");
    for part in [
        "error[double-free]: ",
        "free-after-buffer-swap.cu:31:5",
        "cudaFree(second);",
        "first released here",
        "fix: ",
    ] {
        assert!(run.stdout.contains(part), "{part}: {}", run.stdout);
    }
}

#[test]
fn json_has_the_promised_fields_and_both_spellings_of_a_define_work() {
    let buggy = run_case("host-reads-device-table.cu", &["--json"]).json();
    assert_eq!(
        (&buggy["findings"][0]["code"], &buggy["findings"][0]["line"]),
        (&"host-deref-device".into(), &17.into())
    );
    assert_eq!((&buggy["exit_status"], &buggy["source"]["kind"]), (&139.into(), &"simulated".into()));
    assert_eq!(buggy.get("gpu_agrees"), Some(&serde_json::Value::Null));
    for define in [&["-DFIXED=1"][..], &["-D", "FIXED=1"], &["-DFIXED"]] {
        let run = run_case("host-reads-device-table.cu", &[define, &["--json"]].concat());
        assert_eq!((run.status, run.json()["stdout"].as_str().unwrap().lines().count()), (0, 4));
    }
}

#[test]
fn the_programs_own_status_is_only_reported_and_bad_input_is_status_2() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.cu");
    let run = |text: &str, more: &[&str]| {
        std::fs::write(&path, text).unwrap();
        memloupe(&[&["run", "--device", "sim", path.to_str().unwrap()], more].concat())
    };
    let ended = run("int main(int argc, char **argv) { return atoi(argv[1]); }", &["--json", "--", "7"]);
    assert_eq!((ended.status, &ended.json()["exit_status"]), (0, &7.into()));
    run("\nasm(\"nop\");", &[]).assert_refused(2, "p.cu:2: Not supported: inline assembly");
    run("for (;;);", &["--max-steps", "1000"]).assert_refused(2, "limit");
    run_case("missing.cu", &[]).assert_refused(2, "Cannot read");
}
