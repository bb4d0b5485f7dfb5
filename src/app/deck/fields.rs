//! The fields in which a scene's title, text, caption and notes are typed.

use egui::{Key, RichText, TextEdit, Ui};

use super::Deck;
use crate::app::{controls, typing};
use crate::export::PageSize;
use crate::figure::theme::palette;
use crate::figure::{cuts, fonts};
use crate::memory::size;
use crate::report::Content;

const MARKUP: &str = "Start a line with “- ” for a point, or with four spaces for code. Put names in `backticks`. \
    One or two plain lines make a title page.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Title,
    Text,
    Caption,
    Notes,
}

impl Field {
    fn name(self) -> &'static str {
        match self {
            Self::Title => "Title",
            Self::Text => "Text",
            Self::Caption => "Caption",
            Self::Notes => "Notes",
        }
    }

    fn most_chars(self) -> usize {
        match self {
            Self::Title => 120,
            Self::Caption => 300,
            Self::Text => 2_000,
            Self::Notes => 10_000,
        }
    }

    /// The rows that it has while empty. In a field of one, Enter ends the typing.
    fn rows(self) -> usize {
        match self {
            Self::Title | Self::Caption => 1,
            Self::Notes => 3,
            Self::Text => 10,
        }
    }
}

impl Deck {
    /// In the list, under the scene that is being worked on.
    pub(super) fn fields(&mut self, ui: &mut Ui, index: usize) {
        if self.scenes[index].text_slide().is_none() {
            self.field(ui, index, Field::Title);
            self.field(ui, index, Field::Caption);
            self.warn_of_cuts(ui, index);
        }
        if self.scenes[index].is_exercise() {
            controls::fold(ui, "Notes, which may tell the answer", |ui| self.field(ui, index, Field::Notes));
        } else {
            self.field(ui, index, Field::Notes);
        }
        let scene = &mut self.scenes[index];
        let Some(code) = scene.snapshot.content.report().cuda_lines() else { return };
        let words = if code.program_name.is_some() { "Show the whole source" } else { "Show the CUDA lines" };
        self.revision += u64::from(controls::checkbox(ui, &mut scene.shows_code, words).changed());
    }

    /// In the place of a view's controls, while a text slide is on screen.
    pub fn text_controls(&mut self, ui: &mut Ui) {
        let Some(index) = self.on_screen() else { return };
        for field in [Field::Title, Field::Text] {
            controls::section(ui, field.name());
            self.field(ui, index, field);
        }
        self.warn_of_cuts(ui, index);
        controls::hint(ui, MARKUP);
    }

    /// A talk has at least the room of a 16:9 page.
    fn warn_of_cuts(&self, ui: &mut Ui, index: usize) {
        if let Some(warning) = cuts::warning(ui, &self.scenes[index], PageSize::Wide.points()) {
            controls::problem(ui, &warning);
        }
    }

    fn field(&mut self, ui: &mut Ui, index: usize, field: Field) {
        let scene = &mut self.scenes[index];
        let is_in_list = field == Field::Notes || scene.text_slide().is_none();
        let words = match (field, &mut scene.snapshot.content) {
            (Field::Title, _) => &mut scene.title,
            (Field::Caption, _) => &mut scene.caption,
            (Field::Notes, _) => &mut scene.notes,
            (Field::Text, Content::Text(slide)) => &mut slide.text,
            (Field::Text, _) => return,
        };
        let is_one_line = field.rows() == 1;
        // A command may have stored more than can be typed, and none of that is to be lost.
        let most_chars = field.most_chars().max(words.chars().count());
        let font = fonts::text(if is_in_list { 12.0 } else { 13.0 });
        let mut layouter = typing::layouter(font.clone());
        let mut edit = TextEdit::multiline(words)
            .id_salt((field.name(), self.pictures[index]))
            .hint_text(
                RichText::new(if field == Field::Notes { "Speaker notes" } else { field.name() }).size(12.0),
            )
            .desired_rows(field.rows())
            .desired_width(f32::INFINITY)
            .char_limit(most_chars)
            .font(font)
            .layouter(&mut layouter)
            .background_color(if is_in_list { palette(ui).card } else { palette(ui).page });
        if is_one_line {
            edit = edit.return_key(None);
        }
        let response = ui.add(edit);
        if response.has_focus() && words.chars().count() >= most_chars {
            controls::problem(ui, &format!("It is full, at {} characters.", size::count(most_chars as u64)));
        }
        if self.wanted_field.take_if(|wanted| *wanted == field).is_some() {
            response.request_focus();
            ui.ctx().request_repaint();
        } else if is_one_line && response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.surrender_focus();
            // A slide of text goes on from its title to its text.
            if !is_in_list {
                self.wanted_field = Some(Field::Text);
            }
        }
        let response = response.accessible_name(format!("{} of scene {}", field.name(), index + 1));
        self.revision += u64::from(response.changed());
    }
}
