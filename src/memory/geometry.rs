//! Pitched geometry: where each row, its padding and the guard region lie in a buffer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Element;
use super::size::bytes;

/// The shape of a buffer. Every value of this type is consistent, also one read from a file, and is
/// small enough that sums of its offsets cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Geometry(Fields);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
struct Fields {
    element: Element,
    row_bytes: u64,
    pitch_bytes: u64,
    slice_rows: u64,
    rows: u64,
    guard_rows: u64,
    /// How much of the last row does not exist.
    short_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GeometryError {
    #[error("A buffer needs at least one row of at least one element.")]
    Empty,
    #[error("A pitch of {} is less than the {} of a row, so rows would overlap.", bytes(*.0), bytes(*.1))]
    PitchBelowRow(u64, u64),
    #[error("The buffer would be larger than {}, which no card can hold.", bytes(Geometry::MAX_BYTES))]
    TooLarge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Data,
    Padding,
    /// Rows past the end of the buffer.
    Guard,
}

/// A rectangle of a buffer's bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Area {
    /// Byte offsets within a row.
    pub bytes: Range<u64>,
    pub rows: Range<u64>,
}

impl Area {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() || self.rows.is_empty()
    }

    pub fn intersect(&self, other: &Self) -> Self {
        Self { bytes: overlap(&self.bytes, &other.bytes), rows: overlap(&self.rows, &other.rows) }
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.intersect(other) == *other
    }
}

/// What two ranges share. Its start never passes its end.
pub fn overlap(a: &Range<u64>, b: &Range<u64>) -> Range<u64> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}

impl Geometry {
    pub const MAX_BYTES: u64 = 1 << 48;

    pub fn new(element: Element, row_bytes: u64, pitch_bytes: u64, rows: u64) -> Result<Self, GeometryError> {
        Fields { element, row_bytes, pitch_bytes, slice_rows: rows, rows, ..Fields::default() }.try_into()
    }

    /// A linear buffer of any length, folded into rows for display. The last row may be short.
    pub fn folded(element: Element, total_bytes: u64, row_bytes: u64) -> Result<Self, GeometryError> {
        let rows = total_bytes.div_ceil(row_bytes.max(1));
        let Self(whole) = Self::new(element, row_bytes, row_bytes, rows)?;
        Ok(Self(Fields { short_bytes: rows * row_bytes - total_bytes, ..whole }))
    }

    /// Groups the rows into the slices of a 3D buffer.
    pub fn with_slice_rows(self, slice_rows: u64) -> Result<Self, GeometryError> {
        Fields { slice_rows, ..self.0 }.try_into()
    }

    pub fn with_guard_rows(self, guard_rows: u64) -> Result<Self, GeometryError> {
        Fields { guard_rows, ..self.0 }.try_into()
    }

    /// The same rows with no padding and no guard, as a host array holds them.
    pub fn dense(self) -> Self {
        Self(Fields { pitch_bytes: self.0.row_bytes, guard_rows: 0, short_bytes: 0, ..self.0 })
    }

    pub fn element(&self) -> Element {
        self.0.element
    }

    /// Elements in a row: at least one.
    pub fn width(&self) -> u64 {
        (self.0.row_bytes / self.0.element.bytes()).max(1)
    }

    pub fn elements(&self) -> u64 {
        self.width() * self.0.rows
    }

    pub fn row_bytes(&self) -> u64 {
        self.0.row_bytes
    }

    pub fn pitch_bytes(&self) -> u64 {
        self.0.pitch_bytes
    }

    /// Padding in each row.
    pub fn padding_bytes(&self) -> u64 {
        self.0.pitch_bytes - self.0.row_bytes
    }

    /// The padding's share of the buffer, from 0 to 100.
    pub fn waste_percent(&self) -> f64 {
        100.0 * self.padding_bytes() as f64 / self.0.pitch_bytes as f64
    }

    /// The rows of all slices, without the guard.
    pub fn rows(&self) -> u64 {
        self.0.rows
    }

    pub fn slice_rows(&self) -> u64 {
        self.0.slice_rows
    }

    pub fn slices(&self) -> u64 {
        self.0.rows.div_ceil(self.0.slice_rows)
    }

    pub fn slice_pitch_bytes(&self) -> u64 {
        self.0.slice_rows * self.0.pitch_bytes
    }

    pub fn guard_rows(&self) -> u64 {
        self.0.guard_rows
    }

    pub fn rows_with_guard(&self) -> u64 {
        self.0.rows + self.0.guard_rows
    }

    /// The buffer itself, padding included.
    pub fn buffer_bytes(&self) -> u64 {
        (self.0.rows * self.0.pitch_bytes).min(self.bytes_with_guard())
    }

    pub fn bytes_with_guard(&self) -> u64 {
        self.rows_with_guard() * self.0.pitch_bytes - self.0.short_bytes
    }

    pub fn offset(&self, row: u64, byte_in_row: u64) -> u64 {
        row.saturating_mul(self.0.pitch_bytes).saturating_add(byte_in_row)
    }

    /// The row of an offset, and the byte within that row.
    pub fn locate(&self, offset: u64) -> (u64, u64) {
        (offset / self.0.pitch_bytes, offset % self.0.pitch_bytes)
    }

    /// The offsets of the element at or nearest to `offset`. The grid of elements runs on through the padding.
    pub fn element_at(&self, offset: u64) -> Range<u64> {
        let (row, byte) = self.locate(offset.min(self.bytes_with_guard() - 1));
        let size = self.0.element.bytes();
        let start = self.offset(row, 0);
        let first = byte / size * size;
        start + first..(start + self.0.pitch_bytes.min(first + size)).min(self.bytes_with_guard())
    }

    pub fn region(&self, row: u64, byte_in_row: u64) -> Region {
        if row >= self.0.rows {
            Region::Guard
        } else if byte_in_row >= self.0.row_bytes {
            Region::Padding
        } else {
            Region::Data
        }
    }

    /// Everything, the guard included.
    pub fn area(&self) -> Area {
        Area { bytes: 0..self.0.pitch_bytes, rows: 0..self.rows_with_guard() }
    }

    pub fn area_of(&self, region: Region) -> Area {
        let Fields { row_bytes, pitch_bytes, rows, .. } = self.0;
        match region {
            Region::Data => Area { bytes: 0..row_bytes, rows: 0..rows },
            Region::Padding => Area { bytes: row_bytes..pitch_bytes, rows: 0..rows },
            Region::Guard => Area { bytes: 0..pitch_bytes, rows: rows..self.rows_with_guard() },
        }
    }

    /// A run of offsets as rectangles: a part row, whole rows, and a part row.
    pub fn areas_of_run(&self, offsets: &Range<u64>) -> Vec<Area> {
        let offsets = overlap(offsets, &(0..self.bytes_with_guard()));
        let (first, start) = self.locate(offsets.start);
        let (last, end) = self.locate(offsets.end);
        let area = |bytes, rows| Area { bytes, rows };
        let mut areas = if first == last {
            vec![area(start..end, first..first + 1)]
        } else {
            let whole = first + u64::from(start > 0);
            let pitch = self.0.pitch_bytes;
            vec![area(start..pitch, first..whole), area(0..pitch, whole..last), area(0..end, last..last + 1)]
        };
        areas.retain(|area| !area.is_empty());
        areas
    }
}

impl TryFrom<Fields> for Geometry {
    type Error = GeometryError;

    fn try_from(fields: Fields) -> Result<Self, GeometryError> {
        let Fields { row_bytes, pitch_bytes, slice_rows, rows, guard_rows, short_bytes, .. } = fields;
        if pitch_bytes < row_bytes {
            Err(GeometryError::PitchBelowRow(pitch_bytes, row_bytes))
        } else if row_bytes == 0 || !(1..=rows).contains(&slice_rows) || short_bytes >= pitch_bytes {
            Err(GeometryError::Empty)
        } else if rows.saturating_add(guard_rows).saturating_mul(pitch_bytes) > Self::MAX_BYTES {
            Err(GeometryError::TooLarge)
        } else {
            Ok(Self(fields))
        }
    }
}

impl From<Geometry> for Fields {
    fn from(geometry: Geometry) -> Self {
        geometry.0
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn any_geometry(random: &mut fastrand::Rng, max_side: u64) -> Geometry {
        let element = [Element::U8, Element::Rgb8, Element::F32, Element::Struct(21)][random.usize(..4)];
        let row_bytes = random.u64(1..max_side) * element.bytes();
        Geometry::new(element, row_bytes, row_bytes + random.u64(..70), random.u64(1..max_side))
            .and_then(|geometry| geometry.with_guard_rows(random.u64(..4)))
            .unwrap()
    }

    #[test]
    fn every_offset_lies_in_one_region_and_maps_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let max_side = 2 << random.u32(..20);
            let geometry = any_geometry(&mut random, max_side);
            let offset = random.u64(..geometry.bytes_with_guard());
            let (row, byte) = geometry.locate(offset);
            assert_eq!(geometry.offset(row, byte), offset);
            let spot = Area { bytes: byte..byte + 1, rows: row..row + 1 };
            for region in [Region::Data, Region::Padding, Region::Guard] {
                assert_eq!(geometry.area_of(region).covers(&spot), geometry.region(row, byte) == region);
            }
        }
    }

    #[test]
    fn a_run_splits_into_areas_that_hold_exactly_its_bytes() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let geometry = any_geometry(&mut random, 8);
            let start = random.u64(..geometry.bytes_with_guard());
            let run = start..random.u64(start..=geometry.bytes_with_guard());
            let mut offsets = Vec::new();
            for area in geometry.areas_of_run(&run) {
                for row in area.rows {
                    offsets.extend(area.bytes.clone().map(|byte| geometry.offset(row, byte)));
                }
            }
            assert_eq!(offsets, run.collect::<Vec<_>>());
        }
    }

    #[test]
    fn impossible_shapes_are_refused_also_from_a_file() {
        assert_eq!(Geometry::new(Element::U8, 0, 8, 1), Err(GeometryError::Empty));
        assert_eq!(Geometry::new(Element::U8, 9, 8, 1), Err(GeometryError::PitchBelowRow(8, 9)));
        assert_eq!(Geometry::new(Element::U8, 8, u64::MAX, 3), Err(GeometryError::TooLarge));
        assert!(serde_json::from_str::<Geometry>(r#"{"rows": 4}"#).is_err());
        assert_eq!(Geometry::folded(Element::U8, 70, 16).unwrap().buffer_bytes(), 70);
    }
}
