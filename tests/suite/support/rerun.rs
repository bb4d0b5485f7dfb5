//! Runs one test again in a child process, for cases that need a process of their own.

use std::process::{Command, Output};

const CASE_VARIABLE: &str = "MEMLOUPE_TEST_CASE";
pub const MARK: &str = "answer: ";

/// In the child, the case that the parent asked for.
pub fn asked_case() -> Option<String> {
    std::env::var(CASE_VARIABLE).ok()
}

/// In the child, gives the parent its answer.
pub fn answer(text: &str) {
    println!("\n{MARK}{text}");
}

/// A command that runs the test at `path` alone, with [`asked_case`] set.
pub fn command(path: &str, case: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", path, "--include-ignored", "--nocapture"]).env(CASE_VARIABLE, case);
    command
}

/// What the child answered, or else how it ended.
pub fn answer_in(output: &Output) -> String {
    let stdout = String::from_utf8_lossy(&output.stdout);
    let ending = || format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr));
    stdout.lines().find_map(|line| line.strip_prefix(MARK)).map_or_else(ending, str::to_owned)
}
