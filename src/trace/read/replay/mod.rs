//! Writes a process's calls into a ledger, and announces them to the same rules as a run's.
//!
//! A trace knows less than a run: no variable, no size of a pageable buffer and no access. So it announces only what
//! it is sure of: calls that the card refused, and calls whose arguments the user's own code chose.

mod contents;
mod evidence;
mod launches;
mod transfers;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

pub use self::contents::Seen;
use self::evidence::Known;
use self::launches::Launches;
use super::blocks::{Blocks, Entry};
use super::file::HostFault;
use super::sites::{Caller, UNKNOWN};
use super::timeline::Names;
use crate::backend::DeviceInfo;
use crate::diagnosis::{Code, Diagnosis};
use crate::ledger::event::{
    Access, Action, AliasAsked, CallEnd, CallStart, Death, Died, Event, Exited, Observer, Position, Register,
    Release, Unregister, Unresolved,
};
use crate::ledger::{
    self, Allocator, Buffer, BufferId, Cause, Device, Home, Ledger, NamedLine, Origin, Place, Registration,
    Released, Releaser, Rows, Span, Touch, Value, status,
};
use crate::memory::HostFlags;
use crate::trace::format::{self, Call, Request};
use crate::trace::{Block, BlockBytes, Finding, Memory, Site};

/// The ledger keeps every buffer, so it stops taking them here.
const MOST_BUFFERS: usize = 1_000_000;
/// The size of memory whose end is not known.
const ENDLESS: u64 = 1 << 60;
/// A null pointer, with a member's offset or a small index.
const NULL_PAGES: u64 = 1 << 16;

#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub caller: Caller,
    pub time_ns: u64,
}

pub struct Replay {
    ledger: Ledger,
    diagnosis: Diagnosis,
    now: Moment,
    /// For each site.
    spans: Vec<Span>,
    files: HashMap<String, u32>,
    /// Stand-ins for memory that CUDA did not allocate, by site and by which argument it is.
    strangers: HashMap<(usize, bool), BufferId>,
    launches: Launches,
    pub host_memory: Vec<[u64; 2]>,
}

impl Default for Replay {
    fn default() -> Self {
        let device = Device { info: DeviceInfo::default(), attributes: Vec::new() };
        let mut declarations = ledger::Declarations::default();
        // The first file is the one that a line of no file has. With two, every line is told with its file.
        declarations.spans.add_file("".into());
        let mut replay = Self {
            ledger: Ledger::new(Arc::new(declarations), Rc::new(device)),
            diagnosis: Diagnosis::default(),
            now: Moment::default(),
            spans: Vec::new(),
            files: HashMap::new(),
            strangers: HashMap::new(),
            launches: Launches::default(),
            host_memory: Vec::new(),
        };
        replay.add_sites(&[Site { file: "an unknown place".to_owned(), ..Site::default() }]);
        replay
    }
}

impl Replay {
    /// The first card's limits stand for all.
    pub fn set_card(&mut self, card: &format::Card) {
        if self.ledger.device.is_card() {
            return;
        }
        let info = DeviceInfo {
            index: Some(card.ordinal),
            driver_cuda_version: card.driver_version,
            max_threads_per_block: card.max_threads_per_block,
            max_block: card.max_block,
            max_grid: card.max_grid,
            kernels_reach_pageable: card.kernels_reach_pageable,
            ..DeviceInfo::default()
        };
        self.ledger.device = Rc::new(Device { info, attributes: Vec::new() });
    }

    /// Gives a span to each site that has none yet.
    pub fn add_sites(&mut self, sites: &[Site]) {
        let Some(declarations) = Arc::get_mut(&mut self.ledger.declarations) else { return };
        for site in &sites[self.spans.len()..] {
            let next = self.files.len() as u32 + 1;
            let file = *self.files.entry(site.file.clone()).or_insert_with(|| {
                declarations.spans.add_file(site.file.as_str().into());
                next
            });
            self.spans.push(declarations.spans.intern(Place { file, line: site.line, column: 0 }));
        }
    }

    pub fn is_full(&self) -> bool {
        self.ledger.buffers.count() >= MOST_BUFFERS
    }

    fn span(&self) -> Span {
        self.spans[self.now.caller.site]
    }

    fn announce<'a>(&mut self, event: impl Into<Event<'a>>) -> Option<Cause> {
        self.announce_of(None, event)
    }

    /// `kernel` is the one that does it.
    fn announce_of<'a>(&mut self, kernel: Option<&str>, event: impl Into<Event<'a>>) -> Option<Cause> {
        let position = Position { span: self.span(), step: self.now.time_ns, thread: None };
        self.diagnosis.hear(event.into(), &self.ledger, &mut Known { position, kernel })
    }

    pub fn allocate(&mut self, block: &Block, call: &str) -> Option<BufferId> {
        if self.is_full() {
            return None;
        }
        let (home, usual) = match block.memory {
            Memory::Pinned => (Home::Pinned, Allocator::CudaHostAlloc),
            Memory::Registered => (Home::Heap, Allocator::Malloc),
            Memory::Managed => (Home::Managed, Allocator::CudaMallocManaged),
            Memory::Pooled => (Home::Device, Allocator::CudaMallocAsync),
            Memory::Pitched => (Home::Device, Allocator::CudaMallocPitch),
            Memory::Array => (Home::Device, Allocator::CudaMallocArray),
            Memory::Device | Memory::Virtual => (Home::Device, Allocator::CudaMalloc),
        };
        let by = Allocator::OF_CUDA.into_iter().find(|allocator| allocator.name() == call).unwrap_or(usual);
        let mut buffer = Buffer {
            address: block.address.0,
            bytes: block.bytes,
            home,
            origin: Origin::Allocation { by, label: Some(block.label.as_str().into()) },
            span: self.spans[block.site],
            step: block.start_ns,
            rows: block.rows.map(|[row_bytes, pitch_bytes, rows, slices]| Rows {
                row_bytes,
                pitch_bytes,
                rows,
                slices,
            }),
            flags: HostFlags(block.flags),
            ..Buffer::default()
        };
        if block.memory == Memory::Registered {
            buffer.origin = Origin::Foreign;
            buffer.registrations.push(Registration {
                range: 0..block.bytes,
                span: std::mem::take(&mut buffer.span),
                flags: buffer.flags,
                stand_in: buffer.address,
                stand_in_alias: buffer.address,
                alias: buffer.address,
            });
        }
        Some(self.ledger.buffers.add(buffer))
    }

    /// With no `site`, it ended with its context.
    pub fn release(&mut self, entry: &Entry, site: Option<usize>) {
        let Some(id) = entry.buffer else { return };
        let by = self.ledger[id]
            .allocator()
            .filter(|_| site.is_some())
            .map_or(Releaser::CudaDeviceReset, Allocator::releaser);
        self.ledger.buffers.release(id, Released { by, span: self.spans[site.unwrap_or(UNKNOWN)] });
    }

    fn stranger(&mut self, address: u64, home: Home, is_source: bool) -> BufferId {
        let buffers = &mut self.ledger.buffers;
        let id = *self
            .strangers
            .entry((self.now.caller.site, is_source))
            .or_insert_with(|| buffers.add(Buffer::default()));
        self.ledger[id] =
            Buffer { address, bytes: ENDLESS, home, origin: Origin::Foreign, ..Buffer::default() };
        id
    }

    /// Before the call has changed `blocks`. `None` if it names a kernel that has no record.
    pub fn judge(&mut self, moment: Moment, call: &Call, names: &Names, blocks: &Blocks) -> Option<()> {
        self.now = moment;
        if call.status == 0 {
            self.launches.follow(&call.request);
        }
        if format::is_sticky(call.status) {
            self.fault_shows(call.status, names, blocks);
            self.tell_of_sticky_error(call, names);
            return Some(());
        }
        let is_refused = call.status != 0;
        let is_direct = moment.caller.is_direct;
        match &call.request {
            Request::Transfer(transfer) if is_refused || is_direct => {
                self.transfer(transfer, is_refused, blocks);
            }
            Request::Release(release) if call.status == status::INVALID_VALUE => {
                self.refused_release(release, blocks);
            }
            Request::Launch(launch) if is_refused => {
                self.refused_launch(launch, names.get(launch.kernel as usize)?);
            }
            // Libraries try these two to learn what a pointer is.
            Request::Allocate(asked)
                if is_direct && is_refused && asked.memory == format::Memory::Registered =>
            {
                self.refused_registration(asked, blocks);
            }
            Request::Alias([host, _]) if is_direct && call.status == status::INVALID_VALUE => {
                let known = blocks.live_at(*host).and_then(|entry| entry.buffer);
                let buffer = known.unwrap_or_else(|| self.stranger(*host, Home::Heap, false));
                self.announce(&AliasAsked { buffer, offset: host - self.ledger[buffer].address });
            }
            Request::Allocate(_) if is_refused => self.ledger.failed_allocation = Some(self.span()),
            _ => {}
        }
        Some(())
    }

    fn tell_of_sticky_error(&mut self, call: &Call, names: &Names) {
        let call = ledger::Call {
            name: names[call.name as usize].as_str().into(),
            span: self.span(),
            step: call.start,
            request: if matches!(call.request, Request::Wait(_)) {
                ledger::Request::Wait
            } else {
                ledger::Request::Other
            },
            stream: None,
            status: Some(call.status),
        };
        self.announce(&CallEnd { call: &call, arguments: &[] });
    }

    fn refused_release(&mut self, release: &format::Release, blocks: &Blocks) {
        let address = release.address;
        let known = blocks.live_at(address).or(blocks.freed_at(address)).and_then(|entry| entry.buffer);
        let by = match (release.memory, known) {
            (format::Memory::Device, _) => Releaser::CudaFree,
            (format::Memory::Pinned, _) => Releaser::CudaFreeHost,
            (format::Memory::Registered, Some(buffer)) => {
                self.announce(&Unregister { buffer, offset: address - self.ledger[buffer].address });
                return;
            }
            _ => return,
        };
        let buffer = known.unwrap_or_else(|| self.stranger(address, Home::Heap, false));
        self.announce(&CallStart);
        self.announce(&Release { buffer, pointer: Value::plain(address), by });
    }

    fn refused_registration(&mut self, asked: &format::Allocation, blocks: &Blocks) {
        if let Some(buffer) = blocks.live_within(asked.address, asked.bytes).and_then(|entry| entry.buffer) {
            let offset = asked.address.saturating_sub(self.ledger[buffer].address);
            self.announce(&Register { buffer, offset, bytes: asked.bytes });
        }
    }

    /// The process died of a segmentation fault.
    pub fn host_fault(&mut self, moment: Moment, fault: &HostFault, blocks: &Blocks) {
        self.now = moment;
        let touch = if fault.is_write { Touch::Write } else { Touch::Read };
        let pointer = Value::plain(fault.address);
        let on_device = blocks.live_at(fault.address).filter(|entry| entry.block.memory.is_on_device());
        let cause = match on_device.or(blocks.freed_at(fault.address)).and_then(|entry| entry.buffer) {
            Some(buffer) => {
                let Buffer { home, address, .. } = self.ledger[buffer];
                let offset = (fault.address - address) as i64;
                self.announce(&Access {
                    pointer,
                    bytes: 0,
                    align: 1,
                    touch,
                    on_device: false,
                    buffer,
                    home,
                    offset,
                    fits: true,
                })
            }
            None if fault.address < NULL_PAGES => {
                self.announce(&Unresolved { pointer, action: Action::Access(touch, 0) })
            }
            None => None,
        };
        self.announce(&Died { death: Death::SegmentationFault, cause });
    }

    pub fn findings(mut self, owes_releases: bool, names: &Names, listed: &[Block]) -> Vec<Finding> {
        self.tell_of_stale_arguments(names);
        // A program that gave up over a mistake had no chance to release the rest.
        if owes_releases && !self.diagnosis.findings().iter().any(crate::diagnosis::Finding::is_error) {
            self.announce(&Exited { status: 0 });
        }
        let site_of = |span: Span| self.spans.iter().position(|&known| known == span).unwrap_or(UNKNOWN);
        let listing_of = |id: BufferId| {
            let buffer = &self.ledger[id];
            listed.iter().position(|block| block.address.0 == buffer.address && block.start_ns == buffer.step)
        };
        // Nothing tells a trace whether a size was worked out from the pitch.
        let found = self.diagnosis.findings().into_iter().filter(|found| found.code != Code::PitchLatent);
        let stored = found.map(|found| Finding {
            code: found.code,
            is_error: found.is_error(),
            site: site_of(found.position.span),
            related: found.related.into_iter().map(|(span, label)| (site_of(span), label)).collect(),
            message: NamedLine::without_unknown(&found.message),
            fix: NamedLine::without_unknown(&found.fix),
            count: found.count,
            time_ns: found.position.step,
            bytes: found.bytes.and_then(|span| {
                Some(BlockBytes { block: listing_of(span.buffer)?, offset: span.offset, bytes: span.bytes })
            }),
            cost: None,
        });
        stored.collect()
    }
}
