//! Checks of many machines as one table, with the outliers named.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::device::sheet::{Sheet, Table};
use super::{Heading, Report, Tone, text};
use crate::labs::check::{FigureKind, Member};
use crate::labs::timing::quantile;
use crate::memory::size;

/// How many outliers a picture's heading names.
const MOST_NAMED: usize = 3;
const KEY: &str = "In GB/s (10^9 B), and ns for latency. ! marks a figure that stands out.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareReport {
    pub members: Vec<Member>,
    pub tolerance_percent: f64,
    /// An outlier fails the command.
    pub strict: bool,
    /// Sentences about hosts that gave no report, or one that cannot be used.
    pub notes: Vec<String>,
}

impl CompareReport {
    pub fn outliers(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.reasons.is_empty())
    }

    /// The outliers, with those whose own check went worst first.
    fn worst_outliers(&self) -> Vec<&Member> {
        let mut outliers: Vec<_> = self.outliers().collect();
        outliers.sort_by_key(|member| std::cmp::Reverse(member.status));
        outliers
    }

    /// The known figures that some report has.
    pub fn kinds(&self) -> Vec<FigureKind> {
        let is_there =
            |kind: &FigureKind| self.members.iter().any(|member| member.figure(kind.id()).is_some());
        FigureKind::ALL.into_iter().filter(is_there).collect()
    }

    /// The models of card, each once.
    pub fn devices(&self) -> std::collections::BTreeSet<&str> {
        self.members.iter().map(|member| member.device.as_str()).collect()
    }

    fn median(&self, kind: FigureKind) -> f64 {
        let values: Vec<_> =
            self.members.iter().filter_map(|member| Some(member.figure(kind.id())?.value)).collect();
        quantile(&values, 0.5)
    }

    /// What makes an outlier, in a sentence.
    fn rule(&self) -> String {
        let peers = if self.devices().len() > 1 {
            "cards of its model, or of all if it is the only one"
        } else {
            "all"
        };
        format!(
            "An outlier failed its check, is fitted differently, or lies over {} % from the median of {peers}.",
            self.tolerance_percent
        )
    }

    fn table(&self) -> String {
        let (kinds, is_mixed) = (self.kinds(), self.devices().len() > 1);
        let row = |start: [&str; 3], device: &str, cell: &dyn Fn(FigureKind) -> String| -> Vec<String> {
            let start = start.into_iter().map(String::from);
            start
                .chain(kinds.iter().map(|&kind| cell(kind)))
                .chain(is_mixed.then(|| device.to_owned()))
                .collect()
        };
        let mut rows = vec![
            row(["", "", ""], "", &|kind| format!("{} ", kind.column_title()[0])),
            row(["Report", "Check", "Link"], "Card", &|kind| format!("{} ", kind.column_title()[1])),
        ];
        for member in &self.members {
            let link =
                member.link.map(|link| format!("{}.0 ×{}", link.generation, link.width)).unwrap_or_default();
            rows.push(row([&member.name, member.status.name(), &link], &member.device, &|kind| {
                let Some(figure) = member.figure(kind.id()) else { return String::new() };
                format!("{}{}", size::three_digits(figure.value), if figure.outlier { "!" } else { " " })
            }));
        }
        rows.push(row(["Median", "", ""], "", &|kind| format!("{} ", size::three_digits(self.median(kind)))));
        text::table(&rows, &(3..3 + kinds.len()).collect::<Vec<_>>())
    }

    fn outlier_rows(&self) -> Vec<Vec<String>> {
        let reasons = self
            .worst_outliers()
            .into_iter()
            .flat_map(|member| member.reasons.iter().map(|why| [&member.name, why]));
        reasons.map(|row| row.map(String::clone).into()).collect()
    }

    pub fn sheet(&self) -> Sheet {
        let kinds = self.kinds();
        let equipment = |member: &Member| {
            let cells = [
                Some(member.name.clone()),
                Some(member.status.name().to_uppercase()),
                Some(member.device.clone()),
                member.host_cards.map(|count| count.to_string()),
                member.driver_version.clone(),
                member.total_bytes.map(size::bytes),
                member.ecc_enabled.map(|is_on| if is_on { "on" } else { "off" }.to_owned()),
                member.link.map(|link| link.to_string()),
            ];
            cells.map(Option::unwrap_or_default).into()
        };
        let figures = |member: &Member| {
            let cells = kinds.iter().map(|kind| match member.figure(kind.id()) {
                Some(it) => format!("{}{}", size::three_digits(it.value), if it.outlier { "!" } else { "" }),
                None => String::new(),
            });
            std::iter::once(member.name.clone()).chain(cells).collect()
        };
        let tables = vec![
            Table {
                title: "Outliers",
                columns: vec!["Report", "Why"],
                numeric: Vec::new(),
                rows: self.outlier_rows(),
            },
            Table {
                title: "Missing",
                columns: vec!["Note"],
                numeric: Vec::new(),
                rows: self.notes.iter().map(|note| vec![note.clone()]).collect(),
            },
            Table {
                title: "Machines",
                columns: vec!["Report", "Check", "Card", "Cards", "Driver", "Memory", "ECC", "Link"],
                numeric: vec![3, 5],
                rows: self.members.iter().map(equipment).collect(),
            },
            Table {
                title: "What the cards have recorded",
                columns: vec![
                    "Report",
                    "Corrected errors, in its life",
                    "Uncorrected",
                    "Rows or pages out of use",
                    "°C",
                ],
                numeric: vec![1, 2, 3, 4],
                rows: self.members.iter().map(records).collect(),
            },
            Table {
                title: "Figures",
                columns: std::iter::once("Report").chain(kinds.iter().map(|kind| kind.label())).collect(),
                numeric: (1..=kinds.len()).collect(),
                rows: self.members.iter().map(figures).collect(),
            },
        ];
        Sheet {
            subject: "GPU comparison",
            heading: self.heading(),
            tables,
            remarks: vec![self.rule(), KEY.to_owned()],
        }
    }
}

fn records(member: &Member) -> Vec<String> {
    let health = &member.health;
    let repairs = health.remapped_rows.or(health.retired_pages);
    let counts = [
        health.ecc_errors_lifetime.map(|errors| errors.corrected),
        health.ecc_errors_lifetime.map(|errors| errors.uncorrected),
        repairs.map(|it| it.after_corrected.saturating_add(it.after_uncorrected)),
        health.temperature_celsius.map(u64::from),
    ];
    let cells = counts.map(|count| count.map_or_else(|| "unknown".to_owned(), size::count));
    std::iter::once(member.name.clone()).chain(cells).collect()
}

impl Report for CompareReport {
    fn heading(&self) -> Heading {
        let (outliers, all) = (self.worst_outliers(), size::count(self.members.len() as u64));
        let title = match outliers[..] {
            [] if self.members.len() == 2 => "Both reports agree".to_owned(),
            [] => format!("All {all} reports agree"),
            [one] => format!("One of {all} reports is an outlier: {}", text::one_line(&one.name)),
            _ => format!("{} of {all} reports are outliers", size::count(outliers.len() as u64)),
        };
        let title = match self.notes.len() {
            0 => title,
            1 => format!("{title}; one more is missing"),
            count => format!("{title}; {} more are missing", size::count(count as u64)),
        };
        // A chart of figures cannot show a failed check or other equipment.
        let detail = match outliers[..] {
            [one] => format!("{}.", text::one_line(&one.reasons[0]).trim_end_matches('.')),
            [_, _, ..] => {
                let why = |it: &&Member| {
                    text::one_line(&format!("{}: {}.", it.name, it.reasons[0].trim_end_matches('.')))
                };
                let rest = outliers.len().saturating_sub(MOST_NAMED);
                let more = (rest > 0).then(|| format!("And {rest} more."));
                outliers.iter().take(MOST_NAMED).map(why).chain(more).collect::<Vec<_>>().join(" ")
            }
            [] if !self.notes.is_empty() => text::one_line(&self.notes[0]),
            [] => self.rule(),
        };
        let shown = [FigureKind::Upload, FigureKind::Download, FigureKind::KernelDeviceCopy];
        let tone = if outliers.is_empty() { Tone::Good } else { Tone::Warning };
        let heading = Heading::new(title, detail).stat("Outliers", size::count(outliers.len() as u64), tone);
        self.kinds().into_iter().filter(|kind| shown.contains(kind)).fold(heading, |heading, kind| {
            let value = format!("{} {}", size::three_digits(self.median(kind)), kind.unit());
            heading.stat(format!("{}, median", kind.label()), value, Tone::Memory(kind.memory()))
        })
    }

    fn text(&self) -> String {
        let heading = text::heading(&Heading::new(self.heading().title, self.rule()));
        let outliers = text::table(&self.outlier_rows(), &[]);
        let outliers = if outliers.is_empty() { outliers } else { format!("\nOutliers\n{outliers}") };
        let notes: Vec<_> =
            self.notes.iter().map(|note| format!("\nNote: {}", text::one_line(note))).collect();
        format!("{heading}\n{}\n{KEY}\n{outliers}{}", self.table(), notes.concat())
    }

    fn json(&self) -> Value {
        json!({
            "headline": self.heading().title,
            "tolerance_percent": self.tolerance_percent,
            "outliers": self.outliers().map(|member| &member.name).collect::<Vec<_>>(),
            "notes": self.notes,
            "reports": self.members,
        })
    }

    fn csv(&self) -> Option<String> {
        let kinds = self.kinds();
        let columns = ["report", "device", "status", "link_generation", "link_width", "outlier"];
        let mut rows =
            vec![columns.into_iter().chain(kinds.iter().map(|kind| kind.id())).map(String::from).collect()];
        for it in &self.members {
            let (generation, width) = it.link.map(|link| (link.generation, link.width)).unzip();
            let start = json!([it.name, it.device, it.status, generation, width, !it.reasons.is_empty()]);
            let values = kinds.iter().map(|kind| it.figure(kind.id()).map(|figure| figure.value)).collect();
            rows.push([text::cells(&start), text::cells(&values)].concat());
        }
        Some(text::csv(&rows))
    }

    fn failed(&self) -> bool {
        self.strict && (self.outliers().next().is_some() || !self.notes.is_empty())
    }
}
