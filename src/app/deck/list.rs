//! The panel that lists the scenes, to edit, reorder and show them.

use egui::{
    Button, CursorIcon, Frame, Id, Label, Rect, Response, RichText, ScrollArea, Sense, Stroke, Ui, vec2,
};

use super::{Deck, thumbnails};
use crate::app::actions::Action;
use crate::app::{Message, controls, course};
use crate::figure::theme::{CARD_RADIUS, palette};
use crate::figure::{fonts, paint};
use crate::memory::size::counted;

/// What the four buttons of a scene take together.
const BUTTONS_WIDTH: f32 = 128.0;

#[derive(Clone, Copy)]
enum Edit {
    Move { from: usize, to: usize },
    Update(usize),
    Remove(usize),
}

/// The place of the scene that is being dragged.
struct Dragged(usize);

impl Deck {
    /// `is_low` folds the buttons for the whole deck into a menu.
    pub fn list(&mut self, ui: &mut Ui, is_low: bool, messages: &mut Vec<Message>) {
        self.header(ui, is_low, messages);
        if self.scenes.is_empty() {
            controls::hint(
                ui,
                "A scene keeps a picture with its settings and data. Pin a few, give them titles and notes, then press F5 and step through them with the arrow keys.",
            );
        }
        ui.add_space(4.0);
        self.thumbnails.tend(ui.ctx(), &self.pictures);
        let mut edit = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            scroll_under_drag(ui);
            for index in 0..self.scenes.len() {
                edit = ui.push_id(index, |ui| self.entry(ui, index, messages)).inner.or(edit.take());
            }
        });
        // A field that is not there must not keep the keys waiting.
        self.wanted_field.take_if(|field| *field == super::Field::Caption || self.shown_with.is_none());
        match edit {
            Some(Edit::Move { from, to }) => self.shift(from, to),
            Some(Edit::Update(index)) => messages.push(Message::UpdateScene(index)),
            Some(Edit::Remove(index)) => self.remove(index),
            None => return,
        }
        ui.ctx().request_repaint();
    }

    fn header(&mut self, ui: &mut Ui, is_low: bool, messages: &mut Vec<Message>) {
        let pin = |ui: &mut Ui, messages: &mut Vec<Message>| {
            if controls::primary(ui, "Pin this picture").clicked() {
                messages.push(Message::Do(Action::PinScene));
            }
        };
        if is_low {
            ui.horizontal(|ui| {
                pin(ui, messages);
                let menu = ui.menu_button(("Scenes", "▾"), |ui| self.deck_buttons(ui, messages));
                menu.response.accessible_name("All scenes");
            });
        } else {
            controls::section(ui, "Scenes");
            pin(ui, messages);
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().button_padding.x = 7.0;
                ui.spacing_mut().item_spacing.x = 6.0;
                self.deck_buttons(ui, messages);
            });
        }
        let lost = self.losses.last().map(|loss| match loss.scenes.len() {
            1 => "the removed scene".to_owned(),
            many => counted(many as u64, "removed scene"),
        });
        if lost.is_some_and(|lost| ui.link(format!("Put back {lost}")).clicked()) {
            self.put_back();
        }
    }

    fn deck_buttons(&mut self, ui: &mut Ui, messages: &mut Vec<Message>) {
        let has_scenes = !self.scenes.is_empty();
        let button = |ui: &mut Ui, is_enabled, words| {
            let response =
                ui.add_enabled(is_enabled, Button::new(words).wrap_mode(egui::TextWrapMode::Extend));
            if response.clicked() && egui::containers::menu::is_in_menu(ui) {
                ui.close();
            }
            response
        };
        if button(ui, has_scenes, "Present all").clicked() {
            messages.extend([Message::ShowScene(0), Message::Do(Action::Present)]);
        }
        if button(ui, has_scenes, "Export as PDF…").clicked() {
            messages.push(Message::ExportDeck);
        }
        if ui.layout().is_horizontal() {
            ui.end_row();
        }
        if button(ui, true, "Add text").on_hover_text("A slide with a title and text").clicked() {
            messages.push(Message::Do(Action::AddTextSlide));
        }
        let arrow = if ui.layout().is_horizontal() { " ▾" } else { "" };
        let menu = ui.menu_button(format!("Course{arrow}"), |ui| course::entries(ui, messages));
        menu.response.accessible_name("Course");
        if button(ui, has_scenes, "Remove all").clicked() {
            self.remove_all();
        }
    }

    fn entry(&mut self, ui: &mut Ui, index: usize, messages: &mut Vec<Message>) -> Option<Edit> {
        let palette = palette(ui);
        let is_current = self.on_screen() == Some(index);
        let border = Stroke::new(1.0, if is_current { palette.accent } else { palette.line });
        let frame = Frame::new().fill(palette.page).stroke(border).corner_radius(CARD_RADIUS).inner_margin(8);
        let card = frame.show(ui, |ui| {
            let edit = ui.horizontal(|ui| self.entry_buttons(ui, index)).inner;
            if self.summary(ui, index).clicked() {
                messages.push(Message::ShowScene(index));
            }
            if self.position == Some(index) {
                self.fields(ui, index);
            }
            edit
        });
        // Follow the talk, but let the list be scrolled away from it.
        let followed = Id::unique(("followed scene", ui.max_rect().min.x as i32));
        if is_current && ui.data(|data| data.get_temp(followed)) != Some(index) {
            ui.data_mut(|data| data.insert_temp(followed, index));
            let is_too_tall = card.response.rect.height() > ui.clip_rect().height();
            card.response.scroll_to_me(is_too_tall.then_some(egui::Align::Min));
        }
        card.inner.or_else(|| take_drop(ui, &card.response, index))
    }

    /// The thumbnail, with the title beside it.
    fn summary(&mut self, ui: &mut Ui, index: usize) -> Response {
        let scene = &self.scenes[index];
        let (place, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), thumbnails::SIZE.y), Sense::click());
        let picture = Rect::from_min_size(place.min, thumbnails::SIZE);
        self.thumbnails.paint(ui, picture, self.pictures[index], scene);
        if ui.is_rect_visible(place) {
            let beside = place.with_min_x(picture.max.x + 9.0);
            let title = scene.shown_title().replace('`', "");
            let colour = palette(ui).text;
            let title =
                paint::paragraph(ui.painter(), &title, fonts::strong(12.0), colour, beside.width(), 4);
            ui.painter().galley(beside.min, title, colour);
        }
        controls::named(
            response.on_hover_cursor(CursorIcon::PointingHand),
            &format!("Show scene {}", index + 1),
        )
    }

    fn entry_buttons(&self, ui: &mut Ui, index: usize) -> Option<Edit> {
        let number = index + 1;
        let handle = Label::new(RichText::new(format!("Scene {number}")).size(11.5).color(palette(ui).faint));
        let handle = ui.add(handle.selectable(false).sense(Sense::DRAG));
        handle
            .on_hover_cursor(CursorIcon::Grab)
            .on_hover_text("Drag to move")
            .dnd_set_drag_payload(Dragged(index));
        let last = self.scenes.len() - 1;
        let move_to = |to| Edit::Move { from: index, to };
        let can_update = self.scenes[index].text_slide().is_none() && self.shown_text().is_none();
        let buttons = [
            (
                "Update",
                format!("Give scene {number} the picture on screen"),
                can_update.then_some(Edit::Update(index)),
            ),
            ("↑", format!("Move scene {number} up"), index.checked_sub(1).map(move_to)),
            ("↓", format!("Move scene {number} down"), (index < last).then(|| move_to(number))),
            ("✕", format!("Remove scene {number}"), Some(Edit::Remove(index))),
        ];
        ui.add_space((ui.available_width() - BUTTONS_WIDTH).max(0.0));
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding = vec2(6.0, 1.0);
        let mut chosen = None;
        for (symbol, name, edit) in buttons {
            let button = Button::new(RichText::new(symbol).size(12.0)).frame_when_inactive(false);
            let button = controls::named(ui.add_enabled(edit.is_some(), button), &name);
            let next = edit.and_then(|edit| match edit {
                Edit::Move { to, .. } => Some(to),
                Edit::Remove(_) => Some(index.min(last.checked_sub(1)?)),
                Edit::Update(_) => None,
            });
            follow_with_focus(ui, &button, (index, symbol), next);
            chosen = chosen.or(edit.filter(|_| button.clicked()));
        }
        chosen
    }
}

/// Hands the keyboard to the same button of scene `next`, so that the same key moves further or removes more.
fn follow_with_focus(ui: &Ui, button: &Response, (index, symbol): (usize, &str), next: Option<usize>) {
    let note = |index: usize| Id::unique(("edited scene", index, symbol));
    let now = ui.ctx().cumulative_frame_nr();
    if ui.data(|data| data.get_temp(note(index))) == Some(now) {
        button.request_focus();
    }
    if let Some(next) = next.filter(|_| button.clicked() && button.has_focus()) {
        ui.data_mut(|data| data.insert_temp(note(next), now + 1));
    }
}

/// Scrolls the list while a scene is held near either end of it.
fn scroll_under_drag(ui: &Ui) {
    let pointer = ui.input(|input| input.pointer.latest_pos());
    let Some(pointer) = pointer.filter(|_| egui::DragAndDrop::has_payload_of_type::<Dragged>(ui.ctx()))
    else {
        return;
    };
    let calm = ui.clip_rect().y_range().shrink(40.0);
    let beyond = pointer.y.max(calm.min).min(calm.max) - pointer.y;
    if beyond != 0.0 {
        ui.scroll_with_delta_animation(vec2(0.0, 0.3 * beyond), egui::style::ScrollAnimation::none());
        ui.ctx().request_repaint();
    }
}

/// Marks where a dragged scene would land beside this card, and moves it there when it is let go.
fn take_drop(ui: &Ui, card: &Response, to: usize) -> Option<Edit> {
    let from = card.dnd_hover_payload::<Dragged>()?.0;
    let y = if from < to { card.rect.max.y - 1.0 } else { card.rect.min.y + 1.0 };
    if from != to {
        ui.painter().hline(card.rect.x_range(), y, (3.0, palette(ui).accent));
    }
    card.dnd_release_payload::<Dragged>().map(|_| Edit::Move { from, to })
}
