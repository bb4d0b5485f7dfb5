//! Play, pause, step and scrub, for any view that has steps.

use egui::{Align, Button, Layout, Rect, Ui, UiBuilder, vec2};

use super::{View, controls};
use crate::labs::Tab;
use crate::report::Playback;

/// Its share of the strip, which also holds the source and the position in words.
const SHARE: f32 = 0.42;
const WIDTHS: [f32; 2] = [250.0, 330.0];
const WHOLE_SECONDS: f64 = 8.0;
const LEAST_STEPS_PER_SECOND: f64 = 2.0;

#[derive(Default)]
pub struct Player {
    /// While playing: the tab, and the position with its fraction of a step.
    playing: Option<(Tab, f64)>,
}

impl Player {
    pub fn toggle(&mut self, tab: Tab, view: &dyn View) {
        self.playing = match (self.playing, view.playback()) {
            (None, Some(playback)) => Some((tab, playback.position.unwrap_or(0) as f64)),
            _ => None,
        };
    }

    /// Draws at the right end of `strip`, and gives the width that it took.
    pub fn show(&mut self, ui: &mut Ui, strip: Rect, tab: Tab, view: &mut dyn View) -> f32 {
        self.playing = self.playing.filter(|&(played, _)| played == tab);
        let Some(playback) = view.playback().filter(|playback| playback.steps > 0) else {
            self.playing = None;
            return 0.0;
        };
        let done = playback.position.unwrap_or(playback.steps);
        let mut wanted = self.advance(ui, playback).unwrap_or(done);

        let width = (SHARE * strip.width()).clamp(WIDTHS[0], WIDTHS[1]);
        let room = UiBuilder::new().max_rect(strip.with_min_x(strip.max.x - width));
        let ui = &mut ui.new_child(room.layout(Layout::left_to_right(Align::Center)));
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding = vec2(8.0, 2.0);
        let words =
            if self.playing.is_some() { "Pause".to_owned() } else { format!("Play by {}", playback.unit) };
        if ui.add(Button::new(words).min_size(vec2(104.0, 22.0))).clicked() {
            self.toggle(tab, view);
            ui.ctx().request_repaint();
        }
        let before = wanted;
        if controls::named(ui.button("◂"), "Previous step").clicked() {
            wanted = done.saturating_sub(1);
        }
        if controls::named(ui.button("▸"), "Next step").clicked() {
            wanted = playback.position.map_or(0, |position| position.saturating_add(1));
        }
        ui.add_space(4.0);
        controls::rail(ui, "Playback position", &mut wanted, 0..=playback.steps, false);
        if wanted != before {
            self.playing = None;
        }
        if wanted != done {
            view.seek((wanted < playback.steps).then_some(wanted));
            ui.ctx().request_repaint();
        }
        width + 12.0
    }

    fn advance(&mut self, ui: &Ui, playback: Playback) -> Option<u64> {
        let (_, position) = self.playing.as_mut()?;
        let step = *position as u64;
        let speed = (playback.steps as f64 / WHOLE_SECONDS).max(LEAST_STEPS_PER_SECOND);
        *position += speed * f64::from(ui.input(|input| input.stable_dt).min(0.25));
        if step >= playback.steps {
            self.playing = None;
        }
        ui.ctx().request_repaint();
        Some(step.min(playback.steps))
    }
}
