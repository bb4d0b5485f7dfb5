//! What a comparison keeps of each report.

use serde::{Deserialize, Serialize};

use super::{Checkup, Status};
use crate::backend::Identity;
use crate::backend::health::Health;
use crate::backend::nvml::PcieLink;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    pub name: String,
    pub host: Option<String>,
    pub identity: Identity,
    pub caution: Option<Caution>,
    pub device: String,
    pub link: Option<PcieLink>,
    pub status: Status,
    /// How many cards its host has.
    pub host_cards: Option<u32>,
    pub driver_version: Option<String>,
    pub total_bytes: Option<u64>,
    pub ecc_enabled: Option<bool>,
    pub health: Health,
    pub memtest: Option<Soak>,
    pub figures: Vec<Standing>,
    /// Why it is an outlier, as clauses; empty if it is none.
    pub reasons: Vec<String>,
}

/// Why a report says less about a fleet than it seems to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caution {
    /// It comes with memloupe.
    Example,
    Simulated,
    /// It is an earlier report again, so it is no one's peer.
    Repeat,
}

/// How much a memory test did, and what it found.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Soak {
    pub bytes_tested: u64,
    pub rounds: u32,
    pub seconds: Option<f64>,
    pub wrong_words: u64,
}

/// A figure against the same figure of its peers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub id: String,
    pub value: f64,
    pub unit: String,
    /// The peers' median. Of two middle values it is the better, so that of two reports the worse stands out.
    pub typical: f64,
    pub deviation_percent: f64,
    pub outlier: bool,
}

impl Member {
    /// The facts of a check, before it is held against any other.
    pub(super) fn of(name: &str, check: &Checkup) -> Self {
        let test = check.memtest.as_ref();
        let simulated = test.filter(|test| test.is_simulated()).map(|_| Caution::Simulated);
        Self {
            name: name.to_owned(),
            host: check.host.clone(),
            identity: check.identity.clone(),
            caution: check.example.then_some(Caution::Example).or(simulated),
            device: check.machine.card.clone(),
            link: check.machine.link.under_load,
            status: check.status(),
            host_cards: check.host_cards,
            driver_version: check.machine.driver_version.clone(),
            total_bytes: Some(check.device.total_bytes).filter(|&bytes| bytes > 0),
            ecc_enabled: check.has_ecc(),
            health: check.health.clone(),
            memtest: test.map(|test| Soak {
                bytes_tested: test.bytes_tested(),
                rounds: test.rounds,
                seconds: test.seconds,
                wrong_words: test.wrong_words,
            }),
            ..Self::default()
        }
    }

    /// Its host, unless its name tells that already.
    pub fn untold_host(&self) -> Option<&str> {
        self.host.as_deref().filter(|&host| self.name.split(' ').next() != Some(host))
    }

    /// `b.json (gpu07)`.
    pub fn label(&self) -> String {
        self.untold_host().map_or_else(|| self.name.clone(), |host| format!("{} ({host})", self.name))
    }

    pub fn figure(&self, id: &str) -> Option<&Standing> {
        self.figures.iter().find(|figure| figure.id == id)
    }
}
