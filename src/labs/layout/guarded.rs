//! The lab's jobs. The buffer stays on the device with a guard behind it, and only counts and tiles leave.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::kernels::{self, Target};
use super::{Beyond, Counts, Observation, Pattern, ReadBack, SENTINELS, Settings, allocate, unguarded};
use crate::backend::{self, Backend, CopyKind, FlatCopy, PitchedCopy, PitchedSide, Stream};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::size::{self, KIB, MIB};
use crate::memory::{Address, Contents, Geometry, Marks, Region, StoredBytes, Tile, TileRequest};

/// The most cells, across and down, in the overview of the device's buffer and of the host's array.
const OVERVIEW_CELLS: [u64; 2] = [768, 320];
const HOST_CELLS: [u64; 2] = [384, 192];
/// Up to this size, the host's picture comes from a real copy. Past it, the card samples the same bytes.
const MAX_COPY_BYTES: u64 = 16 * MIB;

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

/// Runs the experiment.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run(pub Settings);

/// Finer tiles of the buffer that these settings make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchTiles(pub Settings, pub Vec<TileRequest>);

/// Every byte of the buffer that these settings make, for a capture.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FetchWhole(pub Settings);

impl Run {
    /// A buffer of up to this size is smaller than a tile, so it comes whole with the result.
    pub const MAX_WHOLE_BYTES: u64 = 256 * KIB;
}

impl FetchWhole {
    /// The largest buffer that a capture keeps whole, its guard included.
    pub const MAX_BYTES: u64 = 16 * MIB;

    /// Whether the buffer is small enough to keep whole, and is not whole already.
    pub fn is_needed_for(seen: &Observation) -> bool {
        seen.fault.is_none() && seen.device.stored().is_none() && Self::fits(seen.geometry())
    }

    /// The one clean row that ends every guard does not count.
    fn fits(geometry: &Geometry) -> bool {
        geometry.bytes_with_guard() - geometry.pitch_bytes() * geometry.guard_rows().min(1) <= Self::MAX_BYTES
    }
}

impl Job for Run {
    const NAME: &'static str = "layout.run";
    const ORDER: Order = Order::NewestWins;
    /// The simulator takes its time over gigabytes.
    const PATIENCE: Duration = Duration::from_mins(2);
    type State = Bench;
    type Progress = ();
    type Output = Observation;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        self.0.check()?;
        if self.0.beyond == Beyond::Neighbour {
            return unguarded::run(cx.backend, &self.0);
        }
        let target = bench.allocate(cx.backend, &self.0)?;
        let observed = bench.observe(cx, &self.0, &target);
        match cx.backend.sticky_error() {
            Some(fault) => Ok(unguarded::faulted(&self.0, target.buffer, target.pattern.geometry, fault)),
            None => observed,
        }
    }
}

impl Job for FetchTiles {
    const NAME: &'static str = "layout.tiles";
    const ORDER: Order = Order::NewestWins;
    type State = Bench;
    type Progress = ();
    type Output = Vec<Tile>;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<Vec<Tile>> {
        let target = bench.target(cx, &self.0)?;
        let requests = self.1.iter().filter(|request| request.suits(&target.pattern.geometry));
        requests.take(Contents::MAX_VIEWED).map(|request| Ok(target.tile(cx.backend, request)?)).collect()
    }
}

impl Job for FetchWhole {
    const NAME: &'static str = "layout.whole";
    const ORDER: Order = Order::NewestWins;
    type State = Bench;
    type Progress = ();
    type Output = StoredBytes;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<StoredBytes> {
        let target = bench.target(cx, &self.0)?;
        if !Self::fits(&target.pattern.geometry) {
            return Err(LabError::Refused("The buffer is too large to fetch whole.".into()));
        }
        Ok(download(cx.backend, &target)?)
    }
}

impl Bench {
    /// The buffer that these settings make: the one held, or a new one after a change of worker.
    pub fn target(&mut self, cx: &mut Context<'_, ()>, settings: &Settings) -> Outcome<Target> {
        if self.held.is_none_or(|(held, _)| held != *settings) && !settings.is_hazardous() {
            Run(*settings).run(self, cx)?;
        }
        let held = self.held.filter(|(held, _)| held == settings);
        held.map(|(_, target)| target).ok_or_else(|| LabError::Refused("That buffer is gone.".into()))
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

    fn observe(
        &mut self,
        cx: &mut Context<'_, ()>,
        settings: &Settings,
        target: &Target,
    ) -> Outcome<Observation> {
        let geometry = target.pattern.geometry;
        // A flat copy gives the host the buffer's first bytes, which it reads as rows with no padding.
        let dense = Target { pattern: Pattern { geometry: geometry.dense(), ..target.pattern }, ..*target };
        let flat_copy = if settings.read_back == ReadBack::Flat {
            Some((verify(cx, settings, target, &dense)?, host_tile(cx.backend, &dense)?))
        } else {
            None
        };
        let counts = verify(cx, settings, target, target)?;
        let (host_counts, mut host) = match flat_copy {
            Some(seen) => seen,
            None => (counts, host_tile(cx.backend, target)?),
        };
        if geometry.dense().buffer_bytes() <= MAX_COPY_BYTES {
            self.sample_real_copy(cx.backend, settings.read_back, target, &mut host)?;
        }
        let mut device = if geometry.bytes_with_guard() <= Run::MAX_WHOLE_BYTES {
            Contents::whole(geometry, download(cx.backend, target)?)
        } else {
            let request =
                TileRequest::fitting(&geometry, &geometry.area(), OVERVIEW_CELLS[0], OVERVIEW_CELLS[1]);
            Contents::overview(geometry, target.tile(cx.backend, &request)?)
        };
        let first_mistake = first_mistake(&geometry, &counts, |request| target.tile(cx.backend, request))?;
        if let Some(offset) = first_mistake.filter(|_| device.stored().is_none()) {
            device.set_viewed(vec![target.tile(cx.backend, &TileRequest::around(&geometry, offset))?]);
        }
        self.held = Some((*settings, *target));
        Ok(Observation {
            settings: *settings,
            base: target.buffer,
            neighbour: None,
            fault: None,
            counts,
            host_elements_correct: host_counts.elements_correct,
            first_mistake,
            device,
            host: Contents::overview(geometry.dense(), host),
        })
    }

    /// Makes the chosen copy, and takes the tile's samples from what arrives.
    fn sample_real_copy(
        &mut self,
        backend: &mut dyn Backend,
        read_back: ReadBack,
        target: &Target,
        tile: &mut Tile,
    ) -> Outcome<()> {
        let array = match self.host_array {
            Some(array) => array,
            None => *self.host_array.insert(backend.alloc_pageable(MAX_COPY_BYTES)?),
        };
        let geometry = &target.pattern.geometry;
        copy_to_host(backend, read_back, geometry, target.buffer, array)?;
        let TileRequest { cell_bytes, cell_rows, sample_bytes, .. } = tile.request;
        let mut row = vec![0; geometry.row_bytes() as usize];
        for (index, samples) in
            (0..).zip(tile.samples.chunks_mut((tile.request.columns() * sample_bytes) as usize))
        {
            backend.cpu_read(array + index * cell_rows * geometry.row_bytes(), &mut row)?;
            for (sample, cell) in
                samples.chunks_mut(sample_bytes as usize).zip(row.chunks(cell_bytes as usize))
            {
                sample.copy_from_slice(&cell[..sample.len()]);
            }
        }
        Ok(())
    }
}

/// Runs the kernel over each sentinel, and checks the buffer as `seen_as` shapes it.
fn verify(
    cx: &mut Context<'_, ()>,
    settings: &Settings,
    target: &Target,
    seen_as: &Target,
) -> Outcome<Counts> {
    let owned_bytes = target.pattern.geometry.bytes_with_guard();
    for (run, sentinel) in SENTINELS.into_iter().enumerate() {
        cx.stop_if_cancelled()?;
        cx.backend.set(target.buffer, sentinel, owned_bytes, Stream::DEFAULT)?;
        write(cx.backend, settings, target.buffer, &target.pattern, owned_bytes)?;
        seen_as.compare(cx.backend, sentinel, run > 0)?;
        cx.backend.synchronize()?;
    }
    cx.stop_if_cancelled()?;
    Ok(seen_as.tally(cx.backend)?)
}

/// Runs the user's kernel, and then spoils the stray byte if there is one.
pub fn write(
    backend: &mut dyn Backend,
    settings: &Settings,
    buffer: Address,
    pattern: &Pattern,
    limit_bytes: u64,
) -> Outcome<()> {
    let geometry = &pattern.geometry;
    kernels::fill(
        backend,
        buffer,
        pattern,
        settings.block,
        settings.kernel.step_bytes(geometry),
        limit_bytes,
    )?;
    let Some(offset) = settings.stray_byte else { return Ok(()) };
    if offset >= geometry.buffer_bytes() {
        let (offset, last) = (size::count(offset), size::count(geometry.buffer_bytes() - 1));
        return Err(LabError::Refused(format!(
            "The stray byte at offset {offset} lies past the buffer's last, {last}."
        )));
    }
    Ok(backend.set(buffer + offset, pattern.wrong_byte(offset), 1, Stream::DEFAULT)?)
}

pub fn copy_to_host(
    backend: &mut dyn Backend,
    read_back: ReadBack,
    geometry: &Geometry,
    from: Address,
    to: Address,
) -> backend::Result<()> {
    let (row_bytes, rows, kind) = (geometry.row_bytes(), geometry.rows(), CopyKind::DeviceToHost);
    if read_back == ReadBack::Flat || geometry.padding_bytes() == 0 || rows == 1 {
        return backend.copy(&FlatCopy { to, from, bytes: row_bytes * rows, kind }, None);
    }
    let (to, from) = (PitchedSide::rows(to, row_bytes), PitchedSide::rows(from, geometry.pitch_bytes()));
    backend.copy_pitched(&PitchedCopy { to, from, row_bytes, rows, slices: None, kind }, None)
}

/// Searches only if the counts say that there is something to find.
pub fn first_mistake<E>(
    geometry: &Geometry,
    counts: &Counts,
    cut: impl FnMut(&TileRequest) -> Result<Tile, E>,
) -> Result<Option<u64>, E> {
    let strays = counts.padding_bytes_written + counts.guard_bytes_written;
    if counts.elements_correct == geometry.elements() && strays == 0 {
        return Ok(None);
    }
    Tile::first_with(geometry, Marks::MISTAKEN | Marks::UNTOUCHED, cut)
}

pub fn host_request(geometry: &Geometry) -> TileRequest {
    let dense = geometry.dense();
    TileRequest::fitting(&dense, &dense.area_of(Region::Data), HOST_CELLS[0], HOST_CELLS[1])
}

fn host_tile(backend: &mut dyn Backend, target: &Target) -> backend::Result<Tile> {
    target.tile(backend, &host_request(&target.pattern.geometry))
}

fn download(backend: &mut dyn Backend, target: &Target) -> backend::Result<StoredBytes> {
    let geometry = &target.pattern.geometry;
    let mut stored = unguarded::blank(geometry);
    backend.download(target.buffer, &mut stored.bytes)?;
    backend.download(target.states, &mut stored.states)?;
    Ok(stored)
}
