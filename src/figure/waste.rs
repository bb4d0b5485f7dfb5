//! Two charts against width: the staircase of pitches, and the sawtooth of waste.

use egui::Ui;

use super::chart::{Axis, Chart, Point, Rule, Scale, Series};
use super::theme::palette;
use super::{Figure, paint};
use crate::memory::size::count;
use crate::report::waste::{Row, WasteReport};

impl Figure for WasteReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        let palette = palette(ui);
        // Within a step both lines are straight, so its two ends draw it.
        let corners: Vec<_> = self.steps().into_iter().flatten().collect();
        let series = |name: &str, colour, dashed, y: fn(&Row) -> f64| {
            let points =
                corners.iter().map(|row| Point { x: row.width as f64, y: y(row), ..Point::default() });
            Series { name: name.to_owned(), colour, marker: None, dashed, points: points.collect() }
        };
        let chart = |y, series| Chart {
            x: Axis::new(
                format!("Width in elements of {}", self.pitches.sweep.element),
                Scale::Linear,
                whole,
            ),
            y,
            series,
            rules: self.marked().iter().map(|row| Rule::AtX(row.width as f64, count(row.width))).collect(),
        };
        let pitch = chart(
            Axis::new("Bytes for each row", Scale::Linear, whole),
            vec![
                series("Pitch", palette.device, false, |row| row.pitch_bytes as f64),
                series("Data", palette.muted, true, |row| row.row_bytes as f64),
            ],
        );
        let waste = chart(
            Axis::new("Padding as a share of the pitch", Scale::Linear, |percent| format!("{percent:.0} %")),
            vec![series("Waste", palette.warning, false, |row| row.waste_percent)],
        );
        let (first, second) =
            if room.aspect_ratio() > 1.5 { paint::beside(room, 0.5) } else { paint::above(room, 0.5) };
        for (chart, rect) in [(pitch, first), (waste, second)] {
            let inside = paint::card(ui, rect, "", palette.faint);
            chart.draw(ui, inside);
        }
    }
}

fn whole(value: f64) -> String {
    if value.fract() == 0.0 { count(value as u64) } else { format!("{value:.1}") }
}
