//! Characters that the bundled fonts lack, such as Chinese or Arabic.
//!
//! A drawing only keeps room for them. Whatever shows its SVG then shapes them, with a font of the system.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::{Color32, ColorImage, FontPriority, GlyphBitmap, GlyphRasterizer, RasterizedGlyph, Vec2};
use resvg::usvg::fontdb::{Database, FaceInfo, ID, Source, Stretch, Style};
use resvg::usvg::{Group, Node};
use skrifa::{FontRef, MetadataProvider};
use unicode_width::UnicodeWidthStr;

use crate::figure::fonts::FACES;

/// A Chinese character takes two columns, and an Arabic letter one.
const EMS_PER_COLUMN: f32 = 0.5;
const MOST_NAMED: usize = 8;

pub fn is_foreign(c: char) -> bool {
    let is_drawn = !c.is_ascii() && !c.is_whitespace() && !c.is_control();
    is_drawn && !FACES.iter().any(|face| has_glyph(face.outlines, 0, c))
}

fn has_glyph(file: &[u8], index: u32, c: char) -> bool {
    FontRef::from_index(file, index).is_ok_and(|font| font.charmap().map(c).is_some())
}

/// Makes each foreign character a blank glyph. That also keeps right-to-left text in the order of its characters.
pub fn room_keeper() -> GlyphRasterizer {
    let keeper = GlyphRasterizer::new("memloupe::other_scripts", |request| {
        request.cluster.starts_with(is_foreign).then(|| RasterizedGlyph {
            bitmap: GlyphBitmap {
                image: ColorImage::filled([1, 1], Color32::TRANSPARENT),
                offset_px: Vec2::ZERO,
                is_color: false,
            },
            advance_px: request.cluster.width() as f32 * EMS_PER_COLUMN * request.font_size_px,
        })
    });
    keeper.with_priority(FontPriority::Highest)
}

/// The font with `c` that is most like the first of `tried`.
pub fn fallback(c: char, tried: &[ID], fonts: &mut Arc<Database>) -> Option<ID> {
    let wanted = fonts.face(*tried.first()?)?;
    let mut faces: Vec<&FaceInfo> = fonts.faces().filter(|face| !tried.contains(&face.id)).collect();
    faces.sort_by_key(|face| {
        let is_bundled = matches!(face.source, Source::Binary(_));
        let is_plain = face.style == Style::Normal && face.stretch == Stretch::Normal;
        (
            !is_bundled,
            !is_plain,
            face.weight.0.abs_diff(wanted.weight.0),
            face.monospaced,
            &face.post_script_name,
        )
    });
    let has_it = |id: &ID| fonts.with_face_data(*id, |file, index| has_glyph(file, index, c)) == Some(true);
    faces.iter().map(|face| face.id).find(has_it)
}

/// The characters that no font has.
#[derive(Default)]
pub struct Boxes(BTreeSet<char>);

impl Boxes {
    pub(super) fn add_those_of(&mut self, group: &Group) {
        for node in group.children() {
            match node {
                Node::Group(inner) => self.add_those_of(inner),
                Node::Text(text) => {
                    let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
                    let missing = glyphs.filter(|glyph| glyph.id.0 == 0);
                    self.0.extend(missing.flat_map(|glyph| glyph.text.chars()));
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
    }

    /// Some sentences, if there are any boxes.
    pub fn warning(&self) -> Option<String> {
        let named: Vec<_> = self.0.iter().take(MOST_NAMED).map(char::to_string).collect();
        let more = if self.0.len() > MOST_NAMED { " …" } else { "" };
        (!named.is_empty()).then(|| {
            format!(
                "Some characters came out as boxes, for want of a font: {}{more}. Export an SVG, which keeps \
                 them as text, or use a desktop that has a font for them.",
                named.join(" ")
            )
        })
    }
}
