//! The code of a call, once the function is chosen.

use crate::language::check::constant::displaced;
use crate::language::check::expr::member::has_effects;
use crate::language::check::prelude::*;
use crate::language::front::ast::Cast;

/// How a call departs from the usual, in which its object comes first and then, on the host, its arguments from the right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Usual,
    /// From the left, as in braces and around `<<`.
    Written,
    /// Its object counts as the first argument.
    ObjectLast,
    /// The usual order, for a function that is named with its class.
    NotVirtual,
}

impl Checker {
    pub fn can_call_side(&self, callee: Side) -> bool {
        !matches!(
            (self.body.function.side, callee),
            (Side::Host, Side::Device) | (Side::Device | Side::Kernel, Side::Host)
        )
    }

    fn check_side(&self, id: FunctionId, span: Span) -> Result<()> {
        let name = self.function_name(id);
        match self[id].side {
            Side::Kernel => {
                problem(span, format!("`{name}` is a kernel: launch it with `<<<grid, block>>>`."))
            }
            side if self.is_unevaluated || self.can_call_side(side) => Ok(()),
            Side::Device => {
                problem(span, format!("The host cannot call the `__device__` function `{name}`."))
            }
            _ => problem(span, format!("Device code cannot call `{name}`, which lacks `__device__`.")),
        }
    }

    pub fn check_usable(&mut self, id: FunctionId, span: Span) -> Result<()> {
        if let Definition::Unusable(cause) = &self[id].definition {
            return Err(cause.clone());
        }
        let template = self[id]
            .instance_of
            .as_ref()
            .filter(|_| !self[id].is_specialized)
            .map_or(id, |&(template, _)| template);
        if matches!(self[template].definition, Definition::Deleted) || self.cannot_be_defaulted(id)? {
            return problem(span, format!("{} is deleted, so it cannot be used.", self.quoted_function(id)));
        }
        match self[id].owner.filter(|_| self[id].access != Access::Public) {
            Some(class) => self.check_access(class, self[id].access, &self.quoted_function(id), span),
            None => Ok(()),
        }
    }

    /// `operands` start with an object if the call `has_object` and the function is a member.
    pub fn call_chosen(
        &mut self,
        id: FunctionId,
        mut operands: Vec<Operand>,
        has_object: bool,
        order: Order,
        span: Span,
    ) -> Result<Value> {
        self.charge(4, span)?;
        self.check_usable(id, span)?;
        self.check_side(id, span)?;
        let result = self.result_type(id, span)?;
        if self.is_unevaluated {
            self.body.may_throw |= !self.never_throws(id)?;
        }
        let knows_class = operands.first().and_then(Operand::value).is_some_and(|object| {
            object.is_whole
                || object.is_prvalue()
                || object.ty.class().is_some_and(|class| self[class].is_final)
        });
        let mut steps = Vec::new();
        let object = match self[id].owner.filter(|_| has_object) {
            Some(class) => {
                let object = self.lone_value(operands.remove(0))?;
                self.receiver(object, class, id, &mut steps)?
            }
            None if self[id].needs_object() => {
                return problem(span, format!("`{}` needs an object.", self.function_name(id)));
            }
            None => None,
        };
        let arguments = self.arguments_with_defaults(id, operands, span)?;
        let is_virtual = self[id].slot.is_some()
            && order != Order::NotVirtual
            && !knows_class
            && !self[id].has(Flag::Final);
        let value = match object {
            Some(object) if self.is_trivial_copy(id) => self.copy_object(object, arguments)?,
            object if !is_virtual && let Some(body) = self.inlined_body(id) => {
                self.inline(id, &body, object, arguments, order, span)?
            }
            object => {
                let signature = self[id].signature.clone();
                let this = object.map(|object| self.address_of(object.expr));
                let mut arguments: Vec<_> =
                    this.into_iter().chain(self.pass_all(arguments, &signature)?).collect();
                let is_first_early = self[id].needs_object() && order != Order::ObjectLast;
                self.put_in_order(
                    &mut arguments,
                    if order == Order::Written { usize::MAX } else { is_first_early.into() },
                    &mut steps,
                );
                self.dispatch(id, arguments, is_virtual, &result, span)?
            }
        };
        Ok(value.after(steps))
    }

    /// The part of `object` that a member of `class` works on. A static one only evaluates it.
    fn receiver(
        &mut self,
        object: Value,
        class: ClassId,
        id: FunctionId,
        steps: &mut Vec<Expr>,
    ) -> Result<Option<Value>> {
        if self[id].has_this() {
            let object = self.materialize(object)?;
            return self.as_base(object, class, false).map(Some);
        }
        let mut effects = self.discard(object)?;
        if has_effects(&mut effects) {
            steps.push(effects);
        }
        Ok(None)
    }

    /// Evaluates the first `count` arguments ahead of the others, where that could matter.
    fn put_in_order(&mut self, arguments: &mut [Expr], count: usize, steps: &mut Vec<Expr>) {
        let acts: Vec<_> = arguments.iter_mut().map(has_effects).collect();
        if acts.contains(&true) {
            let early = count.min(arguments.len() - 1);
            for argument in &mut arguments[..early] {
                *argument = self.keep(std::mem::replace(argument, Expr::nothing(Span::BUILT_IN)), steps);
            }
        }
    }

    pub fn dispatch(
        &mut self,
        id: FunctionId,
        mut arguments: Vec<Expr>,
        is_virtual: bool,
        result: &Ty,
        span: Span,
    ) -> Result<Value> {
        if self.is_native(id) {
            let call = self.native(self[id].name.clone(), arguments, self.lower(result), span);
            return Ok(self.given_back(call, result));
        }
        if self[id].signature.variadic {
            let named = self[id].signature.parameters.len() + usize::from(self[id].has_this());
            let further = self.further_arguments(arguments.split_off(named), span);
            arguments.push(further);
        }
        let mut steps = Vec::new();
        let callee = match self[id].slot.filter(|_| is_virtual) {
            Some(slot) => {
                arguments[0] = self.keep(arguments[0].clone(), &mut steps);
                self.virtual_function(arguments[0].clone(), slot, span)
            }
            None => Expr { kind: Kind::Function(self.routine_of(id, span)), ty: Type::Void.pointer(), span },
        };
        Ok(self.finish_call(callee, arguments, result, span)?.after(steps))
    }

    /// What goes through `...` is passed as the address of an array, with eight bytes for each argument.
    fn further_arguments(&mut self, mut values: Vec<Expr>, span: Span) -> Expr {
        values.retain(|value| value.ty.register().is_some());
        let array = Type::Array(Type::LONG.into(), Length::Fixed(values.len() as u64));
        let array = self.temporary(array, span);
        let start = self.address_of(self.local(array, span));
        let put = |(index, value): (usize, Expr)| {
            let slot = displaced(start.clone(), 8 * index as i64, value.ty.clone().pointer());
            store(slot.deref_as(value.ty.clone()), value)
        };
        let steps = values.into_iter().enumerate().rev().map(put).chain([start.clone()]).collect();
        Expr::sequence(steps, span)
    }

    pub fn finish_call(
        &mut self,
        callee: Expr,
        mut arguments: Vec<Expr>,
        result: &Ty,
        span: Span,
    ) -> Result<Value> {
        if result.class().is_some() {
            return self.built(result, span, |checker, place| {
                arguments.push(checker.address_of(place.expr));
                Ok(Expr { kind: Kind::Call(Box::new(callee), arguments), ty: Type::Void, span })
            });
        }
        let call = Expr { kind: Kind::Call(Box::new(callee), arguments), ty: self.lower(result), span };
        Ok(self.given_back(call, result))
    }

    /// The value of a call whose result is no object of a class.
    fn given_back(&self, call: Expr, result: &Ty) -> Value {
        if !result.is_reference() {
            return Value::prvalue(call, result.clone());
        }
        Value {
            category: self.stand_in(result, false).category,
            ..self.pointed(call, result.referred().clone())
        }
    }

    pub fn arguments_with_defaults(
        &mut self,
        id: FunctionId,
        mut operands: Vec<Operand>,
        span: Span,
    ) -> Result<Vec<Value>> {
        let signature = self[id].signature.clone();
        for (default, context) in self[id].defaults.clone().into_iter().skip(operands.len()).flatten() {
            let ty = &signature.parameters[operands.len()];
            let value = self.deeper(span, |checker| {
                checker.within(context, |checker| {
                    let operand = checker.operand(&default)?;
                    if operand.value().is_some() {
                        Ok(operand)
                    } else {
                        checker.convert(operand, ty).map(Operand::Value)
                    }
                })
            });
            operands.push(value?);
        }
        self.arguments(&signature, operands, span)
    }

    pub fn arguments(
        &mut self,
        signature: &Signature,
        operands: Vec<Operand>,
        span: Span,
    ) -> Result<Vec<Value>> {
        let mut arguments = Vec::with_capacity(operands.len());
        for (index, operand) in operands.into_iter().enumerate() {
            arguments.push(match signature.parameters.get(index) {
                Some(ty) => self.convert(operand, ty)?,
                None => self.promoted_argument(operand, span)?,
            });
        }
        Ok(arguments)
    }

    /// One that goes through `...`.
    fn promoted_argument(&mut self, operand: Operand, span: Span) -> Result<Value> {
        let value = self.lone_value(operand)?;
        let value = self.read(value)?;
        let number = match value.ty.form {
            Form::Number(Number::Float) => Number::Double,
            Form::Number(number) => number.promoted(),
            Form::Enum(id) => self[id].number.promoted(),
            _ if value.ty.is_scalar() || self.is_unevaluated => return Ok(value),
            _ => {
                return problem(
                    span,
                    format!(
                        "Only numbers and pointers can be passed through `...`, and this is {}.",
                        self.quoted(&value.ty)
                    ),
                );
            }
        };
        self.changed_scalar(value, &Ty::number(number), Cast::Static)
    }

    /// A reference or an object goes as an address.
    pub fn pass_all(&mut self, arguments: Vec<Value>, signature: &Signature) -> Result<Vec<Expr>> {
        let mut passed = Vec::with_capacity(arguments.len());
        for (index, value) in arguments.into_iter().enumerate() {
            let ty = signature.parameters.get(index).unwrap_or(&value.ty).clone();
            passed.push(match value.expr.kind {
                _ if ty.is_reference() => self.address(value)?.retyped(self.lower(&ty)),
                _ if ty.is_scalar() => value.expr,
                // The callee takes the bytes, so they need no copy here.
                Kind::Copy(to, from)
                    if matches!(to.kind, Kind::Destination)
                        && ty.class().is_some_and(|class| self.is_passed_as_bytes(class)) =>
                {
                    *from
                }
                _ => self.address(value)?,
            });
        }
        Ok(passed)
    }

    /// Whether a function promises not to throw.
    pub fn never_throws(&mut self, id: FunctionId) -> Result<bool> {
        let function = self[id].clone();
        let parameters = function.declared.as_ref().map(|declared| declared.parameters()).unwrap_or_default();
        match &parameters.never_throws {
            Some(test) => self.deeper(function.span, |checker| {
                let read = |checker: &mut Self| {
                    checker
                        .with_parameters(&parameters, function.owner, |checker| checker.constant_test(test))
                };
                Ok(checker.within(function.context, read)?.1)
            }),
            None if function.kind == FunctionKind::Destructor || self.is_native(id) => Ok(true),
            None if matches!(function.definition, Definition::Defaulted) => {
                Ok(!self.defaulted(id)?.may_throw)
            }
            None => Ok(false),
        }
    }
}
