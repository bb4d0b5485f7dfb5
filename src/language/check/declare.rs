//! Variables and type aliases, at file scope and in functions.

use std::sync::Arc;

use super::resolve::{varies, within_limit};
use super::{Checker, FILE, Symbol, number, store};
use crate::language::front::ast::{
    self, Base, Declaration, Declarator, Derived, ExprKind, Flag, Initializer, Specifiers,
};
use crate::language::front::{Name, Result, past_limit, problem};
use crate::language::limits;
use crate::language::tree::{Expr, History, Kind, Side, Stmt};
use crate::language::types::{Enumeration, Length, Type};
use crate::ledger::Home;
use crate::ledger::Span;
use crate::ledger::scalar::Scalar;
use crate::memory::size;

/// A variable on its way to being defined.
struct Variable<'a> {
    name: &'a Name,
    ty: Type,
    is_constant: bool,
    align: u64,
    enumeration: Option<Arc<Enumeration>>,
    initializer: Option<&'a Initializer>,
    span: Span,
}

/// The one value in `= a`, `(a)` or `{a}`.
fn lone_value(initializer: Option<&Initializer>) -> Option<&ast::Expr> {
    match initializer? {
        Initializer::Arguments(list) | Initializer::Value(ast::Expr { kind: ExprKind::List(list), .. }) => {
            list.first().filter(|_| list.len() == 1)
        }
        Initializer::Value(value) => Some(value),
    }
}

impl Checker {
    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Result<()> {
        match declaration {
            Declaration::Variables(variables) => self.variables(variables),
            Declaration::Function(function) => self.declare_function(function),
            Declaration::StructTemplate(parameters, definition) => {
                self.declare_struct_template(parameters, definition);
                Ok(())
            }
            Declaration::Assert(test) => match self.integer_constant(test)? {
                0 => problem(test.span, "This `static_assert` fails."),
                _ => Ok(()),
            },
        }
    }

    pub(super) fn variables(&mut self, variables: &ast::Variables) -> Result<()> {
        let specifiers = &variables.specifiers;
        let base = if let Base::Auto = variables.base {
            None
        } else {
            Some(self.base(&variables.base, variables.span)?)
        };
        for declarator in &variables.declarators {
            let (Some(name), span) = (&declarator.name, declarator.span) else { continue };
            self.charge(1, span)?;
            let ty = self.declared_type(base.clone(), declarator)?;
            let enumeration =
                self.declared_enumeration(&variables.base, declarator).filter(|_| ty.integer().is_some());
            if specifiers.has(Flag::Typedef) {
                if let Type::Struct(index) = ty
                    && self.out.types.0[index].name.is_empty()
                {
                    self.out.types.0[index].name = name.to_string();
                }
                self.bind(name, Symbol::Type(ty));
                enumeration.map_or(Ok(()), |enumeration| self.alias_enumeration(name, &enumeration))?;
                continue;
            }
            let is_plain = declarator.derived.iter().all(|step| matches!(step, Derived::Array(_)));
            let is_constant = specifiers.has(Flag::Constexpr)
                || specifiers.has(Flag::Const) && is_plain && !ty.is_pointer();
            let variable = Variable {
                name,
                ty,
                is_constant,
                align: self.alignment(specifiers)?,
                enumeration,
                initializer: declarator.initializer.as_ref(),
                span,
            };
            self.note_volatile(name, specifiers.has(Flag::Volatile));
            match self.home(specifiers, is_constant) {
                Some(home) => self.global_variable(&variable, home, specifiers.has(Flag::Extern))?,
                None => self.local_variable(&variable)?,
            }
            if let Some(&Symbol::Global(id)) = self.scopes[self.scope].names.get(name) {
                self.out.globals[id].is_in_constant_memory |= specifiers.has(Flag::Constant);
            }
        }
        Ok(())
    }

    fn declared_type(&mut self, base: Option<Type>, declarator: &Declarator) -> Result<Type> {
        let initializer = declarator.initializer.as_ref();
        match (base, lone_value(initializer)) {
            (Some(base), _) => {
                let ty = self.derive(base, &declarator.derived, declarator.span)?;
                self.completed(ty, initializer)
            }
            (None, Some(value)) => {
                let value = self.expr(value)?;
                within_limit(&value.ty, declarator.span)?;
                Ok(deduce_auto(&value.ty, &declarator.derived))
            }
            (None, None) => problem(declarator.span, "`auto` needs a value to take its type from."),
        }
    }

    /// An `auto` takes it from the function that gives its value.
    fn declared_enumeration(&self, base: &Base, declarator: &Declarator) -> Option<Arc<Enumeration>> {
        if let (Base::Auto, Some(ast::Expr { kind: ExprKind::Call(callee, _), .. })) =
            (base, lone_value(declarator.initializer.as_ref()))
            && let ExprKind::Name(path) = &callee.kind
        {
            return self.enumeration(&self.overloads[*self.overload_set(path).first()?].source.result.base);
        }
        self.enumeration(base)
    }

    /// `None` is an automatic variable.
    fn home(&self, specifiers: &Specifiers, is_constant: bool) -> Option<Home> {
        let has = |flag| specifiers.has(flag);
        Some(match () {
            () if has(Flag::Shared) => Home::Shared,
            () if has(Flag::Managed) => Home::Managed,
            () if has(Flag::Device) || has(Flag::Constant) => Home::Symbol,
            () if self.scope > FILE && !has(Flag::Static) && !has(Flag::Extern) => return None,
            () if is_constant || self.body.function.side != Side::Host => Home::Literal,
            () => Home::Static,
        })
    }

    fn known_value(&mut self, variable: &Variable<'_>) -> Result<Option<(u64, History)>> {
        let is_number = variable.is_constant && variable.ty.arithmetic().is_some();
        let Some(value) = lone_value(variable.initializer).filter(|_| is_number) else { return Ok(None) };
        let value = self.folded(value)?;
        Ok(match self.convert(value, &variable.ty)?.kind {
            Kind::Constant(bits, history) => Some((bits, history)),
            _ => None,
        })
    }

    fn initial_value(
        &mut self,
        variable: &Variable<'_>,
        place: Expr,
        known: Option<(u64, History)>,
    ) -> Result<Expr> {
        if let Some((bits, history)) = known {
            return Ok(store(
                place,
                Expr { kind: Kind::Constant(bits, history), ty: variable.ty.clone(), span: variable.span },
            ));
        }
        if matches!(variable.ty, Type::Reference(_)) && variable.initializer.is_none() {
            return problem(
                variable.span,
                format!("The reference `{}` needs something to refer to.", variable.name),
            );
        }
        let initialization = self.initialize(place, variable.initializer)?;
        if let Kind::Assign(_, value) = &initialization.kind {
            self.describe_result(value, |site| site.result_label = Some(variable.name.to_string()));
        }
        Ok(initialization)
    }

    fn local_variable(&mut self, variable: &Variable<'_>) -> Result<()> {
        let (name, span) = (variable.name, variable.span);
        if matches!(self.scopes[self.scope].names.get(name), Some(Symbol::Local(_))) {
            return problem(span, format!("`{name}` is declared twice."));
        }
        let known = self.known_value(variable)?;
        let id = self.begin_local(name, variable.ty.clone(), span)?;
        if variable.initializer.is_some() && variable.ty.register().is_some() {
            // It is set at once, so it need not be unset first.
            self.body.function.body.pop();
            self.push(Stmt::Open(id));
        }
        let first_object = self.body.live.len();
        let initialization = self.initial_value(variable, self.local(id, span), known)?;
        self.eval(initialization);
        if let Type::Reference(_) = variable.ty {
            self.extend_temporaries(first_object);
        }
        self.begin_life(id);
        let local = &mut self.body.function.locals[id];
        (local.value, local.align, local.enumeration) = (known, variable.align, variable.enumeration.clone());
        Ok(())
    }

    pub(super) fn begin_local(&mut self, name: &Name, ty: Type, span: Span) -> Result<usize> {
        let bytes = self.size_of(&ty, span)?;
        let is_fixed = self.out.types.bytes(&ty).is_some();
        if !is_fixed && !matches!(ty, Type::Array(..)) {
            return problem(span, format!("`{name}` cannot be {}.", self.type_name(&ty)));
        }
        let id = self.new_local(name.clone(), ty, span);
        self.bind(name, Symbol::Local(id));
        self.eval(Expr {
            kind: Kind::Declare(id, (!is_fixed).then(|| Box::new(bytes))),
            ty: Type::Void,
            span,
        });
        Ok(id)
    }

    fn global_variable(&mut self, variable: &Variable<'_>, home: Home, is_extern: bool) -> Result<()> {
        let (name, span) = (variable.name, variable.span);
        if home == Home::Shared && is_extern {
            return self.dynamic_shared_array(variable);
        }
        let earlier = match self.scopes[if is_extern { FILE } else { self.scope }].names.get(name) {
            Some(&Symbol::Global(id)) => Some(id),
            _ => None,
        };
        if let (Some(id), None) = (earlier, variable.initializer)
            && self.out.types.bytes(&self.out.globals[id].ty).is_some()
        {
            self.bind(name, Symbol::Global(id));
            return Ok(());
        }
        if varies(&variable.ty) {
            return problem(span, format!("The length of `{name}` must be known at compile time."));
        }
        let bytes = if is_extern {
            self.out.types.bytes(&variable.ty).unwrap_or(0)
        } else {
            self.fixed_bytes(&variable.ty, span)?
        };
        if bytes > limits::HOST_BYTES {
            return past_limit(
                span,
                format!("`{name}` is past the limit of {}.", size::bytes(limits::HOST_BYTES)),
            );
        }
        if earlier.is_some_and(|id| {
            self.out.types.bytes(&self.out.globals[id].ty).is_some() && self.out.globals[id].ty != variable.ty
        }) {
            return problem(span, format!("`{name}` is declared twice, with different types."));
        }
        let known = self.known_value(variable)?;
        let id = earlier.unwrap_or_else(|| self.new_global(name, variable.ty.clone(), home, span));
        let global = &mut self.out.globals[id];
        (global.ty, global.align, global.enumeration) =
            (variable.ty.clone(), variable.align, variable.enumeration.clone());
        self.bind(name, Symbol::Global(id));
        if home != Home::Shared
            && (variable.initializer.is_some() || !is_extern && self.has_defaults(&variable.ty))
        {
            let first_object = self.body.live.len();
            let initialization = self.initial_value(variable, self.global(id, span), known)?;
            self.run_once(initialization);
            if let Type::Reference(_) = variable.ty {
                self.extend_temporaries(first_object);
            }
        }
        self.out.globals[id].value = known;
        Ok(())
    }

    /// A static local is set up when control first passes it.
    fn run_once(&mut self, initialization: Expr) {
        if self.scope <= FILE {
            return self.eval(initialization);
        }
        let (span, done) = (initialization.span, self.new_label());
        let flag = self.new_global("", Type::BOOL, Home::Literal, span);
        let test = self.value(self.global(flag, span));
        self.push(Stmt::Branch { test, when: true, to: done });
        self.eval(store(self.global(flag, span), number(Scalar::Bool, 1, span)));
        self.eval(initialization);
        self.push(Stmt::Label(done));
    }

    /// All `extern __shared__` arrays name the same bytes, which the launch sizes.
    fn dynamic_shared_array(&mut self, variable: &Variable<'_>) -> Result<()> {
        let span = variable.span;
        let Type::Array(element, _) = &variable.ty else {
            return problem(span, "`extern __shared__` needs an array with no length.");
        };
        let ty = Type::Array(element.clone(), Length::Unknown);
        let id = self
            .dynamic_shared
            .unwrap_or_else(|| self.new_global(variable.name, ty.clone(), Home::Shared, span));
        self.dynamic_shared = Some(id);
        let address = Expr { kind: Kind::GlobalAddress(id), ty: ty.clone().pointer(), span };
        self.bind(variable.name, Symbol::Constant(address.deref_as(ty)));
        Ok(())
    }
}

pub fn deduce_auto(value: &Type, derived: &[Derived]) -> Type {
    match derived.last() {
        Some(Derived::Reference) => Type::Reference(Arc::new(value.clone())),
        _ => value.decayed(),
    }
}
