//! A slide of words: a title with points, or a title page.

use std::sync::Arc;

use egui::{Galley, Pos2, Rect, Ui, Vec2, vec2};
use unicode_width::UnicodeWidthStr;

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
        let title = page::own_title(ui);
        Setting::of(ui, title, self, whole).paint(ui);
        paint::announce(ui, whole, &format!("{title}\n{}", self.text));
    }
}

/// A slide's words, laid out.
pub(super) struct Setting<'a> {
    title: Option<Title>,
    rows: Vec<Row<'a>>,
    /// For the rows.
    room: Rect,
    type_size: f32,
    /// It has more lines, or a longer line, than is ever laid out.
    is_abridged: bool,
}

struct Title {
    words: Arc<Galley>,
    corner: Pos2,
    /// The short bar under it.
    rule: Rect,
}

impl Title {
    fn new(words: Arc<Galley>, corner: Pos2, gap: f32, scale: f32) -> Self {
        let rule =
            Rect::from_min_size(corner + vec2(0.0, words.size().y + gap * scale), vec2(56.0, 4.0) * scale);
        Self { words, corner, rule }
    }
}

fn set_title(ui: &Ui, title: &str, size: f32, width: f32) -> Arc<Galley> {
    let mut job = paint::prose(title, &fonts::strong(size), palette(ui).text, width);
    job.wrap.max_rows = 3;
    paint::lay_out(ui.painter(), job)
}

impl<'a> Setting<'a> {
    pub fn of(ui: &Ui, title: &str, slide: &'a TextSlide, whole: Rect) -> Self {
        let scale = ((whole.size() / USUAL_ROOM).min_elem() * 10.0).round().clamp(5.0, 20.0) / 10.0;
        let room = whole.shrink2(vec2(24.0, 12.0) * scale);
        let lines: Vec<_> = slide.lines().take(MOST_LINES).collect();
        let is_plain = |line: &TextLine<'_>| matches!(line, TextLine::Prose(words) if words.len() <= 100);
        let setting = if lines.len() <= 2 && lines.iter().all(is_plain) {
            Self::title_page(ui, title, &lines, room, scale)
        } else {
            Self::points(ui, title, &lines, room, scale)
        };
        let has_long_line = slide.text.lines().any(|line| line.trim().width() > LONGEST_LINE_CHARS);
        Self { is_abridged: has_long_line || slide.lines().count() > MOST_LINES, ..setting }
    }

    fn title_page(ui: &Ui, title: &str, lines: &[TextLine<'a>], room: Rect, scale: f32) -> Self {
        let words = set_title(ui, title, 44.0 * scale, room.width());
        let top = (room.height() * 0.46 - words.size().y).max(0.0);
        let title = Title::new(words, room.min + vec2(0.0, top), 16.0, scale);
        let room = room.with_min_y(title.rule.min.y + 26.0 * scale);
        let type_size = 20.0 * scale;
        let rows = set(ui, lines, type_size, room.width(), palette(ui).muted);
        Self { title: Some(title), rows, room, type_size, is_abridged: false }
    }

    fn points(ui: &Ui, title: &str, lines: &[TextLine<'a>], room: Rect, scale: f32) -> Self {
        let title = (!title.is_empty())
            .then(|| Title::new(set_title(ui, title, 32.0 * scale, room.width()), room.min, 10.0, scale));
        let room = title.as_ref().map_or(room, |title| room.with_min_y(title.rule.min.y + 36.0 * scale));
        let mut setting = Self { title, rows: Vec::new(), room, type_size: 0.0, is_abridged: false };
        for size in TYPE_SIZES {
            setting.type_size = size * scale;
            setting.rows = set(ui, lines, setting.type_size, room.width(), palette(ui).text);
            let is_tidy = size <= SMALLEST_FOR_TIDINESS || !setting.rows.iter().any(Row::wraps_badly);
            if is_tidy && !setting.is_text_cut() {
                break;
            }
        }
        setting
    }

    pub fn is_title_cut(&self) -> bool {
        self.title.as_ref().is_some_and(|title| title.words.elided)
    }

    pub fn is_text_cut(&self) -> bool {
        self.is_abridged || self.shown_rows().len() < self.rows.len()
    }

    fn shown_rows(&self) -> &[Row<'a>] {
        &self.rows[..self.rows.partition_point(|row| row.bottom() <= self.room.height())]
    }

    fn paint(&self, ui: &Ui) {
        let palette = palette(ui);
        let painter = ui.painter();
        if let Some(Title { words, corner, rule }) = &self.title {
            painter.galley(*corner, words.clone(), palette.text);
            painter.rect_filled(*rule, 2, palette.accent);
        }
        paint_rows(ui, self.room, self.shown_rows(), self.type_size);
        if self.is_text_cut() {
            let words = "The rest of the text does not fit";
            painter.text(
                self.room.left_bottom(),
                egui::Align2::LEFT_TOP,
                words,
                fonts::text(10.0),
                palette.warning,
            );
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

fn paint_rows(ui: &Ui, room: Rect, shown: &[Row<'_>], size: f32) {
    let palette = palette(ui);
    let painter = ui.painter();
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
}
