//! Source text: the front end, and a short run of what it accepts.

use memloupe::backend::sim::Simulator;
use memloupe::labs::run_alone;
use memloupe::program::{Look, Position, ProgramSource, RunProgram, Session, decode};

use crate::{files_in, in_repository, text_of};

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for folder in ["assets/lessons", "tests/programs/cpp"] {
        seeds.extend(files_in(&in_repository(folder), &["cu", "cpp"]));
    }
    for name in ["mistakes", "objects", "textures", "threads"] {
        let all = text_of(&format!("tests/programs/{name}.txt"));
        seeds.extend(all.split("\n---- ").skip(1).map(|part| part.split_once('\n').unwrap().1.into()));
    }
    for name in ["extremes", "language"] {
        let all = text_of(&format!("tests/programs/{name}.txt"));
        seeds.extend(all.lines().map(|line| line.replace(" @ ", "\n").into_bytes()));
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    let source = ProgramSource { max_steps: Some(20_000), ..ProgramSource::new(decode(bytes).0) };
    let mut session = Session::default();
    let mut backend = Simulator::default();
    let run = run_alone(RunProgram::new(source.clone()), &mut session, &mut backend).unwrap();
    if run.timeline.count > 0 {
        let at = Position::Host(run.timeline.count / 2);
        run_alone(Look { source, at, open: None, keeps_bytes: false }, &mut session, &mut backend).unwrap();
    }
}
