//! Gathers a process's bars and its sums by line, and gives the card's work to the calls that asked for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::sites::UNKNOWN;
use crate::trace::format::{self, Work, WorkKind};
use crate::trace::{Action, Bar, Bars, Kind, Lane, LineTotals, Route, Track};

/// Past this, an action loses its size, and a range its name.
const MOST_ACTIONS: usize = 60_000;
const MOST_LINES: usize = 20_000;
/// Threads and streams past this share the last lane of their kind.
const MOST_LANES: usize = 2_000;

/// An [`Action`] whose name is still a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub kind: Kind,
    pub name: u32,
    pub status: u32,
    pub site: usize,
    pub bytes: u64,
}

/// The names of records, as people read them. 0 is none.
pub type Names = Vec<String>;

pub struct Timeline {
    pub actions: Vec<Action>,
    /// For each action, its line.
    line_of: Vec<Option<usize>>,
    pub lines: Vec<LineTotals>,
    /// For each line, the first of the same kernel. A line that launches nothing is its own.
    first_of_kin: Vec<usize>,
    first_launches: HashMap<Key, usize>,
    numbers: HashMap<Key, usize>,
    line_numbers: HashMap<Key, usize>,
    pub lanes: BTreeMap<Track, Vec<Bar>>,
    /// Correlation numbers, each with its call's action.
    asked: Vec<(u32, usize)>,
    /// The recorder's own copies for `--bytes` come after a call's work, and bear the same number.
    pub has_recorders_work: bool,
    work: Vec<Work>,
    room: u64,
    /// When it became full.
    pub cutoff_ns: Option<u64>,
    pub thinned: u64,
}

impl Timeline {
    pub fn new(most_events: u64) -> Self {
        Self {
            actions: Vec::new(),
            line_of: Vec::new(),
            lines: Vec::new(),
            first_of_kin: Vec::new(),
            first_launches: HashMap::default(),
            numbers: HashMap::default(),
            line_numbers: HashMap::default(),
            lanes: BTreeMap::new(),
            asked: Vec::new(),
            has_recorders_work: false,
            work: Vec::new(),
            room: most_events,
            cutoff_ns: None,
            thinned: 0,
        }
    }

    pub fn action(&mut self, mut key: Key, names: &Names) -> usize {
        if self.actions.len() >= MOST_ACTIONS && !self.numbers.contains_key(&key) {
            key.bytes = 0;
            key.name *= u32::from(key.kind != Kind::Range);
        }
        if let Some(&known) = self.numbers.get(&key) {
            return known;
        }
        let name = &names[key.name as usize];
        let name = match key.kind {
            Kind::Failure => format!("{name}: {}", status_name(name, key.status)),
            Kind::Copy { .. } | Kind::Memset if key.name == 0 => format!("a graph's {}", key.kind.name()),
            _ => name.clone(),
        };
        let line = (key.kind != Kind::Range).then(|| self.line(key, &name)).flatten();
        self.line_of.push(line);
        self.actions.push(Action { kind: key.kind, name, site: key.site, bytes: key.bytes });
        self.numbers.insert(key, self.actions.len() - 1);
        self.actions.len() - 1
    }

    fn line(&mut self, key: Key, name: &str) -> Option<usize> {
        let line_key = Key { bytes: 0, ..key };
        if self.lines.len() >= MOST_LINES {
            return self.line_numbers.get(&line_key).copied();
        }
        if let Some(&known) = self.line_numbers.get(&line_key) {
            return Some(known);
        }
        let number = self.lines.len();
        let is_launch = matches!(key.kind, Kind::Launch | Kind::GraphLaunch);
        let kernel = Key { site: UNKNOWN, ..line_key };
        self.first_of_kin.push(if is_launch {
            *self.first_launches.entry(kernel).or_insert(number)
        } else {
            number
        });
        self.line_numbers.insert(line_key, number);
        self.lines.push(LineTotals {
            site: key.site,
            is_also_elsewhere: false,
            kind: key.kind,
            name: name.to_owned(),
            count: 0,
            bytes: 0,
            host_ns: 0,
            card_ns: 0,
            card_bytes: 0,
        });
        Some(number)
    }

    /// The site of an action, or for a launch that has none, that of its kernel's first.
    pub fn first_site(&self, action: usize) -> usize {
        match (self.actions[action].site, self.line_of[action]) {
            (UNKNOWN, Some(line)) => self.lines[self.first_of_kin[line]].site,
            (site, _) => site,
        }
    }

    /// A kernel's launches cannot be shared out between their sites once some have none. Then it gets one line, at
    /// the site that was seen to launch it most.
    pub fn take_lines(&mut self) -> Vec<LineTotals> {
        let lines = std::mem::take(&mut self.lines);
        let with_kin = || lines.iter().zip(self.first_of_kin.iter().copied());
        let unplaced: HashSet<usize> =
            with_kin().filter(|(line, _)| line.site == UNKNOWN).map(|(_, first)| first).collect();
        let mut kept = BTreeMap::<usize, LineTotals>::new();
        let mut by_count: Vec<_> = with_kin().enumerate().collect();
        by_count.sort_by_key(|(_, (line, _))| (line.site == UNKNOWN, Reverse(line.count)));
        for (number, (line, first)) in by_count {
            let add = |whole: &mut LineTotals| {
                whole.add(line);
                whole.is_also_elsewhere |= line.site != UNKNOWN;
            };
            let place = if unplaced.contains(&first) { first } else { number };
            kept.entry(place).and_modify(add).or_insert_with(|| line.clone());
        }
        kept.into_values().filter(|line| line.count > 0).collect()
    }

    pub fn count(&mut self, action: usize, bytes: u64, host_ns: u64) {
        if let Some(line) = self.line_of[action].map(|line| &mut self.lines[line]) {
            line.count += 1;
            line.bytes = line.bytes.saturating_add(bytes);
            line.host_ns = line.host_ns.saturating_add(host_ns);
        }
    }

    /// Says whether there is room for an event that starts then. Once full, it takes only what fills in the past.
    fn admits(&mut self, start_ns: u64) -> bool {
        if self.room == 0 {
            let is_past = start_ns < *self.cutoff_ns.get_or_insert(start_ns);
            self.thinned += u64::from(!is_past);
            return is_past;
        }
        self.room -= 1;
        true
    }

    pub fn add(&mut self, track: Track, bar: Bar) -> bool {
        let is_admitted = self.admits(bar.start_ns);
        if is_admitted {
            self.place(track, bar);
        }
        is_admitted
    }

    fn place(&mut self, mut track: Track, bar: Bar) {
        if self.lanes.len() >= MOST_LANES && !self.lanes.contains_key(&track) {
            match &mut track {
                Track::Ranges { thread, .. } | Track::Host { thread } => *thread = 0,
                Track::Stream { stream, .. } => *stream = 0,
                Track::Copies { .. } | Track::Memory => {}
            }
        }
        self.lanes.entry(track).or_default().push(bar);
    }

    pub fn expect_work(&mut self, correlation: u32, action: usize) {
        self.asked.push((correlation, action));
    }

    /// It may come before the record of its call.
    pub fn add_work(&mut self, work: Work) {
        if self.admits(work.start) {
            self.work.push(work);
        }
    }

    /// Work that no call asked for is the driver's own, or that of `--bytes`.
    pub fn place_work(&mut self, names: &Names) {
        self.asked.sort_by_key(|&(correlation, _)| correlation);
        let mut served = HashSet::default();
        for work in std::mem::take(&mut self.work) {
            let found = self.asked.binary_search_by_key(&work.correlation, |&(correlation, _)| correlation);
            let asker = found.ok().map(|index| self.asked[index].1);
            let action = match (work.in_graph, asker) {
                (Some(name), _) => {
                    let site = asker.map_or(UNKNOWN, |asker| self.first_site(asker));
                    let action = self.action(
                        Key { kind: kind_of(&work), name, status: 0, site, bytes: work.bytes },
                        names,
                    );
                    self.count(action, work.bytes, 0);
                    action
                }
                (None, Some(asker)) if self.actions[asker].kind.name() == kind_of(&work).name() => asker,
                (None, _) => continue,
            };
            if self.has_recorders_work && work.in_graph.is_none() && !served.insert(work.correlation) {
                continue;
            }
            if let Some(line) = self.line_of[action].map(|line| &mut self.lines[line]) {
                line.card_ns = line.card_ns.saturating_add(work.duration);
                line.card_bytes = line.card_bytes.saturating_add(work.bytes);
            }
            let track = match self.actions[action].kind {
                Kind::Copy { route, .. } if route.direction().is_some() => {
                    Track::Copies { card: work.card, route }
                }
                _ => Track::Stream { card: work.card, stream: work.stream },
            };
            self.place(track, Bar { start_ns: work.start, end_ns: work.start + work.duration, action });
        }
    }

    pub fn take_lanes(&mut self) -> Vec<Lane> {
        let lanes = std::mem::take(&mut self.lanes).into_iter();
        lanes.map(|(track, bars)| Lane { process: 0, track, bars: Bars::new(bars) }).collect()
    }
}

fn status_name(call: &str, status: u32) -> String {
    if call.starts_with("cuda") {
        crate::ledger::status::name(status)
    } else {
        crate::backend::DriverError(status).name()
    }
}

pub fn kind_of(work: &Work) -> Kind {
    match work.kind {
        WorkKind::Kernel => Kind::Launch,
        WorkKind::Fill => Kind::Memset,
        WorkKind::Copy([from, to]) => copy_kind(from, to),
    }
}

/// Managed memory counts as the card's.
pub fn copy_kind(from: format::Memory, to: format::Memory) -> Kind {
    use format::Memory::{Pageable, Pinned, Registered};
    let route = match [from, to].map(|memory| matches!(memory, Pageable | Pinned | Registered)) {
        [true, true] => Route::OnHost,
        [true, false] => Route::ToDevice,
        [false, true] => Route::ToHost,
        [false, false] => Route::OnDevice,
    };
    Kind::Copy { route, is_pageable: from == Pageable || to == Pageable }
}
