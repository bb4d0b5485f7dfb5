//! Function bodies.

mod cleanup;
mod exception;
mod function;
mod jump;
mod loops;
mod members;
mod result;
mod statement;
mod table;

use std::collections::HashMap;

pub use members::Defaulted;

use super::evaluate::Cells;
use super::prelude::*;
use crate::language::tree::{Function, Local};

/// The function being checked.
#[derive(Clone, Default)]
pub struct Body {
    /// Tells it from every other.
    pub id: usize,
    pub function: Function,
    pub callable: Option<FunctionId>,
    /// What its constant locals hold.
    pub known_locals: HashMap<usize, Cells>,
    /// Something that was checked, but will not be run, may throw.
    pub may_throw: bool,
    pub inlined_depth: usize,
    cleanups: cleanup::Cleanups,
    jumps: jump::Jumps,
    result: result::Outcome,
}

impl Checker {
    /// Gives the function that `fill` makes, too.
    pub fn in_new_body<T>(
        &mut self,
        name: &str,
        side: Side,
        span: Span,
        fill: impl FnOnce(&mut Self) -> T,
    ) -> (T, Function) {
        self.bodies += 1;
        let function = Function { name: name.to_owned(), side, span, ..Function::default() };
        let outer = std::mem::replace(&mut self.body, Body { id: self.bodies, function, ..Body::default() });
        let is_unevaluated = std::mem::take(&mut self.is_unevaluated);
        let filled = fill(self);
        self.is_unevaluated = is_unevaluated;
        let body = std::mem::replace(&mut self.body, outer);
        (filled, body.finish())
    }

    pub fn push(&mut self, statement: Stmt) {
        self.body.function.body.push(statement);
    }

    /// Adds code that makes no temporaries, and cannot throw.
    pub fn eval(&mut self, expr: Expr) {
        self.push(Stmt::Eval(expr));
    }

    pub fn new_label(&mut self) -> usize {
        self.body.function.labels += 1;
        self.body.function.labels - 1
    }

    pub fn new_local(&mut self, name: &Name, ty: &Ty, span: Span) -> usize {
        let id = self.temporary(self.lower(ty), span);
        let enumeration = self.enumeration(ty);
        let local = &mut self.body.function.locals[id];
        local.name = name.clone();
        local.enumeration = enumeration;
        id
    }

    pub fn temporary(&mut self, ty: Type, span: Span) -> usize {
        let locals = &mut self.body.function.locals;
        locals.push(Local {
            name: Name::default(),
            ty,
            span,
            in_memory: false,
            is_parameter: false,
            align: 1,
            enumeration: None,
            value: None,
        });
        locals.len() - 1
    }

    /// Whether a local only holds a scalar for a moment.
    pub fn is_holder(&self, id: usize) -> bool {
        self.body.function.locals[id].name.is_empty() && !self.body.cleanups.is_flag(id)
    }

    pub fn local(&self, id: usize, span: Span) -> Expr {
        Expr { kind: Kind::Local(id), ty: self.body.function.locals[id].ty.clone(), span }
    }
}

impl Body {
    /// Much that is checked is thrown away, so only the code that stays says which locals need memory.
    fn finish(mut self) -> Function {
        self.function.body.append(&mut self.cleanups.unwinding);
        let Function { body, locals, .. } = &mut self.function;
        for statement in body {
            if let Stmt::Open(id) = *statement {
                locals[id].in_memory |= locals[id].ty.register().is_none();
            }
            let mut note = |expr: &mut Expr| match expr.kind {
                Kind::Address(id) => locals[id].in_memory = true,
                Kind::Local(id) | Kind::Declare(id, _) => {
                    locals[id].in_memory |= locals[id].ty.register().is_none();
                }
                _ => {}
            };
            statement.expr_mut().into_iter().for_each(|expr| expr.walk(&mut note));
        }
        self.function
    }
}
