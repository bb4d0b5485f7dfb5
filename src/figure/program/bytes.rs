//! One buffer of a program in the byte canvas.

use egui::{Align2, Color32, Id, Rect, Ui, pos2, vec2};

use super::{buffer_colour, buffer_kind, buffer_name, severity_colour};
use crate::figure::canvas::{self, Canvas, Colouring, Drawn};
use crate::figure::fonts;
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::{Palette, palette};
use crate::memory::{Cell, Contents, Marks, TileRequest, size};
use crate::program::{Buffer, BufferBytes, ByteSpan, ByteState, Writer};
use crate::report::program::{ByteColours, ProgramReport, writer_words};

/// The room for controls beside the title.
pub const CORNER_WIDTH: f32 = 250.0;

/// Fills `rect`, but for a window's tools beside and under the title. `None` when no buffer is open.
pub fn draw(ui: &Ui, rect: Rect, report: &ProgramReport, tools_height: Option<f32>) -> Option<Drawn> {
    let (opened, buffer, bytes) = report.opened_bytes()?;
    let (palette, geometry) = (palette(ui), bytes.contents.geometry);
    let mut inside = paint::card(ui, rect, "", palette.text);
    let (font, width) =
        (fonts::strong(12.0), rect.width() - if tools_height.is_some() { CORNER_WIDTH + 14.0 } else { 28.0 });
    paint::label(
        ui.painter(),
        inside.min,
        Align2::LEFT_TOP,
        &title(buffer),
        font,
        buffer_colour(palette, buffer),
        width,
    );
    inside.min.y += 24.0 + tools_height.unwrap_or(0.0);

    let colours = if bytes.knows_all_writers() { opened.colours } else { ByteColours::Value };
    let key = Key::of(bytes, colours, palette);
    let finding = report.shown_finding().and_then(|finding| Some((finding, finding.bytes?)));
    let finding = finding.filter(|(_, span)| span.buffer == buffer.id);
    let mut entries = key.entries();
    let label = finding.map(|(finding, span)| (finding.severity, span_words(finding.line, span, buffer)));
    entries
        .extend(label.map(|(severity, words)| (Swatch::Outline(severity_colour(palette, severity)), words)));
    let entries: Vec<_> = entries.iter().map(|(swatch, words)| (*swatch, words.as_str())).collect();
    inside.max.y -= paint::legend_height(ui, inside.width(), &entries) - 4.0;
    paint::legend(ui, inside.translate(vec2(0.0, inside.height())), &entries);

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
    Some(canvas.draw_with(ui, plot, |painter, projection| {
        let Some((finding, span)) = finding else { return };
        for rect in projection.rects_of_run(&span.clamped(geometry.bytes_with_guard()), 6.0) {
            canvas::outline(painter, rect, severity_colour(palette, finding.severity), palette);
        }
    }))
}

fn title(buffer: &Buffer) -> String {
    let element = buffer.element.as_ref().map(|element| format!(" of {element}")).unwrap_or_default();
    let (name, kind) = (buffer_name(buffer), buffer_kind(buffer));
    format!("{name} · {kind} · {}{element} at {}", size::exact_bytes(buffer.bytes), buffer.address)
}

/// Where a finding's bytes lie.
pub fn span_words(line: u32, span: ByteSpan, buffer: &Buffer) -> String {
    let end = i128::from(span.offset) + i128::from(span.bytes);
    match (u64::try_from(span.offset), u64::try_from(end - i128::from(buffer.bytes))) {
        (Err(_), _) => format!("Line {line} starts {} before it", size::bytes(span.offset.unsigned_abs())),
        (_, Ok(past @ 1..)) => format!("Line {line} reaches {} past the end", size::bytes(past)),
        (Ok(offset), _) => {
            format!("Line {line}: {} at offset {}", size::bytes(span.bytes), size::count(offset))
        }
    }
}

/// What each colour stands for.
struct Key<'a> {
    bytes: &'a BufferBytes,
    colours: ByteColours,
    palette: &'a Palette,
    /// The least and the greatest value, from a sample.
    range: Option<(f64, f64)>,
    marks: Marks,
    /// The lines that wrote, in order.
    lines: Vec<u32>,
}

impl<'a> Key<'a> {
    fn of(bytes: &'a BufferBytes, colours: ByteColours, palette: &'a Palette) -> Self {
        let (range, marks) = survey(&bytes.contents);
        let mut lines = Vec::new();
        if colours == ByteColours::Line {
            let written = bytes.writers.iter().filter(|writer| writer.state != ByteState::Unwritten);
            lines = written.map(|writer| writer.line).collect();
            lines.sort_unstable();
            lines.dedup();
        }
        Self { bytes, colours, palette, range, marks, lines }
    }

    fn series(&self, index: usize) -> Color32 {
        let palette = self.palette;
        let colours =
            [palette.data_ramp[1], palette.pinned, palette.data_ramp[0], palette.pageable, palette.accent];
        colours[index % colours.len()]
    }

    fn of_writer(&self, writer: &Writer) -> Color32 {
        match writer.thread {
            _ if self.colours == ByteColours::Line => {
                self.series(self.lines.partition_point(|&line| line < writer.line))
            }
            Some(thread) => {
                self.series(thread.block.iter().zip([1, 2, 3]).map(|(&at, step)| at as usize * step).sum())
            }
            None => self.palette.line,
        }
    }

    fn colour(&self, cell: &Cell<'_>) -> Color32 {
        let geometry = &self.bytes.contents.geometry;
        let writer = || self.bytes.writer(geometry.offset(cell.area.rows.start, cell.area.bytes.start));
        if !cell.marks.any(Marks::ANY_WRITTEN) {
            canvas::colour_of(cell.marks, self.palette, || self.palette.untouched)
        } else if self.colours != ByteColours::Value {
            writer().map_or(self.palette.untouched, |writer| self.of_writer(writer))
        } else if cell.marks.any(Marks::PADDING_WRITTEN) {
            // Not red: clearing or copying a whole pitched block is correct.
            self.palette.warning
        } else if cell.marks.any(Marks::WRONG) {
            self.palette.faint
        } else {
            let (low, high) = self.range.unwrap_or_default();
            let share = (geometry.element().number(cell.sample) - low) / (high - low);
            canvas::ramp(self.palette, if high > low { share as f32 } else { 0.6 })
        }
    }

    fn entries(&self) -> Vec<(Swatch, String)> {
        let (palette, is_by_value) = (self.palette, self.colours == ByteColours::Value);
        let solid = |colour, words: &str| (Swatch::Solid(colour), words.to_owned());
        let mut entries = match (self.colours, self.range) {
            (ByteColours::Line, _) => {
                let lines = self.lines.iter().enumerate().take(5);
                lines.map(|(index, line)| solid(self.series(index), &format!("line {line}"))).collect()
            }
            (ByteColours::Block, _) => {
                vec![
                    solid(self.series(0), "a colour for each block"),
                    solid(palette.line, "the host, or a copy"),
                ]
            }
            (_, Some((low, high))) if high > low => {
                vec![
                    solid(canvas::ramp(palette, 0.0), "low value"),
                    solid(canvas::ramp(palette, 1.0), "high"),
                ]
            }
            _ if self.marks.any(Marks::WRITTEN) => vec![solid(canvas::ramp(palette, 0.6), "written")],
            _ => Vec::new(),
        };
        let hatched = |fill, words: &str| (canvas::padding_swatch(palette, fill), words.to_owned());
        let others = [
            (Marks::UNTOUCHED, true, solid(palette.untouched, "never written")),
            (Marks::WRONG, is_by_value, solid(palette.faint, "from unwritten bytes")),
            (Marks::PADDING, true, hatched(palette.card, "padding")),
            (Marks::PADDING_WRITTEN, is_by_value, hatched(palette.warning, "padding, written")),
        ];
        let occurring = others.into_iter().filter(|(marks, applies, _)| *applies && self.marks.any(*marks));
        entries.extend(occurring.map(|(.., entry)| entry));
        entries
    }
}

/// The range of a sample of the written values, and every mark that occurs.
fn survey(contents: &Contents) -> (Option<(f64, f64)>, Marks) {
    let geometry = &contents.geometry;
    let tiles = contents.tiles(&TileRequest::fitting(geometry, &geometry.area(), 128, 64));
    let (mut range, mut marks) = (None, Marks::NONE);
    let Some(tile) = tiles.first() else { return (range, marks) };
    for index in 0..tile.request.cells() {
        let cell = tile.cell(index % tile.request.columns(), index / tile.request.columns());
        marks |= cell.marks;
        let value = geometry.element().number(cell.sample);
        if cell.marks == Marks::WRITTEN && value.is_finite() {
            let (low, high): (f64, f64) = range.unwrap_or((value, value));
            range = Some((low.min(value), high.max(value)));
        }
    }
    (range, marks)
}
