//! Over the editor: a tab for each of the program's files.

use egui::{Align, Button, RichText, ScrollArea, Ui, vec2};

use super::Command;
use super::document::Document;
use crate::figure::theme::palette;
use crate::program::{LAUNCHER_NAME, short_names, shortened};
use crate::report::program::{Meaning, ProgramReport};
use crate::report::text;

/// No program that runs has more files, but a damaged capture may.
const MOST_TABS: usize = 512;
const HEIGHT: f32 = 24.0;

pub struct FileTab {
    pub name: String,
    /// Where it lies, or what it is.
    pub place: String,
    pub is_edited: bool,
    pub has_mistake: bool,
}

/// By file. `report` is given only while its files are the document's.
pub fn list(document: &Document, report: Option<&ProgramReport>) -> Vec<FileTab> {
    let mut names = vec![document.file_name()];
    names.extend(document.project.others.iter().map(|other| other.name.clone()));
    let place =
        |file: &Document| file.path().map_or_else(|| file.file_name(), |path| path.display().to_string());
    let mut files: Vec<(String, bool)> =
        document.files().map(|file| (place(file), file.is_edited())).collect();
    if report.is_some_and(|report| report.run.launcher.is_some()) {
        names.push(LAUNCHER_NAME.to_owned());
        files.push(("The main that was written to launch the kernel. It cannot be edited".to_owned(), false));
    }
    let mut marks = report.filter(|_| names.len() > 1).map(ProgramReport::line_marks).unwrap_or_default();
    marks.retain(|mark| mark.meaning <= Meaning::Mistake);
    let tab = |(file, (name, (place, is_edited))): (u32, (String, (String, bool)))| FileTab {
        name: text::one_line(&name),
        place: text::one_line(&place),
        is_edited,
        has_mistake: marks.iter().any(|mark| mark.line.file == file),
    };
    (0..).zip(short_names(&names).into_iter().zip(files)).take(MOST_TABS).map(tab).collect()
}

impl FileTab {
    /// `name` with the tab's marks.
    pub fn words(&self, ui: &Ui, name: &str) -> RichText {
        let mistake = if self.has_mistake { "✕ " } else { "" };
        let edited = if self.is_edited { " ●" } else { "" };
        let words = RichText::new(format!("{mistake}{name}{edited}")).size(12.5);
        if self.has_mistake { words.color(palette(ui).mistake) } else { words }
    }
}

#[derive(Default)]
pub struct Strip {
    /// The file that it was last scrolled to.
    scrolled_to: Option<u32>,
}

impl Strip {
    /// Takes no room for a lone file.
    pub fn show(&mut self, ui: &mut Ui, tabs: &[FileTab], shown: u32, commands: &mut Vec<Command>) {
        if tabs.is_empty() {
            return;
        }
        let has_turned = self.scrolled_to.replace(shown) != Some(shown);
        let short_names: Vec<String> = tabs.iter().map(|tab| shortened(&tab.name)).collect();
        ui.scope(|ui| {
            ui.style_mut().always_scroll_the_only_direction = true;
            ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
            ui.spacing_mut().button_padding = vec2(9.0, 2.0);
            ui.spacing_mut().item_spacing.x = 2.0;
            ScrollArea::horizontal().id_salt("file tabs").show(ui, |ui| {
                ui.horizontal(|ui| {
                    for (file, (tab, short)) in (0..).zip(tabs.iter().zip(&short_names)) {
                        let is_telling = short_names.iter().filter(|other| *other == short).count() == 1;
                        let name = if is_telling { short } else { &tab.name };
                        let button = Button::selectable(file == shown, tab.words(ui, name));
                        let response = ui.add(button.min_size(vec2(0.0, HEIGHT))).on_hover_text(&tab.place);
                        if file == shown && has_turned || response.gained_focus() {
                            response.scroll_to_me(Some(Align::Center));
                        }
                        commands.extend(response.clicked().then_some(Command::ShowFile(file)));
                    }
                });
            });
        });
    }
}
