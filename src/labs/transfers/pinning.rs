//! What page-locked memory costs to get, how soon it repays that, and how it treats the CPU.

use super::bench::{Bench, HostBuffers, Rig, steps};
use super::experiment::Offer;
use super::story::{as_fast_as, leading, times};
use super::{
    Case, Clock, Dot, Experiment, Part, Picture, Plot, Point, Results, Series, Settings, Story, Unit,
};
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, HostMemory, Timing, Transfer};
use crate::memory::size::{self, KIB, MIB};

pub static EXPERIMENT: Experiment = Experiment {
    name: "pinning",
    title: "Cost of pinning",
    question: "What does it cost to pin memory, and how many transfers repay that?",
    clock: Clock::Host,
    counting: "The buffer's bytes count once.",
    memories: Offer { all: &HostMemory::ALL, default: &HostMemory::ALL },
    directions: Offer::NONE,
    engines: Offer::NONE,
    knob: None,
    default_bytes: 256 * MIB,
    sweeps_size: true,
    parts: &[
        Part::new("cost", "Cost", explain_cost),
        Part::new("repay", "Repayment", explain_repayment),
        Part::new("cpu", "CPU access", explain_cpu).or_time(),
    ],
    cases,
    measure,
    cuda: include_str!("cuda/pinning.cu"),
    recording: include_str!("../../../assets/recordings/pinning.json"),
};

const ALLOCATE: &str = "allocate";
const UPLOAD: &str = "upload";
const CPU_READ: &str = "CPU-read";
const CPU_WRITE: &str = "CPU-write";

const PAGE_BYTES: u64 = 4 * KIB;
/// Reading write-combined memory can be as slow as 0.1 GB/s.
const MOST_CPU_BYTES: u64 = 16 * MIB;

/// Pageable memory is always there, as the baseline. The case with no host memory is `cudaMalloc`.
fn cases(settings: &Settings) -> Vec<Case> {
    let is_wanted =
        |memory: &HostMemory| *memory == HostMemory::Pageable || settings.memories.contains(memory);
    let settings =
        Settings { memories: HostMemory::ALL.into_iter().filter(is_wanted).collect(), ..settings.clone() };
    let mut cases = settings.product(&[ALLOCATE, UPLOAD, CPU_READ, CPU_WRITE], "bytes");
    // To the CPU, registered memory is still the same pages.
    cases.retain(|case| {
        case.memory != Some(HostMemory::Registered) || matches!(&*case.method, ALLOCATE | UPLOAD)
    });
    cases.push(Case { method: ALLOCATE.into(), over: "bytes".into(), ..Case::default() });
    cases
}

fn measure(bench: &mut Bench<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<()> {
    let cases = bench.supported(cases);
    let (bytes, (device, hosts)) = bench.rig.shrinking(bytes, |rig, bytes| {
        let buffers = (rig.device(bytes)?, HostBuffers::allocate(rig, &cases, bytes)?);
        // The timed allocations need room too.
        rig.scoped(|rig| rig.device(bytes).and_then(|_| rig.host(HostMemory::Pinned, bytes)))?;
        Ok(buffers)
    })?;
    let pageable = hosts.of(&Case { memory: Some(HostMemory::Pageable), ..Case::default() })?;
    bench.rig.stamp(pageable, bytes)?;
    let wanted =
        |bytes, case: &Case| bytes <= MOST_CPU_BYTES || matches!(case.method.as_str(), ALLOCATE | UPLOAD);
    let every =
        steps(PAGE_BYTES, 4, bytes).into_iter().flat_map(|bytes| cases.iter().map(move |case| (bytes, case)));
    let plan: Vec<_> = every.filter(|&(bytes, case)| wanted(bytes, case)).collect();
    bench.expected_points = plan.len();
    for (bytes, case) in plan {
        let rig = &mut bench.rig;
        let measured = match case.method.as_str() {
            ALLOCATE => (rig.sample(|rig| allocate_and_free(rig, case.memory, pageable, bytes))?, 0),
            UPLOAD => {
                let upload = Transfer::new(device, hosts.of(case)?, bytes);
                rig.verified(&[upload], |rig| {
                    rig.sample(|rig| rig.completion_seconds(|rig| rig.queue(upload, rig.stream)))
                })?
            }
            CPU_READ => cpu_read(rig, hosts.of(case)?, bytes)?,
            _ => cpu_write(rig, hosts.of(case)?, bytes)?,
        };
        bench.add(case, Point::new(bytes, bytes, measured));
    }
    Ok(())
}

/// Pageable memory comes with its pages touched. Registration pins pages that already exist, so it borrows `pageable`.
fn allocate_and_free(
    rig: &mut Rig<'_, '_>,
    memory: Option<HostMemory>,
    pageable: Buffer,
    bytes: u64,
) -> Outcome<f64> {
    let allocate = |rig: &mut Rig<'_, '_>| match memory {
        None => rig.device(bytes).map(drop),
        Some(HostMemory::Registered) => rig.register(pageable, bytes).map(drop),
        Some(memory) => rig.host(memory, bytes).map(drop),
    };
    rig.host_seconds(|rig| rig.scoped(allocate))
}

fn cpu_read(rig: &mut Rig<'_, '_>, buffer: Buffer, bytes: u64) -> Outcome<(Timing, u64)> {
    let pattern = rig.stamp(buffer, bytes)?;
    let mut found = vec![0; bytes as usize];
    let timing =
        rig.sample(|rig| rig.host_seconds(|rig| Ok(rig.backend().cpu_read(buffer.address, &mut found)?)))?;
    Ok((timing, pattern.wrong_bytes(&found)))
}

fn cpu_write(rig: &mut Rig<'_, '_>, buffer: Buffer, bytes: u64) -> Outcome<(Timing, u64)> {
    let pattern = rig.new_pattern();
    let data = pattern.bytes(bytes);
    let timing =
        rig.sample(|rig| rig.host_seconds(|rig| Ok(rig.backend().cpu_write(buffer.address, &data)?)))?;
    Ok((timing, rig.wrong_bytes(buffer, bytes, pattern)?))
}

fn explain_cost(results: &Results, _: &Settings) -> Option<Story> {
    let lead = leading(results.with_method(ALLOCATE))?;
    let last = lead.points.last()?;
    let name = lead.case.memory?.name();
    let mut plot = Plot::new("Bytes per buffer", Unit::Bytes, Unit::Seconds, results.with_method(ALLOCATE));
    plot.lines
        .iter_mut()
        .filter(|line| line.case.memory.is_none())
        .for_each(|line| line.label = "Device".into());
    let upload = results.by_method(lead, UPLOAD).and_then(|series| series.at(last.x));
    let against = upload
        .map(|upload| format!(", {} as long as uploading it", times(last.seconds() / upload.seconds())));
    let size = size::bytes(last.x);
    let cost = size::seconds(last.seconds());
    let headline =
        format!("Getting and freeing {size} of {name} memory takes {cost}{}", against.unwrap_or_default());
    let detail =
        "Pageable memory includes touching each page once. Registering starts from pages already touched.";
    let story = Story::new(headline, detail.into(), Picture::Plot(plot));
    let costs =
        results.with_method(ALLOCATE).filter_map(|series| Some((series.case.memory?, series.at(last.x)?)));
    Some(costs.fold(story, |story, (memory, point)| {
        story.stat(format!("{}, {size}", memory.name()), size::seconds(point.seconds()), Some(memory))
    }))
}

/// What page-locking adds to getting a buffer, and what it saves on each upload, in seconds.
fn trade(results: &Results, cost: &Series, bytes: u64) -> Option<(f64, f64)> {
    let seconds = |series: Option<&Series>| Some(series?.at(bytes)?.seconds());
    let upload = results.by_method(cost, UPLOAD)?;
    let staged = seconds(results.by_memory(upload, HostMemory::Pageable))?;
    let direct = seconds(Some(upload))?;
    // Pinned memory replaces a pageable buffer; registration comes on top of one.
    let is_on_top = cost.case.memory == Some(HostMemory::Registered);
    let replaced = if is_on_top { 0.0 } else { seconds(results.by_memory(cost, HostMemory::Pageable))? };
    // A saving within the noise repays nothing.
    (staged > 1.1 * direct).then_some(((seconds(Some(cost))? - replaced).max(0.0), staged - direct))
}

fn uploads_to_repay((cost, saving): (f64, f64)) -> f64 {
    (cost / saving).ceil().max(1.0)
}

fn explain_repayment(results: &Results, _: &Settings) -> Option<Story> {
    let is_locked =
        |series: &&Series| series.case.memory.is_some_and(|memory| memory.kind().is_page_locked());
    let costs: Vec<_> = results.with_method(ALLOCATE).filter(is_locked).collect();
    let mut plot = Plot::new("Bytes per buffer", Unit::Bytes, Unit::Transfers, costs.iter().copied());
    plot.log_y = true;
    for (line, cost) in plot.lines.iter_mut().zip(&costs) {
        let dot =
            |x| Some(Dot { x: x as f64, y: uploads_to_repay(trade(results, cost, x)?), measured: None });
        line.dots = cost.points.iter().filter_map(|point| dot(point.x)).collect();
    }
    let Some((lead, bytes)) = costs.first().and_then(|lead| Some((lead, lead.points.last()?.x))) else {
        let headline = "Choose a page-locked kind of memory to see when it pays off";
        return Some(Story::new(headline, String::new(), Picture::Plot(plot)));
    };
    let name = lead.case.memory?.name();
    let size = size::bytes(bytes);
    let lines = plot.lines.clone();
    let (headline, detail) = match trade(results, lead, bytes) {
        Some((cost, saving)) => (
            format!(
                "{size} of {name} memory pays for itself in {}",
                size::counted(uploads_to_repay((cost, saving)) as u64, "upload")
            ),
            format!(
                "It costs {} more than pageable memory, and saves {} on each upload.",
                size::seconds(cost),
                size::seconds(saving)
            ),
        ),
        None => {
            (format!("At {size}, {name} memory does not pay for itself"), "Its uploads are no faster.".into())
        }
    };
    let mut story = Story::new(
        headline,
        format!("{detail} Sizes that save under 10 % are left out."),
        Picture::Plot(plot),
    );
    for line in &lines {
        let Some(dot) = line.dots.last() else { continue };
        let size = Unit::Bytes.text(dot.x);
        let uploads = size::counted(dot.y as u64, "upload");
        story.derive(line, "uploads_to_repay", dot.y, format!("{size} is repaid by {uploads}"));
        story = story.stat(format!("{}, {size}", line.label), uploads, line.case.memory);
    }
    Some(story)
}

fn explain_cpu(results: &Results, settings: &Settings) -> Option<Story> {
    let y = if settings.show_time { Unit::Seconds } else { Unit::GbPerS };
    let shown = results.with_method(CPU_READ).chain(results.with_method(CPU_WRITE));
    let plot = Plot::new("Bytes per memcpy", Unit::Bytes, y, shown);
    let baseline = results.with_method(CPU_READ).next()?;
    let lead =
        results.by_memory(baseline, HostMemory::WriteCombined).or(leading(results.with_method(CPU_READ)))?;
    let writes = results.by_method(lead, CPU_WRITE)?;
    let bytes = writes.points.last()?.x;
    let memory = lead.case.memory?;
    let speed = |series: &Series| Some(series.at(bytes)?.gb_per_s());
    let read = speed(lead)?;
    let write = speed(writes)?;
    let plain_read = speed(baseline)?;
    let plain_write = speed(results.by_method(baseline, CPU_WRITE)?)?;
    let name = memory.name();
    let size = size::bytes(bytes);
    let story = if memory == HostMemory::Pageable {
        let headline = format!("The CPU reads {size} of pageable memory at {}", Unit::GbPerS.text(read));
        Story::new(headline, "Choose pinned or write-combined memory to compare.".into(), Picture::Plot(plot))
    } else {
        let headline = format!(
            "For the CPU, reading {name} memory is {} reading pageable",
            as_fast_as(read / plain_read)
        );
        let detail = format!(
            "Writing it is {} writing pageable. Each sample is a memcpy of the same {size}, so caches help where they may.",
            as_fast_as(write / plain_write)
        );
        Story::new(headline, detail, Picture::Plot(plot))
            .stat(format!("{name}, read"), Unit::GbPerS.text(read), Some(memory))
            .stat(format!("{name}, write"), Unit::GbPerS.text(write), Some(memory))
    };
    let pageable = Some(HostMemory::Pageable);
    let story = story.stat("Pageable, read", Unit::GbPerS.text(plain_read), pageable);
    Some(story.stat("Pageable, write", Unit::GbPerS.text(plain_write), pageable))
}
