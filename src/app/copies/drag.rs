//! Moving and resizing the rectangle, by pointer and by key.

use egui::{CursorIcon, Key, Modifiers, Pos2, Rect, Response, StrokeKind, Ui, Vec2, vec2};

use crate::figure::canvas::Drawn;
use crate::figure::copy::MOST_OUTLINES;
use crate::figure::theme::palette;
use crate::labs::copy::{Settings, Side};

/// How near the pointer must come to the corner or the border.
const REACH: f32 = 8.0;

pub const SHORTCUTS: &[(&str, &str)] = &[
    ("Ctrl+Arrows", "Move the rectangle in the focused buffer"),
    ("Ctrl+Shift+Arrows", "Resize the rectangle"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grip {
    Body,
    Corner,
}

#[derive(Default)]
pub struct Drag(Option<Start>);

/// How things stood when the button went down. The picture may change its scale meanwhile.
struct Start {
    grip: Grip,
    pointer: Pos2,
    element_size: Vec2,
    settings: Settings,
}

impl Drag {
    /// Paints the handle, and gives whether the rectangle is being held.
    pub fn follow(
        &mut self,
        ui: &Ui,
        canvas: &Response,
        drawn: &Drawn,
        is_fitted: bool,
        side: Side,
        settings: &mut Settings,
    ) -> bool {
        let projection = &drawn.projection;
        let effective = settings.effective();
        let rects: Vec<_> = (effective.areas(side, &projection.geometry).filter(|_| projection.is_rows()))
            .take(MOST_OUTLINES)
            .flat_map(|area| projection.rects(&area))
            .collect();
        let Some(corner) = rects.last().map(Rect::right_bottom) else { return false };
        let handle = Rect::from_center_size(corner, Vec2::splat(9.0));
        let painter = ui.painter().with_clip_rect(projection.plot.expand(6.0));
        painter.rect(handle, 2, palette(ui).accent, (1.0, palette(ui).page), StrokeKind::Outside);

        // Zoomed in, the rectangle may fill the view, and dragging inside it has to pan.
        let holds = |rect: &Rect, at| {
            rect.expand(REACH / 2.0).contains(at) && (is_fitted || !rect.shrink(REACH).contains(at))
        };
        let grip_at = |at: Pos2| {
            if at.distance(corner) <= 1.5 * REACH {
                Some(Grip::Corner)
            } else {
                rects.iter().any(|rect| holds(rect, at)).then_some(Grip::Body)
            }
        };
        if canvas.drag_started() && !ui.input(|input| input.modifiers.shift) {
            let across = projection.bytes.points_per_unit * settings.element.bytes() as f64;
            let element_size = vec2(across as f32, projection.rows.points_per_unit as f32);
            let start =
                |pointer| Some(Start { grip: grip_at(pointer)?, pointer, element_size, settings: *settings });
            self.0 = ui.input(|input| input.pointer.press_origin()).and_then(start);
        } else if !canvas.dragged() {
            self.0 = None;
        }
        match self.0.as_ref().map(|start| start.grip).or_else(|| canvas.hover_pos().and_then(grip_at)) {
            Some(Grip::Body) => ui.ctx().set_cursor_icon(CursorIcon::Move),
            Some(Grip::Corner) => ui.ctx().set_cursor_icon(CursorIcon::ResizeNwSe),
            None => {}
        }
        if let (Some(start), Some(pointer)) = (&self.0, canvas.interact_pointer_pos()) {
            *settings =
                start.grip.moved(start.settings, side, (pointer - start.pointer) / start.element_size);
        }
        self.0.is_some()
    }
}

/// Call while the canvas of `side` has the focus.
pub fn follow_keys(ui: &Ui, side: Side, settings: &mut Settings) {
    let grip = if ui.input(|input| input.modifiers.shift) { Grip::Corner } else { Grip::Body };
    for (key, by) in [
        (Key::ArrowLeft, Vec2::LEFT),
        (Key::ArrowRight, Vec2::RIGHT),
        (Key::ArrowUp, Vec2::UP),
        (Key::ArrowDown, Vec2::DOWN),
    ] {
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, key)) {
            *settings = grip.moved(*settings, side, by);
        }
    }
}

impl Grip {
    /// `by` is in elements. The rectangle stays inside the buffer in which it is moved.
    fn moved(self, mut settings: Settings, side: Side, by: Vec2) -> Settings {
        let end = &mut settings.ends[side];
        for axis in 0..2 {
            let extent = &mut settings.extent[axis];
            let step = by[axis].round() as i64;
            match self {
                Self::Body => {
                    end.origin[axis] = end.origin[axis]
                        .saturating_add_signed(step)
                        .min(end.size[axis].saturating_sub(*extent));
                }
                Self::Corner => *extent = extent.saturating_add_signed(step).min(end.room()[axis]).max(1),
            }
        }
        settings
    }
}
