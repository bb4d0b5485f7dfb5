//! The program's buffers as Mapping draws them: what the CPU can address, where the bytes live, and what the GPU can.
//!
//! A trace tries no address, so each box says only what the driver told the program.

use egui::{Align2, Color32, Rangef, Rect, Stroke, StrokeKind, Ui, pos2, vec2};

use super::memory_colour;
use crate::figure::theme::{CARD_RADIUS, CONTROL_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::memory::size::{bytes, count};
use crate::report::trace::{TraceReport, words};
use crate::trace::{Block, Memory, Trace};

const TITLE_HEIGHT: f32 = 32.0;
const ROW_HEIGHTS: Rangef = Rangef { min: 42.0, max: 58.0 };
const FOOT_HEIGHT: f32 = 20.0;

/// One side of a buffer: its address there, if it has one, and a few words.
type Side = (Option<String>, &'static str);

fn sides(block: &Block) -> [Side; 2] {
    let own = (!block.address.is_null()).then(|| block.address.to_string());
    match (block.memory, block.alias) {
        (Memory::Array, _) => [(None, "no address"), (None, "only through a texture")],
        (Memory::Managed, _) => [(own.clone(), "pages move on demand"), (own, "the same address")],
        (Memory::Pinned | Memory::Registered, Some(alias)) if alias == block.address => {
            [(own.clone(), "from the allocator"), (own, "asked for: the same address")]
        }
        (Memory::Pinned | Memory::Registered, Some(alias)) => {
            [(own, "from the allocator"), (Some(alias.to_string()), "asked for: another address")]
        }
        (Memory::Pinned | Memory::Registered, None) => {
            [(own, "from the allocator"), (None, "its address was never asked for")]
        }
        _ if own.is_none() => [(None, "no address"), (None, "never mapped")],
        _ => [(None, "cannot reach it"), (own, "from the allocator")],
    }
}

/// Gives how many rows may be scrolled past.
pub fn draw(ui: &Ui, room: Rect, report: &TraceReport) -> usize {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let mut all: Vec<&Block> =
        trace.blocks.iter().filter(|block| report.shows_process(block.process)).collect();
    all.sort_by_key(|block| (block.memory.is_on_device(), std::cmp::Reverse(block.bytes)));
    let rows_height = room.height() - TITLE_HEIGHT - FOOT_HEIGHT - 6.0;
    let room_for = (rows_height / ROW_HEIGHTS.min).max(1.0) as usize;
    let most_skipped = all.len().saturating_sub(room_for);
    let first = report.display.first_row.min(most_skipped);
    let shown = &all[first..all.len().min(first + room_for)];
    let height = ROW_HEIGHTS.clamp(rows_height / shown.len().max(1) as f32);
    let bottom = room.min.y + TITLE_HEIGHT + height * shown.len() as f32 + 6.0;
    let share =
        |from: f32, to: f32| Rangef::new(room.lerp_inside([from, 0.0]).x, room.lerp_inside([to, 0.0]).x);
    let [cpu, home, gpu] = [share(0.0, 0.26), share(0.3, 0.7), share(0.74, 1.0)];
    let column = |across| Rect::from_x_y_ranges(across, room.min.y..=bottom);
    for (across, who) in [(cpu, "CPU"), (gpu, "GPU")] {
        let title = if across.span() < 190.0 {
            format!("{who} addresses")
        } else {
            format!("What the {who} can address")
        };
        paint::card(ui, column(across), &title, palette.faint);
    }
    painter.rect_stroke(column(home), CARD_RADIUS, (1.0, palette.line), StrokeKind::Inside);
    let at = column(home).min + vec2(14.0, 12.0);
    paint::label(
        painter,
        at,
        Align2::LEFT_TOP,
        "Where the bytes live",
        fonts::strong(12.0),
        palette.faint,
        home.span() - 28.0,
    );

    for (index, block) in shown.iter().enumerate() {
        let top = room.min.y + TITLE_HEIGHT + index as f32 * height;
        let cell = |across: Rangef| Rect::from_x_y_ranges(across.shrink(8.0), top + 2.0..=top + height - 3.0);
        let colour = memory_colour(palette, block.memory);
        for (across, (address, remark)) in [cpu, gpu].into_iter().zip(sides(block)) {
            let Some(address) = address else {
                paint::hatch(painter, cell(across), palette.tint(palette.hatch, 0.4));
                painter.rect_stroke(cell(across), CONTROL_RADIUS, (1.0, palette.line), StrokeKind::Inside);
                two_lines(ui, cell(across), ("", fonts::mono(12.0)), remark);
                continue;
            };
            let is_left = across.min < home.min;
            let gap = if is_left {
                cell(across).max.x..=cell(home).min.x
            } else {
                cell(home).max.x..=cell(across).min.x
            };
            let link = Rect::from_x_y_ranges(gap, cell(home).y_range().shrink(height * 0.22));
            painter.rect_filled(link, 0, palette.tint(colour, 0.3));
            let direction = vec2(if is_left { 1.0 } else { -1.0 }, 0.0);
            paint::arrowhead(painter, link.center() + direction * 3.0, direction, Stroke::new(1.3, colour));
            frame(ui, cell(across), colour, 0.12);
            two_lines(ui, cell(across), (&address, fonts::mono(12.0)), remark);
        }
        frame(ui, cell(home), colour, 0.2);
        let title = format!("{} · {}", words::block_name(trace, block), words::block_kind(block));
        two_lines(ui, cell(home), (&title, fonts::strong(12.5)), &details(trace, block));
    }
    let listed = if (trace.blocks.len() as u64) < trace.totals.allocations { " that are listed" } else { "" };
    let mut summary = format!(
        "{} to {} of the {} allocations{listed}, the host's and the largest first.",
        (first + 1).min(all.len()),
        first + shown.len(),
        count(all.len() as u64)
    );
    summary.extend(words::caching(trace).map(|words| format!(" {words}.")));
    let font = paint::fitted(painter, &summary, fonts::text(12.0), room.width(), 8.0);
    paint::label(
        painter,
        pos2(room.min.x, bottom + 6.0),
        Align2::LEFT_TOP,
        &summary,
        font,
        palette.muted,
        room.width(),
    );
    most_skipped
}

fn details(trace: &Trace, block: &Block) -> String {
    let place = match block.memory {
        Memory::Managed => "on either side",
        memory if memory.is_on_device() => "on the card",
        _ => "in host RAM",
    };
    let mut parts = vec![format!("{} {place}", bytes(block.bytes))];
    parts.extend(block.rows.map(|[_, pitch, ..]| format!("pitch {} B", count(pitch))));
    parts.push(block.end_ns.map_or("to the end".to_owned(), |end| {
        format!("for {}", words::time(end.saturating_sub(block.start_ns)))
    }));
    parts.extend((trace.processes.len() > 1).then(|| trace.short_process_name(block.process)));
    parts.join(" · ")
}

fn frame(ui: &Ui, rect: Rect, colour: Color32, strength: f32) {
    ui.painter().rect(
        rect,
        CONTROL_RADIUS,
        palette(ui).tint(colour, strength),
        (1.0, colour),
        StrokeKind::Inside,
    );
}

/// With an empty first line, the second stands in the middle.
fn two_lines(ui: &Ui, rect: Rect, (first, font): (&str, egui::FontId), second: &str) {
    let painter = ui.painter();
    let palette = palette(ui);
    let width = rect.width() - 20.0;
    let apart = if first.is_empty() { 0.0 } else { 8.0 };
    for (text, font, colour, by) in
        [(first, font, palette.text, -apart), (second, fonts::text(11.5), palette.muted, apart)]
    {
        let font = paint::fitted(painter, text, font, width, 8.0);
        paint::label(
            painter,
            rect.left_center() + vec2(10.0, by),
            Align2::LEFT_CENTER,
            text,
            font,
            colour,
            width,
        );
    }
}
