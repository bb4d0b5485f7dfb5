//! The compiled program: typed register code, with a span on every instruction.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::device_source::DeviceSource;
pub use super::op::{Op, Via};
use super::shortcut::Shortcut;
pub use super::tree::History;
use super::tree::{Global, Local, Side};
use super::types::{Type, Types};
use crate::ledger::scalar::Scalar;
use crate::ledger::{Allocator, ElementId, Home, Name, Span, VariableId};

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Instruction {
    pub op: Op,
    pub shortcut: Shortcut,
    pub a: u32,
    pub b: u32,
    pub c: u32,
    pub d: u32,
    pub span: Span,
}

impl Instruction {
    pub fn drops_result(&self) -> bool {
        self.op == Op::Native && self.b == 1
    }

    /// The registers that it reads.
    pub fn operands(&self) -> impl Iterator<Item = u32> + use<> {
        [self.b, self.c, self.d].into_iter().take(self.op.operand_count())
    }

    /// Whether it gives register `a` a value.
    pub fn writes_register(&self) -> bool {
        let has_no_result = matches!(
            self.op,
            Op::Step | Op::Tick | Op::Within | Op::Store(..) | Op::Copy(_) | Op::Retire | Op::Return
        );
        !has_no_result && !self.is_jump()
    }

    pub fn is_jump(&self) -> bool {
        matches!(self.op, Op::Jump | Op::JumpIf(_) | Op::JumpCompare(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Number(u64, History),
    GlobalAddress(usize),
    Function(usize),
    /// Constant for a thread: set when its frame is made.
    Coordinate(u8),
}

/// A frame's registers are its locals, then its temporaries, then its constants.
#[derive(Debug)]
pub struct Routine {
    pub name: Name,
    pub side: Side,
    pub span: Span,
    pub parameter_types: Vec<Type>,
    /// What each parameter points at.
    pub parameter_elements: Vec<Option<ElementId>>,
    pub incoming: usize,
    pub locals: Vec<Local>,
    /// The instructions during which each local is in sight.
    pub visible: Vec<Range<usize>>,
    pub first_variable: VariableId,
    pub first_constant: usize,
    pub constants: Vec<Constant>,
    /// The registers among those that hold an axis of `threadIdx`, and which each holds.
    pub thread_indices: Vec<(usize, usize)>,
    /// The same for the nine axes of `blockIdx`, `blockDim` and `gridDim`.
    pub block_coordinates: Vec<(usize, usize)>,
    pub instructions: Vec<Instruction>,
    /// A parameter of it may come to hold an allocation.
    pub may_lose_allocations: bool,
    /// What a call of it takes of the host's stack, apart from arrays of varying length.
    pub stack_bytes: u64,
    /// What it may write, in device code.
    pub written: Targets,
    /// From `__launch_bounds__`.
    pub most_threads: Option<u64>,
}

impl Routine {
    pub fn variable(&self, local: usize) -> VariableId {
        VariableId(self.first_variable.0 + local)
    }

    pub fn is_destructor(&self) -> bool {
        self.name.contains('~') && !self.name.contains("operator~")
    }

    /// Whether a register holds a number that is written out in the source.
    pub fn holds_literal(&self, register: u32) -> bool {
        let constant = (register as usize).checked_sub(self.first_constant);
        matches!(constant.and_then(|index| self.constants.get(index)), Some(Constant::Number(..)))
    }
}

/// Routine 0 sets up the globals and calls `main`.
#[derive(Debug)]
pub struct Program {
    pub types: Types,
    pub routines: Vec<Routine>,
    pub globals: Vec<Global>,
    pub sites: Vec<Site>,
    /// Global `n` is the `n`th variable after this.
    pub first_global: VariableId,
    pub device_source: DeviceSource,
    pub has_main: bool,
    /// The program has its own global `operator new`.
    pub replaces_new: bool,
}

impl Program {
    /// The bytes of the sized `__shared__` variables that a kernel and the functions that it calls name.
    pub fn static_shared_bytes(&self, kernel: usize) -> u64 {
        let mut seen = HashSet::new();
        let mut queue = vec![kernel];
        let mut bytes = 0;
        while let Some(routine) = queue.pop() {
            for &constant in
                self.routines[routine].constants.iter().filter(|&&constant| seen.insert(constant))
            {
                match constant {
                    Constant::Function(callee) => queue.push(callee),
                    Constant::GlobalAddress(id) if self.globals[id].home == Home::Shared => {
                        bytes += self.types.bytes(&self.globals[id].ty).unwrap_or(0);
                    }
                    _ => {}
                }
            }
        }
        bytes
    }

    /// Whether a built-in function is called anywhere.
    pub fn calls(&self, built_in: &str) -> bool {
        self.sites.iter().any(|site| &*site.name == built_in)
    }

    pub fn has_launches(&self) -> bool {
        ["__launch", "cudaLaunchKernel", "cudaLaunchCooperativeKernel"].iter().any(|name| self.calls(name))
    }

    pub fn uses_managed_memory(&self) -> bool {
        self.calls(Allocator::CudaMallocManaged.name())
            || self.globals.iter().any(|global| global.home == Home::Managed)
    }

    pub fn type_of(&self, variable: VariableId) -> Option<&Type> {
        let global = variable.0.checked_sub(self.first_global.0).and_then(|index| self.globals.get(index));
        let local_of = |routine: &'_ Routine| variable.0.checked_sub(routine.first_variable.0);
        let local = || self.routines.iter().find_map(|routine| routine.locals.get(local_of(routine)?));
        global.map(|global| &global.ty).or_else(|| Some(&local()?.ty))
    }
}

/// Buffers that pointers may lead to.
#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// Those that these parameters point into.
    pub parameters: BTreeSet<usize>,
    pub globals: BTreeSet<usize>,
    /// Through a pointer that was loaded from memory, or otherwise lost sight of.
    pub is_anything: bool,
}

impl Targets {
    pub(super) fn parameter(index: usize) -> Self {
        Self { parameters: [index].into(), ..Self::default() }
    }

    pub(super) fn global(id: usize) -> Self {
        Self { globals: [id].into(), ..Self::default() }
    }

    pub(super) fn anything() -> Self {
        Self { is_anything: true, ..Self::default() }
    }

    /// Adds `other`, and says whether that changed anything.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        let size = |targets: &Self| (targets.parameters.len(), targets.globals.len(), targets.is_anything);
        let before = size(self);
        self.parameters.extend(&other.parameters);
        self.globals.extend(&other.globals);
        self.is_anything |= other.is_anything;
        size(self) != before
    }
}

/// One call of a built-in function, with what the source says of its arguments.
#[derive(Debug)]
pub struct Site {
    pub name: Name,
    pub arguments: Vec<Argument>,
    /// What the result is cast to point at, and what it is assigned to.
    pub result_element: Option<ElementId>,
    pub result_label: Option<Name>,
}

#[derive(Debug)]
pub struct Argument {
    pub scalar: Option<Scalar>,
    /// What it pointed at before any cast.
    pub element: Option<ElementId>,
    pub label: Option<Name>,
    /// It is written as a multiple of 2, 4, 8 or 16.
    pub is_scaled: bool,
}
