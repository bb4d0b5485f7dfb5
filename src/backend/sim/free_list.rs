//! Best-fit allocation of address ranges.

use std::ops::Range;

/// The unused parts of a range, in order and never touching.
pub(super) struct FreeList(Vec<Range<u64>>);

impl FreeList {
    pub fn new(all: Range<u64>) -> Self {
        Self(vec![all])
    }

    /// The size of the smallest gap with room for `bytes`.
    pub fn best_fit(&self, bytes: u64) -> Option<u64> {
        self.0.iter().map(|gap| gap.end - gap.start).filter(|&room| room >= bytes).min()
    }

    pub fn take(&mut self, bytes: u64) -> Option<u64> {
        let room = self.best_fit(bytes)?;
        let index = self.0.iter().position(|gap| gap.end - gap.start == room)?;
        let start = self.0[index].start;
        self.0[index].start += bytes;
        if self.0[index].is_empty() {
            self.0.remove(index);
        }
        Some(start)
    }

    pub fn give_back(&mut self, start: u64, bytes: u64) {
        let mut freed = start..start + bytes;
        let mut index = self.0.partition_point(|gap| gap.start < start);
        if self.0.get(index).is_some_and(|next| next.start == freed.end) {
            freed.end = self.0.remove(index).end;
        }
        if index > 0 && self.0[index - 1].end == freed.start {
            index -= 1;
            freed.start = self.0.remove(index).start;
        }
        self.0.insert(index, freed);
    }

    pub fn free_bytes(&self) -> u64 {
        self.0.iter().map(|gap| gap.end - gap.start).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_merge() {
        let mut list = FreeList::new(0..30);
        assert_eq!([10; 4].map(|bytes| list.take(bytes)), [Some(0), Some(10), Some(20), None]);
        list.give_back(0, 10);
        list.give_back(20, 10);
        assert_eq!(list.take(11), None);
        list.give_back(10, 10);
        assert_eq!(list.take(30), Some(0));
    }
}
