//! C++'s arithmetic types. Several of them share one [`Scalar`], and still overload differently.

use crate::ledger::scalar::Scalar;

/// The integers are in order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Char16,
    WideChar,
    Char32,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
}

impl Number {
    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool,
            Self::Char | Self::SignedChar => Scalar::I8,
            Self::UnsignedChar => Scalar::U8,
            Self::Short => Scalar::I16,
            Self::UnsignedShort | Self::Char16 => Scalar::U16,
            Self::Int | Self::WideChar => Scalar::I32,
            Self::Unsigned | Self::Char32 => Scalar::U32,
            Self::Long | Self::LongLong => Scalar::I64,
            Self::UnsignedLong | Self::UnsignedLongLong => Scalar::U64,
            Self::Float => Scalar::F32,
            Self::Double => Scalar::F64,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::SignedChar => "signed char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Char16 => "char16_t",
            Self::WideChar => "wchar_t",
            Self::Char32 => "char32_t",
            Self::Int => "int",
            Self::Unsigned => "unsigned int",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    /// What it becomes in arithmetic.
    pub fn promoted(self) -> Self {
        if self == Self::Char32 { Self::Unsigned } else { self.max(Self::Int) }
    }

    /// The type in which an operator works on the two.
    pub fn common(self, other: Self) -> Self {
        let low = self.promoted().min(other.promoted());
        let high = self.promoted().max(other.promoted());
        if (low, high) == (Self::UnsignedLong, Self::LongLong) { Self::UnsignedLongLong } else { high }
    }
}
