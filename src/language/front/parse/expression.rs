//! Operators, by how tightly they bind.

use super::path::Angles;
use super::{Closer, Parser, words};
use crate::language::front::ast::{
    Binary, Cast, Derived, Expr, ExprKind, Initializer, New, TypeName, TypeOrExpr, Unary,
};
use crate::language::front::{Result, unsupported};
use crate::ledger::Span;
use crate::ledger::scalar::Arith;

fn binary_named(symbol: &str) -> Option<(Binary, u8)> {
    Binary::ALL.iter().find(|(own, ..)| *own == symbol).map(|&(_, op, level)| (op, level))
}

fn unary_named(symbol: &str) -> Option<Unary> {
    let all = [Unary::Plus, Unary::Minus, Unary::Not, Unary::Complement, Unary::Deref, Unary::Address];
    all.into_iter().find(|op| op.symbol() == symbol)
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        let mut left = self.assignment()?;
        while self.is(",") && !self.cursor.ahead(1).is("...") {
            let span = self.cursor.span();
            self.cursor.advance();
            self.link()?;
            left = Expr {
                kind: ExprKind::Binary(Binary::Comma, Box::new(left), Box::new(self.assignment()?)),
                span,
            };
        }
        Ok(left)
    }

    pub fn assignment(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        if self.eat("throw") {
            let has_value = !self.cursor.is_any(&[";", ")", ",", ":"]);
            let value = has_value.then(|| self.nested(Self::assignment)).transpose()?;
            return Ok(Expr { kind: ExprKind::Throw(value.map(Box::new)), span });
        }
        let target = self.conditional()?;
        let op = match self.cursor.peek().text.strip_suffix('=').map(|symbol| (symbol, binary_named(symbol)))
        {
            Some(("", _)) => None,
            Some((_, Some((Binary::Arith(op), _)))) => Some(op),
            _ => return Ok(target),
        };
        let span = self.cursor.span();
        self.cursor.advance();
        let value = self.nested(Self::value)?;
        Ok(Expr { kind: ExprKind::Assign(op, Box::new(target), Box::new(value)), span })
    }

    pub fn conditional(&mut self) -> Result<Expr> {
        let test = self.binary(1)?;
        let span = self.cursor.span();
        if !self.eat("?") {
            return Ok(test);
        }
        if self.is(":") {
            return unsupported(span, "`?:` with no value in the middle");
        }
        let yes = self.until(Closer::None, Self::expression)?;
        self.expect(":")?;
        let no =
            self.nested(if self.closer == Closer::Angle { Self::conditional } else { Self::assignment })?;
        Ok(Expr { kind: ExprKind::Conditional(Box::new(test), Box::new(yes), Box::new(no)), span })
    }

    /// The operator that comes next, how tightly it binds, and how many tokens spell it.
    pub(super) fn next_binary(&self) -> Option<(Binary, u8, usize)> {
        let is_angle = |distance| self.cursor.ahead(distance).is(">");
        let closes = match self.closer {
            Closer::Angle => is_angle(0),
            Closer::Chevrons => is_angle(0) && is_angle(1) && is_angle(2),
            Closer::None => false,
        };
        let is_shift = is_angle(0) && is_angle(1) && !self.cursor.ahead(1).spaced;
        let (op, level) = binary_named(if is_shift { ">>" } else { &self.cursor.peek().text })?;
        (!closes).then_some((op, level, 1 + usize::from(is_shift)))
    }

    fn binary(&mut self, least_level: u8) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some((op, level, length)) = self.next_binary()
            && level >= least_level
            && !self.cursor.ahead(length).is("...")
        {
            let span = self.cursor.span();
            self.cursor.at += length;
            self.link()?;
            let right = self.binary(level + 1)?;
            left = Expr { kind: ExprKind::Binary(op, Box::new(left), Box::new(right)), span };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Box<Expr>> {
        self.nested(Self::unary).map(Box::new)
    }

    pub(super) fn unary(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        let is_global = self.is("::") && self.cursor.ahead(1).is_any(&["new", "delete"]) && self.eat("::");
        let kind = if let Some(op) = unary_named(&self.cursor.peek().text) {
            self.cursor.advance();
            ExprKind::Unary(op, self.operand()?)
        } else if let Some(op) = self.increment() {
            ExprKind::Increment { op, target: self.operand()?, postfix: false }
        } else if self.eat("sizeof") {
            if self.eat("...") {
                ExprKind::PackSize(self.enclosed(|parser| parser.cursor.name())?)
            } else {
                ExprKind::SizeOf(self.measured()?)
            }
        } else if self.eat("alignof") || self.eat("__alignof__") {
            ExprKind::AlignOf(self.measured()?)
        } else if self.eat("new") {
            ExprKind::New(Box::new(self.new_expression(is_global)?))
        } else if self.eat("delete") {
            let is_array = self.eat("[") && self.expect("]").is_ok();
            ExprKind::Delete { pointer: self.operand()?, is_array, is_global }
        } else if let Some(ty) = self.type_in_parentheses()? {
            if self.is("{") {
                let kind = ExprKind::Construct(Box::new(ty), Box::new(Initializer::Braces(self.value()?)));
                return self.postfix(Expr { kind, span });
            }
            ExprKind::Cast(Cast::Plain, Box::new(ty), self.operand()?)
        } else {
            let primary = self.primary()?;
            return self.postfix(primary);
        };
        Ok(Expr { kind, span })
    }

    fn increment(&mut self) -> Option<Arith> {
        if self.eat("++") { Some(Arith::Add) } else { self.eat("--").then_some(Arith::Sub) }
    }

    fn type_in_parentheses(&mut self) -> Result<Option<TypeName>> {
        if !self.is("(") {
            return Ok(None);
        }
        self.attempt(|parser| {
            parser.cursor.advance();
            if !parser.starts_type()? {
                return Ok(None);
            }
            let ty = parser.until(Closer::None, Self::type_name)?;
            let is_function = matches!(ty.derived.last(), Some(Derived::Function(_)));
            Ok((!is_function && parser.eat(")")).then_some(ty))
        })
    }

    /// The operand of `sizeof` or `alignof`.
    fn measured(&mut self) -> Result<Box<TypeOrExpr>> {
        Ok(Box::new(match self.type_in_parentheses()? {
            Some(ty) => TypeOrExpr::Type(ty),
            None => TypeOrExpr::Expr(*self.operand()?),
        }))
    }

    fn new_expression(&mut self, is_global: bool) -> Result<New> {
        let mut placement = Vec::new();
        let mut enclosed = self.type_in_parentheses()?;
        if enclosed.is_none() && self.is("(") {
            placement = self.arguments()?;
            enclosed = self.type_in_parentheses()?;
        }
        let mut ty = enclosed.map_or_else(|| self.conversion_type(), Ok)?;
        let first_length = ty.derived.len();
        while self.is("[") {
            ty.derived.insert(first_length, Derived::Array(self.array_length()?));
            self.link()?;
        }
        let count = match ty.derived.pop_if(|last| matches!(last, Derived::Array(Some(_)))) {
            Some(Derived::Array(count)) => count,
            _ => None,
        };
        let initializer = if self.is("=") { None } else { self.initializer()? };
        Ok(New { placement, ty, count, initializer, is_global })
    }

    fn postfix(&mut self, mut expr: Expr) -> Result<Expr> {
        loop {
            let mut span = expr.span;
            let kind = if self.is("(") {
                ExprKind::Call(Box::new(expr), self.arguments()?)
            } else if self.eat("[") {
                let index =
                    self.until(Closer::None, if self.is("{") { Self::value } else { Self::expression })?;
                self.expect("]")?;
                ExprKind::Index(Box::new(expr), Box::new(index))
            } else if self.eat(".") || self.eat("->") {
                let is_arrow = self.cursor.previous().is("->");
                span = self.later_line(span);
                ExprKind::Member {
                    object: Box::new(expr),
                    member: Box::new(self.path(Angles::Member)?),
                    is_arrow,
                }
            } else if let Some(op) = self.increment() {
                ExprKind::Increment { op, target: Box::new(expr), postfix: true }
            } else if self.is("<<") && self.cursor.ahead(1).is("<") {
                self.launch(expr)?
            } else {
                words::refuse_keyword(self.cursor.peek())?;
                return Ok(expr);
            };
            self.link()?;
            expr = Expr { kind, span };
        }
    }

    /// In a chain of calls over several lines, each belongs to its own line.
    fn later_line(&self, span: Span) -> Span {
        if self.cursor.previous().starts_line { self.cursor.span() } else { span }
    }

    fn launch(&mut self, kernel: Expr) -> Result<ExprKind> {
        self.cursor.at += 2;
        let configuration = self.until(Closer::Chevrons, |parser| {
            let mut values = vec![parser.value()?];
            while parser.eat(",") {
                values.push(parser.value()?);
            }
            Ok(values)
        })?;
        if !(self.eat(">") && self.eat(">") && self.eat(">")) {
            return self.cursor.expected("`>>>`");
        }
        Ok(ExprKind::Launch { kernel: Box::new(kernel), configuration, arguments: self.arguments()? })
    }
}
