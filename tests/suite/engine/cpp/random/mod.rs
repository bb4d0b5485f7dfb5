//! Seeded random C++ programs print the same here as under g++, and what g++ rejects is refused.
//!
//! `MEMLOUPE_RANDOM_PROGRAMS` sets how many. Each declaration and each trial stands on a line of its own, and
//! the generator does not know which are valid. g++ says so: the lines that it rejects are taken out, and some
//! are then put back one at a time.

mod classes;
mod lifetimes;
mod overloads;
mod types;

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use memloupe::program::{Ending, ProgramSource};

use super::gxx::Compiler;
use super::{assert_none, fault_in, simulate};
use crate::support::number_from_environment;

const TRIALS: usize = 60;
/// How many of a program's rejected trials are put back.
const REFUSALS: usize = 4;
/// Starts each line that is a trial.
const TRIAL: &str = "TRY(";

const PRELUDE: &str = r#"#include <stdio.h>
#define TRY(...) printf("\n%d: ", __LINE__); try { __VA_ARGS__ } catch (int) { printf("caught"); }
template <class T> struct Name { static void print() { printf("? "); } };
template <class T> struct Name<const T> { static void print() { printf("const "); Name<T>::print(); } };
template <class T> struct Name<T *> { static void print() { Name<T>::print(); printf("* "); } };
template <class T> struct Name<T &> { static void print() { Name<T>::print(); printf("& "); } };
template <class T> struct Name<T &&> { static void print() { Name<T>::print(); printf("&& "); } };
#define NAME(T) template <> struct Name<T> { static void print() { printf(#T " "); } };
template <class T> void show(T &&) { Name<T>::print(); }
template <class T> void value(const T &x) { if constexpr (!__is_class(T)) printf("=%g ", (double)x); }
template <class T> void value(T *const &x) { printf(x ? "=set " : "=null "); }
int fail() { throw 1; }"#;

struct Generator {
    random: Rng,
    lines: Vec<String>,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn program(seed: u64) -> Vec<String> {
        let mut this =
            Self { random: Rng::with_seed(seed), lines: PRELUDE.lines().map(str::to_owned).collect() };
        this.declare_classes();
        this.declare_variables();
        this.declare_specialisations();
        this.declare_makers();
        this.declare_operators();
        let functions = this.declare_overloads();
        this.lines.push("int main() {".to_owned());
        for _ in 0..TRIALS {
            let trial = match this.random.u8(..10) {
                0..4 => this.call(&functions),
                4..7 => this.conversion(),
                7 => this.specialisation(),
                _ => this.block(2),
            };
            this.lines.push(format!("{TRIAL}{trial})"));
        }
        this.lines.push("}".to_owned());
        this.lines
    }
}

/// The indices of the lines that g++ rejects, or accepts only as an extension.
fn wrong_lines(compiler: &Compiler, lines: &[String]) -> BTreeSet<usize> {
    let flags =
        ["-fsyntax-only", "-pedantic-errors", "-ftrack-macro-expansion=0", "-fdiagnostics-plain-output"];
    let messages = compiler.compile(&lines.join("\n"), &flags).stderr;
    let mut wrong = BTreeSet::new();
    // An error inside a template is the fault of the line that asked for it.
    let mut asker = None;
    for message in messages.lines() {
        let place = message.strip_prefix(Compiler::FILE).and_then(|rest| rest.split(':').nth(1));
        let Some(index) = place.and_then(|number| number.parse::<usize>().ok()).map(|number| number - 1)
        else {
            asker = None;
            continue;
        };
        if message.contains("required from here") {
            asker = Some(index);
        } else if message.contains(": error: ") {
            wrong.insert(asker.filter(|_| !lines[index].starts_with(TRIAL)).unwrap_or(index));
        }
    }
    wrong
}

#[derive(Default)]
struct Tally {
    trials: usize,
    refusals: usize,
    faults: Vec<String>,
}

/// The first way in which we differ from g++ on this seed's program, and the text that shows it.
fn compare(compiler: &Compiler, seed: u64, tally: &mut Tally) -> Result<(), (String, String)> {
    let mut lines = Generator::program(seed);
    let mut rejected = Vec::new();
    while let wrong = wrong_lines(compiler, &lines)
        && !wrong.is_empty()
    {
        for index in wrong {
            assert!(!lines[index].is_empty(), "seed {seed}: line {} is blamed twice", index + 1);
            rejected.push((index, std::mem::take(&mut lines[index])));
        }
    }
    let text = lines.join("\n");
    let expected = compiler.output(&text).unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
    if let Some(fault) = fault_in(&simulate(ProgramSource::new(&text)), &expected) {
        return Err((fault, text));
    }
    tally.trials += lines.iter().filter(|line| line.starts_with(TRIAL)).count();

    for (index, trial) in rejected.into_iter().filter(|(_, line)| line.starts_with(TRIAL)).take(REFUSALS) {
        let mut alone: Vec<_> =
            lines.iter().map(|line| if line.starts_with(TRIAL) { "" } else { line }).collect();
        alone[index] = &trial;
        let text = alone.join("\n");
        if compiler.compile(&text, &["-fsyntax-only"]).status == 0 {
            continue;
        }
        if !matches!(simulate(ProgramSource::new(&text)).ending, Ending::Refused(_)) {
            return Err((format!("did not refuse {trial}"), text));
        }
        tally.refusals += 1;
    }
    Ok(())
}

/// A program that shows a fault is kept in a file.
fn compare_all(seeds: impl Iterator<Item = u64>) -> Tally {
    let compiler = Compiler::new();
    let mut tally = Tally::default();
    for seed in seeds {
        if let Err((fault, text)) = compare(&compiler, seed, &mut tally) {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{seed}.cpp"));
            std::fs::write(&kept, text).unwrap();
            tally.faults.push(format!("{}: {fault}", kept.display()));
        }
    }
    tally
}

#[test]
#[ignore = "needs g++ 12"]
fn random_programs_behave_as_under_gxx() {
    let count = number_from_environment("MEMLOUPE_RANDOM_PROGRAMS").unwrap_or(25);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let start = |first| std::thread::spawn(move || compare_all((first as u64..count).step_by(cores)));
    let threads: Vec<_> = (0..cores).map(start).collect();
    let tallies: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();

    let trials: usize = tallies.iter().map(|tally| tally.trials).sum();
    let refusals: usize = tallies.iter().map(|tally| tally.refusals).sum();
    println!("{count} programs: {trials} trials agree, and {refusals} are refused by both");
    assert_none(tallies.into_iter().flat_map(|tally| tally.faults));
    assert!(trials as u64 > 10 * count && refusals as u64 > count);
}
