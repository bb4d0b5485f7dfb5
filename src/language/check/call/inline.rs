//! A library function that only returns an expression is checked in its caller, so that `v[i]` costs no call.

use super::Order;
use crate::language::check::expr::member::has_effects;
use crate::language::check::expr::place::is_settled;
use crate::language::check::prelude::*;

/// Deeper than this, a call is a call. That also ends recursion.
const MOST_DEPTH: usize = 12;
/// Of the steps that lead to an argument, only so many of the last are looked at again.
const MOST_OPEN_STEPS: usize = 8;

pub struct InlinedBody {
    declared: Arc<Declared>,
    /// After its `return`.
    start: Cursor,
}

/// Whether it is a constant or a plain variable, perhaps converted.
fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Read(place) => matches!(place.kind, Kind::Local(_)),
        Kind::Convert(inner) | Kind::Retype(inner) => is_simple(inner),
        _ => is_settled(expr),
    }
}

/// Puts the value that a step stores straight where its holder is read, if that changes nothing.
fn substitute(step: &Expr, result: &mut Expr) -> bool {
    let Kind::Assign(holder, value) = &step.kind else { return false };
    let Kind::Local(id) = holder.kind else { return false };
    if !(is_settled(value) || is_simple(value) && !has_effects(result)) {
        return false;
    }
    let mut mentions = 0;
    let mut reads = 0;
    result.walk(&mut |expr| match &expr.kind {
        Kind::Local(own) | Kind::Address(own) => mentions += usize::from(*own == id),
        Kind::Read(place) => reads += usize::from(matches!(place.kind, Kind::Local(own) if own == id)),
        _ => {}
    });
    if mentions > reads {
        return false;
    }
    result.walk(&mut |expr| {
        if matches!(&expr.kind, Kind::Read(place) if matches!(place.kind, Kind::Local(own) if own == id)) {
            *expr = (**value).clone().retyped(expr.ty.clone());
        }
    });
    true
}

/// Gives the place of the call to the parts of an argument that have none. What has one is not searched.
fn place_at(span: Span, code: &mut Expr) {
    if code.span.is_built_in() {
        code.span = span;
        for part in code.parts_mut() {
            place_at(span, part);
        }
    }
}

/// Makes one step of all but the last few. In `out << a << b`, each call would otherwise go over all before it.
fn close_earlier(mut steps: Vec<Expr>, span: Span) -> Vec<Expr> {
    let mut open = steps.split_off(steps.len().saturating_sub(MOST_OPEN_STEPS));
    for step in &mut open {
        place_at(span, step);
    }
    if !steps.is_empty() {
        steps.push(Expr::nothing(span));
        open.insert(0, Expr::sequence(steps, span));
    }
    open
}

impl Checker {
    pub fn inlined_body(&mut self, id: FunctionId) -> Option<InlinedBody> {
        let function = &self[id];
        let is_plain = function.kind != FunctionKind::Constructor
            && function.owner.is_none_or(|class| self[class].captured.is_none());
        if !function.span.is_built_in()
            || !is_plain
            || self.is_unevaluated
            || self.body.inlined_depth >= MOST_DEPTH
        {
            return None;
        }
        let template = function
            .instance_of
            .as_ref()
            .filter(|_| !function.is_specialized)
            .map_or(id, |&(template, _)| template);
        let Definition::Written(declared, body) = &self[template].definition else { return None };
        let start = body.moved_to(body.at + 2);
        let mut end = start.clone();
        end.skip_to(&[";"]);
        let is_one_return =
            body.is("{") && body.ahead(1).is("return") && end.at > start.at && end.at + 1 == body.closer();
        is_one_return.then(|| InlinedBody { declared: declared.clone(), start })
    }

    pub fn inline(
        &mut self,
        id: FunctionId,
        body: &InlinedBody,
        object: Option<Value>,
        arguments: Vec<Value>,
        order: Order,
        span: Span,
    ) -> Result<Value> {
        let has_object = object.is_some();
        let signature = self[id].signature.clone();
        let mut inputs = Vec::new();
        let this = object.map(|object| {
            let ty = object.ty.qualified(signature.qualifiers).pointer();
            (Value::prvalue(self.address_of(object.expr), ty), false)
        });
        for (value, is_reference) in this
            .into_iter()
            .chain(arguments.into_iter().zip(signature.parameters.iter().map(Ty::is_reference)))
        {
            let mut steps = Vec::new();
            let value = if has_object && inputs.is_empty() {
                Value { expr: self.keep(value.expr, &mut steps), ..value }
            } else {
                let object = if is_reference { value } else { self.materialize(value)? };
                Value { category: Category::Lvalue, ..self.pinned(object, &mut steps)? }
            };
            inputs.push((value, close_earlier(steps, span)));
        }
        let (mut values, mut steps): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        if order != Order::Written && self.body.function.side == Side::Host {
            steps[usize::from(has_object && order != Order::ObjectLast)..].reverse();
        }
        let context = self.body_context(id, &body.declared);
        let first_local = self.body.function.locals.len();
        self.body.inlined_depth += 1;
        let result = self.within(context, |checker| {
            checker.scoped(ScopeKind::Function(id), |checker| {
                let this = has_object.then(|| values.remove(0));
                checker.bind_parameters(this, &body.declared, values)?;
                let written = checker.reading(body.start.clone(), Self::expression_or_list)?;
                let operand = checker.operand(&written)?;
                if signature.result.is_void() {
                    checker.lone_value(operand)
                } else {
                    checker.convert(operand, &signature.result)
                }
            })
        });
        self.body.inlined_depth -= 1;
        let mut result = result.map_err(|error| error.blamed_on(span))?;
        result = self.end_temporaries_from(first_local, result)?;
        result.expr.walk(&mut |expr| expr.span = expr.span.written().unwrap_or(span));
        for step in steps.into_iter().flatten().rev() {
            let is_holder = matches!(&step.kind, Kind::Assign(place, _) if matches!(place.kind, Kind::Local(own) if self.is_holder(own)));
            if !is_holder || !substitute(&step, &mut result.expr) {
                result = result.after(vec![step]);
            }
        }
        Ok(Value { is_null_literal: false, ..result })
    }
}
