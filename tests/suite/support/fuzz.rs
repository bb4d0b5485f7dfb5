//! A seeded mutation fuzzer.
//!
//! By default it tries a fixed number of inputs. `MEMLOUPE_FUZZ_SECONDS` runs it for a time instead, and
//! `MEMLOUPE_FUZZ_SEED` picks other inputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use fastrand::Rng;

use super::number_from_environment;

/// Feeds `target` changed copies of `seeds`. It gives whether it accepted one, and must never panic.
pub fn fuzz(
    name: &str,
    default_inputs: u64,
    seeds: &[Vec<u8>],
    change: impl Fn(&mut Rng, &mut Vec<u8>),
    mut target: impl FnMut(&[u8]) -> bool,
) {
    let mut random = Rng::with_seed(number_from_environment("MEMLOUPE_FUZZ_SEED").unwrap_or(1));
    let (seconds, start) = (number_from_environment("MEMLOUPE_FUZZ_SECONDS"), Instant::now());
    let (mut inputs, mut accepted) = (0, 0);
    while seconds.map_or(inputs < default_inputs, |seconds| start.elapsed().as_secs() < seconds) {
        let mut input = random.choice(seeds).unwrap().clone();
        for _ in 0..random.choice([0, 1, 1, 1, 1, 1, 2, 2, 3, 8]).unwrap() {
            change(&mut random, &mut input);
        }
        let Ok(is_accepted) = catch_unwind(AssertUnwindSafe(|| target(&input))) else {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{inputs}.crash"));
            std::fs::write(&file, input).unwrap();
            panic!("the input is in {}", file.display());
        };
        (inputs, accepted) = (inputs + 1, accepted + u64::from(is_accepted));
    }
    println!("{name}: {inputs} inputs in {} s, {accepted} accepted", start.elapsed().as_secs());
    assert!(0 < accepted && accepted < inputs, "the inputs must reach both outcomes");
}

/// Flips, cuts or repeats bytes, or inserts one of `tokens`.
pub fn change_bytes(random: &mut Rng, bytes: &mut Vec<u8>, tokens: &[&[u8]]) {
    let start = random.usize(..=bytes.len());
    let span = start..bytes.len().min(start + (1 << random.u8(..5)));
    match random.u8(..8) {
        0 | 1 => bytes.iter_mut().skip(start).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        2 => random.fill(&mut bytes[span]),
        3 => drop(bytes.drain(span)),
        4 => drop(bytes.splice(start..start, bytes[span].to_vec())),
        5 => bytes.truncate(start),
        _ => drop(bytes.splice(start..start, random.choice(tokens).unwrap().iter().copied())),
    }
}

/// Mostly swaps a number for an extreme one, which keeps the structure and so gets past the decoder.
pub fn change_message_pack(random: &mut Rng, bytes: &mut Vec<u8>) {
    const WHOLE: [u64; 9] = [0, 1, 3, 255, 1 << 16, u32::MAX as u64, 1 << 40, 1 << 63, u64::MAX];
    const REAL: [f64; 6] = [0.0, -1.0, 1e-300, 1e300, f64::INFINITY, f64::NAN];
    let start = random.usize(..=bytes.len());
    let number = (start..bytes.len()).find(|&at| matches!(bytes[at], 0..0x20 | 0xca..=0xcf));
    let Some(at) = number.filter(|_| random.u8(..5) > 0) else {
        return change_bytes(
            random,
            bytes,
            &[b"\xc0", b"\x80", b"\x90", b"\xdd\xff\xff\xff\xff", b"\xdb\xff\xff\xff\xff"],
        );
    };
    let (old_bytes, marker, value) = match bytes[at] {
        real @ (0xca | 0xcb) => (4 << (real - 0xca), 0xcb, random.choice(REAL).unwrap().to_bits()),
        wide @ 0xcc.. => (1 << (wide - 0xcc), 0xcf, random.choice(WHOLE).unwrap()),
        _ => (0, 0xcf, random.choice(WHOLE).unwrap()),
    };
    bytes.splice(at..bytes.len().min(at + 1 + old_bytes), [marker].into_iter().chain(value.to_be_bytes()));
}
