//! The verdicts, worst first, with as much of their evidence as there is room for.

use std::sync::Arc;

use egui::{Align2, Galley, Pos2, Rect, Shape, Stroke, Ui, vec2};

use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::check::{Status, Verdict};
use crate::report::device::tone;

const INDENT: f32 = 26.0;
const LEAST_GAP: f32 = 4.0;
const MOST_SHOWN: usize = 32;

pub fn draw(ui: &Ui, rect: Rect, verdicts: &[Verdict]) {
    let palette = palette(ui);
    let inside = paint::card(ui, rect, "Verdicts", palette.faint);
    let verdicts = &verdicts[..verdicts.len().min(MOST_SHOWN)];
    let height = |blocks: &[Vec<Arc<Galley>>]| blocks.iter().flatten().map(|line| line.size().y).sum::<f32>();
    let size = if inside.width() >= 540.0 && inside.height() >= 520.0 { 14.5 } else { 12.0 };
    let blocks_with = |explained_from: Option<Status>| -> Vec<_> {
        let is_explained = |verdict: &Verdict| explained_from.is_some_and(|least| verdict.status >= least);
        verdicts
            .iter()
            .map(|verdict| lines(ui, verdict, is_explained(verdict), size, inside.width() - INDENT))
            .collect()
    };
    let mut fullest_first =
        [Status::Unknown, Status::Warn, Status::Fail].into_iter().map(Some).map(blocks_with);
    let fits =
        |blocks: &Vec<_>| height(blocks) + LEAST_GAP * verdicts.len() as f32 <= inside.height() + LEAST_GAP;
    let blocks = fullest_first.find(fits).unwrap_or_else(|| blocks_with(None));
    let gap = ((inside.height() - height(&blocks)) / verdicts.len() as f32).clamp(LEAST_GAP, 64.0);

    let mut at = inside.min + vec2(INDENT, (gap - LEAST_GAP) / 2.0);
    let mut spots = Vec::new();
    for (index, (verdict, words)) in verdicts.iter().zip(blocks).enumerate() {
        let top = at.y;
        if top + 12.0 > inside.max.y {
            let left_out = format!("and {} more", verdicts.len() - index);
            ui.painter().text(
                rect.right_top() + vec2(-14.0, 12.0),
                Align2::RIGHT_TOP,
                left_out,
                fonts::text(12.0),
                palette.faint,
            );
            break;
        }
        badge(ui, at + vec2(8.0 - INDENT, size * 0.66), verdict.status);
        for line in words {
            let height = line.size().y;
            ui.painter().galley(at, line, palette.text);
            at.y += height;
        }
        let row = Rect::from_x_y_ranges(inside.x_range(), top..=at.y);
        paint::announce(ui, row, &format!("{}: {}", verdict.status.name(), verdict.title));
        spots.push(Spot { row: index, rect: row.expand2(vec2(4.0, 0.0)) });
        at.y += gap;
    }
    Spots { name: "Verdicts", area: rect, reach: 0.0, spots: &spots }.explore(ui, |index| {
        let Verdict { title, evidence, cause, .. } = &verdicts[index];
        Hover::plain(title, String::new(), [evidence.clone(), cause.clone().unwrap_or_default()])
    });
}

fn lines(ui: &Ui, verdict: &Verdict, is_explained: bool, size: f32, width: f32) -> Vec<Arc<Galley>> {
    let palette = palette(ui);
    let line = |words: &str, font, colour| paint::paragraph(ui.painter(), words, font, colour, width, 4);
    let colour =
        if verdict.status >= Status::Warn { palette.tone(tone(verdict.status)) } else { palette.text };
    let mut lines = vec![line(&verdict.title, fonts::strong(size + 1.0), colour)];
    if is_explained {
        lines.push(line(&verdict.evidence, fonts::text(size), palette.muted));
        lines.extend(
            verdict
                .cause
                .iter()
                .map(|cause| line(&format!("Likely cause: {cause}"), fonts::text(size), palette.text)),
        );
    }
    lines
}

/// A disc, a triangle, a square or a ring, so that the status shows without colour.
fn badge(ui: &Ui, centre: Pos2, status: Status) {
    let painter = ui.painter();
    let palette = palette(ui);
    let colour = palette.tone(tone(status));
    let ink = Stroke::new(1.8, palette.on_accent);
    let points = |offsets: &[[f32; 2]]| offsets.iter().map(|&[x, y]| centre + vec2(x, y)).collect::<Vec<_>>();
    let stroke = |offsets: &[[f32; 2]]| _ = painter.line(points(offsets), ink);
    match status {
        Status::Pass => {
            painter.circle_filled(centre, 8.0, colour);
            stroke(&[[-3.8, 0.3], [-1.0, 3.1], [3.9, -2.9]]);
        }
        Status::Warn => {
            painter.add(Shape::convex_polygon(
                points(&[[0.0, -8.5], [9.0, 7.5], [-9.0, 7.5]]),
                colour,
                Stroke::NONE,
            ));
            stroke(&[[0.0, -3.0], [0.0, 2.5]]);
            stroke(&[[0.0, 4.0], [0.0, 5.8]]);
        }
        Status::Fail => {
            painter.rect_filled(Rect::from_center_size(centre, vec2(16.0, 16.0)), 3, colour);
            stroke(&[[-3.5, -3.5], [3.5, 3.5]]);
            stroke(&[[-3.5, 3.5], [3.5, -3.5]]);
        }
        Status::Unknown => {
            painter.circle_stroke(centre, 7.3, (1.3, palette.faint));
            painter.text(centre, Align2::CENTER_CENTER, "?", fonts::strong(11.0), palette.faint);
        }
    }
}
