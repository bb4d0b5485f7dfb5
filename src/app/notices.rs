//! Short messages in the picture's top corner, where they cover no control.

use std::time::Duration;

use egui::{Align2, Area, Frame, Order, Pos2, Stroke, Ui};
use web_time::Instant;

use crate::figure::theme::palette;

const MOST_SHOWN: usize = 3;

#[derive(Default)]
pub struct Notices {
    pub corner: Pos2,
    shown: Vec<Notice>,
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
            .pivot(Align2::RIGHT_TOP)
            .fixed_pos(self.corner)
            .order(Order::Foreground);
        area.show(ui.ctx(), |ui| self.shown.retain(|notice| !notice.show(ui)));
    }
}

impl Notice {
    /// Whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let colour = if self.until.is_some() { palette(ui).accent } else { palette(ui).mistake };
        let frame = Frame::popup(ui.style()).stroke(Stroke::new(1.0, colour)).inner_margin(12);
        let shown = frame.show(ui, |ui| {
            ui.horizontal_top(|ui| {
                super::controls::name_group(ui, &self.text);
                ui.vertical(|ui| {
                    ui.set_width(360.0);
                    ui.label(&self.text);
                });
                ui.link("Dismiss").clicked()
            })
        });
        shown.inner.inner
    }
}
