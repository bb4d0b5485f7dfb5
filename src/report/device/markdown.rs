//! A report as Markdown, to paste into a bug report. It leaves out the host's name and the card's own numbers.

use super::document::{self, METHOD};
use super::sheet::{Sheet, Table};
use super::{DeviceReport, check_heading, deep_sheets};
use crate::report::{Source, text};

/// `files::Kind` knows such a report by its having only the cards' headings and tables.
pub fn markdown(report: &DeviceReport, source: &Source) -> String {
    let mut blocks = Vec::new();
    if report.cards().len() > 1 {
        blocks.push(table(&document::overview(report.cards())));
    }
    for card in report.cards() {
        let name = document::card_name(card);
        blocks.push(heading(&format!("{name}. {}", check_heading(card).title)));
        blocks.extend(
            [document::verdicts(card), document::figures(card), document::facts(card)].iter().map(table),
        );
        blocks.extend(deep_sheets(card).iter().map(|sheet| section(&format!("{name}. "), sheet)));
    }
    blocks.push(format!("{}\n{}\n", escaped(METHOD), made_by(source)));
    blocks.join("\n\n")
}

pub fn sheet_markdown(sheet: &Sheet, source: &Source) -> String {
    format!("{}\n\n{}\n", section("", sheet), made_by(source))
}

fn made_by(source: &Source) -> String {
    escaped(&format!("memloupe {} · {source}", env!("CARGO_PKG_VERSION")))
}

fn heading(words: &str) -> String {
    format!("### {}", escaped(words))
}

fn section(lead: &str, sheet: &Sheet) -> String {
    let notes = std::iter::once(&sheet.heading.detail).chain(&sheet.remarks).map(|note| vec![note.clone()]);
    let notes = Table { title: "Notes", columns: vec!["Notes"], numeric: Vec::new(), rows: notes.collect() };
    let mut blocks = vec![heading(&format!("{lead}{}", sheet.heading.title))];
    blocks.extend(sheet.filled_tables().chain([&notes]).map(table));
    blocks.join("\n\n")
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = (0..table.columns.len())
        .map(|column| if table.numeric.contains(&column) { "--:" } else { "---" }.into());
    let head = [table.columns.iter().map(|name| escaped(name)).collect(), rule.collect()];
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escaped(cell)).collect());
    head.into_iter().chain(rows).map(line).collect::<Vec<_>>().join("\n")
}

/// The light crates that write Markdown rewrite what was parsed, and do not make any given text safe.
///
/// An underscore between two letters or digits means nothing, so the figures' names stay searchable.
fn escaped(words: &str) -> String {
    let letters: Vec<_> = text::one_line(words).chars().collect();
    let is_word = |index: usize| letters.get(index).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        match letter {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if is_word(index.wrapping_sub(1)) && is_word(index + 1) => escaped.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => {
                escaped.extend(['\\', letter]);
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}
