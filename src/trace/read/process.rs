//! One process's records, in the order in which they were written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::blocks::{Blocks, Entry, memory_of};
use super::callers::Callers;
use super::costs;
use super::file::{self, Fate};
use super::kept::Versions;
use super::kernels::short_name;
use super::replay::{Moment, Replay, Seen};
use super::shortages::Shortages;
use super::sites::{self, Binaries, Sites, UNKNOWN};
use super::timeline::{Key, Names, Timeline, copy_kind, kind_of};
use crate::diagnosis::costs::{Setting, Sharing};
use crate::ledger::status;
use crate::memory::size;
use crate::trace::cupti::INSTALL_CUPTI;
use crate::trace::format::{self, Aftermath, Allocation, Call, Record, Request, Stack, Trouble};
use crate::trace::vet::{MOST_BYTES, MOST_NANOSECONDS};
use crate::trace::{Bar, Card, Kind, Memory, Process, Step, Trace, Track};

/// What calls fail with while the process exits.
const SHUTTING_DOWN: u32 = 4;
const MOST_RANGE_DEPTH: u32 = 8;

struct Reader<'a> {
    trace: Trace,
    process: Process,
    mangled_names: Vec<String>,
    names: Names,
    callers: Callers,
    sites: Sites<'a>,
    cards: BTreeMap<u32, format::Card>,
    used_cards: BTreeSet<u32>,
    timeline: Timeline,
    blocks: Blocks,
    replay: Replay,
    versions: Versions,
    shortages: Shortages,
    /// The site that allocated, and the time of the call that released.
    releases: Vec<(usize, [u64; 2])>,
    setting: Setting,
    last_call_ns: u64,
}

/// The error is a clause.
pub fn read(path: &Path, most_events: u64, binaries: &mut Binaries) -> Result<Trace, String> {
    let mut reader = Reader {
        trace: Trace::default(),
        process: Process::default(),
        mangled_names: vec![String::new()],
        names: vec!["unnamed".to_owned()],
        callers: Callers::default(),
        sites: Sites::new(binaries),
        cards: BTreeMap::new(),
        used_cards: BTreeSet::new(),
        timeline: Timeline::new(most_events),
        blocks: Blocks::default(),
        replay: Replay::default(),
        versions: Versions::new(path.with_extension(format::BYTES_EXTENSION)),
        shortages: Shortages::default(),
        releases: Vec::new(),
        setting: Setting::default(),
        last_call_ns: 0,
    };
    let fate = file::for_each(path, |record| reader.take(record))?;
    Ok(reader.finish(&fate))
}

impl Reader<'_> {
    /// `None` if the record cannot be true.
    fn take(&mut self, record: Record) -> Option<()> {
        match record {
            Record::Call(call) => self.call(call)?,
            Record::Work(work) => {
                self.reach(work.start, work.duration)?;
                (work.bytes <= MOST_BYTES).then_some(())?;
                self.used_cards.insert(work.card);
                if let Some(name) = work.in_graph {
                    self.names.get(name as usize)?;
                    let kind = kind_of(&work);
                    self.trace.totals.count(kind, work.bytes);
                    if matches!(kind, Kind::Copy { route, .. } if route.direction().is_some()) {
                        self.setting.shares(Sharing::Graphs);
                    }
                }
                self.timeline.add_work(work);
            }
            Record::Range(range) => {
                let end_ns = self.reach(range.start, range.duration)?;
                self.names.get(range.name as usize)?;
                let key = Key { kind: Kind::Range, name: range.name, status: 0, site: UNKNOWN, bytes: 0 };
                let bar =
                    Bar { start_ns: range.start, end_ns, action: self.timeline.action(key, &self.names) };
                let track = Track::Ranges { thread: range.thread, depth: range.depth.min(MOST_RANGE_DEPTH) };
                self.timeline.add(track, bar);
            }
            Record::Name(name) => {
                self.names.push(short_name(&name));
                self.mangled_names.push(name);
            }
            Record::Stack(stack) => {
                let caller = self.sites.caller(&stack);
                self.setting.is_python |= caller.is_python;
                self.callers.add(caller, self.sites.outer_place(&stack, caller.site));
                self.replay.add_sites(&self.sites.all);
            }
            Record::Module(module) => self.sites.modules.push(module),
            Record::Process(format::Process { pid, rank, program, origin }) => {
                self.process =
                    Process { name: format::bare_name(&program).to_owned(), pid, rank, cached_by: None };
                self.sites.program = program;
                self.trace.origin_ns = origin;
            }
            Record::Card(card) => {
                self.replay.set_card(&card);
                self.cards.insert(card.ordinal, card);
            }
            Record::ContextEnd(end) => {
                let time_ns = self.reach(end.time, 0)?;
                let ended = self.blocks.end_context(end.context, time_ns);
                self.end_lives(&ended, None);
            }
            Record::HostMemory(ranges) => self.replay.host_memory = ranges,
            Record::Trouble(trouble) => self.trouble(trouble),
        }
        Some(())
    }

    /// Gives the end of an event, which the trace now reaches.
    fn reach(&mut self, start_ns: u64, duration_ns: u64) -> Option<u64> {
        let end_ns = start_ns.checked_add(duration_ns).filter(|&end| end < MOST_NANOSECONDS)?;
        self.trace.duration_ns = self.trace.duration_ns.max(end_ns + 1);
        Some(end_ns)
    }

    fn trouble(&mut self, trouble: Trouble) {
        let problem = match trouble {
            Trouble::NoCupti => format!("No CUPTI that suits the driver could be loaded. {INSTALL_CUPTI}"),
            Trouble::CuptiIsTaken => {
                "Another profiler holds CUPTI, so the program ran without being traced.".to_owned()
            }
            Trouble::CuptiRefused(status) => format!("CUPTI would not start. {}", cupti_refusal(status)),
            Trouble::NoActivity(status) => {
                return self
                    .trace
                    .note(format!("CUPTI gave no times from the card. {}", cupti_refusal(status)));
            }
            Trouble::BytesBudgetSpent => {
                let steps = size::counted(self.trace.steps.len() as u64, "step");
                return self
                    .trace
                    .note(format!("--bytes reached its budget after {steps}, and kept no more."));
            }
        };
        self.trace.problem = Some(problem);
    }

    fn call(&mut self, call: Call) -> Option<()> {
        let end_ns = self.reach(call.start, call.duration)?;
        let caller = self.callers.of_call(call.stack, call.status != 0)?;
        self.names.get(call.name as usize)?;
        self.last_call_ns = self.last_call_ns.max(end_ns);
        if call.status == SHUTTING_DOWN {
            // A static destructor's release comes too late to succeed, but it is no leak.
            if let Request::Release(release) = &call.request {
                let ended = Vec::from_iter(self.blocks.release(release, [call.start, end_ns]));
                self.end_lives(&ended, Some(caller.site));
            }
            return Some(());
        }
        if call.is_captured && call.status == 0 {
            if matches!(&call.request, Request::Launch(launch) if self.blocks.is_given_host_memory(launch)) {
                self.setting.shares(Sharing::Graphs);
            }
            return Some(());
        }
        let moment = Moment { caller, time_ns: call.start };
        let (kind, name, bytes) = match self.describe(&call) {
            _ if call.status != 0 => (Kind::Failure, call.name, 0),
            Some(described) => described,
            None => return self.follow_addresses(&call.request, end_ns),
        };
        self.names.get(name as usize).filter(|_| bytes <= MOST_BYTES)?;
        let action = self
            .timeline
            .action(Key { kind, name, status: call.status, site: caller.site, bytes }, &self.names);
        self.timeline.count(action, bytes, call.duration);
        self.trace.totals.count(kind, bytes);
        let is_drawn = self
            .timeline
            .add(Track::Host { thread: call.thread }, Bar { start_ns: call.start, end_ns, action });
        if is_drawn && matches!(kind, Kind::Copy { .. } | Kind::Memset | Kind::Launch | Kind::GraphLaunch) {
            self.timeline.expect_work(call.correlation, action);
        }
        self.replay.judge(moment, &call, &self.names, &self.blocks)?;
        let mut launch = None;
        match call.request {
            Request::Allocate(asked) if call.status == status::MEMORY_ALLOCATION => {
                let card_bytes = self.cards.get(&asked.card).map(|card| card.total_bytes);
                self.shortages.add(moment, &asked, card_bytes, &self.blocks);
            }
            _ if call.status != 0 => {}
            Request::Allocate(allocation) => self.allocate(moment, &allocation, action, end_ns),
            Request::Release(release) => {
                let ended = Vec::from_iter(self.blocks.release(&release, [call.start, end_ns]));
                self.releases.extend(
                    ended
                        .iter()
                        .filter(|entry| is_drawn && entry.block.memory != Memory::Pooled)
                        .map(|entry| (entry.block.site, [call.start, end_ns])),
                );
                self.end_lives(&ended, Some(caller.site));
            }
            Request::Launch(launched) => {
                if self.blocks.is_given_host_memory(&launched) {
                    self.setting.shares(Sharing::AnyKernel);
                }
                launch = Some(launched);
            }
            _ => {}
        }
        if let Some(launch) = launch {
            let first_site = self.timeline.first_site(action);
            let kernel = launch.kernel as usize;
            self.replay.launched(moment, first_site, launch, &self.mangled_names[kernel], &self.blocks);
        } else if kind == Kind::GraphLaunch {
            self.replay.launched_graph(moment, self.timeline.first_site(action));
        }
        call.aftermath.map_or(Some(()), |aftermath| self.step(moment, action, &aftermath))
    }

    /// The kind, the name and the bytes of a call that succeeded. `None` if it has no bar.
    fn describe(&self, call: &Call) -> Option<(Kind, u32, u64)> {
        Some(match &call.request {
            Request::Allocate(allocation) if allocation.address != 0 && allocation.bytes > 0 => {
                (Kind::Allocate(memory_of(allocation)), call.name, allocation.bytes)
            }
            Request::Release(release) if release.address != 0 => {
                let freed = self.blocks.live_at(release.address).map_or(0, |entry| entry.block.bytes);
                (Kind::Release, call.name, freed)
            }
            Request::Transfer(transfer) => {
                let bytes = transfer.extent.into_iter().fold(1, u64::saturating_mul);
                let kind = transfer
                    .from
                    .as_ref()
                    .map_or(Kind::Memset, |from| copy_kind(from.memory, transfer.to.memory));
                (bytes > 0).then_some((kind, call.name, bytes))?
            }
            Request::Launch(launch) => (Kind::Launch, launch.kernel, 0),
            Request::GraphLaunch(_) => (Kind::GraphLaunch, call.name, 0),
            Request::Wait(_) => (Kind::Wait, call.name, 0),
            Request::Start => (Kind::Start, call.name, 0),
            _ => return None,
        })
    }

    #[expect(clippy::unnecessary_wraps, reason = "it ends `call`")]
    fn follow_addresses(&mut self, request: &Request, time_ns: u64) -> Option<()> {
        match *request {
            Request::Alias([host, device]) => self.blocks.set_alias(host, device),
            Request::Map([address, bytes, handle]) => {
                let ended = self.blocks.displace(address, bytes, time_ns);
                self.end_lives(&ended, None);
                self.blocks.map(address, handle);
            }
            Request::Unmap([address, bytes]) => {
                let ended = self.blocks.unmap(address, bytes, time_ns);
                self.end_lives(&ended, None);
            }
            _ => {}
        }
        Some(())
    }

    fn allocate(&mut self, moment: Moment, allocation: &Allocation, action: usize, time_ns: u64) {
        let site = moment.caller.site;
        let call = &self.timeline.actions[action].name.clone();
        let label = sites::allocated_variable(&self.sites.all[site].text, call).unwrap_or_default();
        let mut entry = Entry::new(allocation, action, site, label, time_ns);
        if !entry.block.address.is_null() {
            let ended = self.blocks.displace(allocation.address, allocation.bytes, time_ns);
            self.end_lives(&ended, None);
        }
        if !entry.block.address.is_null() || entry.block.memory == Memory::Array {
            entry.buffer = self.replay.allocate(&entry.block, call);
        }
        if entry.block.memory.is_on_device() {
            self.used_cards.insert(allocation.card);
        }
        if entry.block.memory == Memory::Managed {
            self.setting.shares(Sharing::AnyKernel);
        }
        self.blocks.add(allocation, entry);
    }

    /// `site` is that of the call that released them.
    fn end_lives(&mut self, ended: &[Entry], site: Option<usize>) {
        for entry in ended {
            self.replay.release(entry, site);
            let start_ns = entry.block.start_ns;
            let life = Bar { start_ns, end_ns: entry.block.end_ns.unwrap_or(start_ns), action: entry.action };
            self.timeline.add(Track::Memory, life);
        }
    }

    fn step(&mut self, moment: Moment, action: usize, aftermath: &Aftermath) -> Option<()> {
        let is_launch = matches!(self.timeline.actions[action].kind, Kind::Launch | Kind::GraphLaunch);
        let mut buffers = Vec::new();
        let mut differences = Vec::new();
        for buffer in &aftermath.buffers {
            let Some(listing) = self.blocks.list(buffer.address) else { continue };
            let (kept, changed) = self.versions.take(buffer, listing, &self.blocks.listed[listing])?;
            buffers.push(kept);
            differences.push((buffer.address, changed));
        }
        if is_launch {
            for (address, element) in self.replay.typed_pointers() {
                self.blocks.suggest_element(address, element);
            }
            let seen = buffers.iter().zip(&differences).filter_map(|(kept, (address, changed))| {
                Some(Seen {
                    entry: self.blocks.live_at(*address)?,
                    changed,
                    contents: &self.versions.all[kept.version],
                })
            });
            self.replay.kernel_left(&seen.collect::<Vec<_>>(), &self.names, &self.blocks);
            self.replay.waited_for_launch(moment, aftermath.status, &self.names, &self.blocks);
        }
        buffers.sort_by_key(|kept| std::cmp::Reverse((kept.changed_padding_bytes, kept.changed_bytes)));
        if !buffers.is_empty() {
            self.trace.steps.push(Step { time_ns: moment.time_ns, action, buffers });
        }
        self.setting.has_added_waits = true;
        self.timeline.has_recorders_work = true;
        Some(())
    }

    fn finish(mut self, fate: &Fate) -> Trace {
        self.trace.totals.dropped = fate.dropped;
        if self.last_call_ns == 0 {
            return Trace { problem: self.trace.problem, totals: self.trace.totals, ..Trace::default() };
        }
        // A fault that the program went on from was its own business.
        if let Some(fault) =
            fate.fault.as_ref().filter(|fault| !fate.has_exited && fault.time_ns >= self.last_call_ns)
        {
            let caller = self.sites.caller(&Stack { native: fault.frames.clone(), python: None });
            self.replay.add_sites(&self.sites.all);
            self.replay.host_fault(Moment { caller, time_ns: fault.time_ns }, fault, &self.blocks);
        }
        let end_ns = self.trace.duration_ns;
        for entry in self.blocks.survivors() {
            self.timeline
                .add(Track::Memory, Bar { start_ns: entry.block.start_ns, end_ns, action: entry.action });
        }
        self.timeline.place_work(&self.names);
        // With the driver's pool as its allocator, a framework's every tensor is an allocation.
        let pooled = self.timeline.lines.iter().filter(|line| line.kind == Kind::Allocate(Memory::Pooled));
        let uses_pool = pooled.map(|line| line.count).sum::<u64>() > self.trace.totals.allocations / 2;
        self.setting.framework = self.sites.framework();
        let cache = self.setting.framework.filter(|framework| framework.caches() && !uses_pool);
        self.process.cached_by = cache.map(|framework| framework.name().to_owned());
        self.add_notes(fate);
        // An interpreter, or a framework's cache, leaves its memory to the system on purpose.
        let owes_releases = fate.has_exited && !self.setting.is_python && self.process.cached_by.is_none();
        let used = self.cards.values().filter(|card| {
            self.used_cards.contains(&card.ordinal) || self.used_cards.is_empty() && card.ordinal == 0
        });
        let mut trace = Trace {
            program: self.process.name.clone(),
            cards: used.map(stored_card).collect(),
            processes: vec![self.process],
            findings: self.replay.findings(owes_releases, &self.names, &self.blocks.listed),
            lanes: self.timeline.take_lanes(),
            lines: self.timeline.take_lines(),
            actions: self.timeline.actions,
            blocks: self.blocks.listed,
            versions: self.versions.all,
            ..self.trace
        };
        trace.totals.peak_device_bytes = self.blocks.peak_device_bytes;
        trace.totals.thinned = self.timeline.thinned;
        trace.findings.extend(self.shortages.findings());
        let notes = costs::notes(&trace, &self.releases, self.setting);
        trace.findings.extend(notes);
        for finding in &mut trace.findings {
            self.callers.relate(finding, &mut self.sites);
        }
        trace.sites = self.sites.all;
        trace.sort();
        trace
    }

    fn add_notes(&mut self, fate: &Fate) {
        if let Some(cutoff_ns) = self.timeline.cutoff_ns.filter(|_| self.timeline.thinned > 0) {
            self.trace.note(format!(
                "The timeline, the card's times and the cost notes cover the first {}. {} later events count in the totals only.",
                size::seconds(cutoff_ns as f64 / 1e9),
                size::count(self.timeline.thinned)
            ));
        }
        if self.replay.is_full() {
            self.trace.note(
                "There were too many allocations to check, so mistakes with the later ones are missed."
                    .to_owned(),
            );
        }
        if self.sites.lacks_lines {
            self.trace.note(
                "Some calls have no source line. Build with -g for lines; it changes no speed.".to_owned(),
            );
        }
        if !fate.has_exited {
            self.trace.note(
                "A process ended abruptly. Its calls are all here, but the card's last times may be missing."
                    .to_owned(),
            );
        }
        if self.setting.has_added_waits {
            self.trace
                .note("--bytes waited after each step, so these times are not the program's own.".to_owned());
        }
    }
}

/// Sentences on what a `CUptiResult` means.
fn cupti_refusal(status: u32) -> String {
    let cause = match status {
        33 => "It does not support this virtual GPU",
        35 => "The driver keeps profiling for administrators",
        40 => "The host of this virtual GPU does not allow profiling",
        41 => "It does not work under confidential computing",
        42 => "It does not support mining cards",
        43 => "It does not support this card in MIG mode",
        44 => "It does not support cards that are joined by SLI",
        45 => "It does not support this card under WSL",
        _ => return format!("Its error is {status}, and it may be older than the card. {INSTALL_CUPTI}"),
    };
    format!("{cause} (its error {status}).")
}

fn stored_card(card: &format::Card) -> Card {
    let key = crc32fast::hash(card.uuid.map(u64::to_le_bytes).as_flattened());
    Card { name: card.name.clone(), total_bytes: card.total_bytes, ordinal: card.ordinal, key }
}
