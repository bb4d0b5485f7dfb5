//! The bar along the top: tabs, the source and the menus.

use egui::{Align, Button, Frame, Layout, Margin, Panel, RichText, Theme, Ui, vec2};

use super::{App, source_picker};
use crate::figure::fonts;
use crate::figure::theme::palette;

impl App {
    pub(super) fn top_bar(&mut self, ui: &mut Ui) {
        let frame = Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(18, 0));
        Panel::top("top bar").frame(frame).exact_size(48.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.label(RichText::new("memloupe").font(fonts::strong(16.0)));
                ui.add_space(16.0);
                self.tabs(ui);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.spacing_mut().item_spacing.x = 8.0;
                    let views = &self.views;
                    self.export.menu(ui, || views.get(self.active)?.snapshot(), &mut self.messages);
                    let is_dark = ui.visuals().dark_mode;
                    if ui.button(if is_dark { "Light" } else { "Dark" }).clicked() {
                        ui.ctx().set_theme(if is_dark { Theme::Light } else { Theme::Dark });
                    }
                    source_picker::show(ui, &self.worker, &mut self.messages);
                });
            });
        });
    }

    fn tabs(&mut self, ui: &mut Ui) {
        for (index, view) in self.views.iter().enumerate() {
            let is_active = index == self.active;
            let colour = if is_active { palette(ui).text } else { palette(ui).muted };
            let title = RichText::new(view.title()).size(13.5).color(colour);
            if ui.add(Button::selectable(is_active, title).min_size(vec2(0.0, 28.0))).clicked() {
                self.active = index;
            }
        }
    }
}
