//! Typed tree to register code.

mod describe;
mod expression;
mod place;
mod targets;

use std::collections::HashMap;
use std::ops::Range;

use super::check::Checked;
use super::code::{Constant, Instruction, Op, Program, Routine, Targets, Via};
use super::device_source::DeviceSource;
use super::shortcut::{self, Shortcut};
use super::tree::{Expr, Function, History, Kind, Side, Stmt};
use super::types::{Type, Types};
use crate::ledger::Declarations;
use crate::ledger::Span;
use describe::Describer;

type Register = u32;

/// Marks a constant's number, until the count of temporaries says which register it gets.
const CONSTANT: Register = 1 << 31;

struct Emitter<'a> {
    checked: &'a Checked,
    function: &'a Function,
    instructions: Vec<Instruction>,
    constants: HashMap<Constant, Register>,
    labels: Vec<u32>,
    visible: Vec<Range<usize>>,
    next_register: Register,
    registers: Register,
    /// What `Kind::Current` stands for.
    current: Register,
}

pub fn emit(mut checked: Checked, device_source: DeviceSource, declarations: &mut Declarations) -> Program {
    declarations.wraps = std::mem::take(&mut checked.wraps);
    let mut describer = Describer::new(&checked.types, declarations);
    let written = targets::of_all(&checked.functions, &checked.sites);
    let routines = checked.functions.iter().zip(written);
    let routines =
        routines.map(|(function, written)| routine(&checked, function, written, &mut describer)).collect();
    let first_global = describer.next_variable();
    for global in &checked.globals {
        describer.variable(&global.name, &global.ty, global.span);
    }
    let sites = checked.sites.into_iter().map(|site| describer.site(site)).collect();
    Program {
        types: checked.types,
        routines,
        globals: checked.globals,
        sites,
        first_global,
        device_source,
        has_main: checked.has_main,
        replaces_new: checked.replaces_new,
    }
}

/// Marks the loads that come before the last atomic which can confirm what they saw.
fn mark_glimpses(instructions: &mut [Instruction], checked: &Checked) {
    let confirms = |instruction: &Instruction| {
        instruction.op == Op::Native
            && ["atomicCAS", "atomicMin", "atomicMax", "__sync_val_compare_and_swap"]
                .iter()
                .any(|name| checked.sites[instruction.c as usize].name.starts_with(name))
    };
    let last = instructions.iter().rposition(confirms).unwrap_or(0);
    for instruction in &mut instructions[..last] {
        if let Op::Load(_, via @ Via::Aligned) = &mut instruction.op {
            *via = Via::Glimpse;
        }
    }
}

/// As an unoptimised build lays a frame out: variables that are never in sight together share their room.
fn stack_bytes(function: &Function, visible: &[Range<usize>], types: &Types) -> u64 {
    const CALL_BYTES: u64 = 16;
    let mut changes = Vec::new();
    for (local, sight) in function.locals.iter().zip(visible).filter(|(_, sight)| !sight.is_empty()) {
        let bytes = i128::from(types.bytes(&local.ty).unwrap_or(0));
        changes.extend([(sight.start, bytes), (sight.end, -bytes)]);
    }
    changes.sort_unstable();
    let totals = changes.into_iter().scan(0, |total, (_, change)| {
        *total += change;
        Some(*total)
    });
    CALL_BYTES + (totals.max().unwrap_or(0).clamp(1, 1 << 60) as u64).next_multiple_of(16)
}

fn routine(
    checked: &Checked,
    function: &Function,
    written: Targets,
    describer: &mut Describer<'_>,
) -> Routine {
    let first_variable = describer.next_variable();
    for local in &function.locals {
        describer.variable(&local.name, &local.ty, local.span);
    }
    let pointees = function.parameter_types.iter().map(|ty| ty.pointee().filter(|ty| **ty != Type::Void));
    let parameter_elements = pointees.map(|pointee| pointee.map(|ty| describer.element(ty))).collect();
    let locals = function.locals.len() as Register;
    let mut emitter = Emitter {
        checked,
        function,
        instructions: Vec::new(),
        constants: HashMap::new(),
        labels: vec![0; function.labels],
        visible: function
            .locals
            .iter()
            .map(|local| 0..if local.is_parameter { usize::MAX } else { 0 })
            .collect(),
        next_register: locals,
        registers: locals + 1,
        current: 0,
    };
    emitter.reserve_locals();
    for statement in &function.body {
        emitter.next_register = locals;
        emitter.statement(statement);
    }
    let Emitter { mut instructions, constants, labels, visible, registers, .. } = emitter;
    for instruction in &mut instructions {
        if instruction.is_jump() {
            instruction.d = labels[instruction.d as usize];
        }
        for operand in [&mut instruction.b, &mut instruction.c, &mut instruction.d] {
            if *operand >= CONSTANT {
                *operand = *operand - CONSTANT + registers;
            }
        }
    }
    mark_glimpses(&mut instructions, checked);
    assign_shortcuts(&mut instructions, function.side == Side::Host);
    let mut constants: Vec<_> = constants.into_iter().collect();
    constants.sort_by_key(|&(_, register)| register);
    let coordinates = |wanted: Range<u8>| {
        let place = |&(constant, marked): &(Constant, Register)| match constant {
            Constant::Coordinate(index) if wanted.contains(&index) => {
                Some(((marked - CONSTANT + registers) as usize, usize::from(index - wanted.start)))
            }
            _ => None,
        };
        constants.iter().filter_map(place).collect()
    };
    let holds_result = |local: &super::tree::Local| {
        local.is_parameter && local.in_memory && !matches!(local.ty, Type::Scalar(_))
    };
    Routine {
        name: function.name.as_str().into(),
        side: function.side,
        span: function.span,
        parameter_types: function.parameter_types.clone(),
        incoming: function.incoming,
        locals: function.locals.clone(),
        stack_bytes: stack_bytes(function, &visible, &checked.types),
        visible,
        parameter_elements,
        written,
        first_variable,
        first_constant: registers as usize,
        thread_indices: coordinates(0..3),
        block_coordinates: coordinates(3..12),
        constants: constants.into_iter().map(|(constant, _)| constant).collect(),
        instructions,
        most_threads: function.most_threads,
        may_lose_allocations: function.side == Side::Host && function.locals.iter().any(holds_result),
    }
}

/// Only the host runs pairs.
fn assign_shortcuts(instructions: &mut [Instruction], allows_pairs: bool) {
    for index in 0..instructions.len() {
        let first = instructions[index];
        let second = instructions.get(index + 1).filter(|second| allows_pairs && second.b == first.a);
        let pair = second.and_then(|second| shortcut::of_pair(first.op, second.op));
        instructions[index].shortcut = pair.unwrap_or_else(|| shortcut::of_one(first.op));
    }
}

impl Emitter<'_> {
    fn push(&mut self, op: Op, [a, b, c, d]: [u32; 4], span: Span) {
        self.instructions.push(Instruction { op, shortcut: Shortcut::None, a, b, c, d, span });
    }

    fn temporary(&mut self) -> Register {
        self.next_register += 1;
        self.registers = self.registers.max(self.next_register);
        self.next_register - 1
    }

    fn constant(&mut self, constant: Constant) -> Register {
        let next = CONSTANT + self.constants.len() as Register;
        *self.constants.entry(constant).or_insert(next)
    }

    fn number(&mut self, bits: u64) -> Register {
        self.constant(Constant::Number(bits, History::Plain))
    }

    fn new_label(&mut self) -> usize {
        self.labels.push(0);
        self.labels.len() - 1
    }

    fn place_label(&mut self, label: usize) {
        self.labels[label] = self.instructions.len() as u32;
    }

    fn jump(&mut self, label: usize) {
        self.push(Op::Jump, [0, 0, 0, label as u32], Span::BUILT_IN);
    }

    fn reserve(&mut self, id: usize, bytes: Register, span: Span) {
        let local = &self.function.locals[id];
        let align = self.checked.types.align(&local.ty).max(local.align);
        self.push(Op::Reserve(align.ilog2() as u8), [id as Register, bytes, 0, 0], span);
    }

    /// Locals in memory get their buffers on entry, unless they are sure to get them as they come into sight.
    fn reserve_locals(&mut self) {
        let function = self.function;
        let spare = self.temporary();
        let mut is_needed: Vec<bool> = function.locals.iter().map(|local| local.in_memory).collect();
        for statement in function.body.iter().filter(|_| !function.may_skip_declarations) {
            if let Stmt::Open(id) | Stmt::Eval(Expr { kind: Kind::Declare(id, _), .. }) = *statement {
                is_needed[id] &= id < function.incoming;
            }
        }
        for (id, local) in function.locals.iter().enumerate().filter(|&(id, _)| is_needed[id]) {
            let arrives = id < function.incoming;
            let id = id as Register;
            let bytes = self.number(self.checked.types.bytes(&local.ty).unwrap_or(0));
            if arrives {
                self.push(Op::Move, [spare, id, 0, 0], local.span);
                self.push(Op::Forget, [id, 0, 0, 0], local.span);
            }
            self.reserve(id as usize, bytes, local.span);
            if let Some(scalar) = local.ty.register().filter(|_| arrives) {
                self.push(Op::Store(scalar, Via::Unaligned), [0, id, spare, 0], local.span);
            }
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Step(Span::BUILT_IN) => self.push(Op::Tick, [0; 4], Span::BUILT_IN),
            Stmt::Step(span) => self.push(Op::Step, [0; 4], *span),
            Stmt::Eval(expr) => self.effect(expr),
            Stmt::Label(label) => self.place_label(*label),
            Stmt::Goto(label) => self.jump(*label),
            Stmt::Branch { test, when, to } => self.branch(test, *when, *to),
            Stmt::Return(value, span) => {
                let value = match value {
                    Some(value) => self.value(value),
                    None => self.number(0),
                };
                self.push(Op::Return, [0, value, 0, 0], *span);
            }
            &Stmt::Open(id) => {
                let local = &self.function.locals[id];
                if local.in_memory {
                    self.declare(id, None, local.span);
                }
                self.visible[id] = self.instructions.len()..usize::MAX;
            }
            Stmt::Close(locals, span) => {
                for &id in locals {
                    if self.function.locals[id].in_memory
                        && !self.function.may_skip_declarations
                        && !span.is_built_in()
                    {
                        self.push(Op::Retire, [id as Register, 0, 0, 0], *span);
                    }
                    self.visible[id].end = self.instructions.len();
                }
            }
        }
    }

    /// Jumps when the truth of `test` is `when`.
    fn branch(&mut self, test: &Expr, when: bool, to: usize) {
        match &test.kind {
            Kind::Constant(bits, _) if (*bits != 0) == when => self.jump(to),
            Kind::Constant(..) => {}
            Kind::Compare(op, a, b) => {
                let scalar = expression::scalar(a);
                let (a, b) = (self.value(a), self.value(b));
                self.push(Op::JumpCompare(*op, scalar, when), [0, a, b, to as u32], test.span);
            }
            Kind::Conditional(parts) => self.branch_on_choice(parts, when, to),
            _ => {
                let value = self.value(test);
                self.push(Op::JumpIf(when), [0, value, 0, to as u32], test.span);
            }
        }
    }

    /// `&&`, `||` and `!` are choices with a constant arm.
    fn branch_on_choice(&mut self, [test, yes, no]: &[Expr; 3], when: bool, to: usize) {
        let end = self.new_label();
        let target = |bits: u64| if (bits != 0) == when { to } else { end };
        match (yes.bits(), no.bits()) {
            (Some(yes), Some(no)) if yes != no => self.branch(test, (yes != 0) == when, to),
            (Some(bits), _) => {
                self.branch(test, true, target(bits));
                self.branch(no, when, to);
            }
            (_, Some(bits)) => {
                self.branch(test, false, target(bits));
                self.branch(yes, when, to);
            }
            _ => {
                let otherwise = self.new_label();
                self.branch(test, false, otherwise);
                self.branch(yes, when, to);
                self.jump(end);
                self.place_label(otherwise);
                self.branch(no, when, to);
            }
        }
        self.place_label(end);
    }
}
