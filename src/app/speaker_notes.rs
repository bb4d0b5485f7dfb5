//! The speaker's notes during a talk: in a window of their own, which can stay on the laptop's screen.

use egui::{
    CentralPanel, Frame, Label, Margin, Panel, RichText, ScrollArea, Ui, ViewportBuilder, ViewportId,
};

use super::App;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};

impl App {
    /// Where there can be no second window, as in a browser, they go under the slide. Gives whether they stay open.
    pub(super) fn speaker_notes(&mut self, ui: &mut Ui) -> bool {
        let frame = Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(24, 12));
        let ctx = ui.ctx().clone();
        if ctx.embed_viewports() {
            let panel = Panel::bottom("speaker notes").frame(frame).resizable(false);
            panel.exact_size((ui.available_height() * 0.24).round()).show(ui, |ui| self.notes_page(ui));
            return true;
        }
        let window =
            ViewportBuilder::default().with_title("Notes - memloupe").with_inner_size([480.0, 320.0]);
        ctx.show_viewport_immediate(ViewportId::from_hash_of("speaker notes"), window, |ui, _| {
            // The clicker works whichever window has the keyboard.
            self.read_clicker(ui.ctx());
            CentralPanel::default().frame(frame).show(ui, |ui| self.notes_page(ui));
            !ui.input(|input| input.viewport().close_requested())
        })
    }

    fn notes_page(&self, ui: &mut Ui) {
        let palette = palette(ui);
        let index = self.deck.on_screen();
        let scene = index.and_then(|index| self.deck.scenes().get(index));
        let notes = scene.map(|scene| scene.notes.trim()).filter(|notes| !notes.is_empty());
        let next = self.deck.neighbour(1).map(|next| self.deck.scenes()[next].shown_title().replace('`', ""));
        let next =
            next.map_or_else(|| "This is the last scene.".to_owned(), |title| format!("Next: {title}"));
        let place = index.map(|index| format!("{} / {} · ", index + 1, self.deck.scenes().len()));
        let next = place.unwrap_or_default() + &next;
        ui.add(Label::new(RichText::new(next).size(12.0).color(palette.muted)).truncate());
        ScrollArea::vertical().id_salt(index).auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let colour = if notes.is_some() { palette.text } else { palette.faint };
            let notes = notes.unwrap_or("This scene has no notes.");
            ui.add(Label::new(paint::prose(notes, &fonts::text(14.0), colour, ui.available_width())).wrap());
        });
    }
}
