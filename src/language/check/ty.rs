//! Types as C++ tells them apart. [`Checker::lower`](super::Checker::lower) turns one into the machine's `Type`.

use std::sync::Arc;

use super::ids::{ClassId, EnumId};
use crate::language::front::Number;
use crate::language::front::ast::{Qualifiers, Reference};
use crate::language::types::Length;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub form: Form,
    /// An array has those of its elements.
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Void,
    /// The type of `nullptr`.
    Null,
    Number(Number),
    Enum(EnumId),
    Class(ClassId),
    Pointer(Arc<Ty>),
    Reference(Arc<Ty>, Reference),
    Array(Arc<Ty>, Length),
    Function(Arc<Signature>),
    /// The `auto` result of a function whose body has not been read.
    Undeduced,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Ty,
    pub parameters: Vec<Ty>,
    pub variadic: bool,
    /// What a member function asks of its object.
    pub qualifiers: Qualifiers,
    pub reference: Option<Reference>,
}

impl Signature {
    pub fn new(result: Ty, parameters: Vec<Ty>) -> Self {
        Self { result, parameters, variadic: false, qualifiers: Qualifiers::NONE, reference: None }
    }

    /// Whether two declarations of one name mean one function.
    pub fn takes_the_same_as(&self, other: &Self) -> bool {
        self.parameters == other.parameters
            && self.variadic == other.variadic
            && self.qualifiers == other.qualifiers
            && self.reference == other.reference
    }
}

impl From<Form> for Ty {
    fn from(form: Form) -> Self {
        Self::of(form)
    }
}

impl ClassId {
    pub fn ty(self) -> Ty {
        Form::Class(self).into()
    }
}

impl Ty {
    pub const VOID: Self = Self::of(Form::Void);
    pub const BOOL: Self = Self::number(Number::Bool);
    pub const CHAR: Self = Self::number(Number::Char);
    pub const INT: Self = Self::number(Number::Int);
    pub const LONG: Self = Self::number(Number::Long);
    pub const SIZE: Self = Self::number(Number::UnsignedLong);

    const fn of(form: Form) -> Self {
        Self { form, qualifiers: Qualifiers::NONE }
    }

    pub const fn number(number: Number) -> Self {
        Self::of(Form::Number(number))
    }

    pub fn pointer(self) -> Self {
        Form::Pointer(Arc::new(self)).into()
    }

    /// A reference to a reference is one reference, an lvalue one if either is.
    pub fn reference(self, kind: Reference) -> Self {
        match &self.form {
            Form::Reference(target, Reference::Rvalue) => Form::Reference(target.clone(), kind).into(),
            Form::Reference(..) => self,
            _ => Form::Reference(Arc::new(self), kind).into(),
        }
    }

    pub fn array(self, length: Length) -> Self {
        Self { qualifiers: self.qualifiers, form: Form::Array(Arc::new(self), length) }
    }

    /// With these qualifiers in place of its own.
    pub fn qualified(&self, qualifiers: Qualifiers) -> Self {
        match &self.form {
            Form::Array(element, length) => element.qualified(qualifiers).array(*length),
            Form::Reference(..) | Form::Function(_) => self.clone(),
            form => Self { form: form.clone(), qualifiers },
        }
    }

    pub fn with(&self, qualifiers: Qualifiers) -> Self {
        self.qualified(self.qualifiers.with(qualifiers))
    }

    pub fn plain(&self) -> Self {
        self.qualified(Qualifiers::NONE)
    }

    /// The type of its value, once that is read or passed.
    pub fn decayed(&self) -> Self {
        match &self.form {
            Form::Array(element, _) => Form::Pointer(element.clone()).into(),
            Form::Function(_) => self.clone().pointer(),
            _ => self.plain(),
        }
    }

    pub fn referred(&self) -> &Self {
        if let Form::Reference(target, _) = &self.form { target } else { self }
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Form::Pointer(target) = &self.form { Some(target) } else { None }
    }

    /// The type under all array dimensions.
    pub fn innermost(&self) -> &Self {
        if let Form::Array(element, _) = &self.form { element.innermost() } else { self }
    }

    pub fn class(&self) -> Option<ClassId> {
        if let Form::Class(class) = self.form { Some(class) } else { None }
    }

    pub fn arithmetic(&self) -> Option<Number> {
        if let Form::Number(number) = self.form { Some(number) } else { None }
    }

    pub fn signature(&self) -> Option<&Arc<Signature>> {
        if let Form::Function(signature) = &self.form { Some(signature) } else { None }
    }

    pub fn is_void(&self) -> bool {
        self.form == Form::Void
    }

    pub fn is_const(&self) -> bool {
        self.qualifiers.is_const
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.form, Form::Reference(..))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.form, Form::Array(..))
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.form, Form::Enum(_))
    }

    pub fn is_pointer_or_null(&self) -> bool {
        matches!(self.form, Form::Pointer(_) | Form::Null)
    }

    /// Whether a register can hold its value.
    pub fn is_scalar(&self) -> bool {
        matches!(self.form, Form::Number(_) | Form::Enum(_) | Form::Pointer(_) | Form::Null)
    }

    /// Whether its size depends on a variable of the function that named it.
    pub fn varies(&self) -> bool {
        match &self.form {
            Form::Array(_, Length::Runtime(_)) => true,
            Form::Array(inner, _) | Form::Pointer(inner) | Form::Reference(inner, _) => inner.varies(),
            _ => false,
        }
    }

    /// How many parts spell it.
    pub fn complexity(&self) -> usize {
        1 + match &self.form {
            Form::Pointer(inner) | Form::Reference(inner, _) | Form::Array(inner, _) => inner.complexity(),
            Form::Function(signature) => {
                signature.parameters.iter().chain([&signature.result]).map(Self::complexity).sum()
            }
            _ => 0,
        }
    }
}
