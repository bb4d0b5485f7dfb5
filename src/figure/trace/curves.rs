//! Each line's copies as a dot, over the curves that were measured on the same card.

use egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, Ui, vec2};

use super::{kind_colour, titled_card};
use crate::figure::chart::{Axis, Scale};
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::labs::timing::Direction;
use crate::memory::size;
use crate::report::trace::{TraceReport, words};
use crate::trace::{Kind, LineTotals, Trace};

const MOST_DOTS: usize = 60;

/// A line's copies, at their mean size.
struct Dot<'a> {
    line: &'a LineTotals,
    direction: Direction,
    bytes: u64,
    gb_per_s: f64,
}

fn dots(trace: &Trace) -> impl Iterator<Item = Dot<'_>> {
    let dots = trace.lines.iter().filter_map(|line| {
        let Kind::Copy { route, .. } = line.kind else { return None };
        Some(Dot {
            line,
            direction: route.direction()?,
            bytes: line.mean_bytes().max(1),
            gb_per_s: line.gb_per_s()?,
        })
    });
    dots.take(MOST_DOTS)
}

pub fn has_dots(trace: &Trace) -> bool {
    dots(trace).next().is_some()
}

pub fn draw(ui: &Ui, rect: Rect, report: &TraceReport) {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let title = if trace.curves.is_empty() {
        "These copies, GB/s by size"
    } else {
        "Copies on this card's curves, GB/s"
    };
    let inside = titled_card(ui, rect, title, "hollow, dashed: to host");
    let frame = Rect::from_min_max(inside.min + vec2(26.0, 2.0), inside.max - vec2(6.0, 14.0));
    if !frame.is_positive() {
        return;
    }
    let dots: Vec<Dot<'_>> = dots(trace).collect();
    let rate = |&(bytes, seconds): &(u64, f64)| (bytes.max(1), bytes as f64 / seconds / 1e9);
    let curves: Vec<Vec<(u64, f64)>> = trace
        .curves
        .iter()
        .map(|curve| curve.points.iter().map(rate).filter(|(_, rate)| (0.0..1e6).contains(rate)).collect())
        .collect();
    let points = || curves.iter().flatten().copied().chain(dots.iter().map(|dot| (dot.bytes, dot.gb_per_s)));
    let doublings = points().map(|(bytes, _)| (bytes as f32).log2()).fold(10.0, f32::max) + 0.7;
    let top = points().map(|(_, rate)| rate).fold(1.0, f64::max) * 1.12;
    let plane = Plane { frame, doublings, top };
    plane.draw_axes(ui, rect.max.x);

    let mut labels = Labels { ui, within: frame, taken: Vec::new() };
    let spots: Vec<Spot> = dots
        .iter()
        .map(|dot| Spot {
            row: 0,
            rect: Rect::from_center_size(plane.place(dot.bytes, dot.gb_per_s), vec2(8.0, 8.0)),
        })
        .collect();
    for (curve, points) in trace.curves.iter().zip(&curves) {
        let colour = if curve.is_pageable { palette.pageable } else { palette.pinned };
        let path: Vec<Pos2> = points.iter().map(|&(bytes, rate)| plane.place(bytes, rate)).collect();
        if curve.direction == Direction::ToDevice {
            painter.line(path, Stroke::new(1.6, colour));
        } else {
            painter.extend(Shape::dashed_line(&path, Stroke::new(1.0, colour.gamma_multiply(0.7)), 4.0, 3.0));
        }
    }
    for (dot, spot) in dots.iter().zip(&spots) {
        let colour = kind_colour(palette, dot.line.kind);
        let fill = if dot.direction == Direction::ToDevice { colour } else { palette.card };
        painter.circle(spot.rect.center(), 3.2, fill, (1.4, colour));
        labels.taken.push(spot.rect);
    }
    let marked = report.marked_site().and_then(|site| words::if_pinned(trace, site));
    if let Some((dot, pinned_ns)) =
        marked.and_then(|(line, pinned_ns)| Some((dots.iter().find(|dot| dot.line == line)?, pinned_ns)))
    {
        plane.draw_gain(dot, dot.bytes as f64 / pinned_ns.max(1) as f64, &mut labels);
    }
    for (dot, spot) in dots.iter().zip(&spots).take(5) {
        let line = trace.sites[dot.line.site].line;
        if line > 0 {
            // The pageable curve is the lower one, so there is room under it.
            let has_room_under = matches!(dot.line.kind, Kind::Copy { is_pageable: true, .. })
                && spot.rect.max.y + 16.0 < frame.max.y;
            let at = spot.rect.center() + vec2(0.0, if has_room_under { 12.0 } else { -11.0 });
            labels.place(at, &format!("line {line}"), palette.muted);
        }
    }
    for (index, (name, colour)) in
        [("Pinned", palette.pinned), ("Pageable", palette.pageable)].into_iter().enumerate()
    {
        labels.place(frame.min + vec2(0.0, 10.0 + 15.0 * index as f32), name, colour);
    }
    Spots { name: "Copies by size", area: frame, reach: 30.0, spots: &spots }.explore(ui, |index| {
        let Dot { line, bytes, gb_per_s, .. } = &dots[index];
        let site = &trace.sites[line.site];
        let figures = format!(
            "{} × {} · {} GB/s",
            size::count(line.count),
            size::bytes(*bytes),
            words::rate(*gb_per_s)
        );
        Hover::plain(
            format!("{} · {}", site.label(), words::doing(line.kind, "")),
            figures,
            [site.text.clone()],
        )
    });
}

/// Sizes across, by their doublings, and GB/s upwards.
struct Plane {
    frame: Rect,
    doublings: f32,
    top: f64,
}

impl Plane {
    fn place(&self, bytes: u64, gb_per_s: f64) -> Pos2 {
        self.frame.lerp_inside([(bytes as f32).log2() / self.doublings, 1.0 - (gb_per_s / self.top) as f32])
    }

    /// No label goes past `right`.
    fn draw_axes(&self, ui: &Ui, right: f32) {
        let painter = ui.painter();
        let palette = palette(ui);
        let write =
            |at, anchor, text: String| painter.text(at, anchor, text, fonts::mono(10.5), palette.faint);
        let axis = Axis::new("", Scale::Linear, size::three_digits);
        for tick in axis.ticks([0.0, self.top], self.frame.height() / 24.0) {
            let at = self.place(1, tick);
            painter.hline(self.frame.x_range(), at.y, (1.0, palette.line));
            write(at - vec2(5.0, 0.0), Align2::RIGHT_CENTER, axis.tick_text(tick));
        }
        let step = (self.doublings / (self.frame.width() / 56.0)).ceil().max(1.0) as usize;
        for bytes in (step..=self.doublings as usize).step_by(step).map(|doubling| 1_u64 << doubling.min(63))
        {
            let at = self.place(bytes, 0.0);
            if at.x + 24.0 < right {
                write(at + vec2(0.0, 5.0), Align2::CENTER_TOP, size::bytes(bytes));
            }
        }
    }

    /// An arrow from a pageable dot up to the pinned curve.
    fn draw_gain(&self, dot: &Dot<'_>, pinned_rate: f64, labels: &mut Labels<'_>) {
        let painter = labels.ui.painter();
        let palette = palette(labels.ui);
        let stroke = Stroke::new(1.2, palette.text);
        let [from, to] = [dot.gb_per_s, pinned_rate.min(self.top)].map(|rate| self.place(dot.bytes, rate));
        painter.circle_stroke(from, 8.0, stroke);
        if from.y - to.y > 24.0 {
            painter.extend(Shape::dashed_line(
                &[from - vec2(0.0, 8.0), to + vec2(0.0, 4.0)],
                stroke,
                3.0,
                3.0,
            ));
            paint::arrowhead(painter, to + vec2(0.0, 3.0), vec2(0.0, -1.0), stroke);
            labels.place(
                from.lerp(to, 0.5),
                &format!("{:.1}× if pinned", pinned_rate / dot.gb_per_s),
                palette.text,
            );
        }
    }
}

/// Labels that keep clear of each other and of the dots.
struct Labels<'a> {
    ui: &'a Ui,
    within: Rect,
    taken: Vec<Rect>,
}

impl Labels<'_> {
    /// To the left of a point or else to its right, and not at all if neither is free.
    fn place(&mut self, at: Pos2, text: &str, colour: Color32) {
        let painter = self.ui.painter();
        let galley = painter.layout_no_wrap(text.to_owned(), fonts::text(11.0), colour);
        let sides = [(Align2::RIGHT_CENTER, -7.0), (Align2::LEFT_CENTER, 7.0)];
        let places = sides.map(|(anchor, by)| anchor.anchor_size(at + vec2(by, 0.0), galley.size()));
        let is_free = |rect: &Rect| {
            self.within.contains_rect(*rect) && !self.taken.iter().any(|taken| taken.intersects(*rect))
        };
        if let Some(rect) = places.into_iter().find(is_free) {
            self.taken.push(rect.expand2(vec2(8.0, 0.0)));
            painter.rect_filled(rect.expand2(vec2(2.0, -1.0)), 3, palette(self.ui).card.gamma_multiply(0.85));
            painter.galley(rect.min, galley, colour);
        }
    }
}
