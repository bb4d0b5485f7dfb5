//! Allocations that found no room, and the lines that held the memory then.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::blocks::{Blocks, memory_of};
use super::replay::Moment;
use crate::diagnosis::Code;
use crate::diagnosis::shortage::Shortage;
use crate::memory::size;
use crate::trace::format::Allocation;
use crate::trace::{Finding, Memory};

const MOST_LINES: usize = 20;
const MOST_HOLDERS: usize = 3;

/// By site, each with the most that it asked for.
///
/// A framework empties its cache and tries again, so each site's last failure speaks for it.
#[derive(Default)]
pub struct Shortages(BTreeMap<usize, (Finding, u64)>);

impl Shortages {
    pub fn add(&mut self, moment: Moment, asked: &Allocation, card_bytes: Option<u64>, blocks: &Blocks) {
        let site = moment.caller.site;
        let earlier = self.0.remove(&site);
        if self.0.len() >= MOST_LINES {
            self.0.pop_first();
        }
        let is_on_host = matches!(memory_of(asked), Memory::Pinned | Memory::Registered);
        let on_card = blocks.held.range((asked.card, 0)..=(asked.card, usize::MAX));
        let mut holders: Vec<(usize, u64)> = on_card.map(|(&(_, site), &bytes)| (site, bytes)).collect();
        holders.retain(|&(_, bytes)| bytes > 0 && !is_on_host);
        holders.sort_by_key(|&(_, bytes)| Reverse(bytes));
        let held_bytes = holders.iter().fold(0_u64, |sum, &(_, bytes)| sum.saturating_add(bytes));
        let shortage = Shortage { asked_bytes: asked.bytes, is_on_host, held_bytes, card_bytes };
        let holder = |(site, bytes)| (site, format!("holds {}", size::bytes(bytes)));
        let most_bytes = earlier.as_ref().map_or(0, |(_, bytes)| *bytes).max(asked.bytes);
        let mut message = shortage.message();
        if most_bytes > asked.bytes {
            message =
                format!("{message} Before that, this line asked for up to {}.", size::bytes(most_bytes));
        }
        let finding = Finding {
            code: Code::OutOfMemory,
            is_error: false,
            site,
            related: holders.into_iter().take(MOST_HOLDERS).map(holder).collect(),
            message,
            fix: shortage.fix().to_owned(),
            count: earlier.map_or(1, |(earlier, _)| earlier.count + 1),
            time_ns: moment.time_ns,
            bytes: None,
            cost: None,
        };
        self.0.insert(site, (finding, most_bytes));
    }

    pub fn findings(self) -> impl Iterator<Item = Finding> {
        self.0.into_values().map(|(finding, _)| finding)
    }
}
