//! What is known of a buffer outside the worker: all of its bytes, or some tiles of it.
//!
//! Figures read a buffer only through [`Contents`], so they cannot tell a live one from a stored one.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::size::as_index;
use super::states::{self, ByteState, States};
use super::tile::Plane;
use super::{Area, Geometry, Marks, Tile, TileRequest, hex};

/// Every byte of a buffer, and its state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredBytes {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// Packed as [`states`] describes.
    #[serde(with = "serde_bytes")]
    pub states: Vec<u8>,
}

impl StoredBytes {
    pub fn new(bytes: Vec<u8>, state_at: impl FnMut(usize) -> ByteState) -> Self {
        Self { states: states::pack(bytes.len(), state_at), bytes }
    }

    /// Fills `into` from either plane, as [`Tile::cut`] asks. What is missing reads as zero.
    pub fn read(&self, plane: Plane, offset: u64, into: &mut [u8]) -> Result<(), Infallible> {
        let plane = if plane == Plane::Bytes { &self.bytes } else { &self.states };
        let rest = plane.get(as_index(offset)..).unwrap_or_default();
        let (known, missing) = into.split_at_mut(rest.len().min(into.len()));
        known.copy_from_slice(&rest[..known.len()]);
        missing.fill(0);
        Ok(())
    }

    pub fn cut(&self, geometry: &Geometry, request: &TileRequest) -> Tile {
        let Ok(tile) = Tile::cut(geometry, request, |plane, offset, into| self.read(plane, offset, into));
        tile
    }
}

/// A buffer's shape, and as much of its bytes as is at hand. Cloning is cheap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    pub geometry: Geometry,
    #[serde(default)]
    whole: Option<Arc<StoredBytes>>,
    /// A coarse tile of everything.
    #[serde(default)]
    overview: Option<Arc<Tile>>,
    /// The finer tiles that were looked at last.
    #[serde(default)]
    viewed: Vec<Arc<Tile>>,
    /// Each byte's state was tracked, rather than inferred from its value, and may be unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_tracked: bool,
    /// Tiles that were cut or merged lately, so that a still picture makes none.
    #[serde(skip)]
    recent: Arc<Mutex<Vec<Arc<Tile>>>>,
    #[serde(skip, default = "next_identity")]
    identity: u64,
}

fn next_identity() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        (self.geometry, &self.whole, &self.overview, &self.viewed)
            == (other.geometry, &other.whole, &other.overview, &other.viewed)
    }
}

impl Contents {
    /// The most finer tiles that one view needs.
    pub const MAX_VIEWED: usize = 4;

    /// A buffer whose bytes cannot be read.
    pub fn unknown(geometry: Geometry) -> Self {
        let (whole, overview, viewed, recent) = Default::default();
        Self { geometry, whole, overview, viewed, is_tracked: false, recent, identity: next_identity() }
    }

    pub fn whole(geometry: Geometry, stored: StoredBytes) -> Self {
        Self { whole: Some(Arc::new(stored)), ..Self::unknown(geometry) }
    }

    /// A buffer that stays in the worker.
    pub fn overview(geometry: Geometry, overview: Tile) -> Self {
        Self { overview: Some(Arc::new(overview)), ..Self::unknown(geometry) }
    }

    /// For a buffer whose every byte has a tracked state.
    #[must_use]
    pub fn tracked(self) -> Self {
        Self { is_tracked: true, ..self }
    }

    pub fn is_tracked(&self) -> bool {
        self.is_tracked
    }

    /// One byte's state, where that is tracked and at hand.
    pub fn state_of(&self, offset: u64) -> Option<ByteState> {
        let stored = self.stored().filter(|_| self.is_tracked)?;
        Some(States::new(&stored.states, 0).packed_state(offset))
    }

    /// Whether nobody knows a byte's value, or that of a neighbour from which it cannot be told apart.
    pub fn is_unknown(&self, offset: u64) -> bool {
        let (row, byte) = self.geometry.locate(offset);
        let by_tile = || Some(self.finest_at(row, byte)?.cell_at(row, byte)?.marks.any(Marks::UNKNOWN));
        let by_state = self.state_of(offset).map(|state| state == ByteState::Unknown);
        self.is_tracked && by_state.or_else(by_tile).unwrap_or(false)
    }

    fn cut(&self, stored: &StoredBytes, request: &TileRequest) -> Tile {
        let read = |plane, offset, into: &mut [u8]| stored.read(plane, offset, into);
        let Ok(tile) = Tile::cut_states(&self.geometry, request, self.is_tracked, read);
        tile
    }

    /// Replaces the finer tiles with those that the worker has just sent.
    pub fn set_viewed(&mut self, tiles: Vec<Tile>) {
        self.viewed = tiles.into_iter().map(Arc::new).collect();
    }

    /// Adds every byte of the same buffer.
    pub fn set_whole(&mut self, stored: StoredBytes) {
        self.whole = Some(Arc::new(stored));
        self.viewed.clear();
    }

    /// Tells one buffer's contents from another's, for caches. Clones share it.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// Every byte, when all are at hand.
    pub fn stored(&self) -> Option<&StoredBytes> {
        self.whole.as_deref().filter(|whole| whole.bytes.len() as u64 == self.geometry.bytes_with_guard())
    }

    /// Whether [`Contents::tiles`] has all the detail that `request` asks for.
    pub fn has(&self, request: &TileRequest) -> bool {
        self.stored().is_some() || self.held().any(|tile| tile.request.satisfies(request))
    }

    /// The best that is at hand for `request`, to be drawn in order: one tile when it is enough, else
    /// the overview and then the finer tiles that overlap.
    pub fn tiles(&self, request: &TileRequest) -> Vec<Arc<Tile>> {
        if let Some(stored) = self.stored().filter(|_| request.suits(&self.geometry)) {
            return vec![self.remembered(request, || self.cut(stored, request))];
        }
        // A patch of slightly finer cells would only look like a blemish on the overview.
        let relaxed = TileRequest {
            cell_bytes: request.cell_bytes.saturating_mul(2),
            cell_rows: request.cell_rows.saturating_mul(2),
            sample_bytes: 0,
            ..request.clone()
        };
        let enough = [request, &relaxed]
            .into_iter()
            .find_map(|wanted| self.held().find(|tile| tile.request.satisfies(wanted)));
        let overlaps = |tile: &&Arc<Tile>| !tile.request.area.intersect(&request.area).is_empty();
        let tiles: Vec<_> = enough.map_or_else(|| self.held().filter(overlaps).collect(), |tile| vec![tile]);
        tiles.into_iter().map(|tile| self.no_finer_than(tile, request)).collect()
    }

    /// Merges cells that are much smaller than `wanted`'s: drawn at less than a pixel, a wrong one could vanish.
    fn no_finer_than(&self, tile: &Arc<Tile>, wanted: &TileRequest) -> Arc<Tile> {
        let held = &tile.request;
        let grown =
            |held: u64, wanted: u64| held * (wanted.min(Geometry::MAX_BYTES) * 2).div_ceil(held * 3).max(1);
        let is_one_column = wanted.cell_bytes >= self.geometry.pitch_bytes();
        let cell_bytes = if is_one_column {
            held.cell_bytes * held.columns()
        } else {
            grown(held.cell_bytes, wanted.cell_bytes)
        };
        let cell_rows = grown(held.cell_rows, wanted.cell_rows);
        let coarser = TileRequest { cell_bytes, cell_rows, ..held.clone() };
        if coarser == *held { tile.clone() } else { self.remembered(&coarser, || tile.merged_to(&coarser)) }
    }

    /// A tile of the whole buffer: the stored overview if there is one, else one cut as `request` asks.
    pub fn overview_for(&self, request: &TileRequest) -> Option<Arc<Tile>> {
        let overview = self.overview.clone().filter(|tile| tile.suits(&self.geometry));
        overview.or_else(|| self.tiles(request).into_iter().next())
    }

    /// The marks and the bytes of the element at `offset`, if exactly those are at hand.
    pub fn element_at(&self, offset: u64) -> Option<(Marks, Vec<u8>)> {
        let element = self.geometry.element_at(offset);
        let (row, byte) = self.geometry.locate(element.start);
        let tile = self.finest_at(row, byte)?;
        let is_exact =
            tile.request.cell_rows == 1 && tile.request.cell_bytes == self.geometry.element().bytes();
        Some((tile.cell_at(row, byte).filter(|_| is_exact)?.marks, self.bytes(element)?))
    }

    /// The finest tile at hand that holds a byte.
    pub fn finest_at(&self, row: u64, byte_in_row: u64) -> Option<Arc<Tile>> {
        let spot = Area { bytes: byte_in_row..byte_in_row + 1, rows: row..row + 1 };
        let request = TileRequest::with_cells(&self.geometry, &spot, 1.0, 1.0);
        if let Some(stored) = self.stored() {
            return request.suits(&self.geometry).then(|| Arc::new(self.cut(stored, &request)));
        }
        let holding = self.held().filter(|tile| tile.request.area.covers(&spot));
        let coarseness = |request: &TileRequest| {
            (request.cell_bytes.saturating_mul(request.cell_rows), u64::MAX - request.sample_bytes)
        };
        holding.min_by_key(|tile| coarseness(&tile.request)).cloned()
    }

    /// The bytes of a short run, if all are at hand.
    pub fn bytes(&self, offsets: Range<u64>) -> Option<Vec<u8>> {
        offsets.map(|offset| self.byte(offset)).collect()
    }

    /// The same in hex, with a line for each row, and `??` for a byte that nobody knows.
    pub fn hex(&self, offsets: &Range<u64>) -> Option<String> {
        let mut lines = Vec::new();
        for Area { bytes, rows } in self.geometry.areas_of_run(offsets) {
            for start in rows.map(|row| self.geometry.offset(row, 0)) {
                let digits = |offset| {
                    let byte = self.byte(offset)?;
                    Some(if self.is_unknown(offset) { "??".to_owned() } else { hex(&[byte]) })
                };
                let row: Option<Vec<_>> = (start + bytes.start..start + bytes.end).map(digits).collect();
                lines.push(row?.join(" "));
            }
        }
        Some(lines.join("\n"))
    }

    fn byte(&self, offset: u64) -> Option<u8> {
        if let Some(stored) = self.stored() {
            return stored.bytes.get(as_index(offset)).copied();
        }
        let (row, byte) = self.geometry.locate(offset);
        self.held().find_map(|tile| {
            let cell = tile.cell_at(row, byte).filter(|cell| cell.area.rows.start == row)?;
            cell.sample.get(as_index(byte - cell.area.bytes.start)).copied()
        })
    }

    fn held(&self) -> impl Iterator<Item = &Arc<Tile>> {
        let tiles = self.overview.iter().chain(self.viewed.iter().take(Self::MAX_VIEWED));
        tiles.filter(|tile| tile.suits(&self.geometry))
    }

    fn remembered(&self, request: &TileRequest, make: impl FnOnce() -> Tile) -> Arc<Tile> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let tile = match recent.iter().position(|tile| tile.request == *request) {
            Some(index) => recent.remove(index),
            None => Arc::new(make()),
        };
        recent.insert(0, tile.clone());
        recent.truncate(2 * Self::MAX_VIEWED);
        tile
    }
}

#[cfg(test)]
mod tests {
    use super::super::geometry::tests::any_geometry;
    use super::super::{Element, Region};
    use super::*;

    #[test]
    fn a_cell_has_the_marks_of_all_its_bytes() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..60 {
            let geometry = any_geometry(&mut random, 20);
            let pick = |_| match random.u8(..100) {
                0 => ByteState::Wrong,
                1 => ByteState::Untouched,
                _ => ByteState::Written,
            };
            let states: Vec<_> = (0..geometry.bytes_with_guard()).map(pick).collect();
            let stored = StoredBytes::new((0..states.len()).map(|at| at as u8).collect(), |at| states[at]);
            let area = Area { bytes: random.u64(..geometry.pitch_bytes())..u64::MAX, ..geometry.area() };
            let request = TileRequest::with_cells(&geometry, &area, random.f64() * 50.0, random.f64() * 4.0);
            let tile = stored.cut(&geometry, &request);
            assert!(tile.suits(&geometry));
            let coarser = TileRequest {
                cell_bytes: request.cell_bytes * 3,
                cell_rows: request.cell_rows * 2,
                ..request.clone()
            };
            assert_eq!(tile.merged_to(&coarser), stored.cut(&geometry, &coarser));
            for index in 0..request.cells() {
                let cell = tile.cell(index % request.columns(), index / request.columns());
                let mut expected = Marks::NONE;
                for row in cell.area.rows.clone() {
                    for byte in cell.area.bytes.clone() {
                        expected |=
                            mark(geometry.region(row, byte), states[geometry.offset(row, byte) as usize]);
                    }
                }
                assert_eq!(cell.marks, expected);
                assert_eq!(
                    cell.sample[0],
                    geometry.offset(cell.area.rows.start, cell.area.bytes.start) as u8
                );
            }
        }
    }

    fn mark(region: Region, state: ByteState) -> Marks {
        match (region, state) {
            (Region::Data, ByteState::Untouched | ByteState::Unknown) => Marks::UNTOUCHED,
            (Region::Data, ByteState::Written) => Marks::WRITTEN,
            (Region::Data, ByteState::Wrong) => Marks::WRONG,
            (Region::Padding, ByteState::Untouched) => Marks::PADDING,
            (Region::Padding, _) => Marks::PADDING_WRITTEN,
            (Region::Guard, ByteState::Untouched) => Marks::GUARD,
            (Region::Guard, _) => Marks::GUARD_WRITTEN,
        }
    }

    #[test]
    fn a_damaged_tile_is_never_handed_out() {
        let geometry = Geometry::new(Element::U8, 64, 64, 64).unwrap();
        let request = TileRequest::fitting(&geometry, &geometry.area(), 8, 8);
        let contents = Contents::overview(geometry, Tile { request: request.clone(), ..Tile::default() });
        assert!(contents.tiles(&request).is_empty() && !contents.has(&request));
    }
}
