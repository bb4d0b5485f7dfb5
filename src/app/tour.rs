//! The bundled deck, and the card that offers it on first start.

use egui::{Align2, Area, Frame, Id, Order, Stroke, Ui};

use super::actions::Action;
use super::{App, Message, controls};
use crate::capture::Capture;
use crate::figure::theme::palette;

/// Made by `scripts/record-tour`.
const TOUR: &[u8] = include_bytes!("../../assets/tour.loupe");

impl App {
    pub(super) fn add_tour(&mut self) {
        match Capture::read(TOUR) {
            Ok(tour) => {
                let first = self.deck.append(tour.scenes);
                if first == 0 {
                    self.treat_scenes_as_saved();
                }
                self.show_scene(first);
            }
            Err(problem) => {
                self.messages.push(Message::Problem(format!("The tour cannot be opened: {problem}.")));
            }
        }
    }

    pub(super) fn offer_tour(&mut self, ui: &Ui) {
        let area = Area::new(Id::unique("tour"))
            .anchor(Align2::RIGHT_BOTTOM, [-20.0, -44.0])
            .order(Order::Foreground);
        let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.0, palette(ui).accent)).inner_margin(14);
        area.show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width(300.0);
                controls::hint(ui, "New here? The tour is a short deck on pitch, pinning, mapping and what transfers cost. It needs no GPU, and Scenes can add it at any time.");
                ui.horizontal(|ui| {
                    let is_taken = controls::primary(ui, "Take the tour").clicked();
                    if is_taken {
                        self.messages.extend([Message::AddTour, Message::Do(Action::Present)]);
                    }
                    self.offers_tour = !(ui.button("Not now").clicked() || is_taken);
                });
            });
        });
    }
}
