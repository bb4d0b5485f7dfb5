//! What surrounds every picture: its headline, its figures, its caption and its source.

use std::sync::Arc;

use egui::epaint::text::ByteRangeExt;
use egui::{Align2, Color32, FontId, Galley, Rect, Sense, Ui, UiBuilder, UiStackInfo, Vec2, pos2, vec2};

use super::theme::{CARD_RADIUS, GAP, palette};
use super::{code, fonts, glossary, paint};
use crate::memory::size;
use crate::report::{Content, CudaLines, Heading, Playback, Scene, Snapshot, Source, Stat};

pub const FOOTER_HEIGHT: f32 = 18.0;
/// Around all that an exported page holds.
pub const MARGIN: Vec2 = vec2(26.0, 18.0);
/// In less height than this, a heading is smaller.
const SHORT_ROOM: f32 = 620.0;
/// The tag by which a slide's own title reaches the heading, through whichever view draws that.
const OWN_TITLE: &str = "own title";

/// A slide's place in its deck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PageNumber {
    number: usize,
    count: usize,
}

impl PageNumber {
    /// `None` for a slide that is alone.
    pub fn of(index: usize, count: usize) -> Option<Self> {
        (count > 1).then_some(Self { number: index + 1, count })
    }
}

/// What a slide adds to its picture.
#[derive(Clone, Copy, Default)]
pub struct Framing<'a> {
    pub title: &'a str,
    pub caption: &'a str,
    pub shows_code: bool,
    pub number: Option<PageNumber>,
}

impl<'a> Framing<'a> {
    pub fn of(scene: &'a Scene, number: Option<PageNumber>) -> Self {
        Self { title: &scene.title, caption: &scene.caption, shows_code: scene.shows_code, number }
    }
}

/// A figure that stands alone, filling `ui`. `caption` may be empty.
pub fn standalone(ui: &mut Ui, snapshot: &Snapshot, caption: &str) {
    slide(ui, snapshot, Framing { caption, ..Framing::default() });
}

/// The same with all that a slide adds.
pub fn slide(ui: &mut Ui, snapshot: &Snapshot, framing: Framing<'_>) {
    let report = snapshot.content.report();
    let is_text = matches!(snapshot.content, Content::Text(_));
    let whole = paint::claim(ui);
    let room = above_footer(whole);
    let mut strip = whole.with_min_y(whole.max.y - FOOTER_HEIGHT);
    if let Some(PageNumber { number, count }) = framing.number {
        let words = format!("{number} / {count}");
        let font = fonts::text(11.5);
        let taken =
            ui.painter().text(strip.right_center(), Align2::RIGHT_CENTER, words, font, palette(ui).muted);
        strip.max.x = taken.min.x - GAP;
    }
    if !is_text {
        footer(ui, strip, &snapshot.source, report.playback());
    }
    let code = framing.shows_code.then(|| report.cuda_lines()).flatten();
    around(ui, room, framing.title, framing.caption, code.as_ref(), |ui| {
        if !is_text {
            heading(ui, &report.heading());
        }
        let room = paint::claim(ui);
        paint::within(ui, room, |ui| super::of(&snapshot.content).draw(ui));
    });
}

pub(super) fn above_footer(whole: Rect) -> Rect {
    whole.with_max_y(whole.max.y - FOOTER_HEIGHT - 8.0)
}

/// Fills `room` with a slide's title, caption and code, around the heading and picture that `picture` draws.
pub fn around(
    ui: &mut Ui,
    mut room: Rect,
    title: &str,
    caption: &str,
    code: Option<&CudaLines>,
    picture: impl FnOnce(&mut Ui),
) {
    if !caption.is_empty() {
        room.max.y -= self::caption(ui, room, caption);
    }
    if let Some(excerpt) = code.filter(|code| code.program_name.is_none()) {
        room.max.y -= code::draw(ui, room, excerpt);
    }
    let room = Rect::from_min_size(room.min, room.size().max(Vec2::ZERO));
    let tag = UiStackInfo::default().with_tag_value(OWN_TITLE, title.trim().to_owned());
    let ui =
        &mut ui.new_child(UiBuilder::new().max_rect(room).layout(egui::Layout::default()).ui_stack_info(tag));
    match code.and_then(|code| Some((code, code.program_name.as_ref()?))) {
        Some((program, name)) => {
            heading(ui, &Heading::new(name, ""));
            let room = paint::claim(ui);
            code::draw(ui, room, program);
        }
        None => picture(ui),
    }
}

/// The title of the slide that `ui` is part of. It is empty when the speaker gave none.
pub(super) fn own_title(ui: &Ui) -> &str {
    ui.stack()
        .iter()
        .find_map(|level| level.tags().get_downcast::<String>(OWN_TITLE))
        .map_or("", String::as_str)
}

pub(super) fn set_caption(ui: &Ui, caption: &str, width: f32) -> Arc<Galley> {
    set(ui, caption, &fonts::text(16.0), palette(ui).text, width - 14.0, 3)
}

/// What a caption takes from its slide.
pub(super) fn caption_height(words: &Galley) -> f32 {
    if words.text().is_empty() { 0.0 } else { words.size().y + GAP }
}

/// Paints a caption along the bottom of `room`, and gives the height to keep clear for it.
fn caption(ui: &Ui, room: Rect, caption: &str) -> f32 {
    let palette = palette(ui);
    let words = set_caption(ui, caption, room.width());
    let height = caption_height(&words);
    let top = room.max.y - words.size().y;
    let bar = Rect::from_min_max(pos2(room.min.x, top), pos2(room.min.x + 3.0, room.max.y));
    ui.painter().rect_filled(bar, 1, palette.accent);
    ui.painter().galley(pos2(room.min.x + 14.0, top), words, palette.text);
    paint::announce(ui, room.with_min_y(top), caption);
    height
}

/// The source on the left of `strip`; on its right, during playback, what the order shown is worth.
pub fn footer(ui: &Ui, strip: Rect, source: &Source, playback: Option<Playback>) {
    let painter = ui.painter();
    let palette = palette(ui);
    painter.circle_filled(strip.left_center() + vec2(4.0, 0.0), 3.5, palette.source(source.mark()));
    let at = strip.left_center() + vec2(14.0, 0.0);
    let words = source.to_string();
    let taken = paint::label(
        painter,
        at,
        Align2::LEFT_CENTER,
        &words,
        fonts::text(11.5),
        palette.muted,
        strip.width() - 14.0,
    );
    paint::announce(ui, taken, &format!("Source: {words}"));
    if let Some(Playback { unit, steps, position: Some(position), is_ordered }) = playback {
        let count = format!("{} of {}", size::count(position), size::counted(steps, unit));
        let wordings = if is_ordered {
            vec![count]
        } else {
            vec![
                format!("{count} · order is illustrative: the hardware promises none"),
                format!("{count} · order is illustrative"),
                format!("{count}\nin no set order"),
            ]
        };
        let width = strip.max.x - taken.max.x - GAP;
        let set = |words: &String| {
            let size = if words.contains('\n') { 10.0 } else { 11.5 };
            painter.layout_no_wrap(words.clone(), fonts::text(size), palette.warning)
        };
        if let Some(words) = wordings.iter().map(set).find(|words| words.size().x <= width) {
            let place = Align2::RIGHT_CENTER.anchor_size(strip.right_center(), words.size());
            painter.galley(place.min, words, palette.warning);
        }
    }
}

/// The headline, its detail and its row of figures, at the cursor. Under a slide's own title, the headline
/// leads the detail.
pub fn heading(ui: &mut Ui, heading: &Heading) {
    let palette = palette(ui);
    let own_title = own_title(ui).to_owned();
    let title = if own_title.is_empty() { &heading.title } else { &own_title };
    let is_short = ui.available_height() < SHORT_ROOM;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.label(set_title(ui, title, ui.available_size()));
        if *title != heading.title {
            ui.add_space(5.0);
            finding_under_title(ui, heading);
        } else if !heading.detail.is_empty() {
            ui.add_space(5.0);
            // Slightly smaller type is better than a second line that holds one word.
            let font =
                paint::fitted(ui.painter(), &heading.detail, fonts::text(13.5), ui.available_width(), 12.5);
            ui.label(set(ui, &heading.detail, &font, palette.muted, ui.available_width(), 3));
        }
        ui.add_space(GAP);
        if !heading.stats.is_empty() {
            stats(ui, &heading.stats, if is_short { 50.0 } else { 60.0 });
            ui.add_space(GAP);
        }
    });
    ui.add_space(-ui.spacing().item_spacing.y);
}

fn finding_under_title(ui: &mut Ui, heading: &Heading) {
    let palette = palette(ui);
    let has_stop = heading.detail.is_empty() || heading.title.ends_with(['.', '?', '…']);
    let headline = format!("{}{} ", heading.title, if has_stop { "" } else { "." });
    let mut job = paint::prose(&headline, &fonts::strong(13.0), palette.text, ui.available_width());
    let detail = paint::prose(&heading.detail, &fonts::text(13.0), palette.muted, ui.available_width());
    for section in &detail.sections {
        job.append(section.byte_range.slice(&detail.text), 0.0, section.format.clone());
    }
    job.wrap.max_rows = 5;
    ui.label(paint::lay_out(ui.painter(), job));
}

pub(super) fn set_title(ui: &Ui, title: &str, room: Vec2) -> Arc<Galley> {
    let largest = fonts::strong(if room.y < SHORT_ROOM { 20.0 } else { 22.0 });
    let font = paint::fitted(ui.painter(), title, largest, room.x, 17.0);
    set(ui, title, &font, palette(ui).text, room.x, 2)
}

fn set(ui: &Ui, text: &str, font: &FontId, colour: Color32, width: f32, max_rows: usize) -> Arc<Galley> {
    let mut job = paint::prose(text, font, colour, width);
    job.wrap.max_rows = max_rows;
    paint::lay_out(ui.painter(), job)
}

fn stats(ui: &mut Ui, stats: &[Stat], height: f32) {
    let palette = palette(ui);
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let painter = ui.painter();
    let gap = if row.width() < 800.0 { 8.0 } else { GAP };
    let width = (row.width() + gap) / stats.len() as f32 - gap;
    let inner = width - 2.0 * gap;
    // One size for the whole row: the one that its longest value needs.
    let fit = |font, stat: &Stat| paint::fitted(painter, &stat.value, font, inner, 10.0);
    let value_font = stats.iter().fold(fonts::mono(height * 0.3), fit);
    for (index, stat) in stats.iter().enumerate() {
        let card =
            Rect::from_min_size(row.min + vec2(index as f32 * (width + gap), 0.0), vec2(width, height));
        painter.rect_filled(card, CARD_RADIUS, palette.card);
        let line = |share: f32| card.min + vec2(gap, height * share);
        let font = paint::fitted(painter, &stat.label, fonts::text(12.0), inner, 9.5);
        let label = paint::paragraph(painter, &stat.label, font, palette.faint, inner, 2);
        painter.galley(line(0.29) - vec2(0.0, label.size().y / 2.0), label, palette.faint);
        let colour = palette.tone(stat.tone);
        paint::label(
            painter,
            line(0.67),
            Align2::LEFT_CENTER,
            &stat.value,
            value_font.clone(),
            colour,
            inner,
        );
        glossary::explain(paint::announce(ui, card, &format!("{}: {}", stat.label, stat.value)), &stat.label);
    }
}
