//! A word that came back wrong, and what is known of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Pattern;
use crate::memory::{Address, size};

pub const WORD_BYTES: u64 = 8;
/// The cache line around a wrong word is kept with it.
pub const SURROUNDING_BYTES: u64 = 128;

/// It serialises as a hex string, because many JSON readers round integers past 2^53.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Word(pub u64);

impl Word {
    /// The bits that are set, lowest first.
    pub fn bits(self) -> Vec<u32> {
        (0..u64::BITS).filter(|bit| self.0 >> bit & 1 == 1).collect()
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.to_string()
    }
}

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let value = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        value.map(Self).ok_or("a word is 0x and up to 16 hex digits")
    }
}

/// What trying a wrong word again has shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    #[default]
    NotExamined,
    /// It goes wrong when nothing else is written.
    Stuck,
    /// A write to another word changes some of its bits.
    Coupled,
    /// It holds whatever is written to another word.
    Aliased,
    NotReproduced,
}

/// A word of the surrounding line, as the same sweep met it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Neighbour {
    pub expected: Word,
    /// `None` when too many words were wrong for all of them to be noted.
    pub found: Option<Word>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct WrongWord {
    /// Into the tested memory.
    pub offset: u64,
    /// The virtual address that it had. CUDA does not tell the physical one.
    pub address: Address,
    /// The round, from 1, and the pattern in which it was first wrong. The two values are from then.
    pub round: u32,
    pub pattern: Pattern,
    pub expected: Word,
    pub found: Word,
    pub times_wrong: u64,
    pub cause: Cause,
    /// The other word of a coupled or aliased pair.
    pub other_offset: Option<u64>,
    pub line: Vec<Neighbour>,
}

impl WrongWord {
    pub fn differing_bits(&self) -> Vec<u32> {
        Word(self.expected.0 ^ self.found.0).bits()
    }

    /// `None` when it was wrong once, and not tried again.
    pub fn repeats(&self) -> Option<bool> {
        match self.cause {
            Cause::Stuck | Cause::Coupled | Cause::Aliased => Some(true),
            Cause::NotReproduced => Some(self.times_wrong > 1),
            Cause::NotExamined => (self.times_wrong > 1).then_some(true),
        }
    }

    /// `bit 21`, `bits 3, 4` or `12 bits`.
    pub fn bits_text(&self) -> String {
        let bits: Vec<_> = self.differing_bits().iter().map(u32::to_string).collect();
        match bits.len() {
            1 => format!("bit {}", bits[0]),
            2..=4 => format!("bits {}", bits.join(", ")),
            count => format!("{count} bits"),
        }
    }

    /// Whether the error repeats, and why, in sentences.
    pub fn explanation(&self) -> String {
        let other = self.other_offset.unwrap_or_default();
        let reads = size::counted(self.times_wrong, "read");
        match self.cause {
            Cause::Stuck => {
                "It repeats: written on its own, the word is wrong again, as with a stuck bit.".into()
            }
            Cause::Coupled => {
                format!("It repeats: a write to offset {other:#x} changes it, so their bits are coupled.")
            }
            Cause::Aliased => format!(
                "It repeats: it holds whatever is written to offset {other:#x}, so both reach one cell."
            ),
            Cause::NotReproduced if self.times_wrong > 1 => {
                format!("It repeats now and then: it was wrong in {reads}, but right when tried on its own.")
            }
            Cause::NotReproduced => {
                "It does not repeat: it was wrong once, and right when tried again.".into()
            }
            Cause::NotExamined if self.times_wrong > 1 => format!("It repeats: it was wrong in {reads}."),
            Cause::NotExamined => "It was wrong once, and has not been tried again on its own.".into(),
        }
    }
}
