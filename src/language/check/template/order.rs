//! Compares templates: which is the more specialised, and whether two declarations are of one.

use super::deduction::{Deduction, Pattern};
use crate::language::check::entity::Specialization;
use crate::language::check::prelude::*;
use crate::language::check::{LIBRARY, tried};
use crate::language::front::ast::{Derived, ParameterKind};

/// A number that no program is likely to give a template.
const FIRST_PLACEHOLDER: u64 = 1_000_003;

impl Checker {
    /// Where each parameter stands for something like no other.
    fn with_placeholders(&mut self, header: &Header) -> Context {
        while self.instances.placeholders.len() < header.parameters.len() {
            let class = self.new_class(&"a template's parameter".into(), LIBRARY, Span::BUILT_IN);
            self.instances.placeholders.push(class);
        }
        let placeholders = header.parameters.iter().enumerate().map(|(index, parameter)| {
            let argument = match parameter.kind {
                ParameterKind::Value(_) => Argument::Number(Ty::INT, FIRST_PLACEHOLDER + index as u64),
                _ => Argument::Type(self.instances.placeholders[index].ty()),
            };
            if parameter.is_pack { Argument::Pack(vec![argument]) } else { argument }
        });
        let arguments: Vec<_> = placeholders.collect();
        self.bound(header, &arguments)
    }

    pub fn is_narrower_pattern(&mut self, a: &Specialization, b: &Specialization) -> Result<bool> {
        if a.header.parameters.is_empty() || b.header.parameters.is_empty() {
            return Ok(!b.header.parameters.is_empty());
        }
        let ends_in_pack = |own: &Specialization| own.arguments.last().is_some_and(|last| last.expands);
        Ok(self.pattern_covers(b, a)? && (!self.pattern_covers(a, b)? || ends_in_pack(b) && !ends_in_pack(a)))
    }

    /// Whether `wide` matches everything that `narrow` does.
    fn pattern_covers(&mut self, wide: &Specialization, narrow: &Specialization) -> Result<bool> {
        let context = self.with_placeholders(&narrow.header);
        let mut arguments = Vec::new();
        for written in narrow.arguments.chunks(1) {
            let known = tried(self.within(context, |checker| checker.template_arguments(written)))?;
            arguments.extend(known.unwrap_or_else(|| vec![Argument::Type(Ty::VOID)]));
        }
        Ok(self.deduce_pattern(&wide.header, &wide.arguments, &arguments)?.is_some())
    }

    /// For a call with `count` arguments, not counting an object.
    pub fn is_narrower_function(&mut self, a: FunctionId, b: FunctionId, count: usize) -> Result<bool> {
        let (Some(a), Some(b)) = (self[a].declared.clone(), self[b].declared.clone()) else {
            return Ok(false);
        };
        if !self.function_covers(&b, &a, count)? {
            return Ok(false);
        }
        if !self.function_covers(&a, &b, count)? {
            return Ok(true);
        }
        // They take the same types, so references and packs decide.
        let [a, b] = [a, b].map(|declared| declared.parameters());
        let is_narrower =
            |a: &ast::Parameter, b: &ast::Parameter| match (a.ty.derived.last(), b.ty.derived.last()) {
                (Some(Derived::Reference(x)), Some(Derived::Reference(y))) if x != y => {
                    *x == Reference::Lvalue
                }
                (Some(Derived::Reference(_)), Some(Derived::Reference(_))) => {
                    let [x, y] = [a, b].map(|own| Pattern::of(&own.ty).without_reference().qualifiers());
                    x != y && x.includes(y)
                }
                _ => false,
            };
        let pairs = || a.list.iter().zip(&b.list).take(count);
        if pairs().any(|(a, b)| is_narrower(a, b)) || pairs().any(|(a, b)| is_narrower(b, a)) {
            return Ok(!pairs().any(|(a, b)| is_narrower(b, a)));
        }
        let fixed = |own: &ast::Parameters| {
            own.list.iter().position(|parameter| parameter.is_pack).unwrap_or(usize::MAX)
        };
        Ok(fixed(&a) > fixed(&b))
    }

    fn function_covers(&mut self, wide: &Declared, narrow: &Declared, count: usize) -> Result<bool> {
        let (Some(wide_header), Some(narrow_header)) = (&wide.header, &narrow.header) else {
            return Ok(false);
        };
        let context = self.with_placeholders(narrow_header);
        let mut deduction = Deduction::new(wide_header, false);
        let [wide, narrow] = [wide, narrow].map(Declared::parameters);
        // An operator that is a member has one parameter fewer, and is compared by its last ones.
        let skipped = |own: &ast::Parameters, other: &ast::Parameters| {
            let has_pack = own.list.iter().chain(&other.list).any(|parameter| parameter.is_pack);
            usize::from(own.list.len() == count && other.list.len() + 1 == count && !has_pack)
        };
        let patterns = &wide.list[skipped(&wide, &narrow)..];
        for (index, parameter) in narrow.list[skipped(&narrow, &wide)..].iter().take(count).enumerate() {
            let Some(other) = patterns.get(index).or(patterns.last().filter(|last| last.is_pack)) else {
                continue;
            };
            if parameter.is_pack && !other.is_pack {
                return Ok(false);
            }
            let types = tried(self.within(context, |checker| checker.parameter_types(parameter)))?;
            let types: Vec<_> = types.unwrap_or_default().iter().map(|ty| ty.referred().plain()).collect();
            let pattern = Pattern::of(&other.ty).without_reference();
            let deduce = |checker: &mut Self, deduction: &mut Deduction, ty: &Ty| {
                checker.deduce_decayed(deduction, pattern, ty)
            };
            if !self.deduce_each(&mut deduction.clone(), &types, deduce)? {
                return Ok(false);
            }
            if let (Some(ty), false) = (types.first(), other.is_pack) {
                deduce(self, &mut deduction, ty)?;
            }
        }
        Ok(true)
    }

    /// Whether two declarations of function templates with one name are of one template.
    pub fn is_same_template(&mut self, a: &Declared, b: &Declared, owner: Option<ClassId>) -> Result<bool> {
        let shape = |declared: &Declared| {
            let parameters = declared.header.iter().flat_map(|header| header.parameters.iter());
            let kinds: Vec<_> = parameters.map(|own| (super::arguments::sort(own), own.is_pack)).collect();
            (kinds, declared.parameters().list.len(), declared.parameters().qualifiers)
        };
        let (Some(first), Some(second), true) = (&a.header, &b.header, shape(a) == shape(b)) else {
            return Ok(false);
        };
        let mut signatures = Vec::new();
        for (declared, header) in [(a, first), (b, second)] {
            let context = self.with_placeholders(header);
            signatures
                .push(tried(self.within(context, |checker| checker.declared_signature(declared, owner)))?);
        }
        Ok(signatures[0] == signatures[1])
    }
}
