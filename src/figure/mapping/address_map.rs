//! The buffers along the address space, to scale, with long gaps folded; and a table of what each costs.

use egui::{Align2, Rangef, Rect, Stroke, StrokeKind, Ui, pos2, vec2};

use super::Places;
use super::table::{self, TITLES_HEIGHT, Table};
use crate::figure::theme::{GAP, palette};
use crate::figure::{fonts, paint};
use crate::labs::mapping::Buffer;
use crate::memory::size::bytes;
use crate::report::mapping::{MappingReport, words};

const FOLD_WIDTH: f32 = 26.0;
/// A buffer is drawn at least this wide, whatever the scale.
const LEAST_WIDTH: f32 = 2.0;
/// A close-up holds neighbours whose sizes and gaps are within this factor of its smallest buffer.
const CLOSE_UP_FACTOR: u64 = 128;
const LEAST_ROW_HEIGHT: f32 = 17.0;

pub fn draw(ui: &Ui, room: Rect, report: &MappingReport, places: &mut Places) {
    let all = report.by_address();
    let selected = report.seen.settings.selected;
    let focus = all.iter().position(|buffer| Some(buffer.spec.id) == selected);
    let on_strip = super::window(&all, focus, (room.width() / (FOLD_WIDTH + 6.0)) as usize);
    let close_up = close_up(on_strip, selected);
    let strips = if close_up.is_empty() { 1.0 } else { 2.0 };
    let table_height = TITLES_HEIGHT + 24.0 + 30.0 * all.len() as f32;
    let strip_height =
        ((room.height() - table_height) / strips - GAP).max(room.height() * 0.25).clamp(96.0, 190.0);

    let mut rest = room;
    for (buffers, title) in [(on_strip, "Rising addresses, to scale"), (close_up, "The smallest, closer")] {
        if !buffers.is_empty() {
            let card = rest.with_max_y(rest.min.y + strip_height);
            rest.min.y = card.max.y + GAP;
            strip(ui, card, title, buffers, selected, places);
        }
    }
    let most = (rest.height() - TITLES_HEIGHT - 24.0) / LEAST_ROW_HEIGHT;
    if most >= 1.0 {
        costs(ui, rest, super::window(&all, focus, most as usize), &all, selected, places);
    }
}

/// The run around the smallest buffer, if the whole map's scale hides it.
fn close_up<'a>(buffers: &'a [&'a Buffer], selected: Option<u32>) -> &'a [&'a Buffer] {
    let size = |buffer: &&Buffer| buffer.spec.bytes;
    let Some(smallest) = buffers.iter().min_by_key(|buffer| (size(buffer), Some(buffer.spec.id) != selected))
    else {
        return &[];
    };
    let limit = size(smallest).max(512).saturating_mul(CLOSE_UP_FACTOR);
    let mut runs = buffers.chunk_by(|a, b| size(a).max(size(b)).max(words::gap_bytes(a, b)) <= limit);
    let run = runs.find(|run| run.iter().any(|buffer| buffer.spec.id == smallest.spec.id));
    run.filter(|_| buffers.iter().any(|buffer| size(buffer) > limit)).unwrap_or_default()
}

fn strip(ui: &Ui, card: Rect, title: &str, buffers: &[&Buffer], selected: Option<u32>, places: &mut Places) {
    let painter = ui.painter();
    let palette = palette(ui);
    let inside = paint::card(ui, card, title, palette.faint);
    let bar = inside.with_max_y(inside.max.y - 16.0);
    let largest = buffers.iter().map(|buffer| buffer.spec.bytes).max().unwrap_or(0);
    let is_folded = |gap: u64| gap > largest.max(512).saturating_mul(2);
    let gaps: Vec<_> = buffers.windows(2).map(|pair| words::gap_bytes(pair[0], pair[1])).collect();
    let folds = gaps.iter().filter(|&&gap| is_folded(gap)).count() as f32;
    let to_scale = buffers
        .iter()
        .map(|buffer| buffer.spec.bytes)
        .chain(gaps.iter().copied().filter(|&gap| !is_folded(gap)));
    let width = (bar.width() - folds * FOLD_WIDTH - buffers.len() as f32 * LEAST_WIDTH).max(1.0);
    let points_per_byte = width / to_scale.map(|bytes| bytes as f32).sum::<f32>().max(1.0);
    scale_bar(ui, pos2(inside.max.x, card.min.y + 20.0), points_per_byte);

    painter.rect_filled(bar, 3, palette.untouched);
    let mut left = bar.min.x;
    let mut labelled_to = f32::MIN;
    for (index, buffer) in buffers.iter().enumerate() {
        let width = (buffer.spec.bytes as f32 * points_per_byte).max(LEAST_WIDTH);
        let rect = bar.with_min_x(left).with_max_x(left + width);
        block(ui, rect, buffer, Some(buffer.spec.id) == selected);
        places.buffers.push((buffer.spec.id, rect));
        let address = buffer.base.to_string();
        let label_width = paint::text_width(painter, &address, fonts::mono(10.5));
        if left > labelled_to && left + label_width + 3.0 < card.max.x {
            painter.vline(left + 0.5, bar.max.y..=bar.max.y + 14.0, (1.0, palette.faint));
            painter.text(
                pos2(left + 4.0, bar.max.y + 3.0),
                Align2::LEFT_TOP,
                address,
                fonts::mono(10.5),
                palette.faint,
            );
            labelled_to = left + label_width + 12.0;
        }
        let gap = gaps.get(index).copied().unwrap_or(0);
        left = rect.max.x + if is_folded(gap) { FOLD_WIDTH } else { gap as f32 * points_per_byte };
        let between = bar.with_min_x(rect.max.x).with_max_x(left);
        if is_folded(gap) {
            fold(ui, between);
        } else if between.width() > 46.0 {
            paint::label(
                painter,
                between.center(),
                Align2::CENTER_CENTER,
                &bytes(gap),
                fonts::mono(10.5),
                palette.faint,
                between.width(),
            );
        }
    }
}

fn block(ui: &Ui, rect: Rect, buffer: &Buffer, is_selected: bool) {
    let painter = ui.painter();
    let palette = palette(ui);
    let spec = &buffer.spec;
    let colour = palette.memory(buffer.kind());
    let at = |offset: u64| rect.lerp_inside([(offset as f32 / spec.bytes.max(1) as f32).min(1.0), 0.0]).x;
    painter.rect_filled(rect, 2, palette.tint(palette.pageable, 0.35));
    painter.rect_filled(
        rect.with_min_x(at(spec.span().start)).with_max_x(at(spec.span().end)),
        2,
        palette.tint(colour, 0.35),
    );
    painter.rect_stroke(rect, 2, (if is_selected { 2.5 } else { 1.0 }, colour), StrokeKind::Inside);
    let name = spec.name();
    let texts = [
        format!("{name} · {} · {}", buffer.kind().name(), bytes(spec.bytes)),
        format!("{name} · {}", bytes(spec.bytes)),
        name,
    ];
    let fits = |text: &&String| paint::text_width(painter, text, fonts::strong(12.0)) + 4.0 < rect.width();
    if let Some(text) = texts.iter().find(fits) {
        painter.text(rect.center(), Align2::CENTER_CENTER, text, fonts::strong(12.0), palette.text);
    }
}

/// Two torn edges, where addresses are left out.
fn fold(ui: &Ui, rect: Rect) {
    const TEETH: usize = 6;
    ui.painter().rect_filled(rect, 0, palette(ui).card);
    for x in [rect.center().x - 3.5, rect.center().x + 3.5] {
        let corner = |tooth: usize| {
            pos2(
                x + if tooth.is_multiple_of(2) { -2.5 } else { 2.5 },
                rect.lerp_inside([0.0, tooth as f32 / TEETH as f32]).y,
            )
        };
        ui.painter().line((0..=TEETH).map(corner).collect(), Stroke::new(1.2, palette(ui).faint));
    }
}

fn scale_bar(ui: &Ui, right: egui::Pos2, points_per_byte: f32) {
    let painter = ui.painter();
    let colour = palette(ui).muted;
    let span_bytes = 1_u64 << ((90.0 / points_per_byte).log2().floor() as u32).min(63);
    let line = Rangef::new(right.x - (span_bytes as f32 * points_per_byte).min(400.0), right.x);
    painter.hline(line, right.y, (1.0, colour));
    for x in [line.min, line.max] {
        painter.vline(x, Rangef::point(right.y).expand(3.0), (1.0, colour));
    }
    painter.text(
        pos2(line.min - 6.0, right.y),
        Align2::RIGHT_CENTER,
        bytes(span_bytes),
        fonts::mono(11.0),
        colour,
    );
}

fn costs(
    ui: &Ui,
    card: Rect,
    shown: &[&Buffer],
    all: &[&Buffer],
    selected: Option<u32>,
    places: &mut Places,
) {
    let palette = palette(ui);
    let part = format!("Buffer ({} of {} shown)", shown.len(), all.len());
    let first = if shown.len() < all.len() { &part } else { "Buffer" };
    let columns = [
        (first, 2.4),
        ("Address", 1.4),
        ("Size", 1.0),
        ("Gap to the next", 1.1),
        ("Cost in GPU memory", 2.1),
    ];
    let table = Table::new(ui, paint::card(ui, card, "", palette.faint), &columns, shown.len());
    let dearest = all.iter().filter_map(|buffer| buffer.cost_bytes).max().unwrap_or(0).max(1);
    for (row, buffer) in shown.iter().enumerate() {
        let spec = &buffer.spec;
        let colour = palette.memory(buffer.kind());
        if Some(spec.id) == selected {
            ui.painter().rect_filled(table.row(row).expand2(vec2(6.0, 0.0)), 4, palette.raised);
        }
        places.buffers.push((spec.id, table.row(row)));
        let cost_cell = table.cell(row, 4);
        let track = Rect::from_x_y_ranges(
            cost_cell.min.x + 70.0..=cost_cell.max.x,
            Rangef::point(cost_cell.center().y).expand(4.0),
        );
        let share = buffer.cost_bytes.unwrap_or(0) as f32 / dearest as f32;
        ui.painter().rect_filled(track.with_max_x(track.lerp_inside([share, 0.0]).x), 2, colour);
        let name = super::full_name(ui, spec, table.cell(row, 0).width());
        table::write(ui, table.cell(row, 0), &name, fonts::strong(12.5), colour);
        let next = all.iter().find(|other| other.base > buffer.base);
        let gap =
            next.map_or_else(|| words::NOTHING.to_owned(), |next| bytes(words::gap_bytes(buffer, next)));
        for (column, text) in
            (1..).zip([buffer.base.to_string(), bytes(spec.bytes), gap, words::cost(buffer)])
        {
            table::write(ui, table.cell(row, column), &text, fonts::mono(12.0), palette.text);
        }
    }
}
