//! The job that times each level.
//!
//! Latency is one thread's dependent loads, by the card's own clocks. Bandwidth is every multiprocessor reading
//! at once, between events.

use serde::{Deserialize, Serialize};

use super::kernels::{self, LAPS, LINE_BYTES, LOADS_IN_FLIGHT, Lap, Reads, Ring, THREADS, VECTOR_BYTES};
use super::{Point, Results, Settings, Sizes};
use crate::backend::Backend;
use crate::labs::timing::kernels::Call;
use crate::labs::timing::{self, HostMemory, Stopwatch, Survey, Transfer, quantile};
use crate::labs::{Context, Job, LabError, Order, Outcome};
use crate::memory::Address;
use crate::memory::size::{self, MIB};
use crate::platform;

const HOPS: u32 = 2048;
const HOST_HOPS: u32 = 256;
const HOST_BYTES: u64 = 64 * MIB;
/// A working set has outgrown L1 when its latency has grown by this factor, or when it is larger than any L1.
const OUTGROWN_FACTOR: f64 = 2.0;
const BEYOND_L1_BYTES: u64 = MIB;
/// Long enough that launching costs nothing by comparison.
const LAUNCH_SECONDS: f64 = 0.002;
const TIMED_LAUNCHES: usize = 3;
/// An idle card lowers its clocks, so it is kept busy for this many measurements first.
const WAKING_MEASUREMENTS: u32 = 12;

type Rig<'a, 'b> = timing::Rig<'a, 'b, Progress>;

/// When cancelled, it answers with what it has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measure {
    pub settings: Settings,
    /// How many more of this program's workers have the card open.
    pub own_spares: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub done: f32,
}

impl Job for Measure {
    const NAME: &'static str = "hierarchy";
    const ORDER: Order = Order::NewestWins;
    const IS_CANCELLABLE: bool = true;
    type State = Stopwatch;
    type Progress = Progress;
    type Output = Results;

    fn run(self, stopwatch: &mut Stopwatch, cx: &mut Context<'_, Progress>) -> Outcome<Results> {
        let settings = self.settings;
        if !Settings::LARGEST.contains(&settings.largest_bytes) {
            return Err(LabError::Refused("The largest working set must be from 1 MiB to 4 GiB.".into()));
        }
        if !Settings::STRIDES.contains(&settings.stride_bytes) {
            return Err(LabError::Refused("The stride must be 8, 16, 32, 64 or 128 B.".into()));
        }
        let mut survey = Survey::begin(cx.backend.info());
        let mut results = Results { settings, sizes: sizes(cx.backend), ..Results::default() };
        let mut bench = Bench::new(Rig::new(cx, stopwatch)?)?;
        results.complete = match bench.measure(&mut survey, &mut results) {
            Ok(()) => true,
            Err(LabError::Cancelled) => false,
            Err(error) => return Err(error),
        };
        results.notes.append(&mut bench.rig.notes);
        let others = survey.monitor.as_ref().and_then(|monitor| monitor.other_processes(self.own_spares));
        if others.is_some_and(|others| others.computing > 0) {
            results.notes.push("Another process was on the card, and may have slowed these loads.".into());
        }
        results.machine = survey.machine.clone();
        Ok(results)
    }
}

fn attribute(backend: &dyn Backend, name: &str) -> Option<u64> {
    let found = backend.attributes().into_iter().find(|attribute| attribute.name == name)?;
    found.value.try_into().ok()
}

fn sizes(backend: &dyn Backend) -> Sizes {
    let info = backend.info();
    Sizes {
        multiprocessors: info.multiprocessors,
        register_bytes: attribute(backend, "MAX_REGISTERS_PER_MULTIPROCESSOR").map(|count| 4 * count),
        shared_bytes: attribute(backend, "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR"),
        l2_bytes: info.l2_bytes,
        device_bytes: info.total_bytes,
        host_bytes: platform::available_memory_bytes(),
    }
}

struct Bench<'a, 'b> {
    rig: Rig<'a, 'b>,
    /// Where a chase leaves its times.
    laps: Address,
    multiprocessors: u32,
    /// As many as run at once.
    resident_blocks: u32,
    /// The last bandwidth, from which the next launch gets its length.
    expected_gb_per_s: f64,
}

impl<'a, 'b> Bench<'a, 'b> {
    fn new(mut rig: Rig<'a, 'b>) -> Outcome<Self> {
        let laps = rig.device(size_of::<[Lap; LAPS]>() as u64)?.address;
        let multiprocessors = rig.backend().info().multiprocessors.max(1);
        let threads = attribute(rig.backend(), "MAX_THREADS_PER_MULTIPROCESSOR").unwrap_or(0) as u32;
        let resident_blocks = multiprocessors * (threads / THREADS).max(1);
        Ok(Self { rig, laps, multiprocessors, resident_blocks, expected_gb_per_s: 100.0 })
    }

    fn measure(&mut self, survey: &mut Survey, results: &mut Results) -> Outcome<()> {
        let (largest_bytes, data) = self.rig.shrinking(results.settings.largest_bytes, Rig::device)?;
        for _ in 0..WAKING_MEASUREMENTS {
            self.rig.cx.stop_if_cancelled()?;
            self.bandwidth(Reads::Shared, self.multiprocessors)?;
        }
        let (latency, _) = self.chase(&kernels::chase_shared(HOPS, self.laps), HOPS)?;
        let bytes = u64::from(THREADS) * VECTOR_BYTES;
        results.shared =
            Some(Point { bytes, gb_per_s: self.bandwidth(Reads::Shared, self.multiprocessors)?, ..latency });

        let working_sets = Settings { largest_bytes, ..results.settings }.working_sets();
        for (index, &bytes) in working_sets.iter().enumerate() {
            let done = index as f32 / (working_sets.len() + 1) as f32;
            self.rig.cx.report(&Progress { done });
            self.rig.cx.advance(done);
            self.rig.cx.stop_if_cancelled()?;
            let ring = Ring::scattered(data.address, bytes, results.settings.stride_bytes);
            results.points.push(self.device_point(ring, results.points.first())?);
        }
        if self.rig.backend().info().can_map_host_memory {
            let (bytes, host) =
                self.rig.shrinking(HOST_BYTES, |rig, bytes| rig.host(HostMemory::Pinned, bytes))?;
            survey.load_link(&mut self.rig, Transfer::new(data, host, bytes.min(largest_bytes)))?;
            results.host = Some(self.host_point(host, bytes, results.settings.stride_bytes)?);
        }
        Ok(())
    }

    fn device_point(&mut self, ring: Ring, smallest: Option<&Point>) -> Outcome<Point> {
        let bytes = u64::from(ring.lines) * LINE_BYTES;
        self.rig.launch(&kernels::link_ring(ring), self.rig.stream)?;
        // Twice round, or as far as it takes to replace all that the caches hold.
        let warm_bytes = (2 * bytes).min(self.rig.backend().info().beyond_cache_bytes());
        let latency = self.chase_ring(ring, (warm_bytes / LINE_BYTES) as u32, HOPS)?;
        let has_grown =
            smallest.is_some_and(|it| latency.latency_cycles > OUTGROWN_FACTOR * it.latency_cycles);
        let gb_per_s = if has_grown || bytes >= BEYOND_L1_BYTES {
            // L2 is quickest with one block on each multiprocessor, and device memory with all that fit.
            let reads = Reads::Divided(ring.base, bytes);
            self.bandwidth(reads, self.multiprocessors)?.max(self.bandwidth(reads, self.resident_blocks)?)
        } else {
            // Two blocks on one multiprocessor would fetch for each other.
            self.bandwidth(Reads::Whole(ring.base, bytes), self.multiprocessors)?
        };
        Ok(Point { bytes, gb_per_s, ..latency })
    }

    /// No launch comes back to a line, so the card's caches cannot hold it already.
    fn host_point(&mut self, host: timing::Buffer, bytes: u64, stride_bytes: u64) -> Outcome<Point> {
        let base = host.kernel_address()?;
        let ring = Ring { base, lines: HOST_HOPS * LAPS as u32 + 1, stride_bytes, step: 1 };
        let ring_bytes = u64::from(ring.lines) * LINE_BYTES;
        if bytes < ring_bytes {
            let pinned = size::bytes(bytes);
            return Err(LabError::Unsupported(format!("Only {pinned} can be pinned. Raise `ulimit -l`.")));
        }
        for [at, next] in ring.links() {
            self.rig.backend().cpu_write(host.address + (at.0 - base.0), &next.0.to_le_bytes())?;
        }
        self.rig.backend().cpu_evict(host.address, ring_bytes);
        let latency = self.chase_ring(ring, 0, HOST_HOPS)?;
        let blocks = bytes / launch_bytes(1, LOADS_IN_FLIGHT);
        let gb_per_s = self.time_reads(Reads::Divided(base, bytes), blocks as u32, LOADS_IN_FLIGHT)?;
        Ok(Point { bytes, gb_per_s, ..latency })
    }

    fn chase_ring(&mut self, ring: Ring, warm: u32, hops: u32) -> Outcome<Point> {
        let (latency, end) = self.chase(&kernels::chase_ring(ring, warm, hops, self.laps), hops)?;
        if end != ring.after(u64::from(hops) * LAPS as u64) {
            return Err(LabError::Unsupported(
                "A chain of pointers did not end where it should. Test the card with `memloupe memtest`."
                    .into(),
            ));
        }
        Ok(latency)
    }

    /// The median lap's latency, and where the last lap ended.
    fn chase(&mut self, call: &Call, hops: u32) -> Outcome<(Point, Address)> {
        self.rig.launch(call, self.rig.stream)?;
        self.rig.backend().synchronize()?;
        let mut laps = [Lap::default(); LAPS];
        self.rig.cx.backend.download(self.laps, bytemuck::bytes_of_mut(&mut laps))?;
        let per_hop = |totals: [u64; LAPS]| quantile(&totals.map(|it| it as f64), 0.5) / f64::from(hops);
        let latency = Point {
            latency_cycles: per_hop(laps.map(|[cycles, ..]| cycles)),
            latency_ns: per_hop(laps.map(|[_, nanoseconds, _]| nanoseconds)),
            ..Point::default()
        };
        let [.., [.., end]] = laps;
        Ok((latency, Address(end)))
    }

    fn bandwidth(&mut self, reads: Reads, blocks: u32) -> Outcome<f64> {
        let least_bytes = match reads {
            Reads::Shared => 0,
            Reads::Whole(_, bytes) => bytes * u64::from(blocks),
            Reads::Divided(_, bytes) => bytes,
        };
        let bytes = least_bytes.max((self.expected_gb_per_s * 1e9 * LAUNCH_SECONDS) as u64);
        let batches = bytes.div_ceil(launch_bytes(blocks, LOADS_IN_FLIGHT)).clamp(1, 1 << 16) as u32;
        self.expected_gb_per_s = self.time_reads(reads, blocks, batches * LOADS_IN_FLIGHT)?;
        Ok(self.expected_gb_per_s)
    }

    /// The median of several launches. An untimed one fills the caches first.
    fn time_reads(&mut self, reads: Reads, blocks: u32, loads: u32) -> Outcome<f64> {
        let call = kernels::read(reads, blocks, loads, self.rig.counter);
        let mut ends = Vec::new();
        for slot in 0..=TIMED_LAUNCHES {
            self.rig.launch(&call, self.rig.stream)?;
            ends.push(self.rig.mark(slot, self.rig.stream)?);
        }
        let backend = self.rig.backend();
        backend.synchronize()?;
        let seconds = ends.windows(2).map(|pair| backend.elapsed_seconds(pair[0], pair[1]));
        let seconds = seconds.collect::<Result<Vec<_>, _>>()?;
        Ok(timing::gb_per_s(launch_bytes(blocks, loads), quantile(&seconds, 0.5)))
    }
}

fn launch_bytes(blocks: u32, loads: u32) -> u64 {
    u64::from(blocks) * u64::from(THREADS) * u64::from(loads) * VECTOR_BYTES
}
