//! The headline of a memory test: how far it has come, or its verdict.

use super::{MemtestReport, card_name};
use crate::labs::memtest::{Results, SWEEPS};
use crate::labs::{Status, health};
use crate::memory::{MemoryKind, size};
use crate::report::device::example_title;
use crate::report::device::sheet::duration;
use crate::report::{Heading, Tone};

impl MemtestReport {
    pub(super) fn headline(&self) -> Heading {
        let results = &self.results;
        if results.bytes == 0 && self.all_cards.is_empty() {
            let detail = "The test writes patterns to all of the card's free memory, and reads them back.";
            Heading::new("Does every byte hold what is written to it?", detail)
        } else if results.bytes == 0 || self.open_word().is_some() {
            // The picture of a wrong word needs the room.
            self.verdict_heading()
        } else {
            self.with_stats(if self.is_running { self.progress_heading() } else { self.verdict_heading() })
        }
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
        if let Some(cards @ 2..) = results.host_cards.filter(|_| self.all_cards.is_empty()) {
            sentences
                .push(format!("Only one of this host's {cards} cards was tested; --all tests every card."));
        }
        let slowed =
            health::slowdown_verdicts(&results.health).into_iter().filter(|it| it.status >= Status::Warn);
        sentences.extend(slowed.map(|verdict| format!("{}.", verdict.title)));
        let title = match verdict.status {
            _ if self.example => example_title(&verdict.title),
            _ if self.cards().len() > 1 => {
                format!("{}. {}: {}", tally(self.cards()), card_name(results), verdict.title)
            }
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
}

/// `1 of 8 cards failed`.
fn tally(cards: &[Results]) -> String {
    let outcomes =
        [(Status::Fail, "failed"), (Status::Warn, "warned"), (Status::Unknown, "did not finish a round")];
    let worst = outcomes.into_iter().find_map(|(status, outcome)| {
        let count = cards.iter().filter(|card| card.status() == status).count();
        (count > 0).then(|| format!("{count} of {} cards {outcome}", cards.len()))
    });
    worst.unwrap_or_else(|| format!("All {} cards passed", cards.len()))
}
