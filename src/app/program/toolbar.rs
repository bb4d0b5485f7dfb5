//! Over the editor: the menu of lessons and programs, a lesson's switch, and opening and saving.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Atom, Button, Frame, Label, Layout, PopupCloseBehavior, RichText, ScrollArea, Ui, vec2};

use super::cards::sentence;
use super::desk::Desk;
use super::document::{Document, Origin};
use super::exercise::ExerciseCommand;
use super::tabs::FileTab;
use super::{Command, files_menu};
use crate::app::controls;
use crate::figure::theme::palette;
use crate::memory::size;
use crate::program::{Run, SOURCE_BYTES, lessons};
use crate::report::text;

pub fn show(ui: &mut Ui, desk: &Desk, tabs: &[FileTab], run: Option<&Run>, commands: &mut Vec<Command>) {
    let menu = |ui: &mut Ui, commands: &mut _| menu_button(ui, desk, ui.available_width(), commands);
    controls::split_row(ui, ("toolbar", 28.0), commands, menu, |ui, commands| {
        ui.spacing_mut().item_spacing.x = 6.0;
        let document = &desk.current;
        switch(ui, document, commands);
        if document.taught().is_none() {
            files_menu::button(ui, document, tabs, run, commands);
        }
        commands.extend(
            controls::named(ui.button("Open"), "Open a program").clicked().then_some(Command::AskWhatToOpen),
        );
        // An untouched lesson gives the room to its switch; the menu can still save it.
        if document.taught().is_none() || document.has_edits() {
            let has_file = matches!(document.origin, Origin::File(_));
            let save = ui.add_enabled(document.has_edits() || !has_file, Button::new("Save"));
            commands.extend(controls::named(save, "Save the program").clicked().then_some(Command::Save));
        }
    });
}

pub fn switch(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    if let Some((_, mut is_fixed)) = document.taught()
        && controls::segmented(ui, &mut is_fixed, &[(false, "Mistake"), (true, "Fix")])
    {
        commands.push(Command::SwitchSide);
    }
}

pub fn menu_button(ui: &mut Ui, desk: &Desk, width: f32, commands: &mut Vec<Command>) {
    let document = &desk.current;
    let kind = match () {
        () if width <= 300.0 => "",
        () if document.exercise.is_some() => "Exercise · ",
        () if document.taught().is_some() => "Lesson · ",
        () => "",
    };
    let words = format!("{}{kind}{}", if document.has_edits() { "● " } else { "" }, document.title());
    let button = Button::new((words, Atom::grow(), "▾")).truncate().min_size(vec2(width, 26.0));
    // It stays open while drafts are discarded, so that one can be put back.
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    ui.allocate_ui(vec2(width, 28.0), |ui| {
        let (response, _) = MenuButton::from_button(button).config(config).ui(ui, |ui| {
            controls::menu_body(ui, 540.0);
            let height = ui.ctx().content_rect().height() - 130.0;
            ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .show(ui, |ui| menu(ui, desk, commands));
        });
        controls::named(response, "Lessons and programs");
    });
}

fn entry(ui: &mut Ui, words: &str, is_current: bool) -> egui::Response {
    let button = Button::selectable(is_current, (words, Atom::grow())).truncate();
    let response = ui.add(button.min_size(vec2(ui.available_width(), 24.0)));
    if response.clicked() {
        ui.close();
    }
    response
}

fn menu(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    let topics: Vec<_> = lessons::ALL.chunk_by(|a, b| a.topic == b.topic).collect();
    ui.columns(2, |columns| {
        for (index, topic) in topics.iter().enumerate() {
            let ui = &mut columns[index * 2 / topics.len()];
            ui.spacing_mut().item_spacing.y = 1.0;
            controls::section(ui, topic[0].topic);
            for lesson in *topic {
                let is_current =
                    desk.current.taught().is_some_and(|(current, _)| current.name == lesson.name);
                if entry(ui, &lesson.title(), is_current)
                    .on_hover_ui(|ui| sentence(ui, &lesson.explanation(false), palette(ui).text))
                    .clicked()
                {
                    commands.push(Command::OpenLesson(lesson));
                }
            }
        }
        let ui = &mut columns[1];
        controls::section(ui, "Your own");
        let save_as =
            if desk.current.file_count() > 1 { "Save this file as…" } else { "Save this program as…" };
        let exercise = match desk.current.exercise {
            Some(_) => ("End the exercise, and show all", Command::Exercise(ExerciseCommand::End)),
            None => ("Make it an exercise…", Command::Exercise(ExerciseCommand::HandOut)),
        };
        for (words, command) in [("New program", Command::New), (save_as, Command::SaveAs), exercise] {
            commands.extend(entry(ui, words, false).clicked().then_some(command));
        }
    });
    drafts(ui, desk, commands);
}

fn drafts(ui: &mut Ui, desk: &Desk, commands: &mut Vec<Command>) {
    if !desk.set_aside.is_empty() || !desk.discarded.is_empty() {
        controls::section(ui, "Set aside with unsaved edits");
    }
    for (index, document) in desk.set_aside.iter().enumerate() {
        let words =
            format!("{} · {}", document.title(), size::counted(document.text.lines().count() as u64, "line"));
        ui.horizontal(|ui| {
            let discard = ui.add(Button::new("✕").frame_when_inactive(false));
            let discard = controls::named(discard, &format!("Discard draft {}", index + 1));
            commands.extend(discard.clicked().then_some(Command::Discard(index)));
            commands.extend(entry(ui, &words, false).clicked().then_some(Command::TakeUp(index)));
        });
    }
    if let Some(last) = desk.discarded.last() {
        commands.extend(ui.link(format!("Put back {}", last.title())).clicked().then_some(Command::PutBack));
    }
}

/// Stands in for the editor, which could not lay out this much text.
pub fn oversize(ui: &mut Ui, document: &Document, commands: &mut Vec<Command>) {
    let length = size::bytes(document.text.len() as u64);
    let limit = size::bytes(SOURCE_BYTES as u64);
    ui.add_space(8.0);
    ui.label(format!(
        "This text has {length}, and the editor shows at most {limit}. All of it can be saved."
    ));
    commands.extend(ui.button("Save it as…").clicked().then_some(Command::SaveAs));
}

fn banner(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    let fill = palette(ui).tint(palette(ui).warning, 0.18);
    Frame::new().fill(fill).corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        add(ui);
    });
}

/// One line on what the program lacks, and a button that supplies it. Gives whether that was clicked.
pub fn offer(ui: &mut Ui, words: &str, action: &str) -> bool {
    let mut is_clicked = false;
    banner(ui, |ui| {
        ui.spacing_mut().button_padding.y = 2.0;
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), 22.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                is_clicked = ui.button(action).clicked();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(text::one_line(words)).size(12.5)).truncate());
                });
            },
        );
    });
    is_clicked
}

/// Asks which text to keep, when the file has changed under unsaved edits.
pub fn conflict(ui: &mut Ui, name: &str, commands: &mut Vec<Command>) {
    banner(ui, |ui| {
        ui.label(RichText::new(format!("{name} has changed on disk, and you have edits here.")).size(12.5));
        ui.horizontal(|ui| {
            let load = ui.button("Load the file").on_hover_text("Your edits are set aside in the menu above");
            commands.extend(load.clicked().then_some(Command::SettleConflict { keeps_edits: false }));
            commands.extend(
                ui.button("Keep my edits").clicked().then_some(Command::SettleConflict { keeps_edits: true }),
            );
        });
    });
}
