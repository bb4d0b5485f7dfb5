//! Capabilities and attributes, in as many columns as fit.

use egui::{Align2, Rect, Ui, vec2};

use crate::backend::Attribute;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::check::Checkup;
use crate::memory::size;
use crate::report::device;

const CAPABILITY: Cell = Cell { width: 440.0, height: 42.0 };
/// With no room for its meaning.
const BARE_CAPABILITY: Cell = Cell { width: 250.0, height: 20.0 };
const ATTRIBUTE: Cell = Cell { width: 420.0, height: 22.0 };
const COLUMN_GAP: f32 = 28.0;
/// Between a card's edge and its content, on both sides together.
const PADDING: egui::Vec2 = vec2(28.0, 24.0);

/// The least room that an entry takes.
struct Cell {
    width: f32,
    height: f32,
}

impl Cell {
    fn columns(&self, card_width: f32) -> usize {
        (((card_width - PADDING.x + COLUMN_GAP) / (self.width + COLUMN_GAP)) as usize).max(1)
    }

    fn card_height(&self, count: usize, card_width: f32) -> f32 {
        count.div_ceil(self.columns(card_width)) as f32 * self.height + PADDING.y
    }

    /// Paints a card, and gives the place in it of each entry that fits, column by column.
    fn lay_out(&self, ui: &Ui, rect: Rect, count: usize) -> Vec<Rect> {
        let inside = paint::card(ui, rect, "", palette(ui).faint);
        // Fewer and wider columns, where they still hold everything, use the height too.
        let most = self.columns(rect.width());
        let holds_all = |&columns: &usize| count.div_ceil(columns) as f32 * self.height <= inside.height();
        let columns = (most.div_ceil(2)..most).find(holds_all).unwrap_or(most);
        let rows = count.div_ceil(columns).min(((inside.height() + 1.0) / self.height) as usize).max(1);
        let height = (inside.height() / rows as f32).min(1.6 * self.height);
        let step = vec2((inside.width() + COLUMN_GAP) / columns as f32, height);
        let corner = |index: usize| inside.min + step * vec2((index / rows) as f32, (index % rows) as f32);
        (0..count.min(rows * columns))
            .map(|index| Rect::from_min_size(corner(index), step - vec2(COLUMN_GAP, 0.0)))
            .collect()
    }
}

pub fn capabilities_height(card: &Checkup, width: f32) -> f32 {
    CAPABILITY.card_height(device::capabilities(card).len(), width)
}

pub fn attributes_height(count: usize, width: f32) -> f32 {
    ATTRIBUTE.card_height(count, width)
}

pub fn capabilities(ui: &Ui, rect: Rect, card: &Checkup) {
    let painter = ui.painter();
    let palette = palette(ui);
    let all = device::capabilities(card);
    let has_room = rect.height() + 1.0 >= capabilities_height(card, rect.width());
    let cell = if has_room { CAPABILITY } else { BARE_CAPABILITY };
    for (place, it) in cell.lay_out(ui, rect, all.len()).into_iter().zip(&all) {
        let (mark, colour) = match it.is_there {
            Some(true) => ("✓ ", palette.good),
            Some(false) => ("✗ ", palette.faint),
            None => ("", palette.text),
        };
        let width = place.width();
        // The type grows with a large window, in steps that keep the glyph atlas small.
        let scale = ((place.height() / 48.0).min(width / 480.0).clamp(1.0, 1.3) * 10.0).floor() / 10.0;
        let up = vec2(0.0, if has_room { -8.5 * scale } else { 0.0 });
        let value = format!("{mark}{}", it.value);
        let taken = paint::label(
            painter,
            place.right_center() + up,
            Align2::RIGHT_CENTER,
            &value,
            fonts::mono(12.5 * scale),
            colour,
            width,
        );
        paint::label(
            painter,
            place.left_center() + up,
            Align2::LEFT_CENTER,
            it.name,
            fonts::strong(13.0 * scale),
            palette.text,
            width - taken.width(),
        );
        if has_room {
            paint::label(
                painter,
                place.left_center() - up,
                Align2::LEFT_CENTER,
                it.meaning,
                fonts::text(12.0 * scale),
                palette.muted,
                width,
            );
        }
        finish_entry(ui, place, &format!("{}: {}. {}", it.name, it.value, it.meaning));
    }
}

pub fn attributes(ui: &Ui, rect: Rect, found: &[&Attribute]) {
    let painter = ui.painter();
    let palette = palette(ui);
    let places = ATTRIBUTE.lay_out(ui, rect, found.len());
    for (index, (&place, attribute)) in places.iter().zip(found).enumerate() {
        let font = fonts::mono(12.0);
        if index + 1 == places.len() && places.len() < found.len() {
            painter.text(
                place.left_center(),
                Align2::LEFT_CENTER,
                format!("and {} more", found.len() - index),
                font,
                palette.faint,
            );
        } else if ui.is_rect_visible(place) {
            let value =
                u64::try_from(attribute.value).map_or_else(|_| attribute.value.to_string(), size::count);
            let taken =
                painter.text(place.right_center(), Align2::RIGHT_CENTER, &value, font.clone(), palette.text);
            let width = place.width() - taken.width() - 8.0;
            paint::label(
                painter,
                place.left_center(),
                Align2::LEFT_CENTER,
                &attribute.name,
                font,
                palette.muted,
                width,
            );
            finish_entry(ui, place, &format!("{}: {value}", attribute.name));
        }
    }
}

/// Rules an entry off, and gives it its words for a screen reader.
fn finish_entry(ui: &Ui, place: Rect, spoken: &str) {
    let palette = palette(ui);
    ui.painter().hline(place.x_range(), place.max.y, (1.0, palette.tint(palette.line, 0.6)));
    paint::announce(ui, place, spoken);
}
