//! `new` and `delete`.

use crate::language::check::LIBRARY;
use crate::language::check::call::{Call, Choice, Order};
use crate::language::check::constant::is_not_null;
use crate::language::check::prelude::*;
use crate::language::front::ast::Cast;
use crate::ledger::scalar::Arith;

/// How a `new` or a `delete` is written.
#[derive(Clone, Copy)]
struct Spelling {
    is_array: bool,
    /// With `::` before it.
    is_global: bool,
}

impl Checker {
    /// Whether the program has its own version of a global `operator new` or `operator delete`.
    pub fn replaces(&mut self, name: &str) -> bool {
        let set = self.functions_in(LIBRARY, &name.into(), u32::MAX);
        let is_usual = |id: FunctionId| match &self[id].signature.parameters[..] {
            [_] => true,
            [_, size] => *size == Ty::SIZE && name.contains("delete"),
            _ => false,
        };
        set.into_iter().any(|id| !self[self[id].home].is_library && is_usual(id))
    }

    /// The class's own functions for `keyword`, which is `new` or `delete`, or else the global ones.
    fn allocation_functions(
        &mut self,
        keyword: &str,
        ty: &Ty,
        how: Spelling,
        span: Span,
    ) -> Result<(Name, Vec<FunctionId>)> {
        let single = Name::from(format!("operator {keyword}"));
        let name = if how.is_array { format!("{single}[]").into() } else { single.clone() };
        if let Some(class) = ty.innermost().class().filter(|_| !how.is_global)
            && let Some(entry) = self.member(class, &name, span)?
        {
            return Ok((name, entry.symbol.functions()));
        }
        // A real library's version for arrays calls the one for single objects.
        let name = if self.replaces(&single) && !self.replaces(&name) { single } else { name };
        let set = self.functions_in(LIBRARY, &name, u32::MAX);
        Ok((name, set))
    }

    /// The bytes before an array that hold its length. The library's own arrays need none.
    fn count_room(&mut self, element: &Ty, how: Spelling, span: Span) -> Result<Option<Value>> {
        if !how.is_array || !self.needs_destruction(element) {
            return Ok(None);
        }
        let (name, set) = self.allocation_functions("new", element, how, span)?;
        let is_programs = self.replaces(&name) || set.iter().any(|&id| self[id].owner.is_some());
        let bytes = self.align_of(element, span)?.max(8);
        Ok(is_programs.then(|| Value::prvalue(Expr::constant(Type::SIZE, bytes, span), Ty::SIZE)))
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
        let how = Spelling { is_array: new.count.is_some(), is_global: new.is_global };
        let placement = self.operands(&new.placement)?;
        let (name, set) = self.allocation_functions("new", &element, how, span)?;
        let size = Value::prvalue(bytes.clone(), Ty::SIZE);
        let is_in_place =
            self.builds_in_place(&Call::new(&set, &[vec![size.into()], placement.clone()].concat(), span))?;
        let count_room = self.count_room(&element, how, span)?.filter(|_| !is_in_place);
        if let Some(room) = &count_room {
            bytes = self.arith(Arith::Add, bytes, room.expr.clone(), span);
            bytes = self.keep(bytes, &mut steps);
        }
        let bytes = Value::prvalue(bytes, Ty::SIZE);
        let operands = [vec![bytes.clone().into()], placement].concat();
        let mut allocation = self.call_one_of(&name, &Call::new(&set, &operands, span), Order::Usual)?;
        if let Some(room) = count_room {
            let first =
                self.changed_scalar(allocation, &element.innermost().clone().pointer(), Cast::Reinterpret)?;
            allocation = self.library_call("__after_count", vec![first, room, bytes], span)?;
        }
        let ty = element.clone().pointer();
        let allocation = self.changed_scalar(allocation, &ty, Cast::Reinterpret)?;
        if matches!(init, Init::Default) && !self.needs_construction(&whole, span)? {
            return Ok(allocation.after(steps));
        }
        let pointer = Value::prvalue(self.keep(allocation.expr, &mut steps), ty);
        let mut initialization = self.initialize(self.pointed(pointer.expr.clone(), whole), init)?;
        if new.placement.is_empty() && self.has_handlers {
            let release = self.release(pointer.clone(), how, span)?;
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

    /// Whether it calls the global `operator new` that only gives back its address. An array there has no count before it.
    fn builds_in_place(&mut self, call: &Call<'_>) -> Result<bool> {
        let Choice::One(id) = self.choose_overload(call)? else { return Ok(false) };
        let is_address = |place: &Ty| place.pointee().is_some_and(Ty::is_void);
        Ok(self[id].owner.is_none()
            && matches!(&self[id].signature.parameters[..], [_, place] if is_address(place)))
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
        let is_by_table = target.class().is_some_and(|class| self.releases_by_table(class));
        if is_by_table && !is_array && !is_global && self.body.function.side == Side::Host {
            return self.delete_by_table(pointer, target, span);
        }
        let how = Spelling { is_array, is_global };
        if self.needs_destruction(&target) {
            pointer.expr = self.keep(pointer.expr, &mut steps);
            let destruction = if is_array {
                let first = Value::prvalue(pointer.expr.clone(), target.innermost().clone().pointer());
                let is_counted = self.count_room(&target, how, span)?.is_some();
                let measure = if is_counted { "__counted_bytes" } else { "__allocated_bytes" };
                let bytes = self.library_call(measure, vec![first.clone()], span)?;
                self.library_call("__destroy_all", vec![first, bytes], span)?.expr
            } else {
                self.destroy(self.pointed(pointer.expr.clone(), target), true)?
            };
            steps.push(choose(is_not_null(pointer.expr.clone()), destruction, Expr::nothing(span), span));
        }
        Ok(Value::void(self.release(pointer, how, span)?).after(steps))
    }

    fn delete_by_table(&mut self, pointer: Value, target: Ty, span: Span) -> Result<Value> {
        let mut before = Vec::new();
        let object = self.keep(pointer.expr, &mut before);
        let mut steps = Vec::new();
        let releaser = self.keep(self.releaser(object.clone(), span), &mut steps);
        steps.push(self.destroy(self.pointed(object.clone(), target), true)?);
        let arguments = [releaser, object.clone()].map(|own| Value::prvalue(own, Ty::VOID.pointer()));
        steps.push(self.library_call("__release_by", arguments.into(), span)?.expr);
        let deletion = choose(is_not_null(object), Expr::sequence(steps, span), Expr::nothing(span), span);
        Ok(Value::void(deletion).after(before))
    }

    fn release(&mut self, pointer: Value, how: Spelling, span: Span) -> Result<Expr> {
        let target = pointer.ty.pointee().unwrap_or(&Ty::VOID).clone();
        let mut pointer = Value::prvalue(pointer.expr, Ty::VOID.pointer());
        if let Some(room) = self.count_room(&target, how, span)? {
            pointer = self.library_call("__before_count", vec![pointer, room], span)?;
        }
        let (name, set) = self.allocation_functions("delete", &target, how, span)?;
        let is_librarys = !self.replaces(&name) && set.iter().all(|&id| self[id].owner.is_none());
        // That is all that a real library's version does, so it suits a program's own `operator new` too.
        if is_librarys && self.replaces("operator new") {
            return Ok(self.library_call("free", vec![pointer], span)?.expr);
        }
        let mut operands = vec![pointer.into()];
        if matches!(self.choose_overload(&Call::new(&set, &operands, span))?, Choice::None) {
            operands.push(Value::prvalue(self.size_of(&target, span)?, Ty::SIZE).into());
        }
        Ok(self.call_one_of(&name, &Call::new(&set, &operands, span), Order::Usual)?.expr)
    }
}
