//! Tiles: a rectangle of a buffer at a level of detail, small enough to send and to draw.

use std::ops::{BitOr, BitOrAssign, Range};

use serde::{Deserialize, Serialize};

use super::geometry::overlap;
use super::states::{self, States};
use super::{Area, Geometry, Region};

/// Everything that occurs in a cell. Cells combine by union, so one wrong byte shows at any zoom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks(pub u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Data that holds what belongs there.
    pub const WRITTEN: Self = Self(1);
    pub const WRONG: Self = Self(2);
    /// Data that was never written.
    pub const UNTOUCHED: Self = Self(4);
    pub const PADDING: Self = Self(8);
    pub const PADDING_WRITTEN: Self = Self(16);
    pub const GUARD: Self = Self(32);
    pub const GUARD_WRITTEN: Self = Self(64);
    /// Data whose value nobody knows.
    pub const UNKNOWN: Self = Self(128);

    /// Data that was written, rightly or not.
    pub const DATA_WRITTEN: Self = Self(Self::WRITTEN.0 | Self::WRONG.0);
    pub const ANY_WRITTEN: Self =
        Self(Self::DATA_WRITTEN.0 | Self::PADDING_WRITTEN.0 | Self::GUARD_WRITTEN.0);

    /// Bytes that a correct program would have left otherwise.
    pub const MISTAKEN: Self = Self(Self::WRONG.0 | Self::PADDING_WRITTEN.0 | Self::GUARD_WRITTEN.0);

    /// Whether any of `other` is here.
    pub fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The same cell before anything wrote to it.
    pub fn before_writing(self) -> Self {
        Self::UNTOUCHED.when(self.any(Self::DATA_WRITTEN | Self::UNTOUCHED))
            | Self::PADDING.when(self.any(Self::PADDING | Self::PADDING_WRITTEN))
            | Self::GUARD.when(self.any(Self::GUARD | Self::GUARD_WRITTEN))
    }

    fn when(self, present: bool) -> Self {
        if present { self } else { Self::NONE }
    }

    fn of(region: Region, states: States<'_>, offsets: Range<u64>, is_packed: bool) -> Self {
        let [mut right, mut wrong, mut untouched, mut unknown] = [false; 4];
        for bits in states.bits(offsets) {
            right |= bits.written & !bits.differs != 0;
            wrong |= bits.written & bits.differs != 0;
            let unknown_bits = if is_packed { bits.within & !bits.written & !bits.differs } else { 0 };
            unknown |= unknown_bits != 0;
            untouched |= bits.written | unknown_bits != bits.within;
        }
        let [if_right, if_wrong, if_untouched] = match region {
            Region::Data => [Self::WRITTEN, Self::WRONG, Self::UNTOUCHED],
            Region::Padding => [Self::PADDING_WRITTEN, Self::PADDING_WRITTEN, Self::PADDING],
            Region::Guard => [Self::GUARD_WRITTEN, Self::GUARD_WRITTEN, Self::GUARD],
        };
        let if_unknown = if region == Region::Data { Self::UNKNOWN } else { if_untouched };
        if_right.when(right) | if_wrong.when(wrong) | if_untouched.when(untouched) | if_unknown.when(unknown)
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// An area of a buffer, divided into cells from its top left corner. The last cells may be smaller.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TileRequest {
    pub area: Area,
    pub cell_bytes: u64,
    pub cell_rows: u64,
    /// How many of each cell's first bytes come with it.
    pub sample_bytes: u64,
}

impl TileRequest {
    const MAX_SIDE_CELLS: u64 = 2048;
    /// The most that a tile's marks and samples take together.
    pub const MAX_BYTES: u64 = 12 << 20;

    /// The finest tile over `area` whose cells are whole elements and at least the given size. The
    /// area grows to the grid of such cells, so that panning does not change what a cell holds.
    pub fn with_cells(geometry: &Geometry, area: &Area, min_bytes: f64, min_rows: f64) -> Self {
        let element_bytes = geometry.element().bytes();
        let cell_bytes = step_at_least(min_bytes / element_bytes as f64) * element_bytes;
        let cell_rows = step_at_least(min_rows);
        let snap = |range: &Range<u64>, cell: u64| range.start / cell * cell..range.end.div_ceil(cell) * cell;
        let area = area.intersect(&geometry.area());
        let area = Area { bytes: snap(&area.bytes, cell_bytes), rows: snap(&area.rows, cell_rows) };
        let area = area.intersect(&geometry.area());
        let mut request = Self { area, cell_bytes, cell_rows, sample_bytes: element_bytes };
        if request.cells() * element_bytes > 1 << 20 {
            let number_bytes = if geometry.element().alignment_bytes() == 8 { 8 } else { 4 };
            request.sample_bytes = element_bytes.min(number_bytes);
        }
        request
    }

    /// The elements near `offset`: more than an exported page shows at the closest zoom.
    pub fn around(geometry: &Geometry, offset: u64) -> Self {
        const REACH: u64 = 64;
        let (row, byte) = geometry.locate(offset);
        let around = |index: u64| index.saturating_sub(REACH)..index.saturating_add(REACH);
        let area = Area { bytes: around(byte), rows: around(row) };
        Self::with_cells(geometry, &area, 1.0, 1.0)
    }

    /// A tile over `area` of about `columns` by `rows` cells at most.
    pub fn fitting(geometry: &Geometry, area: &Area, columns: u64, rows: u64) -> Self {
        let per_cell = |range: &Range<u64>, cells: u64| length(range) as f64 / cells as f64;
        Self::with_cells(geometry, area, per_cell(&area.bytes, columns), per_cell(&area.rows, rows))
    }

    pub fn columns(&self) -> u64 {
        length(&self.area.bytes).div_ceil(self.cell_bytes.max(1))
    }

    pub fn rows(&self) -> u64 {
        length(&self.area.rows).div_ceil(self.cell_rows.max(1))
    }

    pub fn cells(&self) -> u64 {
        self.columns().saturating_mul(self.rows())
    }

    /// Whether it lies inside the buffer and within the limits on a tile.
    pub fn suits(&self, geometry: &Geometry) -> bool {
        let cell_sizes = 1..=4 * Geometry::MAX_BYTES;
        !self.area.is_empty()
            && geometry.area().covers(&self.area)
            && cell_sizes.contains(&self.cell_bytes)
            && cell_sizes.contains(&self.cell_rows)
            && self.sample_bytes <= self.cell_bytes
            && self.columns().max(self.rows()) <= Self::MAX_SIDE_CELLS
            && self.cells().saturating_mul(self.sample_bytes + 1) <= Self::MAX_BYTES
    }

    /// Whether a tile made for this request shows all that `other` asks for.
    pub fn satisfies(&self, other: &Self) -> bool {
        self.area.covers(&other.area)
            && self.cell_bytes <= other.cell_bytes
            && self.cell_rows <= other.cell_rows
            && self.sample_bytes >= other.sample_bytes
    }

    pub fn cell_area(&self, column: u64, row: u64) -> Area {
        let part = |range: &Range<u64>, index: u64, cell: u64| {
            let start = range.start + index * cell;
            start..range.end.min(start + cell)
        };
        Area {
            bytes: part(&self.area.bytes, column, self.cell_bytes),
            rows: part(&self.area.rows, row, self.cell_rows),
        }
    }

    /// The columns and rows of the cells that touch `area`.
    pub fn cells_in(&self, area: &Area) -> (Range<u64>, Range<u64>) {
        let shared = self.area.intersect(area);
        if shared.is_empty() {
            return (0..0, 0..0);
        }
        let cells = |part: Range<u64>, start: u64, cell: u64| {
            (part.start - start) / cell..(part.end - start).div_ceil(cell)
        };
        (
            cells(shared.bytes, self.area.bytes.start, self.cell_bytes),
            cells(shared.rows, self.area.rows.start, self.cell_rows),
        )
    }
}

fn length(range: &Range<u64>) -> u64 {
    range.end.saturating_sub(range.start)
}

/// The first of 1, 2, 3, 4, 6, 8, 12, 16 and so on that reaches `least`.
fn step_at_least(least: f64) -> u64 {
    let least = (least.ceil() as u64).clamp(1, Geometry::MAX_BYTES);
    let power = least.next_power_of_two();
    if power / 4 * 3 >= least { power / 4 * 3 } else { power }
}

/// The answer to a [`TileRequest`], row by row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub request: TileRequest,
    #[serde(with = "serde_bytes")]
    pub marks: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub samples: Vec<u8>,
}

/// One cell of a tile.
#[derive(Clone, Debug)]
pub struct Cell<'a> {
    pub area: Area,
    pub marks: Marks,
    /// The cell's first bytes: at most one element.
    pub sample: &'a [u8],
}

/// The two things that a tile is cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    Bytes,
    States,
}

impl Tile {
    /// Whether it can be drawn: one read from a file may be damaged.
    pub fn suits(&self, geometry: &Geometry) -> bool {
        self.request.suits(geometry)
            && self.marks.len() as u64 == self.request.cells()
            && self.samples.len() as u64 == self.request.cells() * self.request.sample_bytes
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let columns = self.request.columns();
        let row = move |row| {
            (0..columns).map(move |column| self.numbered_cell(row * columns + column, column, row))
        };
        (0..self.request.rows()).flat_map(row)
    }

    pub fn cell(&self, column: u64, row: u64) -> Cell<'_> {
        self.numbered_cell(row * self.request.columns() + column, column, row)
    }

    fn numbered_cell(&self, index: u64, column: u64, row: u64) -> Cell<'_> {
        let index = index as usize;
        let area = self.request.cell_area(column, row);
        let first = index * self.request.sample_bytes as usize;
        let sample_bytes = self.request.sample_bytes.min(length(&area.bytes)) as usize;
        let sample = self.samples.get(first..first + sample_bytes).unwrap_or_default();
        Cell { area, marks: Marks(self.marks.get(index).copied().unwrap_or_default()), sample }
    }

    pub fn cell_at(&self, row: u64, byte_in_row: u64) -> Option<Cell<'_>> {
        let spot = Area { bytes: byte_in_row..byte_in_row + 1, rows: row..row + 1 };
        let (mut columns, mut rows) = self.request.cells_in(&spot);
        Some(self.cell(columns.next()?, rows.next()?))
    }

    /// The same area in the cells of `coarser`, whose sides are multiples of this tile's.
    pub fn merged_to(&self, coarser: &TileRequest) -> Self {
        let across = coarser.cell_bytes / self.request.cell_bytes;
        let down = coarser.cell_rows / self.request.cell_rows;
        let columns = self.request.columns() as usize;
        let sample_bytes = self.request.sample_bytes as usize;
        let mut merged =
            Self { request: coarser.clone(), marks: vec![0; coarser.cells() as usize], samples: Vec::new() };
        for (row, marks) in self.marks.chunks(columns).enumerate() {
            let into = &mut merged.marks[(row as u64 / down * coarser.columns()) as usize..];
            for (column, (into, group)) in into.iter_mut().zip(marks.chunks(across as usize)).enumerate() {
                *into = group.iter().fold(*into, |all, marks| all | marks);
                if (row as u64).is_multiple_of(down) {
                    let first = (row * columns + column * across as usize) * sample_bytes;
                    merged.samples.extend_from_slice(&self.samples[first..first + sample_bytes]);
                }
            }
        }
        merged
    }

    /// The offset of the first element with any of `marks`, found by asking `cut` for ever smaller areas.
    pub fn first_with<E>(
        geometry: &Geometry,
        marks: Marks,
        mut cut: impl FnMut(&TileRequest) -> Result<Self, E>,
    ) -> Result<Option<u64>, E> {
        const SPLIT: u64 = TileRequest::MAX_SIDE_CELLS / 2;
        let mut area = geometry.area();
        while length(&area.rows) > 1 || length(&area.bytes) > geometry.element().bytes() {
            // Rows are narrowed down before columns, because offsets run in that order.
            let columns = if length(&area.rows) > 1 { 1 } else { SPLIT };
            let tile = cut(&TileRequest {
                sample_bytes: 0,
                ..TileRequest::fitting(geometry, &area, columns, SPLIT)
            })?;
            let Some(cell) = tile.cells().find(|cell| cell.marks.any(marks)) else { return Ok(None) };
            area = cell.area.intersect(&area);
        }
        Ok(Some(geometry.offset(area.rows.start, area.bytes.start)))
    }

    /// Reduces a buffer to a tile. `read` fills a slice from an offset of either plane, and the request
    /// must suit the geometry. This is the reference for the `reduce` kernel.
    pub fn cut<E>(
        geometry: &Geometry,
        request: &TileRequest,
        read: impl FnMut(Plane, u64, &mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        Self::cut_states(geometry, request, false, read)
    }

    /// The same. With `is_packed` the states came from [`states::pack`], and unknown bytes are marked.
    pub fn cut_states<E>(
        geometry: &Geometry,
        request: &TileRequest,
        is_packed: bool,
        mut read: impl FnMut(Plane, u64, &mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let columns = request.columns() as usize;
        let sample_bytes = request.sample_bytes as usize;
        let mut marks = vec![0; request.cells() as usize];
        let mut samples = vec![0; marks.len() * sample_bytes];
        let mut words = Vec::new();
        for (index, row) in request.area.rows.clone().enumerate() {
            let start = geometry.offset(row, 0);
            let wanted = start + request.area.bytes.start..start + request.area.bytes.end;
            let offsets = overlap(&wanted, &(0..geometry.bytes_with_guard()));
            let span = states::span(&offsets);
            words.resize(length(&span) as usize, 0);
            read(Plane::States, span.start, &mut words)?;
            let states = States::new(&words, offsets.start);
            let first_cell = (index as u64 / request.cell_rows) as usize * columns;
            let cell_starts = offsets.clone().step_by(request.cell_bytes as usize);
            for (cell, first) in (first_cell..).zip(cell_starts) {
                let end = offsets.end.min(first + request.cell_bytes);
                marks[cell] |= if row < geometry.rows() {
                    let split = (start + geometry.row_bytes()).clamp(first, end);
                    Marks::of(Region::Data, states, first..split, is_packed)
                        | Marks::of(Region::Padding, states, split..end, is_packed)
                } else {
                    Marks::of(Region::Guard, states, first..end, is_packed)
                }
                .0;
                if (index as u64).is_multiple_of(request.cell_rows) {
                    let sample = &mut samples[cell * sample_bytes..];
                    read(Plane::Bytes, first, &mut sample[..sample_bytes.min((end - first) as usize)])?;
                }
            }
        }
        Ok(Self { request: request.clone(), marks, samples })
    }
}
