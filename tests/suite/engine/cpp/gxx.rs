//! g++ itself, and the tests that hold the recorded programs to it.

use std::process::Command;

use tempfile::TempDir;

use super::{Invalid, assert_none, folder, read, valid_programs};
use crate::support::command::{Run, run};

/// Builds and runs programs in a folder of its own.
pub struct Compiler {
    folder: TempDir,
}

impl Compiler {
    /// What a program's text is called in messages.
    pub const FILE: &str = "p.cpp";

    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn compile(&self, text: &str, flags: &[&str]) -> Run {
        std::fs::write(self.folder.path().join(Self::FILE), text).unwrap();
        let mut command = Command::new("g++");
        command
            .args(["-std=c++17", "-O0", Self::FILE, "-o", "p", "-I"])
            .arg(folder().join("cpp"))
            .args(flags);
        run(command.env("LC_ALL", "C").current_dir(&self.folder))
    }

    /// What the program prints, or why it does not build.
    pub fn output(&self, text: &str) -> Result<String, String> {
        let built = self.compile(text, &["-w"]);
        if built.status != 0 {
            return Err(built.stderr);
        }
        let ran = run(Command::new(self.folder.path().join("p")).current_dir(&self.folder));
        assert_eq!(ran.status, 0, "{ran:?}\n{text}");
        Ok(ran.stdout)
    }
}

#[test]
#[ignore = "needs g++ 12"]
fn the_recorded_outputs_are_those_of_gxx() {
    let compiler = Compiler::new();
    assert_none(valid_programs().into_iter().filter_map(|path| {
        let output = compiler.output(&read(&path));
        (output != Ok(read(&path.with_extension("out")))).then(|| format!("{}: {output:?}", path.display()))
    }));
}

#[test]
#[ignore = "needs g++ 12"]
fn the_invalid_programs_build_only_without_their_wrong_line() {
    let compiler = Compiler::new();
    assert_none(Invalid::all().into_iter().filter_map(|program| {
        let builds = |text: &str| compiler.compile(text, &[]).status == 0;
        (builds(&program.text) || !builds(&program.mended())).then_some(program.text)
    }));
}
