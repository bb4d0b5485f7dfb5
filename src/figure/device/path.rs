//! Host, link and card, with the link's lanes drawn: those in use solid, those missing dashed.

use egui::{Align2, Color32, Rect, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::check::{Checkup, Status};
use crate::labs::transfers::sentence_case;
use crate::memory::size;
use crate::report::device::tone;

pub const HEIGHT: f32 = 120.0;

pub fn draw(ui: &Ui, rect: Rect, card: &Checkup) {
    let palette = palette(ui);
    let machine = &card.machine;
    let inside = paint::card(ui, rect, "", palette.faint);
    let width = (inside.width() * 0.27).min(290.0);
    let host = inside.with_max_x(inside.min.x + width);
    let device = inside.with_min_x(inside.max.x - width);
    let driver = machine.driver_version.as_deref().unwrap_or("unknown");
    let host_lines = [format!("NUMA: {}", machine.numa), format!("Driver {driver}")];
    let nameless = if card.example { "Example host" } else { "Host" };
    end(ui, host, card.host.as_deref().unwrap_or(nameless), &host_lines, palette.pinned);
    let memory = format!("{}, {} free", size::bytes(card.device.total_bytes), size::bytes(card.free_bytes));
    let ceiling = machine
        .memory_ceiling_gb_per_s
        .map(|ceiling| format!("Memory ceiling {} GB/s", size::three_digits(ceiling)));
    end(ui, device, &machine.card, &[memory, ceiling.unwrap_or_default()], palette.device);
    link(ui, Rect::from_x_y_ranges(host.max.x..=device.min.x, inside.y_range()), card);
}

fn end(ui: &Ui, rect: Rect, name: &str, lines: &[String], colour: Color32) {
    let painter = ui.painter();
    let palette = palette(ui);
    let width = rect.width() - 28.0;
    painter.rect(rect, 8, palette.tint(colour, 0.1), (1.2, palette.tint(colour, 0.6)), StrokeKind::Inside);
    let font = paint::fitted(painter, name, fonts::strong(15.0), width, 11.0);
    paint::label(painter, rect.min + vec2(14.0, 25.0), Align2::LEFT_CENTER, name, font, colour, width);
    for (index, line) in lines.iter().enumerate() {
        let at = rect.min + vec2(14.0, 51.0 + 20.0 * index as f32);
        let font = paint::fitted(painter, line, fonts::text(12.5), width, 10.0);
        paint::label(painter, at, Align2::LEFT_CENTER, line, font, palette.muted, width);
    }
}

fn link(ui: &Ui, rect: Rect, card: &Checkup) {
    let painter = ui.painter();
    let palette = palette(ui);
    let link = &card.machine.link;
    let status =
        card.verdicts.iter().find(|verdict| verdict.id == "link").map_or(Status::Unknown, |it| it.status);
    let colour = if status <= Status::Pass { palette.accent } else { palette.tone(tone(status)) };
    let ends = [link.under_load, link.allowed, link.card];
    let lanes = ends.into_iter().flatten().map(|end| end.width).max().unwrap_or(1).clamp(1, 32);
    let band = rect.shrink2(vec2(0.0, 23.0));
    let used = link.under_load.map_or(0, |now| now.width);
    for lane in 0..lanes {
        let y = band.min.y + band.height() * (lane as f32 + 0.5) / lanes as f32;
        if lane < used {
            painter.hline(band.x_range(), y, (1.4, colour));
        } else {
            painter.extend(Shape::dashed_line(
                &[pos2(band.min.x, y), pos2(band.max.x, y)],
                Stroke::new(1.0, palette.hatch),
                4.0,
                5.0,
            ));
        }
    }
    let (above, below) = match link.under_load {
        Some(now) => {
            let ceiling = now
                .gb_per_s()
                .map(|it| format!(" · {} GB/s each way", size::three_digits(it)))
                .unwrap_or_default();
            (format!("{now} under load{ceiling}"), link.ends())
        }
        None => {
            ("Link unknown".to_owned(), sentence_case(link.unknown_because.as_deref().unwrap_or_default()))
        }
    };
    let width = rect.width() - 16.0;
    let font = paint::fitted(painter, &above, fonts::strong(13.5), width, 10.0);
    paint::label(painter, rect.center_top(), Align2::CENTER_TOP, &above, font, palette.text, width);
    let font = paint::fitted(painter, &below, fonts::text(12.0), width, 9.5);
    paint::label(painter, rect.center_bottom(), Align2::CENTER_BOTTOM, &below, font, palette.muted, width);
}
