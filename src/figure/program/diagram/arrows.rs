//! Pointers as arrows: from variables to memory, to other variables, and from one buffer to another.

use egui::epaint::CubicBezierShape;
use egui::{Color32, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};

use super::boxes::PlacedBlock;
use super::frames::PlacedRow;
use super::{Easel, preview, zones};

use crate::figure::paint;
use crate::figure::program::buffer_colour;

use crate::program::{BufferId, Code, Target};

struct Arrow {
    /// A cubic curve.
    points: [Pos2; 4],
    colour: Color32,
    /// The pointer or its target no longer exists.
    is_dashed: bool,

    /// Pointing at either makes it stand out.
    ends: [Rect; 2],
}

pub fn draw(easel: &Easel<'_>, rows: &[PlacedRow], blocks: &[PlacedBlock<'_>], pointer: Option<Pos2>) {
    let mut arrows = Vec::new();
    for (index, target) in blocks.iter().enumerate() {
        arrows.extend(into_block(easel, rows, target));
        arrows.extend(out_of_block(easel, blocks, index));
    }
    for row in rows {
        arrows.extend(to_variable(easel, row, rows, blocks));
        dead_end(easel, row);
    }
    let is_picked = |arrow: &Arrow| pointer.is_some_and(|at| arrow.ends.iter().any(|end| end.contains(at)));
    let is_any_picked = arrows.iter().any(is_picked);
    for arrow in &arrows {
        let (width, opacity) = match (is_picked(arrow), is_any_picked) {
            (true, _) => (2.2, 1.0),
            (false, true) => (1.2, 0.25),
            (false, false) => (if arrows.len() > 14 { 1.1 } else { 1.5 }, 1.0),
        };
        paint_arrow(easel, arrow, Stroke::new(width, arrow.colour.gamma_multiply(opacity)));
    }
}

fn paint_arrow(easel: &Easel<'_>, arrow: &Arrow, stroke: Stroke) {
    let painter = easel.painter;
    let [start, _, before, tip] = arrow.points;
    let curve = CubicBezierShape::from_points_stroke(arrow.points, false, Color32::TRANSPARENT, stroke);
    let path: Vec<_> = (0..=32_u8).map(|step| curve.sample(f32::from(step) / 32.0)).collect();
    let direction = (tip - path[29]).normalized() + (tip - before).normalized();
    if arrow.is_dashed {
        painter.extend(Shape::dashed_line(&path, stroke, 5.0, 4.0));
    } else {
        painter.line(path, stroke);
    }
    painter.circle_filled(start, 2.8, stroke.color);
    paint::arrowhead(painter, tip, direction, stroke);
}

/// The colour of an arrow to a buffer, and whether the buffer is gone.
fn look(easel: &Easel<'_>, target: BufferId) -> (Color32, bool) {
    match easel.report.moment.buffer(target) {
        Some(buffer) if buffer.freed_on_line.is_none() => (buffer_colour(easel.palette, buffer), false),
        _ => (easel.palette.faint, true),
    }
}

fn into_block(easel: &Easel<'_>, rows: &[PlacedRow], target: &PlacedBlock<'_>) -> Vec<Arrow> {
    let sources = rows.iter().filter_map(|row| match row.row.pointer?.target {
        Target::Buffer { buffer, .. } if target.block.holds(buffer) => Some((row, buffer)),
        _ => None,
    });
    let sources: Vec<_> = sources.collect();
    let spacing = ((target.rect.height() - 8.0) / sources.len() as f32).min(12.0);
    let first_y = target.rect.center().y - spacing * (sources.len() as f32 - 1.0) / 2.0;
    let arrow = |(index, &(row, buffer)): (usize, &(&PlacedRow, BufferId))| {
        let start = row.rect.right_center();
        let tip = pos2(target.rect.min.x, first_y + index as f32 * spacing);
        let reach = Vec2::X * (tip.x - start.x) * 0.55;
        let (colour, is_gone) = look(easel, buffer);

        Arrow {
            points: [start, start + reach, tip - reach, tip],
            colour: if row.is_at_fault { easel.palette.mistake } else { colour },
            is_dashed: is_gone || row.has_returned,
            ends: [row.rect, target.rect],
        }
    };
    sources.iter().enumerate().map(arrow).collect()
}

/// A pointer to a variable that has no box loops round to that variable's row.
fn to_variable(
    easel: &Easel<'_>,
    from: &PlacedRow,
    rows: &[PlacedRow],
    blocks: &[PlacedBlock<'_>],
) -> Option<Arrow> {
    let target = from.row.target().filter(|&id| !blocks.iter().any(|placed| placed.block.holds(id)))?;
    let to = rows.iter().find(|row| row.row.own == Some(target) && !row.has_returned)?;
    let start = from.rect.right_center();
    let tip = to.rect.right_center() + vec2(2.0, 4.0);
    let reach = Vec2::X * (20.0 + (start.y - tip.y).abs() * 0.1).min(36.0);
    let points = [start, start + reach, tip + reach, tip];
    let ends = [from.rect, to.rect];
    Some(Arrow { points, colour: easel.palette.muted, is_dashed: from.has_returned, ends })
}

/// A stub that ends in a cross, for a pointer that leads nowhere.
fn dead_end(easel: &Easel<'_>, row: &PlacedRow) {
    let leads_nowhere = row.row.pointer.is_some_and(|pointer| pointer.target == Target::Null);
    if row.row.target().is_some() || !(leads_nowhere || row.is_at_fault) {
        return;
    }
    let stroke = Stroke::new(1.5, if row.is_at_fault { easel.palette.mistake } else { easel.palette.faint });
    let start = row.rect.right_center();
    let cross = row.rect.right_center() + vec2(26.0, 0.0);
    easel.painter.line_segment([start, cross - vec2(8.0, 0.0)], stroke);
    for slant in [vec2(3.5, 3.5), vec2(3.5, -3.5)] {
        easel.painter.line_segment([cross - slant, cross + slant], stroke);
    }
}

fn out_of_block(easel: &Easel<'_>, blocks: &[PlacedBlock<'_>], from: usize) -> Vec<Arrow> {
    let table = &blocks[from];
    let mut arrows = Vec::new();
    let targets =
        blocks.iter().enumerate().filter(|(to, target)| *to != from && table.block.points_to(&target.block));
    for (to, target) in targets {
        if to == from + 1 && zones::feeds(&table.block, &target.block) {
            arrows.extend(straight_down(easel, table, target));
            continue;
        }
        let start = table.rect.right_center() + vec2(0.0, 4.0);
        let tip = target.rect.right_center() - vec2(0.0, 4.0);
        let reach = Vec2::X * (16.0 + 4.0 * from.abs_diff(to).min(4) as f32);
        let points = [start, start + reach, tip + reach, tip];
        let ends = [table.rect, target.rect];
        let colour = look(easel, target.block.first.id).0;
        arrows.push(Arrow { points, colour, is_dashed: target.block.is_freed(), ends });
    }
    arrows
}

/// An arrow for each stored pointer, from its own place in the table.
fn straight_down(easel: &Easel<'_>, table: &PlacedBlock<'_>, target: &PlacedBlock<'_>) -> Vec<Arrow> {
    let buffer = table.block.first;
    let picture = table.picture_of(buffer.id).zip(easel.report.moment.preview(buffer.id));
    let arrows = buffer.pointers.iter().take(64).filter_map(|stored| {
        let Target::Buffer { buffer: id, .. } = stored.pointer.target else { return None };
        let landing = match target.picture_of(id) {
            Some(rect) if target.block.members.len() > 1 => rect,
            _ if target.block.first.id == id => target.rect,
            _ => return None,
        };
        let start = picture.map_or(table.rect.center_bottom(), |(rect, preview)| {
            preview::place(rect, buffer, preview, stored.offset.saturating_add(4))
        });
        let tip = landing.center_top();
        let reach = Vec2::Y * (tip.y - start.y) * 0.5;
        let (colour, is_dashed) = look(easel, id);
        let is_followed =
            |code| matches!(code, Code::DeviceDerefHost | Code::HostDerefDevice | Code::UseAfterFree);
        let is_at_fault = easel.finding_in(id).is_some_and(|finding| is_followed(finding.code));
        let colour = if is_at_fault { easel.palette.mistake } else { colour };
        Some(Arrow {
            points: [start, start + reach, tip - reach, tip],
            colour,
            is_dashed,

            ends: [table.rect, landing],
        })
    });
    arrows.collect()
}
