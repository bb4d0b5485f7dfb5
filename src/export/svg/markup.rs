//! Numbers, colours, text and simple elements as SVG writes them.

use std::fmt::{self, Display, Formatter};

use egui::{Color32, Pos2, Rect, Stroke};
use maud::{Markup, html};

/// To a hundredth of a point.
#[derive(Clone, Copy)]
pub struct Number(pub f32);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rounded = (self.0 * 100.0).round() / 100.0;
        write!(f, "{}", if rounded.is_finite() { rounded } else { 0.0 })
    }
}

pub struct Point(pub Pos2);

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", Number(self.0.x), Number(self.0.y))
    }
}

pub struct Colour(pub Color32);

impl Colour {
    /// `None` where there is no need to say it.
    pub fn opacity(&self) -> Option<Number> {
        (self.0 != Color32::TRANSPARENT && !self.0.is_opaque()).then(|| Number(f32::from(self.0.a()) / 255.0))
    }
}

impl Display for Colour {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0 == Color32::TRANSPARENT {
            return f.write_str("none");
        }
        let [red, green, blue, _] = self.0.to_srgba_unmultiplied();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// How a shape is filled and outlined.
#[derive(Clone, Copy, PartialEq)]
pub struct Paint {
    fill: Color32,
    stroke: Option<Stroke>,
}

impl Paint {
    /// `None` if nothing would be seen.
    pub fn new(fill: Color32, stroke: Stroke) -> Option<Self> {
        let stroke = Some(stroke).filter(|stroke| !stroke.is_empty());
        (fill != Color32::TRANSPARENT || stroke.is_some()).then_some(Self { fill, stroke })
    }

    pub fn path(self, data: &str) -> Markup {
        let fill = Colour(self.fill);
        let outline = self.stroke.map(|stroke| Colour(stroke.color));
        html! {
            path fill=(fill) fill-opacity=[fill.opacity()]
                stroke=[outline.as_ref()] stroke-opacity=[outline.as_ref().and_then(Colour::opacity)]
                stroke-width=[self.stroke.map(|stroke| Number(stroke.width))] d=(data) {}
        }
    }
}

pub fn clip_path(id: &str, area: Rect) -> Markup {
    let [x, y, width, height] = [area.min.x, area.min.y, area.width(), area.height()].map(Number);
    html! { clipPath id=(id) { rect x=(x) y=(y) width=(width) height=(height) {} } }
}

/// One line of characters that XML allows. No escape can stand for the others, so they become U+FFFD.
pub fn allowed_line(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(['\t', '\n', '\r'], " ").replace(is_forbidden, "\u{fffd}")
}
