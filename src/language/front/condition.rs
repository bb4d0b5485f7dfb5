//! The value of an `#if`: integer arithmetic in 64 bits.

use super::{Kind, Result, Token, literal, past_limit, problem};
use crate::language::limits;
use crate::ledger::Span;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||", "or"],
    &["&&", "and"],
    &["|"],
    &["^", "xor"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl Value {
    fn truth(holds: bool) -> Self {
        Self { bits: holds.into(), is_unsigned: false }
    }

    /// `None` for a division by zero.
    fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let is_shift = matches!(operator, "<<" | ">>");
        let is_unsigned = self.is_unsigned || other.is_unsigned && !is_shift;
        let widen = |value: Self| if is_unsigned { i128::from(value.bits as u64) } else { value.bits.into() };
        let left = widen(self);
        let right = widen(other);
        let number = |wide: i128| Self { bits: wide as i64, is_unsigned };
        Some(match operator {
            "||" | "or" => Self::truth(left != 0 || right != 0),
            "&&" | "and" => Self::truth(left != 0 && right != 0),
            "==" => Self::truth(left == right),
            "!=" => Self::truth(left != right),
            "<" => Self::truth(left < right),
            ">" => Self::truth(left > right),
            "<=" => Self::truth(left <= right),
            ">=" => Self::truth(left >= right),
            "|" => number(left | right),
            "&" => number(left & right),
            "<<" => number(left << right.clamp(0, 64)),
            ">>" => number(left >> right.clamp(0, 64)),
            "+" => number(left + right),
            "-" => number(left - right),
            "*" => number(left.wrapping_mul(right)),
            "/" => number(left.checked_div(right)?),
            "%" => number(left.checked_rem(right)?),
            _ => number(left ^ right),
        })
    }
}

/// The value of tokens whose macros are expanded. A name that is left counts as 0.
pub fn integer(tokens: &[Token], span: Span) -> Result<i64> {
    let mut reader = Reader { rest: tokens, span, depth: 0 };
    let value = reader.conditional(true)?;
    if reader.rest.is_empty() { Ok(value.bits) } else { reader.refuse() }
}

/// Each method's `counts` is false in an operand that `&&`, `||` or `?:` passes over.
struct Reader<'a> {
    rest: &'a [Token],
    span: Span,
    depth: usize,
}

impl Reader<'_> {
    fn refuse<T>(&self) -> Result<T> {
        problem(self.span, "An `#if` takes only integer arithmetic.")
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.is(text));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Value> {
        if self.depth >= limits::NESTING {
            return past_limit(
                self.span,
                format!("The code is nested past the limit of {} levels.", limits::NESTING),
            );
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, counts: bool) -> Result<Value> {
        let test = self.binary(0, counts)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let holds = test.bits != 0;
        let yes = self.nested(|reader| reader.conditional(counts && holds))?;
        if !self.eat(":") {
            return self.refuse();
        }
        let no = self.nested(|reader| reader.conditional(counts && !holds))?;
        Ok(Value {
            bits: if holds { yes.bits } else { no.bits },
            is_unsigned: yes.is_unsigned || no.is_unsigned,
        })
    }

    fn binary(&mut self, level: usize, counts: bool) -> Result<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(counts) };
        let mut left = self.binary(level + 1, counts)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let is_settled = match *operator {
                "||" | "or" => left.bits != 0,
                "&&" | "and" => left.bits == 0,
                _ => false,
            };
            let right = self.binary(level + 1, counts && !is_settled)?;
            match left.apply(operator, right) {
                Some(value) => left = value,
                None if counts => return problem(self.span, "This `#if` divides by zero."),
                None => {}
            }
        }
        Ok(left)
    }

    fn operand(&mut self, counts: bool) -> Result<Value> {
        let Some((token, rest)) = self.rest.split_first() else { return self.refuse() };
        self.rest = rest;
        if token.is_any(&["!", "not", "-", "+", "~"]) {
            let value = self.nested(|reader| reader.operand(counts))?;
            return Ok(match &*token.text {
                "-" => Value { bits: value.bits.wrapping_neg(), ..value },
                "~" => Value { bits: !value.bits, ..value },
                "+" => value,
                _ => Value::truth(value.bits == 0),
            });
        }
        if token.is("(") {
            let value = self.nested(|reader| reader.conditional(counts))?;
            return if self.eat(")") { Ok(value) } else { self.refuse() };
        }
        let (number, bits) = match token.kind {
            Kind::Word => return Ok(Value::truth(token.is("true"))),
            Kind::Number => literal::number(token)?,
            Kind::Char => literal::character(token)?,
            _ => return self.refuse(),
        };
        if number.is_float() {
            return self.refuse();
        }
        let is_unsigned =
            token.kind == Kind::Number && (token.text.contains(['u', 'U']) || (bits as i64) < 0);
        Ok(Value { bits: bits as i64, is_unsigned })
    }
}
