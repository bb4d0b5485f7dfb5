//! Running the binary as a user would.

use std::process::Command;

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The binary, with no display and no visible card.
pub fn command() -> Command {
    let mut command = Command::new(super::binary());
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env("CUDA_VISIBLE_DEVICES", "");
    command
}

pub fn memloupe(args: &[&str]) -> Run {
    run(command().args(args))
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// Asserts this exit status, and these words on standard error.
    #[track_caller]
    pub fn assert_refused(&self, status: i32, words: &str) {
        assert!(
            self.status == status && self.stderr.contains(words),
            "wanted {status} and {words:?}: {self:?}"
        );
    }
}
