//! Text for boxes of any size: the fullest wording that fits, and never a part of one.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Ui, pos2};

use crate::figure::{fonts, paint, theme};

/// Type shrinks by this share at most before a shorter wording is taken.
const MOST_SHRINKING: f32 = 0.15;

/// One line in a font and a colour.
pub struct Lettering<'a> {
    pub painter: &'a Painter,
    pub font: FontId,
    pub colour: Color32,
    pub max_width: f32,
}

impl Lettering<'_> {
    /// The first of `wordings` that fits. The last may shrink further.
    pub fn set(&self, wordings: &[impl AsRef<str>]) -> Option<Arc<Galley>> {
        wordings.iter().enumerate().find_map(|(index, words)| {
            let shrinking = if index + 1 == wordings.len() { 3.0 * MOST_SHRINKING } else { MOST_SHRINKING };
            let least = (self.font.size * (1.0 - shrinking)).max(8.5).round();
            let font = paint::fitted(self.painter, words.as_ref(), self.font.clone(), self.max_width, least);
            let galley = self.painter.layout_no_wrap(words.as_ref().to_owned(), font, self.colour);
            (galley.size().x <= self.max_width).then_some(galley)
        })
    }

    /// Gives the room that it took, which is a point if nothing fits.
    pub fn write(&self, at: Pos2, anchor: Align2, wordings: &[impl AsRef<str>]) -> Rect {
        let Some(galley) = self.set(wordings) else { return Rect::from_pos(at) };
        let rect = anchor.anchor_size(at, galley.size());
        self.painter.galley(rect.min, galley, self.colour);
        rect
    }
}

/// Paints a card with a title on the left and an aside on the right, and gives the room inside it.
pub fn titled_card(ui: &Ui, rect: Rect, titles: &[&str], asides: &[&str]) -> Rect {
    let palette = theme::palette(ui);
    let painter = ui.painter();
    let inside = paint::card(ui, rect, "", palette.faint);
    let title =
        Lettering { painter, font: fonts::strong(12.5), colour: palette.text, max_width: inside.width() };
    let taken = title.write(inside.min, Align2::LEFT_TOP, titles);
    let max_width = inside.max.x - taken.max.x - 14.0;
    let aside = Lettering { painter, font: fonts::text(11.5), colour: palette.faint, max_width };
    // An aside is left out sooner than it is made tiny.
    let asides: Vec<_> = asides.iter().copied().chain([""]).collect();
    aside.write(pos2(inside.max.x, taken.center().y), Align2::RIGHT_CENTER, &asides);
    inside.with_min_y(inside.min.y + 24.0)
}
