//! Code for expressions.

use super::{Emitter, Register};
use crate::language::code::{Constant, Op};
use crate::language::tree::{Expr, Kind, Side};
use crate::language::types::Type;
use crate::ledger::Span;
use crate::ledger::scalar::{Arith, Scalar};

pub fn scalar(expr: &Expr) -> Scalar {
    expr.ty.register().unwrap_or(Scalar::U64)
}

/// Whether every value of `from` has the same 64 bits as a `to`.
fn keeps_bits(from: Scalar, to: Scalar) -> bool {
    let widens = to.bytes() > from.bytes() && (to.is_signed() || !from.is_signed());
    !from.is_float() && !to.is_float() && (to.bytes() == 8 || widens)
}

fn factors(expr: &Expr) -> Option<(&Expr, &Expr)> {
    if let Kind::Arith(Arith::Mul, a, b) = &expr.kind { Some((a, b)) } else { None }
}

impl Emitter<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Register {
        self.compute(expr, None)
    }

    pub(super) fn effect(&mut self, expr: &Expr) {
        let first_free = self.next_register;
        match &expr.kind {
            Kind::Sequence(parts) => parts.iter().for_each(|part| self.effect(part)),
            Kind::Update { place, value, .. } => drop(self.update(place, value, false, expr.span)),
            Kind::Native(..) => {
                self.value(expr);
                if let Some(call) = self.instructions.last_mut() {
                    call.b = 1;
                }
            }
            _ => drop(self.value(expr)),
        }
        self.next_register = first_free;
    }

    /// Leaves the value in `to`, or else in whichever register suits. `to` is written last.
    pub(super) fn compute(&mut self, expr: &Expr, to: Option<Register>) -> Register {
        let span = expr.span;
        let ready = match &expr.kind {
            &Kind::Constant(bits, history) => self.constant(Constant::Number(bits, history)),
            &Kind::GlobalAddress(id) => self.constant(Constant::GlobalAddress(id)),
            &Kind::Function(id) => self.constant(Constant::Function(id)),
            &Kind::Local(id) | &Kind::Address(id) => id as Register,
            &Kind::Coordinate(index) => self.constant(Constant::Coordinate(index)),
            Kind::Current => self.current,
            &Kind::Goto(label) => {
                self.jump(label);
                self.number(0)
            }
            Kind::Deref(inner, _) | Kind::Retype(inner) | Kind::Bounded { pointer: inner, .. } => {
                return self.compute(inner, to);
            }
            Kind::Read(place) => {
                let place = self.place(place);
                return self.load(place, to, span);
            }
            Kind::Convert(inner) => return self.convert(inner, expr, to),
            Kind::Conditional(parts) => return self.choose(parts, to),
            Kind::Sequence(parts) => match parts.split_last() {
                Some((last, earlier)) => {
                    for part in earlier {
                        self.effect(part);
                    }
                    return self.compute(last, to);
                }
                None => self.number(0),
            },
            Kind::Assign(place, value) => self.assign(place, value, span),
            Kind::Update { place, value, postfix } => self.update(place, value, *postfix, span),
            Kind::Copy(destination, source) => self.copy(destination, source, expr),
            Kind::Declare(id, bytes) => self.declare(*id, bytes.as_deref(), span),
            _ => {
                let first_free = self.next_register;
                let (op, [b, c, d]) = self.operation(expr);
                self.next_register = first_free;
                let to = to.unwrap_or_else(|| self.temporary());
                self.push(op, [to, b, c, d], span);
                return to;
            }
        };
        self.moved(ready, to, span)
    }

    /// Computes the operands of an expression that is one instruction.
    fn operation(&mut self, expr: &Expr) -> (Op, [u32; 3]) {
        match &expr.kind {
            Kind::Negate(inner) => (Op::Negate(scalar(expr)), [self.value(inner), 0, 0]),
            Kind::Compare(op, a, b) => (Op::Compare(*op, scalar(a)), [self.value(a), self.value(b), 0]),
            Kind::Offset { pointer, index, scale } => {
                (Op::Offset, [self.value(pointer), self.value(index), *scale])
            }
            Kind::Zero(pointer, bytes) => (Op::Zero, [self.value(pointer), self.value(bytes), 0]),
            Kind::Arith(op, a, b) => self
                .contracted(*op, a, b)
                .unwrap_or_else(|| (Op::Arith(*op, scalar(expr)), [self.value(a), self.value(b), 0])),
            Kind::Call(callee, arguments) => (Op::Call, [self.value(callee), 0, self.arguments(arguments)]),
            Kind::Native(site, arguments) => (Op::Native, [0, *site as u32, self.arguments(arguments)]),
            _ => (Op::Move, [self.number(0), 0, 0]),
        }
    }

    /// A product and the sum that uses it: an index, or what nvcc fuses.
    fn contracted(&mut self, op: Arith, a: &Expr, b: &Expr) -> Option<(Op, [u32; 3])> {
        let scalar = scalar(a);
        if op == Arith::Add && matches!(scalar, Scalar::I32 | Scalar::U32) {
            let operands = if let Some((x, y)) = factors(a) {
                [self.value(x), self.value(y), self.value(b)]
            } else {
                let (x, y) = factors(b)?;
                let addend = self.value(a);
                [self.value(x), self.value(y), addend]
            };
            return Some((Op::Index(scalar), operands));
        }
        let is_fusable = op == Arith::Add || op == Arith::Sub && self.function.side != Side::Host;
        if !scalar.is_float() || !is_fusable {
            return None;
        }
        let (mut operands, subtracted) = match (factors(a), factors(b)) {
            (Some((x, y)), _) => ([self.value(x), self.value(y), self.value(b)], 2),
            (None, Some((x, y))) => {
                let addend = self.value(a);
                ([self.value(x), self.value(y), addend], 0)
            }
            (None, None) => return None,
        };
        if op == Arith::Sub {
            let negated = self.temporary();
            self.push(Op::Negate(scalar), [negated, operands[subtracted], 0, 0], a.span);
            operands[subtracted] = negated;
        }
        Some((Op::MulAdd(scalar), operands))
    }

    /// gcc evaluates arguments from the right, and programs print what depends on it.
    fn arguments(&mut self, arguments: &[Expr]) -> Register {
        let first = self.next_register;
        let mut slots: Vec<_> = arguments.iter().map(|argument| (argument, self.temporary())).collect();
        if self.function.side == Side::Host {
            slots.reverse();
        }
        for (argument, register) in slots {
            self.compute(argument, Some(register));
        }
        first
    }

    fn convert(&mut self, inner: &Expr, outer: &Expr, to: Option<Register>) -> Register {
        let op = match (&inner.ty, &outer.ty) {
            (&Type::Scalar(from), &Type::Scalar(wanted)) if keeps_bits(from, wanted) => {
                return self.compute(inner, to);
            }
            (
                Type::Scalar(Scalar::I32 | Scalar::U32),
                &Type::Scalar(wanted @ (Scalar::I32 | Scalar::U32)),
            ) => Op::Resign(wanted),
            (&Type::Scalar(from), &Type::Scalar(wanted)) => Op::Convert(from, wanted),
            (Type::Scalar(_), _) => Op::ToPointer,
            _ => Op::ToInteger,
        };
        let value = self.value(inner);
        let to = to.unwrap_or_else(|| self.temporary());
        self.push(op, [to, value, 0, 0], outer.span);
        to
    }

    fn choose(&mut self, [test, yes, no]: &[Expr; 3], to: Option<Register>) -> Register {
        let to = to.unwrap_or_else(|| self.temporary());
        let otherwise = self.new_label();
        let end = self.new_label();
        self.branch(test, false, otherwise);
        self.compute(yes, Some(to));
        self.jump(end);
        self.place_label(otherwise);
        self.compute(no, Some(to));
        self.place_label(end);
        to
    }

    fn copy(&mut self, destination: &Expr, source: &Expr, copy: &Expr) -> Register {
        let types = &self.checked.types;
        let object = copy.ty.pointee().unwrap_or(&Type::Void);
        let bytes = types.bytes(object).unwrap_or(0);
        let align = types.align(object).min(16);
        let source = self.value(source);
        let destination = self.value(destination);
        let bytes = self.number(bytes);
        self.push(Op::Copy(align.ilog2() as u8), [0, destination, source, bytes], copy.span);
        destination
    }

    pub(super) fn declare(&mut self, id: usize, bytes: Option<&Expr>, span: Span) -> Register {
        let local = &self.function.locals[id];
        if local.in_memory {
            let bytes = match bytes {
                Some(bytes) => self.value(bytes),
                None => self.number(self.checked.types.bytes(&local.ty).unwrap_or(0)),
            };
            self.reserve(id, bytes, span);
        } else {
            self.push(Op::Forget, [id as Register, 0, 0, 0], span);
        }
        self.visible[id] = self.instructions.len()..usize::MAX;
        id as Register
    }
}
