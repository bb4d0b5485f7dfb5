//! The pointer and the keyboard on a byte canvas: zoom, pan, select, copy and hover.

mod keys;
mod toolbar;

use egui::{CursorIcon, Pos2, Response, Role, Sense, Ui, Vec2, WidgetInfo};

use crate::figure::canvas::{self, Drawn, Projection};
use crate::figure::hover::{self, Hover};
use crate::figure::theme::palette;
use crate::memory::{Contents, size};
use crate::report::{Selection, Viewpoint};

use super::{Message, ViewContext};

/// Points of scrolling for each doubling of scale.
const SCROLL_PER_DOUBLING: f32 = 90.0;
const MAX_COPY_BYTES: u64 = size::MIB;

/// The keys of a canvas, for the shortcut sheet.
pub const SHORTCUTS: &[(&str, &str)] = &[
    ("Arrows, Page keys", "Go from byte to byte, and read each"),
    ("Home, End", "Ends of the row; with Ctrl, of the buffer"),
    ("Shift", "Extend the selection, by key, click or drag"),
    ("+, −, 0", "Zoom in, zoom out, fit"),
    ("Ctrl+C", "Copy the selected bytes in hex"),
];

/// What a canvas remembers between frames. Keep one for each canvas.
#[derive(Default)]
pub struct Navigator {
    /// Doublings of scale still to glide through, and the point that stays put.
    glide: Option<(f64, Pos2)>,
    /// The text in the go-to field.
    place: String,
}

impl Navigator {
    /// Call after drawing the canvas. `describe` gets the offset of the byte under the pointer.
    pub fn interact(
        &mut self,
        ui: &Ui,
        cx: &mut ViewContext<'_>,
        drawn: &Drawn,
        contents: &Contents,
        viewpoint: &mut Viewpoint,
        describe: impl Fn(u64) -> Hover,
    ) -> Response {
        let projection = &drawn.projection;
        let before = *viewpoint;
        let id = id_of(ui, drawn);
        let response = ui.interact(projection.plot, id, Sense::click_and_drag());
        let is_typing = hover::follows_keys(ui, id);
        self.follow_pointer(ui, &response, projection, viewpoint);
        if response.has_focus() {
            self.follow_keys(ui, id, projection, viewpoint);
            if ui.input(|input| input.events.contains(&egui::Event::Copy)) {
                cx.send(copy(ui, contents, viewpoint));
            }
        }
        response.context_menu(|ui| {
            if ui
                .add_enabled(viewpoint.selection.is_some(), egui::Button::new("Copy the selected bytes"))
                .clicked()
            {
                cx.send(copy(ui, contents, viewpoint));
            }
        });
        let is_on_minimap = drawn.minimap.is_some_and(|minimap| follow_minimap(ui, id, &minimap, viewpoint));
        self.continue_glide(ui, projection, viewpoint);

        // The hover follows the pointer, or the cursor when the keyboard was used last.
        let cursor = viewpoint.selection.map(|selection| selection.cursor);
        let pointed = response
            .hover_pos()
            .filter(|_| !response.dragged() && !is_on_minimap && !response.context_menu_opened());
        if let Some(offset) =
            if is_typing { cursor } else { pointed.and_then(|point| projection.offset_at(point)) }
        {
            show_hover(ui, &response, drawn, offset, &describe(offset));
        }
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Image, true, Hover::spoken(cursor.map(&describe).as_ref(), &drawn.name))
        });
        if *viewpoint != before {
            ui.ctx().request_repaint();
        }
        response
    }

    fn follow_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        projection: &Projection,
        viewpoint: &mut Viewpoint,
    ) {
        let is_extending = ui.input(|input| input.modifiers.shift);
        if let Some(point) = response.hover_pos() {
            let (scroll, pinch) = ui.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            let doublings = scroll.y / SCROLL_PER_DOUBLING + pinch.log2();
            if doublings != 0.0 {
                zoom(projection, viewpoint, doublings.into(), point);
            } else if scroll.x != 0.0 {
                pan(projection, viewpoint, Vec2::X * scroll.x);
            }
        }
        let Some(point) = response.interact_pointer_pos() else { return };
        response.request_focus();
        if response.double_clicked() {
            self.glide = Some((2.0, point));
        } else if response.dragged() && !is_extending {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            pan(projection, viewpoint, response.drag_delta());
        } else if response.drag_started() {
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(point);
            viewpoint.selection = Some(Selection::at(projection.nearest_offset(origin)));
        } else if response.dragged() || (response.clicked() && is_extending) {
            select(viewpoint, projection.nearest_offset(point), true);
        } else if response.clicked() {
            viewpoint.selection = projection.offset_at(point).map(Selection::at);
        }
    }

    /// Starts a smooth zoom about the selection if that is in view, else about the middle.
    fn zoom_smoothly(&mut self, projection: &Projection, viewpoint: &Viewpoint, doublings: f64) {
        let cursor = viewpoint.selection.map(|selection| projection.geometry.element_at(selection.cursor));
        let place =
            cursor.and_then(|cursor| projection.rects_of_run(&cursor, 0.0).pop()).map(|rect| rect.center());
        let pending = self.glide.map_or(0.0, |(pending, _)| pending);
        self.glide = Some((pending + doublings, place.unwrap_or(projection.plot.center())));
    }

    fn fit(&mut self, projection: &Projection, viewpoint: &Viewpoint) {
        let zoom = viewpoint.zoom[usize::from(projection.is_line())].min(projection.max_zoom());
        self.glide = Some((-zoom - 0.01, projection.plot.center()));
    }

    fn continue_glide(&mut self, ui: &Ui, projection: &Projection, viewpoint: &mut Viewpoint) {
        let Some((pending, point)) = self.glide else { return };
        let share = f64::from(1.0 - (-14.0 * ui.input(|input| input.stable_dt)).exp());
        let is_last = pending.abs() * (1.0 - share) < 0.01 || !pending.is_finite();
        let step = if is_last { pending } else { pending * share };
        zoom(projection, viewpoint, step, point);
        self.glide = (!is_last).then_some((pending - step, point));
        ui.ctx().request_repaint();
    }
}

fn id_of(ui: &Ui, drawn: &Drawn) -> egui::Id {
    ui.scope_id().with(&drawn.name)
}

/// Zooms so that the byte under `point` stays there.
fn zoom(before: &Projection, viewpoint: &mut Viewpoint, doublings: f64, point: Pos2) {
    let zoom = &mut viewpoint.zoom[usize::from(before.is_line())];
    *zoom = (zoom.max(0.0).min(before.max_zoom()) + doublings).max(0.0).min(before.max_zoom());
    let after = before.seen_from(viewpoint);
    viewpoint.centre = [
        after.bytes.centre_with(before.bytes.position(point.x), point.x),
        after.rows.centre_with(before.rows.position(point.y), point.y),
        after.line.centre_with(before.line.position(point.x), point.x),
    ];
}

fn pan(projection: &Projection, viewpoint: &mut Viewpoint, by: Vec2) {
    let to = projection.plot.center() - by;
    viewpoint.centre =
        [projection.bytes.position(to.x), projection.rows.position(to.y), projection.line.position(to.x)];
}

fn select(viewpoint: &mut Viewpoint, cursor: u64, is_extending: bool) {
    let anchor = viewpoint.selection.filter(|_| is_extending).map_or(cursor, |selection| selection.anchor);
    viewpoint.selection = Some(Selection { anchor, cursor });
}

/// Gives whether the pointer is on the minimap. It is no stop for Tab: the keys of the canvas go anywhere.
fn follow_minimap(ui: &Ui, id: egui::Id, minimap: &Projection, viewpoint: &mut Viewpoint) -> bool {
    let response = ui.interact(minimap.plot, id.with("minimap"), Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Minimap"));
    if let Some(point) = response.interact_pointer_pos() {
        viewpoint.centre_on(&minimap.geometry, minimap.nearest_offset(point));
    }
    response.contains_pointer()
}

/// Puts the selected bytes on the clipboard in hex, a line for each row.
fn copy(ui: &Ui, contents: &Contents, viewpoint: &Viewpoint) -> Message {
    let Some(offsets) = viewpoint.selection.map(|selection| selection.offsets(&contents.geometry)) else {
        return Message::Note("Select some bytes first: click, or drag with Shift.".into());
    };
    let length = offsets.end - offsets.start;
    if length > MAX_COPY_BYTES {
        return Message::Note(format!(
            "Up to {} can be copied; {} is selected.",
            size::bytes(MAX_COPY_BYTES),
            size::bytes(length)
        ));
    }
    let Some(text) = contents.hex(&offsets) else {
        return Message::Note(
            "Not all of those bytes have been fetched. Zoom in on them, and copy again.".into(),
        );
    };
    ui.ctx().copy_text(text);
    Message::Note(format!("Copied {} in hex.", size::counted(length, "byte")))
}

fn show_hover(ui: &Ui, response: &Response, drawn: &Drawn, offset: u64, hover: &Hover) {
    let projection = &drawn.projection;
    let palette = palette(ui);
    let Some(rect) = projection.rects_of_run(&projection.geometry.element_at(offset), 5.0).pop() else {
        return;
    };
    canvas::outline(&drawn.painter(ui), rect, palette.text, palette);
    hover.show(ui, response.id, rect.intersect(projection.plot).expand(6.0));
}
