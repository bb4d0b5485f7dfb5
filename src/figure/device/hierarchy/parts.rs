//! What the machine is drawn from: a box for a memory, a pipe for a bandwidth, and a frame around a part.

use egui::{Align2, Color32, Painter, Rect, Stroke, StrokeKind, Ui, pos2, vec2};

use crate::figure::device::wording::Lettering;
use crate::figure::theme::{Palette, palette};
use crate::figure::{fonts, paint};

/// Draws with type and margins that suit the picture's size.
pub struct Pen<'a> {
    pub painter: &'a Painter,
    pub palette: &'static Palette,
    /// 1 at the size of a usual window.
    pub scale: f32,
}

/// Each text is a list of wordings, the fullest first.
#[derive(Default)]
pub struct Memory {
    pub colour: Color32,
    pub name: Vec<String>,
    pub size: Vec<String>,
    pub latency: Vec<String>,
    pub remark: Vec<String>,
    /// The width and height of the little cells that stand for its contents.
    pub grain: [f32; 2],
}

impl<'a> Pen<'a> {
    pub fn new(ui: &'a Ui, scale: f32) -> Self {
        Self { painter: ui.painter(), palette: palette(ui), scale }
    }

    /// Half-point steps keep the glyph atlas small while a window is resized.
    pub fn points(&self, size: f32) -> f32 {
        ((2.0 * size * self.scale).round() / 2.0).max(9.5)
    }

    pub fn line(&self, font: egui::FontId, colour: Color32, max_width: f32) -> Lettering<'a> {
        Lettering { painter: self.painter, font, colour, max_width }
    }

    pub fn frame(&self, rect: Rect, fill: Color32, border: Color32) {
        self.painter.rect(rect, 8, fill, (1.0, border), StrokeKind::Inside);
    }

    /// In a low box, the remark and then the size give way.
    pub fn memory(&self, rect: Rect, memory: &Memory) {
        let palette = self.palette;
        let Memory { colour, .. } = *memory;
        self.frame(rect, palette.tint(colour, 0.13), palette.tint(colour, 0.75));
        let margin =
            vec2((0.1 * rect.width()).min(11.0), (0.1 * rect.height()).min(9.0)) * self.scale.min(1.0);
        let mut room = rect.shrink2(margin);
        let width = room.width();
        let small = self.line(fonts::text(self.points(12.0)), palette.muted, width);
        let large = self.line(
            fonts::mono(self.points(21.0).min((0.48 * room.height()).round().max(9.0))),
            palette.text,
            width,
        );
        let name = self.line(fonts::strong(self.points(13.5)), colour, width);
        room.min.y = name.write(room.min, Align2::LEFT_TOP, &memory.name).max.y + 1.0;

        let small_height = 1.25 * small.font.size;
        let large_height = if memory.latency.is_empty() { 0.0 } else { 1.3 * large.font.size };
        if room.height() >= large_height + small_height {
            room.min.y = small.write(room.min, Align2::LEFT_TOP, &memory.size).max.y;
        }
        if room.height() >= large_height + small_height {
            room.max.y = small.write(room.left_bottom(), Align2::LEFT_BOTTOM, &memory.remark).min.y;
        }
        room.max.y = large.write(room.left_bottom(), Align2::LEFT_BOTTOM, &memory.latency).min.y;
        self.cells(room.shrink2(vec2(0.0, 7.0 * self.scale)), memory.grain, palette.tint(colour, 0.34));
    }

    fn cells(&self, rect: Rect, [width, height]: [f32; 2], colour: Color32) {
        let columns = (rect.width() / (width * self.scale)).round().clamp(1.0, 24.0);
        let rows = (rect.height() / (height * self.scale)).floor().min(32.0);
        if rows < 2.0 {
            return;
        }
        let gap = vec2(2.0, 2.0) * self.scale;
        let step = (rect.size() + gap) / vec2(columns, rows);
        for row in 0..rows as u32 {
            for column in 0..columns as u32 {
                let corner = rect.min + step * vec2(column as f32, row as f32);
                self.painter.rect_filled(Rect::from_min_size(corner, step - gap), 1, colour);
            }
        }
    }

    /// Data flows to the left.
    pub fn pipe(&self, rect: Rect, colour: Color32) {
        self.painter.rect_filled(rect, 0, self.palette.tint(colour, 0.3));
        for y in [rect.min.y, rect.max.y] {
            self.painter.hline(rect.x_range(), y, (1.0, self.palette.tint(colour, 0.65)));
        }
        if rect.width() >= 66.0 * self.scale.max(1.0) {
            paint::arrowhead(
                self.painter,
                rect.left_center() + vec2(5.0, 0.0),
                vec2(-1.0, 0.0),
                Stroke::new(1.4, colour),
            );
        }
    }

    /// Writes a bandwidth in its pipe, or around one that is too thin.
    pub fn flow(&self, pipe: Rect, number: &str) {
        let has_arrow = pipe.width() >= 66.0 * self.scale.max(1.0);
        let room = pipe.with_min_x(pipe.min.x + if has_arrow { 10.0 } else { 0.0 });
        let width = room.width() - 4.0;
        let figure = self.line(fonts::mono(self.points(13.0)), self.palette.text, width);
        let unit = self.line(fonts::text(self.points(11.0)), self.palette.text, width);
        let is_inside = pipe.height() >= 1.15 * (figure.font.size + unit.font.size);
        let (upper, lower) = if is_inside {
            (pipe.center().y + 2.0, pipe.center().y + 1.0)
        } else {
            (pipe.min.y, pipe.max.y + 1.0)
        };
        figure.write(pos2(room.center().x, upper), Align2::CENTER_BOTTOM, &[number]);
        unit.write(pos2(room.center().x, lower), Align2::CENTER_TOP, &["GB/s"]);
    }
}
