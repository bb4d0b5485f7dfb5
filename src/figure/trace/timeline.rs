//! The timeline's card: the whole run in a strip, and under it one stretch as lanes and as live memory.

use egui::{Align, Align2, Color32, Painter, Rangef, Rect, Shape, Stroke, StrokeKind, Ui, pos2, vec2};

use super::time_axis::TimeAxis;
use super::{lanes, memory};
use crate::figure::hover::Hover;
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::report::trace::{TraceReport, words};
use crate::trace::Slice;

const STRIP_HEIGHT: f32 = 26.0;
const FUNNEL_HEIGHT: f32 = 12.0;
const RULER_HEIGHT: f32 = 20.0;
const LEAST_MEMORY_HEIGHT: f32 = 78.0;
/// A column of the strip.
const STRIP_CELL: f32 = 3.0;

pub struct Places {
    /// The whole run.
    pub strip: Rect,
    /// The stretch.
    pub plot: Rect,
    pub lanes: usize,
    /// What is said of the bar that the pointer or the keyboard is on.
    pub hover: Option<Hover>,
}

/// `key_lane` is as in [`super::Tools`].
pub fn draw(ui: &Ui, rect: Rect, report: &TraceReport, key_lane: Option<usize>) -> Places {
    let palette = palette(ui);
    let inside = paint::card(ui, rect, "", palette.faint).expand2(vec2(0.0, 2.0));
    let has_long_names = report.trace.processes.len() > 1 || report.trace.cards.len() > 1;
    let label_width = if has_long_names { 176.0_f32 } else { 100.0 }.min(inside.width() * 0.3);
    let across = Rangef::new(inside.min.x + label_width, inside.max.x.max(inside.min.x + label_width + 1.0));
    let strip = Rect::from_x_y_ranges(across, inside.min.y..=inside.min.y + STRIP_HEIGHT);
    let ruler = Rect::from_min_size(
        strip.left_bottom() + vec2(0.0, FUNNEL_HEIGHT),
        vec2(across.span(), RULER_HEIGHT),
    );
    let plot = Rect::from_x_y_ranges(across, ruler.max.y..=inside.max.y.max(ruler.max.y + 1.0));
    let axis = TimeAxis { stretch_ns: report.stretch_ns(), across };
    draw_strip(ui, strip, inside.min.x, report, ruler.min.y);
    draw_ruler(ui, ruler, inside.min.x, axis, plot.max.y);

    let has_memory =
        !report.trace.overview().levels.all.is_empty() && plot.height() > LEAST_MEMORY_HEIGHT + 50.0;
    let for_lanes = if has_memory {
        plot.height() - (plot.height() * 0.38).max(LEAST_MEMORY_HEIGHT)
    } else {
        plot.height()
    };
    let lanes::Drawn { end: lanes_end, count, hover } =
        lanes::draw(ui, plot.with_max_y(plot.min.y + for_lanes), inside.min.x, report, axis, key_lane);
    if has_memory {
        ui.painter().hline(inside.x_range(), lanes_end + 3.0, (1.0, palette.line));
        memory::draw(ui, plot.with_min_y(lanes_end + 8.0), inside.min.x, report, axis);
    }
    Places { strip, plot: plot.with_min_y(ruler.min.y), lanes: count, hover }
}

/// Kernels rise from the floor and copies hang from the top, each by the share of the time that they take.
fn draw_strip(ui: &Ui, strip: Rect, left: f32, report: &TraceReport, funnel_end: f32) {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &report.trace;
    let whole = TimeAxis { stretch_ns: trace.whole_stretch(), across: strip.x_range() };
    let label_width = strip.min.x - left - 6.0;
    paint::label(
        painter,
        pos2(left, strip.min.y - 1.0),
        Align2::LEFT_TOP,
        "Whole run",
        fonts::text(12.0),
        palette.muted,
        label_width,
    );
    let length = words::time(trace.duration_ns);
    paint::label(
        painter,
        pos2(left, strip.max.y + 2.0),
        Align2::LEFT_BOTTOM,
        &length,
        fonts::mono(10.5),
        palette.faint,
        label_width,
    );
    painter.rect_filled(strip, 3, palette.page);
    let slices = &trace.overview().slices;
    let in_a_column = (slices.len() as f32 * STRIP_CELL / strip.width()).ceil().max(1.0) as usize;
    let mean = |column: &[Slice], share: fn(&Slice) -> f32| {
        column.iter().map(share).sum::<f32>() / column.len() as f32
    };
    let kernel_colour = palette.tint(palette.device, 0.7);
    let kernels =
        slices.chunks(in_a_column).map(|column| (mean(column, |slice| slice.kernel_share), kernel_colour));
    draw_columns(painter, strip.shrink2(vec2(0.0, 2.0)), Align::Max, kernels.collect());
    let copies = slices.chunks(in_a_column).map(|column| {
        let first = column.iter().find_map(|slice| slice.copies);
        let colour = first.map_or(palette.pageable, |(_, kind)| super::kind_colour(palette, kind));
        (mean(column, |slice| slice.copies.map_or(0.0, |(share, _)| share)), colour)
    });
    draw_columns(painter, strip.shrink2(vec2(0.0, 2.0)), Align::Min, copies.collect());

    let [from, to] = report.stretch_ns().map(|time| whole.x(time));
    let frame = Rect::from_x_y_ranges(
        Rangef::new(from, to).expand(((6.0 - (to - from)) / 2.0).max(0.0)),
        strip.y_range().expand(2.0),
    );
    let funnel = vec![
        frame.left_bottom(),
        frame.right_bottom(),
        pos2(strip.max.x, funnel_end),
        pos2(strip.min.x, funnel_end),
    ];
    painter.add(Shape::convex_polygon(funnel, palette.tint(palette.accent, 0.14), Stroke::NONE));
    painter.hline(strip.x_range(), funnel_end, (1.0, palette.tint(palette.accent, 0.55)));
    painter.rect_stroke(frame, 3, (1.5, palette.accent), StrokeKind::Middle);
}

/// Each column is a share of the height, and a colour. Neighbours that look alike are one box.
fn draw_columns(painter: &Painter, room: Rect, side: Align, mut columns: Vec<(f32, Color32)>) {
    let width = room.width() / columns.len() as f32;
    for (share, _) in columns.iter_mut().filter(|(share, _)| *share > 0.0) {
        *share = (share.min(1.0) * room.height()).round().max(1.5);
    }
    let mut left = room.min.x;
    for alike in columns.chunk_by(|one, other| one == other) {
        let (height, colour) = alike[0];
        let right = left + alike.len() as f32 * width;
        if height > 0.0 {
            let down = side.align_size_within_range(height, room.y_range());
            painter.rect_filled(Rect::from_x_y_ranges(left..=right, down), 0, colour);
        }
        left = right;
    }
}

fn draw_ruler(ui: &Ui, ruler: Rect, left: f32, axis: TimeAxis, grid_end: f32) {
    let (painter, palette): (&Painter, _) = (ui.painter(), palette(ui));
    let [from, to] = axis.stretch_ns;
    let least_step = axis.length_ns(110.0).max(1);
    let decade = 10_u64.pow(least_step.ilog10());
    let step = [1, 2, 5]
        .map(|factor| factor * decade)
        .into_iter()
        .find(|&step| step >= least_step)
        .unwrap_or(10 * decade);
    let (unit_ns, unit) = if step >= 100_000_000 { (1_000_000_000, "s") } else { (1_000_000, "ms") };
    let decimals = (u64::ilog10(unit_ns)).saturating_sub(step.ilog10()) as usize;
    let title = format!("Time, {unit}");
    paint::label(
        painter,
        pos2(left, ruler.center().y),
        Align2::LEFT_CENTER,
        &title,
        fonts::text(12.0),
        palette.muted,
        ruler.min.x - left - 6.0,
    );
    for time in (from.div_ceil(step)..=to / step).map(|index| index * step) {
        let x = axis.x(time);
        painter.vline(x, ruler.max.y..=grid_end, (1.0, palette.tint(palette.line, 0.6)));
        let fraction = format!(".{:01$}", time % unit_ns, u64::ilog10(unit_ns) as usize);
        let text = size::count(time / unit_ns) + if decimals > 0 { &fraction[..=decimals] } else { "" };
        let half = paint::text_width(painter, &text, fonts::mono(11.0)) / 2.0;
        if ruler.x_range().contains(x - half) && ruler.x_range().contains(x + half) {
            painter.text(
                pos2(x, ruler.center().y),
                Align2::CENTER_CENTER,
                text,
                fonts::mono(11.0),
                palette.faint,
            );
        }
    }
}
