//! Allocates the two buffers, makes the call, and reads both back.

use serde::{Deserialize, Serialize};

use super::diagnosis::Case;
use super::provenance::Provenance;
use super::{Arguments, Blame, Counts, End, Ends, Move, Refusal, Settings, Side};
use crate::backend::DriverError;
use crate::labs::layout::{Content, Pattern};
use crate::labs::{Context, Faults, Job, LabError, Order, Outcome, Pace};
use crate::memory::size::{bytes, count};
use crate::memory::{Address, Contents, Geometry, HostFlags, MemoryKind, StoredBytes};

/// The source holds its own offsets, one byte of each in each pass, so the destination says where every
/// byte came from.
const TRACING_PASSES: u32 = 3;
/// Those passes, the one with the picture, following each byte, judging it, and packing each side.
const STEPS: u32 = TRACING_PASSES + 5;
/// Each buffer must be smaller than this, for its offsets to fit those passes.
pub const LIMIT_BYTES: u64 = 1 << (8 * TRACING_PASSES);
/// The most rows in a buffer or in the rectangle, over all slices.
pub const MAX_ROWS: u64 = 1 << 16;

/// Makes the copy, or predicts its outcome if it might fault the card.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunCopy(pub Settings);

/// Makes the copy, even if it faults the card.
#[derive(Serialize, Deserialize)]
pub struct TryFaults(pub Settings);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    /// As asked for; [`Settings::effective`] gives those that applied.
    pub settings: Settings,
    pub arguments: Arguments,
    pub base: Ends<Address>,
    /// Each buffer after the copy. A source byte counts as written when the copy read it.
    pub contents: Ends<Contents>,
    pub moves: Vec<Move>,
    pub counts: Counts,
    pub refusal: Option<Refusal>,
    /// Set too when a doubtful argument happened to do no harm.
    pub blame: Option<Blame>,
    /// The call might have faulted the card, so it was not made, and the refusal is the one that it should get.
    #[serde(default)]
    pub is_predicted: bool,
}

impl Observation {
    /// Whether the rectangle arrived, and nothing else moved.
    pub fn is_exact(&self) -> bool {
        let settings = self.settings.effective();
        self.counts.elements_correct == settings.elements()
            && self.counts.bytes_moved == settings.row_bytes().saturating_mul(settings.rows())
    }

    /// Where the byte at `offset` of one side lies on the other, if it moved.
    pub fn counterpart(&self, side: Side, offset: u64) -> Option<u64> {
        let moved = self.moves.iter().find(|moved| (moved.start(side)..moved.end(side)).contains(&offset))?;
        moved.start(side.other()).checked_add(offset - moved.start(side))
    }
}

impl Job for RunCopy {
    const NAME: &'static str = "copy.run";
    const ORDER: Order = Order::GivesWay;
    const IS_CANCELLABLE: bool = true;
    type State = ();
    type Progress = ();
    type Output = Observation;

    fn run(self, (): &mut (), cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        run(cx, self.0, Faults::Predict)
    }
}

impl Job for TryFaults {
    const NAME: &'static str = "copy.try-faults";
    // A job that gives way is started again, and this one is asked for once.
    const ORDER: Order = Order::NewestWins;
    type State = ();
    type Progress = ();
    type Output = Observation;

    fn run(self, (): &mut (), cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        run(cx, self.0, Faults::Try)
    }
}

fn run(cx: &mut Context<'_, ()>, asked: Settings, faults: Faults) -> Outcome<Observation> {
    let settings = asked.effective();
    check(&settings).map_err(LabError::Refused)?;
    let mut bench = Bench { pace: cx.pace(STEPS), settings, faults, allocations: Vec::new() };
    let seen = bench.observe(asked);
    bench.free()?;
    seen
}

fn check(settings: &Settings) -> Result<(), String> {
    let too_many_rows =
        |what: &str| format!("The {what} has more than the {} rows that the bench takes.", count(MAX_ROWS));
    if settings.extent.contains(&0) {
        return Err("The rectangle needs at least one element along each axis.".to_owned());
    }
    for side in Side::BOTH {
        let end = &settings.ends[side];
        let name = side.name();
        if !End::KINDS.contains(&end.kind) {
            return Err(format!("The {name} must be pageable, pinned or device memory."));
        } else if end.size[1].saturating_mul(end.size[2]) > MAX_ROWS {
            return Err(too_many_rows(name));
        } else if let Some(axis) = end.room().iter().position(|&room| room == 0) {
            let letter = ["x", "y", "z"][axis];
            let at = count(end.origin[axis]);
            let size = count(end.size[axis]);
            return Err(format!(
                "The rectangle must start inside the {name}, but {letter} is {at} of {size}."
            ));
        }
    }
    if settings.rows() > MAX_ROWS { Err(too_many_rows("rectangle")) } else { Ok(()) }
}

fn within_limit(side: Side, size_bytes: u64) -> Outcome<()> {
    if size_bytes < LIMIT_BYTES {
        return Ok(());
    }
    Err(LabError::Refused(format!(
        "The {} would take {}. The bench traces every byte, in buffers under {}.",
        side.name(),
        bytes(size_bytes),
        bytes(LIMIT_BYTES)
    )))
}

struct Bench<'a> {
    pace: Pace<'a>,
    settings: Settings,
    faults: Faults,
    allocations: Vec<(MemoryKind, Address)>,
}

impl Bench<'_> {
    fn observe(&mut self, asked: Settings) -> Outcome<Observation> {
        let settings = self.settings;
        let shapes = Ends::try_from_fn(|side| self.shape(side))?;
        let arguments = Arguments::new(&settings, &Ends::from_fn(|side| shapes[side].0));
        let buffers = Ends::try_from_fn(|side| self.finish(side, shapes[side], &arguments))?;
        let geometry = Ends::from_fn(|side| buffers[side].0);

        let mut origins = vec![0; geometry.destination.bytes_with_guard() as usize];
        for shift in (0..TRACING_PASSES).map(|pass| 8 * pass) {
            let digits: Vec<_> =
                (1..=geometry.source.bytes_with_guard()).map(|origin| (origin >> shift) as u8).collect();
            let (arrived, _) = self.pass(&buffers, &arguments, &digits)?;
            origins.iter_mut().zip(arrived).for_each(|(origin, digit)| *origin |= u32::from(digit) << shift);
        }
        let (destination, error) = self.pass(&buffers, &arguments, &picture(geometry.source))?;
        let mut read_back = Ends { source: self.read(Side::Source, buffers.source)?, destination };

        let Provenance { moves, counts, states } =
            Provenance::new(&settings, &geometry, &origins, &mut self.pace)?;
        let contents = Ends::try_from_fn(|side| {
            self.pace.step()?;
            let stored =
                StoredBytes::new(std::mem::take(&mut read_back[side]), |offset| states[side][offset]);
            Outcome::Ok(Contents::whole(geometry[side], stored))
        })?;
        let max_pitch_bytes = self.pace.backend.info().max_pitch_bytes;
        let case = Case { settings: &settings, arguments: &arguments, geometry: &geometry, max_pitch_bytes };
        let (refusal, blame) = match error.map(|error| case.refusal(error)) {
            Some((refusal, blame)) => (Some(refusal), blame),
            None => (None, case.suspect()),
        };
        let base = Ends::from_fn(|side| buffers[side].1);
        let is_predicted = self.withholds(&buffers, &arguments);
        Ok(Observation {
            settings: asked,
            arguments,
            base,
            contents,
            moves,
            counts,
            refusal,
            blame,
            is_predicted,
        })
    }

    /// Whether the call must be kept from the card.
    ///
    /// The driver refuses a copy past the end of a device or pinned buffer before the card sees it. Only a copy
    /// that reaches further than the card's largest pitch might wrap the sums in that check, and get through.
    fn withholds(&self, buffers: &Ends<(Geometry, Address)>, arguments: &Arguments) -> bool {
        let card = self.pace.backend.info();
        let reaches_far = |side: Side| {
            let geometry = &buffers[side].0;
            let reach_bytes = arguments.reach_bytes(&self.settings, side, geometry);
            reach_bytes > card.max_pitch_bytes.max(geometry.bytes_with_guard())
        };
        !self.faults.are_tried_on(card) && Side::BOTH.into_iter().any(reaches_far)
    }

    /// A side's geometry. A device buffer is allocated here, since only that tells its pitch.
    fn shape(&mut self, side: Side) -> Outcome<(Geometry, Address)> {
        let end = self.settings.ends[side];
        let element = self.settings.element;
        let row_bytes = end.size[0].saturating_mul(element.bytes());
        let rows = end.size[1] * end.size[2];
        within_limit(side, row_bytes.saturating_mul(rows))?;
        let mut address = Address::NULL;
        let mut pitch_bytes = row_bytes;
        if end.is_on_device() {
            (address, pitch_bytes) = self.pace.backend.alloc_pitched(row_bytes, rows, 4)?;
            self.allocations.push((end.kind, address));
        }
        within_limit(side, pitch_bytes * rows)?;
        let geometry = Geometry::new(element, row_bytes, pitch_bytes, rows)
            .and_then(|flat| flat.with_slice_rows(end.size[1]));
        Ok((geometry.map_err(|error| LabError::Refused(error.to_string()))?, address))
    }

    /// Allocates a host buffer. The driver lets a copy run past pageable memory, so that gets guard rows.
    fn finish(
        &mut self,
        side: Side,
        shape: (Geometry, Address),
        arguments: &Arguments,
    ) -> Outcome<(Geometry, Address)> {
        if [arguments.pitch_bytes[side], arguments.slice_rows[side], arguments.width_bytes].contains(&0) {
            return Err(LabError::Refused(
                "A pitch, a width and the rows of a slice must each be at least 1.".to_owned(),
            ));
        }
        let mut geometry = shape.0;
        let kind = self.settings.ends[side].kind;
        let address = match kind {
            MemoryKind::Device => return Ok(shape),
            MemoryKind::Pinned => self.pace.backend.alloc_pinned(geometry.buffer_bytes(), HostFlags::NONE)?,
            MemoryKind::Pageable | MemoryKind::Registered => {
                let excess = arguments
                    .reach_bytes(&self.settings, side, &geometry)
                    .saturating_sub(geometry.buffer_bytes());
                let guarded = geometry.with_guard_rows(excess.div_ceil(geometry.pitch_bytes())).ok();
                geometry = guarded.filter(|guarded| guarded.bytes_with_guard() < LIMIT_BYTES).ok_or_else(|| {
                    LabError::Refused(format!(
                        "The copy would run {} past the pageable {}, which the driver cannot notice and the bench \
                         cannot catch.",
                        bytes(excess),
                        side.name()
                    ))
                })?;
                self.pace.backend.alloc_pageable(geometry.bytes_with_guard())?
            }
        };
        self.allocations.push((kind, address));
        Ok((geometry, address))
    }

    /// Copies from a source that holds `source` into zeros. Gives the destination, and any refusal.
    fn pass(
        &mut self,
        buffers: &Ends<(Geometry, Address)>,
        arguments: &Arguments,
        source: &[u8],
    ) -> Outcome<(Vec<u8>, Option<DriverError>)> {
        let zeros = vec![0; buffers.destination.0.bytes_with_guard() as usize];
        for (side, bytes) in [(Side::Source, source), (Side::Destination, &zeros)] {
            if self.settings.ends[side].is_on_device() {
                self.pace.backend.upload(buffers[side].1, bytes)?;
            } else {
                self.pace.backend.cpu_write(buffers[side].1, bytes)?;
            }
        }
        let sides =
            Ends::from_fn(|side| arguments.side(&self.settings, side, &buffers[side].0, buffers[side].1));
        let error = if self.withholds(buffers, arguments) {
            Some(DriverError::INVALID_VALUE)
        } else {
            arguments.call(self.pace.backend, &self.settings, sides).err()
        };
        self.pace.wait(source.len() as u64)?;
        Ok((self.read(Side::Destination, buffers.destination)?, error))
    }

    fn read(&mut self, side: Side, (geometry, address): (Geometry, Address)) -> Outcome<Vec<u8>> {
        let mut bytes = vec![0; geometry.bytes_with_guard() as usize];
        if self.settings.ends[side].is_on_device() {
            self.pace.backend.download(address, &mut bytes)?;
        } else {
            self.pace.backend.cpu_read(address, &mut bytes)?;
        }
        Ok(bytes)
    }

    fn free(self) -> Result<(), DriverError> {
        self.allocations.into_iter().try_for_each(|(kind, address)| self.pace.backend.release(kind, address))
    }
}

/// The test picture in every slice, and zeros in the padding and the guard.
fn picture(geometry: Geometry) -> Vec<u8> {
    let pattern = Pattern { geometry, content: Content::Picture };
    let mut bytes = vec![0; geometry.bytes_with_guard() as usize];
    for (row, line) in (0..geometry.rows()).zip(bytes.chunks_mut(geometry.pitch_bytes() as usize)) {
        pattern.write(row, 0, &mut line[..geometry.row_bytes() as usize]);
    }
    bytes
}
