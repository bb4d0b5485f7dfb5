//! Variables that live as long as the program.

use crate::language::check::entity::Variable;
use crate::language::check::evaluate::{Cells, Datum, Owner};
use crate::language::check::prelude::*;
use crate::language::check::routine::Phase;
use crate::language::tree::{Global, Role};
use crate::ledger::Home;
use crate::memory::size;

/// A constant with more values than this starts out as bytes, rather than being stored value by value.
const MOST_STORES: usize = 64;

impl Checker {
    pub fn new_global(&mut self, name: &str, ty: Type, home: Home, span: Span) -> usize {
        self.out.globals.push(Global {
            name: name.into(),
            ty,
            home,
            span,
            bytes: Vec::new(),
            role: Role::Variable,
            value: None,
            full_name: None,
            align: 1,
            is_in_constant_memory: false,
            enumeration: None,
        });
        self.out.globals.len() - 1
    }

    pub fn global_address(&self, id: usize, span: Span) -> Expr {
        Expr { kind: Kind::GlobalAddress(id), ty: self.out.globals[id].ty.clone().pointer(), span }
    }

    /// Its storage, which for a reference is not yet what that refers to.
    pub fn global_slot(&self, id: usize, ty: &Ty, span: Span) -> Value {
        self.pointed(self.global_address(id, span), ty.clone())
    }

    pub fn new_variable(
        &mut self,
        name: &Name,
        home: ScopeId,
        declared: Declared,
        initializer: Option<ast::Initializer>,
        is_defined: bool,
    ) -> VariableId {
        let declared = Arc::new(declared);
        self.variables.push(Variable {
            name: name.clone(),
            home,
            declared,
            initializer,
            is_defined,
            made: None,
            is_initialized: false,
        });
        VariableId(self.variables.len() - 1)
    }

    /// In a namespace, or a class's `static` member.
    pub fn declare_global(&mut self, mut declarator: ast::Declarator, is_outside: bool) -> Result<()> {
        let span = declarator.span;
        let Some(name) = declarator.name.as_ref().map(|path| path.last.name.clone()) else {
            return unsupported(span, "structured bindings outside a function");
        };
        let home = self.declaring_scope();
        let initializer = self.parse(|parser| parser.initializer())?;
        let has = |flag| declarator.specifiers.has(flag);
        if has(Flag::Shared) && has(Flag::Extern) {
            return self.dynamic_shared_array(&name, &declarator.ty);
        }
        let is_in_class = self[home].class().is_some() && !is_outside;
        let is_defined = initializer.is_some() || has(Flag::Inline) || !has(Flag::Extern) && !is_in_class;
        let context = self.here();
        let id = match self[home].names.get(&name).map(|entry| &entry.symbol) {
            Some(&Symbol::Variable(id))
                if !is_defined || self[id].is_defined && is_outside && initializer.is_none() =>
            {
                return Ok(());
            }
            Some(&Symbol::Variable(id)) if self[id].is_defined => {
                return problem(span, format!("`{name}` is defined twice."));
            }
            Some(&Symbol::Variable(id)) => {
                declarator.specifiers.absorb(&self[id].declared.declarator.specifiers);
                let variable = &mut self[id];
                variable.declared = Arc::new(Declared { declarator, header: None, context });
                variable.initializer = initializer;
                variable.is_defined = true;
                id
            }
            _ if is_outside => {
                return problem(span, format!("This `{name}` matches no earlier declaration."));
            }
            _ => {
                let id = self.new_variable(
                    &name,
                    home,
                    Declared { declarator, header: None, context },
                    initializer,
                    is_defined,
                );
                self.bind_new(home, &name, Symbol::Variable(id), span)?;
                id
            }
        };
        if is_in_class || self.is_made_on_demand(id) { Ok(()) } else { self.prepare_variable(id).map(drop) }
    }

    /// In the order of their declarations.
    pub fn static_members(&self, class: ClassId) -> Vec<VariableId> {
        let variable = |symbol: &Symbol| if let Symbol::Variable(id) = symbol { Some(*id) } else { None };
        let mut variables: Vec<_> =
            self[self[class].scope].names.values().filter_map(|entry| variable(&entry.symbol)).collect();
        variables.sort_unstable();
        variables
    }

    /// A `static inline` member is set up once its class is complete.
    pub fn prepare_static_members(&mut self, class: ClassId) -> Result<()> {
        let mut variables = self.static_members(class);
        variables.retain(|&id| {
            self[id].declared.declarator.specifiers.has(Flag::Inline) && !self.is_made_on_demand(id)
        });
        variables.into_iter().try_for_each(|id| self.prepare_variable(id).map(drop))
    }

    /// The library's variables and a template's exist only if they are used.
    fn is_made_on_demand(&self, id: VariableId) -> bool {
        let scope = self[id].declared.context.scope;
        self[scope].is_library || self.is_in_template(scope)
    }

    pub fn variable_type(&mut self, id: VariableId) -> Result<Ty> {
        Ok(self.prepare_variable(id)?.0)
    }

    pub fn variable_value(&mut self, id: VariableId, span: Span) -> Result<Value> {
        let (ty, global) = self.prepare_variable(id).map_err(|error| error.blamed_on(span))?;
        Ok(self.followed(self.global_slot(global, &ty, span)))
    }

    /// Its type, and the machine's global.
    fn prepare_variable(&mut self, id: VariableId) -> Result<(Ty, usize)> {
        let span = self[id].declared.declarator.span;
        if !self[id].is_defined {
            self.read_outside_members(self[id].home, &self[id].name.clone(), span)?;
        }
        let variable = self[id].clone();
        match &variable.made {
            Some(made) if variable.is_initialized || !variable.is_defined => return Ok(made.clone()),
            None if variable.is_initialized => {
                return problem(span, format!("`{}` is used before its type is known.", variable.name));
            }
            _ => self[id].is_initialized = variable.is_defined,
        }
        let has = |flag| variable.declared.declarator.specifiers.has(flag);
        let side = if has(Flag::Device) || has(Flag::Constant) || has(Flag::Shared) {
            Side::Both
        } else {
            Side::Host
        };
        let set_up = |checker: &mut Self| {
            checker.within(variable.declared.context, |checker| checker.set_up(id, &variable))
        };
        let (outcome, function) =
            self.in_new_body(&variable.name, side, span, |checker| checker.deeper(span, set_up));
        let (ty, global, runs_code) = outcome.inspect_err(|_| self[id].is_initialized = false)?;
        if runs_code {
            let phase = if self.is_made_on_demand(id) { Phase::OnDemand(id) } else { Phase::InOrder };
            self.run_at_start(global, phase, function);
        }
        Ok((ty, global))
    }

    /// Also says whether the body that it fills has anything to run.
    fn set_up(&mut self, id: VariableId, variable: &Variable) -> Result<(Ty, usize, bool)> {
        let declarator = &variable.declared.declarator;
        let span = declarator.span;
        let (ty, early) = self.declared_type(declarator, variable.initializer.as_ref())?;
        let global = self.global_for(id, variable, &ty)?;
        self[id].made = Some((ty.clone(), global));
        let is_inline = declarator.specifiers.has(Flag::Inline) || self[variable.home].class().is_some();
        if !variable.is_defined {
            return Ok((ty, global, false));
        }
        let is_first = self.note_variable_definition(global, is_inline, span)?;
        self.shape_global(global, &ty, &declarator.specifiers, span)?;
        if !is_first || self.out.globals[global].home == Home::Shared {
            return Ok((ty, global, false));
        }
        let slot = self.global_slot(global, &ty, span);
        let init = early.map_or_else(|| self.init_of(variable.initializer.as_ref()), Ok);
        // What an initialiser does cannot be left out, even if nothing reads the variable.
        let is_needed = !ty.is_const() && !self.is_in_library();
        let init = init.map_err(|error| {
            if is_needed && error.may_be_skipped() {
                Problem { reason: Reason::Mistake, ..error }
            } else {
                error
            }
        })?;
        let mut initialization = self.initialize_variable(slot.clone(), init, &variable.name)?;
        let kept = self.keep_temporaries_for_good(&mut initialization, &ty);
        // No code sets up a variable on the device, so its value has to be worked out here.
        let is_on_device = self.out.globals[global].home == Home::Symbol;
        let outer = std::mem::replace(&mut self.evaluates_any_call, is_on_device);
        let is_constant = self.set_if_constant(global, &ty, &initialization);
        self.evaluates_any_call = outer;
        let is_constant = is_constant?;
        if !is_constant {
            self.run(initialization)?;
        }
        let mut ends = false;
        for object in kept.into_iter().chain([slot]) {
            ends |= self.destroy_at_exit(object)?;
        }
        self.push(Stmt::Return(None, span));
        Ok((ty, global, !is_constant || ends))
    }

    fn global_for(&mut self, id: VariableId, variable: &Variable, ty: &Ty) -> Result<usize> {
        let declarator = &variable.declared.declarator;
        let has = |flag| declarator.specifiers.has(flag);
        let span = declarator.span;
        if ty.signature().is_some() {
            return unsupported(span, "a function declared through an alias of its type");
        }
        let is_member = self[variable.home].class().is_some();
        let is_private =
            !is_member && (has(Flag::Static) || ty.is_const() && !has(Flag::Extern) && !has(Flag::Inline));
        let link_name = (!is_private && !self[variable.home].is_library)
            .then(|| self.unique_name(variable.home, &variable.name));
        let known = variable
            .made
            .as_ref()
            .map(|&(_, global)| global)
            .or_else(|| self.linker.globals.get(link_name.as_ref()?).copied());
        if let Some(global) = known {
            let same_element = self.out.types.name(self.out.globals[global].ty.innermost())
                == self.out.types.name(self.lower(ty).innermost());
            return if same_element {
                Ok(global)
            } else {
                problem(span, format!("`{}` is declared twice, with different types.", variable.name))
            };
        }
        let home = home(&declarator.specifiers, ty.is_const());
        let global = self.new_global(&variable.name, self.lower(ty), home, span);
        if !self.is_made_on_demand(id) {
            self.out.globals[global].full_name = Some(self.qualified_name(variable.home, &variable.name));
        }
        self.linker.globals.extend(link_name.map(|name| (name, global)));
        self.linker.undefined.insert(global);
        Ok(global)
    }

    /// Gives a global the type, and so the size, of its definition.
    pub fn shape_global(
        &mut self,
        id: usize,
        ty: &Ty,
        specifiers: &ast::Specifiers,
        span: Span,
    ) -> Result<()> {
        let name = self.out.globals[id].name.clone();
        if ty.varies() {
            return problem(span, format!("The length of `{name}` must be known at compile time."));
        }
        self.refuse_abstract(ty, span)?;
        if self.fixed_bytes(ty, span)? > limits::HOST_BYTES {
            return past_limit(
                span,
                format!("`{name}` is past the limit of {}.", size::bytes(limits::HOST_BYTES)),
            );
        }
        let align = self.alignment(specifiers)?;
        self.out.globals[id] = Global {
            ty: self.lower(ty),
            span,
            align,
            enumeration: self.enumeration(ty),
            is_in_constant_memory: specifiers.has(Flag::Constant),
            ..self.out.globals[id].clone()
        };
        Ok(())
    }

    /// Gives a global its first value before any code runs, if that value is a constant.
    pub fn set_if_constant(&mut self, id: usize, ty: &Ty, initialization: &Expr) -> Result<bool> {
        let Some(cells) = self.evaluate_object(initialization, Owner::Global(id))? else { return Ok(false) };
        let span = self.out.globals[id].span;
        let as_bytes = cells.by_offset.len() > MOST_STORES || span.is_built_in();
        let mut stores = Vec::new();
        for (&offset, &(scalar, datum)) in &cells.by_offset {
            match datum {
                Datum::Number(bits, History::Plain)
                    if as_bytes && offset < limits::SOURCE_BYTES as u64 * 8 =>
                {
                    let range = offset as usize..(offset + scalar.bytes()) as usize;
                    let bytes = &mut self.out.globals[id].bytes;
                    bytes.resize(bytes.len().max(range.end), 0);
                    bytes[range.clone()].copy_from_slice(&bits.to_le_bytes()[..range.len()]);
                }
                _ => {
                    let own = if matches!(datum, Datum::Number(..)) {
                        Type::Scalar(scalar)
                    } else {
                        Type::Void.pointer()
                    };
                    let pointer = super::super::constant::displaced(
                        self.global_address(id, span),
                        offset as i64,
                        own.clone().pointer(),
                    );
                    stores.extend(
                        datum.to_expr(own.clone(), span).map(|value| store(pointer.deref_as(own), value)),
                    );
                }
            }
        }
        self.store_at_start(id, stores);
        if (ty.is_const() || ty.is_reference())
            && !ty.qualifiers.is_volatile
            && self.out.globals[id].home == Home::Literal
        {
            self.out.globals[id].value = cells.number().filter(|_| ty.arithmetic().is_some() || ty.is_enum());
            self.known_globals.insert(id, cells);
        }
        Ok(true)
    }

    /// Has an object destroyed when the program ends, and says whether it needs that.
    pub fn destroy_at_exit(&mut self, object: Value) -> Result<bool> {
        if self.is_in_library()
            || !self.needs_destruction(&object.ty)
            || self.body.function.side != Side::Host
        {
            return Ok(false);
        }
        let call = self.for_all_elements("__destroy_at_exit", object)?;
        self.run(call).map(|()| true)
    }

    /// All `extern __shared__` arrays name the same bytes, which the launch sizes.
    pub fn dynamic_shared_array(&mut self, name: &Name, written: &ast::TypeName) -> Result<()> {
        let span = written.span;
        let Form::Array(element, _) = self.resolve(written)?.form else {
            return problem(span, "`extern __shared__` needs an array with no length.");
        };
        let ty = (*element).clone().array(Length::Unknown);
        let key = (self.namespace_around(self.context.scope), name.clone());
        let earlier = self.linker.dynamic_shared_types.entry(key).or_insert_with(|| ty.clone()).clone();
        if earlier.plain() != ty.plain() {
            let [earlier, ty] = [&earlier, &ty].map(|ty| self.quoted(ty));
            return problem(
                span,
                format!("nvcc refuses `{name}` as both {earlier} and {ty}. Declare it as bytes, and cast."),
            );
        }
        let id = self
            .linker
            .dynamic_shared
            .unwrap_or_else(|| self.new_global(name, self.lower(&ty), Home::Shared, span));
        self.linker.dynamic_shared = Some(id);
        let object = Object::new(None, self.global_slot(id, &ty, span), ty);
        self.bind(name, Symbol::Object(Arc::new(object)));
        Ok(())
    }
}

/// A constant lies where both sides can read it.
pub fn home(specifiers: &ast::Specifiers, is_for_both_sides: bool) -> Home {
    let has = |flag| specifiers.has(flag);
    match () {
        () if has(Flag::Shared) => Home::Shared,
        () if has(Flag::Managed) => Home::Managed,
        () if has(Flag::Device) || has(Flag::Constant) => Home::Symbol,
        () if is_for_both_sides => Home::Literal,
        () => Home::Static,
    }
}

impl Cells {
    /// The value of a scalar.
    pub fn number(&self) -> Option<(u64, History)> {
        if let (_, Datum::Number(bits, history)) = self.by_offset.get(&0)? {
            Some((*bits, *history))
        } else {
            None
        }
    }
}
