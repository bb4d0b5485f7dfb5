//! After an overrun has faulted no byte can be read, so this draws where the kernel aimed instead.

use egui::{Align2, Rangef, Rect, Stroke, Ui, Vec2, pos2};

use crate::figure::theme::palette;
use crate::figure::{canvas, fonts, paint};
use crate::labs::layout::Observation;
use crate::memory::size::{bytes, count};

/// About this many of the kernel's rows get an arrow.
const ARROWS: u64 = 48;

/// The address line from the buffer's start to the kernel's last store, to scale.
pub fn draw(ui: &Ui, rect: Rect, seen: &Observation) {
    let painter = ui.painter();
    let palette = palette(ui);
    let geometry = seen.geometry();
    let own = geometry.buffer_bytes();
    let reach = seen.settings.kernel.reach_bytes(geometry);
    let x = |offset: u64| egui::lerp(rect.x_range(), (offset as f64 / reach.max(own) as f64).min(1.0) as f32);
    let band = Rangef::point(rect.center().y + 8.0).expand((rect.height() * 0.16).clamp(10.0, 40.0));
    let part = |start: u64| Rect::from_x_y_ranges(x(start)..=x(start.saturating_add(own)), band);

    let whole = Rect::from_x_y_ranges(rect.x_range(), band);
    painter.rect_filled(whole, 0, palette.tint(palette.mistake, 0.12));
    paint::hatch(painter, whole, palette.tint(palette.mistake, 0.5));
    let neighbour = seen.neighbour.and_then(|neighbour| neighbour.offset_from(seen.base));
    let owned =
        [(Some(0), canvas::ramp(palette, 0.3), "The buffer"), (neighbour, palette.selected, "Its neighbour")];
    let mut labelled_to = rect.min.x;
    let mut name = |span: Rangef, text: &str| {
        let at = pos2(span.min.max(labelled_to), band.max + 7.0);
        labelled_to = paint::label(
            painter,
            at,
            Align2::LEFT_TOP,
            text,
            fonts::text(12.0),
            palette.muted,
            rect.max.x - at.x,
        )
        .max
        .x + 14.0;
    };
    let mut owned_to = rect.min.x;
    for (start, colour, text) in owned {
        if let Some(part) = start.map(part).filter(Rect::is_positive) {
            painter.rect(part, 0, colour, (2.0, palette.page), egui::StrokeKind::Middle);
            name(part.x_range(), &format!("{text} · {}", bytes(own)));
            owned_to = part.max.x;
        }
    }
    name(Rangef::new(owned_to, rect.max.x), "Not allocated by this run");

    let last_row = geometry.rows() - 1;
    let top = band.min - (rect.height() * 0.12).clamp(12.0, 30.0);
    let arrows = last_row.clamp(1, ARROWS.min((rect.width() / 14.0) as u64).max(1));
    for row in (0..=arrows).map(|arrow| last_row * arrow / arrows) {
        let offset = row * seen.settings.kernel.step_bytes(geometry);
        let stroke = Stroke::new(1.5, if offset < own { palette.device } else { palette.mistake });
        painter.vline(x(offset), top..=band.min - 3.0, stroke);
        paint::arrowhead(painter, pos2(x(offset), band.min - 3.0), Vec2::DOWN, stroke);
    }
    let words = format!("Where the kernel aims rows 0 to {}, worked out from its index", count(last_row));
    paint::label(
        painter,
        pos2(rect.min.x, top - 6.0),
        Align2::LEFT_BOTTOM,
        &words,
        fonts::text(12.0),
        palette.muted,
        rect.width(),
    );
}
