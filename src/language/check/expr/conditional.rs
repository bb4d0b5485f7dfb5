//! `?:`, and the type that its arms meet in.

use crate::language::check::prelude::*;

fn is_whole_place(value: &Value) -> bool {
    !value.is_prvalue()
        && !matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { .. } | Packing::Unaligned))
}

impl Checker {
    pub fn conditional(
        &mut self,
        test: &ast::Expr,
        yes: &ast::Expr,
        no: &ast::Expr,
        span: Span,
    ) -> Result<Value> {
        let test = self.expr(test)?;
        let test = self.truth(test)?;
        let throws = [yes, no].map(|arm| matches!(arm.kind, ExprKind::Throw(_)));
        let mut arms = [self.expr(yes)?, self.expr(no)?];
        if let Some(thrower) = throws.iter().position(|&throws| throws).filter(|_| throws != [true; 2]) {
            // An arm that throws takes the other's type.
            let other = &arms[1 - thrower];
            let never = self.stand_in(&other.as_declared(), false);
            arms[thrower] = never.after(vec![arms[thrower].expr.clone()]);
        }
        let arms = self.made_alike(arms, span)?;
        let ty = self.meeting_type(&arms, span)?;
        let [yes, no] = arms;
        let (yes, no) = if ty.is_void() {
            (yes, no)
        } else {
            (self.convert(yes.into(), &ty)?, self.convert(no.into(), &ty)?)
        };
        let category = yes.category;
        if ty.is_reference() && !yes.ty.is_scalar() {
            let pointer = choose(test, self.address_of(yes.expr), self.address_of(no.expr), span);
            return Ok(Value { category, ..self.pointed(pointer, ty.referred().clone()) });
        }
        Ok(Value {
            expr: choose(test, yes.expr, no.expr, span),
            ty: ty.referred().clone(),
            category,
            is_null_literal: false,
            is_whole: false,
        })
    }

    /// The type that one arm could take on to match the other, if any.
    fn matching_type(&mut self, from: &Value, to: &Value) -> Result<Option<Ty>> {
        let is_heir = self.base_distance(&from.ty, &to.ty)?.is_some();
        if is_heir || self.base_distance(&to.ty, &from.ty)?.is_some() {
            let binds =
                !to.is_prvalue() && (from.category == Category::Lvalue) == (to.category == Category::Lvalue);
            let ty = if binds { to.as_declared() } else { to.ty.clone() };
            return Ok((is_heir && to.ty.qualifiers.includes(from.ty.qualifiers)).then_some(ty));
        }
        let ty = if to.ty.class().is_some() { to.ty.clone() } else { to.ty.decayed() };
        Ok(self.conversion(&from.clone().into(), &ty, true)?.map(|_| ty))
    }

    /// Where an arm is an object, one arm converts to the other's type, or else both to scalars.
    fn made_alike(&mut self, [a, b]: [Value; 2], span: Span) -> Result<[Value; 2]> {
        if a.ty == b.ty || a.ty.class().is_none() && b.ty.class().is_none() {
            return Ok([a, b]);
        }
        match (self.matching_type(&a, &b)?, self.matching_type(&b, &a)?) {
            (Some(ty), None) => Ok([self.convert(a.into(), &ty)?, b]),
            (None, Some(ty)) => Ok([a, self.convert(b.into(), &ty)?]),
            (None, None) => Ok([self.without_class(a)?, self.without_class(b)?]),
            (Some(_), Some(_)) => {
                let [a, b] = [a, b].map(|arm| self.quoted(&arm.ty));
                problem(span, format!("This `?:` is ambiguous: {a} and {b} each convert to the other."))
            }
        }
    }

    /// A reference, if the result is one of the two objects itself.
    fn meeting_type(&mut self, arms: &[Value; 2], span: Span) -> Result<Ty> {
        let [a, b] = arms;
        if is_whole_place(a) && is_whole_place(b) && a.category == b.category {
            for (from, to) in [(a, b), (b, a)] {
                if from.ty.plain() == to.ty.plain() && to.ty.qualifiers.includes(from.ty.qualifiers) {
                    return Ok(to.as_declared());
                }
            }
        }
        let [x, y] = [a, b].map(|arm| arm.ty.decayed());
        if x == y {
            return Ok(if x.class().is_some() { x.with(a.ty.qualifiers.with(b.ty.qualifiers)) } else { x });
        }
        if let (Some(x), Some(y)) = (self.number_of(&x), self.number_of(&y)) {
            return Ok(Ty::number(x.common(y)));
        }
        let [a, b] = [self.read(a.clone())?, self.read(b.clone())?];
        let found = self.common_pointer(&a, &b)?;
        found.map_or_else(
            || {
                problem(
                    span,
                    format!("`?:` cannot choose between {} and {}.", self.quoted(&x), self.quoted(&y)),
                )
            },
            Ok,
        )
    }
}
