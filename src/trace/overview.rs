//! What is worked out once from a whole trace, so that no frame has to go through it.

use super::{Bar, Bars, Kind, Lane, Levels, Trace, Track};

/// The whole run is cut into so many slices.
const SLICES: u64 = 1024;

#[derive(Clone, Debug)]
pub struct Overview {
    /// While any kernel runs.
    pub busy: Bars,
    /// From the card's first work to the end of its last.
    pub working: Option<[u64; 2]>,
    pub slices: Vec<Slice>,
    pub levels: Levels,
    /// The last failed call after which its thread did no more work.
    pub last_failure: Option<Bar>,
    /// The stretch that shows the first finding.
    pub focus: [u64; 2],
}

/// What the card did in an equal part of the run, as shares of that time.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub kernel_share: f32,
    /// Of the direction that took longest, with the kind of its first copy.
    pub copies: Option<(f32, Kind)>,
}

impl Overview {
    pub(super) fn of(trace: &Trace) -> Self {
        let on_card = || {
            trace
                .lanes
                .iter()
                .filter(|lane| matches!(lane.track, Track::Stream { .. } | Track::Copies { .. }))
        };
        let ends = on_card()
            .filter_map(|lane| Some([lane.bars.all().first()?.start_ns, lane.bars.all().last()?.end_ns]));
        let working = ends.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
        let kernels = on_card().flat_map(|lane| lane.bars.all());
        let busy = Bars::union(
            kernels.filter(|bar| trace.actions[bar.action].kind == Kind::Launch).copied().collect(),
        );
        let slices = (0..SLICES).map(|number| Slice::of(trace, &busy, number)).collect();
        let last_failure = trace.last_failure();
        let focus = trace.focus(last_failure.is_some() && trace.has_failed());
        Self { busy, working, slices, levels: Levels::of(trace), last_failure, focus }
    }

    /// Where the steady work starts, if the first tenth of many kernels took most of the time.
    pub fn end_of_set_up(&self) -> Option<u64> {
        const MANY: usize = 100;
        let [start, end] = self.working.filter(|_| self.busy.len() >= MANY)?;
        Some(self.busy.all()[self.busy.len() / 10].start_ns).filter(|&time| time > start.midpoint(end))
    }

    /// The time with no kernel, of that from the card's first work, or the end of its set-up, to its last.
    pub fn idle_ns(&self) -> Option<[u64; 2]> {
        let [start, end] = self.working.filter(|[start, end]| end > start && !self.busy.is_empty())?;
        let start = self.end_of_set_up().unwrap_or(start);
        Some([(end - start).saturating_sub(self.busy.covered([start, end])), end.saturating_sub(start)])
    }
}

impl Slice {
    fn of(trace: &Trace, busy: &Bars, number: u64) -> Self {
        let edge = |number: u64| (trace.duration_ns as f64 * number as f64 / SLICES as f64) as u64;
        let stretch = [edge(number), edge(number + 1)];
        let share = |bars: &Bars| bars.covered(stretch) as f32 / (stretch[1] - stretch[0]).max(1) as f32;
        let lanes = trace.lanes.iter().filter(|lane| matches!(lane.track, Track::Copies { .. }));
        let copies = lanes.filter_map(|lane| {
            let first = lane.bars.within(stretch).first()?;
            Some((share(&lane.bars), trace.actions[first.action].kind))
        });
        Self { kernel_share: share(busy), copies: copies.max_by(|one, other| one.0.total_cmp(&other.0)) }
    }
}

impl Trace {
    pub fn whole_stretch(&self) -> [u64; 2] {
        [0, self.duration_ns.max(1)]
    }

    fn host_lanes(&self) -> impl Iterator<Item = &Lane> {
        self.lanes.iter().filter(|lane| matches!(lane.track, Track::Host { .. }))
    }

    fn last_failure(&self) -> Option<Bar> {
        let kind = |bar: &Bar| self.actions[bar.action].kind;
        // A program may still wait and release as it gives up.
        let is_telling = |bar: &&Bar| !matches!(kind(bar), Kind::Release | Kind::Wait);
        let last_calls = self.host_lanes().filter_map(|lane| lane.bars.all().iter().rfind(is_telling));
        last_calls.filter(|bar| kind(bar) == Kind::Failure).max().copied()
    }

    fn focus(&self, has_given_up: bool) -> [u64; 2] {
        let active = self.active_stretch();
        let closer = match self.findings.first() {
            _ if has_given_up => None,
            Some(first) if first.is_error || first.is_suspicion() => None,
            Some(first) if first.cost.as_ref().is_some_and(|cost| cost.time_ns > 0) => {
                self.stretch_of(first.site)
            }
            _ => self.bulk_stretch().filter(|[start, end]| end - start < (active[1] - active[0]) / 2),
        };
        closer.unwrap_or(active)
    }

    /// From the first call to the last. Starting CUDA can dwarf the rest, and is left out.
    fn active_stretch(&self) -> [u64; 2] {
        let ends = self.host_lanes().filter_map(|lane| {
            let calls = lane.bars.all();
            let first = calls.iter().find(|bar| self.actions[bar.action].kind != Kind::Start)?;
            Some([first.start_ns, calls.last()?.end_ns])
        });
        let ends = ends.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
        ends.filter(|[start, end]| end > start)
            .map_or(self.whole_stretch(), |stretch| self.with_margin(stretch))
    }

    /// It holds all but the first and last twentieth of the busiest thread's calls, and so no long set-up.
    fn bulk_stretch(&self) -> Option<[u64; 2]> {
        let calls = self.host_lanes().map(|lane| lane.bars.all()).max_by_key(|calls| calls.len())?;
        let spared = Some(calls.len() / 20).filter(|&spared| spared > 0)?;
        let [start, end] = [calls[spared].start_ns, calls[calls.len() - 1 - spared].end_ns];
        let more = (end - start) / 10;
        Some(self.with_margin([start.saturating_sub(more), end + more]))
    }

    fn with_margin(&self, [start, end]: [u64; 2]) -> [u64; 2] {
        let margin = (end - start) / 50 + 1;
        [start.saturating_sub(margin), (end + margin).min(self.duration_ns).max(start + 1)]
    }

    /// A stretch that shows a site's calls: three turns from the middle of its loop, if it is in one.
    pub fn stretch_of(&self, site: usize) -> Option<[u64; 2]> {
        const LOOKED_AT: usize = 400;
        let is_own = |bar: &&Bar| {
            let action = &self.actions[bar.action];
            action.site == site && action.kind != Kind::Start
        };
        let mut calls =
            self.host_lanes().map(|lane| lane.bars.all().iter().filter(is_own).collect::<Vec<_>>());
        let calls = calls.find(|calls| !calls.is_empty())?;
        let calls = &calls[calls.len() / 2 * usize::from(calls.len() >= 10)..];
        let calls = &calls[..calls.len().min(LOOKED_AT)];
        // A turn's calls come in a burst, so a turn starts after one of the long gaps.
        let gap = |pair: &[&Bar]| pair[1].start_ns.saturating_sub(pair[0].end_ns);
        let mut gaps: Vec<u64> = calls.windows(2).map(gap).collect();
        gaps.sort_unstable();
        let long_gap = gaps.len().checked_sub(4).map_or(u64::MAX, |fourth_longest| gaps[fourth_longest] / 3);
        let turns: Vec<u64> =
            calls.windows(2).filter(|pair| gap(pair) >= long_gap).map(|pair| pair[1].start_ns).collect();
        if let [first, _, _, fourth, ..] = turns[..] {
            let early = (fourth - first) / 40;
            return Some([first.saturating_sub(early), (fourth - early).max(first + 1)]);
        }
        let start = calls[0].start_ns;
        let end = calls[calls.len() - 1].end_ns.max(start);
        Some(self.with_margin([start.saturating_sub(end - start), end + (end - start)]))
    }
}
