//! One call against many: a 2D copy, a flat copy and a copy per row; and a buffer sent in pieces.

use super::bench::{Bench, HostBuffers, Rig, steps};
use super::experiment::Offer;
use super::story::{as_fast_as, crossing, leading, percent, times};
use super::{Case, Clock, Experiment, Knob, Part, Picture, Plot, Point, Results, Settings, Story, Unit};
use crate::backend::{PitchedCopy, PitchedSide};
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, Direction, HostMemory, Timing, Transfer};
use crate::memory::size::{self, KIB, MIB};

pub static EXPERIMENT: Experiment = Experiment {
    name: "rows",
    title: "2D, flat or row by row",
    question: "What does a pitched copy cost, and what do many small copies cost?",
    clock: Clock::Host,
    counting: "Only the rows' bytes count, not their padding.",
    memories: Offer { all: &[HostMemory::Pageable, HostMemory::Pinned], default: &[HostMemory::Pinned] },
    directions: Offer { all: &[Direction::ToDevice, Direction::ToHost], default: &[Direction::ToDevice] },
    engines: Offer::NONE,
    knob: Some(Knob {
        flag: "rows",
        help: "how many",
        label: "Rows",
        stops: &[16, 256, 4096],
        default: 4096,
        stepped: 4,
        suffix: "",
    }),
    default_bytes: 64 * MIB,
    sweeps_size: false,
    parts: &[
        Part::new("width", "Row width", explain_widths).or_time(),
        Part::new("pieces", "Many or one", explain_pieces).or_time(),
    ],
    cases,
    measure,
    cuda: include_str!("cuda/rows.cu"),
    recording: include_str!("../../../assets/recordings/rows.json"),
};

const FLAT: &str = "flat";
const PITCHED: &str = "2D";
const ROW_BY_ROW: &str = "row-by-row";
const PIECES: &str = "pieces";

const ROW_BYTES: [u64; 10] = [4, 16, 40, 100, 256, 400, 1024, 4000, 8192, 16384];
/// The width that the headline is about: 100 floats.
const TELLING_ROW_BYTES: u64 = 400;
const MOST_BYTES_IN_PIECES: u64 = 16 * MIB;

fn cases(settings: &Settings) -> Vec<Case> {
    let pieces = Settings { amounts: Vec::new(), ..settings.clone() }.product(&[PIECES], "piece_bytes");
    [settings.product(&[FLAT, PITCHED, ROW_BY_ROW], "row_bytes"), pieces].concat()
}

fn measure(bench: &mut Bench<'_, '_>, cases: &[Case], bytes: u64) -> Outcome<()> {
    let (bytes, (device, hosts)) = bench.rig.shrinking(bytes, |rig, bytes| {
        let buffers = (rig.device(bytes)?, HostBuffers::allocate(rig, cases, bytes)?);
        // Each case's widest pitched buffer needs room too.
        for rows in cases.iter().filter_map(|case| case.amount) {
            if let Some(row_bytes) = ROW_BYTES.into_iter().rfind(|row_bytes| row_bytes * rows <= bytes) {
                rig.scoped(|rig| rig.pitched(row_bytes, rows))?;
            }
        }
        Ok(buffers)
    })?;
    let whole = bytes.min(MOST_BYTES_IN_PIECES);
    let xs = |case: &Case| match case.amount {
        Some(rows) => ROW_BYTES.into_iter().filter(|row_bytes| row_bytes * rows <= bytes).collect(),
        None => steps(KIB, 4, whole),
    };
    bench.expected_points = cases.iter().map(|case| xs(case).len()).sum();
    for case in cases {
        for x in xs(case) {
            let upload = Transfer::new(device, hosts.of(case)?, case.amount.map_or(whole, |rows| rows * x));
            let transfer = if case.direction == Some(Direction::ToHost) { upload.reversed() } else { upload };
            let measured = match case.method.as_str() {
                FLAT => in_pieces(&mut bench.rig, transfer, transfer.bytes),
                PIECES => in_pieces(&mut bench.rig, transfer, x),
                method => bench.rig.scoped(|rig| in_rows(rig, transfer, x, method == PITCHED)),
            };
            bench.add(case, Point::new(x, transfer.bytes, measured?));
        }
    }
    Ok(())
}

fn in_pieces(rig: &mut Rig<'_, '_>, whole: Transfer, piece_bytes: u64) -> Outcome<(Timing, u64)> {
    let queue = |rig: &mut Rig<'_, '_>| {
        let mut offsets = (0..whole.bytes).step_by(piece_bytes as usize);
        offsets.try_for_each(|offset| {
            rig.queue(whole.piece(offset, piece_bytes.min(whole.bytes - offset)), rig.stream)
        })
    };
    rig.verified(&[whole], |rig| rig.sample(|rig| rig.completion_seconds(queue)))
}

/// Times the leg between tight host rows and pitched device rows. Another leg, not timed, joins those to the
/// tight device buffer, so that the whole way can be verified as `flat` would be.
fn in_rows(
    rig: &mut Rig<'_, '_>,
    flat: Transfer,
    row_bytes: u64,
    is_one_call: bool,
) -> Outcome<(Timing, u64)> {
    let rows = flat.bytes / row_bytes;
    let pitched = rig.pitched(row_bytes, rows)?;
    let leg = |to, from| Leg { to, from, row_bytes, rows };
    let legs = [leg(pitched, (flat.from, row_bytes)), leg((flat.to, row_bytes), pitched)];
    rig.verified(&[flat], |rig| {
        let mut timing = Timing::default();
        for leg in legs {
            if leg.to.0.on_device && leg.from.0.on_device {
                // On the device, only the blocking call is sure to take a pitch that the driver did not choose.
                rig.backend().copy_pitched(&leg.as_one_copy(), None)?;
                rig.backend().synchronize()?;
            } else {
                timing = rig.sample(|rig| rig.completion_seconds(|rig| leg.queue(rig, is_one_call)))?;
            }
        }
        Ok(timing)
    })
}

/// Rows between two buffers, each given with its pitch.
struct Leg {
    to: (Buffer, u64),
    from: (Buffer, u64),
    row_bytes: u64,
    rows: u64,
}

impl Leg {
    fn row(&self, y: u64) -> Transfer {
        let [to, from] = [self.to, self.from].map(|(buffer, pitch_bytes)| buffer.after(y * pitch_bytes));
        Transfer::new(to, from, self.row_bytes)
    }

    fn as_one_copy(&self) -> PitchedCopy {
        let [to, from] =
            [self.to, self.from].map(|(buffer, pitch_bytes)| PitchedSide::rows(buffer.address, pitch_bytes));
        let Self { row_bytes, rows, .. } = *self;
        PitchedCopy { to, from, row_bytes, rows, slices: None, kind: self.row(0).kind() }
    }

    fn queue(&self, rig: &mut Rig<'_, '_>, is_one_call: bool) -> Outcome<()> {
        if is_one_call {
            return Ok(rig.cx.backend.copy_pitched(&self.as_one_copy(), Some(rig.stream))?);
        }
        (0..self.rows).try_for_each(|y| rig.queue(self.row(y), rig.stream))
    }
}

fn y_unit(settings: &Settings) -> Unit {
    if settings.show_time { Unit::Seconds } else { Unit::GbPerS }
}

fn explain_widths(results: &Results, settings: &Settings) -> Option<Story> {
    let lead = leading(results.with_method(FLAT))?;
    let flat = lead.points.iter().rfind(|point| point.x <= TELLING_ROW_BYTES)?;
    let other = |method| results.by_method(lead, method)?.at(flat.x);
    let shown = results.series.iter().filter(|series| series.case.method != PIECES);
    let plot =
        Plot::new("Bytes per row", Unit::Bytes, y_unit(settings), shown).with_ceilings(&results.machine);
    let rows = lead.case.amount?;
    let memory = lead.case.memory;
    let shape = format!("{} of {}", size::counted(rows, "row"), size::bytes(flat.x));
    let Some((pitched, by_row)) = other(PITCHED).zip(other(ROW_BY_ROW)) else {
        let headline = format!("One flat copy of {shape} takes {}", size::seconds(flat.seconds()));
        return Some(Story::new(headline, String::new(), Picture::Plot(plot)));
    };
    let headline = format!(
        "One 2D copy is {} a copy per row, for {shape}",
        as_fast_as(by_row.seconds() / pitched.seconds())
    );
    let detail = format!(
        "It is {} a flat copy of the same bytes, which cannot skip the padding between rows.",
        as_fast_as(flat.seconds() / pitched.seconds())
    );
    let story = Story::new(headline, detail, Picture::Plot(plot))
        .stat("Flat copy", size::seconds(flat.seconds()), memory)
        .stat("2D copy", size::seconds(pitched.seconds()), memory)
        .stat("Row by row", size::seconds(by_row.seconds()), memory);
    Some(story.stat("Each row's call", size::seconds(by_row.seconds() / rows as f64), None))
}

fn explain_pieces(results: &Results, settings: &Settings) -> Option<Story> {
    let lead = leading(results.with_method(PIECES))?;
    let many = lead.points.first()?;
    let fewest = lead.points.last()?;
    let copies = |point: &Point| match point.bytes.div_ceil(point.x.max(1)) {
        1 => "one copy".to_owned(),
        count => format!("{} copies of {}", size::count(count), size::bytes(point.x)),
    };
    let mut plot = Plot::new("Bytes per copy", Unit::Bytes, y_unit(settings), results.with_method(PIECES))
        .with_ceilings(&results.machine);
    let shortfall = |point: &Point| ((point.x as f64).log2(), point.gb_per_s() - 0.9 * fewest.gb_per_s());
    let enough = crossing(lead.points.iter().map(shortfall))?.exp2();
    let enough_words = Unit::Bytes.text(enough);
    plot.marks.push((enough, format!("90 % at {enough_words}")));
    let line = plot.line(lead)?;
    let ratio = many.seconds() / fewest.seconds();
    let headline = format!("{} take {} as long as {}", copies(many), times(ratio), copies(fewest));
    let detail = format!(
        "Each point moves the same {}. Pieces of {enough_words} and more reach {} of the speed of {}.",
        size::bytes(many.bytes),
        percent(0.9),
        copies(fewest)
    );
    let mut story = Story::new(headline, detail, Picture::Plot(plot))
        .stat(copies(many), size::seconds(many.seconds()), lead.case.memory)
        .stat(copies(fewest), size::seconds(fewest.seconds()), lead.case.memory)
        .stat("Each small copy", size::seconds(many.seconds() * many.x as f64 / many.bytes as f64), None);
    story.derive(
        &line,
        "efficient_piece_bytes",
        enough,
        format!("90 % of one copy's speed at {enough_words}"),
    );
    Some(story)
}
