//! What copies cost on the trace's own card, measured after the program has ended.

use serde::{Deserialize, Serialize};

use super::{Kind, LineTotals, Trace};
use crate::labs::timing::{Direction, HostMemory};
use crate::labs::transfers::{Measure, Results, Settings};
use crate::memory::size::MIB;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub direction: Direction,
    pub is_pageable: bool,
    /// Bytes, and the seconds from call to completion, by rising size.
    pub points: Vec<(u64, f64)>,
}

impl Curve {
    /// Between the two nearest sizes, or past the largest at its rate.
    pub fn seconds_for(&self, bytes: u64) -> Option<f64> {
        let above = self.points.iter().position(|&(size, _)| size >= bytes);
        let seconds = match above {
            Some(0) => self.points[0].1,
            Some(above) => {
                let [(small, quick), (large, slow)] = [self.points[above - 1], self.points[above]];
                quick + (slow - quick) * (bytes - small) as f64 / (large - small) as f64
            }
            None => self.points.last().map(|&(size, seconds)| seconds * bytes as f64 / size as f64)?,
        };
        (seconds.is_finite() && seconds > 0.0).then_some(seconds)
    }
}

impl Trace {
    /// The size sweep that covers this program's copies. `None` if none crossed the link.
    pub fn sweep(&self) -> Option<Measure> {
        let crosses = |kind| matches!(kind, Kind::Copy { route, .. } if route.direction().is_some());
        let sizes = self.lines.iter().filter(|line| crosses(line.kind)).map(LineTotals::mean_bytes);
        let size_bytes = sizes.max()?.clamp(16 * MIB, 256 * MIB).next_power_of_two();
        Some(Measure(Settings { size_bytes, ..Settings::default() }))
    }

    /// Takes the results of [`Trace::sweep`], unless they are another card's.
    pub fn set_curves(&mut self, results: &Results) {
        if self.cards.first().is_none_or(|card| card.name != results.machine.card) {
            return;
        }
        let curves = results.series.iter().filter_map(|series| {
            Some(Curve {
                direction: series.case.direction?,
                is_pageable: series.case.memory? == HostMemory::Pageable,
                points: series.points.iter().map(|point| (point.bytes, point.seconds())).collect(),
            })
        });
        self.curves = curves.collect();
    }

    pub fn curve(&self, direction: Direction, is_pageable: bool) -> Option<&Curve> {
        self.curves.iter().find(|curve| curve.direction == direction && curve.is_pageable == is_pageable)
    }
}
