//! Choosing among a few things: segments, radio buttons and checkboxes.

use egui::{Align2, Color32, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

use super::is_in_row;
use crate::figure::theme::{CONTROL_RADIUS, palette};
use crate::figure::{fonts, glossary, paint};

/// The room before the words of a radio button or a checkbox.
const MARK_WIDTH: f32 = 24.0;

/// Options side by side. Gives whether the value changed.
pub fn segmented<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let palette = palette(ui);
    let needs: Vec<_> =
        options.iter().map(|(_, text)| paint::text_width(ui.painter(), text, fonts::text(12.5))).collect();
    let needed: f32 = needs.iter().sum();
    let width = if is_in_row(ui) { needed + 16.0 * options.len() as f32 } else { ui.available_width() };
    let (track, whole) = ui.allocate_exact_size(vec2(width, 28.0), Sense::hover());
    ui.painter().rect_filled(track, CONTROL_RADIUS, palette.raised);

    // Text shrinks only when the padding has run out.
    let padding = ((width - 4.0 - needed) / options.len() as f32).max(6.0);
    let scale = ((width - 4.0 - padding * options.len() as f32) / needed).min(1.0);
    let before = *value;
    let mut left = track.min + Vec2::splat(2.0);
    for (index, (&(option, text), need)) in options.iter().zip(needs).enumerate() {
        let rect = Rect::from_min_size(left, vec2(need * scale + padding, 24.0));
        left.x = rect.max.x;
        let response = ui.interact(rect, whole.id.with(index), Sense::click());
        if response.clicked() {
            *value = option;
            ui.ctx().request_repaint();
        }
        let is_chosen = option == before;
        if is_chosen || response.hovered() {
            ui.painter().rect_filled(
                rect,
                CONTROL_RADIUS - 1,
                if is_chosen { palette.selected } else { palette.line },
            );
        }
        let colour = if is_chosen { palette.text } else { palette.muted };
        let font = fonts::text((25.0 * scale + 0.01).floor().max(16.0) / 2.0);
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, text, font, colour);
        describe(ui, response, Role::RadioButton, is_chosen, text);
    }
    *value != before
}

/// Options behind one small button called `name`, for a row that has no room for segments.
pub fn menu<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str)]) {
    let menu = ui.menu_button((name, "▾"), |ui| {
        for &(option, text) in options {
            ui.selectable_value(value, option, text);
        }
    });
    menu.response.accessible_name(name);
}

/// Options one under the other. Gives whether the value changed.
pub fn radios<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let before = *value;
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 3.0);
    for &(option, text) in options {
        if radio(ui, option == before, text).clicked() {
            *value = option;
        }
    }
    ui.spacing_mut().item_spacing.y = spacing;
    ui.add_space(3.0);
    *value != before
}

pub fn radio(ui: &mut Ui, is_chosen: bool, text: &str) -> Response {
    let palette = palette(ui);
    let (response, mark) = marked_row(ui, is_chosen, text);
    if is_chosen {
        ui.painter().circle_filled(mark.center(), 8.0, palette.accent);
        ui.painter().circle_filled(mark.center(), 3.0, palette.on_accent);
    } else {
        ui.painter().circle_stroke(mark.center(), 7.0, (1.2, palette.faint));
    }
    describe(ui, response, Role::RadioButton, is_chosen, text)
}

pub fn checkbox(ui: &mut Ui, is_on: &mut bool, text: &str) -> Response {
    coloured_checkbox(ui, is_on, text, palette(ui).accent)
}

/// A checkbox that is also the key to a colour.
pub fn coloured_checkbox(ui: &mut Ui, is_on: &mut bool, text: &str, colour: Color32) -> Response {
    let (mut response, mark) = marked_row(ui, *is_on, text);
    if response.clicked() {
        *is_on = !*is_on;
        response.mark_changed();
    }
    if *is_on {
        ui.painter().rect_filled(mark, 4, colour);
        let tick = [vec2(4.0, 8.5), vec2(7.0, 11.5), vec2(12.0, 5.0)].map(|offset| mark.min + offset);
        ui.painter().line(tick.to_vec(), (1.8, palette(ui).on_accent));
    } else {
        ui.painter().rect_stroke(mark, 4, (1.2, palette(ui).faint), egui::StrokeKind::Inside);
    }
    describe(ui, response, Role::CheckBox, *is_on, text)
}

pub fn checkbox_width(ui: &Ui, text: &str) -> f32 {
    MARK_WIDTH + paint::text_width(ui.painter(), text, fonts::text(13.0))
}

/// A clickable line of text, and the place for the mark before it.
fn marked_row(ui: &mut Ui, is_on: bool, text: &str) -> (Response, Rect) {
    let palette = palette(ui);
    let room = if is_in_row(ui) { f32::INFINITY } else { ui.available_width() - MARK_WIDTH };
    let words = paint::paragraph(ui.painter(), text, fonts::text(13.0), Color32::PLACEHOLDER, room, 2);
    let (rect, response) = ui.allocate_exact_size(words.size() + vec2(MARK_WIDTH, 6.0), Sense::click());
    if response.clicked() {
        ui.ctx().request_repaint();
    }
    let colour = if is_on || response.hovered() { palette.text } else { palette.muted };
    ui.painter().galley(rect.min + vec2(MARK_WIDTH, 3.0), words, colour);
    (response, Rect::from_min_size(rect.min + vec2(0.0, 3.0), Vec2::splat(16.0)))
}

fn describe(ui: &Ui, response: Response, role: Role, is_on: bool, text: &str) -> Response {
    response.widget_info(|| WidgetInfo::selected(role, ui.is_enabled(), is_on, text));
    glossary::explain(response, text)
}
