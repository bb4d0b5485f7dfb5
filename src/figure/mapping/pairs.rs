//! Three columns: what the CPU can address, where the bytes live, and what the GPU can address.

use egui::{Align2, Color32, FontId, Rangef, Rect, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::Places;
use crate::figure::theme::{CARD_RADIUS, CONTROL_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::labs::mapping::{Access, Buffer, Side};
use crate::memory::MemoryKind;
use crate::memory::size::bytes;
use crate::report::mapping::{MappingReport, words};

const TITLE_HEIGHT: f32 = 30.0;
/// Below a group's last row, and between the two groups.
const MARGIN: f32 = 5.0;
const TEXT_MARGIN: f32 = 11.0;
const LEAST_ROW_HEIGHT: f32 = 18.0;
const TWO_LINES_HEIGHT: f32 = 38.0;

/// The height from which this many buffers read well.
pub fn comfortable_height(buffers: usize) -> f32 {
    (2.0 * TITLE_HEIGHT + 3.0 * MARGIN + 22.0 * buffers as f32).max(250.0)
}

struct Columns {
    cpu: Rangef,
    home: Rangef,
    gpu: Rangef,
}

pub fn draw(ui: &Ui, room: Rect, report: &MappingReport, buffers: &[&Buffer], places: &mut Places) {
    let palette = palette(ui);
    let share =
        |from: f32, to: f32| Rangef::new(room.lerp_inside([from, 0.0]).x, room.lerp_inside([to, 0.0]).x);
    let side = if room.width() < 800.0 { 0.29 } else { 0.265 };
    let link = if room.width() < 800.0 { 0.03 } else { 0.065 };
    let columns = Columns {
        cpu: share(0.0, side),
        home: share(side + link, 1.0 - side - link),
        gpu: share(1.0 - side, 1.0),
    };
    for (column, who) in [(columns.cpu, "CPU"), (columns.gpu, "GPU")] {
        let title = if column.span() < 190.0 {
            format!("{who} addresses")
        } else {
            format!("What the {who} can address")
        };
        paint::card(ui, Rect::from_x_y_ranges(column, room.y_range()), &title, palette.faint);
    }

    let mut sorted = buffers.to_vec();
    sorted.sort_by_key(|buffer| buffer.kind() == MemoryKind::Device);
    let focus = sorted.iter().position(|buffer| Some(buffer.spec.id) == report.seen.settings.selected);
    let most = (room.height() - 2.0 * TITLE_HEIGHT - 3.0 * MARGIN) / LEAST_ROW_HEIGHT;
    let shown = super::window(&sorted, focus, most as usize);
    let groups: Vec<_> =
        shown.chunk_by(|a, b| (a.kind() == MemoryKind::Device) == (b.kind() == MemoryKind::Device)).collect();
    let frames_height = groups.len() as f32 * (TITLE_HEIGHT + 2.0 * MARGIN) - MARGIN;
    let row_height = (room.height() - frames_height) / shown.len().max(1) as f32;

    let mut top = room.min.y;
    for group in groups {
        let rows = Rangef::new(top + TITLE_HEIGHT, top + TITLE_HEIGHT + row_height * group.len() as f32);
        let frame = Rect::from_x_y_ranges(columns.home, top..=rows.max + MARGIN);
        home_frame(ui, frame, group, &sorted);
        for (index, buffer) in group.iter().enumerate() {
            let height = if row_height < TWO_LINES_HEIGHT + 3.0 {
                (row_height - 3.0).min(28.0)
            } else {
                (row_height * 0.76).clamp(TWO_LINES_HEIGHT, 66.0)
            };
            let y = Rangef::point(rows.min + row_height * (index as f32 + 0.5)).expand(height / 2.0);
            row(ui, &columns, y, report, buffer);
            places.buffers.push((buffer.spec.id, Rect::from_x_y_ranges(room.x_range().shrink(10.0), y)));
        }
        top = frame.max.y + MARGIN;
    }
}

fn home_frame(ui: &Ui, frame: Rect, group: &[&Buffer], all: &[&Buffer]) {
    let palette = palette(ui);
    let on_card = group.iter().any(|buffer| buffer.kind() == MemoryKind::Device);
    let total = all.iter().filter(|buffer| (buffer.kind() == MemoryKind::Device) == on_card).count();
    let part =
        if total > group.len() { format!(" · {} of {total} shown", group.len()) } else { String::new() };
    let title = format!("{}{part}", if on_card { "GPU memory" } else { "Host RAM" });
    ui.painter().rect_stroke(frame, CARD_RADIUS, (1.0, palette.line), StrokeKind::Inside);
    let at = frame.min + vec2(14.0, 12.0);
    paint::label(
        ui.painter(),
        at,
        Align2::LEFT_TOP,
        &title,
        fonts::strong(12.0),
        palette.faint,
        frame.width() - 28.0,
    );
}

fn row(ui: &Ui, columns: &Columns, y: Rangef, report: &MappingReport, buffer: &Buffer) {
    let [cpu, home, gpu] =
        [columns.cpu, columns.home, columns.gpu].map(|x| Rect::from_x_y_ranges(x.shrink(10.0), y));
    let colour = palette(ui).memory(buffer.kind());
    for (side, rect, own_address) in
        [(Side::Cpu, cpu, buffer.host_address), (Side::Gpu, gpu, buffer.device_address)]
    {
        let access = report.access_to(buffer, side);
        let is_reached = access.map_or(own_address.is_some(), |access| access == Access::Ok);
        if is_reached {
            band(ui, rect, home, colour);
        }
        address_box(ui, rect, is_reached, colour);
        let is_other = side == Side::Gpu && buffer.addresses_equal() == Some(false);
        let address = own_address.or(buffer.host_address).unwrap_or(buffer.base);
        let address = format!("{address}{}", if is_other { " ≠ host" } else { "" });
        let ink = if is_other {
            palette(ui).warning
        } else if is_reached {
            palette(ui).text
        } else {
            palette(ui).muted
        };
        let (verdict, verdict_ink) = verdict(ui, report, access, rect.height() < TWO_LINES_HEIGHT);
        lines(ui, rect, (&address, fonts::mono(13.5), ink), (&verdict, verdict_ink));
    }
    home_box(ui, home, buffer, report.seen.settings.selected == Some(buffer.spec.id));
}

fn verdict(ui: &Ui, report: &MappingReport, access: Option<Access>, is_brief: bool) -> (String, Color32) {
    let palette = palette(ui);
    match access {
        Some(Access::Ok) => {
            (if is_brief { "✓ works" } else { "✓ read and write worked" }.to_owned(), palette.muted)
        }
        Some(Access::PredictedFault(_)) if is_brief => ("fault predicted".to_owned(), palette.warning),
        Some(fault @ Access::PredictedFault(_)) => (format!("? {}", words::access(fault)), palette.warning),
        Some(fault) if fault.is_fault() && is_brief => ("✗ fault".to_owned(), palette.mistake),
        Some(fault) if fault.is_fault() => (format!("✗ {}", words::access(fault)), palette.mistake),
        None if report.access.problem.is_none() => ("trying…".to_owned(), palette.faint),
        _ => ("not tried".to_owned(), palette.faint),
    }
}

/// Leads from an address to the bytes that it names.
fn band(ui: &Ui, address: Rect, home: Rect, colour: Color32) {
    let (from, to) =
        if address.min.x < home.min.x { (address.max.x, home.min.x) } else { (address.min.x, home.max.x) };
    let y = home.center().y;
    let band = Rect::from_two_pos(pos2(from, y - home.height() / 4.0), pos2(to, y + home.height() / 4.0));
    ui.painter().rect_filled(band, 0, palette(ui).tint(colour, 0.3));
    if band.height() > 12.0 {
        let towards = (to - from).signum();
        paint::arrowhead(
            ui.painter(),
            band.center() + vec2(3.5 * towards, 0.0),
            Vec2::X * towards,
            Stroke::new(1.5, colour),
        );
    }
}

fn address_box(ui: &Ui, rect: Rect, is_reached: bool, colour: Color32) {
    let painter = ui.painter();
    let palette = palette(ui);
    if is_reached {
        painter.rect(rect, CONTROL_RADIUS, palette.tint(colour, 0.12), (1.0, colour), StrokeKind::Inside);
    } else {
        paint::hatch(painter, rect.shrink(1.5), palette.tint(palette.hatch, 0.55));
        painter.rect_stroke(rect, CONTROL_RADIUS, (1.0, palette.hatch), StrokeKind::Inside);
    }
}

fn home_box(ui: &Ui, rect: Rect, buffer: &Buffer, is_selected: bool) {
    let palette = palette(ui);
    let spec = &buffer.spec;
    let colour = palette.memory(buffer.kind());
    let stroke = Stroke::new(if is_selected { 2.5 } else { 1.0 }, colour);
    ui.painter().rect(rect, CONTROL_RADIUS, palette.tint(colour, 0.2), stroke, StrokeKind::Inside);
    let state = match buffer.kind() {
        MemoryKind::Pageable => "can be paged out",
        MemoryKind::Device => "on the card",
        _ => "page-locked",
    };
    let mut size = bytes(spec.span_bytes());
    if spec.span_bytes() < spec.bytes {
        size = format!("{size} of {}", bytes(spec.bytes));
        let track = Rect::from_min_max(rect.left_bottom() + vec2(12.0, -6.0), rect.max - vec2(12.0, 3.0));
        let [start, end] = [spec.span().start, spec.span().end]
            .map(|at| track.lerp_inside([at as f32 / spec.bytes as f32, 0.0]).x);
        ui.painter().rect_filled(track, 1, palette.tint(palette.pageable, 0.5));
        ui.painter().rect_filled(track.with_min_x(start).with_max_x(end.max(start + 2.0)), 1, colour);
    }
    let is_low = rect.height() < TWO_LINES_HEIGHT;
    let width = rect.width() - 2.0 * TEXT_MARGIN;
    let size_width =
        if is_low { paint::text_width(ui.painter(), &size, fonts::text(11.0)) + 6.0 } else { 0.0 };
    let name = super::full_name(ui, spec, width - size_width);
    // On one line, the name matters more than the size.
    let has_room = paint::text_width(ui.painter(), &name, fonts::strong(9.5)) + size_width <= width;
    let below = match (is_low, has_room) {
        (false, _) => format!("{size} · {state}"),
        (true, true) => size,
        (true, false) => String::new(),
    };
    lines(ui, rect, (&name, fonts::strong(13.0), palette.text), (&below, palette.muted));
}

/// A main line with a note under it, or in a low box beside it.
fn lines(ui: &Ui, rect: Rect, (main, font, ink): (&str, FontId, Color32), (note, note_ink): (&str, Color32)) {
    let painter = ui.painter();
    let inside = rect.shrink2(vec2(TEXT_MARGIN, 0.0));
    let mut at = inside.left_center();
    let mut width = inside.width();
    let mut font = font;
    if rect.height() < TWO_LINES_HEIGHT {
        let taken = paint::label(
            painter,
            inside.right_center(),
            Align2::RIGHT_CENTER,
            note,
            fonts::text(11.0),
            note_ink,
            width / 2.0,
        );
        width -= taken.width() + 6.0;
        font.size = 12.0;
    } else {
        let lift = vec2(0.0, (rect.height() * 0.2).min(10.0));
        let note_font = paint::fitted(painter, note, fonts::text(12.0), width, 9.5);
        paint::label(painter, at + lift, Align2::LEFT_CENTER, note, note_font, note_ink, width);
        at -= lift;
    }
    paint::label(
        painter,
        at,
        Align2::LEFT_CENTER,
        main,
        paint::fitted(painter, main, font, width, 8.5),
        ink,
        width,
    );
}
