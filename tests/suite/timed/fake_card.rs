//! The simulator with a clock of known speeds and some faults to switch on. Only tests ever see such times.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use memloupe::backend::sim::Simulator;
use memloupe::backend::{
    Attribute, Backend, CopyKind, DeviceInfo, DriverError, Event, FlatCopy, Kernel, Launch, Module,
    PitchedCopy, PitchedSide, PointerAttributes, Result, Stream,
};
use memloupe::labs::timing::Stopwatch;
use memloupe::labs::{self, Job, Outcome};
use memloupe::memory::{Address, HostFlags};

// Slow enough that the small buffers of a test outweigh the cost of a call.
pub const CALL_SECONDS: f64 = 40e-6;
pub const UP_GB_PER_S: f64 = 0.05;
pub const DOWN_GB_PER_S: f64 = 0.06;
pub const PAGEABLE_GB_PER_S: f64 = 0.01;
/// Counted once.
pub const DEVICE_GB_PER_S: f64 = 2.0;
pub const HOP_SECONDS: f64 = 900e-9;
pub const PIN_SECONDS_PER_BYTE: f64 = 350e-9;
/// Any launch of the Kernels tab.
pub const EXAMPLE_SECONDS: f64 = 0.01;

/// The most bytes that L1, L2 and device memory hold, and their cycles for a load and their GB/s.
pub const LEVELS: [(u64, u64, f64); 3] =
    [(16 << 10, 30, 9000.0), (256 << 10, 200, 2000.0), (u64::MAX, 500, 700.0)];
pub const SHARED_LEVEL: (u64, u64, f64) = (0, 20, 9500.0);
pub const HOST_LEVEL: (u64, u64, f64) = (0, 1800, 25.0);
pub const CYCLES_PER_NS: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit {
    Up,
    Down,
    Cores,
}

pub struct FakeCard {
    pub info: DeviceInfo,
    /// Queued copies of this size lose their last byte.
    pub clips_copies_of: Option<u64>,
    pub most_pinned_bytes: u64,
    /// The share of its speed that an upload keeps if it starts during a download.
    pub opposed_upload_share: f64,
    /// Times between events are divided by this, which makes it a card of any speed.
    pub speed: f64,
    /// Slows the n-th time between events down by the factor that it gives for n.
    pub disturbance: fn(u64) -> f64,
    /// What it reports as free. As on Windows, an allocation beyond that still succeeds.
    pub reported_free_bytes: Option<u64>,
    /// What every check of an example finds.
    pub wrong_answers: u64,
    /// The most device memory that was in use at once.
    pub peak_device_bytes: u64,
    /// Every launch of the memory test, with its kernel's name.
    pub test_launches: Vec<(&'static str, Launch)>,
    /// After so many of those, it meets an error that ECC cannot correct.
    pub dies_after: usize,
    pub more_attributes: Vec<Attribute>,
    device_bytes: HashMap<Address, u64>,
    times_taken: u64,
    simulator: Simulator,
    host: Rc<Cell<f64>>,
    streams: HashMap<Stream, f64>,
    units: HashMap<Unit, f64>,
    events: HashMap<Event, f64>,
}

impl FakeCard {
    pub fn new() -> Self {
        let simulator = Simulator::default();
        let memory_clock_khz = (2.5 * DEVICE_GB_PER_S * 4e6 / 1000.0) as u32;
        let info = DeviceInfo {
            index: Some(0),
            memory_clock_khz,
            memory_bus_bits: 1000,
            l2_bytes: 16 << 10,
            ..simulator.info().clone()
        };
        let (host, streams, units, events) = Default::default();
        Self {
            info,
            clips_copies_of: None,
            most_pinned_bytes: u64::MAX,
            opposed_upload_share: 1.0,
            speed: 1.0,
            disturbance: |_| 1.0,
            reported_free_bytes: None,
            wrong_answers: 0,
            peak_device_bytes: 0,
            test_launches: Vec::new(),
            dies_after: usize::MAX,
            more_attributes: Vec::new(),
            device_bytes: HashMap::new(),
            times_taken: 0,
            simulator,
            host,
            streams,
            units,
            events,
        }
    }

    pub fn run<J: Job<State = Stopwatch>>(&mut self, job: J) -> Outcome<J::Output> {
        let host = Rc::clone(&self.host);
        labs::run_alone(job, &mut Stopwatch(Box::new(move || host.get())), self)
    }

    fn count_allocation(&mut self, address: Address, bytes: u64) {
        self.device_bytes.insert(address, bytes);
        self.peak_device_bytes = self.peak_device_bytes.max(self.device_bytes.values().sum());
    }

    fn wait_until(&self, seconds: f64) {
        self.host.set(self.host.get().max(seconds));
    }

    fn spend(&self, seconds: f64) {
        self.host.set(self.host.get() + seconds);
    }

    fn ready(&self, stream: Stream) -> f64 {
        self.streams.get(&stream).copied().unwrap_or(0.0).max(self.host.get())
    }

    fn occupy(&mut self, unit: Unit, stream: Stream, seconds: f64) {
        self.spend(CALL_SECONDS);
        let end = self.ready(stream).max(self.units.get(&unit).copied().unwrap_or(0.0)) + seconds;
        self.units.insert(unit, end);
        self.streams.insert(stream, end);
    }

    /// `None` is pageable memory.
    fn is_on_device(&mut self, address: Address) -> Option<bool> {
        self.simulator.pointer_attributes(address).ok().map(|found| found.on_device)
    }

    /// The references follow the pointers, and this adds the times.
    fn launch_in_hierarchy(&mut self, kernel: &Kernel, launch: &Launch, stream: Stream) -> Result<()> {
        self.simulator.launch(kernel, launch, stream)?;
        let (_, cycles, gb_per_s) = if kernel.name.ends_with("shared") {
            SHARED_LEVEL
        } else if self.is_on_device(launch.pointer(0)?) == Some(false) {
            HOST_LEVEL
        } else {
            let bytes = launch.number(1)? * if kernel.name.starts_with("read") { 16 } else { 128 };
            LEVELS.into_iter().find(|level| bytes <= level.0).unwrap()
        };
        let last = launch.args.len() - 1;
        if kernel.name.starts_with("read") {
            let bytes = u64::from(launch.grid[0] * launch.block[0]) * launch.number(last - 1)? * 16;
            self.occupy(Unit::Cores, stream, bytes as f64 / gb_per_s / 1e9);
        } else if kernel.name.starts_with("chase") {
            self.simulator.synchronize()?;
            let total = cycles * launch.number(last - 2)?;
            let times = [total.to_le_bytes(), (total / CYCLES_PER_NS).to_le_bytes()].concat();
            for lap in 0..launch.number(last - 1)? {
                self.simulator.upload(launch.pointer(last)? + 24 * lap, &times)?;
            }
        }
        Ok(())
    }

    fn carry(&mut self, to: Address, from: Address, bytes: u64, stream: Stream) {
        let ends = (self.is_on_device(to), self.is_on_device(from));
        let (unit, gb_per_s) = match ends {
            (Some(true), Some(true)) => (Unit::Cores, DEVICE_GB_PER_S),
            (Some(true), Some(false)) if self.units.get(&Unit::Down) > Some(&self.ready(stream)) => {
                (Unit::Up, UP_GB_PER_S * self.opposed_upload_share)
            }
            (Some(true), Some(false)) => (Unit::Up, UP_GB_PER_S),
            (Some(false), _) => (Unit::Down, DOWN_GB_PER_S),
            (_, None) => (Unit::Up, PAGEABLE_GB_PER_S),
            (None, _) => (Unit::Down, PAGEABLE_GB_PER_S),
        };
        self.occupy(unit, stream, bytes as f64 / gb_per_s / 1e9);
        if ends.0.and(ends.1).is_none() {
            self.wait_until(self.ready(stream));
        }
    }
}

macro_rules! untimed {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $answer:ty;)*) => {
        $(fn $name(&mut self, $($argument: $kind),*) -> Result<$answer> {
            self.simulator.$name($($argument),*)
        })*
    };
}

impl Backend for FakeCard {
    untimed! {
        free_pinned(address: Address) -> ();
        alloc_pageable(bytes: u64) -> Address;
        free_pageable(address: Address) -> ();
        register(address: Address, bytes: u64, flags: HostFlags) -> ();
        unregister(address: Address) -> ();
        host_flags(host: Address) -> HostFlags;
        pointer_attributes(address: Address) -> PointerAttributes;
        upload(to: Address, bytes: &[u8]) -> ();
        download(from: Address, into: &mut [u8]) -> ();
        set(address: Address, value: u8, bytes: u64, stream: Stream) -> ();
        set_rows(to: &PitchedSide, value: u8, row_bytes: u64, rows: u64, stream: Stream) -> ();
        preload(kernel: &Kernel) -> ();
        load_module(image: &[u8]) -> Module;
        unload_module(module: Module) -> ();
        module_global(module: Module, name: &str) -> (Address, u64);
        launch_from(module: Module, name: &str, launch: &Launch, stream: Stream) -> ();
        create_stream(non_blocking: bool) -> Stream;
        destroy_stream(stream: Stream) -> ();
        create_event() -> Event;
        destroy_event(event: Event) -> ();
    }

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn attributes(&self) -> Vec<Attribute> {
        [self.more_attributes.clone(), self.simulator.attributes()].concat()
    }

    fn sticky_error(&self) -> Option<DriverError> {
        const ECC_UNCORRECTABLE: DriverError = DriverError(214);
        (self.test_launches.len() >= self.dies_after)
            .then_some(ECC_UNCORRECTABLE)
            .or(self.simulator.sticky_error())
    }

    fn free_bytes(&mut self) -> Result<u64> {
        self.reported_free_bytes.map_or_else(|| self.simulator.free_bytes(), Ok)
    }

    fn alloc_device(&mut self, bytes: u64) -> Result<Address> {
        let address = self.simulator.alloc_device(bytes)?;
        self.count_allocation(address, bytes);
        Ok(address)
    }

    fn alloc_pitched(&mut self, row_bytes: u64, rows: u64, element_bytes: u32) -> Result<(Address, u64)> {
        let (address, pitch_bytes) = self.simulator.alloc_pitched(row_bytes, rows, element_bytes)?;
        self.count_allocation(address, pitch_bytes * rows);
        Ok((address, pitch_bytes))
    }

    fn free_device(&mut self, address: Address) -> Result<()> {
        self.device_bytes.remove(&address);
        self.simulator.free_device(address)
    }

    fn alloc_pinned(&mut self, bytes: u64, flags: HostFlags) -> Result<Address> {
        if bytes > self.most_pinned_bytes {
            return Err(DriverError::OUT_OF_MEMORY);
        }
        self.spend(bytes as f64 * PIN_SECONDS_PER_BYTE);
        self.simulator.alloc_pinned(bytes, flags)
    }

    fn device_pointer(&mut self, host: Address) -> Result<Address> {
        if self.info.can_map_host_memory {
            self.simulator.device_pointer(host)
        } else {
            Err(DriverError::INVALID_VALUE)
        }
    }

    fn cpu_read(&mut self, address: Address, into: &mut [u8]) -> Result<()> {
        let is_uncached =
            self.host_flags(address).is_ok_and(|flags| flags.contains(HostFlags::WRITE_COMBINED));
        self.spend(into.len() as f64 * if is_uncached { 20e-9 } else { 1e-9 });
        self.simulator.cpu_read(address, into)
    }

    fn cpu_write(&mut self, address: Address, bytes: &[u8]) -> Result<()> {
        self.spend(bytes.len() as f64 * 1e-9);
        self.simulator.cpu_write(address, bytes)
    }

    fn copy(&mut self, copy: &FlatCopy, stream: Option<Stream>) -> Result<()> {
        self.carry(copy.to, copy.from, copy.bytes, stream.unwrap_or(Stream::DEFAULT));
        let bytes = copy.bytes - u64::from(self.clips_copies_of == Some(copy.bytes));
        self.simulator.copy(&FlatCopy { bytes, ..*copy }, stream)
    }

    fn copy_pitched(&mut self, copy: &PitchedCopy, stream: Option<Stream>) -> Result<()> {
        // The documentation lets a card refuse this, although an H100 does not.
        let is_odd = [copy.to, copy.from].iter().any(|side| !side.pitch_bytes.is_multiple_of(512));
        if stream.is_some() && copy.kind == CopyKind::DeviceToDevice && is_odd {
            return Err(DriverError::INVALID_VALUE);
        }
        self.carry(
            copy.to.base,
            copy.from.base,
            copy.row_bytes * copy.rows,
            stream.unwrap_or(Stream::DEFAULT),
        );
        let row_bytes = copy.row_bytes - u64::from(self.clips_copies_of == Some(copy.row_bytes));
        self.simulator.copy_pitched(&PitchedCopy { row_bytes, ..*copy }, stream)
    }

    fn launch(&mut self, kernel: &Kernel, launch: &Launch, stream: Stream) -> Result<()> {
        if kernel.ptx.name == "hierarchy" {
            return self.launch_in_hierarchy(kernel, launch, stream);
        } else if kernel.ptx.name == "memtest" {
            self.sticky_error().map_or(Ok(()), Err)?;
            self.test_launches.push((kernel.name, launch.clone()));
            let bytes = f64::from(launch.grid[0] * launch.block[0] * 16);
            self.occupy(Unit::Cores, stream, bytes / DEVICE_GB_PER_S / 1e9);
            return self.simulator.launch(kernel, launch, stream);
        }
        // The simulator cannot run these.
        if kernel.ptx.name.starts_with("examples/") || kernel.ptx.name == "answers" {
            self.occupy(Unit::Cores, stream, EXAMPLE_SECONDS);
            if kernel.name.starts_with("check_") {
                self.simulator.synchronize()?;
                self.simulator.upload(launch.pointer(3)?, &self.wrong_answers.to_le_bytes())?;
            }
            return Ok(());
        }
        let number = |index| launch.number(index).unwrap_or(0) as f64;
        let is_on_host = self.is_on_device(launch.pointer(0)?) == Some(false);
        let per_byte = 1e-9 / if is_on_host { UP_GB_PER_S } else { 2.0 * DEVICE_GB_PER_S };
        match kernel.name {
            "copy_bytes" => self.carry(launch.pointer(0)?, launch.pointer(1)?, launch.number(2)?, stream),
            "chase" => self.occupy(Unit::Cores, stream, CALL_SECONDS + number(1) * HOP_SECONDS),
            "compute" => self.occupy(Unit::Cores, stream, number(1) * number(2) * per_byte),
            // Every sector that a stride passes over is fetched.
            "read_rows" => {
                self.occupy(Unit::Cores, stream, f64::from(launch.grid[0]) * number(3).min(8.0) * 1e-3);
            }
            _ => self.occupy(Unit::Cores, stream, number(1) * per_byte),
        }
        self.simulator.launch(kernel, launch, stream)
    }

    fn stream_is_idle(&mut self, stream: Stream) -> Result<bool> {
        Ok(self.ready(stream) <= self.host.get())
    }

    fn synchronize_stream(&mut self, stream: Stream) -> Result<()> {
        self.wait_until(self.ready(stream));
        self.simulator.synchronize_stream(stream)
    }

    fn synchronize(&mut self) -> Result<()> {
        self.wait_until(self.streams.values().copied().fold(0.0, f64::max));
        self.simulator.synchronize()
    }

    fn record_event(&mut self, event: Event, stream: Stream) -> Result<()> {
        self.events.insert(event, self.ready(stream));
        self.simulator.record_event(event, stream)
    }

    fn wait_event(&mut self, stream: Stream, event: Event) -> Result<()> {
        self.streams.insert(stream, self.ready(stream).max(self.events[&event]));
        self.simulator.wait_event(stream, event)
    }

    fn synchronize_event(&mut self, event: Event) -> Result<()> {
        self.wait_until(self.events[&event]);
        self.simulator.synchronize_event(event)
    }

    fn elapsed_seconds(&mut self, start: Event, end: Event) -> Result<f64> {
        if self.events[&end] > self.host.get() {
            Err(DriverError::NOT_READY)
        } else {
            self.times_taken += 1;
            Ok((self.events[&end] - self.events[&start]) * (self.disturbance)(self.times_taken) / self.speed)
        }
    }
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 0.03, "{found} is not within 3 % of {expected}");
}
