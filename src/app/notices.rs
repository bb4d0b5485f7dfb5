//! Short messages on the line under the picture. The picture gives way when they need more room than that.

use std::time::Duration;

use egui::{Align2, Area, Frame, Margin, Order, Rect, Stroke, Ui};
use web_time::Instant;

use crate::figure::theme::palette;
use crate::figure::{fonts, paint};

const MOST_SHOWN: usize = 3;

/// What a notice takes besides its words.
const FRAME_WIDTH: f32 = 96.0;
const LEAST_WIDTH: f32 = 220.0;
/// How far the lowest one reaches below the strip.
const OVERHANG: f32 = 3.0;

pub struct Notices {
    /// What playback's controls leave of the line under the picture.
    pub strip: Rect,
    /// How far they reached up from the strip's bottom, when last shown.
    pub height: f32,
    shown: Vec<Notice>,
}

impl Default for Notices {
    fn default() -> Self {
        Self { strip: Rect::ZERO, height: 0.0, shown: Vec::new() }
    }
}

struct Notice {
    text: String,
    /// `None` is a problem, which stays until it is dismissed.
    until: Option<Instant>,
}

impl Notices {
    pub fn note(&mut self, text: String) {
        let reading_time = Duration::from_millis(3000 + 50 * text.len() as u64);
        self.add(Notice { text, until: Some(Instant::now() + reading_time) });
    }

    pub fn problem(&mut self, text: String) {
        self.add(Notice { text, until: None });
    }

    fn add(&mut self, notice: Notice) {
        self.shown.retain(|old| old.text != notice.text);
        self.shown.push(notice);
        self.shown.drain(..self.shown.len().saturating_sub(MOST_SHOWN));
    }

    pub fn show(&mut self, ui: &Ui) {
        let now = Instant::now();
        self.shown.retain(|notice| notice.until.is_none_or(|until| until > now));
        if let Some(next) = self.shown.iter().filter_map(|notice| notice.until).min() {
            ui.ctx().request_repaint_after(next - now);
        }
        let height = if self.shown.is_empty() { 0.0 } else { self.draw(ui) };
        if (height - self.height).abs() > 0.5 {
            self.height = height;
            ui.ctx().request_repaint();
        }
    }

    /// Gives their height.
    fn draw(&mut self, ui: &Ui) -> f32 {
        let area = Area::new(egui::Id::unique("notices"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(self.strip.left_bottom() + egui::vec2(0.0, OVERHANG))
            .order(Order::Foreground);
        let most_width = (self.strip.width() - FRAME_WIDTH).max(LEAST_WIDTH);
        let shown = area.show(ui.ctx(), |ui| self.shown.retain(|notice| !notice.show(ui, most_width)));
        shown.response.rect.height() - OVERHANG
    }
}

impl Notice {
    /// Whether it was dismissed.
    fn show(&self, ui: &mut Ui, most_width: f32) -> bool {
        let colour = if self.until.is_some() { palette(ui).accent } else { palette(ui).mistake };
        let frame =
            Frame::popup(ui.style()).stroke(Stroke::new(1.0, colour)).inner_margin(Margin::symmetric(12, 6));
        let width = paint::text_width(ui.painter(), &self.text, fonts::text(13.0)) + 2.0;
        let shown = frame.show(ui, |ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            ui.horizontal_top(|ui| {
                super::controls::name_group(ui, &self.text);
                ui.vertical(|ui| {
                    ui.set_width(width.min(most_width));
                    ui.label(&self.text);
                });
                ui.link("Dismiss").clicked()
            })
        });
        shown.inner.inner
    }
}
