//! Titled tables, which the terminal, Markdown and HTML each write in their own way.

use crate::memory::size;
use crate::report::{Heading, text};

pub struct Table {
    pub title: &'static str,
    pub columns: Vec<&'static str>,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn text(&self) -> String {
        let header = self.columns.iter().copied().map(String::from).collect();
        text::table(&[vec![header], self.rows.clone()].concat(), &self.numeric)
    }
}

/// A whole result in words and tables.
pub struct Sheet {
    /// What kind of result it is, as in "Memory test".
    pub subject: &'static str,
    pub heading: Heading,
    pub tables: Vec<Table>,
    /// Sentences that follow the tables.
    pub remarks: Vec<String>,
}

impl Sheet {
    /// The tables that have something in them.
    pub fn filled_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }

    pub fn text(&self) -> String {
        let mut sections = vec![text::heading(&self.heading)];
        sections.extend(self.filled_tables().map(Table::text));
        sections.push(self.remarks.iter().map(|remark| text::one_line(remark) + "\n").collect());
        sections.join("\n")
    }
}

/// `612 ms`, `42.0 s`, `10 min 3 s`.
pub fn duration(seconds: f64) -> String {
    match seconds as u64 {
        ..100 => size::seconds(seconds),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}
