//! The HTML reports of the Device view, with their charts drawn.

use super::svg::{self, Fonts};
use super::{Drawing, Style};
use crate::capture;
use crate::report::device::{self, DeviceReport};
use crate::report::{Content, Snapshot, Source};

/// Each chart of a page has its own `name`.
fn chart(snapshot: &Snapshot, name: &str) -> String {
    svg::document(&Drawing::of(snapshot, "", Style::default()), Fonts::Embedded, name)
}

/// `sweeps` holds a further figure for each card, or for none.
pub fn check_html(report: &DeviceReport, source: &Source, sweeps: &[Option<Snapshot>]) -> String {
    let charts = report.cards().iter().enumerate().map(|(index, card)| {
        let source = Source { device: card.machine.card.clone(), ..source.clone() };
        let mut shown = vec![Snapshot::new(source.clone(), DeviceReport::of(card.clone()))];
        shown.extend(sweeps.get(index).cloned().flatten());
        shown.extend(device::deep_parts(card).into_iter().map(|part| Snapshot::new(source.clone(), part)));
        (0..).zip(&shown).map(|(number, it)| chart(it, &format!("card{index}-chart{number}-"))).collect()
    });
    device::html(report, source, &charts.collect::<Vec<_>>())
}

/// The report of a check, a hierarchy, a memory test or a comparison. Other results have none.
pub fn report_html(snapshot: &Snapshot) -> Option<String> {
    if let Content::Device(report) = &snapshot.content {
        return Some(check_html(report, &snapshot.source, &[]));
    }
    let sheet = device::sheet_of(&capture::without_folders(snapshot).content)?;
    Some(device::sheet_html(&sheet, &snapshot.source, &chart(snapshot, "")))
}
