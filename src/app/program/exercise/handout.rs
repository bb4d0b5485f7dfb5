//! The lecturer's side: the dialog that makes an exercise, and saving one for students.

use std::path::Path;

use egui::{Id, Modal, TextEdit, Ui};

use crate::app::path_field::PathField;
use crate::app::program::ProgramView;
use crate::app::program::document::{Document, Origin};
use crate::app::{Message, controls, typing};
use crate::capture::{self, Capture};
use crate::figure::fonts;
use crate::files::Kind;
use crate::memory::size;
use crate::program::exercise::{Exercise, without_answer};
use crate::program::{Code, Ending};
use crate::report::program::ProgramReport;
use crate::report::{Snapshot, Source};

const NOT_RUN: &str = "The program has to run first.";

pub enum Handout {
    /// The program as students will get it, and the kinds of note that may count.
    Terms(Box<Document>, Vec<Code>),
    /// With the exercise as they will see it.
    File(PathField, Box<Snapshot>),
}

impl ProgramView {
    /// The report, if it is of the text on screen.
    fn current_report(&self) -> Result<(&ProgramReport, &Source), &'static str> {
        let shown = self.feed.latest.shown().filter(|_| self.feed.is_current(&self.desk.current));
        shown.filter(|(report, _)| !matches!(report.run.ending, Ending::Refused(_))).ok_or(NOT_RUN)
    }

    pub(super) fn begin_handout(&mut self) {
        match self.terms() {
            Ok(terms) => self.handout = Some(terms),
            Err(sentence) => self.outbox.push(Message::Note(sentence)),
        }
    }

    /// The exercise is a copy that no file on this machine is tied to.
    fn terms(&self) -> Result<Handout, String> {
        let current = &self.desk.current;
        let lesson = current.taught().map(|(lesson, _)| lesson);
        if let Some(lesson) = lesson.filter(|_| !current.has_edits()) {
            let document = Document::new(Origin::Text(Exercise::file_name_for(lesson)), &lesson.text(false));
            let exercise = Some(Exercise::of_lesson(lesson));
            return Ok(Handout::Terms(Box::new(Document { exercise, ..document }), Vec::new()));
        }
        let (report, _) = self.current_report()?;
        let source = without_answer(&report.source)?;
        let mut exercise = Exercise::of_run(&source, &report.run);
        exercise.kernels.retain(|kernel| source.texts().any(|text| text.contains(kernel)));
        let name = lesson.map_or_else(|| report.name.clone(), Exercise::file_name_for);
        let copy = Document::stored_in(&ProgramReport { name, source, ..ProgramReport::default() });
        let document = Document { exercise: Some(exercise), ..copy };
        Ok(Handout::Terms(Box::new(document), Exercise::optional_notes(&report.run)))
    }

    pub(super) fn ask_where_exercise_goes(&mut self) {
        let refusal = match self.current_report() {
            Ok((report, _)) if report.exercise.as_ref().is_some_and(|shown| shown.hint.is_some()) => {
                "Hide the hints first, or students would get them too."
            }
            Ok((report, source)) => {
                let name = Path::new(&report.name).with_extension(capture::EXTENSION);
                let path = self.folder().join(name.file_name().unwrap_or_default());
                let moment = ProgramReport::task_moment();
                let report =
                    ProgramReport { moment, thread: None, opened: None, closeup: None, ..report.clone() };
                let snapshot = Box::new(Snapshot::new(source.clone(), report));
                self.handout = Some(Handout::File(PathField::focused(&path), snapshot));
                return;
            }
            Err(sentence) => sentence,
        };
        self.outbox.push(Message::Note(refusal.to_owned()));
    }

    /// Shows its dialog for as long as there is one.
    pub(in crate::app::program) fn tend_handout(&mut self, ctx: &egui::Context) {
        let Some(mut handout) = self.handout.take() else { return };
        let modal = Modal::new(Id::unique("exercise")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
            ui.set_width(560.0);
            match &mut handout {
                Handout::Terms(document, notes) => {
                    let is_made = ask_for_terms(ui, document.exercise.get_or_insert_default(), notes);
                    if is_made {
                        self.open((**document).clone().unsaved());
                    }
                    is_made
                }
                Handout::File(field, snapshot) => self.ask_for_file(ui, field, snapshot),
            }
        });
        self.handout = Some(handout).filter(|_| !modal.inner && !modal.should_close());
    }

    /// Gives whether it was saved.
    fn ask_for_file(&mut self, ui: &mut Ui, field: &mut PathField, snapshot: &Snapshot) -> bool {
        ui.heading("Save the exercise");
        let contents = capture::disclosure([snapshot]).unwrap_or_default();
        controls::hint(ui, &format!("The file holds {contents}, and none of your scenes."));
        let Some(path) = field.confirm_save(ui, &[capture::EXTENSION], Kind::Capture) else { return false };
        let saved = Capture::save_exercise(&path, snapshot.clone());
        let is_saved = saved.is_ok();
        self.outbox.push(match saved {
            Ok(_) => Message::Note(format!("Saved {}", path.display())),
            Err(error) => Message::Problem(error.to_string()),
        });
        is_saved
    }
}

/// Gives whether the exercise is to be made.
fn ask_for_terms(ui: &mut Ui, exercise: &mut Exercise, notes: &[Code]) -> bool {
    ui.heading("Make an exercise");
    controls::hint(
        ui,
        "Students get a copy with its findings hidden. A fix under #if FIXED is taken out, and the opening comment with it. Other comments stay.",
    );
    controls::section(ui, "Task");
    let mut layouter = typing::layouter(fonts::text(13.0));
    let task = TextEdit::multiline(&mut exercise.task)
        .hint_text("What the program is meant to do")
        .desired_rows(3)
        .layouter(&mut layouter);
    let task = ui.add(task.char_limit(600).desired_width(f32::INFINITY)).accessible_name("The task");
    if ui.memory(|memory| memory.focused().is_none()) && !ui.is_sizing_pass() {
        task.request_focus();
    }
    controls::section(ui, "When solved, it must print");
    let prints =
        TextEdit::singleline(&mut exercise.prints).hint_text("Some words of its output").char_limit(120);
    ui.add(prints.desired_width(f32::INFINITY)).accessible_name("Must print");
    if exercise.prints.trim().is_empty() {
        controls::hint(ui, "Without this, a program that computes nothing can be clean.");
    }
    if !exercise.sizes.is_empty() || !exercise.overrun_buffers.is_empty() {
        controls::section(ui, "Sizes that students may not change");
    }
    ui.horizontal_wrapped(|ui| {
        let freed = exercise.sizes.iter().position(|(name, value)| {
            controls::named(ui.button(format!("{name} = {value}  ✕")), &format!("Let students change {name}"))
                .clicked()
        });
        if let Some(index) = freed {
            exercise.sizes.remove(index);
        }
        exercise.overrun_buffers.retain(|(name, bytes)| {
            let button = ui.button(format!("{name}: {} B  ✕", size::count(*bytes)));
            !controls::named(button, &format!("Let students enlarge {name}")).clicked()
        });
    });
    if !exercise.overrun_buffers.is_empty() {
        controls::hint(
            ui,
            "A larger buffer would hide the overrun. Remove its size here if that is the mistake.",
        );
    }
    if !notes.is_empty() {
        controls::section(ui, "Notes that count as mistakes");
    }
    for &code in notes {
        let mut counts = exercise.notes.contains(&code);
        if controls::checkbox(ui, &mut counts, code.title()).changed() {
            exercise.notes.retain(|other| *other != code);
            exercise.notes.extend(counts.then_some(code));
        }
    }
    controls::dialog_buttons(ui, |ui| ui.add(controls::accented(ui, "Make the exercise")).clicked())
}
