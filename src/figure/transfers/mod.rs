//! An experiment's picture: a chart or timelines, with a line on how it was measured.

mod lines;
mod timeline;

use egui::{Align2, Ui, pos2};

use super::theme::palette;
use super::{Figure, fonts, paint};
use crate::labs::transfers::Picture;
use crate::report::transfers::{TIMELINE_STEPS, TransfersReport};

impl Figure for TransfersReport {
    fn draw(&self, ui: &mut Ui) {
        let palette = palette(ui);
        let rect = paint::claim(ui);
        let mut inside = paint::card(ui, rect, "", palette.faint);
        let Some(story) = self.story() else {
            let font = fonts::text(13.0);
            paint::label(
                ui.painter(),
                inside.center(),
                Align2::CENTER_CENTER,
                "No points yet",
                font,
                palette.faint,
                inside.width(),
            );
            return;
        };
        let is_measured = story.lines().iter().flat_map(|line| &line.dots).any(|dot| dot.measured.is_some());
        let key = match &story.picture {
            Picture::Plot(_) if is_measured => " Medians; whiskers span the middle half; a ring marks noise.",
            Picture::Plot(_) => " Computed from medians.",
            Picture::Timelines(_) => {
                " The run nearest the median; dotted while an earlier stream is in the same stage."
            }
        };
        let method = self.method() + key;
        let words =
            paint::paragraph(ui.painter(), &method, fonts::text(10.5), palette.faint, inside.width(), 2);
        inside.max.y -= words.size().y - 4.0;
        ui.painter().galley(pos2(inside.min.x, inside.max.y), words, palette.faint);
        inside.max.y -= 5.0;
        match &story.picture {
            Picture::Plot(plot) => lines::chart(self, plot, palette).draw(ui, inside),
            Picture::Timelines(timelines) => {
                let share = self.step.map(|step| step as f64 / TIMELINE_STEPS as f64);
                timeline::draw(ui, inside, timelines, share);
            }
        }
    }
}
