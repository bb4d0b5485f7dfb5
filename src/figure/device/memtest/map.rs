//! The tested memory as rows of cells. Each grows fuller with every sweep, and turns red with a wrong word.

use std::ops::Range;

use egui::{Align2, Color32, Rect, Ui, Vec2, pos2, vec2};

use crate::figure::device::wording::{Lettering, titled_card};
use crate::figure::hover::{Hover, Spot, Spots};
use crate::figure::paint::{self, Swatch};
use crate::figure::theme::{Palette, palette};
use crate::figure::{canvas, fonts};
use crate::labs::memtest::{Position, Results, SWEEPS};
use crate::memory::size;
use crate::report::device::MemtestReport;

const MOST_CELLS: u64 = 2048;
/// Before a test, the map is this many empty cells.
const BLANK_CELLS: u64 = 1024;
const LEAST_CELL_AREA: f32 = 70.0;
const GUTTER: f32 = 58.0;

/// Cells in rows of a power of two, so that every row starts at a round offset.
struct Grid {
    rect: Rect,
    cells: u64,
    columns: u64,
    cell_bytes: u64,
    /// How many of the result's cells each of these stands for.
    merged: u64,
    step: Vec2,
}

impl Grid {
    fn new(rect: Rect, results: &Results) -> Self {
        let finest = results.cell_bytes.max(1);
        let all =
            if results.bytes == 0 { BLANK_CELLS } else { results.bytes.div_ceil(finest).min(MOST_CELLS) };
        let merged =
            ((all as f32 * LEAST_CELL_AREA / rect.area()).ceil() as u64).clamp(1, all).next_power_of_two();
        let cells = all.div_ceil(merged);
        let square_columns = (cells as f32 * rect.aspect_ratio()).sqrt();
        let columns = 1 << square_columns.log2().round().clamp(0.0, 8.0) as u32;
        let step = rect.size() / vec2(columns as f32, cells.div_ceil(columns) as f32);
        Self { rect, cells, columns, cell_bytes: finest.saturating_mul(merged), merged, step }
    }

    fn place(&self, cell: u64) -> Rect {
        let corner =
            self.rect.min + self.step * vec2((cell % self.columns) as f32, (cell / self.columns) as f32);
        Rect::from_min_size(corner, self.step).shrink((0.08 * self.step.min_elem()).clamp(0.5, 1.5))
    }

    fn cell_at(&self, offset: u64) -> u64 {
        (offset / self.cell_bytes).min(self.cells - 1)
    }

    fn offsets(&self, cell: u64) -> Range<u64> {
        cell.saturating_mul(self.cell_bytes)..(cell + 1).saturating_mul(self.cell_bytes)
    }

    fn is_wrong(&self, cell: u64, results: &Results) -> bool {
        let first = (cell * self.merged) as u32;
        results.wrong_cells.range(first..first + self.merged as u32).next().is_some()
    }
}

/// How many of a round's sweeps have passed over these offsets.
fn sweeps_over(offsets: &Range<u64>, position: Option<Position>, all_bytes: u64) -> usize {
    let Some((sweep, position)) = position.and_then(|it| Some((SWEEPS.get(it.sweep)?, it))) else {
        return SWEEPS.len();
    };
    let is_passed = if sweep.is_descending {
        offsets.start >= all_bytes.saturating_sub(position.bytes)
    } else {
        offsets.end.min(all_bytes) <= position.bytes
    };
    position.sweep + usize::from(is_passed && position.bytes > 0)
}

fn shade(palette: &Palette, sweeps: usize) -> Color32 {
    if sweeps == 0 {
        return palette.untouched;
    }
    let share = sweeps as f32 / SWEEPS.len() as f32;
    palette.untouched.lerp_to_gamma(palette.device, 0.3 + 0.48 * share)
}

/// Gives the map's area, and where each listed wrong word lies in it.
pub fn draw(ui: &Ui, rect: Rect, report: &MemtestReport) -> Option<(Rect, Vec<Rect>)> {
    let results = &report.results;
    let palette = palette(ui);
    let mut inside = titled_card(ui, rect, &["The card's memory"], &[]);
    let mut entries = vec![(Swatch::Solid(shade(palette, SWEEPS.len())), "Every pattern right")];
    let position = report.position();
    if position.is_some() {
        entries.push((Swatch::Shades([0, 3, 7, 11].map(|sweeps| shade(palette, sweeps))), "On the way"));
    }
    if results.wrong_words > 0 {
        entries.push((Swatch::Solid(palette.mistake), "Wrong word"));
    }
    inside.max.y -= paint::legend_height(ui, inside.width(), &entries);
    paint::legend(ui, inside.translate(vec2(0.0, inside.height() + 5.0)), &entries);
    if results.bytes > 0 && inside.height() >= 170.0 {
        inside.min.y = whole_card(ui, inside, results) + 10.0;
    }
    let area = inside.with_min_x(inside.min.x + if results.bytes > 0 { GUTTER } else { 0.0 });
    if area.width() < 40.0 || area.height() < 30.0 {
        return None;
    }
    let grid = Grid::new(area, results);
    let sweeps = |cell| sweeps_over(&grid.offsets(cell), position, results.bytes);
    for cell in 0..grid.cells {
        let colour = match position {
            _ if grid.is_wrong(cell, results) => palette.mistake,
            // What the sweep has yet to reach is dimmed, so that it is seen to move.
            Some(it) if it.sweep == sweeps(cell) => {
                palette.untouched.lerp_to_gamma(shade(palette, it.sweep), 0.5)
            }
            _ => shade(palette, sweeps(cell)),
        };
        ui.painter().rect_filled(grid.place(cell), 1, colour);
    }
    if results.bytes == 0 {
        paint::stamp(ui, area, "Not tested yet", palette.muted);
        return None;
    }
    rulers(ui, rect, &grid);
    if let Some(position) = position {
        front(ui, &grid, position, results.bytes);
    }
    let words: Vec<_> = results.words.iter().map(|word| grid.place(grid.cell_at(word.offset))).collect();
    point_out(ui, &grid, report, &words);

    let spots: Vec<_> = (0..grid.cells)
        .map(|cell| Spot { row: (cell / grid.columns) as usize, rect: grid.place(cell) })
        .collect();
    Spots { name: "Map of the tested memory", area, reach: 2.0, spots: &spots }.explore(ui, |index| {
        let offsets = grid.offsets(index as u64);
        let listed = results.words.iter().filter(|word| offsets.contains(&word.offset));
        let mut lines: Vec<_> =
            listed.map(|word| format!("Wrong at {:#x}, in {}.", word.offset, word.bits_text())).collect();
        if lines.is_empty() && grid.is_wrong(index as u64, results) {
            lines.push("It holds wrong words besides those that are listed.".to_owned());
        } else if lines.is_empty() {
            lines.push(format!("Right in {} of {} sweeps.", sweeps(index as u64), SWEEPS.len()));
        }
        let range = format!("{:#x} to {:#x}", offsets.start, offsets.end.min(results.bytes));
        Hover::plain(format!("{} of memory", size::bytes(grid.cell_bytes)), range, lines)
    });
    Some((area, words))
}

/// A bar for all of the card, with the part that the map shows. Gives its lower edge.
fn whole_card(ui: &Ui, room: Rect, results: &Results) -> f32 {
    let palette = palette(ui);
    let bar = Rect::from_min_max(room.min + vec2(GUTTER, 0.0), pos2(room.max.x, room.min.y + 10.0));
    Swatch::Hatched { fill: palette.raised, lines: palette.hatch }.paint(ui.painter(), bar, 2);
    let share = (results.bytes as f32 / results.total_bytes.max(1) as f32).min(1.0);
    ui.painter().rect_filled(bar.with_max_x(bar.min.x + (share * bar.width()).max(2.0)), 2, palette.device);
    let line =
        |colour, max_width| Lettering { painter: ui.painter(), font: fonts::text(11.5), colour, max_width };
    line(palette.faint, GUTTER - 6.0).write(
        bar.left_center() - vec2(6.0, 0.0),
        Align2::RIGHT_CENTER,
        &["All of it"],
    );
    let below = vec2(0.0, 3.0);
    let tested = size::bytes(results.bytes);
    let taken = line(palette.device, bar.width() / 2.0).write(
        bar.left_bottom() + below,
        Align2::LEFT_TOP,
        &[format!("{tested}, mapped below"), tested],
    );
    let rest = size::bytes(results.total_bytes.saturating_sub(results.bytes));
    line(palette.faint, bar.max.x - taken.max.x - 8.0).write(
        bar.right_bottom() + below,
        Align2::RIGHT_TOP,
        &[format!("{rest} not tested")],
    );
    bar.max.y + 14.0
}

/// The size of a cell in the card's corner, and offsets beside the rows.
fn rulers(ui: &Ui, card: Rect, grid: &Grid) {
    let line =
        |font, max_width| Lettering { painter: ui.painter(), font, colour: palette(ui).faint, max_width };
    let size = size::bytes(grid.cell_bytes);
    line(fonts::text(11.5), card.width() - 160.0).write(
        card.right_top() + vec2(-14.0, 13.0),
        Align2::RIGHT_TOP,
        &[format!("A cell is {size}"), String::new()],
    );
    let every = ((22.0 / grid.step.y).ceil() as u64).clamp(1, MOST_CELLS).next_power_of_two();
    for cell in (0..grid.cells).step_by((every * grid.columns) as usize) {
        let at = grid.place(cell).left_center() - vec2(7.0, 0.0);
        line(fonts::mono(10.5), GUTTER - 4.0).write(
            at,
            Align2::RIGHT_CENTER,
            &[size::bytes(grid.offsets(cell).start)],
        );
    }
}

/// Marks the cell that the sweep has reached.
fn front(ui: &Ui, grid: &Grid, position: Position, all_bytes: u64) {
    let Some(sweep) = SWEEPS.get(position.sweep) else { return };
    let offset = if sweep.is_descending { all_bytes.saturating_sub(position.bytes) } else { position.bytes };
    ui.painter().rect_filled(grid.place(grid.cell_at(offset)), 1, palette(ui).text);
}

/// Rings each listed word, and joins the open one to the word that disturbs it.
fn point_out(ui: &Ui, grid: &Grid, report: &MemtestReport, words: &[Rect]) {
    let palette = palette(ui);
    let painter = ui.painter();
    let radius = 0.75 * grid.step.max_elem().max(9.0) + 2.0;
    let Some(open) = report.open_word() else { return };
    let place = grid.place(grid.cell_at(open.offset));
    if let Some(other) = open.other_offset.map(|offset| grid.place(grid.cell_at(offset))) {
        painter.line_segment([other.center(), place.center()], (4.0, palette.card));
        painter.line_segment([other.center(), place.center()], (1.5, palette.text));
        canvas::outline(painter, other, palette.text, palette);
    }
    // Among many wrong cells, rings would only hide them.
    let ringed = words.iter().filter(|_| report.results.wrong_cells.len() <= words.len());
    for (rect, colour) in ringed.map(|&rect| (rect, palette.mistake)).chain([(place, palette.text)]) {
        painter.circle_stroke(rect.center(), radius - 1.0, (4.0, palette.card));
        painter.circle_stroke(rect.center(), radius, (2.0, colour));
        painter.rect_filled(rect, 1, palette.mistake);
    }
}
