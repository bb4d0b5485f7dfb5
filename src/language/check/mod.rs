//! Syntax tree to typed tree: names, types, overloads, templates and constants.

mod call;
mod constant;
mod convert;
mod declare;
mod expression;
mod function;
mod index;
mod initialize;
mod lifetime;
mod object;
mod operator;
mod overload;
mod resolve;
mod statement;
mod structure;
mod template;
mod volatile;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::{Arc, LazyLock};

use super::front::{self, Name, Remarks, Result, ast, past_limit, problem, refuse_name};
use super::limits;
use super::tree::{Expr, Function, Global, Kind, Local, Site, Stmt};
use super::types::{Enumeration, Signature, TemplateValue, Type, Types};
use crate::ledger::Span;
use crate::ledger::Wrap;
use crate::ledger::scalar::Scalar;
use crate::memory::size::count;

/// The checked program. Function 0 sets up the globals and calls `main`.
#[derive(Clone, Default)]
pub struct Checked {
    pub types: Types,
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub sites: Vec<Site>,
    /// Constants that wrapped.
    pub wraps: BTreeMap<Span, Wrap>,
}

#[derive(Clone)]
enum Symbol {
    Type(Type),
    StructTemplate(usize),
    Functions(Vec<usize>),
    Constant(Expr),
    Local(usize),
    Global(usize),
    /// Under a key of its own, beside the enum's type.
    Enumeration(Arc<Enumeration>),
    /// `threadIdx` and its kin: the first of three coordinates.
    Coordinates(u8),
}

#[derive(Clone)]
struct Scope {
    parent: Option<usize>,
    names: HashMap<Name, Symbol>,
    /// The function whose locals it holds.
    function: usize,
}

const LIBRARY: usize = 0;
const FILE: usize = 1;

/// A declared function or function template.
#[derive(Clone)]
struct Overload {
    source: Arc<ast::Function>,
    /// The declaration that gave the default arguments.
    defaults: Arc<ast::Function>,
    scope: usize,
    /// A template has one for each instance instead.
    signature: Option<Signature>,
}

/// A function whose body is wanted.
#[derive(Clone)]
struct Instance {
    overload: usize,
    source: Arc<ast::Function>,
    scope: usize,
    signature: Signature,
    /// The line of the program that first needed it, and through how many templates.
    needed_on: Span,
    depth: usize,
    started: bool,
}

/// The function being checked.
#[derive(Clone, Default)]
struct Body {
    function: Function,
    /// `None` until the first `return` settles an `auto`.
    result: Option<Type>,
    id: usize,
    breaks: Vec<statement::Exit>,
    continues: Vec<statement::Exit>,
    /// Every object that needs destroying, and those whose life may have begun at this point.
    objects: Vec<lifetime::Object>,
    live: Vec<lifetime::Object>,
    switches: Vec<Vec<(Option<u64>, usize)>>,
    labels: HashMap<Name, statement::NamedLabel>,
    /// Where every `return` goes, and the local that carries its value.
    exit: usize,
    returned: Option<usize>,
}

#[derive(Clone, Default)]
struct Checker {
    out: Checked,
    scopes: Vec<Scope>,
    scope: usize,
    body: Body,
    overloads: Vec<Overload>,
    specializations: Vec<Arc<ast::Function>>,
    struct_templates: Vec<template::StructTemplate>,
    /// The source of each struct, and the scope of the names that it declares.
    struct_sources: HashMap<usize, (Arc<ast::Struct>, usize)>,
    struct_instances: HashMap<(usize, Vec<TemplateValue>), usize>,
    instance_ids: HashMap<(usize, Vec<TemplateValue>), usize>,
    instances: Vec<Instance>,
    queue: VecDeque<usize>,
    dynamic_shared: Option<usize>,
    /// The variables, by scope and name, and the members that are declared `volatile`.
    volatile_variables: HashSet<(usize, Name)>,
    volatile_members: HashSet<Name>,
    /// How deep the checker is inside instances and `constexpr` calls.
    depth: usize,
    nesting: usize,
    work: usize,
    wants_constant: bool,
    /// Inside a `constexpr` call, where variables are constants that assignments replace.
    evaluating: bool,
}

/// A checker that has read the library. Each program starts from a copy.
static PREPARED: LazyLock<Result<Checker>> = LazyLock::new(|| {
    let mut checker = Checker::default();
    checker.scopes.push(Scope { parent: None, names: HashMap::new(), function: 0 });
    checker.new_scope(LIBRARY);
    for (index, name) in ["threadIdx", "blockIdx", "blockDim", "gridDim"].into_iter().enumerate() {
        checker.scopes[LIBRARY].names.insert(name.into(), Symbol::Coordinates(3 * index as u8));
    }
    checker.out.functions.push(Function::default());
    for item in front::library()? {
        checker.declaration(&item.declaration)?;
    }
    checker.scope = FILE;
    Ok(checker)
});

pub fn check(unit: &ast::Unit, remarks: &Remarks) -> Result<Checked> {
    refuse_undeclared(unit, remarks)?;
    let mut checker = PREPARED.clone()?;
    for item in &unit.items {
        checker.declaration(&item.declaration)?;
        checker.end_temporaries(0, Span::BUILT_IN)?;
    }
    checker.finish_start()?;
    while let Some(id) = checker.queue.pop_front() {
        checker.function_body(id)?;
    }
    Ok(checker.out)
}

/// Lists every missing name at once, since a fragment may lack many.
fn refuse_undeclared(unit: &ast::Unit, remarks: &Remarks) -> Result<()> {
    let missing_headers = &remarks.missing_headers[..];
    let is_built_in = |name: &str| call::FORMS.contains(&name) || expression::NAMES.contains(&name);
    let missing: Vec<_> = unit.undeclared.iter().filter(|(name, _)| !is_built_in(name)).collect();
    let Some((_, span)) = missing.first() else { return Ok(()) };
    for (name, span) in &missing {
        // A short one, such as `half` or `map`, is more likely the fragment's own.
        if name.len() > 4 {
            refuse_name(name, *span)?;
        }
        if name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase))
            && missing_headers.is_empty()
            && missing.len() == 1
        {
            return problem(
                *span,
                format!("`{name}` is not declared, or is a part of the CUDA runtime that is not supported."),
            );
        }
    }
    let names: Vec<String> = missing
        .iter()
        .take(40)
        .map(|(name, span)| format!("`{name}` (line {})", remarks.spans.named_line(*span)))
        .collect();
    let source = remarks.cite_missing_headers();
    problem(*span, format!("Nothing declares {}.{source}", names.join(", ")))
}

impl Checker {
    fn find(&self, name: &str, mut scope: usize) -> Option<(&Symbol, usize)> {
        loop {
            if let Some(symbol) = self.scopes[scope].names.get(name) {
                return Some((symbol, scope));
            }
            scope = self.scopes[scope].parent?;
        }
    }

    /// A path's symbol, and the scope that holds it.
    fn trace(&self, path: &ast::Path) -> Option<(&Symbol, usize)> {
        let scope = if path.in_library { LIBRARY } else { self.scope };
        let qualified = path.qualifier.as_ref().and_then(|outer| {
            let in_struct = || match self.find(outer, scope)? {
                (Symbol::Type(ty), _) => {
                    let (_, inner) = self.struct_source(ty)?;
                    Some((self.scopes[inner].names.get(&path.name)?, inner))
                }
                _ => None,
            };
            let in_enum = self.find(&format!("{outer}::{}", path.name), scope);
            in_enum.or_else(in_struct).or_else(|| self.find(&path.name, scope.min(FILE)))
        });
        qualified.or_else(|| self.find(&path.name, scope))
    }

    fn lookup(&self, path: &ast::Path) -> Option<Symbol> {
        self.trace(path).map(|(symbol, _)| symbol.clone())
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
            let limit = count(limits::TOTAL_NESTING as u64);
            return past_limit(
                span,
                format!("The code, with what it calls for, is nested past the limit of {limit} levels."),
            );
        }
        self.nesting += 1;
        let checked = check(self);
        self.nesting -= 1;
        checked
    }

    fn bind(&mut self, name: &Name, symbol: Symbol) {
        self.scopes[self.scope].names.insert(name.clone(), symbol);
    }

    fn new_scope(&mut self, parent: usize) -> usize {
        self.scopes.push(Scope { parent: Some(parent), names: HashMap::new(), function: self.body.id });
        self.scopes.len() - 1
    }

    fn within<T>(&mut self, scope: usize, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let checked = check(self);
        self.scope = outer;
        checked
    }

    fn push(&mut self, statement: Stmt) {
        self.body.function.body.push(statement);
    }

    fn eval(&mut self, expr: Expr) {
        self.push(Stmt::Eval(expr));
    }

    fn new_label(&mut self) -> usize {
        self.body.function.labels += 1;
        self.body.function.labels - 1
    }

    fn new_local(&mut self, name: Name, ty: Type, span: Span) -> usize {
        let locals = &mut self.body.function.locals;
        locals.push(Local {
            name,
            in_memory: ty.register().is_none(),
            ty,
            span,
            is_parameter: false,
            align: 1,
            enumeration: None,
            value: None,
        });
        locals.len() - 1
    }

    fn local(&self, id: usize, span: Span) -> Expr {
        Expr { kind: Kind::Local(id), ty: self.body.function.locals[id].ty.clone(), span }
    }

    fn temporary(&mut self, ty: Type, span: Span) -> Expr {
        let id = self.new_local(Name::default(), ty, span);
        self.local(id, span)
    }

    /// Evaluates a scalar once, among `steps`, and gives an expression that reads it again.
    fn keep(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Expr {
        if matches!(value.kind, Kind::Constant(..) | Kind::Address(_) | Kind::GlobalAddress(_)) {
            return value;
        }
        let holder = self.temporary(value.ty.clone(), value.span);
        steps.push(store(holder.clone(), value));
        self.value(holder)
    }

    fn type_name(&self, ty: &Type) -> String {
        format!("`{}`", self.out.types.name(ty))
    }
}

/// An assignment between scalars of one type.
fn store(place: Expr, value: Expr) -> Expr {
    Expr { ty: place.ty.clone(), span: place.span, kind: Kind::Assign(Box::new(place), Box::new(value)) }
}

fn number(scalar: Scalar, bits: u64, span: Span) -> Expr {
    Expr::constant(Type::Scalar(scalar), bits, span)
}
