//! What the diagram's columns have in common: a card, a count of what is left out, and a dashed border.

use egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, vec2};

use super::{Easel, Spot, Subject};
use crate::figure::theme::CARD_RADIUS;
use crate::figure::{fonts, paint};

pub const TITLE_HEIGHT: f32 = 26.0;
pub const MARGIN: f32 = 8.0;

/// Paints a card, with `placeholder` if it holds nothing, and gives the room inside it.
pub fn card(easel: &Easel<'_>, rect: Rect, title: &str, placeholder: Option<&str>) -> Rect {
    let Easel { painter, palette, .. } = *easel;
    painter.rect_filled(rect, CARD_RADIUS, palette.card);
    let write = |y: f32, words, font| {
        paint::label(
            painter,
            rect.min + vec2(11.0, y),
            Align2::LEFT_CENTER,
            words,
            font,
            palette.faint,
            rect.width() - 20.0,
        );
    };
    write(TITLE_HEIGHT / 2.0 + 1.0, title, fonts::strong(11.5));
    if let Some(words) = placeholder {
        write(TITLE_HEIGHT + 9.0, words, fonts::text(12.5));
    }
    rect.shrink(MARGIN).with_min_y(rect.min.y + TITLE_HEIGHT)
}

/// Counts what was left out, ending at `right`.
pub fn more(easel: &Easel<'_>, right: Pos2, count: usize, spots: &mut Vec<Spot>) -> Rect {
    let words = format!("+{count} more");
    let font = fonts::text(11.0);
    let rect =
        paint::label(easel.painter, right, Align2::RIGHT_CENTER, &words, font, easel.palette.accent, 90.0);
    spots.push(Spot { rect: rect.expand(3.0), subject: Subject::More });
    rect
}

/// The border of something that no longer exists.
pub fn dashed_outline(easel: &Easel<'_>, rect: Rect, colour: Color32) {
    let corners =
        [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
    easel.painter.extend(Shape::dashed_line(&corners, Stroke::new(1.0, colour), 4.0, 3.0));
}
