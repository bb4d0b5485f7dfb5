//! Tokens to typed tree, by the rules of C++17 as g++ applies them.
//!
//! Declarations are read in order. A function's body is read only once it is needed, and a template's once for each
//! set of arguments, so no code is ever checked with a type unknown. A [`Context`] keeps later declarations out of
//! such a body's sight.

#![expect(
    clippy::redundant_closure_for_method_calls,
    reason = "a path to a method of `Parser` would fix its lifetime"
)]

mod body;
mod call;
mod closure;
mod constant;
mod declare;
mod entity;
mod evaluate;
mod expr;
mod ids;
mod init;
mod link;
mod names;
mod prelude;
mod resolve;
mod routine;
mod template;
mod ty;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

pub use closure::Closure;
use prelude::*;

use super::front::parse::Parser;
use super::front::{self, Remarks};
use super::library::STANDARD_WORDS;
use super::project::Project;
use super::tree::{Function, Global, Site};
use super::types::Types;
use crate::ledger::{Remark, Spans, Wrap};
use crate::memory::size::count;
use entity::{Class, Enum, Template, Variable};
use names::scope::Scope;

/// The checked program. Function 0 sets up the globals and calls `main`.
#[derive(Clone, Default)]
pub struct Checked {
    pub types: Types,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub sites: Vec<Site>,
    /// Constants that wrapped.
    pub wraps: BTreeMap<Span, Wrap>,
    /// The lambdas that the host makes for kernels, by the numbers of their classes.
    pub closures: BTreeMap<usize, Closure>,
    pub has_main: bool,
    /// The program has its own global `operator new`.
    pub replaces_new: bool,
}

#[derive(Clone, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Checker {
    out: Checked,
    scopes: Vec<Scope>,
    classes: Vec<Class>,
    enums: Vec<Enum>,
    functions: Vec<Callable>,
    variables: Vec<Variable>,
    templates: Vec<Template>,
    instances: template::Instances,
    linker: routine::Linker,
    /// What the `const` globals hold, as far as that is known before the program runs.
    known_globals: HashMap<usize, evaluate::Cells>,
    defaulted: HashMap<FunctionId, body::Defaulted>,
    /// `std::initializer_list`.
    list_template: Option<TemplateId>,
    /// The names that may be member templates.
    template_names: HashSet<Name>,
    /// What to say, after a name that is not declared, of the headers that were not found.
    missing_headers: String,
    /// The library's functions whose headers the program does not include.
    not_included: HashSet<&'static str>,
    spans: Arc<Spans>,
    /// Which of the project's files are units.
    is_unit: Vec<bool>,
    /// What was left out because it is not supported and not needed.
    skipped: Vec<Remark>,
    /// The program has a `try`, so calls must look out for exceptions.
    has_handlers: bool,
    /// The program declares an `operator delete`.
    has_own_delete: bool,
    /// The number of the latest declaration. The library's are all 0.
    order: u32,

    cursor: Option<Cursor>,
    context: Context,
    expansion: template::Expansion,
    body: body::Body,
    /// The line of the program for whose sake that is checked.
    needed_on: Span,
    /// How many bodies have been begun.
    bodies: usize,
    /// Inside `sizeof`, `decltype` and their kin.
    is_unevaluated: bool,
    /// Functions that are not `constexpr` may be run while checking too.
    evaluates_any_call: bool,
    /// How deep the checker is inside instances and `constexpr` calls.
    depth: usize,
    nesting: usize,
    work: usize,
}

macro_rules! indexed {
    ($($id:ty => $list:ident: $item:ty),*) => {$(
        impl Index<$id> for Checker {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }

        impl IndexMut<$id> for Checker {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0]
            }
        }
    )*};
}
indexed!(
    ScopeId => scopes: Scope,
    ClassId => classes: Class,
    EnumId => enums: Enum,
    FunctionId => functions: Callable,
    VariableId => variables: Variable,
    TemplateId => templates: Template
);

/// The library's outermost namespace. Each unit has one of its own, which falls back on this.
const LIBRARY: ScopeId = ScopeId(0);

/// Checkers that have read the basic library, and the standard one too. Each program starts from a copy of one.
static WITH_BASIC_LIBRARY: LazyLock<Result<Checker>> = LazyLock::new(|| {
    let mut checker = Checker::default();
    checker.scopes.push(Scope::new(None, ScopeKind::namespace("", None), true));
    checker.context = Context { scope: LIBRARY, horizon: u32::MAX };
    checker.declare_built_ins();
    checker.with_library(front::basic_library()?)
});
static WITH_STANDARD_LIBRARY: LazyLock<Result<Checker>> =
    LazyLock::new(|| WITH_BASIC_LIBRARY.clone()?.with_library(front::standard_library()?));

/// `units` are the translation units, each at its start.
pub fn check(project: &Project<'_>, units: &[Cursor], remarks: &mut Remarks) -> Result<Checked> {
    let uses_standard = units.iter().flat_map(Cursor::tokens).any(|token| token.is_any(&STANDARD_WORDS));
    let mut checker = if uses_standard { WITH_STANDARD_LIBRARY.clone() } else { WITH_BASIC_LIBRARY.clone() }?;
    checker.missing_headers = remarks.cite_missing_headers();
    checker.not_included = names::optional::not_included(&remarks.built_in_headers);
    checker.spans = remarks.spans.clone();
    checker.is_unit = project.files.iter().map(|file| file.is_unit).collect();
    checker.has_handlers = units.iter().flat_map(Cursor::tokens).any(|token| token.is("try"));
    let mut pairs = units.iter().flat_map(|unit| unit.tokens().windows(2));
    checker.has_own_delete = pairs.any(|pair| pair[0].is("operator") && pair[1].is("delete"));
    checker.linker.has_several_units = units.len() > 1;
    let read = units.iter().try_for_each(|unit| {
        checker.order += 1;
        checker.scopes.push(Scope::new(None, ScopeKind::namespace("", Some(LIBRARY)), false));
        let scope = ScopeId(checker.scopes.len() - 1);
        checker.add_twin(LIBRARY, scope);
        checker.context = Context { scope, horizon: u32::MAX };
        checker.read_unit(unit.clone())
    });
    let linked = read.and_then(|()| checker.link());
    for remark in std::mem::take(&mut checker.skipped) {
        remark.add_to(&mut remarks.repairs);
    }
    linked.map_err(|error| checker.with_all_undeclared(error, units))?;
    Ok(checker.out)
}

impl Checker {
    fn with_library(mut self, start: Cursor) -> Result<Self> {
        self.read_unit(start)?;
        self.work = 0;
        Ok(self)
    }

    fn read_unit(&mut self, start: Cursor) -> Result<()> {
        self.template_names.extend(start.template_names());
        self.reading(start, |checker| {
            checker.namespace_members()?;
            if checker.cursor().is_at_end() { Ok(()) } else { checker.cursor().expected("a declaration") }
        })
    }

    fn is_in_header(&self, span: Span) -> bool {
        self.spans.place(span).is_some_and(|place| self.is_unit.get(place.file as usize) == Some(&false))
    }

    /// nvcc hands such a file to a C compiler, which needs no cast after `malloc`, and allows `++` on a `bool`.
    fn is_in_c_file(&self, span: Span) -> bool {
        self.spans
            .file_name(span)
            .is_some_and(|name| name.rsplit_once('.').is_some_and(|(_, extension)| extension == "c"))
    }

    /// Where the tokens are being read.
    fn cursor(&mut self) -> &mut Cursor {
        self.cursor.get_or_insert_with(Cursor::empty)
    }

    fn is(&mut self, text: &str) -> bool {
        self.cursor().is(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.cursor().eat(text)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        self.cursor().expect(text)
    }

    /// Reads from elsewhere, and then comes back.
    fn reading<T>(&mut self, start: Cursor, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cursor.replace(start);
        let found = read(self);
        self.cursor = outer;
        found
    }

    /// Has the parser read the next piece.
    fn parse<T>(&mut self, read: impl FnOnce(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let cursor = self.cursor().clone();
        let mut parser = Parser::new(cursor, self);
        let found = read(&mut parser);
        let Parser { cursor, undeclared, .. } = parser;
        self.cursor = Some(cursor);
        match (found, undeclared) {
            (Err(error), Some(path)) if error.reason == Reason::Mistake => self.symbol(&path).and(Err(error)),
            (found, _) => found,
        }
    }

    /// Checks something that was written elsewhere.
    fn within<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let expansion = std::mem::take(&mut self.expansion);
        let checked = check(self);
        self.context = outer;
        self.expansion = expansion;
        checked
    }

    /// Checks something whose type alone matters.
    fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unevaluated, true);
        let checked = check(self);
        self.is_unevaluated = outer;
        checked
    }

    /// Counts work against the limit, in units of one expression.
    fn charge(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > limits::EXPRESSIONS {
            let limit = count(limits::EXPRESSIONS as u64);
            return past_limit(
                span,
                format!("The program, with its templates, is past the limit of {limit} expressions."),
            );
        }
        Ok(())
    }

    /// Every recursion of the checker passes through here, which bounds its stack and its time.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.charge(1, span)?;
        if self.nesting >= limits::TOTAL_NESTING {
            return Err(nested_too_deeply(span));
        }
        self.nesting += 1;
        let checked = check(self);
        self.nesting -= 1;
        checked
    }

    /// One level further into templates, default arguments or `constexpr` calls.
    fn deeper<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::TEMPLATE_DEPTH {
            let limit = limits::TEMPLATE_DEPTH;
            return past_limit(
                span,
                format!("Templates or `constexpr` calls are nested past the limit of {limit}."),
            );
        }
        self.depth += 1;
        let checked = self.nested(span, check);
        self.depth -= 1;
        checked.map_err(|error| error.blamed_on(span))
    }
}

fn nested_too_deeply(span: Span) -> Problem {
    let limit = count(limits::TOTAL_NESTING as u64);
    Problem::limit(
        span,
        format!("The code, with what it calls for, is nested past the limit of {limit} levels."),
    )
}

/// Turns a failure that only rules out one candidate into `None`.
fn tried<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.allows_another_try() => Ok(None),
        other => other.map(Some),
    }
}
