//! The frame in which a view sits: controls on the left, the picture, and the scenes on the right.

use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};

use super::App;
use crate::figure::theme::palette;
use crate::figure::{page, paint};

const SCENES_WIDTH: f32 = 276.0;

impl App {
    pub(super) fn workbench(&mut self, ui: &mut Ui) {
        self.top_bar(ui);
        if self.deck.is_listed {
            let margin = Margin { left: 14, right: 14, top: 10, bottom: 0 };
            side(ui, Panel::right("scenes"), SCENES_WIDTH)
                .frame(Frame::new().fill(palette(ui).card).inner_margin(margin))
                .show(ui, |ui| self.deck.list(ui, &mut self.messages));
        }
        // A small window has room for the scenes or the controls, but not both.
        if !self.deck.is_listed || ui.available_width() >= 1000.0 {
            self.controls(ui);
        }
        self.stage(ui);
    }

    fn controls(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        self.with_view(&ctx, self.active, |view, cx| {
            let own_width = view.controls_width(ui.available_width());
            let width = own_width.unwrap_or(if ui.available_width() < 1200.0 { 256.0 } else { 284.0 });
            side(ui, Panel::left("controls"), width).show(ui, |ui| {
                ui.push_id(view.title(), |ui| {
                    let mut controls = |ui: &mut Ui| {
                        Frame::new()
                            .inner_margin(Margin::symmetric(18, 10))
                            .show(ui, |ui| view.controls(ui, cx));
                    };
                    match own_width {
                        Some(_) => controls(ui),
                        None => _ = ScrollArea::vertical().auto_shrink(false).show(ui, controls),
                    }
                });
            });
        });
    }

    /// The picture, with its caption, its source and its playback.
    pub(super) fn stage(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let side = if ui.available_width() < 900.0 { 18 } else { 28 };
        let margin = Margin { left: side, right: side, top: side - 6, bottom: 6 };
        CentralPanel::default().frame(Frame::new().fill(palette(ui).page).inner_margin(margin)).show(
            ui,
            |ui| {
                let room = paint::claim(ui);
                let (mut room, mut strip) = room.split_top_bottom_at_y(room.max.y - 26.0);
                room.max.y -= 6.0;
                if !self.deck.caption().is_empty() {
                    room.max.y -= page::caption(ui, room, self.deck.caption());
                }
                self.with_view(&ctx, self.active, |view, cx| {
                    paint::within(ui, room, |ui| ui.push_id(view.title(), |ui| view.picture(ui, cx)));
                });
                let view = self.views[self.active].as_mut();
                strip.max.x -= self.player.show(ui, strip, view);
                if let Some(source) = view.source() {
                    page::footer(ui, strip, &source, view.playback());
                }
            },
        );
    }
}

fn side(ui: &Ui, panel: Panel, width: f32) -> Panel {
    panel.frame(Frame::new().fill(palette(ui).card)).resizable(false).exact_size(width)
}
