//! Between places, their addresses and their values.

use crate::language::check::constant::displaced;
use crate::language::check::prelude::*;

/// Whether evaluating it twice, or later, changes nothing.
pub fn is_settled(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Constant(..)
        | Kind::Address(_)
        | Kind::GlobalAddress(_)
        | Kind::Function(_)
        | Kind::Destination => true,
        Kind::Retype(inner) => is_settled(inner),
        Kind::Offset { pointer, index, .. } => index.bits().is_some() && is_settled(pointer),
        _ => false,
    }
}

impl Checker {
    /// The object of type `ty` that a pointer points at.
    pub fn pointed(&self, pointer: Expr, ty: Ty) -> Value {
        let lowered = self.lower(&ty);
        let expr = match pointer.kind {
            Kind::Address(id)
                if self.body.function.locals.get(id).is_some_and(|local| local.ty == lowered) =>
            {
                Expr { kind: Kind::Local(id), ty: lowered, span: pointer.span }
            }
            _ if ty.qualifiers.is_volatile && lowered.arithmetic().is_some() => Expr {
                span: pointer.span,
                kind: Kind::Deref(Box::new(pointer), Packing::Volatile),
                ty: lowered,
            },
            _ => pointer.deref_as(lowered),
        };
        Value::lvalue(expr, ty)
    }

    /// What a reference refers to; anything else as it is.
    pub fn followed(&self, slot: Value) -> Value {
        match &slot.ty.form {
            Form::Reference(target, _) => self.pointed(self.load(slot.expr), (**target).clone()),
            _ => Value { is_whole: true, ..slot },
        }
    }

    /// What a scalar place holds.
    pub fn load(&self, place: Expr) -> Expr {
        let Expr { kind, ty, span } = place;
        let known = match &kind {
            Kind::Local(id) => self.body.function.locals.get(*id).and_then(|local| local.value),
            Kind::Deref(pointer, _) => match pointer.kind {
                Kind::GlobalAddress(id) if self.out.globals[id].ty == ty => self.out.globals[id].value,
                _ => None,
            },
            _ => None,
        };
        let kind = match (known, kind) {
            (Some((bits, history)), _) => Kind::Constant(bits, history),
            (_, Kind::Sequence(mut parts)) => {
                let last = parts.pop().map(|last| self.load(last));
                Kind::Sequence(parts.into_iter().chain(last).collect())
            }
            (_, Kind::Conditional(parts)) => {
                let [test, yes, no] = *parts;
                Kind::Conditional(Box::new([test, self.load(yes), self.load(no)]))
            }
            (_, kind @ (Kind::Local(_) | Kind::Deref(..))) => {
                Kind::Read(Box::new(Expr { kind, ty: ty.clone(), span }))
            }
            (_, assignment) => assignment,
        };
        Expr { kind, ty, span }
    }

    /// Reads a scalar, and lets an array or a function decay. An object of a class stays as it is.
    pub fn read(&mut self, value: Value) -> Result<Value> {
        if matches!(value.ty.form, Form::Array(..) | Form::Function(_)) {
            let ty = value.ty.decayed();
            return Ok(Value::prvalue(self.address(value)?.retyped(self.lower(&ty)), ty));
        }
        if value.is_prvalue() || !value.ty.is_scalar() {
            return Ok(value);
        }
        let is_narrow = matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { width: ..32, .. }));
        let loaded = self.load(value.expr);
        if is_narrow && value.ty.arithmetic().is_some_and(|number| number > Number::Int) {
            return Ok(Value::prvalue(loaded.retyped(Type::INT), Ty::INT));
        }
        Ok(Value::prvalue(loaded, value.ty))
    }

    pub fn address_of(&mut self, place: Expr) -> Expr {
        let Expr { kind, ty: own, span } = place;
        let ty = own.clone().pointer();
        match kind {
            Kind::Local(id) => Expr { kind: Kind::Address(id), ty, span },
            Kind::Deref(pointer, _) => pointer.retyped(ty),
            Kind::Conditional(parts) => {
                let [test, yes, no] = *parts;
                choose(test, self.address_of(yes), self.address_of(no), span)
            }
            kind => {
                let mut steps = Vec::new();
                let place = self.simple_place(Expr { kind, ty: own, span }, &mut steps);
                steps.push(self.address_of(place));
                Expr::sequence(steps, span)
            }
        }
    }

    /// A local or what a pointer points at, once `steps` have run.
    pub fn simple_place(&mut self, place: Expr, steps: &mut Vec<Expr>) -> Expr {
        let Expr { mut kind, ty, span } = place;
        match &mut kind {
            Kind::Sequence(parts) => {
                let last = parts.pop().unwrap_or_else(|| Expr::nothing(span));
                steps.append(parts);
                self.simple_place(last, steps)
            }
            Kind::Assign(target, _) | Kind::Update { place: target, .. } => {
                let kept = self.keep_place((**target).clone(), steps);
                **target = kept.clone();
                steps.push(Expr { kind, ty, span });
                kept
            }
            Kind::Conditional(_) => self.address_of(Expr { kind, ty: ty.clone(), span }).deref_as(ty),
            _ => Expr { kind, ty, span },
        }
    }

    /// The address of an object. A prvalue is first put in a temporary.
    pub fn address(&mut self, value: Value) -> Result<Expr> {
        let object = self.materialize(value)?;
        Ok(self.address_of(object.expr))
    }

    /// Evaluates a scalar once, among `steps`, and gives an expression that reads it again.
    pub fn keep(&mut self, mut value: Expr, steps: &mut Vec<Expr>) -> Expr {
        if let Kind::Sequence(parts) = &mut value.kind
            && let Some(last) = parts.pop()
        {
            steps.append(parts);
            return self.keep(last, steps);
        }
        if is_settled(&value) {
            return value;
        }
        let holder = self.temporary(value.ty.clone(), value.span);
        let holder = self.local(holder, value.span);
        steps.push(store(holder.clone(), value));
        self.load(holder)
    }

    fn keep_place(&mut self, place: Expr, steps: &mut Vec<Expr>) -> Expr {
        let mut place = self.simple_place(place, steps);
        if let Kind::Deref(pointer, _) = &mut place.kind {
            **pointer = self.keep(std::mem::replace(&mut **pointer, Expr::nothing(place.span)), steps);
        }
        place
    }

    /// Pins an object down among `steps`, so that it can be used more than once.
    pub fn pinned(&mut self, value: Value, steps: &mut Vec<Expr>) -> Result<Value> {
        let object = self.materialize(value)?;
        Ok(Value { expr: self.keep_place(object.expr, steps), ..object })
    }

    /// Gives a prvalue a place, in a temporary that ends with the whole expression.
    pub fn materialize(&mut self, value: Value) -> Result<Value> {
        let span = value.span();
        if !value.is_prvalue() {
            return Ok(value);
        }
        self.fixed_bytes(&value.ty, span)?;
        let id = self.temporary(self.lower(&value.ty), span);
        let place = Value::lvalue(self.local(id, span), value.ty.clone());
        let mut steps = vec![self.build_at(&place, value)];
        steps.extend(self.begin_temporary(id, &place)?);
        Ok(place.moved().after(steps))
    }

    /// The code that makes a prvalue the first value of `place`, which may be evaluated more than once.
    pub fn build_at(&mut self, place: &Value, value: Value) -> Expr {
        if value.ty.is_scalar() {
            return store(place.expr.clone(), value.expr);
        }
        let address = self.address_of(place.expr.clone());
        let mut code = value.expr;
        code.walk(&mut |expr| {
            self.work += usize::from(matches!(expr.kind, Kind::Sequence(_) | Kind::Call(..)));
            if matches!(expr.kind, Kind::Destination) {
                *expr = Expr { span: expr.span, ..address.clone() }.retyped(expr.ty.clone());
            }
        });
        code
    }

    /// A class or array prvalue. `build` gives the code that fills its place.
    pub fn built(
        &mut self,
        ty: &Ty,
        span: Span,
        build: impl FnOnce(&mut Self, Value) -> Result<Expr>,
    ) -> Result<Value> {
        let destination = Expr { kind: Kind::Destination, ty: self.lower(ty).pointer(), span };
        let code = build(self, self.pointed(destination, ty.plain()))?;
        Ok(Value::prvalue(Expr { span, ..code }, ty.clone()))
    }

    /// The code of an expression whose value nothing uses.
    pub fn discard(&mut self, value: Value) -> Result<Expr> {
        let is_object = !value.ty.is_scalar() && !value.ty.is_void();
        Ok(if is_object { self.materialize(value)? } else { value }.expr)
    }

    /// The part of an object that has type `ty` and lies `offset` bytes into it.
    pub fn part_at(&mut self, object: Value, offset: u64, ty: Ty, packing: Packing) -> Result<Value> {
        let object = self.materialize(object)?;
        let is_unaligned = matches!(object.expr.kind, Kind::Deref(_, Packing::Unaligned));
        let pointer = displaced(self.address_of(object.expr), offset as i64, self.lower(&ty).pointer());
        let mut part = self.pointed(pointer, ty);
        if let Kind::Deref(_, own) = &mut part.expr.kind {
            *own = match packing {
                Packing::Aligned if is_unaligned => Packing::Unaligned,
                Packing::Aligned => *own,
                _ => packing,
            };
        }
        Ok(Value { category: object.category, ..part })
    }
}
