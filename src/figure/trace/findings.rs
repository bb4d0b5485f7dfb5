//! Findings as cards: the first few beside the table, or all of them with their lines.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Galley, Rect, Ui, pos2, vec2};

use super::{Clickable, Target};
use crate::figure::theme::{CARD_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::report::trace::{TraceReport, words};
use crate::trace::{Finding, Trace};

const MARGIN: egui::Vec2 = vec2(14.0, 9.0);
const TITLE_HEIGHT: f32 = 19.0;
const SPACING: f32 = 8.0;
const SMALL_POINTS: f32 = 11.5;

/// A finding's paragraphs, laid out.
struct Body(Vec<Arc<Galley>>);

impl Body {
    fn height(&self) -> f32 {
        2.0 * MARGIN.y + TITLE_HEIGHT + self.0.iter().map(|galley| galley.size().y + 3.0).sum::<f32>() - 3.0
    }
}

fn prose(ui: &Ui, text: &str, font: &FontId, colour: Color32, width: f32, most_rows: usize) -> Arc<Galley> {
    let mut job = paint::prose(text, font, colour, width);
    job.wrap.max_rows = most_rows;
    paint::lay_out(ui.painter(), job)
}

fn body(ui: &Ui, trace: &Trace, finding: &Finding, width: f32, points: f32, has_lines: bool) -> Body {
    let palette = palette(ui);
    let width = width - 2.0 * MARGIN.x;
    let font = fonts::text(points);
    let mut parts = vec![prose(ui, &words::message(trace, finding), &font, palette.text, width, 5)];
    let places = [(finding.site, "")]
        .into_iter()
        .chain(finding.related.iter().map(|(site, label)| (*site, label.as_str())));
    for (site, label) in places.filter(|_| has_lines).take(4) {
        let site = &trace.sites[site];
        let label = if label.is_empty() { String::new() } else { format!(" ({label})") };
        let text = format!("{}{label}  {}", site.label(), site.text);
        parts.push(paint::paragraph(ui.painter(), &text, fonts::mono(points - 1.0), palette.muted, width, 1));
    }
    parts.push(prose(ui, &format!("Fix: {}", finding.fix), &font, palette.good, width, 3));
    Body(parts)
}

fn card(ui: &Ui, rect: Rect, trace: &Trace, index: usize, body: Body, clickables: &mut Vec<Clickable>) {
    let painter = ui.painter();
    let palette = palette(ui);
    let finding = &trace.findings[index];
    let colour = if finding.is_error { palette.mistake } else { palette.warning };
    painter.rect_filled(rect, CARD_RADIUS, palette.card);
    painter.rect_filled(rect.with_max_x(rect.min.x + 3.0), 2, colour);
    let inside = rect.shrink2(MARGIN);
    let weight = paint::label(
        painter,
        inside.right_top(),
        Align2::RIGHT_TOP,
        &words::weight(finding),
        fonts::mono(12.0),
        palette.text,
        90.0,
    );
    let title = format!("{} · {}", finding.code.name(), trace.sites[finding.site].label());
    let width = weight.min.x - inside.min.x - 8.0;
    paint::label(
        painter,
        inside.min,
        Align2::LEFT_TOP,
        &title,
        paint::fitted(painter, &title, fonts::mono(12.0), width, 9.5),
        colour,
        width,
    );
    let mut y = inside.min.y + TITLE_HEIGHT;
    for galley in body.0 {
        let next = y + galley.size().y + 3.0;
        if next > rect.max.y + 1.0 {
            break;
        }
        painter.galley(pos2(inside.min.x, y), galley, palette.text);
        y = next;
    }
    clickables.push(Clickable {
        rect,
        name: format!("{title}\n{}", finding.message),
        target: Target::Finding(index),
    });
}

/// What the first card needs in [`draw_first`].
pub fn first_height(ui: &Ui, width: f32, report: &TraceReport) -> f32 {
    let first = report.trace.findings.first();
    first.map_or(0.0, |first| body(ui, &report.trace, first, width, SMALL_POINTS, false).height())
}

/// As many as fit, stretched to fill `rect`.
pub fn draw_first(ui: &Ui, rect: Rect, report: &TraceReport, clickables: &mut Vec<Clickable>) {
    let trace = &*report.trace;
    let mut bodies: Vec<Body> = Vec::new();
    let mut used = -SPACING;
    for finding in &trace.findings {
        let mut next = body(ui, trace, finding, rect.width(), SMALL_POINTS, false);
        let overflows = |body: &Body| !bodies.is_empty() && used + SPACING + body.height() > rect.height();
        // A later finding does without its fix before it is left out.
        if overflows(&next) {
            next.0.truncate(1);
        }
        if overflows(&next) {
            break;
        }
        used += SPACING + next.height();
        bodies.push(next);
    }
    if let ([only], Some(finding)) = (&mut bodies[..], trace.findings.first()) {
        let fuller = body(ui, trace, finding, rect.width(), 12.5, true);
        if fuller.height() <= rect.height() {
            used = fuller.height();
            *only = fuller;
        }
    }
    let extra = (rect.height() - used) / bodies.len().max(1) as f32;
    let mut top = rect.min.y;
    for (index, body) in bodies.into_iter().enumerate() {
        let height = body.height() + extra;
        card(ui, Rect::from_x_y_ranges(rect.x_range(), top..=top + height), trace, index, body, clickables);
        top += height + SPACING;
    }
}

/// Gives the room that the list holds, and how many may be scrolled past.
pub fn draw_all(ui: &Ui, rect: Rect, report: &TraceReport, clickables: &mut Vec<Clickable>) -> (Rect, usize) {
    let palette = palette(ui);
    let trace = &*report.trace;
    let mut notes = words::notes(trace);
    notes.push(
        "A trace sees CUDA calls, and not a kernel's own accesses. The Program tab sees those.".to_owned(),
    );
    let notes = prose(ui, &notes.join(" "), &fonts::text(12.0), palette.muted, rect.width(), 4);
    let floor = rect.max.y - notes.size().y - 24.0;
    let first = report.display.first_row.min(trace.findings.len().saturating_sub(1));
    let mut top = rect.min.y;
    let mut shown = first;
    for (index, finding) in trace.findings.iter().enumerate().skip(first) {
        let body = body(ui, trace, finding, rect.width(), 13.0, true);
        let bottom = top + body.height();
        if index > first && bottom > floor {
            break;
        }
        let bottom = bottom.min(floor.max(top + 40.0));
        card(ui, Rect::from_x_y_ranges(rect.x_range(), top..=bottom), trace, index, body, clickables);
        top = bottom + SPACING;
        shown += 1;
    }
    let count = match trace.findings.len() - shown {
        _ if trace.findings.is_empty() => "No mistake and no cost worth a note.".to_owned(),
        0 => String::new(),
        more => format!("And {} more.", size::count(more as u64)),
    };
    if !count.is_empty() {
        top = paint::label(
            ui.painter(),
            pos2(rect.min.x, top),
            Align2::LEFT_TOP,
            &count,
            fonts::strong(12.5),
            palette.text,
            rect.width(),
        )
        .max
        .y + 2.0;
    }
    let bottom = top + notes.size().y;
    ui.painter().galley(pos2(rect.min.x, top), notes, palette.muted);
    let most_skipped = if shown == trace.findings.len() { first } else { trace.findings.len() - 1 };
    (if most_skipped == 0 { rect.with_max_y(bottom) } else { rect }, most_skipped)
}
