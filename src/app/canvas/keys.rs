//! The keys of a byte canvas that has the focus.

use egui::{EventFilter, Id, Key, Modifiers, Ui};

use super::{Navigator, pan, select};
use crate::figure::canvas::Projection;
use crate::report::Viewpoint;

impl Navigator {
    pub(super) fn follow_keys(
        &mut self,
        ui: &Ui,
        id: Id,
        projection: &Projection,
        viewpoint: &mut Viewpoint,
    ) {
        let escape = viewpoint.selection.is_some();
        let filter =
            EventFilter { horizontal_arrows: true, vertical_arrows: true, escape, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::Plus) || pressed(Key::Equals) {
            self.zoom_smoothly(projection, viewpoint, 1.0);
        } else if pressed(Key::Minus) {
            self.zoom_smoothly(projection, viewpoint, -1.0);
        } else if pressed(Key::Num0) {
            self.fit(projection, viewpoint);
        } else if escape && pressed(Key::Escape) {
            viewpoint.selection = None;
        } else if let Some(cursor) = moved_cursor(ui, projection, viewpoint) {
            select(viewpoint, cursor, ui.input(|input| input.modifiers.shift));
            reveal(projection, viewpoint, cursor);
        }
    }
}

/// Where a movement key, if one was pressed, takes the cursor. The first press only shows it.
fn moved_cursor(ui: &Ui, projection: &Projection, viewpoint: &Viewpoint) -> Option<u64> {
    let geometry = &projection.geometry;
    let corner = projection.nearest_offset(projection.plot.min);
    let here = geometry.element_at(viewpoint.selection.map_or(corner, |selection| selection.cursor));
    let pitch = geometry.pitch_bytes();
    let last = geometry.bytes_with_guard() - 1;
    let row_start = geometry.offset(geometry.locate(here.start).0, 0);
    let visible = projection.visible().rows;
    let page = (visible.end - visible.start) * pitch;
    let up = |by: u64| here.start.checked_sub(by).unwrap_or(here.start - row_start);
    let down = |by: u64| here.start + by.min((last - here.start) / pitch * pitch);
    let moves = [
        (Modifiers::COMMAND, Key::Home, 0),
        (Modifiers::COMMAND, Key::End, geometry.offset(geometry.rows() - 1, geometry.row_bytes() - 1)),
        (Modifiers::NONE, Key::ArrowLeft, here.start.saturating_sub(1)),
        (Modifiers::NONE, Key::ArrowRight, here.end),
        (Modifiers::NONE, Key::ArrowUp, up(pitch)),
        (Modifiers::NONE, Key::ArrowDown, down(pitch)),
        (Modifiers::NONE, Key::PageUp, up(page)),
        (Modifiers::NONE, Key::PageDown, down(page)),
        (Modifiers::NONE, Key::Home, row_start),
        (Modifiers::NONE, Key::End, row_start + geometry.row_bytes() - 1),
    ];
    let (modifiers, _, to) = ui.input_mut(|input| {
        moves.into_iter().find(|&(modifiers, key, _)| input.consume_key(modifiers, key))
    })?;
    let is_first = viewpoint.selection.is_none() && modifiers.is_none();
    Some(if is_first { here.start } else { geometry.element_at(to).start })
}

/// Pans just far enough to show the element at `offset`.
fn reveal(projection: &Projection, viewpoint: &mut Viewpoint, offset: u64) {
    let element = projection.geometry.element_at(offset);
    let Some(rect) = projection.rects_of_run(&element, 0.0).pop() else {
        return viewpoint.centre_on(&projection.geometry, offset);
    };
    let plot = projection.plot;
    let by = (plot.min - rect.min).max(egui::Vec2::ZERO) + (plot.max - rect.max).min(egui::Vec2::ZERO);
    pan(projection, viewpoint, by);
}
