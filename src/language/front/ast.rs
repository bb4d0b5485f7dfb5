//! The syntax tree of types, declarators and expressions.
//!
//! Bodies are not in it. They stay tokens until they are needed, when every name in them has its meaning.

use std::sync::Arc;

use super::cursor::Cursor;
pub use super::words::Flag;
use super::{Name, Number};
use crate::ledger::Span;
use crate::ledger::scalar::{Arith, Compare};

/// The name of every destructor.
pub const DESTRUCTOR: &str = "~";
/// The name of every conversion function.
pub const CONVERSION: &str = "operator T";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
}

impl Qualifiers {
    pub const NONE: Self = Self { is_const: false, is_volatile: false };
    pub const CONST: Self = Self { is_const: true, is_volatile: false };

    pub fn with(self, other: Self) -> Self {
        Self { is_const: self.is_const || other.is_const, is_volatile: self.is_volatile || other.is_volatile }
    }

    pub fn without(self, other: Self) -> Self {
        Self {
            is_const: self.is_const && !other.is_const,
            is_volatile: self.is_volatile && !other.is_volatile,
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self.with(other) == self
    }
}

/// A name with its qualifiers, such as `std::vector<int>::iterator`.
#[derive(Clone, Debug)]
pub struct Path {
    /// It starts with `::`.
    pub is_global: bool,
    /// It starts with `decltype(…)::`.
    pub root: Option<Arc<Expr>>,
    pub outer: Vec<Segment>,
    pub last: Segment,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: Name,
    pub arguments: Option<Arc<[TemplateArgument]>>,
    /// What a conversion function converts to.
    pub target: Option<Arc<TypeName>>,
}

impl Path {
    pub fn plain(name: &str, span: Span) -> Self {
        let last = Segment { name: name.into(), arguments: None, target: None };
        Self { is_global: false, root: None, outer: Vec::new(), last, span }
    }

    pub fn is_qualified(&self) -> bool {
        self.is_global || self.root.is_some() || !self.outer.is_empty()
    }

    /// Its name, if that is all there is to it.
    pub fn word(&self) -> Option<&Name> {
        (!self.is_qualified() && self.last.arguments.is_none()).then_some(&self.last.name)
    }

    /// Without template arguments.
    pub fn spell(&self) -> String {
        self.outer.iter().chain([&self.last]).map(|segment| &*segment.name).collect::<Vec<_>>().join("::")
    }
}

#[derive(Clone, Debug)]
pub struct TemplateArgument {
    pub value: TypeOrExpr,
    /// `...` follows it.
    pub expands: bool,
}

#[derive(Clone, Debug)]
pub enum TypeOrExpr {
    Type(TypeName),
    Expr(Expr),
}

#[derive(Clone, Debug)]
pub struct TemplateParameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub is_pack: bool,
    pub default: Option<TypeOrExpr>,
}

#[derive(Clone, Debug)]
pub enum ParameterKind {
    Type,
    Value(TypeName),
    Template,
}

#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    flags: u32,
    pub align: Option<Arc<Expr>>,
    /// From `__launch_bounds__`.
    pub most_threads: Option<Arc<Expr>>,
}

impl Specifiers {
    pub fn has(&self, flag: Flag) -> bool {
        self.flags >> flag as u32 & 1 == 1
    }

    pub fn set(&mut self, flag: Flag) {
        self.flags |= 1 << flag as u32;
    }

    pub fn absorb(&mut self, other: &Self) {
        self.flags |= other.flags;
        self.align = self.align.take().or_else(|| other.align.clone());
        self.most_threads = self.most_threads.take().or_else(|| other.most_threads.clone());
    }
}

/// The type that a declaration starts with.
#[derive(Clone, Debug)]
pub enum Base {
    /// A constructor's, a destructor's or a conversion function's.
    Missing,
    Void,
    Number(Number),
    Auto,
    DecltypeAuto,
    Decltype(Arc<Expr>),
    Underlying(Arc<TypeName>),
    Named(Arc<Path>),
    Class(Arc<Class>),
    Enum(Arc<Enum>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKey {
    Struct,
    Class,
    Union,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub key: ClassKey,
    pub name: Option<Path>,
    pub attributes: Specifiers,
    /// At the `:` before its bases, or at its `{`. `None` if it is only named.
    pub body: Option<Cursor>,
    /// From `#pragma pack`.
    pub pack: Option<u64>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Option<Path>,
    pub is_scoped: bool,
    pub underlying: Option<TypeName>,
    /// At its `{`.
    pub body: Option<Cursor>,
    pub span: Span,
}

/// A step from a type to one built on it.
#[derive(Clone, Debug)]
pub enum Derived {
    Pointer(Qualifiers),
    Reference(Reference),
    Array(Option<Arc<Expr>>),
    Function(Arc<Parameters>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Lvalue,
    Rvalue,
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub base: Base,
    pub qualifiers: Qualifiers,
    /// In the order in which they apply to the base.
    pub derived: Vec<Derived>,
    pub span: Span,
}

impl TypeName {
    pub fn plain(base: Base, span: Span) -> Self {
        Self { base, qualifiers: Qualifiers::NONE, derived: Vec::new(), span }
    }

    pub fn is_deduced(&self) -> bool {
        matches!(self.base, Base::Auto | Base::DecltypeAuto)
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<Name>,
    pub ty: TypeName,
    pub is_pack: bool,
    pub default: Option<Arc<Expr>>,
}

/// A function's parameters, and what follows them.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub list: Vec<Parameter>,
    pub variadic: bool,
    pub qualifiers: Qualifiers,
    pub reference: Option<Reference>,
    /// The condition of `noexcept`.
    pub never_throws: Option<Expr>,
    /// After `->`.
    pub result: Option<TypeName>,
}

#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Option<Path>,
    /// The names in `auto [a, b]`.
    pub bindings: Vec<Name>,
    pub ty: TypeName,
    pub specifiers: Specifiers,
    pub is_pack: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// `= value`, which may be a list.
    Equals(Expr),
    Parentheses(Vec<Expr>),
    /// The expression is the list.
    Braces(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    Deref,
    Address,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::Deref => "*",
            Self::Address => "&",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arith(Arith),
    Compare(Compare),
    And,
    Or,
    Comma,
}

impl Binary {
    /// Each with its symbol, and how tightly it binds.
    pub const ALL: [(&str, Self, u8); 19] = [
        (",", Self::Comma, 0),
        ("||", Self::Or, 1),
        ("&&", Self::And, 2),
        ("|", Self::Arith(Arith::Or), 3),
        ("^", Self::Arith(Arith::Xor), 4),
        ("&", Self::Arith(Arith::And), 5),
        ("==", Self::Compare(Compare::Eq), 6),
        ("!=", Self::Compare(Compare::Ne), 6),
        ("<", Self::Compare(Compare::Lt), 7),
        ("<=", Self::Compare(Compare::Le), 7),
        (">", Self::Compare(Compare::Gt), 7),
        (">=", Self::Compare(Compare::Ge), 7),
        ("<<", Self::Arith(Arith::Shl), 8),
        (">>", Self::Arith(Arith::Shr), 8),
        ("+", Self::Arith(Arith::Add), 9),
        ("-", Self::Arith(Arith::Sub), 9),
        ("*", Self::Arith(Arith::Mul), 10),
        ("/", Self::Arith(Arith::Div), 10),
        ("%", Self::Arith(Arith::Rem), 10),
    ];

    pub fn symbol(self) -> &'static str {
        Self::ALL.iter().find(|(_, op, _)| *op == self).map_or("", |(symbol, ..)| symbol)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// `(T)x`.
    Plain,
    Static,
    Const,
    Reinterpret,
    Dynamic,
}

#[derive(Clone, Debug)]
pub struct Capture {
    /// May be `this`.
    pub name: Name,
    pub by_reference: bool,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub struct Lambda {
    /// Whether what is not listed is captured by reference. `None` if it is not captured.
    pub default_by_reference: Option<bool>,
    pub captures: Vec<Capture>,
    pub specifiers: Specifiers,
    /// One for each `auto` among the parameters.
    pub template: Vec<TemplateParameter>,
    pub parameters: Arc<Parameters>,
    /// The place of the token after its `]`.
    pub after_captures: usize,
    pub body: Cursor,
}

#[derive(Clone, Debug)]
pub struct New {
    pub placement: Vec<Expr>,
    /// Of one element.
    pub ty: TypeName,
    pub count: Option<Arc<Expr>>,
    pub initializer: Option<Initializer>,
    pub is_global: bool,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(Number, u64),
    Null,
    Text(Vec<u8>),
    This,
    Name(Box<Path>),
    /// A name or a member in parentheses, which `decltype` and calls treat differently.
    Group(Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    Assign(Option<Arith>, Box<Expr>, Box<Expr>),
    Increment {
        op: Arith,
        target: Box<Expr>,
        postfix: bool,
    },
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member {
        object: Box<Expr>,
        member: Box<Path>,
        is_arrow: bool,
    },
    Call(Box<Expr>, Vec<Expr>),
    Launch {
        kernel: Box<Expr>,
        configuration: Vec<Expr>,
        arguments: Vec<Expr>,
    },
    Cast(Cast, Box<TypeName>, Box<Expr>),
    /// `T(…)`, `T{…}` or `(T){…}`.
    Construct(Box<TypeName>, Box<Initializer>),
    SizeOf(Box<TypeOrExpr>),
    AlignOf(Box<TypeOrExpr>),
    PackSize(Name),
    Noexcept(Box<Expr>),
    /// `__is_class(T)` and its kin.
    Trait(Name, Arc<[TemplateArgument]>),
    New(Box<New>),
    Delete {
        pointer: Box<Expr>,
        is_array: bool,
        is_global: bool,
    },
    Throw(Option<Box<Expr>>),
    Lambda(Arc<Lambda>),
    /// `pattern...` in a list.
    Expansion(Box<Expr>),
    /// The operands on either side of the `...`, as far as they are written.
    Fold {
        op: Binary,
        left: Option<Box<Expr>>,
        right: Option<Box<Expr>>,
    },
    List(Vec<Expr>),
    /// `.name = value` in a list.
    Field(Name, Box<Expr>),
    /// `[index] = value` in a list.
    Element(Box<Expr>, Box<Expr>),
}

impl Expr {
    /// How the program calls the thing, for naming a buffer after it.
    pub fn label(&self) -> Option<String> {
        Some(match &self.kind {
            ExprKind::Name(path) => path.last.name.to_string(),
            ExprKind::This => "this".to_owned(),
            &ExprKind::Number(number, bits) => number.scalar().show(bits),
            ExprKind::Group(inner)
            | ExprKind::Cast(_, _, inner)
            | ExprKind::Unary(Unary::Address | Unary::Deref, inner) => inner.label()?,
            ExprKind::Member { object, member, is_arrow } => {
                format!("{}{}{}", object.label()?, if *is_arrow { "->" } else { "." }, member.last.name)
            }
            ExprKind::Index(array, index) => {
                format!("{}[{}]", array.label()?, index.label().unwrap_or_else(|| "…".into()))
            }
            _ => return None,
        })
    }
}
