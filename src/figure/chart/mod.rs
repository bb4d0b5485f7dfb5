//! Line charts: axes in real units, series labelled at their ends, and values on hover.

mod axis;

use egui::{Align2, Color32, Rect, Shape, Stroke, Ui, pos2, vec2};
use egui_plot::{Line, LineStyle, MarkerShape, Plot, PlotBounds, PlotPoint, PlotTransform, Points};

pub use axis::{Axis, Scale};

use super::hover::{Hover, Spot, Spots};
use super::theme::palette;
use super::{fonts, paint};

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub rules: Vec<Rule>,
}

pub struct Series {
    pub name: String,
    pub colour: Color32,
    /// Tells series apart without colour.
    pub marker: Option<MarkerShape>,
    pub dashed: bool,
    pub points: Vec<Point>,
}

#[derive(Clone, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Drawn as a whisker.
    pub spread: Option<[f64; 2]>,
    /// Drawn with a ring around it, as a value to doubt.
    pub is_flagged: bool,
    /// More to say on hover.
    pub note: String,
}

/// A dashed line across the chart, such as a ceiling.
pub enum Rule {
    AtX(f64, String),
    AtY(f64, String),
}

impl Chart {
    /// Fills `rect`.
    pub fn draw(&self, ui: &mut Ui, rect: Rect) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let rules =
            self.rules.iter().filter_map(|rule| if let Rule::AtY(y, _) = rule { Some(*y) } else { None });
        let spans = [
            self.x.span(points().map(|p| p.x), 0.015),
            self.y.span(points().map(|p| p.y).chain(rules), 0.08),
        ];
        let y_ticks = self.y.ticks(spans[1], (rect.height() - 60.0) / 38.0);

        let widest = |texts: Vec<String>, font: egui::FontId| {
            texts.iter().map(|text| paint::text_width(ui.painter(), text, font.clone())).fold(0.0, f32::max)
        };
        let left = widest(y_ticks.iter().map(|&tick| self.y.tick_text(tick)).collect(), fonts::mono(11.5));
        let names =
            widest(self.series.iter().map(|series| series.name.clone()).collect(), fonts::strong(12.5));
        let right = (names + self.key_width() + 12.0).min(rect.width() * 0.3).max(20.0);
        let frame = Rect::from_min_max(rect.min + vec2(left + 10.0, 20.0), rect.max - vec2(right, 40.0));
        if frame.width() < 20.0 || frame.height() < 20.0 {
            return;
        }
        let bounds = PlotBounds::from_min_max([spans[0][0], spans[1][0]], [spans[0][1], spans[1][1]]);
        let transform = PlotTransform::new(frame, bounds, false);
        self.axes(ui, rect, &transform, &self.x.ticks(spans[0], frame.width() / 80.0), &y_ticks);
        self.draw_rules(ui, rect, &transform);
        paint::within(ui, frame, |ui| self.plot(ui, frame, bounds));
        for at in
            points().filter(|point| point.is_flagged).filter_map(|point| self.position(&transform, point))
        {
            ui.painter().circle_stroke(at, 6.5, (1.0, palette(ui).muted));
        }
        self.end_labels(ui, rect, &transform);
        self.explore(ui, &transform);
    }

    fn place(&self, x: f64, y: f64) -> Option<PlotPoint> {
        let (x, y) = (self.x.place(x), self.y.place(y));
        (x.abs() < 1e30 && y.abs() < 1e30).then_some(PlotPoint { x, y })
    }

    fn position(&self, transform: &PlotTransform, point: &Point) -> Option<egui::Pos2> {
        self.place(point.x, point.y).map(|place| transform.position_from_point(&place))
    }

    fn axes(&self, ui: &Ui, rect: Rect, transform: &PlotTransform, x_ticks: &[f64], y_ticks: &[f64]) {
        let painter = ui.painter();
        let palette = palette(ui);
        let frame = *transform.frame();
        for &tick in y_ticks {
            let y = transform.position_from_point_y(tick);
            painter.hline(frame.x_range(), y, (1.0, palette.line));
            let text = self.y.tick_text(tick);
            painter.text(
                pos2(frame.min.x - 8.0, y),
                Align2::RIGHT_CENTER,
                text,
                fonts::mono(11.5),
                palette.faint,
            );
        }
        for &tick in x_ticks {
            let x = transform.position_from_point_x(tick);
            painter.vline(x, frame.max.y..=frame.max.y + 4.0, (1.0, palette.faint));
            let text = self.x.tick_text(tick);
            painter.text(
                pos2(x, frame.max.y + 7.0),
                Align2::CENTER_TOP,
                text,
                fonts::mono(11.5),
                palette.faint,
            );
        }
        let font = fonts::text(12.0);
        paint::label(
            painter,
            rect.min,
            Align2::LEFT_TOP,
            &self.y.title,
            font.clone(),
            palette.muted,
            rect.width(),
        );
        let below = pos2(frame.center().x, rect.max.y);
        paint::label(painter, below, Align2::CENTER_BOTTOM, &self.x.title, font, palette.muted, rect.width());
    }

    fn draw_rules(&self, ui: &Ui, rect: Rect, transform: &PlotTransform) {
        let frame = *transform.frame();
        let colour = palette(ui).muted;
        let height_of = |value| transform.position_from_point_y(self.y.place(value));
        for rule in &self.rules {
            let (ends, anchor, at, words) = match rule {
                Rule::AtY(value, words) => {
                    let y = height_of(*value);
                    let ends = [pos2(frame.min.x, y), pos2(frame.max.x, y)];
                    let is_just_above = |other: &Rule| match other {
                        Rule::AtY(other, _) => (1.0..18.0).contains(&(y - height_of(*other))),
                        Rule::AtX(..) => false,
                    };
                    let is_crowded = self.rules.iter().any(is_just_above);
                    let (anchor, dy) =
                        if is_crowded { (Align2::LEFT_TOP, 3.0) } else { (Align2::LEFT_BOTTOM, -3.0) };
                    (ends, anchor, ends[0] + vec2(6.0, dy), words)
                }
                Rule::AtX(value, words) => {
                    let x = transform.position_from_point_x(self.x.place(*value));
                    let ends = [pos2(x, frame.min.y), pos2(x, frame.max.y)];
                    let width = |text| paint::text_width(ui.painter(), text, fonts::text(12.0));
                    let is_left_of_line = x > frame.center().x;
                    let left = x - if is_left_of_line { width(words) } else { 0.0 };
                    // Above the frame it cannot meet a ceiling's line, but it gives way to the axis's title.
                    match (left < rect.min.x + width(&self.y.title) + 8.0, is_left_of_line) {
                        (true, _) => (ends, Align2::LEFT_TOP, ends[0] + vec2(5.0, 0.0), words),
                        (false, true) => (ends, Align2::RIGHT_BOTTOM, ends[0] - vec2(0.0, 2.0), words),
                        (false, false) => (ends, Align2::LEFT_BOTTOM, ends[0] - vec2(0.0, 2.0), words),
                    }
                }
            };
            if frame.expand(1.0).contains(ends[0]) {
                ui.painter().extend(Shape::dashed_line(&ends, Stroke::new(1.0, colour), 5.0, 4.0));
                paint::label(ui.painter(), at, anchor, words, fonts::text(12.0), colour, frame.width());
            }
        }
    }

    fn plot(&self, ui: &mut Ui, frame: Rect, bounds: PlotBounds) {
        let plot = Plot::new(("chart", &self.x.title, &self.y.title))
            .min_size(frame.size())
            .width(frame.width())
            .height(frame.height())
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .sense(egui::Sense::hover());
        let placed = |x, y| self.place(x, y).map(|place| [place.x, place.y]);
        // egui_plot would merge points that share a pixel column into a band, which fills in a sawtooth.
        let line = |name: &str, points: Vec<[f64; 2]>| Line::new(name, points).allow_band(false);
        plot.show(ui, |plot| {
            plot.set_plot_bounds(bounds);
            for series in &self.series {
                for point in series.points.iter().filter(|point| point.spread.is_some()) {
                    let whisker: Vec<_> =
                        point.spread.iter().flatten().filter_map(|&y| placed(point.x, y)).collect();
                    plot.line(line("", whisker).color(series.colour.gamma_multiply(0.6)).width(1.2));
                }
                let points: Vec<_> =
                    series.points.iter().filter_map(|point| placed(point.x, point.y)).collect();
                let style = if series.dashed { LineStyle::Dashed { length: 6.0 } } else { LineStyle::Solid };
                plot.line(line(&series.name, points.clone()).color(series.colour).width(2.2).style(style));
                if let Some(marker) = series.marker {
                    plot.points(
                        Points::new(&series.name, points).color(series.colour).shape(marker).radius(3.6),
                    );
                }
            }
        });
    }

    /// Labels start with a piece of their line when some are dashed, since those may share a colour and an end.
    fn key_width(&self) -> f32 {
        if self.series.iter().any(|series| series.dashed) { 19.0 } else { 0.0 }
    }

    fn end_labels(&self, ui: &Ui, rect: Rect, transform: &PlotTransform) {
        let frame = transform.frame();
        let line = (frame.height() / self.series.len() as f32).min(16.0);
        let end =
            |series: &Series| series.points.iter().rev().find_map(|point| self.position(transform, point));
        let mut labels: Vec<_> =
            self.series.iter().filter_map(|series| Some((end(series)?.y, series))).collect();
        labels.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Push overlapping labels down, then back up from the bottom edge.
        let mut edge = f32::MIN;
        for (y, _) in &mut labels {
            *y = y.max(edge);
            edge = *y + line;
        }
        edge = frame.max.y - 4.0;
        for (y, series) in labels.iter().rev() {
            let key = pos2(frame.max.x + 6.0, y.min(edge));
            let at = key + vec2(self.key_width(), 0.0);
            edge = at.y - line;
            if at.x > key.x {
                let dash = if series.dashed { 5.0 } else { 14.0 };
                let ends = [key, key + vec2(14.0, 0.0)];
                ui.painter().extend(Shape::dashed_line(&ends, Stroke::new(2.2, series.colour), dash, 4.0));
            }
            let font = paint::fitted(
                ui.painter(),
                &series.name,
                fonts::strong(line.floor().clamp(7.0, 12.5)),
                rect.max.x - at.x,
                9.5,
            );
            paint::label(
                ui.painter(),
                at,
                Align2::LEFT_CENTER,
                &series.name,
                font,
                series.colour,
                rect.max.x - at.x,
            );
        }
    }

    fn explore(&self, ui: &Ui, transform: &PlotTransform) {
        let (points, spots): (Vec<_>, Vec<_>) = (self.series.iter().enumerate())
            .flat_map(|(row, series)| series.points.iter().map(move |point| (row, point)))
            .filter_map(|(row, point)| {
                let rect = Rect::from_center_size(self.position(transform, point)?, vec2(9.0, 9.0));
                Some((point, Spot { row, rect }))
            })
            .unzip();
        let name = format!("Chart of {} against {}", self.y.title, self.x.title);
        Spots { name: &name, area: *transform.frame(), reach: 60.0, spots: &spots }.explore(ui, |index| {
            let point = points[index];
            let Self { x, y, .. } = self;
            let values =
                format!("{}: {}\n{}: {}", x.title, (x.format)(point.x), y.title, (y.format)(point.y));
            Hover::plain(&self.series[spots[index].row].name, values, [point.note.clone()])
        });
    }
}
