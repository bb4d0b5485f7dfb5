//! The memory hierarchy in words, tables and JSON.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sheet::{Sheet, Table};
use crate::labs::hierarchy::{Level, LevelName, Point, Results, Settings};
use crate::memory::size;
use crate::report::{Heading, Report, Source, text};

const METHOD: &str = "Latency is one thread's chase of pointers, so each load waits for the last. Bandwidth is \
                      all multiprocessors reading at once. 1 GB is 10^9 B.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HierarchyReport {
    pub results: Results,
    /// It is the hierarchy that comes with memloupe, and says nothing of the machine that shows it.
    pub example: bool,
    pub display: Display,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Display {
    pub part: Part,
    pub in_cycles: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// The machine over the two staircases
    #[default]
    Both,
    /// Only the machine, with each level's figures
    Machine,
    /// Only latency and bandwidth against the size of the data
    Staircases,
}

/// The bundled hierarchy of a real card.
pub fn recording() -> (Source, HierarchyReport) {
    let results: Results =
        serde_json::from_str(include_str!("../../../assets/recordings/hierarchy.json")).unwrap_or_default();
    (
        Source::recording_of(&results.machine),
        HierarchyReport { example: true, ..HierarchyReport::of(results) },
    )
}

/// `0.9`, `7.8`, `17`, `1,192`.
pub fn rounded(value: f64) -> String {
    if value < 9.95 { format!("{value:.1}") } else { size::count(value.round() as u64) }
}

/// Three digits, and zeros after them: `51.2`, `3,090`, `32,100`.
pub fn bandwidth(gb_per_s: f64) -> String {
    let step = 10_f64.powf((gb_per_s.log10().floor() - 2.0).max(0.0));
    size::three_digits(if gb_per_s >= 1000.0 { (gb_per_s / step).round() * step } else { gb_per_s })
}

impl Display {
    pub fn latency(self, point: &Point) -> f64 {
        if self.in_cycles { point.latency_cycles } else { point.latency_ns }
    }

    pub fn unit(self) -> &'static str {
        if self.in_cycles { "cycles" } else { "ns" }
    }

    pub fn latency_text(self, point: &Point) -> String {
        format!("{} {}", rounded(self.latency(point)), self.unit())
    }
}

/// The nearest cache that showed, which the other levels are measured against.
pub fn yardstick(levels: &[Level; 5]) -> Option<(LevelName, Point)> {
    let [_, l1, l2, ..] = levels;
    [l1, l2].into_iter().find_map(|level| Some((level.name, *level.speed.as_ref().ok()?)))
}

/// Its latency as a multiple of the yardstick's.
pub fn times_nearest(levels: &[Level; 5], level: &Level) -> Option<f64> {
    let ratio = level.speed.as_ref().ok()?.latency_ns / yardstick(levels)?.1.latency_ns;
    ratio.is_finite().then_some(ratio)
}

fn place(name: LevelName) -> &'static str {
    match name {
        LevelName::Device => "device memory",
        LevelName::Host => "host RAM",
        cache => cache.short_label(),
    }
}

/// In two steps, since the chart's arrow spans only the second.
fn bandwidth_sentence(levels: &[Level; 5]) -> Option<String> {
    let [.., device, host] = levels;
    let found = [device, host].into_iter().filter_map(|it| Some((it.name, *it.speed.as_ref().ok()?)));
    let stops: Vec<_> = yardstick(levels).into_iter().chain(found).collect();
    let fall = |pair: &[(LevelName, Point)]| {
        let [(from, near), (to, far)] = *pair else { return None };
        let ratio = near.gb_per_s / far.gb_per_s;
        (ratio > 2.0).then(|| format!("{}-fold from {} to {}", rounded(ratio), place(from), place(to)))
    };
    let falls: Vec<_> = stops.windows(2).filter_map(fall).collect();
    (!falls.is_empty()).then(|| format!("Bandwidth falls {}.", falls.join(", and ")))
}

impl HierarchyReport {
    pub fn of(results: Results) -> Self {
        Self { results, ..Self::default() }
    }

    fn title(&self, levels: &[Level; 5]) -> String {
        let [.., device, host] = levels;
        let times = |level| times_nearest(levels, level).map(rounded);
        let nearest = yardstick(levels).map_or("", |(name, _)| name.short_label());
        let stride_bytes = self.results.settings.stride_bytes;
        match (times(device), times(host)) {
            _ if !self.results.complete => "The measurement was stopped early".to_owned(),
            (Some(device), _) if stride_bytes < Settings::default().stride_bytes => format!(
                "With pointers {stride_bytes} B apart, the average load from device memory costs {device} times one from {nearest}"
            ),
            (Some(device), Some(host)) => {
                format!(
                    "A miss in every cache costs {device} times a hit in {nearest}, and host memory {host} times"
                )
            }
            (Some(device), None) => format!("A miss in every cache costs {device} times a hit in {nearest}"),
            (None, Some(host)) => format!("A load from host memory costs {host} times a hit in {nearest}"),
            (None, None) if nearest.is_empty() => "No cache shows as a plateau in these latencies".to_owned(),
            (None, None) => "Device memory does not show as a plateau in these latencies".to_owned(),
        }
    }

    fn detail(&self, levels: &[Level; 5]) -> String {
        let found: Vec<_> =
            levels[1..].iter().filter_map(|it| Some((it.name, it.speed.as_ref().ok()?))).collect();
        let times: Vec<_> = found
            .iter()
            .map(|&(name, it)| format!("{} from {}", self.display.latency_text(it), place(name)))
            .collect();
        let mut sentences = match times.split_last() {
            None => Vec::new(),
            Some((only, [])) => vec![format!("A load returns in {only}.")],
            Some((last, others)) => vec![format!("A load returns in {} and {last}.", others.join(", "))],
        };
        sentences.extend(bandwidth_sentence(levels));
        let missing = levels.iter().filter(|_| self.results.complete);
        sentences.extend(
            missing.filter_map(|it| Some(format!("{}: {}", it.name.label(), it.speed.as_ref().err()?))),
        );
        sentences.extend(self.results.notes.iter().cloned());
        sentences.join(" ")
    }

    pub fn sheet(&self) -> Sheet {
        let levels = self.results.levels();
        let row = |level: &Level| {
            let speed =
                |text: fn(&Point) -> String| level.speed.as_ref().map_or_else(|_| "none".to_owned(), text);
            let plateau = level.plateau_bytes.map(|ends| ends.map(size::bytes).join(" to "));
            vec![
                level.name.label().to_owned(),
                level.bytes.map(size::bytes).unwrap_or_default(),
                speed(|it| size::three_digits(it.latency_ns)),
                speed(|it| rounded(it.latency_cycles)),
                speed(|it| bandwidth(it.gb_per_s)),
                plateau.unwrap_or_default(),
            ]
        };
        let table = Table {
            title: "Levels",
            columns: vec!["Level", "Size", "ns", "Cycles", "GB/s", "Plateau"],
            numeric: vec![1, 2, 3, 4],
            rows: levels.iter().map(row).collect(),
        };
        let sizes = format!(
            "Shared memory and L1 are those of one multiprocessor, of {}. L1's size is the end of its plateau.",
            self.results.sizes.multiprocessors
        );
        Sheet {
            subject: "Memory hierarchy",
            heading: self.heading(),
            tables: vec![table],
            remarks: vec![sizes, METHOD.to_owned()],
        }
    }
}

fn level_json(level: &Level) -> Value {
    let speed = level.speed.as_ref().ok();
    json!({
        "name": level.name,
        "bytes": level.bytes,
        "latency_ns": speed.map(|it| it.latency_ns),
        "latency_cycles": speed.map(|it| it.latency_cycles),
        "gb_per_s": speed.map(|it| it.gb_per_s),
        "plateau_bytes": level.plateau_bytes,
        "missing_because": level.speed.as_ref().err(),
    })
}

impl Report for HierarchyReport {
    fn heading(&self) -> Heading {
        let levels = self.results.levels();
        let title = self.title(&levels);
        Heading::new(if self.example { super::example_title(&title) } else { title }, self.detail(&levels))
    }

    fn text(&self) -> String {
        self.sheet().text()
    }

    fn json(&self) -> Value {
        let levels: Vec<_> = self.results.levels().iter().map(level_json).collect();
        let summary = json!({ "headline": self.heading().title, "example": self.example, "levels": levels });
        super::joined(summary, json!(self.results))
    }

    fn csv(&self) -> Option<String> {
        let Results { shared, points, host, .. } = &self.results;
        let mut rows =
            vec![["memory", "bytes", "latency_ns", "latency_cycles", "gb_per_s"].map(String::from).into()];
        for (memory, points) in [("shared", shared.as_slice()), ("device", points), ("host", host.as_slice())]
        {
            let row = |it: &Point| json!([memory, it.bytes, it.latency_ns, it.latency_cycles, it.gb_per_s]);
            rows.extend(points.iter().map(|point| text::cells(&row(point))));
        }
        Some(text::csv(&rows))
    }
}
