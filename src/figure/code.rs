//! CUDA lines for an audience. None is cut: they shrink, go into columns and wrap until they fit.

use std::sync::Arc;

use egui::{Align2, Galley, Rect, Ui, Vec2, vec2};

use super::program::listing;
use super::theme::{CARD_RADIUS, GAP, palette};
use super::{fonts, paint};
use crate::memory::size::counted;
use crate::report::CudaLines;

const MARGIN: Vec2 = vec2(14.0, 9.0);
const COLUMN_GAP: f32 = 20.0;
const TYPE_SIZES: [f32; 8] = [15.0, 14.0, 13.0, 12.0, 11.0, 10.0, 9.0, 8.0];
/// Below this size, wrapping a line is better than shrinking it further.
const SMALLEST_UNWRAPPED: f32 = 11.0;
/// A character's width and a row's height, in type sizes.
const CELL: Vec2 = vec2(0.6, 1.42);
/// The share of the room that an excerpt may take from the picture.
const EXCERPT_SHARE: f32 = 0.36;
/// No page could show more.
const MOST_LINES: usize = 400;
const MOST_ROWS_OF_A_LINE: usize = 20;

#[derive(Clone, Copy)]
struct Setting {
    type_size: f32,
    columns: usize,
    column_width: f32,
    /// The room for the lines' numbers.
    gutter: f32,
}

impl Setting {
    /// The largest type, in the fewest columns, that fits `room`.
    fn fitting(lines: &[&str], room: Vec2, is_numbered: bool) -> Self {
        let setting = |type_size: f32, columns: usize| Self {
            type_size,
            columns,
            column_width: (room.x + COLUMN_GAP) / columns as f32 - COLUMN_GAP,
            gutter: if is_numbered { 4.0 * CELL.x * type_size } else { 0.0 },
        };
        let sizes = if is_numbered { &TYPE_SIZES[..] } else { &TYPE_SIZES[2..] };
        let all = sizes.iter().flat_map(|&size| (1..=3).map(move |columns| setting(size, columns)));
        let fitting = all.filter(|own| own.height(lines) <= room.y);
        // A long program may wrap a few of its lines, for the sake of larger type.
        let most_rows = lines.len() + if is_numbered { lines.len() / 4 } else { 0 };
        let is_tidy = |own: &Self| own.type_size >= SMALLEST_UNWRAPPED && own.rows(lines) <= most_rows;
        let best = fitting.clone().find(is_tidy).or_else(|| fitting.clone().next());
        best.unwrap_or_else(|| setting(TYPE_SIZES[TYPE_SIZES.len() - 1], if is_numbered { 3 } else { 1 }))
    }

    fn text_width(self) -> f32 {
        (self.column_width - self.gutter).max(1.0)
    }

    fn row_height(self) -> f32 {
        self.type_size * CELL.y
    }

    fn rows(self, lines: &[&str]) -> usize {
        let characters = (self.text_width() / (CELL.x * self.type_size)) as usize;
        lines.iter().map(|line| listing::rows_needed(line, characters)).sum()
    }

    fn height(self, lines: &[&str]) -> f32 {
        let rows = self.rows(lines);
        // A wrapped line is not parted between columns.
        let spare = usize::from(self.columns > 1 && rows > lines.len());
        (rows.div_ceil(self.columns) + spare) as f32 * self.row_height()
    }
}

/// Paints a card along the bottom of `room`, or all over it for a whole program. Gives the height to keep clear.
pub fn draw(ui: &Ui, room: Rect, code: &CudaLines) -> f32 {
    let is_program = code.program_name.is_some();
    let lines: Vec<&str> = code.text.lines().take(MOST_LINES).collect();
    let most_height = room.height() * if is_program { 1.0 } else { EXCERPT_SHARE };
    let setting = Setting::fitting(&lines, vec2(room.width(), most_height) - 2.0 * MARGIN, is_program);
    let needed = setting.height(&lines);
    let height = if is_program { room.height() } else { (needed + 2.0 * MARGIN.y).min(room.height()) };
    let card = room.with_min_y(room.max.y - height);
    ui.painter().rect_filled(card, CARD_RADIUS, palette(ui).card);
    paint::announce(ui, card, &lines.join("\n"));

    let inside = card.shrink2(MARGIN);
    let column_height = needed.min(inside.height()) + 0.5;
    let mut column = 0;
    let mut top = 0.0;
    for (index, line) in lines.iter().enumerate() {
        let words = listing::set_line(ui, line, setting.type_size, setting.text_width(), MOST_ROWS_OF_A_LINE);
        let line_height = words.rows.len().max(1) as f32 * setting.row_height();
        if top + line_height > column_height {
            column += 1;
            top = 0.0;
        }
        if column == setting.columns {
            let rest = counted((code.text.lines().count() - index) as u64, "more line");
            let corner = card.right_bottom() - vec2(MARGIN.x, 0.0);
            let font = fonts::text(9.0);
            ui.painter().text(corner, Align2::RIGHT_BOTTOM, format!("and {rest}"), font, palette(ui).warning);
            break;
        }
        let corner = inside.min + vec2(column as f32 * (setting.column_width + COLUMN_GAP), top);
        let row = Rect::from_min_size(corner, vec2(setting.column_width, line_height));
        if code.mistake.is_some_and(|mistake| line.contains(mistake)) {
            let colour = palette(ui).tint(palette(ui).mistake, 0.2);
            ui.painter().rect_filled(row.expand2(vec2(6.0, 0.0)), 4, colour);
        }
        paint_line(ui, row, setting, is_program.then_some(index + 1), words);
        top += line_height;
    }
    height + GAP
}

fn paint_line(ui: &Ui, row: Rect, setting: Setting, number: Option<usize>, words: Arc<Galley>) {
    let corner = row.min + vec2(setting.gutter, 0.05 * setting.type_size);
    if let Some(number) = number {
        let end = corner - vec2(CELL.x * setting.type_size, 0.0);
        ui.painter().text(end, Align2::RIGHT_TOP, number, fonts::mono(setting.type_size), palette(ui).faint);
    }
    ui.painter().galley(corner, words, palette(ui).text);
}
