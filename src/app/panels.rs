//! The frame in which a view sits: controls on the left, the picture, and the scenes on the right.

use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};

use super::App;
use super::focus::Pane;
use crate::figure::theme::palette;
use crate::figure::{self, page, paint};

const SCENES_WIDTH: f32 = 276.0;
/// In a narrower window the scenes go under the controls, so that the picture keeps its room.
const LEAST_WIDTH_FOR_BOTH_SIDES: f32 = 1276.0;
/// Beyond this share of the picture's height, notices cover it.
const MOST_SHARE_OF_NOTICES: f32 = 0.4;

impl App {
    pub(super) fn panes(&self) -> &'static [Pane] {
        match (self.presenting.is_some(), self.deck.is_listed) {
            (true, _) => &[Pane::Controls, Pane::Picture],
            (false, false) => &[Pane::TopBar, Pane::Controls, Pane::Picture],
            (false, true) => &[Pane::TopBar, Pane::Controls, Pane::Picture, Pane::Scenes],
        }
    }

    pub(super) fn workbench(&mut self, ui: &mut Ui) {
        self.focus.enter(ui.ctx(), Pane::TopBar);
        self.top_bar(ui);
        if self.offers_course {
            self.offer_course(ui);
        }
        let is_narrow = ui.available_width() < LEAST_WIDTH_FOR_BOTH_SIDES;
        if self.deck.is_listed && !is_narrow {
            self.scenes_panel(ui, Panel::right("scenes").exact_size(SCENES_WIDTH), false);
        }
        let view = Some(&self.views[self.active]).filter(|_| self.deck.shown_text().is_none());
        let own_width = view.and_then(|view| view.controls_width(ui.available_width()));
        let width = own_width.unwrap_or(if ui.available_width() < 1200.0 { 262.0 } else { 284.0 });
        let frame = Frame::new().fill(palette(ui).card);
        Panel::left("controls").frame(frame).resizable(false).exact_size(width).show(ui, |ui| {
            if self.deck.is_listed && is_narrow {
                let share = if own_width.is_some() { 0.3 } else { 0.45 };
                let panel = Panel::bottom("low scenes").exact_size((ui.available_height() * share).round());
                self.scenes_panel(ui, panel, true);
            }
            self.controls(ui, own_width.is_none());
        });
        self.stage(ui);
    }

    fn scenes_panel(&mut self, ui: &mut Ui, panel: Panel, is_low: bool) {
        let frame = Frame::new()
            .fill(palette(ui).card)
            .inner_margin(Margin { bottom: 0, ..Margin::symmetric(14, 10) });
        self.focus.enter(ui.ctx(), Pane::Scenes);
        panel.frame(frame).resizable(false).show(ui, |ui| self.deck.list(ui, is_low, &mut self.messages));
    }

    fn controls(&mut self, ui: &mut Ui, scrolls: bool) {
        let ctx = ui.ctx().clone();
        self.focus.enter(&ctx, Pane::Controls);
        if self.deck.shown_text().is_some() {
            ScrollArea::vertical().id_salt("text slide").auto_shrink(false).show(ui, |ui| {
                Frame::new()
                    .inner_margin(Margin::symmetric(18, 10))
                    .show(ui, |ui| self.deck.text_controls(ui));
            });
            return;
        }
        let tab = self.active;
        self.with_view(&ctx, tab, |view, cx| {
            ui.push_id(tab, |ui| {
                let mut controls = |ui: &mut Ui| {
                    Frame::new().inner_margin(Margin::symmetric(18, 10)).show(ui, |ui| view.controls(ui, cx));
                };
                if scrolls {
                    ScrollArea::vertical().auto_shrink(false).show(ui, controls);
                } else {
                    controls(ui);
                }
            });
        });
    }

    /// The picture, with its scene's words, its source and its playback.
    pub(super) fn stage(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        self.focus.enter(&ctx, Pane::Picture);
        let side = if ui.available_width() < 900.0 { 18 } else { 28 };
        let margin = Margin { left: side, right: side, top: side - 6, bottom: 6 };
        CentralPanel::default().frame(Frame::new().fill(palette(ui).page).inner_margin(margin)).show(
            ui,
            |ui| {
                let room = paint::claim(ui);
                let (mut room, mut strip) = room.split_top_bottom_at_y(room.max.y - 26.0);
                let for_notices = self.notices.height.min(room.height() * MOST_SHARE_OF_NOTICES);
                room.max.y = (room.max.y - 6.0).min(strip.max.y - for_notices - 2.0);
                self.notices.strip = strip;
                if let Some(scene) = self.deck.shown_text() {
                    let draw = |ui: &mut Ui| figure::of(&scene.snapshot.content).draw(ui);
                    return page::around(ui, room, &scene.title, &scene.caption, None, draw);
                }
                let words = self.unchanged_scene().map(|scene| (scene.title.clone(), scene.caption.clone()));
                let (title, caption) = words.unwrap_or_default();
                let shows_code = self.presenting.is_some() && self.shows_code();
                let code = shows_code.then(|| self.views[self.active].cuda_lines()).flatten();
                let tab = self.active;
                self.with_view(&ctx, tab, |view, cx| {
                    page::around(ui, room, &title, &caption, code.as_ref(), |ui| {
                        ui.push_id(tab, |ui| view.picture(ui, cx));
                    });
                });
                let view = &mut self.views[tab];
                let busy = self.patience.show(ui, strip, &self.worker, view.shows_progress().then_some(tab));
                strip.max.x -= busy.unwrap_or_else(|| self.player.show(ui, strip, tab, view));
                self.notices.strip = strip;
                if let Some(source) = view.source() {
                    page::footer(ui, strip, &source, view.playback());
                }
            },
        );
    }
}
