//! The card that shows the same thing in CUDA, and the dialog with the whole program.

use egui::text::LayoutJob;
use egui::{
    Align, FontId, Id, Label, Layout, Modal, Rect, RichText, ScrollArea, Sense, TextFormat, Ui, vec2,
};

use super::{Message, ProgramToOpen, ViewContext, controls};
use crate::figure::theme::{GAP, palette};
use crate::figure::{fonts, paint};

const LARGEST_TYPE: f32 = 12.5;
const SMALLEST_TYPE: f32 = 10.5;
/// From one line to the next, in type sizes.
const LEADING: f32 = 1.5;
/// How far a marked line's band reaches past its text.
const BAND_MARGIN: f32 = 6.0;
const FOLDED_HEIGHT: f32 = 38.0;
const LEAST_UNFOLDED_ROOM: f32 = 330.0;

/// A complete program, and the few lines of it that matter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing<'a> {
    /// As in `layout.cu`.
    pub name: &'a str,
    pub program: &'a str,
    pub excerpt: &'a str,
    /// Lines that contain this text are marked as the mistake.
    pub mistake: Option<&'a str>,
}

impl Listing<'_> {
    fn marks(&self, line: &str) -> bool {
        self.mistake.is_some_and(|mistake| line.contains(mistake))
    }

    fn open(&self, cx: &mut ViewContext<'_>) {
        let name = self.name.to_owned();
        let text = self.program.to_owned();
        cx.send(Message::OpenProgram(ProgramToOpen::Text { name, text }));
    }
}

pub fn copy(program: &str, cx: &mut ViewContext<'_>) {
    cx.egui.copy_text(program.to_owned());
    cx.send(Message::Note("The whole program is on the clipboard.".to_owned()));
}

/// In a low window the picture needs the room, and the card keeps only its title and links. Takes that
/// strip off the bottom of `room`, if so.
pub fn folded(room: &mut Rect) -> Option<Rect> {
    let strip = (room.height() < LEAST_UNFOLDED_ROOM).then(|| room.with_min_y(room.max.y - FOLDED_HEIGHT))?;
    room.max.y = strip.min.y - GAP / 2.0;
    Some(strip)
}

pub fn card(ui: &mut Ui, rect: Rect, listing: &Listing<'_>, cx: &mut ViewContext<'_>) {
    let inside = paint::card(ui, rect, "The same in CUDA", palette(ui).faint);
    let id = ui.scope_id().with("whole program");
    let mut is_whole = ui.data(|data| data.get_temp(id).unwrap_or(false));
    let links = Rect::from_min_size(inside.min - vec2(0.0, 27.0), vec2(inside.width(), 20.0));
    paint::within(ui, links, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 12.0;
            let mut link = |text| ui.link(RichText::new(text).size(12.0)).clicked();
            if link("Open as program") {
                listing.open(cx);
            }
            if link("Copy") {
                copy(listing.program, cx);
            }
            is_whole |= link("Show all");
        });
    });
    if inside.is_positive() {
        paint::within(ui, inside.expand2(vec2(BAND_MARGIN, 3.0)), |ui| excerpt(ui, listing));
    }
    is_whole = is_whole && whole_program(id, listing, cx);
    ui.data_mut(|data| data.insert_temp(id, is_whole));
}

/// Shrinks the key lines to fit. If they still do not, it scrolls to the mistake.
fn excerpt(ui: &mut Ui, listing: &Listing<'_>) {
    let room = ui.available_size() - vec2(2.0 * BAND_MARGIN, 0.0);
    let tallest = (2.0 * room.y / LEADING / listing.excerpt.lines().count().max(1) as f32).floor() / 2.0;
    let font = fonts::mono(tallest.clamp(SMALLEST_TYPE, LARGEST_TYPE));
    let font = paint::fitted(ui.painter(), listing.excerpt, font, room.x, SMALLEST_TYPE);

    let id = ui.scope_id().with("excerpt");
    let shown = Id::unique((listing.excerpt, room.y.to_bits()));
    let is_new = ui.data(|data| data.get_temp(id)) != Some(shown);
    ui.data_mut(|data| data.insert_temp(id, shown));
    let mut area = ScrollArea::vertical().id_salt("code").auto_shrink(false).min_scrolled_height(0.0);
    if is_new {
        let marked = listing.excerpt.lines().position(|line| listing.marks(line)).unwrap_or(0);
        area = area.vertical_scroll_offset(((marked + 2) as f32 * font.size * LEADING - room.y).max(0.0));
    }
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for line in listing.excerpt.lines() {
            let (row, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), font.size * LEADING), Sense::hover());
            if listing.marks(line) {
                ui.painter().rect_filled(row, 4, palette(ui).tint(palette(ui).mistake, 0.2));
            }
            let mut job = LayoutJob::default();
            append_line(&mut job, ui, line, &font, false);
            job.wrap = egui::text::TextWrapping::truncate_at_width(row.width() - 2.0 * BAND_MARGIN);
            let words = ui.painter().layout_job(job);
            let at = row.left_center() + vec2(BAND_MARGIN, -words.size().y / 2.0);
            ui.painter().galley(at, words, palette(ui).text);
        }
    });
}

/// Gives whether the dialog stays open.
fn whole_program(id: Id, listing: &Listing<'_>, cx: &mut ViewContext<'_>) -> bool {
    let ctx = cx.egui;
    let screen = cx.egui.content_rect().size();
    let modal = Modal::new(id).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
        ui.set_width((screen.x - 100.0).min(960.0));
        ui.heading(listing.name);
        let mut job = LayoutJob::default();
        for line in listing.program.split_inclusive('\n') {
            append_line(&mut job, ui, line, &fonts::mono(LARGEST_TYPE), listing.marks(line));
        }
        let height = screen.y - 180.0;
        ScrollArea::both().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(
            ui,
            |ui| {
                controls::scroll_by_keys(ui);
                ui.add(Label::new(job).extend().selectable(true))
            },
        );
        ui.add_space(8.0);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if ui.add(controls::accented(ui, "Copy the program")).clicked() {
                copy(listing.program, cx);
            }
            if ui.button("Close").clicked() {
                ui.close();
            }
        });
    });
    !modal.should_close()
}

fn append_line(job: &mut LayoutJob, ui: &Ui, line: &str, font: &FontId, is_marked: bool) {
    let palette = palette(ui);
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    for (text, colour) in [(code, palette.text), (comment, palette.faint)] {
        let mut format = TextFormat::simple(font.clone(), colour);
        if is_marked {
            format.background = palette.tint(palette.mistake, 0.2);
        }
        job.append(text, 0.0, format);
    }
}
