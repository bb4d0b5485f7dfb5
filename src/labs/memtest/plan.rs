//! The sweeps of one round. Each goes over all of the tested memory before the next starts.

use serde::{Deserialize, Serialize};

use crate::memory::Address;

/// The numbers are those of `kernels/memtest.cu`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    #[default]
    OwnAddress = 0,
    OnesAndZeros = 1,
    Random = 2,
}

impl Pattern {
    pub const ALL: [Self; 3] = [Self::OwnAddress, Self::OnesAndZeros, Self::Random];

    pub fn label(self) -> &'static str {
        match self {
            Self::OwnAddress => "Own address",
            Self::OnesAndZeros => "Ones and zeros",
            Self::Random => "Random words",
        }
    }

    /// The fault that it is best at finding.
    pub fn finds(self) -> &'static str {
        match self {
            Self::OwnAddress => "Two addresses that reach one cell",
            Self::OnesAndZeros => "Stuck bits, and writes that disturb another word",
            Self::Random => "Faults that depend on the data",
        }
    }

    pub fn sweeps(self) -> impl Iterator<Item = (usize, Sweep)> {
        SWEEPS.into_iter().enumerate().filter(move |(_, sweep)| sweep.pattern == self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Write,
    /// Verifies each word, and writes its inverse.
    Invert,
    Verify,
}

impl Action {
    /// How often each byte crosses the memory bus.
    pub fn passes(self) -> u64 {
        if self == Self::Invert { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    pub pattern: Pattern,
    pub action: Action,
    /// It expects the pattern's inverse.
    pub is_inverse: bool,
    pub is_descending: bool,
}

impl Sweep {
    const fn up(pattern: Pattern, action: Action) -> Self {
        Self { pattern, action, is_inverse: false, is_descending: false }
    }

    const fn down(pattern: Pattern, action: Action) -> Self {
        Self { is_descending: true, ..Self::up(pattern, action) }
    }

    const fn of_inverse(self) -> Self {
        Self { is_inverse: true, ..self }
    }

    pub(super) fn data(self, seed: u64) -> Data {
        Data { pattern: self.pattern, seed, mask: if self.is_inverse { u64::MAX } else { 0 } }
    }
}

/// Ones and zeros flip each bit both ways in both directions, which the literature calls March C−.
pub const SWEEPS: [Sweep; 13] = [
    Sweep::up(Pattern::OwnAddress, Action::Write),
    Sweep::up(Pattern::OwnAddress, Action::Invert),
    Sweep::up(Pattern::OwnAddress, Action::Verify).of_inverse(),
    Sweep::up(Pattern::OnesAndZeros, Action::Write),
    Sweep::up(Pattern::OnesAndZeros, Action::Invert),
    Sweep::up(Pattern::OnesAndZeros, Action::Invert).of_inverse(),
    Sweep::down(Pattern::OnesAndZeros, Action::Invert),
    Sweep::down(Pattern::OnesAndZeros, Action::Invert).of_inverse(),
    Sweep::up(Pattern::OnesAndZeros, Action::Verify),
    Sweep::up(Pattern::Random, Action::Write),
    Sweep::up(Pattern::Random, Action::Invert),
    Sweep::down(Pattern::Random, Action::Invert).of_inverse(),
    Sweep::up(Pattern::Random, Action::Verify),
];

/// What every word should hold.
#[derive(Clone, Copy)]
pub(super) struct Data {
    pub pattern: Pattern,
    pub seed: u64,
    pub mask: u64,
}

impl Data {
    pub fn word_at(self, Address(address): Address) -> u64 {
        let word = match self.pattern {
            Pattern::OwnAddress => address,
            Pattern::OnesAndZeros => 0,
            Pattern::Random => {
                let mixed = (address ^ self.seed).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
                mixed ^ mixed >> 32
            }
        };
        word ^ self.mask
    }
}
