//! Small pieces that figures are drawn from.
//!
//! Whatever egui's painter draws is exported as vectors, except a texture, which becomes an embedded image.

use std::sync::Arc;

use egui::epaint::text::ByteRangeExt;
use egui::epaint::text::PlacedRow;
use egui::text::LayoutJob;
use egui::{
    Align, Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke,
    StrokeKind, TextFormat, Ui, UiBuilder, Vec2, WidgetInfo, pos2, vec2,
};

use super::fonts;
use super::theme::{CARD_RADIUS, GAP, palette};

/// Takes all the room that is left in `ui`: at least a point each way, so that figures can divide by it.
pub fn claim(ui: &mut Ui) -> Rect {
    let rect = ui.available_rect_before_wrap();
    let rect = Rect::from_min_size(rect.min, rect.size().max(Vec2::splat(1.0)));
    ui.advance_cursor_after_rect(rect);
    rect
}

/// Lays out `add` inside `rect`, leaving the cursor of `ui` where it is.
pub fn within<R>(ui: &mut Ui, rect: Rect, add: impl FnOnce(&mut Ui) -> R) -> R {
    let rect = Rect::from_min_size(rect.min, rect.size().max(Vec2::ZERO));
    add(&mut ui.new_child(UiBuilder::new().max_rect(rect).layout(egui::Layout::default())))
}

/// `rect` cut across at `share` of its width, with a gap between the parts.
pub fn beside(rect: Rect, share: f32) -> (Rect, Rect) {
    let (left, right) = rect.split_left_right_at_fraction(share);
    (left.with_max_x(left.max.x - GAP / 2.0), right.with_min_x(right.min.x + GAP / 2.0))
}

/// The same at `share` of its height.
pub fn above(rect: Rect, share: f32) -> (Rect, Rect) {
    let (top, bottom) = rect.split_top_bottom_at_fraction(share);
    (top.with_max_y(top.max.y - GAP / 2.0), bottom.with_min_y(bottom.min.y + GAP / 2.0))
}

/// Paints a card with a title, which may be empty, and gives the room inside it.
pub fn card(ui: &Ui, rect: Rect, title: &str, title_colour: Color32) -> Rect {
    ui.painter().rect_filled(rect, CARD_RADIUS, palette(ui).card);
    let mut inside = rect.shrink2(vec2(14.0, 12.0));
    if !title.is_empty() {
        label(
            ui.painter(),
            inside.min,
            Align2::LEFT_TOP,
            title,
            fonts::strong(12.0),
            title_colour,
            inside.width(),
        );
        inside.min.y += 24.0;
    }
    inside
}

/// Gives a screen reader the words of something that is only painted.
pub fn announce(ui: &Ui, rect: Rect, words: &str) -> Response {
    let response = ui.interact(rect, ui.scope_id().with(words), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, words));
    response
}

/// One line of text, cut with an ellipsis at `max_width`. Gives the room that it took.
pub fn label(
    painter: &Painter,
    at: Pos2,
    anchor: Align2,
    text: &str,
    font: FontId,
    colour: Color32,
    max_width: f32,
) -> Rect {
    let galley = paragraph(painter, text, font, colour, max_width, 1);
    let rect = anchor.anchor_size(at, galley.size());
    painter.galley(rect.min, galley, colour);
    rect
}

/// Text wrapped at `max_width`, and cut with an ellipsis after `max_rows`.
pub fn paragraph(
    painter: &Painter,
    text: &str,
    font: FontId,
    colour: Color32,
    max_width: f32,
    max_rows: usize,
) -> Arc<Galley> {
    let mut job = LayoutJob::simple(text.to_owned(), font, colour, max_width.max(1.0));
    job.wrap.max_rows = max_rows;
    job.wrap.break_anywhere = max_rows == 1;
    lay_out(painter, job)
}

/// Lays out `job` so that no line ends between a number and its unit.
pub fn lay_out(painter: &Painter, job: LayoutJob) -> Arc<Galley> {
    let galley = painter.layout_job(job);
    let ends_in_number = |row: &PlacedRow| matches!(&row.glyphs[..], [.., digit, space] if digit.chr.is_ascii_digit() && space.chr == ' ');
    if !galley.rows.iter().any(ends_in_number) {
        return galley;
    }
    let old = &galley.job;
    let mut job = LayoutJob { wrap: old.wrap, halign: old.halign, ..LayoutJob::default() };
    for section in &old.sections {
        let text = section.byte_range.slice(&old.text);
        job.append(&with_units_tied(text), section.leading_space, section.format.clone());
    }
    painter.layout_job(job)
}

/// `text` with a space that does not break between each number and its unit.
fn with_units_tied(text: &str) -> String {
    const UNITS: &[&str] = &["B", "KiB", "MiB", "GiB", "TiB", "GB", "%", "×", "ns", "µs", "ms"];
    let mut tied = String::new();
    for (index, word) in text.split(' ').enumerate() {
        let is_unit = word.split(['.', ',', ';', ':', '/']).next().is_some_and(|stem| UNITS.contains(&stem));
        if index > 0 {
            tied.push(if is_unit && tied.ends_with(|c: char| c.is_ascii_digit()) { '\u{a0}' } else { ' ' });
        }
        tied.push_str(word);
    }
    tied
}

/// A sentence whose names are between backticks, which become monospace.
pub fn prose(text: &str, font: &FontId, colour: Color32, max_width: f32) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.wrap.max_width = max_width.max(1.0);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    for (index, piece) in text.split(|c| is_paired && c == '`').enumerate() {
        let font = if index % 2 == 1 { fonts::mono(font.size * 0.95) } else { font.clone() };
        job.append(piece, 0.0, TextFormat { valign: Align::Center, ..TextFormat::simple(font, colour) });
    }
    job
}

pub fn text_width(painter: &Painter, text: &str, font: FontId) -> f32 {
    painter.layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER).size().x
}

/// `font`, made smaller if `text` needs that to fit `max_width`, but not below `min_size`.
pub fn fitted(painter: &Painter, text: &str, font: FontId, max_width: f32, min_size: f32) -> FontId {
    let size = font.size * (max_width - 1.0) / text_width(painter, text, font.clone()).max(1.0);
    // Half-point steps keep the glyph atlas small while a window is resized.
    FontId::new(((size * 2.0).floor() / 2.0).max(min_size).min(font.size), font.family)
}

/// A few framed words in the middle of `rect`.
pub fn stamp(ui: &Ui, rect: Rect, text: &str, colour: Color32) {
    let painter = ui.painter();
    let palette = palette(ui);
    let words = paragraph(painter, text, fonts::strong(14.0), colour, rect.width() - 28.0, 2);
    let frame = Rect::from_center_size(rect.center(), words.size() + vec2(28.0, 18.0));
    painter.rect(frame, 8, palette.page, (1.5, colour), StrokeKind::Inside);
    painter.galley(frame.min + vec2(14.0, 9.0), words, colour);
}

/// A [`stamp`] for what went wrong, or is only predicted to.
pub fn outcome_stamp(ui: &Ui, rect: Rect, outcome: &str, is_predicted: bool) {
    if is_predicted {
        stamp(ui, rect, &format!("Predicted · {outcome}"), palette(ui).warning);
    } else {
        stamp(ui, rect, &format!("✗ {outcome}"), palette(ui).mistake);
    }
}

/// Diagonal lines over `rect`: the mark of padding, and of what cannot be reached.
pub fn hatch(painter: &Painter, rect: Rect, colour: Color32) {
    const SPACING: f32 = 7.0;
    let rect = rect.intersect(painter.clip_rect());
    if !rect.is_positive() || !rect.is_finite() {
        return;
    }
    // Each line is x + y = sum, on a grid shared by all rectangles so that neighbours join up.
    let first = ((rect.min.x + rect.min.y) / SPACING).ceil() as i32;
    let last = ((rect.max.x + rect.max.y) / SPACING).floor() as i32;
    painter.extend((first..=last).map(|line| {
        let sum = line as f32 * SPACING;
        let left = (sum - rect.max.y).max(rect.min.x);
        let right = (sum - rect.min.y).min(rect.max.x);
        Shape::line_segment([pos2(left, sum - left), pos2(right, sum - right)], Stroke::new(1.0, colour))
    }));
}

/// An open arrowhead at `tip`, pointing along `direction`.
pub fn arrowhead(painter: &Painter, tip: Pos2, direction: Vec2, stroke: Stroke) {
    let back = direction.normalized() * -7.0;
    painter.line(vec![tip + back + back.rot90() * 0.6, tip, tip + back - back.rot90() * 0.6], stroke);
}

/// The mark beside a legend's words. A picture that paints with the same value cannot differ from its legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swatch {
    Solid(Color32),
    Hatched {
        fill: Color32,
        lines: Color32,
    },
    Outline(Color32),
    Framed {
        fill: Color32,
        border: Color32,
    },
    /// Samples, side by side, of data that is drawn in many colours.
    Shades([Color32; 4]),
}

impl Swatch {
    pub fn paint(self, painter: &Painter, rect: Rect, radius: u8) {
        match self {
            Self::Solid(fill) => _ = painter.rect_filled(rect, radius, fill),
            Self::Hatched { fill, lines } => {
                painter.rect_filled(rect, radius, fill);
                hatch(painter, rect, lines);
            }
            Self::Outline(colour) => _ = painter.rect_stroke(rect, radius, (1.5, colour), StrokeKind::Inside),
            Self::Framed { fill, border } => {
                painter.rect(rect, radius, fill, (1.5, border), StrokeKind::Inside);
            }
            Self::Shades(shades) => {
                let band = vec2(rect.width() / shades.len() as f32, rect.height());
                for (index, shade) in shades.into_iter().enumerate() {
                    let corner = rect.min + vec2(band.x * index as f32, 0.0);
                    painter.rect_filled(Rect::from_min_size(corner, band), 0, shade);
                }
            }
        }
    }

    fn size_in_legend(self) -> Vec2 {
        vec2(if matches!(self, Self::Shades(_)) { 24.0 } else { 12.0 }, 12.0)
    }
}

const LEGEND_ROW: f32 = 20.0;

/// The height that [`legend`] needs at this width.
pub fn legend_height(ui: &Ui, width: f32, entries: &[(Swatch, &str)]) -> f32 {
    legend_places(ui, width, entries).last().map_or(0.0, |place| place.y + LEGEND_ROW)
}

/// Entries from the top left of `rect`, wrapping at its width.
pub fn legend(ui: &Ui, rect: Rect, entries: &[(Swatch, &str)]) {
    let painter = ui.painter();
    for (&(swatch, words), place) in entries.iter().zip(legend_places(ui, rect.width(), entries)) {
        let mark = Rect::from_min_size(rect.min + place + vec2(0.0, 4.0), swatch.size_in_legend());
        swatch.paint(painter, mark, 2);
        let at = mark.right_center() + vec2(6.0, 0.0);
        label(
            painter,
            at,
            Align2::LEFT_CENTER,
            words,
            fonts::text(12.0),
            palette(ui).muted,
            rect.max.x - at.x,
        );
    }
}

fn legend_places(ui: &Ui, width: f32, entries: &[(Swatch, &str)]) -> Vec<Vec2> {
    let mut next = Vec2::ZERO;
    let place = |(swatch, words): &(Swatch, &str)| {
        let needed = swatch.size_in_legend().x + 7.0 + text_width(ui.painter(), words, fonts::text(12.0));
        if next.x > 0.0 && next.x + needed > width {
            next = vec2(0.0, next.y + LEGEND_ROW);
        }
        let place = next;
        next.x += needed + 20.0;
        place
    };
    entries.iter().map(place).collect()
}
