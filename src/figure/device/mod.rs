//! The Device view's pictures: a check, the hierarchy, the memory test, and the card's capabilities and attributes.

mod bars;
pub mod hierarchy;
mod lists;
pub mod memtest;
mod path;
mod verdicts;
mod wording;

use egui::{Rect, Ui};

use super::theme::GAP;
use super::{Figure, paint};
use crate::labs::check::Checkup;
use crate::report::device::{DeviceReport, Page};

/// The path from host to card is drawn only where this much height is left for the rest.
const HEIGHT_BELOW_PATH: f32 = 350.0;

impl Figure for DeviceReport {
    fn draw(&self, ui: &mut Ui) {
        let rect = paint::claim(ui);
        match self.display.page {
            Page::Check => check(ui, rect, &self.card),
            Page::Capabilities => lists::capabilities(ui, rect, &self.card),
            Page::Attributes => lists::attributes(ui, rect, &self.found_attributes()),
        }
    }
}

/// The height at which nothing on the page has to be left out.
pub fn full_height(report: &DeviceReport, width: f32) -> f32 {
    match report.display.page {
        Page::Check => 0.0,
        Page::Capabilities => lists::capabilities_height(&report.card, width),
        Page::Attributes => lists::attributes_height(report.found_attributes().len(), width),
    }
}

fn check(ui: &Ui, mut rect: Rect, card: &Checkup) {
    if rect.height() >= path::HEIGHT + GAP + HEIGHT_BELOW_PATH {
        path::draw(ui, rect.with_max_y(rect.min.y + path::HEIGHT), card);
        rect.min.y += path::HEIGHT + GAP;
    }
    let (left, right) = rect.split_left_right_at_fraction(if rect.width() < 700.0 { 0.6 } else { 0.56 });
    bars::draw(ui, left, card);
    verdicts::draw(ui, right.with_min_x(right.min.x + GAP), &card.verdicts);
}
