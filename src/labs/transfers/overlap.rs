//! Upload, kernel and download, split over streams so that they can overlap.

use super::bench::{Bench, HostBuffers, Rig};
use super::experiment::Offer;
use super::story::{as_fast_as, leading, percent};
use super::{
    Case, Clock, Experiment, Knob, Part, Picture, Plot, Point, Results, Settings, Span, Stage, Story, Unit,
};
use crate::backend::Stream;
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, HostMemory, Transfer, kernels};
use crate::memory::size::{self, MIB};

const MEMORIES: &[HostMemory] = &[HostMemory::Pageable, HostMemory::Pinned];

pub static EXPERIMENT: Experiment = Experiment {
    name: "overlap",
    title: "Overlap with streams",
    question: "Do copies and kernels really run at once, and is an async call really asynchronous?",
    clock: Clock::Events,
    counting: "The host's clock times the calls. Bytes count once.",
    memories: Offer { all: MEMORIES, default: MEMORIES },
    directions: Offer::NONE,
    engines: Offer::NONE,
    knob: Some(Knob {
        flag: "kernel-percent",
        help: "the kernel's time, in percent of a pinned upload's",
        label: "Kernel time, of a pinned upload's",
        stops: &[25, 100, 300],
        default: 100,
        stepped: 1,
        suffix: " %",
    }),
    default_bytes: 64 * MIB,
    sweeps_size: false,
    parts: &[
        Part { picks_streams: true, ..Part::new("timeline", "Timeline", explain_timeline) },
        Part::new("streams", "By streams", explain_streams),
    ],
    cases: |settings| settings.product(&["pipeline"], "streams"),
    measure,
    cuda: include_str!("cuda/overlap.cu"),
    recording: include_str!("../../../assets/recordings/overlap.json"),
};

pub const MAX_STREAMS: u64 = 8;
/// Bounds the kernel's run, whatever the calibration finds.
const MAX_ROUNDS: f64 = 1e6;

struct Pipeline<'a> {
    input: Buffer,
    device: Buffer,
    output: Buffer,
    bytes: u64,
    rounds: u32,
    streams: &'a [Stream],
}

fn measure(bench: &mut Bench<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<()> {
    let rig = &mut bench.rig;
    let (bytes, (device, pinned, inputs, outputs)) = rig.shrinking(bytes, |rig, bytes| {
        let inputs = HostBuffers::allocate(rig, cases, bytes)?;
        let outputs = HostBuffers::allocate(rig, cases, bytes)?;
        Ok((rig.device(bytes)?, rig.host(HostMemory::Pinned, bytes)?, inputs, outputs))
    })?;
    let bytes = bytes / 4 * 4;
    let streams = (0..MAX_STREAMS).map(|_| rig.new_stream()).collect::<Outcome<Vec<_>>>()?;
    let rounds_per_upload = calibrate(rig, Transfer::new(device, pinned, bytes))?;
    bench.expected_points = cases.len() * streams.len();
    for count in 1..=streams.len() {
        for case in cases {
            let rounds =
                (rounds_per_upload * case.amount.unwrap_or(100) as f64 / 100.0).clamp(1.0, MAX_ROUNDS) as u32;
            let input = inputs.of(case)?;
            let output = outputs.of(case)?;
            let pipeline = Pipeline { input, device, output, bytes, rounds, streams: &streams[..count] };
            let point = pipeline.measure(&mut bench.rig)?;
            bench.add(case, point);
        }
    }
    Ok(())
}

/// The rounds of work that take the kernel as long as `upload`.
fn calibrate(rig: &mut Rig<'_, '_>, upload: Transfer) -> Outcome<f64> {
    const TRIAL_ROUNDS: u32 = 1024;
    // Over a whole gigabyte, a small card's trial would last the 2 s at which a display's watchdog ends it.
    let upload = upload.piece(0, upload.bytes.min(64 * MIB));
    let upload_seconds = rig.event_seconds(3, |rig| rig.queue(upload, rig.stream))?;
    let trial = kernels::compute(upload.to.address, upload.bytes, TRIAL_ROUNDS);
    Ok(f64::from(TRIAL_ROUNDS) * upload_seconds
        / rig.event_seconds(3, |rig| rig.launch(&trial, rig.stream))?)
}

impl Pipeline<'_> {
    fn measure(&self, rig: &mut Rig<'_, '_>) -> Outcome<Point> {
        let pattern = rig.stamp(self.input, self.bytes)?;
        let mut runs = Vec::new();
        let timing = rig.sample(|rig| {
            let spans = self.run(rig)?;
            let seconds = end_seconds(&spans);
            runs.push(spans);
            Ok(seconds)
        })?;
        let wrong_bytes = rig.wrong_bytes(self.output, self.bytes, pattern.plus(self.rounds))?;
        let distance = |spans: &Vec<Span>| (end_seconds(spans) - timing.median_seconds).abs();
        let spans =
            runs.into_iter().skip(1).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default();
        Ok(Point { spans, ..Point::new(self.streams.len() as u64, self.bytes, (timing, wrong_bytes)) })
    }

    fn run(&self, rig: &mut Rig<'_, '_>) -> Outcome<Vec<Span>> {
        let host_origin = rig.now_seconds();
        let origin = rig.mark(0, self.streams[0])?;
        let mut calls = Vec::new();
        for (index, &stream) in self.streams.iter().enumerate() {
            for stage in Stage::ALL {
                let start = rig.mark(1 + 2 * calls.len(), stream)?;
                let called = rig.now_seconds() - host_origin;
                self.queue(rig, index as u64, stage, stream)?;
                let host_seconds = [called, rig.now_seconds() - host_origin];
                let end = rig.mark(2 + 2 * calls.len(), stream)?;
                calls.push((
                    Span { stream: index as u32, stage, card_seconds: [0.0; 2], host_seconds },
                    [start, end],
                ));
            }
        }
        rig.backend().synchronize()?;
        let mut since_origin = |event| rig.backend().elapsed_seconds(origin, event);
        let timed = calls.into_iter().map(|(span, [start, end])| {
            Ok(Span { card_seconds: [since_origin(start)?, since_origin(end)?], ..span })
        });
        timed.collect()
    }

    fn queue(&self, rig: &mut Rig<'_, '_>, chunk: u64, stage: Stage, stream: Stream) -> Outcome<()> {
        let chunk_bytes = self.bytes.div_ceil(self.streams.len() as u64).next_multiple_of(512);
        let offset = chunk * chunk_bytes;
        let whole = |to, from| Transfer::new(to, from, self.bytes);
        let bytes = chunk_bytes.min(self.bytes - offset);
        match stage {
            Stage::Upload => rig.queue(whole(self.device, self.input).piece(offset, bytes), stream),
            Stage::Kernel => {
                rig.launch(&kernels::compute(self.device.address + offset, bytes, self.rounds), stream)
            }
            Stage::Download => rig.queue(whole(self.output, self.device).piece(offset, bytes), stream),
        }
    }
}

fn end_seconds(spans: &[Span]) -> f64 {
    spans.iter().map(|span| span.card_seconds[1]).fold(0.0, f64::max)
}

/// The words for a run over `streams` streams, against one stream.
fn tell(results: &Results, streams: u64, picture: Picture) -> Option<Story> {
    let lead = leading(results.series.iter())?;
    let memory = lead.case.memory?;
    let one = lead.at(1)?;
    let split = lead.at(streams)?;
    let name = memory.name();
    let size = size::bytes(one.bytes);
    let headline = if streams == 1 {
        format!(
            "On one stream nothing overlaps: {size} of {name} memory takes {}",
            size::seconds(one.seconds())
        )
    } else {
        format!(
            "With {name} memory, {streams} streams are {} one",
            as_fast_as(one.seconds() / split.seconds())
        )
    };
    let mut holds = Vec::new();
    let mut story = Story::new(headline, String::new(), picture);
    for series in results.series.iter().rev().filter(|series| series.case.amount == lead.case.amount) {
        let memory = series.case.memory?;
        let point = series.at(streams)?;
        let name = memory.name();
        let held = point.held_seconds();
        let share = percent((held / point.seconds()).min(1.0));
        holds.push(format!("{share} of the run on {name} memory"));
        story = story
            .stat(
                format!("{name}, {}", size::counted(streams, "stream")),
                size::seconds(point.seconds()),
                Some(memory),
            )
            .stat(format!("Host held, {name}"), size::seconds(held), Some(memory));
    }
    let holds = holds.join(", and ");
    story.detail =
        format!("{size} goes up, through a kernel, and back. The “async” calls hold the host for {holds}.");
    Some(story)
}

fn explain_timeline(results: &Results, settings: &Settings) -> Option<Story> {
    let first = results.series.first()?;
    let streams = first.points.last()?.x.min(settings.streams);
    let alike = results.series.iter().rev().filter(|series| series.case.amount == first.case.amount);
    let timelines = alike.filter_map(|series| Some((series.case.memory?, series.at(streams)?.clone())));
    // The headline compares with this run.
    let lead = leading(results.series.iter())?;
    let one_stream = lead.case.memory.zip(lead.at(1).cloned()).filter(|_| streams > 1);
    tell(results, streams, Picture::Timelines(one_stream.into_iter().chain(timelines).collect()))
}

fn explain_streams(results: &Results, _: &Settings) -> Option<Story> {
    let lead = leading(results.series.iter())?;
    let best = lead.points.iter().min_by(|a, b| a.seconds().total_cmp(&b.seconds()))?;
    let mut plot = Plot::new("Streams", Unit::Count, Unit::Seconds, &results.series).linear();
    let stages = lead.at(1)?.spans.iter().map(|span| span.card_seconds[1] - span.card_seconds[0]);
    let floor = stages.fold(0.0, f64::max);
    plot.levels.push((floor, format!("Perfect overlap · {}", size::seconds(floor))));
    let lines = plot.lines.clone();
    let mut story = tell(results, best.x, Picture::Plot(plot))?;
    for line in &lines {
        let speedup = line.dots.first()?.y / line.dots.iter().map(|dot| dot.y).fold(f64::MAX, f64::min);
        story.derive(line, "best_speedup", speedup, format!("at best {} one stream", as_fast_as(speedup)));
    }
    Some(story)
}
