//! Live device memory over time, by the line that allocated it, at any level of detail.

use std::collections::BTreeMap;

use super::{Kind, Trace, Track};

/// The sites that get a band of their own. One more band has the rest.
pub const MOST_OWNERS: usize = 9;
const MOST_LEVELS: usize = 1 << 20;
/// So few need no coarser tier.
const FEW_LEVELS: usize = 256;
/// About the time of the quickest call.
const FINEST_CELL_NS: u64 = 1 << 11;

#[derive(Clone, Debug)]
pub struct Levels {
    /// The sites that hold the most device memory, in the order of their first allocations.
    pub owners: Vec<usize>,
    pub all: Vec<Level>,
    pub peak: Level,
    /// Finest first.
    tiers: Vec<Tier>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level {
    pub time_ns: u64,
    /// For each owner, and then for all other sites.
    pub bytes: [u64; MOST_OWNERS + 1],
    pub total_bytes: u64,
}

/// Time in equal cells, each of which shows the highest level within it.
#[derive(Clone, Debug)]
struct Tier {
    cell_ns: u64,
    marks: Vec<Mark>,
}

/// From this time on, that level is shown.
#[derive(Clone, Copy, Debug)]
struct Mark {
    time_ns: u64,
    level: usize,
}

impl Levels {
    pub(super) fn of(trace: &Trace) -> Self {
        let changes = changes(trace);
        let owners = owners(&changes);
        let all = thinned(after_each(&changes, &owners), changes.len().div_ceil(MOST_LEVELS / 2));
        let peak = all.iter().rev().max_by_key(|level| level.total_bytes).copied().unwrap_or_default();
        let mut marks: Vec<Mark> =
            all.iter().enumerate().map(|(level, own)| Mark { time_ns: own.time_ns, level }).collect();
        let mut tiers = vec![Tier { cell_ns: 0, marks: marks.clone() }];
        let mut cell_ns = FINEST_CELL_NS;
        while marks.len() > FEW_LEVELS {
            marks = highest_in_cells(&marks, cell_ns, &all);
            if tiers.last().is_some_and(|finer| marks.len() < finer.marks.len() * 3 / 4) {
                tiers.push(Tier { cell_ns, marks: marks.clone() });
            }
            cell_ns *= 2;
        }
        Self { owners, all, peak, tiers }
    }

    /// The levels of a stretch, each with the time from which it holds. Detail under `cell_ns` may be left out.
    pub fn within(&self, [from, to]: [u64; 2], cell_ns: u64) -> Vec<(u64, &Level)> {
        let tier = self.tiers.iter().rfind(|tier| tier.cell_ns <= cell_ns);
        let marks = tier.map_or(&[][..], |tier| &tier.marks);
        let first = marks.partition_point(|mark| mark.time_ns <= from).saturating_sub(1);
        let shown = marks[first..].iter().take_while(|mark| mark.time_ns < to);
        shown.map(|mark| (mark.time_ns, &self.all[mark.level])).collect()
    }
}

fn highest_in_cells(marks: &[Mark], cell_ns: u64, all: &[Level]) -> Vec<Mark> {
    let mut kept: Vec<Mark> = Vec::new();
    let mut keep = |time_ns: u64, level: usize| {
        kept.pop_if(|last| last.time_ns == time_ns);
        if kept.last().is_none_or(|last| all[last.level].bytes != all[level].bytes) {
            kept.push(Mark { time_ns, level });
        }
    };
    let mut before = None;
    for cell in marks.chunk_by(|one, other| one.time_ns / cell_ns == other.time_ns / cell_ns) {
        let start_ns = cell[0].time_ns / cell_ns * cell_ns;
        let last = cell[cell.len() - 1].level;
        let entering = before.filter(|_| cell[0].time_ns > start_ns);
        let levels = cell.iter().map(|mark| mark.level).chain(entering);
        keep(start_ns, levels.max_by_key(|&level| all[level].total_bytes).unwrap_or(last));
        keep(start_ns + cell_ns, last);
        before = Some(last);
    }
    kept
}

/// At one time, releases come before allocations.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    time_ns: u64,
    is_allocation: bool,
    site: usize,
    bytes: u64,
}

impl Change {
    fn apply(&self, live: &mut u64) {
        *live = if self.is_allocation {
            live.saturating_add(self.bytes)
        } else {
            live.saturating_sub(self.bytes)
        };
    }
}

fn changes(trace: &Trace) -> Vec<Change> {
    let mut changes = Vec::new();
    for bar in trace.lanes.iter().filter(|lane| lane.track == Track::Memory).flat_map(|lane| lane.bars.all())
    {
        let action = &trace.actions[bar.action];
        if matches!(action.kind, Kind::Allocate(memory) if memory.is_on_device()) && bar.end_ns > bar.start_ns
        {
            let change = |time_ns, is_allocation| Change {
                time_ns,
                is_allocation,
                site: action.site,
                bytes: action.bytes,
            };
            changes.extend([change(bar.start_ns, true), change(bar.end_ns, false)]);
        }
    }
    changes.sort_unstable();
    changes
}

fn owners(changes: &[Change]) -> Vec<usize> {
    #[derive(Default)]
    struct Holding {
        live_bytes: u64,
        most_bytes: u64,
        first_ns: u64,
    }
    let mut holdings = BTreeMap::new();
    for change in changes {
        let holding =
            holdings.entry(change.site).or_insert(Holding { first_ns: change.time_ns, ..Holding::default() });
        change.apply(&mut holding.live_bytes);
        holding.most_bytes = holding.most_bytes.max(holding.live_bytes);
    }
    let mut holdings: Vec<_> = holdings.into_iter().collect();
    holdings.sort_by_key(|(_, holding)| std::cmp::Reverse(holding.most_bytes));
    holdings.truncate(MOST_OWNERS);
    holdings.sort_by_key(|(_, holding)| holding.first_ns);
    holdings.into_iter().map(|(site, _)| site).collect()
}

fn after_each(changes: &[Change], owners: &[usize]) -> impl Iterator<Item = Level> {
    changes.iter().scan(Level::default(), |level, change| {
        let band = owners.iter().position(|&site| site == change.site).unwrap_or(MOST_OWNERS);
        level.time_ns = change.time_ns;
        change.apply(&mut level.bytes[band]);
        change.apply(&mut level.total_bytes);
        Some(*level)
    })
}

/// Of every `group` levels, the highest and the last.
fn thinned(mut levels: impl Iterator<Item = Level>, group: usize) -> Vec<Level> {
    let mut kept = Vec::new();
    while let Some(first) = levels.next() {
        let mut highest = first;
        let mut last = first;
        for level in levels.by_ref().take(group - 1) {
            highest = std::cmp::max_by_key(highest, level, |level| level.total_bytes);
            last = level;
        }
        kept.extend((highest != last).then_some(highest));
        kept.push(last);
    }
    kept
}
