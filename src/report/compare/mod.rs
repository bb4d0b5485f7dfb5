//! Checks and memory tests of many machines as one table, with the outliers named.

mod tables;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Heading, Report, Tone, text};
use crate::labs::check::{Caution, FigureKind, Member, typical};
use crate::memory::size;

/// How many outliers a picture's heading names.
const MOST_NAMED: usize = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareReport {
    pub members: Vec<Member>,
    pub tolerance_percent: f64,
    /// An outlier, a note or a caution fails the command.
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
        FigureKind::compared().filter(is_there).collect()
    }

    /// The models of card, each once.
    pub fn devices(&self) -> std::collections::BTreeSet<&str> {
        self.members.iter().map(|member| member.device.as_str()).collect()
    }

    fn median(&self, kind: FigureKind) -> f64 {
        let distinct = self.members.iter().filter(|member| member.caution != Some(Caution::Repeat));
        let mut values: Vec<_> =
            distinct.filter_map(|member| Some(member.figure(kind.id())?.value)).collect();
        typical(kind.id(), &mut values)
    }

    /// What makes an outlier, in a sentence.
    fn rule(&self) -> String {
        let peers =
            if self.devices().len() > 1 { "cards of its model, or of all if that is rare" } else { "all" };
        format!(
            "An outlier failed its check, is fitted differently, or lies over {} % from the median of {peers}.",
            self.tolerance_percent
        )
    }

    /// A sentence for each report that says less than it seems to.
    fn cautions(&self) -> Vec<String> {
        let sentence = |member: &Member| {
            let words = match member.caution? {
                Caution::Example => "is the example that comes with memloupe, from another machine",
                Caution::Simulated => "is of the simulator, and of no card",
                Caution::Repeat => "repeats an earlier report, so the medians count it once",
            };
            Some(format!("{} {words}.", member.name))
        };
        self.members.iter().filter_map(sentence).collect()
    }

    /// The notes on reports that are missing, and then the cautions.
    fn remarks(&self) -> Vec<String> {
        [self.notes.clone(), self.cautions()].concat()
    }

    /// The same in a few words each, to follow the headline.
    fn reservations(&self) -> Vec<String> {
        let with = |caution| self.members.iter().filter(|member| member.caution == Some(caution)).count();
        let counts = [
            (self.notes.len(), "more is missing", "more are missing"),
            (with(Caution::Example), "is the bundled example", "are the bundled example"),
            (with(Caution::Simulated), "is simulated", "are simulated"),
            (with(Caution::Repeat), "is a repeat", "are repeats"),
        ];
        let clause = |(count, one, several): (usize, &str, &str)| match count {
            0 => None,
            1 => Some(format!("one {one}")),
            _ => Some(format!("{} {several}", size::count(count as u64))),
        };
        counts.into_iter().filter_map(clause).collect()
    }
}

impl Report for CompareReport {
    fn heading(&self) -> Heading {
        let outliers = self.worst_outliers();
        let all = size::count(self.members.len() as u64);
        let title = match outliers[..] {
            [] if self.members.len() == 2 => "Both reports agree".to_owned(),
            [] => format!("All {all} reports agree"),
            [one] => format!("One of {all} reports is an outlier: {}", text::one_line(&one.label())),
            _ => format!("{} of {all} reports are outliers", size::count(outliers.len() as u64)),
        };
        let title = [vec![title], self.reservations()].concat().join("; ");
        // A chart of figures cannot show a failed check or other equipment.
        let detail = match outliers[..] {
            [one] => format!("{}.", text::one_line(&one.reasons[0]).trim_end_matches('.')),
            [_, _, ..] => {
                let why = |it: &&Member| {
                    text::one_line(&format!("{}: {}.", it.label(), it.reasons[0].trim_end_matches('.')))
                };
                let rest = outliers.len().saturating_sub(MOST_NAMED);
                let more = (rest > 0).then(|| format!("And {rest} more."));
                outliers.iter().take(MOST_NAMED).map(why).chain(more).collect::<Vec<_>>().join(" ")
            }
            [] => self.remarks().first().map_or_else(|| self.rule(), |remark| text::one_line(remark)),
        };
        let shown =
            [FigureKind::Upload, FigureKind::Download, FigureKind::KernelDeviceCopy, FigureKind::Memtest];
        let tone = if outliers.is_empty() { Tone::Good } else { Tone::Warning };
        let heading = Heading::new(title, detail).stat("Outliers", size::count(outliers.len() as u64), tone);
        self.kinds().into_iter().filter(|kind| shown.contains(kind)).take(3).fold(heading, |heading, kind| {
            let value = format!("{} {}", size::three_digits(self.median(kind)), kind.unit());
            heading.stat(format!("{}, median", kind.label()), value, Tone::Memory(kind.memory()))
        })
    }

    fn text(&self) -> String {
        self.terminal_text()
    }

    fn json(&self) -> Value {
        json!({
            "headline": self.heading().title,
            "tolerance_percent": self.tolerance_percent,
            "outliers": self.outliers().map(|member| &member.name).collect::<Vec<_>>(),
            "notes": self.notes,
            "cautions": self.cautions(),
            "reports": self.members,
        })
    }

    fn csv(&self) -> Option<String> {
        let kinds = self.kinds();
        let columns = ["report", "device", "status", "link_generation", "link_width", "outlier"];
        let ids = kinds.iter().map(|kind| kind.id());
        let mut rows = vec![columns.into_iter().chain(ids).chain(["host"]).map(String::from).collect()];
        for it in &self.members {
            let (generation, width) = it.link.map(|link| (link.generation, link.width)).unzip();
            let start = json!([it.name, it.device, it.status, generation, width, !it.reasons.is_empty()]);
            let values = kinds.iter().map(|kind| it.figure(kind.id()).map(|figure| figure.value)).collect();
            rows.push([text::cells(&start), text::cells(&values), text::cells(&json!([it.host]))].concat());
        }
        Some(text::csv(&rows))
    }

    fn failed(&self) -> bool {
        self.strict && (self.outliers().next().is_some() || !self.remarks().is_empty())
    }
}
