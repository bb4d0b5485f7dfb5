//! Draws a figure alone, and reads back its lines of text.

use egui::epaint::ClippedShape;
use egui::{Context, Pos2, RawInput, Rect, Shape, Vec2, vec2};
use memloupe::figure::{page, paint, theme};
use memloupe::report::Scene;

/// A context with the fonts loaded, to draw many figures in.
pub struct Easel(Context);

impl Easel {
    pub fn new() -> Self {
        let ctx = Context::default();
        theme::install(&ctx);
        ctx.set_theme(egui::Theme::Light);
        Self(ctx)
    }

    pub fn draw(&self, name: &str, scene: &Scene, size: Vec2) -> Vec<ClippedShape> {
        let page = Rect::from_min_size(Pos2::ZERO, size);
        let pass = || {
            let mut input =
                RawInput { screen_rect: Some(page), max_texture_side: Some(8192), ..RawInput::default() };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(2.0);
            let mut output = self.0.run_ui(input, |ui| {
                paint::within(ui, page.shrink2(vec2(26.0, 18.0)), |ui| {
                    ui.push_id(name, |ui| page::slide(ui, &scene.snapshot, page::Framing::of(scene, None)));
                });
            });
            output.textures_delta.clear();
            std::mem::take(&mut output.shapes)
        };
        // Plots settle their sizes in the first pass.
        pass();
        pass()
    }
}

#[derive(Debug)]
pub struct Line {
    pub words: String,
    /// Around the letters, without the space between lines.
    pub rect: Rect,
    pub clip: Rect,
    pub is_cut_short: bool,
    /// Its place among the shapes.
    pub depth: usize,
}

pub fn lines(shapes: &[ClippedShape]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (depth, painted) in shapes.iter().enumerate() {
        let Shape::Text(text) = &painted.shape else { continue };
        for row in text.galley.rows.iter().filter(|row| row.visuals.mesh_bounds.is_positive()) {
            let (words, rect) =
                (row.text(), row.visuals.mesh_bounds.translate(text.pos.to_vec2() + row.pos.to_vec2()));
            let is_cut_short = text.galley.elided && words.ends_with('…');
            lines.push(Line { words, rect, clip: painted.clip_rect, is_cut_short, depth });
        }
    }
    lines
}
