//! Damaged programs are refused or run, and never panic.

use fastrand::Rng;
use memloupe::backend::sim::Simulator;
use memloupe::labs::run_alone;
use memloupe::program::{Inspect, Position, RunProgram, Session, Source, decode};

use super::{programs, read, small_programs};
use crate::support::fuzz::{change_bytes, fuzz};

const WORDS: &str = "0 1 -1 4294967295u 0x7fffffff 9223372036854775807 (1ul<<39) 1e308 NULL void float auto char int long \
                     dim3 sizeof * & [] [0] () {} , ; ## struct union static const __shared__ __device__ template<> \
                     return goto new delete ? : = < > . -> \"\" threadIdx main cudaMemcpyDefault";

/// Mostly swaps one word for another, which keeps a program valid enough to get past the parser.
fn change(random: &mut Rng, bytes: &mut Vec<u8>) {
    let words: Vec<&[u8]> = WORDS.split(' ').map(str::as_bytes).collect();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = bytes.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let wants_number = random.bool();
    let places = (0..pieces.len())
        .filter(|&at| if wants_number { pieces[at][0].is_ascii_digit() } else { is_word(&pieces[at][0]) });
    let places: Vec<usize> = places.collect();
    match (random.choice(&places).copied(), random.choice(&places).copied(), random.u8(..4)) {
        (Some(at), Some(other), 0) => pieces[at] = pieces[other],
        (Some(at), _, 1 | 2) => {
            pieces[at] = words[random.usize(..if wants_number { 8 } else { words.len() })];
        }
        _ => return change_bytes(random, bytes, &words),
    }
    *bytes = pieces.concat();
}

fn runs(bytes: &[u8]) -> bool {
    let source = Source { max_steps: Some(200_000), ..Source::new(decode(bytes).0) };
    let (mut session, mut backend) = (Session::default(), Simulator::default());
    let run = run_alone(RunProgram(source.clone()), &mut session, &mut backend).unwrap();
    let at = Position::Host(run.timeline.count / 2);
    run.timeline.count > 0 && run_alone(Inspect { source, at }, &mut session, &mut backend).is_ok()
}

#[test]
fn damaged_programs_never_panic() {
    let files = programs("cases").into_iter().chain(programs("correct")).map(|path| read(&path));
    let seeds: Vec<Vec<u8>> =
        files.chain(small_programs().into_iter().map(|(_, text)| text)).map(String::into_bytes).collect();
    fuzz("program", 60, &seeds, change, runs);
}

/// One program a line, each at the edge of some arithmetic or type. An input that the fuzzer finds joins them.
#[test]
fn extreme_programs_never_panic() {
    let ran: Vec<bool> =
        read(&super::folder().join("extremes.txt")).lines().map(|line| runs(line.as_bytes())).collect();
    assert!(ran.contains(&true));
}
