//! The limits that keep any source quick to refuse. `docs/programs.md` states them.

use crate::memory::size::{GIB, KIB, MIB};

/// There the stack is small, and cannot be chosen. `docs/web.md` states the limits that differ.
pub const IN_BROWSER: bool = cfg!(target_family = "wasm");

/// Of all files together.
pub const SOURCE_BYTES: usize = 2 * MIB as usize;
pub const FILES: usize = 500;
pub const INCLUDE_DEPTH: usize = 200;
/// Tokens that `#include` may read, counting a header afresh in each unit and each time that no guard stops it.
pub const INCLUDED_TOKENS: usize = 4_000_000;
/// Tokens that macro expansion may produce, intermediate ones included.
pub const TOKENS: usize = 2_000_000;
pub const TOKEN_BYTES: usize = 64 * KIB as usize;
/// Brackets, statements, declarators and macro arguments inside one another.
pub const NESTING: usize = if IN_BROWSER { 80 } else { 256 };
/// The names, pointers and template arguments in one type.
pub const TYPE_PARTS: usize = 256;
/// Operators chained in one expression, and `else if`s in one statement.
pub const CHAIN: usize = if IN_BROWSER { 300 } else { 2_000 };
/// The depth of expressions and statements, counted through the templates and `constexpr` calls that they need.
pub const TOTAL_NESTING: usize = if IN_BROWSER { 400 } else { 6_000 };
pub const MEMBERS: usize = 2_000;
pub const TEMPLATE_DEPTH: usize = if IN_BROWSER { 80 } else { 512 };
pub const TEMPLATE_INSTANCES: usize = 20_000;
/// Expressions and statements checked, counting each template instance and `constexpr` call afresh.
pub const EXPRESSIONS: usize = 2_000_000;
pub const OBJECT_BYTES: u64 = 1 << 40;
/// A larger variable is refused, and a larger `malloc` returns null.
pub const HOST_BYTES: u64 = 128 * GIB;
