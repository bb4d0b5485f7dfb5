//! A launch's traffic, added up by line.

use std::collections::BTreeMap;

use crate::ledger::traffic::{AccessCost, Traffic};
use crate::machine::Machine;
use crate::program::Accesses;

/// In the order of the lines.
pub fn by_line(machine: &Machine, sites: &[Traffic]) -> Vec<Accesses> {
    let mut lines = BTreeMap::<_, AccessCost>::new();
    for Traffic { site, cost, .. } in sites {
        lines.entry((machine.ledger.line(site.span), site.kind)).or_default().add(*cost, 1);
    }
    let accesses = lines.into_iter().map(|((line, kind), cost)| Accesses {
        line,
        kind: kind.into(),
        requests: cost.requests,
        units: cost.units,
        used_bytes: cost.used_bytes,
        idle_lanes: cost.idle_lanes,
    });
    accesses.collect()
}
