//! What the view's parts ask for, and what each request does.

use super::ProgramView;
use super::document::Document;
use super::exercise::ExerciseCommand;
use super::files_menu::{Adding, Part, Wanted};
use super::on_disk::OnDisk;
use super::output_file::OutputFile;
use super::project::Addition;
use super::steps::{self, Move};
use crate::app::actions::Action;
use crate::app::{Message, ViewContext};
use crate::memory::size;
use crate::program::lessons::Lesson;
use crate::program::{
    AccessChoice, BufferId, Position, ReadWrittenFile, SOURCE_BYTES, SourceLine, ThreadId, ThreadStep,
};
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
    /// Shows the worst request of a line in a launch, which is an index among the calls.
    Examine(SourceLine, u64),
    ExamineWorst,
    CloseCloseup,
    ShowAll,
    Cancel,
    RunAgain,
    /// Runs once more, with the kernels that were kept from the card.
    TryFaults,
    /// Sets the size that a run at its limit advises.
    Shrink,
    OpenLesson(&'static Lesson),
    SwitchSide,
    Exercise(ExerciseCommand),
    New,
    /// Brings back a document that was set aside, by its index.
    TakeUp(usize),
    /// Drops such a document.
    Discard(usize),
    PutBack,
    /// Says why typed or pasted text was not taken.
    RefuseText,
    AskWhatToOpen,
    ShowFile(u32),
    AskWhatToAdd(Wanted),
    /// Adds the folder that holds a missing header, by its index.
    AddNearbyFolder(usize),
    Remove(Part),
    /// For a file that the program wrote, by its index.
    AskWhereToSaveOutput(usize),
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
            Command::Examine(line, call) => {
                self.examine(
                    cx,
                    AccessChoice { call: Some(call), line: Some(line), ..AccessChoice::default() },
                );
            }
            Command::ExamineWorst => self.examine(cx, AccessChoice::default()),
            Command::CloseCloseup => self.feed.close_closeup(),
            Command::Cancel => self.feed.cancel(),
            Command::RunAgain => self.feed.run_again(),
            Command::TryFaults => self.feed.try_faults(cx.worker, &self.desk.current),
            Command::Shrink => {
                let offer = self.feed.report().and_then(|report| report.run.smaller.as_ref());
                for smaller in offer.iter().flat_map(|offer| offer.all()) {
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
            Command::Exercise(command) => self.obey_exercise(command),
            Command::AskWhatToOpen => cx.send(Message::Do(Action::Open)),
            Command::ShowFile(file) => self.editor.turn_to(file),
            Command::AskWhatToAdd(wanted) => {
                self.adding =
                    Some(Adding::new(wanted, &self.folder(), self.feed.report().map(|report| &report.run)));
            }
            Command::AddNearbyFolder(index) => {
                if let Some((_, folder)) = self.on_disk.nearby.get(index) {
                    self.add(&Addition::IncludeFolder(folder.clone()));
                }
            }
            Command::Remove(part) => self.remove(part),
            Command::AskWhereToSaveOutput(index) => {
                self.output_file = self.feed.report().and_then(|report| {
                    let path = report.run.written_files.get(index)?.path.clone();
                    Some(OutputFile::new(
                        ReadWrittenFile { source: report.source.clone(), path },
                        &self.folder(),
                    ))
                });
            }
            Command::Save => self.save(),
            Command::SaveAs => self.ask_where_to_save(self.editor.file),
            Command::SettleConflict { keeps_edits } => self.settle_conflict(keeps_edits),
            _ => _ = self.explore(command, cx),
        }
    }

    pub(super) fn examine(&mut self, cx: &ViewContext<'_>, choice: AccessChoice) {
        self.feed.examine(cx.worker, &self.desk.current, choice);
        cx.egui.request_repaint();
    }

    /// The commands that need a run. `None` when there is nothing to do it to.
    fn explore(&mut self, command: Command, cx: &mut ViewContext<'_>) -> Option<()> {
        let from = self.feed.position();
        if let Command::Focus(index) = command
            && let Some(choice) = self.feed.report()?.run.choice_for(index)
        {
            self.editor.reveal(choice.line?);
            self.feed.report_mut()?.focus(Some(index));
            self.examine(cx, choice);
            let at = self.feed.report()?.run.telling_position(Some(index));
            self.feed.go_to(cx.worker, &self.desk.current, at);
            return Some(());
        }
        if !matches!(command, Command::NextFinding) {
            self.feed.close_closeup();
        }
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
        self.on_disk = OnDisk::default();
        self.known_defines.clear();
        self.forms.kernels.clear();
    }

    /// An opened buffer stays open, so that the same bytes can be compared.
    fn switch_side(&mut self) {
        let Some(other) = self.desk.other_side() else { return };
        self.desk.replace(other);
        self.editor.turn_page();
        self.feed.run_again();
    }
}
