//! What indices with a tag, such as multiples of a pitch, have lately made of pointers' tags.

use crate::ledger::{Provenance, Tag};
use crate::machine::memory::Memory;
use crate::machine::plain;

const KEPT: usize = 8;

#[derive(Clone, Copy, Default)]
struct Move {
    pointer: Tag,
    index: Tag,
    scale: u32,
    result: Tag,
}

#[derive(Clone, Default)]
pub struct Moves([Move; KEPT]);

impl Moves {
    /// See [`plain::moved`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn moved(
        &mut self,
        pointer: Tag,
        index: Tag,
        scale: u32,
        memory: &Memory,
        provenance: &Provenance,
    ) -> Option<Tag> {
        let known = &mut self.0[pointer.number() % KEPT];
        if (known.pointer, known.index, known.scale) != (pointer, index, scale) {
            let rows = pointer.buffer().and_then(|id| memory[id].rows());
            let result = plain::moved(pointer, index, scale.into(), provenance, rows)?;
            *known = Move { pointer, index, scale, result };
        }
        Some(known.result)
    }
}
