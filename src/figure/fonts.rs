//! The bundled typefaces: Inter for words, JetBrains Mono for code and for numbers that change.
//!
//! The files are subsets (Latin, Greek, Cyrillic and a few symbols) with no ligatures.

use egui::{FontData, FontDefinitions, FontFamily, FontId};

pub struct Face {
    pub family: &'static str,
    pub weight: u16,
    /// What a viewer that ignores embedded fonts should use.
    pub generic: &'static str,
    pub outlines: &'static [u8],
    pub woff2: &'static [u8],
}

macro_rules! face {
    ($family:literal, $weight:literal, $generic:literal, $file:literal, $extension:literal) => {
        Face {
            family: $family,
            weight: $weight,
            generic: $generic,
            outlines: include_bytes!(concat!("../../assets/fonts/", $file, $extension)),
            woff2: include_bytes!(concat!("../../assets/fonts/", $file, ".woff2")),
        }
    };
}

pub static FACES: [Face; 3] = [
    face!("Inter", 400, "Helvetica,Arial,sans-serif", "Inter-Regular", ".otf"),
    face!("Inter", 600, "Helvetica,Arial,sans-serif", "Inter-SemiBold", ".otf"),
    face!("JetBrains Mono", 400, "monospace", "JetBrainsMono-Regular", ".ttf"),
];

pub fn text(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, strong_family())
}

pub fn mono(size: f32) -> FontId {
    FontId::monospace(size)
}

fn strong_family() -> FontFamily {
    FontFamily::Name("strong".into())
}

fn face_index(family: &FontFamily) -> usize {
    match family {
        FontFamily::Proportional => 0,
        FontFamily::Monospace => 2,
        FontFamily::Name(_) => 1,
    }
}

/// The position in [`FACES`] of the face that has `c`: each typeface lacks a few of the other's symbols.
pub fn face_index_for(family: &FontFamily, c: char) -> usize {
    match c {
        '▴' | '▸' | '▾' | '◂' | '✕' => face_index(&FontFamily::Monospace),
        '○' if *family == FontFamily::Monospace => face_index(&FontFamily::Proportional),
        _ => face_index(family),
    }
}

pub(super) fn definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (index, face) in FACES.iter().enumerate() {
        fonts.font_data.insert(index.to_string(), FontData::from_static(face.outlines).into());
    }
    for (family, fallback) in
        [(FontFamily::Proportional, 2), (strong_family(), 2), (FontFamily::Monospace, 0)]
    {
        let faces = vec![face_index(&family).to_string(), fallback.to_string()];
        fonts.families.insert(family, faces);
    }
    fonts
}
