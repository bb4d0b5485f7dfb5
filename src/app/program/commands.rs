//! What the view's parts ask for, and what each request does.

use std::path::Path;

use super::ProgramView;
use super::disk::{self, Saving, Watch};
use super::document::{Document, Origin};
use super::steps::{self, Move};
use crate::app::actions::Action;
use crate::app::{Message, ViewContext};
use crate::memory::size;
use crate::program::lessons::Lesson;
use crate::program::{BufferId, Position, SOURCE_BYTES, SourceLine, ThreadId, ThreadStep};
use crate::report::Selection;
use crate::report::program::OpenBuffer;

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Move(Move),
    GoTo(Position),
    RunToLine(SourceLine),
    RunToCursor,
    /// Follows a thread up to a line.
    Follow(ThreadId, SourceLine),
    /// The same for a thread of a race, whose bytes stay open.
    FollowRival(ThreadId, SourceLine),
    /// Scrolls the editor to a line.
    Reveal(SourceLine),
    /// Goes to a finding, by its index.
    Focus(usize),
    NextFinding,
    ShowBytesOf(usize),
    OpenBytes(BufferId),
    CloseBytes,
    ShowAll,
    Cancel,
    RunAgain,
    /// Runs once more, with the kernels that were kept from the card.
    TryFaults,
    /// Sets the size that a run at its limit advises.
    Shrink,
    OpenLesson(&'static Lesson),
    SwitchSide,
    New,
    /// Brings back a document that was set aside, by its index.
    TakeUp(usize),
    /// Drops such a document.
    Discard(usize),
    PutBack,
    /// Says why typed or pasted text was not taken.
    RefuseText,
    AskWhatToOpen,
    Save,
    SaveAs,
    SettleConflict {
        keeps_edits: bool,
    },
}

impl ProgramView {
    pub(super) fn obey(&mut self, command: Command, cx: &mut ViewContext<'_>) {
        match command {
            Command::Reveal(line) => self.editor.reveal(line),
            Command::ShowAll => self.memory.show_all(),
            Command::Cancel => self.feed.cancel(),
            Command::RunAgain => self.feed.run_again(),
            Command::TryFaults => self.feed.try_faults(cx.worker, &self.desk.current),
            Command::Shrink => {
                if let Some(smaller) = self.feed.report().and_then(|report| report.run.smaller.as_ref()) {
                    self.desk.current.set_size(&smaller.name, Some(smaller.value.to_string()));
                }
            }
            Command::OpenLesson(lesson) => self.open(Document::lesson(lesson, false)),
            Command::New => self.open(Document::untitled("")),
            Command::TakeUp(index) => {
                if let Some(document) = self.desk.set_aside.get(index) {
                    self.open(document.clone());
                }
            }
            Command::Discard(index) => self.desk.discard(index),
            Command::PutBack => self.desk.put_back(),
            Command::RefuseText => {
                let limit = size::bytes(SOURCE_BYTES as u64);
                cx.send(Message::Note(format!("Nothing was added: a program may be at most {limit}.")));
            }
            Command::SwitchSide => self.switch_side(),
            Command::AskWhatToOpen => cx.send(Message::Do(Action::Open)),
            Command::Save => self.save(),
            Command::SaveAs => self.ask_where_to_save(),
            Command::SettleConflict { keeps_edits } => self.settle_conflict(keeps_edits),
            _ => _ = self.explore(command, cx),
        }
    }

    /// The commands that need a run. `None` when there is nothing to do it to.
    fn explore(&mut self, command: Command, cx: &mut ViewContext<'_>) -> Option<()> {
        let from = self.feed.position();
        let report = self.feed.report_mut().filter(|report| report.run.timeline.count > 0)?;
        let at = match command {
            Command::Move(way) => steps::destination(report, from, way),
            Command::GoTo(at) => at,
            Command::RunToCursor => return self.explore(Command::RunToLine(self.editor.cursor_line?), cx),
            Command::RunToLine(line) => {
                let threads = steps::likely_threads(report);
                self.feed.seek(cx.worker, line, from, threads);
                return Some(());
            }
            Command::Follow(thread, line) | Command::FollowRival(thread, line) => {
                report.opened.take_if(|_| matches!(command, Command::Follow(..)));
                let end = Position::Thread(ThreadStep { thread, step: u64::MAX });
                self.feed.seek(cx.worker, line, end, Vec::new());
                return Some(());
            }
            Command::NextFinding => {
                let is_there = from == report.run.telling_position(report.finding);
                let next = report.finding.map_or(0, |index| index + usize::from(is_there));
                let next = next.checked_rem(report.run.findings.len())?;
                return self.explore(Command::Focus(next), cx);
            }
            Command::Focus(index) | Command::ShowBytesOf(index) => {
                let finding = report.run.findings.get(index)?;
                let span = finding.bytes.filter(|_| matches!(command, Command::ShowBytesOf(_)));
                self.editor.reveal(finding.line);
                report.focus(Some(index));
                if let Some(span) = span.filter(|_| report.opened.is_none()) {
                    let mut opened = OpenBuffer { buffer: span.buffer, ..OpenBuffer::default() };
                    opened.viewpoint.selection = Some(Selection::at(span.offset.max(0) as u64));
                    report.opened = Some(opened);
                    report.keep_selection_inside();
                }
                report.run.telling_position(Some(index))
            }
            Command::OpenBytes(buffer) => {
                report.opened = Some(OpenBuffer { buffer, ..OpenBuffer::default() });
                from
            }
            Command::CloseBytes => return report.opened.take().map(drop),
            _ => return None,
        };
        self.feed.go_to(cx.worker, &self.desk.current, at);
        Some(())
    }

    pub(super) fn open(&mut self, document: Document) {
        let name = self.desk.current.title();
        if self.desk.replace(document) {
            let note = format!("Your edits to “{name}” are set aside in the Program view's menu.");
            self.outbox.push(Message::Note(note));
        }
        self.turn_page();
    }

    pub(super) fn turn_page(&mut self) {
        self.editor.turn_page();
        self.feed.turn_page();
        (self.watch, self.on_disk, self.known_defines) = Default::default();
    }

    /// An opened buffer stays open, so that the same bytes can be compared.
    fn switch_side(&mut self) {
        let Some(other) = self.desk.other_side() else { return };
        self.desk.replace(other);
        self.editor.turn_page();
        self.feed.run_again();
    }

    pub(super) fn open_file(&mut self, path: &Path) {
        match disk::read(path) {
            Ok(document) => self.open(document),
            Err(sentence) => self.outbox.push(Message::Problem(sentence)),
        }
    }

    /// Reloads a file that has changed, unless that would lose edits.
    pub(super) fn follow_disk(&mut self, ctx: &egui::Context) {
        let Origin::File(path) = &self.desk.current.origin else {
            self.watch = None;
            return;
        };
        self.watch.take_if(|watch| watch.path != *path);
        if self.watch.get_or_insert_with(|| Watch::start(ctx, path.clone())).has_fired() {
            self.compare_with_disk();
            ctx.request_repaint();
        }
    }

    fn compare_with_disk(&mut self) {
        let document = &mut self.desk.current;
        let Origin::File(path) = &document.origin else { return };
        self.on_disk = disk::read(path).ok().filter(|on_disk| on_disk.unedited != document.unedited);
        if let Some(on_disk) =
            self.on_disk.take_if(|on_disk| !document.is_edited() || on_disk.text == document.text)
        {
            *document = Document { defines: std::mem::take(&mut document.defines), ..on_disk };
        }
    }

    fn settle_conflict(&mut self, keeps_edits: bool) {
        match self.on_disk.take() {
            Some(on_disk) if keeps_edits => self.desk.current.unedited = on_disk.unedited,
            Some(on_disk) => self.open(on_disk),
            None => {}
        }
    }

    pub(super) fn save(&mut self) {
        self.compare_with_disk();
        match self.desk.current.origin.clone() {
            Origin::File(_) if self.on_disk.is_some() => {
                self.outbox.push(Message::Note(
                    "Not saved: the file has changed on disk. Choose which text to keep first.".to_owned(),
                ));
            }
            Origin::File(path) => match disk::may_save_over(&path) {
                Ok(()) => self.save_to(&path),
                Err(refusal) => {
                    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                    let copy = path.with_file_name(format!("{stem}-edited.cu"));
                    self.saving = Some(Saving::instead(&copy, &refusal));
                }
            },
            Origin::Lesson { .. } | Origin::Text(_) => self.ask_where_to_save(),
        }
    }

    fn ask_where_to_save(&mut self) {
        let path = match &self.desk.current.origin {
            Origin::File(path) => path.clone(),
            Origin::Lesson { .. } | Origin::Text(_) => {
                // The name may come from a capture, so only its last part is used.
                let name = self.desk.current.file_name();
                std::env::current_dir()
                    .unwrap_or_default()
                    .join(Path::new(&name).file_name().unwrap_or_default())
            }
        };
        self.saving = Some(Saving::to(&path));
    }

    pub(super) fn save_to(&mut self, path: &Path) {
        self.outbox.push(match disk::write(&mut self.desk.current, path) {
            Ok(()) => Message::Note(format!("Saved {}", path.display())),
            Err(error) => Message::Problem(error.to_string()),
        });
    }
}
