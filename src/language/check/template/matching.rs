//! Matches types as a template writes them against real ones.
//!
//! A match here is not yet proof. The caller puts the arguments in, and looks at what comes out.

use super::deduction::{Deduction, Pattern};
use crate::language::check::entity::TemplateBody;
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::{Base, Derived, TypeOrExpr};

impl Checker {
    pub fn deduce(&mut self, deduction: &mut Deduction, pattern: Pattern<'_>, ty: &Ty) -> Result<bool> {
        self.nested(pattern.whole.span, |checker| {
            let Some((step, inner)) = pattern.peeled() else {
                return checker.deduce_base(deduction, pattern.whole, ty);
            };
            match (step, &ty.form) {
                (&Derived::Pointer(qualifiers), Form::Pointer(target)) => Ok((deduction.is_for_call
                    || qualifiers == ty.qualifiers)
                    && checker.deduce(deduction, inner, target)?),
                (Derived::Reference(kind), Form::Reference(target, own)) => {
                    // `T &&` is an lvalue reference when `T` is one.
                    let collapses = inner.derived.is_empty() && deduction.is_for_call;
                    Ok((kind == own || collapses) && checker.deduce(deduction, inner, target)?)
                }
                (Derived::Array(written), Form::Array(element, length)) => {
                    let index = written.as_ref().and_then(|written| deduction.index_of_value(written));
                    let matches = match (index, length) {
                        (Some(index), &Length::Fixed(count)) => {
                            deduction.set(index, Argument::Number(Ty::SIZE, count))
                        }
                        _ => index.is_none() && written.is_none() == (*length == Length::Unknown),
                    };
                    Ok(matches && checker.deduce(deduction, inner, element)?)
                }
                (Derived::Function(parameters), Form::Function(signature)) => {
                    let result = parameters.result.as_ref().map_or(inner, Pattern::of);
                    let is_for_call = std::mem::take(&mut deduction.is_for_call);
                    let matches = checker.deduce(deduction, result, &signature.result)?
                        && checker.deduce_parameters(deduction, parameters, &signature.parameters)?;
                    deduction.is_for_call = is_for_call;
                    Ok(matches)
                }
                _ => Ok(false),
            }
        })
    }

    pub fn deduce_parameters(
        &mut self,
        deduction: &mut Deduction,
        written: &ast::Parameters,
        mut types: &[Ty],
    ) -> Result<bool> {
        for parameter in &written.list {
            let pattern = Pattern::of(&parameter.ty);
            let deduce = |checker: &mut Self, deduction: &mut Deduction, ty: &Ty| {
                let forwards = matches!(pattern.derived, [Derived::Reference(Reference::Rvalue)])
                    && matches!(ty.form, Form::Reference(_, Reference::Lvalue));
                checker.deduce_decayed(
                    deduction,
                    if forwards { pattern.without_reference() } else { pattern },
                    ty,
                )
            };
            let matches = if parameter.is_pack {
                self.deduce_each(deduction, std::mem::take(&mut types), deduce)?
            } else {
                types.split_off_first().map_or(Ok(false), |ty| deduce(self, deduction, ty))?
            };
            if !matches {
                return Ok(false);
            }
        }
        Ok(types.is_empty())
    }

    fn deduce_base(&mut self, deduction: &mut Deduction, written: &ast::TypeName, ty: &Ty) -> Result<bool> {
        if let Some(index) = deduction.index_of_base(&written.base) {
            let own = ty.qualified(ty.qualifiers.without(written.qualifiers));
            let has_qualifiers = deduction.is_for_call || ty.qualifiers.includes(written.qualifiers);
            return Ok(has_qualifiers && deduction.set(index, Argument::Type(own)));
        }
        let base = Pattern { whole: written, derived: &[] };
        if let Base::Named(path) = &written.base
            && let Some(arguments) =
                path.last.arguments.as_ref().filter(|_| deduction.has_open_parameter(base))
        {
            return self.deduce_template_id(deduction, path, arguments, written.qualifiers, ty);
        }
        if deduction.is_for_call {
            return Ok(true);
        }
        let known = tried(self.within(deduction.header.inner, |checker| checker.base(written)))?;
        Ok(known.is_none_or(|known| known == *ty))
    }

    fn deduce_template_id(
        &mut self,
        deduction: &mut Deduction,
        path: &ast::Path,
        written: &[ast::TemplateArgument],
        qualifiers: Qualifiers,
        ty: &Ty,
    ) -> Result<bool> {
        let found = tried(self.within(deduction.header.inner, |checker| checker.look_up(path)))?.flatten();
        let template = match found.map(|entry| entry.symbol) {
            Some(Symbol::Template(id)) => Some(id),
            Some(Symbol::Type(own)) => self.template_named(&own, &path.last.name),
            _ => None,
        };
        if let Some(id) = template
            && let TemplateBody::Alias(aliased) = self[id].body.clone()
        {
            let mut inner = Deduction::new(&self[id].header, deduction.is_for_call);
            let mut matches = !inner.has_open_parameter(Pattern::of(&aliased))
                || self.deduce(
                    &mut inner,
                    Pattern::of(&aliased),
                    &ty.qualified(ty.qualifiers.without(qualifiers)),
                )?;
            for (argument, value) in written.iter().zip(inner.values) {
                if let Some(value) = value {
                    matches &= self.deduce_list(
                        deduction,
                        std::slice::from_ref(argument),
                        &Argument::flatten(&[value]),
                    )?;
                }
            }
            return Ok(matches);
        }
        let own_index = deduction.open_index(&path.last.name).filter(|_| !path.is_qualified());
        if template.is_none() && own_index.is_none() {
            return Ok(true);
        }
        let mut classes: Vec<_> =
            ty.class().filter(|_| deduction.is_for_call || ty.qualifiers == qualifiers).into_iter().collect();
        while let Some(class) = classes.pop() {
            if let Some((own, arguments)) =
                self[class].instance_of.clone().filter(|(own, _)| template.is_none_or(|id| id == *own))
            {
                let mut attempt = Deduction { is_for_call: false, ..deduction.clone() };
                if own_index.is_none_or(|index| attempt.set(index, Argument::Template(own)))
                    && self.deduce_list(&mut attempt, written, &Argument::flatten(&arguments))?
                {
                    deduction.values = attempt.values;
                    return Ok(true);
                }
            }
            if deduction.is_for_call {
                self.try_to_complete(class, path.span)?;
                classes.extend(self[class].bases.iter().map(|base| base.class));
            }
        }
        Ok(false)
    }

    /// Arguments past the written ones are defaults, which putting the values in will check.
    pub fn deduce_list(
        &mut self,
        deduction: &mut Deduction,
        written: &[ast::TemplateArgument],
        mut arguments: &[Argument],
    ) -> Result<bool> {
        for ast::TemplateArgument { value, expands } in written {
            let deduce = |checker: &mut Self, deduction: &mut Deduction, argument: &Argument| match (
                value, argument,
            ) {
                (TypeOrExpr::Type(written), Argument::Type(ty)) => {
                    checker.deduce(deduction, Pattern::of(written), ty)
                }
                (TypeOrExpr::Type(written), _) => Ok(deduction
                    .index_of_base(&written.base)
                    .is_none_or(|index| deduction.set(index, argument.clone()))),
                (TypeOrExpr::Expr(expr), _) if let Some(index) = deduction.index_of_value(expr) => {
                    Ok(deduction.set(index, argument.clone()))
                }
                (TypeOrExpr::Expr(_), _) => {
                    let context = deduction.header.inner;
                    let known = tried(checker.within(context, |checker| checker.template_argument(value)))?;
                    Ok(
                        !matches!((known, argument), (Some(Argument::Number(_, a)), Argument::Number(_, b)) if a != *b),
                    )
                }
            };
            let matches = if *expands {
                self.deduce_each(deduction, std::mem::take(&mut arguments), deduce)?
            } else {
                arguments.split_off_first().map_or(Ok(false), |argument| deduce(self, deduction, argument))?
            };
            if !matches {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
