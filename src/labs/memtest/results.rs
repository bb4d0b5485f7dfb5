//! What a memory test has found so far, and the verdict on that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Pattern, Plant, WrongWord};
use crate::backend::health::Health;
use crate::labs::timing::{self, Testbed};
use crate::labs::{Status, Verdict};
use crate::memory::size;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    /// The simulator has neither a host nor a number.
    pub host: Option<String>,
    pub card_index: Option<u32>,
    /// How many cards CUDA saw on the host.
    pub host_cards: Option<u32>,
    /// Why the test of one card among all could not start.
    pub unavailable: Option<String>,
    /// False while it runs, and after a cancel.
    pub complete: bool,
    /// The memory that it set out to test.
    pub bytes: u64,
    /// Whole rounds.
    pub rounds: u32,
    /// In the round after those.
    pub position: Position,
    /// Different words that were wrong at least once.
    pub wrong_words: u64,
    /// Too many were wrong to tell all apart, so `wrong_words` is the least that there were.
    pub more_may_be_wrong: bool,
    /// The first that were found.
    pub words: Vec<WrongWord>,
    pub patterns: Vec<PatternTotals>,
    /// The size of a cell of the map.
    pub cell_bytes: u64,
    pub wrong_cells: BTreeSet<u32>,
    /// The error with which the card stopped working.
    pub driver_error: Option<String>,
    pub planted: Vec<Plant>,
    pub total_bytes: u64,
    pub free_bytes: u64,
    pub reserved_bytes: u64,
    pub reserved_for: Option<String>,
    /// By the host's clock. The simulator gives no times.
    pub seconds: Option<f64>,
    /// The longest that the card worked without a break. No launch took longer.
    pub longest_batch_seconds: Option<f64>,
    pub health: Health,
    pub machine: Testbed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// An index into [`super::SWEEPS`].
    pub sweep: usize,
    /// How far that sweep has come.
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PatternTotals {
    pub name: Pattern,
    /// How often all of the memory was written or read.
    pub passes: u64,
    pub bytes_moved: u64,
    /// By the card's clock.
    pub seconds: Option<f64>,
    pub wrong_reads: u64,
}

impl PatternTotals {
    pub fn gb_per_s(&self) -> Option<f64> {
        Some(timing::gb_per_s(self.bytes_moved, self.seconds?))
    }
}

impl Results {
    /// The bytes that have been written and read back at least once.
    pub fn bytes_tested(&self) -> u64 {
        match (self.rounds, self.position.sweep) {
            (0, 0) => 0,
            (0, 1) => self.position.bytes,
            _ => self.bytes,
        }
    }

    pub fn bytes_moved(&self) -> u64 {
        self.patterns.iter().map(|pattern| pattern.bytes_moved).fold(0, u64::saturating_add)
    }

    pub fn passes(&self) -> u64 {
        self.patterns.iter().map(|pattern| pattern.passes).fold(0, u64::saturating_add)
    }

    /// Bytes read plus bytes written, while the kernels ran.
    pub fn gb_per_s(&self) -> Option<f64> {
        let seconds = self.patterns.iter().filter_map(|pattern| pattern.seconds).reduce(|a, b| a + b)?;
        Some(timing::gb_per_s(self.bytes_moved(), seconds))
    }

    /// The simulator gives no times.
    pub fn is_simulated(&self) -> bool {
        self.bytes_moved() > 0 && self.gb_per_s().is_none()
    }

    pub fn status(&self) -> Status {
        self.verdict().status
    }

    pub fn verdict(&self) -> Verdict {
        let verdict =
            |status, title: String, evidence: String| Verdict::new("memtest", status, title, evidence);
        let tested = size::bytes(self.bytes);
        let during = self.health.ecc_errors_during.unwrap_or_default();
        let faulty = "Faulty or overclocked memory, or too much heat. Do not trust this card's results.";
        if let Some(reason) = &self.unavailable {
            verdict(Status::Fail, "The card could not be tested".into(), reason.clone())
        } else if self.wrong_words > 0 {
            let least = if self.more_may_be_wrong { "At least " } else { "" };
            let verb = if self.wrong_words == 1 { "is" } else { "are" };
            let title =
                format!("{least}{} of {tested} {verb} wrong", size::counted(self.wrong_words, "word"));
            let first = self.words.first().map(|word| {
                format!(
                    "The first is at offset {:#x}, in {}. {}",
                    word.offset,
                    word.bits_text(),
                    word.explanation()
                )
            });
            let cause = if self.planted.is_empty() { faulty } else { "The faults that were planted." };
            verdict(Status::Fail, title, first.unwrap_or_default()).because(cause)
        } else if let Some(error) = &self.driver_error {
            verdict(
                Status::Fail,
                "The card stopped during the memory test".into(),
                format!("The driver said: {error}."),
            )
            .because(
                "An error that ECC could not correct, or a card that lost power. The kernel log has its Xid.",
            )
        } else if during.uncorrected > 0 {
            let evidence = format!("ECC could not correct {}.", size::counted(during.uncorrected, "error"));
            verdict(Status::Fail, "The memory test met errors".into(), evidence).because(faulty)
        } else if during.corrected > 0 {
            let title =
                format!("ECC corrected {} during the memory test", size::counted(during.corrected, "error"));
            verdict(Status::Warn, title, format!("No word of {tested} came back wrong."))
                .because("A weak cell, if it happens again. Test for longer, with --duration.")
        } else if self.rounds == 0 {
            let evidence = "No word was wrong so far, but not every pattern has been tried.".to_owned();
            verdict(Status::Unknown, "The memory test did not finish a round".into(), evidence)
        } else {
            let evidence = format!(
                "{} passes in {} of own address, ones and zeros, and random words.",
                size::count(self.passes()),
                size::counted(self.rounds.into(), "round")
            );
            let title = format!("Every word of {tested} came back right{}", self.small_share());
            verdict(Status::Pass, title, evidence)
        }
    }

    /// Words for a test that left over a tenth of a real card out, so that its pass is not taken for the whole.
    fn small_share(&self) -> String {
        let percent = 100.0 * self.bytes as f64 / self.total_bytes.max(1) as f64;
        match percent {
            _ if self.is_simulated() || percent >= 90.0 => String::new(),
            ..1.0 => ", under 1 % of the card".to_owned(),
            _ => format!(", {percent:.0} % of the card"),
        }
    }
}
