//! The questions that opening, saving and quitting ask, and the list of recent files.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Modal, Ui};

use crate::app::host::{self, Browse};
use crate::app::path_field::{PathField, Purpose};
use crate::app::{App, Message, controls};
use crate::capture::{self, Capture, Consent};
use crate::files::{Kind, STORE};
use crate::platform::IN_BROWSER;
use crate::report::text;

pub(super) enum Dialog {
    Open(PathField),
    /// With what would go into the file of the user's programs.
    Save(PathField, Option<String>),
    /// A capture with scenes is about to replace unsaved ones.
    Unsaved(PathBuf, Capture),
    /// Saving to this file would replace its program, of this name, by another.
    OtherProgram {
        path: PathBuf,
        name: String,
        disclosure: Option<String>,
    },
    /// Saving to this file would put source into it that it does not have.
    NewSource {
        path: PathBuf,
        disclosure: Option<String>,
    },
    /// There is unsaved work that cannot be kept for the next start.
    Quit {
        work: String,
        cause: String,
    },
}

enum Answer {
    Open(PathBuf),
    OpenTogether(Vec<PathBuf>),
    Save(PathBuf),
    KeepScenes(bool),
    Agree(Consent),
    SaveElsewhere,
    Quit,
}

impl App {
    pub(in crate::app) fn ask_what_to_open(&mut self, ctx: &Context) {
        // A page cannot open a name that is typed.
        if IN_BROWSER {
            let question = Browse { start: PathBuf::new(), purpose: Purpose::OpenSeveral, extensions: &[] };
            return host::browse(question, self.files.picking.await_answer(ctx));
        }
        self.files.dialog = Some(Dialog::Open(PathField::focused(&self.last_folder().join(""))));
    }

    pub(in crate::app) fn ask_where_to_save(&mut self) {
        let name = if self.deck.scenes().is_empty() { self.active.title() } else { "talk" };
        let fresh = self.last_folder().join(name.to_lowercase()).with_extension(capture::EXTENSION);
        let field = PathField::focused(self.files.current.as_ref().unwrap_or(&fresh));
        let on_screen = self.snapshot();
        let in_scenes = self.deck.scenes().iter().map(|scene| &scene.snapshot);
        self.files.dialog = Some(Dialog::Save(field, capture::disclosure(on_screen.iter().chain(in_scenes))));
    }

    fn last_folder(&self) -> PathBuf {
        let recent = self.files.preferences.recent_files.first().and_then(|file| file.parent());
        recent.filter(|folder| STORE.is_folder(folder)).map_or_else(|| STORE.current_folder(), Into::into)
    }

    /// The File menu's entry for recent files.
    pub(in crate::app) fn recent_menu(&mut self, ui: &mut Ui) {
        let recent = &self.files.preferences.recent_files;
        ui.add_enabled_ui(!recent.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for path in recent {
                    if ui.button(name_of(path)).on_hover_text(path.to_string_lossy()).clicked() {
                        self.messages.push(Message::OpenFile(path.clone()));
                        ui.close();
                    }
                }
            });
        });
    }

    pub(super) fn show_file_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.files.dialog.take() else { return };
        // Under one name for all, the keyboard would pass from one question to whatever lies there in the next.
        let id = Id::unique(("file", std::mem::discriminant(&dialog)));
        let modal = Modal::new(id).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
            ui.set_width(560.0);
            match &mut dialog {
                Dialog::Open(field) => ask_open(ui, field),
                Dialog::Save(field, disclosure) => ask_save(ui, field, disclosure.as_deref()),
                Dialog::OtherProgram { path, name, disclosure } => {
                    ask_other_program(ui, path, name, disclosure.as_deref())
                }
                Dialog::NewSource { path, disclosure } => ask_new_source(ui, path, disclosure.as_deref()),
                Dialog::Quit { work, cause } => ask_quit(ui, work, cause),
                Dialog::Unsaved(path, _) => ask_unsaved(ui, path),
            }
        });
        let is_cancelled = modal.should_close();
        if modal.inner.is_some() {
            ctx.request_repaint();
        }
        match (modal.inner, dialog) {
            (Some(Answer::Open(path)), _) => self.messages.push(Message::OpenFile(path)),
            (Some(Answer::OpenTogether(paths)), _) => {
                self.open_together(paths.iter().map(PathBuf::as_path).collect());
            }
            (Some(Answer::Save(path)), _) => self.save_to(path, Consent::AddSource),
            (
                Some(Answer::Agree(consent)),
                Dialog::OtherProgram { path, .. } | Dialog::NewSource { path, .. },
            ) => self.save_to(path, consent),
            (Some(Answer::SaveElsewhere), _) => self.ask_where_to_save(),
            (Some(Answer::Quit), _) => self.close_regardless(ctx),
            (Some(Answer::KeepScenes(keeps)), Dialog::Unsaved(path, capture)) => {
                self.show_capture(&path, capture, keeps);
            }
            (_, dialog) => self.files.dialog = (!is_cancelled).then_some(dialog),
        }
    }
}

pub(super) fn name_of(path: &Path) -> String {
    let name = text::one_line(&path.file_name().unwrap_or_default().to_string_lossy());
    if name.chars().count() > 60 { name.chars().take(59).chain(['…']).collect() } else { name }
}

fn ask_open(ui: &mut Ui, field: &mut PathField) -> Option<Answer> {
    ui.heading("Open a capture or a program");
    controls::hint(
        ui,
        "A .loupe capture replays with no GPU. Browse can pick all of a project's files at once.",
    );
    let entered = field.show(ui, Purpose::OpenSeveral, &[capture::EXTENSION, "cu", "cpp", "cc", "cxx", "c"]);
    if let Some(paths) = field.several.take() {
        return Some(Answer::OpenTogether(paths));
    }
    let path = field.path();
    if entered && !STORE.is_file(&path) {
        field.refuse("There is no file of that name.");
    }
    let clicked = controls::dialog_buttons(ui, |ui| {
        ui.add_enabled(STORE.is_file(&path), controls::accented(ui, "Open the file")).clicked()
    });
    ((entered || clicked) && STORE.is_file(&path)).then_some(Answer::Open(path))
}

fn ask_save(ui: &mut Ui, field: &mut PathField, disclosure: Option<&str>) -> Option<Answer> {
    ui.heading("Save a capture");
    controls::hint(ui, "It holds the picture on screen and your scenes. It opens anywhere, with no GPU.");
    disclose(ui, disclosure);
    field.confirm_save(ui, &[capture::EXTENSION], Kind::Capture).map(Answer::Save)
}

fn disclose(ui: &mut Ui, disclosure: Option<&str>) {
    if let Some(contents) = disclosure {
        ui.label(format!("Whoever gets it can read {contents}."));
    }
}

fn ask_new_source(ui: &mut Ui, path: &Path, disclosure: Option<&str>) -> Option<Answer> {
    ui.heading(format!("Saving would add source to {}", name_of(path)));
    disclose(ui, disclosure);
    controls::dialog_buttons(ui, |ui| {
        let answers = [
            (controls::default_button(ui, "Save elsewhere…"), Answer::SaveElsewhere),
            (ui.button("Add the source"), Answer::Agree(Consent::AddSource)),
        ];
        answers.into_iter().find(|(button, _)| button.clicked()).map(|(_, answer)| answer)
    })
}

fn ask_other_program(ui: &mut Ui, path: &Path, name: &str, disclosure: Option<&str>) -> Option<Answer> {
    ui.heading(format!("{} holds another program", name_of(path)));
    let name = name_of(Path::new(name));
    controls::hint(
        ui,
        &format!("Saving puts the source on screen into it. Its own {name} can stay, as a scene."),
    );
    disclose(ui, disclosure);
    controls::dialog_buttons(ui, |ui| {
        let answers = [
            (controls::default_button(ui, "Keep both"), Answer::Agree(Consent::KeepOldProgram)),
            (ui.button("Replace its program"), Answer::Agree(Consent::ReplaceOldProgram)),
            (ui.button("Save elsewhere…"), Answer::SaveElsewhere),
        ];
        answers.into_iter().find(|(button, _)| button.clicked()).map(|(_, answer)| answer)
    })
}

fn ask_quit(ui: &mut Ui, work: &str, cause: &str) -> Option<Answer> {
    ui.heading(format!("Quitting would lose {work}"));
    controls::hint(ui, &format!("Unsaved work cannot be kept for the next start. {cause}"));
    controls::hint(
        ui,
        "File > Save as keeps scenes. The Program view saves programs, and its menu lists them.",
    );
    ui.add_space(8.0);
    let row = ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        if controls::default_button(ui, "Go back and save").clicked() {
            ui.close();
        }
        ui.button("Quit anyway").clicked().then_some(Answer::Quit)
    });
    row.inner
}

fn ask_unsaved(ui: &mut Ui, path: &Path) -> Option<Answer> {
    ui.heading("Your scenes have unsaved changes");
    controls::hint(ui, &format!("{} has scenes too. They can follow yours, or replace them.", name_of(path)));
    controls::dialog_buttons(ui, |ui| {
        let keeps = controls::default_button(ui, "Keep mine too").clicked();
        (ui.button("Discard mine").clicked() || keeps).then_some(Answer::KeepScenes(keeps))
    })
}
