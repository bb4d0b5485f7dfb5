//! Numbers, colours and text as SVG writes them.

use std::fmt::{self, Display, Formatter, Write};

use egui::{Color32, Pos2, Rect, Stroke};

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

/// The four attributes that place a rectangle.
pub struct Area(pub Rect);

impl Display for Area {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [x, y, width, height] = [self.0.min.x, self.0.min.y, self.0.width(), self.0.height()].map(Number);
        write!(f, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

pub struct Fill(pub Color32);

impl Display for Fill {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0 == Color32::TRANSPARENT { f.write_str(r#" fill="none""#) } else { paint(f, "fill", self.0) }
    }
}

pub struct Outline(pub Stroke);

impl Display for Outline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        paint(f, "stroke", self.0.color)?;
        write!(f, r#" stroke-width="{}""#, Number(self.0.width))
    }
}

fn paint(f: &mut Formatter<'_>, attribute: &str, colour: Color32) -> fmt::Result {
    let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
    write!(f, r##" {attribute}="#{red:02x}{green:02x}{blue:02x}""##)?;
    if alpha < u8::MAX {
        write!(f, r#" {attribute}-opacity="{}""#, Number(f32::from(alpha) / 255.0))?;
    }
    Ok(())
}

/// Any text as character data. What XML forbids becomes U+FFFD.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '\t' | '\n' | '\r' => f.write_char(' '),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ => f.write_char(c),
        })
    }
}
