//! What a check found on one card.

use serde::{Deserialize, Serialize};

use super::{Figure, FigureKind, Status, Verdict};
use crate::backend::health::Health;
use crate::backend::{Attribute, DeviceInfo, Identity};
use crate::labs::timing::Testbed;
use crate::labs::{health, hierarchy, memtest};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkup {
    pub host: Option<String>,
    pub identity: Identity,
    /// When it began, as `14:05:09 UTC`. The date is in `machine`.
    pub time: Option<String>,
    /// It is the check that comes with memloupe, and says nothing of the machine that shows it.
    pub example: bool,
    /// False while it runs, and after a cancel.
    pub complete: bool,
    pub verdicts: Vec<Verdict>,
    pub figures: Vec<Figure>,
    pub skipped: Vec<Skipped>,
    pub proofs: Vec<Proof>,
    /// Sentences about what had to be shrunk.
    pub notes: Vec<String>,
    pub machine: Testbed,
    /// Processes that only compute with the card, besides memloupe's own workers.
    pub other_processes: Option<u32>,
    /// Processes that draw with the card.
    pub drawing_processes: Option<u32>,
    /// Packets that the link sent again during the check.
    pub link_replays: Option<u32>,
    pub power_limit_watts: Option<u32>,
    pub health: Health,
    /// These two are the parts of a deep check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hierarchy: Option<hierarchy::Results>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memtest: Option<memtest::Results>,
    /// How many cards CUDA saw on the host.
    pub host_cards: Option<u32>,
    pub free_bytes: u64,
    pub device: DeviceInfo,
    pub attributes: Vec<Attribute>,
}

/// A figure or a proof that this card cannot give.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    pub id: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proof {
    pub id: String,
    /// What was tried, as a noun phrase.
    pub what: String,
    pub wrong_bytes: u64,
}

impl Checkup {
    /// The failed check of a card that could not be opened or stopped answering.
    pub fn unavailable(index: u32, name: String, reason: String) -> Self {
        let title = "The card could not be checked".to_owned();
        Self {
            complete: true,
            verdicts: vec![Verdict {
                id: "available".into(),
                status: Status::Fail,
                title,
                evidence: reason,
                cause: None,
            }],
            machine: Testbed { card: name.clone(), ..Testbed::default() },
            device: DeviceInfo { name, index: Some(index), ..DeviceInfo::default() },
            ..Self::default()
        }
    }

    /// A memory test that ran by itself, as a check that did nothing else.
    pub fn of_memtest(test: memtest::Results) -> Self {
        // A healthy card may spend a whole soak test at its power limit.
        let is_trouble =
            |it: &Verdict| it.status == Status::Fail || (it.status == Status::Warn && it.id != "power");
        let troubles = health::verdicts(&test.health).into_iter().filter(is_trouble);
        Self {
            host: test.host.clone(),
            complete: test.complete,
            verdicts: std::iter::once(test.verdict()).chain(troubles).collect(),
            machine: test.machine.clone(),
            health: test.health.clone(),
            host_cards: test.host_cards,
            device: DeviceInfo {
                index: test.card_index,
                total_bytes: test.total_bytes,
                ..DeviceInfo::default()
            },
            memtest: Some(test),
            ..Self::default()
        }
    }

    pub fn figure(&self, kind: FigureKind) -> Option<&Figure> {
        self.figures.iter().find(|figure| figure.id == kind.id())
    }

    /// The slower direction of pinned copies, then the faster.
    pub(super) fn directions(&self) -> Option<[&Figure; 2]> {
        let (up, down) = (self.figure(FigureKind::Upload)?, self.figure(FigureKind::Download)?);
        Some(if up.value <= down.value { [up, down] } else { [down, up] })
    }

    pub fn attribute(&self, name: &str) -> Option<i64> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }

    pub fn has_ecc(&self) -> Option<bool> {
        self.health.ecc_enabled.or(self.attribute("ECC_ENABLED").map(|value| value != 0))
    }

    /// The worst of its verdicts; unknown if it has none.
    pub fn status(&self) -> Status {
        self.verdicts.iter().map(|verdict| verdict.status).max().unwrap_or_default()
    }
}
