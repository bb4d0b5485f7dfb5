//! An example: one warp's request, what each variant costs, and how fast a card ran it.

mod output;
mod rows;

pub use rows::{Measure, Row};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::closeup::{self, Focus, MapColours};
use super::{Heading, Playback, Report, Source};
use crate::labs::kernels::{Positions, Settings, Slider, Speeds};
use crate::labs::transfers::as_fast_as;
use crate::memory::size;
use crate::program::examples::Counts;
use crate::program::{AccessChoice, Reach};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KernelsReport {
    pub settings: Settings,
    pub display: Display,
    pub counts: Counts,
    pub speeds: Speeds,
}

/// What of the chosen variant is drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Display {
    pub choice: AccessChoice,
    /// With these, the block's buffers are drawn in place of the warp's lanes.
    pub colours: Option<MapColours>,
    pub focus: Focus,
    /// The slider along which the speeds are charted. The first one, if the example has none of this name.
    pub along: String,
}

impl Display {
    /// What to ask the engine for.
    pub fn wanted(&self) -> AccessChoice {
        AccessChoice { maps: self.colours.map(|_| Reach::Block), ..self.choice.clone() }
    }
}

/// The bundled speeds of an example.
pub fn recording(settings: &Settings) -> (Source, Speeds) {
    let speeds = Speeds::recording(settings.example());
    (Source::recording_of(&speeds.machine), speeds)
}

impl KernelsReport {
    /// The whole file, with the sliders where they stand.
    pub fn cuda_program(&self) -> String {
        self.settings.example().text(&self.settings.sliders)
    }

    /// Whether speeds were measured at several other positions of the sliders too.
    pub fn has_sweep(&self) -> bool {
        self.speeds.points.len() > self.counts.variants.len()
    }

    pub fn swept_slider(&self) -> &'static Slider {
        let example = self.settings.example();
        example.slider(&self.display.along).unwrap_or(&example.sliders[0])
    }

    /// Where the other slider stands for the chart: where it is, unless more was measured at another of its stops.
    pub fn swept_positions(&self) -> Positions {
        let example = self.settings.example();
        let slider = self.swept_slider();
        let here = &self.settings.sliders;
        let measured = |positions: &Positions| -> usize {
            example.variants.iter().map(|variant| self.speeds.along(slider, variant, positions).len()).sum()
        };
        let mut best = here.clone();
        for other in example.sliders.iter().filter(|other| other.name != slider.name) {
            for stop in [other.default, other.stops.all()[0]] {
                let mut there = best.clone();
                there.set(other.name, stop);
                if measured(&there) > measured(&best) {
                    best = there;
                }
            }
        }
        best
    }

    /// The chosen variant against the yardstick or, if it is that itself, the fastest one that beats it.
    fn speed_sentence(&self) -> Option<String> {
        let rows = self.rows();
        let yardstick = rows.iter().find(|row| row.name == self.settings.example().yardstick)?;
        let others = || rows.iter().filter(|row| row.name != yardstick.name);
        let rate = |row: &Row<'_>| row.of(Measure::Speed);
        let fastest = || others().max_by(|a, b| rate(a).unwrap_or(0.0).total_cmp(&rate(b).unwrap_or(0.0)));
        let better = || fastest().filter(|row| rate(row) > rate(yardstick));
        let other = others().find(|row| row.is_chosen).or_else(better)?;
        let words = as_fast_as(rate(other)? / rate(yardstick).filter(|&rate| rate > 0.0)?);
        Some(format!(
            "On the {}, “{}” is {words} “{}”.",
            self.speeds.machine.card, other.label, yardstick.label
        ))
    }

    /// Where the counts and the speeds come from.
    pub fn method(&self) -> String {
        let items = self.settings.example().items;
        let counts =
            format!("Counts: for each 32 {items}, in a modelled run on {}.", size::count(self.counts.items));
        let rows = self.rows();
        let speeds = match rows.iter().find_map(|row| row.speed) {
            Some(speed) => format!(" Speeds: {}, verified.", speed.size),
            None => String::new(),
        };
        self.speeds.notes.iter().fold(counts + &speeds, |text, note| text + " " + note)
    }
}

impl Report for KernelsReport {
    fn heading(&self) -> Heading {
        let closeup = &self.counts.closeup;
        let mut heading = match self.display.colours {
            Some(colours) => closeup::maps::heading(closeup, colours),
            None => closeup::heading(closeup, self.display.focus),
        };
        if self.failed() {
            let wrong = size::counted(self.speeds.wrong_answers(), "answer");
            let title = format!("The card got {wrong} wrong: do not trust it");
            return Heading::new(title, format!("`memloupe check` looks for the cause. {}.", heading.title));
        }
        heading.detail.extend(self.speed_sentence().map(|sentence| format!(" {sentence}")));
        heading
    }

    fn text(&self) -> String {
        output::text(self)
    }

    fn json(&self) -> Value {
        output::json(self)
    }

    fn failed(&self) -> bool {
        self.speeds.wrong_answers() > 0
    }

    fn playback(&self) -> Option<Playback> {
        self.display.focus.playback(&self.counts.closeup).filter(|_| self.display.colours.is_none())
    }

    fn seek(&mut self, step: Option<u64>) {
        self.display.focus.position = step;
    }
}
