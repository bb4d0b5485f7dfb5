//! The controls that every view uses. Each has an accessible name, and explains a known term on hover.
//!
//! In a column they fill the width; in a row, as when presenting, they take what they need.

mod choice;
mod element;
mod number;
mod row;

pub use choice::{checkbox, checkbox_width, coloured_checkbox, menu, radio, radios, segmented};
pub use element::element;
pub use number::{Number, rail};
pub use row::split_row;

use egui::{Button, Key, Response, RichText, Role, Ui, WidgetInfo, vec2};

use crate::figure::theme::palette;
use crate::figure::{fonts, glossary};

fn is_in_row(ui: &Ui) -> bool {
    ui.layout().is_horizontal()
}

/// The title over a group of controls.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    glossary::explain(
        ui.label(RichText::new(title).font(fonts::strong(12.0)).color(palette(ui).faint)),
        title,
    );
}

/// A group of rarer controls, which stays shut until its title is clicked.
pub fn fold(ui: &mut Ui, title: &str, add: impl FnOnce(&mut Ui)) {
    ui.add_space(6.0);
    let id = ui.scope_id().with(("fold", title));
    let mut is_open = ui.data(|data| data.get_temp(id).unwrap_or(false));
    let arrow =
        RichText::new(if is_open { "▾" } else { "▸" }).font(fonts::mono(18.0)).color(palette(ui).muted);
    let words = RichText::new(title).font(fonts::strong(12.0)).color(palette(ui).muted);
    let header = ui.add(Button::new((arrow, words)).frame(false).gap(4.0));
    is_open ^= header.clicked();
    header.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
    ui.ctx().accesskit_node_builder(header.id, |node| node.set_expanded(is_open));
    ui.data_mut(|data| data.insert_temp(id, is_open));
    if is_open {
        add(ui);
    }
}

/// A quiet explanation.
pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).size(12.0).color(palette(ui).muted)).wrap());
}

/// Why something was refused.
pub fn problem(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).size(12.0).color(palette(ui).mistake)).wrap());
}

/// The one button of a panel that stands out, not yet added.
pub fn accented<'a>(ui: &Ui, text: &str) -> Button<'a> {
    let words = RichText::new(text).font(fonts::strong(13.0)).color(palette(ui).on_accent);
    Button::new((egui::Atom::grow(), words, egui::Atom::grow())).gap(0.0).fill(palette(ui).accent)
}

/// The one button of a panel that stands out.
pub fn primary(ui: &mut Ui, text: &str) -> Response {
    let width = if is_in_row(ui) { 0.0 } else { ui.available_width() };
    ui.add(accented(ui, text).min_size(vec2(width, 28.0)))
}

/// The answer that Enter gives to a dialog's question. It must be one that loses nothing.
pub fn default_button(ui: &mut Ui, text: &str) -> Response {
    // Asked first, because Tab takes the keyboard from the button as it is added.
    let is_keyboard_free = ui.memory(|memory| memory.focused().is_none());
    let button = ui.add(accented(ui, text));
    if is_keyboard_free && !ui.is_sizing_pass() {
        button.request_focus();
    }
    button
}

/// Gives a button that shows only a symbol its name, spoken and on hover.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, response.enabled(), name));
    response.on_hover_text(name)
}

/// A thin bar that is `done` full, from 0 to 1.
pub fn progress(ui: &mut Ui, name: &str, done: f32, width: f32) {
    ui.scope(|ui| {
        ui.visuals_mut().extreme_bg_color = palette(ui).line;
        let bar = egui::ProgressBar::new(done).desired_width(width).desired_height(5.0);
        ui.add(bar.fill(palette(ui).accent)).accessible_name(name);
    });
}

/// Names the controls in `ui` as a group, where others with the same names are on screen.
pub fn name_group(ui: &Ui, name: &str) {
    ui.ctx().accesskit_node_builder(ui.unique_id(), |node| {
        node.set_role(Role::Group);
        node.set_label(name);
    });
}

/// Starts a menu that holds controls rather than entries.
pub fn menu_body(ui: &mut Ui, width: f32) {
    ui.set_style(ui.ctx().global_style());
    ui.set_width(width);
}

pub fn dialog_frame(ctx: &egui::Context) -> egui::Frame {
    egui::Frame::popup(&ctx.global_style()).inner_margin(20)
}

/// A dialog's last row: its own buttons from the right, then Cancel.
pub fn dialog_buttons<R>(ui: &mut Ui, own: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(8.0);
    let row = ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        let answer = own(ui);
        if ui.button("Cancel").clicked() {
            ui.close();
        }
        answer
    });
    row.inner
}

/// Lets the keyboard move the scroll area that `ui` is in, where it holds no control to move the focus to.
pub fn scroll_by_keys(ui: &Ui) {
    let page = 0.9 * ui.clip_rect().height();
    for (key, points) in [
        (Key::ArrowUp, vec2(0.0, 40.0)),
        (Key::ArrowDown, vec2(0.0, -40.0)),
        (Key::ArrowLeft, vec2(40.0, 0.0)),
        (Key::ArrowRight, vec2(-40.0, 0.0)),
        (Key::PageUp, vec2(0.0, page)),
        (Key::PageDown, vec2(0.0, -page)),
    ] {
        if ui.input(|input| input.key_pressed(key)) {
            ui.scroll_with_delta(points);
        }
    }
}
