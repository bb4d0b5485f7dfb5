//! Makes the model's copies, memsets and launches on a real card.

use std::ops::Range;

use super::card::Card;
use super::compare::Comparer;
use crate::backend::{
    Arg, Backend, CopyKind, DriverError, FlatCopy, Launch, PitchedCopy, PitchedSide, Result, Stream,
};
use crate::labs::Faults;
use crate::language::types::Type;
use crate::ledger::{BufferId, End, Ranges, Shape, Supply, Value};
use crate::machine::{CardWork, Doubt, Model, Patch, Ran, stored_pointers};
use crate::memory::Address;
use crate::program::{Agreement, Note};

pub struct Mirror<'a> {
    pub card: &'a mut Card,
    pub backend: &'a mut dyn Backend,
    pub model: Model<'a>,
    pub patches: &'a mut Vec<Patch>,
}

impl Mirror<'_> {
    pub fn carry_out(&mut self, work: &CardWork<'_>) -> Result<()> {
        match *work {
            CardWork::Transfer(transfer, stream) => match transfer.supply {
                Supply::Copy(from, kind) => self.copy(transfer.to, from, transfer.shape, kind, stream),
                Supply::Fill(value) => {
                    self.set(transfer.to, value.bits as u8, transfer.shape, stream.unwrap_or(Stream::DEFAULT))
                }
            },
            CardWork::CompareCopy(id, ranges) => self.comparer().compare_copy(id, ranges),
            CardWork::Launch(ran, stream) => self.launch(ran, stream),
        }
    }

    fn comparer(&mut self) -> Comparer<'_> {
        Comparer { card: self.card, backend: self.backend, model: self.model }
    }

    fn locate(&self, id: BufferId, offset: u64) -> Option<Address> {
        self.card.address(self.model.ledger, id, offset, false)
    }

    /// Bytes that are on their way to the card.
    fn bytes_of(&mut self, id: BufferId, range: Range<u64>) -> Vec<u8> {
        let ledger = self.model.ledger;
        let storage = &self.model.memory[id].storage;
        stored_pointers(storage, range.clone(), |_, pointer| {
            let is_unknown = |&target: &BufferId| self.card.address(ledger, target, 0, true).is_none();
            let target =
                pointer.tag.buffer().filter(|&target| ledger[target].home.is_on_device()).filter(is_unknown);
            self.card.out_of_reach.extend(target);
        });
        self.card.bytes_of(ledger, storage, range)
    }

    fn put(&mut self, id: BufferId, offset: u64, bytes: &[u8]) -> Result<()> {
        match self.locate(id, offset) {
            Some(address) if self.model.ledger[id].home.is_on_device() => self.backend.upload(address, bytes),
            Some(address) => self.backend.cpu_write(address, bytes),
            None => Ok(()),
        }
    }

    fn put_model(&mut self, id: BufferId, ranges: &Ranges) -> Result<()> {
        ranges.iter().try_for_each(|range| {
            let bytes = self.bytes_of(id, range.clone());
            self.put(id, range.start, &bytes)
        })
    }

    /// The real address of one end, and whether it is staging memory to free afterwards.
    fn real_end(&mut self, end: &End, shape: &Shape) -> Result<(Address, bool)> {
        match end.buffer.and_then(|id| self.locate(id, end.offset)) {
            Some(address) => Ok((address, false)),
            None => Ok((self.backend.alloc_pageable(shape.extent(end))?, true)),
        }
    }

    fn copy(
        &mut self,
        to: &End,
        from: &End,
        shape: &Shape,
        kind: CopyKind,
        stream: Option<Stream>,
    ) -> Result<()> {
        let Some(source) = from.buffer else { return Ok(()) };
        let ledger = self.model.ledger;
        let (destination, stages_to) = self.real_end(to, shape)?;
        let (origin, stages_from) = self.real_end(from, shape)?;
        if !ledger[source].home.is_on_device() {
            let bytes = self.bytes_of(source, from.offset..from.offset + shape.extent(from));
            self.backend.cpu_write(origin, &bytes)?;
        }
        // The runtime lets a wrong kind pass where the driver's own calls would not.
        let sides = [from, to].map(|end| end.buffer.is_some_and(|id| ledger[id].home.is_on_device()));
        let kind = match (kind, sides) {
            (CopyKind::HostToDevice, [false, true])
            | (CopyKind::DeviceToHost, [true, false])
            | (CopyKind::DeviceToDevice, [true, true]) => kind,
            _ => CopyKind::Inferred,
        };
        let copied = if shape.is_pitched {
            let copy = PitchedCopy {
                to: side(destination, to),
                from: side(origin, from),
                row_bytes: shape.width.bits,
                rows: shape.rows,
                slices: (shape.slices > 1).then_some(shape.slices),
                kind,
            };
            self.backend.copy_pitched(&copy, stream)
        } else {
            self.backend
                .copy(&FlatCopy { to: destination, from: origin, bytes: shape.width.bits, kind }, stream)
        };
        let copied = copied.and_then(|()| self.backend.synchronize());
        if stages_to {
            let mut bytes = vec![0; shape.extent(to) as usize];
            self.backend.cpu_read(destination, &mut bytes)?;
            self.card.downloaded = Some((to.offset, bytes)).filter(|_| copied.is_ok());
            self.backend.free_pageable(destination)?;
        }
        if stages_from {
            self.backend.free_pageable(origin)?;
        }
        copied
    }

    fn set(&mut self, to: &End, byte: u8, shape: &Shape, stream: Stream) -> Result<()> {
        let Some(address) = to.buffer.and_then(|id| self.locate(id, to.offset)) else { return Ok(()) };
        if shape.is_pitched {
            for slice in 0..shape.slices {
                let first = side(address + slice * to.slice_rows * to.pitch.bits, to);
                self.backend.set_rows(&first, byte, shape.width.bits, shape.rows, stream)?;
            }
        } else {
            self.backend.set(address, byte, shape.width.bits, stream)?;
        }
        self.backend.synchronize()
    }

    fn argument(&mut self, value: Value, ty: &Type) -> Arg {
        let bytes = self.model.program.types.bytes(ty).unwrap_or(8);
        match (ty, value.tag.buffer()) {
            (Type::Struct(_), Some(id)) => Arg::Bytes(self.bytes_of(id, 0..bytes)),
            (Type::Scalar(_), _) => Arg::Bytes(value.bits.to_le_bytes()[..bytes as usize].to_vec()),
            _ => Arg::Pointer(self.card.translated(self.model.ledger, value).unwrap_or(Address(value.bits))),
        }
    }

    /// Why a kernel is to be kept from the card, if it is.
    fn reason_to_keep_back(&mut self, ran: &Ran<'_>) -> Option<&'static str> {
        let may_fault = (ran.faulted || ran.has_races) && self.card.faults == Faults::Predict;
        Some(match ran.doubt {
            Some(Doubt::Strays) => "it strays outside what the model can vouch for",
            Some(Doubt::MayHang) => "it could hang there",
            Some(Doubt::Partial) => "only some of its blocks were checked",
            None if ran.shared_bytes > self.backend.info().shared_bytes_per_block => {
                "it needs more than the default shared memory"
            }
            None if ran
                .footprints
                .iter()
                .any(|footprint| self.card.out_of_reach.contains(&footprint.buffer)) =>
            {
                "it follows a pointer that a kernel made, and whose value on the card is lost"
            }
            None if may_fault => {
                self.card.held_back_a_kernel = true;
                if ran.faulted { "it is predicted to fault" } else { "a race can lead to a fault" }
            }
            None => return None,
        })
    }

    fn keep_back(&mut self, ran: &Ran<'_>, why: &str) -> Result<()> {
        let name = &self.model.program.routines[ran.routine].name;
        let message =
            format!("`{name}` was not launched on the card, because {why}. Its results are the model's.");
        if self.card.notes.iter().all(|note| note.message != message) {
            self.card.notes.push(Note { line: self.model.ledger.line(self.model.span), message });
        }
        ran.footprints
            .iter()
            .try_for_each(|footprint| self.put_model(footprint.buffer, &footprint.touches.changed()))
    }

    /// The host writes to the model only, so the card gets what the kernel found in page-locked memory.
    fn put_host_bytes(&mut self, ran: &Ran<'_>) -> Result<()> {
        let ledger = self.model.ledger;
        for (id, before) in ran.host_bytes {
            let buffer = &ledger[*id];
            let registered = buffer.registrations.iter().map(|own| own.range.clone());
            for range in registered.chain(buffer.is_backed.then_some(0..buffer.bytes)) {
                self.put(*id, range.start, &self.card.bytes_of(ledger, before, range))?;
            }
        }
        Ok(())
    }

    /// Copies go to the buffer beside a real array, so the array gets its texels when a kernel is to read them.
    fn fill_arrays(&mut self, ran: &Ran<'_>) -> Result<()> {
        let ledger = self.model.ledger;
        for id in ran.footprints.iter().map(|footprint| footprint.buffer) {
            if let Some(array) = ledger.textures.arrays.get(&id).and_then(|array| array.real) {
                self.backend.fill_array(array, Address(ledger[id].address))?;
                self.backend.synchronize()?;
            }
        }
        Ok(())
    }

    fn launch(&mut self, ran: &Ran<'_>, stream: Stream) -> Result<()> {
        let types = &self.model.program.routines[ran.routine].parameter_types;
        let args = ran.arguments.iter().zip(types).map(|(value, ty)| self.argument(*value, ty)).collect();
        if let Some(why) = self.reason_to_keep_back(ran) {
            return self.keep_back(ran, why);
        }
        let Some((module, name)) = self.card.kernel(ran.routine) else {
            return self.keep_back(ran, "NVRTC was not given it");
        };
        self.put_host_bytes(ran)?;
        self.fill_arrays(ran)?;
        let launch =
            Launch { grid: ran.shape.grid, block: ran.shape.block, shared_bytes: ran.shared_bytes, args };
        let outcome = self
            .backend
            .launch_from(module, &name, &launch, stream)
            .and_then(|()| self.backend.synchronize());
        self.card.comparison.kernels_launched += 1;
        match (outcome, ran.faulted) {
            (Ok(()), false) => self.compare_results(ran),
            (Err(error), true) if error.is_sticky() => Err(error),
            (outcome, _) => {
                let card = outcome.map_or_else(DriverError::runtime_name, |()| "no error".to_owned());
                let model = if ran.faulted { "faults" } else { "runs through" };
                let message = format!("In the model this kernel {model}, but the card gave {card}.");
                self.comparer().disagree(Agreement::Different, message, None);
                outcome
            }
        }
    }

    /// The model takes over harmless differences, so that they cannot grow; the card is put right after others.
    fn compare_results(&mut self, ran: &Ran<'_>) -> Result<()> {
        for footprint in ran.footprints {
            let changed = footprint.touches.changed();
            match self.comparer().compare_kernel(
                footprint.buffer,
                &changed,
                ran.uses_atomics || ran.has_races,
            )? {
                Some(patches) => self.patches.extend(patches),
                None => self.put_model(footprint.buffer, &changed)?,
            }
        }
        Ok(())
    }
}

fn side(base: Address, end: &End) -> PitchedSide {
    PitchedSide { slice_rows: end.slice_rows, ..PitchedSide::rows(base, end.pitch.bits) }
}
