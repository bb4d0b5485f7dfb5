//! Latency or bandwidth against the size of the data, with each plateau named.

use std::sync::Arc;

use egui::{Align2, Color32, Galley, Pos2, Rangef, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::colour;
use crate::figure::device::wording::{Lettering, titled_card};
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::hierarchy::{Level, LevelName, Point};
use crate::memory::size;
use crate::report::device::hierarchy::{self, HierarchyReport, bandwidth, rounded};

/// More than any sweep has.
const MOST_POINTS: usize = 128;
/// A lower plot has no title under its axis.
const ROOMY_HEIGHT: f32 = 200.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Latency,
    Bandwidth,
}

pub struct Staircase<'a> {
    pub report: &'a HierarchyReport,
    pub levels: &'a [Level; 5],
    pub quantity: Quantity,
}

/// The logarithmic plot, and the room in it that words must keep clear of.
struct Plot<'a> {
    ui: &'a Ui,
    frame: Rect,
    /// Powers of two.
    across: Rangef,
    /// Powers of ten.
    up: Rangef,
    type_size: f32,
    words: Vec<Rect>,
    lines: Vec<Rect>,
}

impl Plot<'_> {
    fn x(&self, bytes: u64) -> f32 {
        egui::remap((bytes as f32).log2(), self.across, self.frame.x_range())
    }

    fn y(&self, value: f64) -> f32 {
        egui::remap(value.log10() as f32, self.up, self.frame.y_range().flipped())
    }

    /// Writes rows of words at the first place where they cover nothing. Gives whether there was one.
    fn place(&mut self, rows: &[Arc<Galley>], places: &[(Pos2, Align2)]) -> bool {
        let width = rows.iter().map(|row| row.size().x).fold(0.0, f32::max);
        let size = vec2(width, rows.iter().map(|row| row.size().y).sum());
        let within = self.frame.with_min_y(self.frame.min.y - 6.0);
        let mut rects = places.iter().map(|&(at, anchor)| {
            let rect = anchor.anchor_size(at, size);
            rect.translate(vec2(
                (within.min.x + 2.0 - rect.min.x).max(0.0) + (within.max.x - rect.max.x).min(0.0),
                0.0,
            ))
        });
        let is_free = |rect: &Rect| {
            within.expand(0.5).contains_rect(*rect)
                && !self.words.iter().chain(&self.lines).any(|it| it.intersects(*rect))
        };
        let Some(rect) = rects.find(is_free) else { return false };
        let mut top = rect.min.y;
        for row in rows {
            self.ui.painter().galley(
                pos2(rect.center().x - row.size().x / 2.0, top),
                row.clone(),
                Color32::PLACEHOLDER,
            );
            top += row.size().y;
        }
        self.words.push(rect.expand2(vec2(6.0, 0.0)));
        true
    }

    /// A name in its colour and a figure: one over the other if that fits, else in a row, else the name alone.
    fn label(&mut self, names: &[&str], figure: &str, colour: Color32, places: &[(Pos2, Align2)]) {
        let painter = self.ui.painter();
        let name_format = egui::TextFormat::simple(fonts::strong(self.type_size), colour);
        let figure_format =
            egui::TextFormat::simple(fonts::mono(self.type_size - 0.5), palette(self.ui).text);
        let set = |pieces: &[(&str, &egui::TextFormat)]| {
            let mut job = egui::text::LayoutJob::default();
            for (index, &(words, format)) in pieces.iter().enumerate() {
                let format = egui::TextFormat { valign: egui::Align::Center, ..format.clone() };
                job.append(words, if index == 0 { 0.0 } else { 7.0 }, format);
            }
            painter.layout_job(job)
        };
        let figure = (figure, &figure_format);
        let is_stacked = places.first().is_some_and(|(_, anchor)| anchor.x() == egui::Align::Center);
        let mut forms = Vec::new();
        for name in names.iter().map(|&name| (name, &name_format)) {
            forms.extend(is_stacked.then(|| vec![set(&[name]), set(&[figure])]));
            forms.push(vec![set(&[name, figure])]);
        }
        forms.extend(names.last().map(|&name| vec![set(&[(name, &name_format)])]));
        forms.iter().any(|rows| self.place(rows, places));
    }

    /// A level line, broken wherever there are words.
    fn rule(&self, y: f32, stroke: Stroke) -> Vec<Shape> {
        let mut gaps: Vec<_> =
            self.words.iter().filter(|it| it.y_range().contains(y)).map(Rect::x_range).collect();
        gaps.sort_by(|a, b| a.min.total_cmp(&b.min));
        let mut left = self.frame.min.x;
        let mut pieces = Vec::new();
        for gap in gaps.into_iter().chain([Rangef::point(self.frame.max.x)]) {
            if gap.min > left {
                pieces.push(Shape::hline(left..=gap.min, y, stroke));
            }
            left = left.max(gap.max);
        }
        pieces
    }
}

/// All that was measured at one point, for a hover.
pub fn figures(point: &Point) -> String {
    let latency =
        format!("{} ns, {} cycles", size::three_digits(point.latency_ns), rounded(point.latency_cycles));
    format!("{latency} a load\n{} GB/s", bandwidth(point.gb_per_s))
}

impl Staircase<'_> {
    fn value(&self, point: &Point) -> f64 {
        match self.quantity {
            Quantity::Latency => self.report.display.latency(point),
            Quantity::Bandwidth => point.gb_per_s,
        }
    }

    fn text(&self, point: &Point) -> String {
        match self.quantity {
            Quantity::Latency => self.report.display.latency_text(point),
            Quantity::Bandwidth => format!("{} GB/s", bandwidth(point.gb_per_s)),
        }
    }

    fn can_draw(&self, point: &Point) -> bool {
        point.bytes > 0 && (1e-3..1e9).contains(&self.value(point))
    }

    fn level_of(&self, point: &Point) -> Option<LevelName> {
        let holds = |level: &&Level| {
            level.plateau_bytes.is_some_and(|[first, last]| (first..=last).contains(&point.bytes))
        };
        self.levels.iter().find(holds).map(|level| level.name)
    }

    fn card(&self, ui: &Ui, rect: Rect) -> Rect {
        let has_steps = self.levels.iter().filter(|level| level.plateau_bytes.is_some()).count() > 1;
        let unit = self.report.display.unit();
        let (titles, asides) = match self.quantity {
            Quantity::Latency => (
                ["Latency steps up as the data outgrows each cache", "Latency by size of data"],
                [format!("{unit} per load, log scale"), format!("{unit}, log")],
            ),
            Quantity::Bandwidth => (
                ["Read bandwidth steps down too", "Read bandwidth by size of data"],
                ["GB/s, log scale".to_owned(), "GB/s, log".to_owned()],
            ),
        };
        let is_wide = rect.width() >= 420.0;
        titled_card(
            ui,
            rect,
            &titles[usize::from(!has_steps || !is_wide)..],
            &asides.each_ref().map(String::as_str),
        )
    }

    pub fn draw(&self, ui: &Ui, rect: Rect) {
        let inside = self.card(ui, rect);
        let results = &self.report.results;
        let points: Vec<_> = results.points.iter().filter(|it| self.can_draw(it)).take(MOST_POINTS).collect();
        let host = results.host.filter(|host| self.can_draw(host));
        let Some(mut plot) = self.plot(ui, inside, &points, host.as_ref()) else { return };
        // The grid lies under everything, and is drawn last because it gives way to words.
        let grid = ui.painter().add(Shape::Noop);
        let places: Vec<_> = points.iter().map(|it| pos2(plot.x(it.bytes), plot.y(self.value(it)))).collect();
        self.curve(&mut plot, &points, &places);
        let host_y = host.map(|host| plot.y(self.value(&host)));
        if let Some(y) = host_y {
            ui.painter().hline(plot.frame.x_range(), y, (2.0, palette(ui).pinned));
            plot.lines.push(Rect::from_x_y_ranges(plot.frame.x_range(), y..=y));
        }
        self.name_plateaus(&mut plot);
        if let Some((host, y)) = host.zip(host_y) {
            let left = plot.frame.min.x + 4.0;
            let places =
                [(pos2(left, y - 3.0), Align2::LEFT_BOTTOM), (pos2(left, y + 3.0), Align2::LEFT_TOP)];
            plot.label(&["Pinned host memory", "Host"], &self.text(&host), palette(ui).pinned, &places);
        }
        self.ratio(&mut plot, host.as_ref());
        self.mark_l2(&mut plot);
        ui.painter().set(grid, axes(&plot, inside));

        let spots: Vec<_> = places
            .iter()
            .map(|&at| Spot { row: 0, rect: Rect::from_center_size(at, vec2(7.0, 7.0)) })
            .collect();
        let name =
            if self.quantity == Quantity::Latency { "Latency staircase" } else { "Bandwidth staircase" };
        Spots { name, area: plot.frame, reach: 40.0, spots: &spots }.explore(ui, |index| {
            let place = self.level_of(points[index]).map_or("On no plateau", LevelName::label);
            Hover::plain(
                format!("{} of data", size::bytes(points[index].bytes)),
                figures(points[index]),
                [place.to_owned()],
            )
        });
    }

    fn plot<'a>(
        &self,
        ui: &'a Ui,
        inside: Rect,
        points: &[&Point],
        host: Option<&Point>,
    ) -> Option<Plot<'a>> {
        let span = |values: &mut dyn Iterator<Item = f32>| {
            values.map(Rangef::point).reduce(|a, b| Rangef::new(a.min.min(b.min), a.max.max(b.max)))
        };
        let across = span(&mut points.iter().map(|point| (point.bytes as f32).log2()))?;
        let values =
            span(&mut points.iter().copied().chain(host).map(|point| self.value(point).log10() as f32))?;
        let is_roomy = inside.height() >= ROOMY_HEIGHT;
        let margins =
            [vec2(48.0, if is_roomy { 14.0 } else { 0.0 }), vec2(6.0, if is_roomy { 36.0 } else { 14.0 })];
        let frame = Rect::from_min_max(inside.min + margins[0], inside.max - margins[1]);
        if frame.width() < 80.0 || frame.height() < 50.0 || across.span() <= 0.0 {
            return None;
        }
        // Words need room above the highest line, and a little is left under the lowest.
        let headroom = if self.quantity == Quantity::Bandwidth && is_roomy { 34.0 } else { 16.0 };
        let footroom = 0.07 * frame.height();
        let decades_per_point = values.span().max(0.5) / (frame.height() - headroom - footroom);
        let low = values.min - footroom * decades_per_point;
        let up = Rangef::new(low, low + frame.height() * decades_per_point);
        let type_size = if !is_roomy {
            11.0
        } else if frame.width() < 600.0 {
            12.5
        } else {
            14.5
        };
        Some(Plot { ui, frame, across, up, type_size, words: Vec::new(), lines: Vec::new() })
    }

    fn curve(&self, plot: &mut Plot<'_>, points: &[&Point], places: &[Pos2]) {
        let painter = plot.ui.painter();
        let palette = palette(plot.ui);
        let colour_of =
            |level: Option<LevelName>| level.map_or(palette.faint, |level| colour(palette, level));
        for level in self.levels {
            if let (Some([first, last]), Ok(speed)) = (level.plateau_bytes, &level.speed) {
                let band = Rect::from_x_y_ranges(
                    plot.x(first)..=plot.x(last),
                    plot.y(self.value(speed))..=plot.frame.max.y,
                );
                if band.is_finite() {
                    painter.rect_filled(
                        band.intersect(plot.frame),
                        0,
                        colour(palette, level.name).gamma_multiply(0.09),
                    );
                }
            }
        }
        for (pair, ends) in points.windows(2).zip(places.windows(2)) {
            let level = self.level_of(pair[0]).filter(|&level| Some(level) == self.level_of(pair[1]));
            painter.line_segment([ends[0], ends[1]], (1.8, colour_of(level)));
            plot.lines.push(Rect::from_two_pos(ends[0], ends[1]).expand(1.5));
        }
        let radius = (0.3 * plot.frame.width() / places.len() as f32).clamp(1.3, 3.2);
        for (point, &at) in points.iter().zip(places) {
            painter.circle_filled(at, radius, colour_of(self.level_of(point)));
        }
    }

    fn name_plateaus(&self, plot: &mut Plot<'_>) {
        for level in self.levels {
            let (Some([first, last]), Ok(speed)) = (level.plateau_bytes, &level.speed) else { continue };
            let x = f32::midpoint(plot.x(first), plot.x(last));
            let y = plot.y(self.value(speed));
            let mut places = Vec::new();
            for (side, anchor) in [(-1.0, Align2::CENTER_BOTTOM), (1.0, Align2::CENTER_TOP)] {
                for gap in [5.0, 9.0, 14.0] {
                    places.extend([0.0, 12.0, -12.0].map(|shift| (pos2(x + shift, y + side * gap), anchor)));
                }
            }
            let names = [level.name.label(), level.name.short_label()];
            let is_wide = plot.x(last) - plot.x(first) >= 6.5 * plot.type_size;
            let colour = colour(palette(plot.ui), level.name);
            plot.label(&names[usize::from(!is_wide)..], &self.text(speed), colour, &places);
        }
    }

    /// A dashed line where the driver says that L2 ends.
    fn mark_l2(&self, plot: &mut Plot<'_>) {
        let bytes = self.report.results.sizes.l2_bytes;
        let x = plot.x(bytes);
        if !plot.frame.x_range().contains(x) {
            return;
        }
        let painter = plot.ui.painter();
        let colour = palette(plot.ui).muted;
        let is_clear =
            |y: f32| !plot.words.iter().any(|words| words.expand2(vec2(-4.0, 3.0)).contains(pos2(x, y)));
        let tops = (0..(plot.frame.height() / 8.0) as u32).map(|dash| plot.frame.min.y + 8.0 * dash as f32);
        painter
            .extend(tops.filter(|&y| is_clear(y + 2.0)).map(|y| Shape::vline(x, y..=y + 4.0, (1.0, colour))));
        plot.lines.push(Rect::from_x_y_ranges(x..=x, plot.frame.y_range()));
        let size = size::bytes(bytes);
        let places = [
            (pos2(x - 4.0, plot.frame.min.y - 6.0), Align2::RIGHT_TOP),
            (pos2(x + 4.0, plot.frame.min.y - 6.0), Align2::LEFT_TOP),
            (pos2(x - 4.0, plot.frame.max.y - 0.07 * plot.frame.height() - 4.0), Align2::RIGHT_BOTTOM),
        ];
        let wordings = [format!("The driver's L2 size · {size}"), format!("L2 · {size}")];
        let set = |words| painter.layout_no_wrap(words, fonts::text(plot.type_size.min(12.5) - 1.0), colour);
        wordings.map(set).into_iter().any(|words| plot.place(&[words], &places));
    }

    /// An arrow at device memory's plateau: how much slower it is than the nearest cache, or faster than the host.
    fn ratio(&self, plot: &mut Plot<'_>, host: Option<&Point>) {
        let [.., device, _] = self.levels;
        let (Some([first, last]), Ok(speed)) = (device.plateau_bytes, &device.speed) else { return };
        let other = match self.quantity {
            Quantity::Latency => hierarchy::yardstick(self.levels).map(|(_, point)| point),
            Quantity::Bandwidth => host.copied(),
        };
        let Some(other) = other.filter(|other| self.can_draw(other) && self.can_draw(speed)) else { return };
        let x = egui::lerp(plot.x(first)..=plot.x(last), 0.3);
        let bottom = plot.y(self.value(&other));
        let mut top = plot.y(self.value(speed)) + 7.0;
        for words in plot.words.iter().filter(|it| it.x_range().contains(x)) {
            if (top - 7.0..bottom).contains(&words.center().y) {
                top = top.max(words.max.y + 2.0);
            }
        }
        let painter = plot.ui.painter();
        let ink = palette(plot.ui).text;
        let words = format!("{}×", rounded(self.value(speed) / self.value(&other)));
        let words = painter.layout_no_wrap(words, fonts::strong(plot.type_size + 2.0), ink);
        let against = match self.quantity {
            Quantity::Latency => hierarchy::yardstick(self.levels).map_or("", |(name, _)| name.short_label()),
            Quantity::Bandwidth => "host",
        };
        let against = painter.layout_no_wrap(against.to_owned(), fonts::text(plot.type_size - 1.0), ink);
        let rows = if bottom - top >= 36.0 { vec![words, against] } else { vec![words] };
        let middle = pos2(x + 7.0, f32::midpoint(top, bottom));
        if bottom - top >= 26.0 && plot.place(&rows, &[(middle, Align2::LEFT_CENTER)]) {
            let stroke = Stroke::new(1.2, ink);
            painter.vline(x, top..=bottom - 2.0, stroke);
            paint::arrowhead(painter, pos2(x, top), vec2(0.0, -1.0), stroke);
            paint::arrowhead(painter, pos2(x, bottom - 2.0), vec2(0.0, 1.0), stroke);
            if self.quantity == Quantity::Latency {
                let from = self
                    .levels
                    .iter()
                    .find_map(|level| level.plateau_bytes)
                    .map_or(x, |[_, last]| plot.x(last));
                let ends = [pos2(from + 8.0, bottom), pos2(plot.frame.max.x, bottom)];
                plot.lines.push(Rect::from_two_pos(ends[0], ends[1]));
                painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, palette(plot.ui).faint), 2.0, 4.0));
            }
        }
    }
}

/// Writes both axes, and gives the grid's lines.
fn axes(plot: &Plot<'_>, inside: Rect) -> Vec<Shape> {
    let Plot { ui, frame, across, up, .. } = *plot;
    let painter = ui.painter();
    let palette = palette(ui);
    let ticks = Lettering {
        painter,
        font: fonts::mono(plot.type_size.min(12.5) - 1.0),
        colour: palette.faint,
        max_width: 60.0,
    };
    let mut grid = vec![Shape::hline(frame.x_range(), frame.max.y, (1.0, palette.hatch))];
    let factors: &[f64] = if frame.height() / up.span() >= 64.0 { &[1.0, 3.0] } else { &[1.0] };
    let values = (0..9).flat_map(|decade| factors.iter().map(move |factor| factor * 10_f64.powi(decade)));
    for value in values.filter(|value| up.contains(value.log10() as f32)) {
        let y = plot.y(value);
        grid.extend(plot.rule(y, Stroke::new(1.0, palette.line)));
        ticks.write(
            pos2(frame.min.x - 6.0, y.min(frame.max.y - 3.0)),
            Align2::RIGHT_CENTER,
            &[size::count(value as u64)],
        );
    }
    let doublings = (across.span() * 62.0 / frame.width()).ceil().max(1.0) as usize;
    for bytes in (across.min.ceil() as u32..=(across.max as u32).min(62))
        .step_by(doublings)
        .map(|power| 1_u64 << power)
    {
        let x = plot.x(bytes);
        grid.push(Shape::vline(x, frame.max.y..=frame.max.y + 4.0, (1.0, palette.faint)));
        ticks.write(
            pos2(x.min(inside.max.x - 12.0), frame.max.y + 5.0),
            Align2::CENTER_TOP,
            &[size::bytes(bytes)],
        );
    }
    if inside.height() >= ROOMY_HEIGHT {
        let title =
            Lettering { painter, font: fonts::text(12.0), colour: palette.muted, max_width: frame.width() };
        title.write(pos2(frame.center().x, inside.max.y + 2.0), Align2::CENTER_BOTTOM, &["Working set"]);
    }
    grid
}
