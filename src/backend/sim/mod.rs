//! A model of an H100's memory behaviour, with no timing. `docs/simulator.md` says where it differs.

mod access;
mod api;
mod card;
mod defects;
mod free_list;
mod heap;
mod space;
mod streams;
mod transfer;
mod watch;

use std::ops::ControlFlow;

pub use self::defects::Defect;
use self::heap::Heap;
use self::streams::{Place, Streams};
use self::transfer::{Extent, Region, Transfer};
use self::watch::Watched;
use super::{DeviceInfo, DriverError, Kernel, Launch, Result, SimProfile, Stream, Watch};
use crate::memory::MemoryKind;
use crate::memory::size::{GIB, KIB};
use crate::platform::IN_BROWSER;

/// The simulator has this much device memory, and as much host memory.
pub const SIZE_LIMIT_BYTES: u64 = if IN_BROWSER { GIB } else { 4 * GIB };
/// A profile's pitch alignment is rounded up to a power of two, and to at most this.
const MAX_PITCH_ALIGNMENT: u32 = 1 << 16;
/// A card's launch queue is finite too: past this depth, the oldest work runs.
const QUEUE_DEPTH: usize = 1024;
/// An upload of pageable memory up to this size returns once the driver has its own copy.
const STAGING_BYTES: u64 = 64 * KIB;

enum Work {
    Kernel(Kernel, Launch),
    Copy(Transfer),
    Deliver(Transfer, Vec<u8>),
    Fill(Region, Extent, u8),
}

pub struct Simulator {
    info: DeviceInfo,
    heap: Heap,
    streams: Streams<Work>,
    sticky: Option<DriverError>,
}

impl Simulator {
    pub fn new(profile: SimProfile) -> Self {
        let pitch_alignment = profile.pitch_alignment.min(MAX_PITCH_ALIGNMENT).next_power_of_two();
        let profile = SimProfile { pitch_alignment, ..profile };
        Self { info: card::info(profile), heap: Heap::new(profile), streams: Streams::new(), sticky: None }
    }

    fn usable(&self) -> Result<()> {
        self.sticky.map_or(Ok(()), Err)
    }

    /// A stream that does not exist is refused before the other arguments count, even for no bytes.
    fn usable_on(&self, stream: Option<Stream>) -> Result<()> {
        self.usable()?;
        stream.map_or(Ok(()), |stream| self.streams.check(stream))
    }

    fn enqueue(&mut self, stream: Stream, work: Option<Work>, also_after: Option<Place>) -> Result<()> {
        self.usable()?;
        self.streams.push(stream, work, also_after)?;
        self.drain_overflow()
    }

    fn drain_overflow(&mut self) -> Result<()> {
        self.finish(self.streams.overflow(QUEUE_DEPTH).into_iter().collect())
    }

    fn finish(&mut self, places: Vec<Place>) -> Result<()> {
        self.finish_watched(places, &mut |_| ControlFlow::Continue(()))
    }

    /// Runs the work at `places` and all that it waits for. A fault surfaces here, and stays.
    fn finish_watched(&mut self, places: Vec<Place>, watch: Watch<'_>) -> Result<()> {
        self.usable()?;
        let mut memory = Watched::new(&mut self.heap, watch);
        let outcome = self.streams.take(places).into_iter().try_for_each(|work| match work {
            Work::Kernel(kernel, launch) => (kernel.reference)(&mut memory, &launch),
            Work::Copy(transfer) => transfer.run(memory.heap),
            Work::Deliver(transfer, staged) => transfer.deliver(memory.heap, &staged),
            Work::Fill(region, extent, value) => region.fill(&mut memory, extent, value),
        });
        self.sticky = outcome.err().filter(|_| !memory.is_stopped);
        self.usable()
    }

    /// Waits as a blocking call on `stream` does before it starts.
    fn take_turn(&mut self, stream: Stream) -> Result<()> {
        self.finish(self.streams.ahead_of(stream)?)
    }

    /// Follows CUDA's "API synchronization behavior": where the memory lies decides, not the call's name.
    fn start(&mut self, transfer: Option<Transfer>, stream: Option<Stream>) -> Result<()> {
        use MemoryKind::{Device, Pageable, Pinned, Registered};
        let Some(transfer) = transfer else { return Ok(()) };
        let queue = stream.unwrap_or(Stream::DEFAULT);
        let work = match (transfer.from.kind, transfer.to.kind, stream) {
            (Device, Device, _)
            | (Device, Pinned | Registered, Some(_))
            | (Pinned | Registered, Device, Some(_)) => Work::Copy(transfer),
            (Pageable, Device, _) if transfer.extent.bytes() <= STAGING_BYTES => {
                // The blocking form waits for its turn, but it too returns before the bytes have landed.
                if stream.is_none() {
                    self.take_turn(queue)?;
                }
                Work::Deliver(transfer, transfer.stage(&mut self.heap)?)
            }
            _ => {
                self.take_turn(queue)?;
                return transfer.run(&mut self.heap);
            }
        };
        self.enqueue(queue, Some(work), None)
    }
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new(SimProfile::default())
    }
}
