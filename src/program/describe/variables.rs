//! The variables of a paused machine, with their values in words.

use crate::language::Role;
use crate::language::types::{Enumeration, Length, Packing, Type};
use crate::ledger::scalar::Scalar;
use crate::ledger::{BufferId, Home, Sort, Tag, Value};
use crate::machine::{FrameView, Machine, Storage, bit_field};
use crate::memory::Address;
use crate::program::{Datum, Frame, Pointer, Target, Variable};

const MOST_VARIABLES: usize = 512;
const MOST_ELEMENTS: u64 = 16;
/// Parts shown of one variable, however deeply it nests.
const MOST_PARTS: usize = 400;

pub struct Variables<'a> {
    pub machine: &'a Machine,
    /// Bytes that stand in for those of variables that have ended.
    pub kept: &'a [(BufferId, Storage)],
}

/// A member of a struct, or an element of an array.
struct Part<'a> {
    name: String,
    ty: &'a Type,
    offset: u64,
    packing: Packing,
}

/// Shows an enum's variable with the names of its type and its value.
fn by_name(variable: Variable, enumeration: Option<&Enumeration>) -> Variable {
    let Some(Enumeration { name, values }) = enumeration else { return variable };
    let named = values.iter().find(|(bits, _)| variable.value == Datum::Text(Scalar::I64.show(*bits)));
    let value = named.map_or(variable.value, |(_, name)| Datum::Text(name.to_string()));
    let type_name = if name.is_empty() { variable.type_name } else { name.to_string() };
    Variable { type_name, value, ..variable }
}

pub fn pointer(machine: &Machine, value: Value) -> Pointer {
    let target = match machine.buffer_of(value) {
        Some(id) => Target::Buffer { buffer: id.into(), offset: machine.ledger[id].offset_of(value.bits) },
        None if !value.tag.is_defined() && value.tag.sort() != Sort::Explained => Target::Unset,
        None if value.bits == 0 => Target::Null,
        None => Target::Unknown,
    };
    Pointer { address: Address(value.bits), target }
}

impl Variables<'_> {
    pub fn globals(&self) -> Vec<Variable> {
        let globals = self.machine.program.globals.iter().enumerate();
        let named = globals.filter(|(_, global)| !global.span.is_built_in() && !global.name.is_empty());
        let named = named.filter(|(_, global)| global.role != Role::VirtualTable);
        let shown = named.filter(|(_, global)| global.home != Home::Shared || self.machine.on_device());
        let described = shown.take(MOST_VARIABLES).map(|(index, global)| {
            let variable = self.in_buffer(&global.name, &global.ty, BufferId(index as u32));
            by_name(variable, global.enumeration.as_deref())
        });
        described.collect()
    }

    /// `None` for a function of the library.
    pub fn frame(&self, view: &FrameView) -> Option<Frame> {
        let program = &self.machine.program;
        let routine = &program.routines[view.frame.routine];
        routine.span.written()?;
        let locals = routine.locals.iter().zip(&routine.visible).zip(&view.locals);
        let visible = locals.filter(|((local, visible), _)| {
            !local.name.is_empty() && visible.contains(&view.frame.running())
        });
        let variables = visible.take(MOST_VARIABLES).map(|((local, _), &register)| {
            let variable = match register.tag.buffer().filter(|_| local.in_memory) {
                Some(buffer) => self.in_buffer(&local.name, &local.ty, buffer),
                None => self.variable(&local.name, &local.ty, self.datum(&local.ty, register)),
            };
            Variable { is_parameter: local.is_parameter, ..by_name(variable, local.enumeration.as_deref()) }
        });
        Some(Frame {
            function: routine.name.to_string(),
            line: self.machine.ledger.line(view.frame.instruction(program).span),
            on_device: view.on_device,
            variables: variables.collect(),
        })
    }

    fn variable(&self, name: &str, ty: &Type, value: Datum) -> Variable {
        let type_name = self.machine.program.types.name(ty);
        Variable { name: name.to_owned(), type_name, value, buffer: None, is_parameter: false }
    }

    fn in_buffer(&self, name: &str, ty: &Type, id: BufferId) -> Variable {
        let kept = self.kept.iter().find(|(known, _)| *known == id);
        let storage = kept.map_or(&self.machine.memory[id].storage, |(_, storage)| storage);
        let whole = Part { name: name.to_owned(), ty, offset: 0, packing: Packing::Aligned };
        let mut budget = MOST_PARTS;
        Variable { buffer: Some(id.into()), ..self.stored(storage, &whole, &mut budget) }
    }

    fn datum(&self, ty: &Type, value: Value) -> Datum {
        let text = |text: &str| Datum::Text(text.to_owned());
        match ty.arithmetic() {
            _ if value.tag.sort() == Sort::NotComputed => text("not computed"),
            None => Datum::Pointer(pointer(self.machine, value)),
            Some(_) if !value.tag.is_defined() => Datum::Unset,
            Some(_) if value.tag.sort() == Sort::Unmeasured => text("not measured"),
            Some(Scalar::I8) if (32..127).contains(&value.bits) => {
                Datum::Text(format!("'{}'", char::from(value.bits as u8)))
            }
            Some(scalar) => Datum::Text(scalar.show(value.bits)),
        }
    }

    /// `budget` counts the parts that may still be shown.
    fn stored(&self, storage: &Storage, part: &Part<'_>, budget: &mut usize) -> Variable {
        let value = if let Some(scalar) = part.ty.register() {
            self.datum(part.ty, load(storage, part, scalar))
        } else {
            let mut parts = self.parts(storage, part);
            parts.truncate(*budget);
            *budget -= parts.len();
            Datum::Parts(parts.iter().map(|part| self.stored(storage, part, budget)).collect())
        };
        self.variable(&part.name, part.ty, value)
    }

    fn parts<'a>(&'a self, storage: &Storage, whole: &Part<'a>) -> Vec<Part<'a>> {
        let types = &self.machine.program.types;
        let Type::Array(element, length) = whole.ty else {
            let members = types.layout(whole.ty).into_iter().flat_map(|layout| &layout.members);
            let parts = members.map(|member| Part {
                name: member.name.trim_start_matches("__").to_owned(),
                ty: &member.ty,
                offset: whole.offset + member.offset,
                packing: member.packing,
            });
            return parts.collect();
        };
        // Rows whose length varies are left to the byte canvas.
        let Some(size) = types.bytes(element).map(|size| size.max(1)) else { return Vec::new() };
        let length = if let Length::Fixed(length) = length { *length } else { storage.length() / size };
        let element = |index| Part {
            name: format!("[{index}]"),
            ty: element,
            offset: whole.offset + index * size,
            packing: Packing::Aligned,
        };
        (0..length.min(MOST_ELEMENTS)).map(element).collect()
    }
}

fn load(storage: &Storage, part: &Part<'_>, scalar: Scalar) -> Value {
    if part.offset + scalar.bytes() > storage.length() {
        return Value { bits: 0, tag: Tag::new(Sort::Unset, 0) };
    }
    let (bits, tag) = storage.load(part.offset, scalar.bytes());
    match part.packing {
        Packing::Bits { shift, width } => {
            Value { bits: bit_field(bits, shift, width, scalar.is_signed()), tag }
        }
        _ => Value { bits: scalar.wrap(bits), tag },
    }
}
