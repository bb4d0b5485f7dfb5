//! Template arguments: from how they are written to the scope that binds them.

use crate::language::check::entity::TemplateBody;
use crate::language::check::names::scope::Sort;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Base, ParameterKind, TemplateParameter, TypeOrExpr};

pub fn sort(parameter: &TemplateParameter) -> Sort {
    match parameter.kind {
        ParameterKind::Type => Sort::Type,
        ParameterKind::Value(_) => Sort::Value,
        ParameterKind::Template => Sort::Template,
    }
}

fn symbol(argument: &Argument, sort: Sort) -> Symbol {
    match argument {
        Argument::Type(ty) => Symbol::Type(ty.clone()),
        Argument::Number(ty, bits) => Symbol::Constant(ty.clone(), *bits),
        &Argument::Function(id) => Symbol::Functions(vec![(id, 0)]),
        &Argument::Template(id) => Symbol::Template(id),
        Argument::Pack(items) => Symbol::Pack(sort, items.iter().map(|item| symbol(item, sort)).collect()),
    }
}

/// Gives each parameter its argument, and a pack all that are left. `None` if there are too many.
pub fn distribute(header: &Header, given: &[Argument]) -> Option<Vec<Option<Argument>>> {
    let mut rest = given.iter().cloned().peekable();
    let mut next = |parameter: &TemplateParameter| {
        rest.peek()?;
        if parameter.is_pack { Some(Argument::Pack(rest.by_ref().collect())) } else { rest.next() }
    };
    let values = header.parameters.iter().map(&mut next).collect();
    rest.next().is_none().then_some(values)
}

impl Checker {
    pub fn header(&mut self, parameters: Arc<[TemplateParameter]>, outer: Context) -> Header {
        let scope = self.new_scope(outer.scope, ScopeKind::Template);
        for parameter in parameters.iter() {
            self.bind_in(scope, &parameter.name, Symbol::Unknown(sort(parameter)));
        }
        Header { parameters, outer, inner: Context { scope, ..outer } }
    }

    /// Where a template's parameters stand for these arguments.
    pub fn bound(&mut self, header: &Header, arguments: &[Argument]) -> Context {
        let scope = self.new_scope(header.outer.scope, ScopeKind::Template);
        for (parameter, argument) in header.parameters.iter().zip(arguments) {
            self.bind_in(scope, &parameter.name, symbol(argument, sort(parameter)));
        }
        Context { scope, ..header.outer }
    }

    pub fn template_arguments(&mut self, written: &[ast::TemplateArgument]) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for ast::TemplateArgument { value, expands } in written {
            let span = match value {
                TypeOrExpr::Type(ty) => ty.span,
                TypeOrExpr::Expr(expr) => expr.span,
            };
            arguments.extend(self.expand_if(*expands, span, |checker| checker.template_argument(value))?);
        }
        Ok(arguments)
    }

    pub fn template_argument(&mut self, written: &TypeOrExpr) -> Result<Argument> {
        let path = match written {
            TypeOrExpr::Type(ast::TypeName { base: Base::Named(path), derived, .. })
                if derived.is_empty() =>
            {
                Some(&**path)
            }
            TypeOrExpr::Expr(ast::Expr { kind: ExprKind::Name(path), .. }) => Some(&**path),
            _ => None,
        };
        if let Some(path) = path.filter(|path| path.last.arguments.is_none()) {
            match (self.symbol(path)?, written) {
                (Symbol::Template(id), _) if !matches!(self[id].body, TemplateBody::Variable(..)) => {
                    return Ok(Argument::Template(id));
                }
                (Symbol::Type(ty), TypeOrExpr::Type(own)) => {
                    return Ok(Argument::Type(ty.with(own.qualifiers)));
                }
                (Symbol::Type(ty), _) => return Ok(Argument::Type(ty)),
                _ => {}
            }
        }
        match written {
            TypeOrExpr::Type(written) => match self.resolve(written)? {
                ty if ty.varies() => problem(written.span, "A template's argument cannot vary in length."),
                ty => Ok(Argument::Type(ty)),
            },
            TypeOrExpr::Expr(expr) => self.constant_argument(expr),
        }
    }

    fn constant_argument(&mut self, expr: &ast::Expr) -> Result<Argument> {
        let outer = std::mem::take(&mut self.is_unevaluated);
        let value = self.expr(expr).and_then(|value| self.without_class(value));
        let value = value.and_then(|value| self.folded(value));
        self.is_unevaluated = outer;
        let value = value?;
        let mut constant = &value.expr;
        while let Kind::Retype(inner) = &constant.kind {
            constant = inner;
        }
        match constant.kind {
            Kind::Constant(bits, _) if !self.scalar_of(&value.ty).is_float() => {
                Ok(Argument::Number(value.ty, bits))
            }
            Kind::Function(routine) if let Some(id) = self.function_of(routine) => Ok(Argument::Function(id)),
            _ => problem(
                expr.span,
                "A template's argument must be a type, a function or an integer known at compile time.",
            ),
        }
    }

    /// Fills in the defaults, and converts each value to its parameter's type. `earlier` may hold more defaults.
    pub fn completed_arguments(
        &mut self,
        header: &Header,
        earlier: &[Header],
        values: Vec<Option<Argument>>,
        span: Span,
    ) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for (index, (parameter, value)) in header.parameters.iter().zip(values).enumerate() {
            let default =
                |header: &'_ Header| Some((header.clone(), header.parameters.get(index)?.default.clone()?));
            let argument = match value {
                Some(argument) => argument,
                None if parameter.is_pack => Argument::Pack(Vec::new()),
                None => {
                    let Some((header, default)) = [header].into_iter().chain(earlier).find_map(default)
                    else {
                        return problem(
                            span,
                            format!("The template parameter `{}` has no argument.", parameter.name),
                        );
                    };
                    let context = self.bound(&header, &arguments);
                    self.deeper(span, |checker| {
                        checker.within(context, |checker| checker.template_argument(&default))
                    })?
                }
            };
            let argument = self.fitted(argument, parameter, header, &arguments, span)?;
            arguments.push(argument);
        }
        Ok(arguments)
    }

    fn fitted(
        &mut self,
        argument: Argument,
        parameter: &TemplateParameter,
        header: &Header,
        before: &[Argument],
        span: Span,
    ) -> Result<Argument> {
        match (argument, &parameter.kind) {
            (Argument::Pack(items), _) => {
                let items = items.into_iter().map(|item| self.fitted(item, parameter, header, before, span));
                items.collect::<Result<_>>().map(Argument::Pack)
            }
            (Argument::Number(ty, bits), ParameterKind::Value(written)) if !written.is_deduced() => {
                let context = self.bound(header, before);
                let wanted = self.within(context, |checker| checker.resolve(written))?.plain();
                let value = Value { is_null_literal: bits == 0, ..self.constant(ty, bits, Span::BUILT_IN) };
                let converted = self
                    .convert(value.into(), &wanted)
                    .map_err(|error| Problem { span: span.written(), ..error })?;
                Ok(Argument::Number(wanted, converted.expr.bits().unwrap_or(bits)))
            }
            (argument @ Argument::Type(_), ParameterKind::Type)
            | (argument @ Argument::Template(_), ParameterKind::Template)
            | (argument @ (Argument::Number(..) | Argument::Function(_)), ParameterKind::Value(_)) => {
                Ok(argument)
            }
            (_, ParameterKind::Value(_)) => {
                problem(span, format!("The template parameter `{}` needs a value.", parameter.name))
            }
            _ => problem(span, format!("The template parameter `{}` needs a type.", parameter.name)),
        }
    }
}
