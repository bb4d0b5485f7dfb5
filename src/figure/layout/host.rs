//! What the host gets back: its whole array, and under a spoiled picture a few of its rows, closer.

use std::sync::Arc;

use egui::{Align2, Rect, Ui, vec2};

use super::LEAST_IMAGE_SHARE;
use super::colours::{Colours, Side};
use crate::figure::canvas::{self, Colouring};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::layout::{Observation, ReadBack};
use crate::memory::Tile;
use crate::memory::size::count;
use crate::report::layout::{ColourBy, LayoutReport};

/// The least room that the picture and its close-up can share.
const LEAST_HEIGHT_FOR_BOTH: f32 = 130.0;
const LABEL_HEIGHT: f32 = 24.0;

pub fn card(ui: &Ui, report: &LayoutReport, rect: Rect) {
    let seen = &report.seen;
    let palette = palette(ui);
    let copy = if seen.settings.read_back == ReadBack::Flat { "flat" } else { "2D" };
    let gets = if seen.is_predicted { "would get" } else { "gets back" };
    let room = paint::card(ui, rect, &format!("What the host {gets} · {copy} copy"), palette.pageable);
    if !room.is_positive() {
        return;
    } else if seen.fault.is_some() {
        return paint::outcome_stamp(ui, room, "The copy fails too", seen.is_predicted);
    }
    let colours = Colours::new(report, palette, Side::Host);
    let colouring =
        Colouring { key: colours.key(), colour: &|cell| colours.of(cell), ringed: colours.ringed() };
    if report.colour_by != ColourBy::Image {
        canvas::thumbnail(ui, room, &seen.host, &colouring, true);
        return;
    }
    let close_up = close_up(seen).filter(|_| room.height() >= LEAST_HEIGHT_FOR_BOTH);
    let above = if close_up.is_some() { room.split_top_bottom_at_fraction(0.55).0 } else { room };
    let image = vec2(seen.geometry().width() as f32, seen.geometry().rows() as f32);
    let size = (image * (above.size() / image).min_elem()).max(above.size() * LEAST_IMAGE_SHARE);
    let picture = Rect::from_center_size(above.center(), size);
    let projection = canvas::thumbnail(ui, picture, &seen.host, &colouring, true);

    let Some(tile) = close_up else { return };
    let area = &tile.request.area;
    let strip = room.with_min_y(above.max.y + LABEL_HEIGHT);
    canvas::outline(ui.painter(), projection.place(area).expand(1.5), palette.text, palette);
    let words =
        format!("The framed rows, {} to {}, made taller", count(area.rows.start), count(area.rows.end - 1));
    let at = strip.left_top() - vec2(0.0, 4.0);
    paint::label(
        ui.painter(),
        at,
        Align2::LEFT_BOTTOM,
        &words,
        fonts::text(12.0),
        palette.muted,
        room.width(),
    );
    canvas::strip(ui, strip, &seen.host, tile, &colouring);
}

/// The single rows that were kept from the middle of a large picture, if it came back wrong.
fn close_up(seen: &Observation) -> Option<Arc<Tile>> {
    let geometry = seen.geometry();
    let tile = seen.host.finest_at(geometry.slice_rows() / 2, 0)?;
    let is_part = tile.request.cell_rows == 1 && tile.request.rows() < geometry.rows();
    (is_part && seen.host_elements_correct < geometry.elements()).then_some(tile)
}
