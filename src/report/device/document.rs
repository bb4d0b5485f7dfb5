//! A check as titled tables, and as the terminal's text.

use super::capabilities::{capabilities, cuda_version};
use super::sheet::{Sheet, Table};
use super::{DeviceReport, check_heading, deep_sheets};
use crate::labs::check::{Checkup, Figure, FigureKind};
use crate::memory::size;
use crate::report::text;

pub const METHOD: &str = "Medians of CUDA event times, except pageable copies, which the host's clock times. \
                          The spread is the interquartile range. 1 GB is 10^9 B.";

/// `Card 1 of 8, NVIDIA H100`.
pub fn card_name(card: &Checkup) -> String {
    let among =
        card.host_cards.filter(|&cards| cards > 1).map(|cards| format!(" of {cards}")).unwrap_or_default();
    format!("Card {}{among}, {}", card.device.index.unwrap_or(0), card.machine.card)
}

pub fn verdicts(card: &Checkup) -> Table {
    const COLUMNS: &[&str] = &["Status", "Finding", "Evidence", "Likely cause"];
    let shown = COLUMNS.len() - usize::from(card.verdicts.iter().all(|it| it.cause.is_none()));
    let rows = card.verdicts.iter().map(|it| {
        let cells = [
            it.status.name().to_uppercase(),
            it.title.clone(),
            it.evidence.clone(),
            it.cause.clone().unwrap_or_default(),
        ];
        cells[..shown].to_vec()
    });
    Table { title: "Verdicts", columns: COLUMNS[..shown].to_vec(), numeric: Vec::new(), rows: rows.collect() }
}

pub fn figures(card: &Checkup) -> Table {
    let measured = card.figures.iter().map(|it| {
        let share = it.share_percent().map(|share| format!("{share:.0} %")).unwrap_or_default();
        let spread = format!("{}{:.1} %", if it.noisy { "wide, " } else { "" }, it.spread_percent);
        vec![it.label().into(), it.text(), share, spread, it.samples.to_string(), it.id.clone()]
    });
    let skipped = card.skipped.iter().map(|it| vec![format!("Skipped: {}", it.reason), it.id.clone()]);
    let skipped = skipped.map(|ends| [&ends[..1], &[const { String::new() }; 4], &ends[1..]].concat());
    Table {
        title: "Figures",
        columns: vec!["Figure", "Median", "Of ceiling", "Spread", "Samples", "Name"],
        numeric: vec![1, 2, 3, 4],
        rows: measured.chain(skipped).collect(),
    }
}

pub fn facts(card: &Checkup) -> Table {
    let Checkup { machine, device, .. } = card;
    let [major, minor] = device.compute_capability;
    let speed =
        |gb_per_s: Option<f64>| gb_per_s.map(|value| format!(", {} GB/s at most", size::three_digits(value)));
    let link = match machine.link.under_load {
        Some(link) => format!("{link} under load{}", speed(link.gb_per_s()).unwrap_or_default()),
        None => format!("unknown: {}", machine.link.unknown_because.as_deref().unwrap_or("it was not read")),
    };
    let total = size::bytes(device.total_bytes);
    let free = size::bytes(card.free_bytes);
    let driver = machine.driver_version.as_deref().unwrap_or("unknown");
    let place = device.pci_bus_id.as_ref().map(|id| format!(", at PCI address {id}")).unwrap_or_default();
    let memory_speed = speed(machine.memory_ceiling_gb_per_s).unwrap_or_default();
    let time = card.time.as_ref().map(|time| format!(", {time}")).unwrap_or_default();
    let items = [
        ("Card", Some(format!("{}, compute capability {major}.{minor}{place}", machine.card))),
        ("Driver", Some(format!("{driver}, for CUDA up to {}", cuda_version(card)))),
        ("Memory", Some(format!("{total}, {free} free{memory_speed}"))),
        ("Link", Some(link)),
        ("NUMA", Some(machine.numa.to_string())),
        ("VBIOS", card.identity.vbios_version.clone()),
        ("Power limit", card.power_limit_watts.map(|watts| format!("{watts} W"))),
        ("Date", Some(format!("{}{time}", machine.date))),
    ];
    let notes = card.notes.iter().map(|note| ("Note", Some(note.clone())));
    let rows = items.into_iter().chain(notes).filter_map(known_row).collect();
    Table { title: "Machine", columns: vec!["Item", "Value"], numeric: Vec::new(), rows }
}

/// The same, after what says whose card it is. A bug report does without that.
pub fn signed_facts(card: &Checkup) -> Table {
    let owner = [
        ("Host", card.host.clone()),
        ("UUID", card.identity.uuid.clone()),
        ("Serial number", card.identity.serial.clone()),
    ];
    let mut table = facts(card);
    table.rows.splice(..0, owner.into_iter().filter_map(known_row));
    table
}

fn known_row((name, value): (&str, Option<String>)) -> Option<Vec<String>> {
    Some(vec![name.to_owned(), value?])
}

pub fn capability_table(card: &Checkup) -> Table {
    let rows =
        capabilities(card).into_iter().map(|it| vec![it.name.into(), it.value, it.meaning.into()]).collect();
    Table {
        title: "Memory capabilities",
        columns: vec!["Capability", "Value", "Meaning"],
        numeric: Vec::new(),
        rows,
    }
}

pub fn attributes(card: &Checkup) -> Table {
    let rows = card.attributes.iter().map(|it| vec![it.name.clone(), it.value.to_string()]).collect();
    Table { title: "All attributes", columns: vec!["Attribute", "Value"], numeric: vec![1], rows }
}

pub fn overview(cards: &[Checkup]) -> Table {
    let row = |card: &Checkup| {
        let speed = |kind| card.figure(kind).map(Figure::text).unwrap_or_default();
        let link = card.machine.link.under_load.map(|link| link.to_string()).unwrap_or_default();
        vec![
            card.status().name().to_uppercase(),
            card_name(card),
            link,
            speed(FigureKind::Upload),
            speed(FigureKind::Download),
        ]
    };
    let columns = vec!["Status", "Card", "Link", "To GPU", "To host"];
    Table { title: "All cards", columns, numeric: vec![3, 4], rows: cards.iter().map(row).collect() }
}

pub fn text(report: &DeviceReport) -> String {
    let mut sections = Vec::new();
    let is_several = report.cards().len() > 1;
    sections.extend(is_several.then(|| overview(report.cards()).text()));
    for card in report.cards() {
        let name = if is_several { format!("{}. ", card_name(card)) } else { String::new() };
        sections.push(text::one_line(&format!("{name}{}", check_heading(card).title)) + "\n");
        // A cause is too long to stand beside its evidence.
        let lines = verdicts(card).rows.into_iter().flat_map(|row| {
            let cause = row
                .get(3)
                .filter(|cause| !cause.is_empty())
                .map(|cause| vec![String::new(), "  likely cause".to_owned(), cause.clone()]);
            std::iter::once(row[..3].to_vec()).chain(cause)
        });
        sections.push(text::table(&lines.collect::<Vec<_>>(), &[]));
        if !card.figures.is_empty() {
            sections.extend([figures(card).text(), text::table(&signed_facts(card).rows, &[])]);
        }
        sections.extend(deep_sheets(card).iter().map(Sheet::text));
    }
    // The start has scrolled out of a terminal by now, so the outcome also comes last.
    let method = format!("{METHOD}\n");
    if is_several {
        sections.extend([method, overview(report.cards()).text()]);
    } else {
        let outcome = text::one_line(&check_heading(&report.card).title);
        sections.extend([capability_table(&report.card).text(), method, outcome]);
    }
    sections.join("\n")
}
