//! Loops.

use crate::language::check::prelude::*;
use crate::language::front::ast::{Binary, Unary};
use crate::language::front::parse::Setting;
use crate::ledger::scalar::{Arith, Compare};

impl Checker {
    /// The test stands at the bottom, so that a turn of the loop takes one jump. `tail` gives the step and the test.
    fn repeat(
        &mut self,
        tests_first: bool,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<()>,
        tail: impl FnOnce(&mut Self) -> Result<[Option<Expr>; 2]>,
    ) -> Result<()> {
        let [top, next, check, end] = [(); 4].map(|()| self.new_label());
        if tests_first {
            self.push(Stmt::Goto(check));
        }
        self.push(Stmt::Label(top));
        self.with_exits(end, Some(next), body)?;
        let [step, test] = tail(self)?;
        self.push(Stmt::Label(next));
        self.push(Stmt::Step(test.as_ref().filter(|_| !span.is_built_in()).map_or(span, |test| test.span)));
        self.eval(step.unwrap_or_else(|| Expr::nothing(span)));
        self.push(Stmt::Label(check));
        self.push(test.map_or(Stmt::Goto(top), |test| Stmt::Branch { test, when: true, to: top }));
        self.push(Stmt::Label(end));
        Ok(())
    }

    pub fn do_statement(&mut self, span: Span) -> Result<()> {
        self.repeat(false, span, Self::inner_statement, |checker| {
            checker.expect("while")?;
            checker.expect("(")?;
            let test = checker.test()?;
            checker.expect(")")?;
            checker.expect(";").map(|()| [None, Some(test)])
        })
    }

    pub fn while_statement(&mut self, span: Span) -> Result<()> {
        self.expect("(")?;
        self.tested_loop(false, span)
    }

    pub fn for_statement(&mut self, span: Span) -> Result<()> {
        self.expect("(")?;
        let mut ahead = self.cursor().clone();
        ahead.skip_to(&[";"]);
        self.block(|checker| {
            if !ahead.is(";") {
                return checker.range_for(span);
            }
            if !checker.is(";") {
                let start = checker.cursor().span();
                checker.step(start);
            }
            checker.simple_statement()?;
            checker.tested_loop(true, span)
        })
    }

    /// From the test of a `while` or a `for` on.
    fn tested_loop(&mut self, has_step: bool, span: Span) -> Result<()> {
        let rest_of_head = |checker: &mut Self| {
            if has_step {
                checker.expect(";")?;
            }
            let step = (!checker.is(")")).then(|| checker.parse(|parser| parser.expression())).transpose()?;
            checker.expect(")").map(|()| step)
        };
        if !self.declares_condition()? {
            let test = (!has_step || !self.is(";")).then(|| self.test()).transpose()?;
            let step = rest_of_head(self)?.map(|step| self.effects(&step)).transpose()?;
            return self.repeat(true, span, Self::inner_statement, |_| Ok([step, test]));
        }
        // A variable that the test declares is new in each turn.
        let turn = |checker: &mut Self| {
            checker.block(|checker| {
                let [go_on, next] = [checker.new_label(), checker.new_label()];
                let test = checker.test()?;
                checker.push(Stmt::Branch { test, when: true, to: go_on });
                checker.break_out(span)?;
                checker.push(Stmt::Label(go_on));
                let step = rest_of_head(checker)?;
                checker.continuing_at(next, Self::inner_statement)?;
                checker.push(Stmt::Label(next));
                step.map_or(Ok(()), |step| checker.effects(&step).map(|step| checker.eval(step)))
            })
        };
        self.repeat(false, span, turn, |_| Ok([None, None]))
    }

    fn range_for(&mut self, span: Span) -> Result<()> {
        let declarator = self.parse(|parser| {
            let start = parser.typed_specifiers()?;
            parser.declarator(&start, Setting::Block)
        })?;
        if !self.eat(":") {
            return self.cursor().expected("`;`");
        }
        let written = self.expression_or_list()?;
        self.expect(")")?;
        let [first, end] = self.range_ends(&written)?;
        let [cursor, end] = [first, end].map(|value| (value.ty.decayed(), Init::Copy(value.into())));
        let cursor = self.hidden_local(&cursor.0, cursor.1, span)?;
        let end = self.hidden_local(&end.0, end.1, span)?;
        let differs = self.binary(Binary::Compare(Compare::Ne), [cursor.clone().into(), end.into()], span)?;
        let test = self.truth(differs)?;
        let test = self.whole(test, true)?;
        let step = self.increment(Arith::Add, cursor.clone(), false, span)?;
        let step = self.discard(step)?;
        let step = self.whole(step, false)?;
        let turn = |checker: &mut Self| {
            checker.block(|checker| {
                let item = checker.apply_unary(Unary::Deref, cursor, span)?;
                checker.declare_local_from(&declarator, item)?;
                checker.inner_statement()
            })
        };
        self.repeat(true, span, turn, |_| Ok([Some(step), Some(test)]))
    }

    fn range_ends(&mut self, written: &ast::Expr) -> Result<[Value; 2]> {
        let span = written.span;
        let range = match self.operand(written)? {
            Operand::List(items, _) => {
                let ty = self.list_type_of(&items, span)?;
                self.convert_list(items, &ty, span)?
            }
            other => self.lone_value(other)?,
        };
        if range.ty.class().is_none()
            && !matches!(range.ty.form, Form::Array(_, Length::Fixed(_) | Length::Runtime(_)))
        {
            return problem(span, format!("{} is not a range to loop over.", self.quoted(&range.ty)));
        }
        let kind = if range.category == Category::Lvalue { Reference::Lvalue } else { Reference::Rvalue };
        let range = self.hidden_local(&range.ty.clone().reference(kind), Init::Copy(range.into()), span)?;
        if !range.ty.is_array() {
            return Ok([
                self.call_member_or_free("begin", None, range.clone(), span)?,
                self.call_member_or_free("end", None, range, span)?,
            ]);
        }
        let whole = self.pointer_to(range.clone(), span)?;
        let first = self.read(range)?;
        let past =
            self.built_in_binary(Binary::Arith(Arith::Add), whole, self.constant(Ty::INT, 1, span), span)?;
        let end = Value::prvalue(past.expr.retyped(first.expr.ty.clone()), first.ty.clone());
        Ok([first, end])
    }
}
