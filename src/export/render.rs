//! PNG and PDF, both made from the SVG so that all three agree.

use std::sync::{Arc, LazyLock};

use egui::ColorImage;
use krilla::destination::XyzDestination;
use krilla::geom::{Point, Size};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::{tiny_skia, usvg};

use super::svg::{self, Fonts};
use super::{Drawing, Error, Style, png_file};
use crate::figure::fonts::FACES;

fn tree(drawing: &Drawing) -> Result<usvg::Tree, Error> {
    static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        for face in &FACES {
            fonts.load_font_source(usvg::fontdb::Source::Binary(Arc::new(face.outlines)));
        }
        Arc::new(fonts)
    });
    let options = usvg::Options { fontdb: Arc::clone(&FONTS), ..usvg::Options::default() };
    usvg::Tree::from_str(&svg::document(drawing, Fonts::Known, ""), &options).map_err(Error::render)
}

pub(super) fn pixmap(drawing: &Drawing, scale: f32) -> Result<tiny_skia::Pixmap, Error> {
    let scale = scale.clamp(*Style::SCALES.start(), *Style::SCALES.end());
    let size = (drawing.size * scale).round();
    let mut pixmap =
        tiny_skia::Pixmap::new(size.x as u32, size.y as u32).ok_or_else(|| Error::render("it is empty"))?;
    resvg::render(&tree(drawing)?, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    Ok(pixmap)
}

pub fn pixels(drawing: &Drawing, scale: f32) -> Result<ColorImage, Error> {
    let pixmap = pixmap(drawing, scale)?;
    Ok(ColorImage::from_rgba_premultiplied(
        [pixmap.width() as usize, pixmap.height() as usize],
        pixmap.data(),
    ))
}

pub fn png(drawing: &Drawing, scale: f32) -> Result<Vec<u8>, Error> {
    let image = pixels(drawing, scale)?;
    let rgba: Vec<_> = image.pixels().iter().map(egui::Color32::to_srgba_unmultiplied).collect();
    png_file::encode(image.resolution().map(|side| side as u32), rgba.as_flattened()).map_err(Error::render)
}

/// One page for each drawing, with real text, embedded fonts and its title as a bookmark.
pub fn pdf(pages: impl IntoIterator<Item = Result<Drawing, Error>>) -> Result<Vec<u8>, Error> {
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
        let tree = tree(&drawing)?;
        let mut page = document.start_page_with(PageSettings::new(size));
        let mut surface = page.surface();
        surface.draw_svg(&tree, size, SvgSettings::default());
        surface.finish();
        page.finish();
    }
    document.set_outline(bookmarks);
    document.finish().map_err(|error| Error::render(format!("{error:?}")))
}
