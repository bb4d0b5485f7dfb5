//! A check of one or more cards, the hierarchy and the memory test, in words, tables, JSON, Markdown and HTML.

mod capabilities;
mod document;
pub mod hierarchy;
mod html;
mod markdown;
pub mod memtest;
pub mod sheet;

pub use capabilities::{Capability, capabilities};
pub use hierarchy::HierarchyReport;
pub use html::{html, sheet_html};
pub use markdown::{markdown, sheet_markdown};
pub use memtest::MemtestReport;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::sheet::Sheet;
use super::{Content, Heading, Report, Source, Tone, text};
use crate::backend::Attribute;
use crate::labs::check::{Checkup, FigureKind, Status, Thresholds};
use crate::memory::size;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceReport {
    pub card: Checkup,
    /// Every card of the machine, `card` among them, when all were asked for.
    pub all_cards: Vec<Checkup>,
    pub display: Display,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Display {
    pub page: Page,
    /// Words that an attribute's name must all contain.
    pub search: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Page {
    #[default]
    Check,
    Capabilities,
    Attributes,
}

/// The bundled figures of a real card, judged as if they had just been measured.
pub fn recording() -> (Source, Checkup) {
    let mut card: Checkup =
        serde_json::from_str(include_str!("../../../assets/recordings/check.json")).unwrap_or_default();
    card.example = true;
    card.judge(&Thresholds::default());
    (Source::recording_of(&card.machine), card)
}

/// The hierarchy and the memory test of a deep check, as results of their own.
pub fn deep_parts(card: &Checkup) -> Vec<Content> {
    let hierarchy = card
        .hierarchy
        .clone()
        .map(|results| HierarchyReport { example: card.example, ..HierarchyReport::of(results) }.into());
    let memtest = card
        .memtest
        .clone()
        .map(|results| MemtestReport { example: card.example, ..MemtestReport::of(results) });
    hierarchy.into_iter().chain(memtest.map(Content::from)).collect()
}

fn deep_sheets(card: &Checkup) -> Vec<Sheet> {
    deep_parts(card).iter().filter_map(sheet_of).collect()
}

/// The tables of a hierarchy, a memory test or a comparison.
pub fn sheet_of(content: &Content) -> Option<Sheet> {
    match content {
        Content::Hierarchy(report) => Some(report.sheet()),
        Content::Memtest(report) => Some(report.sheet()),
        Content::Compare(report) => Some(report.sheet()),
        _ => None,
    }
}

/// The fields of one JSON object, and after them those of another.
fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(fields)) = (first.as_object_mut(), second) {
        first.extend(fields);
    }
    first
}

pub fn tone(status: Status) -> Tone {
    match status {
        Status::Unknown => Tone::Plain,
        Status::Pass => Tone::Good,
        Status::Warn => Tone::Warning,
        Status::Fail => Tone::Mistake,
    }
}

impl DeviceReport {
    pub fn of(card: Checkup) -> Self {
        Self { card, ..Self::default() }
    }

    /// The picture is of the card with the worst verdict.
    pub fn of_all(all_cards: Vec<Checkup>) -> Self {
        let worst = all_cards.iter().rev().max_by_key(|card| card.status()).cloned();
        Self { card: worst.unwrap_or_default(), all_cards, display: Display::default() }
    }

    pub fn cards(&self) -> &[Checkup] {
        if self.all_cards.is_empty() { std::slice::from_ref(&self.card) } else { &self.all_cards }
    }

    pub fn found_attributes(&self) -> Vec<&Attribute> {
        let search = self.display.search.to_uppercase().replace("CU_DEVICE_ATTRIBUTE_", "").replace('_', " ");
        let is_found =
            |attribute: &&Attribute| search.split_whitespace().all(|word| attribute.name.contains(word));
        self.card.attributes.iter().filter(is_found).collect()
    }

    fn attributes_heading(&self) -> Heading {
        let found = self.found_attributes().len();
        let all = self.card.attributes.len();
        let title = match self.display.search.trim() {
            "" => {
                let driver = if self.card.example { "The example card's driver" } else { "The driver" };
                format!("{driver} reports {}", size::counted(all as u64, "attribute"))
            }
            search => format!(
                "{found} of {all} attributes {} “{search}”",
                if found == 1 { "matches" } else { "match" }
            ),
        };
        Heading::new(
            title,
            "What cuDeviceGetAttribute answers, named without the prefix CU_DEVICE_ATTRIBUTE_.",
        )
    }
}

fn check_heading(card: &Checkup) -> Heading {
    let speeds = card.figure(FigureKind::Upload).zip(card.figure(FigureKind::Download)).map(|(up, down)| {
        let link = card.machine.link.under_load.map(|link| format!(" over {link}")).unwrap_or_default();
        format!("{} to the GPU and {} back{link}", up.text(), down.text())
    });
    let problems: Vec<_> = card.verdicts.iter().filter(|verdict| verdict.status >= Status::Warn).collect();
    let heading = match (problems.first(), speeds) {
        (Some(worst), _) => {
            let word = if worst.status == Status::Fail { "Failed" } else { "Warning" };
            let more =
                if problems.len() > 1 { format!(", and {} more", problems.len() - 1) } else { String::new() };
            let detail = format!("{} {}", worst.evidence, worst.cause.as_deref().unwrap_or_default());
            Heading::new(format!("{word}. {}{more}", worst.title), detail.trim_end())
        }
        (None, Some(speeds)) => Heading::new(format!("Healthy: {speeds}"), healthy_detail(card)),
        (None, None) => {
            Heading::new("Is this card as fast as it should be?", "Nothing has been measured yet.")
        }
    };
    let heading = if card.example { as_example(card, heading) } else { heading };
    let shown = [FigureKind::Upload, FigureKind::Download, FigureKind::KernelDeviceCopy, FigureKind::Latency];
    shown.into_iter().fold(heading, |heading, kind| match card.figure(kind) {
        Some(figure) => heading.stat(kind.label(), figure.text(), Tone::Memory(kind.memory())),
        None => heading,
    })
}

/// A bare finding in the title would be taken for that of the reader's own machine.
fn example_title(finding: &str) -> String {
    format!("An example from another machine. {finding}")
}

fn as_example(card: &Checkup, verdict: Heading) -> Heading {
    if card.status() >= Status::Warn {
        return Heading { title: example_title(&verdict.title), ..verdict };
    }
    Heading::new(
        "This machine was not checked. Here is an example from another machine",
        format!("A recorded check of one {}. {}.", card.machine.card, verdict.title),
    )
}

fn healthy_detail(card: &Checkup) -> String {
    let with = |status| card.verdicts.iter().filter(move |verdict| verdict.status == status);
    let passed = format!("{} pass.", size::counted(with(Status::Pass).count() as u64, "check"));
    let share = |kind| card.figure(kind)?.share_percent();
    let shares = share(FigureKind::Upload).zip(share(FigureKind::KernelDeviceCopy)).map(|(link, memory)| {
        format!("Uploads reach {link:.0} % of the link, and a copy kernel {memory:.0} % of device memory.")
    });
    let unknown = with(Status::Unknown).map(|verdict| format!("{}.", verdict.title));
    let sentences = std::iter::once(passed).chain(shares).chain(unknown).chain(card.notes.iter().cloned());
    sentences.collect::<Vec<_>>().join(" ")
}

fn card_json(card: &Checkup) -> Value {
    let summary = json!({ "status": card.status(), "headline": check_heading(card).title });
    let mut document = joined(summary, json!(card));
    for part in deep_parts(card) {
        let key = if matches!(part, Content::Hierarchy(_)) { "hierarchy" } else { "memtest" };
        document[key] = part.report().json();
    }
    for (index, figure) in card.figures.iter().enumerate() {
        document["figures"][index]["share_percent"] = json!(figure.share_percent());
    }
    document
}

impl Report for DeviceReport {
    fn heading(&self) -> Heading {
        match self.display.page {
            Page::Check => check_heading(&self.card),
            Page::Capabilities => capabilities::heading(&self.card),
            Page::Attributes => self.attributes_heading(),
        }
    }

    fn text(&self) -> String {
        if self.display.page == Page::Attributes {
            let row = |attribute: &&Attribute| vec![attribute.name.clone(), attribute.value.to_string()];
            let rows: Vec<_> = self.found_attributes().iter().map(row).collect();
            return format!("{}\n{}", text::heading(&self.attributes_heading()), text::table(&rows, &[1]));
        }
        document::text(self)
    }

    fn json(&self) -> Value {
        let mut document = card_json(&self.card);
        if !self.all_cards.is_empty() {
            document["cards"] = self.all_cards.iter().map(card_json).collect();
        }
        document
    }

    fn csv(&self) -> Option<String> {
        const COLUMNS: &str =
            "card,device,id,value,unit,ceiling,share_percent,spread_percent,samples,noisy,wrong_bytes";
        let mut rows = vec![COLUMNS.split(',').map(String::from).collect()];
        for card in self.cards() {
            rows.extend(card.figures.iter().map(|it| {
                text::cells(&json!([
                    card.device.index,
                    card.machine.card,
                    it.id,
                    it.value,
                    it.unit,
                    it.ceiling,
                    it.share_percent(),
                    it.spread_percent,
                    it.samples,
                    it.noisy,
                    it.wrong_bytes,
                ]))
            }));
        }
        Some(text::csv(&rows))
    }

    fn failed(&self) -> bool {
        self.cards().iter().any(|card| card.status() == Status::Fail)
    }
}
