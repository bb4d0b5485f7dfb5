//! Lambdas. Each is an object of a class of its own, whose members are what it captures.

use crate::language::check::entity::Captured;
use crate::language::check::names::scope::Sort;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Base, CONVERSION, Derived};
use crate::language::front::words;

const CALL: &str = "operator()";

impl Checker {
    pub fn lambda(&mut self, lambda: &ast::Lambda, span: Span) -> Result<Value> {
        let mut context = self.here();
        let class = self.new_class(&Name::default(), context.scope, span);
        self.out.types.0[class.0].name = "lambda".into();
        context.scope = self[class].scope;
        let mut captured = Vec::new();
        let mut values = Vec::new();
        for capture in self.captures(lambda, span)? {
            let (sources, is_pack) = self.captured_values(&capture, span)?;
            let mut fields = Vec::new();
            for (ty, init) in sources {
                fields.push(self.add_field(class, &capture.name, ty, span)?);
                values.push(init);
            }
            captured.push(Captured { name: capture.name, fields, is_pack });
        }
        self[class].captured = Some(captured);
        self.finish_class(class, &ast::Specifiers::default())?;
        if lambda.specifiers.has(Flag::Device) && matches!(self.body.function.side, Side::Host | Side::Both) {
            self.describe_for_device(class, lambda);
        }
        let call = self.add_call_operator(class, lambda, context, span)?;
        if !self[call].is_template {
            self.result_type(call, span)?;
            if lambda.captures.is_empty() && lambda.default_by_reference.is_none() {
                self.add_pointer_conversion(class, call)?;
            }
        }
        self.built(&class.ty(), span, |checker, closure| {
            let mut steps = Vec::new();
            for (field, init) in checker[class].fields.clone().iter().zip(values) {
                let slot = checker.field_slot(closure.clone(), field)?;
                steps.push(checker.initialize(slot, init)?);
            }
            Ok(Expr::sequence(steps, span))
        })
    }

    /// Those that are listed, then what the body names of the function around it.
    fn captures(&mut self, lambda: &ast::Lambda, span: Span) -> Result<Vec<ast::Capture>> {
        let mut captures = lambda.captures.clone();
        let Some(by_reference) = lambda.default_by_reference else { return Ok(captures) };
        // The names that the lambda declares itself, each with where it goes out of sight.
        let mut own: Vec<(Name, usize)> = lambda
            .parameters
            .list
            .iter()
            .filter_map(|parameter| Some((parameter.name.clone()?, usize::MAX)))
            .collect();
        let mut block_ends = Vec::new();
        for at in lambda.body.at..lambda.body.closer() {
            let cursor = lambda.body.moved_to(at);
            block_ends.retain(|&end| end > at);
            block_ends.extend(cursor.is("{").then(|| cursor.closer()));
            if !cursor.is_name(0) && !cursor.is("this")
                || cursor.previous().is_any(&[".", "->"])
                || cursor.ahead(1).is("::")
            {
                continue;
            }
            self.charge(1, span)?;
            let name = cursor.peek().text.clone();
            if self.follows_type(&cursor)? {
                own.push((name, block_ends.last().copied().unwrap_or(at)));
            } else if !own.iter().any(|(known, end)| *known == name && at < *end)
                && let Some(name) = self.needed_capture(&name, cursor.previous().is("::"), span)?
                && captures.iter().all(|known| known.name != name)
            {
                captures.push(ast::Capture {
                    by_reference: by_reference || &*name == "this",
                    name,
                    initializer: None,
                });
            }
        }
        Ok(captures)
    }

    /// Whether the name here is being declared.
    fn follows_type(&mut self, cursor: &Cursor) -> Result<bool> {
        let mut before = cursor.tokens()[..cursor.at].iter().rev();
        let Some(word) = before.find(|token| !token.is_any(&["*", "&", "&&"])) else { return Ok(false) };
        let symbol =
            super::super::tried(self.find(&word.text, word.span))?.flatten().map(|entry| entry.symbol);
        let is_member = before.next().is_some_and(|token| token.is_any(&[".", "->"]));
        Ok(words::starts_base(&word.text) || matches!(symbol, Some(Symbol::Type(_))) && !is_member)
    }

    /// What must be captured for the body to use a name.
    fn needed_capture(&mut self, name: &Name, is_qualified: bool, span: Span) -> Result<Option<Name>> {
        let is_own = |symbol: &Symbol| matches!(symbol, Symbol::Object(object) if object.body == Some(self.body.id) && object.known.is_none());
        let symbol = super::super::tried(self.find(name, span))?.flatten().map(|entry| entry.symbol);
        let needs_this = match &symbol {
            Some(Symbol::Pack(Sort::Value, items)) if items.iter().all(is_own) => {
                return Ok(Some(name.clone()));
            }
            Some(symbol) if is_own(symbol) && !is_qualified => return Ok(Some(name.clone())),
            Some(Symbol::Field(..)) => true,
            Some(symbol) => symbol.functions().iter().any(|&id| self[id].needs_object()),
            None => false,
        };
        let this = self.find(&"this".into(), span)?.filter(|entry| needs_this && is_own(&entry.symbol));
        Ok(this.map(|_| "this".into()))
    }

    /// The type and the first value of each member for a capture, and whether that is a pack.
    fn captured_values(&mut self, capture: &ast::Capture, span: Span) -> Result<(Vec<(Ty, Init)>, bool)> {
        let name = &capture.name;
        if capture.initializer.is_some() {
            let derived =
                capture.by_reference.then_some(Derived::Reference(Reference::Lvalue)).into_iter().collect();
            let init = self.init_of(capture.initializer.as_ref())?;
            let Some(only) = init.only_operand() else {
                return problem(span, format!("The capture `{name}` needs one value."));
            };
            let ty =
                self.deduce_auto(&ast::TypeName { derived, ..ast::TypeName::plain(Base::Auto, span) }, only)?;
            return Ok((vec![(ty, init)], false));
        }
        let (symbols, is_pack) = match self.find(name, span)?.map(|entry| entry.symbol) {
            Some(Symbol::Pack(_, items)) => (items.to_vec(), true),
            other => (other.into_iter().collect(), false),
        };
        let mut sources = Vec::new();
        for symbol in &symbols {
            let Symbol::Object(object) = symbol else { break };
            let mut value = self.object_value(object, name, span)?;
            if &**name == "this" && !capture.by_reference {
                value = self.deref(value, span)?;
            }
            if value.ty.varies() {
                return unsupported(span, "a lambda that captures an array of varying length");
            }
            let is_reference = capture.by_reference && !value.is_prvalue();
            let ty =
                if is_reference { value.ty.clone().reference(Reference::Lvalue) } else { value.ty.clone() };
            sources.push((ty, Init::Memberwise(value)));
        }
        if sources.len() < symbols.len() || sources.is_empty() && !is_pack {
            return problem(
                span,
                format!("`{name}` cannot be captured: it is not a variable of this function."),
            );
        }
        Ok((sources, is_pack))
    }

    fn add_call_operator(
        &mut self,
        class: ClassId,
        lambda: &ast::Lambda,
        context: Context,
        span: Span,
    ) -> Result<FunctionId> {
        let has = |flag| lambda.specifiers.has(flag);
        let qualifiers = if has(Flag::Mutable) { Qualifiers::NONE } else { Qualifiers::CONST };
        let parameters = Arc::new(ast::Parameters { qualifiers, ..(*lambda.parameters).clone() });
        let ty = ast::TypeName {
            derived: vec![Derived::Function(parameters)],
            ..ast::TypeName::plain(Base::Auto, span)
        };
        let mut specifiers = lambda.specifiers.clone();
        specifiers.set(Flag::Constexpr);
        let declarator = ast::Declarator {
            name: None,
            bindings: Vec::new(),
            ty,
            specifiers: specifiers.clone(),
            is_pack: false,
            span,
        };
        let header =
            (!lambda.template.is_empty()).then(|| self.header(lambda.template.as_slice().into(), context));
        let is_template = header.is_some();
        let declared = Arc::new(Declared { declarator, header, context });
        let mut function = Callable::new(
            CALL.into(),
            FunctionKind::Method,
            Signature::new(Ty::VOID, Vec::new()),
            context,
            span,
        );
        if !is_template {
            function.signature =
                Arc::new(self.within(context, |checker| checker.declared_signature(&declared, None))?);
            self.add_defaults(&mut function.defaults, &declared, context)?;
        }
        let side = match (has(Flag::Host), has(Flag::Device), self.body.function.side) {
            (true, true, _) => Side::Both,
            (false, true, _) | (false, false, Side::Kernel) => Side::Device,
            (true, false, _) => Side::Host,
            (false, false, around) => around,
        };
        let definition = Definition::Written(declared.clone(), lambda.body.clone());
        let id = self.add_function(Callable {
            owner: Some(class),
            declared: Some(declared),
            specifiers,
            side,
            definition,
            is_template,
            ..function
        });
        self.add_member(class, id).map(|()| id)
    }

    fn add_pointer_conversion(&mut self, class: ClassId, call: FunctionId) -> Result<()> {
        let own = self[call].clone();
        let signature = Signature { qualifiers: Qualifiers::NONE, ..(*own.signature).clone() };
        let invoker = self.add_function(Callable {
            kind: FunctionKind::Static,
            signature: Arc::new(signature.clone()),
            definition: Definition::Invoker(call),
            routine: None,
            span: Span::BUILT_IN,
            ..own
        });
        let pointer = Ty::from(Form::Function(Arc::new(signature))).pointer();
        let conversion = Signature { qualifiers: Qualifiers::CONST, ..Signature::new(pointer, Vec::new()) };
        let id = self.add_implicit(class, &CONVERSION.into(), FunctionKind::Conversion, conversion)?;
        self[id].definition = Definition::PointerTo(invoker);
        Ok(())
    }

    /// In a lambda's body, makes each captured name stand for its member.
    pub fn bind_captures(&mut self, closure: &Value, captured: &[Captured]) -> Result<()> {
        let span = closure.span();
        for Captured { name, fields, is_pack } in captured {
            let mut objects = Vec::new();
            for field in fields {
                let mut value = self.field_of(closure.clone(), field)?;
                if &**name == "this" {
                    value = if value.ty.class().is_some() {
                        self.pointer_to(value, span)?
                    } else {
                        self.read(value)?
                    };
                }
                objects.push(Symbol::Object(Arc::new(Object::new(
                    Some(self.body.id),
                    value,
                    field.ty.clone(),
                ))));
            }
            self.bind(
                name,
                if *is_pack { Symbol::Pack(Sort::Value, objects.into()) } else { objects.remove(0) },
            );
        }
        Ok(())
    }
}
