//! The row of controls over a byte canvas: rows or unrolled, go to, zoom and fit.

use egui::{Align, Button, Key, Layout, Rect, TextEdit, Ui, UiBuilder, vec2};

use super::Navigator;
use crate::app::{Message, ViewContext, controls};
use crate::figure::canvas::{Drawn, Projection};
use crate::figure::fonts;
use crate::memory::Address;
use crate::report::{Viewpoint, parse_place};

const HELP: &str = "A row (12), a row and a column (12:40), an offset (+0x600) or an address.\n\
    On the picture, scroll or double-click to zoom, drag to pan, and click to select.";

impl Navigator {
    pub const TOOLBAR_HEIGHT: f32 = 28.0;

    /// Fills `rect` from its right end, for a buffer at `base`. Gives the room that is left.
    pub fn toolbar(
        &mut self,
        ui: &mut Ui,
        cx: &mut ViewContext<'_>,
        rect: Rect,
        drawn: &Drawn,
        base: Address,
        viewpoint: &mut Viewpoint,
    ) -> Rect {
        let projection = &drawn.projection;
        let before = *viewpoint;
        let room = UiBuilder::new().id_salt((&drawn.name, "toolbar")).max_rect(rect);
        let canvas = super::id_of(ui, drawn);
        let ui = &mut ui.new_child(room.layout(Layout::right_to_left(Align::Center)));
        controls::name_group(ui, &format!("Toolbar of {}", drawn.name.to_lowercase()));
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding = vec2(8.0, 3.0);
        if ui.add_enabled(!viewpoint.is_fitted(), Button::new("Fit")).clicked() {
            self.fit(projection, viewpoint);
        }
        for (symbol, name, doublings) in [("+", "Zoom in", 1.0), ("−", "Zoom out", -1.0)] {
            if controls::named(ui.add(Button::new(symbol).min_size(vec2(26.0, 0.0))), name).clicked() {
                self.zoom_smoothly(projection, viewpoint, doublings);
            }
        }
        ui.add_space(4.0);
        let field =
            TextEdit::singleline(&mut self.place).hint_text("Go to…").font(fonts::mono(12.0)).char_limit(40);
        let field = ui.add(field.desired_width(if rect.width() < 700.0 { 64.0 } else { 120.0 }));
        let field = field.accessible_name("Go to").on_hover_text(HELP);
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            match parse_place(&self.place, &projection.geometry, base.0) {
                Ok(offset) => {
                    viewpoint.go_to(&projection.geometry, offset);
                    ui.memory_mut(|memory| memory.request_focus(canvas));
                }
                Err(reason) => cx.send(Message::Note(reason)),
            }
        }
        ui.add_space(4.0);
        let mut is_unrolled = viewpoint.is_unrolled;
        if controls::segmented(ui, &mut is_unrolled, &[(false, "Rows"), (true, "Unrolled")]) {
            rearrange(projection, viewpoint);
        }
        if *viewpoint != before || self.glide.is_some() {
            ui.ctx().request_repaint();
        }
        rect.with_max_x(ui.min_rect().min.x - 8.0)
    }
}

/// Changes between rows and the line, keeping the same bytes in the middle at the same scale.
fn rearrange(projection: &Projection, viewpoint: &mut Viewpoint) {
    let Projection { geometry, bytes, line, .. } = projection;
    let (from, to) = if viewpoint.is_unrolled { (1, 0) } else { (0, 1) };
    let closest = [bytes.max_zoom, line.max_zoom];
    let middle = projection.nearest_offset(projection.plot.center());
    viewpoint.zoom[to] = if viewpoint.is_fitted() {
        0.0
    } else {
        (closest[to] - (closest[from] - viewpoint.zoom[from]).max(0.0)).max(0.0)
    };
    viewpoint.centre_on(geometry, middle);
    viewpoint.is_unrolled ^= true;
}
