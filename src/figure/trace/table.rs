//! The table by source line.

use egui::{Align2, Color32, FontId, Rect, Ui, pos2, vec2};
use unicode_width::UnicodeWidthStr;

use super::{Clickable, Target, kind_colour, titled_card};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};
use crate::memory::size::count;
use crate::report::trace::{TraceReport, words};
use crate::trace::{Kind, LineTotals, Trace};

const ROW_HEIGHT: f32 = 22.0;
const SPACING: f32 = 10.0;
const BAR_WIDTH: f32 = 56.0;
const FIGURES: [&str; 4] = ["Count", "Bytes", "GB/s", "Time"];

/// The widths of the columns, with the spacing after each. One with no room has none.
struct Columns {
    place: f32,
    doing: f32,
    source: f32,
    figures: [f32; 4],
    /// It lies before the last figure.
    bar: f32,
}

impl Columns {
    /// `letter` is the width of one.
    fn fitting(trace: &Trace, shown: &[&LineTotals], width: f32, letter: f32) -> Self {
        let widest = |text: &dyn Fn(&LineTotals) -> String| {
            shown.iter().map(|line| text(line).width()).max().unwrap_or(0) as f32 * letter + 1.0 + SPACING
        };
        let mut figures = [0, 1, 2, 3].map(|column| {
            let is_used = shown.iter().any(|line| !words::figures(line)[column].is_empty());
            if is_used { widest(&|line| words::figures(line)[column].clone()).max(44.0) } else { 0.0 }
        });
        let place = widest(&|line| words::line_label(trace, line)).min(width * 0.36);
        let doing = widest(&|line| doing_of(line));
        let mut spare = width - place - figures.iter().sum::<f32>();
        if spare < doing.min(17.0 * letter) {
            spare += std::mem::take(&mut figures[2]);
        }
        if spare < doing.min(15.0 * letter) {
            spare += std::mem::take(&mut figures[1]);
        }
        let for_source = spare - doing.min(18.0 * letter);
        let has_source = for_source > 130.0;
        let has_bar = if has_source { for_source > 320.0 } else { for_source > BAR_WIDTH + SPACING };
        let bar = if has_bar { BAR_WIDTH + SPACING } else { 0.0 };
        spare -= bar;
        let source = if has_source { spare - doing.min((spare * 0.4).max(18.0 * letter)) } else { 0.0 };
        Self { place, doing: spare - source, source, figures, bar }
    }

    fn right_of(&self, row: Rect, figure: usize) -> f32 {
        row.max.x - self.figures[figure + 1..].iter().sum::<f32>() - if figure < 3 { self.bar } else { 0.0 }
    }

    fn write(
        &self,
        ui: &Ui,
        row: Rect,
        font: &FontId,
        texts: [(&str, Color32); 3],
        figures: ([&str; 4], Color32),
    ) {
        let cell = |x: f32, anchor, text: &str, colour, width: f32| {
            if width > 0.0 {
                paint::label(
                    ui.painter(),
                    pos2(x, row.center().y),
                    anchor,
                    text,
                    font.clone(),
                    colour,
                    width - SPACING + 1.0,
                );
            }
        };
        let mut x = row.min.x;
        for ((text, colour), width) in texts.into_iter().zip([self.place, self.doing, self.source]) {
            cell(x, Align2::LEFT_CENTER, text, colour, width);
            x += width;
        }
        for (column, text) in figures.0.into_iter().enumerate() {
            cell(self.right_of(row, column), Align2::RIGHT_CENTER, text, figures.1, self.figures[column]);
        }
    }
}

/// Gives how many rows may be scrolled past.
pub fn draw(
    ui: &Ui,
    rect: Rect,
    report: &TraceReport,
    first_row: usize,
    clickables: &mut Vec<Clickable>,
) -> usize {
    let painter = ui.painter();
    let palette = palette(ui);
    let trace = &*report.trace;
    let all = words::ordered_lines(trace);
    let room_for = ((rect.height() - 56.0) / ROW_HEIGHT).max(0.0) as usize;
    let most_skipped = all.len().saturating_sub(room_for);
    let first_row = first_row.min(most_skipped);
    let shown = &all[first_row..all.len().min(first_row + room_for)];
    let aside = match most_skipped {
        0 => "Calls, then kernels".to_owned(),
        _ => format!("{} to {} of {}", first_row + 1, first_row + shown.len(), count(all.len() as u64)),
    };
    let inside = titled_card(ui, rect, "By source line", &aside);
    let font = fonts::mono(if inside.width() < 560.0 { 10.5 } else { 11.5 });
    let letter = paint::text_width(painter, "0000000000", font.clone()) / 10.0;
    let columns = Columns::fitting(trace, shown, inside.width(), letter);
    let row = |index: usize| {
        Rect::from_min_size(
            inside.min + vec2(0.0, index as f32 * ROW_HEIGHT - 7.0),
            vec2(inside.width(), ROW_HEIGHT),
        )
    };
    let titles = ["Line", "Does", "Source"].map(|title| (title, palette.faint));
    columns.write(ui, row(0), &fonts::text(11.5), titles, (FIGURES, palette.faint));
    painter.hline(inside.x_range(), row(0).max.y - 1.5, (1.0, palette.line));

    let longest_ns = all.iter().map(|line| line.time_ns()).max().unwrap_or(0).max(1);
    for (row, line) in (1..).map(row).zip(shown) {
        let site = &trace.sites[line.site];
        let colour = kind_colour(palette, line.kind);
        if Some(line.site) == report.marked_site() {
            painter.rect_filled(row.expand2(vec2(7.0, -0.5)), 5, palette.tint(palette.accent, 0.14));
        }
        let place = words::line_label(trace, line);
        let doing = doing_of(line);
        let figures = words::figures(line);
        let short_place = keeping_line(&place, ((columns.place - SPACING) / letter) as usize);
        let texts = [(short_place.as_str(), palette.accent), (&doing, colour), (&site.text, palette.muted)];
        columns.write(ui, row, &font, texts, (figures.each_ref().map(String::as_str), palette.text));
        if columns.bar > 0.0 {
            let full = Rect::from_min_size(
                pos2(columns.right_of(row, 2) + SPACING, row.center().y - 4.5),
                vec2(BAR_WIDTH, 9.0),
            );
            let length = (BAR_WIDTH * line.time_ns() as f32 / longest_ns as f32).max(1.5);
            painter.rect_filled(full, 2, palette.raised);
            painter.rect_filled(full.with_max_x(full.min.x + length), 2, colour);
        }
        clickables.push(Clickable {
            rect: row,
            name: spoken(line, &place, &site.text, &figures),
            target: Target::Site(line.site),
        });
    }
    most_skipped
}

/// `train_mo…:17`. Where a place is too long, its file's name gives way and not its line.
fn keeping_line(place: &str, most_letters: usize) -> String {
    let Some((file, line)) = place.rsplit_once(':').filter(|_| place.width() > most_letters) else {
        return place.to_owned();
    };
    let mut start: String = file.chars().take(most_letters).collect();
    while start.width() + line.width() + 2 > most_letters && start.pop().is_some() {}
    format!("{start}…:{line}")
}

/// A failure's status matters more than its call, which the source shows.
fn doing_of(line: &LineTotals) -> String {
    match line.name.split_once(": ").filter(|_| line.kind == Kind::Failure) {
        Some((_, status)) => {
            format!("fails: {}", status.trim_start_matches("cudaError").trim_start_matches("CUDA_ERROR_"))
        }
        None => words::doing(line.kind, &line.name),
    }
}

fn spoken(line: &LineTotals, place: &str, source: &str, [count, _, _, time]: &[String; 4]) -> String {
    let whose = if line.card_ns > 0 { "on the card" } else { "on the host" };
    format!("{} × {count}, {time} {whose}\n{place}  {source}", line.name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_place_keeps_its_line() {
        assert_eq!(super::keeping_line("train_model.py:17", 12), "train_mo…:17");
        assert_eq!(super::keeping_line("train.py:17", 11), "train.py:17");
    }
}
