//! Small pictures of the scenes, drawn one at a time as they come into view.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use egui::{ColorImage, Rect, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, vec2};

use crate::app::exporting::{self, Exporting};
use crate::export::jobs::Render;
use crate::export::{Background, Style};
use crate::figure::theme::palette;
use crate::report::Scene;

pub const SIZE: Vec2 = vec2(120.0, 67.5);
/// Pixels for each point of a slide. It is twice the size shown, and stays sharp on a dense screen.
const SCALE: f32 = 0.25;

/// Names a scene's picture, wherever the scene is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PictureId(u64);

struct Thumbnail {
    /// See [`look`].
    look: u64,
    /// `None` when it could not be drawn.
    texture: Option<TextureHandle>,
}

#[derive(Default)]
pub struct Thumbnails {
    next_id: u64,
    drawn: HashMap<PictureId, Thumbnail>,
    /// The picture that is being drawn, and its look.
    asked_for: Option<(PictureId, u64)>,
    drawing: Exporting<Render>,
}

/// A checksum of all that changes a thumbnail, apart from the picture itself.
fn look(scene: &Scene, is_dark: bool) -> u64 {
    let mut hasher = DefaultHasher::new();
    let text = scene.text_slide().map(|slide| &slide.text);
    (&scene.title, &scene.caption, scene.shows_code, text, is_dark).hash(&mut hasher);
    hasher.finish()
}

impl Thumbnails {
    pub fn new_id(&mut self) -> PictureId {
        self.next_id += 1;
        PictureId(self.next_id)
    }

    /// Call before the list is drawn. `kept` are the pictures that the deck still has.
    pub fn tend(&mut self, ctx: &egui::Context, kept: &[PictureId]) {
        let image = self.drawing.poll().and_then(Result::ok).map(ColorImage::from);
        if let Some((id, look)) = self.asked_for.take_if(|_| !self.drawing.is_running()) {
            let texture = image.map(|image| ctx.load_texture("thumbnail", image, TextureOptions::LINEAR));
            self.drawn.insert(id, Thumbnail { look, texture });
            self.drawn.retain(|id, _| kept.contains(id));
        }
    }

    /// An outdated thumbnail stays until typing has ended and the new one is ready.
    pub fn paint(&mut self, ui: &Ui, rect: Rect, id: PictureId, scene: &Scene) {
        if !ui.is_rect_visible(rect) {
            return;
        }
        let palette = palette(ui);
        let look = look(scene, palette.is_dark);
        let known = self.drawn.get(&id);
        ui.painter().rect(rect, 0, palette.raised, (1.0, palette.line), StrokeKind::Outside);
        if let Some(texture) = known.and_then(|known| known.texture.as_ref()) {
            egui::Image::new(texture).paint_at(ui, rect);
        }
        let is_due = known.is_none_or(|known| known.look != look && !ui.ctx().text_edit_focused());
        if is_due && self.asked_for.is_none() {
            let background = if palette.is_dark { Background::Dark } else { Background::Light };
            let style = Style { background, ..Style::default() };
            let job = Render { scene: scene.clone(), number: None, style, scale: SCALE };
            self.asked_for = Some((id, look));
            exporting::start(&mut self.drawing, ui.ctx(), job, |_| true);
        }
    }
}
