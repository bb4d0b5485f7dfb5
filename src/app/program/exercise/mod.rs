//! An exercise in the Program view: the student's buttons, and what they do.

mod handout;

use egui::Ui;

pub use handout::Handout;

use super::document::Document;
use super::lens::Lens;
use super::{Command, ProgramView};
use crate::app::{Message, controls};
use crate::labs::Tab;
use crate::program::Position;
use crate::program::exercise::{Asked, Hint};
use crate::report::program::ProgramReport;

#[derive(Clone, Copy, Debug)]
pub enum ExerciseCommand {
    /// `None` hides the hints again.
    Ask(Option<Asked>),
    PutSizesBack,
    /// Opens the dialog that makes an exercise of the program on screen.
    HandOut,
    AskWhereToSave,
    CopyLink,
    /// Makes it an ordinary program, with all its findings.
    End,
}

/// In a row.
pub fn buttons(ui: &mut Ui, document: &Document, report: &ProgramReport, commands: &mut Vec<Command>) {
    let Some((exercise, shown)) = document.exercise.as_ref().zip(report.exercise.as_ref()) else { return };
    if let Some(next) = shown.next_hint() {
        let words = match next.hint {
            Hint::Kind => "Hint: what kind?",
            Hint::Line => "Hint: which line?",
            Hint::Fix => "Show the fix",
        };
        commands.extend(
            controls::primary(ui, words)
                .clicked()
                .then_some(Command::Exercise(ExerciseCommand::Ask(Some(next)))),
        );
    }
    if shown.is_clean() && document.has_edits() && controls::primary(ui, "Save to hand in").clicked() {
        commands.push(Command::Save);
    }
    if shown.hint.is_some() && ui.button("Hide the hints").clicked() {
        commands.push(Command::Exercise(ExerciseCommand::Ask(None)));
    }
    if !exercise.has_sizes_of(&report.source) && ui.button("Put the sizes back").clicked() {
        commands.push(Command::Exercise(ExerciseCommand::PutSizesBack));
    }
    if report.shown_task().is_none() && report.finding.is_none() && ui.button("Back to the task").clicked() {
        commands.push(Command::GoTo(Position::Host(0)));
    }
}

/// The ways to pass it on, as it now reads and with no hint.
pub fn handing_on(ui: &mut Ui, commands: &mut Vec<Command>) {
    let menu = ui.menu_button(("Hand out", "▾"), |ui| {
        let ways = [
            ("Save as a file…", ExerciseCommand::AskWhereToSave),
            ("Copy a link", ExerciseCommand::CopyLink),
        ];
        for (words, command) in ways {
            commands.extend(ui.button(words).clicked().then_some(Command::Exercise(command)));
        }
    });
    menu.response.accessible_name("Hand out");
}

impl ProgramView {
    pub(super) fn obey_exercise(&mut self, command: ExerciseCommand) {
        let document = &mut self.desk.current;
        match (command, &mut document.exercise) {
            (ExerciseCommand::Ask(asked), Some(exercise)) => {
                exercise.asked = asked;
                self.feed.lens = Lens::default();
            }
            (ExerciseCommand::PutSizesBack, Some(exercise)) => document.defines.clone_from(&exercise.defines),
            (ExerciseCommand::End, exercise) => *exercise = None,
            (ExerciseCommand::AskWhereToSave, Some(_)) => self.ask_where_exercise_goes(),
            (ExerciseCommand::CopyLink, Some(exercise)) => {
                let exercise = Some(exercise.without_hints());
                let settings = Document { exercise, ..document.clone() }.for_a_link();
                self.outbox.push(Message::CopyLinkTo { tab: Tab::Program, settings });
            }
            (ExerciseCommand::HandOut, None) => self.begin_handout(),
            _ => {}
        }
    }
}
