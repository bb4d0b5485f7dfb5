//! When objects end: a temporary with its whole expression, a variable with its block, and both when an exception passes.

use std::collections::HashMap;

use crate::language::check::prelude::*;
use crate::ledger::Home;

/// Something to do on the way out of a block.
#[derive(Clone)]
pub struct Cleanup {
    /// Tells it from every other in the function.
    pub id: usize,
    action: Action,
    /// Where an exception goes while this is the newest, once that is needed.
    label: Option<usize>,
}

#[derive(Clone)]
enum Action {
    Always(Expr),
    OnThrow(Expr),
    /// An exception stops here, and goes to the handlers at this label.
    Catch(usize),
}

/// What ends a temporary, if a flag says that its life has begun.
#[derive(Clone)]
struct Temporary {
    object: Option<(usize, Ty)>,
    ending: Expr,
}

#[derive(Clone, Default)]
pub struct Cleanups {
    pub open: Vec<Cleanup>,
    count: usize,
    /// By the local that is the flag.
    temporaries: HashMap<usize, Temporary>,
    /// Where an exception leaves the function.
    way_out: Option<usize>,
    /// The code that only an exception reaches. It goes after the function's own.
    pub unwinding: Vec<Stmt>,
}

impl Cleanups {
    pub fn is_flag(&self, local: usize) -> bool {
        self.temporaries.contains_key(&local)
    }

    /// The flags that an expression sets, in the order in which it runs.
    fn flags_in(&self, expr: &mut Expr, is_on_host: bool, flags: &mut Vec<usize>) {
        if let Kind::Assign(place, _) = &expr.kind
            && let Kind::Local(flag) = place.kind
            && self.is_flag(flag)
            && !flags.contains(&flag)
        {
            flags.push(flag);
        }
        let first_argument = match expr.kind {
            Kind::Call(..) if is_on_host => 1,
            Kind::Native(..) if is_on_host => 0,
            _ => usize::MAX,
        };
        let mut parts = expr.parts_mut();
        parts.get_mut(first_argument..).unwrap_or_default().reverse();
        for part in parts {
            self.flags_in(part, is_on_host, flags);
        }
    }
}

fn flag_set_to(flag: usize, value: bool) -> Expr {
    let place = Expr { kind: Kind::Local(flag), ty: Type::BOOL, span: Span::BUILT_IN };
    store(place, Expr::constant(Type::BOOL, value.into(), Span::BUILT_IN))
}

/// The same code, as if it stood at `span`.
fn placed(mut code: Expr, span: Span) -> Expr {
    code.walk(&mut |expr| expr.span = span);
    code
}

/// The temporary that a pointer points into.
fn root(pointer: &Expr) -> Option<usize> {
    match &pointer.kind {
        Kind::Address(local) => Some(*local),
        Kind::Retype(inner) | Kind::Offset { pointer: inner, .. } | Kind::Assign(_, inner) => root(inner),
        Kind::Sequence(parts) => root(parts.last()?),
        _ => None,
    }
}

impl Checker {
    fn new_flag(&mut self, object: Option<(usize, Ty)>, ending: Expr) -> usize {
        let flag = self.temporary(Type::BOOL, Span::BUILT_IN);
        self.body.cleanups.temporaries.insert(flag, Temporary { object, ending });
        flag
    }

    /// The step that says that a temporary has been built, if it needs destroying.
    pub fn begin_temporary(&mut self, local: usize, place: &Value) -> Result<Option<Expr>> {
        if !self.needs_destruction(&place.ty) {
            return Ok(None);
        }
        let ending = self.destroy(place.clone(), false)?;
        Ok(Some(flag_set_to(self.new_flag(Some((local, place.ty.clone())), ending), true)))
    }

    /// `code`, with `undo` run if it throws.
    pub fn undone_on_throw(&mut self, code: Expr, undo: Expr) -> Expr {
        let flag = self.new_flag(None, undo);
        let span = code.span;
        Expr::sequence(vec![flag_set_to(flag, true), code, flag_set_to(flag, false)], span)
    }

    /// Has a part that `steps` have just built destroyed if a later part throws. Gives the step that ends this.
    pub fn guard_part(&mut self, part: &Value, steps: &mut Vec<Expr>) -> Result<Option<Expr>> {
        if !self.may_unwind() || !self.needs_destruction(&part.ty) || self.is_unevaluated {
            return Ok(None);
        }
        // The place may be a destination that is not known yet, and only the steps will learn it.
        let address = self.address_of(part.expr.clone());
        let holder = self.temporary(address.ty.clone(), Span::BUILT_IN);
        let holder = self.local(holder, Span::BUILT_IN);
        let ending = self.destroy(self.pointed(self.load(holder.clone()), part.ty.clone()), false)?;
        let flag = self.new_flag(None, ending);
        steps.extend([store(holder, address), flag_set_to(flag, true)]);
        Ok(Some(flag_set_to(flag, false)))
    }

    fn may_unwind(&self) -> bool {
        self.has_handlers && matches!(self.body.function.side, Side::Host | Side::Both)
    }

    /// Ends a value's temporaries as soon as it is known, if they are locals from `first_local` on.
    pub fn end_temporaries_from(&mut self, first_local: usize, mut value: Value) -> Result<Value> {
        let span = value.span();
        if !(first_local..self.body.function.locals.len()).any(|local| self.body.cleanups.is_flag(local)) {
            return Ok(value);
        }
        let mut flags = Vec::new();
        self.body.cleanups.flags_in(&mut value.expr, self.body.function.side == Side::Host, &mut flags);
        let mut steps = Vec::new();
        if !value.is_prvalue() {
            value = self.pinned(value, &mut steps)?;
        } else if value.ty.is_scalar() {
            value.expr = self.keep(value.expr, &mut steps);
        } else {
            steps.push(std::mem::replace(&mut value.expr, Expr::nothing(span)));
        }
        for &flag in flags.iter().rev().filter(|&&flag| flag >= first_local) {
            steps.extend([self.ending_of(flag, span), flag_set_to(flag, false)]);
        }
        Ok(value.after(steps))
    }

    fn ending_of(&self, flag: usize, span: Span) -> Expr {
        let code = Value::void(self.body.cleanups.temporaries[&flag].ending.clone()).expr;
        choose(self.load(self.local(flag, Span::BUILT_IN)), code, Expr::nothing(span), span)
    }

    /// The temporaries that a variable of type `ty` refers to after this initialisation.
    fn bound_temporaries(&self, initialization: &mut Expr, ty: &Ty) -> Vec<usize> {
        let mut locals: Vec<_> = root(initialization).filter(|_| ty.is_reference()).into_iter().collect();
        if self.list_element(ty.referred()).is_some() {
            initialization.walk(&mut |expr| match expr.kind {
                Kind::Address(id)
                    if matches!(self.body.function.locals[id].ty, Type::Array(..))
                        && !locals.contains(&id) =>
                {
                    locals.insert(0, id);
                }
                _ => {}
            });
        }
        if ty.innermost().class().is_some_and(|class| self[class].is_aggregate) {
            initialization.walk(&mut |expr| {
                if matches!(&expr.kind, Kind::Assign(member, _) if matches!(member.kind, Kind::Deref(..)))
                    && matches!(expr.ty, Type::Reference(_))
                {
                    locals.extend(root(expr));
                }
            });
        }
        locals.retain(|&id| self.body.function.locals[id].name.is_empty());
        locals
    }

    /// Those live as long as the variable. Gives the code that ends each.
    pub fn extend_temporaries(&mut self, initialization: &mut Expr, ty: &Ty) -> Vec<Expr> {
        let locals = self.bound_temporaries(initialization, ty);
        locals.into_iter().filter_map(|local| self.take_temporary(local)).map(|taken| taken.ending).collect()
    }

    /// It no longer ends with its expression. `None` if it needs no ending.
    fn take_temporary(&mut self, local: usize) -> Option<Temporary> {
        let is_it = |temporary: &Temporary| temporary.object.as_ref().is_some_and(|(own, _)| *own == local);
        Some(self.body.cleanups.temporaries.extract_if(|_, temporary| is_it(temporary)).next()?.1)
    }

    /// The same for a variable that lives as long as the program. Gives those that need destroying.
    pub fn keep_temporaries_for_good(&mut self, initialization: &mut Expr, ty: &Ty) -> Vec<Value> {
        let mut kept = Vec::new();
        for local in self.bound_temporaries(initialization, ty) {
            let global = self.new_global(
                "",
                self.body.function.locals[local].ty.clone(),
                Home::Literal,
                initialization.span,
            );
            initialization.walk(&mut |expr| match expr.kind {
                Kind::Address(id) if id == local => expr.kind = Kind::GlobalAddress(global),
                Kind::Local(id) if id == local => {
                    *expr = self.global_address(global, expr.span).deref_as(expr.ty.clone());
                }
                _ => {}
            });
            if let Some((_, ty)) = self.take_temporary(local).and_then(|taken| taken.object) {
                kept.push(self.global_slot(global, &ty, initialization.span));
            }
        }
        kept
    }

    pub fn run(&mut self, expr: Expr) -> Result<()> {
        let whole = self.whole(expr, false)?;
        self.eval(whole);
        Ok(())
    }

    /// An expression that is part of no other, with the end of its temporaries.
    pub fn whole(&mut self, mut expr: Expr, keeps_value: bool) -> Result<Expr> {
        let span = expr.span;
        let mut flags = Vec::new();
        if !self.body.cleanups.temporaries.is_empty() {
            self.body.cleanups.flags_in(&mut expr, self.body.function.side == Side::Host, &mut flags);
        }
        let endings: Vec<_> = flags.iter().rev().map(|&flag| self.ending_of(flag, span)).collect();
        if self.may_unwind() {
            self.watch_for_exceptions(&mut expr, &endings)?;
        }
        if flags.is_empty() {
            return Ok(expr);
        }
        let mut steps: Vec<_> = flags.iter().map(|&flag| flag_set_to(flag, false)).collect();
        let value = if keeps_value {
            Some(self.keep(expr, &mut steps))
        } else {
            steps.extend([expr]);
            None
        };
        Ok(Expr::sequence([steps, endings, value.into_iter().collect()].concat(), span))
    }

    /// The flag that a function sets when it returns because of an exception.
    fn unwinding_flag(&mut self) -> Result<Expr> {
        match self.library_symbol(&["__unwinding"])? {
            Symbol::Object(flag) => Ok(flag.value.expr.clone()),
            _ => problem(None, "The library lacks `__unwinding`."),
        }
    }

    /// Has each call in `expr` followed by a look at that flag.
    fn watch_for_exceptions(&mut self, expr: &mut Expr, endings: &[Expr]) -> Result<()> {
        let mut has_call = false;
        expr.walk(&mut |part| has_call |= matches!(part.kind, Kind::Call(..)));
        if !has_call {
            return Ok(());
        }
        let flag = self.unwinding_flag()?;
        let onward = self.unwinding_label()?;
        let label = self.new_label();
        let lowered = store(flag.clone(), Expr::constant(Type::BOOL, 0, Span::BUILT_IN));
        let steps = Expr::sequence([&[lowered], endings].concat(), Span::BUILT_IN);
        self.body.cleanups.unwinding.extend([Stmt::Label(label), Stmt::Eval(steps), Stmt::Goto(onward)]);
        let jump = Expr { kind: Kind::Goto(label), ty: Type::Void, span: Span::BUILT_IN };
        let look = choose(self.load(flag), jump, Expr::nothing(Span::BUILT_IN), Span::BUILT_IN);
        expr.walk(&mut |part| {
            if matches!(part.kind, Kind::Call(..)) {
                let span = part.span;
                let call = std::mem::replace(part, Expr::nothing(span));
                let mut steps = Vec::new();
                let value = if call.ty == Type::Void {
                    steps.push(call);
                    Expr::nothing(span)
                } else {
                    self.keep(call, &mut steps)
                };
                *part = Expr::sequence([steps, vec![look.clone(), value]].concat(), span);
            }
        });
        Ok(())
    }

    /// Where an exception goes from here: through the open cleanups, newest first.
    pub fn unwinding_label(&mut self) -> Result<usize> {
        let mut onward = self.way_out()?;
        for index in 0..self.body.cleanups.open.len() {
            let Cleanup { action, label, .. } = &self.body.cleanups.open[index];
            onward = match (label, action) {
                (&Some(label), _) | (_, &Action::Catch(label)) => label,
                (None, Action::Always(code) | Action::OnThrow(code)) => {
                    let code = code.clone();
                    let label = self.new_label();
                    self.body.cleanups.unwinding.extend([
                        Stmt::Label(label),
                        Stmt::Eval(code),
                        Stmt::Goto(onward),
                    ]);
                    self.body.cleanups.open[index].label = Some(label);
                    label
                }
            };
        }
        Ok(onward)
    }

    fn way_out(&mut self) -> Result<usize> {
        if let Some(label) = self.body.cleanups.way_out {
            return Ok(label);
        }
        let label = self.new_label();
        self.body.cleanups.way_out = Some(label);
        let is_written =
            self.body.callable.filter(|&id| !matches!(self[id].definition, Definition::Defaulted));
        let last = if is_written.map_or(Ok(false), |id| self.never_throws(id))? {
            self.library_call("__give_up_in_flight", Vec::new(), self.body.function.span)?.expr
        } else {
            store(self.unwinding_flag()?, Expr::constant(Type::BOOL, 1, Span::BUILT_IN))
        };
        self.body.cleanups.unwinding.extend([
            Stmt::Label(label),
            Stmt::Eval(last),
            Stmt::Return(None, self.body.function.span),
        ]);
        Ok(label)
    }

    fn add_cleanup(&mut self, action: Action) {
        let cleanups = &mut self.body.cleanups;
        cleanups.count += 1;
        cleanups.open.push(Cleanup { id: cleanups.count, action, label: None });
    }

    pub fn run_at_block_end(&mut self, code: Expr) {
        self.add_cleanup(Action::Always(code));
    }

    pub fn catch_at(&mut self, label: usize) {
        self.add_cleanup(Action::Catch(label));
    }

    pub fn destroy_at_block_end(&mut self, object: Value) -> Result<()> {
        if self.needs_destruction(&object.ty) {
            let ending = self.destroy(object, false)?;
            self.run_at_block_end(ending);
        }
        Ok(())
    }

    /// For an object that outlives the function, unless that is cut short.
    pub fn destroy_on_throw(&mut self, object: Value) -> Result<()> {
        if self.may_unwind() && self.needs_destruction(&object.ty) {
            let ending = self.destroy(object, false)?;
            self.add_cleanup(Action::OnThrow(ending));
        }
        Ok(())
    }

    /// Runs cleanups, newest first, for a way out at `span` that is no exception.
    pub fn clean_up(&mut self, cleanups: &[Cleanup], span: Span) -> Result<()> {
        self.charge(2 * cleanups.len(), span)?;
        for cleanup in cleanups.iter().rev() {
            if let Action::Always(code) = &cleanup.action {
                self.eval(placed(code.clone(), span));
            }
        }
        Ok(())
    }

    /// The same for all but the `kept` oldest. They stay open for the code that follows.
    pub fn clean_up_to(&mut self, kept: usize, span: Span) -> Result<()> {
        let cleanups = self.body.cleanups.open[kept..].to_vec();
        self.clean_up(&cleanups, span)
    }
}

impl Cleanup {
    /// Whether a jump may pass over the code that opens it.
    pub fn may_be_skipped(&self) -> bool {
        matches!(self.action, Action::OnThrow(_))
    }
}
