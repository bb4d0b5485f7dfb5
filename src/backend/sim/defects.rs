//! Faulty cells, planted in the simulator's memory. They act on every write, whoever makes it.

use super::space::Space;
use crate::memory::Address;

/// A fault in words of 8 bytes. Bits count from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Stuck {
        word: Address,
        bit: u32,
        is_set: bool,
    },
    /// When the aggressor's bit rises, the victim's is set.
    Coupled {
        aggressor: Address,
        victim: Address,
        bit: u32,
    },
    /// Both addresses reach one cell.
    Aliased([Address; 2]),
}

pub(super) struct Planted {
    defect: Defect,
    /// What the aggressor, or the shared cell, held after the last access.
    last: u64,
}

impl Planted {
    pub fn new(defect: Defect) -> Self {
        Self { defect, last: 0 }
    }

    /// Does what the fault would have done during the last access. One in memory that is gone does nothing.
    pub fn act(&mut self, space: &mut Space) -> Option<()> {
        match self.defect {
            Defect::Stuck { word, bit, is_set } => {
                let others = read(space, word)? & !mask(bit);
                write(space, word, if is_set { others | mask(bit) } else { others })
            }
            Defect::Coupled { aggressor, victim, bit } => {
                let now = read(space, aggressor)?;
                let risen = now & !std::mem::replace(&mut self.last, now) & mask(bit);
                let disturbed = read(space, victim)? | risen;
                write(space, victim, disturbed)
            }
            Defect::Aliased(words) => {
                let held = [read(space, words[0])?, read(space, words[1])?];
                self.last = held.into_iter().rfind(|&value| value != self.last)?;
                words.into_iter().try_for_each(|word| write(space, word, self.last))
            }
        }
    }
}

fn mask(bit: u32) -> u64 {
    1 << (bit % u64::BITS)
}

fn read(space: &mut Space, word: Address) -> Option<u64> {
    Some(u64::from_le_bytes(*space.tail(word.0)?.1.first_chunk()?))
}

fn write(space: &mut Space, word: Address, value: u64) -> Option<()> {
    *space.tail(word.0)?.1.first_chunk_mut()? = value.to_le_bytes();
    Some(())
}
