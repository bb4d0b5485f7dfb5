//! The operands of operators: literals, names, casts by keyword, and what stands in parentheses.

use std::sync::Arc;

use super::path::Angles;
use super::{Closer, Meaning, Parser, words};
use crate::language::front::ast::{Base, Cast, Expr, ExprKind, TypeName};
use crate::language::front::{Kind, Number, Result, literal, unsupported};

fn cast_named(word: &str) -> Option<Cast> {
    Some(match word {
        "static_cast" => Cast::Static,
        "const_cast" => Cast::Const,
        "reinterpret_cast" => Cast::Reinterpret,
        "dynamic_cast" => Cast::Dynamic,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let token = self.cursor.peek().clone();
        let span = token.span;
        let kind = if matches!(token.kind, Kind::Number | Kind::Char) {
            self.cursor.advance();
            let read = if token.kind == Kind::Number { literal::number } else { literal::character };
            let (number, bits) = read(&token)?;
            ExprKind::Number(number, bits)
        } else if token.kind == Kind::Text {
            self.text()?
        } else if self.eat("true") || self.eat("false") {
            ExprKind::Number(Number::Bool, token.is("true").into())
        } else if self.eat("nullptr") {
            ExprKind::Null
        } else if self.eat("this") {
            ExprKind::This
        } else if self.eat("noexcept") {
            ExprKind::Noexcept(Box::new(self.enclosed(Self::expression)?))
        } else if self.is("(") {
            return self.enclosed(Self::group);
        } else if self.is("[") {
            ExprKind::Lambda(Arc::new(self.lambda()?))
        } else if let Some(cast) = cast_named(&token.text) {
            self.cursor.advance();
            self.expect("<")?;
            let ty = self.until(Closer::Angle, Self::type_name)?;
            self.expect(">")?;
            ExprKind::Cast(cast, Box::new(ty), Box::new(self.enclosed(Self::expression)?))
        } else if words::is_trait(&token.text) {
            self.cursor.advance();
            self.expect("(")?;
            ExprKind::Trait(token.text, self.arguments_until(")")?)
        } else if self.starts_path() {
            let path = self.path(Angles::ByMeaning)?;
            let meaning = self.meaning(&path)?;
            if self.cursor.is_any(&["(", "{"]) && matches!(meaning, Meaning::Type | Meaning::TypeTemplate) {
                self.construction(TypeName::plain(Base::Named(Arc::new(path)), span))?
            } else {
                ExprKind::Name(Box::new(path))
            }
        } else {
            let ty = self.simple_type()?;
            self.construction(ty)?
        };
        Ok(Expr { kind, span })
    }

    fn text(&mut self) -> Result<ExprKind> {
        let mut bytes = Vec::new();
        while self.cursor.peek().kind == Kind::Text {
            bytes.extend(literal::bytes(self.cursor.peek())?);
            self.cursor.advance();
        }
        if self.cursor.is_name(0) && !self.cursor.peek().spaced {
            return unsupported(self.cursor.span(), "user-defined literals");
        }
        Ok(ExprKind::Text(bytes))
    }

    fn construction(&mut self, ty: TypeName) -> Result<ExprKind> {
        let initializer = if self.is("=") { None } else { self.initializer()? };
        match initializer {
            Some(initializer) => Ok(ExprKind::Construct(Box::new(ty), Box::new(initializer))),
            None => self.cursor.expected("`(` after this type"),
        }
    }

    /// What stands in parentheses: an expression, or a fold.
    fn group(&mut self) -> Result<Expr> {
        let span = self.cursor.span();
        if self.is("{") {
            return unsupported(span, "statements inside an expression");
        }
        let left = if self.is("...") { None } else { Some(self.expression()?) };
        let mut op = self.next_binary();
        match (left, op) {
            (Some(inner), None) if matches!(inner.kind, ExprKind::Name(_) | ExprKind::Member { .. }) => {
                Ok(Expr { span: inner.span, kind: ExprKind::Group(Box::new(inner)) })
            }
            (Some(inner), None) => Ok(inner),
            (left, _) => {
                self.cursor.at += op.map_or(0, |(.., length)| length);
                self.expect("...")?;
                let mut right = None;
                if let Some((.., length)) = self.next_binary() {
                    op = self.next_binary();
                    self.cursor.at += length;
                    right = Some(Box::new(self.unary()?));
                }
                let Some((op, ..)) = op else { return self.cursor.expected("an operator") };
                Ok(Expr { kind: ExprKind::Fold { op, left: left.map(Box::new), right }, span })
            }
        }
    }
}
