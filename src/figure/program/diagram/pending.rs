//! Queued work that the host has not waited for.

use egui::{Align2, Rect, vec2};

use super::Easel;
use super::parts::{self, TITLE_HEIGHT};
use crate::figure::{fonts, paint};
use crate::report::program::ProgramReport;

const ROW_HEIGHT: f32 = 20.0;
const FOOT: f32 = 6.0;
const MOST_ROWS: usize = 12;

fn rows_within(height: f32) -> usize {
    (((height - TITLE_HEIGHT - FOOT) / ROW_HEIGHT + 0.01) as usize).clamp(1, MOST_ROWS)
}

/// `None` when nothing is in flight.
pub fn height(report: &ProgramReport, limit: f32) -> Option<f32> {
    let rows = report.moment.state.pending.len().min(rows_within(limit));
    (rows > 0).then_some(TITLE_HEIGHT + rows as f32 * ROW_HEIGHT + FOOT)
}

pub fn draw(easel: &Easel<'_>, rect: Rect) {
    let Easel { painter, palette, .. } = *easel;
    let pending = &easel.report.moment.state.pending;
    let shown = &pending[pending.len().saturating_sub(rows_within(rect.height()))..];
    let title = match pending.len() {
        all if all > shown.len() => format!("In flight · last {} of {all}", shown.len()),
        _ => "In flight · not waited for".to_owned(),
    };
    let inside = parts::card(easel, rect, &title, None);
    for (index, work) in shown.iter().enumerate() {
        let corner = inside.min + vec2(0.0, index as f32 * ROW_HEIGHT);
        let row = Rect::from_min_size(corner, vec2(inside.width(), ROW_HEIGHT - 2.0));
        painter.rect_filled(row, 4, palette.tint(palette.accent, 0.18));
        let row = row.shrink2(vec2(6.0, 0.0));
        let run = &easel.report.run;
        let line = run.named(work.line).brief();
        // The end is cut first, and a file's name must not push the call's out.
        let words = if run.file_names.is_empty() {
            format!("{line} {}", work.name)
        } else {
            format!("{} {line}", work.name)
        };
        let font = fonts::mono(11.0);
        let taken = paint::label(
            painter,
            row.left_center(),
            Align2::LEFT_CENTER,
            &words,
            font,
            palette.text,
            row.width() * 0.72,
        );
        let stream = format!("stream {}", work.stream);
        let room = row.max.x - taken.max.x - 4.0;
        let font = paint::fitted(painter, &stream, fonts::text(11.0), room, 9.0);
        paint::label(painter, row.right_center(), Align2::RIGHT_CENTER, &stream, font, palette.accent, room);
    }
}
