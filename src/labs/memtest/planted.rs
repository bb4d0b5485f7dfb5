//! Faults put in on purpose, to show that the test finds them. The sweeps are not told where they are.

use serde::{Deserialize, Serialize};

use super::WORD_BYTES;
use crate::backend::Defect;
use crate::labs::{LabError, Outcome};
use crate::memory::{Address, size};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlantKind {
    Stuck,
    Coupled,
    Aliased,
    /// The test itself changes one bit of its own buffer, once. So it also works on a card.
    #[default]
    Flip,
}

impl PlantKind {
    pub const ALL: [Self; 4] = [Self::Stuck, Self::Coupled, Self::Aliased, Self::Flip];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stuck => "stuck",
            Self::Coupled => "coupled",
            Self::Aliased => "aliased",
            Self::Flip => "flip",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Stuck => "A stuck bit",
            Self::Coupled => "Two coupled bits",
            Self::Aliased => "An aliased address",
            Self::Flip => "One flipped bit",
        }
    }

    pub fn needs_simulator(self) -> bool {
        self != Self::Flip
    }

    /// Where it goes unless it is told: the share of the way through memory, and the bit of that word.
    fn usual_place(self) -> (f64, u32) {
        match self {
            Self::Stuck => (0.27, 21),
            Self::Coupled => (0.604, 42),
            Self::Aliased => (0.887, 0),
            Self::Flip => (0.737, 13),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plant {
    pub kind: PlantKind,
    /// Of the word that goes wrong. A result always has it.
    pub offset: Option<u64>,
}

impl Plant {
    pub fn of(kind: PlantKind) -> Self {
        Self { kind, offset: None }
    }

    /// Each at a word of its own, since two at one word could hide each other.
    pub(super) fn place_all(plants: &[Self], bytes: u64) -> Outcome<Vec<Self>> {
        let placed = plants.iter().map(|plant| plant.placed(bytes)).collect::<Outcome<Vec<_>>>()?;
        let mut taken = std::collections::BTreeSet::new();
        match placed.iter().filter_map(|plant| plant.offset).find(|&offset| !taken.insert(offset)) {
            Some(offset) => Err(LabError::Refused(format!(
                "Two faults would lie in the word at {offset:#x}. Give one of them another @OFFSET."
            ))),
            None => Ok(placed),
        }
    }

    /// The same at a whole word of so many tested bytes.
    fn placed(self, bytes: u64) -> Outcome<Self> {
        let offset = self.offset.unwrap_or((bytes as f64 * self.kind.usual_place().0) as u64);
        if offset >= bytes {
            let tested = size::bytes(bytes);
            return Err(LabError::Refused(format!(
                "Offset {offset:#x} lies outside the {tested} that are tested."
            )));
        }
        Ok(Self { offset: Some(offset / WORD_BYTES * WORD_BYTES), ..self })
    }

    pub(super) fn bit(self) -> u32 {
        self.kind.usual_place().1
    }

    /// What the simulator must do for it. A second word lies half of the tested bytes away.
    pub(super) fn defect(self, bytes: u64, address_of: impl Fn(u64) -> Address) -> Option<Defect> {
        let word = address_of(self.offset?);
        let other = address_of((self.offset? + bytes / 2) % bytes);
        match self.kind {
            PlantKind::Stuck => Some(Defect::Stuck { word, bit: self.bit(), is_set: true }),
            PlantKind::Coupled => Some(Defect::Coupled { aggressor: other, victim: word, bit: self.bit() }),
            PlantKind::Aliased => Some(Defect::Aliased([word, other])),
            PlantKind::Flip => None,
        }
    }
}
