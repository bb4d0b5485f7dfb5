//! Beside and under the map: what a pass does not prove, and the sweeps of a round.

use egui::{Align2, Rect, StrokeKind, Ui, pos2, vec2};

use crate::figure::device::wording::{Lettering, titled_card};
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::memtest::{Action, Pattern, PatternTotals, SWEEPS, Sweep};
use crate::memory::size;
use crate::report::device::MemtestReport;

pub const LEAST_SWEEPS_HEIGHT: f32 = 92.0;
pub const LIMITS_ROW_HEIGHT: f32 = 112.0;
const PATTERN_GAP: f32 = 16.0;

/// A title, and entries with their own titles. Before a test, they say what each pattern finds.
fn limits_of(report: &MemtestReport) -> (&'static str, Vec<(&'static str, String)>) {
    if report.results.bytes == 0 {
        ("What it looks for", Pattern::ALL.map(|it| (it.label(), format!("{}.", it.finds()))).into())
    } else {
        ("What a pass does not prove", report.limits())
    }
}

pub fn limits_in_a_row(ui: &Ui, rect: Rect, report: &MemtestReport) {
    const COLUMN_GAP: f32 = 28.0;
    let palette = palette(ui);
    let (title, entries) = limits_of(report);
    let inside = titled_card(ui, rect, &[title], &[]);
    let step = (inside.width() + COLUMN_GAP) / entries.len() as f32;
    let width = step - COLUMN_GAP;
    let size = if width >= 460.0 { 14.5 } else { 12.0 };
    for (index, (name, words)) in entries.iter().enumerate() {
        let column =
            Rect::from_min_size(inside.min + vec2(index as f32 * step, 0.0), vec2(width, inside.height()));
        let taken = paint::label(
            ui.painter(),
            column.min,
            Align2::LEFT_TOP,
            name,
            fonts::strong(size),
            palette.text,
            width,
        );
        let paragraph = paint::paragraph(ui.painter(), words, fonts::text(size), palette.muted, width, 3);
        ui.painter().galley(taken.left_bottom() + vec2(0.0, 2.0), paragraph, palette.muted);
        paint::announce(ui, column, words);
    }
}

/// The same, one under the other.
pub fn limits(ui: &Ui, rect: Rect, report: &MemtestReport) {
    let palette = palette(ui);
    let (title, entries) = limits_of(report);
    let inside = titled_card(ui, rect, &[title], &[]);
    let set = |(size, has_titles): (f32, bool)| -> Vec<Vec<_>> {
        let paragraph = |words: &str, font, colour| {
            paint::paragraph(ui.painter(), words, font, colour, inside.width(), 8)
        };
        let entry = |(title, words): &(&str, String)| {
            let title = has_titles.then(|| paragraph(title, fonts::strong(size), palette.text));
            title.into_iter().chain([paragraph(words, fonts::text(size), palette.muted)]).collect()
        };
        entries.iter().map(entry).collect()
    };
    let height = |blocks: &[Vec<std::sync::Arc<egui::Galley>>]| {
        blocks.iter().flatten().map(|it| it.size().y).sum::<f32>()
    };
    let styles = [(15.0, true), (13.0, true), (12.0, true), (12.0, false), (11.0, false)];
    let mut fullest_first =
        styles.into_iter().filter(|(size, _)| 21.0 * size <= inside.width().max(280.0)).map(set);
    let blocks = fullest_first
        .find(|blocks| height(blocks) + 14.0 <= inside.height())
        .unwrap_or_else(|| set((10.0, false)));
    let gap = ((inside.height() - height(&blocks)) / 3.0).max(2.0);
    let mut at = inside.min + vec2(0.0, gap / 2.0);
    for (block, (_, words)) in blocks.into_iter().zip(&entries) {
        let top = at.y;
        if gap >= 16.0 {
            ui.painter().hline(inside.x_range(), top - gap / 2.0, (1.0, palette.line));
        }
        for galley in block {
            let height = galley.size().y;
            if at.y + height <= rect.max.y {
                ui.painter().galley(at, galley, palette.text);
            }
            at.y += height;
        }
        paint::announce(ui, Rect::from_x_y_ranges(inside.x_range(), top..=at.y), words);
        at.y += gap;
    }
}

/// What a word holds before a sweep, and after it.
fn symbols(sweep: Sweep) -> [&'static str; 2] {
    let [plain, inverse] = match sweep.pattern {
        Pattern::OwnAddress => ["a", "~a"],
        Pattern::OnesAndZeros => ["0", "1"],
        Pattern::Random => ["r", "~r"],
    };
    if sweep.is_inverse { [inverse, plain] } else { [plain, inverse] }
}

/// Each sweep as a box that fills as the sweep goes, under its pattern's name.
pub fn sweeps(ui: &Ui, rect: Rect, report: &MemtestReport) {
    let palette = palette(ui);
    let painter = ui.painter();
    let inside = paint::card(ui, rect, "", palette.faint);
    let is_roomy = inside.height() >= 96.0;
    let width = (inside.width() - 2.0 * PATTERN_GAP) / SWEEPS.len() as f32;
    let boxes = inside.with_min_y(inside.min.y + if is_roomy { 42.0 } else { 22.0 });
    let mut spots = Vec::new();
    for (number, pattern) in Pattern::ALL.into_iter().enumerate() {
        let mut group = Rect::NOTHING;
        for (index, sweep) in pattern.sweeps() {
            let left = inside.min.x + index as f32 * width + number as f32 * PATTERN_GAP;
            let place = Rect::from_x_y_ranges(left..=left + width - 3.0, boxes.y_range());
            sweep_box(ui, place, sweep, share_done(report, index));
            spots.push(Spot { row: 0, rect: place });
            group = group.union(place);
        }
        let line = |font, colour, max_width| Lettering { painter, font, colour, max_width };
        let corner = pos2(group.min.x, inside.min.y);
        let name = line(fonts::strong(12.5), palette.text, group.width()).write(
            corner,
            Align2::LEFT_TOP,
            &[pattern.label()],
        );
        let totals = report.results.patterns.iter().find(|totals| totals.name == pattern);
        if let Some(gb_per_s) = totals.and_then(PatternTotals::gb_per_s) {
            let wordings = [format!("{} GB/s", size::three_digits(gb_per_s)), String::new()];
            let at = pos2(group.max.x, name.center().y);
            line(fonts::mono(11.5), palette.muted, group.max.x - name.max.x - 8.0).write(
                at,
                Align2::RIGHT_CENTER,
                &wordings,
            );
        }
        if is_roomy {
            let wordings = [pattern.finds(), ""];
            line(fonts::text(12.0), palette.muted, group.width()).write(
                corner + vec2(0.0, 19.0),
                Align2::LEFT_TOP,
                &wordings,
            );
        }
    }
    Spots { name: "Sweeps of a round", area: rect, reach: 2.0, spots: &spots }.explore(ui, describe);
}

fn share_done(report: &MemtestReport, sweep: usize) -> f32 {
    match report.position() {
        Some(position) if position.sweep < sweep => 0.0,
        Some(position) if position.sweep == sweep => {
            (position.bytes as f32 / report.results.bytes.max(1) as f32).min(1.0)
        }
        _ => 1.0,
    }
}

fn sweep_box(ui: &Ui, rect: Rect, sweep: Sweep, done: f32) {
    let palette = palette(ui);
    let painter = ui.painter();
    painter.rect_filled(rect, 4, palette.raised);
    let filled = if sweep.is_descending {
        rect.with_min_x(rect.max.x - done * rect.width())
    } else {
        rect.with_max_x(rect.min.x + done * rect.width())
    };
    if done > 0.0 {
        painter.rect_filled(filled, 4, palette.tint(palette.device, 0.26));
    }
    if done > 0.0 && done < 1.0 {
        painter.rect_stroke(rect, 4, (1.2, palette.device), StrokeKind::Inside);
    }
    let [before, after] = symbols(sweep);
    let steps = match sweep.action {
        Action::Write => vec![("write", before)],
        Action::Invert => vec![("read", before), ("write", after)],
        Action::Verify => vec![("read", before)],
    };
    let size = if rect.height() >= 56.0 && rect.width() >= 72.0 { 12.5 } else { 10.5 };
    let line =
        Lettering { painter, font: fonts::mono(size), colour: palette.text, max_width: rect.width() - 4.0 };
    let is_wide = rect.width() >= 52.0;
    let middle = rect.center().y - 5.0;
    for (index, (verb, symbol)) in steps.iter().enumerate() {
        let y = middle + (index as f32 - (steps.len() - 1) as f32 / 2.0) * (size + 3.0);
        let words = format!("{} {symbol}", if is_wide { verb.to_string() } else { verb[..1].to_uppercase() });
        line.write(pos2(rect.center().x, y), Align2::CENTER_CENTER, &[words]);
    }
    let direction = vec2(if sweep.is_descending { -1.0 } else { 1.0 }, 0.0);
    let centre = rect.center_bottom() - vec2(0.0, 8.0);
    let stroke = egui::Stroke::new(1.2, palette.muted);
    painter.line_segment([centre - 11.0 * direction, centre + 11.0 * direction], stroke);
    paint::arrowhead(painter, centre + 11.0 * direction, direction, stroke);
}

fn describe(index: usize) -> Hover {
    let sweep = SWEEPS[index];
    let contents = match (sweep.pattern, sweep.is_inverse) {
        (Pattern::OwnAddress, false) => "its own address",
        (Pattern::OwnAddress, true) => "the inverse of its address",
        (Pattern::OnesAndZeros, false) => "zeros",
        (Pattern::OnesAndZeros, true) => "ones",
        (Pattern::Random, false) => "its own random value",
        (Pattern::Random, true) => "the inverse of its random value",
    };
    let action = match sweep.action {
        Action::Write => format!("Gives each word {contents}."),
        Action::Invert => format!("Checks that each word holds {contents}, and writes the inverse."),
        Action::Verify => format!("Checks that each word holds {contents}."),
    };
    let order = if sweep.is_descending { "From the last word down." } else { "From the first word up." };
    Hover::plain(
        format!("Sweep {} of {}", index + 1, SWEEPS.len()),
        String::new(),
        [action, order.to_owned()],
    )
}
