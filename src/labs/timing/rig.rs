//! The buffers, streams, events and clocks of one measurement, given back however it ends.

use web_time::Instant;

use serde::Serialize;

use super::kernels::{self, Call, Pattern};
use super::{HostMemory, Timing};
use crate::backend::{Backend, DriverError, Event, Stream};
use crate::labs::{Context, LabError, Outcome};
use crate::memory::size::{self, MIB};
use crate::memory::{Address, HostFlags};

/// Host buffers are filled and verified on the card, through a buffer of this size.
pub(super) const SCRATCH_BYTES: u64 = 32 * MIB;
/// The share of free device memory that a measurement may take. The rest is for the desktop and the driver.
const USABLE_SHARE: f64 = 0.9;

/// The host's clock, in seconds since some moment. Tests bring their own.
pub struct Stopwatch(pub Box<dyn Fn() -> f64>);

impl Default for Stopwatch {
    fn default() -> Self {
        let start = Instant::now();
        Self(Box::new(move || start.elapsed().as_secs_f64()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub address: Address,
    /// Where a kernel finds it, if one can.
    pub for_kernels: Option<Address>,
    pub on_device: bool,
}

impl Buffer {
    pub fn after(self, bytes: u64) -> Self {
        Self { address: self.address + bytes, for_kernels: self.for_kernels.map(|at| at + bytes), ..self }
    }

    pub fn kernel_address(self) -> Outcome<Address> {
        let refusal = || LabError::Unsupported("Kernels on this card cannot reach that host memory.".into());
        self.for_kernels.ok_or_else(refusal)
    }
}

enum Owned {
    Device { address: Address, bytes: u64 },
    Pinned(Address),
    Pageable(Address),
    Registration(Address),
    Stream(Stream),
}

pub struct Rig<'a, 'b, P: Serialize> {
    pub cx: &'a mut Context<'b, P>,
    /// Where work goes unless it has to overlap other work.
    pub stream: Stream,
    /// Eight bytes of device memory that kernels report in.
    pub counter: Address,
    /// Sentences about what had to be done differently from what was asked.
    pub notes: Vec<String>,
    pub(super) scratch: Address,
    pub(super) last_pattern: Pattern,
    /// Device memory that may still be taken.
    ///
    /// The rig counts it, because Windows and WSL 2 do not refuse an allocation beyond free memory. They put
    /// it in host memory, where it would be timed as a very slow card.
    device_room_bytes: u64,
    stopwatch: &'a Stopwatch,
    owned: Vec<Owned>,
    events: Vec<Event>,
}

impl<'a, 'b, P: Serialize> Rig<'a, 'b, P> {
    pub fn new(cx: &'a mut Context<'b, P>, stopwatch: &'a Stopwatch) -> Outcome<Self> {
        if cx.backend.info().is_simulator() {
            return Err(LabError::Unsupported(
                "Times are never simulated, so this needs a card. --recorded gives a real card's results."
                    .into(),
            ));
        }
        let device_room_bytes = if cx.backend.info().integrated {
            // Its free memory leaves out the host's file cache, and the backend guards the host itself.
            u64::MAX
        } else {
            (cx.backend.free_bytes()? as f64 * USABLE_SHARE) as u64
        };
        if device_room_bytes < SCRATCH_BYTES {
            return Err(no_memory());
        }
        let mut rig = Self {
            cx,
            stream: Stream::DEFAULT,
            counter: Address::NULL,
            notes: Vec::new(),
            scratch: Address::NULL,
            // A reused address keeps its bytes, so an earlier run's data must not pass for this one's.
            last_pattern: Pattern { seed: fastrand::u32(..) },
            device_room_bytes,
            stopwatch,
            owned: Vec::new(),
            events: Vec::new(),
        };
        rig.stream = rig.new_stream()?;
        rig.counter = rig.device(8)?.address;
        rig.scratch = rig.device(SCRATCH_BYTES)?.address;
        kernels::ALL.iter().try_for_each(|kernel| rig.backend().preload(kernel))?;
        Ok(rig)
    }

    pub fn backend(&mut self) -> &mut dyn Backend {
        self.cx.backend
    }

    pub fn device(&mut self, bytes: u64) -> Outcome<Buffer> {
        self.admit_on_device(bytes)?;
        let address = self.backend().alloc_device(bytes)?;
        Ok(self.own_device(address, bytes))
    }

    /// The buffer and its pitch.
    pub fn pitched(&mut self, row_bytes: u64, rows: u64) -> Outcome<(Buffer, u64)> {
        let alignment = self.backend().info().pitch_alignment.max(1);
        let bytes = row_bytes.next_multiple_of(alignment.into()) * rows;
        self.admit_on_device(bytes)?;
        let (address, pitch_bytes) = self.backend().alloc_pitched(row_bytes, rows, 4)?;
        Ok((self.own_device(address, bytes), pitch_bytes))
    }

    fn admit_on_device(&self, bytes: u64) -> Outcome<()> {
        if bytes > self.device_room_bytes { Err(DriverError::OUT_OF_MEMORY.into()) } else { Ok(()) }
    }

    fn own_device(&mut self, address: Address, bytes: u64) -> Buffer {
        self.device_room_bytes -= bytes;
        self.owned.push(Owned::Device { address, bytes });
        Buffer { address, for_kernels: Some(address), on_device: true }
    }

    pub fn host(&mut self, memory: HostMemory, bytes: u64) -> Outcome<Buffer> {
        match memory {
            HostMemory::Pageable => {
                let address = self.backend().alloc_pageable(bytes)?;
                self.owned.push(Owned::Pageable(address));
                let for_kernels = self.backend().info().kernels_reach_pageable.then_some(address);
                Ok(Buffer { address, for_kernels, on_device: false })
            }
            HostMemory::Registered => {
                let pageable = self.host(HostMemory::Pageable, bytes)?;
                self.register(pageable, bytes)
            }
            HostMemory::Pinned | HostMemory::WriteCombined => {
                let flags =
                    self.mapping().with(HostFlags::WRITE_COMBINED, memory == HostMemory::WriteCombined);
                let address = self.backend().alloc_pinned(bytes, flags)?;
                self.owned.push(Owned::Pinned(address));
                Ok(self.page_locked(address))
            }
        }
    }

    pub fn register(&mut self, pageable: Buffer, bytes: u64) -> Outcome<Buffer> {
        let flags = self.mapping();
        self.backend().register(pageable.address, bytes, flags)?;
        self.owned.push(Owned::Registration(pageable.address));
        Ok(self.page_locked(pageable.address))
    }

    fn mapping(&mut self) -> HostFlags {
        HostFlags::NONE.with(HostFlags::MAPPED, self.backend().info().can_map_host_memory)
    }

    fn page_locked(&mut self, address: Address) -> Buffer {
        Buffer { address, for_kernels: self.backend().device_pointer(address).ok(), on_device: false }
    }

    pub fn new_stream(&mut self) -> Outcome<Stream> {
        let stream = self.backend().create_stream(true)?;
        self.owned.push(Owned::Stream(stream));
        Ok(stream)
    }

    /// Halves `wanted` until `allocate` finds room, and notes it if it had to.
    ///
    /// No step passes over the least size that lies beyond the L2 cache, so the size stays there if that fits.
    pub fn shrinking<T>(
        &mut self,
        wanted: u64,
        mut allocate: impl FnMut(&mut Self, u64) -> Outcome<T>,
    ) -> Outcome<(u64, T)> {
        let mut bytes = wanted;
        let mark = self.owned.len();
        loop {
            match allocate(self, bytes) {
                // Pinning fails with the second when the system's limit on locked memory is reached.
                Err(LabError::Driver(DriverError::OUT_OF_MEMORY | DriverError::OPERATING_SYSTEM)) => {
                    self.release(mark);
                    let least = self.backend().info().beyond_cache_bytes();
                    bytes = if bytes > least { least.max(bytes / 2) } else { bytes / 2 };
                }
                outcome => {
                    if bytes < wanted {
                        let wanted = size::bytes(wanted);
                        let bytes = size::bytes(bytes);
                        self.notes.push(format!(
                            "Memory or the limit on pinning is too short for {wanted}, so the size is {bytes}."
                        ));
                    }
                    return outcome.map(|buffers| (bytes, buffers));
                }
            }
            if bytes < 64 * size::KIB {
                return Err(no_memory());
            }
        }
    }

    /// Gives back whatever `work` allocates, as soon as it is done.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let mark = self.owned.len();
        let outcome = work(self);
        self.release(mark);
        outcome
    }

    /// Failures are dropped: they follow a sticky error, which the work itself has returned.
    fn release(&mut self, keep: usize) {
        let backend = &mut *self.cx.backend;
        let _ = backend.synchronize();
        for owned in self.owned.drain(keep..).rev() {
            let _ = match owned {
                Owned::Device { address, bytes } => {
                    self.device_room_bytes += bytes;
                    backend.free_device(address)
                }
                Owned::Pinned(address) => backend.free_pinned(address),
                Owned::Pageable(address) => backend.free_pageable(address),
                Owned::Registration(address) => backend.unregister(address),
                Owned::Stream(stream) => backend.destroy_stream(stream),
            };
        }
    }

    pub fn launch(&mut self, Call(kernel, launch): &Call, stream: Stream) -> Outcome<()> {
        Ok(self.backend().launch(kernel, launch, stream)?)
    }

    /// Records the rig's event number `slot`, which replaces what it recorded before.
    pub fn mark(&mut self, slot: usize, stream: Stream) -> Outcome<Event> {
        while self.events.len() <= slot {
            let event = self.backend().create_event()?;
            self.events.push(event);
        }
        self.cx.backend.record_event(self.events[slot], stream)?;
        Ok(self.events[slot])
    }

    pub fn now_seconds(&self) -> f64 {
        (self.stopwatch.0)()
    }

    /// The host's time for `work`.
    pub fn host_seconds(&mut self, work: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<f64> {
        let start = self.now_seconds();
        work(self)?;
        Ok(self.now_seconds() - start)
    }

    /// The host's time from the first call that `queue` makes until [`Rig::stream`] has finished.
    pub fn completion_seconds(&mut self, queue: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<f64> {
        self.host_seconds(|rig| {
            queue(rig)?;
            Ok(rig.cx.backend.synchronize_stream(rig.stream)?)
        })
    }

    /// The card's mean time for what `queue` puts on [`Rig::stream`], over `repeats` runs.
    ///
    /// An untimed run goes first. It keeps the card busy while the host queues the rest.
    pub fn event_seconds(&mut self, repeats: u32, queue: impl Fn(&mut Self) -> Outcome<()>) -> Outcome<f64> {
        queue(self)?;
        let start = self.mark(0, self.stream)?;
        (0..repeats).try_for_each(|_| queue(self))?;
        let end = self.mark(1, self.stream)?;
        self.backend().synchronize_event(end)?;
        Ok(self.backend().elapsed_seconds(start, end)? / f64::from(repeats))
    }

    /// Warms up, then repeats `once`, which returns its seconds, until they are steady or time is up.
    pub fn sample(&mut self, mut once: impl FnMut(&mut Self) -> Outcome<f64>) -> Outcome<Timing> {
        once(self)?;
        let mut seconds = Vec::new();
        while !Timing::is_enough(&seconds) {
            self.cx.stop_if_cancelled()?;
            seconds.push(once(self)?);
        }
        Ok(Timing::of(&seconds))
    }
}

fn no_memory() -> LabError {
    LabError::Unsupported(
        "There is no memory to measure with. Free some on the card or the host, or raise `ulimit -l`.".into(),
    )
}

impl<P: Serialize> Drop for Rig<'_, '_, P> {
    fn drop(&mut self) {
        self.release(0);
        for event in self.events.drain(..) {
            let _ = self.cx.backend.destroy_event(event);
        }
    }
}
