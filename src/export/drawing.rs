//! Runs a figure in a context with no window, and keeps its shapes before they become triangles.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ClippedShape, ImageData};
use egui::{ColorImage, Galley, Pos2, RawInput, Rect, TextureId, Theme, Ui, Vec2, vec2};

use super::{Style, other_scripts};
use crate::capture;
use crate::figure::page::{self, Framing, MARGIN, PageNumber};
use crate::figure::{fonts, paint, theme};
use crate::report::{Scene, Snapshot};

/// Longer notes make their page taller.
const USUAL_NOTES_HEIGHT: f32 = 220.0;
/// A PDF's page can hold this many.
const MOST_NOTE_ROWS: usize = 500;

pub struct Drawing {
    pub(super) size: Vec2,
    pub(super) title: String,
    pub(super) shapes: Vec<ClippedShape>,
    pub(super) textures: HashMap<TextureId, Arc<ColorImage>>,
}

impl Drawing {
    /// A figure by itself.
    pub fn of(snapshot: &Snapshot, caption: &str, style: Style) -> Self {
        let snapshot = capture::without_folders(snapshot);
        Self::new(snapshot.content.report().heading().title, style, |ui| {
            page::standalone(ui, &snapshot, caption);
        })
    }

    /// A slide, with its notes if the style asks for them.
    pub fn of_scene(scene: &Scene, number: Option<PageNumber>, style: Style) -> Self {
        let snapshot = capture::without_folders(&scene.snapshot);
        let title = scene.title_over(&snapshot).replace('`', "");
        let slide = Rect::from_min_size(Pos2::ZERO, style.page.points());
        let notes_height = if style.with_notes { notes_height(&scene.notes, style) } else { 0.0 };
        Self::sized(title, slide.size() + vec2(0.0, notes_height), style, |ui| {
            paint::within(ui, slide.shrink2(MARGIN), |ui| {
                page::slide(ui, &snapshot, Framing::of(scene, number));
            });
            if style.with_notes {
                let palette = theme::palette(ui);
                let under = Rect::from_min_size(slide.left_bottom(), vec2(slide.width(), notes_height));
                ui.painter().rect_filled(under, 0, palette.card);
                ui.painter().hline(under.x_range(), under.min.y, (1.0, palette.line));
                ui.painter().galley(under.min + MARGIN, set_notes(ui, &scene.notes), palette.text);
            }
        })
    }

    pub fn new(title: String, style: Style, draw: impl FnMut(&mut Ui)) -> Self {
        Self::sized(title, style.page.points(), style, draw)
    }

    fn sized(title: String, size: Vec2, style: Style, mut draw: impl FnMut(&mut Ui)) -> Self {
        let ctx = egui::Context::default();
        theme::install(&ctx);
        ctx.add_glyph_rasterizer(other_scripts::room_keeper());
        ctx.set_theme(if style.background.is_dark() { Theme::Dark } else { Theme::Light });
        let page = Rect::from_min_size(Pos2::ZERO, size);
        let mut drawing = Self { size: page.size(), title, shapes: Vec::new(), textures: HashMap::new() };
        // Grids and plots settle their sizes in the first pass.
        for _ in 0..2 {
            let mut input =
                RawInput { screen_rect: Some(page), max_texture_side: Some(8192), ..RawInput::default() };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(2.0);
            let mut output = ctx.run_ui(input, |ui| {
                if style.background == style.background.opaque() {
                    ui.painter().rect_filled(page, 0, theme::palette(ui).page);
                }
                paint::within(ui, page.shrink2(MARGIN), &mut draw);
            });
            for (id, deltas) in
                output.textures_delta.set.drain().filter(|(id, _)| *id != TextureId::default())
            {
                if let Some(whole) = deltas.into_iter().rfind(|delta| delta.pos.is_none()) {
                    let ImageData::Color(image) = whole.image;
                    drawing.textures.insert(id, image);
                }
            }
            output.textures_delta.clear();
            drawing.shapes = std::mem::take(&mut output.shapes);
        }
        drawing
    }
}

fn set_notes(ui: &Ui, notes: &str) -> Arc<Galley> {
    let mut job =
        paint::prose(notes.trim(), &fonts::text(15.0), theme::palette(ui).text, ui.max_rect().width());
    job.wrap.max_rows = MOST_NOTE_ROWS;
    paint::lay_out(ui.painter(), job)
}

/// Text can be measured only inside a drawing.
fn notes_height(notes: &str, style: Style) -> f32 {
    let mut height = 0.0;
    Drawing::new(String::new(), style, |ui| height = set_notes(ui, notes).size().y);
    (height + 2.0 * MARGIN.y).ceil().max(USUAL_NOTES_HEIGHT)
}
