//! How fast a kernel reads device memory, by stride, offset and row alignment, beside what sectors predict.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::bench::{Bench, Rig};
use super::experiment::Offer;
use super::story::as_fast_as;
use super::{
    Case, Clock, Curve, Dot, Experiment, Part, Picture, Plot, Point, Results, Settings, Story, Unit,
};
use crate::labs::Outcome;
use crate::labs::timing::Direction;
use crate::labs::timing::kernels::{self, ROW_WORDS, Rows};
use crate::memory::size::{self, GIB};

pub static EXPERIMENT: Experiment = Experiment {
    name: "stride",
    title: "Stride and alignment",
    question: "What do strided, shifted and unaligned reads cost a kernel?",
    clock: Clock::Events,
    counting: "Only the bytes that threads asked for count.",
    memories: Offer::NONE,
    directions: Offer::NONE,
    engines: Offer::NONE,
    knob: None,
    default_bytes: GIB,
    sweeps_size: false,
    parts: &[
        Part::new("stride", "Stride", |results, _| explain(results, &STRIDE)),
        Part::new("offset", "Offset", |results, _| explain(results, &OFFSET)),
        Part::new("alignment", "Row alignment", |results, _| explain(results, &ALIGNMENT)),
    ],
    cases: |_: &Settings| VARIABLES.iter().map(|variable| variable.case()).collect(),
    measure,
    cuda: include_str!("cuda/stride.cu"),
    recording: include_str!("../../../assets/recordings/stride.json"),
};

const WORD_BYTES: u64 = 4;
const SECTOR_WORDS: u64 = 8;
const WARP_THREADS: u64 = 32;
const DENSE: Rows = Rows { count: 0, first_word: 0, pitch_words: ROW_WORDS, stride_words: 1 };

/// One way to vary the reads. Its values are in bytes.
struct Variable {
    over: &'static str,
    x_title: &'static str,
    values: &'static [u64],
    /// The value at which no byte of a sector is wasted.
    best: u64,
    /// The value that the headline is about.
    telling: u64,
    /// Goes before a value in the headline.
    subject: &'static str,
    /// From the value in words.
    rows: fn(u64) -> Rows,
}

const STRIDE: Variable = Variable {
    over: "stride_bytes",
    x_title: "Bytes from one thread's float to the next",
    values: &[4, 8, 12, 16, 24, 32, 48, 64, 128, 256],
    best: 4,
    telling: 32,
    subject: "A stride of",
    rows: |words| Rows { stride_words: words, pitch_words: ROW_WORDS.saturating_mul(words), ..DENSE },
};

const OFFSET: Variable = Variable {
    over: "offset_bytes",
    x_title: "Bytes from an aligned address to the first float",
    values: &[0, 4, 8, 16, 24, 28, 32, 36, 48, 60, 64, 68, 80, 92, 96, 100, 112, 124, 128],
    best: 0,
    telling: 4,
    subject: "An offset of",
    rows: |words| Rows { first_word: words, ..DENSE },
};

const ALIGNMENT: Variable = Variable {
    over: "row_alignment_bytes",
    x_title: "Alignment of the rows' pitch",
    values: &[4, 8, 16, 32, 64, 128, 256, 512],
    best: 512,
    telling: 4,
    subject: "A pitch aligned to only",
    rows: |words| Rows { pitch_words: ROW_WORDS + words, ..DENSE },
};

const VARIABLES: [&Variable; 3] = [&STRIDE, &OFFSET, &ALIGNMENT];

impl Variable {
    fn case(&self) -> Case {
        Case {
            method: "measured".into(),
            over: self.over.into(),
            direction: Some(Direction::OnDevice),
            ..Case::default()
        }
    }

    /// The mean number of sectors that a warp's load touches. The pattern repeats every eight rows.
    fn sectors_per_load(&self, value: u64) -> f64 {
        let rows = (self.rows)(value / WORD_BYTES);
        let sectors =
            |row| (0..WARP_THREADS).map(|lane| rows.word(row, lane) / SECTOR_WORDS).collect::<BTreeSet<_>>();
        (0..SECTOR_WORDS).map(|row| sectors(row).len()).sum::<usize>() as f64 / SECTOR_WORDS as f64
    }

    /// The share of the best bandwidth that is left if every sector touched costs the same.
    fn predicted_share(&self, value: u64) -> f64 {
        self.sectors_per_load(self.best) / self.sectors_per_load(value)
    }
}

fn measure(bench: &mut Bench<'_, '_>, _: &[Case], bytes: u64) -> Outcome<()> {
    let (bytes, buffer) = bench.rig.shrinking(bytes, Rig::device)?;
    if bytes < bench.rig.backend().info().beyond_cache_bytes() {
        bench
            .rig
            .notes
            .push("The buffer is not much larger than the L2 cache, which flatters these reads.".into());
    }
    let pattern = bench.rig.stamp(buffer, bytes)?;
    bench.expected_points = VARIABLES.iter().map(|variable| variable.values.len()).sum();
    for variable in VARIABLES {
        for &value in variable.values {
            let shape = (variable.rows)(value / WORD_BYTES);
            let rows = Rows { count: (bytes / WORD_BYTES - shape.first_word) / shape.pitch_words, ..shape };
            if rows.count == 0 {
                continue;
            }
            let rig = &mut bench.rig;
            let read = kernels::read_rows(buffer.address, rows, pattern, rig.counter);
            rig.clear_counter()?;
            let timing = rig.sample(|rig| rig.event_seconds(2, |rig| rig.launch(&read, rig.stream)))?;
            let point = Point::new(value, rows.count * ROW_WORDS * WORD_BYTES, (timing, rig.read_counter()?));
            bench.add(&variable.case(), point);
        }
    }
    Ok(())
}

/// What the bundled recording says of rows that no pitch aligns, as a sentence.
pub fn recorded_cost_of_unaligned_rows() -> Option<&'static str> {
    static SENTENCE: LazyLock<Option<String>> = LazyLock::new(|| {
        let results: Results = serde_json::from_str(EXPERIMENT.recording).ok()?;
        let series = results.find(&ALIGNMENT.case())?;
        let share = series.at(ALIGNMENT.telling)?.gb_per_s() / series.at(ALIGNMENT.best)?.gb_per_s();
        Some(format!(
            "In our recording ({}), reading unaligned rows is {} reading aligned ones.",
            results.machine.card,
            as_fast_as(share)
        ))
    });
    SENTENCE.as_deref()
}

fn explain(results: &Results, variable: &Variable) -> Option<Story> {
    let series = results.find(&variable.case())?;
    let best = series.at(variable.best)?.gb_per_s();
    let telling = series.at(variable.telling)?.gb_per_s();
    let mut plot =
        Plot::new(variable.x_title, Unit::Bytes, Unit::GbPerS, [series]).with_ceilings(&results.machine);
    plot.log_x = !variable.values.contains(&0);
    let prediction = |&x: &u64| Dot { x: x as f64, y: best * variable.predicted_share(x), measured: None };
    let dots = variable.values.iter().map(prediction).collect();
    plot.lines.push(Curve {
        label: "By sector count".into(),
        case: variable.case(),
        is_predicted: true,
        dots,
    });

    let share = telling / best;
    let predicted = variable.predicted_share(variable.telling);
    let [best_size, telling_size] = [variable.best, variable.telling].map(size::bytes);
    // A whole number would round an eighth to 12 % when predicted, and to 13 % when measured a shade higher.
    let percent = |share: f64| format!("{} %", size::three_digits(share * 100.0).trim_end_matches(".0"));
    let headline = format!(
        "{} {telling_size} leaves {} of the bandwidth; counting sectors predicts {}",
        variable.subject,
        percent(share),
        percent(predicted)
    );
    let verdict = match share / predicted {
        1.08.. => "The card does better: a sector that two warps share need only come from memory once.",
        0.92.. => "That is what the card delivers.",
        _ => "The card does worse, so the count of sectors is not the only limit.",
    };
    let is_short = |point: &&Point| point.gb_per_s() < 0.8 * best * variable.predicted_share(point.x);
    let first_short = variable
        .values
        .iter()
        .filter_map(|&x| series.at(x))
        .find(is_short)
        .filter(|point| point.x > variable.telling);
    let beyond = first_short
        .map(|point| format!(" At {} it falls below the count.", size::bytes(point.x)))
        .unwrap_or_default();
    let sectors = Unit::Count.text(variable.sectors_per_load(variable.telling));
    let detail =
        format!("A warp's 32 floats then lie in {sectors} sectors of 32 B instead of 4. {verdict}{beyond}");
    let story = Story::new(headline, detail, Picture::Plot(plot))
        .stat(format!("At {best_size}"), Unit::GbPerS.text(best), None)
        .stat(format!("At {telling_size}"), Unit::GbPerS.text(telling), None)
        .stat(format!("Predicted at {telling_size}"), Unit::GbPerS.text(best * predicted), None);
    Some(story.stat("Sectors per warp", sectors, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_sectors_of_a_warp() {
        let counts =
            |variable: &Variable, values: [u64; 3]| values.map(|x| variable.sectors_per_load(x).to_string());
        assert_eq!(counts(&STRIDE, [4, 8, 256]), ["4", "8", "32"]);
        assert_eq!(counts(&OFFSET, [0, 4, 32]), ["4", "5", "4"]);
        assert_eq!(counts(&ALIGNMENT, [4, 16, 32]), ["4.875", "4.5", "4"]);
    }
}
