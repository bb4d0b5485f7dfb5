//! The memory test: the card's memory as a map that fills in, beside what a pass means or what a wrong word holds.

mod map;
mod notes;
mod word;

use egui::{Rect, Ui};

pub use self::word::describe_byte;
use crate::figure::canvas::Drawn;
use crate::figure::theme::GAP;
use crate::figure::{Figure, paint};
use crate::memory::Contents;
use crate::report::device::MemtestReport;

/// What the window needs to let the pointer act on the picture.
#[derive(Default)]
pub struct Shown {
    /// The map's area, and where each listed wrong word lies in it.
    pub map: Option<(Rect, Vec<Rect>)>,
    pub canvas: Option<(Drawn, Contents)>,
}

impl Figure for MemtestReport {
    fn draw(&self, ui: &mut Ui) {
        draw(ui, self);
    }
}

pub fn draw(ui: &mut Ui, report: &MemtestReport) -> Shown {
    let rect = paint::claim(ui);
    if rect.width() < 320.0 || rect.height() < 200.0 {
        return Shown::default();
    }
    let lower_height = match report.open_word() {
        Some(_) => (0.26 * rect.height()).clamp(word::LEAST_BITS_HEIGHT, 170.0),
        None => (0.22 * rect.height()).clamp(notes::LEAST_SWEEPS_HEIGHT, 140.0),
    };
    let upper = rect.with_max_y(rect.max.y - lower_height - GAP);
    let lower = rect.with_min_y(upper.max.y + GAP);
    let Some(word) = report.open_word() else {
        let (left, right) = paint::beside(upper, if rect.width() < 800.0 { 0.56 } else { 0.66 });
        let map = map::draw(ui, left, report);
        notes::limits(ui, right, report);
        notes::sweeps(ui, lower, report);
        return Shown { map, canvas: None };
    };
    let (left, right) = paint::beside(upper, if rect.width() < 800.0 { 0.42 } else { 0.54 });
    let map = map::draw(ui, left, report);
    let mut line = right;
    if right.height() >= word::FULL_BYTES_HEIGHT + GAP + word::LEAST_LIST_HEIGHT {
        line.max.y = right.min.y + word::FULL_BYTES_HEIGHT;
        word::list(ui, right.with_min_y(line.max.y + GAP), &report.results, word);
    }
    let canvas = word::bytes(ui, line, word, &report.display.viewpoint);
    word::bits(ui, lower, word);
    Shown { map, canvas }
}
