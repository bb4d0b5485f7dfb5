//! Launches: which of them a fault may have come from, and where their arguments point.

use std::collections::{HashMap, VecDeque};

use super::super::kernels::{self, Parameter};
use super::{Blocks, Caller, Moment, Names, Replay, UNKNOWN};
use crate::ledger::event::{self, CallStart, Faulted, StaleArgument, Suspect, SuspectArgument, Target};
use crate::ledger::{BufferId, Fault, LaunchShape};
use crate::memory::Element;
use crate::trace::format::{self, Launch, Request, WaitScope};

const MOST_UNFINISHED: usize = 64;
const MOST_STALE: usize = 100;
/// No launch of a graph names a stream that a wait could name.
const ANY_STREAM: u64 = u64::MAX;

#[derive(Default)]
pub struct Launches {
    /// The newest that nothing has waited for, oldest first.
    unfinished: VecDeque<Launched>,
    /// Some that were older still have been forgotten.
    has_forgotten: bool,
    /// Launches that were given released memory, and how often. They are told last, in case a fault proves one wrong.
    stale: Vec<(Launched, SuspectArgument, u64)>,
    signatures: HashMap<u32, Vec<Parameter>>,
}

#[derive(Clone)]
pub struct Launched {
    pub moment: Moment,
    /// Its site is that of its kernel's first launch.
    is_placed_by_kin: bool,
    /// A graph's has no kernel.
    launch: Option<Launch>,
}

impl Launched {
    fn new(moment: Moment, first_site: usize, launch: Option<Launch>) -> Self {
        let is_placed_by_kin = moment.caller.site == UNKNOWN;
        let site = if is_placed_by_kin { first_site } else { moment.caller.site };
        Self {
            moment: Moment { caller: Caller { site, ..moment.caller }, ..moment },
            is_placed_by_kin,
            launch,
        }
    }

    pub fn kernel<'a>(&self, names: &'a Names) -> &'a str {
        self.launch.as_ref().map_or("a graph", |launch| &names[launch.kernel as usize])
    }

    fn stream(&self) -> u64 {
        self.launch.as_ref().map_or(ANY_STREAM, |launch| launch.stream)
    }
}

impl Launches {
    /// A call has succeeded, and so has whatever it waited for.
    pub fn follow(&mut self, request: &Request) {
        let stream = match request {
            Request::Wait(WaitScope::Device) => {
                self.has_forgotten = false;
                return self.unfinished.clear();
            }
            Request::Wait(WaitScope::Stream(stream)) => *stream,
            Request::Transfer(copy) if !copy.is_async && copy.to.memory == format::Memory::Pageable => {
                copy.stream
            }
            _ => return,
        };
        self.unfinished.retain(|launched| launched.stream() != stream);
        self.has_forgotten &= !self.unfinished.is_empty();
    }

    fn add(&mut self, launched: Launched) {
        if self.unfinished.len() == MOST_UNFINISHED {
            self.unfinished.pop_front();
            self.has_forgotten = true;
        }
        self.unfinished.push_back(launched);
    }

    fn parameter(&self, launch: &Launch, argument: u32) -> Parameter {
        let signature = self.signatures.get(&launch.kernel);
        signature
            .and_then(|signature| signature.get(argument as usize))
            .copied()
            .unwrap_or(Parameter::Unknown)
    }

    pub fn newest(&self) -> Option<&Launched> {
        self.unfinished.back()
    }

    pub fn add_stale(&mut self, launched: &Launched, argument: SuspectArgument) {
        let site = launched.moment.caller.site;
        if let Some((.., count)) = self.stale.iter_mut().find(|(known, ..)| known.moment.caller.site == site)
        {
            *count += 1;
        } else if self.stale.len() < MOST_STALE {
            self.stale.push((launched.clone(), argument, 1));
        }
    }
}

/// The buffer at an address that was released before this time.
pub fn released_at(blocks: &Blocks, address: u64, time_ns: u64) -> Option<BufferId> {
    blocks.freed_at(address).filter(|entry| entry.block.end_ns <= Some(time_ns))?.buffer
}

impl Replay {
    pub(super) fn refused_launch(&mut self, launch: &Launch, kernel: &str) {
        if !self.ledger.device.is_card() {
            return;
        }
        self.announce(&CallStart);
        self.announce(&event::Launch {
            kernel,
            shape: LaunchShape { grid: launch.grid, block: launch.block },
            most_threads: None,
            shared_bytes: launch.shared_bytes,
            // The program may have raised the limit.
            most_shared_bytes: u64::MAX,
            cause: None,
        });
    }

    pub fn launched(
        &mut self,
        moment: Moment,
        first_site: usize,
        launch: Launch,
        mangled: &str,
        blocks: &Blocks,
    ) {
        self.launches.signatures.entry(launch.kernel).or_insert_with(|| kernels::parameters(mangled));
        let mut stale = None;
        for word in launch.words.iter().filter(|word| word.is_whole && word.value != 0) {
            if blocks.live_at(word.value).is_none()
                && matches!(self.launches.parameter(&launch, word.argument), Parameter::Pointer(_))
                && let Some(buffer) = released_at(blocks, word.value, moment.time_ns)
            {
                let target = Target::Released(buffer);
                stale = Some(SuspectArgument {
                    index: Some(word.argument),
                    is_pointer: true,
                    address: word.value,
                    target,
                });
            }
        }
        let launched = Launched::new(moment, first_site, Some(launch));
        if let Some(argument) = stale {
            self.launches.add_stale(&launched, argument);
        }
        self.launches.add(launched);
    }

    /// The newest launch's pointers, each with the type that its kernel takes it for.
    pub fn typed_pointers(&self) -> Vec<(u64, Element)> {
        let Some(launch) = self.launches.newest().and_then(|newest| newest.launch.as_ref()) else {
            return Vec::new();
        };
        let typed = |word: &format::Word| match self.launches.parameter(launch, word.argument) {
            Parameter::Pointer(Some(element)) => Some((word.value, element)),
            _ => None,
        };
        launch.words.iter().filter_map(typed).collect()
    }

    pub fn launched_graph(&mut self, moment: Moment, first_site: usize) {
        self.launches.add(Launched::new(moment, first_site, None));
    }

    /// `--bytes` has waited for the newest launch.
    pub fn waited_for_launch(&mut self, moment: Moment, status: u32, names: &Names, blocks: &Blocks) {
        self.now = moment;
        if format::is_sticky(status) {
            self.fault_shows(status, names, blocks);
        } else {
            self.launches.unfinished.pop_back();
        }
    }

    /// A call has failed with a kernel's fault.
    pub(super) fn fault_shows(&mut self, status: u32, names: &Names, blocks: &Blocks) {
        if self.ledger.surfaced_fault().is_some() {
            return;
        }
        let suspects: Vec<_> =
            self.launches.unfinished.iter().map(|launched| self.suspect(launched, names, blocks)).collect();
        self.announce(&CallStart);
        let cause =
            self.announce(&Faulted { status, suspects: &suspects, has_more: self.launches.has_forgotten });
        let span = cause.map_or(self.span(), |cause| self.diagnosis.span_of(cause));
        self.ledger.fault = Some(Fault { status, cause, span, has_surfaced: true });
        self.launches.stale.retain(|(launched, ..)| self.spans[launched.moment.caller.site] != span);
    }

    fn suspect<'a>(&self, launched: &Launched, names: &'a Names, blocks: &Blocks) -> Suspect<'a> {
        let mut arguments = Vec::new();
        for (launch, word) in
            launched.launch.iter().flat_map(|launch| launch.words.iter().map(move |word| (launch, word)))
        {
            let parameter = self.launches.parameter(launch, word.argument);
            let is_pointer = matches!(parameter, Parameter::Pointer(_));
            // A library's structs have gaps, with whatever lay on the stack.
            let may_point = is_pointer || parameter == Parameter::Unknown && launched.moment.caller.is_direct;
            let is_on_host = self.host_memory.iter().any(|&[start, end]| (start..end).contains(&word.value));
            let target = match released_at(blocks, word.value, launched.moment.time_ns) {
                _ if !may_point || blocks.live_at(word.value).is_some() => continue,
                Some(buffer) => Target::Released(buffer),
                None if is_on_host && blocks.freed_at(word.value).is_none() => Target::Pageable,
                None if is_pointer && word.value == 0 => Target::Null,
                None => continue,
            };
            arguments.push(SuspectArgument {
                index: Some(word.argument),
                is_pointer,
                address: word.value,
                target,
            });
        }
        Suspect {
            kernel: launched.kernel(names),
            span: self.spans[launched.moment.caller.site],
            step: launched.moment.time_ns,
            is_placed_by_kin: launched.is_placed_by_kin,
            arguments,
        }
    }

    pub(super) fn tell_of_stale_arguments(&mut self, names: &Names) {
        for (launched, argument, count) in std::mem::take(&mut self.launches.stale) {
            self.now = launched.moment;
            self.announce(&StaleArgument { kernel: launched.kernel(names), argument, count });
        }
    }
}
