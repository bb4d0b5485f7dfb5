//! A comparison as tables, for the terminal and for HTML.

use super::CompareReport;
use crate::backend::Identity;
use crate::labs::check::{FigureKind, Member};
use crate::memory::size;
use crate::report::device::sheet::{Sheet, Table, duration};
use crate::report::{Heading, Report, text};

const KEY: &str = "In GB/s (10^9 B), and ns for latency. ! marks a figure that stands out.";

impl CompareReport {
    pub(super) fn terminal_text(&self) -> String {
        let heading = text::heading(&Heading::new(self.heading().title, self.rule()));
        let mut sections = vec![heading, self.terminal_table()];
        sections.extend(self.key().map(|key| key + "\n"));
        let tests = self.memory_tests();
        sections.extend((!tests.rows.is_empty()).then(|| format!("{}\n{}", tests.title, tests.text())));
        let outliers = self.outlier_table().rows;
        sections.extend((!outliers.is_empty()).then(|| format!("Outliers\n{}", text::table(&outliers, &[]))));
        sections.extend(self.remarks().iter().map(|remark| format!("Note: {}", text::one_line(remark))));
        sections.join("\n")
    }

    /// It has columns for the host and the card only where they tell something.
    fn terminal_table(&self) -> String {
        let kinds = self.kinds();
        let has_hosts = self.members.iter().any(|member| member.untold_host().is_some());
        let is_mixed = self.devices().len() > 1;
        let row = |[name, host, status, link, device]: [&str; 5], cell: &dyn Fn(FigureKind) -> String| {
            let start = [Some(name), has_hosts.then_some(host), Some(status), Some(link)];
            let mut cells: Vec<_> = start.into_iter().flatten().map(String::from).collect();
            cells.extend(kinds.iter().map(|&kind| cell(kind)));
            cells.extend(is_mixed.then(|| device.to_owned()));
            cells
        };
        let mut rows = vec![
            row([""; 5], &|kind| format!("{} ", kind.column_title()[0])),
            row(["Report", "Host", "Check", "Link", "Card"], &|kind| format!("{} ", kind.column_title()[1])),
        ];
        for member in &self.members {
            let host = member.host.as_deref().unwrap_or_default();
            let link =
                member.link.map(|link| format!("{}.0 ×{}", link.generation, link.width)).unwrap_or_default();
            let words = [member.name.as_str(), host, member.status.name(), &link, &member.device];
            rows.push(row(words, &|kind| figure_cell(member, kind, " ")));
        }
        if kinds.is_empty() {
            // The first row has only the figures' titles.
            rows.remove(0);
        } else {
            let median = |kind| format!("{} ", size::three_digits(self.median(kind)));
            rows.push(row(["Median", "", "", "", ""], &median));
        }
        let first_figure = 3 + usize::from(has_hosts);
        text::table(&rows, &(first_figure..first_figure + kinds.len()).collect::<Vec<_>>())
    }

    pub fn sheet(&self) -> Sheet {
        let notes = self.remarks().into_iter().map(|remark| vec![remark]).collect();
        let tables = vec![
            self.outlier_table(),
            Table { title: "Notes", columns: vec!["Note"], numeric: Vec::new(), rows: notes },
            self.machines(),
            self.identities(),
            self.records(),
            self.memory_tests(),
            self.figures(),
        ];
        Sheet {
            subject: "GPU comparison",
            heading: self.heading(),
            tables,
            remarks: std::iter::once(self.rule()).chain(self.key()).collect(),
        }
    }

    /// Memory tests of the simulator have no figure to explain.
    fn key(&self) -> Option<String> {
        (!self.kinds().is_empty()).then(|| KEY.to_owned())
    }

    fn outlier_table(&self) -> Table {
        let outliers = self.worst_outliers().into_iter();
        let rows =
            outliers.flat_map(|member| member.reasons.iter().map(|why| vec![member.label(), why.clone()]));
        Table { title: "Outliers", columns: vec!["Report", "Why"], numeric: Vec::new(), rows: rows.collect() }
    }

    fn machines(&self) -> Table {
        let row = |member: &Member| {
            let cells = [
                Some(member.name.clone()),
                member.host.clone(),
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
        Table {
            title: "Machines",
            columns: vec!["Report", "Host", "Check", "Card", "Cards", "Driver", "Memory", "ECC", "Link"],
            numeric: vec![4, 6],
            rows: self.members.iter().map(row).collect(),
        }
    }

    fn identities(&self) -> Table {
        let row = |member: &Member| {
            let Identity { uuid, serial, vbios_version } = member.identity.clone();
            Some(vec![member.label(), uuid?, serial.unwrap_or_default(), vbios_version.unwrap_or_default()])
        };
        Table {
            title: "Which cards they are",
            columns: vec!["Report", "UUID", "Serial number", "VBIOS"],
            numeric: Vec::new(),
            rows: self.members.iter().filter_map(row).collect(),
        }
    }

    fn records(&self) -> Table {
        let row = |member: &Member| {
            let health = &member.health;
            let repairs = health.remapped_rows.or(health.retired_pages);
            let counts = [
                health.ecc_errors_lifetime.map(|errors| errors.corrected),
                health.ecc_errors_lifetime.map(|errors| errors.uncorrected),
                repairs.map(|it| it.after_corrected.saturating_add(it.after_uncorrected)),
                health.temperature_celsius.map(u64::from),
            ];
            let cells = counts.map(|count| count.map_or_else(|| "unknown".to_owned(), size::count));
            std::iter::once(member.label()).chain(cells).collect()
        };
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
            rows: self.members.iter().map(row).collect(),
        }
    }

    fn memory_tests(&self) -> Table {
        let row = |member: &Member| {
            let test = member.memtest?;
            Some(vec![
                member.label(),
                size::bytes(test.bytes_tested),
                size::count(test.rounds.into()),
                test.seconds.map(duration).unwrap_or_default(),
                size::count(test.wrong_words),
            ])
        };
        Table {
            title: "Memory tests",
            columns: vec!["Report", "Tested", "Rounds", "Time", "Wrong words"],
            numeric: vec![1, 2, 3, 4],
            rows: self.members.iter().filter_map(row).collect(),
        }
    }

    fn figures(&self) -> Table {
        let kinds = self.kinds();
        let row = |member: &Member| {
            std::iter::once(member.label())
                .chain(kinds.iter().map(|&kind| figure_cell(member, kind, "")))
                .collect()
        };
        Table {
            title: "Figures",
            columns: std::iter::once("Report").chain(kinds.iter().map(|kind| kind.label())).collect(),
            numeric: (1..=kinds.len()).collect(),
            rows: self.members.iter().filter(|_| !kinds.is_empty()).map(row).collect(),
        }
    }
}

/// `unmarked` follows a figure that does not stand out.
fn figure_cell(member: &Member, kind: FigureKind, unmarked: &str) -> String {
    let Some(figure) = member.figure(kind.id()) else { return String::new() };
    format!("{}{}", size::three_digits(figure.value), if figure.outlier { "!" } else { unmarked })
}
