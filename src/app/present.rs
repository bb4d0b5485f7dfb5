//! Presenting: full screen, large type, and only the picture and its main controls.

use std::collections::HashMap;

use egui::scroll_area::ScrollBarVisibility;
use egui::{
    Align, Button, CentralPanel, Color32, Event, Frame, Key, Layout, Margin, Modifiers, Panel, RawInput,
    RichText, ScrollArea, Ui, UiBuilder, ViewportCommand, vec2,
};
use serde_json::Value;

use super::actions::Action;
use super::focus::Pane;
use super::{App, Message, controls};
use crate::figure::paint;
use crate::figure::theme::palette;
use crate::labs::Tab;
use crate::report::Scene;

const ROW_HEIGHT: f32 = 40.0;
const BAR_MARGIN: f32 = 7.0;
/// For the button that opens further rows of controls.
const MORE_WIDTH: f32 = 34.0;
/// More controls than this holds are scrolled to.
const TALLEST_CONTROLS: f32 = 3.0 * ROW_HEIGHT + 12.0;

#[derive(Default)]
pub struct Presenting {
    is_blank: bool,
    shows_notes: bool,
    /// Whether the bar has as many rows as the view's controls need, rather than one.
    shows_all_controls: bool,
    /// What the speaker has chosen for the scene on screen, over the scene's own setting.
    shows_code: Option<bool>,
    /// What the view's controls took in the last frame.
    controls_height: f32,
    /// For each exercise that the class has worked on in this talk, by its scene: the tab, and its settings.
    work: HashMap<usize, (Tab, Value)>,
}

impl App {
    pub(super) fn toggle_presenting(&mut self, ctx: &egui::Context) {
        self.presenting = self.presenting.is_none().then(Presenting::default);
        ctx.send_viewport_cmd(ViewportCommand::Fullscreen(self.presenting.is_some()));
    }

    /// Call before another scene is shown. Gives whether scene `next` was worked on, and is now back as it was left.
    pub(super) fn swap_class_work(&mut self, next: usize) -> bool {
        let is_worked_on =
            self.deck.shown().is_some_and(Scene::is_exercise) && self.unchanged_scene().is_none();
        let Some(presenting) = &mut self.presenting else { return false };
        presenting.shows_code = None;
        if let Some(index) = self.deck.on_screen().filter(|_| is_worked_on) {
            presenting.work.insert(index, (self.active, self.views[self.active].settings()));
        }
        let is_exercise = self.deck.scenes().get(next).is_some_and(Scene::is_exercise);
        let Some((tab, settings)) = presenting.work.remove(&next).filter(|_| is_exercise) else {
            return false;
        };
        self.views[tab].set_settings(&settings);
        self.show_tab(tab);
        self.deck.go_to(next, Value::Null);
        true
    }

    /// Whether the slide on screen includes its CUDA lines.
    pub(super) fn shows_code(&self) -> bool {
        let chosen = self.presenting.as_ref().and_then(|presenting| presenting.shows_code);
        chosen.unwrap_or_else(|| self.deck.shown().is_some_and(|scene| scene.shows_code))
    }

    fn toggle_code(&mut self) {
        let wanted = !self.shows_code();
        if let Some(presenting) = &mut self.presenting {
            presenting.shows_code = Some(wanted);
        }
    }

    fn shows_notes(&self) -> bool {
        self.presenting.as_ref().is_some_and(|presenting| presenting.shows_notes)
    }

    fn toggle_notes(&mut self) {
        if let Some(presenting) = &mut self.presenting {
            presenting.shows_notes ^= true;
        }
    }

    pub(super) fn present(&mut self, ui: &mut Ui) {
        self.read_clicker(ui.ctx());
        let is_blank = self.presenting.as_ref().is_some_and(|presenting| presenting.is_blank);
        if !is_blank {
            self.bar(ui);
        }
        let are_notes_blanked = is_blank && ui.ctx().embed_viewports();
        if self.shows_notes() && !are_notes_blanked && !self.speaker_notes(ui) {
            self.toggle_notes();
        }
        if is_blank {
            CentralPanel::default().frame(Frame::new().fill(Color32::BLACK)).show(ui, |_| {});
        } else {
            self.stage(ui);
        }
    }

    /// The view's controls on the left, and the talk's on the right. It has one row until more are asked for.
    fn bar(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let known_height = self.presenting.as_ref().map_or(0.0, |presenting| presenting.controls_height);
        let has_more = known_height > 1.5 * ROW_HEIGHT;
        let is_open =
            has_more && self.presenting.as_ref().is_some_and(|presenting| presenting.shows_all_controls);
        let height = if is_open { known_height.min(TALLEST_CONTROLS) } else { ROW_HEIGHT } + 2.0 * BAR_MARGIN;
        let frame = Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(18, 0));
        self.focus.enter(&ctx, Pane::Controls);
        let bar =
            Panel::bottom("stage controls").frame(frame).resizable(false).exact_size(height).show(ui, |ui| {
                let room = paint::claim(ui).shrink2(vec2(0.0, BAR_MARGIN));
                let last_row = UiBuilder::new().max_rect(room.with_min_y(room.max.y - ROW_HEIGHT));
                let right = &mut ui.new_child(last_row.layout(Layout::right_to_left(Align::Center)));
                right.spacing_mut().item_spacing.x = 6.0;
                self.navigation(right);
                self.switches(right);
                let left = room.with_max_x(right.min_rect().min.x - MORE_WIDTH);
                if has_more {
                    self.more_button(right, is_open);
                }
                paint::within(ui, left, |ui| self.view_controls(ui))
            });
        if let Some(presenting) = self.presenting.as_mut().filter(|_| (bar.inner - known_height).abs() > 0.5)
        {
            presenting.controls_height = bar.inner;
            ctx.request_discard("the controls of a talk changed height");
            ctx.request_repaint();
        }
    }

    fn more_button(&mut self, ui: &mut Ui, is_open: bool) {
        ui.spacing_mut().button_padding.x = 6.0;
        let button = controls::named(ui.add(Button::new("…").selected(is_open)), "More controls");
        if let Some(presenting) = self.presenting.as_mut().filter(|_| button.clicked()) {
            presenting.shows_all_controls = !is_open;
        }
    }

    /// Gives the height that they need.
    fn view_controls(&mut self, ui: &mut Ui) -> f32 {
        if self.deck.shown_text().is_some() {
            return 0.0;
        }
        let ctx = ui.ctx().clone();
        let rows = Layout::left_to_right(Align::Center).with_main_wrap(true);
        let tab = self.active;
        self.with_view(&ctx, tab, |view, cx| {
            let area = ScrollArea::vertical().id_salt(tab).auto_shrink(false).min_scrolled_height(0.0);
            let is_full = ui.available_height() > TALLEST_CONTROLS - 1.0;
            let bar = if is_full {
                ScrollBarVisibility::VisibleWhenNeeded
            } else {
                ScrollBarVisibility::AlwaysHidden
            };
            let shown = area.scroll_bar_visibility(bar).show(ui, |ui| {
                ui.spacing_mut().item_spacing.x = 10.0;
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.push_id(tab, |ui| {
                    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW_HEIGHT), rows, |ui| {
                        view.main_controls(ui, cx);
                    });
                });
            });
            shown.content_size.y
        })
    }

    /// Laid out from the right.
    fn switches(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        if !self.deck.scenes().is_empty() {
            let button = ui.add(Button::new("Notes").selected(self.shows_notes()));
            if controls::named(button, "Speaker notes").clicked() {
                self.toggle_notes();
            }
        }
        if self.deck.shown_text().is_none() && self.views[self.active].cuda_lines().is_some() {
            let button = ui.add(Button::new("CUDA").selected(self.shows_code()));
            if controls::named(button, "CUDA lines").clicked() {
                self.toggle_code();
            }
        }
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

    /// A pointer that was left lying on the slide would keep a tooltip over it. After a key, it counts again once it moves.
    pub(super) fn rest_pointer(&self, input: &mut RawInput) {
        let is_key = |event: &Event| matches!(event, Event::Key { key, pressed: true, .. } if self.presenting.is_some() || *key == Key::F5);
        if input.events.iter().any(is_key) {
            input.events.push(Event::PointerGone);
        }
    }

    /// Clickers send Page Down and Page Up or arrows, and B or a full stop to blank the screen.
    pub(super) fn read_clicker(&mut self, ctx: &egui::Context) {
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
            // Space belongs to a control that has the focus.
            (Action::NextScene, has_scenes && ctx.memory(egui::Memory::focused).is_none(), &[Key::Space]),
            (Action::Play, true, &[Key::P]),
            (Action::Present, true, &[Key::Escape]),
        ] {
            // A slow frame can hold several presses, and each of them counts.
            for &key in keys.iter().filter(|_| is_possible) {
                let count = ctx.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
                self.messages.extend((0..count).map(|_| Message::Do(action)));
            }
        }
        for (key, index) in [(Key::Home, 0), (Key::End, self.deck.scenes().len().saturating_sub(1))] {
            if has_scenes && pressed(&[key]) {
                self.messages.push(Message::ShowScene(index));
            }
        }
        if pressed(&[Key::C]) {
            self.toggle_code();
        }
        if pressed(&[Key::N]) {
            self.toggle_notes();
        }
        if let Some(presenting) = &mut self.presenting {
            presenting.is_blank =
                (presenting.is_blank ^ pressed(&[Key::B, Key::Period])) && self.messages.is_empty();
        }
    }
}
