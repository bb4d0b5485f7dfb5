//! A trace, and which part of it is on screen.

mod heading;
mod json;
mod step;
mod text;
pub mod words;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use step::OpenStep;

use super::{Content, Heading, Report, Snapshot, Source, SourceKind, Viewpoint};
use crate::memory::Element;
use crate::trace::{Finding, Step, Trace};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraceReport {
    pub trace: Arc<Trace>,
    #[serde(default)]
    pub display: Display,
    #[serde(skip)]
    opened: step::Cache,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Page {
    #[default]
    Overview,
    Timeline,
    Lines,
    Findings,
    Buffers,
    Bytes,
}

/// Any value is safe: what names nothing in the trace is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Display {
    pub page: Page,
    /// The timeline's stretch. `None` is the one that shows the first finding.
    pub stretch_ns: Option<[u64; 2]>,
    /// The site that is marked in every picture. `None` is that of the first finding.
    pub site: Option<usize>,
    /// Only this process's lanes and buffers.
    pub process: Option<usize>,
    /// How many rows of a list are scrolled past.
    pub first_row: usize,
    pub step: usize,
    /// Among the step's buffers.
    pub buffer: usize,
    /// `None` is the type that a kernel takes the buffer for, or else `f32` where that fits the rows.
    pub element: Option<Element>,
    pub viewpoint: Viewpoint,
}

impl TraceReport {
    /// It opens on the bytes of its first finding, if those were kept. Otherwise its bytes start at the first change.
    pub fn new(trace: Trace) -> Self {
        let mut report =
            Self { trace: Arc::new(trace), display: Display::default(), opened: step::Cache::default() };
        let shown = report
            .trace
            .findings
            .first()
            .filter(|first| first.is_error)
            .and_then(|first| report.step_of(first));
        if let Some((step, buffer)) = shown {
            report.display = Display { page: Page::Bytes, step, buffer, ..report.display };
        } else {
            let has_changes = |step: &Step| step.buffers.iter().any(|kept| kept.changed_bytes > 0);
            report.display.step = report.trace.steps.iter().position(has_changes).unwrap_or(0);
        }
        report
    }

    pub fn snapshot(self) -> Snapshot {
        let mut names: Vec<&str> = self.trace.cards.iter().map(|card| card.name.as_str()).collect();
        names.dedup();
        let device = match (&names[..], self.trace.cards.len()) {
            ([], _) => "no card was used".to_owned(),
            ([name], count @ 2..) => format!("{count} × {name}"),
            _ => names.join(", "),
        };
        let day = jiff::Timestamp::from_nanosecond(self.trace.origin_ns.into())
            .ok()
            .filter(|_| self.trace.origin_ns > 0);
        let date = day.map(|day| day.strftime("%Y-%m-%d").to_string());
        Snapshot::new(Source { kind: SourceKind::Recorded, device, date }, self)
    }

    /// The trace that a snapshot holds.
    pub fn within(snapshot: &Snapshot) -> Option<&Self> {
        if let Content::Trace(report) = &snapshot.content { Some(report) } else { None }
    }

    pub fn stretch_ns(&self) -> [u64; 2] {
        let end_ns = self.trace.whole_stretch()[1];
        let chosen = self.display.stretch_ns.filter(|&[from, to]| from < to && to <= end_ns);
        chosen.unwrap_or_else(|| self.trace.overview().focus)
    }

    pub fn marked_site(&self) -> Option<usize> {
        let chosen = self.display.site.filter(|&site| site < self.trace.sites.len());
        chosen.or_else(|| Some(self.trace.findings.first()?.site))
    }

    pub fn shows_process(&self, process: usize) -> bool {
        self.display.process.is_none_or(|chosen| chosen == process || chosen >= self.trace.processes.len())
    }

    /// The step at which a finding happened, and its buffer there.
    pub fn step_of(&self, finding: &Finding) -> Option<(usize, usize)> {
        let block = finding.bytes?.block;
        let mut steps =
            self.trace.steps.iter().enumerate().filter(|(_, step)| step.time_ns == finding.time_ns);
        steps.find_map(|(index, step)| {
            Some((index, step.buffers.iter().position(|kept| kept.block == block)?))
        })
    }
}

impl Report for TraceReport {
    fn heading(&self) -> Heading {
        match self.open_step().filter(|_| self.display.page == Page::Bytes) {
            Some(step) => heading::of_step(self, &step),
            None => heading::of_trace(&self.trace),
        }
    }

    fn text(&self) -> String {
        text::of(self)
    }

    fn json(&self) -> Value {
        json::of(self)
    }

    fn csv(&self) -> Option<String> {
        Some(json::lines_as_csv(&self.trace))
    }

    fn failed(&self) -> bool {
        self.trace.has_errors()
    }
}
