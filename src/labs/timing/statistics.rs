//! From repeated samples to a median and a spread, and when to stop taking them.

use serde::{Deserialize, Serialize};

/// A measurement is noisy when the middle half of its samples spans more than this share of the median.
pub const NOISY_SPREAD: f64 = 0.10;
/// It is steady when that span, divided by the root of the sample count, is within this share.
const STEADY_ERROR: f64 = 0.005;
const STEADY_SAMPLES: usize = 15;
const MAX_SAMPLES: usize = 200;
/// Sample counts that are enough once they have taken so many seconds.
const TIME_CAPS: [(usize, f64); 2] = [(5, 0.015), (3, 0.3)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub median_seconds: f64,
    pub lower_quartile_seconds: f64,
    pub upper_quartile_seconds: f64,
    pub samples: u32,
    pub noisy: bool,
}

impl Timing {
    pub fn of(seconds: &[f64]) -> Self {
        let mut timing = Self {
            median_seconds: quantile(seconds, 0.5),
            lower_quartile_seconds: quantile(seconds, 0.25),
            upper_quartile_seconds: quantile(seconds, 0.75),
            samples: seconds.len() as u32,
            noisy: false,
        };
        timing.noisy = timing.spread() > NOISY_SPREAD;
        timing
    }

    /// The interquartile range as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.upper_quartile_seconds - self.lower_quartile_seconds) / self.median_seconds
    }

    /// Whether these samples are steady, or have taken long enough.
    pub(super) fn is_enough(seconds: &[f64]) -> bool {
        let count = seconds.len();
        let spent = seconds.iter().sum::<f64>();
        count >= MAX_SAMPLES
            || TIME_CAPS.iter().any(|&(least, cap)| count >= least && spent >= cap)
            || count >= STEADY_SAMPLES && Self::of(seconds).spread() / (count as f64).sqrt() <= STEADY_ERROR
    }
}

/// Interpolates between ranks; 0 for no values.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let rank = share * last as f64;
    let below = sorted[rank.floor() as usize];
    let above = sorted[rank.ceil() as usize];
    below + (above - below) * rank.fract()
}

/// In units of 10^9 bytes a second; 0 when no time passed.
pub fn gb_per_s(bytes: u64, seconds: f64) -> f64 {
    if seconds > 0.0 { bytes as f64 / seconds / 1e9 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stall_moves_neither_the_median_nor_the_flag() {
        let timing = Timing::of(&[1.0, 1.01, 50.0, 0.99, 1.0]);
        assert!((timing.median_seconds - 1.0).abs() < 1e-12 && !timing.noisy);
        assert!(Timing::of(&[1.0, 1.3, 0.8, 1.2, 0.9]).noisy);
    }

    #[test]
    fn sampling_stops_when_steady_or_out_of_time() {
        let taken = |sample: fn(usize) -> f64| {
            (1..1000).find(|&count| Timing::is_enough(&(0..count).map(sample).collect::<Vec<_>>()))
        };
        assert_eq!(taken(|_| 1e-6), Some(STEADY_SAMPLES));
        assert_eq!(taken(|index| 1e-6 * (1 + index % 3) as f64), Some(MAX_SAMPLES));
        assert_eq!(taken(|_| 0.01), Some(5));
        assert_eq!(taken(|_| 1.0), Some(3));
    }
}
