//! Gathers what the kernels log into a result's wrong words.

use std::collections::BTreeSet;

use super::kernels::Logged;
use super::plan::Data;
use super::{Neighbour, Results, SURROUNDING_BYTES, WORD_BYTES, Word, WrongWord};
use crate::memory::Address;

/// So many wrong words are described. The rest are counted, and marked on the map.
const MOST_LISTED: usize = 16;
const MOST_TOLD_APART: usize = 1 << 20;

#[derive(Default)]
pub struct Findings {
    offsets: BTreeSet<u64>,
    /// A sweep reads each word once, so these are all different words even if they were not all logged.
    wrong_in_sweep: u64,
}

impl Findings {
    pub fn start_sweep(&mut self) {
        self.wrong_in_sweep = 0;
    }

    pub fn add(
        &mut self,
        results: &mut Results,
        logged: &Logged,
        data: Data,
        address_of: impl Fn(u64) -> Address,
    ) {
        // The log lies in the same doubtful memory, so nothing in it is taken on trust.
        let is_tested =
            |&&[offset, _]: &&[u64; 2]| offset < results.bytes && offset.is_multiple_of(WORD_BYTES);
        let entries: Vec<_> = logged.entries.iter().filter(is_tested).copied().collect();
        let is_whole = entries.len() as u64 == logged.wrong_reads;
        for &[offset, found] in &entries {
            if self.offsets.len() < MOST_TOLD_APART {
                self.offsets.insert(offset);
            }
            if let Some(known) = results.words.iter_mut().find(|word| word.offset == offset) {
                known.times_wrong += 1;
            } else if results.words.len() < MOST_LISTED {
                let neighbour = |offset: u64| {
                    let expected = Word(data.word_at(address_of(offset)));
                    let wrong = entries.iter().find(|entry| entry[0] == offset).map(|entry| Word(entry[1]));
                    Neighbour { expected, found: wrong.or(is_whole.then_some(expected)) }
                };
                let line_start = offset / SURROUNDING_BYTES * SURROUNDING_BYTES;
                let line = (line_start..line_start + SURROUNDING_BYTES).step_by(WORD_BYTES as usize);
                results.words.push(WrongWord {
                    offset,
                    address: address_of(offset),
                    round: results.rounds + 1,
                    pattern: data.pattern,
                    expected: neighbour(offset).expected,
                    found: Word(found),
                    times_wrong: 1,
                    line: line.map(neighbour).collect(),
                    ..WrongWord::default()
                });
            }
        }
        self.wrong_in_sweep = self.wrong_in_sweep.saturating_add(logged.wrong_reads);
        results.wrong_words = results.wrong_words.max(self.wrong_in_sweep).max(self.offsets.len() as u64);
        results.more_may_be_wrong |= !is_whole || self.offsets.len() == MOST_TOLD_APART;
        results.wrong_cells.extend(&logged.wrong_cells);
    }
}
