//! Which part of a buffer a byte canvas shows. It does not depend on the size of the picture.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::memory::Geometry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Viewpoint {
    /// The buffer as the one line of bytes that it really is, rather than as rows.
    pub is_unrolled: bool,
    /// Doublings of scale from the one that fits everything: as rows, and unrolled.
    pub zoom: [f64; 2],
    /// What lies in the middle: the byte of a row, the row, and the offset when unrolled.
    pub centre: [Position; 3],
    pub selection: Option<Selection>,
}

/// A place along an axis in fixed point, so that it is as exact at the end of a huge buffer as at its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position(i64);

impl Position {
    const ONE: i64 = 1 << 12;

    pub fn at(index: u64) -> Self {
        Self(index.min(Geometry::MAX_BYTES * 2) as i64 * Self::ONE)
    }

    /// The byte or row that it lies in, or the first for a place before that.
    pub fn index(self) -> u64 {
        (self.0 / Self::ONE).max(0) as u64
    }

    pub fn moved(self, by: f64) -> Self {
        Self(self.0.saturating_add((by * Self::ONE as f64).round() as i64))
    }

    pub fn distance_from(self, other: Self) -> f64 {
        self.0.saturating_sub(other.0) as f64 / Self::ONE as f64
    }
}

/// The elements from one offset to another, in either order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub anchor: u64,
    /// The end that moves.
    pub cursor: u64,
}

impl Selection {
    pub fn at(offset: u64) -> Self {
        Self { anchor: offset, cursor: offset }
    }

    pub fn offsets(self, geometry: &Geometry) -> Range<u64> {
        let ends = [self.anchor.min(self.cursor), self.anchor.max(self.cursor)];
        geometry.element_at(ends[0]).start..geometry.element_at(ends[1]).end
    }
}

impl Viewpoint {
    /// Zoomed in as far as any picture goes.
    pub const CLOSEST: f64 = 64.0;

    pub fn is_fitted(&self) -> bool {
        self.zoom[usize::from(self.is_unrolled)] <= 0.0
    }

    /// The same arrangement, showing everything with nothing selected.
    pub fn reset(self) -> Self {
        Self { is_unrolled: self.is_unrolled, ..Self::default() }
    }

    pub fn centre_on(&mut self, geometry: &Geometry, offset: u64) {
        let (row, byte) = geometry.locate(offset);
        self.centre = [byte, row, offset].map(|index| Position::at(index).moved(0.5));
    }

    /// Selects the element at `offset`, and zooms in until its bytes can be read.
    pub fn go_to(&mut self, geometry: &Geometry, offset: u64) {
        self.centre_on(geometry, offset);
        self.zoom = [Self::CLOSEST; 2];
        self.selection = Some(Selection::at(offset));
    }
}

/// Reads a place in a buffer at `base`: `12` is a row, `12:40` a row and a column, `+0x600` an offset,
/// and `0x7f3d15e00ab0` an address. Gives its offset, or a sentence.
pub fn parse_place(text: &str, geometry: &Geometry, base: u64) -> Result<u64, String> {
    use crate::memory::size::{count, parse_offset};
    const FORMS: &str =
        "Give a row (12), a row and a column (12:40), an offset (+0x600) or an address (0x7f…).";
    let text = text.trim().to_lowercase();
    let number = |text: &str| parse_offset(text).map_err(|_| FORMS.to_owned());
    let size = geometry.bytes_with_guard();
    let offset = if let Some(offset) = text.strip_prefix('+') {
        number(offset)?
    } else if text.starts_with("0x") {
        let address = number(&text)?;
        address.checked_sub(base).unwrap_or(address)
    } else {
        let text = text.trim_start_matches("row");
        let (row, column) = text.split_once(':').unwrap_or((text, "0"));
        let row = number(row)?;
        let byte = number(column)?.saturating_mul(geometry.element().bytes());
        if row >= geometry.rows_with_guard() {
            return Err(format!(
                "There is no row {}: the last is {}.",
                count(row),
                count(geometry.rows() - 1)
            ));
        } else if byte >= geometry.pitch_bytes() {
            return Err(format!("A row has only {} columns.", count(geometry.width())));
        }
        geometry.offset(row, byte)
    };
    if offset >= size {
        return Err(format!(
            "That is outside the buffer, which runs from {base:#x} to {:#x}.",
            base.wrapping_add(size - 1)
        ));
    }
    Ok(offset)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Element;

    #[test]
    fn reads_rows_offsets_and_addresses() {
        let geometry = Geometry::new(Element::F32, 400, 512, 24).unwrap();
        let place = |text| parse_place(text, &geometry, 0x7000_0000).ok();
        assert_eq!(
            ["5", "Row 5:44", "+0x600", "0x70000ab0"].map(place),
            [2560, 2736, 0x600, 0xab0].map(Some)
        );
        assert_eq!(["24", "1:128", "+12k", "0x6fffffff", "here"].map(place), [None; 5]);
    }
}
