//! A slider for each size: a numeric `#define`, or an integer variable that starts at a number.

use egui::{Align, DragValue, Layout, RichText, ScrollArea, TextStyle, Ui};

use super::document::Document;
use crate::app::controls::{self, Number};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::program::Define;

const ROW_HEIGHT: f32 = 46.0;
const ROOMY_WIDTH: f32 = 170.0;
const LEAST_WIDTH: f32 = 125.0;
/// The stops on the slider of a fraction or a negative number.
const STOPS: u64 = 400;
/// A larger size gets a logarithmic slider, on which a sixteenth of it is easy to reach.
const LONGEST_EVEN_SCALE: u64 = 4096;
const WIDTH_IN_ROW: f32 = 180.0;

/// Sliders get narrower before they take another row.
fn columns(width: f32, count: usize) -> usize {
    let roomy = (width / ROOMY_WIDTH) as usize;
    count.min((width / LEAST_WIDTH) as usize).max(roomy).max(1)
}

/// The height that [`grid`] takes. Past `most_rows`, it scrolls.
pub fn height(defines: &[Define], width: f32, most_rows: usize) -> f32 {
    defines.len().div_ceil(columns(width, defines.len())).min(most_rows) as f32 * ROW_HEIGHT
}

pub fn grid(ui: &mut Ui, defines: &[Define], document: &mut Document) {
    let columns = columns(ui.available_width(), defines.len());
    // The bar shows that there are more, and stands beside the values.
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    let area = ScrollArea::vertical().id_salt("defines").auto_shrink(false).min_scrolled_height(0.0);
    ui.spacing_mut().item_spacing = egui::vec2(20.0, ROW_HEIGHT - 40.0);
    area.show_rows(ui, 40.0, defines.len().div_ceil(columns), |ui, rows| {
        for row in defines.chunks(columns).take(rows.end).skip(rows.start) {
            ui.columns(columns, |cells| {
                for (ui, define) in cells.iter_mut().zip(row) {
                    ui.push_id(&define.name, |ui| slider(ui, define, document));
                }
            });
        }
    });
}

pub fn slider(ui: &mut Ui, define: &Define, document: &mut Document) {
    let set = document.defines.iter().find(|(name, _)| *name == define.name);
    let value = set.and_then(|(_, value)| value.parse().ok()).unwrap_or(define.written);
    let moved = if define.is_integer && define.written >= 0.0 && value >= 0.0 {
        let written = define.written as u64;
        let mut count = value as u64;
        let range = written.min(1)..=written.saturating_mul(4).max(16);
        let label = label(ui, &define.name, &size::count(value as u64));
        let number = Number::new(&label, &mut count, range);
        let number = if written > LONGEST_EVEN_SCALE { number.logarithmic() } else { number };
        number.show(ui).then(|| count.to_string())
    } else {
        let text =
            |value: f64| if define.is_integer { value.round().to_string() } else { format!("{value:?}") };
        signed(ui, define, value).map(text)
    };
    if let Some(text) = moved {
        document.set_size(&define.name, Some(text).filter(|text| text.parse() != Ok(define.written)));
    }
}

/// `name`, less as much of its middle as it takes to leave room for `value` beside it.
fn label(ui: &Ui, name: &str, value: &str) -> String {
    let whole = if ui.layout().is_horizontal() { WIDTH_IN_ROW } else { ui.available_width() };
    let room = whole - paint::text_width(ui.painter(), value, fonts::mono(12.5)) - 24.0;
    let fits =
        |text: &str| paint::text_width(ui.painter(), text, TextStyle::Body.resolve(ui.style())) <= room;
    if fits(name) {
        return name.to_owned();
    }
    let letters: Vec<char> = name.chars().collect();
    let shortened = |kept: usize| -> String {
        letters[..kept].iter().chain(&['…']).chain(&letters[letters.len() - kept..]).collect()
    };
    (1..(letters.len() / 2).min(20))
        .rev()
        .map(shortened)
        .find(|text| fits(text))
        .unwrap_or_else(|| name.to_owned())
}

/// Runs from 0 to four times the written value, or as far on both sides when that is not positive.
fn signed(ui: &mut Ui, define: &Define, before: f64) -> Option<f64> {
    let high = if define.written.is_normal() { 4.0 * define.written.abs() } else { 1.0 };
    let range = if define.written > 0.0 { 0.0..=high } else { -high..=high };
    let mut value = before;
    let label = label(ui, &define.name, &format!("{before}  "));
    let size =
        egui::vec2(if ui.layout().is_horizontal() { WIDTH_IN_ROW } else { ui.available_width() }, 38.0);
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            ui.label(RichText::new(&label).color(palette(ui).muted));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding.y = 1.0;
                let field = DragValue::new(&mut value)
                    .speed(high / 400.0)
                    .custom_formatter(|value, _| value.to_string());
                let field = ui.add(field.update_while_editing(false));
                field.accessible_name(format!("{} value", define.name));
            });
        });
        let mut stop = egui::remap_clamp(value, range.clone(), 0.0..=STOPS as f64).round() as u64;
        if controls::rail(ui, &define.name, &mut stop, 0..=STOPS, false).changed() {
            let exact = egui::lerp(range, stop as f64 / STOPS as f64);
            value = format!("{exact:.3e}").parse().unwrap_or(exact);
        }
    });
    (value.to_bits() != before.to_bits() && value.is_finite()).then_some(value)
}

/// A number changed in the text wins over its slider.
pub fn drop_overtaken(document: &mut Document, old: &[Define], new: &[Define]) {
    let written = |defines: &[Define], name: &str| {
        defines.iter().find(|define| define.name == name).map(|define| define.written.to_bits())
    };
    document.defines.retain(|(name, _)| written(old, name).is_none_or(|old| written(new, name) == Some(old)));
}
