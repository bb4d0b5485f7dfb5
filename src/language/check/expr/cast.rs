//! Casts, in all their spellings.

use crate::language::check::constant::{compare, displaced, is_not_null};
use crate::language::check::prelude::*;
use crate::language::front::ast::Cast;
use crate::ledger::scalar::{Compare, Scalar};

/// Between a pointer and a 64-bit integer.
fn reinterpret(value: Expr, ty: Type) -> Expr {
    match &value.kind {
        Kind::Constant(..) => value.retyped(ty),
        _ => Expr { span: value.span, kind: Kind::Convert(Box::new(value)), ty },
    }
}

/// Whether two types differ in no more than `const` and `volatile`, at any level.
fn is_similar(a: &Ty, b: &Ty) -> bool {
    match (a.pointee(), b.pointee()) {
        (Some(a), Some(b)) => is_similar(a, b),
        _ => a.plain() == b.plain(),
    }
}

impl Checker {
    /// `T(…)`, `T{…}` or `(T){…}`.
    pub fn construction(&mut self, ty: &Ty, init: Init, span: Span) -> Result<Value> {
        let ty = &self.with_length_of(ty.clone(), &init)?;
        match init {
            Init::Direct(mut operands) if operands.len() == 1 => {
                self.cast(Cast::Plain, operands.remove(0), ty, span)
            }
            _ if ty.is_void() => Ok(Value::void(Expr::nothing(span))),
            Init::List(items) if ty.is_scalar() || ty.is_reference() => {
                self.scalar_from_list(items, ty, true, span)
            }
            Init::Direct(operands) if ty.is_scalar() && operands.is_empty() => {
                Ok(self.constant(ty.clone(), 0, span))
            }
            _ if ty.is_scalar() => problem(span, format!("{} takes one value.", self.quoted(ty))),
            init => {
                self.refuse_abstract(ty, span)?;
                self.built(ty, span, |checker, place| checker.initialize(place, init))
            }
        }
    }

    pub fn cast(&mut self, cast: Cast, operand: Operand, to: &Ty, span: Span) -> Result<Value> {
        let may_convert = matches!(cast, Cast::Plain | Cast::Static);
        if to.is_void() {
            let value = self.lone_value(operand)?;
            return Ok(Value::void(self.discard(value)?));
        }
        if may_convert && to.class().is_some() {
            self.refuse_abstract(to, span)?;
            return self
                .built(to, span, |checker, place| checker.initialize(place, Init::Direct(vec![operand])));
        }
        let is_object = operand.value().is_some_and(|value| value.ty.class().is_some());
        let is_chosen_by_type = operand.value().is_none() && self.conversion(&operand, to, true)?.is_some();
        if may_convert && (is_chosen_by_type || is_object && !to.is_reference()) {
            return self.convert_explicitly(operand, to);
        }
        let value = self.lone_value(operand)?;
        let from = value.ty.clone();
        let result = if to.is_reference() {
            self.reference_cast(cast, value, to, span)?
        } else {
            self.value_cast(cast, value, to, span)?
        };
        result.map_or_else(
            || {
                problem(
                    span,
                    format!("{} cannot be cast to {} in this way.", self.quoted(&from), self.quoted(to)),
                )
            },
            Ok,
        )
    }

    /// As the same cast on a pointer to the object.
    fn reference_cast(&mut self, cast: Cast, value: Value, to: &Ty, span: Span) -> Result<Option<Value>> {
        let target = to.referred();
        let category = self.stand_in(to, false).category;
        let is_related = is_similar(&value.ty, target)
            || self.base_distance(&value.ty, target)?.or(self.base_distance(target, &value.ty)?).is_some();
        let binds_directly = value.category == Category::Lvalue || category != Category::Lvalue;
        let is_downcast = self.base_distance(target, &value.ty)?.is_some_and(|distance| distance > 0);
        if cast == Cast::Static && !binds_directly {
            return self.convert(value.into(), to).map(Some);
        }
        if matches!(cast, Cast::Plain | Cast::Static)
            && !value.is_prvalue()
            && value.ty.plain() == target.plain()
        {
            let is_allowed = cast == Cast::Plain || target.qualifiers.includes(value.ty.qualifiers);
            return Ok(is_allowed.then(|| Value { ty: target.clone(), category, ..value }));
        }
        if matches!(cast, Cast::Plain | Cast::Static) && (!is_related || value.is_prvalue() && !is_downcast) {
            let operand = value.clone().into();
            if self.conversion(&operand, to, true)?.is_some() {
                return Ok(Some(Value { category, ..self.convert(operand, to)? }));
            }
        }
        if value.is_prvalue() && value.ty.is_scalar() {
            return Ok(None);
        }
        let ty = value.ty.clone().pointer();
        let pointer = Value::prvalue(self.address(value)?, ty);
        let moved = match cast {
            Cast::Dynamic => self.dynamic_cast(pointer, target, true, span)?,
            _ => self.value_cast(cast, pointer, &target.clone().pointer(), span)?,
        };
        Ok(moved.map(|pointer| Value { category, ..self.pointed(pointer.expr, target.clone()) }))
    }

    fn value_cast(&mut self, cast: Cast, value: Value, to: &Ty, span: Span) -> Result<Option<Value>> {
        let value = self.read(value)?;
        let from = &value.ty;
        if !from.is_scalar() || !to.is_scalar() {
            return Ok(None);
        }
        let targets = from.pointee().zip(to.pointee());
        let keeps_const = targets.is_none_or(|(from, to)| to.qualifiers.includes(from.qualifiers));
        let is_number = |ty: &Ty| ty.arithmetic().is_some() || ty.is_enum();
        let is_integer = |ty: &Ty| is_number(ty) && !self.scalar_of(ty).is_float();
        // Only g++ minds, so device code may keep the low half of an address.
        let loses_bits = from.pointee().is_some()
            && is_integer(to)
            && self.scalar_of(to).bytes() < 8
            && to.arithmetic() != Some(Number::Bool)
            && self.body.function.side == Side::Host;
        if loses_bits {
            return problem(
                span,
                format!("{} is too small for a pointer. Cast to `size_t` first.", self.quoted(to)),
            );
        }
        let is_bits =
            (from.is_pointer_or_null() || is_integer(from)) && (to.pointee().is_some() || is_integer(to));
        let is_downcast =
            targets.map(|(from, to)| self.base_distance(to, from)).transpose()?.flatten().is_some();
        let is_static = is_number(from) && is_number(to)
            || is_downcast
            || targets.is_some_and(|(from, _)| from.is_void())
            || self.standard_conversion(&value, to)?.is_some();
        let is_allowed = match (cast, targets) {
            (Cast::Plain, _) => is_static || is_bits,
            (Cast::Static, _) => is_static && keeps_const,
            (Cast::Const, _) => targets.is_some() && is_similar(from, to),
            (Cast::Reinterpret, _) => {
                is_bits
                    && keeps_const
                    && (from.is_pointer_or_null() || to.pointee().is_some() || *from == to.plain())
            }
            (Cast::Dynamic, Some((_, target))) if keeps_const => {
                return self.dynamic_cast(value, &target.clone(), false, span);
            }
            (Cast::Dynamic, _) => false,
        };
        is_allowed.then(|| self.changed_scalar(value, to, cast)).transpose()
    }

    /// A scalar prvalue as another scalar type. That this is allowed has been checked.
    pub fn changed_scalar(&mut self, value: Value, to: &Ty, cast: Cast) -> Result<Value> {
        let span = value.span();
        let lowered = self.lower(to);
        let expr = match (value.ty.is_pointer_or_null(), to.is_pointer_or_null()) {
            (false, false) => self.convert_number(value.expr, self.scalar_of(to)),
            (false, true) => reinterpret(self.convert_number(value.expr, Scalar::U64), lowered),
            (true, false) if to.arithmetic() == Some(Number::Bool) => is_not_null(value.expr),
            (true, false) => self.convert_number(reinterpret(value.expr, Type::SIZE), self.scalar_of(to)),
            (true, true) => {
                if let Some(element) = lowered.pointee().filter(|_| lowered != value.expr.ty) {
                    self.describe_result(&value.expr, |site| site.result_element = Some(element.clone()));
                }
                let targets = value.ty.pointee().zip(to.pointee()).filter(|_| cast != Cast::Reinterpret);
                let shift = targets
                    .map_or(Ok(0), |(from, to)| self.shift_between(from, to, cast != Cast::Plain, span))?;
                self.shifted(value.expr, shift, lowered)
            }
        };
        Ok(Value::prvalue(expr, to.clone()))
    }

    /// From an object's address to that of its base, or back.
    fn shift_between(&mut self, from: &Ty, to: &Ty, checks_access: bool, span: Span) -> Result<i64> {
        let Some((a, b)) = from.class().zip(to.class()).filter(|(a, b)| a != b) else { return Ok(0) };
        Ok(if self.base_distance(from, to)?.is_some() {
            self.base_offset(a, b, checks_access, span)? as i64
        } else if self.base_distance(to, from)?.is_some() {
            -(self.base_offset(b, a, checks_access, span)? as i64)
        } else {
            0
        })
    }

    /// A null pointer stays null.
    fn shifted(&mut self, pointer: Expr, bytes: i64, ty: Type) -> Expr {
        if bytes == 0 {
            return pointer.retyped(ty);
        }
        let span = pointer.span;
        let mut steps = Vec::new();
        let pointer = self.keep(pointer, &mut steps);
        let null = Expr::constant(ty.clone(), 0, span);
        let is_null = compare(Compare::Eq, pointer.clone(), null.clone(), span);
        steps.push(choose(is_null, null, displaced(pointer, bytes, ty), span));
        Expr::sequence(steps, span)
    }

    fn dynamic_cast(
        &mut self,
        pointer: Value,
        target: &Ty,
        throws: bool,
        span: Span,
    ) -> Result<Option<Value>> {
        let to = target.clone().pointer();
        if self.standard_conversion(&pointer, &to)?.is_some() {
            return self.changed_scalar(pointer, &to, Cast::Static).map(Some);
        }
        let Some(class) = pointer.ty.pointee().and_then(Ty::class).filter(|_| target.class().is_some())
        else {
            return Ok(None);
        };
        self.require_complete(&class.ty(), span)?;
        self.require_complete(target, span)?;
        if !self[class].is_polymorphic {
            return problem(
                span,
                format!("`dynamic_cast` needs virtual functions, and {} has none.", self.quoted(&class.ty())),
            );
        }
        let object = Value::prvalue(pointer.expr, Ty::VOID.pointer());
        let number = self.type_number(target, span);
        let found = self.library_call(
            if throws { "__dynamic_cast_or_throw" } else { "__dynamic_cast" },
            vec![object, number],
            span,
        )?;
        Ok(Some(Value::prvalue(found.expr.retyped(self.lower(&to)), to)))
    }
}
