//! The CUDA programs that commands generate, run by nvcc on a card or by our own interpreter.

use std::process::Command;

use serde_json::Value;

use super::command::{Run, memloupe, run};

/// Runs a command line such as `map --size 4k` on the simulator.
pub fn simulated(line: &str) -> Run {
    memloupe(&line.split_whitespace().chain(["--device", "sim"]).collect::<Vec<_>>())
}

/// What the line's program prints when nvcc has built it, and the line's own JSON from card 0.
fn compiled_on_card(line: &str) -> (String, Value) {
    let folder = tempfile::tempdir().unwrap();
    let on_card =
        |flag| run(Command::new(super::binary()).args(line.split_whitespace()).args(["--device", "0", flag]));

    std::fs::write(folder.path().join("program.cu"), on_card("--cuda").stdout).unwrap();
    let flags = ["-O1", "-Werror", "all-warnings", "program.cu", "-o", "program"];
    let built = run(Command::new("nvcc").args(flags).current_dir(&folder));
    assert_eq!(built.status, 0, "{line}: {built:?}");
    (run(&mut Command::new(folder.path().join("program"))).stdout, on_card("--json").json())
}

/// Gives `check` each line with the results of [`compiled_on_card`], all at once.
pub fn check_on_card(lines: &[&str], check: fn(&str, &str, &Value)) {
    std::thread::scope(|scope| {
        for line in lines {
            scope.spawn(move || {
                let (printed, answer) = compiled_on_card(line);
                check(line, &printed, &answer);
            });
        }
    });
}

/// The same with our own interpreter, on the simulator.
pub fn check_interpreted(lines: &[&str], check: fn(&str, &str, &Value)) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("program.cu");
    for line in lines {
        std::fs::write(&file, simulated(&format!("{line} --cuda")).stdout).unwrap();
        let run = memloupe(&["run", "--json", "--device", "sim", file.to_str().unwrap()]).json();
        check(line, run["stdout"].as_str().unwrap(), &simulated(&format!("{line} --json")).json());
    }
}
