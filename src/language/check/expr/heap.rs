//! `new` and `delete`.

use crate::language::check::LIBRARY;
use crate::language::check::call::{Call, Choice, Order};
use crate::language::check::constant::is_not_null;
use crate::language::check::prelude::*;
use crate::language::front::ast::Cast;
use crate::ledger::scalar::Arith;

impl Checker {
    /// The class's own `operator new` or `operator delete`, or else the global ones.
    fn allocation_functions(
        &mut self,
        name: &Name,
        ty: &Ty,
        is_global: bool,
        span: Span,
    ) -> Result<Vec<FunctionId>> {
        if let Some(class) = ty.innermost().class().filter(|_| !is_global)
            && let Some(entry) = self.member(class, name, span)?
        {
            return Ok(entry.symbol.functions());
        }
        Ok(self.functions_in(LIBRARY, name, u32::MAX))
    }

    pub fn new_object(&mut self, new: &ast::New, span: Span) -> Result<Value> {
        let init = self.init_of(new.initializer.as_ref())?;
        let element = match init.only_operand().filter(|_| new.ty.is_deduced()) {
            Some(only) => self.deduce_auto(&new.ty, only)?,
            None => self.resolve(&new.ty)?,
        };
        self.refuse_abstract(&element, span)?;
        let mut steps = Vec::new();
        let mut bytes = self.size_of(&element, span)?;
        let mut whole = element.clone();
        if let Some(count) = &new.count {
            let count = self.expr(count)?;
            let count = self.as_integer(count, "An array's length")?;
            let mut count = self.convert(count.into(), &Ty::SIZE)?.expr;
            let length = if let Some(fixed) = count.bits() {
                Length::Fixed(fixed)
            } else {
                let holder = self.temporary(Type::SIZE, span);
                steps.push(store(self.local(holder, span), count));
                count = self.load(self.local(holder, span));
                Length::Runtime(holder)
            };
            whole = element.clone().array(length);
            bytes = self.arith(Arith::Mul, count, bytes, span);
        }
        if self.has_handlers && new.placement.is_empty() && self.body.function.side == Side::Host {
            bytes = self.keep(bytes, &mut steps);
            steps.push(
                self.library_call(
                    "__throw_if_too_large",
                    vec![Value::prvalue(bytes.clone(), Ty::SIZE)],
                    span,
                )?
                .expr,
            );
        }
        let name = if new.count.is_some() { "operator new[]" } else { "operator new" }.into();
        let set = self.allocation_functions(&name, &element, new.is_global, span)?;
        let operands =
            [vec![Value::prvalue(bytes, Ty::SIZE).into()], self.operands(&new.placement)?].concat();
        let allocation = self.call_one_of(&name, &Call::new(&set, &operands, span), Order::Usual)?;
        let ty = element.clone().pointer();
        let allocation = self.changed_scalar(allocation, &ty, Cast::Reinterpret)?;
        if matches!(init, Init::Default) && !self.needs_construction(&whole, span)? {
            return Ok(allocation.after(steps));
        }
        let pointer = Value::prvalue(self.keep(allocation.expr, &mut steps), ty);
        let mut initialization = self.initialize(self.pointed(pointer.expr.clone(), whole), init)?;
        if new.placement.is_empty() && self.has_handlers {
            let release = self.release(pointer.clone(), new.count.is_some(), new.is_global, span)?;
            initialization = self.undone_on_throw(initialization, release);
        }
        // On a GPU, and with `std::nothrow`, there may be no memory.
        let may_be_null = operands.get(1).map_or(self.body.function.side != Side::Host, |place| {
            place.value().is_none_or(|place| place.ty.class().is_some())
        });
        let initialization = Value::void(initialization).expr;
        steps.push(if may_be_null {
            choose(is_not_null(pointer.expr.clone()), initialization, Expr::nothing(span), span)
        } else {
            initialization
        });
        Ok(pointer.after(steps))
    }

    pub fn delete(
        &mut self,
        pointer: &ast::Expr,
        is_array: bool,
        is_global: bool,
        span: Span,
    ) -> Result<Value> {
        let pointer = self.expr(pointer)?;
        let pointer = self.without_class(pointer)?;
        let mut pointer = self.read(pointer)?;
        let Some(target) = pointer.ty.pointee().map(Ty::plain) else {
            return problem(
                span,
                format!("`delete` needs a pointer, and this is {}.", self.quoted(&pointer.ty)),
            );
        };
        let mut steps = Vec::new();
        if let Some(class) = target.innermost().class() {
            self.try_to_complete(class, span)?;
        }
        if self.needs_destruction(&target) {
            pointer.expr = self.keep(pointer.expr, &mut steps);
            let destruction = if is_array {
                let first = Value::prvalue(pointer.expr.clone(), target.innermost().clone().pointer());
                let bytes = self.library_call("__allocated_bytes", vec![first.clone()], span)?;
                self.library_call("__destroy_all", vec![first, bytes], span)?.expr
            } else {
                self.destroy(self.pointed(pointer.expr.clone(), target), true)?
            };
            steps.push(choose(is_not_null(pointer.expr.clone()), destruction, Expr::nothing(span), span));
        }
        Ok(Value::void(self.release(pointer, is_array, is_global, span)?).after(steps))
    }

    fn release(&mut self, pointer: Value, is_array: bool, is_global: bool, span: Span) -> Result<Expr> {
        let target = pointer.ty.pointee().unwrap_or(&Ty::VOID).clone();
        let name = if is_array { "operator delete[]" } else { "operator delete" }.into();
        let set = self.allocation_functions(&name, &target, is_global, span)?;
        let mut operands = vec![Value::prvalue(pointer.expr, Ty::VOID.pointer()).into()];
        if matches!(self.choose_overload(&Call::new(&set, &operands, span))?, Choice::None) {
            operands.push(Value::prvalue(self.size_of(&target, span)?, Ty::SIZE).into());
        }
        Ok(self.call_one_of(&name, &Call::new(&set, &operands, span), Order::Usual)?.expr)
    }
}
