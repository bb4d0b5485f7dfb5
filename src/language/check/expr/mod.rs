//! Expressions.

mod arithmetic;
mod cast;
mod conditional;
mod device_lambda;
mod heap;
mod lambda;
pub mod member;
mod name;
mod operator;
pub mod place;
mod traits;
pub mod value;

use super::prelude::*;
use crate::language::front::ast::TypeOrExpr;
use crate::language::tree::Role;
use crate::ledger::Home;
use value::Designator;

impl Checker {
    /// An expression that has a type of its own.
    pub fn expr(&mut self, expr: &ast::Expr) -> Result<Value> {
        let operand = self.operand(expr)?;
        self.lone_value(operand)
    }

    pub fn lone_value(&mut self, operand: Operand) -> Result<Value> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Functions(overloads) => self.only_function(&overloads),
            _ => problem(operand.span(), "A list in braces has no type to take here."),
        }
    }

    pub fn operand(&mut self, expr: &ast::Expr) -> Result<Operand> {
        let span = expr.span;
        let checked = self.nested(span, |checker| match &expr.kind {
            ExprKind::Group(inner) => checker.operand(inner),
            ExprKind::Name(path) => checker.name(path),
            ExprKind::Unary(op, operand) => checker.unary(*op, operand, span),
            ExprKind::List(items) => Ok(Operand::List(checker.operands(items)?, span)),
            ExprKind::Field(name, value) => {
                Ok(Operand::Designated(Designator::Field(name.clone()), Box::new(checker.operand(value)?)))
            }
            ExprKind::Element(index, value) => {
                let designator = Designator::Element(checker.integer_constant(index)?);
                Ok(Operand::Designated(designator, Box::new(checker.operand(value)?)))
            }
            _ => checker.typed(expr).map(Operand::Value),
        });
        checked.map_err(|error| error.blamed_on(span))
    }

    pub fn operands(&mut self, written: &[ast::Expr]) -> Result<Vec<Operand>> {
        let mut operands = Vec::with_capacity(written.len());
        for expr in written {
            match &expr.kind {
                ExprKind::Expansion(pattern) => {
                    operands.extend(self.expand_if(true, expr.span, |checker| checker.operand(pattern))?);
                }
                _ => operands.push(self.operand(expr)?),
            }
        }
        Ok(operands)
    }

    fn typed(&mut self, expr: &ast::Expr) -> Result<Value> {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Number(number, bits) => {
                let is_null_literal = bits == 0 && number >= Number::Int && !number.is_float();
                Ok(Value { is_null_literal, ..self.constant(Ty::number(number), bits, span) })
            }
            ExprKind::Null => Ok(self.constant(Form::Null.into(), 0, span)),
            ExprKind::Text(bytes) => self.text(bytes, span),
            ExprKind::This => self.this(span)?.map_or_else(|| problem(span, "There is no `this` here."), Ok),
            ExprKind::Binary(op, a, b) => {
                let operands = [self.operand(a)?, self.operand(b)?];
                self.binary(*op, operands, span)
            }
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, span),
            ExprKind::Increment { op, target, postfix } => {
                let target = self.expr(target)?;
                self.increment(*op, target, *postfix, span)
            }
            ExprKind::Conditional(test, yes, no) => self.conditional(test, yes, no, span),
            ExprKind::Index(array, index) => self.index(array, index, span),
            ExprKind::Member { object, member, is_arrow } => {
                self.member_access(object, member, *is_arrow, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Launch { kernel, configuration, arguments } => {
                self.launch(kernel, configuration, arguments, span)
            }
            ExprKind::Cast(cast, ty, operand) => {
                let ty = self.resolve(ty)?;
                let operand = self.operand(operand)?;
                self.cast(*cast, operand, &ty, span)
            }
            ExprKind::Construct(ty, initializer) => {
                let init = self.init_of(Some(initializer))?;
                let ty = self.resolve(ty)?;
                self.construction(&ty, init, span)
            }
            ExprKind::SizeOf(measured) => {
                let ty = self.measured(measured)?;
                Ok(Value::prvalue(self.size_of(&ty, span)?, Ty::SIZE))
            }
            ExprKind::AlignOf(measured) => {
                let ty = self.measured(measured)?;
                let align = self.align_of(&ty, span)?;
                Ok(self.constant(Ty::SIZE, align, span))
            }
            ExprKind::PackSize(name) => match self.find(name, span)?.map(|entry| entry.symbol) {
                Some(Symbol::Pack(_, items)) => Ok(self.constant(Ty::SIZE, items.len() as u64, span)),
                _ => problem(span, format!("`{name}` is not a pack.")),
            },
            ExprKind::Noexcept(inner) => self.noexcept(inner),
            ExprKind::Trait(name, arguments) => self.type_trait(name, arguments, span),
            ExprKind::New(new) => self.new_object(new, span),
            ExprKind::Delete { pointer, is_array, is_global } => {
                self.delete(pointer, *is_array, *is_global, span)
            }
            ExprKind::Throw(value) => self.throw(value.as_deref(), span),
            ExprKind::Lambda(lambda) => self.lambda(lambda, span),
            ExprKind::Fold { op, left, right } => self.fold(*op, left.as_deref(), right.as_deref(), span),
            _ => problem(span, "`...` cannot stand here."),
        }
    }

    fn measured(&mut self, measured: &TypeOrExpr) -> Result<Ty> {
        match measured {
            TypeOrExpr::Type(written) => Ok(self.resolve(written)?.referred().clone()),
            TypeOrExpr::Expr(expr) => Ok(self.unevaluated(|checker| checker.expr(expr))?.ty),
        }
    }

    pub fn text(&mut self, bytes: &[u8], span: Span) -> Result<Value> {
        self.charge(bytes.len() / 16, span)?;
        let ty = Ty::CHAR.with(Qualifiers::CONST).array(Length::Fixed(bytes.len() as u64 + 1));
        let id = self.new_global("", self.lower(&ty), Home::Literal, span);
        self.out.globals[id].bytes = bytes.to_vec();
        self.out.globals[id].role = Role::Text;
        Ok(self.global_slot(id, &ty, span))
    }

    /// The bytes of a string literal, without the zero that ends it.
    pub fn literal_text(&self, value: &Value) -> Option<&[u8]> {
        let Kind::Deref(pointer, _) = &value.expr.kind else { return None };
        let Kind::GlobalAddress(id) = pointer.kind else { return None };
        let global = &self.out.globals[id];
        (global.role == Role::Text && value.ty.is_array()).then_some(&global.bytes)
    }
}
