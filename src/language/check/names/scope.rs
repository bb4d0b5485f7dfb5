//! Scopes, and what their names stand for.

use std::collections::HashMap;

use crate::language::check::prelude::*;

/// A variable or a parameter of a function, or anything else that a name there stands for.
#[derive(Clone, Debug)]
pub struct Object {
    /// The body that may use it. `None` if any may.
    pub body: Option<usize>,
    pub value: Value,
    /// What `decltype` gives.
    pub declared: Ty,
    /// Its value, if it is a constant.
    pub known: Option<(u64, History)>,
}

impl Object {
    pub fn new(body: Option<usize>, value: Value, declared: Ty) -> Self {
        Self { body, value, declared, known: None }
    }
}

/// What kind of thing a template parameter will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Type,
    Value,
    Template,
}

/// Names that the checker answers itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// `threadIdx` and its kin: the first of three coordinates.
    Coordinates(u8),
    Null,
    FunctionName,
    PrettyFunctionName,
    Within,
    AddressOf,
}

#[derive(Clone, Debug)]
pub enum Symbol {
    Type(Ty),
    Namespace(ScopeId),
    Template(TemplateId),
    /// Each with the number of its first declaration.
    Functions(Vec<(FunctionId, u32)>),
    /// An enumerator, or a template's argument.
    Constant(Ty, u64),
    Variable(VariableId),
    Object(Arc<Object>),
    Field(ClassId, Arc<Field>),
    Pack(Sort, Arc<[Symbol]>),
    /// A template parameter whose argument is not known.
    Unknown(Sort),
    BuiltIn(BuiltIn),
    /// Its declaration uses something that is not supported.
    Unusable(Problem),
}

impl Symbol {
    /// Whether it can stand before a `::`.
    pub fn may_qualify(&self) -> bool {
        matches!(self, Self::Type(_) | Self::Namespace(_) | Self::Template(_) | Self::Unusable(_))
            || matches!(self, Self::Pack(sort, _) | Self::Unknown(sort) if *sort != Sort::Value)
    }

    pub fn functions(&self) -> Vec<FunctionId> {
        if let Self::Functions(set) = self { set.iter().map(|&(id, _)| id).collect() } else { Vec::new() }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Namespace(a), Self::Namespace(b)) => a == b,
            (Self::Template(a), Self::Template(b)) => a == b,
            (Self::Variable(a), Self::Variable(b)) => a == b,
            (Self::Constant(a, x), Self::Constant(b, y)) => a == b && x == y,
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub symbol: Symbol,
    /// The number of its declaration.
    pub order: u32,
    pub access: Access,
    pub scope: ScopeId,
}

#[derive(Clone, Debug)]
pub enum ScopeKind {
    Namespace {
        name: Name,
        /// For the program's, the library's namespace of the same name. For the library's, those of each unit.
        twins: Vec<ScopeId>,
    },
    Class(ClassId),
    Enum,
    /// Holds a template's parameters.
    Template,
    /// Holds a function's parameters.
    Function(FunctionId),
    Block,
}

impl ScopeKind {
    pub fn namespace(name: &str, twin: Option<ScopeId>) -> Self {
        Self::Namespace { name: name.into(), twins: twin.into_iter().collect() }
    }
}

/// A `using namespace`, or an inline or unnamed namespace.
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub namespace: ScopeId,
    pub order: u32,
    pub is_inline: bool,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub is_library: bool,
    pub names: HashMap<Name, Entry>,
    /// Classes and enums again, since C lets a function or a variable hide them: `struct stat stat`.
    pub tags: HashMap<Name, Entry>,
    pub directives: Vec<Directive>,
    /// The named locals that end with it.
    pub locals: Vec<usize>,
}

impl Scope {
    pub fn new(parent: Option<ScopeId>, kind: ScopeKind, is_library: bool) -> Self {
        let (names, tags) = Default::default();
        Self { parent, kind, is_library, names, tags, directives: Vec::new(), locals: Vec::new() }
    }

    pub fn is_namespace(&self) -> bool {
        matches!(self.kind, ScopeKind::Namespace { .. })
    }

    pub fn is_local(&self) -> bool {
        matches!(self.kind, ScopeKind::Block | ScopeKind::Function(_))
    }

    pub fn class(&self) -> Option<ClassId> {
        if let ScopeKind::Class(class) = self.kind { Some(class) } else { None }
    }

    pub fn twins(&self) -> &[ScopeId] {
        if let ScopeKind::Namespace { twins, .. } = &self.kind { twins } else { &[] }
    }
}

impl Checker {
    pub fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        self.scopes.push(Scope::new(Some(parent), kind, self[parent].is_library));
        ScopeId(self.scopes.len() - 1)
    }

    pub fn add_twin(&mut self, library: ScopeId, own: ScopeId) {
        if let ScopeKind::Namespace { twins, .. } = &mut self[library].kind {
            twins.push(own);
        }
    }

    /// Checks something in a new scope inside the current one.
    pub fn scoped<T>(&mut self, kind: ScopeKind, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.scope;
        self.context.scope = self.new_scope(outer, kind);
        let checked = check(self);
        self.context.scope = outer;
        checked
    }

    /// A scope and those around it, innermost first.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The scope that a declaration here adds its name to.
    pub fn declaring_scope(&self) -> ScopeId {
        let holds_declarations = |&scope: &ScopeId| !matches!(self[scope].kind, ScopeKind::Template);
        self.outwards(self.context.scope).find(holds_declarations).unwrap_or_default()
    }

    pub fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).find(|&scope| self[scope].is_namespace()).unwrap_or_default()
    }

    pub fn is_in_library(&self) -> bool {
        self[self.context.scope].is_library
    }

    /// Whether a scope lies inside an instance of a template.
    pub fn is_in_template(&self, scope: ScopeId) -> bool {
        self.outwards(scope)
            .any(|scope| matches!(self[scope].kind, ScopeKind::Template) && !self[scope].names.is_empty())
    }

    pub fn entry(&self, scope: ScopeId, symbol: Symbol) -> Entry {
        let access = self[scope].class().map_or(Access::Public, |class| self[class].access);
        Entry { symbol, order: if self[scope].is_library { 0 } else { self.order }, access, scope }
    }

    pub fn bind_in(&mut self, scope: ScopeId, name: &Name, symbol: Symbol) {
        let entry = self.entry(scope, symbol);
        self[scope].names.insert(name.clone(), entry);
    }

    pub fn bind(&mut self, name: &Name, symbol: Symbol) {
        self.bind_in(self.context.scope, name, symbol);
    }

    /// The same for a name that must be new there. Only a class or an enum may be hidden.
    pub fn bind_new(&mut self, scope: ScopeId, name: &Name, symbol: Symbol, span: Span) -> Result<()> {
        match self[scope].names.get(name) {
            Some(known) if known.symbol.is_same_as(&symbol) => return Ok(()),
            Some(known) if matches!(known.symbol, Symbol::Type(_)) && self[scope].tags.contains_key(name) => {
            }
            Some(known) if !matches!(known.symbol, Symbol::Unusable(_)) => {
                return problem(span, format!("`{name}` is declared twice."));
            }
            _ => {}
        }
        self.bind_in(scope, name, symbol);
        Ok(())
    }

    pub fn bind_tag(&mut self, scope: ScopeId, name: &Name, ty: Ty) {
        let entry = self.entry(scope, Symbol::Type(ty));
        self[scope].tags.insert(name.clone(), entry.clone());
        self[scope].names.entry(name.clone()).or_insert(entry);
    }

    /// This point in the program, for checking something that stands here later on.
    pub fn here(&mut self) -> Context {
        let horizon = if self.is_in_library() { u32::MAX } else { self.context.horizon.min(self.order) };
        Context { scope: self.frozen(self.context.scope), horizon }
    }

    /// A copy of the open blocks, which later declarations will not reach.
    fn frozen(&mut self, scope: ScopeId) -> ScopeId {
        let (true, Some(parent)) = (self[scope].is_local(), self[scope].parent) else { return scope };
        self.work += self[scope].names.len() / 4;
        let copy = Scope { parent: Some(self.frozen(parent)), ..self[scope].clone() };
        self.scopes.push(copy);
        ScopeId(self.scopes.len() - 1)
    }

    /// `context`, moved into the class or namespace that a qualified declaration belongs to.
    pub fn moved_into(&mut self, owner: ScopeId, context: Context) -> Context {
        let scope = self.new_scope(owner, ScopeKind::Template);
        let is_template = |&scope: &ScopeId| matches!(self[scope].kind, ScopeKind::Template);
        let headers: Vec<_> = self.outwards(context.scope).take_while(is_template).collect();
        for &header in headers.iter().rev() {
            let names = self[header].names.clone();
            self[scope].names.extend(names);
        }
        Context { scope, ..context }
    }
}
