//! Laid-out text as real `<text>` elements, and the fonts that they need.

use base64::prelude::{BASE64_STANDARD, Engine};
use egui::epaint::TextShape;
use egui::epaint::text::Glyph;
use egui::{Color32, Pos2, TextFormat};
use maud::{Markup, html};
use unicode_width::UnicodeWidthChar;

use super::markup::{Colour, Number, Point, allowed_line};
use super::{Fonts, Writer};
use crate::export::other_scripts::is_foreign;
use crate::figure::fonts::{FACES, face_index_for};

pub fn write(writer: &mut Writer<'_>, shape: &TextShape) {
    let job = &shape.galley.job;
    // A glyph does not say which section it belongs to, but there is one glyph for each character.
    let mut offsets = job.text.char_indices().map(|(offset, _)| offset);
    let section_at = |offset: Option<usize>| {
        let offset = offset.unwrap_or(usize::MAX);
        let index = job.sections.partition_point(|section| usize::from(section.byte_range.end) <= offset);
        index.min(job.sections.len().saturating_sub(1))
    };
    for row in &shape.galley.rows {
        let glyphs: Vec<_> = row.glyphs.iter().map(|glyph| (section_at(offsets.next()), glyph)).collect();
        for run in glyphs.chunk_by(|a, b| a.0 == b.0) {
            let Some(section) = job.sections.get(run[0].0) else { continue };
            let glyphs: Vec<_> = run.iter().map(|&(_, glyph)| glyph).collect();
            let mut rest = &glyphs[..];
            while let Some(piece) = rest.split_off(..first_piece(rest, &section.format).max(1)) {
                write_run(writer, shape, shape.pos + row.pos.to_vec2(), piece, &section.format);
            }
        }
        if row.ends_with_newline {
            offsets.next();
        }
    }
}

/// How many of `glyphs` go into one element: those of one bundled face, or a phrase in another script.
///
/// Such a phrase keeps its spaces and punctuation, so that its words can run from the right.
fn first_piece(glyphs: &[&Glyph], format: &TextFormat) -> usize {
    let Some(first) = glyphs.first() else { return 0 };
    if is_foreign(first.chr) {
        // Chinese and Arabic seldom share a font.
        let is_wide = |c: char| c.width() == Some(2);
        let goes_on =
            |c: char| if is_foreign(c) { is_wide(c) == is_wide(first.chr) } else { !c.is_alphanumeric() };
        let phrase = glyphs.iter().take_while(|glyph| goes_on(glyph.chr));
        let ends = (1..).zip(phrase).filter(|(_, glyph)| is_foreign(glyph.chr));
        return ends.last().map_or(0, |(end, _)| end);
    }
    let face = |glyph: &Glyph| face_index_for(&format.font_id.family, glyph.chr);
    let is_accent = |glyph: &Glyph| glyph.advance_width == 0.0;
    glyphs
        .iter()
        .take_while(|glyph| face(glyph) == face(first) && (is_accent(glyph) || !is_foreign(glyph.chr)))
        .count()
}

fn write_run(writer: &mut Writer<'_>, shape: &TextShape, row: Pos2, glyphs: &[&Glyph], format: &TextFormat) {
    let is_ink = |glyph: &&Glyph| !glyph.chr.is_whitespace();
    let (Some(first), Some(last)) = (glyphs.iter().position(is_ink), glyphs.iter().rposition(is_ink)) else {
        return;
    };
    let text: String = glyphs[first..=last].iter().map(|glyph| glyph.chr).collect();
    // The lines are already broken, and a plain space is what people search for.
    let text = text.replace('\u{a0}', " ");
    let own_colour = if format.color == Color32::PLACEHOLDER { shape.fallback_color } else { format.color };
    let fill = Colour(shape.override_text_color.unwrap_or(own_colour).gamma_multiply(shape.opacity_factor));

    let index = face_index_for(&format.font_id.family, glyphs[first].chr);
    writer.faces_used[index] = true;
    let face = &FACES[index];
    let start = row + glyphs[first].pos.to_vec2();
    // The font of another script has widths of its own.
    let holds_width = last > first && (writer.fonts == Fonts::Embedded || is_foreign(glyphs[first].chr));
    let width = holds_width.then(|| Number(glyphs[last].max_x() - glyphs[first].pos.x));
    let turn = (shape.angle != 0.0)
        .then(|| format!("rotate({} {})", Number(shape.angle.to_degrees()), Point(shape.pos)));
    writer.element(html! {
        text x=(Number(start.x)) y=(Number(start.y)) font-family={ (face.family) "," (face.generic) }
            font-weight=(face.weight) font-size=(Number(format.font_id.size))
            textLength=[width] lengthAdjust=[holds_width.then_some("spacingAndGlyphs")] transform=[turn]
            fill=(fill) fill-opacity=[fill.opacity()] { (allowed_line(&text)) }
    });
}

/// The style sheet, with each font that was used.
pub fn styles(writer: &Writer<'_>) -> Markup {
    let faces = FACES.iter().zip(writer.faces_used).filter_map(|(face, is_used)| is_used.then_some(face));
    html! {
        style {
            "text{white-space:pre;font-variant-ligatures:none;text-rendering:geometricPrecision}\n"
            @for face in faces {
                "@font-face{font-family:'" (face.family) "';font-weight:" (face.weight)
                ";src:url(data:font/woff2;base64," (BASE64_STANDARD.encode(face.woff2)) ")}\n"
            }
        }
    }
}
