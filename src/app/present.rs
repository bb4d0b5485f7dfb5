//! Presenting: full screen, large type, and only the picture and its main controls.

use egui::{
    Align, CentralPanel, Color32, Frame, Key, Layout, Margin, Modifiers, Panel, RichText, Ui, Vec2,
    ViewportCommand, vec2,
};

use super::actions::Action;
use super::{App, Message, controls};
use crate::figure::theme::palette;

/// The screen is scaled until it holds about this many points, whatever its pixels.
const STAGE: Vec2 = vec2(1100.0, 640.0);

pub struct Presenting {
    zoom_before: f32,
    is_blank: bool,
}

impl App {
    pub(super) fn toggle_presenting(&mut self, ctx: &egui::Context) {
        match self.presenting.take() {
            Some(presenting) => ctx.set_zoom_factor(presenting.zoom_before),
            None => self.presenting = Some(Presenting { zoom_before: ctx.zoom_factor(), is_blank: false }),
        }
        ctx.send_viewport_cmd(ViewportCommand::Fullscreen(self.presenting.is_some()));
    }

    pub(super) fn present(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        // Tenths keep rounding from making the zoom hunt.
        let zoom =
            ((ctx.content_rect().size() * ctx.zoom_factor() / STAGE).min_elem() * 10.0 + 0.05).floor() / 10.0;
        ctx.set_zoom_factor(zoom.max(1.0));
        self.read_clicker(&ctx);
        if self.presenting.as_ref().is_some_and(|presenting| presenting.is_blank) {
            CentralPanel::default().frame(Frame::new().fill(Color32::BLACK)).show(ui, |_| {});
            return;
        }
        let frame = Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(24, 0));
        Panel::bottom("stage controls").frame(frame).exact_size(54.0).show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.navigation(ui);
                ui.add_space(12.0);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.spacing_mut().item_spacing.x = 16.0;
                    ui.set_clip_rect(ui.max_rect().expand(4.0));
                    self.with_view(&ctx, self.active, |view, cx| {
                        ui.push_id(view.title(), |ui| view.main_controls(ui, cx))
                    });
                });
            });
        });
        self.stage(ui);
    }

    fn navigation(&mut self, ui: &mut Ui) {
        if controls::named(ui.button("✕"), "Stop presenting").clicked() {
            self.messages.push(Message::Do(Action::Present));
        }
        let count = self.deck.scenes().len();
        if count == 0 {
            return;
        }
        if controls::named(ui.button("→"), "Next scene").clicked() {
            self.messages.push(Message::Do(Action::NextScene));
        }
        let number = self.deck.on_screen().map_or("–".to_owned(), |index| (index + 1).to_string());
        ui.label(RichText::new(format!("{number} / {count}")).monospace().color(palette(ui).muted));
        if controls::named(ui.button("←"), "Previous scene").clicked() {
            self.messages.push(Message::Do(Action::PreviousScene));
        }
    }

    /// Clickers send Page Down and Page Up or arrows, and B or a full stop to blank the screen.
    fn read_clicker(&mut self, ctx: &egui::Context) {
        if ctx.text_edit_focused() || ctx.memory(|memory| memory.top_modal_layer().is_some()) {
            return;
        }
        let pressed = |keys: &[Key]| {
            ctx.input_mut(|input| keys.iter().any(|&key| input.consume_key(Modifiers::NONE, key)))
        };
        let has_scenes = !self.deck.scenes().is_empty();
        for (action, is_possible, keys) in [
            (Action::NextScene, has_scenes, &[Key::ArrowRight, Key::ArrowDown, Key::PageDown][..]),
            (Action::PreviousScene, has_scenes, &[Key::ArrowLeft, Key::ArrowUp, Key::PageUp]),
            (Action::Play, true, &[Key::P]),
            (Action::Present, true, &[Key::Escape]),
        ] {
            if is_possible && pressed(keys) {
                self.messages.push(Message::Do(action));
            }
        }
        if let Some(presenting) = &mut self.presenting {
            presenting.is_blank =
                (presenting.is_blank ^ pressed(&[Key::B, Key::Period])) && self.messages.is_empty();
        }
    }
}
