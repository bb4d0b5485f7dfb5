//! All that reads bytes from outside, under libFuzzer. `fuzz/run` builds this and starts it on one target.

#![no_main]

mod capture;
mod change;
mod link;
mod protocol;
mod source;
mod trace;
mod window;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

struct Target {
    name: &'static str,
    /// The first inputs, from the repository's own files.
    seeds: fn() -> Vec<Vec<u8>>,
    change: change::Change,
    /// It must end, in bounded memory and with no panic.
    read: fn(&[u8]),
}

const TARGETS: &[Target] = &[
    Target { name: "source", seeds: source::seeds, change: change::token, read: source::run },
    Target { name: "trace", seeds: trace::seeds, change: |_, _| None, read: trace::print },
    Target { name: "capture", seeds: capture::seeds, change: change::value, read: capture::print },
    Target { name: "drawing", seeds: capture::seeds, change: change::value, read: capture::draw },
    Target { name: "link", seeds: link::seeds, change: change::token, read: link::follow },
    Target { name: "protocol", seeds: protocol::seeds, change: change::value, read: protocol::read },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("MEMLOUPE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("`{name}` is no target. Name one of: {}.", names.join(", "));
        std::process::exit(2)
    })
});

fuzz_target!(init: start_corpus(), |input: &[u8]| (TARGET.read)(input));

fuzz_mutator!(|input: &mut [u8], bytes: usize, most_bytes: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let changed = if random.u8(..4) == 0 { None } else { (TARGET.change)(&mut random, &input[..bytes]) };
    match changed.filter(|changed| changed.len() <= most_bytes) {
        Some(changed) => {
            input[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => fuzzer_mutate(input, bytes, most_bytes),
    }
});

/// A corpus that is there already goes on growing.
fn start_corpus() {
    const MOST_SEED_BYTES: usize = 65_536;
    let folder = in_repository("fuzz/corpus").join(TARGET.name);
    if folder.exists() {
        return;
    }
    let seeds = (TARGET.seeds)();
    std::fs::create_dir_all(&folder).unwrap();
    for (number, seed) in seeds.iter().filter(|seed| seed.len() <= MOST_SEED_BYTES).enumerate() {
        std::fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn text_of(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

/// The contents of the files in a folder that have one of `extensions`.
fn files_in(folder: &Path, extensions: &[&str]) -> Vec<Vec<u8>> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &PathBuf| extensions.iter().any(|&wanted| path.extension() == Some(wanted.as_ref()));
    paths.filter(is_wanted).map(|path| std::fs::read(path).unwrap()).collect()
}
