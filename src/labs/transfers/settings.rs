//! What to measure, and which picture of it to show.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::overlap::MAX_STREAMS;
use super::{Case, EXPERIMENTS, Experiment, Part};
use crate::labs::timing::{Direction, Engine, HostMemory};
use crate::memory::size::{self, GIB, KIB};

/// The sizes that an experiment takes.
pub const SIZES: RangeInclusive<u64> = 64 * KIB..=GIB;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub experiment: String,
    pub memories: Vec<HostMemory>,
    pub directions: Vec<Direction>,
    pub engines: Vec<Engine>,
    pub size_bytes: u64,
    /// Values of the experiment's knob.
    pub amounts: Vec<u64>,

    pub part: String,
    pub show_time: bool,
    /// The number of streams whose timeline is shown.
    pub streams: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(EXPERIMENTS[0])
    }
}

impl Settings {
    pub const STREAMS: RangeInclusive<u64> = 1..=MAX_STREAMS;

    pub fn of(experiment: &Experiment) -> Self {
        Self {
            experiment: experiment.name.into(),
            memories: experiment.memories.default.into(),
            directions: experiment.directions.default.into(),
            engines: experiment.engines.default.into(),
            size_bytes: experiment.default_bytes,
            amounts: experiment.knob.iter().map(|knob| knob.default).collect(),
            part: experiment.parts[0].name.into(),
            show_time: false,
            streams: 4,
        }
    }

    /// Everything that the controls can ask for.
    pub fn full(experiment: &Experiment) -> Self {
        Self {
            memories: experiment.memories.all.into(),
            directions: experiment.directions.all.into(),
            engines: experiment.engines.all.into(),
            size_bytes: if experiment.sweeps_size { *SIZES.end() } else { experiment.default_bytes },
            amounts: experiment.knob.iter().flat_map(|knob| knob.stops).copied().collect(),
            ..Self::of(experiment)
        }
    }

    /// An unknown name, which only a damaged file can hold, gives the first experiment.
    pub fn experiment(&self) -> &'static Experiment {
        super::find(&self.experiment).unwrap_or(EXPERIMENTS[0])
    }

    pub fn part(&self) -> &'static Part {
        let parts = self.experiment().parts;
        parts.iter().find(|part| part.name == self.part).unwrap_or(&parts[0])
    }

    /// The series asked for. There are none when the settings are not valid.
    pub fn cases(&self) -> Vec<Case> {
        if self.validate().is_ok() { (self.experiment().cases)(self) } else { Vec::new() }
    }

    /// Whether measuring these also gives all that `other` asks for.
    pub fn covers(&self, other: &Self) -> bool {
        let cases = self.cases();
        let is_sweep = self.experiment().sweeps_size;
        (other.size_bytes == self.size_bytes || (is_sweep && other.size_bytes < self.size_bytes))
            && other.cases().iter().all(|case| cases.contains(case))
    }

    /// Every chosen amount, direction and memory, with each of `methods`.
    pub(super) fn product(&self, methods: &[&str], over: &str) -> Vec<Case> {
        fn or_none<T: Copy>(chosen: &[T]) -> Vec<Option<T>> {
            if chosen.is_empty() { vec![None] } else { chosen.iter().copied().map(Some).collect() }
        }
        let mut cases = Vec::new();
        for amount in or_none(&self.amounts) {
            for direction in or_none(&self.directions) {
                for memory in or_none(&self.memories) {
                    let case = |&method: &&str| Case {
                        method: method.into(),
                        over: over.into(),
                        memory,
                        direction,
                        amount,
                    };
                    cases.extend(methods.iter().map(case));
                }
            }
        }
        cases
    }

    /// The error is a sentence for the user.
    pub fn validate(&self) -> Result<(), String> {
        let name = &self.experiment;
        let experiment =
            super::find(name).ok_or_else(|| format!("There is no experiment called {name:?}."))?;
        offered(name, "memory", &self.memories, experiment.memories.all, HostMemory::name)?;
        offered(name, "direction", &self.directions, experiment.directions.all, Direction::name)?;
        offered(name, "engine", &self.engines, experiment.engines.all, Engine::name)?;
        if !SIZES.contains(&self.size_bytes) {
            let [least, most, asked] = [*SIZES.start(), *SIZES.end(), self.size_bytes].map(size::exact_bytes);
            return Err(format!("The size must be from {least} to {most}, not {asked}."));
        }
        if !Self::STREAMS.contains(&self.streams) {
            return Err(format!("The number of streams must be from 1 to {MAX_STREAMS}."));
        }
        let (flag, stops) = experiment.knob.as_ref().map_or(("", &[][..]), |knob| (knob.flag, knob.stops));
        let [least, most] = [stops.first(), stops.last()].map(|end| end.copied().unwrap_or(0));
        let is_counted = (stops.len().min(1)..=stops.len()).contains(&self.amounts.len());
        if !is_counted || self.amounts.iter().any(|amount| !(least..=most).contains(amount)) {
            return Err(format!("--{flag} must be from {} to {}.", size::count(least), size::count(most)));
        }
        Ok(())
    }
}

fn offered<T: Copy + PartialEq>(
    experiment: &str,
    flag: &str,
    chosen: &[T],
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<(), String> {
    let known = all.iter().filter(|each| chosen.contains(each)).count();
    if known == chosen.len() && (known > 0 || all.is_empty()) {
        Ok(())
    } else if all.is_empty() {
        Err(format!("The {experiment} experiment takes no --{flag}."))
    } else {
        let names: Vec<_> = all.iter().copied().map(name).collect();
        Err(format!("For the {experiment} experiment, --{flag} takes one or more of {}.", names.join(", ")))
    }
}
