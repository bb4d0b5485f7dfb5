//! The names that nearly every file of the checker uses.

pub use std::sync::Arc;

pub use super::Checker;
pub use super::entity::{
    Access, Argument, Callable, Context, Declared, Definition, Field, FunctionKind, Header, Progress,
};
pub use super::expr::value::{Category, Operand, Value, choose, store};
pub use super::ids::{ClassId, EnumId, FunctionId, ScopeId, TemplateId, VariableId};
pub use super::init::Init;
pub use super::names::scope::{Object, ScopeKind, Symbol};
pub use super::ty::{Form, Signature, Ty};
pub use crate::language::front::Cursor;
pub use crate::language::front::ast::{self, ExprKind, Flag, Qualifiers, Reference};
pub use crate::language::front::{Name, Number, Result, past_limit, problem, unsupported};
pub use crate::language::limits;
pub use crate::language::problem::{Problem, Reason};
pub use crate::language::tree::{Expr, History, Kind, Side, Stmt};
pub use crate::language::types::{Length, Packing, Type};
pub use crate::ledger::Span;
