//! A memory test as tables.

use super::{MemtestReport, card_name};
use crate::labs::memtest::{PatternTotals, Results, WrongWord};
use crate::memory::size;
use crate::report::Report;
use crate::report::device::sheet::{Sheet, Table};

impl MemtestReport {
    pub fn sheet(&self) -> Sheet {
        let mut tables = vec![self.of_each_card(wrong_words), self.of_each_card(patterns)];
        if self.cards().len() > 1 {
            tables.insert(0, self.of_each_card(overview));
        }
        let mut remarks = Vec::new();
        if let Some(card) = self.cards().iter().find(|card| card.wrong_words > card.words.len() as u64) {
            remarks.push(format!("Only the first {} wrong words of a card are listed.", card.words.len()));
        }
        if !self.failed() {
            remarks.push("A pass does not prove that the card is sound.".to_owned());
            remarks.extend(self.limits().into_iter().map(|(_, sentences)| sentences));
        }
        Sheet { subject: "Memory test", heading: self.heading(), tables, remarks }
    }

    /// One table with the rows of all cards. Among several, each row starts with its card.
    fn of_each_card(&self, table: fn(&Results) -> Table) -> Table {
        let mut joined = table(&self.results);
        if self.cards().len() > 1 {
            let named_rows = |card: &Results| -> Vec<_> {
                table(card).rows.into_iter().map(|row| [vec![card_name(card)], row].concat()).collect()
            };
            joined.rows = self.cards().iter().flat_map(named_rows).collect();
            joined.columns.insert(0, "Card");
            joined.numeric = joined.numeric.iter().map(|column| column + 1).collect();
        }
        joined
    }
}

fn overview(card: &Results) -> Table {
    let verdict = card.verdict();
    let row = vec![
        verdict.status.name().to_uppercase(),
        card.machine.card.clone(),
        size::count(card.rounds.into()),
        card.gb_per_s().map(size::three_digits).unwrap_or_default(),
        card.unavailable.clone().unwrap_or(verdict.title),
    ];
    Table {
        title: "All cards",
        columns: vec!["Status", "Model", "Rounds", "GB/s", "Finding"],
        numeric: vec![2, 3],
        rows: vec![row],
    }
}

fn wrong_words(card: &Results) -> Table {
    let row = |word: &WrongWord| {
        let [expected, found] = [word.expected, word.found].map(String::from);
        vec![format!("{:#x}", word.offset), expected, found, word.bits_text(), word.explanation()]
    };
    Table {
        title: "Wrong words",
        columns: vec!["Offset", "Written", "Read", "Differs in", "Does it repeat?"],
        numeric: vec![0],
        rows: card.words.iter().map(row).collect(),
    }
}

fn patterns(card: &Results) -> Table {
    let row = |it: &PatternTotals| {
        vec![
            it.name.label().to_owned(),
            size::count(it.passes),
            size::bytes(it.bytes_moved),
            it.gb_per_s().map(size::three_digits).unwrap_or_default(),
            size::count(it.wrong_reads),
            it.name.finds().to_owned(),
        ]
    };
    Table {
        title: "Patterns",
        columns: vec!["Pattern", "Passes", "Moved", "GB/s", "Wrong reads", "Finds"],
        numeric: vec![1, 2, 3, 4],
        rows: card.patterns.iter().map(row).collect(),
    }
}
