//! Enlarges what has just been painted, so that a small diagram fills a large window.

use egui::emath::TSTransform;
use egui::layers::ShapeIdx;
use egui::{Shape, Ui};

/// Runs `paint`, then transforms its shapes. Text is set again at the new size, which keeps it sharp.
pub fn painting<R>(ui: &Ui, transform: TSTransform, paint: impl FnOnce() -> R) -> R {
    let painter = ui.painter();
    let first = painter.add(Shape::Noop).0 + 1;
    let result = paint();
    if transform == TSTransform::IDENTITY {
        return result;
    }
    let shapes: Vec<_> = ui.ctx().graphics_mut(|layers| {
        layers.entry(painter.layer_id()).all_entries().skip(first).map(|entry| entry.shape.clone()).collect()
    });
    let shapes: Vec<_> = shapes.into_iter().map(|shape| magnified(ui, shape, transform)).collect();
    ui.ctx().graphics_mut(|layers| {
        let list = layers.entry(painter.layer_id());
        for (index, shape) in (first..).zip(shapes) {
            list.set(ShapeIdx(index), painter.clip_rect(), shape);
        }
    });
    result
}

fn magnified(ui: &Ui, mut shape: Shape, transform: TSTransform) -> Shape {
    if let Shape::Text(text) = &mut shape {
        let mut job = (*text.galley.job).clone();
        // The slack keeps rounding from cutting off text that fitted before.
        job.wrap.max_width = job.wrap.max_width * transform.scaling + 2.0;
        for section in &mut job.sections {
            section.format.font_id.size *= transform.scaling;
        }
        text.pos = transform * text.pos;
        text.galley = ui.painter().layout_job(job);
    } else {
        shape.transform(transform);
    }
    shape
}
