//! An experiment's results in words, tables, JSON and CUDA.

mod listing;
mod tables;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CudaLines, Heading, Playback, Report, Source, Tone};
use crate::labs::timing::HostMemory;
use crate::labs::transfers::{Experiment, Part, Picture, Point, Results, Series, Settings, Story};
use crate::memory::{MemoryKind, size};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TransfersReport {
    pub settings: Settings,
    /// Only the series that the settings ask for.
    pub results: Results,
    pub overlays: Vec<Overlay>,
    /// During playback of timelines, how many of the [`TIMELINE_STEPS`] have passed.
    pub step: Option<u64>,
}

/// Playback cuts the time axis into this many equal steps.
pub const TIMELINE_STEPS: u64 = 60;

/// An earlier run or another machine, drawn faintly behind the results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlay {
    pub label: String,
    pub results: Results,
}

/// The bundled results of everything that an experiment's controls can ask for.
pub fn recording(experiment: &Experiment) -> (Source, Results) {
    let results: Results = serde_json::from_str(experiment.recording).unwrap_or_default();
    (Source::recording_of(&results.machine), results)
}

/// `None` is device memory.
pub fn tone(memory: Option<HostMemory>) -> Tone {
    match memory {
        Some(HostMemory::WriteCombined) => Tone::WriteCombined,
        _ => Tone::Memory(memory.map_or(MemoryKind::Device, HostMemory::kind)),
    }
}

impl TransfersReport {
    pub fn new(settings: &Settings, results: &Results, overlays: &[Overlay]) -> Self {
        let overlays = overlays.iter().filter(|overlay| overlay.results.experiment == settings.experiment);
        let selected = |overlay: &Overlay| Overlay {
            label: overlay.label.clone(),
            results: overlay.results.select(settings),
        };
        Self {
            settings: settings.clone(),
            results: results.select(settings),
            overlays: overlays.map(selected).collect(),
            step: None,
        }
    }

    pub fn story(&self) -> Option<Story> {
        self.results.explain(self.settings.part(), &self.settings)
    }

    /// The story of each part, the chosen one first.
    fn stories(&self) -> impl Iterator<Item = Story> {
        let chosen = self.settings.part();
        let others = self.settings.experiment().parts.iter().filter(|part| part.name != chosen.name);
        std::iter::once(chosen)
            .chain(others)
            .filter_map(|part: &Part| self.results.explain(part, &self.settings))
    }

    /// How the numbers were taken.
    pub fn method(&self) -> String {
        let experiment = self.settings.experiment();
        format!("{} {} 1 GB is 10^9 B.", experiment.clock.sentence(), experiment.counting)
    }

    fn heading_of(&self, story: &Story) -> Heading {
        let heading = match self.results.wrong_bytes() {
            0 => Heading::new(&story.headline, &story.detail),
            wrong => Heading::new(
                format!("{} arrived wrong: do not trust this card", size::counted(wrong, "byte")),
                format!("{}. `memloupe check` looks for the cause.", story.headline),
            ),
        };
        story.stats.iter().fold(heading, |heading, (label, value, memory)| {
            heading.stat(label, value, if memory.is_some() { tone(*memory) } else { Tone::Plain })
        })
    }
}

impl Report for TransfersReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        CudaLines::excerpt(self.cuda_excerpt(), None)
    }

    fn heading(&self) -> Heading {
        let experiment = self.settings.experiment();
        let mut heading = match self.story() {
            Some(story) => self.heading_of(&story),
            None => Heading::new(experiment.question, "Too little has been measured to say."),
        };
        heading.detail = self.results.remarks().fold(heading.detail, |detail, remark| detail + " " + remark);
        heading
    }

    fn text(&self) -> String {
        tables::text(self)
    }

    fn json(&self) -> Value {
        let experiment = self.settings.experiment();
        let stories = self.stories().collect::<Vec<_>>();
        let series = self.results.series.iter().map(|series| {
            let point = |point: &Point| {
                let mut fields = json!(point);
                fields["gb_per_s"] = json!(point.gb_per_s());
                if let Some(predicted) = prediction(&stories, series, point) {
                    fields["predicted_gb_per_s"] = json!(predicted);
                }
                fields
            };
            let mut fields = json!(series.case);
            fields["points"] = series.points.iter().map(point).collect();
            fields
        });
        json!({
            "experiment": experiment.name,
            "headline": self.heading().title,
            "complete": self.results.complete,
            "clock": experiment.clock,
            "counting": experiment.counting,
            "notes": self.results.notes,
            "skipped": self.results.skipped,
            "machine": self.results.machine,
            "derived": stories.iter().flat_map(|story| &story.derived).collect::<Vec<_>>(),
            "series": series.collect::<Vec<_>>(),
        })
    }

    fn csv(&self) -> Option<String> {
        Some(tables::csv(self))
    }

    fn playback(&self) -> Option<Playback> {
        let playback =
            Playback { unit: "step", steps: TIMELINE_STEPS, position: self.step, is_ordered: true };
        matches!(self.story()?.picture, Picture::Timelines(_)).then_some(playback)
    }

    fn seek(&mut self, step: Option<u64>) {
        self.step = step.filter(|&step| step < TIMELINE_STEPS);
    }
}

/// What a model predicts for a measured point, if some story has one.
fn prediction(stories: &[Story], series: &Series, point: &Point) -> Option<f64> {
    let mut lines = stories.iter().flat_map(Story::lines);
    let line = lines.find(|line| line.is_predicted && line.case == series.case)?;
    line.dots.iter().find(|dot| dot.x as u64 == point.x).map(|dot| dot.y)
}
