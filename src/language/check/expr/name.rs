//! Names as expressions.

use super::value::Overloads;
use crate::language::check::LIBRARY;
use crate::language::check::entity::TemplateBody;
use crate::language::check::evaluate::Cells;
use crate::language::check::names::scope::BuiltIn;
use crate::language::check::prelude::*;
use crate::ledger::Home;

const COORDINATES: [&str; 4] = ["threadIdx", "blockIdx", "blockDim", "gridDim"];

impl Checker {
    pub fn declare_built_ins(&mut self) {
        let others = [
            ("__null", BuiltIn::Null),
            ("__func__", BuiltIn::FunctionName),
            ("__FUNCTION__", BuiltIn::FunctionName),
            ("__PRETTY_FUNCTION__", BuiltIn::PrettyFunctionName),
            ("__within", BuiltIn::Within),
            ("__builtin_addressof", BuiltIn::AddressOf),
        ];
        let coordinates = COORDINATES.into_iter().zip((0..).step_by(3).map(BuiltIn::Coordinates));
        for (name, built_in) in coordinates.chain(others) {
            self.bind_in(LIBRARY, &name.into(), Symbol::BuiltIn(built_in));
        }
        // Code for both sides looks at it, so it lies where both can read it.
        let flag = self.new_global("", Type::BOOL, Home::Literal, Span::BUILT_IN);
        self.known_globals.insert(flag, Cells::zeroed());
        let object = Object::new(None, self.global_slot(flag, &Ty::BOOL, Span::BUILT_IN), Ty::BOOL);
        self.bind_in(LIBRARY, &"__unwinding".into(), Symbol::Object(Arc::new(object)));
        self.reserve_start();
    }

    pub fn name(&mut self, path: &ast::Path) -> Result<Operand> {
        let symbol = self.symbol(path)?;
        self.named(symbol, path)
    }

    pub fn named(&mut self, symbol: Symbol, path: &ast::Path) -> Result<Operand> {
        let span = path.span;
        let name = &path.last.name;
        Ok(Operand::Value(match symbol {
            Symbol::Constant(ty, bits) => self.constant(ty, bits, span),
            Symbol::Object(object) => self.object_value(&object, name, span)?,
            Symbol::Variable(id) => self.variable_value(id, span)?,
            Symbol::Template(id) if matches!(self[id].body, TemplateBody::Variable(..)) => {
                let arguments =
                    self.template_arguments(path.last.arguments.as_deref().unwrap_or_default())?;
                let instance = self.variable_instance(id, &arguments, span)?;
                self.variable_value(instance, span)?
            }
            Symbol::Field(class, field) => match self.implicit_object(class, span)? {
                Some(object) => self.field_in(object, class, &field)?,
                None => return problem(span, format!("`{name}` is a member, so it needs an object.")),
            },
            Symbol::Functions(_) => {
                let overloads = self.overloads(symbol.functions(), path)?;
                let is_plain = matches!(overloads.set[..], [only] if !self[only].is_template);
                if !is_plain {
                    return Ok(Operand::Functions(Arc::new(overloads)));
                }
                self.only_function(&overloads)?
            }
            Symbol::BuiltIn(built_in) => self.built_in_value(built_in, span)?,
            _ => return problem(span, format!("`{name}` is not a value.")),
        }))
    }

    pub fn overloads(&mut self, set: Vec<FunctionId>, path: &ast::Path) -> Result<Overloads> {
        let explicit =
            path.last.arguments.as_ref().map(|written| self.template_arguments(written)).transpose()?;
        Ok(Overloads { name: path.last.name.clone(), set, explicit, span: path.span })
    }

    pub fn object_value(&mut self, object: &Object, name: &str, span: Span) -> Result<Value> {
        if object.body.is_none_or(|body| body == self.body.id) {
            let mut value = object.value.clone();
            value.expr.walk(&mut |expr| expr.span = span);
            return Ok(value);
        }
        // Another function's constant needs no capture, and its other variables still have types.
        if let Some((bits, history)) = object.known {
            let expr = Expr { kind: Kind::Constant(bits, history), ty: object.value.expr.ty.clone(), span };
            return Ok(Value::prvalue(expr, object.value.ty.clone()));
        }
        if self.is_unevaluated {
            return Ok(self.stand_in(&object.value.ty, !object.value.is_prvalue()));
        }
        problem(span, format!("`{name}` belongs to the function around this one, and is not captured."))
    }

    pub fn this(&mut self, span: Span) -> Result<Option<Value>> {
        match self.find(&"this".into(), span)?.map(|entry| entry.symbol) {
            Some(Symbol::Object(object)) => self.object_value(&object, "this", span).map(Some),
            _ => Ok(None),
        }
    }

    /// The object that a member of `class` belongs to when none is written.
    pub fn implicit_object(&mut self, class: ClassId, span: Span) -> Result<Option<Value>> {
        let this =
            self.this(span)?.and_then(|this| Some(self.pointed(this.expr, this.ty.pointee()?.clone())));
        let has_it = |object: &Value| {
            object.ty.class().is_some_and(|own| own == class || self.derives_from(own, class))
        };
        Ok(this.filter(has_it).or_else(|| self.is_unevaluated.then(|| self.stand_in(&class.ty(), true))))
    }

    /// The one function that a name with no call after it means.
    pub fn only_function(&mut self, overloads: &Overloads) -> Result<Value> {
        let span = overloads.span;
        let mut found = Vec::new();
        for &id in &overloads.set {
            found.extend(match (&overloads.explicit, self[id].is_template) {
                (Some(explicit), true) => self.deduce_signature(id, explicit, None, span)?,
                (None, false) => Some(id),
                _ => None,
            });
        }
        if found.iter().any(|&id| !self[self[id].home].is_library) {
            found.retain(|&id| !self[self[id].home].is_library);
        }
        match found[..] {
            [only] => self.function_value(only, span),
            _ => problem(
                span,
                format!(
                    "`{}` is a template or has overloads, and nothing here says which is meant.",
                    overloads.name
                ),
            ),
        }
    }

    pub fn function_value(&mut self, id: FunctionId, span: Span) -> Result<Value> {
        if self[id].has_this() {
            return unsupported(
                span,
                &format!("pointers to members (`{}` is not called here)", self.function_name(id)),
            );
        }
        self.check_usable(id, span)?;
        self.result_type(id, span)?;
        let ty: Ty = Form::Function(self[id].signature.clone()).into();
        let is_hosts_own =
            self.body.function.side == Side::Host && matches!(self[id].side, Side::Both | Side::Device);
        let routine = if is_hosts_own { self.host_address_of(id, span) } else { self.routine_of(id, span) };
        let pointer = Expr { kind: Kind::Function(routine), ty: self.lower(&ty).pointer(), span };
        Ok(self.pointed(pointer, ty))
    }

    fn built_in_value(&mut self, built_in: BuiltIn, span: Span) -> Result<Value> {
        match (built_in, self.body.callable) {
            (BuiltIn::Null, _) => Ok(Value { is_null_literal: true, ..self.constant(Ty::LONG, 0, span) }),
            (BuiltIn::Coordinates(first), _) => {
                let axes = (0..3)
                    .map(|axis| Ok(self.coordinate(first + axis, span)?.into()))
                    .collect::<Result<_>>()?;
                let Symbol::Type(ty) = self.library_symbol(&[if first < 6 { "uint3" } else { "dim3" }])?
                else {
                    return problem(span, "The library lacks this type.");
                };
                self.construction(&ty, Init::List(axes), span)
            }
            (BuiltIn::FunctionName, Some(id)) => {
                let name = self.function_name(id);
                let own =
                    if self[id].kind == FunctionKind::Destructor { name.rsplit("::").next() } else { None };
                self.text(own.unwrap_or(&self[id].name.clone()).as_bytes(), span)
            }
            (BuiltIn::PrettyFunctionName, Some(id)) => self.text(self.pretty_function(id).as_bytes(), span),
            _ => problem(span, "This name has no value here."),
        }
    }

    pub fn coordinate(&self, index: u8, span: Span) -> Result<Value> {
        if self.body.function.side == Side::Host && !self.is_unevaluated {
            let name = COORDINATES[usize::from(index / 3)];
            return problem(span, format!("`{name}` exists only in kernels and `__device__` functions."));
        }
        let ty = Ty::number(Number::Unsigned);
        Ok(Value::prvalue(Expr { kind: Kind::Coordinate(index), ty: self.lower(&ty), span }, ty))
    }
}
