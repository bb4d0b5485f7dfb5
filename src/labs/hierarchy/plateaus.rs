//! Finds where a staircase is flat.

use std::ops::Range;

use super::Point;
use crate::labs::timing::quantile;

/// On a plateau, the highest latency is at most this many times the lowest.
const MOST_UNEVENNESS: f64 = 1.1;
/// Neighbouring plateaus are one unless a step of this factor parts them.
const LEAST_STEP: f64 = 1.25;
/// A plateau's largest working set is at least this many times its smallest.
const LEAST_WIDTH: u64 = 2;
/// More than any sweep has. It bounds the work on a damaged file.
const MOST_POINTS: usize = 128;

/// The runs of points over which latency is flat, in order.
pub fn find(points: &[Point]) -> Vec<Range<usize>> {
    let points = &points[..points.len().min(MOST_POINTS)];
    let cycles = without_spikes(points);
    let height = |run: &Range<usize>| quantile(&cycles[run.clone()], 0.5);
    let is_wide = |run: &Range<usize>| points[run.end - 1].bytes / LEAST_WIDTH >= points[run.start].bytes;
    let mut plateaus = Vec::<Range<usize>>::new();
    for run in flat_runs(&cycles, 0..cycles.len()).into_iter().filter(is_wide) {
        match plateaus.last_mut() {
            Some(last) if height(&run) < LEAST_STEP * height(last) => last.end = run.end,
            _ => plateaus.push(run),
        }
    }
    plateaus
}

/// The median of each latency and its two neighbours, which keeps steps and drops a lone disturbance.
fn without_spikes(points: &[Point]) -> Vec<f64> {
    let cycles: Vec<_> = points.iter().map(|point| point.latency_cycles).collect();
    let mut smooth = cycles.clone();
    for (index, three) in cycles.windows(3).enumerate() {
        smooth[index + 1] = quantile(three, 0.5);
    }
    smooth
}

/// Cuts `within` into flat runs, taking the longest first.
fn flat_runs(values: &[f64], within: Range<usize>) -> Vec<Range<usize>> {
    let run_from = |start: usize| {
        let mut low = values[start];
        let mut high = values[start];
        let is_uneven = |&index: &usize| {
            low = low.min(values[index]);
            high = high.max(values[index]);
            high > low * MOST_UNEVENNESS
        };
        start..(start + 1..within.end).find(is_uneven).unwrap_or(within.end)
    };
    let Some(longest) = within.clone().map(run_from).max_by_key(Range::len) else { return Vec::new() };
    let before = flat_runs(values, within.start..longest.start);
    let after = flat_runs(values, longest.end..within.end);
    [before, vec![longest], after].concat()
}
