//! Names the plateaus of the latency staircase. The only fact used besides the data is the driver's size of L2.

use serde::Serialize;

use super::{Point, Results, plateaus};
use crate::labs::timing::quantile;
use crate::memory::size;

/// Data this many times the size of L2 is in device memory. A first plateau that ends as far below it is L1.
const CLEAR_OF_L2: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LevelName {
    Shared,
    L1,
    L2,
    Device,
    Host,
}

impl LevelName {
    pub fn label(self) -> &'static str {
        match self {
            Self::Shared => "Shared memory",
            Self::L1 => "L1 cache",
            Self::L2 => "L2 cache",
            Self::Device => "Device memory",
            Self::Host => "Host memory",
        }
    }

    pub fn short_label(self) -> &'static str {
        self.label().split(' ').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub name: LevelName,
    /// How much it holds. No driver reports that of L1, for which it is the end of the plateau.
    pub bytes: Option<u64>,
    /// Its speed, or a sentence that says why there is none.
    pub speed: Result<Point, String>,
    /// The smallest and the largest working set on its plateau.
    pub plateau_bytes: Option<[u64; 2]>,
}

impl Results {
    /// Every level, nearest first.
    pub fn levels(&self) -> [Level; 5] {
        let [l1, l2, device] = self.named_plateaus();
        let off_plateau = |name, bytes, point: Option<Point>| Level {
            name,
            bytes,
            speed: point.ok_or_else(|| self.why_missing(name)),
            plateau_bytes: None,
        };
        let on_plateau = |name, bytes, plateau: Option<&[Point]>| Level {
            plateau_bytes: plateau.map(|points| [points[0].bytes, end(points)]),
            ..off_plateau(name, bytes, plateau.map(median))
        };
        [
            off_plateau(LevelName::Shared, self.sizes.shared_bytes, self.shared),
            on_plateau(LevelName::L1, l1.map(end), l1),
            on_plateau(LevelName::L2, Some(self.sizes.l2_bytes), l2),
            on_plateau(LevelName::Device, Some(self.sizes.device_bytes), device),
            off_plateau(LevelName::Host, self.sizes.host_bytes, self.host),
        ]
    }

    /// Those of L1, L2 and device memory.
    fn named_plateaus(&self) -> [Option<&[Point]>; 3] {
        let l2_bytes = self.sizes.l2_bytes;
        let mut names = [None; 3];
        let [l1, l2, device] = &mut names;
        for run in plateaus::find(&self.points) {
            let is_first = run.start <= 1;
            let has_step_after = run.end < self.points.len();
            let plateau = &self.points[run];
            if end(plateau) / CLEAR_OF_L2 >= l2_bytes {
                device.get_or_insert(plateau);
            } else if is_first && end(plateau) < l2_bytes / CLEAR_OF_L2 {
                // Some cards keep no global data in L1. Only a step shows that this is not their L2.
                *l1 = has_step_after.then_some(plateau);
            } else if plateau[0].bytes < l2_bytes && l2.is_none_or(|it: &[Point]| it.len() < plateau.len()) {
                *l2 = Some(plateau);
            }
        }
        names
    }

    fn why_missing(&self, name: LevelName) -> String {
        let reached = self.points.last().map_or(0, |point| point.bytes);
        let needed = self.sizes.l2_bytes.saturating_mul(CLEAR_OF_L2);
        match name {
            _ if !self.complete => "The measurement was stopped before it showed.".to_owned(),
            LevelName::Shared => "It was not measured.".to_owned(),
            LevelName::Host => "Kernels on this card cannot reach host memory.".to_owned(),
            LevelName::Device if reached < needed => format!(
                "The working sets end at {}, and must reach {} to be clear of the L2 cache.",
                size::bytes(reached),
                size::bytes(needed)
            ),
            _ => "Latency has no plateau there.".to_owned(),
        }
    }
}

fn end(plateau: &[Point]) -> u64 {
    plateau.last().map_or(0, |point| point.bytes)
}

/// Bandwidth is that of the plateau's largest working sets, in which a nearer cache has the least part.
fn median(plateau: &[Point]) -> Point {
    let of = |points: &[Point], value: fn(&Point) -> f64| {
        quantile(&points.iter().map(value).collect::<Vec<_>>(), 0.5)
    };
    Point {
        bytes: end(plateau),
        latency_ns: of(plateau, |point| point.latency_ns),
        latency_cycles: of(plateau, |point| point.latency_cycles),
        gb_per_s: of(&plateau[plateau.len().saturating_sub(3)..], |point| point.gb_per_s),
    }
}
