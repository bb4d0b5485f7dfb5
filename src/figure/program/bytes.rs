//! One buffer of a program in the byte canvas.

use egui::{Align2, Color32, Id, Painter, Pos2, Rect, Ui, pos2, vec2};

use super::byte_key::Key;
use super::{buffer_colour, buffer_kind, buffer_name, severity_colour};
use crate::figure::canvas::{self, Canvas, Colouring, Drawn};
use crate::figure::fonts;
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::{Palette, palette};
use crate::memory::{Cell, Contents, Marks, size};
use crate::program::{Buffer, ByteSpan, Finding, NamedLine};
use crate::report::program::{ByteColours, ProgramReport, element_name, writer_words};

/// The room for controls beside the title.
pub const CORNER_WIDTH: f32 = 250.0;
/// With its rulers. The legend gives way before the bytes get less.
const LEAST_PLOT_HEIGHT: f32 = 72.0;

/// Fills `rect`, but for a window's tools beside and under the title. `None` when no buffer is open.
pub fn draw(ui: &Ui, rect: Rect, report: &ProgramReport, tools_height: Option<f32>) -> Option<Drawn> {
    let (opened, buffer, bytes) = report.opened_bytes()?;
    let palette = palette(ui);
    let geometry = bytes.contents.geometry;
    let mut inside = paint::card(ui, rect, "", palette.text);
    let font = fonts::strong(12.0);
    let width = rect.width() - if tools_height.is_some() { CORNER_WIDTH + 14.0 } else { 28.0 };
    paint::label(
        ui.painter(),
        inside.min,
        Align2::LEFT_TOP,
        &title(report, buffer),
        font,
        buffer_colour(palette, buffer),
        width,
    );
    inside.min.y += 24.0 + tools_height.unwrap_or(0.0);

    let colours = if bytes.knows_all_writers() { opened.colours } else { ByteColours::Value };
    let key = Key::of(&report.run, buffer, bytes, colours, palette);
    let finding = report.outlined_finding().and_then(|finding| Some((finding, finding.bytes?)));
    let finding = finding.filter(|(_, span)| span.buffer == buffer.id);
    let outlined = finding.map(|(finding, span)| {
        (
            Swatch::Outline(severity_colour(palette, finding.severity)),
            outline_words(report, finding, span, buffer),
        )
    });
    let possible = key.possible_entries();
    let legend_height =
        paint::legend_height(ui, inside.width(), &borrowed(&possible, outlined.as_ref())) - 4.0;
    let legend = (inside.height() - legend_height >= LEAST_PLOT_HEIGHT).then(|| {
        inside.max.y -= legend_height;
        inside.translate(vec2(0.0, inside.height()))
    });

    let selected = opened
        .viewpoint
        .selection
        .and_then(|selection| Some((selection.cursor, bytes.writer(selection.cursor)?)));
    if let Some((offset, writer)) = selected {
        inside.max.y -= 20.0;
        let words = format!("Byte {} · {}", size::count(offset), writer_words(report, writer));
        let at = pos2(inside.min.x, inside.max.y + 9.0);
        paint::label(
            ui.painter(),
            at,
            Align2::LEFT_CENTER,
            &words,
            fonts::text(12.5),
            palette.text,
            inside.width(),
        );
    }

    let colour = |cell: &Cell<'_>| key.colour(cell);
    let colouring =
        Colouring { key: Id::unique(("program bytes", colours)), colour: &colour, ringed: Marks::NONE };
    let canvas = Canvas {
        name: "Bytes",
        contents: &bytes.contents,
        viewpoint: &opened.viewpoint,
        colouring,
        beyond: "",
    };
    let plot = inside.with_max_y((inside.max.y - 6.0).max(inside.min.y + 40.0));
    let drawn = canvas.draw_with(ui, plot, |painter, projection| {
        let Some((finding, span)) = finding else { return };
        for rect in projection.rects_of_run(&span.clamped(geometry.bytes_with_guard()), 6.0) {
            let colour = severity_colour(palette, finding.severity);
            canvas::outline(painter, rect, colour, palette);
            if rect.size().max_elem() < 12.0 && projection.plot.contains(rect.center()) {
                ring(ui.painter(), rect.center(), colour, palette);
            }
        }
    });
    if let Some(legend) = legend {
        let entries = key.entries(marks_drawn(&bytes.contents, &drawn), drawn.shows_gaps);
        paint::legend(ui, legend, &borrowed(&entries, outlined.as_ref()));
    }
    Some(drawn)
}

fn borrowed<'a>(
    entries: &'a [(Swatch, String)],
    last: Option<&'a (Swatch, String)>,
) -> Vec<(Swatch, &'a str)> {
    entries.iter().chain(last).map(|(swatch, words)| (*swatch, words.as_str())).collect()
}

/// Each combination of marks that a cell in or near the view has.
fn marks_drawn(contents: &Contents, drawn: &Drawn) -> impl Iterator<Item = Marks> {
    let mut occurs = [false; 256];
    for tile in drawn.projection.requests().iter().flat_map(|request| contents.tiles(request)) {
        for &marks in &tile.marks {
            occurs[usize::from(marks)] = true;
        }
    }
    (0..=u8::MAX).filter(move |&marks| occurs[usize::from(marks)]).map(Marks)
}

/// For an outline that is too small to catch the eye.
fn ring(painter: &Painter, at: Pos2, colour: Color32, palette: &Palette) {
    painter.circle_stroke(at, 10.0, (4.0, palette.page));
    painter.circle_stroke(at, 11.0, (2.0, colour));
}

/// What the outline of a finding's bytes stands for.
pub fn outline_words(report: &ProgramReport, finding: &Finding, span: ByteSpan, buffer: &Buffer) -> String {
    if finding.race.is_some() {
        format!("Both threads touch {}", element_name(&report.moment.state, buffer, span))
    } else {
        span_words(&report.run.named(finding.line).short(), span, buffer)
    }
}

fn title(report: &ProgramReport, buffer: &Buffer) -> String {
    let element = buffer.element.as_ref().map(|element| format!(" of {element}")).unwrap_or_default();
    let name = buffer_name(&report.run, buffer);
    let kind = buffer_kind(buffer);
    format!("{name} · {kind} · {}{element} at {}", size::exact_bytes(buffer.bytes), buffer.address)
}

/// Where a finding's bytes lie.
fn span_words(line: &NamedLine, span: ByteSpan, buffer: &Buffer) -> String {
    let end = i128::from(span.offset) + i128::from(span.bytes);
    match (u64::try_from(span.offset), u64::try_from(end - i128::from(buffer.bytes))) {
        (Err(_), _) => format!("Line {line} starts {} before it", size::bytes(span.offset.unsigned_abs())),
        (_, Ok(past @ 1..)) => format!("Line {line} reaches {} past the end", size::bytes(past)),
        (Ok(offset), _) => {
            format!("Line {line}: {} at offset {}", size::bytes(span.bytes), size::count(offset))
        }
    }
}
