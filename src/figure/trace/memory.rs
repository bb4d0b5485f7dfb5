//! Live device memory over the timeline's stretch, in a band for each line that allocated it.

use egui::{Align2, Color32, Rect, Shape, Stroke, Ui, pos2};

use super::ink_on;
use super::time_axis::TimeAxis;
use crate::figure::hover::Hover;
use crate::figure::theme::{Palette, palette};
use crate::figure::{canvas, fonts, paint};
use crate::memory::size;
use crate::report::trace::{TraceReport, words};
use crate::trace::{Level, MOST_OWNERS, Trace};

const CELL: f32 = 2.0;
const WORDS_HEIGHT: f32 = 12.0;
const HEAD_HEIGHT: f32 = 16.0;

pub fn draw(ui: &Ui, room: Rect, left: f32, report: &TraceReport, axis: TimeAxis) {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let levels = &trace.overview().levels;
    let plot = room.with_min_y(room.min.y + HEAD_HEIGHT);
    let peak_bytes = levels.peak.total_bytes.max(1);
    let y_of = |bytes: u64| plot.max.y - (bytes as f64 / peak_bytes as f64) as f32 * plot.height();
    let label_width = room.min.x - left - 6.0;
    paint::label(
        painter,
        pos2(left, room.min.y),
        Align2::LEFT_TOP,
        "GPU memory",
        fonts::strong(12.0),
        palette.device,
        label_width,
    );
    let step = (peak_bytes / (plot.height() / 20.0).max(2.0) as u64).next_power_of_two();
    let ticks = (0..=peak_bytes / step).map(|index| index * step);
    for bytes in ticks.filter(|&bytes| y_of(bytes) > plot.min.y + 7.0) {
        painter.hline(plot.x_range(), y_of(bytes), (1.0, palette.tint(palette.line, 0.6)));
        let at = pos2(plot.min.x - 6.0, y_of(bytes).min(plot.max.y - 2.0));
        paint::label(
            painter,
            at,
            Align2::RIGHT_CENTER,
            &size::bytes(bytes),
            fonts::mono(10.5),
            palette.faint,
            label_width,
        );
    }

    let columns = columns(&levels.within(axis.stretch_ns, axis.length_ns(1.5 * CELL)), axis);
    for band in 0..=MOST_OWNERS {
        let mut boxes: Vec<(Rect, u64)> = Vec::new();
        for (across, level) in columns.iter().filter(|(_, level)| level.bytes[band] > 0) {
            let below = level.bytes[..band].iter().fold(0_u64, |sum, &bytes| sum.saturating_add(bytes));
            let top = y_of(below.saturating_add(level.bytes[band]));
            let rect = Rect::from_x_y_ranges(across[0]..=across[1], top..=y_of(below));
            match boxes
                .last_mut()
                .filter(|(last, _)| last.y_range() == rect.y_range() && rect.min.x - last.max.x < 0.1)
            {
                Some((last, _)) => last.max.x = rect.max.x,
                None => boxes.push((rect, level.bytes[band])),
            }
        }
        draw_band(ui, trace, band, &boxes);
    }

    let ends = [plot.left_top(), plot.right_top()];
    painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, palette.faint), 4.0, 4.0));
    let peak =
        format!("Peak · {} at {}", size::bytes(levels.peak.total_bytes), words::time(levels.peak.time_ns));
    let taken = paint::label(
        painter,
        room.right_top(),
        Align2::RIGHT_TOP,
        &peak,
        fonts::text(11.5),
        palette.muted,
        room.width(),
    );
    let meaning = words::caching(trace).unwrap_or_else(|| "Live, by the line that allocated it".to_owned());
    let width = taken.min.x - room.min.x - 12.0;
    let font = paint::fitted(painter, &meaning, fonts::text(11.5), width, 8.0);
    paint::label(painter, room.min, Align2::LEFT_TOP, &meaning, font, palette.faint, width);
}

/// `boxes` run from left to right, each with its bytes.
fn draw_band(ui: &Ui, trace: &Trace, band: usize, boxes: &[(Rect, u64)]) {
    let painter = ui.painter();
    let palette = palette(ui);
    let site = trace.overview().levels.owners.get(band).copied();
    let fill = band_colour(palette, band);
    for (rect, _) in boxes {
        // Neighbours overlap a little, or their smoothed edges would show as stripes.
        painter.rect_filled(rect.with_max_x(rect.max.x + 0.5), 0, fill);
    }
    let pointed_at = ui.ctx().pointer_hover_pos().filter(|_| !ui.input(|input| input.pointer.any_down()));
    let under = boxes
        .iter()
        .find(|(rect, _)| pointed_at.is_some_and(|at| rect.contains(at)) && ui.rect_contains_pointer(*rect));
    if let Some((&(rect, bytes), at)) = under.zip(pointed_at) {
        painter.vline(at.x, rect.y_range(), (1.5, palette.text));
        let anchor = Rect::from_x_y_ranges(at.x..=at.x, rect.y_range());
        hover(trace, site, bytes).show(ui, ui.scope_id().with("memory"), anchor.expand(6.0));
    }
    let Some((rect, bytes)) = room_for_words(boxes) else { return };
    let name = site.map_or("other lines".to_owned(), |site| trace.sites[site].label());
    let short = format!("{name} · {}", size::bytes(bytes));
    let source = site.map(|site| &trace.sites[site].text).filter(|text| !text.is_empty());
    let long = source.map(|text| format!("{short} · {text}")).unwrap_or_default();
    super::first_that_fits(painter, rect, &[long, short, name], &fonts::text(10.5), ink_on(fill));
}

/// The widest strip within a band that holds a line of text, and the most bytes along it.
fn room_for_words(boxes: &[(Rect, u64)]) -> Option<(Rect, u64)> {
    let mut strips: Vec<(Rect, u64)> = Vec::new();
    for &(rect, bytes) in boxes.iter().filter(|(rect, _)| rect.height() >= WORDS_HEIGHT) {
        let shared = |last: &Rect| last.y_range().intersection(rect.y_range());
        match strips
            .last_mut()
            .filter(|(last, _)| rect.min.x - last.max.x < 0.1 && shared(last).span() >= WORDS_HEIGHT)
        {
            Some((last, most)) => {
                *last = Rect::from_x_y_ranges(last.min.x..=rect.max.x, shared(last));
                *most = bytes.max(*most);
            }
            None => strips.push((rect, bytes)),
        }
    }
    strips.into_iter().max_by(|one, other| one.0.width().total_cmp(&other.0.width()))
}

fn band_colour(palette: &Palette, band: usize) -> Color32 {
    // Dark and light take turns, so that neighbours differ.
    const SHADES: [f32; MOST_OWNERS] = [0.0, 0.5, 0.12, 0.72, 0.24, 0.9, 0.04, 0.6, 0.3];
    SHADES.get(band).map_or(palette.hatch, |&shade| canvas::ramp(palette, shade))
}

/// From where to where each level holds. Where several share a cell, the highest stands for them.
fn columns<'a>(levels: &[(u64, &'a Level)], axis: TimeAxis) -> Vec<([f32; 2], &'a Level)> {
    let mut columns: Vec<([f32; 2], &Level)> = Vec::new();
    for (index, &(time_ns, level)) in levels.iter().enumerate() {
        let from = axis.x(time_ns);
        let to = levels.get(index + 1).map_or(axis.across.max, |&(next_ns, _)| axis.x(next_ns));
        match columns.last_mut() {
            Some((across, highest)) if across[1] - across[0] < CELL => {
                across[1] = to.min(across[0] + CELL);
                if level.total_bytes > highest.total_bytes {
                    *highest = level;
                }
                let rest = [across[1], to];
                if rest[1] > rest[0] {
                    columns.push((rest, level));
                }
            }
            _ => columns.push(([from, to], level)),
        }
    }
    columns
}

fn hover(trace: &Trace, site: Option<usize>, bytes: u64) -> Hover {
    let live = format!("{} live", size::bytes(bytes));
    match site.map(|site| &trace.sites[site]) {
        Some(site) => Hover::plain(format!("Allocated at {}", site.label()), live, [site.text.clone()]),
        None => Hover::plain("Allocated by all other lines", live, []),
    }
}
