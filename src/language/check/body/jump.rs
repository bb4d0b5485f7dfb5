//! `break`, `continue`, `goto` and `switch`.

use std::collections::HashMap;

use super::cleanup::Cleanup;
use crate::language::check::constant::compare;
use crate::language::check::prelude::*;
use crate::ledger::scalar::Compare;

/// Where `break` or `continue` goes, and how many cleanups are open there.
#[derive(Clone, Copy)]
struct Exit {
    label: usize,
    kept: usize,
}

#[derive(Clone)]
struct Switch {
    ty: Ty,
    kept: usize,
    /// `None` is the default.
    cases: Vec<(Option<u64>, usize)>,
}

/// A label of the program's, or a `goto`, with the cleanups that are open at it.
#[derive(Clone)]
struct Mark {
    label: usize,
    open: Vec<Cleanup>,
    span: Span,
}

#[derive(Clone, Default)]
pub struct Jumps {
    breaks: Vec<Exit>,
    continues: Vec<Exit>,
    switches: Vec<Switch>,
    labels: HashMap<Name, Mark>,
    /// Each with the index of its statement.
    gotos: Vec<(Name, Mark, usize)>,
}

impl Checker {
    fn exit_at(&self, label: usize) -> Exit {
        Exit { label, kept: self.body.cleanups.open.len() }
    }

    pub fn with_exits(
        &mut self,
        end: usize,
        next: Option<usize>,
        check: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let exit = self.exit_at(end);
        self.body.jumps.breaks.push(exit);
        match next {
            Some(next) => self.continuing_at(next, check)?,
            None => check(self)?,
        }
        self.body.jumps.breaks.pop();
        Ok(())
    }

    pub fn continuing_at(&mut self, next: usize, check: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let exit = self.exit_at(next);
        self.body.jumps.continues.push(exit);
        check(self)?;
        self.body.jumps.continues.pop();
        Ok(())
    }

    fn leave(&mut self, exit: Option<Exit>, keyword: &str, span: Span) -> Result<()> {
        let Some(Exit { label, kept }) = exit else {
            return problem(span, format!("This `{keyword}` is outside any loop."));
        };
        self.clean_up_to(kept, span)?;
        self.push(Stmt::Goto(label));
        Ok(())
    }

    pub fn break_out(&mut self, span: Span) -> Result<()> {
        self.leave(self.body.jumps.breaks.last().copied(), "break", span)
    }

    /// After `break` or `continue`.
    pub fn leave_loop(&mut self, span: Span) -> Result<()> {
        if self.cursor().previous().is("break") {
            self.break_out(span)?;
        } else {
            self.leave(self.body.jumps.continues.last().copied(), "continue", span)?;
        }
        self.expect(";")
    }

    fn mark(&mut self, span: Span) -> Result<Mark> {
        self.charge(self.body.cleanups.open.len(), span)?;
        Ok(Mark { label: self.new_label(), open: self.body.cleanups.open.clone(), span })
    }

    pub fn label(&mut self, span: Span) -> Result<()> {
        let name = self.cursor().name()?;
        self.expect(":")?;
        let mark = self.mark(span)?;
        self.push(Stmt::Label(mark.label));
        self.body.function.may_skip_declarations = true;
        if self.body.jumps.labels.insert(name.clone(), mark).is_some() {
            return problem(span, format!("The label `{name}` is defined twice."));
        }
        self.labelled_statement()
    }

    /// More labels are left to the block, so that a long row of them does not nest.
    fn labelled_statement(&mut self) -> Result<()> {
        if self.cursor().is_any(&["}", "case", "default"]) { Ok(()) } else { self.statement() }
    }

    pub fn goto(&mut self, span: Span) -> Result<()> {
        let name = self.cursor().name()?;
        let mark = self.mark(span)?;
        self.push(Stmt::Goto(mark.label));
        let index = self.body.function.body.len() - 1;
        self.body.jumps.gotos.push((name, mark, index));
        self.expect(";")
    }

    /// Points each `goto` at its label, by way of the cleanups of the blocks that it leaves.
    pub fn resolve_gotos(&mut self) -> Result<()> {
        for (name, from, index) in std::mem::take(&mut self.body.jumps.gotos) {
            let Some(to) = self.body.jumps.labels.get(&name).cloned() else {
                return problem(from.span, format!("There is no label `{name}`."));
            };
            let kept = from.open.iter().zip(&to.open).take_while(|(a, b)| a.id == b.id).count();
            if !to.open[kept..].iter().all(Cleanup::may_be_skipped) {
                return problem(
                    from.span,
                    "This `goto` jumps past the start of an object that needs destroying.",
                );
            }
            if kept == from.open.len() {
                self.body.function.body[index] = Stmt::Goto(to.label);
            } else {
                self.push(Stmt::Label(from.label));
                self.clean_up(&from.open[kept..], from.span)?;
                self.push(Stmt::Goto(to.label));
            }
        }
        Ok(())
    }

    pub fn switch(&mut self, span: Span) -> Result<()> {
        self.block(|checker| {
            checker.open_condition()?;
            let value = checker.condition()?;
            checker.expect(")")?;
            let is_scoped = matches!(value.ty.form, Form::Enum(id) if checker[id].is_scoped);
            let value = if is_scoped {
                checker.read(value)?
            } else {
                checker.as_integer(value, "What a `switch` looks at")?
            };
            let mut steps = Vec::new();
            let kept = checker.keep(value.expr, &mut steps);
            checker.run(Expr::sequence(steps, span))?;
            checker.switch_body(&kept, value.ty, span)
        })
    }

    fn switch_body(&mut self, value: &Expr, ty: Ty, span: Span) -> Result<()> {
        self.body.function.may_skip_declarations = true;
        let [dispatch, end] = [self.new_label(), self.new_label()];
        self.push(Stmt::Goto(dispatch));
        self.body.jumps.switches.push(Switch { ty, kept: self.body.cleanups.open.len(), cases: Vec::new() });
        self.with_exits(end, None, Self::inner_statement)?;
        self.push(Stmt::Goto(end));
        self.push(Stmt::Label(dispatch));
        let mut default = end;
        for (case, to) in self.body.jumps.switches.pop().map(|switch| switch.cases).unwrap_or_default() {
            let Some(bits) = case else {
                default = to;
                continue;
            };
            let test =
                compare(Compare::Eq, value.clone(), Expr::constant(value.ty.clone(), bits, span), span);
            self.push(Stmt::Branch { test, when: true, to });
        }
        self.push(Stmt::Goto(default));
        self.push(Stmt::Label(end));
        Ok(())
    }

    pub fn case(&mut self, span: Span) -> Result<()> {
        let Some((ty, kept)) = self.body.jumps.switches.last().map(|switch| (switch.ty.clone(), switch.kept))
        else {
            return problem(span, "This label is outside any `switch`.");
        };
        let mut bits = None;
        if !self.eat("default") {
            self.expect("case")?;
            let written = self.parse(|parser| parser.conditional())?;
            let (own, value) = self.typed_constant(&written)?;
            bits = self.convert(self.constant(own, value, span).into(), &ty)?.expr.bits();
        }
        if self.is("...") {
            return unsupported(span, "a range of cases");
        }
        self.expect(":")?;
        if self.body.cleanups.open.len() > kept {
            return problem(
                span,
                "This label lies past the start of an object that needs destroying. Put braces around that case.",
            );
        }
        let label = self.new_label();
        self.push(Stmt::Label(label));
        if let Some(switch) = self.body.jumps.switches.last_mut() {
            self.work += switch.cases.len() / 64;
            if switch.cases.iter().any(|(known, _)| *known == bits) {
                return problem(span, "This `switch` has the same case twice.");
            }
            switch.cases.push((bits, label));
        }
        self.labelled_statement()
    }
}
