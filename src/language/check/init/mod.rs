//! How an object gets its first value.

mod aggregate;
mod list;
mod narrowing;
mod object;

use super::prelude::*;
use crate::language::front::ast::Initializer;

#[derive(Clone, Debug)]
pub enum Init {
    Default,
    /// `= value`, and what an argument or a result gets.
    Copy(Operand),
    /// `(values)`.
    Direct(Vec<Operand>),
    /// `{values}` with no `=`.
    List(Vec<Operand>),
    /// From another object of its type, even if that is an array.
    Memberwise(Value),
}

impl Init {
    /// The one value in `= a`, `(a)` or `{a}`.
    pub fn only_operand(&self) -> Option<&Operand> {
        match self {
            Self::Copy(only) => Some(only),
            Self::Direct(all) | Self::List(all) if all.len() == 1 => all.first(),
            _ => None,
        }
    }
}

impl Checker {
    pub fn init_of(&mut self, initializer: Option<&Initializer>) -> Result<Init> {
        Ok(match initializer {
            None => Init::Default,
            Some(Initializer::Parentheses(values)) => Init::Direct(self.operands(values)?),
            Some(Initializer::Braces(ast::Expr { kind: ExprKind::List(items), .. })) => {
                Init::List(self.operands(items)?)
            }
            Some(Initializer::Equals(value) | Initializer::Braces(value)) => Init::Copy(self.operand(value)?),
        })
    }

    /// `place` may be evaluated more than once. For a reference, it is that reference's own storage.
    pub fn initialize(&mut self, place: Value, init: Init) -> Result<Expr> {
        self.nested(place.span(), |checker| {
            let place = Value { ty: place.ty.plain(), category: Category::Lvalue, ..place };
            if place.ty.is_scalar() || place.ty.is_reference() {
                checker.initialize_scalar(place, init)
            } else {
                checker.initialize_object(place, init)
            }
        })
    }

    fn initialize_scalar(&mut self, place: Value, init: Init) -> Result<Expr> {
        let span = place.span();
        let ty = &place.ty;
        let value = match init {
            Init::Default | Init::Direct(_) if ty.is_reference() && init.only_operand().is_none() => {
                return problem(span, format!("This {} needs something to refer to.", self.quoted(ty)));
            }
            Init::Default => return Ok(Expr::nothing(span)),
            Init::Copy(operand) => self.convert(operand, ty)?,
            Init::Memberwise(value) => self.convert(value.into(), ty)?,
            Init::List(items) => self.scalar_from_list(items, ty, true, span)?,
            Init::Direct(operands) if operands.is_empty() => self.constant(ty.clone(), 0, span),
            Init::Direct(mut operands) if operands.len() == 1 => {
                self.convert_explicitly(operands.remove(0), ty)?
            }
            Init::Direct(_) => return problem(span, format!("{} takes one value.", self.quoted(ty))),
        };
        let expr = if ty.is_reference() { self.address(value)?.retyped(self.lower(ty)) } else { value.expr };
        Ok(store(place.expr, expr))
    }

    fn initialize_object(&mut self, place: Value, init: Init) -> Result<Expr> {
        let span = place.span();
        self.require_complete(&place.ty, span)?;
        match init {
            Init::Default => self.default_initialize(place),
            Init::Direct(operands) if operands.is_empty() => self.value_initialize(place),
            Init::List(items) => self.initialize_from_list(place, items, true),
            Init::Copy(Operand::List(items, _)) => self.initialize_from_list(place, items, false),
            Init::Memberwise(value) if place.ty.is_array() => {
                self.copy_array(&place, value, |checker, to, from| {
                    checker.initialize(to, Init::Memberwise(from))
                })
            }
            _ if place.ty.is_array() => match init.only_operand() {
                Some(Operand::Value(text)) if self.is_text_for(&place.ty, text) => {
                    self.initialize_from_text(place, text.clone())
                }
                _ => problem(span, "An array's initialiser must be in braces."),
            },
            Init::Copy(operand) => {
                let value = self.convert(operand, &place.ty)?;
                Ok(self.build_at(&place, value))
            }
            Init::Memberwise(value) => self.construct(place, vec![value.into()], true),
            Init::Direct(operands) => self.construct(place, operands, true),
        }
    }
}
