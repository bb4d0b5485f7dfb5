//! A buffer's bytes at a glance: what is written, what is padding, and where a finding lies.

use egui::{Align2, Color32, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};

use super::Easel;
use super::blocks::Block;
use super::parts::dashed_outline;
use crate::figure::paint::{self, Swatch};
use crate::figure::program::{buffer_colour, severity_colour};
use crate::figure::theme::Palette;
use crate::figure::{canvas, fonts};
use crate::program::{Buffer, Cell, Field, Preview};

const MOST_CELLS: usize = 4096;

pub fn rows(preview: &Preview) -> usize {
    preview.cells.len() / preview.columns.max(1) as usize
}

/// Where the byte at `offset` lies in a picture of its buffer: the middle of its row, at its left edge.
pub fn place(rect: Rect, buffer: &Buffer, preview: &Preview, offset: u64) -> Pos2 {
    let row_bytes = preview.row_bytes.max(1);
    let all_rows = buffer.bytes.div_ceil(row_bytes).max(1);
    let shown_rows = rows(preview).max(1) as f32;
    let row =
        ((offset / row_bytes) as f32 / all_rows as f32 * shown_rows + 0.001).floor().min(shown_rows - 1.0);
    rect.lerp_inside(vec2((offset % row_bytes) as f32 / row_bytes as f32, (row + 0.5) / shown_rows))
}

fn written_colour(palette: &Palette, kind: Color32, mean: u8) -> Color32 {
    palette.tint(kind, 0.6 + 0.3 * f32::from(mean) / 255.0)
}

fn padding_lines(palette: &Palette) -> Color32 {
    palette.faint.gamma_multiply(0.8)
}

/// The share of a cell, from 0 to 255, that nothing wrote.
fn unwritten(cell: Cell) -> u8 {
    // Each share was rounded down, so two that fill the cell may leave one over.
    let rest = u8::MAX.saturating_sub(cell.written).saturating_sub(cell.not_computed);
    if rest == 1 && cell.written > 0 && cell.not_computed > 0 { 0 } else { rest }
}

/// Divides a cell among its written, uncomputed and unwritten bytes. Each of them gets a visible part.
fn draw_cell(easel: &Easel<'_>, rect: Rect, cell: Cell, kind: Color32) {
    const LEAST_SHARE: u8 = 48;
    let palette = easel.palette;
    let written = if cell.tainted > 0 { palette.hatch } else { written_colour(palette, kind, cell.mean) };
    let parts = [
        (cell.written, written),
        (cell.not_computed, canvas::unknown_colour(palette)),
        (unwritten(cell), palette.untouched),
    ];
    let parts = parts.into_iter().filter(|&(share, _)| share > 0);
    let parts = parts.map(|(share, colour)| (f32::from(share.max(LEAST_SHARE)), colour));
    let whole: f32 = parts.clone().map(|(share, _)| share).sum();
    let mut left = rect.min.x;
    for (share, colour) in parts {
        let right = left + rect.width() * share / whole;
        easel.painter.rect_filled(rect.with_min_x(left).with_max_x(right), 0, colour);
        left = right;
    }
}

pub fn draw(easel: &Easel<'_>, rect: Rect, buffer: &Buffer) {
    let Easel { painter, palette, .. } = *easel;
    let kind = buffer_colour(palette, buffer);
    if buffer.freed_on_line.is_some() {
        return dashed_outline(easel, rect, palette.faint);
    }
    let Some(preview) = easel.report.moment.preview(buffer.id).filter(|preview| rows(preview) > 0) else {
        painter.rect_stroke(rect, 2, (1.0, kind), StrokeKind::Inside);
        return;
    };
    painter.rect_filled(rect.expand(1.0), 2, palette.card);
    draw_cells(easel, rect, buffer, preview, kind);
    if let Some(rows) = buffer.rows.filter(|rows| rows.row_bytes < rows.pitch_bytes) {
        let padding =
            rect.with_min_x(egui::lerp(rect.x_range(), rows.row_bytes as f32 / rows.pitch_bytes as f32));
        paint::hatch(painter, padding, padding_lines(palette));
        painter.vline(padding.min.x, rect.y_range(), (1.0, palette.faint));
    }
    if let Some((finding, span)) =
        easel.finding_in(buffer.id).and_then(|finding| Some((finding, finding.bytes?)))
    {
        let offsets = span.clamped(buffer.bytes);
        let alarm = severity_colour(palette, finding.severity);
        let [first, last] = [offsets.start, offsets.end]
            .map(|offset| offset.saturating_sub(u64::from(offset > offsets.start)));
        let [from, to] = [first, last].map(|offset| place(rect, buffer, preview, offset));
        let across = if to.y > from.y { rect.x_range() } else { (from.x..=to.x.max(from.x + 3.0)).into() };
        let marked = Rect::from_x_y_ranges(across, from.y..=to.y)
            .expand2(vec2(1.0, rect.height() / rows(preview) as f32 / 2.0));
        if offsets.end - offsets.start < buffer.bytes {
            canvas::outline(painter, marked, alarm, palette);
        }
        if span.offset.saturating_add_unsigned(span.bytes) > buffer.bytes as i64 {
            let tip = egui::pos2(rect.max.x + 16.0, to.y);
            painter.line_segment([egui::pos2(rect.max.x, to.y), tip], (2.0, alarm));
            paint::arrowhead(painter, tip, Vec2::X, Stroke::new(2.0, alarm));
        }
    }
}

/// The cells that hold some of the buffer: the last row may be short.
fn cells<'a>(buffer: &Buffer, preview: &'a Preview) -> &'a [Cell] {
    let row_bytes = preview.row_bytes.max(1);
    let is_one_to_one = buffer.bytes.div_ceil(row_bytes) == rows(preview) as u64;
    let filled = buffer.bytes.saturating_mul(preview.columns.into()).div_ceil(row_bytes);
    &preview.cells
        [..preview.cells.len().min(MOST_CELLS).min(if is_one_to_one { filled as usize } else { MOST_CELLS })]
}

fn draw_cells(easel: &Easel<'_>, rect: Rect, buffer: &Buffer, preview: &Preview, kind: Color32) {
    let columns = preview.columns.max(1) as usize;
    let size = rect.size() / vec2(columns as f32, rows(preview) as f32);
    let gap = vec2(f32::from(size.x >= 6.0), f32::from(size.y >= 5.0));
    let cell_bytes = buffer.cell_type().bytes();
    let has_fields = preview.row_bytes == cell_bytes * columns as u64 && buffer.rows.is_none();
    for (index, &cell) in cells(buffer, preview).iter().enumerate() {
        let corner = rect.min + size * vec2((index % columns) as f32, (index / columns) as f32);
        let area = Rect::from_min_size(corner, size - gap);
        draw_cell(easel, area, cell, kind);
        let offset = index as u64 * cell_bytes;
        if let Some(field) = buffer.field_at(offset).filter(|_| has_fields) {
            let within = offset % buffer.element_bytes;
            mark_field(easel, area, &buffer.fields[field], within, cell);
        }
    }
}

/// Names a field in its first cell, and draws the border between structs. `within` is the cell's offset in one.
fn mark_field(easel: &Easel<'_>, rect: Rect, field: &Field, within: u64, cell: Cell) {
    let Easel { painter, palette, .. } = *easel;
    if within == 0 && rect.size().min_elem() >= 6.0 {
        painter.vline(rect.min.x - 0.5, rect.y_range(), (1.0, palette.muted));
    }
    let font = fonts::mono((rect.height() - 1.0).floor().min(10.0));
    let name = field.name.rsplit('.').next().unwrap_or_default();
    if within == field.offset
        && font.size >= 7.0
        && paint::text_width(painter, name, font.clone()) + 2.0 <= rect.width()
    {
        let ink = if cell.written > 0 { palette.page } else { palette.faint };
        paint::label(painter, rect.center(), Align2::CENTER_CENTER, name, font, ink, rect.width());
    }
}

/// The entries for what occurs in these boxes.
pub fn legend(easel: &Easel<'_>, blocks: &[Block<'_>]) -> Vec<(Swatch, &'static str)> {
    let palette = easel.palette;
    let moment = &easel.report.moment;
    let buffers =
        || blocks.iter().flat_map(|block| &block.members).filter(|buffer| buffer.freed_on_line.is_none());
    let cells =
        |buffer: &Buffer| moment.preview(buffer.id).map_or(&[][..], |preview| cells(buffer, preview)).iter();
    let occurs = |is_so: fn(&Cell) -> bool| buffers().any(|buffer| cells(buffer).any(is_so));
    let is_padded = buffers().any(|buffer| buffer.rows.is_some_and(|rows| rows.row_bytes < rows.pitch_bytes));
    let padding = Swatch::Hatched { fill: palette.untouched, lines: padding_lines(palette) };
    let others = [
        (occurs(|&cell| unwritten(cell) > 0), Swatch::Solid(palette.untouched), "unwritten"),
        (
            occurs(|cell| cell.not_computed > 0),
            Swatch::Solid(canvas::unknown_colour(palette)),
            "not computed",
        ),
        (occurs(|cell| cell.tainted > 0), Swatch::Solid(palette.hatch), "from unwritten"),
        (is_padded, padding, "padding"),
    ];
    let written = buffers().flat_map(|buffer| {
        let written = cells(buffer).filter(|cell| cell.written > 0 && cell.tainted == 0);
        written.map(move |cell| (buffer_colour(palette, buffer), cell.mean))
    });
    let written = written_swatches(palette, written).into_iter().map(|swatch| (swatch, "written"));
    written
        .chain(others.into_iter().filter(|(occurs, ..)| *occurs).map(|(_, swatch, words)| (swatch, words)))
        .collect()
}

/// The faintest and the strongest shade of each kind of memory, from the kind and the mean of each cell.
fn written_swatches(palette: &Palette, cells: impl Iterator<Item = (Color32, u8)>) -> Vec<Swatch> {
    let mut kinds: Vec<(Color32, [u8; 2])> = Vec::new();
    for (kind, mean) in cells {
        match kinds.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, ends)) => *ends = [ends[0].min(mean), ends[1].max(mean)],
            None => kinds.push((kind, [mean; 2])),
        }
    }
    let swatch = |kinds: &[(Color32, [u8; 2])]| {
        Swatch::Shades(std::array::from_fn(|band| {
            let (kind, ends) = kinds[band * kinds.len() / 4];
            written_colour(palette, kind, ends[band * kinds.len() / 2 % 2])
        }))
    };
    kinds.chunks(4).map(swatch).collect()
}
