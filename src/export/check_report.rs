//! The HTML report of a check, with its charts drawn.

use super::{Drawing, Style};
use crate::report::device::{self, DeviceReport};
use crate::report::{Snapshot, Source};

/// `sweeps` holds a further figure for each card, or for none.
pub fn check_html(report: &DeviceReport, source: &Source, sweeps: &[Option<Snapshot>]) -> String {
    let charts = report.cards().iter().enumerate().map(|(index, card)| {
        let source = Source { device: card.machine.card.clone(), ..source.clone() };
        let check = Snapshot::new(source, DeviceReport::of(card.clone()));
        let shown = std::iter::once(&check).chain(sweeps.get(index).and_then(Option::as_ref));
        shown.map(|snapshot| Drawing::of(snapshot, "", Style::default()).svg()).collect()
    });
    device::html(report, source, &charts.collect::<Vec<_>>())
}
