//! Variables on the left, host and GPU memory on the right, and pointers as arrows between them.
//!
//! When there is more than fits, boxes shrink, allocations from one line share a box, and what matters
//! least to the moment is left out and counted.

mod arrows;
mod blocks;
mod boxes;
mod frames;
mod pages;
mod parts;
mod pending;
mod preview;
mod variables;
mod zones;

use egui::emath::TSTransform;
use egui::{Painter, Pos2, Rect, Ui, Vec2, vec2};

use super::{GAP, magnify};
use crate::figure::theme::{Palette, palette};
use crate::program::{BufferId, Finding};
use crate::report::program::ProgramReport;

/// In more room than this, a diagram that is not crowded is enlarged.
const NATURAL_SIZE: Vec2 = vec2(560.0, 330.0);
const MAX_ZOOM: f32 = 1.8;

/// A part of the diagram that can be pointed at.
#[derive(Clone, Debug)]
pub struct Spot {
    pub rect: Rect,
    pub subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// `buffer` is where it points, or else its own bytes.
    Variable {
        words: String,
        buffer: Option<BufferId>,
    },
    Buffer {
        words: String,
        buffer: BufferId,
    },
    /// The count of what was left out.
    More,
}

/// What all parts of the diagram draw with.
#[derive(Clone, Copy)]
struct Easel<'a> {
    ui: &'a Ui,
    painter: &'a Painter,
    palette: &'a Palette,
    report: &'a ProgramReport,
    finding: Option<&'a Finding>,
}

impl Easel<'_> {
    /// The finding shown, if it concerns this buffer.
    fn finding_in(&self, buffer: BufferId) -> Option<&Finding> {
        self.finding.filter(|finding| finding.bytes.is_some_and(|span| span.buffer == buffer))
    }
}

/// Fills `rect`. The arrows of whatever lies under `hover` stand out.
pub fn draw(ui: &Ui, rect: Rect, report: &ProgramReport, hover: Option<Pos2>) -> Vec<Spot> {
    let needed = NATURAL_SIZE.max(vec2(0.0, whole_height(report) * 1.3));
    // Tenths keep the glyph atlas small while a window is resized.
    let zoom = (((rect.size() / needed).min_elem() * 10.0).floor() / 10.0).clamp(1.0, MAX_ZOOM);
    let transform = TSTransform::new(rect.min.to_vec2() * (1.0 - zoom), zoom);
    let small = transform.inverse() * rect;
    let hover = hover.map(|at| transform.inverse() * at);
    let spots = magnify::painting(ui, transform, || draw_plainly(ui, small, report, hover));
    spots.into_iter().map(|spot| Spot { rect: transform * spot.rect, ..spot }).collect()
}

fn draw_plainly(ui: &Ui, rect: Rect, report: &ProgramReport, hover: Option<Pos2>) -> Vec<Spot> {
    let painter = &ui.painter().with_clip_rect(rect.expand(2.0));
    let easel = Easel { ui, painter, palette: palette(ui), report, finding: report.outlined_finding() };
    let frames = variables::frames(report);
    let blocks = blocks::of(report, &frames);

    let left_width = (rect.width() * 0.37).clamp(120.0, 320.0).round();
    let mut left = rect.with_max_x(rect.min.x + left_width);
    let right = rect.with_min_x(left.max.x + (rect.width() * 0.09).clamp(24.0, 120.0).round());
    if let Some(height) = pending::height(report, rect.height() * 0.36) {
        pending::draw(&easel, left.with_min_y(left.max.y - height));
        left.max.y -= height + GAP;
    }
    let mut spots = Vec::new();
    let rows = frames::draw(&easel, left, frames, &mut spots);
    let placed = zones::draw(&easel, right, blocks, &mut spots);
    arrows::draw(&easel, &rows, &placed, hover);
    spots
}

/// The least height at which nothing is left out.
pub fn whole_height(report: &ProgramReport) -> f32 {
    let frames = variables::frames(report);
    let queue = pending::height(report, f32::INFINITY).map_or(0.0, |height| height + GAP);
    zones::whole_height(blocks::of(report, &frames)).max(frames::whole_height(&frames) + queue)
}
