//! A kernel that reads mapped host memory in place, against copying the buffer to the card first.

use super::bench::{Bench, HostBuffers, Rig};
use super::experiment::Offer;
use super::story::{as_fast_as, crossing};
use super::{Case, Clock, Experiment, Knob, Part, Picture, Plot, Point, Results, Settings, Story, Unit};
use crate::labs::Outcome;
use crate::labs::timing::{HostMemory, Transfer, kernels};
use crate::memory::size::{self, MIB};

pub static EXPERIMENT: Experiment = Experiment {
    name: "zero-copy",
    title: "Zero-copy or copy first",
    question: "After how many passes over the data does copying it to the card pay off?",
    clock: Clock::Host,
    counting: "The bytes that the passes read count.",
    memories: Offer {
        all: &[HostMemory::Pinned, HostMemory::WriteCombined, HostMemory::Registered],
        default: &[HostMemory::Pinned],
    },
    directions: Offer::NONE,
    engines: Offer::NONE,
    knob: Some(Knob {
        flag: "read-percent",
        help: "the share of the buffer that each pass reads",
        label: "Each pass reads",
        stops: &[10, 25, 50, 100],
        default: 25,
        stepped: 25,
        suffix: " %",
    }),
    default_bytes: 64 * MIB,
    sweeps_size: false,
    parts: &[Part::new("passes", "Passes", explain)],
    cases: |settings| settings.product(&[ZERO_COPY, COPY_FIRST], "passes"),
    measure,
    cuda: include_str!("cuda/zero_copy.cu"),
    recording: include_str!("../../../assets/recordings/zero-copy.json"),
};

const ZERO_COPY: &str = "zero-copy";
const COPY_FIRST: &str = "copy-first";
const PASSES: [u64; 9] = [1, 2, 3, 4, 5, 6, 8, 10, 12];

fn measure(bench: &mut Bench<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<()> {
    let cases = bench.supported(cases);
    let (bytes, (device, hosts)) = bench.rig.shrinking(bytes, |rig, bytes| {
        Ok((rig.device(bytes)?, HostBuffers::allocate(rig, &cases, bytes)?))
    })?;
    bench.expected_points = PASSES.len() * cases.len();
    for passes in PASSES {
        for case in &cases {
            let point = time(&mut bench.rig, case, Transfer::new(device, hosts.of(case)?, bytes), passes)?;
            bench.add(case, point);
        }
    }
    Ok(())
}

/// Each pass compares what it reads with the pattern, so the work is its own proof.
fn time(rig: &mut Rig<'_, '_>, case: &Case, upload: Transfer, passes: u64) -> Outcome<Point> {
    let copies_first = case.method == COPY_FIRST;
    let read_bytes = upload.bytes * case.amount.unwrap_or(100) / 100 / 16 * 16;
    let data = if copies_first { upload.to } else { upload.from }.kernel_address()?;
    let pass = kernels::count_wrong(data, read_bytes, rig.stamp(upload.from, upload.bytes)?, rig.counter);
    let queue = |rig: &mut Rig<'_, '_>| {
        if copies_first {
            rig.queue(upload, rig.stream)?;
        }
        (0..passes).try_for_each(|_| rig.launch(&pass, rig.stream))
    };
    rig.clear_counter()?;
    let timing = rig.sample(|rig| rig.completion_seconds(queue))?;
    Ok(Point::new(passes, passes * read_bytes, (timing, rig.read_counter()?)))
}

/// The number of passes at which the two take the same time.
fn crossover(results: &Results, case: &Case) -> Option<f64> {
    let in_place = results.find(case)?;
    let pairs = in_place.points.iter().zip(&results.by_method(in_place, COPY_FIRST)?.points);
    crossing(pairs.map(|(in_place, copied)| (in_place.x as f64, in_place.seconds() - copied.seconds())))
}

fn explain(results: &Results, _: &Settings) -> Option<Story> {
    let lead = results.with_method(ZERO_COPY).next()?;
    let copied = results.by_method(lead, COPY_FIRST)?;
    let once = lead.points.first()?;
    let copied_once = copied.points.first()?;
    let most = copied.points.last()?;
    let crossover_passes = crossover(results, &lead.case);
    let share = lead.case.amount?;
    let memory = lead.case.memory;
    let mut plot = Plot::new("Passes over the data", Unit::Count, Unit::Seconds, &results.series).linear();
    // Where copying first wins at once, the two lines never cross.
    let copy_always_wins = once.seconds() >= copied_once.seconds();
    let crossing_point = crossover_passes.filter(|_| !copy_always_wins);
    plot.marks.extend(crossing_point.map(|passes| (passes, format!("Crossover at {passes:.1} passes"))));
    let reading = if share == 100 { "all".to_owned() } else { format!("{share} %") };
    let outcome = match crossover_passes {
        None => format!("zero-copy still wins after {} passes", most.x),
        Some(_) if copy_always_wins => "copying first wins from the first pass".to_owned(),
        Some(passes) => format!("copying first wins from {} passes on", passes.ceil()),
    };
    let detail = format!(
        "Zero-copy crosses the link on every pass; the copy moves the whole buffer once. For one pass zero-copy is \
         {} copying first, and for {} it is {} copying first.",
        as_fast_as(copied_once.seconds() / once.seconds()),
        most.x,
        as_fast_as(most.seconds() / lead.at(most.x)?.seconds()),
    );
    let crossover_words = match crossing_point {
        Some(passes) => format!("{passes:.1} passes"),
        None if copy_always_wins => "none".to_owned(),
        None => "none yet".to_owned(),
    };
    let lines = plot.lines.clone();
    let mut story = Story::new(
        format!("Reading {reading} of the buffer per pass, {outcome}"),
        detail,
        Picture::Plot(plot),
    )
    .stat("Zero-copy, one pass", size::seconds(once.seconds()), memory)
    .stat("Copy first, one pass", size::seconds(copied_once.seconds()), memory)
    .stat("Zero-copy reads at", Unit::GbPerS.text(lead.points.last()?.gb_per_s()), memory)
    .stat("Crossover", crossover_words, None);
    for line in lines.iter().filter(|line| line.case.method == ZERO_COPY) {
        if let Some(passes) = crossover(results, &line.case) {
            story.derive(line, "crossover_passes", passes, format!("crossover at {passes:.1} passes"));
        }
    }
    Some(story)
}
