//! The buttons and keys that move through a run, and the choice of a thread to follow.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, DragValue, Key, Modifiers, PopupCloseBehavior, Rect, RichText, ScrollArea, Ui, vec2};

use super::steps::{self, Move};
use super::{Command, scrubber};
use crate::app::controls;
use crate::figure::theme::{CARD_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::program::{Position, ThreadId, ThreadStep};
use crate::report::program::ProgramReport;

pub const HEIGHT: f32 = 62.0;

pub const SHORTCUTS: &[(&str, &str)] = &[
    ("F10, Shift+F10", "Step forward, back"),
    ("F9, Shift+F9", "Next, previous CUDA call"),
    ("Ctrl+Enter", "Run to the end; with Shift, go to the start"),
    ("Ctrl+F10", "Run to the cursor's line, or click a line number"),
    ("F8", "Next finding"),
    ("F7", "Switch a lesson's mistake and fix"),
    ("Ctrl+V", "Outside the editor, paste a new program"),
    ("Ctrl+S", "Save an edited program"),
    ("Esc, then Tab", "Leave the editor, where Tab indents"),
    ("Esc", "Close the bytes, or a warp's request"),
];

/// A key with a modifier comes before the same key without, which would also match it.
const KEYS: [(Modifiers, Key, Command); 9] = [
    (Modifiers::COMMAND, Key::F10, Command::RunToCursor),
    (Modifiers::SHIFT, Key::F10, Command::Move(Move::Back)),
    (Modifiers::NONE, Key::F10, Command::Move(Move::Forward)),
    (Modifiers::SHIFT, Key::F9, Command::Move(Move::PreviousCall)),
    (Modifiers::NONE, Key::F9, Command::Move(Move::NextCall)),
    (Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Enter, Command::Move(Move::Start)),
    (Modifiers::COMMAND, Key::Enter, Command::Move(Move::End)),
    (Modifiers::NONE, Key::F8, Command::NextFinding),
    (Modifiers::NONE, Key::F7, Command::SwitchSide),
];

pub fn read_keys(ctx: &egui::Context, commands: &mut Vec<Command>) {
    for (modifiers, key, command) in KEYS {
        if ctx.input_mut(|input| input.consume_key(modifiers, key)) {
            commands.push(command);
        }
    }
}

/// The stepping buttons.
pub fn buttons(ui: &mut Ui, report: &ProgramReport, at: Position, commands: &mut Vec<Command>) {
    let buttons = [
        (Move::Start, "Start", "Go to the start"),
        (Move::PreviousCall, "◀◀", "Previous CUDA call"),
        (Move::Back, "Back", "Step back"),
        (Move::Forward, "Step", "Step forward"),
        (Move::NextCall, "▶▶", "Next CUDA call"),
        (Move::End, "Run", "Run to the end"),
    ];
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 4.0);
    ui.spacing_mut().button_padding = vec2(8.0, 3.0);
    for (way, words, name) in buttons {
        let size = if words.is_ascii() { 13.0 } else { 9.5 };
        let colour =
            if steps::destination(report, at, way) == at { palette(ui).faint } else { palette(ui).text };
        // It stays enabled at the end of the run, so that it keeps the keyboard.
        let button = Button::new(RichText::new(words).size(size).color(colour)).min_size(vec2(0.0, 24.0));
        if controls::named(ui.add(button), name).clicked() {
            commands.push(Command::Move(way));
        }
    }
    ui.spacing_mut().item_spacing.x = spacing;
}

#[derive(Default)]
pub struct Stepper {
    /// What the thread menu holds.
    chosen: ThreadId,
}

impl Stepper {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        report: &ProgramReport,
        at: Position,
        commands: &mut Vec<Command>,
    ) {
        ui.painter().rect_filled(rect, CARD_RADIUS, palette(ui).card);
        paint::within(ui, rect.shrink2(vec2(10.0, 7.0)), |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            let words = |ui: &mut Ui, _: &mut _| {
                ui.add_space(4.0);
                let whole = place(report, at);
                let fits = paint::text_width(ui.painter(), &whole, fonts::text(12.0)) <= ui.available_width();
                let words = if fits { &whole } else { whole.trim_start_matches("Thread ") };
                let words = RichText::new(words).size(12.0).color(palette(ui).muted);
                ui.add(egui::Label::new(words).truncate());
            };
            controls::split_row(ui, ("stepper", 24.0), commands, words, |ui, commands| {
                warp_button(ui, report, commands);
                self.thread_button(ui, report, at, commands);
                buttons(ui, report, at, commands);
            });
            commands.extend(scrubber::show(ui, report, at).map(Command::GoTo));
        });
    }

    fn thread_button(
        &mut self,
        ui: &mut Ui,
        report: &ProgramReport,
        at: Position,
        commands: &mut Vec<Command>,
    ) {
        if steps::launches(&report.run).next().is_none() {
            return;
        }
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let button =
            Button::new("Thread…").selected(matches!(at, Position::Thread(_))).min_size(vec2(0.0, 24.0));
        let (response, menu) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
            controls::menu_body(ui, 300.0);
            self.thread_menu(ui, report, at, commands);
        });
        if menu.is_none() {
            self.chosen = suggestion(report, at);
        }
        controls::named(response, "Follow a thread");
    }

    fn thread_menu(
        &mut self,
        ui: &mut Ui,
        report: &ProgramReport,
        at: Position,
        commands: &mut Vec<Command>,
    ) {
        controls::section(ui, "Launch");
        let launches: Vec<_> = steps::launches(&report.run).collect();
        ScrollArea::vertical().max_height(130.0).show_rows(ui, 22.0, launches.len(), |ui, rows| {
            for (index, call) in rows.filter_map(|row| Some((row, report.call(launches[row])?))) {
                let words =
                    format!("{}. {}, line {}", index + 1, call.name, report.run.named(call.line).short());
                if controls::radio(ui, self.chosen.call == launches[index], &words).clicked() {
                    self.chosen.call = launches[index];
                }
            }
        });
        let shape = report.call(self.chosen.call).and_then(|call| call.launch).unwrap_or_default();
        index_row(ui, "blockIdx", &mut self.chosen.block, shape.grid);
        index_row(ui, "threadIdx", &mut self.chosen.thread, shape.block);
        ui.add_space(4.0);
        if controls::primary(ui, "Follow it").clicked() {
            commands.push(Command::GoTo(Position::Thread(ThreadStep { thread: self.chosen, step: 0 })));
            ui.close();
        }
        if matches!(at, Position::Thread(_)) && ui.link("Return to the host").clicked() {
            commands.push(Command::Move(Move::NextCall));
            ui.close();
        }
    }
}

pub fn warp_button(ui: &mut Ui, report: &ProgramReport, commands: &mut Vec<Command>) {
    if !report.run.line_costs.is_empty() {
        let button = ui.add(Button::new("Warp").min_size(vec2(0.0, 24.0)));
        commands.extend(
            controls::named(button, "Show the costliest request of a warp")
                .clicked()
                .then_some(Command::ExamineWorst),
        );
    }
}

/// The thread being followed, the finding's, or the first of the nearest launch.
fn suggestion(report: &ProgramReport, at: Position) -> ThreadId {
    let step = match at {
        Position::Thread(at) => return at.thread,
        Position::Host(step) => step,
    };
    let distance = |call: &u64| report.call(*call).map(|call| call.step.abs_diff(step));
    let call = steps::launches(&report.run).min_by_key(distance).unwrap_or(0);
    report
        .shown_finding()
        .and_then(|finding| finding.thread)
        .unwrap_or(ThreadId { call, ..ThreadId::default() })
}

fn index_row(ui: &mut Ui, name: &str, index: &mut [u32; 3], extent: [u32; 3]) {
    ui.horizontal(|ui| {
        ui.add_sized([74.0, 22.0], egui::Label::new(RichText::new(name).monospace()));
        for ((value, extent), axis) in index.iter_mut().zip(extent).zip(["x", "y", "z"]) {
            let last = extent.saturating_sub(1);
            let field = DragValue::new(value).range(0..=last).prefix(format!("{axis} ")).speed(0.3);
            let field = ui.add_enabled(last > 0, field).on_hover_text(format!("From 0 to {last}"));
            ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(format!("{name}.{axis}")));
        }
    });
}

fn place(report: &ProgramReport, at: Position) -> String {
    let of = |step: u64, count: u64| format!("{} of {}", size::count(step.min(count)), size::count(count));
    match (at, &report.thread) {
        (Position::Host(step), _) => format!("Step {}", of(step, report.run.timeline.count)),
        (Position::Thread(at), Some(timeline)) => format!("Thread step {}", of(at.step, timeline.count)),
        (Position::Thread(at), None) => format!("Thread step {}", size::count(at.step)),
    }
}
