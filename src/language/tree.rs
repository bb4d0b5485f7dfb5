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
    /// Leaves the expression for a label, because an exception is on its way.
    Goto(usize),
    /// The address of an object that is being made, until the checker knows where it goes.
    Destination,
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

    /// Its operands. Those of a call are in the order in which they are written.
    pub fn parts_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.kind {
            Kind::Constant(..)
            | Kind::GlobalAddress(_)
            | Kind::Function(_)
            | Kind::Coordinate(_)
            | Kind::Local(_)
            | Kind::Address(_)
            | Kind::Current
            | Kind::Goto(_)
            | Kind::Destination => Vec::new(),
            Kind::Deref(a, _) | Kind::Read(a) | Kind::Negate(a) | Kind::Convert(a) | Kind::Retype(a) => {
                vec![a]
            }
            Kind::Arith(_, a, b)
            | Kind::Compare(_, a, b)
            | Kind::Offset { pointer: a, index: b, .. }
            | Kind::Bounded { pointer: a, length: b }
            | Kind::Assign(b, a)
            | Kind::Update { place: a, value: b, .. }
            | Kind::Copy(b, a)
            | Kind::Zero(a, b) => vec![a, b],
            Kind::Conditional(parts) => parts.iter_mut().collect(),
            Kind::Sequence(parts) | Kind::Native(_, parts) => parts.iter_mut().collect(),
            Kind::Declare(_, bytes) => bytes.as_deref_mut().into_iter().collect(),
            Kind::Call(callee, arguments) => std::iter::once(&mut **callee).chain(arguments).collect(),
        }
    }

    /// Calls `visit` on everything in it, operands first.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for part in self.parts_mut() {
            part.walk(visit);
        }
        visit(self);
    }

    pub fn bits(&self) -> Option<u64> {
        if let Kind::Constant(bits, _) = self.kind { Some(bits) } else { None }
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

impl Stmt {
    pub fn expr_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Self::Eval(expr) | Self::Branch { test: expr, .. } | Self::Return(Some(expr), _) => Some(expr),
            _ => None,
        }
    }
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
    /// The first locals arrive from the caller: `this`, the parameters, and then where a struct result goes.
    /// A struct arrives as its address.
    pub incoming: usize,
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
    pub labels: usize,
    /// It has a label or a `switch`, so control can enter a block past a declaration.
    pub may_skip_declarations: bool,
    /// For a kernel, an expression that names it in the device's source.
    pub device_name: String,
    /// From `__launch_bounds__`.
    pub most_threads: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    /// A string literal.
    Text,
    /// The virtual functions of a class, on one side.
    VirtualTable,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    pub home: Home,
    pub span: Span,
    /// What it starts with. The rest is zero.
    pub bytes: Vec<u8>,
    pub role: Role,
    /// It is `__constant__`.
    pub is_in_constant_memory: bool,
    pub value: Option<(u64, History)>,
    /// With its namespaces, if it is the program's own and declared outside any function.
    pub full_name: Option<String>,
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
