//! A wrong word: its cache line in the byte canvas, its 64 bits as written and as read, and its place among the others.

use egui::{Align2, Id, Rect, Ui, pos2, vec2};

use crate::figure::canvas::{self, Canvas, Colouring, Drawn, Scale};
use crate::figure::device::wording::{Lettering, titled_card};
use crate::figure::hover::Hover;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::memtest::{Cause, Results, SURROUNDING_BYTES, WORD_BYTES, WrongWord};
use crate::memory::{ByteState, Cell, Contents, Element, Geometry, Marks, StoredBytes, size};
use crate::report::Viewpoint;

pub const LEAST_BITS_HEIGHT: f32 = 112.0;
pub const ROOMY_BITS_HEIGHT: f32 = 140.0;
/// The bytes get no larger in a higher card.
pub const FULL_BYTES_HEIGHT: f32 = 300.0;
const LIST_ROW_HEIGHT: f32 = 22.0;
const ROW_BYTES: u64 = 16;
/// Any larger, and the canvas would write each byte in decimal too.
const LARGEST: Scale = Scale { points_per_byte: 38.0, points_per_row: 27.0 };

/// One byte of the line as it was written, and as it was read if that is known.
fn byte_at(word: &WrongWord, offset: u64) -> (u8, Option<u8>) {
    let neighbour = word.line.get((offset / WORD_BYTES) as usize).copied().unwrap_or_default();
    let byte = |value: u64| value.to_le_bytes()[(offset % WORD_BYTES) as usize];
    (byte(neighbour.expected.0), neighbour.found.map(|found| byte(found.0)))
}

fn contents(word: &WrongWord) -> Option<Contents> {
    let geometry = Geometry::folded(Element::U8, SURROUNDING_BYTES, ROW_BYTES).ok()?;
    let bytes = (0..SURROUNDING_BYTES).map(|offset| byte_at(word, offset).1.unwrap_or(0)).collect();
    let stored = StoredBytes::new(bytes, |offset| match byte_at(word, offset as u64) {
        (_, None) => ByteState::Unknown,
        (written, Some(read)) if written == read => ByteState::Written,
        _ => ByteState::Wrong,
    });
    Some(Contents::whole(geometry, stored).tracked())
}

fn line_start(word: &WrongWord) -> u64 {
    word.offset / SURROUNDING_BYTES * SURROUNDING_BYTES
}

pub fn bytes(ui: &Ui, rect: Rect, word: &WrongWord, viewpoint: &Viewpoint) -> Option<(Drawn, Contents)> {
    let palette = palette(ui);
    let title = format!("The {SURROUNDING_BYTES} B from {:#x}, as read", line_start(word));
    let aside = format!("{}, round {}", word.pattern.label(), word.round);
    let inside = titled_card(ui, rect, &[&title], &[&aside, word.pattern.label()]);
    let contents = contents(word)?;
    let colour = |cell: &Cell<'_>| match cell.marks {
        marks if marks.any(Marks::WRONG) => palette.mistake,
        marks if marks.any(Marks::UNKNOWN) => canvas::unknown_colour(palette),
        _ => palette.tint(palette.device, 0.3),
    };
    let colouring = Colouring { key: Id::unique("wrong word"), colour: &colour, ringed: Marks::NONE };
    let canvas =
        Canvas { name: "Bytes around the wrong word", contents: &contents, viewpoint, colouring, beyond: "" };
    let room = inside.with_max_y(inside.max.y + 6.0).with_min_y(inside.min.y - 4.0);
    let drawn = canvas.draw_at(ui, room, LARGEST, |painter, projection| {
        let start = word.offset - line_start(word);
        for rect in projection.rects_of_run(&(start..start + WORD_BYTES), 5.0) {
            canvas::outline(painter, rect, palette.text, palette);
        }
    });
    Some((drawn, contents))
}

/// The byte at `offset` of the word's line.
pub fn describe_byte(word: &WrongWord, offset: u64) -> Hover {
    let (written, read) = byte_at(word, offset);
    let read = read.map_or_else(|| "not noted".to_owned(), |read| format!("{read:02x}  {read:08b}"));
    let title = format!("Offset {:#x}", line_start(word).saturating_add(offset));
    Hover::plain(title, format!("written {written:02x}  {written:08b}\nread    {read}"), [])
}

pub fn list_height(rows: usize) -> f32 {
    54.0 + rows as f32 * LIST_ROW_HEIGHT
}

/// As many of the wrong words as fit, with the open one marked.
pub fn list(ui: &Ui, rect: Rect, results: &Results, open: &WrongWord) {
    let palette = palette(ui);
    let rows = (((rect.height() - 48.0) / LIST_ROW_HEIGHT) as usize).min(results.words.len());
    let aside = format!("{rows} of {}", size::count(results.wrong_words));
    let inside = titled_card(ui, rect, &["Wrong words"], &[&aside]);
    let open_index = results.words.iter().position(|word| word.offset == open.offset).unwrap_or(0);
    let first = (open_index + 1).saturating_sub(rows);
    for (index, word) in results.words.iter().skip(first).take(rows).enumerate() {
        let top = inside.min.y + index as f32 * LIST_ROW_HEIGHT;
        let row = Rect::from_x_y_ranges(inside.x_range(), top..=top + LIST_ROW_HEIGHT);
        if word.offset == open.offset {
            ui.painter().rect_filled(row.expand2(vec2(6.0, 0.0)), 4, palette.raised);
        }
        let cause = match word.cause {
            Cause::Stuck => "stuck",
            Cause::Coupled => "coupled",
            Cause::Aliased => "aliased",
            Cause::NotReproduced => "not reproduced",
            Cause::NotExamined => "not examined",
        };
        let times = format!("wrong in {}", size::counted(word.times_wrong, "read"));
        let cells = [format!("{:#x}", word.offset), word.bits_text(), cause.to_owned(), times];
        for (column, cell) in cells.iter().enumerate() {
            let font = if column == 0 { fonts::mono(12.0) } else { fonts::text(12.5) };
            let colour = if column == 0 { palette.text } else { palette.muted };
            let at = row.left_center() + vec2(column as f32 * row.width() / 4.0, 0.0);
            Lettering { painter: ui.painter(), font, colour, max_width: row.width() / 4.0 - 4.0 }.write(
                at,
                Align2::LEFT_CENTER,
                &[cell],
            );
        }
    }
}

pub fn bits(ui: &Ui, rect: Rect, word: &WrongWord) {
    const GUTTER: f32 = 54.0;
    let palette = palette(ui);
    let painter = ui.painter();
    let title = format!("The word at offset {:#x} differs in {}", word.offset, word.bits_text());
    let aside = format!("Written {}, read {}", word.expected, word.found);
    let inside = titled_card(ui, rect, &[&title], &[&aside]);
    let line = |font, colour, max_width| Lettering { painter, font, colour, max_width };
    let explanation = word.explanation();
    let size = if rect.height() >= ROOMY_BITS_HEIGHT { 14.0 } else { 12.5 };
    let sentence = line(fonts::text(size), palette.text, inside.width()).write(
        inside.left_bottom() + vec2(0.0, 3.0),
        Align2::LEFT_BOTTOM,
        &[&explanation],
    );
    paint::announce(ui, rect, &format!("{title}. {explanation}"));

    let rows = Rect::from_min_max(inside.min + vec2(GUTTER, 9.0), pos2(inside.max.x, sentence.min.y - 5.0));
    let byte_gap = 0.006 * rows.width();
    let cell = vec2((rows.width() - 7.0 * byte_gap) / 64.0, rows.height() / 2.0);
    let digit_size = (1.15 * cell.x).min(0.75 * cell.y).min(15.0).floor();
    for (row, (name, value)) in [("Written", word.expected.0), ("Read", word.found.0)].into_iter().enumerate()
    {
        let top = rows.min.y + row as f32 * cell.y;
        line(fonts::text(12.0), palette.muted, GUTTER - 4.0).write(
            pos2(inside.min.x, top + cell.y / 2.0),
            Align2::LEFT_CENTER,
            &[name],
        );
        for bit in 0..u64::BITS {
            let column = 63 - bit;
            let left = rows.min.x + column as f32 * cell.x + (column / 8) as f32 * byte_gap;
            let place = Rect::from_min_size(pos2(left, top), cell).shrink2(vec2(0.4, 1.0));
            let is_set = value >> bit & 1 == 1;
            let is_wrong = row == 1 && (word.expected.0 ^ word.found.0) >> bit & 1 == 1;
            let (fill, ink) = match (is_wrong, is_set) {
                (true, _) => (palette.mistake, palette.on_accent),
                (false, true) => (palette.tint(palette.device, 0.34), palette.text),
                (false, false) => (palette.raised, palette.muted),
            };
            painter.rect_filled(place, 1, fill);
            if digit_size >= 8.0 {
                painter.text(
                    place.center(),
                    Align2::CENTER_CENTER,
                    u8::from(is_set),
                    fonts::mono(digit_size),
                    ink,
                );
            }
            if row == 0 && (bit % 8 == 0 || bit == 63) {
                painter.text(place.center_top(), Align2::CENTER_BOTTOM, bit, fonts::mono(9.5), palette.faint);
            }
        }
    }
}
