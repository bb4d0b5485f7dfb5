//! The functions that are built in: the C library, device intrinsics and the CUDA runtime API.
//!
//! `language/library/` declares each of them in CUDA C++, and defines in that language whatever can be.

mod atomics;
mod cuda;
mod figures;
mod files;
mod format;
mod heap;
mod math;
mod numerals;
mod output;
mod printed;
mod process;
mod rounding;
mod scan;
mod stream;
mod strings;
mod texture;

use std::rc::Rc;

pub use cuda::{break_off_launch, go_on_with_launch};
pub use printed::Output;

use super::driver::Driver;
use super::{Machine, Result, cost};
use crate::language::code::{Instruction, Site};
use crate::ledger::scalar::Scalar;
use crate::ledger::{ElementId, Name, Request, Sort, StreamId, Tag, Value};

/// One call of a built-in function.
pub struct Call<'a> {
    pub site: &'a Site,
    pub values: &'a [Value],
    pub driver: &'a mut dyn Driver,
    /// What the ledger is to record of a CUDA call. A launch goes by its kernel's name.
    pub request: Request,
    pub stream: Option<StreamId>,
    pub kernel: Option<Name>,
}

impl<'a> Call<'a> {
    /// As the program knows it. The library gives two underscores to calls that it wraps.
    pub fn name(&self) -> &'a str {
        self.site.name.trim_start_matches("__")
    }

    pub fn value(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or_default()
    }

    /// An argument that gives a size. One written as `n * 4` counts bytes as surely as one with `sizeof`.
    pub fn size(&self, index: usize) -> Value {
        let value = self.value(index);
        let is_scaled = self.site.arguments.get(index).is_some_and(|argument| argument.is_scaled);
        if is_scaled { Value { tag: value.tag.max(Tag::new(Sort::Bytes, 0)), ..value } } else { value }
    }

    pub fn bits(&self, index: usize) -> u64 {
        self.value(index).bits
    }

    pub fn scalar(&self, index: usize) -> Scalar {
        self.site.arguments.get(index).and_then(|argument| argument.scalar).unwrap_or(Scalar::U64)
    }

    pub fn element(&self, index: usize) -> Option<ElementId> {
        self.site.arguments.get(index)?.element
    }

    /// A result computed from all the arguments.
    pub fn derived(&self, bits: u64) -> Value {
        let tag = self.values.iter().map(|value| value.tag).max().unwrap_or_default();
        Value { bits, tag: tag.converted(Scalar::F64) }
    }
}

pub type Function = fn(&mut Machine, &mut Call<'_>) -> Result<Value>;

#[derive(Clone, Copy)]
pub enum BuiltIn {
    Anywhere(Function),
    Host(Function),
    Device(Function),
    Math(math::Function),
    Cuda(cuda::Function),
}

pub fn named(name: &str) -> Option<BuiltIn> {
    let tables = [
        files::named,
        heap::named,
        numerals::named,
        output::named,
        process::named,
        scan::named,
        strings::named,
        atomics::named,
        texture::named,
        math::named,
        cuda::named,
    ];
    tables.into_iter().find_map(|table| table(name))
}

/// Carries out an `Op::Native` for the host, or for the attended lane.
pub fn call(machine: &mut Machine, instruction: &Instruction, driver: &mut dyn Driver) -> Result<Value> {
    let program = Rc::clone(&machine.program);
    let site = &program.sites[instruction.c as usize];
    let mut values = std::mem::take(&mut machine.process.scratch);
    values.clear();
    values.extend((0..site.arguments.len() as u32).map(|index| machine.register(instruction.d + index)));
    let call =
        &mut Call { site, values: &values, driver, request: Request::Other, stream: None, kernel: None };
    machine.charge(cost::BUILT_IN);
    let result = match (machine.built_ins[instruction.c as usize], machine.on_device()) {
        (Some(BuiltIn::Math(function)), _) => Ok(function.apply(call)),
        (Some(BuiltIn::Anywhere(function)), _)
        | (Some(BuiltIn::Host(function)), false)
        | (Some(BuiltIn::Device(function)), true) => function(machine, call),
        (Some(BuiltIn::Cuda(function)), false) => cuda::call(function, machine, call),
        (None, _) if machine.meetings[instruction.c as usize].is_none() => {
            machine.problem(format!("Not supported: `{}`.", site.name))
        }
        (_, true) => machine.problem(format!("Device code cannot call `{}`.", site.name)),
        (_, false) => machine.problem(format!("Only device code can call `{}`.", site.name)),
    };
    machine.process.scratch = values;
    result
}

/// The state behind the built-in functions.
#[derive(Clone)]
pub struct Process {
    cuda: cuda::Runtime,
    random: process::Random,
    arguments: Vec<String>,
    /// Room for the arguments of one call.
    scratch: Vec<Value>,
}

impl Process {
    pub fn new(arguments: Vec<String>) -> Self {
        Self {
            cuda: cuda::Runtime::default(),
            random: process::Random::new(1),
            arguments,
            scratch: Vec::new(),
        }
    }
}
