//! Running CUDA source: the language, the findings, the limits and the command.

mod card;
mod card_counters;
mod command;
mod coverage;
mod cpp;
mod cuda;
mod extremes;
mod files;
mod findings;
mod gcc;
mod kernels;
mod limits;
mod long_loops;
mod managed;
mod pasted;
mod pitch_latent;
mod projects;
mod runtime;
mod stepping;
mod threads;
mod traffic;

use std::path::{Path, PathBuf};

use memloupe::backend::Backend;
use memloupe::backend::sim::Simulator;
use memloupe::labs::run_alone;
use memloupe::program::{Code, Ending, Problem, ProgramSource, Run, RunProgram, Session, SourceLine};

/// `MEMLOUPE_TEST_PROGRAMS` names the folder when the tests were built on another machine.
fn folder() -> PathBuf {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    std::env::var_os("MEMLOUPE_TEST_PROGRAMS").map_or_else(own, Into::into)
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The `.cu` files in one folder of `tests/programs`.
fn programs(name: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder().join(name)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "cu")).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

/// The names and texts of the programs in `mistakes.txt`.
fn small_programs() -> Vec<(String, String)> {
    programs_in("mistakes.txt")
}

/// The programs of a file that holds one after each line of dashes.
fn programs_in(file: &str) -> Vec<(String, String)> {
    let all = read(&folder().join(file));
    let parts = all.split("\n---- ").skip(1).map(|part| part.split_once('\n').unwrap());
    parts.map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

/// The program with its comments stripped, so that nothing in them can help.
fn stripped(text: &str, is_fixed: bool) -> ProgramSource {
    let lines: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap()).collect();
    let defines = if is_fixed { vec![("FIXED".to_owned(), "1".to_owned())] } else { Vec::new() };
    ProgramSource { defines, ..ProgramSource::new(lines.join("\n")) }
}

/// The lines marked `// expect: CODE`.
fn marks(text: &str) -> Vec<(u32, Code)> {
    let code = |name: &str| *Code::ALL.iter().find(|code| code.name() == name.trim()).unwrap();
    (1..)
        .zip(text.lines())
        .filter_map(|(number, line)| Some((number, code(line.split_once("// expect:")?.1))))
        .collect()
}

fn has_finding(run: &Run, (line, code): (u32, Code)) -> bool {
    let line = SourceLine::in_first_file(line);
    run.findings.iter().any(|finding| {
        finding.code == code && (finding.line == line || finding.related_lines.contains(&line))
    })
}

fn run_on(backend: &mut dyn Backend, source: ProgramSource) -> Run {
    run_alone(RunProgram::new(source), &mut Session::default(), backend).unwrap()
}

fn simulate(source: ProgramSource) -> Run {
    run_on(&mut Simulator::default(), source)
}

/// What a correct program prints.
#[track_caller]
fn output(text: &str) -> String {
    let run = simulate(ProgramSource::new(text));
    assert!(
        run.ending == Ending::Exited { status: 0 } && !run.has_errors(),
        "{:?} {:?}",
        run.ending,
        run.findings
    );
    run.stdout
}

#[track_caller]
fn problem(source: ProgramSource) -> Problem {
    let run = simulate(source);
    run.problem().unwrap_or_else(|| panic!("it ran: {:?}", run.ending)).clone()
}
