//! The built-in operators, on numbers and pointers.

use crate::language::check::constant::compare;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Binary, Cast, Unary};
use crate::ledger::scalar::{Arith, Scalar};

fn calls(expr: &mut Expr) -> bool {
    matches!(expr.kind, Kind::Call(..)) || expr.parts_mut().into_iter().any(calls)
}

/// Whether `expr` assigns to a variable that `user` names.
fn changes_variable_of(expr: &mut Expr, user: &mut Expr) -> bool {
    let mut changed = Vec::new();
    expr.walk(&mut |part| {
        if let Kind::Assign(place, _) | Kind::Update { place, .. } = &part.kind
            && let Kind::Local(id) = place.kind
        {
            changed.push(id);
        }
    });
    let mut is_named = false;
    if !changed.is_empty() {
        user.walk(&mut |part| is_named |= matches!(part.kind, Kind::Local(id) if changed.contains(&id)));
    }
    is_named
}

impl Checker {
    /// What a number, or an enum that converts to one, is in arithmetic.
    pub fn number_of(&self, ty: &Ty) -> Option<Number> {
        match ty.form {
            Form::Enum(id) if !self[id].is_scoped => Some(self[id].number),
            _ => ty.arithmetic(),
        }
    }

    fn as_number(&mut self, value: Value, number: Number) -> Expr {
        self.convert_number(value.expr, number.scalar())
    }

    /// `what` starts the sentence for a value that is no integer.
    pub fn as_integer(&mut self, value: Value, what: &str) -> Result<Value> {
        let value = self.without_class(value)?;
        let value = self.read(value)?;
        match self.number_of(&value.ty).filter(|number| !number.is_float()).map(Number::promoted) {
            Some(number) => Ok(Value::prvalue(self.as_number(value, number), Ty::number(number))),
            None => problem(value.span(), format!("{what} must be an integer.")),
        }
    }

    pub fn sign_or_complement(&mut self, op: Unary, value: Value, span: Span) -> Result<Value> {
        let value = self.without_class(value)?;
        let value = self.read(value)?;
        let number = match self.number_of(&value.ty).map(Number::promoted) {
            None if op == Unary::Plus && value.ty.pointee().is_some() => return Ok(value),
            Some(number) if op != Unary::Complement || !number.is_float() => number,
            _ => {
                return problem(
                    span,
                    format!("There is no `operator{}` for {}.", op.symbol(), self.quoted(&value.ty)),
                );
            }
        };
        let scalar = number.scalar();
        let constant = |bits| Expr::constant(Type::Scalar(scalar), bits, span);
        let operand = self.as_number(value, number);
        let expr = match (op, operand.bits()) {
            (Unary::Plus, _) => operand,
            (Unary::Complement, _) => self.arith(Arith::Xor, operand, constant(scalar.wrap(u64::MAX)), span),
            (_, Some(bits)) => constant(scalar.negate(bits)),
            (_, None) => Expr { kind: Kind::Negate(Box::new(operand)), ty: Type::Scalar(scalar), span },
        };
        Ok(Value::prvalue(expr, Ty::number(number)))
    }

    pub fn built_in_binary(&mut self, op: Binary, a: Value, b: Value, span: Span) -> Result<Value> {
        let [a, b] = [self.read(a)?, self.read(b)?];
        let numbers = [&a, &b].map(|value| self.number_of(&value.ty));
        let is_index = numbers.map(|number| number.is_some_and(|number| !number.is_float()));
        let has_pointer = [&a, &b].map(|value| value.ty.pointee().is_some());
        match (op, numbers) {
            (Binary::Compare(op), [Some(x), Some(y)]) => {
                let [a, b] = [a, b].map(|value| self.as_number(value, x.common(y)));
                Ok(Value::prvalue(compare(op, a, b, span), Ty::BOOL))
            }
            (Binary::Compare(op), _) if a.ty.is_enum() && a.ty == b.ty => {
                Ok(Value::prvalue(compare(op, a.expr, b.expr, span), Ty::BOOL))
            }
            (Binary::Compare(op), _) if let Some(common) = self.common_pointer(&a, &b)? => {
                let [a, b] = [self.convert(a.into(), &common)?, self.convert(b.into(), &common)?];
                Ok(Value::prvalue(
                    compare(op, a.expr.retyped(Type::SIZE), b.expr.retyped(Type::SIZE), span),
                    Ty::BOOL,
                ))
            }
            (Binary::Arith(op), [Some(x), Some(y)])
                if is_index == [true; 2]
                    || matches!(op, Arith::Add | Arith::Sub | Arith::Mul | Arith::Div) =>
            {
                let is_shift = matches!(op, Arith::Shl | Arith::Shr);
                let number = if is_shift { x.promoted() } else { x.common(y) };
                let a = self.as_number(a, number);
                let b = if is_shift { b.expr } else { self.as_number(b, number) };
                Ok(Value::prvalue(self.arith(op, a, b, span), Ty::number(number)))
            }
            (Binary::Arith(Arith::Add), _) if has_pointer[0] && is_index[1] => self.offset(a, b.expr, span),
            (Binary::Arith(Arith::Add), _) if is_index[0] && has_pointer[1] => self.offset(b, a.expr, span),
            (Binary::Arith(Arith::Sub), _) if has_pointer[0] && is_index[1] => {
                let back = Kind::Negate(Box::new(self.convert_number(b.expr, Scalar::I64)));
                self.offset(a, Expr { kind: back, ty: Type::LONG, span }, span)
            }
            (Binary::Arith(Arith::Sub), _)
                if let (Some(x), Some(y)) = (a.ty.pointee(), b.ty.pointee())
                    && (x.plain() == y.plain() || x.varies()) =>
            {
                let scale = self.size_of(&x.clone(), span)?.retyped(Type::LONG);
                // A cast would drop the tags, which tell whether both lie in one buffer.
                let bytes =
                    self.arith(Arith::Sub, a.expr.retyped(Type::LONG), b.expr.retyped(Type::LONG), span);
                Ok(Value::prvalue(self.arith(Arith::Div, bytes, scale, span), Ty::LONG))
            }
            _ => problem(
                span,
                format!(
                    "`{}` does not apply to {} and {}.",
                    op.symbol(),
                    self.quoted(&a.ty),
                    self.quoted(&b.ty)
                ),
            ),
        }
    }

    /// The type in which two pointers, or a pointer and a null, meet.
    pub fn common_pointer(&mut self, a: &Value, b: &Value) -> Result<Option<Ty>> {
        if !a.ty.is_pointer_or_null() && !b.ty.is_pointer_or_null() {
            return Ok(None);
        }
        let qualifiers = [a, b]
            .iter()
            .filter_map(|value| value.ty.pointee())
            .fold(Qualifiers::NONE, |all, target| all.with(target.qualifiers));
        for (from, to) in [(a, b), (b, a)] {
            let ty =
                to.ty.pointee().map_or_else(|| to.ty.clone(), |target| target.with(qualifiers).pointer());
            if ty.is_pointer_or_null() && self.standard_conversion(from, &ty)?.is_some() {
                return Ok(Some(ty));
            }
        }
        Ok(None)
    }

    fn offset(&mut self, pointer: Value, index: Expr, span: Span) -> Result<Value> {
        let size = self.size_of(pointer.ty.pointee().unwrap_or(&Ty::VOID), span)?;
        let (index, scale) = if let Some(bytes @ ..0x4000_0000) = size.bits() {
            (index, bytes as u32)
        } else {
            let index = self.convert_number(index, Scalar::U64);
            (self.arith(Arith::Mul, index, size, span), 1)
        };
        let ty = self.lower(&pointer.ty);
        let expr = match (pointer.expr.bits(), index.bits()) {
            (Some(base), Some(index)) => {
                Expr::constant(ty, base.wrapping_add(index.wrapping_mul(scale.into())), span)
            }
            _ => Expr {
                kind: Kind::Offset { pointer: Box::new(pointer.expr), index: Box::new(index), scale },
                ty,
                span,
            },
        };
        Ok(Value::prvalue(expr, pointer.ty))
    }

    /// The scalar that an assignment writes, once `steps` have run.
    fn target(&mut self, place: Value, steps: &mut Vec<Expr>) -> Result<Value> {
        if place.category != Category::Lvalue || !place.ty.is_scalar() {
            return problem(place.span(), "This cannot be assigned to.");
        }
        if place.ty.is_const() {
            return problem(
                place.span(),
                format!("A constant cannot be assigned to: this is {}.", self.quoted(&place.ty)),
            );
        }
        Ok(Value { expr: self.simple_place(place.expr, steps), ..place })
    }

    pub fn assign(&mut self, place: Value, operand: Operand) -> Result<Value> {
        let mut steps = Vec::new();
        let mut place = self.target(place, &mut steps)?;
        let mut value = self.convert(operand, &place.ty)?;
        if changes_variable_of(&mut place.expr, &mut value.expr) {
            // In `a[i++] = i`, the right side is read first.
            value.expr = self.keep(value.expr, &mut steps);
        }
        if let Kind::Local(id) = place.expr.kind {
            // An allocation stored in a parameter is looked for there when the function returns.
            let is_watched = self.body.function.side == Side::Host && !place.span().is_built_in();
            let local = &mut self.body.function.locals[id];
            local.in_memory |= is_watched && local.is_parameter && local.ty.is_pointer();
        }
        Ok(Value::lvalue(store(place.expr, value.expr), place.ty).after(steps))
    }

    pub fn update(
        &mut self,
        op: Arith,
        mut place: Value,
        operand: Value,
        postfix: bool,
        span: Span,
    ) -> Result<Value> {
        let mut steps = Vec::new();
        let mut operand = self.read(operand)?;
        if operand.ty.is_scalar()
            && (calls(&mut operand.expr) || changes_variable_of(&mut operand.expr, &mut place.expr))
        {
            // The right side comes before the place is read, and may change it.
            operand.expr = self.keep(operand.expr, &mut steps);
        }
        let place = self.target(place, &mut steps)?;
        let mut current = self.read(place.clone())?;
        current.expr.kind = Kind::Current;
        let result = self.built_in_binary(Binary::Arith(op), current, operand, span)?;
        let value = if place.ty.arithmetic().is_some() && result.ty.arithmetic().is_some() {
            self.cast(Cast::Static, result.into(), &place.ty, span)?
        } else {
            self.convert(result.into(), &place.ty)?
        };
        let ty = place.expr.ty.clone();
        let expr = Expr {
            kind: Kind::Update { place: Box::new(place.expr), value: Box::new(value.expr), postfix },
            ty,
            span,
        };
        Ok(if postfix { Value::prvalue(expr, place.ty) } else { Value::lvalue(expr, place.ty) }.after(steps))
    }
}
