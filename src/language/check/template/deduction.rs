//! What has been deduced of a template's arguments so far, and the written types that it is deduced from.

use super::arguments::distribute;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Base, Derived, TypeOrExpr};

/// The name under which an `auto` is deduced.
pub const AUTO: &str = "auto";

#[derive(Clone)]
pub struct Deduction {
    pub header: Header,
    pub values: Vec<Option<Argument>>,
    /// Which of them the source gives.
    pub given: Vec<bool>,
    /// For a call, a parameter may add `const`, or be a base of the argument.
    pub is_for_call: bool,
}

/// A written type, less some of its outermost steps.
#[derive(Clone, Copy)]
pub struct Pattern<'a> {
    pub whole: &'a ast::TypeName,
    pub derived: &'a [Derived],
}

impl<'a> Pattern<'a> {
    pub fn of(whole: &'a ast::TypeName) -> Self {
        Self { whole, derived: &whole.derived }
    }

    pub fn peeled(self) -> Option<(&'a Derived, Self)> {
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
    pub fn starting_with(header: &Header, explicit: &[Argument], is_for_call: bool) -> Option<Self> {
        let values = distribute(header, explicit)?;
        Some(Self {
            given: values.iter().map(Option::is_some).collect(),
            values,
            ..Self::new(header, is_for_call)
        })
    }

    pub fn open_index(&self, name: &str) -> Option<usize> {
        self.header
            .parameters
            .iter()
            .position(|parameter| *parameter.name == *name)
            .filter(|&index| !self.given[index])
    }

    /// The parameter that a base type is.
    pub fn index_of_base(&self, base: &Base) -> Option<usize> {
        match base {
            Base::Auto => self.open_index(AUTO),
            Base::Named(path) => self.open_index(path.word()?),
            _ => None,
        }
    }

    pub fn index_of_value(&self, expr: &ast::Expr) -> Option<usize> {
        if let ExprKind::Name(path) = &expr.kind { self.open_index(path.word()?) } else { None }
    }

    /// Whether a pattern has a parameter where it can be deduced.
    pub fn has_open_parameter(&self, pattern: Pattern<'_>) -> bool {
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

    pub fn set(&mut self, index: usize, argument: Argument) -> bool {
        match (&self.values[index], argument) {
            (Some(Argument::Number(_, known)), Argument::Number(_, bits)) => *known == bits,
            (Some(known), argument) => *known == argument,
            (None, argument) => self.values[index].replace(argument).is_none(),
        }
    }
}
