//! The lanes of the timeline. A frame costs a search for every few points of width, however many events there are.

use egui::{Align2, Color32, Rangef, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::time_axis::TimeAxis;
use super::{first_that_fits, ink_on, kind_colour};
use crate::figure::hover::Hover;
use crate::figure::theme::{Palette, palette};
use crate::figure::{fonts, paint};
use crate::memory::size;
use crate::report::trace::{TraceReport, words};
use crate::trace::{Action, Kind, Lane, Piece, Trace, Track};

const HEIGHTS: Rangef = Rangef { min: 19.0, max: 30.0 };
/// Bars narrower than this are drawn together.
const CELL: f32 = 2.5;
const LEAST_LABEL_WIDTH: f32 = 26.0;
const LEAST_IDLE_WIDTH: f32 = 34.0;
/// Copies that lie no further apart share a label.
const BURST_GAP: f32 = 12.0;
const POINTER_REACH: f32 = 5.0;
const NOTE_HEIGHT: f32 = 14.0;

pub struct Drawn {
    /// Where the lanes end.
    pub end: f32,
    pub count: usize,
    pub hover: Option<Hover>,
}

pub fn draw(
    ui: &Ui,
    room: Rect,
    left: f32,
    report: &TraceReport,
    axis: TimeAxis,
    key_lane: Option<usize>,
) -> Drawn {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let mut lanes: Vec<&Lane> = trace
        .lanes
        .iter()
        .filter(|lane| lane.track != Track::Memory && report.shows_process(lane.process))
        .collect();
    // Streams that a library used once, as it started, show only while their work does.
    let most_bars = lanes.iter().map(|lane| lane.bars.len()).max().unwrap_or(0);
    lanes.retain(|lane| lane.bars.len() > most_bars / 2000 || !lane.bars.within(axis.stretch_ns).is_empty());
    let all = lanes.len();
    let note_height = if all as f32 * HEIGHTS.min > room.height() { NOTE_HEIGHT } else { 0.0 };
    keep_the_busiest(&mut lanes, ((room.height() - note_height) / HEIGHTS.min).max(1.0) as usize);
    let height = HEIGHTS.clamp((room.height() - note_height) / lanes.len().max(1) as f32);
    let row = |index: usize| {
        let top = room.min.y + index as f32 * height;
        Rect::from_x_y_ranges(room.x_range(), top + 1.5..=top + height - 1.5)
    };
    for (index, lane) in lanes.iter().enumerate() {
        let own_name = trace.track_name(lane);
        let name = if trace.processes.len() > 1 {
            format!("{} · {own_name}", trace.short_process_name(lane.process))
        } else {
            own_name
        };
        let width = room.min.x - left - 6.0;
        let font = paint::fitted(painter, &name, fonts::text(12.0), width, 9.0);
        paint::label(
            painter,
            pos2(left, row(index).center().y),
            Align2::LEFT_CENTER,
            &name,
            font,
            palette.muted,
            width,
        );
        painter.rect_filled(row(index), 3, palette.tint(palette.raised, 0.45));
    }
    let is_stream = |lane: &&Lane| matches!(lane.track, Track::Stream { .. });
    if let (1, Some(first)) = (trace.processes.len(), lanes.iter().position(is_stream)) {
        draw_idle(ui, row(first).union(row(lanes.len() - 1)), trace, &lanes[first..], axis);
    }
    let pointed_at = ui
        .ctx()
        .pointer_hover_pos()
        .filter(|_| key_lane.is_none() && !ui.input(|input| input.pointer.any_down()));
    let mut hover = None;
    for (index, lane) in lanes.iter().enumerate() {
        let by_key = (key_lane == Some(index)).then(|| (row(index).center(), f32::MAX));
        let by_pointer =
            pointed_at.filter(|_| ui.rect_contains_pointer(row(index))).map(|at| (at, POINTER_REACH));
        hover = draw_lane(ui, row(index), report, lane, axis, by_key.or(by_pointer)).or(hover);
    }
    let end = room.min.y + lanes.len() as f32 * height;
    if all > lanes.len() {
        let note =
            format!("{} with fewer events left out", size::counted((all - lanes.len()) as u64, "lane"));
        paint::label(
            painter,
            pos2(room.max.x, end),
            Align2::RIGHT_TOP,
            &note,
            fonts::text(10.5),
            palette.faint,
            room.width(),
        );
    }
    Drawn { end: end + note_height, count: lanes.len(), hover }
}

/// Each process's busiest lane of each kind goes first. The order stays.
fn keep_the_busiest(lanes: &mut Vec<&Lane>, most: usize) {
    if lanes.len() <= most {
        return;
    }
    let kind = |lane: &Lane| match lane.track {
        Track::Stream { .. } => 0,
        Track::Host { .. } => 1,
        Track::Copies { route, .. } => 2 + route as usize,
        Track::Ranges { .. } | Track::Memory => 9,
    };
    lanes.sort_by_key(|lane| (lane.process, kind(lane), std::cmp::Reverse(lane.bars.len())));
    let groups = lanes.chunk_by(|one, other| (one.process, kind(one)) == (other.process, kind(other)));
    let mut ranked: Vec<(usize, &Lane)> =
        groups.flat_map(|group| group.iter().copied().enumerate()).collect();
    ranked.sort_by_key(|(rank, lane)| (*rank, kind(lane), lane.process));
    *lanes = ranked.into_iter().take(most).map(|(_, lane)| lane).collect();
    lanes.sort_by_key(|lane| (lane.process, lane.track));
}

fn draw_idle(ui: &Ui, rows: Rect, trace: &Trace, streams: &[&Lane], axis: TimeAxis) {
    let painter = ui.painter();
    let palette = palette(ui);
    for gap in trace.overview().busy.gaps(axis.stretch_ns, axis.length_ns(LEAST_IDLE_WIDTH)) {
        let rect = Rect::from_x_y_ranges(axis.x(gap[0]) + 1.0..=axis.x(gap[1]) - 1.0, rows.y_range());
        if rect.width() < LEAST_IDLE_WIDTH {
            continue;
        }
        painter.rect_filled(rect, 3, palette.tint(palette.warning, 0.1));
        let corners =
            [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
        painter.extend(Shape::dashed_line(
            &corners,
            Stroke::new(1.0, palette.tint(palette.warning, 0.6)),
            3.0,
            3.0,
        ));
        let length = words::time(gap[1] - gap[0]);
        if streams.iter().all(|lane| lane.bars.covered(gap) < axis.length_ns(LEAST_LABEL_WIDTH / 2.0)) {
            let texts = [
                format!("no kernel · {length}"),
                format!("no kernel\n{length}"),
                format!("idle {length}"),
                length,
            ];
            let texts = texts
                .map(|text| if rect.height() < 30.0 && text.contains('\n') { String::new() } else { text });
            first_that_fits(painter, rect, &texts, &fonts::text(11.0), palette.warning);
        }
    }
}

fn fill_of(palette: &Palette, lane: &Lane, action: &Action, piece: &Piece<'_>) -> Color32 {
    let colour = kind_colour(palette, action.kind);
    let (colour, strength) = match (lane.track, action.kind) {
        (_, Kind::Failure) => return colour,
        (Track::Host { .. }, Kind::Launch | Kind::GraphLaunch) => (palette.faint, 0.75),
        (Track::Host { .. }, Kind::Wait) => (palette.faint, 0.14),
        (Track::Host { .. } | Track::Ranges { .. }, _) if piece.bars.len() == 1 && !piece.is_narrow => {
            (colour, 0.28)
        }
        // Neighbouring kernels are told apart by their shades.
        (_, Kind::Launch) if !piece.is_narrow => (colour, [0.86, 0.58, 0.72][action.name.len() % 3]),
        (_, Kind::Launch) => (colour, 0.66),
        _ => (colour, 1.0),
    };
    let is_sparse = piece.is_narrow && piece.covered_share < 0.5 && !matches!(lane.track, Track::Host { .. });
    palette.tint(colour, strength * if is_sparse { 0.7 } else { 1.0 })
}

/// Neighbouring pieces that look alike, as one box.
struct Patch {
    rect: Rect,
    fill: Color32,
    /// That of its first piece.
    action: usize,
    bars: usize,
    is_narrow: bool,
    is_marked: bool,
}

fn rect_of(piece: &Piece<'_>, row: Rect, axis: TimeAxis) -> Rect {
    let [from, to] = piece.stretch_ns.map(|time| axis.x(time));
    let from = from.min(row.max.x - 1.5);
    let seam = if piece.is_narrow { 0.0 } else { 0.7 };
    Rect::from_x_y_ranges(from..=(to - seam).max(from + 1.5), row.y_range())
}

/// `probe` is a point, and how far from it a bar may lie to be described.
fn draw_lane(
    ui: &Ui,
    row: Rect,
    report: &TraceReport,
    lane: &Lane,
    axis: TimeAxis,
    probe: Option<(egui::Pos2, f32)>,
) -> Option<Hover> {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let pieces = lane.bars.pieces(axis.stretch_ns, axis.length_ns(CELL).max(1));
    let is_on_card = matches!(lane.track, Track::Stream { .. } | Track::Copies { .. });
    let marked_site = report.marked_site().filter(|_| matches!(lane.track, Track::Host { .. }));
    let mut runs: Vec<Patch> = Vec::new();
    for piece in &pieces {
        let action = piece.longest().action;
        let run = Patch {
            rect: rect_of(piece, row, axis),
            fill: fill_of(palette, lane, &trace.actions[action], piece),
            action,
            bars: piece.bars.len(),
            is_narrow: piece.is_narrow,
            is_marked: Some(trace.actions[action].site) == marked_site,
        };
        let goes_on = |last: &&mut Patch| {
            (last.is_narrow && run.is_narrow && run.rect.min.x - last.rect.max.x < 0.8)
                && (last.fill, last.is_marked) == (run.fill, run.is_marked)
        };
        match runs.last_mut().filter(goes_on) {
            Some(last) => {
                last.rect.max.x = run.rect.max.x;
                last.bars += run.bars;
            }
            None => runs.push(run),
        }
    }
    for run in &runs {
        painter.rect_filled(run.rect, if run.rect.width() > 6.0 { 2 } else { 0 }, run.fill);
        if trace.actions[run.action].kind == Kind::Wait && !run.is_narrow {
            paint::hatch(painter, run.rect, palette.tint(palette.hatch, 0.55));
        }
        if run.is_marked {
            painter.hline(run.rect.x_range(), row.max.y - 1.0, (2.0, palette.accent));
        }
    }
    // A failed call is quick, and would be lost between its neighbours.
    for run in runs.iter().filter(|run| trace.actions[run.action].kind == Kind::Failure && run.is_narrow) {
        painter.rect_filled(run.rect.expand2(vec2(1.5, 2.5)), 1, run.fill);
    }
    label_runs(ui, &runs, row, trace, lane.track);

    let (point, reach) = probe?;
    let distances = pieces.iter().map(|piece| (piece, rect_of(piece, row, axis).distance_to_pos(point)));
    let (piece, _) = distances
        .min_by(|one, other| one.1.total_cmp(&other.1))
        .filter(|&(_, distance)| distance <= reach)?;
    let rect = rect_of(piece, row, axis);
    painter.rect_stroke(rect, 2, (1.5, palette.text), egui::StrokeKind::Outside);
    let hover = hover(trace, piece, is_on_card);
    hover.show(ui, ui.scope_id().with("lane"), rect.expand(4.0));
    Some(hover)
}

/// A wide box has its words inside. Copies and failures that have no room there get them beside.
fn label_runs(ui: &Ui, runs: &[Patch], row: Rect, trace: &Trace, lane_kind: Track) {
    let painter = ui.painter();
    let palette = palette(ui);
    let font = fonts::text(11.0);
    let is_on_card = matches!(lane_kind, Track::Stream { .. } | Track::Copies { .. });
    let mut taken_until = f32::MIN;
    let mut unlabelled = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let action = &trace.actions[run.action];
        // Ranges that belong to no thread may overlap.
        let has_room = run.rect.width() >= LEAST_LABEL_WIDTH && run.rect.min.x >= taken_until;
        let inside = match action.kind {
            Kind::Failure if !has_room && run.rect.width() > BURST_GAP => vec!["!".to_owned()],
            _ if !has_room => Vec::new(),
            _ if !run.is_narrow => texts(trace, action, is_on_card),
            Kind::Launch => vec![if is_on_card { "kernels" } else { "launches" }.to_owned()],
            _ => Vec::new(),
        };
        if !inside.is_empty() && first_that_fits(painter, run.rect, &inside, &font, ink_on(run.fill)) {
            taken_until = run.rect.max.x - 1.0;
        } else if action.kind == Kind::Failure || matches!(lane_kind, Track::Copies { .. }) {
            unlabelled.push(index);
        }
    }
    let gap_before = |index: usize| {
        let from = index.checked_sub(1).map_or(row.min.x, |before| runs[before].rect.max.x);
        Rangef::new(from, runs.get(index).map_or(row.max.x, |run| run.rect.min.x))
    };
    let mut taken_until = row.min.x;
    let is_one_burst =
        |&one: &usize, &other: &usize| other == one + 1 && gap_before(other).span() <= BURST_GAP;
    for burst in unlabelled.chunk_by(is_one_burst) {
        let after = gap_before(burst[burst.len() - 1] + 1);
        let before = gap_before(burst[0]).intersection(Rangef::new(taken_until, row.max.x));
        if after.span().max(before.span()) < LEAST_LABEL_WIDTH {
            continue;
        }
        let runs = &runs[burst[0]..][..burst.len()];
        let mut wide = runs.iter().filter(|run| !run.is_narrow);
        // One wide copy is what the eye sees, whatever slivers lie beside it.
        let only_wide = wide.next().filter(|_| wide.next().is_none());
        let action = &trace.actions[only_wide.unwrap_or(&runs[0]).action];
        let text = match runs.iter().map(|run| run.bars as u64).sum() {
            _ if action.kind == Kind::Failure => "fails".to_owned(),
            several @ 2.. if only_wide.is_none() => format!("{} copies", size::count(several)),
            _ => size::bytes(action.bytes),
        };
        let width = paint::text_width(painter, &text, font.clone()) + 10.0;
        let left = match [after, before].map(|gap| gap.span() >= width) {
            [true, _] => after.min,
            [false, true] => before.max - width,
            [false, false] => continue,
        };
        taken_until = left + width;
        let rect = Rect::from_x_y_ranges(left..=taken_until, row.y_range());
        first_that_fits(painter, rect, &[text], &font, kind_colour(palette, action.kind));
    }
}

/// What a bar may say, longest first.
fn texts(trace: &Trace, action: &Action, is_on_card: bool) -> Vec<String> {
    let site = &trace.sites[action.site];
    let doing = words::doing(action.kind, &action.name);
    let line = if site.line > 0 { format!("line {}", site.line) } else { String::new() };
    let statement = if site.text.is_empty() { &action.name } else { &site.text };
    let expression = statement.split_once(" = ").map_or(statement.as_str(), |(_, value)| value);
    match action.kind {
        Kind::Range | Kind::Start => vec![doing],
        Kind::Failure => vec![doing, "fails".to_owned()],
        Kind::Launch if is_on_card => vec![doing],
        Kind::Launch => vec![format!("launches {doing}"), "launch".to_owned()],
        Kind::Copy { .. } | Kind::Memset if is_on_card => {
            vec![format!("{} {doing}", size::bytes(action.bytes)), size::bytes(action.bytes)]
        }
        _ if site.line == 0 => vec![action.name.clone()],
        Kind::Wait => vec![format!("waits on {line}: {expression}"), format!("waits on {line}"), doing],
        _ => vec![format!("{line}: {expression}"), expression.to_owned(), line],
    }
}

fn hover(trace: &Trace, piece: &Piece<'_>, is_on_card: bool) -> Hover {
    let bar = piece.longest();
    let action = &trace.actions[bar.action];
    let site = &trace.sites[action.site];
    let length_ns = bar.length_ns();
    let mut figures = vec![words::time(length_ns)];
    figures.extend((action.bytes > 0).then(|| size::bytes(action.bytes)));
    if is_on_card && action.bytes > 0 && length_ns > 0 {
        figures.push(format!("{} GB/s", words::rate(action.bytes as f64 / length_ns as f64)));
    }
    let place = match action.kind {
        Kind::Range => String::new(),
        Kind::Launch if site.line == 0 => {
            "Later launches have no line, since finding one is slow.".to_owned()
        }
        _ => format!("{}  {}", site.label(), site.text),
    };
    let title = match action.kind {
        Kind::Copy { .. } | Kind::Allocate(_) => {
            format!("{} · {}", action.name, words::doing(action.kind, ""))
        }
        _ => action.name.clone(),
    };
    let others = if piece.bars.len() > 1 {
        format!("One of {} here. Zoom in for the others.", size::count(piece.bars.len() as u64))
    } else {
        String::new()
    };
    Hover::plain(title, figures.join(" · "), [place, others])
}
