//! The column of frames and their variables.

use egui::{Align2, Rect, StrokeKind, pos2, vec2};

use super::parts::{self, TITLE_HEIGHT, dashed_outline};
use super::variables::{FrameRows, Row, Standing};
use super::{Easel, Spot, Subject};
use crate::figure::program::place::Place;
use crate::figure::{fonts, paint};
use crate::program::{Code, Target};

const ROW_HEIGHTS: [f32; 2] = [16.0, 26.0];
const FRAME_TITLE: f32 = 22.0;
const FRAME_FOOT: f32 = 4.0;
/// With room to say where a GPU thread keeps its variables.
const REGISTERS_FOOT: f32 = 17.0;
const FRAME_GAP: f32 = 6.0;

pub struct PlacedRow {
    pub row: Row,
    pub rect: Rect,
    pub has_returned: bool,
    /// It is the pointer that the finding is about.
    pub is_at_fault: bool,
}

fn row_count(frames: &[FrameRows]) -> usize {
    frames.iter().map(|frame| frame.rows.len()).sum()
}

fn foot_height(frame: &FrameRows) -> f32 {
    if frame.standing == Standing::Device { REGISTERS_FOOT } else { FRAME_FOOT }
}

fn fixed_height(frames: &[FrameRows]) -> f32 {
    TITLE_HEIGHT + 2.0 + frames.iter().map(|frame| FRAME_TITLE + foot_height(frame) + FRAME_GAP).sum::<f32>()
}

pub fn whole_height(frames: &[FrameRows]) -> f32 {
    fixed_height(frames) + row_count(frames) as f32 * ROW_HEIGHTS[0] + 1.0
}

/// Leaves out the rows that matter least, and then outer frames, until the rest fits.
fn thin_out(frames: &mut Vec<FrameRows>, height: f32) {
    while frames.len() > 1 && fixed_height(frames) + 3.0 * ROW_HEIGHTS[0] > height {
        frames.remove(0);
    }
    while whole_height(frames) > height {
        let rows = frames.iter().enumerate().flat_map(|(frame, rows)| {
            rows.rows.iter().enumerate().map(move |(index, row)| (row.rank, frame, index))
        });
        let Some((_, frame, index)) = rows.min() else { return };
        frames[frame].rows.remove(index);
        frames[frame].left_out += 1;
    }
}

pub fn draw(
    easel: &Easel<'_>,
    rect: Rect,
    mut frames: Vec<FrameRows>,
    spots: &mut Vec<Spot>,
) -> Vec<PlacedRow> {
    let inside = parts::card(easel, rect, "Variables", frames.is_empty().then_some("None"));
    thin_out(&mut frames, rect.height());
    let spare = (rect.height() - fixed_height(&frames)) / row_count(&frames).max(1) as f32;
    let row_height = spare.floor().clamp(ROW_HEIGHTS[0], ROW_HEIGHTS[1]);
    let mut placed = Vec::new();
    let mut top = inside.min.y;
    for frame in frames {
        let height = FRAME_TITLE + frame.rows.len() as f32 * row_height + foot_height(&frame);
        let outer = Rect::from_x_y_ranges(inside.x_range(), top..=top + height);
        draw_frame(easel, outer, &frame, spots);
        let has_returned = frame.standing == Standing::Returned;
        for (index, row) in frame.rows.into_iter().enumerate() {
            let corner = outer.min + vec2(0.0, FRAME_TITLE + index as f32 * row_height);
            let rect = Rect::from_min_size(corner, vec2(outer.width(), row_height));
            let is_at_fault = !has_returned && is_at_fault(easel, &row);
            let words = if row.is_array {
                format!("{} {}", row.type_name, row.name)
            } else {
                format!("{} {} = {}", row.type_name, row.name, row.value)
            };
            spots.push(Spot { rect, subject: Subject::Variable { words, buffer: row.target().or(row.own) } });
            let row = PlacedRow { row, rect, has_returned, is_at_fault };
            draw_row(easel, &row);
            placed.push(row);
        }
        top += height + FRAME_GAP;
    }
    placed
}

fn is_at_fault(easel: &Easel<'_>, row: &Row) -> bool {
    let (Some(finding), Some(pointer)) = (easel.finding, row.pointer) else { return false };
    row.is_named_by_finding
        && match (finding.code, pointer.target) {
            (Code::LostAllocation | Code::InvalidPointer, Target::Null | Target::Unset | Target::Unknown) => {
                true
            }
            (
                Code::HostDerefDevice
                | Code::DeviceDerefHost
                | Code::UseAfterFree
                | Code::DoubleFree
                | Code::WrongFree,
                Target::Buffer { buffer, .. },
            ) => easel.finding_in(buffer).is_some(),
            _ => false,
        }
}

fn draw_frame(easel: &Easel<'_>, rect: Rect, frame: &FrameRows, spots: &mut Vec<Spot>) {
    let Easel { painter, palette, .. } = *easel;
    let colour = match frame.standing {
        Standing::Host => {
            painter.rect_filled(rect, 6, palette.raised);
            palette.text
        }
        Standing::Device => {
            painter.rect(
                rect,
                6,
                palette.tint(palette.registers, 0.1),
                (1.0, palette.registers),
                StrokeKind::Inside,
            );
            palette.registers
        }
        Standing::Returned => {
            dashed_outline(easel, rect, palette.faint);
            palette.faint
        }
    };
    let mut title = rect.with_max_y(rect.min.y + FRAME_TITLE + 2.0).shrink2(vec2(9.0, 0.0));
    if frame.left_out > 0 {
        title.max.x = parts::more(easel, title.right_center(), frame.left_out, spots).min.x - 6.0;
    }
    if frame.standing == Standing::Device {
        let at = rect.right_bottom() + vec2(-9.0, -REGISTERS_FOOT / 2.0 - 2.0);
        paint::label(
            painter,
            at,
            Align2::RIGHT_CENTER,
            "Registers",
            fonts::strong(11.0),
            colour,
            title.width(),
        );
    }
    let font = paint::fitted(painter, &frame.title, fonts::strong(12.0), title.width(), 10.0);
    paint::label(
        painter,
        title.left_center(),
        Align2::LEFT_CENTER,
        &frame.title,
        font,
        colour,
        title.width(),
    );
}

fn draw_row(easel: &Easel<'_>, placed: &PlacedRow) {
    let Easel { painter, palette, .. } = *easel;
    let PlacedRow { row, rect, .. } = placed;
    if row.has_changed {
        painter.rect_filled(
            rect.shrink2(vec2(3.0, 1.0)),
            4,
            palette.raised.lerp_to_gamma(palette.accent, 0.2),
        );
    }
    let inside = rect.shrink2(vec2(9.0, 0.0));
    let size = if rect.height() < 19.0 || rect.width() < 200.0 { 11.0 } else { 12.0 };
    let ink = match row.place {
        _ if placed.has_returned => palette.faint,
        Some(place) if place != Place::Host => place.colour(palette),
        _ => palette.text,
    };
    let at = inside.left_center();
    let font = fonts::mono(size);
    let name =
        paint::label(painter, at, Align2::LEFT_CENTER, &row.name, font.clone(), ink, inside.width() * 0.64);

    let room = inside.max.x - name.max.x - 10.0;
    let fits = paint::text_width(painter, &row.value, font.clone()) <= room;
    let value = match row.pointer {
        // Addresses differ at their ends.
        Some(pointer) if !fits && row.value.starts_with("0x") => {
            format!("…{:06x}", pointer.address.0 & 0xff_ffff)
        }
        _ => row.value.clone(),
    };
    let colour = match () {
        () if placed.is_at_fault => palette.mistake,
        () if row.is_unset || placed.has_returned => palette.faint,
        () if row.pointer.is_some() || row.is_array => palette.muted,
        () => palette.text,
    };
    paint::label(painter, pos2(inside.max.x, at.y), Align2::RIGHT_CENTER, &value, font, colour, room);
}
