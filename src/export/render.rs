//! PNG and PDF, both made from the SVG so that all three agree.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use egui::ColorImage;
use krilla::destination::XyzDestination;
use krilla::geom::{Point, Size};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::usvg::fontdb::{Database, Source};
use resvg::{tiny_skia, usvg};

use super::other_scripts::{self, Boxes};
use super::svg::{self, Fonts};
use super::{Drawing, Error, Style, png_file};
use crate::figure::fonts::FACES;

static BUNDLED_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    for face in &FACES {
        fonts.load_font_source(Source::Binary(Arc::new(face.outlines)));
    }
    Arc::new(fonts)
});

/// Reading the system's fonts takes time, so only a drawing that needs them does it. A browser offers none.
static ALL_FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::clone(&BUNDLED_FONTS);
    fonts.load_system_fonts();
    Arc::new(fonts)
});

/// Adds the characters that no font has to `boxes`.
fn tree(drawing: &Drawing, boxes: &mut Boxes) -> Result<usvg::Tree, Error> {
    let document = svg::document(drawing, Fonts::Known, "");
    let fonts = if document.contains(other_scripts::is_foreign) { &*ALL_FONTS } else { &*BUNDLED_FONTS };
    let mut options = usvg::Options { fontdb: Arc::clone(fonts), ..usvg::Options::default() };
    options.font_resolver.select_fallback = Box::new(other_scripts::fallback);
    let tree = usvg::Tree::from_str(&document, &options).map_err(Error::render)?;
    boxes.add_those_of(tree.root());
    Ok(tree)
}

/// `scale`, within its limits.
pub(super) fn usable(scale: f32) -> f32 {
    scale.clamp(*Style::SCALES.start(), *Style::SCALES.end())
}

/// The width and the height, in pixels.
pub(super) fn resolution(drawing: &Drawing, scale: f32) -> [u32; 2] {
    let size = (drawing.size * scale).round();
    [size.x as u32, size.y as u32]
}

/// Some rows of a drawing's pixels.
pub(super) fn rows(
    drawing: &Drawing,
    scale: f32,
    rows: Range<u32>,
    boxes: &mut Boxes,
) -> Result<tiny_skia::Pixmap, Error> {
    let [width, _] = resolution(drawing, scale);
    let mut pixmap =
        tiny_skia::Pixmap::new(width, rows.end - rows.start).ok_or_else(|| Error::render("it is empty"))?;
    let placing = tiny_skia::Transform::from_scale(scale, scale).post_translate(0.0, -(rows.start as f32));
    resvg::render(&tree(drawing, boxes)?, placing, &mut pixmap.as_mut());
    Ok(pixmap)
}

pub fn pixels(drawing: &Drawing, scale: f32, boxes: &mut Boxes) -> Result<ColorImage, Error> {
    let scale = usable(scale);
    let [_, height] = resolution(drawing, scale);
    let pixmap = rows(drawing, scale, 0..height, boxes)?;
    Ok(ColorImage::from_rgba_premultiplied(
        [pixmap.width() as usize, pixmap.height() as usize],
        pixmap.data(),
    ))
}

pub fn png(drawing: &Drawing, scale: f32, boxes: &mut Boxes) -> Result<Vec<u8>, Error> {
    let image = pixels(drawing, scale, boxes)?;
    let rgba: Vec<_> = image.pixels().iter().map(egui::Color32::to_srgba_unmultiplied).collect();
    png_file::encode(image.resolution().map(|side| side as u32), rgba.as_flattened()).map_err(Error::render)
}

/// One page for each drawing, with real text, embedded fonts and its title as a bookmark.
pub fn pdf(
    pages: impl IntoIterator<Item = Result<Drawing, Error>>,
    boxes: &mut Boxes,
) -> Result<Vec<u8>, Error> {
    let mut document = krilla::Document::new();
    let mut bookmarks = Outline::new();
    for (index, drawing) in pages.into_iter().enumerate() {
        let drawing = drawing?;
        if index == 0 {
            let creator = format!("memloupe {}", env!("CARGO_PKG_VERSION"));
            document.set_metadata(Metadata::new().title(drawing.title.clone()).creator(creator));
        }
        let top = XyzDestination::new(index, Point::from_xy(0.0, 0.0));
        bookmarks.push_child(OutlineNode::new(drawing.title.clone(), top));
        let size =
            Size::from_wh(drawing.size.x, drawing.size.y).ok_or_else(|| Error::render("it is empty"))?;
        let tree = tree(&drawing, boxes)?;
        let mut page = document.start_page_with(PageSettings::new(size));
        let mut surface = page.surface();
        surface.draw_svg(&tree, size, SvgSettings::default());
        surface.finish();
        page.finish();
    }
    document.set_outline(bookmarks);
    document.finish().map_err(|error| Error::render(format!("{error:?}")))
}
