//! Deduces a template's arguments from a call, a signature or an initialiser.

use super::deduction::{AUTO, Deduction, Pattern};
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::{Base, Derived, ParameterKind, TemplateParameter, TypeOrExpr};

impl Checker {
    /// The instance that a call means. `explicit` are the arguments between its angle brackets.
    pub fn deduce_call(
        &mut self,
        template: FunctionId,
        explicit: &[Argument],
        operands: &[Operand],
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let Some((declared, header)) = self[template].declared.clone().zip(self[template].header().cloned())
        else {
            return Ok(None);
        };
        let parameters = declared.parameters();
        let is_needed = |parameter: &&ast::Parameter| !parameter.is_pack && parameter.default.is_none();
        let takes_any = parameters.variadic || parameters.list.iter().any(|parameter| parameter.is_pack);
        let fits = operands.len() >= parameters.list.iter().filter(is_needed).count()
            && (takes_any || operands.len() <= parameters.list.len());
        let Some(mut deduction) = Deduction::starting_with(&header, explicit, true).filter(|_| fits) else {
            return Ok(None);
        };
        let mut rest = operands;
        for (index, parameter) in parameters.list.iter().enumerate() {
            let pattern = Pattern::of(&parameter.ty);
            let matches = if parameter.is_pack {
                let taken = if index + 1 == parameters.list.len() { std::mem::take(&mut rest) } else { &[] };
                self.deduce_each(&mut deduction, taken, |checker, deduction, operand| {
                    checker.deduce_operand(deduction, pattern, operand)
                })?
            } else if let Some(operand) = rest.split_off_first() {
                self.deduce_operand(&mut deduction, pattern, operand)?
            } else {
                true
            };
            if !matches {
                return Ok(None);
            }
        }
        self.deduced_instance(template, deduction, span)
    }

    fn deduced_instance(
        &mut self,
        template: FunctionId,
        deduction: Deduction,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let arguments = self.completed_arguments(&deduction.header, &[], deduction.values, span);
        tried(arguments.and_then(|arguments| self.function_instance(template, arguments, span)))
    }

    /// The instance that has these parameters, or that the explicit arguments alone name.
    pub fn deduce_signature(
        &mut self,
        template: FunctionId,
        explicit: &[Argument],
        wanted: Option<&Signature>,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let Some((declared, header)) = self[template].declared.clone().zip(self[template].header().cloned())
        else {
            return Ok(None);
        };
        let Some(mut deduction) = Deduction::starting_with(&header, explicit, false) else { return Ok(None) };
        if let Some(wanted) = wanted {
            let result = declared.result();
            let has_result = deduction.has_open_parameter(Pattern::of(&result));
            if !self.deduce_parameters(&mut deduction, &declared.parameters(), &wanted.parameters)?
                || has_result && !self.deduce(&mut deduction, Pattern::of(&result), &wanted.result)?
            {
                return Ok(None);
            }
        }
        let instance = self.deduced_instance(template, deduction, span)?;
        Ok(instance.filter(|&id| wanted.is_none_or(|wanted| self[id].signature.takes_the_same_as(wanted))))
    }

    /// The instance of a conversion function that gives `to`.
    pub fn deduce_conversion(
        &mut self,
        template: FunctionId,
        to: &Ty,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let Some((declared, header)) = self[template].declared.clone().zip(self[template].header().cloned())
        else {
            return Ok(None);
        };
        let mut deduction = Deduction::new(&header, true);
        let result = declared.result();
        if !self.deduce(&mut deduction, Pattern::of(&result).without_reference(), &to.referred().plain())? {
            return Ok(None);
        }
        self.deduced_instance(template, deduction, span)
    }

    /// The values of a specialisation's parameters.
    pub fn deduce_pattern(
        &mut self,
        header: &Header,
        written: &[ast::TemplateArgument],
        arguments: &[Argument],
    ) -> Result<Option<Vec<Option<Argument>>>> {
        let mut deduction = Deduction::new(header, false);
        Ok(self.deduce_list(&mut deduction, written, arguments)?.then_some(deduction.values))
    }

    /// The type of something that is declared with `auto` and has this value.
    pub fn deduce_auto(&mut self, written: &ast::TypeName, operand: &Operand) -> Result<Ty> {
        let parameter =
            TemplateParameter { name: AUTO.into(), kind: ParameterKind::Type, is_pack: false, default: None };
        let header = Header { parameters: [parameter].into(), outer: self.context, inner: self.context };
        let mut deduction = Deduction::new(&header, true);
        let matches = self.deduce_operand(&mut deduction, Pattern::of(written), operand)?;
        match deduction.values.pop().flatten().filter(|_| matches) {
            Some(Argument::Type(ty)) => {
                self.derive(ty.with(written.qualifiers), &written.derived, written.span)
            }
            _ => problem(
                operand.span(),
                format!("`auto` cannot take its type from {}.", self.describe_operand(operand)),
            ),
        }
    }

    /// Deduces from each item by itself, and gathers what that gives into the packs.
    pub fn deduce_each<T>(
        &mut self,
        deduction: &mut Deduction,
        items: &[T],
        mut deduce: impl FnMut(&mut Self, &mut Deduction, &T) -> Result<bool>,
    ) -> Result<bool> {
        let is_open_pack =
            |&index: &usize| deduction.header.parameters[index].is_pack && !deduction.given[index];
        let packs: Vec<usize> = (0..deduction.values.len()).filter(is_open_pack).collect();
        let earlier: Vec<_> = packs.iter().map(|&index| deduction.values[index].take()).collect();
        let mut gathered = vec![Vec::new(); packs.len()];
        for item in items {
            if !deduce(self, deduction, item)? {
                return Ok(false);
            }
            for (pack, &index) in gathered.iter_mut().zip(&packs) {
                pack.extend(deduction.values[index].take());
            }
        }
        let mut matches = true;
        for ((index, earlier), pack) in packs.into_iter().zip(earlier).zip(gathered) {
            deduction.values[index] = earlier;
            matches &= pack.is_empty() || deduction.set(index, Argument::Pack(pack));
        }
        Ok(matches)
    }

    fn deduce_operand(
        &mut self,
        deduction: &mut Deduction,
        pattern: Pattern<'_>,
        operand: &Operand,
    ) -> Result<bool> {
        if !deduction.has_open_parameter(pattern) {
            return Ok(true);
        }
        match operand {
            Operand::Value(value) => self.deduce_value(deduction, pattern, value),
            Operand::List(items, _) => self.deduce_items(deduction, pattern.without_reference(), items),
            Operand::Functions(overloads) if overloads.explicit.is_some() => {
                match tried(self.only_function(overloads))? {
                    Some(function) => self.deduce_value(deduction, pattern, &function),
                    None => Ok(true),
                }
            }
            Operand::Functions(overloads) => {
                let mut found = Vec::new();
                for &id in overloads.set.iter().filter(|&&id| !self[id].is_template).collect::<Vec<_>>() {
                    let mut attempt = deduction.clone();
                    let value = self.stand_in(&Form::Function(self[id].signature.clone()).into(), true);
                    if self.deduce_value(&mut attempt, pattern, &value)? {
                        found.push(attempt);
                    }
                }
                if let Ok([only]) = <[_; 1]>::try_from(found) {
                    *deduction = only;
                }
                Ok(true)
            }
            Operand::Designated(..) => Ok(false),
        }
    }

    fn deduce_value(
        &mut self,
        deduction: &mut Deduction,
        pattern: Pattern<'_>,
        value: &Value,
    ) -> Result<bool> {
        let ty = value.ty.decayed();
        match pattern.peeled() {
            Some((&Derived::Reference(kind), inner)) => {
                let forwards = kind == Reference::Rvalue
                    && inner.derived.is_empty()
                    && inner.whole.qualifiers == Qualifiers::NONE
                    && deduction.index_of_base(&inner.whole.base).is_some();
                if forwards && value.category == Category::Lvalue {
                    return self.deduce(deduction, inner, &value.ty.clone().reference(Reference::Lvalue));
                }
                self.deduce(deduction, inner, &value.ty)
            }
            _ => self.deduce_decayed(deduction, pattern, &ty),
        }
    }

    /// A parameter that is written as an array or a function is a pointer, and its own `const` does not count.
    pub fn deduce_decayed(
        &mut self,
        deduction: &mut Deduction,
        pattern: Pattern<'_>,
        ty: &Ty,
    ) -> Result<bool> {
        match (pattern.peeled(), ty.pointee()) {
            (Some((Derived::Array(_), inner)), Some(target)) => self.deduce(deduction, inner, target),
            (Some((Derived::Function(_), _)), Some(target)) => self.deduce(deduction, pattern, target),
            _ => self.deduce(deduction, pattern, &ty.with(pattern.qualifiers())),
        }
    }

    /// A list in braces says something only of an array or an `initializer_list`.
    fn deduce_items(
        &mut self,
        deduction: &mut Deduction,
        pattern: Pattern<'_>,
        items: &[Operand],
    ) -> Result<bool> {
        let element = match (pattern.peeled(), &pattern.whole.base) {
            (Some((Derived::Array(length), inner)), _) => {
                if let Some(index) = length.as_ref().and_then(|length| deduction.index_of_value(length)) {
                    deduction.set(index, Argument::Number(Ty::SIZE, items.len() as u64));
                }
                inner
            }
            (None, Base::Named(path)) if &*path.last.name == "initializer_list" => {
                match path.last.arguments.as_deref() {
                    Some([ast::TemplateArgument { value: TypeOrExpr::Type(element), .. }]) => {
                        Pattern::of(element)
                    }
                    _ => return Ok(true),
                }
            }
            _ => return Ok(true),
        };
        items
            .iter()
            .try_fold(true, |matches, item| Ok(matches && self.deduce_operand(deduction, element, item)?))
    }
}
