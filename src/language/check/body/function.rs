//! A function's body as a whole: its parameters, and which definition fills it.

use crate::language::check::call::Order;
use crate::language::check::names::scope::Sort;
use crate::language::check::prelude::*;

impl Checker {
    /// Where the names of a definition are looked up.
    pub fn body_context(&mut self, id: FunctionId, declared: &Declared) -> Context {
        match (&declared.header, self[id].instance_of.clone()) {
            (Some(header), Some((_, arguments))) => self.bound(header, &arguments),
            _ => declared.context,
        }
    }

    /// An instance has its template's, unless it is specialised.
    pub fn definition_of(&mut self, id: FunctionId, span: Span) -> Result<Definition> {
        let function = &self[id];
        let template = function
            .instance_of
            .as_ref()
            .filter(|_| !function.is_specialized)
            .map_or(id, |&(template, _)| template);
        if matches!(self[template].definition, Definition::Missing) && self[id].owner.is_some() {
            self.read_outside_members(self[id].home, &self[id].name.clone(), span)?;
        }
        Ok(self[template].definition.clone())
    }

    /// Fills the current body, which is new.
    pub fn define(&mut self, id: FunctionId, definition: &Definition) -> Result<()> {
        let signature = self[id].signature.clone();
        self.body.callable = Some(id);
        self.body.function.parameter_types = signature.parameters.iter().map(|ty| self.lower(ty)).collect();
        let context = match definition {
            Definition::Written(declared, _) => self.body_context(id, declared),
            _ => self[id].context,
        };
        self.within(context, |checker| {
            checker.scoped(ScopeKind::Block, |checker| {
                let (object, parameters) = checker.receive(id, definition)?;
                if let (Some(closure), Some(captured)) =
                    (&object, checker[id].owner.and_then(|class| checker[class].captured.clone()))
                {
                    checker.bind_captures(closure, &captured)?;
                }
                checker.scoped(ScopeKind::Function(id), |checker| {
                    checker.fill_body(id, definition, object, parameters)
                })
            })
        })
    }

    /// Makes the locals that arrive from the caller. Gives `*this` and the parameters.
    fn receive(&mut self, id: FunctionId, definition: &Definition) -> Result<(Option<Value>, Vec<Value>)> {
        let signature = self[id].signature.clone();
        let span = self.body.function.span;
        let mut object = None;
        if let Some(class) = self[id].owner.filter(|_| self[id].has_this()) {
            let ty = class.ty().with(signature.qualifiers);
            let name = if self[class].captured.is_some() { "" } else { "this" };
            let this = self.new_local(&name.into(), &ty.clone().pointer(), span);
            self.body.function.locals[this].is_parameter = true;
            object = Some(self.pointed(self.load(self.local(this, span)), ty));
        }
        let mut names = Vec::new();
        if let Definition::Written(declared, _) = definition {
            for parameter in &declared.parameters().list {
                let count = if parameter.is_pack { self.parameter_types(parameter)?.len() } else { 1 };
                names.extend(std::iter::repeat_n(parameter.name.clone().unwrap_or_default(), count));
            }
        }
        names.resize(signature.parameters.len(), Name::default());
        let arriving =
            |ty: &Ty| if ty.class().is_some() { ty.clone().reference(Reference::Lvalue) } else { ty.clone() };
        let incoming: Vec<_> = signature
            .parameters
            .iter()
            .map(|ty| self.new_local(&Name::default(), &arriving(ty), span))
            .collect();
        if signature.variadic {
            let ty = Ty::CHAR.pointer();
            let further = self.new_local(&Name::default(), &ty, span);
            self.bind_object(
                &"__further_arguments".into(),
                Value::lvalue(self.local(further, span), ty.clone()),
                &ty,
            )?;
        }
        self.body.function.incoming = self.body.function.locals.len();
        self.expect_result(&signature.result, span);
        let mut parameters = Vec::new();
        for ((mut local, ty), name) in incoming.into_iter().zip(&signature.parameters).zip(names) {
            self.require_complete(ty, span)?;
            let mut value = self.followed(Value::lvalue(self.local(local, span), arriving(ty)));
            // A kernel's parameters are bytes that the launch copied, whatever their type.
            if ty.class().is_some_and(|class| self.is_passed_as_bytes(class) || self[id].side == Side::Kernel)
            {
                local = self.new_local(&name, ty, span);
                let own = Value::lvalue(self.local(local, span), ty.clone());
                let copy = self.copy_bytes(own.clone(), value)?;
                self.eval(copy);
                value = own;
            }
            let local = &mut self.body.function.locals[local];
            local.name = name;
            local.is_parameter = true;
            parameters.push(Value { is_whole: !ty.is_reference(), ..value });
        }
        Ok((object, parameters))
    }

    pub fn bind_parameters(
        &mut self,
        this: Option<Value>,
        declared: &Declared,
        values: Vec<Value>,
    ) -> Result<()> {
        if let Some(this) = this {
            self.bind_object(&"this".into(), this.clone(), &this.ty)?;
        }
        let mut values = values.into_iter();
        for parameter in &declared.parameters().list {
            let types = self.parameter_types(parameter)?;
            let object = |(ty, value): (Ty, Value)| {
                Object::new(Some(self.body.id), Value { ty: ty.referred().clone(), ..value }, ty)
            };
            let objects = types.into_iter().zip(values.by_ref()).map(object).collect();
            self.bind_parameter(parameter, objects);
        }
        Ok(())
    }

    pub fn bind_parameter(&mut self, parameter: &ast::Parameter, objects: Vec<Object>) {
        let mut symbols = objects.into_iter().map(|object| Symbol::Object(Arc::new(object)));
        let symbol = if parameter.is_pack {
            Some(Symbol::Pack(Sort::Value, symbols.collect()))
        } else {
            symbols.next()
        };
        if let (Some(name), Some(symbol)) = (&parameter.name, symbol) {
            self.bind(name, symbol);
        }
    }

    fn fill_body(
        &mut self,
        id: FunctionId,
        definition: &Definition,
        object: Option<Value>,
        parameters: Vec<Value>,
    ) -> Result<()> {
        let span = self.body.function.span;
        if let Definition::Written(declared, start) = definition {
            let is_closure = self[id].owner.is_some_and(|class| self[class].captured.is_some());
            let this = object
                .clone()
                .filter(|_| !is_closure)
                .map(|object| self.pointer_to(object, span))
                .transpose()?;
            self.bind_parameters(this, declared, parameters)?;
            if let Some(bound) = self[id].specifiers.most_threads.clone() {
                self.body.function.most_threads = Some(self.integer_constant(&bound)?);
            }
            return self
                .reading(start.clone(), |checker| checker.written_body(id, declared, object.as_ref()));
        }
        let types = self[id].signature.parameters.clone();
        let forwarded = |(value, ty): (Value, &Ty)| {
            if matches!(ty.form, Form::Reference(_, Reference::Lvalue)) { value } else { value.moved() }
        };
        let mut arguments: Vec<_> = parameters.into_iter().zip(&types).map(forwarded).collect();
        let result = match (definition, object) {
            (Definition::Defaulted, Some(object)) => self.defaulted_body(id, &object, arguments.pop())?,
            (&Definition::Inherited(original), Some(object)) => {
                self.inherited_body(id, original, &object, arguments)?
            }
            (&Definition::PointerTo(invoker), _) => Some(self.function_value(invoker, span)?),
            (&Definition::Invoker(call), _) => {
                let closure = self.stand_in(&self[call].owner.unwrap_or_default().ty(), true);
                let operands = [closure].into_iter().chain(arguments).map(Operand::Value).collect();
                Some(self.call_chosen(call, operands, true, Order::Usual, span)?)
            }
            // A built-in function whose address is taken.
            _ if self[id].signature.variadic => {
                return unsupported(span, &format!("a pointer to `{}`", self[id].name));
            }
            _ => Some(self.call_chosen(
                id,
                arguments.into_iter().map(Operand::Value).collect(),
                false,
                Order::Usual,
                span,
            )?),
        };
        self.give_result(result.map(Operand::Value), span)?;
        self.leave_function(span)
    }

    fn written_body(&mut self, id: FunctionId, declared: &Declared, object: Option<&Value>) -> Result<()> {
        let span = self.body.function.span;
        self.body.result.written = Some(declared.result());
        let is_main = self.body.function.name == "main";
        if is_main && self[id].signature.result == Ty::INT {
            self.set_result(self.constant(Ty::INT, 0, span).into())?;
        }
        match (self[id].kind, object) {
            (FunctionKind::Constructor | FunctionKind::Destructor, _) if self.is("try") => {
                return unsupported(span, "a `try` around a whole constructor or destructor");
            }
            (FunctionKind::Constructor, Some(object)) => self.written_initializers(object)?,
            (FunctionKind::Destructor, Some(object)) => self.begin_destruction(object)?,
            _ => {}
        }
        let end_span = if self.is("try") {
            self.statement().map(|()| self.cursor().previous().span)?
        } else {
            self.sided_statements(id)?
        };
        self.clean_up_to(0, end_span)?;
        self.leave_function(end_span)
    }

    /// `__CUDA_ARCH__` may give the host and the device different bodies. Gives where the body ends.
    fn sided_statements(&mut self, id: FunctionId) -> Result<Span> {
        let start = self.cursor().clone();
        let end_span = start.moved_to(start.closer()).span();
        self.body.result.end_span = end_span;
        let own = match (start.readings(), self[id].side) {
            (None, _) => start,
            (Some([_, host]), Side::Host) => host,
            (Some([device, host]), Side::Both)
                if !self[id].has(Flag::Constexpr) || self[id].has(Flag::Device) =>
            {
                let [on_host, end] = [self.new_label(), self.new_label()];
                let test = self.library_call("__on_device", Vec::new(), Span::BUILT_IN)?.expr;
                self.push(Stmt::Branch { test, when: false, to: on_host });
                self.reading(device, Self::statement)?;
                self.push(Stmt::Goto(end));
                self.push(Stmt::Label(on_host));
                self.reading(host, Self::statement)?;
                self.push(Stmt::Label(end));
                return Ok(end_span);
            }
            (Some([device, _]), _) => device,
        };
        self.find_named_result(&own);
        self.reading(own, Self::braced_statements).map(|()| end_span)
    }
}
