//! Source and destination side by side, with the bytes that the copy moved and the rectangle it was meant to.

use egui::{Align2, Color32, Id, Painter, Rect, Stroke, Ui, Vec2, vec2};

use super::canvas::{self, Canvas, Colouring, Drawn, Projection, Scale};
use super::paint::{self, Swatch};
use super::theme::{Palette, palette};
use super::{Figure, fonts};
use crate::labs::copy::{Ends, Side};
use crate::memory::{Cell, Element, Marks};
use crate::report::copy::CopyReport;

/// Between the two buffers, for the arrow.
const GUTTER: f32 = 30.0;
/// Enough for a title and a toolbar.
const LEAST_HALF_WIDTH: f32 = 380.0;
pub const TITLE_HEIGHT: f32 = 22.0;
/// More outlines than this would hide the bytes.
pub const MOST_OUTLINES: usize = 64;

impl Figure for CopyReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        let halves = draw(ui, room, self, TITLE_HEIGHT);
        for side in Side::BOTH {
            title(ui, halves[side].title, self, side);
        }
    }
}

pub struct Half {
    /// Room for [`title`], and for a toolbar.
    pub title: Rect,
    pub drawn: Drawn,
}

/// Everything but the two titles.
pub fn draw(ui: &Ui, room: Rect, report: &CopyReport, title_height: f32) -> Ends<Half> {
    let palette = palette(ui);
    let entries = legend(report, palette);
    let legend_top = room.max.y - paint::legend_height(ui, room.width(), &entries);
    let legend_room = room.with_min_y(legend_top);
    let room = room.with_max_y(legend_top - 2.0);
    let middle = divide(room, report);
    let places = Ends::from_fn(|side| {
        let half = side.pick(room.with_max_x(middle - GUTTER / 2.0), room.with_min_x(middle + GUTTER / 2.0));
        half.split_top_bottom_at_y(half.min.y + title_height)
    });
    // What arrives intact must look as it did in the source, whatever the two pitches are.
    let fits =
        Ends::from_fn(|side| canvas::fitting_scale(ui, places[side].1, report.seen.contents[side].geometry));
    let halves = Ends::from_fn(|side| {
        let (title, rect) = places[side];
        Half { title, drawn: buffer(ui, rect, fits[side].shaped_like(fits[side.other()]), report, side) }
    });
    let [source, destination] = Side::BOTH.map(|side| halves[side].drawn.projection.taken());
    let unused = halves.source.drawn.projection.plot.max.y - source.max.y.max(destination.max.y);
    paint::legend(ui, legend_room.translate(vec2(0.0, -unused)), &entries);
    let tip = egui::pos2(middle + 10.0, destination.center().y);
    let is_refused = report.seen.refusal.is_some();
    let stroke = Stroke::new(2.0, if is_refused { palette.mistake } else { palette.muted });
    ui.painter().line_segment([tip - vec2(18.0, 0.0), tip], stroke);
    paint::arrowhead(ui.painter(), tip, Vec2::X, stroke);
    if is_refused {
        paint::outcome_stamp(ui, destination, "Nothing is copied", report.seen.is_predicted);
    }
    halves
}

/// Where the source's half ends and the destination's begins: the side with the larger pitch gets more room.
fn divide(room: Rect, report: &CopyReport) -> f32 {
    let [source, destination] =
        Side::BOTH.map(|side| report.seen.contents[side].geometry.pitch_bytes() as f32);
    let leeway = (room.width() / 2.0 - LEAST_HALF_WIDTH).max(0.0);
    let shift = room.width() * (source / (source + destination) - 0.5);
    room.center().x + shift.clamp(-leeway, leeway)
}

pub fn title(ui: &Ui, rect: Rect, report: &CopyReport, side: Side) {
    let text = report.describe(side);
    let colour = palette(ui).memory(report.seen.settings.ends[side].kind);
    let font = paint::fitted(ui.painter(), &text, fonts::strong(13.0), rect.width(), 9.5);
    paint::label(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, &text, font, colour, rect.width());
}

fn buffer(ui: &Ui, rect: Rect, scale: Scale, report: &CopyReport, side: Side) -> Drawn {
    let contents = &report.seen.contents[side];
    let palette = palette(ui);
    let frontier = report.frontier(side);
    let colour = |cell: &Cell<'_>| {
        let offset = contents.geometry.offset(cell.area.rows.start, cell.area.bytes.start);
        let is_ahead = frontier.is_some_and(|frontier| offset >= frontier);
        let marks = if is_ahead { cell.marks.before_writing() } else { cell.marks };
        cell_colour(palette, side, marks, brightness(contents.geometry.element(), cell.sample))
    };
    let ringed = if frontier.is_some() { Marks::NONE } else { Marks::MISTAKEN };
    let colouring = Colouring { key: Id::unique(frontier), colour: &colour, ringed };
    let viewpoint = &report.viewpoints[side];
    let canvas = Canvas { name: side.title(), contents, viewpoint, colouring, beyond: "past the end" };
    canvas
        .draw_at(ui, rect, scale, |painter, projection| outlines(painter, projection, report, side, palette))
}

fn brightness(element: Element, sample: &[u8]) -> f32 {
    let [red, green, blue] = element.pixel(sample).map(f32::from);
    // The test picture uses little of the range, so it is stretched.
    (((red + 2.0 * green + blue) / 4.0 - 70.0) / 110.0).clamp(0.0, 1.0)
}

fn cell_colour(palette: &Palette, side: Side, marks: Marks, brightness: f32) -> Color32 {
    let data = canvas::ramp(palette, 0.25 + 0.75 * brightness);
    if side == Side::Source && marks.any(Marks::UNTOUCHED) && !marks.any(Marks::ANY_WRITTEN) {
        return palette.untouched.lerp_to_gamma(data, 0.22);
    }
    canvas::colour_of(marks, palette, || {
        if marks.any(Marks::WRONG) { misplaced(palette, brightness) } else { data }
    })
}

/// Still shows the picture, so that the way in which it went wrong can be seen.
fn misplaced(palette: &Palette, brightness: f32) -> Color32 {
    palette.misplaced_ramp[0].lerp_to_gamma(palette.misplaced_ramp[1], brightness)
}

fn outlines(painter: &Painter, projection: &Projection, report: &CopyReport, side: Side, palette: &Palette) {
    let settings = report.seen.settings.effective();
    if projection.is_rows() {
        for area in settings.areas(side, &projection.geometry).take(MOST_OUTLINES) {
            projection
                .rects(&area)
                .into_iter()
                .for_each(|rect| canvas::outline(painter, rect, palette.accent, palette));
        }
    }
    if let Some(start) = report.frontier(side) {
        let next_row = start..start.saturating_add(report.seen.arguments.width_bytes);
        for rect in projection.rects_of_run(&next_row, 2.0) {
            canvas::outline(painter, rect, palette.warning, palette);
        }
    }
}

/// The entries that this picture has, each coloured by the function that colours the bytes.
fn legend(report: &CopyReport, palette: &Palette) -> Vec<(Swatch, &'static str)> {
    let seen = &report.seen;
    let counts = &report.seen.counts;
    let any = |of: &dyn Fn(Side) -> u64| Side::BOTH.iter().any(|&side| of(side) > 0);
    let shades = |side, marks| {
        Swatch::Shades([0.0, 0.33, 0.67, 1.0].map(|brightness| cell_colour(palette, side, marks, brightness)))
    };
    let colour = |marks| cell_colour(palette, Side::Destination, marks, 0.0);
    let data_moved = |side: Side| {
        counts
            .bytes_moved
            .saturating_sub(counts.padding_bytes[side])
            .saturating_sub(counts.overrun_bytes[side])
    };
    let is_partly_left = |side: Side| {
        report.step.is_some() || data_moved(side) < seen.contents[side].geometry.dense().buffer_bytes()
    };
    let right_bytes = counts.elements_correct.saturating_mul(seen.settings.element.bytes());
    let entries = [
        (true, Swatch::Outline(palette.accent), "Meant to move"),
        (counts.bytes_moved > 0, shades(Side::Source, Marks::WRITTEN), "Moved"),
        (
            any(&|side| data_moved(side).saturating_sub(right_bytes)),
            shades(Side::Source, Marks::WRONG),
            "Moved by mistake",
        ),
        (
            any(&|side| counts.padding_bytes[side]),
            canvas::padding_swatch(palette, colour(Marks::PADDING_WRITTEN)),
            "Padding touched",
        ),
        (
            any(&|side| counts.overrun_bytes[side]),
            Swatch::Solid(colour(Marks::GUARD_WRITTEN)),
            "Past the end",
        ),
        (is_partly_left(Side::Source), shades(Side::Source, Marks::UNTOUCHED), "Not read"),
        (is_partly_left(Side::Destination), Swatch::Solid(colour(Marks::UNTOUCHED)), "Not written"),
        (
            any(&|side| seen.contents[side].geometry.padding_bytes()),
            canvas::padding_swatch(palette, colour(Marks::PADDING)),
            "Padding",
        ),
        (
            any(&|side| seen.contents[side].geometry.guard_rows()),
            Swatch::Solid(colour(Marks::GUARD)),
            "Guard",
        ),
        (report.step.is_some(), Swatch::Outline(palette.warning), "Next row"),
    ];
    entries.into_iter().filter(|&(is_shown, ..)| is_shown).map(|(_, swatch, words)| (swatch, words)).collect()
}
