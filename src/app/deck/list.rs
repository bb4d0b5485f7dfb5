//! The panel that lists the scenes, to caption, reorder and show them.

use egui::{Align, Button, Frame, Layout, RichText, ScrollArea, Sense, Stroke, TextEdit, Ui, vec2};

use super::Deck;
use crate::app::actions::Action;
use crate::app::{Message, controls};
use crate::figure::theme::{CARD_RADIUS, palette};
use crate::figure::{fonts, paint};

enum Edit {
    Swap(usize, usize),
    Remove(usize),
}

impl Deck {
    pub fn list(&mut self, ui: &mut Ui, messages: &mut Vec<Message>) {
        controls::section(ui, "Scenes");
        if controls::primary(ui, "Pin this picture").clicked() {
            messages.push(Message::Do(Action::PinScene));
        }
        ui.horizontal_wrapped(|ui| {
            if ui.add_enabled(!self.scenes.is_empty(), Button::new("Export as PDF…")).clicked() {
                messages.push(Message::ExportDeck);
            }
            if ui
                .button("Add the tour")
                .on_hover_text("Scenes on pitch, pinning, mapping and transfer cost")
                .clicked()
            {
                messages.push(Message::AddTour);
            }
            if !self.removed.is_empty() && ui.link("Put back the removed scene").clicked() {
                self.put_back();
            }
        });
        if self.scenes.is_empty() {
            controls::hint(
                ui,
                "A scene keeps a picture with its settings and data. Pin a few, caption them, then press F5 and step through them with the arrow keys.",
            );
        }
        ui.add_space(4.0);
        let mut edit = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for index in 0..self.scenes.len() {
                edit = ui.push_id(index, |ui| self.entry(ui, index, messages)).inner.or(edit.take());
            }
        });
        match edit {
            Some(Edit::Swap(a, b)) => self.swap(a, b),
            Some(Edit::Remove(index)) => self.remove(index),
            None => return,
        }
        ui.ctx().request_repaint();
    }

    fn entry(&mut self, ui: &mut Ui, index: usize, messages: &mut Vec<Message>) -> Option<Edit> {
        let (palette, is_current, number) = (palette(ui), self.on_screen() == Some(index), index + 1);
        let border = Stroke::new(1.0, if is_current { palette.accent } else { palette.line });
        let frame =
            Frame::new().fill(palette.page).stroke(border).corner_radius(CARD_RADIUS).inner_margin(10);
        let card = frame.show(ui, |ui| {
            let edit = ui.horizontal(|ui| self.entry_buttons(ui, index)).inner;
            let scene = &mut self.scenes[index];
            let title = scene.snapshot.content.report().heading().title;
            let title = paint::paragraph(
                ui.painter(),
                &title,
                fonts::strong(12.5),
                palette.text,
                ui.available_width(),
                3,
            );
            let (place, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), title.size().y), Sense::click());
            ui.painter().galley(place.min, title, palette.text);
            controls::mark_focus(ui, &response);
            let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
            if controls::named(response, &format!("Show scene {number}")).clicked() {
                messages.push(Message::ShowScene(index));
            }
            let caption =
                TextEdit::multiline(&mut scene.caption).hint_text("Caption").desired_rows(1).char_limit(300);
            let caption = ui.add(
                caption.font(fonts::text(12.0)).background_color(palette.card).desired_width(f32::INFINITY),
            );
            ui.ctx().accesskit_node_builder(caption.id, |node| {
                node.set_label(format!("Caption of scene {number}"))
            });
            self.revision += u64::from(caption.changed());
            edit
        });
        // Follow the talk, but let the list be scrolled away from it.
        let followed = egui::Id::unique("followed scene");
        if is_current && ui.data(|data| data.get_temp(followed)) != Some(index) {
            ui.data_mut(|data| data.insert_temp(followed, index));
            card.response.scroll_to_me(None);
        }
        card.inner
    }

    fn entry_buttons(&self, ui: &mut Ui, index: usize) -> Option<Edit> {
        let number = index + 1;
        ui.label(RichText::new(format!("Scene {number}")).size(11.5).color(palette(ui).faint));
        let buttons = [
            ("✕", format!("Remove scene {number}"), true, Edit::Remove(index)),
            ("↓", format!("Move scene {number} down"), number < self.scenes.len(), Edit::Swap(index, number)),
            ("↑", format!("Move scene {number} up"), index > 0, Edit::Swap(index, index.saturating_sub(1))),
        ];
        let row = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding = vec2(6.0, 1.0);
            let mut chosen = None;
            for (symbol, name, is_possible, edit) in buttons {
                if controls::named(
                    ui.add_enabled(is_possible, Button::new(symbol).frame_when_inactive(false)),
                    &name,
                )
                .clicked()
                {
                    chosen = Some(edit);
                }
            }
            chosen
        });
        row.inner
    }
}
