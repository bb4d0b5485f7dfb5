//! A memory test in words, tables and JSON, with what it does not prove.

mod heading;
mod sheet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::labs::Status;
use crate::labs::memtest::{PatternTotals, Position, Results, SWEEPS, WrongWord};
use crate::memory::size;
use crate::report::{Heading, Playback, Report, Source, Viewpoint, text};

/// Playback takes so many steps through each sweep.
const STEPS_PER_SWEEP: u64 = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MemtestReport {
    pub results: Results,
    /// Every card's results, `results` among them, when all cards were asked for.
    pub all_cards: Vec<Results>,
    /// It is the test that comes with memloupe, and says nothing of the machine that shows it.
    pub example: bool,
    /// Only the window has a report of a test that still runs. Stored, it is one that was stopped.
    #[serde(skip)]
    pub is_running: bool,
    pub display: Display,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Display {
    /// Which of the wrong words is open, from 0.
    pub word: usize,
    pub viewpoint: Viewpoint,
    /// How far playback has come.
    pub step: Option<u64>,
}

/// `Card 1`.
pub fn card_name(card: &Results) -> String {
    format!("Card {}", card.card_index.unwrap_or(0))
}

/// The bundled test of a real card.
pub fn recording() -> (Source, MemtestReport) {
    let results: Results =
        serde_json::from_str(include_str!("../../../../assets/recordings/memtest.json")).unwrap_or_default();
    (Source::recording_of(&results.machine), MemtestReport { example: true, ..MemtestReport::of(results) })
}

impl MemtestReport {
    pub fn of(results: Results) -> Self {
        Self { results, ..Self::default() }
    }

    /// The picture is of the card with the worst verdict, or else of one whose test was cut short.
    pub fn of_all(all_cards: Vec<Results>) -> Self {
        let trouble = |card: &&Results| (card.status().max(Status::Pass), !card.complete);
        let results = all_cards.iter().rev().max_by_key(trouble).cloned().unwrap_or_default();
        Self { results, all_cards, ..Self::default() }
    }

    pub fn cards(&self) -> &[Results] {
        if self.all_cards.is_empty() { std::slice::from_ref(&self.results) } else { &self.all_cards }
    }

    pub fn open_word(&self) -> Option<&WrongWord> {
        self.results.words.get(self.display.word).or(self.results.words.first())
    }

    /// Where the picture is within a round, or `None` for a round that is finished.
    pub fn position(&self) -> Option<Position> {
        let results = &self.results;
        if let Some(step) = self.playback().and_then(|playback| playback.position) {
            let bytes = results.bytes / STEPS_PER_SWEEP * (step % STEPS_PER_SWEEP);
            return Some(Position { sweep: (step / STEPS_PER_SWEEP) as usize, bytes });
        }
        (self.is_running || results.rounds == 0).then_some(results.position)
    }

    /// What a pass leaves open, each with a title.
    pub fn limits(&self) -> Vec<(&'static str, String)> {
        let results = &self.results;
        let in_use = results.total_bytes.saturating_sub(results.free_bytes);
        let untested = size::bytes(results.total_bytes.saturating_sub(results.bytes));
        let rest = results.free_bytes.saturating_sub(results.bytes).saturating_sub(results.reserved_bytes);
        let reserve = results.reserved_for.as_ref().map(|whom| format!("left to {whom}")).unwrap_or_default();
        let parts = [(in_use, "in use"), (results.reserved_bytes, &reserve), (rest, "left free")];
        let parts = parts
            .iter()
            .filter(|part| part.0 > 0)
            .map(|(bytes, why)| format!("{} {why}", size::bytes(*bytes)));
        let ecc = match (results.health.ecc_enabled, results.health.ecc_errors_during) {
            (Some(false), _) => "It is off here, so a single flip would have shown.".to_owned(),
            (_, Some(during)) if during.corrected == 0 => "It counted none during the test.".to_owned(),
            (_, Some(during)) => {
                format!("It counted {} during the test.", size::count(during.corrected))
            }
            (_, None) => "No count of them could be read here.".to_owned(),
        };
        vec![
            ("The rest of the card", format!("{untested} was not tested: {}.", parts.collect::<Vec<_>>().join(", "))),
            ("Single flips", format!("ECC hides single flipped bits: it corrects them before a kernel sees them. {ecc}")),
            (
                "Rare faults",
                "A fault that needs heat, hours or other data may not show. Nor may a cell that fades, since each word \
                 is read soon after it is written."
                    .to_owned(),
            ),
        ]
    }
}

impl Report for MemtestReport {
    fn heading(&self) -> Heading {
        self.headline()
    }

    fn text(&self) -> String {
        self.sheet().text()
    }

    fn json(&self) -> Value {
        let results = &self.results;
        let summary = json!({
            "status": results.status(),
            "headline": self.heading().title,
            "example": self.example,
            "bytes_tested": results.bytes_tested(),
            "bytes_moved": results.bytes_moved(),
            "passes": results.passes(),
            "gb_per_s": results.gb_per_s(),
        });
        let mut document = super::joined(summary, json!(results));
        for (index, pattern) in results.patterns.iter().enumerate() {
            document["patterns"][index]["gb_per_s"] = json!(pattern.gb_per_s());
        }
        for (index, word) in results.words.iter().enumerate() {
            document["words"][index]["bits"] = json!(word.differing_bits());
            document["words"][index]["repeats"] = json!(word.repeats());
        }
        if !self.all_cards.is_empty() {
            document["cards"] = self.all_cards.iter().map(|card| Self::of(card.clone()).json()).collect();
        }
        document
    }

    fn csv(&self) -> Option<String> {
        const COLUMNS: &str = "name,passes,bytes_moved,seconds,gb_per_s,wrong_reads,card";
        let mut rows = vec![COLUMNS.split(',').map(String::from).collect()];
        for card in self.cards() {
            let row = |it: &PatternTotals| {
                json!([
                    it.name,
                    it.passes,
                    it.bytes_moved,
                    it.seconds,
                    it.gb_per_s(),
                    it.wrong_reads,
                    card.card_index
                ])
            };
            rows.extend(card.patterns.iter().map(|pattern| text::cells(&row(pattern))));
        }
        Some(text::csv(&rows))
    }

    fn failed(&self) -> bool {
        self.cards().iter().any(|card| card.status() == Status::Fail)
    }

    /// A round without a wrong word is known at every moment.
    fn playback(&self) -> Option<Playback> {
        let steps = SWEEPS.len() as u64 * STEPS_PER_SWEEP;
        let is_known = self.results.rounds > 0 && self.results.wrong_words == 0 && !self.is_running;
        let position = self.display.step.filter(|&step| step < steps);
        is_known.then_some(Playback { unit: "step", steps, position, is_ordered: true })
    }

    fn seek(&mut self, step: Option<u64>) {
        self.display.step = step;
    }
}
