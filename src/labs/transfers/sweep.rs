//! Bandwidth and time against the size of one copy.

use super::bench::{Bench, HostBuffers, Rig, steps};
use super::experiment::Offer;
use super::story::{as_fast_as, crossing, leading, percent};
use super::{Case, Clock, Experiment, Part, Picture, Plot, Point, Results, Series, Settings, Story, Unit};
use crate::backend::Stream;
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, Direction, Engine, HostMemory, Transfer};
use crate::memory::size::{self, KIB, MIB};

pub static EXPERIMENT: Experiment = Experiment {
    name: "sweep",
    title: "Size sweep",
    question: "How fast is one copy, by its size and the kind of host memory?",
    clock: Clock::Host,
    counting: "Bytes count once; both at once adds the directions, and on the GPU read and written.",
    memories: Offer { all: &HostMemory::ALL, default: &[HostMemory::Pageable, HostMemory::Pinned] },
    directions: Offer { all: &Direction::ALL, default: &[Direction::ToDevice, Direction::ToHost] },
    engines: Offer { all: &Engine::ALL, default: &[Engine::CopyEngine] },
    knob: None,
    default_bytes: 256 * MIB,
    sweeps_size: true,
    parts: &[Part::new("size", "Size", explain).or_time()],
    cases,
    measure,
    cuda: include_str!("cuda/sweep.cu"),
    recording: include_str!("../../../assets/recordings/sweep.json"),
};

fn cases(settings: &Settings) -> Vec<Case> {
    let engines: Vec<_> = settings.engines.iter().map(|engine| engine.name()).collect();
    let mut cases = Vec::new();
    for mut case in settings.product(&engines, "bytes") {
        case.memory = case.memory.filter(|_| case.direction != Some(Direction::OnDevice));
        if !cases.contains(&case) {
            cases.push(case);
        }
    }
    cases
}

fn engine(case: &Case) -> Engine {
    Engine::ALL.into_iter().find(|engine| engine.name() == case.method).unwrap_or(Engine::CopyEngine)
}

struct Buffers {
    device: Buffer,
    host: HostBuffers,
    /// For the copies that need a second buffer on one side or both.
    other_device: Buffer,
    other_host: HostBuffers,
}

impl Buffers {
    fn allocate(rig: &mut Rig<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<Self> {
        let device = rig.device(bytes)?;
        let needs_two =
            cases.iter().any(|case| matches!(case.direction, Some(Direction::Both | Direction::OnDevice)));
        let both_ways = cases.iter().filter(|case| case.direction == Some(Direction::Both));
        Ok(Self {
            device,
            host: HostBuffers::allocate(rig, cases, bytes)?,
            other_device: if needs_two { rig.device(bytes)? } else { device },
            other_host: HostBuffers::allocate(rig, both_ways, bytes)?,
        })
    }

    fn transfers(&self, case: &Case, bytes: u64) -> Outcome<Vec<Transfer>> {
        let transfer = |to, from| Transfer::new(to, from, bytes).by(engine(case));
        let upload = || self.host.of(case).map(|host| transfer(self.device, host));
        Ok(match case.direction.unwrap_or(Direction::ToDevice) {
            Direction::ToDevice => vec![upload()?],
            Direction::ToHost => vec![upload()?.reversed()],
            Direction::Both => vec![upload()?, transfer(self.other_host.of(case)?, self.other_device)],
            Direction::OnDevice => vec![transfer(self.device, self.other_device)],
        })
    }
}

fn measure(bench: &mut Bench<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<()> {
    let cases = bench.supported(cases);
    let (bytes, buffers) = bench.rig.shrinking(bytes, |rig, bytes| Buffers::allocate(rig, &cases, bytes))?;
    let cases =
        bench.keep(&cases, "Kernels on this card cannot reach pageable or unmapped memory.", |case| {
            engine(case) == Engine::CopyEngine
                || !buffers.host.of(case).is_ok_and(|host| host.for_kernels.is_none())
        });
    let streams = [bench.rig.stream, bench.rig.new_stream()?];
    let sizes = steps(1, 2, bytes);
    bench.expected_points = sizes.len() * cases.len();
    for bytes in sizes {
        for case in &cases {
            let transfers = buffers.transfers(case, bytes)?;
            let measured =
                bench.rig.verified(&transfers, |rig| rig.sample(|rig| once(rig, &transfers, streams)))?;
            let is_doubled = matches!(case.direction, Some(Direction::Both | Direction::OnDevice));
            bench.add(case, Point::new(bytes, if is_doubled { 2 * bytes } else { bytes }, measured));
        }
    }
    Ok(())
}

fn once(rig: &mut Rig<'_, '_>, transfers: &[Transfer], streams: [Stream; 2]) -> Outcome<f64> {
    rig.host_seconds(|rig| {
        transfers.iter().zip(streams).try_for_each(|(&transfer, stream)| rig.queue(transfer, stream))?;
        Ok(streams[..transfers.len()]
            .iter()
            .try_for_each(|&stream| rig.backend().synchronize_stream(stream))?)
    })
}

/// The line `seconds = latency + bytes / bandwidth` with the least relative error.
struct Fit {
    latency_seconds: f64,
    gb_per_s: f64,
}

impl Fit {
    fn of(series: &Series) -> Option<Self> {
        // Dividing each equation by its time weighs a microsecond at 1 B like a millisecond at 64 MiB.
        let rows = || {
            series.points.iter().map(|point| (1.0 / point.seconds(), point.bytes as f64 / point.seconds()))
        };
        let sum = |term: fn(f64, f64) -> f64| rows().map(|(u, v)| term(u, v)).sum::<f64>();
        let uu = sum(|u, _| u * u);
        let uv = sum(|u, v| u * v);
        let vv = sum(|_, v| v * v);
        let u = sum(|u, _| u);
        let v = sum(|_, v| v);
        let determinant = uu * vv - uv * uv;
        let fit = Self {
            latency_seconds: (u * vv - v * uv) / determinant,
            gb_per_s: determinant / (v * uu - u * uv) / 1e9,
        };
        // Until the bytes cost as much as the call, there is no slope to fit.
        let has_slope = series.points.last()?.seconds() > 2.0 * fit.latency_seconds;
        (has_slope && fit.latency_seconds > 0.0 && fit.gb_per_s > 0.0).then_some(fit)
    }
}

fn half_peak_bytes(series: &Series) -> Option<f64> {
    let half = series.points.iter().map(Point::gb_per_s).fold(0.0, f64::max) / 2.0;
    crossing(series.points.iter().map(|point| ((point.x as f64).log2(), point.gb_per_s() - half)))
        .map(f64::exp2)
}

fn explain(results: &Results, settings: &Settings) -> Option<Story> {
    let lead = leading(results.series.iter())?;
    let first = lead.points.first()?;
    let last = lead.points.last()?;
    let direction = lead.case.direction?;
    let y = if settings.show_time { Unit::Seconds } else { Unit::GbPerS };
    let mut plot =
        Plot::new("Bytes per copy", Unit::Bytes, y, &results.series).with_ceilings(&results.machine);
    let lines = plot.lines.clone();
    let name = plot.line(lead)?.label;
    let half = half_peak_bytes(lead).filter(|_| Fit::of(lead).is_some());
    plot.marks.extend(half.map(|bytes| (bytes, format!("Half the peak at {}", Unit::Bytes.text(bytes)))));

    let pageable = results.by_memory(lead, HostMemory::Pageable).filter(|series| series.case != lead.case);
    let rival = pageable.and_then(|series| series.at(last.x));
    let size = size::bytes(last.x);
    let mut story = Story::new(
        headline(lead, last, rival)?,
        detail(results, lead, &name),
        Picture::Plot(plot),
    )
    .stat(format!("{name}, {size}"), y.text(y.of(last.bytes, last.seconds())), lead.case.memory);
    if let Some(rival) = rival {
        let value = y.text(y.of(rival.bytes, rival.seconds()));
        story = story.stat(format!("Pageable, {size}"), value, Some(HostMemory::Pageable));
    }
    if let Some(ceiling) = results.machine.ceiling_gb_per_s(direction) {
        let label =
            if direction == Direction::OnDevice { "Share of the memory bus" } else { "Share of the link" };
        story = story.stat(label, percent(last.gb_per_s() / ceiling), None);
    }
    for (series, line) in results.series.iter().zip(&lines) {
        let Some((fit, half)) = Fit::of(series).zip(half_peak_bytes(series)) else { continue };
        let Fit { latency_seconds, gb_per_s } = fit;
        story.derive(
            line,
            "latency_seconds",
            latency_seconds,
            format!("latency {}", size::seconds(latency_seconds)),
        );
        story.derive(
            line,
            "bandwidth_gb_per_s",
            gb_per_s,
            format!("bandwidth {}", Unit::GbPerS.text(gb_per_s)),
        );
        story.derive(line, "half_peak_bytes", half, format!("half the peak at {}", Unit::Bytes.text(half)));
    }
    Some(story.stat("Smallest copy", size::seconds(first.seconds()), None))
}

fn headline(lead: &Series, last: &Point, pageable: Option<&Point>) -> Option<String> {
    let verb = match lead.case.direction? {
        Direction::ToDevice => "uploads",
        Direction::ToHost => "downloads",
        Direction::Both => "copies both ways",
        Direction::OnDevice => "is read and written",
    };
    let memory = lead.case.memory.map_or("device", HostMemory::name);
    let size = size::bytes(last.x);
    if let Some(rival) = pageable {
        let comparison = as_fast_as(rival.seconds() / last.seconds());
        return Some(format!("{memory} memory {verb} {comparison} pageable at {size}"));
    }
    let speed = Unit::GbPerS.text(last.gb_per_s());
    let engine = engine(&lead.case).label();
    Some(format!("{memory} memory {verb} at {speed} by {engine}, {size} at a time"))
}

fn detail(results: &Results, lead: &Series, name: &str) -> String {
    let small = || results.points().filter(|point| point.x <= 4 * KIB);
    let largest = size::bytes(small().map(|point| point.x).max().unwrap_or(0));
    let least = size::seconds(small().map(Point::seconds).reduce(f64::min).unwrap_or(0.0));
    let most = size::seconds(small().map(Point::seconds).fold(0.0, f64::max));
    let fit = Fit::of(lead).map_or_else(String::new, |fit| {
        let latency = size::seconds(fit.latency_seconds);
        let bandwidth = Unit::GbPerS.text(fit.gb_per_s);
        format!(" The fit for “{name}” is {latency} per call, plus the bytes at {bandwidth}.")
    });
    format!("At {largest} and below, every copy takes {least} to {most}.{fit}")
}
