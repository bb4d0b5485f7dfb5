//! Several processes as one trace: a command's children, or ranks that were saved apart.

use std::collections::HashMap;
use std::hash::Hash;

use super::format::BYTES_BUDGET;
use super::vet::MOST_NANOSECONDS;
use super::{Action, Bar, Bars, Block, Error, Finding, Lane, LineTotals, MOST_EVENTS, Trace};
use crate::memory::size;

/// Numbers equal things alike.
struct Numbering<T>(HashMap<T, usize>);

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn number(&mut self, list: &mut Vec<T>, item: T) -> usize {
        *self.0.entry(item).or_insert_with_key(|item| {
            list.push(item.clone());
            list.len() - 1
        })
    }
}

/// Where one part's things lie in the whole.
struct Places {
    shift_ns: u64,
    sites: Vec<usize>,
    actions: Vec<usize>,
    first_process: usize,
    first_block: usize,
}

impl Trace {
    /// The parts are lined up by their machines' clocks.
    pub fn merged(mut parts: Vec<Self>) -> Result<Self, Error> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        parts.sort_by_key(|part| (part.processes.first().and_then(|process| process.rank), part.origin_ns));
        let origins = parts.iter().filter(|part| !part.processes.is_empty()).map(|part| part.origin_ns);
        let mut whole = Self { origin_ns: origins.min().unwrap_or(0), ..Self::default() };
        let share = parts.iter().map(Self::events).sum::<u64>().div_ceil(MOST_EVENTS * 3 / 2).max(1);
        let mut sites = Numbering(HashMap::new());
        let mut actions = Numbering(HashMap::new());
        for mut part in parts {
            let shift_ns = part.origin_ns.saturating_sub(whole.origin_ns);
            if shift_ns > MOST_NANOSECONDS - part.duration_ns {
                return Err(Error::Input(
                    "These traces were made years apart, and are not of one run.".to_owned(),
                ));
            }
            let sites: Vec<_> =
                part.sites.drain(..).map(|site| sites.number(&mut whole.sites, site)).collect();
            let moved = part.actions.drain(..).map(|action| Action { site: sites[action.site], ..action });
            let actions = moved.map(|action| actions.number(&mut whole.actions, action)).collect();
            let first_process = whole.processes.len();
            let places = Places { shift_ns, sites, actions, first_process, first_block: whole.blocks.len() };
            whole.add_lanes(&part, &places, share);
            whole.add_bytes(&mut part, &places);
            whole.add_words(part, &places);
        }
        whole.sort();
        whole.totals.peak_device_bytes =
            whole.totals.peak_device_bytes.max(whole.overview().levels.peak.total_bytes);
        Ok(whole)
    }

    pub(super) fn note(&mut self, sentence: String) {
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }

    /// Keeps the first of every `share` parts of the time.
    fn add_lanes(&mut self, part: &Self, places: &Places, share: u64) {
        let mut end_ns = u64::MAX;
        if share > 1 {
            let mut starts: Vec<u64> =
                part.lanes.iter().flat_map(|lane| lane.bars.all()).map(|bar| bar.start_ns).collect();
            let kept = starts.len() / share as usize;
            end_ns = if starts.is_empty() { end_ns } else { *starts.select_nth_unstable(kept).1 };
            self.note(format!(
                "Together these have too many events, so the timeline has the first 1/{share} of each."
            ));
        }
        for lane in &part.lanes {
            let (kept, thinned) = lane.bars.all().split_at(lane.bars.count_before(end_ns));
            let moved = |bar: &Bar| Bar {
                start_ns: bar.start_ns + places.shift_ns,
                end_ns: bar.end_ns + places.shift_ns,
                action: places.actions[bar.action],
            };
            self.totals.thinned = self.totals.thinned.saturating_add(thinned.len() as u64);
            let bars = Bars::new(kept.iter().map(moved).collect());
            self.lanes.push(Lane { process: lane.process + places.first_process, track: lane.track, bars });
        }
        self.duration_ns = self.duration_ns.max(part.duration_ns + places.shift_ns);
    }

    fn add_bytes(&mut self, part: &mut Self, places: &Places) {
        let later = |time_ns: u64| time_ns.saturating_add(places.shift_ns);
        self.blocks.extend(part.blocks.drain(..).map(|block| Block {
            process: block.process + places.first_process,
            site: places.sites[block.site],
            start_ns: later(block.start_ns),
            end_ns: block.end_ns.map(later),
            ..block
        }));
        let bytes: usize = self.versions.iter().chain(&part.versions).map(|version| version.len()).sum();
        if bytes as u64 > BYTES_BUDGET {
            let budget = size::bytes(BYTES_BUDGET);
            return self
                .note(format!("The buffers of some processes were left out, to stay within {budget}."));
        }
        let first_version = self.versions.len();
        self.versions.append(&mut part.versions);
        for mut step in part.steps.drain(..) {
            step.time_ns = later(step.time_ns);
            step.action = places.actions[step.action];
            for kept in &mut step.buffers {
                kept.block += places.first_block;
                kept.version += first_version;
                kept.earlier = kept.earlier.map(|version| version + first_version);
            }
            self.steps.push(step);
        }
    }

    fn add_words(&mut self, part: Self, places: &Places) {
        for line in part.lines {
            self.add_line(LineTotals { site: places.sites[line.site], ..line });
        }
        for mut finding in part.findings {
            finding.site = places.sites[finding.site];
            finding.related.iter_mut().for_each(|(site, _)| *site = places.sites[*site]);
            finding.bytes.iter_mut().for_each(|bytes| bytes.block += places.first_block);
            finding.time_ns = finding.time_ns.saturating_add(places.shift_ns);
            self.add_finding(finding);
        }
        for card in part.cards {
            if self.cards.iter().all(|known| known.key != card.key) {
                self.cards.push(card);
            }
        }
        part.notes.into_iter().for_each(|note| self.note(note));
        self.processes.extend(part.processes);
        self.totals.add(part.totals);
        self.problem = self.problem.take().or(part.problem);
        self.ending = [self.ending, part.ending].into_iter().flatten().max_by_key(|ending| ending.status());
        if self.program.is_empty() {
            self.program = part.program;
        }
        if self.curves.is_empty() {
            self.curves = part.curves;
        }
    }

    fn add_line(&mut self, line: LineTotals) {
        let is_same = |known: &&mut LineTotals| {
            (known.site, known.kind, &known.name) == (line.site, line.kind, &line.name)
        };
        let Some(known) = self.lines.iter_mut().find(is_same) else { return self.lines.push(line) };
        known.add(&line);
    }

    /// Processes run side by side, so their costs do not add up. The worst speaks for all.
    fn add_finding(&mut self, finding: Finding) {
        let is_same = |known: &&mut Finding| known.code == finding.code && known.site == finding.site;
        let Some(known) = self.findings.iter_mut().find(is_same) else { return self.findings.push(finding) };
        let weight = |finding: &Finding| {
            (finding.is_error, finding.cost.as_ref().map(|cost| (cost.time_ns, cost.bytes)))
        };
        let count = known.count.saturating_add(finding.count);
        if weight(&finding) > weight(known) {
            *known = finding;
        }
        known.count = count;
    }
}
