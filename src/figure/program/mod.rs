//! A moment of a program: its source lines, and its memory as a diagram or as bytes.

mod byte_key;
pub mod bytes;
pub mod coverage;
pub mod diagram;
pub mod lanes;
pub mod listing;
mod magnify;
mod place;
pub mod syntax;
pub mod task;

use std::sync::Arc;

use egui::{Color32, Galley, Rect, Ui, vec2};

use super::theme::{CARD_RADIUS, Palette, palette};
use super::{Figure, fonts, paint};
use crate::memory::HostFlags;
use crate::program::{Buffer, Finding, Home, Run, Severity};
use crate::report::program::{ProgramReport, ShownCloseup};
use place::Place;

const GAP: f32 = 10.0;

/// Whether a picture tells how to mend its mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CureIs {
    Shown,
    Withheld,
}

impl CureIs {
    /// In a talk, the class works out a lesson's cure before Fix is pressed.
    pub fn in_window(report: &ProgramReport, is_presenting: bool) -> Self {
        let awaits_fix = report.lesson.as_ref().is_some_and(|lesson| !lesson.is_fixed);
        if is_presenting && awaits_fix { Self::Withheld } else { Self::Shown }
    }
}

impl Figure for ProgramReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        let mut memory = surround(ui, room, self, CureIs::Shown);
        if let Some(shown) = &self.closeup {
            closeup(ui, memory, shown);
            return;
        }
        if let Some(shown) = self.shown_task() {
            return task::draw(ui, memory, shown, &self.run);
        }
        lanes::draw(ui, &mut memory, self, CureIs::Shown);
        if bytes::draw(ui, memory, self, None).is_none() {
            diagram::draw(ui, memory, self, None);
        }
    }
}

/// The lanes or the buffers. Gives the lane that was clicked.
pub fn closeup(ui: &Ui, rect: Rect, shown: &ShownCloseup) -> Option<u32> {
    if shown.shows_maps() {
        super::closeup::maps(ui, rect, &shown.closeup, shown.colours, shown.focus);
        return None;
    }
    super::closeup::draw(ui, rect, &shown.closeup, shown.focus)
}

/// Paints what a picture with no editor beside it needs, and gives the room left for the memory.
pub fn surround(ui: &Ui, mut room: Rect, report: &ProgramReport, cure: CureIs) -> Rect {
    coverage::draw(ui, &mut room, &report.run, 0.0);
    let is_wide = room.width() > 760.0;
    let share = match () {
        () if report.closeup.is_some() => 0.34,
        () if report.shown_task().is_some() => 0.56,
        () => 0.41,
    };
    let width = if is_wide { (room.width() * share).round() } else { room.width() };
    let remark = Remark::of(ui, report, cure, width, room.height() * if is_wide { 0.42 } else { 0.2 });
    let mut rest = room.with_max_x(room.min.x + width);
    if let Some(remark) = remark {
        rest.max.y -= remark.height() + GAP;
        remark.paint(ui, rest.with_min_y(rest.max.y + GAP).with_max_y(room.max.y));
    }
    if is_wide {
        listing::draw(ui, rest, report, cure);
        return room.with_min_x(rest.max.x + GAP);
    }
    let share = match () {
        () if report.closeup.is_some() => 0.22,
        () if report.shown_task().is_some() => 0.6,
        () if report.encounter().is_some() => 0.34,
        () => 0.3,
    };
    let (lines, memory) = rest.split_top_bottom_at_fraction(share);
    listing::draw(ui, lines, report, cure);
    memory.with_min_y(memory.min.y + GAP)
}

/// The fix of the finding shown, or a lesson's explanation.
struct Remark {
    colour: Color32,
    paragraphs: Vec<Arc<Galley>>,
}

impl Remark {
    const MARGIN: f32 = 9.0;
    const SPACING: f32 = 4.0;

    fn of(ui: &Ui, report: &ProgramReport, cure: CureIs, width: f32, max_height: f32) -> Option<Self> {
        let palette = palette(ui);
        let finding = match report.closeup {
            Some(_) => report.closeup_note().map(|index| &report.run.findings[index]),
            None => report.outlined_finding(),
        };
        let lesson = report.lesson.as_ref();
        let (title, colour) = match (finding, lesson) {
            (Some(finding), _) => {
                (finding_label(&report.run, finding), severity_colour(palette, finding.severity))
            }
            (None, Some(lesson)) if lesson.is_fixed => (format!("{} · fixed", lesson.title), palette.good),
            (None, Some(lesson)) => (lesson.title.clone(), palette.accent),
            (None, None) => return None,
        };
        let told = finding.filter(|finding| !finding.fix.is_empty() && cure == CureIs::Shown);
        let fix = told.map(|finding| format!("Fix: {}", finding.fix));
        let mut remark = Self { colour, paragraphs: Vec::new() };
        let paragraphs = [
            (Some(title), fonts::mono(11.5), colour),
            (lesson.map(|lesson| lesson.explanation.clone()), fonts::text(12.0), palette.text),
            (fix, fonts::text(12.0), palette.good),
        ];
        for (words, font, colour) in paragraphs {
            let Some(words) = words else { continue };
            let mut job = paint::prose(&words, &font, colour, width - 26.0);
            job.wrap.max_rows = 6;
            let galley = ui.painter().layout_job(job);
            if remark.paragraphs.len() < 2 || remark.height() + galley.size().y <= max_height {
                remark.paragraphs.push(galley);
            }
        }
        Some(remark)
    }

    fn height(&self) -> f32 {
        let words: f32 = self.paragraphs.iter().map(|galley| galley.size().y + Self::SPACING).sum();
        words - Self::SPACING + 2.0 * Self::MARGIN
    }

    fn paint(self, ui: &Ui, rect: Rect) {
        ui.painter().add(barred_card(ui, rect, self.colour));
        let mut at = rect.min + vec2(15.0, Self::MARGIN);
        for galley in self.paragraphs {
            let height = galley.size().y;
            ui.painter().galley(at, galley, self.colour);
            at.y += height + Self::SPACING;
        }
    }
}

/// A card with a coloured bar down its left edge.
pub fn barred_card(ui: &Ui, rect: Rect, colour: Color32) -> egui::Shape {
    egui::Shape::Vec(vec![
        egui::Shape::rect_filled(rect, CARD_RADIUS, palette(ui).card),
        egui::Shape::rect_filled(rect.with_max_x(rect.min.x + 4.0), 2, colour),
    ])
}

pub fn finding_label(run: &Run, finding: &Finding) -> String {
    let kind = if finding.severity == Severity::Note { " · note" } else { "" };
    format!("{} · {}{kind}", finding.code.name(), run.named(finding.line).label())
}

pub fn severity_colour(palette: &Palette, severity: Severity) -> Color32 {
    if severity == Severity::Error { palette.mistake } else { palette.warning }
}

fn buffer_colour(palette: &Palette, buffer: &Buffer) -> Color32 {
    match buffer.home {
        Home::Pinned if buffer.flags.contains(HostFlags::WRITE_COMBINED) => palette.write_combined,
        Home::Pinned => palette.pinned,
        _ if !buffer.registered.is_empty() => palette.registered,
        home => Place::of(home).colour(palette),
    }
}

/// Neighbouring fields of a struct never share one.
fn field_colour(palette: &Palette, index: usize) -> Color32 {
    let colours = [
        palette.device,
        palette.accent,
        palette.pinned,
        palette.pageable,
        palette.constant,
        palette.write_combined,
    ];
    palette.tint(colours[index % colours.len()], 0.8)
}

/// `pinned, mapped`.
pub fn buffer_kind(buffer: &Buffer) -> String {
    let mut words = vec![if buffer.registered.is_empty() { buffer.home.name() } else { "registered" }];
    words.extend(buffer.flags.names());
    words.join(", ")
}

pub fn buffer_name(run: &Run, buffer: &Buffer) -> String {
    if buffer.name.is_empty() {
        format!("from {}", run.named(buffer.line).label())
    } else {
        buffer.name.clone()
    }
}
