//! Where the verdicts' limits lie, and which figures are too near one to be judged yet.
//!
//! Each limit lies between what healthy machines are published to reach and what the fault that it looks for
//! would leave. `docs/check.md` has the sources.

use super::{Checkup, Figure, FigureKind, Thresholds};

/// Healthy hosts reach 52 to 91 % of the link. A link of half the speed further up leaves at most 46 %.
pub const LINK_WARN_SHARE_PERCENT: f64 = 48.0;
/// A host's copies move by up to a sixth from run to run, so one under this may warn the next time.
pub const LINK_NEAR_SHARE_PERCENT: f64 = 58.0;
/// A link of a quarter of the speed leaves at most 23 %.
pub const LINK_FAIL_SHARE_PERCENT: f64 = 24.0;
/// NVIDIA's own diagnostics pass an H100 from 57 % of its memory's ceiling.
pub const LEAST_MEMORY_SHARE_PERCENT: f64 = 50.0;
/// H100 hosts are published with one direction 1.5 times as fast as the other. Half speed one way gives 2.
pub const MOST_ASYMMETRY: f64 = 1.7;
/// As many as NVIDIA's own diagnostics allow during their test of the link.
pub const MOST_REPLAYS: u32 = 80;
/// Healthy cards are wired with as few lanes as this, whatever they report.
pub const FEWEST_WIRED_LANES: u32 = 4;
/// A median that is less sure than this is noisy.
pub const MOST_UNCERTAINTY_PERCENT: f64 = 6.0;

/// Two-way copies are sampled until their medians are this sure.
const TWO_WAY_UNCERTAINTY_PERCENT: f64 = 1.5;
/// A figure is near a limit when this share of it, and its own uncertainty, would carry it across.
const NEAR_PERCENT: f64 = 10.0;

impl Checkup {
    /// The figures that need more samples, because they are unsteady or lie near a limit.
    pub(super) fn in_doubt(&self, thresholds: &Thresholds) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(|figure| {
            let reach = figure.value * (NEAR_PERCENT + figure.uncertainty_percent()) / 100.0;
            let is_near = |limit: f64| (figure.value - limit).abs() <= reach;
            is_unsteady(figure) || self.limits_on(figure, thresholds).into_iter().any(is_near)
        })
    }

    /// The values of a figure at which a verdict changes.
    fn limits_on(&self, figure: &Figure, thresholds: &Thresholds) -> Vec<f64> {
        let demands = thresholds.least.iter().chain(&thresholds.most);
        let mut limits: Vec<_> =
            demands.filter(|(id, _)| *id == figure.id).map(|&(_, limit)| limit).collect();
        let of_ceiling = |percent: f64| Some(figure.ceiling? * percent / 100.0);
        match figure.kind() {
            Some(FigureKind::Upload | FigureKind::Download) => {
                let shares = [LINK_WARN_SHARE_PERCENT, LINK_FAIL_SHARE_PERCENT];
                limits
                    .extend(shares.into_iter().chain(thresholds.least_share_percent).filter_map(of_ceiling));
                if let Some([slower, faster]) = self.directions() {
                    limits.extend([faster.value / MOST_ASYMMETRY, slower.value * MOST_ASYMMETRY]);
                }
            }
            Some(FigureKind::KernelDeviceCopy) => limits.extend(of_ceiling(LEAST_MEMORY_SHARE_PERCENT)),
            _ => {}
        }
        limits
    }
}

fn is_unsteady(figure: &Figure) -> bool {
    match figure.kind() {
        Some(kind) if kind.is_two_way() => figure.uncertainty_percent() > TWO_WAY_UNCERTAINTY_PERCENT,
        // Pageable copies are slow to sample, and no verdict rests on them.
        Some(kind) if kind.varies() => false,
        _ => figure.uncertainty_percent() > MOST_UNCERTAINTY_PERCENT,
    }
}
