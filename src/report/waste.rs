//! Pitch and waste against width.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CudaLines, Heading, Report, Tone, text};
use crate::labs::waste::{MAX_WIDTH, Pitches};
use crate::memory::MemoryKind;
use crate::memory::size::{count, counted};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WasteReport {
    pub pitches: Pitches,
    /// The width that the headline is about.
    pub marked_width: u64,
}

/// One width, and what the driver made of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Row {
    pub width: u64,
    pub row_bytes: u64,
    pub pitch_bytes: u64,
    pub padding_bytes: u64,
    /// The padding's share of the pitch.
    pub waste_percent: f64,
}

impl WasteReport {
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        (1..=MAX_WIDTH).zip(&self.pitches.bytes).map(|(width, &pitch_bytes)| {
            let row_bytes = width * self.pitches.sweep.element.bytes();
            let padding_bytes = pitch_bytes.saturating_sub(row_bytes);
            let waste_percent = 100.0 * padding_bytes as f64 / pitch_bytes.max(1) as f64;
            Row { width, row_bytes, pitch_bytes, padding_bytes, waste_percent }
        })
    }

    /// The narrowest and the widest row of each run that shares a pitch.
    pub fn steps(&self) -> Vec<[Row; 2]> {
        let rows: Vec<_> = self.rows().collect();
        rows.chunk_by(|a, b| a.pitch_bytes == b.pitch_bytes)
            .map(|step| [step[0], step[step.len() - 1]])
            .collect()
    }

    /// The marked width's row, or the nearest that was asked about.
    pub fn marked(&self) -> Option<Row> {
        self.rows().take_while(|row| row.width <= self.marked_width.max(1)).last()
    }

    /// The largest size that divides every pitch.
    fn step_bytes(&self) -> u64 {
        self.rows().fold(0, |mut step, Row { pitch_bytes: mut rest, .. }| {
            while rest > 0 {
                (step, rest) = (rest, step % rest);
            }
            step
        })
    }
}

impl Report for WasteReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        CudaLines::excerpt(self.pitches.sweep.excerpt(), None)
    }

    fn heading(&self) -> Heading {
        let Some(row) = self.marked() else { return Heading::new("No width was asked about", "") };
        let element = self.pitches.sweep.element;
        let pitch = format!("{} B", count(row.pitch_bytes));
        let waste = match row.padding_bytes {
            0 => "nothing".to_owned(),
            _ => format!("{:.1} %", row.waste_percent),
        };
        let title =
            format!("A row of {} {element} gets a pitch of {pitch} and wastes {waste}", count(row.width));
        let detail = format!(
            "The driver was asked for {}, and every pitch is a multiple of {} B. Waste peaks just past each step.",
            counted(self.rows().count() as u64, "width"),
            count(self.step_bytes())
        );
        let unpadded = self.rows().find(|other| other.width >= row.width && other.padding_bytes == 0);
        Heading::new(title, detail)
            .stat("Row", format!("{} B", count(row.row_bytes)), Tone::Plain)
            .stat("Pitch from the driver", pitch, Tone::Memory(MemoryKind::Device))
            .stat("Padding in each row", format!("{} B", count(row.padding_bytes)), Tone::Plain)
            .stat(
                "Next width with no waste",
                unpadded.map_or("off the chart".to_owned(), |row| count(row.width)),
                Tone::Plain,
            )
    }

    fn text(&self) -> String {
        let steps = self.steps().into_iter().map(|[first, last]| {
            let [worst, best] = [first, last].map(|row| format!("{:.1} %", row.waste_percent));
            vec![count(first.width), count(last.width), count(first.pitch_bytes), worst, best]
        });
        let titles =
            ["From width", "To width", "Pitch (B)", "Most waste", "Least waste"].map(String::from).to_vec();
        let table: Vec<_> = [titles].into_iter().chain(steps).collect();
        format!("{}\n{}", text::heading(&self.heading()), text::table(&table, &[0, 1, 2, 3, 4]))
    }

    fn json(&self) -> Value {
        json!({
            "headline": self.heading().title,
            "type": self.pitches.sweep.element,
            "pitch_step_bytes": self.step_bytes(),
            "marked": self.marked(),
            "widths": self.rows().collect::<Vec<_>>(),
        })
    }

    fn csv(&self) -> Option<String> {
        let mut table = csv::Writer::from_writer(Vec::new());
        self.rows().try_for_each(|row| table.serialize(row)).ok()?;
        String::from_utf8(table.into_inner().ok()?).ok()
    }
}
