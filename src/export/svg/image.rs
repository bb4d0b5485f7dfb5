//! Raster layers, embedded as PNG.

use base64::prelude::{BASE64_STANDARD, Engine};
use egui::{Color32, Rect, TextureId, vec2};
use maud::html;

use super::Writer;
use super::markup::{Number, clip_path};
use crate::export::png_file;

/// Viewers that smooth every image would blur single cells, so small ones are enlarged to about this.
const SHARP_PIXELS_PER_POINT: f32 = 2.0;

/// Draws the `part` of a texture, in shares of its size, over `place`.
pub fn write(writer: &mut Writer<'_>, texture: TextureId, place: Rect, part: Rect, tint: Color32) {
    let Some(image) = writer.drawing.textures.get(&texture) else { return };
    let size = vec2(image.width() as f32, image.height() as f32);
    let wanted =
        Rect::from_min_max((part.min.to_vec2() * size).to_pos2(), (part.max.to_vec2() * size).to_pos2());
    let whole_texels = Rect::from_min_max(wanted.min.floor(), wanted.max.ceil());
    let texels = whole_texels.intersect(Rect::from_min_size(egui::Pos2::ZERO, size));
    if !texels.is_positive() || !wanted.is_positive() || !place.is_positive() {
        return;
    }
    let covered = egui::emath::RectTransform::from_to(wanted, place).transform_rect(texels);
    let visible = covered.size().min(writer.drawing.size);
    let repeat =
        (visible * SHARP_PIXELS_PER_POINT / texels.size()).floor().clamp(vec2(1.0, 1.0), vec2(8.0, 8.0));
    let [width, height] = [texels.width() * repeat.x, texels.height() * repeat.y].map(|side| side as usize);

    let mut rgba = Vec::with_capacity(width * height * 4);
    for y in texels.min.y as usize..texels.max.y as usize {
        let row = &image.pixels()[y * image.width()..][texels.min.x as usize..texels.max.x as usize];
        let start = rgba.len();
        for &texel in row {
            rgba.extend(
                std::iter::repeat_n((texel * tint).to_srgba_unmultiplied(), repeat.x as usize).flatten(),
            );
        }
        for _ in 1..repeat.y as usize {
            rgba.extend_from_within(start..start + width * 4);
        }
    }
    let Ok(file) = png_file::encode([width as u32, height as u32], &rgba) else { return };
    let id = writer.new_id();
    writer.element(html! {
        (clip_path(&id, place))
        image x=(Number(covered.min.x)) y=(Number(covered.min.y))
            width=(Number(covered.width())) height=(Number(covered.height()))
            clip-path={ "url(#" (id) ")" } preserveAspectRatio="none"
            image-rendering="optimizeSpeed" style="image-rendering:pixelated"
            xlink:href={ "data:image/png;base64," (BASE64_STANDARD.encode(&file)) } {}
    });
}
