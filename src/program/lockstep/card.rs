//! A program's kernels and symbols on a real card, and where the card has each byte of the model.
//!
//! Device and pinned addresses are the card's own. Pageable memory exists only in the model, so it is staged
//! for a copy, and registered memory and symbols have stand-ins whose addresses are swapped in.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::backend::nvrtc::{self, Cubin};
use crate::backend::{self, Backend, Module};
use crate::labs::Faults;
use crate::language::DeviceSource;
use crate::language::code::Program;
use crate::ledger::{BufferId, Ledger, Value};
use crate::machine::{Storage, stored_pointers};
use crate::memory::Address;
use crate::program::{Comparison, Note};

/// Loads programs onto a card, and keeps the last device code that NVRTC compiled.
#[derive(Default)]
pub struct Cards {
    /// With its source and the names asked for.
    compiled: Option<(String, Arc<Cubin>)>,
}

impl Cards {
    /// The error says why the simulator must do.
    pub(super) fn load(
        &mut self,
        program: &Program,
        faults: Faults,
        backend: &mut dyn Backend,
    ) -> Result<Card, String> {
        if program.uses_managed_memory() {
            return Err("it uses managed memory".to_owned());
        }
        let source = &program.device_source;
        let names = source.names();
        let mut card = Card { faults, ..Card::default() };
        if names.is_empty() {
            return Ok(card);
        }
        let key = format!("{}{names:?}", source.text);
        let cubin = match self.compiled.take().filter(|(known, _)| *known == key) {
            Some((_, cubin)) => cubin,
            None => Arc::new(
                nvrtc::compile(&source.text, &names, backend.info()).map_err(|error| error.to_string())?,
            ),
        };
        self.compiled = Some((key, cubin.clone()));
        card.load(backend, source, &cubin)
            .map_err(|error| format!("the driver refused its compiled kernels: {error}"))?;
        Ok(card)
    }
}

/// What a live run keeps about its card.
#[derive(Default)]
pub struct Card {
    module: Option<Module>,
    /// By routine.
    kernels: HashMap<usize, String>,
    symbols: HashMap<BufferId, u64>,
    /// Buffers that only kernels know the address of, such as a virtual table, once the card has been given the
    /// model's address for one.
    pub out_of_reach: HashSet<BufferId>,
    pub faults: Faults,
    /// What the last copy brought into pageable memory, and from which offset.
    pub downloaded: Option<(u64, Vec<u8>)>,
    pub comparison: Comparison,
    pub held_back_a_kernel: bool,
    pub notes: Vec<Note>,
}

impl Card {
    /// `cubin` was compiled with [`DeviceSource::names`].
    fn load(
        &mut self,
        backend: &mut dyn Backend,
        source: &DeviceSource,
        cubin: &Cubin,
    ) -> backend::Result<()> {
        let module = backend.load_module(&cubin.image)?;
        let (kernels, symbols) = cubin.lowered_names.split_at(source.kernels.len());
        self.kernels =
            source.kernels.iter().map(|(routine, _)| *routine).zip(kernels.iter().cloned()).collect();
        for ((id, _), name) in source.symbols.iter().zip(symbols) {
            match backend.module_global(module, name) {
                Ok((address, _)) => self.symbols.insert(*id, address.0),
                Err(error) => return backend.unload_module(module).and(Err(error)),
            };
        }
        self.module = Some(module);
        Ok(())
    }

    pub fn module(&self) -> Option<Module> {
        self.module
    }

    pub fn kernel(&self, routine: usize) -> Option<(Module, String)> {
        self.module.zip(self.kernels.get(&routine).cloned())
    }

    /// Where the card has a byte of the model, as the host or as a kernel addresses it.
    pub fn address(&self, ledger: &Ledger, id: BufferId, offset: u64, for_kernel: bool) -> Option<Address> {
        let buffer = &ledger[id];
        let just_past = || buffer.registration_at(offset.wrapping_sub(1)).filter(|_| for_kernel);
        let registered = buffer.registration_at(offset).or_else(just_past).map(|own| {
            let stand_in = if for_kernel { own.stand_in_alias } else { own.stand_in };
            stand_in.wrapping_sub(own.range.start)
        });
        let base = registered
            .or(buffer.is_backed.then_some(buffer.address))
            .or_else(|| self.symbols.get(&id).copied());
        base.map(|base| Address(base) + offset)
    }

    pub fn translated(&self, ledger: &Ledger, pointer: Value) -> Option<Address> {
        let id = pointer.tag.buffer()?;
        self.address(ledger, id, ledger[id].offset_of(pointer.bits) as u64, true)
    }

    /// The model's bytes, with the card's addresses in place of its pointers.
    pub fn bytes_of(&self, ledger: &Ledger, storage: &Storage, range: Range<u64>) -> Vec<u8> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        storage.read(range.start, &mut bytes);
        stored_pointers(storage, range.clone(), |offset, pointer| {
            if let Some(address) = self.translated(ledger, pointer) {
                bytes[(offset - range.start) as usize..][..8].copy_from_slice(&address.0.to_le_bytes());
            }
        });
        bytes
    }
}
