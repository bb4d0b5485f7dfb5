//! Many checks at a glance: a row for each figure, a dot for each report, and the outliers named.

use egui::{Align2, Rangef, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::chart::{Axis, Scale};
use super::hover::{Hover, Spot, Spots};
use super::theme::palette;
use super::{Figure, fonts, paint};
use crate::labs::check::{FigureKind, Member, Standing};
use crate::memory::size;
use crate::report::compare::CompareReport;

const LABEL_WIDTH: f32 = 190.0;
/// Deviations beyond this are drawn at the edge.
const WIDEST_PERCENT: f64 = 150.0;

impl Figure for CompareReport {
    fn draw(&self, ui: &mut Ui) {
        let rect = paint::claim(ui);
        let palette = palette(ui);
        let kinds = self.kinds();
        let painter = ui.painter();
        let inside = paint::card(ui, rect, "", palette.faint);
        let frame = Rect::from_min_max(inside.min + vec2(LABEL_WIDTH, 0.0), inside.max - vec2(16.0, 34.0));
        if !frame.is_positive() {
            return;
        }
        if kinds.is_empty() {
            return paint::stamp(ui, inside, "These reports hold no measured speed", palette.muted);
        }
        let tolerance = self.tolerance_percent.max(1.0);
        let deviations =
            self.members.iter().flat_map(|member| &member.figures).map(|it| it.deviation_percent);
        let [low, high] =
            deviations.fold([-tolerance, tolerance], |[low, high], it| [low.min(it), high.max(it)]);
        let span = [low, high].map(|end| (end * 1.25).clamp(-WIDEST_PERCENT, WIDEST_PERCENT));
        let x = |percent: f64| {
            egui::remap_clamp(percent as f32, span[0] as f32..=span[1] as f32, frame.x_range())
        };
        painter.rect_filled(
            Rect::from_x_y_ranges(x(-tolerance)..=x(tolerance), frame.y_range()),
            0,
            palette.tint(palette.good, 0.08),
        );
        for tick in Axis::new("", Scale::Linear, size::three_digits).ticks(span, frame.width() / 70.0) {
            painter.vline(x(tick), frame.y_range(), (1.0, palette.line));
            let words = if tick == 0.0 { "0".to_owned() } else { format!("{tick:+} %") };
            painter.text(
                pos2(x(tick), frame.max.y + 4.0),
                Align2::CENTER_TOP,
                words,
                fonts::mono(11.5),
                palette.faint,
            );
        }
        let title = "Distance from the median; the band is the tolerance";
        painter.text(
            pos2(frame.center().x, inside.max.y),
            Align2::CENTER_BOTTOM,
            title,
            fonts::text(12.0),
            palette.muted,
        );
        let height = frame.height() / kinds.len() as f32;
        let mut explorable = Vec::new();
        for (index, kind) in kinds.into_iter().enumerate() {
            let top = frame.min.y + index as f32 * height;
            let row = Rect::from_x_y_ranges(frame.x_range(), Rangef::new(top, top + height));
            let at = pos2(inside.min.x, row.center().y);
            paint::label(
                painter,
                at,
                Align2::LEFT_CENTER,
                kind.label(),
                fonts::text(12.5),
                palette.muted,
                LABEL_WIDTH - 6.0,
            );
            let dots = self.members.iter().filter_map(|member| {
                member.figure(kind.id()).map(|it| (x(it.deviation_percent), member, it))
            });
            let mut dots: Vec<_> = dots.collect();
            dot_row(ui, row, kind, &dots);
            dots.sort_by(|a, b| a.0.total_cmp(&b.0));
            explorable.extend(dots.into_iter().map(|(x, member, standing)| {
                let rect = Rect::from_center_size(pos2(x, row.center().y), vec2(9.0, 9.0));
                (Spot { row: index, rect }, kind, member, standing)
            }));
        }
        explore(ui, frame, &explorable);
    }
}

fn explore(ui: &Ui, area: Rect, dots: &[(Spot, FigureKind, &Member, &Standing)]) {
    let spots: Vec<_> = dots.iter().map(|dot| dot.0).collect();
    Spots { name: "Distances from the median", area, reach: 20.0, spots: &spots }.explore(ui, |index| {
        let (_, kind, member, it) = dots[index];
        let value = format!("{} {}, {:+.1} %", size::three_digits(it.value), it.unit, it.deviation_percent);
        Hover::plain(member.label(), value, [kind.label().to_owned()])
    });
}

fn dot_row(ui: &Ui, row: Rect, kind: FigureKind, dots: &[(f32, &Member, &Standing)]) {
    let painter = ui.painter();
    let palette = palette(ui);
    let y = row.center().y;
    let mut drawn = std::collections::HashSet::new();
    for &(x, _, standing) in
        dots.iter().filter(|(x, _, standing)| drawn.insert((*x as i32, standing.outlier)))
    {
        if standing.outlier {
            let corners =
                [[0.0, -5.5], [5.5, 0.0], [0.0, 5.5], [-5.5, 0.0]].map(|[dx, dy]| pos2(x + dx, y + dy));
            painter.add(Shape::convex_polygon(corners.into(), palette.warning, Stroke::NONE));
        } else {
            painter.circle_filled(pos2(x, y), 3.5, palette.memory(kind.memory()).gamma_multiply(0.7));
        }
    }
    // A name goes wherever it covers no dot and no other name.
    let mut taken: Vec<_> = drawn.iter().map(|&(x, _)| Rangef::point(x as f32).expand(5.0)).collect();
    for &(x, member, _) in dots.iter().filter(|(_, _, standing)| standing.outlier) {
        let name = paint::paragraph(painter, &member.name, fonts::text(11.5), palette.text, 150.0, 1);
        let sides = [x + 8.0, x - 8.0 - name.size().x].map(|left| Rangef::new(left, left + name.size().x));
        let is_free = |side: &Rangef| {
            row.x_range().intersection(*side) == *side && !taken.iter().any(|it| it.intersects(*side))
        };
        if let Some(side) = sides.into_iter().find(is_free) {
            painter.galley(pos2(side.min, y - name.size().y / 2.0), name, palette.text);
            taken.push(side);
        }
    }
}
