//! The rows of pixels in which one frame of an animation differs from the last, so that only they are rendered.

use std::ops::Range;

use egui::epaint::ClippedShape;
use egui::{Pos2, Rangef, Rect, Shape, TextureId};
use resvg::tiny_skia::Pixmap;

use super::{Boxes, Drawing, Error, render};

/// Drawings are compared in bands this high, in points.
const BAND_HEIGHT: f32 = 6.0;
/// The renderer may paint this far outside a shape's bounds, in points.
const BLEED: f32 = 2.0;

/// Whole rows of a picture.
pub struct Strip {
    pub top: u32,
    pub pixels: Pixmap,
}

/// From the top down. With nothing `before`, it is the whole picture.
pub fn changed(
    before: Option<&Drawing>,
    now: &Drawing,
    scale: f32,
    boxes: &mut Boxes,
) -> Result<Vec<Strip>, Error> {
    let strip = |rows: Range<u32>| {
        let part = part_in(now, reach_of(&rows, scale));
        Ok(Strip { top: rows.start, pixels: render::rows(&part, scale, rows, boxes)? })
    };
    changed_rows(before, now, scale).into_iter().map(strip).collect()
}

fn changed_rows(before: Option<&Drawing>, now: &Drawing, scale: f32) -> Vec<Range<u32>> {
    let [_, height] = render::resolution(now, scale);
    let band_rows = (BAND_HEIGHT * scale).ceil() as u32;
    let has_same_textures = before.is_some_and(|before| before.textures == now.textures);
    let old_shapes = before.map(placed).unwrap_or_default();
    let new_shapes = placed(now);
    let mut changed: Vec<Range<u32>> = Vec::new();
    for top in (0..height).step_by(band_rows as usize) {
        let band = top..height.min(top + band_rows);
        let old = reaching(&old_shapes, reach_of(&band, scale));
        let new = reaching(&new_shapes, reach_of(&band, scale));
        let is_same = |(old, new): (&&ClippedShape, &&ClippedShape)| {
            old.clip_rect == new.clip_rect && look_alike(&old.shape, &new.shape, has_same_textures)
        };
        if before.is_some() && old.len() == new.len() && old.iter().zip(&new).all(is_same) {
            continue;
        }
        match changed.last_mut().filter(|last| last.end == top) {
            Some(last) => last.end = band.end,
            None => changed.push(band),
        }
    }
    changed
}

/// The heights at which a shape can touch these rows.
fn reach_of(rows: &Range<u32>, scale: f32) -> Rangef {
    Rangef::new(rows.start as f32 / scale, rows.end as f32 / scale).expand(BLEED)
}

/// Each shape with its bounds.
fn placed(drawing: &Drawing) -> Vec<(&ClippedShape, Rect)> {
    drawing.shapes.iter().map(|clipped| (clipped, clipped.shape.visual_bounding_rect())).collect()
}

fn reaching<'a>(shapes: &[(&'a ClippedShape, Rect)], heights: Rangef) -> Vec<&'a ClippedShape> {
    let reaches = shapes.iter().filter(|(_, bounds)| bounds.y_range().intersects(heights));
    reaches.map(|&(clipped, _)| clipped).collect()
}

fn look_alike(old: &Shape, new: &Shape, has_same_textures: bool) -> bool {
    match (old, new) {
        // Each drawing packs its glyphs in its own way, which makes equal words unequal shapes.
        (Shape::Text(old), Shape::Text(new)) => {
            let with_old_glyphs = egui::epaint::TextShape { galley: old.galley.clone(), ..new.clone() };
            old.galley.job == new.galley.job && *old == with_old_glyphs
        }
        (Shape::Vec(old), Shape::Vec(new)) => {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| look_alike(old, new, has_same_textures))
        }
        _ => old == new && (has_same_textures || new.texture_id() == TextureId::default()),
    }
}

/// The shapes at some heights. Clipping costs the renderer a whole layer, so it goes where it would cut nothing.
fn part_in(drawing: &Drawing, heights: Rangef) -> Drawing {
    let page = Rect::from_min_size(Pos2::ZERO, drawing.size);
    let mut shapes: Vec<ClippedShape> = reaching(&placed(drawing), heights).into_iter().cloned().collect();
    for group in shapes.chunk_by_mut(|one, next| one.clip_rect == next.clip_rect) {
        let is_uncut = |clipped: &ClippedShape| {
            let seen = clipped
                .shape
                .visual_bounding_rect()
                .intersect(Rect::from_x_y_ranges(page.x_range(), heights));
            clipped.clip_rect.contains_rect(seen)
        };
        if group.iter().all(is_uncut) {
            for clipped in group {
                clipped.clip_rect = page;
            }
        }
    }
    Drawing { size: drawing.size, title: String::new(), shapes, textures: drawing.textures.clone() }
}
