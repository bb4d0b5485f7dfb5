//! Expressions: names, members, and the dispatch to the rest.

use std::sync::Arc;

use super::{Checker, Symbol, number};
use crate::language::front::ast::{self, ExprKind};
use crate::language::front::{Result, problem};
use crate::language::tree::{Expr, Global, Kind, Side};
use crate::language::types::{Length, Member, Packing, Type};
use crate::ledger::Home;
use crate::ledger::Span;
use crate::ledger::scalar::Scalar;

/// Names that need no declaration.
pub const NAMES: [&str; 7] =
    ["threadIdx", "blockIdx", "blockDim", "gridDim", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"];

impl Checker {
    pub(super) fn rvalue(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let checked = self.expr(expr)?;
        Ok(self.value(checked))
    }

    pub(super) fn test(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let checked = self.expr(expr)?;
        self.convert(checked, &Type::BOOL)
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let checked = self.nested(expr.span, |checker| checker.dispatch(expr))?;
        Ok(self.marked_if_volatile(checked, expr))
    }

    fn dispatch(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Number(scalar, bits) => Ok(number(scalar, bits, span)),
            ExprKind::Null => Ok(Expr::constant(Type::Null, 0, span)),
            ExprKind::Text(bytes) => self.text(bytes, span),
            ExprKind::Name(path) => self.named(path, span),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, span),
            ExprKind::Binary(op, a, b) => self.binary(*op, a, b, span),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, span),
            ExprKind::Increment { op, target, postfix } => self.increment(*op, target, *postfix, span),
            ExprKind::Conditional(test, yes, no) => self.conditional(test, yes, no, span),
            ExprKind::Index(array, index) => self.index(array, index, span),
            ExprKind::Member(object, name) => self.member(object, name, span),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments, span)
            }
            ExprKind::Cast(ty, operand) => {
                let (ty, operand) = (self.resolve(ty)?, self.expr(operand)?);
                self.cast(operand, &ty)
            }
            ExprKind::Construct(ty, initializer) => {
                let ty = self.resolve(ty)?;
                self.construct(&ty, initializer, span)
            }
            ExprKind::SizeOf(ty) => {
                let ty = self.resolve(ty)?;
                self.size_of(&ty, span)
            }
            ExprKind::AlignOf(ty) => {
                let ty = self.resolve(ty)?;
                Ok(number(Scalar::U64, self.out.types.align(&ty), span))
            }
            ExprKind::New { ty, count, initializer } => {
                self.new_object(ty, count.as_deref(), initializer.as_deref(), span)
            }
            ExprKind::Delete { pointer, is_array } => self.delete(pointer, *is_array, span),
            ExprKind::List(_) | ExprKind::Field(..) | ExprKind::Element(..) => {
                problem(span, "A list in braces has no type to take here.")
            }
        }
    }

    pub(super) fn new_global(&mut self, name: &str, ty: Type, home: Home, span: Span) -> usize {
        let at_file_scope = self.scope == super::FILE && !name.is_empty();
        self.out.globals.push(Global {
            name: name.into(),
            ty,
            home,
            span,
            bytes: Vec::new(),
            is_text: false,
            value: None,
            at_file_scope,
            is_in_constant_memory: false,
            align: 1,
            enumeration: None,
        });
        self.out.globals.len() - 1
    }

    pub(super) fn global(&self, id: usize, span: Span) -> Expr {
        let ty = self.out.globals[id].ty.clone();
        Expr { kind: Kind::GlobalAddress(id), ty: ty.clone().pointer(), span }.deref_as(ty)
    }

    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Result<Expr> {
        self.charge(bytes.len() / 16, span)?;
        let ty = Type::Array(Arc::new(Type::Scalar(Scalar::I8)), Length::Fixed(bytes.len() as u64 + 1));
        let id = self.new_global("", ty, Home::Literal, span);
        self.out.globals[id].bytes = bytes.to_vec();
        self.out.globals[id].is_text = true;
        Ok(self.global(id, span))
    }

    /// Whether the path is declared in a function other than the one being checked.
    pub(super) fn is_foreign(&self, path: &ast::Path) -> bool {
        self.trace(path).is_some_and(|(_, scope)| self.scopes[scope].function != self.body.id)
    }

    fn named(&mut self, path: &ast::Path, span: Span) -> Result<Expr> {
        let place = match self.lookup(path) {
            Some(Symbol::Constant(value)) => return Ok(Expr { span, ..value }),
            Some(Symbol::Local(_)) if self.is_foreign(path) => {
                return problem(span, format!("`{}` belongs to the function around this one.", path.name));
            }
            Some(Symbol::Local(id)) => self.local(id, span),
            Some(Symbol::Global(id)) => self.global(id, span),
            Some(Symbol::Functions(_)) => return self.function_value(path, span),
            Some(Symbol::Coordinates(first)) => {
                let axes = (0..3).map(|axis| self.coordinate(first + axis, span)).collect::<Result<_>>()?;
                return self.library_call("make_uint3", axes, span);
            }
            None if NAMES.contains(&&*path.name) => {
                let name = self.body.function.name.clone();
                return self.text(name.as_bytes(), span);
            }
            Some(_) => return problem(span, format!("`{}` is not a value.", path.name)),
            None => return problem(span, format!("`{}` is not declared here.", path.name)),
        };
        Ok(self.followed(place))
    }

    /// What a reference refers to; anything else as it is.
    pub(super) fn followed(&mut self, expr: Expr) -> Expr {
        match expr.ty.clone() {
            Type::Reference(target) => self.value(expr).deref_as((*target).clone()),
            _ => expr,
        }
    }

    fn coordinate(&self, index: u8, span: Span) -> Result<Expr> {
        if self.body.function.side == Side::Host {
            return problem(
                span,
                format!(
                    "`{}` exists only in kernels and `__device__` functions.",
                    NAMES[usize::from(index / 3)]
                ),
            );
        }
        Ok(Expr { kind: Kind::Coordinate(index), ty: Type::Scalar(Scalar::U32), span })
    }

    fn member(&mut self, object: &ast::Expr, name: &str, span: Span) -> Result<Expr> {
        if let ExprKind::Name(path) = &object.kind
            && let Some(Symbol::Coordinates(first)) = self.lookup(path)
            && let Some(axis) = ["x", "y", "z"].iter().position(|axis| *axis == name)
        {
            return self.coordinate(first + axis as u8, span);
        }
        let object = self.expr(object)?;
        self.member_of(object, name, span)
    }

    pub(super) fn member_of(&mut self, object: Expr, name: &str, span: Span) -> Result<Expr> {
        let shared = self.struct_source(&object.ty).and_then(|(_, scope)| self.scopes[scope].names.get(name));
        let place = match (self.find_member(&object.ty, name), shared) {
            (Some(member), _) => self.field(object, &member),
            (None, Some(&Symbol::Global(id))) => self.global(id, span),
            _ => return problem(span, format!("{} has no member `{name}`.", self.type_name(&object.ty))),
        };
        Ok(self.followed(place))
    }

    /// The part of a place that lies `member.offset` bytes into it.
    pub(super) fn field(&mut self, object: Expr, member: &Member) -> Expr {
        let span = object.span;
        let packing = match (&object.kind, member.packing) {
            (Kind::Deref(_, Packing::Unaligned), Packing::Aligned) => Packing::Unaligned,
            (_, own) => own,
        };
        let (pointer, ty) = (self.address(object), member.ty.clone().pointer());
        let pointer = if let Some(bits) = pointer.bits() {
            Expr::constant(ty, bits.wrapping_add(member.offset), span)
        } else {
            let index = Box::new(number(Scalar::I64, member.offset, span));
            Expr { kind: Kind::Offset { pointer: Box::new(pointer), index, scale: 1 }, ty, span }
        };
        Expr { kind: Kind::Deref(Box::new(pointer), packing), ty: member.ty.clone(), span }
    }

    pub(super) fn deref(&mut self, pointer: Expr, span: Span) -> Result<Expr> {
        match pointer.ty.pointee().cloned() {
            Some(target) if target != Type::Void => Ok(Expr { span, ..pointer.deref_as(target) }),
            _ => problem(span, format!("{} cannot be followed or indexed.", self.type_name(&pointer.ty))),
        }
    }

    fn conditional(&mut self, test: &ast::Expr, yes: &ast::Expr, no: &ast::Expr, span: Span) -> Result<Expr> {
        let test = self.test(test)?;
        if let Some(bits) = test.bits().filter(|_| self.evaluating) {
            return self.rvalue(if bits == 1 { yes } else { no });
        }
        let (yes, no) = (self.expr(yes)?, self.expr(no)?);
        if yes.ty == no.ty && matches!(yes.ty, Type::Struct(_)) {
            let ty = yes.ty.clone();
            return Ok(choose(test, self.address(yes), self.address(no), span).deref_as(ty));
        }
        let (yes, no) = (self.value(yes), self.value(no));
        let ty = match (&yes.ty, &no.ty) {
            (a, b) if a == b => a.clone(),
            (Type::Void, _) | (_, Type::Void) => Type::Void,
            (Type::Scalar(a), Type::Scalar(b)) => Type::Scalar(a.common(*b)),
            (pointer @ Type::Pointer(_), Type::Pointer(_) | Type::Null | Type::Scalar(_))
            | (Type::Null | Type::Scalar(_), pointer @ Type::Pointer(_)) => pointer.clone(),
            (a, b) => {
                return problem(
                    span,
                    format!("`?:` cannot choose between {} and {}.", self.type_name(a), self.type_name(b)),
                );
            }
        };
        Ok(choose(test, self.cast(yes, &ty)?, self.cast(no, &ty)?, span))
    }
}

pub fn choose(test: Expr, yes: Expr, no: Expr, span: Span) -> Expr {
    match test.bits() {
        Some(0) => no,
        Some(_) => yes,
        None => Expr { ty: yes.ty.clone(), kind: Kind::Conditional(Box::new([test, yes, no])), span },
    }
}
