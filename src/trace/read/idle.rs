//! The stretches in which the card had nothing to do, and the calls that they are owed to.

use std::collections::HashSet;

use crate::trace::{Bar, Bars, Kind, Trace, Track};

/// Shorter gaps are the interpreter's and the libraries' own, between one call and the next.
const LEAST_PAUSE_NS: u64 = 500_000;

fn union_of(trace: &Trace, is_wanted: impl Fn(Track) -> bool) -> Bars {
    let lanes = trace.lanes.iter().filter(|lane| is_wanted(lane.track));
    Bars::union(lanes.flat_map(|lane| lane.bars.all()).copied().collect())
}

/// While the card runs a kernel, a memset or a copy.
pub fn card_work(trace: &Trace) -> Bars {
    union_of(trace, |track| matches!(track, Track::Stream { .. } | Track::Copies { .. }))
}

/// The gap of `work` in which a call ended, if it ended in one.
fn gap_at_end(work: &Bars, call: &Bar) -> Option<[u64; 2]> {
    let next = work.count_before(call.end_ns);
    let before = work.all().get(next.checked_sub(1)?).filter(|before| before.end_ns <= call.end_ns)?;
    Some([before.end_ns, work.all().get(next)?.start_ns])
}

/// The gap between kernels in which a wait ended. Without the wait, the host could have been ahead by no more than
/// its length.
pub fn around_wait(kernels: &Bars, wait: &Bar) -> Option<[u64; 2]> {
    let [start_ns, end_ns] = gap_at_end(kernels, wait)?;
    Some([start_ns.max(end_ns.saturating_sub(wait.length_ns())), end_ns])
}

/// The thread's own work after a call that waited for kernels, as far as those could have run beside it.
pub fn after_blocking(kernels: &Bars, card_work: &Bars, thread: &Bars, call: &Bar) -> Option<[u64; 2]> {
    let [_, next_work_ns] = gap_at_end(card_work, call)?;
    let in_calls_ns = thread.covered([call.end_ns, next_work_ns]);
    let own_work_ns = (next_work_ns - call.end_ns).saturating_sub(in_calls_ns);
    let lost_ns = own_work_ns.min(kernels.covered([call.start_ns, call.end_ns]));
    (lost_ns > 0).then_some([call.end_ns, call.end_ns + lost_ns])
}

/// The long stretches with no work on the card and no thread in a call. Each has the action of the call that ends it.
pub fn pauses(trace: &Trace) -> Vec<Bar> {
    let anything = union_of(trace, |track| !matches!(track, Track::Ranges { .. } | Track::Memory));
    // Launches are sampled, so one of a kernel that several lines launch may be filed under another line.
    let unsure = trace.lines.iter().filter(|line| line.is_also_elsewhere);
    let unsure: HashSet<_> = unsure.map(|line| (line.site, &line.name)).collect();
    let has_sure_line = |pause: &Bar| {
        let action = &trace.actions[pause.action];
        action.kind != Kind::Launch || !unsure.contains(&(action.site, &action.name))
    };
    let between =
        |pair: &[Bar]| Bar { start_ns: pair[0].end_ns, end_ns: pair[1].start_ns, action: pair[1].action };
    let gaps = anything.all().windows(2).map(between);
    gaps.filter(|gap| gap.length_ns() >= LEAST_PAUSE_NS).filter(has_sure_line).collect()
}
