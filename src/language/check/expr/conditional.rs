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
        })
    }

    /// A reference, if the result is one of the two objects itself.
    fn meeting_type(&mut self, arms: &[Value; 2], span: Span) -> Result<Ty> {
        let [a, b] = arms;
        if is_whole_place(a) && is_whole_place(b) && a.category == b.category {
            for (from, to) in [(a, b), (b, a)] {
                let is_related =
                    from.ty.plain() == to.ty.plain() || self.base_distance(&from.ty, &to.ty)?.is_some();
                if is_related && to.ty.qualifiers.includes(from.ty.qualifiers) {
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
        let found = if x.class().is_some() || y.class().is_some() {
            let converts = [
                self.conversion(&a.clone().into(), &y, true)?,
                self.conversion(&b.clone().into(), &x, true)?,
            ];
            match converts {
                [Some(_), None] => Some(y.clone()),
                [None, Some(_)] => Some(x.clone()),
                _ => None,
            }
        } else {
            let [a, b] = [self.read(a.clone())?, self.read(b.clone())?];
            self.common_pointer(&a, &b)?
        };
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
