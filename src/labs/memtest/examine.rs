//! Tries a wrong word again: on its own, and then while ever smaller parts of memory are written.

use std::ops::Range;

use serde::Serialize;

use super::arena::Arena;
use super::{Cause, WORD_BYTES, WrongWord};
use crate::labs::Outcome;

/// Unlike anything that a coupled bit could make of a word.
const MARKER: u64 = 0x5EED_C0DE_0DD5_1DE5;

/// Sets the word's cause. It overwrites the tested memory.
pub fn examine<P: Serialize>(arena: &mut Arena<'_, '_, P>, word: &mut WrongWord) -> Outcome<()> {
    for value in [word.expected.0, 0, u64::MAX] {
        arena.write_word(word.offset, value)?;
        if arena.read_word(word.offset)? != value {
            word.cause = Cause::Stuck;
            return Ok(());
        }
    }
    word.other_offset = find_aggressor(arena, word.offset)?;
    word.cause = match word.other_offset {
        None => Cause::NotReproduced,
        Some(other) => {
            arena.write_word(other, MARKER)?;
            if arena.read_word(word.offset)? == MARKER { Cause::Aliased } else { Cause::Coupled }
        }
    };
    Ok(())
}

/// The word whose writing changes the victim, found by halving.
fn find_aggressor<P: Serialize>(arena: &mut Arena<'_, '_, P>, victim: u64) -> Outcome<Option<u64>> {
    let mut parts = [0..victim, victim + WORD_BYTES..arena.bytes];
    loop {
        let [lower, upper] = parts;
        let suspect = if disturbs(arena, &lower, victim)? {
            lower
        } else if disturbs(arena, &upper, victim)? {
            upper
        } else {
            return Ok(None);
        };
        let words = (suspect.end - suspect.start) / WORD_BYTES;
        if words == 1 {
            return Ok(Some(suspect.start));
        }
        let middle = suspect.start + words / 2 * WORD_BYTES;
        parts = [suspect.start..middle, middle..suspect.end];
    }
}

/// Whether the victim, holding zeros or ones, changes as every bit of `range` rises or falls.
fn disturbs<P: Serialize>(arena: &mut Arena<'_, '_, P>, range: &Range<u64>, victim: u64) -> Outcome<bool> {
    if range.is_empty() {
        return Ok(false);
    }
    arena.set(range, 0)?;
    for value in [0, u64::MAX] {
        arena.write_word(victim, value)?;
        for byte in [u8::MAX, 0] {
            arena.cx.stop_if_cancelled()?;
            arena.set(range, byte)?;
            if arena.read_word(victim)? != value {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
