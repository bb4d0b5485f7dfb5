//! Arithmetic on the machine's values, folded where its operands are constant.

use super::prelude::*;
use crate::ledger::Wrap;
use crate::ledger::scalar::{Arith, Compare, Scalar};

pub fn compare(op: Compare, a: Expr, b: Expr, span: Span) -> Expr {
    match (a.bits(), b.bits(), a.ty.register()) {
        (Some(x), Some(y), Some(scalar)) => Expr::constant(Type::BOOL, scalar.compare(op, x, y).into(), span),
        _ => Expr { kind: Kind::Compare(op, Box::new(a), Box::new(b)), ty: Type::BOOL, span },
    }
}

pub fn is_not_null(pointer: Expr) -> Expr {
    let span = pointer.span;
    let null = Expr::constant(pointer.ty.clone(), 0, span);
    compare(Compare::Ne, pointer, null, span)
}

/// A pointer of type `ty` that lies a fixed number of bytes after another.
pub fn displaced(pointer: Expr, bytes: i64, ty: Type) -> Expr {
    let span = pointer.span;
    if let Some(bits) = pointer.bits() {
        return Expr::constant(ty, bits.wrapping_add_signed(bytes), span);
    }
    let index = Box::new(Expr::constant(Type::LONG, bytes as u64, span));
    Expr { kind: Kind::Offset { pointer: Box::new(pointer), index, scale: 1 }, ty, span }
}

impl Checker {
    /// Both operands are values of the result's type, except a shift's count.
    pub fn arith(&mut self, op: Arith, a: Expr, b: Expr, span: Span) -> Expr {
        let ty = a.ty.clone();
        if let (Kind::Constant(x, left), Kind::Constant(y, right), Some(scalar)) =
            (&a.kind, &b.kind, ty.arithmetic())
            && let Some(bits) = scalar.apply(op, *x, *y)
        {
            let history = match (scalar.overflow(op, *x, *y), op) {
                (Some(exact), _) => self.wrapped(exact, bits, span),
                (None, Arith::Div) if *right == History::Bytes => History::Plain,
                (None, Arith::Add | Arith::Sub | Arith::Mul | Arith::Shl | Arith::Div) => *left.max(right),
                _ => History::Plain,
            };
            return Expr { kind: Kind::Constant(bits, history), ty, span };
        }
        Expr { kind: Kind::Arith(op, Box::new(a), Box::new(b)), ty, span }
    }

    fn wrapped(&mut self, exact: i128, kept: u64, span: Span) -> History {
        if span.is_built_in() {
            return History::Plain;
        }
        self.out.wraps.entry(span).or_insert(Wrap { exact, kept: kept as i64 });
        History::Wrapped(span)
    }

    /// Converts between arithmetic types.
    pub fn convert_number(&mut self, value: Expr, to: Scalar) -> Expr {
        let ty = Type::Scalar(to);
        let span = value.span;
        match (&value.kind, value.ty.register()) {
            _ if value.ty == ty => value,
            (&Kind::Constant(bits, history), Some(from)) => {
                let converted = from.convert(to, bits, true);
                let history = match history {
                    _ if from.narrows(to, bits) => self.wrapped(i128::from(bits as i64), converted, span),
                    _ if to.is_float() || to.bytes() < 4 => History::Plain,
                    kept => kept,
                };
                Expr { kind: Kind::Constant(converted, history), ty, span }
            }
            _ => Expr { kind: Kind::Convert(Box::new(value)), ty, span },
        }
    }

    /// A scalar as a constant, if `constexpr` calls can make it one.
    pub fn folded(&mut self, value: Value) -> Result<Value> {
        let value = self.read(value)?;
        if value.expr.bits().is_some() || !value.ty.is_scalar() {
            return Ok(value);
        }
        Ok(match self.evaluate_scalar(&value.expr)? {
            Some(expr) => Value::prvalue(expr, value.ty),
            None => value,
        })
    }

    /// The type and value of an integer or an enum.
    pub fn typed_constant(&mut self, expr: &ast::Expr) -> Result<(Ty, u64)> {
        let value = self.expr(expr)?;
        let value = self.without_class(value)?;
        let value = self.folded(value)?;
        match value.expr.bits().filter(|_| value.expr.ty.integer().is_some()) {
            Some(bits) => Ok((value.ty, bits)),
            None => problem(expr.span, "This must be an integer known at compile time."),
        }
    }

    pub fn integer_constant(&mut self, expr: &ast::Expr) -> Result<u64> {
        Ok(self.typed_constant(expr)?.1)
    }

    pub fn constant_test(&mut self, expr: &ast::Expr) -> Result<bool> {
        let value = self.expr(expr)?;
        let test = Value::prvalue(self.truth(value)?, Ty::BOOL);
        match self.folded(test)?.expr.bits() {
            Some(bits) => Ok(bits != 0),
            None => problem(expr.span, "This must be known at compile time."),
        }
    }
}
