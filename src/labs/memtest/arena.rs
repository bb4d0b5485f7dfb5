//! The memory under test: many allocations, counted through as one run of offsets, and freed however the test ends.

use std::ops::Range;

use serde::Serialize;

use super::kernels::{self, Log, MAP_CELLS, Span};
use super::settings::{BLOCK_BYTES, Budget};
use super::{SURROUNDING_BYTES, WORD_BYTES};
use crate::backend::{Backend, DriverError, Event, Stream};
use crate::labs::timing::kernels::Call;
use crate::labs::{Context, LabError, Outcome};
use crate::memory::size::{self, GIB};
use crate::memory::{Address, overlap};

const LARGEST_PIECE_BYTES: u64 = GIB;

pub struct Arena<'a, 'b, P: Serialize> {
    pub cx: &'a mut Context<'b, P>,
    /// How many of its bytes are tested. A small test holds more, to displace the cache with.
    pub bytes: u64,
    pub log: Log,
    /// To time work between.
    pub events: Vec<Event>,
    pieces: Vec<Span>,
}

impl<'a, 'b, P: Serialize> Arena<'a, 'b, P> {
    /// Gets all that the test needs besides the memory to test, so that what is free afterwards can all be taken.
    pub fn prepare(cx: &'a mut Context<'b, P>) -> Outcome<Self> {
        kernels::ALL.iter().try_for_each(|kernel| cx.backend.preload(kernel))?;
        let log = Log { address: cx.backend.alloc_device(Log::BYTES)?, cell_shift: 0 };
        let mut arena = Self { cx, bytes: 0, log, events: Vec::new(), pieces: Vec::new() };
        log.clear(arena.backend())?;
        for _ in 0..2 {
            let event = arena.backend().create_event()?;
            arena.events.push(event);
        }
        Ok(arena)
    }

    pub fn backend(&mut self) -> &mut dyn Backend {
        self.cx.backend
    }

    /// Allocates the budget. Of all free memory, it is content with what the driver gives.
    pub fn fill(&mut self, budget: &Budget) -> Outcome<()> {
        let cache_bytes = self.backend().info().beyond_cache_bytes();
        let wanted = budget.bytes.max(cache_bytes).next_multiple_of(BLOCK_BYTES);
        let mut piece_bytes = LARGEST_PIECE_BYTES;
        let mut held = 0;
        while held < wanted && piece_bytes >= BLOCK_BYTES {
            self.cx.stop_if_cancelled()?;
            let bytes = piece_bytes.min(wanted - held);
            match self.backend().alloc_device(bytes) {
                Ok(address) => {
                    self.pieces.push(Span { address, offset: held, bytes });
                    held += bytes;
                }
                Err(DriverError::OUT_OF_MEMORY) => piece_bytes /= 2,
                Err(error) => return Err(error.into()),
            }
        }
        let least = if budget.is_demanded { wanted } else { cache_bytes.max(BLOCK_BYTES) };
        if held < least {
            return Err(LabError::Unsupported(format!(
                "The driver gave only {} of the {} that this test needs. Free some memory on the card.",
                size::bytes(held),
                size::bytes(least)
            )));
        }
        self.bytes = held.min(budget.bytes);
        self.log.cell_shift =
            self.bytes.div_ceil(MAP_CELLS).max(SURROUNDING_BYTES).next_power_of_two().ilog2();
        Ok(())
    }

    /// Where a range of offsets lies, in order.
    pub fn spans(&self, offsets: &Range<u64>) -> Vec<Span> {
        let part_of = |piece: &Span| {
            let shared = overlap(offsets, &(piece.offset..piece.offset + piece.bytes));
            (!shared.is_empty()).then(|| Span {
                address: piece.address + (shared.start - piece.offset),
                offset: shared.start,
                bytes: shared.end - shared.start,
            })
        };
        self.pieces.iter().filter_map(part_of).collect()
    }

    /// The address of a tested word.
    pub fn address_of(&self, offset: u64) -> Address {
        self.spans(&(offset..offset + WORD_BYTES)).first().map_or(Address::NULL, |span| span.address)
    }

    pub fn launch(&mut self, Call(kernel, launch): &Call) -> Outcome<()> {
        Ok(self.backend().launch(kernel, launch, Stream::DEFAULT)?)
    }

    /// Reads several times what the L2 cache holds. That sends every written line out to device memory, so
    /// whatever is read next has come from there. No instruction does this: `ld.cg` passes by L1 alone.
    pub fn displace_cache(&mut self) -> Outcome<()> {
        let bytes = self.backend().info().beyond_cache_bytes();
        for span in self.spans(&(0..bytes)) {
            self.launch(&kernels::displace_cache(span, self.log))?;
        }
        Ok(())
    }

    pub fn write_word(&mut self, offset: u64, word: u64) -> Outcome<()> {
        let address = self.address_of(offset);
        self.backend().upload(address, &word.to_le_bytes())?;
        self.displace_cache()
    }

    pub fn read_word(&mut self, offset: u64) -> Outcome<u64> {
        self.displace_cache()?;
        let address = self.address_of(offset);
        let mut bytes = [0; 8];
        self.backend().download(address, &mut bytes)?;
        Ok(u64::from_le_bytes(bytes))
    }

    /// Gives every byte of a range one value.
    pub fn set(&mut self, offsets: &Range<u64>, value: u8) -> Outcome<()> {
        for span in self.spans(offsets) {
            self.backend().set(span.address, value, span.bytes, Stream::DEFAULT)?;
        }
        self.displace_cache()
    }
}

/// Failures are dropped: they follow a sticky error, which the test itself has reported.
impl<P: Serialize> Drop for Arena<'_, '_, P> {
    fn drop(&mut self) {
        let backend = &mut *self.cx.backend;
        let _ = backend.synchronize();
        let _ = backend.set_defects(&[]);
        for address in self.pieces.iter().map(|piece| piece.address).chain([self.log.address]) {
            let _ = backend.free_device(address);
        }
        for &event in &self.events {
            let _ = backend.destroy_event(event);
        }
    }
}
