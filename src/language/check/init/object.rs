//! Whole objects: constructing, copying and destroying them.

use crate::language::check::call::{Call, Order, Route};
use crate::language::check::prelude::*;
use crate::ledger::scalar::Scalar;

/// Arrays whose elements each need code of their own are unrolled up to this length.
pub const UNROLLED: u64 = 1024;

impl Checker {
    /// The members of a class, or the elements of a short array.
    pub fn parts_of(&mut self, ty: &Ty, span: Span) -> Result<Vec<Arc<Field>>> {
        self.require_complete(ty, span)?;
        let parts = match &ty.form {
            Form::Class(class) => self[*class].fields.clone(),
            Form::Array(element, Length::Fixed(length @ ..=UNROLLED)) => {
                (0..*length).map(|index| self.element_part(element, index, span)).collect::<Result<_>>()?
            }
            Form::Array(..) => {
                return unsupported(
                    span,
                    &format!("arrays of more than {UNROLLED} objects that need copying one by one"),
                );
            }
            _ => return problem(span, format!("{} has no parts.", self.quoted(ty))),
        };
        self.charge(1 + parts.len(), span)?;
        Ok(parts)
    }

    pub fn element_part(&mut self, ty: &Ty, index: u64, span: Span) -> Result<Arc<Field>> {
        let offset = index.saturating_mul(self.fixed_bytes(ty, span)?);
        Ok(Arc::new(Field::unnamed(ty.clone(), offset)))
    }

    /// Whether an object with no initialiser needs any code.
    pub fn needs_construction(&mut self, ty: &Ty, span: Span) -> Result<bool> {
        let Some(class) = ty.innermost().class() else { return Ok(false) };
        self.require_complete(ty, span)?;
        let id = self.constructor_for(class, &[], true, span)?;
        self.check_usable(id, span)?;
        Ok(!self[class].trivial.construction || self[id].is_user_provided)
    }

    pub fn needs_destruction(&self, ty: &Ty) -> bool {
        let is_complete = |class: &ClassId| matches!(self[*class].progress, Progress::Complete);
        ty.innermost().class().filter(is_complete).is_some_and(|class| !self[class].trivial.destruction)
    }

    pub fn default_initialize(&mut self, place: Value) -> Result<Expr> {
        let span = place.span();
        match place.ty.form {
            _ if !self.needs_construction(&place.ty, span)? => Ok(Expr::nothing(span)),
            Form::Array(..) => self.for_all_elements("__construct_all", place),
            _ => self.construct(place, Vec::new(), true),
        }
    }

    /// `T()`: what no constructor of the program's sets is zero.
    pub fn value_initialize(&mut self, place: Value) -> Result<Expr> {
        let span = place.span();
        let constructor = place
            .ty
            .innermost()
            .class()
            .map(|class| self.constructor_for(class, &[], true, span))
            .transpose()?;
        if constructor.is_some_and(|id| self[id].is_user_provided) {
            return self.default_initialize(place);
        }
        Ok(Expr::sequence(vec![self.zero(place.clone())?, self.default_initialize(place)?], span))
    }

    pub fn constructor_for(
        &mut self,
        class: ClassId,
        operands: &[Operand],
        with_explicit: bool,
        span: Span,
    ) -> Result<FunctionId> {
        let set = self.constructors(class, with_explicit);
        let call = Call::new(&set, operands, span);
        let choice = self.choose_overload(&call)?;
        self.chosen(choice, &self.spell(&class.ty()).into(), &call)
    }

    pub fn construct(
        &mut self,
        place: Value,
        mut operands: Vec<Operand>,
        with_explicit: bool,
    ) -> Result<Expr> {
        let span = place.span();
        if matches!(&operands[..], [Operand::Value(only)] if only.is_prvalue() && only.ty.form == place.ty.form)
        {
            let value = self.lone_value(operands.remove(0))?;
            return Ok(self.build_at(&place, value));
        }
        let Some(class) = place.ty.class() else {
            return problem(span, format!("{} has no constructors.", self.quoted(&place.ty)));
        };
        self.require_complete(&place.ty, span)?;
        let chosen = self.constructor_for(class, &operands, with_explicit, span);
        if chosen.as_ref().ok().is_none_or(|&id| self.copies_by(id).is_some())
            && let Some(code) = self.build_by_conversion(&place, &operands)?
        {
            return Ok(code);
        }
        self.construct_with(chosen?, place, operands, Order::Usual)
    }

    /// Where no one constructor is best, or the best only copies, g++ lets the argument's own conversion function build the object.
    pub fn build_by_conversion(&mut self, place: &Value, operands: &[Operand]) -> Result<Option<Expr>> {
        let [Operand::Value(only)] = operands else { return Ok(None) };
        if only.ty.class().is_none() || self.kinship(only, &place.ty)?.is_some() {
            return Ok(None);
        }
        let route = self.user_conversion(only, &place.ty, true)?.map(|conversion| conversion.route);
        match route {
            Some(Route::User(Some(id)))
                if self[id].kind == FunctionKind::Conversion && self[id].signature.result == place.ty =>
            {
                let value = self.call_chosen(id, operands.to_vec(), true, Order::Usual, place.span())?;
                Ok(Some(self.build_at(place, value)))
            }
            _ => Ok(None),
        }
    }

    pub fn construct_with(
        &mut self,
        id: FunctionId,
        place: Value,
        mut operands: Vec<Operand>,
        order: Order,
    ) -> Result<Expr> {
        let span = place.span();
        operands.insert(0, place.into());
        let call = self.call_chosen(id, operands, true, order, span)?;
        Ok(call.expr)
    }

    /// Whether it is a copy or a move that the compiler writes, and that only moves bytes.
    pub fn is_trivial_copy(&self, id: FunctionId) -> bool {
        let function = &self[id];
        let Some(class) =
            function.owner.filter(|_| !function.is_user_provided && self.copies_by(id).is_some())
        else {
            return false;
        };
        if function.kind == FunctionKind::Constructor {
            self[class].trivial.copy
        } else {
            self[class].trivial.assignment
        }
    }

    /// Such a copy, from the one argument. As with `=`, its value is the object.
    pub fn copy_object(&mut self, object: Value, mut arguments: Vec<Value>) -> Result<Value> {
        let ty = object.ty.clone();
        let is_new =
            matches!(&object.expr.kind, Kind::Deref(pointer, _) if matches!(pointer.kind, Kind::Destination));
        let copy = self.copy_bytes(object, arguments.remove(0))?;
        Ok(if is_new { Value::prvalue(copy, Ty::VOID) } else { self.pointed(copy, ty) })
    }

    /// Its value is the address that it copies to.
    pub fn copy_bytes(&mut self, to: Value, from: Value) -> Result<Expr> {
        let span = to.span();
        let whole = self.fixed_bytes(&to.ty, span)?;
        let used = to.ty.class().map_or(whole, |class| self[class].next_bit.div_ceil(8));
        // A derived class may keep members of its own in the padding at the end.
        let ty = if used < whole {
            Type::Array(Type::Scalar(Scalar::U8).into(), Length::Fixed(used))
        } else {
            self.lower(&to.ty)
        };
        let [from, to] = [self.address(from)?, self.address(to)?];
        if used == 0 {
            return Ok(Expr::sequence(vec![from, to], span));
        }
        Ok(Expr { kind: Kind::Copy(Box::new(to), Box::new(from)), ty: ty.pointer(), span })
    }

    /// `copy` gives the code for one element.
    pub fn copy_array(
        &mut self,
        to: &Value,
        from: Value,
        copy: fn(&mut Self, Value, Value) -> Result<Expr>,
    ) -> Result<Expr> {
        let span = to.span();
        let is_plain = |class: ClassId| self[class].trivial.copy && self[class].trivial.assignment;
        if to.ty.innermost().class().is_none_or(is_plain) {
            return self.copy_bytes(to.clone(), from);
        }
        let mut steps = Vec::new();
        let from = self.pinned(from, &mut steps)?;
        for part in self.parts_of(&to.ty, span)? {
            let [to, from] = [self.field_slot(to.clone(), &part)?, self.field_slot(from.clone(), &part)?];
            steps.push(copy(self, to, from)?);
        }
        Ok(Expr::sequence(steps, span))
    }

    pub fn zero(&mut self, place: Value) -> Result<Expr> {
        let span = place.span();
        if place.ty.class().is_some_and(|class| self[class].is_empty) {
            return Ok(Expr::nothing(span));
        }
        let bytes = self.size_of(&place.ty, span)?;
        Ok(Expr {
            kind: Kind::Zero(Box::new(self.address_of(place.expr)), Box::new(bytes)),
            ty: Type::Void,
            span,
        })
    }

    /// `object` may be evaluated more than once. With `is_virtual`, it may be part of an object of a derived class.
    pub fn destroy(&mut self, object: Value, is_virtual: bool) -> Result<Expr> {
        let span = object.span();
        let object = Value { ty: object.ty.plain(), category: Category::Lvalue, ..object };
        match object.ty.class().and_then(|class| self[class].destructor) {
            _ if !self.needs_destruction(&object.ty) => Ok(Expr::nothing(span)),
            Some(id) => Ok(self
                .call_chosen(
                    id,
                    vec![object.into()],
                    true,
                    if is_virtual { Order::Usual } else { Order::NotVirtual },
                    span,
                )?
                .expr),
            None => self.for_all_elements("__destroy_all", object),
        }
    }

    /// Hands an array to a function of the library, as its first element and its size.
    pub fn for_all_elements(&mut self, function: &str, array: Value) -> Result<Expr> {
        let span = array.span();
        let bytes = Value::prvalue(self.size_of(&array.ty, span)?, Ty::SIZE);
        let ty = array.ty.innermost().plain().pointer();
        let first = Value::prvalue(self.address_of(array.expr).retyped(self.lower(&ty)), ty);
        Ok(self.library_call(function, vec![first, bytes], span)?.expr)
    }
}
