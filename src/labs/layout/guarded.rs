//! The experiment with a guard behind the buffer, which stays on the device: only counts and tiles leave.

use super::kernels::{self, Target};
use super::steps::{
    blank, check_stray_byte, copy_to_host, first_mistake, host_close_up_request, host_request, write,
};
use super::{Content, Counts, Observation, Pattern, ReadBack, RunLayout, SENTINELS, Settings, allocate};
use crate::backend::{self, Backend, DriverError, Stream};
use crate::labs::{Context, Faults, Outcome, Pace};
use crate::memory::size::MIB;
use crate::memory::{Address, Contents, Element, StoredBytes, Tile, TileRequest};

/// The most cells, across and down, in the overview of the device's buffer.
const OVERVIEW_CELLS: [u64; 2] = [768, 320];
/// Up to this size, the host's picture comes from a real copy. Past it, the card samples the same bytes.
const MAX_COPY_BYTES: u64 = 16 * MIB;
/// The waits in [`verify`].
const VERIFYING_STEPS: u32 = 2 * SENTINELS.len() as u32 + 1;
/// The host's picture, the overview, and the search for the first mistake.
const DRAWING_STEPS: u32 = 3;

/// What the worker keeps between the lab's jobs.
#[derive(Default)]
pub struct Bench {
    /// Every allocation of the last run.
    allocations: Vec<Address>,
    /// The buffer of the last run that finished.
    held: Option<(Settings, Target)>,
    answers: Option<Address>,
    host_array: Option<Address>,
}

impl Bench {
    pub(super) fn run(
        &mut self,
        cx: &mut Context<'_, ()>,
        settings: &Settings,
        faults: Faults,
    ) -> Outcome<Observation> {
        let target = self.allocate(cx.backend, settings)?;
        let geometry = target.pattern.geometry;
        check_stray_byte(settings, &geometry)?;
        // The kernel stores nothing past the guard, so only a misaligned row can make it fault.
        if settings.is_misaligned() && !faults.are_tried_on(cx.backend.info()) {
            let seen = Observation::faulted(
                settings,
                target.buffer,
                geometry,
                DriverError::MISALIGNED_ADDRESS.into(),
            )?;
            return Ok(Observation { is_predicted: true, ..seen });
        }
        let verifications = if settings.read_back == ReadBack::Flat { 2 } else { 1 };
        let observed =
            self.observe(&mut cx.pace(verifications * VERIFYING_STEPS + DRAWING_STEPS), settings, &target);
        observed.or_else(|error| Observation::faulted(settings, target.buffer, geometry, error))
    }

    /// The buffer that these settings made, if it is still held.
    pub(super) fn held(&self, settings: &Settings) -> Option<Target> {
        self.held.filter(|(held, _)| held == settings).map(|(_, target)| target)
    }

    /// The buffer of the last run, for timing its kernels.
    pub fn last_target(&self) -> Option<Target> {
        self.held.map(|(_, target)| target)
    }

    fn allocate(&mut self, backend: &mut dyn Backend, settings: &Settings) -> Outcome<Target> {
        self.held = None;
        for address in self.allocations.drain(..) {
            backend.free_device(address)?;
        }
        let answers = match self.answers {
            Some(answers) => answers,
            None => *self.answers.insert(backend.alloc_device(TileRequest::MAX_BYTES)?),
        };
        let guard_rows = allocate::guard_rows(settings, &allocate::expected_geometry(backend, settings)?);
        let (buffer, geometry) = allocate::buffer(backend, settings, guard_rows)?;
        self.allocations.push(buffer);
        let states = backend.alloc_device(kernels::states_bytes(&geometry)).or_else(|error| {
            self.allocations.clear();
            backend.free_device(buffer)?;
            Err(allocate::refusal(backend, &geometry, error))
        })?;
        self.allocations.push(states);
        Ok(Target { pattern: Pattern { geometry, content: settings.content }, buffer, states, answers })
    }

    fn observe(&mut self, pace: &mut Pace<'_>, settings: &Settings, target: &Target) -> Outcome<Observation> {
        let geometry = target.pattern.geometry;
        // A flat copy gives the host the buffer's first bytes, which it reads as rows with no padding.
        let dense = Target { pattern: Pattern { geometry: geometry.dense(), ..target.pattern }, ..*target };
        let flat_copy = if settings.read_back == ReadBack::Flat {
            Some((verify(pace, settings, target, &dense)?, host_tiles(pace, &dense)?))
        } else {
            None
        };
        let counts = verify(pace, settings, target, target)?;
        let (host_counts, (mut overview, mut close_up)) = match flat_copy {
            Some(seen) => seen,
            None => (counts, host_tiles(pace, target)?),
        };
        if geometry.dense().buffer_bytes() <= MAX_COPY_BYTES {
            let array = self.copy_for_real(pace.backend, settings.read_back, target)?;
            for tile in close_up.iter_mut().chain([&mut overview]) {
                resample(pace.backend, array, &dense.pattern, tile)?;
            }
        }
        let mut host = Contents::overview(geometry.dense(), overview);
        host.set_viewed(close_up.into_iter().collect());
        let mut device = if geometry.bytes_with_guard() <= RunLayout::MAX_WHOLE_BYTES {
            Contents::whole(geometry, download(pace.backend, target)?)
        } else {
            let request =
                TileRequest::fitting(&geometry, &geometry.area(), OVERVIEW_CELLS[0], OVERVIEW_CELLS[1]);
            Contents::overview(geometry, tile(pace, target, &request)?)
        };
        let first_mistake = first_mistake(&geometry, &counts, |request| tile(pace, target, request))?;
        if let Some(offset) = first_mistake.filter(|_| device.stored().is_none()) {
            device.set_viewed(vec![tile(pace, target, &TileRequest::around(&geometry, offset))?]);
        }
        self.held = Some((*settings, *target));
        Ok(Observation {
            settings: *settings,
            base: target.buffer,
            neighbour: None,
            fault: None,
            is_predicted: false,
            counts,
            host_elements_correct: host_counts.elements_correct,
            first_mistake,
            device,
            host,
        })
    }

    /// Makes the chosen copy, and gives the array in which it arrives.
    fn copy_for_real(
        &mut self,
        backend: &mut dyn Backend,
        read_back: ReadBack,
        target: &Target,
    ) -> Outcome<Address> {
        let array = match self.host_array {
            Some(array) => array,
            None => *self.host_array.insert(backend.alloc_pageable(MAX_COPY_BYTES)?),
        };
        copy_to_host(backend, read_back, &target.pattern.geometry, target.buffer, array)?;
        Ok(array)
    }
}

/// The overview of the host's array, and its close-up if it needs one.
fn host_tiles(pace: &mut Pace<'_>, target: &Target) -> Outcome<(Tile, Option<Tile>)> {
    let close_up =
        host_close_up_request(&target.pattern).map(|request| tile(pace, target, &request)).transpose()?;
    Ok((tile(pace, target, &host_request(&target.pattern.geometry))?, close_up))
}

/// Takes a tile's samples from the host's array.
///
/// A cell of a picture gets the mean of its rows, as in an image viewer: one row in six of a sheared picture
/// would make a pattern that is not there.
fn resample(backend: &mut dyn Backend, array: Address, dense: &Pattern, tile: &mut Tile) -> Outcome<()> {
    let request = &tile.request;
    let geometry = &dense.geometry;
    let has_byte_channels = matches!(geometry.element(), Element::U8 | Element::Rgb8 | Element::Rgba8);
    let blended_rows = if dense.content == Content::Picture && has_byte_channels { usize::MAX } else { 1 };
    let mut row = vec![0; geometry.row_bytes() as usize];
    for (index, samples) in
        (0..).zip(tile.samples.chunks_mut((request.columns() * request.sample_bytes) as usize))
    {
        let mut sums = vec![0_u64; samples.len()];
        let mut rows = 0;
        for y in request.cell_area(0, index).rows.take(blended_rows) {
            backend.cpu_read(array + geometry.offset(y, 0), &mut row)?;
            for (sums, cell) in
                sums.chunks_mut(request.sample_bytes as usize).zip(row.chunks(request.cell_bytes as usize))
            {
                sums.iter_mut().zip(cell).for_each(|(sum, &byte)| *sum += u64::from(byte));
            }
            rows += 1;
        }
        samples.iter_mut().zip(sums).for_each(|(sample, sum)| *sample = (sum / rows.max(1)) as u8);
    }
    Ok(())
}

/// Runs the kernel over each sentinel, and checks the buffer as `seen_as` shapes it.
fn verify(pace: &mut Pace<'_>, settings: &Settings, target: &Target, seen_as: &Target) -> Outcome<Counts> {
    let owned = &target.pattern.geometry;
    let seen = &seen_as.pattern.geometry;
    let owned_bytes = owned.bytes_with_guard();
    let states_bytes = kernels::states_bytes(seen);
    for (run, sentinel) in (0..).zip(SENTINELS) {
        pace.backend.set(target.buffer, sentinel, owned_bytes, Stream::DEFAULT)?;
        write(pace.backend, settings, target.buffer, &target.pattern, owned_bytes)?;
        pace.wait(owned_bytes + owned.dense().buffer_bytes())?;
        seen_as.compare(pace.backend, sentinel, run > 0)?;
        pace.wait(seen.bytes_with_guard() + (run + 1) * states_bytes)?;
    }
    seen_as.tally(pace.backend)?;
    pace.wait(states_bytes)?;
    Ok(seen_as.download_counts(pace.backend)?)
}

/// Reduces on the device, as one step, and downloads only the tile.
pub fn tile(pace: &mut Pace<'_>, target: &Target, request: &TileRequest) -> Outcome<Tile> {
    target.reduce(pace.backend, request)?;
    pace.wait(kernels::states_bytes(&target.pattern.geometry))?;
    Ok(target.download_tile(pace.backend, request)?)
}

pub fn download(backend: &mut dyn Backend, target: &Target) -> backend::Result<StoredBytes> {
    let mut stored = blank(&target.pattern.geometry);
    backend.download(target.buffer, &mut stored.bytes)?;
    backend.download(target.states, &mut stored.states)?;
    Ok(stored)
}
