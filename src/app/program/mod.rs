//! The Program view: CUDA source beside its memory, step by step.

mod cards;
mod carried;
mod chooser;
mod commands;
mod defines;
mod desk;
mod disk;
mod document;
mod drawer;
mod editor;
mod exercise;
mod feed;
mod files_menu;
mod forms;
mod input;
mod lens;
mod link;
mod memory;
mod on_disk;
mod output_file;
mod panels;
mod project;
mod scrubber;
mod stepper;
mod steps;
mod tabs;
mod toolbar;

use std::task::Poll;

use egui::{Event, Key, Modifiers, Ui};
use serde::Deserialize;
use serde_json::Value;

pub use self::carried::Carried;
pub use self::document::Document;
pub use self::editor::Editor;
pub use self::project::Addition;

use self::commands::Command;
use self::desk::Desk;
use self::document::Origin;
use self::feed::Feed;
use super::busy::Patience;
use super::{Message, ProgramToOpen, View, ViewContext};
use crate::program::{Define, Ending, Position, SourceLine};
use crate::report::{Content, CudaLines, Playback, Report, Snapshot, Source};

#[derive(Default)]
pub struct ProgramView {
    desk: Desk,
    on_disk: on_disk::OnDisk,
    saving: Option<disk::Saving>,
    adding: Option<files_menu::Adding>,
    output_file: Option<output_file::OutputFile>,
    handout: Option<exercise::Handout>,
    feed: Feed,
    /// Those of the last source that could be read, so that the sliders outlast a typing mistake.
    known_defines: Vec<Define>,
    /// The moment, and the line of a request or a hint, that the editor was last scrolled for.
    revealed: Option<(Position, Option<SourceLine>)>,
    tabs: tabs::Strip,
    editor: Editor,
    forms: forms::Forms,
    drawer: drawer::Drawer,
    memory: memory::MemoryPane,
    stepper: stepper::Stepper,
    cards_height: f32,
    /// The last frame in which a menu or a field had the keyboard. Until the next is over, Escape is for leaving that.
    in_control_at: Option<u64>,
    patience: Patience,
    commands: Vec<Command>,
    outbox: Vec<Message>,
}

impl ProgramView {
    fn read_input(&mut self, cx: &ViewContext<'_>) {
        if cx.egui.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        stepper::read_keys(cx.egui, &mut self.commands);
        let frame = cx.egui.cumulative_frame_nr();
        if cx.egui.text_edit_focused() || egui::Popup::is_any_open(cx.egui) {
            self.in_control_at = Some(frame);
        }
        let is_escape_taken = self.in_control_at.is_some_and(|at| frame <= at + 1);
        if cx.egui.text_edit_focused() || cx.presenting {
            return;
        }
        let closing =
            self.feed.report().filter(|_| !is_escape_taken).and_then(|report| match report.closeup {
                Some(_) => Some(Command::CloseCloseup),
                None => report.opened.map(|_| Command::CloseBytes),
            });
        if closing.is_some() && cx.egui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            self.commands.extend(closing);
        }
        let is_paste = |event: &mut Event| matches!(event, Event::Paste(text) if !text.trim().is_empty());
        if let Some(Event::Paste(text)) =
            cx.egui.input_mut(|input| input.events.extract_if(.., is_paste).last())
        {
            self.open(Document::untitled(&text));
        }
    }

    /// Keeps the sliders and the editor's scrolling in step with the report.
    fn follow_report(&mut self, is_typing: bool) {
        let Some(report) =
            self.feed.report().filter(|report| report.source.texts().eq(self.desk.current.texts()))
        else {
            self.revealed = None;
            return;
        };
        if !matches!(report.run.ending, Ending::Refused(_)) && report.run.defines != self.known_defines {
            defines::drop_overtaken(&mut self.desk.current, &self.known_defines, &report.run.defines);
            self.known_defines.clone_from(&report.run.defines);
        }
        let hinted = report.exercise.as_ref().and_then(|shown| shown.line);
        let subject = report.closeup.as_ref().map(|shown| shown.closeup.line).or(hinted);
        let before = self.revealed.replace((report.moment.at, subject));
        if !report.run.kernels.is_empty() || !matches!(report.run.ending, Ending::Refused(_)) {
            self.forms.kernels.clone_from(&report.run.kernels);
        }
        let line = report.line_of_interest();
        // A written `main` comes into view only when the user steps through it.
        let is_aside = line.file >= self.desk.current.file_count()
            && report.run.problem().is_none()
            && report.moment.at == report.run.telling_position(report.finding)
            && report.finding.is_none();
        let has_no_line = line.is_none() && (self.editor.file > 0 || report.exercise.is_some());
        if before != self.revealed && !(is_typing && before.is_none() || is_aside || has_no_line) {
            self.editor.reveal(line);
        }
    }
}

impl View for ProgramView {
    fn shows_progress(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut ViewContext<'_>) {
        self.read_input(cx);
        for command in std::mem::take(&mut self.commands) {
            self.obey(command, cx);
            cx.egui.request_repaint();
        }
        self.follow_disk(cx.egui);
        if self.feed.is_due(cx.egui, &self.desk.current) {
            self.gather();
        }
        self.outbox.extend(self.feed.update(cx.egui, cx.worker, &self.desk.current).map(Message::Note));
        self.follow_report(cx.egui.text_edit_focused());
        self.outbox.drain(..).for_each(|message| cx.send(message));
    }

    fn controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        self.source_panel(ui);
    }

    fn controls_width(&self, window_width: f32) -> Option<f32> {
        Some((window_width * 0.43).min(860.0).round())
    }

    fn main_controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        self.presenting_row(ui, cx);
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        self.stage(ui, cx);
        if let Some((file, path)) = disk::ask_where_to_save(cx.egui, &mut self.saving) {
            self.save_to(file, &path);
        }
        if let Some(addition) = files_menu::Adding::ask(cx.egui, &mut self.adding) {
            self.add(&addition);
        }
        self.tend_handout(cx.egui);
        self.outbox.extend(output_file::OutputFile::tend(cx.egui, cx.worker, &mut self.output_file));
    }

    fn source(&self) -> Option<Source> {
        self.feed.latest.source()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.feed.latest.snapshot()
    }

    fn snapshot_to_keep(&mut self, cx: &mut ViewContext<'_>) -> Poll<Option<Snapshot>> {
        self.feed.snapshot_to_keep(cx.worker)
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let Content::Program(report) = &snapshot.content else { return false };
        self.open(Document::stored_in(report));
        self.feed = Feed::resting_on((**report).clone(), snapshot.source.clone(), &self.desk.current);
        self.known_defines.clone_from(&report.run.defines);
        self.revealed = None;
        true
    }

    fn cuda_lines(&self) -> Option<CudaLines> {
        self.feed.report()?.cuda_lines()
    }

    fn settings(&self) -> Value {
        serde_json::to_value(&self.desk.current).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        let Ok(mut document) = Document::deserialize(settings) else { return };
        document.project.keep_inputs_of(&self.desk.current.project);
        self.desk.carried.refill(&mut document);
        if self.desk.is_another(&document) {
            self.open(document);
        } else {
            self.desk.current = document;
        }
        // Headers that came only with the next run would count as a new change, and Undo could never pass it.
        self.gather();
    }

    fn link_settings(&self) -> Result<Value, String> {
        Ok(self.desk.current.for_a_link())
    }

    fn link_contents(&self) -> &'static str {
        "the program's source, its arguments and any files that it reads"
    }

    fn follow_link(&mut self, settings: &Value) -> bool {
        Document::from_a_link(settings).map(|document| self.open(document)).is_some()
    }

    fn lasting_settings(&self) -> Value {
        self.desk.settings()
    }

    fn drafts(&self) -> Vec<&Document> {
        self.desk.drafts()
    }

    fn resume(&mut self, settings: &Value, drafts: &[Document]) {
        self.desk = Desk::resume(settings, drafts);
    }

    fn playback(&self) -> Option<Playback> {
        self.feed.report()?.playback()
    }

    fn seek(&mut self, step: Option<u64>) {
        if let Some(report) = self.feed.report_mut() {
            report.seek(step);
        }
    }

    fn shortcuts(&self) -> &'static [(&'static str, &'static str)] {
        stepper::SHORTCUTS
    }

    fn open_program(&mut self, program: &ProgramToOpen) -> bool {
        match program {
            ProgramToOpen::File(path) => self.open_file(path),
            ProgramToOpen::Addition(addition) => self.add(addition),
            ProgramToOpen::Text { name, text } => self.open(Document::new(Origin::Text(name.clone()), text)),
            ProgramToOpen::Example { name, text, choice } => {
                self.open(Document::new(Origin::Text(name.clone()), text));
                self.feed.lens = lens::Lens::awaiting(choice.clone(), text);
            }
        }
        true
    }

    fn save_edits(&mut self) -> bool {
        let has_edits = self.desk.current.has_edits();
        self.commands.extend(has_edits.then_some(Command::Save));
        has_edits
    }
}
