//! The Layout view's colourings, and the legend that goes with each.

use egui::{Color32, Id};

use crate::figure::canvas::{self, ramp};
use crate::figure::paint::Swatch;
use crate::figure::theme::Palette;
use crate::labs::layout::{Observation, ReadBack, Threads, Writer};
use crate::memory::{Cell, Element, Marks};
use crate::report::layout::{ColourBy, LayoutReport};

/// How far up the ramp every second row, warp or block lies from its neighbours.
const STRIPE: f32 = 0.3;

/// Which of the two pictures a cell belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Device,
    Host,
}

pub struct Colours<'a> {
    report: &'a LayoutReport,
    palette: &'a Palette,
    side: Side,
    threads: Threads,
    /// The largest value that the kernel stores, for colouring by value.
    top_value: f64,
}

impl<'a> Colours<'a> {
    pub fn new(report: &'a LayoutReport, palette: &'a Palette, side: Side) -> Self {
        let geometry = report.seen.geometry();
        let type_limit = match geometry.element() {
            Element::F32 | Element::F64 | Element::Float4 | Element::U64 => f64::MAX,
            other => 256_f64.powi(other.bytes().min(4) as i32) - 1.0,
        };
        let top_value = (geometry.elements().saturating_sub(1) as f64).min(type_limit).max(1.0);
        Self { report, palette, side, threads: report.seen.threads(), top_value }
    }

    pub fn key(&self) -> Id {
        Id::unique((self.side, self.report.colour_by, self.report.blocks_done))
    }

    /// What is worth a ring when it is rare.
    pub fn ringed(&self) -> Marks {
        let seen = &self.report.seen;
        let wrong_elements = seen.geometry().elements().saturating_sub(seen.counts.elements_correct);
        let is_rare = wrong_elements.max(seen.counts.padding_bytes_written) <= 3;
        if is_rare && self.report.blocks_done.is_none() { Marks::MISTAKEN } else { Marks::NONE }
    }

    pub fn of(&self, cell: &Cell<'_>) -> Color32 {
        let has_run = |done| self.writer(cell).is_some_and(|writer| writer.block_number < done);
        let marks = if self.report.blocks_done.is_none_or(has_run) {
            cell.marks
        } else {
            cell.marks.before_writing()
        };
        canvas::colour_of(marks, self.palette, || self.data(cell))
    }

    fn data(&self, cell: &Cell<'_>) -> Color32 {
        let palette = self.palette;
        let geometry = self.report.seen.geometry();
        let by_writer = |share: &dyn Fn(Writer) -> f32| ramp(palette, self.writer(cell).map_or(0.5, share));
        let odd = |number: u64| (number % 2) as f32;
        let striped = |share: f32, stripe: u64| (1.0 - STRIPE) * share + STRIPE * odd(stripe);
        match self.report.colour_by {
            ColourBy::Value => {
                ramp(palette, (geometry.element().number(cell.sample) / self.top_value) as f32)
            }
            ColourBy::Row => by_writer(&|writer| {
                // Stripes tell neighbouring rows apart; rows too thin to see are striped in bands.
                let rows = cell.area.rows.end - cell.area.rows.start;
                let stripe = if rows == 1 { writer.row } else { writer.row / (8 * rows.next_power_of_two()) };
                striped(writer.row as f32 / geometry.rows() as f32, stripe)
            }),
            ColourBy::Warp => by_writer(&|writer| striped(odd(writer.block.iter().sum()), writer.warp)),
            ColourBy::Block => by_writer(&|Writer { block: [x, y, z], .. }| striped(odd(x + y), y + z)),
            ColourBy::Correctness if cell.marks.any(Marks::WRONG) => palette.mistake,
            ColourBy::Correctness => correct(palette),
            ColourBy::Image => {
                let [red, green, blue] = geometry.element().pixel(cell.sample);
                Color32::from_rgb(red, green, blue)
            }
        }
    }

    /// The thread that wrote the start of the cell, or of the first of its rows that any thread wrote.
    fn writer(&self, cell: &Cell<'_>) -> Option<Writer> {
        let seen = &self.report.seen;
        let is_dense = self.side == Side::Host && seen.settings.read_back == ReadBack::Flat;
        let step = if is_dense { seen.geometry().row_bytes() } else { seen.geometry().pitch_bytes() };
        let rows = cell.area.rows.clone().take(seen.geometry().element().bytes() as usize);
        let mut offsets = rows.map(|row| row.saturating_mul(step).saturating_add(cell.area.bytes.start));
        offsets.find_map(|offset| self.threads.writer(seen.address(offset).offset_from(seen.base)?))
    }
}

/// Midway in brightness between red and unwritten bytes, so that the three differ in greyscale too.
fn correct(palette: &Palette) -> Color32 {
    ramp(palette, if palette.is_dark { 0.0 } else { 0.6 })
}

/// Pixels of the test picture: its sky on the left, an upright, its sun, and its sky on the right.
fn picture_samples(seen: &Observation) -> [Color32; 4] {
    let geometry = seen.geometry();
    [1, 0, 8, 15].map(|sixteenths| {
        let stored = seen.pattern().element(geometry.width() * sixteenths / 16, geometry.slice_rows() / 2);
        let [red, green, blue] = geometry.element().pixel(&stored);
        Color32::from_rgb(red, green, blue)
    })
}

/// The entries that this picture has.
pub fn legend(report: &LayoutReport, palette: &Palette) -> Vec<(Swatch, &'static str)> {
    let seen = &report.seen;
    let geometry = report.seen.geometry();
    let padding =
        |fill| (geometry.padding_bytes() > 0).then_some((canvas::padding_swatch(palette, fill), "Padding"));
    if seen.fault.is_some() {
        let unreadable = (Swatch::Solid(palette.untouched), "Unreadable after the fault");
        return [unreadable].into_iter().chain(padding(palette.untouched)).collect();
    }
    let shaded =
        |name| (Swatch::Shades([0.0, STRIPE, 1.0 - STRIPE, 1.0].map(|share| ramp(palette, share))), name);
    let written = match report.colour_by {
        ColourBy::Value => shaded("Written, lighter if larger"),
        ColourBy::Row => shaded("Written, by intended row"),
        ColourBy::Warp => shaded("Written, by warp"),
        ColourBy::Block => shaded("Written, by block"),
        ColourBy::Correctness => (Swatch::Solid(correct(palette)), "Correct"),
        ColourBy::Image => (Swatch::Shades(picture_samples(seen)), "Written, as pixels"),
    };
    let counts = &seen.counts;
    let has_wrong =
        counts.data_bytes_written > counts.elements_correct.saturating_mul(geometry.element().bytes());
    let mistake = Swatch::Solid(palette.mistake);
    let red = match (report.colour_by == ColourBy::Correctness && has_wrong, counts.guard_bytes_written > 0) {
        (true, true) => Some((mistake, "Wrong, or written past the end")),
        (true, false) => Some((mistake, "Wrong value")),
        (false, is_overrun) => is_overrun.then_some((mistake, "Written past the end")),
    };
    let has_unwritten = seen.data_bytes_unwritten() > 0 || report.blocks_done.is_some();
    let beyond = if seen.neighbour.is_some() { "Neighbour" } else { "Guard" };
    [
        Some(written),
        red,
        (counts.padding_bytes_written > 0)
            .then_some((canvas::padding_swatch(palette, palette.mistake), "Written into padding")),
        padding(palette.card),
        has_unwritten.then_some((Swatch::Solid(palette.untouched), "Never written")),
        (geometry.guard_rows() > 0).then_some((Swatch::Solid(canvas::guard_colour(palette)), beyond)),
        report.picked_warp().map(|_| (Swatch::Outline(palette.warning), "This warp's sectors")),
    ]
    .into_iter()
    .flatten()
    .collect()
}
