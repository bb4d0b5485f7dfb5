//! Declarators, parameters and initialisers.

use std::sync::Arc;

use super::{Closer, Meaning, Parser};
use crate::language::front::ast::{
    Base, Declarator, Derived, Expr, ExprKind, Flag, Initializer, Parameter, Parameters, Path, Reference,
    Specifiers, TypeName,
};
use crate::language::front::{Kind, Number, Result};

/// Where a declarator stands, which settles what parentheses after its name mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Namespace,
    Member,
    Block,
    Parameter,
    /// It has no name, as in a cast.
    Abstract,
}

impl Parser<'_> {
    pub fn type_name(&mut self) -> Result<TypeName> {
        let start = self.typed_specifiers()?;
        Ok(self.declarator(&start, Setting::Abstract)?.ty)
    }

    pub fn typed_specifiers(&mut self) -> Result<Declarator> {
        let start = self.specifiers(None)?;
        if matches!(start.ty.base, Base::Missing) { self.cursor.expected("a type") } else { Ok(start) }
    }

    /// The type after `operator` or `new`, which parentheses end.
    pub(super) fn conversion_type(&mut self) -> Result<TypeName> {
        let mut start = self.typed_specifiers()?;
        start.ty.derived = self.pointers(&mut start.specifiers)?;
        Ok(start.ty)
    }

    /// Whether the statement that comes next declares something.
    pub fn starts_declaration(&mut self) -> Result<bool> {
        if !self.starts_type()? {
            return Ok(false);
        }
        let is_expression = |parser: &mut Self| {
            let start = parser.specifiers(None)?;
            if !parser.is("(") {
                return Ok(parser.is("{") || matches!(start.ty.base, Base::Missing) && parser.starts_path());
            }
            let declarator = parser.look(|parser| {
                let declarator = parser.declarator(&start, Setting::Block)?;
                let is_plain = declarator.name.is_some_and(|path| path.word().is_some());
                Ok(is_plain && parser.cursor.is_any(&[";", "=", ",", "{", ":"]))
            })?;
            Ok(declarator != Some(true))
        };
        Ok(self.look(is_expression)? != Some(true))
    }

    /// The name that the next declarator declares, with nothing read.
    pub fn next_declared_name(&mut self) -> Result<Option<Path>> {
        let found = self.look(|parser| {
            parser.pointers(&mut Specifiers::default())?;
            while parser.eat("(") {
                parser.pointers(&mut Specifiers::default())?;
            }
            parser.declared_path()
        });
        self.undeclared = None;
        found
    }

    /// `start` is what [`Self::specifiers`] gave.
    pub fn declarator(&mut self, start: &Declarator, setting: Setting) -> Result<Declarator> {
        let mut declarator = Declarator { span: self.cursor.span(), ..start.clone() };
        declarator.ty.derived = self.derivations(&mut declarator, setting)?;
        loop {
            self.attributes(&mut declarator.specifiers)?;
            if setting == Setting::Member && self.eat("override") {
                declarator.specifiers.set(Flag::Override);
            } else if setting == Setting::Member && self.eat("final") {
                declarator.specifiers.set(Flag::Final);
            } else {
                return Ok(declarator);
            }
        }
    }

    fn pointers(&mut self, specifiers: &mut Specifiers) -> Result<Vec<Derived>> {
        let mut derived = Vec::new();
        loop {
            self.attributes(specifiers)?;
            if self.eat("*") {
                derived.push(Derived::Pointer(self.qualifiers()));
                // C's keyword, which C++ allows as a name.
                if self.is("restrict") && self.cursor.is_name(1) {
                    self.cursor.advance();
                }
            } else if let Some(reference) = self.reference() {
                self.qualifiers();
                derived.push(Derived::Reference(reference));
            } else if let Some(flag) = super::words::flag(&self.cursor.peek().text) {
                // nvcc takes `float *__device__ f()`.
                self.cursor.advance();
                specifiers.set(flag);
            } else {
                return Ok(derived);
            }
            self.link()?;
        }
    }

    fn reference(&mut self) -> Option<Reference> {
        let reference =
            if self.is("&") { Reference::Lvalue } else { self.is("&&").then_some(Reference::Rvalue)? };
        self.cursor.advance();
        Some(reference)
    }

    fn derivations(&mut self, declarator: &mut Declarator, setting: Setting) -> Result<Vec<Derived>> {
        let mut derived = self.pointers(&mut declarator.specifiers)?;
        declarator.is_pack |= setting == Setting::Parameter && self.eat("...");
        let mut inner = Vec::new();
        if self.is("(") && self.opens_inner_declarator(setting)? {
            let inner_setting = if setting == Setting::Block { Setting::Namespace } else { setting };
            inner = self.enclosed(|parser| parser.derivations(declarator, inner_setting))?;
        } else if setting != Setting::Abstract && (self.starts_path() || self.is("~")) {
            declarator.span = self.cursor.span();
            declarator.name = Some(self.declared_path()?);
            self.attributes(&mut declarator.specifiers)?;
        } else if matches!(declarator.ty.base, Base::Auto) && setting != Setting::Parameter && self.eat("[") {
            declarator.bindings = self.list("]", |parser| parser.cursor.name())?;
            return Ok(derived);
        }
        let first_suffix = derived.len();
        loop {
            if self.is("[") && !self.cursor.ahead(1).is("[") {
                derived.push(Derived::Array(self.array_length()?));
            } else if self.is("(") {
                let Some(parameters) = self.parameters_if_any(setting, !inner.is_empty())? else { break };
                derived.push(Derived::Function(Arc::new(parameters)));
            } else {
                break;
            }
            self.link()?;
        }
        derived[first_suffix..].reverse();
        derived.extend(inner);
        Ok(derived)
    }

    pub(super) fn array_length(&mut self) -> Result<Option<Arc<Expr>>> {
        self.expect("[")?;
        self.qualifiers();
        let length = (!self.is("]")).then(|| self.until(Closer::None, Self::expression)).transpose()?;
        self.expect("]")?;
        Ok(length.map(Arc::new))
    }

    fn opens_inner_declarator(&mut self, setting: Setting) -> Result<bool> {
        let next = self.cursor.ahead(1);
        if next.is_any(&["*", "&", "&&"]) || super::words::is_ignored(&next.text) && !next.is("register") {
            return Ok(true);
        }
        let holds_name = |parser: &mut Self| {
            parser.cursor.advance();
            let is_member_pointer = parser.cursor.ahead(1).is("::") && parser.cursor.ahead(2).is("*");
            Ok(match setting {
                _ if is_member_pointer => parser.declared_path().is_ok(),
                Setting::Abstract => false,
                Setting::Parameter => parser.cursor.is_name(0) && parser.next_meaning()? == Meaning::Value,
                _ => parser.starts_path() || parser.is("("),
            })
        };
        Ok(self.look(holds_name)? == Some(true))
    }

    /// Parentheses after a variable's name may hold its initialiser instead.
    fn parameters_if_any(&mut self, setting: Setting, is_certain: bool) -> Result<Option<Parameters>> {
        let after = self.cursor.moved_to(self.cursor.closer());
        let has_body = after.ahead(1).is_any(&["{", "const", "->", "noexcept"]);
        if is_certain || has_body || !matches!(setting, Setting::Namespace | Setting::Block) {
            return self.parameters().map(Some);
        }
        self.attempt(|parser| {
            let could_be_types = parser.look(|parser| {
                parser.cursor.advance();
                let is_unknown = matches!(parser.next_meaning()?, Meaning::Undeclared | Meaning::Unknown);
                Ok(parser.cursor.is_any(&[")", "...", "["])
                    || parser.starts_type()?
                    || is_unknown && setting == Setting::Namespace)
            })?;
            (could_be_types == Some(true)).then(|| parser.parameters()).transpose()
        })
    }

    pub fn parameter(&mut self) -> Result<Parameter> {
        let start = self.typed_specifiers()?;
        let Declarator { name, mut ty, is_pack, span, .. } = self.declarator(&start, Setting::Parameter)?;
        ty.span = if name.is_some() { span } else { ty.span };
        let default = self.eat("=").then(|| self.value()).transpose()?.map(Arc::new);
        Ok(Parameter { name: name.map(|path| path.last.name), ty, is_pack, default })
    }

    pub(super) fn parameter_list(&mut self) -> Result<Parameters> {
        self.expect("(")?;
        if self.is("void") && self.cursor.ahead(1).is(")") {
            self.cursor.advance();
        }
        let mut variadic = false;
        let list = self.list(")", |parser| {
            variadic = parser.eat("...");
            (!variadic).then(|| parser.parameter()).transpose()
        })?;
        Ok(Parameters { list: list.into_iter().flatten().collect(), variadic, ..Parameters::default() })
    }

    fn parameters(&mut self) -> Result<Parameters> {
        let mut parameters = self.parameter_list()?;
        parameters.qualifiers = self.qualifiers();
        parameters.reference = self.reference();
        self.after_parameters(&mut parameters)?;
        Ok(parameters)
    }

    /// `noexcept`, and a result type after `->`.
    pub(super) fn after_parameters(&mut self, parameters: &mut Parameters) -> Result<()> {
        let always = Expr { kind: ExprKind::Number(Number::Bool, 1), span: self.cursor.span() };
        if self.eat("noexcept") {
            parameters.never_throws =
                Some(if self.is("(") { self.enclosed(Self::expression)? } else { always });
        } else if self.eat("throw") {
            parameters.never_throws = self.cursor.ahead(1).is(")").then_some(always);
            self.cursor.skip();
        }
        if self.eat("->") {
            parameters.result = Some(self.type_name()?);
        }
        Ok(())
    }

    pub fn initializer(&mut self) -> Result<Option<Initializer>> {
        Ok(Some(if self.eat("=") {
            Initializer::Equals(self.value()?)
        } else if self.is("(") {
            Initializer::Parentheses(self.arguments()?)
        } else if self.is("{") {
            Initializer::Braces(self.value()?)
        } else {
            return Ok(None);
        }))
    }

    /// An expression with no comma, or a list in braces.
    pub fn value(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        if self.eat("{") {
            return Ok(Expr { kind: ExprKind::List(self.list("}", Self::item)?), span });
        }
        self.assignment()
    }

    /// A value in a list, which may have a designator or stand for a whole pack.
    fn item(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        let designates_element =
            self.is("[") && self.cursor.moved_to(self.cursor.closer()).ahead(1).is_any(&["=", ".", "["]);
        let kind = if self.is(".") && self.cursor.ahead(1).kind == Kind::Word {
            self.cursor.advance();
            ExprKind::Field(self.cursor.name()?, Box::new(self.designated()?))
        } else if designates_element && let Some(index) = self.array_length()? {
            ExprKind::Element(Box::new(Arc::unwrap_or_clone(index)), Box::new(self.designated()?))
        } else {
            return self.argument();
        };
        Ok(Expr { kind, span })
    }

    /// What follows a designator: a value, or a further designator.
    fn designated(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        if self.cursor.is_any(&[".", "["]) {
            return Ok(Expr { kind: ExprKind::List(vec![self.nested(Self::item)?]), span });
        }
        self.eat("=");
        self.value()
    }

    fn argument(&mut self) -> Result<Expr> {
        let value = self.value()?;
        let span = value.span;
        Ok(if self.eat("...") { Expr { kind: ExprKind::Expansion(Box::new(value)), span } } else { value })
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        self.list(")", Self::argument)
    }
}
