//! A memory test in words, tables and JSON, with what it does not prove.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::sheet::{Sheet, Table};
use crate::labs::memtest::{PatternTotals, Position, Results, SWEEPS, WrongWord};
use crate::labs::{Status, health};
use crate::memory::{MemoryKind, size};
use crate::report::{Heading, Playback, Report, Source, Tone, Viewpoint, text};

/// Playback takes so many steps through each sweep.
const STEPS_PER_SWEEP: u64 = 6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MemtestReport {
    pub results: Results,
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

/// The bundled test of a real card.
pub fn recording() -> (Source, MemtestReport) {
    let results: Results =
        serde_json::from_str(include_str!("../../../assets/recordings/memtest.json")).unwrap_or_default();
    (Source::recording_of(&results.machine), MemtestReport { example: true, ..MemtestReport::of(results) })
}

impl MemtestReport {
    pub fn of(results: Results) -> Self {
        Self { results, ..Self::default() }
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

    fn progress_heading(&self) -> Heading {
        let Results { rounds, position, bytes, .. } = self.results;
        let pattern = SWEEPS.get(position.sweep).map_or("", |sweep| sweep.pattern.label());
        Heading::new(
            format!("Testing {}: no wrong word so far", size::bytes(bytes)),
            format!(
                "Round {}, sweep {} of {}. {pattern}.",
                u64::from(rounds) + 1,
                position.sweep + 1,
                SWEEPS.len()
            ),
        )
    }

    fn verdict_heading(&self) -> Heading {
        let results = &self.results;
        let verdict = results.verdict();
        let planted: Vec<_> = results.planted.iter().map(|plant| plant.kind.label().to_lowercase()).collect();
        let mut sentences = Vec::new();
        if !results.complete && !self.is_running {
            sentences.push("It was stopped early.".to_owned());
        }
        sentences.push(verdict.evidence);
        if planted.is_empty() {
            sentences.extend(verdict.cause.map(|cause| format!("Likely cause: {cause}")));
        } else {
            sentences.push(format!("Planted: {}.", planted.join(", ")));
        }
        let slowed =
            health::slowdown_verdicts(&results.health).into_iter().filter(|it| it.status >= Status::Warn);
        sentences.extend(slowed.map(|verdict| format!("{}.", verdict.title)));
        let title = match verdict.status {
            _ if self.example => format!("An example from another machine. {}", verdict.title),
            Status::Fail if !planted.is_empty() => format!("Planted, and found. {}", verdict.title),
            Status::Fail => format!("Failed. {}", verdict.title),
            Status::Warn => format!("Warning. {}", verdict.title),
            Status::Pass | Status::Unknown => verdict.title,
        };
        Heading::new(title, sentences.join(" "))
    }

    fn with_stats(&self, heading: Heading) -> Heading {
        let results = &self.results;
        let mut heading = heading
            .stat("Tested", size::bytes(results.bytes_tested()), Tone::Memory(MemoryKind::Device))
            .stat("Read and written", size::bytes(results.bytes_moved()), Tone::Plain);
        if let Some(gb_per_s) = results.gb_per_s() {
            let speed = format!("{} GB/s", size::three_digits(gb_per_s));
            let label = match results.machine.memory_ceiling_gb_per_s {
                Some(rated) => {
                    format!("Speed ({:.0} % of {})", 100.0 * gb_per_s / rated, size::three_digits(rated))
                }
                None => "Speed".to_owned(),
            };
            heading = heading.stat(label, speed, Tone::Plain);
        }
        match results.seconds {
            Some(seconds) => heading.stat("Time", duration(seconds), Tone::Plain),
            None => heading.stat("Wrong words", size::count(results.wrong_words), Tone::Plain),
        }
    }

    pub fn sheet(&self) -> Sheet {
        let results = &self.results;
        let word_row = |word: &WrongWord| {
            let [expected, found] = [word.expected, word.found].map(String::from);
            vec![format!("{:#x}", word.offset), expected, found, word.bits_text(), word.explanation()]
        };
        let words = Table {
            title: "Wrong words",
            columns: vec!["Offset", "Written", "Read", "Differs in", "Does it repeat?"],
            numeric: vec![0],
            rows: results.words.iter().map(word_row).collect(),
        };
        let pattern_row = |it: &PatternTotals| {
            vec![
                it.name.label().to_owned(),
                size::count(it.passes),
                size::bytes(it.bytes_moved),
                it.gb_per_s().map(size::three_digits).unwrap_or_default(),
                size::count(it.wrong_reads),
                it.name.finds().to_owned(),
            ]
        };
        let patterns = Table {
            title: "Patterns",
            columns: vec!["Pattern", "Passes", "Moved", "GB/s", "Wrong reads", "Finds"],
            numeric: vec![1, 2, 3, 4],
            rows: results.patterns.iter().map(pattern_row).collect(),
        };
        let mut remarks = Vec::new();
        if results.wrong_words > results.words.len() as u64 {
            remarks.push(format!("Only the first {} wrong words are listed.", results.words.len()));
        }
        if results.status() != Status::Fail {
            remarks.push("A pass does not prove that the card is sound.".to_owned());
            remarks.extend(self.limits().into_iter().map(|(_, sentences)| sentences));
        }
        Sheet { subject: "Memory test", heading: self.heading(), tables: vec![words, patterns], remarks }
    }
}

/// `612 ms`, `42.0 s`, `10 min 3 s`.
fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..100 => size::seconds(seconds),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}

impl Report for MemtestReport {
    fn heading(&self) -> Heading {
        if self.results.bytes == 0 {
            let detail = "The test writes patterns to all of the card's free memory, and reads them back.";
            Heading::new("Does every byte hold what is written to it?", detail)
        } else if self.open_word().is_some() {
            // The picture of a wrong word needs the room.
            self.verdict_heading()
        } else {
            self.with_stats(if self.is_running { self.progress_heading() } else { self.verdict_heading() })
        }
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
        document
    }

    fn csv(&self) -> Option<String> {
        let mut rows = vec![
            ["name", "passes", "bytes_moved", "seconds", "gb_per_s", "wrong_reads"].map(String::from).into(),
        ];
        let row = |it: &PatternTotals| {
            json!([it.name, it.passes, it.bytes_moved, it.seconds, it.gb_per_s(), it.wrong_reads])
        };
        rows.extend(self.results.patterns.iter().map(|pattern| text::cells(&row(pattern))));
        Some(text::csv(&rows))
    }

    fn failed(&self) -> bool {
        self.results.status() == Status::Fail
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
