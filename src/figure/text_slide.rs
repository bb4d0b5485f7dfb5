//! A slide of words: a title with points, or a title page.

use std::sync::Arc;

use egui::{Galley, Pos2, Rect, Ui, Vec2, pos2, vec2};

use super::program::syntax;
use super::theme::{CARD_RADIUS, palette};
use super::{Figure, fonts, page, paint};
use crate::report::{TextLine, TextSlide};

/// The sizes below suit this much room, and grow or shrink with it.
const USUAL_ROOM: Vec2 = vec2(908.0, 478.0);
/// The text takes the first of these that lets all of it fit.
const TYPE_SIZES: [f32; 12] = [26.0, 25.0, 24.0, 23.0, 22.0, 21.0, 20.0, 18.0, 16.0, 14.0, 12.0, 9.0];
/// Down to this size, the text shrinks rather than wrap badly.
const SMALLEST_FOR_TIDINESS: f32 = 20.0;
/// No slide could show more.
const MOST_LINES: usize = 60;
const LONGEST_LINE_CHARS: usize = 1000;

impl Figure for TextSlide {
    fn draw(&self, ui: &mut Ui) {
        let whole = paint::claim(ui);
        let scale = ((whole.size() / USUAL_ROOM).min_elem() * 10.0).round().clamp(5.0, 20.0) / 10.0;
        let room = whole.shrink2(vec2(24.0, 12.0) * scale);
        let lines: Vec<_> = self.lines().take(MOST_LINES).collect();
        let is_plain = |line: &TextLine<'_>| matches!(line, TextLine::Prose(words) if words.len() <= 100);
        if lines.len() <= 2 && lines.iter().all(is_plain) {
            title_page(ui, room, &lines, scale);
        } else {
            points(ui, room, &lines, scale);
        }
        paint::announce(ui, room, &format!("{}\n{}", page::own_title(ui), self.text));
    }
}

fn title(ui: &Ui, size: f32, width: f32) -> Arc<Galley> {
    let mut job = paint::prose(page::own_title(ui), &fonts::strong(size), palette(ui).text, width);
    job.wrap.max_rows = 3;
    paint::lay_out(ui.painter(), job)
}

fn rule(ui: &Ui, corner: Pos2, scale: f32) {
    ui.painter().rect_filled(Rect::from_min_size(corner, vec2(56.0, 4.0) * scale), 2, palette(ui).accent);
}

fn title_page(ui: &Ui, room: Rect, lines: &[TextLine<'_>], scale: f32) {
    let title = title(ui, 44.0 * scale, room.width());
    let top = room.min.y + room.height() * 0.46 - title.size().y;
    let under_title = top.max(room.min.y) + title.size().y + 16.0 * scale;
    ui.painter().galley(pos2(room.min.x, top.max(room.min.y)), title, palette(ui).text);
    rule(ui, pos2(room.min.x, under_title), scale);
    let rest = room.with_min_y(under_title + 26.0 * scale);
    let rows = set(ui, lines, 20.0 * scale, rest.width(), palette(ui).muted);
    paint_rows(ui, rest, &rows, 20.0 * scale);
}

fn points(ui: &Ui, room: Rect, lines: &[TextLine<'_>], scale: f32) {
    let mut rest = room;
    if !page::own_title(ui).is_empty() {
        let title = title(ui, 32.0 * scale, room.width());
        let under_title = room.min.y + title.size().y + 10.0 * scale;
        ui.painter().galley(room.min, title, palette(ui).text);
        rule(ui, pos2(room.min.x, under_title), scale);
        rest.min.y = under_title + 36.0 * scale;
    }
    for size in TYPE_SIZES {
        let rows = set(ui, lines, size * scale, rest.width(), palette(ui).text);
        let is_last = size <= TYPE_SIZES[TYPE_SIZES.len() - 1];
        let fits = rows.last().is_none_or(|row| row.bottom() <= rest.height());
        let is_tidy = size <= SMALLEST_FOR_TIDINESS || !rows.iter().any(Row::wraps_badly);
        if is_last || (fits && is_tidy) {
            return paint_rows(ui, rest, &rows, size * scale);
        }
    }
}

struct Row<'a> {
    line: TextLine<'a>,
    /// From the top left of the text.
    offset: Vec2,
    words: Arc<Galley>,
}

impl Row<'_> {
    fn bottom(&self) -> f32 {
        self.offset.y + self.words.size().y
    }

    /// Code that wraps at all, or prose that leaves one word on its last row.
    fn wraps_badly(&self) -> bool {
        matches!(&self.words.rows[..], [_, .., last] if self.is_code() || !last.text().trim().contains(' '))
    }

    fn is_code(&self) -> bool {
        matches!(self.line, TextLine::Code(_))
    }
}

fn set<'a>(ui: &Ui, lines: &[TextLine<'a>], size: f32, width: f32, colour: egui::Color32) -> Vec<Row<'a>> {
    let mut rows: Vec<Row<'a>> = Vec::new();
    let mut blank = 0.0;
    for &line in lines {
        let (words, indent) = match line {
            TextLine::Blank => {
                blank = 0.5 * size;
                continue;
            }
            TextLine::Prose(words) => (words, 0.0),
            TextLine::Bullet(words) => (words, 1.1 * size),
            TextLine::Code(words) => (words, 0.8 * size),
        };
        let words: String = words.chars().take(LONGEST_LINE_CHARS).collect();
        let is_code = matches!(line, TextLine::Code(_));
        let mut job = if is_code {
            syntax::highlighted(&words, (0.8 * size).round(), None, palette(ui))
        } else {
            paint::prose(&words, &fonts::text(size), colour, width)
        };
        job.wrap.max_width = (width - 2.0 * indent).max(1.0);
        let top = rows.last().map_or(0.0, |above| {
            let gap = match (above.is_code(), is_code) {
                (true, true) => 0.2,
                (false, false) => 0.85,
                _ => 1.3,
            };
            above.bottom() + gap * size + blank
        });
        blank = 0.0;
        rows.push(Row { line, offset: vec2(indent, top), words: paint::lay_out(ui.painter(), job) });
    }
    rows
}

fn paint_rows(ui: &Ui, room: Rect, rows: &[Row<'_>], size: f32) {
    let palette = palette(ui);
    let painter = ui.painter();
    let (shown, left_out) = rows.split_at(rows.partition_point(|row| row.bottom() <= room.height()));
    for block in
        shown.chunk_by(|one, next| one.is_code() == next.is_code()).filter(|block| block[0].is_code())
    {
        let down = room.min.y + block[0].offset.y..=room.min.y + block[block.len() - 1].bottom();
        let card = Rect::from_x_y_ranges(room.x_range(), down).expand2(vec2(0.0, 0.5 * size));
        painter.rect_filled(card, CARD_RADIUS, palette.card);
    }
    for row in shown {
        let corner = room.min + row.offset;
        if matches!(row.line, TextLine::Bullet(_)) {
            painter.circle_filled(corner + vec2(-0.85, 0.62) * size, 0.16 * size, palette.accent);
        }
        painter.galley(corner, row.words.clone(), palette.text);
    }
    if !left_out.is_empty() {
        let words = "The rest of the text does not fit";
        painter.text(room.left_bottom(), egui::Align2::LEFT_TOP, words, fonts::text(10.0), palette.warning);
    }
}
