//! The one mapping between a buffer's bytes and the screen.

use std::ops::Range;

use egui::{Pos2, Rangef, Rect, lerp, vec2};

use crate::memory::{Area, Geometry, TileRequest};
use crate::report::{Position, Viewpoint};

/// The closest zoom, at which a byte has room for its hex digits and a row for a value under them.
const MAX_POINTS_PER_BYTE: f64 = 26.0;
const MAX_POINTS_PER_ROW: f64 = 38.0;
const LINE_HEIGHT: f32 = 130.0;
/// The smallest cell that a tile is asked for, and the most cells across and down.
const MIN_CELL_POINTS: f64 = 1.5;
const MAX_CELLS: [f64; 2] = [1200.0, 600.0];
/// Tiles end on multiples of this many cells, so that a small pan needs no new one.
const SNAP_CELLS: u64 = 32;
/// Far enough off any screen, and still exact as an `f32`.
const FAR_POINTS: f64 = 1e6;

/// How large a buffer's bytes are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub points_per_byte: f64,
    pub points_per_row: f64,
}

impl Scale {
    /// As large as fits. A very small buffer may be drawn larger than the closest zoom, to use the room.
    pub const ANY: Self =
        Self { points_per_byte: 2.0 * MAX_POINTS_PER_BYTE, points_per_row: 2.0 * MAX_POINTS_PER_ROW };

    /// The largest scale within this one at which a picture has the shape that it gets within `other` too.
    pub fn shaped_like(self, other: Self) -> Self {
        let across = self.points_per_byte.min(other.points_per_byte);
        let down = self.points_per_row.min(other.points_per_row);
        let growth = (self.points_per_byte / across).min(self.points_per_row / down);
        Self { points_per_byte: across * growth, points_per_row: down * growth }
    }
}

/// Bytes or rows along one side of the picture.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    length: u64,
    screen: Rangef,
    pub centre: Position,
    pub points_per_unit: f64,
    /// The zoom at which this axis stops growing.
    pub max_zoom: f64,
}

impl Axis {
    /// A unit takes at most `max_fit` points before any zoom, and zooming in stops at `max_points`.
    fn new(length: u64, screen: Rangef, max_fit: f64, max_points: f64, zoom: f64, centre: Position) -> Self {
        let span = f64::from(screen.span().max(1.0));
        let fit = (span / length as f64).min(max_fit);
        let max_zoom = (max_points / fit).log2().max(0.0);
        let points_per_unit = fit * zoom.max(0.0).min(max_zoom).exp2();
        let half = span / 2.0 / points_per_unit;
        let centre = centre.min(Position::at(length).moved(-half)).max(Position::at(0).moved(half));
        Self { length, screen, centre, points_per_unit, max_zoom }
    }

    /// Where a byte or a row begins.
    pub fn screen(&self, index: u64) -> f32 {
        let from_centre = Position::at(index).distance_from(self.centre) * self.points_per_unit;
        self.screen.center() + from_centre.clamp(-FAR_POINTS, FAR_POINTS) as f32
    }

    pub fn span(&self, range: &Range<u64>) -> Rangef {
        Rangef::new(self.screen(range.start), self.screen(range.end))
    }

    pub fn position(&self, screen: f32) -> Position {
        self.centre.moved(f64::from(screen - self.screen.center()) / self.points_per_unit)
    }

    /// The centre that puts `position` at `screen`.
    pub fn centre_with(&self, position: Position, screen: f32) -> Position {
        position.moved(f64::from(self.screen.center() - screen) / self.points_per_unit)
    }

    pub fn visible(&self) -> Range<u64> {
        let end = (self.position(self.screen.max).index() + 1).min(self.length);
        self.position(self.screen.min).index().min(end - 1)..end
    }

    fn units_per_cell(&self, max_cells: f64) -> f64 {
        MIN_CELL_POINTS.max(f64::from(self.screen.span()) / max_cells) / self.points_per_unit
    }
}

/// Where a buffer's bytes are in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub geometry: Geometry,
    /// The room for the bytes, inside the rulers.
    pub plot: Rect,
    /// The limit on the rows' scale before any zoom.
    largest: Scale,
    pub bytes: Axis,
    pub rows: Axis,
    pub line: Axis,
    /// 0 as rows, 1 as one line, and between them on the way.
    pub unrolled: f32,
}

impl Projection {
    pub fn new(geometry: Geometry, plot: Rect, largest: Scale, viewpoint: &Viewpoint, unrolled: f32) -> Self {
        let Viewpoint { zoom, centre, .. } = *viewpoint;
        let across = |length, max_fit, zoom, centre| {
            Axis::new(length, plot.x_range(), max_fit, MAX_POINTS_PER_BYTE, zoom, centre)
        };
        Self {
            geometry,
            plot,
            largest,
            bytes: across(geometry.pitch_bytes(), largest.points_per_byte, zoom[0], centre[0]),
            rows: Axis::new(
                geometry.rows_with_guard(),
                plot.y_range(),
                largest.points_per_row,
                MAX_POINTS_PER_ROW,
                zoom[0],
                centre[1],
            ),
            line: across(geometry.bytes_with_guard(), Scale::ANY.points_per_byte, zoom[1], centre[2]),
            unrolled,
        }
    }

    /// The same picture from another viewpoint.
    pub fn seen_from(&self, viewpoint: &Viewpoint) -> Self {
        Self::new(self.geometry, self.plot, self.largest, viewpoint, self.unrolled)
    }

    /// All of a buffer, stretched over `plot` however small the buffer is.
    pub fn filling(geometry: Geometry, plot: Rect) -> Self {
        let fill =
            |length, screen| Axis::new(length, screen, FAR_POINTS, FAR_POINTS, 0.0, Position::default());
        let bytes = fill(geometry.pitch_bytes(), plot.x_range());
        let rows = fill(geometry.rows_with_guard(), plot.y_range());
        Self { geometry, plot, largest: Scale::ANY, bytes, rows, line: bytes, unrolled: 0.0 }
    }

    /// The part of the plot that the rows take. A few rows leave the rest empty, and the line is centred in all of it.
    pub fn taken(&self) -> Rect {
        let last = self.rows.screen(self.geometry.rows_with_guard()).min(self.plot.max.y);
        self.plot.with_max_y(lerp(last..=self.plot.max.y, self.unrolled))
    }

    pub fn is_line(&self) -> bool {
        self.unrolled >= 1.0
    }

    pub fn is_rows(&self) -> bool {
        self.unrolled <= 0.0
    }

    /// Whether it is not on its way between the two.
    pub fn is_still(&self) -> bool {
        self.is_rows() || self.is_line()
    }

    /// The axis that runs across the picture.
    pub fn across(&self) -> &Axis {
        if self.is_line() { &self.line } else { &self.bytes }
    }

    pub fn max_zoom(&self) -> f64 {
        if self.is_line() { self.line.max_zoom } else { self.bytes.max_zoom.max(self.rows.max_zoom) }
    }

    /// Where the unrolled line runs.
    pub fn band(&self) -> Rangef {
        Rangef::point(self.plot.center().y).expand(LINE_HEIGHT.min(self.plot.height() * 0.42) / 2.0)
    }

    pub fn points_per_row(&self) -> f32 {
        if self.is_line() { self.band().span() } else { self.rows.points_per_unit as f32 }
    }

    /// An area that holds all that is on screen.
    pub fn visible(&self) -> Area {
        if !self.is_line() {
            return Area { bytes: self.bytes.visible(), rows: self.rows.visible() };
        }
        let offsets = self.line.visible();
        let (first, start) = self.geometry.locate(offsets.start);
        let (last, end) = self.geometry.locate(offsets.end - 1);
        let bytes = if first == last { start..end + 1 } else { 0..self.geometry.pitch_bytes() };
        Area { bytes, rows: first..last + 1 }
    }

    /// The tiles that this picture needs.
    pub fn requests(&self) -> Vec<TileRequest> {
        let geometry = &self.geometry;
        let min_bytes = self.across().units_per_cell(MAX_CELLS[0]);
        if !self.is_line() {
            return vec![snapped(
                geometry,
                &self.visible(),
                min_bytes,
                self.rows.units_per_cell(MAX_CELLS[1]),
            )];
        }
        let offsets = self.line.visible();
        let pitch = geometry.pitch_bytes();
        let areas = if offsets.end - offsets.start > pitch {
            vec![self.visible()]
        } else {
            geometry.areas_of_run(&offsets)
        };
        let min_rows = min_bytes / pitch as f64;
        areas.iter().map(|area| snapped(geometry, area, min_bytes.min(pitch as f64), min_rows)).collect()
    }

    /// The visible part of `area`, in pieces that are each one rectangle on screen.
    pub fn pieces(&self, area: &Area) -> Vec<Area> {
        let area = area.intersect(&self.visible());
        if area.is_empty() {
            return Vec::new();
        } else if self.is_rows() {
            return vec![area];
        }
        let visible = self.visible().rows;
        let step = (visible.end - visible.start).div_ceil(MAX_CELLS[0] as u64);
        let strip = |row: u64| Area { bytes: area.bytes.clone(), rows: row..area.rows.end.min(row + step) };
        let on_screen = |strip: Area| if self.is_line() && step == 1 { self.on_line(&strip) } else { strip };
        area.rows
            .clone()
            .step_by(step as usize)
            .map(strip)
            .map(on_screen)
            .filter(|strip| !strip.is_empty())
            .collect()
    }

    /// The part of one row's area that is on the visible stretch of the line.
    fn on_line(&self, strip: &Area) -> Area {
        let start = self.geometry.offset(strip.rows.start, 0);
        let offsets = self.line.visible();
        let bytes = offsets.start.saturating_sub(start)..offsets.end.saturating_sub(start);
        strip.intersect(&Area { bytes, rows: strip.rows.clone() })
    }

    /// Where one of [`Projection::pieces`] is.
    pub fn place(&self, piece: &Area) -> Rect {
        let as_rows = Rect::from_x_y_ranges(self.bytes.span(&piece.bytes), self.rows.span(&piece.rows));
        if self.is_rows() {
            return as_rows;
        }
        let last_row = piece.rows.end.saturating_sub(1);
        let run = self.geometry.offset(piece.rows.start, piece.bytes.start)
            ..self.geometry.offset(last_row, piece.bytes.end);
        let as_line = Rect::from_x_y_ranges(self.line.span(&run), self.band());
        if self.is_line() {
            return as_line;
        }
        // Rows first slide sideways into a staircase, and only then rise into one line.
        let phase =
            |from: f32| egui::emath::easing::cubic_in_out(((self.unrolled - from) / 0.6).clamp(0.0, 1.0));
        let corner = |from: Pos2, to: Pos2| {
            Pos2::new(lerp(from.x..=to.x, phase(0.0)), lerp(from.y..=to.y, phase(0.4)))
        };
        Rect::from_min_max(corner(as_rows.min, as_line.min), corner(as_rows.max, as_line.max))
    }

    /// The rectangles that an area takes on screen, for drawing over it.
    pub fn rects(&self, area: &Area) -> Vec<Rect> {
        self.pieces(area).iter().map(|piece| self.place(piece)).collect()
    }

    /// The same for a run of offsets, each at least `min_points` wide and high.
    pub fn rects_of_run(&self, offsets: &Range<u64>, min_points: f32) -> Vec<Rect> {
        let rects = if self.is_line() {
            vec![Rect::from_x_y_ranges(self.line.span(offsets), self.band()).intersect(self.plot.expand(9.0))]
        } else {
            self.geometry.areas_of_run(offsets).iter().flat_map(|area| self.rects(area)).collect()
        };
        let enlarge =
            |rect: Rect| Rect::from_center_size(rect.center(), rect.size().max(vec2(min_points, min_points)));
        rects.into_iter().filter(|rect| !rect.is_negative()).map(enlarge).collect()
    }

    /// The offset of the byte nearest to a point.
    pub fn nearest_offset(&self, point: Pos2) -> u64 {
        let offset = if self.is_line() {
            self.line.position(point.x).index()
        } else {
            let row = self.rows.position(point.y).index().min(self.geometry.rows_with_guard() - 1);
            self.geometry
                .offset(row, self.bytes.position(point.x).index().min(self.geometry.pitch_bytes() - 1))
        };
        offset.min(self.geometry.bytes_with_guard() - 1)
    }

    /// The offset of the byte under a point.
    pub fn offset_at(&self, point: Pos2) -> Option<u64> {
        let offset = self.nearest_offset(point);
        let is_on_it = self.rects_of_run(&(offset..offset + 1), 2.0).iter().any(|rect| rect.contains(point));
        (is_on_it && self.plot.contains(point)).then_some(offset)
    }
}

fn snapped(geometry: &Geometry, area: &Area, min_bytes: f64, min_rows: f64) -> TileRequest {
    let tight = TileRequest::with_cells(geometry, area, min_bytes, min_rows);
    let snap = |range: &Range<u64>, cell: u64| {
        let step = cell * SNAP_CELLS;
        range.start / step * step..range.end.div_ceil(step) * step
    };
    let rows = if tight.rows() == 1 { tight.area.rows.clone() } else { snap(&area.rows, tight.cell_rows) };
    TileRequest::with_cells(
        geometry,
        &Area { bytes: snap(&area.bytes, tight.cell_bytes), rows },
        min_bytes,
        min_rows,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Element;

    #[test]
    fn any_byte_of_any_buffer_can_be_reached_and_pointed_at() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let [width, rows] = [0; 2].map(|_| random.u64(1..1 << 22) >> random.u32(..22) | 1);
            let geometry =
                Geometry::new(Element::F32, width * 4, (width * 4).next_multiple_of(512), rows).unwrap();
            let plot = Rect::from_min_size(
                Pos2::new(90.0, 40.0),
                vec2(random.u32(50..3800) as f32, random.u32(50..2000) as f32),
            );
            let offset = random.u64(..geometry.bytes_with_guard());
            let unrolled = f32::from(random.u8(..2));
            let mut viewpoint = Viewpoint::default();
            viewpoint.go_to(&geometry, offset);
            let close = Projection::new(geometry, plot, Scale::ANY, &viewpoint, unrolled);
            let [rect] = close.rects_of_run(&(offset..offset + 1), 0.0)[..] else { panic!("{close:?}") };
            assert_eq!(close.offset_at(rect.center()), Some(offset));

            viewpoint.zoom = [random.f64() * 40.0; 2];
            let requests = close.seen_from(&viewpoint).requests();
            assert!(requests.iter().all(|request| request.suits(&geometry)), "{requests:?}");
            let (row, byte) = geometry.locate(offset);
            assert!(
                requests
                    .iter()
                    .any(|request| request.area.rows.contains(&row) && request.area.bytes.contains(&byte))
            );
        }
    }
}
