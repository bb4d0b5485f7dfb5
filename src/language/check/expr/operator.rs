//! Operators: whether a function of the program's or the built-in one is meant.

use crate::language::check::call::{Call, Choice, Order, takes_beside};
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::{Binary, Unary};
use crate::ledger::scalar::Arith;

/// A result, or the operands back if no function takes them.
type Overloaded = std::result::Result<Value, Vec<Operand>>;

impl Checker {
    pub fn overloaded(&mut self, symbol: &str, operands: Vec<Operand>, span: Span) -> Result<Overloaded> {
        let types = || operands.iter().filter_map(Operand::value).map(|value| &value.ty);
        let has_class = types().any(|ty| ty.class().is_some());
        let is_member_only = ["=", "[]", "()", "->"].contains(&symbol);
        if !has_class && (is_member_only || !types().any(Ty::is_enum)) {
            return Ok(Err(operands));
        }
        let name: Name = format!("operator{symbol}").into();
        let mut set = Vec::new();
        if !is_member_only {
            set = self.free_functions(&name, span)?;
            self.add_associated(&mut set, &name, &operands)?;
        }
        let class = operands[0].value().and_then(|value| value.ty.class());
        let members = class.map(|class| self.member(class, &name, span)).transpose()?.flatten();
        let found_in = members.as_ref().and_then(|entry| self[entry.scope].class());
        set.extend(members.iter().flat_map(|entry| entry.symbol.functions()));
        let call = Call {
            has_object: true,
            found_in,
            allows_user_conversions: has_class,
            ..Call::new(&set, &operands, span)
        };
        match self.choose_overload(&call)? {
            Choice::None => Ok(Err(operands)),
            Choice::One(id) if self.prefers_built_in(symbol, id, &call)? => Ok(Err(operands)),
            choice => {
                let id = self.chosen(choice, &name, &call)?;
                let order = if ["<<", ">>", "[]", ",", "&&", "||"].contains(&symbol) {
                    Order::Written
                } else {
                    Order::Usual
                };
                let is_assignment = symbol.ends_with('=') && !["==", "!=", "<=", ">="].contains(&symbol);
                self.call_chosen(
                    id,
                    operands,
                    true,
                    if is_assignment || symbol != "()" && order == Order::Usual {
                        Order::ObjectLast
                    } else {
                        order
                    },
                    span,
                )
                .map(Ok)
            }
        }
    }

    /// The operands of a built-in operator. An object counts as the number or pointer that it converts to.
    pub fn built_in_operands(
        &mut self,
        symbol: &str,
        operands: Vec<Operand>,
        span: Span,
    ) -> Result<[Value; 2]> {
        let names: Vec<_> = operands.iter().map(|operand| self.describe_operand(operand)).collect();
        let failure =
            || Problem::new(span, format!("There is no `operator{symbol}` for {}.", names.join(" and ")));
        let [a, b] = <[Operand; 2]>::try_from(operands).map_err(|_| failure())?;
        let [a, b] = [self.lone_value(a)?, self.lone_value(b)?];
        let filters = [&b, &a].map(|other| takes_beside(symbol, other));
        let values = [self.as_operand(a, &filters[0])?, self.as_operand(b, &filters[1])?];
        if values.iter().any(|value| value.ty.class().is_some()) { Err(failure()) } else { Ok(values) }
    }

    pub fn unary(&mut self, op: Unary, written: &ast::Expr, span: Span) -> Result<Operand> {
        if let (Unary::Address, ExprKind::Name(path)) = (op, &written.kind)
            && path.is_qualified()
            && matches!(self.symbol(path)?, Symbol::Field(..))
        {
            return unsupported(span, "pointers to members");
        }
        match self.operand(written)? {
            Operand::Functions(overloads) if op == Unary::Address => {
                let is_named_fully = overloads.explicit.is_some() && overloads.set.len() == 1;
                match tried(self.only_function(&overloads))?.filter(|_| is_named_fully) {
                    Some(function) => self.pointer_to(function, span).map(Operand::Value),
                    None => Ok(Operand::Functions(overloads)),
                }
            }
            operand => {
                let value = self.lone_value(operand)?;
                self.apply_unary(op, value, span).map(Operand::Value)
            }
        }
    }

    pub fn apply_unary(&mut self, op: Unary, value: Value, span: Span) -> Result<Value> {
        let value = match self.overloaded(op.symbol(), vec![value.into()], span)? {
            Ok(result) => return Ok(result),
            Err(mut operands) => self.lone_value(operands.remove(0))?,
        };
        match op {
            Unary::Address => self.pointer_to(value, span),
            Unary::Deref => self.deref(value, span),
            Unary::Not => {
                let [no, yes] = [0, 1].map(|bits| Expr::constant(Type::BOOL, bits, span));
                Ok(Value::prvalue(choose(self.truth(value)?, no, yes, span), Ty::BOOL))
            }
            _ => self.sign_or_complement(op, value, span),
        }
    }

    pub fn pointer_to(&mut self, value: Value, span: Span) -> Result<Value> {
        if value.category != Category::Lvalue
            || matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { .. }))
        {
            return problem(span, "Only a variable, a member or an element has an address.");
        }
        Ok(Value::prvalue(self.address_of(value.expr), value.ty.pointer()))
    }

    pub fn binary(&mut self, op: Binary, operands: [Operand; 2], span: Span) -> Result<Value> {
        let mut operands = match self.overloaded(op.symbol(), operands.into(), span)? {
            Ok(result) => return Ok(result),
            Err(operands) => operands,
        };
        if matches!(op, Binary::Arith(_) | Binary::Compare(_)) {
            let [a, b] = self.built_in_operands(op.symbol(), operands, span)?;
            return self.built_in_binary(op, a, b, span);
        }
        let a = self.lone_value(operands.remove(0))?;
        let b = self.lone_value(operands.remove(0))?;
        if op == Binary::Comma {
            let first = self.discard(a)?;
            return Ok(if first.bits().is_some() { b } else { b.after(vec![first]) });
        }
        let settled = Expr::constant(Type::BOOL, (op == Binary::Or).into(), span);
        let [a, b] = [self.truth(a)?, self.truth(b)?];
        Ok(Value::prvalue(
            if op == Binary::Or { choose(a, settled, b, span) } else { choose(a, b, settled, span) },
            Ty::BOOL,
        ))
    }

    pub fn assignment(
        &mut self,
        op: Option<Arith>,
        target: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Result<Value> {
        let symbol = format!("{}=", op.map_or("", |op| Binary::Arith(op).symbol()));
        let operands = vec![self.expr(target)?.into(), self.operand(value)?];
        let mut operands = match self.overloaded(&symbol, operands, span)? {
            Ok(result) => return Ok(result),
            Err(operands) => operands,
        };
        let place = self.lone_value(operands.remove(0))?;
        let operand = operands.remove(0);
        if place.ty.class().is_some() {
            let what = if place.ty.is_const() { ", which is `const`," } else { "" };
            let [to, from] = [self.quoted(&place.ty.plain()), self.describe_operand(&operand)];
            return problem(span, format!("There is no `operator{symbol}` for {to}{what} and {from}."));
        }
        if let Some(op) = op {
            let operand = self.lone_value(operand)?;
            let operand = self.as_operand(operand, takes_beside(Binary::Arith(op).symbol(), &place))?;
            return self.update(op, place, operand, false, span);
        }
        let assignment = self.assign(place, operand)?;
        if let Kind::Assign(_, value) = &assignment.expr.kind {
            self.describe_result(value, |site| site.result_label = target.label());
        }
        Ok(assignment)
    }

    pub fn increment(&mut self, op: Arith, target: Value, postfix: bool, span: Span) -> Result<Value> {
        let symbol = Binary::Arith(op).symbol().repeat(2);
        let mut operands = vec![target.into()];
        operands.extend(postfix.then(|| self.constant(Ty::INT, 0, span).into()));
        let target = match self.overloaded(&symbol, operands, span)? {
            Ok(result) => return Ok(result),
            Err(mut operands) => self.lone_value(operands.remove(0))?,
        };
        let is_barred_bool = target.ty.arithmetic() == Some(Number::Bool) && !self.is_in_c_file(span);
        if target.ty.class().is_some() || target.ty.is_enum() || is_barred_bool {
            return problem(span, format!("There is no `operator{symbol}` for {}.", self.quoted(&target.ty)));
        }
        if target.is_prvalue() && target.ty.pointee().is_some() {
            let advice = "A vector's or a string's iterator is a plain pointer here, so use `std::next` or `std::prev`";
            return problem(
                span,
                format!("`{symbol}` needs a variable, and this is a temporary pointer. {advice}."),
            );
        }
        self.update(op, target, self.constant(Ty::INT, 1, span), postfix, span)
    }

    /// `(items + ...)` and its kin.
    pub fn fold(
        &mut self,
        op: Binary,
        left: Option<&ast::Expr>,
        right: Option<&ast::Expr>,
        span: Span,
    ) -> Result<Value> {
        let expand = |checker: &mut Self, pattern: &ast::Expr| {
            checker.expand_if(true, span, |checker| checker.expr(pattern))
        };
        let from_left = left.map(|left| expand(self, left));
        let (mut items, is_left_fold) = match (from_left, right) {
            (Some(Ok(items)), _) => (items, false),
            (Some(Err(error)), None) => return Err(error),
            (_, right) => (right.map_or(Ok(Vec::new()), |right| expand(self, right))?, true),
        };
        if let Some(start) = if is_left_fold { left } else { right } {
            items.insert(if is_left_fold { 0 } else { items.len() }, self.expr(start)?);
        }
        if is_left_fold {
            items.reverse();
        }
        let Some(mut total) = items.pop() else {
            return match op {
                Binary::And | Binary::Or => Ok(self.constant(Ty::BOOL, (op == Binary::And).into(), span)),
                Binary::Comma => Ok(Value::void(Expr::nothing(span))),
                _ => problem(span, "This fold has an empty pack and no starting value."),
            };
        };
        while let Some(item) = items.pop() {
            let operands = if is_left_fold { [total, item] } else { [item, total] };
            total = self.binary(op, operands.map(Operand::Value), span)?;
        }
        Ok(total)
    }
}
