//! An example's picture: the kernel's lines, one warp at one of them, and the variants side by side.

mod listing;
mod sweep;
mod variants;

pub use listing::Listing;

use egui::{Rect, Ui, Vec2, pos2, vec2};

use super::theme::{GAP, palette};
use super::{Figure, closeup, fonts, paint};
use crate::program::Space;
use crate::report::kernels::KernelsReport;

/// In less width than this, the kernel's lines are left out.
const LEAST_WIDTH_FOR_LISTING: f32 = 640.0;
/// In less room than this, the variants have no chart beside them.
const LEAST_ROOM_FOR_CHART: Vec2 = vec2(860.0, 600.0);
/// A global array up to this size is a few rows of cells, and leaves the chart more height.
const SMALL_ARRAY_BYTES: u64 = 1024;

/// Where things were drawn that a window may want to make clickable.
#[derive(Default)]
pub struct Drawn {
    pub clicked_lane: Option<u32>,
    /// The lines that use memory, by their numbers.
    pub lines: Vec<(u32, Rect)>,
    /// In the order of the report's rows.
    pub variants: Vec<Rect>,
}

impl Figure for KernelsReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        with_listing(ui, room, self);
    }
}

/// The whole figure.
pub fn with_listing(ui: &mut Ui, room: Rect, report: &KernelsReport) -> Drawn {
    if room.width() < LEAST_WIDTH_FOR_LISTING {
        return without_listing(ui, room, report);
    }
    let share = (Listing::width_on_slide(report) + GAP / 2.0) / room.width();
    let (left, right) = paint::beside(room, share.clamp(0.4, 0.5));
    let (tallest, _) = split_off_variants(ui, left, report);
    let (lines, bottom) = source_card(ui, tallest, report);
    let mut table = left.with_min_y((bottom + GAP).min(left.max.y));
    let under_table = table.min.y + variants::height(ui, left.size(), report);
    if report.has_sweep() && left.max.y - under_table - GAP >= sweep::LEAST_HEIGHT {
        sweep::draw(ui, left.with_min_y(under_table + GAP), report);
        table.max.y = under_table;
    }
    Drawn { lines, clicked_lane: warp(ui, right, report), variants: variants::draw(ui, table, report) }
}

/// The kernel's lines and, if there is room, its idea. Gives the lines' rows, and where the card ends.
fn source_card(ui: &Ui, room: Rect, report: &KernelsReport) -> (Vec<(u32, Rect)>, f32) {
    let palette = palette(ui);
    let variant = report.settings.variant();
    let top = room.min.y + 32.0;
    let listing = Listing::on_slide(ui, report, vec2(room.width(), room.max.y - 6.0 - top));
    let under_lines = top + listing.height() + 6.0;
    let idea = paint::lay_out(
        ui.painter(),
        paint::prose(variant.idea, &fonts::text(12.0), palette.muted, room.width() - 28.0),
    );
    let under_idea = under_lines + idea.size().y + 12.0;
    let has_idea = under_idea <= room.max.y;
    let bottom = if has_idea { under_idea } else { room.max.y };

    let title = format!("{} · {}", report.settings.example().title, variant.label);
    let inside = paint::card(ui, room.with_max_y(bottom), &title, palette.faint);
    if has_idea {
        ui.painter().galley(pos2(inside.min.x, under_lines), idea, palette.muted);
    }
    (listing.paint(ui, pos2(room.min.x, top)), bottom)
}

/// For a window whose panel has the kernel's lines.
pub fn without_listing(ui: &mut Ui, room: Rect, report: &KernelsReport) -> Drawn {
    let has_room = room.width() >= LEAST_ROOM_FOR_CHART.x && room.height() >= LEAST_ROOM_FOR_CHART.y;
    let (top, table) = if report.has_sweep() && has_room {
        let closeup = &report.counts.closeup;
        let is_small = closeup.kind().space() == Space::Global && closeup.array.bytes <= SMALL_ARRAY_BYTES;
        let share = if is_small && report.display.colours.is_none() { 0.54 } else { 0.7 };
        let (top, bottom) = paint::above(room, share);
        let (table, chart) = paint::beside(bottom, 0.54);
        sweep::draw(ui, chart, report);
        (top, table)
    } else {
        split_off_variants(ui, room, report)
    };
    Drawn {
        clicked_lane: warp(ui, top, report),
        lines: Vec::new(),
        variants: variants::draw(ui, table, report),
    }
}

fn split_off_variants(ui: &Ui, room: Rect, report: &KernelsReport) -> (Rect, Rect) {
    let height = variants::height(ui, room.size(), report).min(room.height() * 0.6);
    let (top, table) = room.split_top_bottom_at_y(room.max.y - height);
    (top.with_max_y((top.max.y - GAP).max(top.min.y)), table)
}

fn warp(ui: &Ui, rect: Rect, report: &KernelsReport) -> Option<u32> {
    let focus = report.display.focus;
    let Some(colours) = report.display.colours else {
        return closeup::draw(ui, rect, &report.counts.closeup, focus);
    };
    closeup::maps(ui, rect, &report.counts.closeup, colours, focus);
    None
}
