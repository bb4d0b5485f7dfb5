//! What the compiler can tell of types: `noexcept(…)`, `__is_class(…)` and their kin.

use crate::language::check::prelude::*;
use crate::language::check::tried;

impl Checker {
    pub fn noexcept(&mut self, expr: &ast::Expr) -> Result<Value> {
        let outer = std::mem::take(&mut self.body.may_throw);
        let checked = self.unevaluated(|checker| checker.expr(expr));
        let may_throw = std::mem::replace(&mut self.body.may_throw, outer);
        checked.map(|_| self.constant(Ty::BOOL, (!may_throw).into(), expr.span))
    }

    pub fn type_trait(&mut self, name: &str, written: &[ast::TemplateArgument], span: Span) -> Result<Value> {
        let mut types = Vec::new();
        for argument in self.template_arguments(written)? {
            let Argument::Type(ty) = argument else { return problem(span, format!("`{name}` takes types.")) };
            types.push(ty);
        }
        let holds = match (name, &types[..]) {
            ("__is_same", [a, b]) => a == b,
            ("__is_enum", [ty]) => ty.is_enum(),
            ("__is_class", [ty]) => ty.class().is_some_and(|class| !self[class].is_union),
            ("__is_union", [ty]) => ty.class().is_some_and(|class| self[class].is_union),
            ("__is_base_of", [base, derived]) => self.base_distance(derived, base)?.is_some(),
            ("__is_convertible", [from, to]) if from.is_void() || to.is_void() => {
                from.is_void() && to.is_void()
            }
            ("__is_convertible", [from, to]) => {
                let operand = self.stand_in(&from.clone().reference(Reference::Rvalue), false).into();
                tried(self.unevaluated(|checker| checker.convert(operand, to)))?.is_some()
            }
            ("__is_constructible", [ty, from @ ..]) => self.is_constructible(ty, from, span)?,
            (_, [ty]) => self.class_trait(name, ty, span)?,
            _ => return problem(span, format!("`{name}` takes another number of types.")),
        };
        Ok(self.constant(Ty::BOOL, holds.into(), span))
    }

    fn is_constructible(&mut self, ty: &Ty, from: &[Ty], span: Span) -> Result<bool> {
        if ty.is_void() || ty.signature().is_some() || from.iter().any(Ty::is_void) {
            return Ok(false);
        }
        let operands = from
            .iter()
            .map(|ty| self.stand_in(&ty.clone().reference(Reference::Rvalue), false).into())
            .collect();
        let place = Value { ty: ty.clone(), ..self.stand_in(ty, true) };
        let outcome = self.unevaluated(|checker| {
            checker.refuse_abstract(ty, span)?;
            checker.initialize(place, Init::Direct(operands))
        });
        Ok(tried(outcome)?.is_some())
    }

    fn class_trait(&mut self, name: &str, ty: &Ty, span: Span) -> Result<bool> {
        self.require_complete(ty, span)?;
        let Some(class) = ty.innermost().class() else {
            let is_about_classes = ["__is_polymorphic", "__is_abstract", "__is_empty"].contains(&name);
            return Ok(
                !is_about_classes && (ty.innermost().is_scalar() || name == "__has_trivial_destructor")
            );
        };
        let own = &self[class];
        let is_copyable = own.trivial.copy && own.trivial.assignment && own.trivial.destruction;
        Ok(match name {
            "__is_polymorphic" => own.is_polymorphic,
            "__is_abstract" => own.virtuals.iter().any(|&id| self[id].is_pure),
            "__is_empty" => own.is_empty,
            "__has_trivial_destructor" => own.trivial.destruction,
            "__is_trivial" => is_copyable && own.trivial.construction,
            _ => is_copyable,
        })
    }
}
