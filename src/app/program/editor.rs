//! The editor: highlighted source with line numbers, and the marks of the last run.

use std::sync::Arc;

use egui::epaint::text::ByteRangeExt;
use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{
    Align, Align2, Event, Frame, Galley, Id, Key, Margin, Modifiers, Pos2, Rangef, Rect, ScrollArea, Sense,
    Shape, TextBuffer, TextEdit, Ui, pos2, vec2,
};

use super::Command;
use super::cards::sentence;
use super::document::plain_line_ends;
use crate::app::{paste, typing};
use crate::figure::closeup::cost_bar;
use crate::figure::program::{listing, syntax};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::program::{Ending, SOURCE_BYTES, SourceLine};
use crate::report::program::{Annotation, LineMark, Meaning, ProgramReport};

const GUTTER: f32 = 54.0;
const INDENT: &str = "    ";

#[derive(Default)]
pub struct Editor {
    /// The last text that was coloured, under its text size and theme.
    coloured: Option<((u32, bool), LayoutJob)>,
    /// The file on screen.
    pub file: u32,
    /// A line of it to scroll to, once it has been laid out.
    reveal: Option<u32>,
    pub cursor_line: Option<SourceLine>,
    is_new: bool,
    /// Whether the gutter has room for cost bars. It stays while the text does not run, so that typing shifts nothing.
    has_costs: bool,
}

/// Where a line of the source lies. It takes several rows when it wraps.
struct LinePlace {
    at: SourceLine,
    height: Rangef,
    /// The right end of its first row, at mid-height.
    end: Pos2,
    /// Where its text begins.
    left: f32,
}

impl Editor {
    pub fn id() -> Id {
        Id::unique("program editor")
    }

    pub fn reveal(&mut self, line: SourceLine) {
        self.turn_to(line.file);
        self.reveal = Some(line.number.max(1));
    }

    /// Shows another of the program's files. The undo history goes, since it holds the text of this one.
    pub fn turn_to(&mut self, file: u32) {
        if file != self.file {
            *self = Self { file, is_new: true, ..Self::default() };
        }
    }

    /// Forgets the undo history, which must not bring one program's text into another's file.
    pub fn turn_page(&mut self) {
        *self = Self { is_new: true, reveal: Some(1), ..Self::default() };
    }

    /// Fills `ui`. `report` is given only while its line numbers are this text's.
    /// `other_bytes` is the length of the program's other files. Gives whether it was edited.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        text: &mut dyn TextBuffer,
        other_bytes: usize,
        report: Option<&ProgramReport>,
        commands: &mut Vec<Command>,
    ) -> bool {
        if std::mem::take(&mut self.is_new) {
            egui::text_edit::TextEditState::default().store(ui.ctx(), Self::id());
        }
        if ui.memory(|memory| memory.has_focus(Self::id())) {
            adapt_input(ui, text.as_str());
        }
        commands.extend(refuse_overflow(ui, text.as_str(), other_bytes).then_some(Command::RefuseText));
        if let Some(run) =
            report.map(|report| &report.run).filter(|run| !matches!(run.ending, Ending::Refused(_)))
        {
            self.has_costs = run.line_costs.iter().any(|cost| cost.line.file == self.file);
        }
        let bars_width = if self.has_costs { listing::cost_width(ui.available_width()) } else { 0.0 };
        let room = ui.available_size();
        let size = text_size(room - vec2(bars_width, 0.0));
        let mut annotations = report.map(ProgramReport::annotations).unwrap_or_default();
        annotations.retain(|annotation| annotation.line.file == self.file);
        let scrolled = ScrollArea::vertical()
            .id_salt(("source", self.file))
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| {
                let backdrop = ui.painter().add(Shape::Noop);
                let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
                    let mut job = self.colour(ui, text.as_str(), size);
                    job.wrap.max_width = width;
                    let mut galley = ui.painter().layout_job(job);
                    if !annotations.is_empty() {
                        make_room(Arc::make_mut(&mut galley), &annotations, listing::annotation_height(size));
                    }
                    galley
                };
                let margin = Margin { left: GUTTER as i8, right: 12, top: 6, bottom: 6 };
                // The two margins together may be wider than either can be.
                let for_bars = Margin { left: bars_width as i8, ..Margin::ZERO };
                let output = TextEdit::multiline(text)
                    .id(Self::id())
                    .code_editor()
                    .hint_text("Paste CUDA source here, or drop a .cu file on the window")
                    .frame(Frame::NONE.inner_margin(margin).outer_margin(for_bars))
                    .desired_width(f32::INFINITY)
                    .min_size(room)
                    .layouter(&mut layouter)
                    .show(ui);
                ui.ctx().accesskit_node_builder(Self::id(), |node| node.set_label("Source code"));
                if let Some(range) = output.cursor_range {
                    let before = text.as_str().chars().take(range.primary.index.0);
                    let number = 1 + before.filter(|&c| c == '\n').count() as u32;
                    self.cursor_line = Some(SourceLine { file: self.file, number });
                }
                let lines = lines(self.file, &output.galley, output.galley_pos);
                if let Some(line) = self.reveal.take().and_then(|number| lines.get(number as usize - 1)) {
                    let height = subject(line, &lines, &annotations, room.y, size);
                    let rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), height);
                    if !ui.clip_rect().y_range().shrink(4.0).contains(rect.min.y)
                        || rect.max.y > ui.clip_rect().max.y
                    {
                        ui.scroll_to_rect(rect, Some(Align::Center));
                    }
                }
                let shapes = gutter(ui, &lines, report, size, bars_width, commands);
                if let Some(report) = report {
                    cost_bars(ui, &lines, report, size, bars_width, commands);
                }
                annotate(ui, &lines, &annotations, size);
                ui.painter().set(backdrop, Shape::Vec(shapes));
                output.response.changed()
            });
        scrolled.inner
    }

    fn colour(&mut self, ui: &Ui, text: &str, size: f32) -> LayoutJob {
        let key = (size.to_bits(), palette(ui).is_dark);
        self.coloured.take_if(|(old_key, job)| *old_key != key || job.text != text);
        let colour = || {
            let mut job = syntax::highlighted(text, size, Some((size * 1.5).round()), palette(ui));
            hang_wrapped_rows(&mut job, size * 0.6);
            typing::part_letters(&mut job);
            (key, job)
        };
        self.coloured.get_or_insert_with(colour).1.clone()
    }
}

/// Makes a line that wraps go on a little to the right of its own start.
fn hang_wrapped_rows(job: &mut LayoutJob, letter_width: f32) {
    const DEEPEST_COLUMNS: usize = 20;
    let mut line_start = 0;
    for section in &mut job.sections {
        let bytes = section.byte_range.as_usize();
        if let Some(newline) = job.text[bytes.clone()].rfind('\n') {
            line_start = bytes.start + newline + 1;
        }
        let blanks = job.text[line_start..].chars().take(DEEPEST_COLUMNS).map_while(|letter| match letter {
            ' ' => Some(1),
            '\t' => Some(INDENT.len()),
            _ => None,
        });
        section.wrap_indent =
            letter_width * (blanks.sum::<usize>().min(DEEPEST_COLUMNS) + INDENT.len()) as f32;
    }
}

/// In half points: about 64 characters across and 26 lines down, within what is comfortable to read.
fn text_size(room: egui::Vec2) -> f32 {
    ((room.x / 21.0).min(room.y.max(490.0) / 19.5).floor() / 2.0).clamp(11.0, 17.0)
}

/// Moves the rows down that follow an annotated line.
fn make_room(galley: &mut Galley, annotations: &[Annotation], height: f32) {
    let mut line = 1;
    let mut shift = 0.0;
    for row in &mut galley.rows {
        row.pos.y += shift;
        if row.ends_with_newline {
            shift += annotations.iter().filter(|annotation| annotation.line.number == line).count() as f32
                * height;
            line += 1;
        }
    }
    let whole = annotations.len() as f32 * height;
    galley.rect.max.y += whole;
    galley.mesh_bounds.max.y += whole;
}

/// The height of a line, and of all annotated lines with it when it is one of them and they fit in `room`.
fn subject(
    line: &LinePlace,
    lines: &[LinePlace],
    annotations: &[Annotation],
    room: f32,
    size: f32,
) -> Rangef {
    let is_annotated = |line: &&LinePlace| annotations.iter().any(|annotation| annotation.line == line.at);
    let all = lines.iter().filter(is_annotated).fold(line.height, |all, line| {
        let under = annotations.iter().filter(|annotation| annotation.line == line.at).count() as f32;
        let bottom = line.height.max + under * listing::annotation_height(size);
        Rangef::new(all.min.min(line.height.min), all.max.max(bottom))
    });
    if is_annotated(&line) && all.span() <= room { all } else { line.height }
}

/// Paints each annotation in the room under its line.
fn annotate(ui: &Ui, lines: &[LinePlace], annotations: &[Annotation], size: f32) {
    let height = listing::annotation_height(size);
    for (index, annotation) in annotations.iter().enumerate() {
        let Some(line) = lines.get((annotation.line.number as usize).wrapping_sub(1)) else { continue };
        let above = annotations[..index].iter().filter(|other| other.line == annotation.line).count();
        let top = line.height.max - lift(size) + above as f32 * height;
        let row = Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + height);
        let model = lines.get((annotation.indented_as.number as usize).wrapping_sub(1)).unwrap_or(line);
        listing::annotate(ui.painter(), palette(ui), row, model.left, annotation, size);
        paint::announce(ui, row, &format!("Line {}: {}", line.at.number, annotation.words.replace('`', "")));
    }
}

/// Text sits this far above the middle of its row.
fn lift(size: f32) -> f32 {
    (size * 0.09).round()
}

/// Makes Enter keep the indentation and Tab type spaces, and gives pasted text plain line ends.
fn adapt_input(ui: &Ui, text: &str) {
    let range = TextEdit::load_state(ui.ctx(), Editor::id()).and_then(|state| state.cursor.char_range());
    let range = range.unwrap_or(CCursorRange::one(CCursor::new(0)));
    ui.input_mut(|input| {
        for event in &mut input.events {
            match event {
                Event::Paste(pasted) => *pasted = plain_line_ends(pasted),
                Event::Key { key: Key::Enter, pressed: true, modifiers: Modifiers::NONE, .. } => {
                    let before: String = text.chars().take(range.as_sorted_char_range().start.0).collect();
                    *event = Event::Paste(line_break(&before));
                }
                Event::Key { key: Key::Tab, pressed: true, modifiers: Modifiers::NONE, .. }
                    if range.is_empty() =>
                {
                    *event = Event::Paste(INDENT.to_owned());
                }
                _ => {}
            }
        }
    });
}

/// Drops typed and pasted text that would take the source past its limit. Gives whether there was any.
fn refuse_overflow(ui: &Ui, text: &str, other_bytes: usize) -> bool {
    let has_focus = ui.memory(|memory| memory.has_focus(Editor::id()));
    let range = TextEdit::load_state(ui.ctx(), Editor::id()).and_then(|state| state.cursor.char_range());
    let mut selected_bytes = range.map_or(0, |range| range.slice_str(text).len());
    let mut room = SOURCE_BYTES.saturating_sub(text.len() + other_bytes);
    let area = ui.max_rect();
    let mut overflows = |event: &mut Event| {
        let event = &*event;
        let Some(added) = paste::text_of(event) else { return false };
        // A middle click adds where it points. Anything else takes the selection's place.
        let freed = match event {
            Event::MiddleClickPaste { pos, .. } if area.contains(*pos) => 0,
            Event::MiddleClickPaste { .. } => return false,
            _ if has_focus => selected_bytes,
            _ => return false,
        };
        let Some(left) = (room + freed).checked_sub(added.len()) else { return true };
        room = left;
        selected_bytes -= freed;
        false
    };
    ui.input_mut(|input| input.events.extract_if(.., &mut overflows).count() > 0)
}

fn line_break(before: &str) -> String {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    format!("\n{indent}{}", if line.trim_end().ends_with('{') { INDENT } else { "" })
}

fn lines(file: u32, galley: &Galley, origin: Pos2) -> Vec<LinePlace> {
    let rows_of_lines = galley.rows.split_inclusive(|row| row.ends_with_newline);
    let line = |(number, rows): (u32, &[egui::epaint::text::PlacedRow])| {
        let [first, last] = [rows.first()?, rows.last()?].map(|row| row.rect().translate(origin.to_vec2()));
        Some(LinePlace {
            at: SourceLine { file, number },
            height: Rangef::new(first.min.y, last.max.y),
            end: first.right_center(),
            left: first.min.x + listing::indentation(&rows[0]),
        })
    };
    (1..).zip(rows_of_lines).filter_map(line).collect()
}

/// Paints the numbers of the lines in view and answers clicks on them. Gives what lies behind the text.
fn gutter(
    ui: &Ui,
    lines: &[LinePlace],
    report: Option<&ProgramReport>,
    size: f32,
    bars_width: f32,
    commands: &mut Vec<Command>,
) -> Vec<Shape> {
    let painter = ui.painter();
    let palette = palette(ui);
    let across = ui.max_rect().x_range();
    let marks = report.map(ProgramReport::line_marks).unwrap_or_default();
    let mut backdrop = Vec::new();
    for line in lines.iter().filter(|line| line.height.intersects(ui.clip_rect().y_range())) {
        let own: Vec<&LineMark> = marks.iter().filter(|mark| mark.line == line.at).collect();
        let lift = lift(size);
        let band = Rect::from_x_y_ranges(across, line.height).translate(vec2(0.0, -lift));
        let middle = line.end.y - lift;
        let is_next = report.and_then(ProgramReport::next_line) == Some(line.at);
        backdrop.push(listing::line_backdrop(
            palette,
            band,
            middle,
            own.first().map(|mark| mark.meaning),
            is_next,
        ));
        if let Some(mark) = own.iter().find(|mark| mark.meaning == Meaning::Redefined) {
            listing::redefinition(painter, palette, pos2(line.end.x, middle), mark, size);
        }

        let number = band.with_max_x(across.min + bars_width + GUTTER - 6.0);
        let response = ui.interact(number, Editor::id().with(line.at.number), Sense::CLICK);
        let name = format!("Run to line {}", line.at.number);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        let colour = if response.hovered() || is_next { palette.accent } else { palette.faint };
        painter.text(
            pos2(number.max.x - 8.0, middle),
            Align2::RIGHT_CENTER,
            line.at.number,
            fonts::mono(size - 1.0),
            colour,
        );
        if response.clicked() {
            commands.push(Command::RunToLine(line.at));
        }
        response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui(|ui| {
            for mark in own.iter().take(6) {
                let colour = if mark.meaning == Meaning::Remark {
                    palette.text
                } else {
                    listing::mark_colour(palette, mark.meaning)
                };
                sentence(ui, &mark.words, colour);
            }
            ui.weak(format!("Click to run to line {}", line.at.number));
        });
    }
    backdrop
}

/// Over the gutter, so that a click on a bar is not one on its line's number.
fn cost_bars(
    ui: &Ui,
    lines: &[LinePlace],
    report: &ProgramReport,
    size: f32,
    width: f32,
    commands: &mut Vec<Command>,
) {
    let left = ui.max_rect().min.x + listing::SIGN_WIDTH;
    for cost in report.line_costs() {
        let Some(line) = lines.get((cost.line.number as usize).wrapping_sub(1)) else { continue };
        if line.at != cost.line || !line.height.intersects(ui.clip_rect().y_range()) {
            continue;
        }
        let rect =
            Rect::from_min_size(pos2(left, line.end.y - lift(size) - size * 0.7), vec2(width, size * 1.4));
        let response = ui.interact(rect, Editor::id().with(("cost", line.at.number)), Sense::click());
        if response.hovered() {
            ui.painter().rect_filled(rect.expand2(vec2(3.0, 0.0)), 4, palette(ui).raised);
        }
        cost_bar(ui.painter(), palette(ui), rect, &cost);
        let name = format!("Cost of line {}: {}", line.at.number, crate::report::closeup::cost_words(&cost));
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
        commands.extend(response.clicked().then_some(Command::Examine(cost.line, cost.call)));
        response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui(|ui| {
            sentence(ui, &report.cost_in_words(&cost), palette(ui).text);
            ui.weak("Click to see the worst of them");
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_line_keeps_the_indentation_and_deepens_it_after_a_brace() {
        assert_eq!(line_break("int main() {\n  f();"), "\n  ");
        assert_eq!(line_break("\tif (x) { "), "\n\t    ");
    }
}
