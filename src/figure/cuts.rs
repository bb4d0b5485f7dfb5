//! Which of the speaker's own words a slide has no room for.

use egui::{Pos2, Rect, Ui, Vec2};

use super::{page, text_slide};
use crate::report::Scene;

/// A sentence for the author, if a page of this size would cut any of the scene's words.
pub fn warning(ui: &Ui, scene: &Scene, page_size: Vec2) -> Option<String> {
    let mut room = page::above_footer(Rect::from_min_size(Pos2::ZERO, page_size).shrink2(page::MARGIN));
    let title = scene.title.trim();
    let caption = page::set_caption(ui, &scene.caption, room.width());
    room.max.y -= page::caption_height(&caption);
    let (is_title_cut, is_text_cut) = match scene.text_slide() {
        Some(slide) => {
            let setting = text_slide::Setting::of(ui, title, slide, room);
            (setting.is_title_cut(), setting.is_text_cut())
        }
        None => (page::set_title(ui, title, room.size()).elided, false),
    };
    let parts = [("title", is_title_cut), ("text", is_text_cut), ("caption", caption.elided)];
    let cut: Vec<&str> = parts.into_iter().filter_map(|(part, is_cut)| is_cut.then_some(part)).collect();
    (!cut.is_empty()).then(|| format!("The slide cuts off the end of its {}.", cut.join(" and its ")))
}

/// The same for each of several scenes, with its number.
pub fn warnings(ui: &Ui, scenes: &[Scene], page_size: Vec2) -> Vec<String> {
    let numbered = |(number, scene): (usize, &Scene)| {
        let warning = warning(ui, scene, page_size)?;
        Some(if scenes.len() > 1 { format!("Scene {number}: {warning}") } else { warning })
    };
    (1..).zip(scenes).filter_map(numbered).collect()
}
