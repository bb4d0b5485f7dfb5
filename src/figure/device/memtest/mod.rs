//! The memory test: the card's memory as a map that fills in, beside what a pass means or what a wrong word holds.

mod map;
mod notes;
mod word;

use egui::{Rect, Ui, Vec2, vec2};

pub use self::word::describe_byte;
use crate::figure::canvas::Drawn;
use crate::figure::theme::GAP;
use crate::figure::{Figure, paint};
use crate::labs::memtest::WrongWord;
use crate::memory::Contents;
use crate::report::device::MemtestReport;

/// From this size on, a column beside the map would be mostly empty, so the map takes the whole width.
const LARGE: Vec2 = vec2(1050.0, 600.0);
const MOST_ROWS_UNDER_MAP: usize = 8;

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
    let is_large = rect.width() >= LARGE.x && rect.height() >= LARGE.y;
    match report.open_word() {
        Some(word) => with_wrong_word(ui, rect, report, word, is_large),
        None => with_no_wrong_word(ui, rect, report, is_large),
    }
}

/// The rest of `rect`, and a strip of `height` along its bottom.
fn over_strip(rect: Rect, height: f32) -> (Rect, Rect) {
    (rect.with_max_y(rect.max.y - height - GAP), rect.with_min_y(rect.max.y - height))
}

fn with_no_wrong_word(ui: &Ui, rect: Rect, report: &MemtestReport, is_large: bool) -> Shown {
    let (upper, sweeps) = over_strip(rect, (0.22 * rect.height()).clamp(notes::LEAST_SWEEPS_HEIGHT, 140.0));
    let (map, limits) = if is_large {
        over_strip(upper, notes::LIMITS_ROW_HEIGHT)
    } else {
        paint::beside(upper, if rect.width() < 800.0 { 0.56 } else { 0.66 })
    };
    let map = map::draw(ui, map, report);
    if is_large {
        notes::limits_in_a_row(ui, limits, report);
    } else {
        notes::limits(ui, limits, report);
    }
    notes::sweeps(ui, sweeps, report);
    Shown { map, canvas: None }
}

fn with_wrong_word(ui: &Ui, rect: Rect, report: &MemtestReport, open: &WrongWord, is_large: bool) -> Shown {
    let (map, bytes, bits, list) = if is_large {
        let list_height = word::list_height(report.results.words.len().min(MOST_ROWS_UNDER_MAP));
        let height = (word::ROOMY_BITS_HEIGHT + GAP + list_height).max(word::FULL_BYTES_HEIGHT);
        let (map, lower) = over_strip(rect, height);
        let (bytes, right) = paint::beside(lower, 0.44);
        let (bits, list) = over_strip(right, list_height);
        (map, bytes, bits, Some(list))
    } else {
        let (upper, bits) = over_strip(rect, (0.26 * rect.height()).clamp(word::LEAST_BITS_HEIGHT, 170.0));
        let (map, right) = paint::beside(upper, if rect.width() < 800.0 { 0.42 } else { 0.54 });
        let (bytes, list) = over_strip(right, right.height() - word::FULL_BYTES_HEIGHT - GAP);
        if list.height() >= word::list_height(1) {
            (map, bytes, bits, Some(list))
        } else {
            (map, right, bits, None)
        }
    };
    let map = map::draw(ui, map, report);
    if let Some(list) = list {
        word::list(ui, list, &report.results, open);
    }
    let canvas = word::bytes(ui, bytes, open, &report.display.viewpoint);
    word::bits(ui, bits, open);
    Shown { map, canvas }
}
