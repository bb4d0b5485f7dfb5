//! Short messages over the line under the picture, where they cover neither its headline nor its playback.

use std::time::Duration;

use egui::{Align2, Area, Frame, Margin, Order, Rect, Stroke, Ui};
use web_time::Instant;

use crate::figure::theme::palette;
use crate::figure::{fonts, paint};

const MOST_SHOWN: usize = 3;

/// What playback's controls and a notice's own link take of the strip.
const KEPT_WIDTH: f32 = 420.0;
const LEAST_WIDTH: f32 = 300.0;

pub struct Notices {
    /// The line under the picture.
    pub strip: Rect,
    shown: Vec<Notice>,
}

impl Default for Notices {
    fn default() -> Self {
        Self { strip: Rect::ZERO, shown: Vec::new() }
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
        if self.shown.is_empty() {
            return;
        }
        let area = Area::new(egui::Id::unique("notices"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(self.strip.left_bottom() + egui::vec2(0.0, 3.0))
            .order(Order::Foreground);
        let most_width = (self.strip.width() - KEPT_WIDTH).max(LEAST_WIDTH);
        area.show(ui.ctx(), |ui| self.shown.retain(|notice| !notice.show(ui, most_width)));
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
