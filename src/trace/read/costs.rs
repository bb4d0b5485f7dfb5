//! Measures what each line costs, for the rules in `diagnosis::costs` to judge.
//!
//! A call's cost is the time that the host spent in it while no kernel ran. The rest is the card's work, which the
//! host would have had to wait for anyway. Time that several threads spend in one line at once counts once.

use std::collections::BTreeMap;

use super::idle;
use crate::diagnosis::costs::{self, Copies, LineUse, Setting, Sharing, Yardstick};
use crate::trace::{Action, Bar, Bars, Cost, Finding, Kind, Memory, Route, Trace, Track};

const MOST_NOTES: usize = 12;

/// What a line may spend time on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Account {
    PageableUploads,
    PageableDownloads,
    SmallCopies,
    Stalls,
    IdleAfterWaits,
    Allocating,
}

/// A stretch of time that a site is charged for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Charge {
    site: usize,
    account: Account,
    stretch_ns: [u64; 2],
}

/// `releases` are the times of calls that released memory, each with the site that had allocated it.
pub fn notes(trace: &Trace, releases: &[(usize, [u64; 2])], setting: Setting) -> Vec<Finding> {
    let mut uses = BTreeMap::<usize, LineUse>::new();
    let mut charges = Vec::new();
    let card_work = idle::card_work(trace);
    for lane in &trace.lanes {
        match lane.track {
            Track::Host { .. } => add_calls(&mut uses, &mut charges, trace, &lane.bars, &card_work, setting),
            Track::Memory => add_lives(&mut uses, trace, lane.bars.all()),
            _ => {}
        }
    }
    for &(site, stretch_ns) in releases {
        uses.entry(site).or_default().releases += 1;
        charges.push(Charge { site, account: Account::Allocating, stretch_ns });
    }
    let yardstick = yardstick_of(trace);
    add_pauses(&mut uses, &charges, trace, yardstick);
    add_times(&mut uses, charges, &trace.overview().busy);
    for line in &trace.lines {
        if let (Kind::Copy { route, is_pageable: true }, Some(own)) = (line.kind, uses.get_mut(&line.site))
            && route.direction().is_some()
        {
            own.pageable_gb_per_s = own.pageable_gb_per_s.or(line.gb_per_s());
        }
    }
    let mut findings = Vec::new();
    for (&site, line) in &uses {
        findings.extend(costs::judge(line, setting, yardstick).into_iter().map(|note| Finding {
            code: note.code,
            is_error: false,
            site,
            related: Vec::new(),
            message: note.message,
            fix: note.fix.to_owned(),
            count: note.count,
            time_ns: line.first_ns,
            bytes: None,
            cost: Some(Cost { time_ns: note.time_ns, bytes: note.bytes, predicate: note.predicate }),
        }));
    }
    findings
        .sort_by_key(|finding| finding.cost.as_ref().map(|cost| (cost.time_ns > 0, u64::MAX - cost.time_ns)));
    findings.truncate(MOST_NOTES);
    findings
}

fn yardstick_of(trace: &Trace) -> Yardstick {
    let [start_ns, end_ns] = trace.overview().working.unwrap_or_default();
    let kernels = trace.overview().busy.all();
    let last_of_first_tenth = kernels.get(kernels.len().saturating_sub(1) / 10);
    let set_up_until_ns = last_of_first_tenth.map_or(start_ns, |kernel| kernel.start_ns);
    Yardstick {
        working_ns: end_ns - start_ns,
        set_up_until_ns,
        steady_ns: end_ns.saturating_sub(set_up_until_ns),
    }
}

/// Which tenth of the kernels a moment falls in.
fn tenth(busy: &Bars, time_ns: u64) -> usize {
    busy.count_before(time_ns) * 10 / (busy.len() + 1)
}

/// Leaves out the set-up, and what an earlier wait is charged for.
fn add_pauses(uses: &mut BTreeMap<usize, LineUse>, charges: &[Charge], trace: &Trace, yardstick: Yardstick) {
    let steady = yardstick.set_up_until_ns..yardstick.set_up_until_ns + yardstick.steady_ns;
    let of_waits =
        charges.iter().filter(|it| matches!(it.account, Account::Stalls | Account::IdleAfterWaits));
    let as_bar = |&Charge { stretch_ns: [start_ns, end_ns], .. }| Bar { start_ns, end_ns, action: 0 };
    let explained = Bars::union(of_waits.map(as_bar).collect());
    for pause in idle::pauses(trace) {
        let time_ns = pause.length_ns().saturating_sub(explained.covered([pause.start_ns, pause.end_ns]));
        if time_ns > 0 && steady.contains(&pause.start_ns) {
            let line = line_of(uses, trace.actions[pause.action].site, pause.end_ns);
            line.pauses.add(pause.start_ns, time_ns);
            line.paused_in_tenths[tenth(&trace.overview().busy, pause.start_ns)] = true;
        }
    }
}

fn line_of(uses: &mut BTreeMap<usize, LineUse>, site: usize, now_ns: u64) -> &mut LineUse {
    uses.entry(site).or_insert_with(|| LineUse { first_ns: now_ns, ..LineUse::default() })
}

fn add_times(uses: &mut BTreeMap<usize, LineUse>, mut charges: Vec<Charge>, busy: &Bars) {
    charges.sort_unstable();
    for alike in charges.chunk_by(|one, other| (one.site, one.account) == (other.site, other.account)) {
        let line = uses.entry(alike[0].site).or_default();
        let time = match alike[0].account {
            Account::PageableUploads => &mut line.pageable_uploads.time,
            Account::PageableDownloads => &mut line.pageable_downloads.time,
            Account::SmallCopies => &mut line.small.time,
            Account::Stalls => &mut line.stalls,
            Account::IdleAfterWaits => &mut line.idle_after_waits,
            Account::Allocating => &mut line.allocating,
        };
        let mut counted_until = 0;
        for &Charge { stretch_ns: [start, end], .. } in alike {
            let start = start.max(counted_until);
            counted_until = end.max(start);
            time.add(start, (counted_until - start).saturating_sub(busy.covered([start, counted_until])));
        }
    }
}

fn copies_of<'a>(line: &'a mut LineUse, action: &Action) -> Option<(Account, &'a mut Copies)> {
    Some(match action.kind {
        Kind::Copy { route: Route::OnHost, .. } => return None,
        Kind::Copy { .. } if action.bytes < costs::SMALL_BYTES => (Account::SmallCopies, &mut line.small),
        Kind::Copy { route: Route::ToDevice, is_pageable: true } => {
            (Account::PageableUploads, &mut line.pageable_uploads)
        }
        Kind::Copy { route: Route::ToHost, is_pageable: true } => {
            (Account::PageableDownloads, &mut line.pageable_downloads)
        }
        _ => return None,
    })
}

/// The calls of one thread.
fn add_calls(
    uses: &mut BTreeMap<usize, LineUse>,
    charges: &mut Vec<Charge>,
    trace: &Trace,
    thread: &Bars,
    card_work: &Bars,
    setting: Setting,
) {
    let calls = thread.all();
    let busy = &trace.overview().busy;
    let action = |bar: &Bar| &trace.actions[bar.action];
    // Copies that use the host's memory after their calls return. Each is a reason for one wait.
    let mut in_flight = 0_u64;
    for (index, bar) in calls.iter().enumerate() {
        let own = action(bar);
        if matches!(own.kind, Kind::Launch | Kind::Start) {
            continue;
        }
        let line = line_of(uses, own.site, bar.start_ns);
        let mut charge = |account, stretch_ns| charges.push(Charge { site: own.site, account, stretch_ns });
        let call_ns = [bar.start_ns, bar.end_ns];
        let mut charge_copy = |account| {
            charge(account, call_ns);
            if account == Account::SmallCopies
                && let Some(stall_ns) = idle::after_blocking(busy, card_work, thread, bar)
            {
                charge(Account::Stalls, stall_ns);
            }
        };
        let previous = index.checked_sub(1).map(|previous| action(&calls[previous]));
        // A framework's blocking copy is an asynchronous one and a wait.
        let own_copy = previous
            .filter(|previous| previous.site == own.site && matches!(previous.kind, Kind::Copy { .. }));
        match (own.kind, own_copy) {
            // A framework's copy between two tensors is one of its operations, like any kernel.
            (Kind::Copy { route: Route::OnDevice, .. }, _) if setting.is_python => {}
            (Kind::GraphLaunch, _) => in_flight += u64::from(setting.sharing == Sharing::Graphs),
            (Kind::Copy { route, .. }, _) => {
                in_flight += u64::from(route.direction().is_some() && own.name.contains("Async"));
                if let Some((account, copies)) = copies_of(line, own) {
                    copies.count += 1;
                    copies.bytes = copies.bytes.saturating_add(own.bytes);
                    charge_copy(account);
                    line.small_downloads +=
                        u64::from(account == Account::SmallCopies && route == Route::ToHost);
                }
            }
            (Kind::Wait, Some(copy)) => {
                in_flight = in_flight.saturating_sub(1);
                if let Some((account, _)) = copies_of(line, copy) {
                    charge_copy(account);
                }
            }
            (Kind::Wait, None) => {
                let goes_on = calls
                    .get(index + 1)
                    .is_some_and(|next| matches!(action(next).kind, Kind::Launch | Kind::GraphLaunch));
                // A wait for an event is how programs time their work.
                if goes_on && in_flight == 0 && !own.name.contains("Event") {
                    line.bare_waits += 1;
                    if let Some(gap_ns) = idle::around_wait(busy, bar) {
                        charge(Account::IdleAfterWaits, gap_ns);
                    }
                }
                let is_for_one = own.name.contains("Stream") || own.name.contains("Event");
                in_flight = if is_for_one { in_flight.saturating_sub(1) } else { 0 };
            }
            (Kind::Allocate(_), _) => charge(Account::Allocating, call_ns),
            _ => {}
        }
    }
}

/// Notes the allocations that were still live when the card did its last work.
fn add_lives(uses: &mut BTreeMap<usize, LineUse>, trace: &Trace, lives: &[Bar]) {
    let Some([_, end]) = trace.overview().working else { return };
    for life in lives.iter().filter(|life| life.start_ns < end && life.end_ns >= end) {
        let action = &trace.actions[life.action];
        let line = uses.entry(action.site).or_default();
        line.outliving += u64::from(life.end_ns < trace.duration_ns);
        line.kept += 1;
        line.kept_bytes = line.kept_bytes.saturating_add(action.bytes);
        line.kept_between =
            Some([line.kept_between.map_or(life.start_ns, |[first, _]| first), life.start_ns]);
        line.kept_in_tenths[tenth(&trace.overview().busy, life.start_ns)] = true;
        if matches!(action.kind, Kind::Allocate(Memory::Pinned | Memory::Registered)) {
            line.kept_pinned_bytes = line.kept_pinned_bytes.saturating_add(action.bytes);
        }
    }
}
