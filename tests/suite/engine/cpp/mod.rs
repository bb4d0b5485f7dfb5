//! C++ behaves as under g++, or is refused. The programs are in `tests/programs/cpp`.

mod gxx;
mod library;
mod random;

use std::path::PathBuf;

use memloupe::program::{Ending, ProgramSource, Run, SourceFile};

use super::{folder, programs_in, read, simulate};

/// The header that some of the programs share.
const HEADER: &str = "noisy.h";
const MARK: &str = "// refused";

/// Each has g++'s output beside it.
fn valid_programs() -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder().join("cpp")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "cpp")).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

struct Invalid {
    text: String,
    /// The line that is wrong.
    line: u32,
    /// What the refusal must say.
    words: Vec<String>,
}

impl Invalid {
    fn all() -> Vec<Self> {
        let parse = |(words, text): (String, String)| Self {
            line: text.lines().position(|line| line.ends_with(MARK)).unwrap() as u32 + 1,
            words: words.split(", ").map(str::to_owned).collect(),
            text,
        };
        programs_in("cpp/invalid.txt").into_iter().map(parse).collect()
    }

    fn mended(&self) -> String {
        self.text.lines().filter(|line| !line.ends_with(MARK)).collect::<Vec<_>>().join("\n")
    }
}

/// How a run falls short of ending well with this output, if it does.
fn fault_in(run: &Run, expected: &str) -> Option<String> {
    if run.ending != (Ending::Exited { status: 0 }) || !run.findings.is_empty() {
        return Some(format!("{:?} {:?}", run.ending, run.findings));
    }
    let lines = |text: &str| text.split('\n').chain(["(the end)"]).map(str::to_owned).collect::<Vec<_>>();
    let (ours, theirs) = lines(&run.stdout).into_iter().zip(lines(expected)).find(|(a, b)| a != b)?;
    Some(format!("printed {ours:?} for {theirs:?}"))
}

#[track_caller]
fn assert_none(faults: impl Iterator<Item = String>) {
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn programs_print_what_was_recorded() {
    let header = SourceFile {
        name: HEADER.to_owned(),
        text: read(&folder().join("cpp").join(HEADER)),
        is_unit: false,
    };
    assert_none(valid_programs().into_iter().filter_map(|path| {
        let source = ProgramSource { other_files: vec![header.clone()], ..ProgramSource::new(read(&path)) };
        let fault = fault_in(&simulate(source), &read(&path.with_extension("out")))?;
        Some(format!("{}: {fault}", path.file_name()?.display()))
    }));
}

#[test]
fn invalid_programs_are_refused_at_their_line_with_the_cause() {
    assert_none(Invalid::all().into_iter().filter_map(|program| {
        let ending = simulate(ProgramSource::new(&program.text)).ending;
        let is_right = matches!(&ending, Ending::Refused(problem)
            if problem.line.number == program.line && program.words.iter().all(|word| problem.message.contains(word)));
        (!is_right).then(|| format!("wanted {:?} at line {}: {ending:?}", program.words, program.line))
    }));
}

#[test]
fn invalid_programs_run_without_their_wrong_line() {
    assert_none(Invalid::all().into_iter().filter_map(|program| {
        let ending = simulate(ProgramSource::new(program.mended())).ending;
        (ending != Ending::Exited { status: 0 }).then(|| format!("{:?}: {ending:?}", program.words))
    }));
}
