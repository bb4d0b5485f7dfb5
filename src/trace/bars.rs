//! The events of one lane, in order of their starts. Any question about a stretch of time is a binary search.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::format::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bar {
    pub start_ns: u64,
    pub end_ns: u64,
    pub action: usize,
}

impl Bar {
    pub fn length_ns(&self) -> u64 {
        self.end_ns - self.start_ns
    }
}

/// Stored as three LEB128 numbers for each bar: the time since the last start, the length and the action.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bars {
    encoded: ByteBuf,
    #[serde(skip)]
    decoded: OnceLock<Decoded>,
}

/// One long bar, or some that are too short to tell apart.
pub struct Piece<'a> {
    /// At least one.
    pub bars: &'a [Bar],
    pub stretch_ns: [u64; 2],
    pub is_narrow: bool,
    /// Of a cell.
    pub covered_share: f32,
}

impl Piece<'_> {
    /// Of its first few, which stands for them all.
    pub fn longest(&self) -> Bar {
        let few = self.bars.iter().take(4).copied();
        few.max_by_key(Bar::length_ns).unwrap_or(self.bars[0])
    }
}

#[derive(Clone, Debug)]
struct Decoded {
    bars: Vec<Bar>,
    /// For each bar, the time that those before it cover.
    covered_before: Vec<u64>,
}

impl Decoded {
    fn of(bars: Vec<Bar>) -> Self {
        let mut covered_before = Vec::with_capacity(bars.len());
        let mut covered = 0;
        let mut last: Option<&Bar> = None;
        for bar in &bars {
            covered += last.map_or(0, |last| last.end_ns.min(bar.start_ns) - last.start_ns);
            covered_before.push(covered);
            last = Some(bar);
        }
        Self { bars, covered_before }
    }
}

impl Bars {
    pub fn new(mut bars: Vec<Bar>) -> Self {
        bars.sort_unstable();
        let mut encoded = Vec::new();
        let mut last_start = 0;
        for bar in &bars {
            [bar.start_ns - last_start, bar.end_ns - bar.start_ns, bar.action as u64].put(&mut encoded);
            last_start = bar.start_ns;
        }
        Self { encoded: encoded.into(), decoded: Decoded::of(bars).into() }
    }

    /// The stretches in which any of these runs. They are only searched, and cannot be stored.
    pub(super) fn union(mut bars: Vec<Bar>) -> Self {
        bars.sort_unstable();
        bars.dedup_by(|next, kept| {
            let touches = next.start_ns <= kept.end_ns;
            if touches {
                kept.end_ns = kept.end_ns.max(next.end_ns);
            }
            touches
        });
        Self { encoded: ByteBuf::new(), decoded: Decoded::of(bars).into() }
    }

    /// Decodes nothing.
    pub fn len(&self) -> usize {
        let numbers = || self.encoded.iter().filter(|&&byte| byte < 0x80).count();
        self.decoded.get().map_or_else(|| numbers() / 3, |decoded| decoded.bars.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn decoded(&self) -> &Decoded {
        self.decoded.get_or_init(|| {
            let mut bars = Vec::with_capacity(self.len());
            let mut rest = &self.encoded[..];
            let mut start_ns = 0_u64;
            while let Some([since, length, action]) = <[u64; 3]>::take(&mut rest) {
                start_ns = start_ns.saturating_add(since);
                bars.push(Bar { start_ns, end_ns: start_ns.saturating_add(length), action: action as usize });
            }
            Decoded::of(bars)
        })
    }

    pub fn all(&self) -> &[Bar] {
        &self.decoded().bars
    }

    pub(super) fn fit(&self, actions: usize, duration_ns: u64) -> bool {
        let count = self.len();
        self.all().len() == count
            && self.all().iter().all(|bar| bar.action < actions && bar.end_ns <= duration_ns)
    }

    /// How many start before this time.
    pub fn count_before(&self, time_ns: u64) -> usize {
        self.all().partition_point(|bar| bar.start_ns < time_ns)
    }

    /// The bars that start in a stretch, and the one before them if that reaches into it.
    pub fn within(&self, [from, to]: [u64; 2]) -> &[Bar] {
        let first = self.count_before(from);
        let reaches_in = first > 0 && self.all()[first - 1].end_ns > from;
        &self.all()[first - usize::from(reaches_in)..self.count_before(to).max(first)]
    }

    /// How much of the time before this lies under a bar.
    pub fn covered_until(&self, time_ns: u64) -> u64 {
        let Some(last) = self.count_before(time_ns).checked_sub(1) else { return 0 };
        let bar = self.all()[last];
        self.decoded().covered_before[last] + (bar.end_ns.min(time_ns) - bar.start_ns)
    }

    /// What to draw of a stretch: bars that are at least `cell_ns` long by themselves, and the others a cell at a time.
    pub fn pieces(&self, stretch_ns: [u64; 2], cell_ns: u64) -> Vec<Piece<'_>> {
        let Decoded { bars, covered_before } = self.decoded();
        let end = self.count_before(stretch_ns[1]);
        let mut first = end - self.within(stretch_ns).len().min(end);
        let mut pieces = Vec::new();
        let mut likely_count = 1;
        while first < end {
            let start_ns = bars[first].start_ns;
            let is_narrow = bars[first].length_ns() < cell_ns;
            let count = if is_narrow { count_in_cell(&bars[..end], first, cell_ns, likely_count) } else { 1 };
            likely_count = if is_narrow { count } else { likely_count };
            let last = first + count - 1;
            let covered_ns = covered_before[last] - covered_before[first] + bars[last].length_ns();
            pieces.push(Piece {
                bars: &bars[first..=last],
                stretch_ns: [start_ns, bars[last].end_ns],
                is_narrow,
                covered_share: covered_ns as f32 / cell_ns as f32,
            });
            first = last + 1;
        }
        pieces
    }

    pub fn covered(&self, [from, to]: [u64; 2]) -> u64 {
        self.covered_until(to).saturating_sub(self.covered_until(from))
    }

    /// The gaps between bars that reach into a stretch, and last at least `least_ns`. No bars may overlap.
    pub fn gaps(&self, stretch_ns: [u64; 2], least_ns: u64) -> Vec<[u64; 2]> {
        let first = self.count_before(stretch_ns[0]).saturating_sub(1);
        let end = (self.count_before(stretch_ns[1]) + 1).min(self.len());
        let bars = &self.all()[..end];
        let mut gaps = Vec::new();
        let mut next = first;
        let mut count = 1;
        while next < end {
            count = count_in_cell(bars, next, (least_ns / 2).max(1), count);
            next += count;
            gaps.extend(bars.get(next).map(|after| [bars[next - 1].end_ns, after.start_ns]));
        }
        gaps.retain(|&[from, to]| to - from >= least_ns && to > stretch_ns[0] && from < stretch_ns[1]);
        gaps
    }
}

/// How many bars from `first` on start within about a cell of it. A last one that is a cell long is left to stand alone.
fn count_in_cell(bars: &[Bar], first: usize, cell_ns: u64, likely_count: usize) -> usize {
    const CROWD: usize = 16;
    let since_first = |bar: &Bar| bar.start_ns - bars[first].start_ns;
    // Neighbouring cells hold about as many, which spares a crowded one its search. A round guess is one that the
    // frame before has made too, so its bar is still in the processor's cache.
    if likely_count >= CROWD {
        let stride = (likely_count / 8).next_power_of_two();
        let guess = (first + likely_count + stride / 2) / stride * stride;
        if bars.get(guess).is_some_and(|next| since_first(next).abs_diff(cell_ns) <= cell_ns / 3) {
            return guess - first;
        }
    }
    let is_in_cell = |bar: &Bar| since_first(bar) < cell_ns;
    let near = (first + 2 * likely_count).min(bars.len());
    let searched = if is_in_cell(&bars[near - 1]) { bars.len() } else { near };
    let count = bars[first..searched].partition_point(is_in_cell);
    count - usize::from(count > 1 && bars[first + count - 1].length_ns() >= cell_ns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_lane_loses_no_long_bar_and_no_long_gap() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut length = || if random.u32(..3000) == 0 { random.u64(2000..9000) } else { random.u64(1..9) };
        let mut end_ns = 0;
        let bar = |_| {
            let start_ns = end_ns + length();
            end_ns = start_ns + length();
            Bar { start_ns, end_ns, action: 0 }
        };
        let bars = Bars::new((0..100_000).map(bar).collect());
        let whole = [0, end_ns];
        let gaps = bars.all().windows(2).map(|pair| [pair[0].end_ns, pair[1].start_ns]);
        assert_eq!(bars.gaps(whole, 2000), gaps.filter(|[from, to]| to - from >= 2000).collect::<Vec<_>>());
        let pieces = bars.pieces(whole, 1000);
        let long = bars.all().iter().filter(|bar| bar.length_ns() >= 2000).count();
        assert_eq!(pieces.iter().filter(|piece| !piece.is_narrow).count(), long);
        assert_eq!(pieces.iter().map(|piece| piece.bars.len()).sum::<usize>(), 100_000);
        assert!(long > 10 && pieces.len() < 2000, "{long} {}", pieces.len());
    }

    #[test]
    fn stored_bars_answer_as_counting_each_nanosecond_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let bar = |_| {
            let start_ns = random.u64(..900);
            Bar { start_ns, end_ns: start_ns + random.u64(..30), action: 0 }
        };
        let bars: Vec<Bar> = (0..40).map(bar).collect();
        let stored = rmp_serde::to_vec(&Bars::new(bars.clone())).unwrap();
        let union = Bars::union(rmp_serde::from_slice::<Bars>(&stored).unwrap().all().to_vec());
        for from in (0..1000).step_by(37) {
            let is_covered = |time: &u64| bars.iter().any(|bar| (bar.start_ns..bar.end_ns).contains(time));
            assert_eq!(
                union.covered([from, from + 111]),
                (from..from + 111).filter(is_covered).count() as u64
            );
        }
    }
}
