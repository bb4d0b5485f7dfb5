//! The memory hierarchy: the machine with each level's figures, over the two staircases that they come from.

mod machine;
mod parts;
mod staircase;

use egui::{Color32, Ui};

use self::staircase::{Quantity, Staircase};
use crate::figure::theme::Palette;
use crate::figure::{Figure, paint};
use crate::labs::hierarchy::LevelName;
use crate::report::device::hierarchy::{HierarchyReport, Part};

impl Figure for HierarchyReport {
    fn draw(&self, ui: &mut Ui) {
        let rect = paint::claim(ui);
        let levels = self.results.levels();
        let (top, bottom) = match self.display.part {
            Part::Both => paint::above(rect, 0.5),
            Part::Machine | Part::Staircases => (rect, rect),
        };
        if self.display.part != Part::Staircases {
            machine::draw(ui, top, self, &levels);
        }
        if self.display.part != Part::Machine {
            let is_tall = bottom.height() > 0.75 * bottom.width();
            let (first, second) =
                if is_tall { paint::above(bottom, 0.5) } else { paint::beside(bottom, 0.5) };
            for (quantity, rect) in [(Quantity::Latency, first), (Quantity::Bandwidth, second)] {
                Staircase { report: self, levels: &levels, quantity }.draw(ui, rect);
            }
        }
    }
}

/// The caches hold device memory, so they are shades of its colour.
pub fn colour(palette: &Palette, level: LevelName) -> Color32 {
    match level {
        LevelName::Shared => palette.shared,
        LevelName::L1 => palette.device.lerp_to_gamma(palette.text, 0.75),
        LevelName::L2 => palette.device.lerp_to_gamma(palette.text, 0.38),
        LevelName::Device => palette.device,
        LevelName::Host => palette.pinned,
    }
}
