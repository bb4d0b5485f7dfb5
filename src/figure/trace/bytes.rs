//! One buffer after one step of `--bytes`, with what that step changed in full colour.

use egui::{Align2, Id, Rect, Ui, vec2};

use super::memory_colour;
use crate::figure::canvas::{self, Canvas, Colouring, Drawn};
use crate::figure::fonts;
use crate::figure::hover::Hover;
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::palette;
use crate::memory::{Cell, Contents, Marks, Region, hex, size};
use crate::report::trace::{TraceReport, words};

pub fn draw(ui: &Ui, room: Rect, report: &TraceReport, tools_height: f32) -> Option<Drawn> {
    let palette = palette(ui);
    let Some((open, picture)) =
        report.open_step().and_then(|open| report.picture(&open).map(|picture| (open, picture)))
    else {
        let inside = paint::card(ui, room, "", palette.faint);
        paint::stamp(
            ui,
            inside,
            "This trace has no bytes. Record it again with --bytes, or with “Keep the buffers' bytes” ticked.",
            palette.muted,
        );
        return None;
    };
    let geometry = picture.contents.geometry;
    let element = geometry.element();
    let site = &report.trace.sites[open.action.site];
    let folded =
        if open.block.rows.is_none() && geometry.rows() > 1 { " · folded into rows to fit" } else { "" };
    let title = format!(
        "{} · at {} · read as {element}{folded}",
        words::block_name(&report.trace, open.block),
        open.block.address
    );
    let mut inside = paint::card(ui, room, &title, memory_colour(palette, open.block.memory));
    inside.min.y += tools_height;

    let [low, high] = picture.range;
    let value_colour = |sample: &[u8]| match element.pixel(sample) {
        [red, green, blue] if element.has_colour() => egui::Color32::from_rgb(red, green, blue),
        _ if high > low => canvas::ramp(palette, ((element.number(sample) - low) / (high - low)) as f32),
        _ => canvas::ramp(palette, 0.6),
    };
    let faded = |colour| {
        palette.untouched.lerp_to_gamma(colour, if open.kept.changed_bytes > 0 { 0.16 } else { 0.55 })
    };
    // Not red by itself: clearing or copying a whole pitched block is correct.
    let padding_colour = if open.finding.is_some() { palette.mistake } else { palette.warning };
    let colour = |cell: &Cell<'_>| match cell.marks {
        marks if marks.any(Marks::PADDING_WRITTEN) => padding_colour,
        marks if marks.any(Marks::DATA_WRITTEN) => value_colour(cell.sample),
        marks if marks.any(Marks::UNTOUCHED) => faded(value_colour(cell.sample)),
        _ => palette.card,
    };

    let shades = [0.0, 0.33, 0.66, 1.0].map(|share| canvas::ramp(palette, share));
    let mut entries = Vec::new();
    entries.extend(
        (open.kept.changed_bytes > open.kept.changed_padding_bytes)
            .then_some((Swatch::Shades(shades), "Changed, by value")),
    );
    entries.push((
        Swatch::Shades(shades.map(faded)),
        if open.kept.earlier.is_some() { "As before" } else { "As first seen" },
    ));
    entries.extend(
        (geometry.padding_bytes() > 0).then_some((canvas::padding_swatch(palette, palette.card), "Padding")),
    );
    entries.extend(
        (open.kept.changed_padding_bytes > 0)
            .then_some((canvas::padding_swatch(palette, padding_colour), "Padding that changed")),
    );
    inside.max.y -= paint::legend_height(ui, inside.width(), &entries) + 16.0;
    let source = format!("{}  {}", site.label(), site.text);
    paint::label(
        ui.painter(),
        inside.left_bottom() + vec2(0.0, 2.0),
        Align2::LEFT_TOP,
        &source,
        fonts::mono(11.5),
        palette.muted,
        inside.width(),
    );
    paint::legend(ui, inside.translate(vec2(0.0, inside.height() + 20.0)), &entries);

    let colouring = Colouring { key: Id::unique("traced bytes"), colour: &colour, ringed: Marks::NONE };
    let canvas = Canvas {
        name: "Bytes",
        contents: &picture.contents,
        viewpoint: &report.display.viewpoint,
        colouring,
        beyond: "",
    };
    Some(canvas.draw(ui, inside.with_max_y((inside.max.y - 6.0).max(inside.min.y + 40.0))))
}

/// The element at `offset`, now and before the step.
pub fn describe(report: &TraceReport, contents: &Contents, offset: u64) -> Hover {
    let Some(open) = report.open_step() else { return Hover::default() };
    let geometry = contents.geometry;
    let own = geometry.element_at(offset);
    let (row, byte) = geometry.locate(own.start);
    let value = |version: usize| {
        let bytes = report.trace.versions[version].get(own.start as usize..own.end as usize)?;
        let is_whole = bytes.len() as u64 == geometry.element().bytes();
        Some(if is_whole {
            format!("{} ({})", geometry.element().format(bytes), hex(bytes))
        } else {
            hex(bytes)
        })
    };
    let title = match geometry.region(row, byte) {
        Region::Padding => format!("Padding after row {}", size::count(row)),
        _ if open.block.rows.is_some() => {
            format!("Row {}, column {}", size::count(row), size::count(byte / geometry.element().bytes()))
        }
        _ => format!("Element {}", size::count(own.start / geometry.element().bytes())),
    };
    let now = value(open.kept.version).unwrap_or_default();
    let before = match open.kept.earlier.and_then(value) {
        Some(before) if before == now => "As before this step".to_owned(),
        Some(before) => format!("Before this step: {before}"),
        None => String::new(),
    };
    Hover::plain(title, format!("{} + {}\n{now}", open.block.address, size::count(own.start)), [before])
}
