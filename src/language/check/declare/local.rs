//! Variables that are declared in a function.

use super::global::home;
use crate::language::check::evaluate::Owner;
use crate::language::check::prelude::*;
use crate::language::check::resolve::within_limit;
use crate::language::check::tried;
use crate::language::front::ast::{Base, Initializer};
use crate::ledger::Home;

/// `auto [a, b] = array` copies the array, where a plain `auto` would point at it.
fn copying_arrays(declarator: &ast::Declarator, init: Init) -> Init {
    let takes_parts = !declarator.bindings.is_empty() && declarator.ty.derived.is_empty();
    match init.only_operand().and_then(Operand::value) {
        Some(array) if takes_parts && array.ty.is_array() => Init::Memberwise(array.clone()),
        _ => init,
    }
}

impl Checker {
    /// A variable's type. If its initialiser had to be checked to know that, this gives it too.
    pub fn declared_type(
        &mut self,
        declarator: &ast::Declarator,
        initializer: Option<&Initializer>,
    ) -> Result<(Ty, Option<Init>)> {
        let written = &declarator.ty;
        if let (Base::DecltypeAuto, Some(Initializer::Equals(value))) = (&written.base, initializer) {
            return Ok((self.decltype(value)?, None));
        }
        let ty = if written.is_deduced() { None } else { Some(self.resolve(written)?) };
        let needs_value = ty.as_ref().is_none_or(|ty| matches!(ty.form, Form::Array(_, Length::Unknown)));
        let init = (needs_value && initializer.is_some()).then(|| self.init_of(initializer)).transpose()?;
        let Some(init) = init else { return Ok((self.settled_type(declarator, ty, None)?, None)) };
        let init = copying_arrays(declarator, init);
        Ok((self.settled_type(declarator, ty, Some(&init))?, Some(init)))
    }

    /// `ty` is `None` for an `auto`.
    fn settled_type(
        &mut self,
        declarator: &ast::Declarator,
        ty: Option<Ty>,
        init: Option<&Init>,
    ) -> Result<Ty> {
        let span = declarator.span;
        let ty = match (ty, init) {
            (Some(ty), Some(init)) => self.with_length_of(ty, init)?,
            (Some(ty), None) => ty,
            (None, Some(Init::Memberwise(array))) => array.ty.qualified(declarator.ty.qualifiers),
            (None, Some(Init::Copy(Operand::List(items, _)))) => {
                self.list_type_of(items, span)?.with(declarator.ty.qualifiers)
            }
            (None, Some(init)) if let Some(only) = init.only_operand() => {
                self.deduce_auto(&declarator.ty, only)?
            }
            (None, _) => return problem(span, "`auto` needs one value to take its type from."),
        };
        within_limit(&ty, span)?;
        Ok(if declarator.specifiers.has(Flag::Constexpr) { ty.with(Qualifiers::CONST) } else { ty })
    }

    pub fn initialize_variable(&mut self, slot: Value, init: Init, name: &Name) -> Result<Expr> {
        let needs_value = slot.ty.is_reference() || slot.ty.is_const() && slot.ty.is_scalar();
        if needs_value && matches!(init, Init::Default) {
            let what = if slot.ty.is_reference() { "reference" } else { "constant" };
            return problem(slot.span(), format!("The {what} `{name}` needs a value."));
        }
        let initialization = self.initialize(slot, init)?;
        if let Kind::Assign(_, value) = &initialization.kind {
            self.describe_result(value, |site| site.result_label = Some(name.to_string()));
        }
        Ok(initialization)
    }

    pub fn declare_local(
        &mut self,
        declarator: &ast::Declarator,
        initializer: Option<&Initializer>,
    ) -> Result<()> {
        let has = |flag| declarator.specifiers.has(flag);
        if let Some(path) = declarator.name.as_ref().filter(|_| has(Flag::Extern)) {
            if has(Flag::Shared) {
                return self.dynamic_shared_array(&path.last.name, &declarator.ty);
            }
            let context = Context { scope: self.namespace_around(self.context.scope), horizon: u32::MAX };
            let symbol = self.within(context, |checker| {
                checker.declare_global(declarator.clone(), false)?;
                checker.symbol(path)
            })?;
            self.bind(&path.last.name, symbol);
            return Ok(());
        }
        let is_static = [Flag::Static, Flag::Shared, Flag::Device, Flag::Constant].into_iter().any(has);
        let (ty, early) = self.declared_type(declarator, initializer)?;
        let init = |checker: &mut Self| early.map_or_else(|| checker.init_of(initializer), Ok);
        if is_static {
            self.static_local(declarator, &ty, init)
        } else {
            self.define_local(declarator, &ty, init)
        }
    }

    /// A variable that starts with a value which is already checked, as in a range `for` or a `catch`.
    pub fn declare_local_from(&mut self, declarator: &ast::Declarator, value: Value) -> Result<()> {
        let init = copying_arrays(declarator, Init::Copy(value.into()));
        let ty = (!declarator.ty.is_deduced()).then(|| self.resolve(&declarator.ty)).transpose()?;
        let ty = self.settled_type(declarator, ty, Some(&init))?;
        self.define_local(declarator, &ty, |_| Ok(init))
    }

    /// A variable of the compiler's, which lives to the end of the block.
    pub fn hidden_local(&mut self, ty: &Ty, init: Init, span: Span) -> Result<Value> {
        self.automatic(&Name::default(), ty, &ast::Specifiers::default(), span, |_| Ok(init))
    }

    fn define_local(
        &mut self,
        declarator: &ast::Declarator,
        ty: &Ty,
        init: impl FnOnce(&mut Self) -> Result<Init>,
    ) -> Result<()> {
        let name = declarator.name.as_ref().map(|path| path.last.name.clone()).unwrap_or_default();
        let whole = self.automatic(&name, ty, &declarator.specifiers, declarator.span, init)?;
        if declarator.bindings.is_empty() { Ok(()) } else { self.bind_parts(&declarator.bindings, whole, ty) }
    }

    pub fn bind_object(&mut self, name: &Name, value: Value, declared: &Ty) -> Result<()> {
        let span = value.span();
        let object = Object::new(Some(self.body.id), value, declared.clone());
        if name.is_empty() {
            Ok(())
        } else {
            self.bind_new(self.context.scope, name, Symbol::Object(Arc::new(object)), span)
        }
    }

    /// The initialiser is checked once the name is in sight, as in `T *p = malloc(sizeof *p)`.
    fn automatic(
        &mut self,
        name: &Name,
        ty: &Ty,
        specifiers: &ast::Specifiers,
        span: Span,
        init: impl FnOnce(&mut Self) -> Result<Init>,
    ) -> Result<Value> {
        if ty.is_void() {
            return problem(span, format!("`{name}` cannot be `void`."));
        }
        self.refuse_abstract(ty, span)?;
        let bytes = self.size_of(ty, span)?;
        // The one variable that a function returns is built where the result goes.
        let result = self.result_place_for(name, ty, span);
        let stored = if result.is_some() { ty.clone().reference(Reference::Lvalue) } else { ty.clone() };
        let id = self.new_local(name, &stored, span);
        self.body.function.locals[id].align = self.alignment(specifiers)?;
        let scope = self.context.scope;
        self[scope].locals.extend((!name.is_empty()).then_some(id));
        let slot = Value::lvalue(self.local(id, span), stored);
        let value = self.followed(slot.clone());
        self.bind_object(name, value.clone(), ty)?;
        let init = init(self)?;
        if slot.expr.ty.register().is_some() && (result.is_some() || !matches!(init, Init::Default)) {
            // It is set at once, so it need not be unset first.
            self.push(Stmt::Open(id));
        } else {
            let bytes = self.out.types.bytes(&slot.expr.ty).is_none().then(|| Box::new(bytes));
            self.eval(Expr { kind: Kind::Declare(id, bytes), ty: Type::Void, span });
        }
        if let Some(place) = result {
            self.eval(store(slot.expr, place));
            let initialization = self.initialize(value.clone(), init)?;
            self.run(initialization)?;
            return self.destroy_on_throw(value.clone()).map(|()| value);
        }
        let mut initialization = self.initialize_variable(slot.clone(), init, name)?;
        let is_constant = ty.is_const()
            && !ty.qualifiers.is_volatile
            && (ty.is_scalar() || specifiers.has(Flag::Constexpr));
        if is_constant && let Some(cells) = self.evaluate_object(&initialization, Owner::Local(0, id))? {
            if let Some((bits, history)) = cells.number().filter(|_| slot.expr.ty.arithmetic().is_some()) {
                self.body.function.locals[id].value = Some((bits, history));
                let object = Object::new(Some(self.body.id), value.clone(), ty.clone());
                self.bind(name, Symbol::Object(Arc::new(Object { known: Some((bits, history)), ..object })));
                initialization = store(
                    slot.expr.clone(),
                    Expr { kind: Kind::Constant(bits, history), ..slot.expr.clone() },
                );
            }
            self.body.known_locals.insert(id, cells);
        }
        let extended = self.extend_temporaries(&mut initialization, ty);
        self.run(initialization)?;
        for ending in extended {
            self.run_at_block_end(ending);
        }
        self.destroy_at_block_end(slot).map(|()| value)
    }

    /// Unless its value is constant, it is set up when control first passes it.
    fn static_local(
        &mut self,
        declarator: &ast::Declarator,
        ty: &Ty,
        init: impl FnOnce(&mut Self) -> Result<Init>,
    ) -> Result<()> {
        let span = declarator.span;
        let name = declarator.name.as_ref().map(|path| path.last.name.clone()).unwrap_or_default();
        let home = home(&declarator.specifiers, ty.is_const() || self.body.function.side != Side::Host);
        let id = self.new_global(&name, self.lower(ty), home, span);
        self.shape_global(id, ty, &declarator.specifiers, span)?;
        let slot = self.global_slot(id, ty, span);
        let object = Object::new(None, self.followed(slot.clone()), ty.clone());
        self.bind_new(self.context.scope, &name, Symbol::Object(Arc::new(object)), span)?;
        let init = init(self)?;
        if home == Home::Shared {
            return if matches!(init, Init::Default) {
                Ok(())
            } else {
                problem(span, "A `__shared__` variable cannot have an initialiser.")
            };
        }
        let mut initialization = self.initialize_variable(slot.clone(), init, &name)?;
        let kept = self.keep_temporaries_for_good(&mut initialization, ty);
        let is_constant = self.set_if_constant(id, ty, &initialization)?;
        if is_constant && !self.needs_destruction(ty) && kept.is_empty() {
            return Ok(());
        }
        let done = self.new_label();
        let flag = self.new_global("", Type::BOOL, Home::Literal, span);
        let flag = self.global_slot(flag, &Ty::BOOL, span).expr;
        self.push(Stmt::Branch { test: self.load(flag.clone()), when: true, to: done });
        if !is_constant {
            self.run(initialization)?;
        }
        self.eval(store(flag, Expr::constant(Type::BOOL, 1, span)));
        for object in kept.into_iter().chain([slot]) {
            self.destroy_at_exit(object)?;
        }
        self.push(Stmt::Label(done));
        Ok(())
    }

    /// `auto [a, b] = …`, where `whole` is the unnamed variable and `declared` its type.
    fn bind_parts(&mut self, names: &[Name], whole: Value, declared: &Ty) -> Result<()> {
        let span = whole.span();
        let parts = if let Some(count) = self.tuple_size(&whole.ty, span)? {
            let is_lvalue = matches!(declared.form, Form::Reference(_, Reference::Lvalue));
            let whole =
                Value { category: if is_lvalue { Category::Lvalue } else { Category::Xvalue }, ..whole };
            (0..count.min(names.len() as u64 + 1))
                .map(|index| self.tuple_part(&whole, index))
                .collect::<Result<Vec<_>>>()?
        } else {
            let fields = self.parts_of(&whole.ty, span)?;
            fields.iter().map(|field| self.field_of(whole.clone(), field)).collect::<Result<_>>()?
        };
        if parts.len() != names.len() {
            return problem(
                span,
                format!("{} does not have {} parts.", self.quoted(declared.referred()), names.len()),
            );
        }
        names.iter().zip(parts).try_for_each(|(name, part)| self.bind_object(name, part.clone(), &part.ty))
    }

    fn tuple_size(&mut self, ty: &Ty, span: Span) -> Result<Option<u64>> {
        let Symbol::Template(template) = self.library_symbol(&["std", "tuple_size"])? else {
            return Ok(None);
        };
        let Some(class) = self.template_type(template, &[Argument::Type(ty.plain())], span)?.class() else {
            return Ok(None);
        };
        match tried(self.member(class, &"value".into(), span))?.flatten().map(|entry| entry.symbol) {
            Some(Symbol::Variable(id)) => {
                let value = self.variable_value(id, span)?;
                Ok(self.folded(value)?.expr.bits())
            }
            _ => Ok(None),
        }
    }

    fn tuple_part(&mut self, whole: &Value, index: u64) -> Result<Value> {
        let span = whole.span();
        let part =
            self.call_member_or_free("get", Some(&[Argument::Number(Ty::SIZE, index)]), whole.clone(), span)?;
        let kind = if part.category == Category::Lvalue { Reference::Lvalue } else { Reference::Rvalue };
        self.hidden_local(&part.ty.clone().reference(kind), Init::Copy(part.into()), span)
    }
}
