//! Rows of text in columns, and the card of facts about the selected buffer.

use egui::{Align2, Color32, FontId, Rangef, Rect, Ui, pos2};

use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::report::mapping::{MappingReport, words};

pub const TITLES_HEIGHT: f32 = 22.0;

/// The places of a table's cells.
pub struct Table {
    columns: Vec<Rangef>,
    body: Rect,
    row_height: f32,
}

impl Table {
    /// Paints the titles. Each column gets a share of the width in proportion to its weight.
    pub fn new(ui: &Ui, rect: Rect, columns: &[(&str, f32)], rows: usize) -> Self {
        let unit = rect.width() / columns.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut left = rect.min.x;
        let place = |&(title, weight): &(&str, f32)| {
            let column = Rangef::new(left, left + unit * weight - 8.0);
            left += unit * weight;
            let font = paint::fitted(ui.painter(), title, fonts::strong(12.0), column.span(), 8.0);
            let at = pos2(column.min, rect.min.y + 7.0);
            paint::label(
                ui.painter(),
                at,
                Align2::LEFT_CENTER,
                title,
                font,
                palette(ui).faint,
                column.span(),
            );
            column
        };
        let body = rect.with_min_y(rect.min.y + TITLES_HEIGHT);
        Self {
            columns: columns.iter().map(place).collect(),
            body,
            row_height: (body.height() / rows.max(1) as f32).min(52.0),
        }
    }

    pub fn row(&self, row: usize) -> Rect {
        let top = self.body.min.y + self.row_height * row as f32;
        self.body.with_min_y(top).with_max_y(top + self.row_height)
    }

    pub fn cell(&self, row: usize, column: usize) -> Rect {
        let x = self.columns.get(column).copied().unwrap_or(Rangef::point(self.body.max.x));
        Rect::from_x_y_ranges(x, self.row(row).y_range())
    }
}

/// One line at the left of `cell`, made smaller if it must be.
pub fn write(ui: &Ui, cell: Rect, text: &str, font: FontId, colour: Color32) {
    let font = paint::fitted(ui.painter(), text, font, cell.width(), 8.0);
    paint::label(ui.painter(), cell.left_center(), Align2::LEFT_CENTER, text, font, colour, cell.width());
}

pub fn facts_card(ui: &Ui, rect: Rect, report: &MappingReport) {
    let palette = palette(ui);
    let Some(buffer) = report.seen.selected() else {
        paint::card(ui, rect, "What the driver says", palette.faint);
        return;
    };
    let title = format!("What the driver says of buffer {}", buffer.spec.name());
    let inside = paint::card(ui, rect, &title, palette.memory(buffer.kind()));
    let facts = words::facts(buffer);
    let height = (inside.height() / facts.len() as f32).min(26.0);
    let split = inside.min.x + (inside.width() * 0.42).min(190.0);
    let columns = [
        (inside.min.x, split - 6.0, fonts::text(12.0), palette.muted),
        (split, inside.max.x, fonts::mono(12.0), palette.text),
    ];
    for (column, (left, right, font, colour)) in columns.into_iter().enumerate() {
        let texts = || facts.iter().map(|fact| &fact[column]);
        let font =
            texts().fold(font, |font, text| paint::fitted(ui.painter(), text, font, right - left, 9.0));
        for (row, text) in texts().enumerate() {
            let at = pos2(left, inside.min.y + height * (row as f32 + 0.5));
            paint::label(ui.painter(), at, Align2::LEFT_CENTER, text, font.clone(), colour, right - left);
        }
    }
}
