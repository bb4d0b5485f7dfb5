//! Declares functions, and checks the bodies of those that are wanted.

use std::rc::Rc;

use super::{Body, Checker, FILE, Instance, LIBRARY, Overload, Symbol, number, store};
use crate::program::front::ast::{self, Base, Flag};
use crate::program::front::{Name, Result, problem, unsupported};
use crate::program::scalar::Scalar;
use crate::program::tree::{Expr, Function, Kind, Side, Stmt};
use crate::program::types::{Signature, Type};
use crate::program::{Problem, limits};

pub fn side(source: &ast::Function) -> Side {
    let has = |flag| source.specifiers.has(flag);
    match (has(Flag::Host), has(Flag::Device)) {
        _ if has(Flag::Global) => Side::Kernel,
        _ if source.line == 0 || has(Flag::Constexpr) => Side::Both,
        (true, true) => Side::Both,
        (false, true) => Side::Device,
        (_, false) => Side::Host,
    }
}

impl Checker {
    /// An `auto` result stands as `void` until the body is checked.
    pub(super) fn function_signature(&mut self, source: &ast::Function) -> Result<Signature> {
        let is_deduced = matches!(source.result.base, Base::Auto | Base::TypeOf(_));
        let result = if is_deduced { Type::Void } else { self.resolve(&source.result)? };
        if matches!(result, Type::Array(..) | Type::Function(_))
            || side(source) == Side::Kernel && result != Type::Void
        {
            return problem(
                source.line,
                format!("`{}` cannot return {}.", source.name, self.type_name(&result)),
            );
        }
        self.signature(result, &source.parameters)
    }

    pub(super) fn declare_function(&mut self, source: &Rc<ast::Function>) -> Result<()> {
        let (name, scope) = (&source.name, self.scope.min(FILE));
        if source.body.is_some() && self.scope > FILE {
            return unsupported(source.line, "a function defined inside another");
        }
        if source.specializes.is_some() {
            self.specializations.push(source.clone());
            return Ok(());
        }
        let signature = source.template.is_none().then(|| self.function_signature(source)).transpose()?;
        let mut set = self.overloads_in(name, scope);
        let parameters = signature.as_ref().map(|signature| &signature.parameters);
        let same = |id: &&usize| {
            self.overloads[**id].signature.as_ref().is_some_and(|known| Some(&known.parameters) == parameters)
        };
        if let Some(&id) = set.iter().find(same) {
            let earlier = &mut self.overloads[id];
            if earlier.source.body.is_some() && source.body.is_some() {
                return problem(
                    source.line,
                    format!(
                        "`{name}` is defined twice. Overloads must differ in more than `const` or `long long`."
                    ),
                );
            }
            if source.body.is_some() {
                earlier.source = source.clone();
            }
            return Ok(());
        }
        set.push(self.overloads.len());
        self.overloads.push(Overload { source: source.clone(), defaults: source.clone(), scope, signature });
        self.scopes[scope].names.insert(name.clone(), Symbol::Functions(set));
        Ok(())
    }

    pub(super) fn overloads_in(&self, name: &str, scope: usize) -> Vec<usize> {
        match self.scopes[scope].names.get(name) {
            Some(Symbol::Functions(set)) => set.clone(),
            _ => Vec::new(),
        }
    }

    /// Ends function 0 with the call of `main`, and asks for every other function of the program.
    pub(super) fn finish_start(&mut self) -> Result<()> {
        let Some(&main) = self.overloads_in("main", FILE).first() else {
            return problem(
                0,
                "There is no `main`, and no statement to put in one: add the code that calls these functions.",
            );
        };
        let mut arguments = vec![
            self.library_call("__argument_count", Vec::new(), 0)?,
            self.library_call("__arguments", Vec::new(), 0)?,
        ];
        arguments.truncate(self.overloads[main].source.parameters.list.len());
        let line = self.overloads[main].source.line;
        let call = self.call_named(&ast::Path::plain("main".into()), arguments, line)?;
        let status = Expr { line: 0, ..call };
        let clearing = self.clear_containers()?;
        self.body.function.body.insert(0, Stmt::Eval(clearing));
        self.push(Stmt::Return(Some(status), 0));
        self.out.functions[0] = std::mem::take(&mut self.body.function);
        for id in 0..self.overloads.len() {
            let Overload { source, scope, signature, .. } = &self.overloads[id];
            if let Some(signature) = signature.clone().filter(|_| *scope != LIBRARY && source.body.is_some())
            {
                self.instantiate(id, Vec::new(), *scope, signature, source.line)?;
            }
        }
        Ok(())
    }

    pub(super) fn function_body(&mut self, id: usize) -> Result<()> {
        if std::mem::replace(&mut self.instances[id - 1].started, true) {
            return Ok(());
        }
        let instance = self.instances[id - 1].clone();
        if self.depth >= limits::TEMPLATE_DEPTH {
            return super::template::too_deep(instance.needed_on);
        }
        let body = Body { id, function: std::mem::take(&mut self.out.functions[id]), ..Body::default() };
        let outer = (
            std::mem::replace(&mut self.body, body),
            std::mem::take(&mut self.wants_constant),
            std::mem::take(&mut self.evaluating),
        );
        let scope = self.new_scope(instance.scope);
        self.depth += 1;
        let checked = self.within(scope, |checker| checker.define(&instance));
        self.depth -= 1;
        self.instances[id - 1].signature.result = self.body.result.take().unwrap_or(Type::Void);
        self.out.functions[id] = std::mem::take(&mut self.body.function);
        (self.body, self.wants_constant, self.evaluating) = outer;
        checked.map_err(|error| match error.line {
            0 => Problem {
                line: instance.needed_on,
                message: format!("The library cannot do this: {}", error.message),
            },
            _ => error,
        })
    }

    fn define(&mut self, instance: &Instance) -> Result<()> {
        let source = &instance.source;
        let is_deduced = matches!(source.result.base, Base::Auto | Base::TypeOf(_));
        self.body.result = (!is_deduced).then(|| instance.signature.result.clone());
        self.body.exit = self.new_label();
        self.body.function.runs_in_step = source.mentions_volatile;
        self.parameters(instance)?;
        if &*source.name == "main" && instance.signature.result != Type::Void {
            self.set_result(number(Scalar::I32, 0, source.line))?;
        }
        self.statements(source.body.as_deref().unwrap_or_default())?;
        if let Some((name, label)) =
            self.body.labels.iter().filter(|(_, label)| !label.is_defined).min_by_key(|(_, label)| label.id)
        {
            return problem(label.line, format!("There is no label `{name}`."));
        }
        self.push(Stmt::Label(self.body.exit));
        for place in self.containers() {
            let release = self.release(Expr { line: source.end_line, ..place })?;
            self.eval(release);
        }
        let result = self.body.returned.map(|id| self.value(self.local(id, source.end_line)));
        self.push(Stmt::Return(result, source.end_line));
        let clearing = self.clear_containers()?;
        self.body.function.body.insert(0, Stmt::Eval(clearing));
        Ok(())
    }

    fn containers(&self) -> Vec<Expr> {
        let locals = (0..self.body.function.locals.len()).map(|id| self.local(id, 0));
        locals
            .filter(|place| {
                self.out.types.owns_storage(&place.ty) && self.out.types.bytes(&place.ty).is_some()
            })
            .collect()
    }

    fn clear_containers(&mut self) -> Result<Expr> {
        let steps = self.containers().into_iter().map(|place| self.zero(place)).collect::<Result<_>>()?;
        Ok(Expr::sequence(steps, 0))
    }

    fn parameters(&mut self, instance: &Instance) -> Result<()> {
        let (signature, line) = (&instance.signature, instance.source.line);
        // A deduced result may turn out to be a struct, so its address is always passed.
        if self.body.result.as_ref().is_none_or(|result| matches!(result, Type::Struct(_))) {
            self.new_local(Name::default(), Type::Void.pointer(), line);
        }
        let first = self.body.function.locals.len();
        for ty in &signature.parameters {
            self.new_local(
                Name::default(),
                if let Type::Struct(_) = ty { ty.clone().pointer() } else { ty.clone() },
                line,
            );
        }
        self.body.function.incoming = self.body.function.locals.len();
        for (index, (ty, written)) in
            signature.parameters.iter().zip(&instance.source.parameters.list).enumerate()
        {
            let (mut id, name) = (first + index, written.name.clone().unwrap_or_default());
            if let Type::Struct(_) = ty {
                let original = self.value(self.local(id, line)).deref_as(ty.clone());
                id = self.new_local(Name::default(), ty.clone(), line);
                let copy = self.assign(self.local(id, line), original)?;
                self.eval(copy);
            }
            self.bind(&name, Symbol::Local(id));
            let local = &mut self.body.function.locals[id];
            (local.name, local.is_parameter) = (name, true);
        }
        Ok(())
    }

    pub(super) fn return_statement(&mut self, value: Option<&ast::Expr>, line: u32) -> Result<()> {
        let value = match (value, self.body.result.clone()) {
            (Some(value), Some(result)) if result != Type::Void => self.converted(value, &result)?,
            (Some(value), _) => self.rvalue(value)?,
            (None, _) => Expr::nothing(line),
        };
        if self.body.result.is_none() {
            self.instances[self.body.id - 1].signature.result = value.ty.clone();
        }
        if *self.body.result.get_or_insert_with(|| value.ty.clone()) == Type::Void || value.ty == Type::Void {
            self.eval(value);
        } else {
            self.set_result(value)?;
        }
        self.push(Stmt::Goto(self.body.exit));
        Ok(())
    }

    fn set_result(&mut self, mut value: Expr) -> Result<()> {
        let line = value.line;
        if let Type::Struct(_) = value.ty {
            let destination = self.value(self.local(0, line)).deref_as(value.ty.clone());
            let copy = self.assign(destination, value)?;
            value = self.address(copy);
        }
        let id =
            self.body.returned.unwrap_or_else(|| self.new_local(Name::default(), value.ty.clone(), line));
        self.body.returned = Some(id);
        self.eval(store(self.local(id, line), value));
        Ok(())
    }

    /// A function's name used as a pointer to it.
    pub(super) fn function_value(&mut self, path: &ast::Path, line: u32) -> Result<Expr> {
        let candidate = self.only_candidate(path, line)?;
        let id = self.instance_of(&candidate, line)?;
        let ty = Type::Function(self.instances[id - 1].signature.clone().into()).pointer();
        Ok(Expr { kind: Kind::Function(id), ty, line })
    }

    pub(super) fn new_function(&mut self, name: String, instance: Instance) -> usize {
        let source = &instance.source;
        self.out.functions.push(Function {
            name,
            side: side(source),
            line: source.line,
            parameter_types: instance.signature.parameters.clone(),
            is_overloaded: self.overloads_in(&source.name, FILE).len() > 1,
            ..Function::default()
        });
        self.instances.push(instance);
        self.queue.push_back(self.instances.len());
        self.instances.len()
    }
}
