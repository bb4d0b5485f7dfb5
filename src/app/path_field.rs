//! A file name that can be typed, because a bare X server has no file dialog to browse with.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Id, Key, Layout, TextEdit, Ui};

use super::background::Task;
use super::controls;
pub use super::host::Purpose;
use super::host::{self, Browse, Chosen};
use crate::files::{self, Kind, STORE};
use crate::platform::IN_BROWSER;

pub const FILE_EXISTS: &str = "That file exists. Replace it, or give another name.";

#[derive(Default)]
pub struct PathField {
    text: String,
    dialog: Task<Chosen>,
    /// What Browse gave, when that was more files than the field can hold.
    pub several: Option<Vec<PathBuf>>,
    wants_focus: bool,
    /// Why Enter or Browse did nothing, until the text changes.
    refusal: Option<&'static str>,
    /// The file that was last looked into, and why it may not be written, if so.
    vetted: Option<(PathBuf, Option<String>)>,
}

impl PathField {
    /// A field that takes the keyboard when it is first shown.
    pub fn focused(path: &Path) -> Self {
        Self { text: path.to_string_lossy().into_owned(), wants_focus: true, ..Self::default() }
    }

    /// Takes the keyboard when it is next shown.
    pub fn focus(&mut self) {
        self.refusal = None;
        self.wants_focus = true;
    }

    pub fn refuse(&mut self, reason: &'static str) {
        self.refusal = Some(reason);
        self.wants_focus = true;
    }

    pub fn set(&mut self, path: &Path) {
        self.text = path.to_string_lossy().into_owned();
    }

    /// What was typed, with `~` as the home folder. A file's whole path may follow the offered folder.
    pub fn path(&self) -> PathBuf {
        let text = self.text.trim();
        let text = text
            .rfind("//")
            .filter(|&at| at > 0)
            .map(|at| &text[at + 1..])
            .filter(|rest| STORE.is_file(Path::new(rest)))
            .unwrap_or(text);
        let path = match (text.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => PathBuf::from(text),
        };
        // Typing keeps the offered extension, so a name that is typed with its own has it twice.
        let shorter = path.with_extension("");
        let is_doubled = shorter.extension().is_some_and(|end| path.extension() == Some(end));
        if is_doubled && !STORE.exists(&path) { shorter } else { path }
    }

    /// Why `path` may not be written, as a sentence. The file is read only when the name changes.
    fn objection(&mut self, path: &Path, kind: Kind) -> Option<String> {
        self.vetted.take_if(|(vetted, _)| vetted != path);
        let vet = || (path.to_owned(), files::vet(path, kind).err().map(|refusal| refusal.to_string()));
        self.vetted.get_or_insert_with(vet).1.clone()
    }

    /// Gives whether Enter was pressed in the field.
    pub fn show(&mut self, ui: &mut Ui, purpose: Purpose, extensions: &'static [&'static str]) -> bool {
        match self.dialog.poll() {
            Some(Ok(paths)) if purpose == Purpose::OpenSeveral && paths.len() > 1 => {
                self.several = Some(paths);
            }
            Some(Ok(paths)) if !paths.is_empty() => {
                self.set(&paths[0]);
                self.focus();
            }
            Some(Err(reason)) => self.refuse(reason),
            Some(Ok(_)) | None => {}
        }
        let row = egui::vec2(ui.available_width(), 28.0);
        let shown = ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            // A browser decides for itself where a download goes.
            let can_browse = !(IN_BROWSER && purpose == Purpose::Save);
            if can_browse && ui.add_enabled(!self.dialog.is_running(), egui::Button::new("Browse…")).clicked()
            {
                let question = Browse { start: self.path(), purpose, extensions };
                host::browse(question, self.dialog.await_answer(ui.ctx()));
            }
            let field = ui.add(TextEdit::singleline(&mut self.text).margin(5).desired_width(f32::INFINITY));
            let field = field.accessible_name("File name");
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                field.request_focus();
                self.select_stem(ui, field.id);
            }
            self.refusal.take_if(|_| field.changed());
            let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            // A name that turns out wrong can then be mended at once.
            if entered {
                field.request_focus();
            }
            entered
        });
        self.refusal.inspect(|reason| controls::problem(ui, reason));
        shown.inner
    }

    /// Typing then replaces the file's name and keeps its folder and extension, or follows a bare folder.
    fn select_stem(&self, ui: &Ui, field: Id) {
        let start = self.text.rfind(std::path::is_separator).map_or(0, |at| at + 1);
        let end = self.text.rfind('.').filter(|&dot| dot > start).unwrap_or(self.text.len());
        let [start, end] = [start, end].map(|at| CCursor::new(self.text[..at].chars().count()));
        let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
        state.store(ui.ctx(), field);
    }

    /// The rest of a Save dialog. Gives the file once it is confirmed, with the first extension if it has none of them.
    pub fn confirm_save(
        &mut self,
        ui: &mut Ui,
        extensions: &'static [&'static str],
        kind: Kind,
    ) -> Option<PathBuf> {
        let entered = self.show(ui, Purpose::Save, extensions);
        let mut path = self.path();
        let has_name = path.file_name().is_some() && !STORE.is_folder(&path);
        if has_name
            && !extensions.is_empty()
            && !path.extension().is_some_and(|end| extensions.iter().any(|&known| end == known))
        {
            path.add_extension(extensions.first()?);
        }
        let exists = STORE.exists(&path);
        let (warning, verb) = match kind {
            Kind::Capture => (
                "That file exists. Save into it, which keeps its scenes, or give another name.",
                "Save into the file",
            ),
            _ => (FILE_EXISTS, "Replace the file"),
        };
        if let Some(objection) = self.objection(&path, kind) {
            controls::problem(ui, &format!("{objection} Give another name."));
            controls::dialog_buttons(ui, |ui| ui.add_enabled(false, controls::accented(ui, "Save the file")));
            return None;
        }
        if entered && exists {
            self.refuse(if has_name { warning } else { "That is a folder." });
        }
        let words = if exists && has_name { verb } else { "Save the file" };
        let clicked = controls::dialog_buttons(ui, |ui| {
            ui.add_enabled(has_name, controls::accented(ui, words)).clicked()
        });
        (clicked || (entered && has_name && !exists)).then_some(path)
    }
}
