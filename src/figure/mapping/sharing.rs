//! The shared integers at four moments, with the stale read marked.

use egui::{Align2, Rect, StrokeKind, Ui, pos2, vec2};

use super::Places;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::mapping::VALUE_COUNT;
use crate::report::mapping::{MappingReport, words};

/// The row of [`words::moments`] that may be stale.
const EARLY_ROW: usize = 2;
const LABELS_WIDTH: f32 = 158.0;
const LEAST_CELL_WIDTH: f32 = 30.0;

pub fn draw(ui: &Ui, rect: Rect, report: &MappingReport, places: &mut Places) {
    let painter = ui.painter();
    let palette = palette(ui);
    let (Some(buffer), Some(sharing)) = (report.seen.selected(), &report.seen.sharing) else {
        let inside = paint::card(ui, rect, "Nothing is shared", palette.faint);
        let words = paint::paragraph(
            painter,
            words::not_shared(report),
            fonts::text(13.5),
            palette.muted,
            inside.width(),
            3,
        );
        painter.galley(rect.center() - words.size() / 2.0, words, palette.muted);
        return;
    };
    let colour = palette.memory(buffer.kind());
    let all = sharing.cpu_wrote.len().min(VALUE_COUNT);
    let count = all.min(((rect.width() - LABELS_WIDTH - 28.0) / LEAST_CELL_WIDTH) as usize).max(1);
    let part = if count < all { format!(" · first {count} of {all} values") } else { String::new() };
    let title = format!("Buffer {}, shared with a kernel that adds 1{part}", buffer.spec.name());
    let inside = paint::card(ui, rect, &title, colour);
    places.sharing_title =
        Some(Rect::from_min_size(inside.min - vec2(0.0, 28.0), vec2(inside.width(), 22.0)));

    let cells = inside.with_min_x(inside.min.x + LABELS_WIDTH);
    let step = vec2((cells.width() / count as f32).min(90.0), inside.height() / 4.0);
    let size = vec2(step.x - 3.0, (step.y - 3.0).min(52.0));
    for (row, (label, values)) in words::moments(sharing).into_iter().enumerate() {
        let y = inside.min.y + step.y * (row as f32 + 0.5);
        let (label, ink) = match row {
            EARLY_ROW if sharing.stale_count() > 0 => (format!("{label}: stale"), palette.mistake),
            _ => (label.to_owned(), palette.muted),
        };
        paint::label(
            painter,
            pos2(inside.min.x, y),
            Align2::LEFT_CENTER,
            &label,
            fonts::text(12.5),
            ink,
            LABELS_WIDTH - 4.0,
        );
        for (index, value) in values.iter().take(count).enumerate() {
            let cell = Rect::from_center_size(pos2(cells.min.x + step.x * (index as f32 + 0.5), y), size);
            if row == EARLY_ROW && sharing.is_stale(index) {
                painter.rect(
                    cell,
                    4,
                    palette.tint(palette.mistake, 0.12),
                    (1.0, palette.mistake),
                    StrokeKind::Inside,
                );
            } else {
                painter.rect_filled(cell, 4, palette.tint(colour, if row > EARLY_ROW { 0.36 } else { 0.17 }));
            }
            let text = value.to_string();
            let font = paint::fitted(
                painter,
                &text,
                fonts::mono(if size.y > 34.0 { 15.0 } else { 13.0 }),
                size.x - 4.0,
                7.0,
            );
            paint::label(painter, cell.center(), Align2::CENTER_CENTER, &text, font, palette.text, size.x);
            if row == 0 {
                places.values.push(cell);
            }
        }
    }
}
