//! A number that can be dragged or typed.

use std::ops::RangeInclusive;

use egui::{
    Align, EventFilter, Frame, Key, Layout, Response, RichText, Sense, TextEdit, TextStyle, Ui, WidgetInfo,
    pos2, vec2,
};

use super::{is_in_row, problem};
use crate::figure::theme::palette;
use crate::figure::{fonts, glossary, paint};
use crate::memory::size;

const LEAST_WIDTH_IN_ROW: f32 = 104.0;

/// A label, a field that takes sizes as people type them, and a slider.
///
/// The slider has the label as its accessible name, and the field the label and ` value`.
#[must_use = "call `show`"]
pub struct Number<'a> {
    label: &'a str,
    value: &'a mut u64,
    range: RangeInclusive<u64>,
    typed_max: u64,
    is_bytes: bool,
    is_logarithmic: bool,
}

impl<'a> Number<'a> {
    /// `range` is the slider's. A typed value may be larger, so that the lab can say why it is too large.
    pub fn new(label: &'a str, value: &'a mut u64, range: RangeInclusive<u64>) -> Self {
        Self { label, value, range, typed_max: u64::MAX, is_bytes: false, is_logarithmic: false }
    }

    /// Shows the value in byte units.
    pub fn bytes(self) -> Self {
        Self { is_bytes: true, ..self }
    }

    pub fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }

    /// Refuses a typed value past the slider's range too.
    pub fn strict(self) -> Self {
        Self { typed_max: *self.range.end(), ..self }
    }

    /// Gives whether the value changed.
    pub fn show(mut self, ui: &mut Ui) -> bool {
        let before = *self.value;
        let size = vec2(if is_in_row(ui) { self.width_in_row(ui) } else { ui.available_width() }, 38.0);
        ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let typed = ui.horizontal(|ui| self.field(ui)).inner;
            let range = self.range.clone();
            let slider = rail(ui, self.label, self.value, range, self.is_logarithmic);
            if slider.changed() && self.is_bytes && self.is_logarithmic && is_pointed_at(&slider) {
                *self.value = round_size(*self.value).clamp(*self.range.start(), *self.range.end());
            }
            match typed {
                // The keyboard keeps its place, and Ctrl+Z then undoes the setting rather than the typing.
                Ok(true) => slider.request_focus(),
                Ok(false) => {}
                Err(refusal) => problem(ui, &refusal),
            }
        });
        if *self.value != before {
            ui.ctx().request_repaint();
        }
        *self.value != before
    }

    /// It does not follow the value, so that the slider holds still under a drag.
    fn width_in_row(&self, ui: &Ui) -> f32 {
        let label = paint::text_width(ui.painter(), self.label, TextStyle::Body.resolve(ui.style()));
        let value = paint::text_width(ui.painter(), &self.written(*self.range.end()), fonts::mono(12.5));
        (label + value + 24.0).max(LEAST_WIDTH_IN_ROW)
    }

    fn written(&self, value: u64) -> String {
        if self.is_bytes { size::exact_bytes(value) } else { size::count(value) }
    }

    /// Gives whether Enter has just set the value, or the reason while the text in the field is refused.
    fn field(&mut self, ui: &mut Ui) -> Result<bool, String> {
        glossary::explain(ui.label(RichText::new(self.label).color(palette(ui).muted)), self.label);
        let id = ui.next_auto_id().with(self.label);
        // What was typed stays until it is accepted, or the value changes in another way.
        let draft = ui.data(|data| data.get_temp::<(u64, String)>(id)).filter(|(over, _)| over == self.value);
        let mut text = draft.map_or_else(|| self.written(*self.value), |(_, text)| text);
        let edit =
            TextEdit::singleline(&mut text).id(id).font(fonts::mono(12.5)).align(egui::Align2::RIGHT_CENTER);
        let mut output = edit.frame(Frame::NONE).char_limit(40).desired_width(ui.available_width()).show(ui);
        let response = &output.response;
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(format!("{} value", self.label)));
        if response.hovered() || response.has_focus() {
            let colour = if response.has_focus() { palette(ui).accent } else { palette(ui).line };
            ui.painter().hline(response.rect.x_range(), response.rect.max.y + 1.0, (1.0, colour));
        }
        let is_editing = response.has_focus();
        let is_finished = response.lost_focus();
        if response.gained_focus() {
            output.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
            output.state.store(ui.ctx(), id);
        }
        if is_finished && ui.input(|input| input.key_pressed(Key::Escape)) {
            text = self.written(*self.value);
        }
        let parsed = self.parse(&text);
        if is_editing || parsed.is_err() {
            ui.data_mut(|data| data.insert_temp(id, (*self.value, text.clone())));
        } else {
            ui.data_mut(|data| data.remove::<(u64, String)>(id));
        }
        match parsed {
            Ok(value) if is_finished => *self.value = value,
            Err(reason) if !is_editing => return Err(format!("“{text}” is not used: {reason}.")),
            _ => {}
        }
        Ok(is_finished && ui.input(|input| input.key_pressed(Key::Enter)))
    }

    fn parse(&self, text: &str) -> Result<u64, String> {
        match size::parse_offset(text).map_err(|error| error.to_string())? {
            value if value < *self.range.start() => {
                Err(format!("it must be at least {}", self.written(*self.range.start())))
            }
            value if value > self.typed_max => {
                Err(format!("it must be at most {}", self.written(self.typed_max)))
            }
            value => Ok(value),
        }
    }
}

/// A quick tap is pressed and released within one frame, so it is never seen held down.
fn is_pointed_at(slider: &Response) -> bool {
    slider.is_pointer_button_down_on() || slider.clicked()
}

/// The nearest power of two, so that dragging stops on sizes that people use.
fn round_size(bytes: u64) -> u64 {
    if bytes == 0 { 0 } else { 1 << ((bytes as f64).log2().round() as u32).min(63) }
}

/// A bare slider that fills the width. Arrow keys step it; Home and End go to its ends.
pub fn rail(
    ui: &mut Ui,
    name: &str,
    value: &mut u64,
    range: RangeInclusive<u64>,
    is_logarithmic: bool,
) -> Response {
    const KNOB: f32 = 7.0;
    let (low, high) = (*range.start(), (*range.end()).max(*range.start()));
    let place = |value: u64| if is_logarithmic { (value as f64 + 1.0).ln() } else { value as f64 };
    let (rect, mut response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::click_and_drag());
    let travel = rect.x_range().shrink(KNOB);

    let before = *value;
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_pointed_at(&response)) {
        let share = f64::from(egui::remap_clamp(pointer.x, travel, 0.0..=1.0));
        let at = egui::lerp(place(low)..=place(high), share);
        *value = ((if is_logarithmic { at.exp() - 1.0 } else { at }).round() as u64).clamp(low, high);
    }
    if response.has_focus() {
        let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        *value = stepped(ui, *value, low, high);
    }
    if *value != before {
        response.mark_changed();
    }

    let palette = palette(ui);
    let share =
        (place((*value).clamp(low, high)) - place(low)) / (place(high) - place(low)).max(f64::MIN_POSITIVE);
    let knob = pos2(egui::lerp(travel, share as f32), rect.center().y);
    let track = rect.shrink2(vec2(0.0, 7.0));
    ui.painter().rect_filled(track, 2, palette.line);
    ui.painter().rect_filled(track.with_max_x(knob.x), 2, palette.accent);
    ui.painter().circle_filled(knob, KNOB, if palette.is_dark { palette.text } else { palette.accent });
    response.widget_info(|| WidgetInfo::slider(ui.is_enabled(), *value as f64, name));
    response
}

/// Arrow keys step by one, or double and halve with Shift.
fn stepped(ui: &Ui, value: u64, low: u64, high: u64) -> u64 {
    let pressed = |key| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
    let is_coarse = ui.input(|input| input.modifiers.shift);
    if pressed(Key::ArrowRight) {
        value.saturating_add(if is_coarse { value.max(1) } else { 1 }).min(high.max(value))
    } else if pressed(Key::ArrowLeft) {
        (if is_coarse { value / 2 } else { value.saturating_sub(1) }).max(low)
    } else if pressed(Key::Home) {
        low
    } else if pressed(Key::End) {
        high
    } else {
        value
    }
}
