//! The checked program: typed expressions over scalars, in a flat list of statements.
//!
//! Every struct and array is a place in memory here, and is handled through its address.

use std::sync::Arc;

use super::types::{Enumeration, Packing, Type};
use crate::ledger::Home;
use crate::ledger::Name;
use crate::ledger::Span;
use crate::ledger::scalar::{Arith, Compare};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub ty: Type,
    pub span: Span,
}

/// What diagnosis wants to know of a constant's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum History {
    Plain,
    /// `sizeof` went into it, so it counts bytes.
    Bytes,
    /// It wrapped in 32 bits here.
    Wrapped(Span),
}

#[derive(Clone, Debug)]
pub enum Kind {
    Constant(u64, History),
    GlobalAddress(usize),
    Function(usize),
    /// One of the twelve coordinates: `threadIdx`, `blockIdx`, `blockDim` and `gridDim`, each x, y and z.
    Coordinate(u8),

    Local(usize),
    Deref(Box<Expr>, Packing),

    Read(Box<Expr>),
    /// Of a local.
    Address(usize),
    Negate(Box<Expr>),
    Arith(Arith, Box<Expr>, Box<Expr>),
    Compare(Compare, Box<Expr>, Box<Expr>),
    Convert(Box<Expr>),
    /// The same bits under another type.
    Retype(Box<Expr>),
    Offset {
        pointer: Box<Expr>,
        index: Box<Expr>,
        scale: u32,
    },
    /// An [`Kind::Offset`] whose index must stay below `length`, if the place that it leads to is used.
    Bounded {
        pointer: Box<Expr>,
        length: Box<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    /// Its value is that of the last.
    Sequence(Vec<Expr>),

    Assign(Box<Expr>, Box<Expr>),
    /// Stores `value`, within which [`Kind::Current`] is what the place held.
    Update {
        place: Box<Expr>,
        value: Box<Expr>,
        postfix: bool,
    },
    Current,
    /// Copies an object from the second address to the first, which is its value.
    Copy(Box<Expr>, Box<Expr>),
    /// An address and a count of bytes.
    Zero(Box<Expr>, Box<Expr>),
    /// A local's life begins. A variable-length array brings its size.
    Declare(usize, Option<Box<Expr>>),

    Call(Box<Expr>, Vec<Expr>),
    /// A call of the C library or the runtime: an index into the program's sites.
    Native(usize, Vec<Expr>),
}

impl Expr {
    pub fn constant(ty: Type, bits: u64, span: Span) -> Self {
        Self { kind: Kind::Constant(bits, History::Plain), ty, span }
    }

    pub fn nothing(span: Span) -> Self {
        Self::sequence(Vec::new(), span)
    }

    pub fn sequence(parts: Vec<Self>, span: Span) -> Self {
        Self {
            ty: parts.last().map_or(Type::Void, |last| last.ty.clone()),
            kind: Kind::Sequence(parts),
            span,
        }
    }

    pub fn bits(&self) -> Option<u64> {
        if let Kind::Constant(bits, _) = self.kind { Some(bits) } else { None }
    }

    pub fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Local(_) | Kind::Deref(..))
    }

    /// The object of type `ty` that this pointer points at.
    pub fn deref_as(self, ty: Type) -> Self {
        Self { span: self.span, kind: Kind::Deref(Box::new(self), Packing::Aligned), ty }
    }

    pub fn retyped(self, ty: Type) -> Self {
        match self.kind {
            _ if self.ty == ty => self,
            Kind::Constant(..) => Self { ty, ..self },
            _ => Self { span: self.span, kind: Kind::Retype(Box::new(self)), ty },
        }
    }
}

#[derive(Clone, Debug)]
pub enum Stmt {
    /// A statement of the source begins here.
    Step(Span),
    Eval(Expr),
    Label(usize),
    Goto(usize),
    Branch {
        test: Expr,
        when: bool,
        to: usize,
    },
    Return(Option<Expr>, Span),
    /// This local comes into sight.
    Open(usize),
    /// These locals go out of sight.
    Close(Vec<usize>, Span),
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary.
    pub name: Name,
    pub ty: Type,
    pub span: Span,
    pub in_memory: bool,
    pub is_parameter: bool,
    /// What `alignas` asks for, or 1.
    pub align: u64,
    pub enumeration: Option<Arc<Enumeration>>,
    pub value: Option<(u64, History)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    Host,
    Device,
    Both,
    Kernel,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// With its template arguments.
    pub name: String,
    pub side: Side,
    pub span: Span,
    pub parameter_types: Vec<Type>,
    /// The first locals arrive from the caller: a struct as its address, after the address for a struct result.
    pub incoming: usize,
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
    pub labels: usize,
    /// It has a label or a `switch`, so control can enter a block past a declaration.
    pub may_skip_declarations: bool,
    pub is_overloaded: bool,
    /// From `__launch_bounds__`.
    pub most_threads: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    pub home: Home,
    pub span: Span,
    /// A string literal's bytes.
    pub bytes: Vec<u8>,
    pub is_text: bool,
    pub value: Option<(u64, History)>,
    /// It is the program's own, and declared outside any function.
    pub at_file_scope: bool,
    /// It is `__constant__`.
    pub is_in_constant_memory: bool,
    /// What `alignas` asks for, or 1.
    pub align: u64,
    pub enumeration: Option<Arc<Enumeration>>,
}

/// One call of a built-in function, with what the source says of its arguments.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub name: Name,
    pub arguments: Vec<Argument>,
    /// What the result is cast to point at, and what it is assigned to.
    pub result_element: Option<Type>,
    pub result_label: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub ty: Type,
    /// What it pointed at before any cast.
    pub element: Option<Type>,
    pub label: Option<String>,
    /// It is written as a multiple of 2, 4, 8 or 16.
    pub is_scaled: bool,
}
