//! The source lines that matter, for a picture that stands alone; and how any marked line looks.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::epaint::text::ByteRangeExt;
use egui::text::LayoutJob;
use egui::{Align2, Color32, Galley, Painter, Pos2, Rect, Shape, Stroke, TextFormat, Ui, pos2, vec2};

use super::{CureIs, syntax};
use crate::figure::closeup::{COST_BAR_WIDTH, cost_bar};
use crate::figure::theme::{CARD_RADIUS, Palette, palette};
use crate::figure::{fonts, paint};
use crate::program::SourceLine;
use crate::report::program::{Annotation, LineMark, Meaning, ProgramReport};
use crate::report::text;

const GUTTER: f32 = 46.0;
/// A cost bar begins after a line's sign.
pub const SIGN_WIDTH: f32 = 19.0;
const SHORT_BAR_WIDTH: f32 = 50.0;
/// Marks lines that are left out.
const BREAK_HEIGHT: f32 = 7.0;
const FILE_NAME_HEIGHT: f32 = 19.0;
/// A line is wrapped, and cut only past this many rows.
const MOST_ROWS: usize = 6;
const LONGEST_LINE_CHARS: usize = 400;

pub fn mark_colour(palette: &Palette, meaning: Meaning) -> Color32 {
    match meaning {
        Meaning::Problem | Meaning::Mistake => palette.mistake,
        Meaning::Related | Meaning::Unchecked => palette.warning,
        Meaning::Fix => palette.good,
        Meaning::Chosen | Meaning::Redefined => palette.accent,
        Meaning::Remark => palette.faint,
    }
}

/// What lies behind a line: a band, and a sign at its left end that tells the same without colour.
pub fn line_backdrop(
    palette: &Palette,
    band: Rect,
    sign_y: f32,
    meaning: Option<Meaning>,
    is_next: bool,
) -> Shape {
    let mut shapes = Vec::new();
    let banded =
        meaning.filter(|&meaning| meaning <= Meaning::Fix).map(|meaning| mark_colour(palette, meaning));
    if let Some(colour) = banded.or(is_next.then_some(palette.accent)) {
        shapes.push(Shape::rect_filled(band, 0, palette.tint(colour, 0.17)));
    }
    let at = pos2(band.min.x + 10.0, sign_y);
    let stroke = Stroke::new(1.6, meaning.map_or(palette.faint, |meaning| mark_colour(palette, meaning)));
    let bar = |x: f32, y: f32| Shape::line_segment([at - vec2(x, y), at + vec2(x, y)], stroke);
    match meaning {
        _ if is_next => {
            let corners = [vec2(-4.0, -5.0), vec2(5.0, 0.0), vec2(-4.0, 5.0)].map(|corner| at + corner);
            shapes.push(Shape::convex_polygon(corners.to_vec(), palette.accent, Stroke::NONE));
        }
        Some(Meaning::Problem | Meaning::Mistake) => shapes.extend([bar(3.5, 3.5), bar(3.5, -3.5)]),
        Some(Meaning::Fix) => shapes.extend([bar(4.0, 0.0), bar(0.0, 4.0)]),
        Some(Meaning::Related | Meaning::Chosen) => shapes.push(Shape::circle_filled(at, 3.2, stroke.color)),
        Some(Meaning::Unchecked) => shapes.push(Shape::circle_stroke(at, 3.4, stroke)),
        Some(Meaning::Remark) => shapes.push(Shape::circle_stroke(at, 2.8, (1.2, stroke.color))),
        Some(Meaning::Redefined) | None => {}
    }
    Shape::Vec(shapes)
}

/// What cost bars add to the gutter of a listing this wide.
pub fn cost_width(listing_width: f32) -> f32 {
    if listing_width >= 520.0 { COST_BAR_WIDTH } else { SHORT_BAR_WIDTH }
}

/// Says, after a size, what it stands for in this run.
pub fn redefinition(painter: &Painter, palette: &Palette, at: Pos2, mark: &LineMark, size: f32) {
    if mark.meaning == Meaning::Redefined {
        let words = format!("← {}", mark.words);
        painter.text(at + vec2(10.0, 0.0), Align2::LEFT_CENTER, words, fonts::mono(size), palette.accent);
    }
}

/// The height of the row that an [`Annotation`] takes under text of this size.
pub fn annotation_height(size: f32) -> f32 {
    (size * 1.5).round()
}

/// Fills `row`, with the words from `left` on where they fit. A cure looks like a line that is to be added.
pub fn annotate(
    painter: &Painter,
    palette: &Palette,
    row: Rect,
    left: f32,
    annotation: &Annotation,
    size: f32,
) {
    let colour = mark_colour(palette, annotation.meaning);
    let is_cure = annotation.meaning == Meaning::Fix;
    if is_cure {
        painter.add(line_backdrop(palette, row, row.center().y, Some(Meaning::Fix), false));
    } else {
        painter.rect_filled(row, 0, palette.tint(colour, 0.17));
    }
    let words = format!("{}{}", if is_cure { "" } else { "↑ " }, annotation.words);
    let mut job = paint::prose(&words, &fonts::text(size), colour, row.width() - GUTTER - 6.0);
    job.wrap.max_rows = 1;
    job.wrap.break_anywhere = true;
    let galley = painter.layout_job(job);
    let left = left.min(row.max.x - 6.0 - galley.size().x);
    painter.galley(pos2(left, row.center().y - galley.size().y / 2.0), galley, colour);
}

/// How far into a row its text begins.
pub fn indentation(row: &egui::epaint::text::PlacedRow) -> f32 {
    row.glyphs.iter().find(|glyph| !glyph.chr.is_whitespace()).map_or(0.0, |glyph| glyph.pos.x)
}

pub fn draw(ui: &Ui, rect: Rect, report: &ProgramReport, cure: CureIs) {
    let painter = &ui.painter().with_clip_rect(rect);
    let palette = palette(ui);
    painter.rect_filled(rect, CARD_RADIUS, palette.card);
    let size = type_size(rect, report);
    let marks = report.line_marks();
    let mut annotations = report.annotations();
    annotations.retain(|annotation| annotation.meaning != Meaning::Fix || cure == CureIs::Shown);
    let taken = vec2(GUTTER + 6.0, 12.0 + output(ui, rect, size, report));
    let mut lines = choose(ui, rect.size() - taken, size, report, &marks, &annotations);
    let costs = report.line_costs();
    let has_costs = costs.iter().any(|cost| lines.contains_key(&cost.line));
    let bars_width = if has_costs { cost_width(rect.width()) } else { 0.0 };
    if has_costs {
        lines = choose(ui, rect.size() - taken - vec2(bars_width, 0.0), size, report, &marks, &annotations);
    }
    let gutter = GUTTER + bars_width;
    let mut y = rect.min.y + 8.0;
    let mut previous: Option<SourceLine> = None;
    for (&line, galley) in &lines {
        let file_name = report.run.file_names.get(line.file as usize);
        if let Some(name) = file_name.filter(|_| previous.is_none_or(|previous| previous.file != line.file)) {
            let at = pos2(rect.min.x + 10.0, y + FILE_NAME_HEIGHT / 2.0);
            let name = text::one_line(name);
            paint::label(
                painter,
                at,
                Align2::LEFT_CENTER,
                &name,
                fonts::strong(11.0),
                palette.muted,
                rect.width() - 20.0,
            );
            y += FILE_NAME_HEIGHT;
        } else if previous.is_some_and(|previous| previous.number + 1 < line.number) {
            let ends = [gutter - 22.0, gutter - 6.0].map(|x| pos2(rect.min.x + x, y + BREAK_HEIGHT / 2.0));
            painter.extend(Shape::dotted_line(&ends, palette.faint, 5.0, 0.9));
            y += BREAK_HEIGHT;
        }
        previous = Some(line);
        let mark = marks.iter().find(|mark| mark.line == line);
        let band = Rect::from_x_y_ranges(rect.x_range(), y - 1.0..=y + galley.size().y + 1.0);
        let middle = y + galley.rows.first().map_or(size, |row| row.size.y) / 2.0;
        let is_next = next_line(report) == Some(line);
        painter.add(line_backdrop(palette, band, middle, mark.map(|mark| mark.meaning), is_next));
        if let Some(cost) = costs.iter().find(|cost| has_costs && cost.line == line) {
            let bar =
                Rect::from_min_size(pos2(rect.min.x + SIGN_WIDTH, middle - 6.0), vec2(bars_width, 12.0));
            cost_bar(painter, palette, bar, cost);
        }
        let at = pos2(rect.min.x + gutter - 8.0, middle);
        painter.text(at, Align2::RIGHT_CENTER, line.number, fonts::mono(size - 0.5), palette.faint);
        painter.galley(pos2(rect.min.x + gutter, y), galley.clone(), palette.text);
        if let Some(mark) = mark {
            redefinition(painter, palette, pos2(rect.min.x + gutter + galley.size().x, middle), mark, size);
        }
        y += height_of(galley);
        for annotation in annotations.iter().filter(|annotation| annotation.line == line) {
            let row = Rect::from_x_y_ranges(rect.x_range(), y - 1.0..=y - 1.0 + annotation_height(size));
            let model = lines.get(&annotation.indented_as).unwrap_or(galley);
            let left = rect.min.x + gutter + model.rows.first().map_or(0.0, indentation);
            annotate(painter, palette, row, left, annotation, size);
            y += row.height();
        }
    }
    if lines.is_empty() {
        let font = fonts::text(12.0);
        let width = rect.width();
        paint::label(painter, rect.center(), Align2::CENTER_CENTER, "No source", font, palette.faint, width);
    }
}

/// An exercise is there to be read, so it gets the largest type in which all its lines fit unbroken.
fn type_size(rect: Rect, report: &ProgramReport) -> f32 {
    let usual = ((rect.width() / 20.0).floor() / 2.0).clamp(10.0, 12.0);
    if report.shown_task().is_none() {
        return usual;
    }
    let lines = || report.source.text.lines();
    let fits = |size: &f32| {
        let columns = ((rect.width() - GUTTER - 6.0) / (0.6 * size)) as usize;
        let height = (lines().count() + 3) as f32 * (1.32 * size + 2.0);
        height <= rect.height() && lines().all(|line| rows_needed(line, columns) == 1)
    };
    [15.0, 14.0, 13.0, 12.0, 11.0, 10.0].into_iter().find(fits).unwrap_or(10.0)
}

/// On a slide about a finding, the line after it would only distract.
fn next_line(report: &ProgramReport) -> Option<SourceLine> {
    let is_about_finding =
        report.finding.is_some() && report.moment.at == report.run.telling_position(report.finding);
    report.next_line().filter(|_| !is_about_finding)
}

/// Paints the last lines of the program's output along the bottom of `rect`, and gives their height.
fn output(ui: &Ui, rect: Rect, size: f32, report: &ProgramReport) -> f32 {
    let painter = ui.painter();
    let palette = palette(ui);
    let line_height = size + 5.0;
    let lines: Vec<_> = report.shown_output().lines().rev().take(2).collect();
    if lines.is_empty() || rect.height() < 180.0 {
        return 0.0;
    }
    let top = rect.max.y - lines.len() as f32 * line_height - 10.0;
    painter.hline(rect.x_range(), top, (1.0, palette.line));
    let at = |x: f32, row: usize| pos2(rect.min.x + x, top + 5.0 + (row as f32 + 0.5) * line_height);
    painter.text(at(GUTTER - 8.0, 0), Align2::RIGHT_CENTER, "prints", fonts::text(10.0), palette.faint);
    for (row, line) in lines.into_iter().rev().enumerate() {
        let line = text::one_line(&line.chars().take(LONGEST_LINE_CHARS).collect::<String>());
        paint::label(
            painter,
            at(GUTTER, row),
            Align2::LEFT_CENTER,
            &line,
            fonts::mono(size),
            palette.muted,
            rect.width() - GUTTER - 6.0,
        );
    }
    rect.max.y - top
}

fn height_of(galley: &Galley) -> f32 {
    galley.size().y.min(galley.rows.len() as f32 * 20.0) + 2.0
}

/// The marked lines, then those nearest to them, until `room` is full.
fn choose(
    ui: &Ui,
    room: egui::Vec2,
    size: f32,
    report: &ProgramReport,
    marks: &[LineMark],
    annotations: &[Annotation],
) -> BTreeMap<SourceLine, Arc<Galley>> {
    // The lines around a race tell more than its launch.
    let weakest = if annotations.is_empty() && report.closeup.is_none() {
        Meaning::Redefined
    } else {
        Meaning::Mistake
    };
    let mut marks: Vec<_> = marks.iter().filter(|mark| mark.meaning <= weakest).take(64).collect();
    marks.sort_by_key(|mark| mark.meaning);
    let chosen = report.closeup.as_ref().map(|shown| shown.closeup.line);
    let finding = chosen.or_else(|| report.shown_finding().map(|finding| finding.line));
    let annotated = annotations.iter().map(|annotation| annotation.line);
    let centres: Vec<_> = finding
        .into_iter()
        .chain(annotated.clone())
        .chain(next_line(report))
        .chain(marks.iter().map(|mark| mark.line))
        .collect();
    let lines_of = |(file, text)| {
        (1..).zip(str::lines(text)).map(move |(number, text)| (SourceLine { file, number }, text))
    };
    let mut lines: Vec<_> = (0..).zip(report.texts()).flat_map(lines_of).collect();
    let urgency = |line: SourceLine| {
        let in_its_file = centres.iter().enumerate().filter(|(_, centre)| centre.file == line.file);
        let distances = in_its_file.map(|(rank, centre)| (centre.number.abs_diff(line.number), rank));
        distances.min().unwrap_or((u32::MAX, 0))
    };
    lines.sort_by_cached_key(|&(line, text)| (text.starts_with("#include"), urgency(line)));
    lines.retain(|(line, _)| {
        centres.iter().any(|centre| centre.file == line.file) || centres.is_empty() && line.file == 0
    });

    let mut chosen: BTreeMap<SourceLine, Arc<Galley>> = BTreeMap::new();
    let mut height = -BREAK_HEIGHT;
    for &(line, text) in &lines {
        let galley = set_line(ui, text, size, room.x, MOST_ROWS);
        let beside = [line.number - 1, line.number + 1].map(|number| SourceLine { number, ..line });
        let neighbours = beside.iter().filter(|other| chosen.contains_key(*other)).count();
        height += height_of(&galley) + BREAK_HEIGHT * (1.0 - neighbours as f32);
        height += annotated.clone().filter(|&own| own == line).count() as f32 * annotation_height(size);
        if !report.run.file_names.is_empty() && chosen.keys().all(|other| other.file != line.file) {
            height += FILE_NAME_HEIGHT;
        }
        if height > room.y {
            break;
        }
        chosen.insert(line, galley);
    }
    chosen
}

/// A line's indentation and its code. Halving the indentation buys the width that slides lack.
fn indented(text: &str) -> (usize, String) {
    let code = text.trim_start();
    let indent: usize = text[..text.len() - code.len()].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
    (indent.div_ceil(2).min(8), code.trim_end().chars().take(LONGEST_LINE_CHARS).collect())
}

/// The rows that [`set_line`] gives a line, in a width of so many characters.
pub fn rows_needed(text: &str, columns: usize) -> usize {
    let (indent, code) = indented(text);
    let mut rest = code[row_end(&code, columns.saturating_sub(indent))..].trim_start();
    let mut rows = 1;
    while !rest.is_empty() {
        rest = rest[row_end(rest, columns.saturating_sub(indent + 2))..].trim_start();
        rows += 1;
    }
    rows
}

/// A line in colours, wrapped where code is best broken.
pub fn set_line(ui: &Ui, text: &str, size: f32, width: f32, max_rows: usize) -> Arc<Galley> {
    let (indent, code) = indented(text);
    let columns = (width / paint::text_width(ui.painter(), "0", fonts::mono(size))) as usize;
    let coloured = syntax::highlighted(&code, size, None, palette(ui));
    let plain = TextFormat::simple(fonts::mono(size), palette(ui).text);
    let mut job = LayoutJob::default();
    job.append(&" ".repeat(indent), 0.0, plain.clone());
    let mut start = 0;
    for row in 1..=max_rows {
        let free = columns.saturating_sub(if row == 1 { indent } else { indent + 2 });
        let end = if row == max_rows { code.len() } else { start + row_end(&code[start..], free) };
        for section in &coloured.sections {
            let bytes = section.byte_range.as_usize();
            let part = bytes.start.max(start)..bytes.end.min(end);
            if !part.is_empty() {
                job.append(&code[part], 0.0, section.format.clone());
            }
        }
        start = code.len() - code[end..].trim_start().len();
        if start == code.len() {
            break;
        }
        job.append(&format!("\n{}", " ".repeat(indent + 2)), 0.0, plain.clone());
    }
    job.wrap.max_width = width.max(1.0);
    job.wrap.max_rows = max_rows;
    job.wrap.break_anywhere = true;
    ui.painter().layout_job(job)
}

/// The bytes of `code` that go in a row of so many characters. It ends after a space if it can, or else an operator.
fn row_end(code: &str, columns: usize) -> usize {
    let Some((full, _)) = code.char_indices().nth(columns.max(1)) else { return code.len() };
    let after = |signs: &str| {
        code[..full].rfind(|c| signs.contains(c)).map(|at| at + 1).filter(|&end| 2 * end > full)
    };
    after(" ;").or_else(|| after(",=+*/?:&|([")).unwrap_or(full)
}
