//! Members and subscripts.

use crate::language::check::names::scope::BuiltIn;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Binary, Unary};
use crate::ledger::scalar::Arith;

impl Checker {
    /// What stands before a `.`, or what a `->` leads to.
    pub fn object(&mut self, written: &ast::Expr, is_arrow: bool) -> Result<Value> {
        let span = written.span;
        let mut object = self.expr(written)?;
        if !is_arrow {
            return Ok(object);
        }
        for _ in 0..limits::NESTING {
            if object.ty.class().is_none() {
                break;
            }
            let name = self.quoted(&object.ty);
            let next = self.overloaded("->", vec![object.into()], span)?.ok();
            object = next.map_or_else(
                || problem(span, format!("{name} is not a pointer. Write `.` in place of `->`.")),
                Ok,
            )?;
        }
        self.deref(object, span)
    }

    pub fn member_symbol(&mut self, object: &Value, member: &ast::Path) -> Result<Symbol> {
        let span = member.span;
        let name = &member.last.name;
        let Some(own) = object.ty.class() else {
            let advice = if object.ty.pointee().is_some() { " Write `->` in place of `.`." } else { "" };
            return problem(span, format!("{} has no member `{name}`.{advice}", self.quoted(&object.ty)));
        };
        let class = self.qualifier(member, Some(own))?.and_then(|scope| self[scope].class()).unwrap_or(own);
        match self.member(class, name, span)? {
            Some(entry) => self.accessible(entry, name, span),
            None => self.no_member(class, name, span),
        }
    }

    pub fn member_access(
        &mut self,
        object: &ast::Expr,
        member: &ast::Path,
        is_arrow: bool,
        span: Span,
    ) -> Result<Value> {
        if let ExprKind::Name(path) = &object.kind
            && let Some(axis) = ["x", "y", "z"].iter().position(|axis| **axis == *member.last.name)
            && let Some(Symbol::BuiltIn(BuiltIn::Coordinates(first))) =
                self.look_up(path)?.map(|entry| entry.symbol)
        {
            return self.coordinate(first + axis as u8, span);
        }
        let object = self.object(object, is_arrow)?;
        let symbol = self.member_symbol(&object, member)?;
        self.member_value(object, symbol, member)
    }

    pub fn member_value(&mut self, object: Value, symbol: Symbol, member: &ast::Path) -> Result<Value> {
        if let Symbol::Field(class, field) = symbol {
            return self.field_in(object, class, &field);
        }
        let shared = self.named(symbol, member)?;
        let mut effects = self.discard(object)?;
        let steps = if has_effects(&mut effects) { vec![effects] } else { Vec::new() };
        Ok(self.lone_value(shared)?.after(steps))
    }

    /// A member that `class` declares, in an object of that class or of one derived from it.
    pub fn field_in(&mut self, object: Value, class: ClassId, field: &Field) -> Result<Value> {
        let offset = self.base_offset(object.ty.class().unwrap_or(class), class, false, object.span())?;
        self.field_of(object, &Field { offset: offset + field.offset, default: None, ..field.clone() })
    }

    pub fn field_of(&mut self, object: Value, field: &Field) -> Result<Value> {
        let slot = self.field_slot(object, field)?;
        Ok(self.followed(slot))
    }

    /// Its storage, which for a reference is not yet what that refers to.
    pub fn field_slot(&mut self, object: Value, field: &Field) -> Result<Value> {
        let inherited =
            Qualifiers { is_const: object.ty.is_const() && !field.is_mutable, ..object.ty.qualifiers };
        self.part_at(object, field.offset, field.ty.with(inherited), field.packing)
    }

    /// The part of an object that is of a base class.
    pub fn as_base(&mut self, object: Value, base: ClassId, checks_access: bool) -> Result<Value> {
        let own = object.ty.class().unwrap_or(base);
        if own == base {
            return Ok(object);
        }
        let offset = self.base_offset(own, base, checks_access, object.span())?;
        let ty = base.ty().with(object.ty.qualifiers);
        self.part_at(object, offset, ty, Packing::Aligned)
    }

    pub fn deref(&mut self, pointer: Value, span: Span) -> Result<Value> {
        let pointer = self.without_class(pointer)?;
        let pointer = self.read(pointer)?;
        match pointer.ty.pointee().filter(|target| !target.is_void()) {
            Some(target) => Ok(self.pointed(Expr { span, ..pointer.expr }, target.clone())),
            None => problem(span, format!("{} cannot be followed or indexed.", self.quoted(&pointer.ty))),
        }
    }

    pub fn index(&mut self, written: &ast::Expr, index: &ast::Expr, span: Span) -> Result<Value> {
        let operands = vec![self.operand(written)?, self.operand(index)?];
        let operands = match self.overloaded("[]", operands, span)? {
            Ok(result) => return Ok(result),
            Err(operands) => operands,
        };
        let [array, index] = self.built_in_operands("[]", operands, span)?;
        let index = self.read(index)?;
        let length = inner_length(&array, written, &index.expr, span);
        self.element(array, index, length, span)
    }

    /// `array[index]`, where the index must stay below `length`.
    pub fn element(&mut self, array: Value, index: Value, length: Option<Expr>, span: Span) -> Result<Value> {
        let category = if array.ty.is_array() && array.category != Category::Lvalue {
            Category::Xvalue
        } else {
            Category::Lvalue
        };
        let mut pointer = self.built_in_binary(Binary::Arith(Arith::Add), array, index, span)?;
        if let (Some(length), Kind::Offset { .. }) = (length, &pointer.expr.kind) {
            let ty = pointer.expr.ty.clone();
            pointer.expr = Expr {
                kind: Kind::Bounded { pointer: Box::new(pointer.expr), length: Box::new(length) },
                ty,
                span,
            };
        }
        Ok(Value { category, ..self.deref(pointer, span)? })
    }
}

pub fn has_effects(expr: &mut Expr) -> bool {
    let acts =
        matches!(expr.kind, Kind::Assign(..) | Kind::Update { .. } | Kind::Call(..) | Kind::Native(..));
    acts || expr.parts_mut().into_iter().any(has_effects)
}

/// The length of an array that is only part of its buffer, if an index could pass it by mistake.
fn inner_length(array: &Value, written: &ast::Expr, index: &Expr, span: Span) -> Option<Expr> {
    // A member of one element is how C long spelt an array of any length.
    let (Form::Array(_, Length::Fixed(length @ 2..)), Kind::Deref(pointer, _)) =
        (&array.ty.form, &array.expr.kind)
    else {
        return None;
    };
    let is_whole_variable = matches!(pointer.kind, Kind::GlobalAddress(_));
    // `a[0][i]` and `(*a)[i]` are how all the rows are walked as one.
    let is_first_row = match &written.kind {
        ExprKind::Index(_, row) => matches!(row.kind, ExprKind::Number(_, 0)),
        ExprKind::Unary(Unary::Deref, _) => true,
        _ => false,
    };
    let is_within = index.bits().is_some_and(|index| index < *length);
    (!is_whole_variable && !is_first_row && !is_within && !span.is_built_in())
        .then(|| Expr::constant(Type::SIZE, *length, span))
}
