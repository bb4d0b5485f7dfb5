//! Opening the bundled course, and the strip that offers it on first start.

use std::task::Poll;

use egui::{Align, Frame, Label, Layout, Margin, Panel, Ui};

use super::actions::Action;
use super::help::Help;
use super::{App, Message, controls};
use crate::capture::course::{self, CourseDeck};
use crate::figure::theme::palette;

const OFFER: &str = "New here? The course is four short decks, with notes and exercises. It needs no GPU.";

/// The entries of a menu.
pub fn entries(ui: &mut Ui, messages: &mut Vec<Message>) {
    let single = (1..)
        .zip(course::DECKS.chunks(1))
        .map(|(number, own)| (format!("{number}. {}", own[0].title()), own));
    for (words, decks) in single.chain([("All four decks".to_owned(), &course::DECKS[..])]) {
        if ui.add(egui::Button::new(words).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
            messages.push(Message::OpenCourse(decks));
            ui.close();
        }
    }
}

/// The decks that were last asked for.
#[derive(Default)]
pub struct Opening {
    pub decks: &'static [CourseDeck],
    /// A browser has yet to fetch some of their pictures.
    is_awaited: bool,
    /// Which of their slides to show then, if any.
    slide: Option<usize>,
}

impl App {
    pub(super) fn ask_for_course(
        &mut self,
        ctx: &egui::Context,
        decks: &'static [CourseDeck],
        slide: Option<usize>,
    ) {
        self.course = Opening { decks, is_awaited: true, slide };
        self.open_course_when_fetched(ctx);
    }

    pub(super) fn open_course_when_fetched(&mut self, ctx: &egui::Context) {
        if !self.course.is_awaited {
            return;
        }
        let mut is_awaited = false;
        for deck in self.course.decks {
            let ctx = ctx.clone();
            match deck.pictures.poll(move || ctx.request_repaint()) {
                Poll::Pending => is_awaited = true,
                Poll::Ready(Ok(_)) => {}
                Poll::Ready(Err(sentence)) => {
                    self.course = Opening::default();
                    return self.notices.problem(sentence);
                }
            }
        }
        self.course.is_awaited = is_awaited;
        if !is_awaited {
            self.open_course(self.course.decks);
        }
    }

    /// The decks follow the user's own scenes, and take the place of other decks that were not edited.
    fn open_course(&mut self, decks: &[CourseDeck]) {
        let scenes = match decks.iter().map(CourseDeck::scenes).collect::<Result<Vec<_>, _>>() {
            Ok(decks) => decks.concat(),
            Err(problem) => return self.notices.problem(format!("The course cannot be opened: {problem}.")),
        };
        self.offers_course = false;
        if self.course_revision == Some(self.deck.revision()) && !self.files.has_current() {
            self.deck.replace(Vec::new(), Vec::new());
        }
        let first = self.deck.append(scenes);
        self.deck.is_listed = true;
        if first == 0 {
            self.treat_scenes_as_saved();
            self.course_revision = Some(self.deck.revision());
        }
        if let Some(slide) = self.course.slide {
            self.show_scene(first + slide);
        }
    }

    /// It stays until it is answered.
    pub(super) fn offer_course(&mut self, ui: &mut Ui) {
        let fill = palette(ui).tint(palette(ui).accent, 0.14);
        let frame = Frame::new().fill(fill).inner_margin(Margin::symmetric(18, 0));
        Panel::top("course").frame(frame).exact_size(38.0).show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Not now").clicked() {
                    self.offers_course = false;
                    self.notices.note("The course stays in the File menu.".to_owned());
                }
                if controls::primary(ui, "Start the course").clicked() {
                    self.messages
                        .extend([Message::OpenCourse(&course::DECKS[..1]), Message::Do(Action::Present)]);
                }
                if ui.button("Which tab do I need?").clicked() {
                    self.help = Some(Help::Tabs);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(OFFER).truncate())
                });
            });
        });
    }
}
