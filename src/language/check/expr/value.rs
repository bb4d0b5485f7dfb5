//! Checked expressions, with their C++ types and value categories.

use crate::language::check::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Lvalue,
    /// An object that may be moved from.
    Xvalue,
    Prvalue,
}

/// What `expr` is depends on the category and the type:
///
/// - For an lvalue or an xvalue it is a place. A scalar's may also be an assignment, or a sequence or a choice that
///   ends in places, so that naming a variable never forces it into memory.
/// - For a scalar prvalue it is the value.
/// - For a class or array prvalue it is the code that builds the object at [`Kind::Destination`].
#[derive(Clone, Debug)]
pub struct Value {
    pub expr: Expr,
    /// Never a reference, except for the storage of a variable or a member that is one.
    pub ty: Ty,
    pub category: Category,
    /// It is written as `0` or `NULL`, and so may become a pointer.
    pub is_null_literal: bool,
    /// It is a variable or a member, and so no base of a larger object.
    pub is_whole: bool,
}

impl Value {
    pub fn lvalue(expr: Expr, ty: Ty) -> Self {
        Self { expr, ty, category: Category::Lvalue, is_null_literal: false, is_whole: false }
    }

    pub fn prvalue(expr: Expr, ty: Ty) -> Self {
        let ty = if ty.is_scalar() { ty.plain() } else { ty };
        Self { expr, ty, category: Category::Prvalue, is_null_literal: false, is_whole: false }
    }

    /// Something that is run for its effects.
    pub fn void(effects: Expr) -> Self {
        let span = effects.span;
        let expr = if effects.ty == Type::Void {
            effects
        } else {
            Expr::sequence(vec![effects, Expr::nothing(span)], span)
        };
        Self::prvalue(expr, Ty::VOID)
    }

    pub fn span(&self) -> Span {
        self.expr.span
    }

    pub fn is_prvalue(&self) -> bool {
        self.category == Category::Prvalue
    }

    pub fn moved(self) -> Self {
        if self.category == Category::Lvalue { Self { category: Category::Xvalue, ..self } } else { self }
    }

    /// The result type of a function that gives just this.
    pub fn as_declared(&self) -> Ty {
        match self.category {
            Category::Lvalue => self.ty.clone().reference(Reference::Lvalue),
            Category::Xvalue => self.ty.clone().reference(Reference::Rvalue),
            Category::Prvalue => self.ty.clone(),
        }
    }

    /// The same, with `steps` run first.
    pub fn after(self, mut steps: Vec<Expr>) -> Self {
        if steps.is_empty() {
            return self;
        }
        let Expr { kind, ty, span } = self.expr;
        let expr = match kind {
            Kind::Deref(pointer, packing) => {
                steps.push(*pointer);
                Expr { kind: Kind::Deref(Box::new(Expr::sequence(steps, span)), packing), ty, span }
            }
            kind => {
                steps.push(Expr { kind, ty, span });
                Expr::sequence(steps, span)
            }
        };
        Self { expr, is_null_literal: false, ..self }
    }
}

#[derive(Clone, Debug)]
pub enum Designator {
    Field(Name),
    Element(u64),
}

/// The functions that a name may mean.
#[derive(Clone, Debug)]
pub struct Overloads {
    pub name: Name,
    pub set: Vec<FunctionId>,
    pub explicit: Option<Vec<Argument>>,
    pub span: Span,
}

/// A value, or something that only gets a type from where it goes.
#[derive(Clone, Debug)]
pub enum Operand {
    Value(Value),
    List(Vec<Operand>, Span),
    /// An item of a list that says which part it is for.
    Designated(Designator, Box<Operand>),
    Functions(Arc<Overloads>),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Operand {
    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Value(value) => value.span(),
            Self::List(_, span) => *span,
            Self::Designated(_, inner) => inner.span(),
            Self::Functions(overloads) => overloads.span,
        }
    }
}

/// An assignment between scalars of one type.
pub fn store(place: Expr, value: Expr) -> Expr {
    Expr { ty: place.ty.clone(), span: place.span, kind: Kind::Assign(Box::new(place), Box::new(value)) }
}

pub fn choose(test: Expr, yes: Expr, no: Expr, span: Span) -> Expr {
    match test.bits() {
        Some(0) => no,
        Some(_) => yes,
        None => Expr { ty: yes.ty.clone(), kind: Kind::Conditional(Box::new([test, yes, no])), span },
    }
}

impl Checker {
    pub fn constant(&self, ty: Ty, bits: u64, span: Span) -> Value {
        Value::prvalue(Expr::constant(self.lower(&ty), bits, span), ty)
    }

    /// A value of this declared type that is never run. One that `is_named` is an lvalue, as a variable is.
    pub fn stand_in(&self, ty: &Ty, is_named: bool) -> Value {
        let target = ty.referred();
        let place = self.pointed(Expr::constant(Type::Void.pointer(), 0, Span::BUILT_IN), target.clone());
        match ty.form {
            Form::Reference(_, Reference::Rvalue) if !is_named && target.signature().is_none() => {
                place.moved()
            }
            Form::Reference(..) => place,
            _ if is_named => place,
            _ if ty.is_scalar() => Value::prvalue(self.load(place.expr), ty.clone()),
            _ => Value::prvalue(Expr::nothing(Span::BUILT_IN), ty.clone()),
        }
    }

    pub fn describe_operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Value(value) => self.quoted(&value.ty),
            Operand::Functions(overloads) => format!("the overloads of `{}`", overloads.name),
            _ => "a list in braces".to_owned(),
        }
    }
}
