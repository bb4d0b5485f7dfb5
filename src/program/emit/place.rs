//! Reading and writing places.

use super::expression::scalar;
use super::{Emitter, Register};
use crate::program::code::Op;
use crate::program::scalar::Scalar;
use crate::program::tree::{Expr, Kind};
use crate::program::types::Packing;

#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    Memory { pointer: Register, offset: u32, scalar: Scalar, packing: Packing, is_own: bool },
}

impl Emitter<'_> {
    pub(super) fn place(&mut self, place: &Expr) -> Place {
        let scalar = scalar(place);
        match &place.kind {
            &Kind::Local(id) if self.function.locals[id].in_memory => Place::Memory {
                pointer: id as Register,
                offset: 0,
                scalar,
                packing: Packing::Aligned,
                is_own: true,
            },
            &Kind::Local(id) => Place::Register(id as Register),
            Kind::Deref(pointer, packing) => {
                let (base, offset) = split_offset(pointer);
                let is_own = matches!(base.kind, Kind::Address(_));
                Place::Memory { pointer: self.value(base), offset, scalar, packing: *packing, is_own }
            }
            _ => Place::Register(self.value(place)),
        }
    }

    pub(super) fn load(&mut self, place: Place, to: Option<Register>, line: u32) -> Register {
        let (pointer, offset, scalar, packing) = match place {
            Place::Register(register) => return self.moved(register, to, line),
            Place::Memory { pointer, offset, scalar, packing, .. } => (pointer, offset, scalar, packing),
        };
        let to = to.unwrap_or_else(|| self.temporary());
        self.push(Op::Load(scalar, packing == Packing::Aligned), [to, pointer, 0, offset], line);
        if let Packing::Bits { shift, width } = packing {
            self.push(Op::Extract(shift, width, scalar.is_signed()), [to, to, 0, 0], line);
        }
        self.take_turns(place, line);
        to
    }

    /// Gives the register that holds what the place now reads as.
    pub(super) fn store(&mut self, place: Place, value: Register, line: u32) -> Register {
        match place {
            Place::Register(register) => self.moved(value, Some(register), line),
            Place::Memory { pointer, offset, scalar, packing: Packing::Bits { shift, width }, .. } => {
                let unit = self.temporary();
                self.push(Op::Load(scalar, false), [unit, pointer, 0, offset], line);
                self.push(Op::Insert(shift, width), [unit, unit, value, 0], line);
                self.push(Op::Store(scalar, false), [0, pointer, unit, offset], line);
                self.push(Op::Extract(shift, width, scalar.is_signed()), [unit, unit, 0, 0], line);
                unit
            }
            Place::Memory { pointer, offset, scalar, packing, .. } => {
                self.push(Op::Store(scalar, packing == Packing::Aligned), [0, pointer, value, offset], line);
                self.take_turns(place, line);
                value
            }
        }
    }

    fn take_turns(&mut self, place: Place, line: u32) {
        if self.function.runs_in_step && matches!(place, Place::Memory { is_own: false, .. }) {
            self.push(Op::Turn, [0; 4], line);
        }
    }

    pub(super) fn moved(&mut self, value: Register, to: Option<Register>, line: u32) -> Register {
        if let Some(to) = to.filter(|&to| to != value) {
            self.push(Op::Move, [to, value, 0, 0], line);
        }
        to.unwrap_or(value)
    }

    pub(super) fn assign(&mut self, place: &Expr, value: &Expr, line: u32) -> Register {
        match place.kind {
            Kind::Local(id) if !self.function.locals[id].in_memory => {
                self.compute(value, Some(id as Register))
            }
            _ => {
                let value = self.value(value);
                let place = self.place(place);
                self.store(place, value, line)
            }
        }
    }

    pub(super) fn update(&mut self, place: &Expr, value: &Expr, gives_old: bool, line: u32) -> Register {
        let place = self.place(place);
        let copy = gives_old.then(|| self.temporary());
        let old = self.load(place, copy, line);
        let outer = std::mem::replace(&mut self.current, old);
        let new = self.compute(value, if let Place::Register(own) = place { Some(own) } else { None });
        self.current = outer;
        let stored = self.store(place, new, line);
        if gives_old { old } else { stored }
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
                        (pointer, total) = (base, total + bytes as u32);
                    }
                    _ => return (pointer, total),
                }
            }
            _ => return (pointer, total),
        }
    }
}
