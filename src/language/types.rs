//! Types as the machine sees them, laid out as on 64-bit Linux. Qualifiers are dropped, and an enum is its integer.

use std::sync::Arc;

use crate::ledger::Name;
use crate::ledger::scalar::Scalar;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// The type of `nullptr` and `NULL`.
    Null,
    Scalar(Scalar),
    Pointer(Arc<Type>),
    Reference(Arc<Type>),
    Array(Arc<Type>, Length),
    /// An index into [`Types`].
    Struct(usize),
    Function(Arc<Signature>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// The local variable that holds it.
    Runtime(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub variadic: bool,
}

/// An enum's names, for showing its values.
#[derive(Debug)]
pub struct Enumeration {
    pub name: Name,
    pub values: Vec<(u64, Name)>,
}

/// How a scalar lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Aligned,
    /// Aligned, and reached through a `volatile` name or cast.
    Volatile,
    /// In a packed struct, which the compiler reads byte by byte.
    Unaligned,
    Bits {
        shift: u8,
        width: u8,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for an anonymous struct or union.
    pub name: Name,
    pub ty: Type,
    pub offset: u64,
    pub packing: Packing,
}

#[derive(Clone, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a property of its own")]
pub struct Layout {
    pub name: String,
    pub members: Vec<Member>,
    pub bytes: u64,
    /// 0 until the struct is defined.
    pub align: u64,
    pub is_union: bool,
    /// A `vector` or a `string`, which starts with a pointer, a size and a capacity.
    pub is_container: bool,
    /// It is, or holds, a container.
    pub owns_storage: bool,
    /// It is a lambda's, and its members are named after what it captures.
    pub is_closure: bool,
}

impl Type {
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const INT: Self = Self::Scalar(Scalar::I32);
    pub const LONG: Self = Self::Scalar(Scalar::I64);
    pub const SIZE: Self = Self::Scalar(Scalar::U64);

    pub fn pointer(self) -> Self {
        Self::Pointer(Arc::new(self))
    }

    pub fn pointee(&self) -> Option<&Self> {
        if let Self::Pointer(target) = self { Some(target) } else { None }
    }

    pub fn arithmetic(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    pub fn integer(&self) -> Option<Scalar> {
        self.arithmetic().filter(|scalar| !scalar.is_float())
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Null)
    }

    /// How a register holds it; `None` for what only memory can hold.
    pub fn register(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            Self::Pointer(_) | Self::Reference(_) | Self::Null => Some(Scalar::U64),
            _ => None,
        }
    }

    pub fn without_reference(&self) -> &Self {
        if let Self::Reference(target) = self { target } else { self }
    }

    pub fn decayed(&self) -> Self {
        match self {
            Self::Array(element, _) => Self::Pointer(element.clone()),
            Self::Function(_) => self.clone().pointer(),
            _ => self.clone(),
        }
    }

    /// The type under all array dimensions.
    pub fn innermost(&self) -> &Self {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }
}

/// Every struct of a program.
#[derive(Clone, Debug, Default)]
pub struct Types(pub Vec<Layout>);

impl Types {
    pub fn layout(&self, ty: &Type) -> Option<&Layout> {
        if let Type::Struct(index) = ty { self.0.get(*index) } else { None }
    }

    /// `None` when it is not known before the program runs.
    pub fn bytes(&self, ty: &Type) -> Option<u64> {
        match ty {
            Type::Array(element, Length::Fixed(length)) => Some(self.bytes(element)?.saturating_mul(*length)),
            Type::Struct(index) => (self.0[*index].align > 0).then_some(self.0[*index].bytes),
            _ => ty.register().map(Scalar::bytes),
        }
    }

    pub fn align(&self, ty: &Type) -> u64 {
        let ty = ty.innermost();
        self.layout(ty).map_or_else(|| ty.register().map_or(1, Scalar::bytes), |layout| layout.align.max(1))
    }

    pub fn owns_storage(&self, ty: &Type) -> bool {
        self.layout(ty.innermost()).is_some_and(|layout| layout.owns_storage)
    }

    /// The scalar that a type starts with: a pixel's channel, or a number itself.
    pub fn channel(&self, ty: &Type) -> Option<Scalar> {
        match self.layout(ty.innermost()) {
            Some(layout) => self.channel(&layout.members.first()?.ty),
            None => ty.innermost().arithmetic(),
        }
    }

    pub fn name(&self, ty: &Type) -> String {
        self.declare(ty, "")
    }

    /// C's inside-out spelling of `ty` around `inner`.
    fn declare(&self, ty: &Type, inner: &str) -> String {
        let grouped = || if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.to_owned() };
        let base = match ty {
            Type::Void => "void",
            Type::Null => "nullptr_t",
            Type::Scalar(scalar) => scalar.name(),
            Type::Struct(index) => &self.0[*index].name,
            Type::Pointer(target) => return self.declare(target, &format!("*{inner}")),
            Type::Reference(target) => return self.declare(target, &format!("&{inner}")),
            Type::Array(element, Length::Fixed(length)) => {
                return self.declare(element, &format!("{}[{length}]", grouped()));
            }
            Type::Array(element, _) => return self.declare(element, &format!("{}[]", grouped())),
            Type::Function(signature) => {
                return self.declare(
                    &signature.result,
                    &format!("{}({})", grouped(), self.names(&signature.parameters)),
                );
            }
        };
        if inner.is_empty() || inner.starts_with('[') {
            format!("{base}{inner}")
        } else {
            format!("{base} {inner}")
        }
    }

    pub fn names(&self, types: &[Type]) -> String {
        types.iter().map(|ty| self.name(ty)).collect::<Vec<_>>().join(", ")
    }
}
