//! From where each byte came, and what that makes of the two buffers.

use serde::{Deserialize, Serialize};

use super::{Ends, Settings, Side};
use crate::labs::{Outcome, Pace};
use crate::memory::{ByteState, Geometry, Region};

/// The work can be cancelled after each piece of the destination of this size.
const PIECE_BYTES: usize = 1 << 18;

/// A run of bytes that moved together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub from: u64,
    pub to: u64,
    pub bytes: u64,
}

impl Move {
    pub fn start(&self, side: Side) -> u64 {
        side.pick(self.from, self.to)
    }

    pub fn end(&self, side: Side) -> u64 {
        self.start(side).saturating_add(self.bytes)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub bytes_moved: u64,
    /// Elements of the rectangle that arrived whole, and where they were meant to.
    pub elements_correct: u64,
    /// Bytes read from the source's padding, and written to the destination's.
    pub padding_bytes: Ends<u64>,
    /// The same past the end of each buffer.
    pub overrun_bytes: Ends<u64>,
}

pub(super) struct Provenance {
    /// By rising destination.
    pub moves: Vec<Move>,
    pub counts: Counts,
    pub states: Ends<Vec<ByteState>>,
}

impl Provenance {
    /// `origins` has, for each byte of the destination, 1 more than the source offset that it holds, or 0.
    pub fn new(
        settings: &Settings,
        geometry: &Ends<Geometry>,
        origins: &[u32],
        pace: &mut Pace<'_>,
    ) -> Outcome<Self> {
        let states =
            Ends::from_fn(|side| vec![ByteState::Untouched; geometry[side].bytes_with_guard() as usize]);
        let mut provenance = Self { moves: Vec::new(), counts: Counts::default(), states };
        for (start, piece) in (0..).step_by(PIECE_BYTES).zip(origins.chunks(PIECE_BYTES)) {
            pace.partway(start as f32 / origins.len() as f32)?;
            for (to, &origin) in (start..).zip(piece).filter(|&(_, &origin)| origin > 0) {
                provenance.note(geometry, u64::from(origin) - 1, to);
            }
        }
        pace.step()?;
        provenance.accept_source_rectangle(settings, &geometry.source);
        provenance.accept_right_elements(settings, geometry, origins);
        Ok(provenance)
    }

    fn note(&mut self, geometry: &Ends<Geometry>, from: u64, to: u64) {
        match self.moves.last_mut() {
            Some(last) if (last.end(Side::Source), last.end(Side::Destination)) == (from, to) => {
                last.bytes += 1;
            }
            _ => self.moves.push(Move { from, to, bytes: 1 }),
        }
        self.counts.bytes_moved += 1;
        for (side, offset) in [(Side::Source, from), (Side::Destination, to)] {
            let (row, byte) = geometry[side].locate(offset);
            match geometry[side].region(row, byte) {
                Region::Data => {}
                Region::Padding => self.counts.padding_bytes[side] += 1,
                Region::Guard => self.counts.overrun_bytes[side] += 1,
            }
            if let Some(state) = self.states[side].get_mut(offset as usize) {
                *state = ByteState::Wrong;
            }
        }
    }

    /// Reading is right anywhere inside the rectangle.
    fn accept_source_rectangle(&mut self, settings: &Settings, geometry: &Geometry) {
        for area in settings.areas(Side::Source, geometry) {
            for row in area.rows {
                let [start, end] =
                    [area.bytes.start, area.bytes.end].map(|byte| geometry.offset(row, byte) as usize);
                let read =
                    self.states.source[start..end].iter_mut().filter(|state| **state == ByteState::Wrong);
                read.for_each(|state| *state = ByteState::Written);
            }
        }
    }

    fn accept_right_elements(&mut self, settings: &Settings, geometry: &Ends<Geometry>, origins: &[u32]) {
        let element_bytes = settings.element.bytes() as usize;
        let width = Side::BOTH
            .iter()
            .fold(settings.extent[0], |width, &side| width.min(settings.ends[side].room()[0]));
        for row in 0..settings.rows() {
            let within = [0, row % settings.extent[1], row / settings.extent[1]];
            let [Some(from), Some(to)] =
                Side::BOTH.map(|side| settings.offset(side, &geometry[side], within))
            else {
                continue;
            };
            for first in (0..width as usize).map(|x| x * element_bytes) {
                let mut is_whole = true;
                for byte in first..first + element_bytes {
                    if origins[to as usize + byte] as usize == from as usize + byte + 1 {
                        self.states.destination[to as usize + byte] = ByteState::Written;
                    } else {
                        is_whole = false;
                    }
                }
                self.counts.elements_correct += u64::from(is_whole);
            }
        }
    }
}
