//! An exercise's card: the task, what is still to do, and the hints that were asked for.

use std::sync::Arc;

use egui::{Color32, Galley, Pos2, Rect, Stroke, Ui, vec2};

use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::program::Run;
use crate::report::program::ShownExercise;

/// The card takes the first of these that lets all of it fit.
const TYPE_SIZES: [f32; 5] = [17.0, 15.0, 13.5, 12.0, 10.0];
const MOST_TASK_ROWS: usize = 20;

#[derive(Clone, Copy)]
enum Role {
    Title,
    Words,
    /// With whether it is met.
    Check(Option<bool>),
}

struct Row {
    role: Role,
    top: f32,
    words: Arc<Galley>,
}

pub fn draw(ui: &Ui, rect: Rect, shown: &ShownExercise, run: &Run) {
    let inside = paint::card(ui, rect, "", palette(ui).text).shrink2(vec2(8.0, 6.0));
    let fits = |size: &f32| {
        let rows = set(ui, shown, run, *size, inside.width());
        rows.last().is_none_or(|row| row.top + row.words.size().y <= inside.height())
    };
    let size = TYPE_SIZES.into_iter().find(fits).unwrap_or(TYPE_SIZES[TYPE_SIZES.len() - 1]);
    let painter = ui.painter().with_clip_rect(rect);
    for Row { role, top, words } in set(ui, shown, run, size, inside.width()) {
        let mut corner = inside.min + vec2(0.0, top);
        if let Role::Check(is_met) = role {
            mark(ui, &painter, corner + vec2(0.55, 0.6) * size, size, is_met);
            corner.x += indent(size);
        }
        paint::announce(ui, Rect::from_min_size(corner, words.size()), words.text());
        painter.galley(corner, words, palette(ui).text);
    }
}

fn indent(size: f32) -> f32 {
    1.7 * size
}

fn set(ui: &Ui, shown: &ShownExercise, run: &Run, size: f32, width: f32) -> Vec<Row> {
    let palette = palette(ui);
    let mut rows: Vec<Row> = Vec::new();
    let mut add = |role: Role, words: &str, colour: Color32| {
        let (font, gap, width) = match role {
            Role::Title => (fonts::strong(size.min(12.0)), 1.3, width),
            Role::Words => (fonts::text(size), 0.45, width),
            Role::Check(_) => (fonts::text(size), 0.5, width - indent(size)),
        };
        let mut job = paint::prose(words, &font, colour, width);
        job.wrap.max_rows = MOST_TASK_ROWS;
        let top = rows.last().map_or(0.0, |above| above.top + above.words.size().y + gap * size);
        rows.push(Row { role, top, words: paint::lay_out(ui.painter(), job) });
    };
    if !shown.exercise.task.trim().is_empty() {
        add(Role::Title, "Task", palette.faint);
        add(Role::Words, shown.exercise.task.trim(), palette.text);
    }
    add(Role::Title, "This run", palette.faint);
    for check in &shown.checks {
        add(
            Role::Check(check.is_met),
            &check.words,
            if check.is_met.is_some() { palette.text } else { palette.muted },
        );
    }
    let hints = shown.hints(run);
    if !hints.is_empty() {
        add(Role::Title, "Hints", palette.faint);
    }
    for hint in hints {
        add(Role::Words, &hint, palette.accent);
    }
    rows
}

/// A tick, a cross, or an empty ring for what is not known yet.
fn mark(ui: &Ui, painter: &egui::Painter, centre: Pos2, size: f32, is_met: Option<bool>) {
    let palette = palette(ui);
    let at = |x: f32, y: f32| centre + vec2(x, y) * size;
    let stroke = Stroke::new(0.11 * size, palette.card);
    match is_met {
        Some(true) => {
            painter.circle_filled(centre, 0.55 * size, palette.good);
            painter.line(vec![at(-0.25, 0.02), at(-0.07, 0.2), at(0.26, -0.18)], stroke);
        }
        Some(false) => {
            painter.circle_filled(centre, 0.55 * size, palette.mistake);
            painter.line_segment([at(-0.2, -0.2), at(0.2, 0.2)], stroke);
            painter.line_segment([at(-0.2, 0.2), at(0.2, -0.2)], stroke);
        }
        None => _ = painter.circle_stroke(centre, 0.5 * size, (1.4, palette.faint)),
    }
}
