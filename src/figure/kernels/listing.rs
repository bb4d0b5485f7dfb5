//! A kernel's lines, each with what it costs a warp.

use std::ops::RangeInclusive;
use std::sync::Arc;

use egui::{Align2, Galley, Pos2, Rect, Ui, Vec2, pos2, vec2};
use unicode_width::UnicodeWidthStr;

use crate::figure::closeup::{COST_BAR_WIDTH, cost_bar};
use crate::figure::fonts;
use crate::figure::program::syntax;
use crate::figure::theme::palette;
use crate::program::LineCost;
use crate::report::kernels::KernelsReport;

const PANEL_TYPE: f32 = 12.0;
const SLIDE_TYPE: f32 = 15.0;
/// On a slide, the signature and the words beside the bars give way to type of this size.
const LEAST_SLIDE_TYPE: f32 = 13.0;
const SMALLEST_TYPE: f32 = 8.5;
/// The width of a character, in type sizes.
const ADVANCE: f32 = 0.6;
const MARGIN: f32 = 10.0;
const NUMBER_WIDTH: f32 = 24.0;
/// Where the words beside the bars would make a panel's code smaller than this, each bar lies under its words.
const SMALLEST_TYPE_BESIDE_WORDS: f32 = 10.0;
const SHORT_BAR_WIDTH: f32 = 44.0;
/// The least and the most height of a row, in type sizes.
const LEADING: [f32; 2] = [1.3, 1.9];

pub struct Listing {
    lines: Vec<ListedLine>,
    shown_line: u32,
    width: f32,
    bar_width: f32,
    type_size: f32,
    row_height: f32,
}

struct ListedLine {
    number: u32,
    code: Arc<Galley>,
    cost: Option<LineCost>,
}

impl Listing {
    pub fn in_panel(ui: &Ui, report: &KernelsReport, room: Vec2) -> Self {
        Self::fitted(ui, report, texts(report), room, SMALLEST_TYPE_BESIDE_WORDS..=PANEL_TYPE)
    }

    /// For the back of a hall.
    pub fn on_slide(ui: &Ui, report: &KernelsReport, room: Vec2) -> Self {
        let mut texts = texts(report);
        if texts.len() as f32 * LEADING[0] * LEAST_SLIDE_TYPE > room.y {
            keep_only_body(&mut texts);
        }
        Self::fitted(ui, report, texts, room, LEAST_SLIDE_TYPE..=SLIDE_TYPE)
    }

    /// The least width in which a slide's lines are large enough.
    pub fn width_on_slide(report: &KernelsReport) -> f32 {
        gutter(SHORT_BAR_WIDTH) + longest(&texts(report)) * ADVANCE * LEAST_SLIDE_TYPE + 1.0
    }

    /// As large as fits, up to the end of `sizes`. The bars have their words beside them if that leaves type within
    /// `sizes`. Where the room is too low even for small type, only the lines that use memory are kept.
    fn fitted(
        ui: &Ui,
        report: &KernelsReport,
        mut texts: Vec<(u32, String)>,
        room: Vec2,
        sizes: RangeInclusive<f32>,
    ) -> Self {
        let closeup = &report.counts.closeup;
        let cost_of =
            |number: u32| closeup.line_costs.iter().find(|cost| cost.line.number == number).copied();
        let fitting_rows = (room.y / (LEADING[0] * SMALLEST_TYPE)) as usize;
        if texts.len() > fitting_rows {
            texts.retain(|(number, _)| cost_of(*number).is_some());
            texts.truncate(fitting_rows);
        }

        let longest = longest(&texts);
        let code_width = |bar_width: f32| room.x - gutter(bar_width);
        let widest_type = |bar_width: f32| code_width(bar_width) / longest / ADVANCE;
        let has_words = widest_type(COST_BAR_WIDTH) >= *sizes.start();
        let bar_width = if has_words { COST_BAR_WIDTH } else { SHORT_BAR_WIDTH };
        let tallest_row = room.y / texts.len().max(1) as f32;
        let type_size = widest_type(bar_width).min(tallest_row / LEADING[0]);
        let type_size = ((2.0 * type_size).floor() / 2.0).clamp(SMALLEST_TYPE, *sizes.end());

        let line = |(number, text): (u32, String)| {
            let mut job = syntax::highlighted(&text, type_size, None, palette(ui));
            job.wrap = egui::text::TextWrapping::truncate_at_width(code_width(bar_width).max(1.0) + 3.0);
            ListedLine { number, code: ui.painter().layout_job(job), cost: cost_of(number) }
        };
        Self {
            lines: texts.into_iter().map(line).collect(),
            shown_line: closeup.line.number,
            width: room.x,
            bar_width,
            type_size,
            row_height: tallest_row.min(LEADING[1] * type_size),
        }
    }

    /// The least height in which all of a report's lines are comfortable to read.
    pub fn least_height(report: &KernelsReport) -> f32 {
        report.counts.listing.len() as f32 * 14.0
    }

    pub fn height(&self) -> f32 {
        self.lines.len() as f32 * self.row_height
    }

    /// Gives the rows of the lines that use memory.
    pub fn paint(&self, ui: &Ui, corner: Pos2) -> Vec<(u32, Rect)> {
        let painter = ui.painter();
        let palette = palette(ui);
        let mut rows = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let top_left = corner + vec2(0.0, index as f32 * self.row_height);
            let row = Rect::from_min_size(top_left, vec2(self.width, self.row_height));
            if line.number == self.shown_line {
                let is_wasteful = line.cost.is_some_and(|cost| cost.cost.is_wasteful());
                let colour = if is_wasteful { palette.warning } else { palette.accent };
                painter.rect_filled(row, 0, palette.tint(colour, 0.17));
                painter.rect_filled(row.with_max_x(row.min.x + 3.0), 0, colour);
            }
            let bar = Rect::from_min_size(row.min + vec2(MARGIN, 0.0), vec2(self.bar_width, row.height()));
            if let Some(cost) = &line.cost {
                cost_bar(painter, palette, bar, cost);
                rows.push((line.number, row));
            }
            let start = pos2(bar.max.x + NUMBER_WIDTH, row.center().y);
            let font = fonts::mono(self.type_size.min(PANEL_TYPE) - 0.5);
            painter.text(start - vec2(7.0, 0.0), Align2::RIGHT_CENTER, line.number, font, palette.faint);
            painter.galley(start - vec2(0.0, line.code.size().y / 2.0), line.code.clone(), palette.text);
        }
        rows
    }
}

/// The width that is not for code.
fn gutter(bar_width: f32) -> f32 {
    MARGIN + bar_width + NUMBER_WIDTH + 4.0
}

/// Each line with its number.
fn texts(report: &KernelsReport) -> Vec<(u32, String)> {
    report.counts.listing.iter().map(|(number, text)| (*number, with_half_indentation(text))).collect()
}

/// In characters.
fn longest(texts: &[(u32, String)]) -> f32 {
    texts.iter().map(|(_, text)| text.width()).max().unwrap_or(1) as f32
}

/// Leaves out the kernel's signature, with all before it, and its closing brace.
fn keep_only_body(texts: &mut Vec<(u32, String)>) {
    let start = texts.iter().position(|(_, text)| text.starts_with("__global__")).unwrap_or(0);
    if let Some(length) = texts[start..].iter().position(|(_, text)| text.ends_with('{')) {
        texts.drain(..=start + length);
        texts.pop_if(|(_, text)| text == "}");
    }
}

fn with_half_indentation(line: &str) -> String {
    let code = line.trim_start_matches(' ');
    line[(line.len() - code.len()) / 2..].to_owned()
}
