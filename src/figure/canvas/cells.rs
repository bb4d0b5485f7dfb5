//! Painting a tile: as shapes when it is small and exact, else as one image.

use std::sync::Arc;

use egui::cache::FramePublisher;
use egui::{
    Align2, Color32, ColorImage, Id, Mesh, Painter, Rect, Shape, TextureHandle, TextureOptions, Ui, pos2,
    vec2,
};

use super::{Canvas, Colouring, Projection, unknown_colour};
use crate::figure::theme::{Palette, palette};
use crate::figure::{fonts, paint};
use crate::memory::{Area, ByteState, Cell, Contents, Marks, Tile};

/// A tile with more runs of one colour than this becomes an image, which keeps exports small.
const MAX_RUNS: usize = 9000;
/// Up to this many flagged cells are rare enough to be ringed.
const MAX_RINGS: usize = 12;

/// A tile in colour. It is kept for as long as it is drawn in every frame.
pub struct Layer {
    pub tile: Arc<Tile>,
    body: Body,
    rare: Vec<Area>,
}

enum Body {
    Runs(Vec<(Area, Color32)>),
    Image(TextureHandle),
}

impl Layer {
    /// `may_be_shapes` is false for a picture too small for them to matter.
    pub fn of(
        ui: &Ui,
        contents: &Contents,
        tile: Arc<Tile>,
        colouring: &Colouring<'_>,
        may_be_shapes: bool,
    ) -> Arc<Self> {
        type Cache = FramePublisher<Id, Arc<Layer>>;
        let key =
            colouring.key.with((contents.identity(), &tile.request, palette(ui).is_dark, may_be_shapes));
        let cached = ui.memory_mut(|memory| memory.caches.cache::<Cache>().get(&key).cloned());
        let is_exact =
            tile.request.cell_rows == 1 && tile.request.cell_bytes <= contents.geometry.element().bytes();
        let layer =
            cached.unwrap_or_else(|| Arc::new(Self::new(ui, tile, colouring, may_be_shapes && is_exact)));
        ui.memory_mut(|memory| memory.caches.cache::<Cache>().set(key, layer.clone()));
        layer
    }

    fn new(ui: &Ui, tile: Arc<Tile>, colouring: &Colouring<'_>, may_be_shapes: bool) -> Self {
        let (columns, rows) = (tile.request.columns(), tile.request.rows());
        let colour = |cell: Cell<'_>| {
            if cell.marks == Marks::NONE { Color32::TRANSPARENT } else { (colouring.colour)(&cell) }
        };
        let colours: Vec<_> = tile.cells().map(colour).collect();
        let body = may_be_shapes.then(|| runs(&tile, &colours)).flatten().map_or_else(
            || {
                let image = ColorImage::new([columns as usize, rows as usize], colours);
                Body::Image(ui.ctx().load_texture("tile", image, TextureOptions::NEAREST))
            },
            Body::Runs,
        );
        let flagged = (0..).zip(&tile.marks).filter(|&(_, &marks)| Marks(marks).any(colouring.ringed));
        let area = |(index, _): (u64, _)| tile.request.cell_area(index % columns, index / columns);
        let mut rare: Vec<_> = flagged.take(MAX_RINGS + 1).map(area).collect();
        if rare.len() > MAX_RINGS {
            rare.clear();
        }
        Self { tile, body, rare }
    }

    /// Paints the part that lies in `within`.
    pub fn paint(&self, painter: &Painter, projection: &Projection, within: &Area) {
        match &self.body {
            Body::Runs(runs) => {
                let visible = within.intersect(&projection.visible());
                let bounds = projection.plot.expand(1.0);
                for (area, colour) in runs {
                    let area = area.intersect(&visible);
                    if !area.is_empty() {
                        // The overlap hides the seams that smoothing leaves between neighbours.
                        let mut rect = projection.place(&area);
                        rect.max += vec2(0.4, 0.4);
                        painter.rect_filled(rect.intersect(bounds), 0, *colour);
                    }
                }
            }
            Body::Image(texture) => {
                let mut mesh = Mesh::with_texture(texture.id());
                for piece in projection.pieces(&self.tile.request.area.intersect(within)) {
                    let mut rect = projection.place(&piece);
                    // Thin strips of the unrolled line overlap, or smoothing would let the page show through.
                    rect.max.x += if projection.is_line() && rect.width() < 3.0 { 1.0 } else { 0.0 };
                    mesh.add_rect_with_uv(rect, self.share(&piece), Color32::WHITE);
                }
                painter.add(mesh);
            }
        }
    }

    /// The part of the image that shows `area`.
    fn share(&self, area: &Area) -> Rect {
        let request = &self.tile.request;
        let across = |byte: u64| {
            (byte - request.area.bytes.start) as f64 / (request.columns() * request.cell_bytes) as f64
        };
        let down =
            |row: u64| (row - request.area.rows.start) as f64 / (request.rows() * request.cell_rows) as f64;
        let corner = |byte, row| pos2(across(byte) as f32, down(row) as f32);
        Rect::from_min_max(corner(area.bytes.start, area.rows.start), corner(area.bytes.end, area.rows.end))
    }

    /// Rings the flagged cells when they are few and too small to catch the eye.
    pub fn ring_rare(&self, painter: &Painter, projection: &Projection, colour: Color32, halo: Color32) {
        let rects = self.rare.iter().filter_map(|area| projection.rects(area).first().copied());
        for rect in rects.filter(|rect| rect.size().min_elem() < 12.0) {
            painter.circle_stroke(rect.center(), 11.0, (5.0, halo));
            painter.circle_stroke(rect.center(), 11.5, (2.0, colour));
        }
    }
}

fn runs(tile: &Tile, colours: &[Color32]) -> Option<Vec<(Area, Color32)>> {
    let mut runs = Vec::new();
    for (row, colours) in (0..).zip(colours.chunks(tile.request.columns() as usize)) {
        let mut column = 0;
        for run in colours.chunk_by(|a, b| a == b) {
            let mut area = tile.request.cell_area(column, row);
            column += run.len() as u64;
            area.bytes.end = tile.request.cell_area(column - 1, row).bytes.end;
            runs.extend((run[0] != Color32::TRANSPARENT).then_some((area, run[0])));
        }
        if runs.len() > MAX_RUNS {
            return None;
        }
    }
    Some(runs)
}

/// Whether some of a cell's bytes were written, and others are untouched or unknown.
fn has_gaps(marks: Marks) -> bool {
    marks.any(Marks::ANY_WRITTEN) && marks.any(Marks::UNTOUCHED | Marks::UNKNOWN)
}

fn gap_colour(state: Option<ByteState>, palette: &Palette) -> Option<Color32> {
    match state? {
        ByteState::Untouched => Some(palette.untouched),
        ByteState::Unknown => Some(unknown_colour(palette)),
        ByteState::Written | ByteState::Wrong => None,
    }
}

/// Paints the bytes of partly written elements that hold no value, such as a struct's unwritten members.
/// Gives whether it painted any: it does not when they are too small or too many.
pub fn paint_gaps(
    painter: &Painter,
    projection: &Projection,
    tile: &Tile,
    within: &Area,
    contents: &Contents,
    palette: &Palette,
) -> bool {
    let geometry = &projection.geometry;
    let is_exact = tile.request.cell_rows == 1 && tile.request.cell_bytes == geometry.element().bytes();
    let is_wide = projection.across().points_per_unit * geometry.element().bytes() as f64 >= 5.0;
    if !contents.is_tracked()
        || !is_exact
        || !is_wide
        || !tile.marks.iter().any(|&marks| has_gaps(Marks(marks)))
    {
        return false;
    }
    let mut gaps = Vec::new();
    for piece in projection.pieces(within) {
        let (columns, rows) = tile.request.cells_in(&piece);
        let cells = rows.flat_map(|row| columns.clone().map(move |column| tile.cell(column, row)));
        for Cell { area, .. } in cells.filter(|cell| has_gaps(cell.marks)) {
            let colour =
                |byte| gap_colour(contents.state_of(geometry.offset(area.rows.start, byte)), palette);
            let colours: Vec<_> = area.bytes.clone().map(colour).collect();
            let mut start = area.bytes.start;
            for run in colours.chunk_by(|a, b| a == b) {
                let bytes = start..start + run.len() as u64;
                start = bytes.end;
                let rect = projection.place(&Area { bytes, rows: area.rows.clone() });
                gaps.extend(
                    run[0].map(|colour| Shape::rect_filled(rect.with_max_y(rect.max.y + 0.4), 0, colour)),
                );
            }
            if gaps.len() > MAX_RUNS {
                return false;
            }
        }
    }
    let has_painted = !gaps.is_empty();
    painter.extend(gaps);
    has_painted
}

fn ink_on(fill: Color32, is_written: bool) -> Color32 {
    let ink = if fill.intensity() > 0.52 { Color32::BLACK } else { Color32::WHITE };
    ink.gamma_multiply(if is_written { 0.92 } else { 0.4 })
}

/// Writes each element's value, and closer still its bytes in hex, where there is room.
pub fn write_values(
    painter: &Painter,
    projection: &Projection,
    tile: &Tile,
    within: &Area,
    canvas: &Canvas<'_>,
    palette: &Palette,
) {
    let Canvas { contents, colouring, .. } = canvas;
    let element = projection.geometry.element();
    let byte_points = projection.across().points_per_unit as f32;
    let row_points = projection.points_per_row();
    let has_hex = byte_points >= 17.0;
    let is_exact = tile.request.cell_rows == 1 && tile.request.cell_bytes == element.bytes();
    if !is_exact || row_points < 14.0 || (!has_hex && byte_points * (element.bytes() as f32) < 40.0) {
        return;
    }
    let has_both = has_hex && row_points >= 28.0;
    for piece in projection.pieces(within) {
        let (columns, rows) = tile.request.cells_in(&piece);
        for cell in rows.flat_map(|row| columns.clone().map(move |column| tile.cell(column, row))) {
            let rect = projection.place(&cell.area);
            let fill = (colouring.colour)(&cell);
            let is_written = cell.marks.any(Marks::ANY_WRITTEN);
            let ink = ink_on(fill, is_written);
            let line = |side: f32| rect.center().y + if has_both { side * 7.0 } else { 0.0 };
            let start = projection.geometry.offset(cell.area.rows.start, cell.area.bytes.start);
            for (index, byte) in cell.sample.iter().enumerate().filter(|_| has_hex) {
                let at = pos2(rect.min.x + (index as f32 + 0.5) * byte_points, line(-1.0));
                if projection.plot.expand(byte_points).contains(at) {
                    let offset = start + index as u64;
                    let gap = gap_colour(contents.state_of(offset), palette).filter(|_| has_gaps(cell.marks));
                    let digits =
                        if contents.is_unknown(offset) { "??".to_owned() } else { format!("{byte:02x}") };
                    let ink = gap.map_or(ink, |gap| ink_on(gap, false));
                    painter.text(at, Align2::CENTER_CENTER, digits, fonts::mono(11.5), ink);
                }
            }
            let is_unknown = cell.marks == Marks::UNKNOWN;
            let is_whole = is_written && !(contents.is_tracked() && has_gaps(cell.marks));
            if (is_whole || is_unknown)
                && (has_both || !has_hex)
                && cell.sample.len() as u64 == element.bytes()
            {
                let value = if is_unknown { "?".to_owned() } else { element.format(cell.sample) };
                let room = rect.width() - 3.0;
                let font = paint::fitted(painter, &value, fonts::text(11.0), room, 8.0);
                paint::label(
                    painter,
                    pos2(rect.center().x, line(1.0)),
                    Align2::CENTER_CENTER,
                    &value,
                    font,
                    ink,
                    room,
                );
            }
        }
    }
}
