//! What an export will look like, and which of its words will be cut.

use egui::{Align2, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, vec2};

use super::controls;
use super::exporting::{self, Exporting};
use crate::export::jobs::Render;
use crate::export::{PageSize, Style};
use crate::figure::page::PageNumber;
use crate::figure::theme::{DARK, LIGHT, palette};
use crate::figure::{cuts, fonts};
use crate::report::Scene;

/// The dialog names this many scenes whose words are cut. The next shows once one is mended.
const MOST_WARNINGS: usize = 3;

#[derive(Default)]
pub struct Preview {
    /// Which scene of a deck it shows, from 1.
    page: u64,
    asked_for: Option<(Style, usize)>,
    rendering: Exporting<Render>,
    texture: Option<TextureHandle>,
    /// Measuring a whole deck is too slow for every frame.
    cut_words: Option<(PageSize, String)>,
}

impl Preview {
    /// Which scene of a deck it shows.
    pub fn page_control(&mut self, ui: &mut Ui, scenes: usize) {
        self.page = self.page.max(1);
        controls::Number::new("Page in the preview", &mut self.page, 1..=scenes as u64).strict().show(ui);
    }

    /// The scenes have changed. The old picture stays until the new one is drawn.
    pub fn renew(&mut self) {
        self.asked_for = None;
        self.cut_words = None;
    }

    /// Names the scenes whose words a page of this size cuts.
    pub fn warn_of_cuts(&mut self, ui: &mut Ui, scenes: &[Scene], page: PageSize) {
        self.cut_words.take_if(|(measured_on, _)| *measured_on != page);
        let (_, warning) = self.cut_words.get_or_insert_with(|| {
            let mut warnings = cuts::warnings(ui, scenes, page.points());
            warnings.truncate(MOST_WARNINGS);
            (page, warnings.join(" "))
        });
        if !warning.is_empty() {
            controls::problem(ui, warning);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scenes: &[Scene], style: Style) {
        let height = (ui.ctx().content_rect().height() - 190.0).clamp(100.0, 320.0);
        let (room, _) = ui.allocate_exact_size(vec2(540.0, height), Sense::hover());
        let fit = (room.size() / style.page.points()).min_elem();
        if let Some(Ok(image)) = self.rendering.poll() {
            self.texture =
                Some(ui.ctx().load_texture("preview", ColorImage::from(image), TextureOptions::LINEAR));
        }
        let index = (self.page as usize).clamp(1, scenes.len()) - 1;
        if self.asked_for != Some((style, index)) && !self.rendering.is_running() {
            self.asked_for = Some((style, index));
            let scale = fit * ui.ctx().pixels_per_point();
            let job = Render {
                scene: scenes[index].clone(),
                number: PageNumber::of(index, scenes.len()),
                style,
                scale,
            };
            exporting::start(&mut self.rendering, ui.ctx(), job, |_| true);
        }
        let size = self.texture.as_ref().map_or(style.page.points(), TextureHandle::resolution_vec2);
        let page = Rect::from_center_size(room.center(), size * (room.size() / size).min_elem());
        let slide = if style.background.is_dark() { &DARK } else { &LIGHT };
        ui.painter().rect(page, 0, slide.selected, (1.0, palette(ui).line), egui::StrokeKind::Outside);
        if let Some(texture) = &self.texture {
            egui::Image::new(texture).paint_at(ui, page);
        } else {
            let words = if self.rendering.is_running() { "Drawing…" } else { "No preview" };
            ui.painter().text(page.center(), Align2::CENTER_CENTER, words, fonts::text(14.0), slide.muted);
        }
    }
}
