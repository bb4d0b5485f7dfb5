//! Deduces a template's arguments, by matching types as they are written in it against real ones.
//!
//! A match here is not yet proof. The caller puts the arguments in, and looks at what comes out.

use super::arguments::distribute;
use crate::language::check::entity::TemplateBody;
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::{Base, Derived, ParameterKind, TemplateParameter, TypeOrExpr};

/// The name under which an `auto` is deduced.
const AUTO: &str = "auto";

#[derive(Clone)]
pub struct Deduction {
    header: Header,
    pub values: Vec<Option<Argument>>,
    /// Which of them the source gives.
    given: Vec<bool>,
    /// For a call, a parameter may add `const`, or be a base of the argument.
    is_for_call: bool,
}

/// A written type, less some of its outermost steps.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    whole: &'a ast::TypeName,
    derived: &'a [Derived],
}

impl<'a> Pattern<'a> {
    pub fn of(whole: &'a ast::TypeName) -> Self {
        Self { whole, derived: &whole.derived }
    }

    fn peeled(self) -> Option<(&'a Derived, Self)> {
        self.derived.split_last().map(|(last, derived)| (last, Self { derived, ..self }))
    }

    pub fn without_reference(self) -> Self {
        if let Some((Derived::Reference(_), inner)) = self.peeled() { inner } else { self }
    }

    pub fn qualifiers(self) -> Qualifiers {
        match self.peeled() {
            None => self.whole.qualifiers,
            Some((&Derived::Pointer(qualifiers), _)) => qualifiers,
            Some((Derived::Array(_), inner)) => inner.qualifiers(),
            Some(_) => Qualifiers::NONE,
        }
    }
}

impl Deduction {
    pub fn new(header: &Header, is_for_call: bool) -> Self {
        let count = header.parameters.len();
        Self { header: header.clone(), values: vec![None; count], given: vec![false; count], is_for_call }
    }

    /// `None` if `explicit` are too many.
    fn starting_with(header: &Header, explicit: &[Argument], is_for_call: bool) -> Option<Self> {
        let values = distribute(header, explicit)?;
        Some(Self {
            given: values.iter().map(Option::is_some).collect(),
            values,
            ..Self::new(header, is_for_call)
        })
    }

    fn open_index(&self, name: &str) -> Option<usize> {
        self.header
            .parameters
            .iter()
            .position(|parameter| *parameter.name == *name)
            .filter(|&index| !self.given[index])
    }

    /// The parameter that a base type is.
    fn index_of_base(&self, base: &Base) -> Option<usize> {
        match base {
            Base::Auto => self.open_index(AUTO),
            Base::Named(path) => self.open_index(path.word()?),
            _ => None,
        }
    }

    fn index_of_value(&self, expr: &ast::Expr) -> Option<usize> {
        if let ExprKind::Name(path) = &expr.kind { self.open_index(path.word()?) } else { None }
    }

    /// Whether a pattern has a parameter where it can be deduced.
    fn has_open_parameter(&self, pattern: Pattern<'_>) -> bool {
        let in_type = |ty| self.has_open_parameter(Pattern::of(ty));
        let in_step = |step: &Derived| match step {
            Derived::Array(Some(length)) => self.index_of_value(length).is_some(),
            Derived::Function(parameters) => {
                parameters.list.iter().any(|parameter| self.has_open_parameter(Pattern::of(&parameter.ty)))
            }
            _ => false,
        };
        let in_base = match &pattern.whole.base {
            Base::Named(path) if let Some(arguments) = &path.last.arguments => {
                self.open_index(&path.last.name).is_some()
                    || arguments.iter().any(|argument| match &argument.value {
                        TypeOrExpr::Type(ty) => in_type(ty),
                        TypeOrExpr::Expr(expr) => self.index_of_value(expr).is_some(),
                    })
            }
            base => self.index_of_base(base).is_some(),
        };
        in_base || pattern.derived.iter().any(in_step)
    }

    fn set(&mut self, index: usize, argument: Argument) -> bool {
        match (self.values[index].get_or_insert_with(|| argument.clone()), &argument) {
            (Argument::Number(_, known), Argument::Number(_, bits)) => known == bits,
            (known, _) => *known == argument,
        }
    }
}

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

    fn deduce_parameters(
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
                (TypeOrExpr::Expr(expr), _) => match deduction.index_of_value(expr) {
                    Some(index) => Ok(deduction.set(index, argument.clone())),
                    None => {
                        let known = tried(
                            checker
                                .within(deduction.header.inner, |checker| checker.template_argument(value)),
                        )?;
                        Ok(
                            !matches!((known, argument), (Some(Argument::Number(_, a)), Argument::Number(_, b)) if a != *b),
                        )
                    }
                },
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
