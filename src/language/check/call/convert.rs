//! Carries out an implicit conversion.

use super::Order;
use super::rank::{Conversion, Route};
use crate::language::check::expr::value::Overloads;
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::Cast;

impl Checker {
    /// Gives a prvalue of the type or, for a reference, the object that it is to refer to.
    pub fn convert(&mut self, operand: Operand, to: &Ty) -> Result<Value> {
        let span = operand.span();
        let value = match operand {
            Operand::Value(value) => value,
            Operand::List(items, _) => return self.convert_list(items, to, span),
            Operand::Functions(overloads) if let Some(function) = self.function_for(&overloads, to)? => {
                function
            }
            other => {
                return problem(
                    span,
                    format!("{} does not convert to {}.", self.describe_operand(&other), self.quoted(to)),
                );
            }
        };
        if value.ty.is_scalar() && value.ty.form == to.form {
            return self.read_as(value, to);
        }
        let operand = value.into();
        let conversion = self.conversion(&operand, to, true)?;
        let value = self.lone_value(operand)?;
        self.carry_out(value, conversion, to)
    }

    /// The same where `explicit` conversion functions count too.
    pub fn convert_explicitly(&mut self, operand: Operand, to: &Ty) -> Result<Value> {
        match operand {
            Operand::Value(value) if value.ty.class().is_some() && to.is_scalar() => {
                let conversion = self.user_conversion(&value, to, true)?;
                self.carry_out(value, conversion, to)
            }
            Operand::Value(value) if value.ty.form == Form::Null && to.arithmetic() == Some(Number::Bool) => {
                self.read_as(value, to)
            }
            other => self.convert(other, to),
        }
    }

    /// A value as a condition.
    pub fn truth(&mut self, value: Value) -> Result<Expr> {
        Ok(self.convert_explicitly(value.into(), &Ty::BOOL)?.expr)
    }

    fn read_as(&mut self, value: Value, to: &Ty) -> Result<Value> {
        let value = self.read(value)?;
        self.changed_scalar(value, to, Cast::Static)
    }

    fn carry_out(&mut self, value: Value, conversion: Option<Conversion>, to: &Ty) -> Result<Value> {
        let span = value.span();
        let target = to.referred();
        match conversion.map(|conversion| conversion.route) {
            None => problem(span, self.why_not_converted(&value, to)),
            Some(Route::User(None)) => problem(
                span,
                format!(
                    "The conversion from {} to {} is ambiguous.",
                    self.quoted(&value.ty),
                    self.quoted(target)
                ),
            ),
            Some(Route::User(Some(id))) => {
                let converted = if self[id].kind == FunctionKind::Constructor {
                    self.refuse_abstract(target, span)?;
                    self.built(&target.plain(), span, |checker, place| {
                        checker.construct_with(id, place, vec![value.into()], Order::Usual)
                    })?
                } else {
                    self.call_chosen(id, vec![value.into()], true, Order::Usual, span)?
                };
                self.nested(span, |checker| checker.convert(converted.into(), to))
            }
            Some(_) if to.is_reference() => self.bind_to(value, to),
            Some(_) if to.class().is_none() => self.read_as(value, to),
            Some(_) if value.is_prvalue() && value.ty.form == to.form => {
                Ok(Value { ty: to.clone(), ..value })
            }
            Some(_) => {
                self.refuse_abstract(to, span)?;
                self.built(to, span, |checker, place| checker.construct(place, vec![value.into()], false))
            }
        }
    }

    fn bind_to(&mut self, value: Value, to: &Ty) -> Result<Value> {
        let target = to.referred();
        let is_bit_field = matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { .. }));
        let object = match (self.kinship(&value, target)?, target.class()) {
            (Some(_), Some(base)) => self.as_base(value, base, true)?,
            (Some(_), None) if !is_bit_field => value,
            _ => self.read_as(value, &target.plain())?,
        };
        Ok(Value {
            ty: target.clone(),
            category: self.stand_in(to, false).category,
            ..self.materialize(object)?
        })
    }

    fn why_not_converted(&self, value: &Value, to: &Ty) -> String {
        let from = if to.is_reference() { value.ty.clone() } else { value.ty.decayed() };
        let inner = |ty: &Ty| ty.pointee().unwrap_or(ty.referred()).clone();
        let advice = match &to.form {
            _ if inner(&from).is_const()
                && !inner(to).is_const()
                && (to.is_reference() || to.pointee().is_some()) =>
            {
                " That would lose its `const`."
            }
            Form::Pointer(_) if from.pointee().is_some_and(Ty::is_void) => " C++ needs a cast for that.",
            Form::Reference(_, Reference::Lvalue) if value.category != Category::Lvalue => {
                " That reference needs a variable, and this is a temporary."
            }
            Form::Reference(_, Reference::Rvalue) if value.category == Category::Lvalue => {
                " That reference needs a temporary, or `std::move`."
            }
            _ => "",
        };
        format!("{} does not convert to {}.{advice}", self.quoted(&from), self.quoted(to))
    }

    /// The one among several functions of a name that suits a pointer or a reference.
    pub fn function_for(&mut self, overloads: &Overloads, to: &Ty) -> Result<Option<Value>> {
        let span = overloads.span;
        let target = to.referred();
        let Some(signature) = target.pointee().unwrap_or(target).signature() else {
            return tried(self.only_function(overloads));
        };
        let found = self.function_of_type(&overloads.set, overloads.explicit.as_deref(), signature, span)?;
        found.map(|id| self.function_value(id, span)).transpose()
    }

    pub fn function_of_type(
        &mut self,
        set: &[FunctionId],
        explicit: Option<&[Argument]>,
        wanted: &Signature,
        span: Span,
    ) -> Result<Option<FunctionId>> {
        let is_it = |&&id: &&FunctionId| {
            !self[id].is_template && explicit.is_none() && self[id].signature.takes_the_same_as(wanted)
        };
        if let Some(&id) = set.iter().filter(is_it).min_by_key(|&&id| self[self[id].home].is_library) {
            return Ok(Some(id));
        }
        let mut best: Option<FunctionId> = None;
        for &template in set.iter().filter(|&&id| self[id].is_template).collect::<Vec<_>>() {
            if let Some(id) =
                self.deduce_signature(template, explicit.unwrap_or_default(), Some(wanted), span)?
                && best.map_or(Ok(true), |best| self.is_narrower_function(id, best, usize::MAX))?
            {
                best = Some(id);
            }
        }
        Ok(best)
    }
}
