//! A trace's pictures: the timeline with live memory, the table by line, the copies on the card's curves, the findings,
//! the address pairs and the bytes.

pub mod bytes;
mod curves;
mod findings;
mod lanes;
mod memory;
mod pairs;
mod table;
mod time_axis;
pub mod timeline;

use egui::{Align2, Color32, Painter, Rect, Ui, Vec2, vec2};
use unicode_width::UnicodeWidthStr;

use super::canvas;
use super::theme::{GAP, Palette, palette};
use super::{Figure, fonts, paint};
use crate::report::trace::{Page, TraceReport, words};
use crate::trace::{Finding, Kind, Memory};

/// With less, the overview's other parts stand beside the timeline and not under it.
const LEAST_STACKED_HEIGHT: f32 = 400.0;
/// With less, the table by line has its chart beside it and not under it.
const LEAST_STACKED_LINES_HEIGHT: f32 = 520.0;
/// With less of both, the overview is the timeline over the first finding.
const LEAST_SIDE_BY_SIDE: Vec2 = vec2(860.0, 280.0);
/// The first finding gives way before the timeline gets less.
const LEAST_TIMELINE_HEIGHT: f32 = 200.0;

/// What the window adds to a picture.
#[derive(Clone, Copy, Default)]
pub struct Tools {
    /// Kept clear over the bytes.
    pub height: f32,
    /// The lane whose middle the keyboard is reading.
    pub key_lane: Option<usize>,
}

/// Where a picture has put the things that the window makes clickable.
#[derive(Default)]
pub struct Drawn {
    pub timeline: Option<timeline::Places>,
    pub clickables: Vec<Clickable>,
    /// A list that can be scrolled: where it is, and how many of its rows may be scrolled past.
    pub list: Option<(Rect, usize)>,
    pub canvas: Option<canvas::Drawn>,
}

pub struct Clickable {
    pub rect: Rect,
    pub name: String,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Site(usize),
    Finding(usize),
}

impl Figure for TraceReport {
    fn draw(&self, ui: &mut Ui) {
        let room = paint::claim(ui);
        draw(ui, room, self, Tools::default());
    }
}

pub fn draw(ui: &Ui, room: Rect, report: &TraceReport, tools: Tools) -> Drawn {
    let mut drawn = Drawn::default();
    if report.trace.processes.is_empty() {
        return drawn;
    }
    match report.display.page {
        Page::Overview if room.height() >= LEAST_STACKED_HEIGHT => {
            stacked_overview(ui, room, report, tools, &mut drawn);
        }
        Page::Overview if room.size().min(LEAST_SIDE_BY_SIDE) == LEAST_SIDE_BY_SIDE => {
            low_overview(ui, room, report, tools, &mut drawn);
        }
        Page::Overview => small_overview(ui, room, report, tools, &mut drawn),
        Page::Timeline => drawn.timeline = Some(timeline::draw(ui, room, report, tools.key_lane)),
        Page::Lines => lines_page(ui, room, report, &mut drawn),
        Page::Findings => findings_page(ui, room, report, tools, &mut drawn),
        Page::Buffers => drawn.list = Some((room, pairs::draw(ui, room, report))),
        Page::Bytes => drawn.canvas = bytes::draw(ui, room, report, tools.height),
    }
    drawn
}

fn lines_page(ui: &Ui, mut room: Rect, report: &TraceReport, drawn: &mut Drawn) {
    let muted = palette(ui).muted;
    let key = paint::paragraph(ui.painter(), words::TIME_KEY, fonts::text(12.0), muted, room.width(), 3);
    room.max.y -= key.size().y + 6.0;
    ui.painter().galley(room.left_bottom() + vec2(0.0, 6.0), key, muted);
    let is_low = room.aspect_ratio() > 1.9 && room.height() < LEAST_STACKED_LINES_HEIGHT;
    let (list, chart) = match (curves::has_dots(&report.trace), is_low) {
        (false, _) => (room, Rect::NOTHING),
        (true, true) => paint::beside(room, 0.69),
        (true, false) => paint::above(room, 0.58),
    };
    drawn.list = Some((list, table::draw(ui, list, report, report.display.first_row, &mut drawn.clickables)));
    if chart.is_positive() {
        curves::draw(ui, chart, report);
    }
}

/// The timeline takes the room that the findings leave.
fn findings_page(ui: &Ui, room: Rect, report: &TraceReport, tools: Tools, drawn: &mut Drawn) {
    let (list, most_skipped) = findings::draw_all(ui, room, report, &mut drawn.clickables);
    drawn.list = Some((list, most_skipped));
    let rest = room.with_min_y(list.max.y + GAP);
    if rest.height() >= LEAST_TIMELINE_HEIGHT {
        drawn.timeline = Some(timeline::draw(ui, rest, report, tools.key_lane));
    }
}

fn small_overview(ui: &Ui, mut room: Rect, report: &TraceReport, tools: Tools, drawn: &mut Drawn) {
    let card = room.with_min_y(room.max.y - findings::first_height(ui, room.width(), report));
    if card.is_positive() && card.min.y - GAP - room.min.y >= LEAST_TIMELINE_HEIGHT {
        findings::draw_first(ui, card, report, &mut drawn.clickables);
        room.max.y = card.min.y - GAP;
    }
    drawn.timeline = Some(timeline::draw(ui, room, report, tools.key_lane));
}

/// For a slide or a low window: the timeline, and beside it the first finding over its evidence.
fn low_overview(ui: &Ui, room: Rect, report: &TraceReport, tools: Tools, drawn: &mut Drawn) {
    let (left, mut side) = paint::beside(room, 0.63);
    drawn.timeline = Some(timeline::draw(ui, left, report, tools.key_lane));
    let first = report.trace.findings.first();
    if first.is_some() {
        let height = findings::first_height(ui, side.width(), report);
        let (card, rest) = paint::above(side, ((height + GAP / 2.0) / side.height()).min(0.6));
        findings::draw_first(ui, card, report, &mut drawn.clickables);
        side = rest;
    }
    if first.is_some_and(Finding::is_pageable_cost) && !report.trace.curves.is_empty() {
        curves::draw(ui, side, report);
    } else {
        table::draw(ui, side, report, 0, &mut drawn.clickables);
    }
}

fn stacked_overview(ui: &Ui, room: Rect, report: &TraceReport, tools: Tools, drawn: &mut Drawn) {
    let low_height = (room.height() * 0.36).clamp(150.0, 300.0);
    let (top, mut low) = paint::above(room, 1.0 - (low_height + GAP / 2.0) / room.height());
    drawn.timeline = Some(timeline::draw(ui, top, report, tools.key_lane));
    if !report.trace.findings.is_empty() && low.width() >= 640.0 {
        let (rest, cards) = paint::beside(low, if low.width() >= 1000.0 { 0.7 } else { 0.56 });
        findings::draw_first(ui, cards, report, &mut drawn.clickables);
        low = rest;
    }
    if curves::has_dots(&report.trace) && low.width() >= 690.0 {
        let (rest, chart) = paint::beside(low, 0.62);
        curves::draw(ui, chart, report);
        low = rest;
    }
    table::draw(ui, low, report, 0, &mut drawn.clickables);
}

fn memory_colour(palette: &Palette, memory: Memory) -> Color32 {
    match memory {
        Memory::Pinned => palette.pinned,
        Memory::Registered => palette.registered,
        Memory::Managed => palette.write_combined,
        _ => palette.device,
    }
}

fn kind_colour(palette: &Palette, kind: Kind) -> Color32 {
    match kind {
        Kind::Allocate(memory) => memory_colour(palette, memory),
        Kind::Copy { is_pageable: true, .. } => palette.pageable,
        Kind::Copy { route, .. } if route.direction().is_some() => palette.pinned,
        Kind::Copy { .. } | Kind::Memset => palette.registered,
        Kind::Launch | Kind::GraphLaunch => palette.device,
        Kind::Release | Kind::Wait | Kind::Start => palette.muted,
        Kind::Failure => palette.mistake,
        Kind::Range => palette.accent,
    }
}

/// Black or white, whichever reads better on a fill.
fn ink_on(fill: Color32) -> Color32 {
    let light = egui::Rgba::from(fill);
    if 0.2126 * light.r() + 0.7152 * light.g() + 0.0722 * light.b() > 0.27 {
        Color32::from_gray(12)
    } else {
        Color32::WHITE
    }
}

/// Paints the first of some texts that fits in `rect`, in its middle. Gives whether one did.
fn first_that_fits(
    painter: &Painter,
    rect: Rect,
    texts: &[String],
    font: &egui::FontId,
    colour: Color32,
) -> bool {
    // Most texts are ruled out without being laid out.
    let may_fit = |text: &&String| {
        text.lines().next().is_some_and(|line| line.width() as f32 * font.size * 0.4 < rect.width())
    };
    let fitting = texts
        .iter()
        .filter(may_fit)
        .find(|text| paint::text_width(painter, text, font.clone()) + 8.0 <= rect.width());
    fitting
        .inspect(|text| _ = painter.text(rect.center(), Align2::CENTER_CENTER, text, font.clone(), colour))
        .is_some()
}

/// A card with a title, and some quiet words at the title's right if there is room. Gives the room inside.
fn titled_card(ui: &Ui, rect: Rect, title: &str, aside: &str) -> Rect {
    let palette = palette(ui);
    let inside = paint::card(ui, rect, title, palette.faint);
    let width = |text, font| paint::text_width(ui.painter(), text, font);
    if width(title, fonts::strong(12.0)) + width(aside, fonts::text(12.0)) + 12.0 < inside.width() {
        ui.painter().text(
            inside.right_top() - vec2(0.0, 24.0),
            Align2::RIGHT_TOP,
            aside,
            fonts::text(12.0),
            palette.faint,
        );
    }
    inside
}
