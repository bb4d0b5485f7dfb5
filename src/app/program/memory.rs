//! The pointer and the keyboard on the diagram, and on an opened buffer.

use std::cell::Cell;

use egui::{
    Align, CursorIcon, DragValue, Layout, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo,
    vec2,
};

use super::Command;
use super::feed::Feed;
use crate::app::canvas::Navigator;
use crate::app::{ViewContext, controls};
use crate::figure::hover::Hover;
use crate::figure::paint;
use crate::figure::program::diagram::{self, Spot, Subject};
use crate::figure::program::lanes::{self, Lanes};
use crate::figure::program::{CureIs, bytes};
use crate::memory::{Element, Marks, Region, hex, size};
use crate::program::{BufferBytes, ByteState, Position, Writer};
use crate::report::Tone;
use crate::report::program::{ByteColours, ProgramReport, writer_words};

/// In less height than this under the lanes of a race, the bytes get the toolbar's room.
const ROOM_FOR_TOOLS: f32 = 260.0;

#[derive(Default)]
pub struct MemoryPane {
    navigator: Navigator,
    /// The diagram takes the height that it needs, and scrolls.
    shows_all: bool,
}

impl MemoryPane {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ViewContext<'_>,
        mut rect: Rect,
        feed: &mut Feed,
        commands: &mut Vec<Command>,
    ) {
        if let Some(shown) = feed.report_mut().and_then(|report| report.closeup.as_mut()) {
            if let Some(lane) = crate::figure::program::closeup(ui, rect, shown) {
                shown.focus.lane = Some(lane);
                ui.ctx().request_repaint();
            }
            return;
        }
        if let Some(report) = feed.report()
            && let Some(lanes) = lanes::draw(ui, &mut rect, report, CureIs::in_window(report, cx.presenting))
        {
            commands.extend(answer_lanes(ui, &lanes, report));
        }
        if self.bytes(ui, cx, rect, feed, commands).is_none()
            && let Some(report) = feed.report()
        {
            self.diagram(ui, rect, report, commands);
        }
    }

    fn diagram(&mut self, ui: &mut Ui, rect: Rect, report: &ProgramReport, commands: &mut Vec<Command>) {
        let height = if self.shows_all { diagram::whole_height(report) } else { 0.0 };
        self.shows_all = height > rect.height();
        let mut draw = |ui: &mut Ui, rect: Rect| {
            let pointer = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(rect));
            for (index, spot) in diagram::draw(ui, rect, report, pointer).iter().enumerate() {
                commands.extend(answer(ui, index, spot, report));
            }
        };
        if !self.shows_all {
            return draw(ui, rect);
        }
        let (rect, strip) = rect.split_top_bottom_at_y(rect.max.y - 22.0);
        paint::within(ui, rect, |ui| {
            ScrollArea::vertical().id_salt("diagram").auto_shrink(false).show(ui, |ui| {
                let (whole, _) = ui.allocate_exact_size(vec2(rect.width() - 10.0, height), Sense::hover());
                draw(ui, whole);
            });
        });
        self.shows_all =
            !paint::within(ui, strip.translate(vec2(0.0, 6.0)), |ui| ui.link("Fit the diagram").clicked());
    }

    pub fn show_all(&mut self) {
        self.shows_all = true;
    }

    /// `None` when no buffer is open at this moment.
    fn bytes(
        &mut self,
        ui: &mut Ui,
        cx: &mut ViewContext<'_>,
        rect: Rect,
        feed: &mut Feed,
        commands: &mut Vec<Command>,
    ) -> Option<()> {
        let report = feed.report()?;
        let has_tools =
            !cx.presenting && (rect.height() >= ROOM_FOR_TOOLS || report.shown_encounter().is_none());
        let tools_height = if has_tools { Navigator::TOOLBAR_HEIGHT + 6.0 } else { 0.0 };
        let drawn = bytes::draw(ui, rect, report, Some(tools_height))?;
        let (&(mut opened), buffer, bytes) = report.opened_bytes()?;

        let corner = Rect::from_min_size(
            rect.right_top() + vec2(-bytes::CORNER_WIDTH, 7.0),
            vec2(bytes::CORNER_WIDTH - 8.0, 22.0),
        );
        let width = bytes
            .can_refold(buffer)
            .then(|| bytes.contents.geometry.row_bytes().div_ceil(buffer.element_type().bytes()));
        let writer = opened.viewpoint.selection.and_then(|selection| bytes.writer(selection.cursor));
        opened.fold = corner_controls(ui, corner, width, writer, commands).or(opened.fold);
        if has_tools {
            let tools = Rect::from_min_size(
                rect.min + vec2(14.0, 36.0),
                vec2(rect.width() - 28.0, Navigator::TOOLBAR_HEIGHT),
            );
            let spare = self.navigator.toolbar(ui, cx, tools, &drawn, buffer.address, &mut opened.viewpoint);
            let ui = &mut ui
                .new_child(UiBuilder::new().max_rect(spare).layout(Layout::left_to_right(Align::Center)));
            if bytes.knows_all_writers() {
                let choices = [
                    (ByteColours::Value, if buffer.shown_fields().is_empty() { "Value" } else { "Field" }),
                    (ByteColours::Line, "Line"),
                    (ByteColours::Block, "Block"),
                ];
                controls::segmented(ui, &mut opened.colours, &choices);
            }
        }
        let pointed = Cell::new(None);
        self.navigator.interact(ui, cx, &drawn, &bytes.contents, &mut opened.viewpoint, |offset| {
            pointed.set(pointed.get().or(Some(offset).filter(|&offset| bytes.writer(offset).is_none())));
            describe(report, bytes, offset)
        });
        let selected = opened.viewpoint.selection.map(|selection| selection.cursor);
        feed.fetch_details(cx.worker, &drawn.missing, pointed.get().or(selected));
        let report = feed.report_mut()?;
        report.opened = Some(opened);
        report.refold();
        Some(())
    }
}

/// The close button, a link to the selected byte's `writer`, and the `width` of a row where that is a
/// choice. Gives a new width.
fn corner_controls(
    ui: &mut Ui,
    rect: Rect,
    width: Option<u64>,
    writer: Option<&Writer>,
    commands: &mut Vec<Command>,
) -> Option<u64> {
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::right_to_left(Align::Center)));
    ui.spacing_mut().button_padding = vec2(8.0, 2.0);
    commands
        .extend(controls::named(ui.button("✕"), "Close the bytes").clicked().then_some(Command::CloseBytes));
    commands.extend(writer.and_then(|writer| writer_link(ui, writer)));
    let mut width = width?;
    let field = ui.add(
        DragValue::new(&mut width)
            .range(1..=u32::MAX)
            .prefix("Fold at ")
            .speed(0.2)
            .update_while_editing(false),
    );
    let field = field
        .accessible_name("Elements in a row")
        .on_hover_text("The buffer is one line of bytes. Drag or type the elements to show in a row.");
    field.changed().then_some(width)
}

fn answer(ui: &Ui, index: usize, spot: &Spot, report: &ProgramReport) -> Option<Command> {
    let is_live = |id: &_| {
        report.moment.buffer(*id).is_some_and(|buffer| buffer.freed_on_line.is_none() && buffer.bytes > 0)
    };
    let (words, command) = match &spot.subject {
        Subject::Variable { words, buffer } => {
            (words.as_str(), buffer.filter(is_live).map(Command::OpenBytes))
        }
        Subject::Buffer { words, buffer } => {
            (words.as_str(), Some(*buffer).filter(is_live).map(Command::OpenBytes))
        }
        Subject::More => ("Show everything", Some(Command::ShowAll)),
    };
    let (sense, role) =
        if command.is_some() { (Sense::click(), Role::Button) } else { (Sense::hover(), Role::Label) };
    let mut response = ui.interact(spot.rect, ui.scope_id().with(("diagram", index)), sense);
    response.widget_info(|| WidgetInfo::labeled(role, true, words));
    if command.is_some() {
        response = response.on_hover_cursor(CursorIcon::PointingHand);
    }
    let response = response.on_hover_ui(|ui| {
        ui.label(words);
        if let (Subject::Buffer { .. }, Some(meaning)) =
            (&spot.subject, crate::figure::glossary::meaning(words))
        {
            ui.weak(meaning);
        }
        if matches!(command, Some(Command::OpenBytes(_))) {
            ui.weak("Click to open the bytes");
        }
    });
    command.filter(|_| response.clicked())
}

/// A click on what a thread does goes to that thread.
fn answer_lanes(ui: &Ui, lanes: &Lanes, report: &ProgramReport) -> Option<Command> {
    let Lanes { encounter, card, boxes } = lanes;
    paint::announce(
        ui,
        *card,
        &format!("Two threads. The cure: {}", encounter.cure_words().replace('`', "")),
    );
    let seen_at = report.focused_finding()?.within_kernel();
    let mut chosen = None;
    for (index, (party, rect)) in encounter.parties.iter().zip(boxes).enumerate() {
        let words = format!(
            "{} of {} {} on line {}",
            party.thread.in_block(),
            party.thread.block_name(),
            party.action(),
            report.run.named(party.line)
        );
        let response = ui.interact(*rect, ui.scope_id().with(("lane", index)), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &words));
        if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&words).clicked() {
            chosen = Some(match seen_at {
                Some(at) if party.thread == at.thread => Command::GoTo(Position::Thread(at)),
                _ => Command::FollowRival(party.thread, party.line),
            });
        }
    }
    chosen
}

fn writer_link(ui: &mut Ui, writer: &Writer) -> Option<Command> {
    let (words, command) = match writer.thread {
        _ if writer.line.is_none() => return None,
        Some(thread) => ("Follow its writer", Command::Follow(thread, writer.line)),
        None => ("Show its line", Command::Reveal(writer.line)),
    };
    ui.link(RichText::new(words).size(12.0)).clicked().then_some(command)
}

fn describe(report: &ProgramReport, bytes: &BufferBytes, offset: u64) -> Hover {
    let geometry = &bytes.contents.geometry;
    let buffer = report.moment.buffer(bytes.buffer);
    let (element, (row, byte)) = (geometry.element(), geometry.locate(offset));
    let writer = bytes.writer(offset);
    let member = buffer.and_then(|buffer| buffer.member_at(offset));
    let offsets =
        member.as_ref().map_or_else(|| geometry.element_at(offset), |member| member.offsets.clone());
    let number = member.as_ref().map_or(element, |member| member.field.number.unwrap_or(Element::Struct(0)));
    let has_value = |writer: &Writer| matches!(writer.state, ByteState::Written | ByteState::Tainted);
    let is_here = writer.is_some_and(has_value);
    let marks = bytes.contents.element_at(offset).map_or(Marks::NONE, |(marks, _)| marks);
    let is_whole = !marks.any(Marks::UNTOUCHED) && !offsets.clone().any(|at| bytes.contents.is_unknown(at));
    let value = bytes.contents.bytes(offsets).filter(|_| is_here && is_whole);
    let place = match buffer.and_then(|buffer| buffer.rows) {
        Some(_) if geometry.region(row, byte) == Region::Padding => {
            format!("Padding of row {}", size::count(row))
        }
        _ if let Some(member) = member => member.name,
        _ if buffer.is_some_and(|buffer| !buffer.shown_fields().is_empty()) => "Between fields".to_owned(),
        Some(_) => format!("Row {}, column {}", size::count(row), size::count(byte / element.bytes())),
        None => format!("Element {}", size::count(offset / element.bytes())),
    };
    let address = buffer.map(|buffer| format!(" at {}", buffer.address + offset)).unwrap_or_default();
    let mut lines = Vec::new();
    lines.extend(
        value.as_ref().map(|value| (format!("Bytes {}", hex(&value[..value.len().min(16)])), Tone::Plain)),
    );
    if is_here && !is_whole {
        lines.push(("Only part of this element has a value".to_owned(), Tone::Warning));
    }
    if let Some(writer) = writer {
        let tone = if writer.state == ByteState::Written { Tone::Good } else { Tone::Warning };
        lines.push((writer_words(report, writer), tone));
        let statement: String = report.line(writer.line).trim().chars().take(70).collect();
        lines.extend((!statement.is_empty()).then_some((statement, Tone::Plain)));
    }
    Hover {
        title: format!(
            "{place}{}",
            value.map(|value| format!(" = {}", number.format(&value))).unwrap_or_default()
        ),
        arithmetic: format!("byte {}{address}", size::count(offset)),
        lines,
    }
}
