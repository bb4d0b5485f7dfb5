//! The Files menu: the program's sources and folders, what it may read, and what it wrote.

use std::path::{Path, PathBuf};

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Atom, Button, Id, Modal, PopupCloseBehavior, RichText, ScrollArea, Ui, vec2};

use super::Command;
use super::document::Document;
use super::project::Addition;
use super::tabs::FileTab;
use crate::app::controls;
use crate::app::path_field::{PathField, Purpose};
use crate::figure::theme::palette;
use crate::files::STORE;
use crate::memory::size;
use crate::program::{Run, STANDARD_INPUT};
use crate::report::text;

/// Something that the user can add to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Source,
    IncludeFolder,
    Input,
    StandardInput,
    /// One of the run's missing files, by its index.
    MissingFile(usize),
}

/// Something that the user can take out again, by its index.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Source(usize),
    IncludeFolder(usize),
    Input(usize),
}

pub fn button(
    ui: &mut Ui,
    document: &Document,
    tabs: &[FileTab],
    run: Option<&Run>,
    commands: &mut Vec<Command>,
) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (response, _) = MenuButton::new("Files ▾").config(config).ui(ui, |ui| {
        controls::menu_body(ui, 380.0);
        let height = ui.ctx().content_rect().height() - 130.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            written(ui, run, commands);
            given(ui, document, commands);
            sources(ui, document, tabs, commands);
        });
    });
    controls::named(response, "The program's files");
}

/// A row that closes the menu when it has a command, with a ✕ when it has a part to remove.
fn row(
    ui: &mut Ui,
    words: RichText,
    command: Option<Command>,
    part: Option<Part>,
    commands: &mut Vec<Command>,
) {
    ui.horizontal(|ui| {
        let name = format!("Remove {}", words.text());
        let width = ui.available_width() - if part.is_some() { 36.0 } else { 0.0 };
        ui.allocate_ui(vec2(width, 24.0), |ui| {
            let entry =
                Button::selectable(false, (words, Atom::grow())).truncate().min_size(vec2(width, 24.0));
            if command.is_none() {
                ui.add(
                    entry
                        .sense(egui::Sense::hover())
                        .fill(egui::Color32::TRANSPARENT)
                        .stroke(egui::Stroke::NONE),
                );
            } else if ui.add(entry).clicked() {
                commands.extend(command);
                ui.close();
            }
        });
        if let Some(part) = part
            && controls::named(ui.add(Button::new("✕").frame_when_inactive(false)), &name).clicked()
        {
            commands.push(Command::Remove(part));
        }
    });
}

fn add(ui: &mut Ui, words: &str, wanted: Wanted, commands: &mut Vec<Command>) {
    let words = RichText::new(words).size(12.5).color(palette(ui).accent);
    row(ui, words, Some(Command::AskWhatToAdd(wanted)), None, commands);
}

fn plain(words: &str) -> RichText {
    RichText::new(text::one_line(words)).size(12.5)
}

fn sources(ui: &mut Ui, document: &Document, tabs: &[FileTab], commands: &mut Vec<Command>) {
    controls::section(ui, "Source files");
    add(ui, "Add a source file…", Wanted::Source, commands);
    for (file, tab) in (0_u32..).zip(tabs) {
        let other = (file as usize).checked_sub(1);
        let unit =
            other.filter(|&other| document.project.others.get(other).is_some_and(|other| other.is_unit));
        row(ui, tab.words(ui, &tab.name), Some(Command::ShowFile(file)), unit.map(Part::Source), commands);
    }
    controls::section(ui, "Include folders");
    for (index, name) in document.project.include_folders.iter().enumerate() {
        let name = if name.is_empty() { "." } else { name };
        row(ui, plain(name), None, Some(Part::IncludeFolder(index)), commands);
    }
    add(ui, "Add an include folder…", Wanted::IncludeFolder, commands);
}

fn given(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    controls::section(ui, "For the program to read");
    for (index, input) in document.project.inputs.iter().enumerate() {
        let name = if input.path == STANDARD_INPUT { "Standard input" } else { &input.path };
        let bytes = size::bytes(input.read.as_ref().map_or(0, |read| read.bytes.len() as u64));
        row(ui, plain(&format!("{name} · {bytes}")), None, Some(Part::Input(index)), commands);
    }
    add(ui, "Give it a file…", Wanted::Input, commands);
    add(ui, "Give it standard input…", Wanted::StandardInput, commands);
}

fn written(ui: &mut Ui, run: Option<&Run>, commands: &mut Vec<Command>) {
    let Some(run) = run.filter(|run| !run.written_files.is_empty()) else { return };
    controls::section(ui, "Written by the program, in memory only");
    for (index, file) in run.written_files.iter().enumerate() {
        let bytes = size::bytes(file.bytes);
        if file.is_computed {
            let words = plain(&format!("Save {} · {bytes}…", file.path)).color(palette(ui).accent);
            row(ui, words, Some(Command::AskWhereToSaveOutput(index)), None, commands);
        } else {
            row(ui, plain(&format!("{} · not all computed", file.path)), None, None, commands);
        }
    }
}

/// The question of which file or folder to add.
pub struct Adding {
    wanted: Wanted,
    /// What the program is to know a file to read by, if that is settled.
    known_as: Option<String>,
    field: PathField,
}

impl Adding {
    pub fn new(wanted: Wanted, folder: &Path, run: Option<&Run>) -> Self {
        let missing = match wanted {
            Wanted::MissingFile(index) => run.and_then(|run| run.missing_files.get(index)).cloned(),
            _ => None,
        };
        let field = PathField::focused(&folder.join(missing.as_deref().unwrap_or_default()));
        let known_as = missing.or((wanted == Wanted::StandardInput).then(|| STANDARD_INPUT.to_owned()));
        Self { wanted, known_as, field }
    }

    fn addition(&self, path: PathBuf) -> Addition {
        match self.wanted {
            Wanted::Source => Addition::Source(path),
            Wanted::IncludeFolder => Addition::IncludeFolder(path),
            Wanted::Input | Wanted::StandardInput | Wanted::MissingFile(_) => {
                Addition::Input(path, self.known_as.clone())
            }
        }
    }

    /// Asks for as long as there is a question. Gives the answer.
    pub fn ask(ctx: &egui::Context, adding: &mut Option<Self>) -> Option<Addition> {
        let this = adding.as_mut()?;
        let (title, purpose, extensions): (_, _, &[&str]) = match this.wanted {
            Wanted::Source => ("Add a source file", Purpose::Open, &["cu", "cpp", "cc", "cxx", "c"]),
            Wanted::IncludeFolder => ("Add an include folder", Purpose::Folder, &[]),
            _ => ("Give the program a file to read", Purpose::Open, &[]),
        };
        let modal = Modal::new(Id::unique("add to program")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
            ui.set_width(560.0);
            ui.heading(title);
            if !matches!(this.wanted, Wanted::Source | Wanted::IncludeFolder) {
                controls::hint(ui, "The program gets a copy, and cannot change the file. A capture of the run holds that copy.");
            }
            let entered = this.field.show(ui, purpose, extensions);
            let path = this.field.path();
            let exists = if purpose == Purpose::Folder { STORE.is_folder(&path) } else { STORE.is_file(&path) };
            if entered && !exists {
                this.field.refuse(if purpose == Purpose::Folder { "There is no such folder." } else { "There is no such file." });
            }
            let clicked = controls::dialog_buttons(ui, |ui| ui.add_enabled(exists, controls::accented(ui, "Add it")).clicked());
            (clicked || entered && exists).then(|| this.addition(path))
        });
        adding.take_if(|_| modal.should_close() || modal.inner.is_some());
        modal.inner
    }
}
