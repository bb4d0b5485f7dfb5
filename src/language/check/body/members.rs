//! What constructors, destructors and defaulted members do to an object's bases and members.

use crate::language::check::call::Order;
use crate::language::check::prelude::*;
use crate::language::check::tried;

/// What is known of a member function that the compiler writes.
#[derive(Clone, Copy, Default)]
pub struct Defaulted {
    /// A base or a member does not allow it.
    pub is_impossible: bool,
    pub may_throw: bool,
}

/// What an initialiser after a constructor's `:` is for.
#[derive(Clone)]
enum Target {
    Class(ClassId),
    Field(Arc<Field>),
}

type Initializers = Vec<(Target, Init, Span)>;

impl Checker {
    /// Tries its body out, once.
    pub fn defaulted(&mut self, id: FunctionId) -> Result<Defaulted> {
        if let Some(&known) = self.defaulted.get(&id) {
            return Ok(known);
        }
        self.defaulted.insert(id, Defaulted::default());
        let span = self[id].span;
        let (outcome, _) = self.in_new_body("", Side::Both, span, |checker| {
            let defined = checker.unevaluated(|checker| {
                checker.deeper(span, |checker| checker.define(id, &Definition::Defaulted))
            });
            defined.map(|()| checker.body.may_throw)
        });
        let may_throw = tried(outcome)?;
        let found = Defaulted { is_impossible: may_throw.is_none(), may_throw: may_throw == Some(true) };
        self.defaulted.insert(id, found);
        Ok(found)
    }

    pub fn cannot_be_defaulted(&mut self, id: FunctionId) -> Result<bool> {
        let is_complete =
            self[id].owner.is_some_and(|class| matches!(self[class].progress, Progress::Complete));
        Ok(is_complete
            && matches!(self[id].definition, Definition::Defaulted)
            && self.defaulted(id)?.is_impossible)
    }

    fn base_part(&mut self, object: &Value, offset: u64, base: ClassId) -> Result<Value> {
        self.part_at(object.clone(), offset, base.ty().with(object.ty.qualifiers), Packing::Aligned)
    }

    /// Reads what follows a constructor's `:`, and initialises the whole object.
    pub fn written_initializers(&mut self, object: &Value) -> Result<()> {
        let mut initializers = Vec::new();
        let mut has_more = self.eat(":");
        while has_more {
            let (path, initializer) =
                self.parse(|parser| Ok((parser.declared_path()?, parser.initializer()?)))?;
            let expands = self.eat("...");
            initializers.extend(self.expand_if(expands, path.span, |checker| {
                Ok((
                    checker.initializer_target(object, &path)?,
                    checker.init_of(initializer.as_ref())?,
                    path.span,
                ))
            })?);
            has_more = self.eat(",");
        }
        self.initialize_parts(object, initializers)
    }

    /// The constructor's parameters do not hide these names.
    fn initializer_target(&mut self, object: &Value, path: &ast::Path) -> Result<Target> {
        let class = object.ty.class().unwrap_or_default();
        if let Some(Symbol::Field(_, field)) =
            path.word().and_then(|name| self[self[class].scope].names.get(name)).map(|entry| &entry.symbol)
        {
            return Ok(Target::Field(field.clone()));
        }
        let ty = self
            .look_up_type(path)?
            .map(|symbol| self.type_named(symbol, &path.last, path.span))
            .transpose()?;
        match ty
            .and_then(|ty| ty.class())
            .filter(|&named| named == class || self[class].bases.iter().any(|base| base.class == named))
        {
            Some(named) => Ok(Target::Class(named)),
            None => problem(
                path.span,
                format!("`{}` is neither a member nor a base of {}.", path.spell(), self.quoted(&class.ty())),
            ),
        }
    }

    fn initialize_part(&mut self, mut slot: Value, init: Init, name: &Name, span: Span) -> Result<()> {
        slot.expr.span = span.written().unwrap_or(slot.expr.span);
        let initialization = self.initialize_variable(slot.clone(), init, name)?;
        self.run(initialization)?;
        self.destroy_on_throw(slot)
    }

    /// Bases first, then members, each in the order of its declaration.
    fn initialize_parts(&mut self, object: &Value, mut initializers: Initializers) -> Result<()> {
        let class = object.ty.class().unwrap_or_default();
        let own_span = self.body.function.span;
        let mut take = |is_for: &dyn Fn(&Target) -> bool| {
            let index = initializers.iter().position(|(target, ..)| is_for(target))?;
            Some(initializers.remove(index))
        };
        if let Some((_, init, span)) =
            take(&|target| matches!(target, Target::Class(named) if *named == class))
        {
            return self.initialize_part(object.clone(), init, &Name::default(), span);
        }
        for base in self[class].bases.clone() {
            let written = take(&|target| matches!(target, Target::Class(named) if *named == base.class));
            let (init, span) = written.map_or((Init::Default, own_span), |(_, init, span)| (init, span));
            let part = self.base_part(object, base.offset, base.class)?;
            self.initialize_part(part, init, &Name::default(), span)?;
        }
        self.set_table_pointer(object)?;
        let mut is_union_set = false;
        for field in self[class].fields.clone() {
            // The members of an anonymous union are initialised in its place.
            let bytes = self.out.types.bytes(&self.lower(&field.ty)).unwrap_or(0);
            let is_inside = |own: &Field| {
                field.name.is_empty() && (field.offset..field.offset + bytes).contains(&own.offset)
            };
            let mut is_written = false;
            while let Some((Target::Field(own), init, span)) = take(
                &|target| matches!(target, Target::Field(own) if own.name == field.name || is_inside(own)),
            ) {
                let slot = self.field_slot(object.clone(), &own)?;
                self.initialize_part(slot, init, &own.name, span)?;
                is_written = true;
            }
            is_union_set |= is_written && self[class].is_union;
            if is_written || is_union_set || self[class].is_union && field.default.is_none() {
                continue;
            }
            let slot = self.field_slot(object.clone(), &field)?;
            if field.default.is_none() {
                self.initialize_part(slot, Init::Default, &field.name, own_span)?;
            } else {
                let initialization = self.default_member(object, &field)?;
                self.run(initialization)?;
                self.destroy_on_throw(slot)?;
            }
        }
        Ok(())
    }

    /// Has the members and then the bases destroyed when the destructor's body ends.
    pub fn begin_destruction(&mut self, object: &Value) -> Result<()> {
        let class = object.ty.class().unwrap_or_default();
        self.set_table_pointer(object)?;
        for base in self[class].bases.clone() {
            let part = self.base_part(object, base.offset, base.class)?;
            self.destroy_at_block_end(part)?;
        }
        let fields = if self[class].is_union { Vec::new() } else { self[class].fields.clone() };
        for field in fields.iter().filter(|field| !field.name.is_empty()) {
            let slot = self.field_slot(object.clone(), field)?;
            self.destroy_at_block_end(slot)?;
        }
        Ok(())
    }

    /// `original` is what it copies or moves from. Gives what it returns.
    pub fn defaulted_body(
        &mut self,
        id: FunctionId,
        object: &Value,
        original: Option<Value>,
    ) -> Result<Option<Value>> {
        let class = object.ty.class().unwrap_or_default();
        let is_constructor = self[id].kind == FunctionKind::Constructor;
        match original {
            None if is_constructor => self.initialize_parts(object, Vec::new())?,
            None => {
                self.begin_destruction(object)?;
                self.clean_up_to(0, object.span())?;
            }
            Some(original) if self[class].is_union => {
                let copy = self.copy_bytes(object.clone(), original)?;
                self.eval(copy);
            }
            Some(original) => self.copy_parts(object, &original, is_constructor)?,
        }
        Ok((self[id].kind == FunctionKind::Method).then(|| object.clone()))
    }

    fn copy_parts(&mut self, object: &Value, original: &Value, is_new: bool) -> Result<()> {
        let class = object.ty.class().unwrap_or_default();
        let span = object.span();
        let bases =
            self[class].bases.iter().map(|base| Arc::new(Field::unnamed(base.class.ty(), base.offset)));
        let parts: Vec<_> = bases.chain(self[class].fields.iter().cloned()).collect();
        for part in &parts {
            let to = self.field_slot(object.clone(), part)?;
            let from = self.field_slot(original.clone(), part)?;
            let code = match (is_new, part.ty.is_reference()) {
                (true, true) => store(to.expr.clone(), self.load(from.expr)),
                (true, false) => self.initialize(to.clone(), Init::Memberwise(from))?,
                (false, true) => return problem(span, "A reference cannot be assigned anew."),
                (false, false) => self.assign_part(to.clone(), from)?,
            };
            self.run(code)?;
            if is_new {
                self.destroy_on_throw(to)?;
            }
        }
        if is_new { self.set_table_pointer(object) } else { Ok(()) }
    }

    fn assign_part(&mut self, to: Value, from: Value) -> Result<Expr> {
        let span = to.span();
        if to.ty.is_array() && !to.ty.is_const() {
            return self.copy_array(&to, from, Self::assign_part);
        }
        if to.ty.class().is_none() {
            return Ok(self.assign(to, from.into())?.expr);
        }
        match self.overloaded("=", vec![to.into(), from.into()], span)? {
            Ok(result) => self.discard(result),
            Err(_) => problem(span, "A member cannot be assigned."),
        }
    }

    pub fn inherited_body(
        &mut self,
        id: FunctionId,
        mut original: FunctionId,
        object: &Value,
        arguments: Vec<Value>,
    ) -> Result<Option<Value>> {
        let span = object.span();
        if let Some((_, template_arguments)) = self[id].instance_of.clone() {
            original = self.function_instance(original, template_arguments, span)?;
        }
        let base = self[original].owner.unwrap_or_default();
        let operands = arguments.into_iter().map(Operand::Value).collect();
        let part = self.built(&base.ty(), span, |checker, place| {
            checker.construct_with(original, place, operands, Order::Usual)
        })?;
        self.initialize_parts(object, vec![(Target::Class(base), Init::Direct(vec![part.into()]), span)])
            .map(|()| None)
    }
}
