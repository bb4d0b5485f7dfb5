//! Two bits for each byte of a buffer: whether it was written, and whether it differs from what belongs there.
//!
//! Each 16 bytes have one little-endian word, with the written bits in its low half. The layout is shared
//! with `kernels/layout.cu`.

use super::size::as_index;
use std::ops::Range;

pub const BYTES_PER_WORD: u64 = 16;
pub const WORD_BYTES: u64 = 4;

/// What happened to one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteState {
    Untouched,
    Written,
    /// Written, but not with what belongs there.
    Wrong,
    /// Nobody knows what it holds. It has neither bit, as an untouched byte on a card may have too, so it is
    /// told apart only where the states are known to be [`pack`]ed.
    Unknown,
}

/// Where the words that describe `offsets` lie among the state bytes.
pub fn span(offsets: &Range<u64>) -> Range<u64> {
    offsets.start / BYTES_PER_WORD * WORD_BYTES..offsets.end.div_ceil(BYTES_PER_WORD) * WORD_BYTES
}

/// Packs the state of each of `length` bytes.
pub fn pack(length: usize, mut state_at: impl FnMut(usize) -> ByteState) -> Vec<u8> {
    let word = |first: usize| {
        let bits = (first..length.min(first + BYTES_PER_WORD as usize)).map(|offset| {
            let bits: u32 = match state_at(offset) {
                ByteState::Untouched => 0x1_0000,
                ByteState::Written => 0x0_0001,
                ByteState::Wrong => 0x1_0001,
                ByteState::Unknown => 0,
            };
            bits << (offset - first)
        });
        bits.sum::<u32>().to_le_bytes()
    };
    (0..length).step_by(BYTES_PER_WORD as usize).flat_map(word).collect()
}

/// The states of some of a buffer's bytes.
#[derive(Clone, Copy)]
pub struct States<'a> {
    words: &'a [[u8; 4]],
    first_word: u64,
}

/// The bits of up to 16 bytes. Only those set in `within` count.
#[derive(Clone, Copy)]
pub struct StateBits {
    pub written: u32,
    pub differs: u32,
    pub within: u32,
}

impl<'a> States<'a> {
    /// `words` begins with the word that describes `first_offset`.
    pub fn new(words: &'a [u8], first_offset: u64) -> Self {
        Self { words: words.as_chunks().0, first_word: first_offset / BYTES_PER_WORD }
    }

    /// The bits of `offsets`, a word at a time. Bytes that have no word are untouched.
    pub fn bits(self, offsets: Range<u64>) -> impl Iterator<Item = StateBits> {
        let end_word = if offsets.is_empty() { 0 } else { offsets.end.div_ceil(BYTES_PER_WORD) };
        (offsets.start / BYTES_PER_WORD..end_word).map(move |index| {
            let word = self.words.get(as_index(index.wrapping_sub(self.first_word)));
            let word = word.map_or(0xffff_0000, |bytes| u32::from_le_bytes(*bytes));
            let first = index * BYTES_PER_WORD;
            let below = |offset: u64| (1_u32 << offset.saturating_sub(first).min(BYTES_PER_WORD)) - 1;
            let within = below(offsets.end) & !below(offsets.start);
            StateBits { written: word & within, differs: word >> 16 & within, within }
        })
    }

    /// The state that [`pack`] was given.
    pub fn packed_state(self, offset: u64) -> ByteState {
        match self.bits(offset..offset + 1).next().map(|bits| (bits.written != 0, bits.differs != 0)) {
            Some((true, false)) => ByteState::Written,
            Some((true, true)) => ByteState::Wrong,
            Some((false, false)) => ByteState::Unknown,
            Some((false, true)) | None => ByteState::Untouched,
        }
    }

    pub fn count_written(self, offsets: Range<u64>) -> u64 {
        self.bits(offsets).map(|bits| u64::from(bits.written.count_ones())).sum()
    }

    pub fn any_differs(self, offsets: Range<u64>) -> bool {
        self.bits(offsets).any(|bits| bits.differs != 0)
    }
}
