//! Who may touch what, over every kind and set of flags.

use egui::{Rect, Ui, vec2};

use super::table::{self, Table};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::mapping::{Access, AccessRow};
use crate::report::mapping::{MappingReport, words};

const LARGEST_FONT: f32 = 14.0;
/// More than any card gives, so that a damaged file draws in bounded time.
const MOST_ROWS: usize = 32;

pub fn draw(ui: &Ui, room: Rect, report: &MappingReport) {
    let palette = palette(ui);
    let inside = paint::card(ui, room, "", palette.faint);
    let rows = super::window(&report.access.rows, None, MOST_ROWS);
    let mut columns = columns(ui, report, rows);
    // Where rows are tall enough, the two columns of flags may wrap, which leaves room for larger type.
    let lines = if inside.height() > 36.0 * (rows.len() + 1) as f32 { 2 } else { 1 };
    if lines == 2 && columns.iter().map(|(_, width)| width).sum::<f32>() > inside.width() {
        columns[1..3].iter_mut().for_each(|(_, width)| *width *= 0.6);
    }
    let table = Table::new(ui, inside, &columns, rows.len());
    let squeeze = inside.width() / columns.iter().map(|(_, width)| width).sum::<f32>();
    let size = (table.row(0).height() * 0.6).min(LARGEST_FONT * squeeze.min(1.0)).max(7.0).floor();
    for (index, row) in rows.iter().enumerate() {
        let ([kind, described @ ..], trials) = words::access_cells(row);
        if index == 0 || rows[index - 1].memory.kind != row.memory.kind {
            ui.painter().hline(inside.x_range(), table.row(index).min.y, (1.0, palette.line));
            table::write(
                ui,
                table.cell(index, 0),
                &kind,
                fonts::strong(size),
                palette.memory(row.memory.kind),
            );
        }
        for (column, text) in (1..).zip(&described) {
            let is_notable = column == 3 && row.addresses_equal == Some(false);
            let ink = if is_notable {
                palette.warning
            } else if column == 1 {
                palette.text
            } else {
                palette.muted
            };
            let cell = table.cell(index, column);
            let words = paint::paragraph(ui.painter(), text, fonts::text(size), ink, cell.width(), lines);
            ui.painter().galley(cell.left_center() - vec2(0.0, words.size().y / 2.0), words, ink);
        }
        for (column, access) in (4..).zip(trials) {
            let cell = table.cell(index, column).shrink2(vec2(0.0, (table.row(0).height() * 0.1).max(1.5)));
            let (mark, colour) = match access {
                Access::Ok => ("✓", palette.good),
                Access::Refused(_) => ("–", palette.faint),
                Access::PredictedFault(_) => ("?", palette.warning),
                _ => ("✗", palette.mistake),
            };
            ui.painter().rect_filled(cell, 4, palette.tint(colour, 0.14));
            if access.is_fault() {
                paint::hatch(ui.painter(), cell.shrink(1.0), palette.tint(colour, 0.28));
            }
            let text = format!("{mark} {}", words::access(access));
            table::write(ui, cell.shrink2(vec2(6.0, 0.0)), &text, fonts::text(size), colour);
        }
    }
}

/// Each column's title, and the width that its longest cell needs in the largest font.
fn columns(ui: &Ui, report: &MappingReport, rows: &[AccessRow]) -> Vec<(&'static str, f32)> {
    let width = |text: &str| paint::text_width(ui.painter(), text, fonts::text(LARGEST_FONT)) + 18.0;
    let mut columns: Vec<_> =
        words::access_titles(report).into_iter().map(|title| (title, width(title))).collect();
    for (cells, trials) in rows.iter().map(words::access_cells) {
        let marked = trials.into_iter().map(|access| width(&words::access(access)) + 28.0);
        for ((_, widest), needed) in
            columns.iter_mut().zip(cells.iter().map(|cell| width(cell)).chain(marked))
        {
            *widest = widest.max(needed);
        }
    }
    columns
}
