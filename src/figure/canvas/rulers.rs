//! The rulers around the bytes, and the lines that divide them.

use std::ops::Range;

use egui::{Align2, Color32, Painter, Pos2, Rangef, Rect, Stroke, Ui, pos2, vec2};

use super::Projection;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::memory::size::{bytes, count};
use crate::memory::{Geometry, Region};

const FONT_SIZE: f32 = 10.5;
const TOP: f32 = 24.0;
const BOTTOM: f32 = 18.0;

/// What is left of `rect` for the bytes.
pub fn plot(ui: &Ui, rect: Rect, geometry: &Geometry) -> Rect {
    let widest = row_label(geometry, geometry.rows() - 1, rect.width());
    let gutter = paint::text_width(ui.painter(), &widest, fonts::mono(FONT_SIZE)) + 10.0;
    let min = rect.min + vec2(gutter, TOP);
    Rect::from_min_max(min, (rect.max - vec2(0.0, BOTTOM)).max(min + vec2(1.0, 1.0)))
}

/// The row's number, by slice in a 3D buffer, and its offset if the picture is wide enough.
fn row_label(geometry: &Geometry, row: u64, picture_width: f32) -> String {
    let number = match (geometry.slices(), row < geometry.rows()) {
        (_, false) => String::new(),
        (1, _) => row.to_string(),
        _ => format!("z{} y{}", row / geometry.slice_rows(), row % geometry.slice_rows()),
    };
    let digits = format!("{:x}", geometry.bytes_with_guard()).len();
    if picture_width < 480.0 { number } else { format!("{number} +0x{:0digits$x}", geometry.offset(row, 0)) }
}

/// The multiples in `range` of the first power of two that sets them `points` apart.
fn ticks(range: Range<u64>, points_per_unit: f64, points: f32) -> impl Iterator<Item = u64> {
    let step = ((f64::from(points) / points_per_unit).ceil() as u64)
        .clamp(1, Geometry::MAX_BYTES)
        .next_power_of_two();
    (range.start.next_multiple_of(step)..range.end).step_by(step as usize)
}

pub fn around_rows(ui: &Ui, projection: &Projection, rect: Rect) {
    let painter = ui.painter();
    let colour = palette(ui).faint;
    let Projection { geometry, plot, rows, bytes: across, .. } = projection;
    for row in ticks(rows.visible(), rows.points_per_unit, 22.0) {
        let y = rows.span(&(row..row + 1)).center();
        if plot.y_range().contains(y) {
            let label = row_label(geometry, row, rect.width());
            painter.text(
                pos2(plot.min.x - 8.0, y),
                Align2::RIGHT_CENTER,
                label,
                fonts::mono(FONT_SIZE),
                colour,
            );
        }
    }
    let bottom = projection.taken().max.y;
    byte_ruler(ui, projection, bottom, |byte| match byte.trailing_zeros() {
        // A round size is shorter in its own unit, and still exact.
        20..64 => format!("{} MiB", count(byte >> 20)),
        14..20 => format!("{} KiB", count(byte >> 10)),
        _ => format!("{} B", count(byte)),
    });

    let whole =
        [0..geometry.row_bytes(), geometry.area_of(Region::Padding).bytes].map(|bytes| across.span(&bytes));
    let [data, padding] = whole.map(|span| span.intersection(plot.x_range()));
    let names = [
        format!("row · {}", exact(geometry.row_bytes())),
        format!("padding · {}", exact(geometry.padding_bytes())),
    ];
    let mut free = rect.x_range();
    // The narrower bracket's label goes first, because the wider one has room to make way.
    for index in if data.span() < padding.span() { [0, 1] } else { [1, 0] } {
        if [data, padding][index].span() > 0.0 {
            let taken = bracket(ui, whole[index], plot.x_range(), plot.min.y - 4.0, &names[index], free);
            free = if index == 0 {
                Rangef::new(taken.max + 10.0, free.max)
            } else {
                Rangef::new(free.min, taken.min - 10.0)
            };
        }
    }
}

/// Rows and pitches are compared digit by digit, so they are not rounded until they are very long.
fn exact(size: u64) -> String {
    if size < 1_000_000 { format!("{} B", count(size)) } else { bytes(size) }
}

/// A bracket that opens downwards at `y`, with its name kept within `free`. Gives the name's place.
///
/// An end that lies out of `view` has no tick, so that a part is not taken for the whole.
fn bracket(ui: &Ui, whole: Rangef, view: Rangef, y: f32, name: &str, free: Rangef) -> Rangef {
    let painter = ui.painter();
    let palette = palette(ui);
    let span = whole.intersection(view);
    let (left, right) = (span.min + 0.5, (span.max - 1.5).max(span.min + 0.5));
    let tick = |end, x| view.expand(1.0).contains(end).then_some(pos2(x, y));
    let points = [
        tick(whole.min, left),
        Some(pos2(left, y - 4.0)),
        Some(pos2(right, y - 4.0)),
        tick(whole.max, right),
    ];
    painter.line(points.into_iter().flatten().collect(), (1.0, palette.faint));
    let half = paint::text_width(painter, name, fonts::mono(11.0)) / 2.0;
    let at = pos2(span.center().min(free.max - half).max(free.min + half), y - 5.0);
    painter.text(at, Align2::CENTER_BOTTOM, name, fonts::mono(11.0), palette.muted).x_range()
}

fn byte_ruler(ui: &Ui, projection: &Projection, y: f32, label: impl Fn(u64) -> String) {
    let painter = ui.painter();
    let colour = palette(ui).faint;
    let axis = projection.across();
    let width = |index| paint::text_width(painter, &label(index), fonts::mono(FONT_SIZE));
    for index in ticks(axis.visible(), axis.points_per_unit, width(axis.visible().end) + 30.0) {
        let x = axis.screen(index);
        if x >= projection.plot.min.x - 0.5 && x + width(index) + 4.0 <= projection.plot.max.x {
            painter.vline(x + 0.5, y + 2.0..=y + 9.0, (1.0, colour));
            painter.text(
                pos2(x + 4.0, y + 3.0),
                Align2::LEFT_TOP,
                label(index),
                fonts::mono(FONT_SIZE),
                colour,
            );
        }
    }
}

pub fn around_line(ui: &Ui, projection: &Projection) {
    let Projection { geometry, plot, line, .. } = projection;
    let band = projection.band();
    byte_ruler(ui, projection, band.max, |offset| format!("+{offset:#x}"));
    let rows = projection.visible().rows;
    let name = |row| format!("row {}", count(row));
    let label_points = paint::text_width(ui.painter(), &name(rows.end), fonts::mono(11.0)) + 22.0;
    let points_per_row = line.points_per_unit * geometry.pitch_bytes() as f64;
    for row in ticks(rows.start..rows.end.min(geometry.rows()), points_per_row, label_points) {
        let start = geometry.offset(row, 0);
        let whole = line.span(&(start..start + geometry.row_bytes()));
        let span = whole.intersection(plot.x_range());
        let is_cut_short =
            span.span() < label_points.min((line.points_per_unit * geometry.row_bytes() as f64) as f32 - 1.0);
        if !is_cut_short && span.center() + label_points / 2.0 <= plot.max.x + 5.0 {
            bracket(ui, whole, plot.x_range(), band.min - 4.0, &name(row), plot.x_range());
        }
    }
}

/// Thin gaps between elements and rows, once they are large enough to count.
pub fn grid(painter: &Painter, projection: &Projection, colour: Color32) {
    let geometry = &projection.geometry;
    let size = geometry.element().bytes();
    let stroke = |points: f32| Stroke::new(1.0, colour.gamma_multiply((points / 12.0).min(0.85)));
    let element_points = projection.across().points_per_unit as f32 * size as f32;
    let row_points = projection.points_per_row();
    for piece in projection.pieces(&geometry.area()) {
        let rect = projection.place(&piece);
        if element_points >= 4.0 {
            for byte in (piece.bytes.start.next_multiple_of(size)..piece.bytes.end).step_by(size as usize) {
                let x = rect.min.x
                    + ((byte - piece.bytes.start) as f64 * projection.across().points_per_unit) as f32;
                painter.vline(x, rect.y_range(), stroke(element_points));
            }
        }
        if row_points >= 4.0 && projection.is_rows() {
            for row in piece.rows.clone() {
                painter.hline(rect.x_range(), projection.rows.screen(row), stroke(row_points));
            }
        }
    }
}

/// Lines between slices, and the named one at which the buffer ends.
pub fn boundaries(ui: &Ui, painter: &Painter, projection: &Projection, beyond: &str) {
    let Projection { geometry, plot, rows, .. } = projection;
    let palette = palette(ui);
    let width = projection.bytes.span(&(0..geometry.pitch_bytes())).intersection(plot.x_range());
    if projection.is_rows() && rows.points_per_unit * geometry.slice_rows() as f64 >= 8.0 {
        let first = rows.visible().start.max(1).next_multiple_of(geometry.slice_rows());
        for row in (first..rows.visible().end.min(geometry.rows())).step_by(geometry.slice_rows() as usize) {
            painter.hline(width, rows.screen(row), (3.0, palette.page));
            painter.hline(width, rows.screen(row), (1.0, palette.muted));
        }
    }
    if geometry.guard_rows() == 0 {
        return;
    }
    let (ends, corner) = if projection.is_rows() {
        let y = rows.screen(geometry.rows());
        ([pos2(width.min, y), pos2(width.max, y)], pos2(width.max - 6.0, y + 5.0))
    } else {
        let x = projection.line.screen(geometry.buffer_bytes());
        let band = projection.band().expand(3.0);
        ([pos2(x, band.min), pos2(x, band.max)], pos2(plot.max.x - 6.0, band.min + 8.0))
    };
    if !plot.expand(1.0).contains(ends[0]) {
        return;
    }
    painter.line_segment(ends, (4.0, palette.page));
    painter.line_segment(ends, (1.5, palette.text));
    let room = if projection.is_line() {
        vec2(corner.x - ends[0].x, f32::INFINITY)
    } else {
        vec2(width.span(), plot.max.y.min(rows.screen(geometry.rows_with_guard())) - corner.y)
    };
    if room.y >= 18.0 && room.x >= paint::text_width(painter, beyond, fonts::text(11.0)) + 16.0 {
        tag(ui, painter, corner, Align2::RIGHT_TOP, beyond);
    }
}

/// A few words that stay legible over any bytes.
pub fn tag(ui: &Ui, painter: &Painter, at: Pos2, anchor: Align2, text: &str) {
    let palette = palette(ui);
    let words = painter.layout_no_wrap(text.to_owned(), fonts::text(11.0), palette.text);
    let tag = anchor.anchor_size(at, words.size() + vec2(12.0, 4.0));
    painter.rect_filled(tag, 4, palette.page.gamma_multiply(0.88));
    painter.galley(tag.min + vec2(6.0, 2.0), words, palette.text);
}
