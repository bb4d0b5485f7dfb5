//! The card that shows the same thing in CUDA.

use egui::{Align, Layout, Rect, RichText, ScrollArea, Shape, Ui, vec2};

use super::{Message, ProgramSource, ViewContext};
use crate::figure::theme::palette;
use crate::figure::{fonts, paint};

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

pub fn card(ui: &mut Ui, rect: Rect, listing: &Listing<'_>, cx: &mut ViewContext<'_>) {
    let palette = palette(ui);
    let inside = paint::card(ui, rect, "The same in CUDA", palette.faint);
    let id = ui.scope_id().with("whole program");
    let mut is_whole = ui.data(|data| data.get_temp(id).unwrap_or(false));
    let links = Rect::from_min_size(inside.min - vec2(0.0, 27.0), vec2(inside.width(), 20.0));
    paint::within(ui, links, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 12.0;
            let mut link = |text| ui.link(RichText::new(text).size(12.0)).clicked();
            if link("Open as program") {
                let (name, text) = (listing.name.to_owned(), listing.program.to_owned());
                cx.send(Message::OpenProgram(ProgramSource::Text { name, text }));
            }
            if link("Copy") {
                cx.egui.copy_text(listing.program.to_owned());
                cx.send(Message::Note("The whole program is on the clipboard.".to_owned()));
            }
            is_whole ^= link(if is_whole { "Key lines" } else { "Show all" });
        });
    });
    ui.data_mut(|data| data.insert_temp(id, is_whole));

    let code = if is_whole { listing.program } else { listing.excerpt };
    paint::within(ui, inside.expand2(vec2(6.0, 0.0)), |ui| {
        ScrollArea::both().id_salt(("code", is_whole)).auto_shrink(false).min_scrolled_height(0.0).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for line in code.lines() {
                    let background = ui.painter().add(Shape::Noop);
                    let words = ui.painter().layout_job(highlighted(ui, line));
                    let (row, _) =
                        ui.allocate_exact_size(words.size() + vec2(12.0, 0.0), egui::Sense::hover());
                    ui.painter().galley(row.min + vec2(6.0, 0.0), words, palette.text);
                    if listing.mistake.is_some_and(|mistake| line.contains(mistake)) {
                        let band = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range().expand(1.0));
                        ui.painter()
                            .set(background, Shape::rect_filled(band, 4, palette.tint(palette.mistake, 0.2)));
                    }
                }
            },
        );
    });
}

fn highlighted(ui: &Ui, line: &str) -> egui::text::LayoutJob {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let mut job = egui::text::LayoutJob::default();
    job.append(code, 0.0, egui::TextFormat::simple(fonts::mono(12.5), palette(ui).text));
    job.append(comment, 0.0, egui::TextFormat::simple(fonts::mono(12.5), palette(ui).faint));
    job
}
