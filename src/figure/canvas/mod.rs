//! The byte canvas: one picture for every buffer, from gigabytes down to single bytes.
//!
//! It draws [`Contents`] from a [`Viewpoint`] in a [`Colouring`], and costs the same whatever the buffer's
//! size. `app::canvas` adds the pointer and the keyboard.

mod cells;
mod projection;
mod rulers;

use std::sync::Arc;

use egui::{Align2, Color32, Id, Painter, Rect, StrokeKind, Ui, vec2};

pub use projection::{Projection, Scale};

use self::cells::Layer;
use super::paint::{self, Swatch};
use super::theme::{Palette, palette};
use crate::memory::size::{bytes, counted};
use crate::memory::{Area, Cell, Contents, Geometry, Marks, Region, Tile, TileRequest};
use crate::report::Viewpoint;

const UNROLL_SECONDS: f32 = 1.1;
/// How strongly padding is hatched.
const HATCH_STRENGTH: f32 = 0.8;

/// How cells get their colours.
#[derive(Clone, Copy)]
pub struct Colouring<'a> {
    /// Must change whenever `colour` would answer differently for the same contents and theme.
    pub key: Id,
    /// [`colour_of`] does most of the work.
    pub colour: &'a dyn Fn(&Cell<'_>) -> Color32,
    /// Cells with these marks get a ring when there are only a few.
    pub ringed: Marks,
}

/// The colours that mean the same in every view. `data` is asked only for written data.
pub fn colour_of(marks: Marks, palette: &Palette, data: impl FnOnce() -> Color32) -> Color32 {
    if marks.any(Marks::PADDING_WRITTEN | Marks::GUARD_WRITTEN) {
        palette.mistake
    } else if marks.any(Marks::DATA_WRITTEN) {
        data()
    } else if marks.any(Marks::UNTOUCHED) {
        palette.untouched
    } else if marks.any(Marks::PADDING) {
        palette.card
    } else {
        guard_colour(palette)
    }
}

pub fn guard_colour(palette: &Palette) -> Color32 {
    palette.tint(palette.accent, 0.14)
}

/// For bytes whose value nobody knows.
pub fn unknown_colour(palette: &Palette) -> Color32 {
    palette.tint(palette.accent, 0.34)
}

/// A colour of the data ramp, `share` from 0 to 1.
pub fn ramp(palette: &Palette, share: f32) -> Color32 {
    palette.data_ramp[0]
        .lerp_to_gamma(palette.data_ramp[1], if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) })
}

/// The legend's mark for padding of this colour.
pub fn padding_swatch(palette: &Palette, fill: Color32) -> Swatch {
    Swatch::Hatched { fill, lines: palette.hatch.gamma_multiply(HATCH_STRENGTH) }
}

#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    /// Tells canvases of one `ui` apart, and is its accessible name.
    pub name: &'a str,
    pub contents: &'a Contents,
    pub viewpoint: &'a Viewpoint,
    pub colouring: Colouring<'a>,
    /// The label of the guard rows, if the geometry has any.
    pub beyond: &'a str,
}

/// What a canvas has just drawn.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub name: String,
    /// For overlays and for the pointer.
    pub projection: Projection,
    pub minimap: Option<Projection>,
    /// The tiles that this picture needs, if the contents lack any of them.
    pub missing: Vec<TileRequest>,
    /// Whether an element that is only partly written shows which of its bytes are not.
    pub shows_gaps: bool,
}

impl Drawn {
    /// A painter for overlays, clipped to the bytes.
    pub fn painter(&self, ui: &Ui) -> Painter {
        ui.painter().with_clip_rect(self.projection.plot.expand(1.5))
    }
}

impl Canvas<'_> {
    /// Fills `rect`, rulers included.
    pub fn draw(&self, ui: &Ui, rect: Rect) -> Drawn {
        self.draw_with(ui, rect, |_, _| {})
    }

    /// The same, with `overlay` painted over the bytes and under the selection and the minimap.
    pub fn draw_with(&self, ui: &Ui, rect: Rect, overlay: impl FnOnce(&Painter, &Projection)) -> Drawn {
        self.draw_at(ui, rect, Scale::ANY, overlay)
    }

    /// The same, at no more than `largest` until the user zooms in.
    pub fn draw_at(
        &self,
        ui: &Ui,
        rect: Rect,
        largest: Scale,
        overlay: impl FnOnce(&Painter, &Projection),
    ) -> Drawn {
        let geometry = self.contents.geometry;
        let palette = palette(ui);
        let id = ui.scope_id().with((self.name, "unrolled"));
        let unrolled = ui.ctx().animate_bool_with_time(id, self.viewpoint.is_unrolled, UNROLL_SECONDS);
        let mut plot = rulers::plot(ui, rect, &geometry);
        // The line has no row labels, and takes their room.
        plot.min.x = egui::lerp(plot.min.x..=rect.min.x, unrolled);
        let projection = Projection::new(geometry, plot, largest, self.viewpoint, unrolled);
        let painter = ui.painter().with_clip_rect(projection.plot);
        let requests = projection.requests();
        let shows_gaps = self.paint_bytes(ui, &painter, &projection, &requests);

        let is_still = projection.is_still();
        let painter = ui.painter().with_clip_rect(projection.plot.expand(1.5));
        if is_still {
            if projection.is_rows() {
                rulers::around_rows(ui, &projection, rect);
            } else {
                rulers::around_line(ui, &projection);
            }
            rulers::boundaries(ui, &painter, &projection, self.beyond);
            overlay(&painter, &projection);
            self.outline_selection(&painter, &projection, palette);
        }
        let is_zoomed = !self.viewpoint.is_fitted() && projection.max_zoom() > 0.0;
        let minimap = (is_still && is_zoomed).then(|| self.minimap(ui, &projection));
        let is_complete = requests.iter().all(|request| self.contents.has(request));
        Drawn {
            name: self.name.to_owned(),
            projection,
            minimap,
            missing: if is_complete { Vec::new() } else { requests },
            shows_gaps,
        }
    }

    /// Gives whether gaps within elements were drawn.
    fn paint_bytes(
        &self,
        ui: &Ui,
        painter: &Painter,
        projection: &Projection,
        requests: &[TileRequest],
    ) -> bool {
        let palette = palette(ui);
        let finest: Vec<_> =
            requests.iter().map(|request| self.paint_tiles(ui, painter, projection, request)).collect();
        if !projection.is_still() {
            return false;
        }
        let finest: Vec<_> = finest
            .iter()
            .zip(requests)
            .filter_map(|(layer, request)| Some((layer.as_ref()?, request)))
            .collect();
        let mut shows_gaps = false;
        for (layer, request) in &finest {
            shows_gaps |=
                cells::paint_gaps(painter, projection, &layer.tile, &request.area, self.contents, palette);
        }
        hatch_padding(painter, projection, palette);
        let coarse = requests.iter().find_map(|request| self.too_coarse(projection, request));
        match coarse {
            Some(cell) => {
                rulers::tag(ui, painter, projection.plot.min + vec2(6.0, 6.0), Align2::LEFT_TOP, &cell);
            }
            None => rulers::grid(painter, projection, palette.page),
        }
        for (layer, request) in finest {
            cells::write_values(painter, projection, &layer.tile, &request.area, self, palette);
            layer.ring_rare(painter, projection, palette.mistake, palette.page);
        }
        shows_gaps
    }

    /// A warning if some of the view has only cells so large that they could pass for single elements.
    fn too_coarse(&self, projection: &Projection, wanted: &TileRequest) -> Option<String> {
        let visible = wanted.area.intersect(&projection.visible());
        let tiles = self.contents.tiles(wanted);
        let held = &tiles.iter().rfind(|tile| tile.request.area.covers(&visible))?.request;
        let is_coarse = held.cell_bytes > 4 * wanted.cell_bytes || held.cell_rows > 4 * wanted.cell_rows;
        let size = bytes(held.cell_bytes);
        let rows = counted(held.cell_rows, "row");
        is_coarse.then(|| format!("Not all the detail is here: large cells sum up {size} of {rows}"))
    }

    /// Paints the best tiles at hand, and gives the one on top.
    fn paint_tiles(
        &self,
        ui: &Ui,
        painter: &Painter,
        projection: &Projection,
        request: &TileRequest,
    ) -> Option<Arc<Layer>> {
        let mut top = None;
        for tile in self.contents.tiles(request) {
            let layer = top.insert(Layer::of(ui, self.contents, tile, &self.colouring, true));
            layer.paint(painter, projection, &request.area);
        }
        if top.is_none() {
            for rect in projection.rects(&request.area) {
                painter.rect_filled(rect, 0, palette(ui).untouched);
            }
        }
        top
    }

    fn outline_selection(&self, painter: &Painter, projection: &Projection, palette: &Palette) {
        let Some(selection) = self.viewpoint.selection else { return };
        for rect in projection.rects_of_run(&selection.offsets(&projection.geometry), 5.0) {
            outline(painter, rect, palette.text, palette);
        }
    }

    fn minimap(&self, ui: &Ui, projection: &Projection) -> Projection {
        let palette = palette(ui);
        let size = (projection.plot.size() * vec2(0.2, 0.3)).min(vec2(150.0, 90.0));
        let rect = Rect::from_min_size(projection.plot.max - size - vec2(9.0, 9.0), size);
        ui.painter().rect(rect.expand(4.0), 5, palette.page, (1.0, palette.line), StrokeKind::Inside);
        let small = thumbnail(ui, rect, self.contents, &self.colouring, false);
        let seen = small.place(&projection.visible());
        let seen = Rect::from_center_size(seen.center(), seen.size().max(vec2(5.0, 5.0)));
        outline(ui.painter(), seen, palette.text, palette);
        small
    }
}

/// The scale at which a canvas in `rect` shows all of a buffer.
pub fn fitting_scale(ui: &Ui, rect: Rect, geometry: Geometry) -> Scale {
    let plot = rulers::plot(ui, rect, &geometry);
    let fitted = Projection::new(geometry, plot, Scale::ANY, &Viewpoint::default(), 0.0);
    Scale { points_per_byte: fitted.bytes.points_per_unit, points_per_row: fitted.rows.points_per_unit }
}

/// All of a buffer stretched over `rect`, with no rulers.
pub fn thumbnail(
    ui: &Ui,
    rect: Rect,
    contents: &Contents,
    colouring: &Colouring<'_>,
    may_be_shapes: bool,
) -> Projection {
    let projection = Projection::filling(contents.geometry, rect);
    let palette = palette(ui);
    let painter = ui.painter().with_clip_rect(rect);
    let everything: Area = contents.geometry.area();
    painter.rect_filled(rect, 0, palette.untouched);
    let requests = projection.requests();
    if let Some(tile) = requests.first().and_then(|request| contents.tiles(request).into_iter().next()) {
        let layer = Layer::of(ui, contents, tile, colouring, may_be_shapes);
        layer.paint(&painter, &projection, &everything);
        layer.ring_rare(&painter, &projection, palette.mistake, palette.page);
    }
    hatch_padding(&painter, &projection, palette);
    projection
}

/// The rows of one tile, at the buffer's whole width, stretched over `rect`.
pub fn strip(ui: &Ui, rect: Rect, contents: &Contents, tile: Arc<Tile>, colouring: &Colouring<'_>) {
    let area = tile.request.area.clone();
    let row_points = rect.height() / (area.rows.end - area.rows.start) as f32;
    let top = rect.min.y - row_points * area.rows.start as f32;
    let whole =
        rect.with_min_y(top).with_max_y(top + row_points * contents.geometry.rows_with_guard() as f32);
    let projection = Projection::filling(contents.geometry, whole);
    Layer::of(ui, contents, tile, colouring, false).paint(
        &ui.painter().with_clip_rect(rect),
        &projection,
        &area,
    );
}

/// A frame that shows on any colour.
pub fn outline(painter: &Painter, rect: Rect, colour: Color32, palette: &Palette) {
    painter.rect_stroke(rect, 1, (3.5, palette.page), StrokeKind::Middle);
    painter.rect_stroke(rect, 1, (1.5, colour), StrokeKind::Middle);
}

fn hatch_padding(painter: &Painter, projection: &Projection, palette: &Palette) {
    let padding = projection.geometry.area_of(Region::Padding);
    let points = (padding.bytes.end - padding.bytes.start) as f64 * projection.across().points_per_unit;
    // Fainter once values are written over it.
    let strength = if projection.across().points_per_unit >= 10.0 { 0.3 } else { HATCH_STRENGTH };
    if points >= 3.0 {
        for rect in projection.rects(&padding) {
            paint::hatch(painter, rect, palette.hatch.gamma_multiply(strength));
        }
    }
}
