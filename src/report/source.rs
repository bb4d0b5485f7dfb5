//! Where a result came from. Every picture and document names it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::backend::DeviceInfo;
use crate::labs::timing::Testbed;

/// How the simulator's name starts. In a capture, where every kind is `Recorded`, only this tells it from a card.
const SIMULATOR: &str = "Simulator";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    Live,
    Simulated,
    Recorded,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub kind: SourceKind,
    /// The card's name, or the simulator's.
    pub device: String,
    /// The day of a recording, as `2026-01-31` in UTC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl Source {
    pub fn of(info: &DeviceInfo) -> Self {
        let kind = if info.is_simulator() { SourceKind::Simulated } else { SourceKind::Live };
        Self { kind, device: info.name.clone(), date: None }
    }

    /// A program runs on the simulator when the open card cannot run it.
    pub fn of_run(self, run: &crate::program::Run) -> Self {
        let fell_back = self.kind == SourceKind::Live && !run.on_card && run.timeline.count > 0;
        if fell_back { Self::simulator() } else { self }
    }

    pub fn simulator() -> Self {
        Self { kind: SourceKind::Simulated, device: SIMULATOR.to_owned(), date: None }
    }

    /// The source of a bundled recording.
    pub fn recording_of(machine: &Testbed) -> Self {
        Self { kind: SourceKind::Recorded, device: machine.card.clone(), date: Some(machine.date.clone()) }
    }

    /// The kind that pictures and JSON give. The simulator's result stays simulated when it is stored.
    pub fn mark(&self) -> SourceKind {
        if self.device.starts_with(SIMULATOR) { SourceKind::Simulated } else { self.kind }
    }

    /// The same source once its result is stored. A recording keeps its first date.
    pub fn recorded(self) -> Self {
        Self { kind: SourceKind::Recorded, date: self.date.or_else(|| Some(today())), ..self }
    }
}

pub fn today() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%d").to_string()
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mark() {
            SourceKind::Live => write!(f, "Live · {}", self.device),
            SourceKind::Simulated => {
                write!(f, "Simulated · no real card{}", self.device.trim_start_matches(SIMULATOR))
            }
            SourceKind::Recorded => write!(f, "Recorded · {}", self.device),
        }?;
        self.date.iter().try_for_each(|date| write!(f, " · {date}"))
    }
}
