//! Reading and writing places.

use super::expression::scalar;
use super::{Emitter, Register};
use crate::language::code::{Op, Via};
use crate::language::tree::{Expr, Kind};
use crate::language::types::Packing;
use crate::ledger::Span;
use crate::ledger::scalar::Scalar;

#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    Memory { pointer: Register, offset: u32, scalar: Scalar, packing: Packing },
}

impl Emitter<'_> {
    pub(super) fn place(&mut self, place: &Expr) -> Place {
        let scalar = scalar(place);
        match &place.kind {
            &Kind::Local(id) if self.function.locals[id].in_memory => {
                Place::Memory { pointer: id as Register, offset: 0, scalar, packing: Packing::Aligned }
            }
            &Kind::Local(id) => Place::Register(id as Register),
            Kind::Deref(pointer, packing) => {
                let (base, offset) = split_offset(pointer);
                Place::Memory { pointer: self.followed(base), offset, scalar, packing: *packing }
            }
            _ => Place::Register(self.value(place)),
        }
    }

    pub(super) fn load(&mut self, place: Place, to: Option<Register>, span: Span) -> Register {
        let (pointer, offset, scalar, packing) = match place {
            Place::Register(register) => return self.moved(register, to, span),
            Place::Memory { pointer, offset, scalar, packing } => (pointer, offset, scalar, packing),
        };
        let to = to.unwrap_or_else(|| self.temporary());
        self.push(Op::Load(scalar, via(packing)), [to, pointer, 0, offset], span);
        if let Packing::Bits { shift, width } = packing {
            self.push(Op::Extract(shift, width, scalar.is_signed()), [to, to, 0, 0], span);
        }
        to
    }

    /// Gives the register that holds what the place now reads as.
    pub(super) fn store(&mut self, place: Place, value: Register, span: Span) -> Register {
        match place {
            Place::Register(register) => self.moved(value, Some(register), span),
            Place::Memory { pointer, offset, scalar, packing: Packing::Bits { shift, width } } => {
                let unit = self.temporary();
                self.push(Op::Load(scalar, Via::Unaligned), [unit, pointer, 0, offset], span);
                self.push(Op::Insert(shift, width), [unit, unit, value, 0], span);
                self.push(Op::Store(scalar, Via::Unaligned), [0, pointer, unit, offset], span);
                self.push(Op::Extract(shift, width, scalar.is_signed()), [unit, unit, 0, 0], span);
                unit
            }
            Place::Memory { pointer, offset, scalar, packing } => {
                self.push(Op::Store(scalar, via(packing)), [0, pointer, value, offset], span);
                value
            }
        }
    }

    /// Computes a pointer that is about to be followed, and checks each bounded index on the way to it.
    fn followed(&mut self, pointer: &Expr) -> Register {
        let (offset, length) = match &pointer.kind {
            Kind::Retype(inner) => return self.followed(inner),
            Kind::Sequence(parts) if parts.len() > 1 => {
                parts[..parts.len() - 1].iter().for_each(|part| self.effect(part));
                return self.followed(&parts[parts.len() - 1]);
            }
            Kind::Bounded { pointer, length } => (&**pointer, Some(length)),
            _ => (pointer, None),
        };
        let Kind::Offset { pointer: base, index, scale } = &offset.kind else { return self.value(offset) };
        let base = self.followed(base);
        let index = self.value(index);
        let moved = self.temporary();
        self.push(Op::Offset, [moved, base, index, *scale], offset.span);
        if let Some(length) = length {
            let length = self.value(length);
            self.push(Op::Within, [*scale, index, length, moved], offset.span);
        }
        moved
    }

    pub(super) fn moved(&mut self, value: Register, to: Option<Register>, span: Span) -> Register {
        if let Some(to) = to.filter(|&to| to != value) {
            self.push(Op::Move, [to, value, 0, 0], span);
        }
        to.unwrap_or(value)
    }

    pub(super) fn assign(&mut self, place: &Expr, value: &Expr, span: Span) -> Register {
        match place.kind {
            Kind::Local(id) if !self.function.locals[id].in_memory => {
                self.compute(value, Some(id as Register))
            }
            _ => {
                let value = self.value(value);
                let place = self.place(place);
                self.store(place, value, span)
            }
        }
    }

    pub(super) fn update(&mut self, place: &Expr, value: &Expr, gives_old: bool, span: Span) -> Register {
        let place = self.place(place);
        let copy = gives_old.then(|| self.temporary());
        let old = self.load(place, copy, span);
        let outer = std::mem::replace(&mut self.current, old);
        let new = self.compute(value, if let Place::Register(own) = place { Some(own) } else { None });
        self.current = outer;
        let stored = self.store(place, new, span);
        if gives_old { old } else { stored }
    }
}

fn via(packing: Packing) -> Via {
    match packing {
        Packing::Aligned => Via::Aligned,
        Packing::Volatile => Via::Volatile,
        Packing::Unaligned | Packing::Bits { .. } => Via::Unaligned,
    }
}

/// Takes the constant offsets of members and elements off a pointer.
fn split_offset(mut pointer: &Expr) -> (&Expr, u32) {
    let mut total = 0;
    loop {
        match &pointer.kind {
            Kind::Retype(inner) => pointer = inner,
            Kind::Offset { pointer: base, index, scale } => {
                match index.bits().map(|index| index.saturating_mul((*scale).into())) {
                    Some(bytes @ ..0x10_0000) if total < 0x1000_0000 => {
                        pointer = base;
                        total += bytes as u32;
                    }
                    _ => return (pointer, total),
                }
            }
            _ => return (pointer, total),
        }
    }
}
