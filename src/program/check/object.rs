//! Whole objects: copying, constructing and releasing them, and `new`.
//!
//! A container is valid when zeroed. Each function zeroes its own on entry and releases them on return,
//! so that everything between is plain assignment.

use super::{Checker, LIBRARY, Symbol, number, store};
use crate::program::front::ast::{self, ExprKind, Initializer};
use crate::program::front::{Result, problem, unsupported};
use crate::program::scalar::{Arith, Scalar};
use crate::program::tree::{Expr, Kind};
use crate::program::types::{Length, Member, Packing, Type};

/// Arrays whose elements each need code of their own are unrolled up to this length.
const UNROLLED: u64 = 1024;

impl Checker {
    /// The members of a struct, or the elements of a short array.
    pub(super) fn parts(&mut self, ty: &Type, line: u32) -> Result<Vec<Member>> {
        self.count_expression(line)?;
        match ty {
            Type::Struct(index) => Ok(self.out.types.0[*index].members.clone()),
            Type::Array(element, Length::Fixed(length @ ..=UNROLLED)) => {
                (0..*length).map(|index| self.element(element, index, line)).collect()
            }
            _ => unsupported(line, &format!("arrays of more than {UNROLLED} objects that need constructing")),
        }
    }

    pub(super) fn element(&self, ty: &Type, index: u64, line: u32) -> Result<Member> {
        let offset = index.saturating_mul(self.fixed_bytes(ty, line)?);
        Ok(Member { name: "".into(), ty: ty.clone(), offset, packing: Packing::Aligned })
    }

    /// Pins a place down among `steps`, so that it can be used more than once.
    pub(super) fn keep_place(&mut self, place: Expr, steps: &mut Vec<Expr>) -> Expr {
        let (ty, address) = (place.ty.clone(), self.address(place));
        self.keep(address, steps).deref_as(ty)
    }

    /// `value` already has the place's type.
    pub(super) fn assign(&mut self, place: Expr, value: Expr) -> Result<Expr> {
        let (ty, line) = (place.ty.clone(), place.line);
        if ty.register().is_some() {
            let value = self.value(value);
            return Ok(store(place, value));
        }
        self.fixed_bytes(&ty, line)?;
        if !self.out.types.owns_storage(&ty) {
            let kind = Kind::Copy(Box::new(self.address(place)), Box::new(self.address(value)));
            return Ok(Expr { kind, ty: ty.clone().pointer(), line }.deref_as(ty));
        }
        if self.is_container(&ty) {
            return self.library_call("__assign", vec![place, value], line);
        }
        let mut steps = Vec::new();
        let (from, to) = (self.keep_place(value, &mut steps), self.keep_place(place, &mut steps));
        for part in self.parts(&ty, line)? {
            let (to, from) = (self.field(to.clone(), &part), self.field(from.clone(), &part));
            steps.push(self.assign(to, from)?);
        }
        steps.push(self.address(to));
        Ok(Expr::sequence(steps, line).deref_as(ty))
    }

    fn is_container(&self, ty: &Type) -> bool {
        self.out.types.layout(ty).is_some_and(crate::program::types::Layout::is_container)
    }

    /// Frees the storage of the containers in a place, which is evaluated more than once.
    pub(super) fn release(&mut self, place: Expr) -> Result<Expr> {
        let (mut steps, line) = (Vec::new(), place.line);
        if self.is_container(&place.ty) {
            steps.push(self.library_call("__release", vec![place], line)?);
        } else if self.out.types.owns_storage(&place.ty) {
            for part in self.parts(&place.ty, line)? {
                let part = self.field(place.clone(), &part);
                steps.push(self.release(part)?);
            }
        }
        Ok(Expr::sequence(steps, line))
    }

    pub(super) fn zero(&mut self, place: Expr) -> Result<Expr> {
        let line = place.line;
        if place.ty.register().is_some() {
            let zero = Expr::constant(place.ty.clone(), 0, line);
            return Ok(store(place, zero));
        }
        let bytes = self.size_of(&place.ty, line)?;
        Ok(Expr { kind: Kind::Zero(Box::new(self.address(place)), Box::new(bytes)), ty: Type::Void, line })
    }

    pub(super) fn constructor(&self, ty: &Type) -> Option<String> {
        let name = format!("__construct_{}", self.out.types.layout(ty)?.library_name.as_ref()?);
        matches!(self.find(&name, LIBRARY), Some((Symbol::Functions(_), _))).then_some(name)
    }

    pub(super) fn has_constructor(&self, ty: &Type) -> bool {
        self.constructor(ty).is_some()
    }

    /// A vector's constructors are explicit.
    pub(super) fn converts_by_constructor(&mut self, value: &Expr, to: &Type) -> bool {
        let Some(name) = self.constructor(to).filter(|name| name != "__construct_vector") else {
            return false;
        };
        let object = Expr::constant(to.clone().pointer(), 0, value.line).deref_as(to.clone());
        self.has_exact_overload(&name, vec![object, value.clone()])
    }

    pub(super) fn run_constructor(&mut self, place: Expr, mut arguments: Vec<Expr>) -> Result<Expr> {
        let line = place.line;
        if arguments.len() == 1 && arguments[0].ty == place.ty {
            return self.assign(place, arguments.remove(0));
        }
        let Some(name) = self.constructor(&place.ty) else {
            return problem(line, format!("{} has no constructor: use braces.", self.type_name(&place.ty)));
        };
        arguments.insert(0, place);
        self.library_call(&name, arguments, line)
    }

    pub(super) fn constructed(&mut self, ty: &Type, arguments: Vec<Expr>, line: u32) -> Result<Expr> {
        let object = self.temporary(ty.clone(), line);
        let steps = vec![self.run_constructor(object.clone(), arguments)?, self.address(object)];
        Ok(Expr::sequence(steps, line).deref_as(ty.clone()))
    }

    /// `T(…)`, `T{…}` or `(T){…}`.
    pub(super) fn construct(&mut self, ty: &Type, initializer: &Initializer, line: u32) -> Result<Expr> {
        match initializer {
            Initializer::Arguments(list)
            | Initializer::Value(ast::Expr { kind: ExprKind::List(list), .. })
                if ty.register().is_some() || *ty == Type::Void =>
            {
                match &list[..] {
                    [] => self.cast(number(Scalar::I32, 0, line), ty),
                    [only] => self.expr(only).and_then(|value| self.cast(value, ty)),
                    _ => problem(line, format!("{} takes one value.", self.type_name(ty))),
                }
            }
            Initializer::Arguments(_) => {
                self.initialized(ty, |checker, place| checker.initialize(place, Some(initializer)), line)
            }
            Initializer::Value(list) => {
                let ty = self.completed(ty.clone(), Some(initializer))?;
                self.initialized(&ty, |checker, place| checker.initialize_from(place, list), line)
            }
        }
    }

    fn initialized(
        &mut self,
        ty: &Type,
        fill: impl FnOnce(&mut Self, Expr) -> Result<Expr>,
        line: u32,
    ) -> Result<Expr> {
        self.fixed_bytes(ty, line)?;
        let object = self.temporary(ty.clone(), line);
        let steps = vec![self.release(object.clone())?, fill(self, object.clone())?, self.address(object)];
        Ok(Expr::sequence(steps, line).deref_as(ty.clone()))
    }

    /// Converts an expression, which may be a list in braces.
    pub(super) fn converted(&mut self, expr: &ast::Expr, to: &Type) -> Result<Expr> {
        let value = match expr.kind {
            ExprKind::List(_) => self.initialized(
                to.without_reference(),
                |checker, place| checker.initialize_from(place, expr),
                expr.line,
            )?,
            _ => self.expr(expr)?,
        };
        self.convert(value, to)
    }

    pub(super) fn new_object(
        &mut self,
        ty: &ast::TypeName,
        count: Option<&ast::Expr>,
        initializer: Option<&Initializer>,
        line: u32,
    ) -> Result<Expr> {
        let (element, mut steps) = (self.resolve(ty)?, Vec::new());
        let mut bytes = self.size_of(&element, line)?;
        let mut whole = element.clone();
        if let Some(count) = count {
            let count = self.converted(count, &Type::SIZE)?;
            let holder = self.new_local("".into(), Type::SIZE, line);
            whole = Type::Array(
                element.clone().into(),
                count.bits().map_or(Length::Runtime(holder), Length::Fixed),
            );
            steps.push(store(self.local(holder, line), count));
            let count = self.value(self.local(holder, line));
            bytes = self.arith(Arith::Mul, count, bytes, line);
        }
        let allocation =
            self.library_call(if count.is_some() { "__new_array" } else { "__new" }, vec![bytes], line)?;
        let allocation = self.cast(allocation, &element.pointer())?;
        let pointer = self.keep(allocation, &mut steps);
        let object = pointer.clone().deref_as(whole);
        if self.out.types.owns_storage(&object.ty) {
            steps.push(self.zero(object.clone())?);
        }
        steps.extend([self.initialize(object, initializer)?, pointer]);
        Ok(Expr::sequence(steps, line))
    }
}
