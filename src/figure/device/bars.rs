//! Each figure as a bar whose full length is its ceiling.

use egui::{Align2, Rect, Ui, pos2, vec2};

use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::check::{Checkup, Figure, FigureKind};
use crate::memory::{MemoryKind, size};

const TALLEST_ROW: f32 = 68.0;

pub fn draw(ui: &Ui, rect: Rect, card: &Checkup) {
    let painter = ui.painter();
    let palette = palette(ui);
    let inside = paint::card(ui, rect, "Measured, against the ceiling", palette.faint);
    let figures = &card.figures[..card.figures.len().min(2 * FigureKind::ALL.len())];
    let height = (inside.height() / figures.len().max(1) as f32).min(TALLEST_ROW);
    let size = if inside.width() < 420.0 || height < 19.0 {
        11.0
    } else if inside.width() >= 700.0 && height >= 44.0 {
        14.5
    } else {
        12.5
    };
    let widest = |text: fn(&Figure) -> String, font: &egui::FontId| {
        figures
            .iter()
            .map(|figure| paint::text_width(painter, &text(figure), font.clone()))
            .fold(0.0, f32::max)
    };
    let words = fonts::text(size);
    let numbers = fonts::mono(size);
    let label_width = widest(|figure| figure.label().to_owned(), &words).min(inside.width() * 0.5) + 1.0;
    let value_right = inside.min.x + label_width + 10.0 + widest(Figure::text, &numbers);
    let track = value_right + 10.0..=inside.max.x - 3.4 * size;
    let mut spots = Vec::new();
    for (index, figure) in figures.iter().enumerate() {
        let row =
            Rect::from_min_size(inside.min + vec2(0.0, index as f32 * height), vec2(inside.width(), height));
        let y = row.center().y;
        let memory = figure.kind().map(FigureKind::memory);
        let colour = if figure.wrong_bytes > 0 {
            palette.mistake
        } else {
            palette.memory(memory.unwrap_or(MemoryKind::Pinned))
        };
        paint::label(
            painter,
            row.left_center(),
            Align2::LEFT_CENTER,
            figure.label(),
            words.clone(),
            palette.muted,
            label_width,
        );
        painter.text(
            pos2(value_right, y),
            Align2::RIGHT_CENTER,
            figure.text(),
            numbers.clone(),
            palette.text,
        );
        let thickness = (height * 0.45).min(22.0);
        let track = Rect::from_x_y_ranges(track.clone(), y - thickness / 2.0..=y + thickness / 2.0);
        if let Some(share) = share(card, figure).filter(|_| track.is_positive()) {
            if let Some(percent) = figure.share_percent() {
                painter.rect_filled(track, 3, palette.raised);
                painter.text(
                    row.right_center(),
                    Align2::RIGHT_CENTER,
                    format!("{percent:.0} %"),
                    numbers.clone(),
                    palette.muted,
                );
            }
            painter.rect_filled(
                track.with_max_x(egui::lerp(track.x_range(), share.clamp(0.0, 1.0) as f32)),
                3,
                colour,
            );
        }
        paint::announce(ui, row, &format!("{}: {}", figure.label(), figure.text()));
        spots.push(Spot { row: index, rect: row.expand2(vec2(4.0, -3.0)) });
    }
    Spots { name: "Measured figures", area: rect, reach: 3.0, spots: &spots }
        .explore(ui, |index| details(&figures[index]));
}

/// The bar's length. With no ceiling it is relative to the best figure on the same side of the link.
fn share(card: &Checkup, figure: &Figure) -> Option<f64> {
    let side = |figure: &Figure| {
        figure.kind().filter(|&kind| kind != FigureKind::Latency).map(|it| it.memory() == MemoryKind::Device)
    };
    side(figure)?;
    let best = card
        .figures
        .iter()
        .filter(|other| side(other) == side(figure))
        .map(|other| other.value)
        .fold(0.0, f64::max);
    Some(figure.value / figure.ceiling.unwrap_or(best)).filter(|share| share.is_finite())
}

fn details(figure: &Figure) -> Hover {
    let noise = if figure.noisy { ", which is wide" } else { "" };
    let method = format!(
        "The median of {} samples, whose middle half spans {:.1} %{noise}.",
        figure.samples, figure.spread_percent
    );
    let ceiling = figure.ceiling.map(|ceiling| {
        let copied = size::bytes(figure.bytes);
        let ceiling = size::three_digits(ceiling);
        format!("{copied} per copy. The ceiling is {ceiling} {}.", figure.unit)
    });
    Hover::plain(
        figure.label(),
        format!("{} = {}", figure.id, figure.text()),
        [method, ceiling.unwrap_or_default()],
    )
}
