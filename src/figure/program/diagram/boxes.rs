//! The box of one buffer, or of the allocations of one line.

use egui::{Align2, Color32, Rect, StrokeKind, vec2};

use super::blocks::Block;
use super::parts::dashed_outline;
use super::{Easel, Spot, Subject, pages, preview};
use crate::figure::program::bytes::outline_words;
use crate::figure::program::{buffer_colour, buffer_kind, buffer_name, severity_colour};
use crate::figure::{fonts, paint};
use crate::memory::{Element, size};
use crate::program::{Buffer, BufferId, Run};

/// The heights from which a box has a strip of bytes under its name, and then a line of detail too.
pub const TWO_ROWS: f32 = 38.0;
pub const THREE_ROWS: f32 = 56.0;
const TITLE_ROW: f32 = 22.0;
const DETAIL_ROW: f32 = 16.0;
const LEAST_CHIP_WIDTH: f32 = 9.0;
const LEAST_STRIP_HEIGHT: f32 = 6.0;

pub struct PlacedBlock<'a> {
    pub block: Block<'a>,
    pub rect: Rect,
    /// Where the bytes of each member are drawn, as far as there was room.
    pub pictures: Vec<(BufferId, Rect)>,
}

impl PlacedBlock<'_> {
    pub fn picture_of(&self, id: BufferId) -> Option<Rect> {
        self.pictures.iter().find(|(member, _)| *member == id).map(|&(_, rect)| rect)
    }
}

pub fn wanted_height(easel: &Easel<'_>, block: &Block<'_>) -> f32 {
    let rows = easel.report.moment.preview(block.first.id).map_or(1, preview::rows) as f32;
    match block.members.len() {
        _ if block.is_freed() => {
            TITLE_ROW + if block.rank >= Block::FINDING_RANK { DETAIL_ROW + 4.0 } else { 0.0 }
        }
        1 if block.first.pages.is_some() => THREE_ROWS + (rows * 6.0).min(40.0) + pages::HEIGHT,
        1 => THREE_ROWS + (rows * if block.first.rows.is_some() { 11.0 } else { 12.0 }).min(170.0),
        _ => THREE_ROWS + 20.0,
    }
}

pub fn draw<'a>(easel: &Easel<'_>, rect: Rect, block: Block<'a>, spots: &mut Vec<Spot>) -> PlacedBlock<'a> {
    let Easel { painter, palette, .. } = *easel;
    let colour = buffer_colour(palette, block.first);
    let finding = block.members.iter().find_map(|member| easel.finding_in(member.id));
    let alarm = finding.map(|finding| severity_colour(palette, finding.severity));
    if block.is_freed() {
        dashed_outline(easel, rect, alarm.unwrap_or(palette.faint));
    } else {
        let stroke = alarm.map_or((1.0, colour), |alarm| (2.0, alarm));
        painter.rect(rect, 6, palette.tint(colour, 0.13), stroke, StrokeKind::Inside);
    }

    let inside = rect.shrink2(vec2(9.0, 0.0));
    let has_picture = !block.is_freed() && rect.height() >= TWO_ROWS - 6.0;
    let managed = block.first.pages.as_ref().filter(|_| has_picture && block.members.len() == 1);
    let detail_from = match managed {
        _ if block.is_freed() => TWO_ROWS,
        Some(_) => THREE_ROWS + pages::HEIGHT / 2.0 - 2.0,
        None => THREE_ROWS - 2.0,
    };
    let has_detail = rect.height() >= detail_from;
    let words_height = if has_picture || has_detail { TITLE_ROW } else { rect.height() };
    let words_height = words_height + if has_detail { DETAIL_ROW } else { 0.0 };
    // A table's arrows come down onto the members, so those lie above the words.
    let (words, picture) = if block.members.len() > 1 && has_picture {
        let (picture, words) = inside.split_top_bottom_at_y(inside.max.y - words_height - 1.0);
        (words, picture.with_min_y(picture.min.y + 7.0))
    } else {
        let (words, picture) = inside.split_top_bottom_at_y(inside.min.y + words_height);
        (words, picture.with_max_y(picture.max.y - 7.0))
    };
    let title = if has_detail { words.with_max_y(words.min.y + TITLE_ROW + 2.0) } else { words };
    draw_title(easel, title, &block, colour);
    if has_detail {
        let (detail, colour) =
            status(easel, &block).unwrap_or_else(|| (detail(easel, &block), palette.muted));
        let at = words.left_top() + vec2(0.0, TITLE_ROW + 6.0);
        paint::label(painter, at, Align2::LEFT_CENTER, &detail, fonts::text(11.0), colour, words.width());
    }

    // Pages come before bytes.
    let lanes_height = (picture.height() * 0.6).clamp(pages::HEIGHT, 2.5 * pages::HEIGHT);
    let lanes = picture.with_min_y((picture.max.y - lanes_height).max(picture.min.y));
    let picture = if managed.is_some() { picture.with_max_y(lanes.min.y - 4.0) } else { picture };
    let has_picture = has_picture && (managed.is_none() || picture.height() >= LEAST_STRIP_HEIGHT);
    let pictures = if has_picture { share_out(picture, &block) } else { Vec::new() };
    let subject =
        |buffer: &Buffer| Subject::Buffer { words: spoken(&easel.report.run, buffer), buffer: buffer.id };
    spots.push(Spot { rect, subject: subject(block.first) });
    for (member, &(_, rect)) in block.members.iter().zip(&pictures) {
        preview::draw(easel, rect, member);
        if member.id != block.first.id {
            spots.push(Spot { rect, subject: subject(member) });
        }
    }
    if let Some(managed) = managed {
        pages::draw(easel, lanes, block.first, managed, spots);
    }
    PlacedBlock { block, rect, pictures }
}

/// Side by side, as many as stay visible.
fn share_out(rect: Rect, block: &Block<'_>) -> Vec<(BufferId, Rect)> {
    let count = block.members.len().min((rect.width() / LEAST_CHIP_WIDTH).max(1.0) as usize);
    let gap = if count > 12 { 2.0 } else { 5.0 };
    let step = (rect.width() + gap) / count as f32;
    let place = |index: usize| {
        Rect::from_min_size(rect.min + vec2(index as f32 * step, 0.0), vec2(step - gap, rect.height()))
    };
    block.members.iter().take(count).enumerate().map(|(index, member)| (member.id, place(index))).collect()
}

fn draw_title(easel: &Easel<'_>, row: Rect, block: &Block<'_>, colour: Color32) {
    let Easel { painter, palette, .. } = *easel;
    let first = block.first;
    let (ink, colour) =
        if block.is_freed() { (palette.faint, palette.faint) } else { (palette.text, colour) };
    let at = row.left_center();
    let name = buffer_name(&easel.report.run, first);
    let name =
        paint::label(painter, at, Align2::LEFT_CENTER, &name, fonts::strong(12.5), ink, row.width() * 0.5);
    let bytes = match block.members.as_slice() {
        [only] => size::bytes(only.bytes),
        all if all.iter().all(|member| member.bytes == first.bytes) => {
            format!("{} × {}", all.len(), size::bytes(first.bytes))
        }
        all => size::counted(all.len() as u64, "buffer"),
    };
    let kind = match first.freed_on_line {
        Some(line) if block.is_freed() => format!("freed on {}", easel.report.run.named(line).label()),
        _ => buffer_kind(first),
    };
    let words = format!("{kind} · {bytes}");
    let room = row.max.x - name.max.x - 8.0;
    let font = paint::fitted(painter, &words, fonts::text(11.5), room, 9.5);
    paint::label(painter, row.right_center(), Align2::RIGHT_CENTER, &words, font, colour, room);
}

/// What is remarkable about it just now.
fn status(easel: &Easel<'_>, block: &Block<'_>) -> Option<(String, Color32)> {
    let palette = easel.palette;
    let state = &easel.report.moment.state;
    if !block.is_freed()
        && !easel.report.hides_answer()
        && block.members.iter().all(|member| !member.reachable && !member.allocator.is_empty())
    {
        return Some(("No variable points here".to_owned(), palette.warning));
    }
    let concerned = block.members.iter().find_map(|member| {
        let finding = easel.finding_in(member.id)?;
        let span = finding.bytes.filter(|span| (span.offset, span.bytes) != (0, member.bytes))?;
        Some((outline_words(easel.report, finding, span, member), severity_colour(palette, finding.severity)))
    });
    let busy = || {
        state.pending.iter().rev().find_map(|work| {
            let uses = |buffers: &[BufferId]| buffers.iter().any(|&id| block.holds(id));
            let verb = [(uses(&work.writes), "writing"), (uses(&work.reads), "reading")]
                .into_iter()
                .find(|(uses, _)| *uses)?
                .1;
            Some((
                format!("Line {} may still be {verb} it", easel.report.run.named(work.line).short()),
                palette.accent,
            ))
        })
    };
    concerned.or_else(busy)
}

fn detail(easel: &Easel<'_>, block: &Block<'_>) -> String {
    let buffer = block.first;
    if let Some(managed) = buffer.pages.as_ref().filter(|_| block.members.len() == 1) {
        return pages::summary(managed);
    }
    if let Some(rows) = buffer.rows {
        let slices =
            if rows.slices > 1 { format!("{} × ", size::count(rows.slices)) } else { String::new() };
        let width = size::exact_bytes(rows.row_bytes);
        let pitch = size::exact_bytes(rows.pitch_bytes);
        let pitch = if buffer.allocator.is_empty() { String::new() } else { format!(", pitch {pitch}") };
        return format!("{slices}{} of {width}{pitch}", size::counted(rows.rows, "row"));
    }
    let values = (block.members.len() == 1).then(|| first_values(easel, buffer)).flatten();
    format!(
        "{}{}",
        origin(&easel.report.run, buffer),
        values.map(|values| format!(" · {values}")).unwrap_or_default()
    )
}

fn origin(run: &Run, buffer: &Buffer) -> String {
    let maker = if buffer.allocator.is_empty() { "declared" } else { &buffer.allocator };
    format!("{maker} on {}", run.named(buffer.line).label())
}

fn first_values(easel: &Easel<'_>, buffer: &Buffer) -> Option<String> {
    if let fields @ [_, ..] = buffer.shown_fields() {
        let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
        return Some(format!("{} {{{}}}", buffer.element.as_ref()?, names.join(", ")));
    }
    let element = Some(buffer.element_type())
        .filter(|element| !matches!(element, Element::Struct(_) | Element::Pointer))?;
    let head = &easel.report.moment.preview(buffer.id).filter(|_| buffer.element.is_some())?.head;
    let values: Vec<_> =
        head.chunks_exact(element.bytes() as usize).take(4).map(|bytes| element.format(bytes)).collect();
    let rest = if buffer.bytes > values.len() as u64 * element.bytes() { ", …" } else { "" };
    (!values.is_empty()).then(|| format!("{}{rest}", values.join(", ")))
}

fn spoken(run: &Run, buffer: &Buffer) -> String {
    let freed =
        buffer.freed_on_line.map(|line| format!(", freed on line {}", run.named(line))).unwrap_or_default();
    let name = buffer_name(run, buffer);
    let kind = buffer_kind(buffer);
    let bytes = size::exact_bytes(buffer.bytes);
    format!("{name}: {bytes} of {kind} memory at {}, {}{freed}", buffer.address, origin(run, buffer))
}
