//! Statements, read from the tokens and lowered to labels and branches.

use crate::language::check::prelude::*;
use crate::language::front::parse::Setting;

impl Checker {
    /// What `check` declares ends at the last token that it reads.
    pub fn block(&mut self, check: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let kept = self.body.cleanups.open.len();
        let scope =
            self.scoped(ScopeKind::Block, |checker| check(checker).map(|()| checker.context.scope))?;
        let end_span = self.cursor().previous().span;
        self.clean_up_to(kept, end_span)?;
        self.body.cleanups.open.truncate(kept);
        let locals = std::mem::take(&mut self[scope].locals);
        if !locals.is_empty() {
            self.push(Stmt::Close(locals, end_span));
        }
        Ok(())
    }

    pub fn braced_statements(&mut self) -> Result<()> {
        self.expect("{")?;
        while !self.eat("}") {
            self.statement()?;
        }
        Ok(())
    }

    /// The statement after an `if` or a loop's head, which is a block even without braces.
    pub fn inner_statement(&mut self) -> Result<()> {
        if self.is("{") { self.statement() } else { self.block(Self::statement) }
    }

    pub fn statement(&mut self) -> Result<()> {
        let span = self.cursor().span();
        self.nested(span, |checker| checker.statement_at(span)).map_err(|error| error.blamed_on(span))
    }

    /// Stepping stops here.
    pub fn step(&mut self, span: Span) {
        if !span.is_built_in() {
            self.push(Stmt::Step(span));
        }
    }

    fn statement_at(&mut self, span: Span) -> Result<()> {
        while self.is("[") && self.cursor().ahead(1).is("[") {
            self.cursor().skip();
        }
        let cursor = self.cursor().clone();
        let word = &*cursor.peek().text;
        match word {
            "{" => return self.block(Self::braced_statements),
            ";" => return self.expect(";"),
            "case" | "default" => return self.case(span),
            "try" => return self.try_statement(),
            "typedef" | "using" | "static_assert" | "namespace" => return self.declaration(),
            _ if cursor.is_name(0) && cursor.ahead(1).is(":") => return self.label(span),
            _ => self.step(span),
        }
        let keyword: fn(&mut Self, Span) -> Result<()> = match word {
            "if" => Self::if_statement,
            "while" => Self::while_statement,
            "do" => Self::do_statement,
            "for" => Self::for_statement,
            "switch" => Self::switch,
            "break" | "continue" => Self::leave_loop,
            "goto" => Self::goto,
            "return" => Self::return_statement,
            _ => return self.simple_statement(),
        };
        self.cursor().advance();
        keyword(self, span)
    }

    /// A declaration or an expression, with its `;`.
    pub fn simple_statement(&mut self) -> Result<()> {
        if self.eat(";") {
            return Ok(());
        }
        if self.parse(|parser| parser.starts_declaration())? {
            let names_a_type = self.cursor().is_any(&["struct", "class", "union", "enum"]);
            let before = self.body.function.body.len();
            self.declaration()?;
            if names_a_type && self.body.function.body.len() == before {
                self.body.function.body.pop_if(|last| matches!(last, Stmt::Step(_)));
            }
            return Ok(());
        }
        let written = self.parse(|parser| {
            let written = parser.expression()?;
            parser.cursor.expect(";").map(|()| written)
        })?;
        let effects = self.effects(&written)?;
        self.eval(effects);
        Ok(())
    }

    pub fn expression_or_list(&mut self) -> Result<ast::Expr> {
        let is_list = self.is("{");
        self.parse(|parser| if is_list { parser.value() } else { parser.expression() })
    }

    /// A whole expression whose value nothing uses.
    pub fn effects(&mut self, written: &ast::Expr) -> Result<Expr> {
        let value = self.expr(written)?;
        let effects = self.discard(value)?;
        self.whole(effects, false)
    }

    /// What an `if`, a loop or a `switch` looks at. It may be a variable that is declared here.
    pub fn condition(&mut self) -> Result<Value> {
        if !self.declares_condition()? {
            let written = self.parse(|parser| parser.expression())?;
            return self.expr(&written);
        }
        let (declarator, initializer) = self.parse(|parser| {
            let start = parser.typed_specifiers()?;
            Ok((parser.declarator(&start, Setting::Block)?, parser.initializer()?))
        })?;
        self.declare_local(&declarator, initializer.as_ref())?;
        let Some(path) = declarator.name else { return self.cursor().expected("a name") };
        let operand = self.name(&path)?;
        self.lone_value(operand)
    }

    pub fn declares_condition(&mut self) -> Result<bool> {
        self.parse(|parser| parser.starts_declaration())
    }

    pub fn test(&mut self) -> Result<Expr> {
        let value = self.condition()?;
        let test = self.truth(value)?;
        self.whole(test, true)
    }

    /// Opens the parentheses of an `if` or a `switch`, and reads the statement that may come first in them.
    pub fn open_condition(&mut self) -> Result<()> {
        self.expect("(")?;
        let mut ahead = self.cursor().clone();
        ahead.skip_to(&[";"]);
        if ahead.is(";") { self.simple_statement() } else { Ok(()) }
    }

    fn if_statement(&mut self, _: Span) -> Result<()> {
        let is_constexpr = self.eat("constexpr");
        self.block(|checker| {
            checker.open_condition()?;
            if is_constexpr { checker.constant_branch() } else { checker.branch() }
        })
    }

    fn constant_branch(&mut self) -> Result<()> {
        let written = self.parse(|parser| parser.expression())?;
        let holds = self.constant_test(&written)?;
        self.expect(")")?;
        let arm = |checker: &mut Self, is_taken: bool| {
            if is_taken {
                return checker.inner_statement();
            }
            checker.cursor().skip_statement();
            Ok(())
        };
        arm(self, holds)?;
        if self.eat("else") { arm(self, !holds) } else { Ok(()) }
    }

    fn branch(&mut self) -> Result<()> {
        let test = self.test()?;
        self.expect(")")?;
        let [otherwise, end] = [self.new_label(), self.new_label()];
        self.push(Stmt::Branch { test, when: false, to: otherwise });
        self.inner_statement()?;
        let has_else = self.eat("else");
        if has_else {
            self.push(Stmt::Goto(end));
        }
        self.push(Stmt::Label(otherwise));
        if has_else {
            self.inner_statement()?;
        }
        self.push(Stmt::Label(end));
        Ok(())
    }
}
