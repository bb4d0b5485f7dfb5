//! `return`, and a function's result.

use crate::language::check::prelude::*;
use crate::language::check::resolve::within_limit;
use crate::language::check::tried;
use crate::language::front::ast::Base;

#[derive(Clone, Default)]
pub struct Outcome {
    /// How the source writes its type.
    pub written: Option<ast::TypeName>,
    /// Of the closing brace.
    pub end_span: Span,
    /// Where every `return` goes, so that the lanes of a warp leave together.
    exit: usize,
    /// The local in which an object's address arrives.
    destination: usize,
    /// The local that carries a scalar or a reference to the exit.
    carrier: Option<usize>,
    /// The variable that every `return` names, if there is one, and whether it has been built in the result's place.
    named: Option<(Name, bool)>,
}

impl Checker {
    /// Comes right after the parameters, since an object's address arrives after them.
    pub fn expect_result(&mut self, ty: &Ty, span: Span) {
        self.body.result.exit = self.new_label();
        self.body.result.end_span = span;
        if ty.class().is_some() || ty.form == Form::Undeduced {
            self.body.result.destination = self.temporary(Type::Void.pointer(), span);
            self.body.function.incoming += usize::from(ty.class().is_some());
        }
    }

    fn own_result(&self) -> Ty {
        self.body.callable.map_or(Ty::VOID, |id| self[id].signature.result.clone())
    }

    fn settle_result(&mut self, ty: Ty) {
        self.body.function.incoming += usize::from(ty.class().is_some());
        if let Some(id) = self.body.callable {
            Arc::make_mut(&mut self[id].signature).result = ty;
        }
    }

    /// An `auto` needs the function's body checked first.
    pub fn result_type(&mut self, id: FunctionId, span: Span) -> Result<Ty> {
        if self[id].signature.result.form == Form::Undeduced {
            let routine = self.routine_of(id, span);
            self.check_routine(routine, span)?;
        }
        match self[id].signature.result.clone() {
            Ty { form: Form::Undeduced, .. } => problem(
                span,
                format!("`{}` is used before its `auto` result is known.", self.function_name(id)),
            ),
            known => Ok(known),
        }
    }

    /// As g++ does, this looks for one variable of the outermost block that every `return` names.
    pub fn find_named_result(&mut self, body: &Cursor) {
        let mut cursor = body.clone();
        let mut names = Vec::new();
        while cursor.at < body.closer() {
            if cursor.is_at_lambda() || cursor.is_any(&["struct", "class"]) {
                cursor.skip_to(&["{", ";"]);
                cursor.skip();
                continue;
            }
            if cursor.is("return") {
                let opened = usize::from(cursor.ahead(1).is("("));
                let is_lone_name = cursor.is_name(1 + opened) && cursor.ahead(2 + 2 * opened).is(";");
                names.push(is_lone_name.then(|| cursor.ahead(1 + opened).text.clone()));
            }
            cursor.advance();
        }
        names.dedup();
        if let [Some(only)] = &names[..] {
            self.body.result.named = Some((only.clone(), false));
        }
    }

    /// The address of the result, if a variable that is being declared is to be built there.
    pub fn result_place_for(&mut self, name: &Name, ty: &Ty, span: Span) -> Option<Expr> {
        let is_outermost = matches!(self[self.context.scope].kind, ScopeKind::Function(_));
        let class = ty.class().filter(|&class| is_outermost && !self.is_passed_as_bytes(class))?;
        self.body.result.named.as_ref().filter(|(named, _)| named == name)?;
        let is_plain_auto =
            self.body.result.written.as_ref().is_some_and(|written| written.derived.is_empty());
        if self.own_result().form == Form::Undeduced && is_plain_auto {
            self.settle_result(class.ty());
        }
        (self.own_result().class()? == class).then(|| {
            self.body.result.named = Some((name.clone(), true));
            self.load(self.local(self.body.result.destination, span))
        })
    }

    pub fn return_statement(&mut self, span: Span) -> Result<()> {
        let written = (!self.is(";")).then(|| self.expression_or_list()).transpose()?;
        self.expect(";")?;
        let mut operand = written.as_ref().map(|written| self.operand(written)).transpose()?;
        if let Some(pattern) = self.body.result.written.clone().filter(ast::TypeName::is_deduced) {
            self.deduce_result(&pattern, written.as_ref().zip(operand.as_ref()), span)?;
        }
        let variable = written.as_ref().map(|written| self.own_variable(written)).transpose()?.flatten();
        if let (Some(object), Some(Operand::Value(value))) = (variable, &operand) {
            let is_in_place = self.body.result.named.as_ref().is_some_and(|(_, is_built)| *is_built);
            let is_that_one = is_in_place && !matches!(object.value.expr.kind, Kind::Local(_));
            if is_that_one {
                return self.leave_by_return(span);
            }
            operand = Some(self.moved_if_possible(value.clone(), &self.own_result())?.into());
        }
        if operand.is_none() && !self.own_result().is_void() {
            return problem(
                span,
                format!("This `return` needs a value of type {}.", self.quoted(&self.own_result())),
            );
        }
        self.give_result(operand, span)?;
        self.leave_by_return(span)
    }

    /// A variable that ends here, on its way to becoming a `to`. g++ 12 copies where it cannot move, or would slice.
    pub fn moved_if_possible(&mut self, value: Value, to: &Ty) -> Result<Value> {
        if to.class().is_none() || self.base_distance(&value.ty, to)?.is_some_and(|distance| distance > 0) {
            return Ok(value);
        }
        let moved = value.clone().moved();
        let trial = self.unevaluated(|checker| checker.convert(moved.clone().into(), to));
        Ok(if tried(trial)?.is_some() { moved } else { value })
    }

    fn leave_by_return(&mut self, span: Span) -> Result<()> {
        self.clean_up_to(0, self.body.result.end_span.written().unwrap_or(span))?;
        self.push(Stmt::Goto(self.body.result.exit));
        Ok(())
    }

    fn deduce_result(
        &mut self,
        pattern: &ast::TypeName,
        value: Option<(&ast::Expr, &Operand)>,
        span: Span,
    ) -> Result<()> {
        let ty = match value {
            None => Ty::VOID,
            Some((written, _)) if matches!(pattern.base, Base::DecltypeAuto) => self.decltype(written)?,
            Some((_, operand)) => self.deduce_auto(pattern, operand)?,
        };
        within_limit(&ty, span)?;
        match self.own_result() {
            _ if ty.varies() => return problem(span, "A result's type cannot vary in length."),
            Ty { form: Form::Undeduced, .. } => self.settle_result(ty),
            known if known.plain() == ty.plain() => {}
            known => {
                return problem(
                    span,
                    format!(
                        "This returns {}, and an earlier `return` gives {}.",
                        self.quoted(&ty),
                        self.quoted(&known)
                    ),
                );
            }
        }
        Ok(())
    }

    /// The local variable or parameter that an expression is the name of. It ends here, so it may be moved from.
    pub fn own_variable(&mut self, written: &ast::Expr) -> Result<Option<Arc<Object>>> {
        let path = match &written.kind {
            ExprKind::Group(inner) => return self.own_variable(inner),
            ExprKind::Name(path) => path,
            _ => return Ok(None),
        };
        let Symbol::Object(object) = self.symbol(path)? else { return Ok(None) };
        let is_whole = match &object.value.expr.kind {
            Kind::Deref(pointer, _) => {
                matches!(&pointer.kind, Kind::Read(holder) if matches!(holder.kind, Kind::Local(_)))
            }
            _ => true,
        };
        Ok((is_whole && object.body == Some(self.body.id) && !object.declared.is_reference())
            .then_some(object))
    }

    pub fn give_result(&mut self, operand: Option<Operand>, span: Span) -> Result<()> {
        match operand {
            Some(Operand::Value(value)) if value.ty.is_void() && self.own_result().is_void() => {
                self.run(value.expr)
            }
            Some(_) if self.own_result().is_void() => {
                problem(span, "This function is `void`, so it cannot return a value.")
            }
            Some(operand) => self.set_result(operand),
            None => Ok(()),
        }
    }

    pub fn set_result(&mut self, operand: Operand) -> Result<()> {
        let span = operand.span();
        let ty = self.own_result();
        let place = if ty.class().is_some() {
            self.pointed(self.load(self.local(self.body.result.destination, span)), ty)
        } else {
            let carrier = self.body.result.carrier.unwrap_or_else(|| self.temporary(self.lower(&ty), span));
            self.body.result.carrier = Some(carrier);
            Value::lvalue(self.local(carrier, span), ty)
        };
        let initialization = self.initialize(place, Init::Copy(operand))?;
        self.run(initialization)
    }

    /// The one way out, after all cleanups.
    pub fn leave_function(&mut self, span: Span) -> Result<()> {
        if self.own_result().form == Form::Undeduced {
            self.settle_result(Ty::VOID);
        }
        let ty = self.lower(&self.own_result());
        if ty.register().is_some() && self.body.result.carrier.is_none() {
            // There is no `return`, so what the caller gets is unwritten.
            self.body.result.carrier = Some(self.temporary(ty, span));
        }
        self.push(Stmt::Label(self.body.result.exit));
        if self.body.function.name == "main" {
            // The machine stops at this return, so that the last picture shows the variables of `main`.
            let farewells = self.library_call("__run_farewells", Vec::new(), span)?;
            self.eval(farewells.expr);
        }
        let result = self.body.result.carrier.map(|carrier| self.load(self.local(carrier, span)));
        self.push(Stmt::Return(result, span));
        self.resolve_gotos()
    }
}
