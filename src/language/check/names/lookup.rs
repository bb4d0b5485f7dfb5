//! Finds what a name or a path stands for.

use super::scope::{Directive, Entry, Sort};
use crate::language::check::entity::TemplateBody;
use crate::language::check::prelude::*;
use crate::language::check::{LIBRARY, tried};
use crate::language::front::parse::{Meaning, Names};

/// Before a `::` or after `struct`, only types and namespaces count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Anything,
    Type,
}

#[derive(Clone, Copy)]
struct Query<'a> {
    name: &'a Name,
    wanted: Wanted,
    horizon: u32,
    span: Span,
}

impl Checker {
    fn query<'a>(&self, name: &'a Name, wanted: Wanted, span: Span) -> Query<'a> {
        Query { name, wanted, horizon: self.context.horizon, span }
    }

    /// What a scope itself declares.
    fn declared_in(&self, scope: ScopeId, query: Query<'_>) -> Option<Entry> {
        let scope = &self[scope];
        let horizon = if scope.is_namespace() { query.horizon } else { u32::MAX };
        let suits = |entry: &&Entry| {
            entry.order <= horizon && (query.wanted == Wanted::Anything || entry.symbol.may_qualify())
        };
        let mut entry = scope
            .names
            .get(query.name)
            .filter(suits)
            .or_else(|| scope.tags.get(query.name).filter(suits))?
            .clone();
        if let Symbol::Functions(set) = &mut entry.symbol {
            set.retain(|&(_, order)| order <= horizon);
        }
        Some(entry)
    }

    /// Joins two findings of one name. The whole library is always in sight, so the program's own wins over it.
    fn merged(&self, a: Option<Entry>, b: Option<Entry>, query: Query<'_>) -> Result<Option<Entry>> {
        let (mut a, b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return Ok(a.or(b)),
        };
        if let (Symbol::Functions(set), Symbol::Functions(more)) = (&mut a.symbol, &b.symbol) {
            let new: Vec<_> =
                more.iter().filter(|(id, _)| set.iter().all(|(known, _)| known != id)).collect();
            set.extend(new);
            return Ok(Some(a));
        }
        if a.symbol.is_same_as(&b.symbol) || self[b.scope].is_library {
            return Ok(Some(a));
        }
        if self[a.scope].is_library {
            return Ok(Some(b));
        }
        let [a, b] = [a, b].map(|entry| self.qualified_name(entry.scope, query.name));
        problem(query.span, format!("`{}` is ambiguous: it may be `{a}` or `{b}`.", query.name))
    }

    /// A namespace, with its counterpart in the library.
    fn with_twin(&self, namespace: ScopeId) -> Vec<ScopeId> {
        let twins = if self[namespace].is_library {
            let root = self.outwards(self.context.scope).last();
            self[namespace]
                .twins()
                .iter()
                .copied()
                .filter(|&twin| self.outwards(twin).last() == root)
                .collect()
        } else {
            self[namespace].twins().to_vec()
        };
        [vec![namespace], twins].concat()
    }

    /// Adds the namespaces that those in `reached` lead to through the directives that `follows` accepts.
    fn follow_directives(
        &self,
        reached: &mut Vec<ScopeId>,
        query: Query<'_>,
        follows: fn(&Directive) -> bool,
    ) {
        let mut next = 0;
        while let Some(&scope) = reached.get(next) {
            next += 1;
            for directive in self[scope].directives.iter().filter(|directive| follows(directive)) {
                if directive.order <= query.horizon || self[scope].is_local() {
                    for namespace in self.with_twin(directive.namespace) {
                        if !reached.contains(&namespace) {
                            reached.push(namespace);
                        }
                    }
                }
            }
        }
    }

    fn in_any_of(&self, scopes: &[ScopeId], query: Query<'_>) -> Result<Option<Entry>> {
        scopes
            .iter()
            .try_fold(None, |found, &scope| self.merged(found, self.declared_in(scope, query), query))
    }

    fn in_namespace(&self, namespace: ScopeId, query: Query<'_>) -> Result<Option<Entry>> {
        let mut reached = self.with_twin(namespace);
        self.follow_directives(&mut reached, query, |directive| directive.is_inline);
        if let Some(entry) = self.in_any_of(&reached, query)? {
            return Ok(Some(entry));
        }
        self.follow_directives(&mut reached, query, |_| true);
        self.in_any_of(&reached, query)
    }

    /// The functions of a name that a namespace itself declares, up to `horizon`.
    pub fn functions_in(&self, namespace: ScopeId, name: &Name, horizon: u32) -> Vec<FunctionId> {
        let query = Query { name, wanted: Wanted::Anything, horizon, span: Span::BUILT_IN };
        let mut reached = self.with_twin(namespace);
        if self.is_in_library() {
            reached.extend(self[namespace].twins());
        }
        self.follow_directives(&mut reached, query, |directive| directive.is_inline);
        let entries = reached.into_iter().filter_map(|scope| self.declared_in(scope, query));
        entries.flat_map(|entry| entry.symbol.functions()).collect()
    }

    fn in_class(&self, class: ClassId, query: Query<'_>, sees_dependent: bool) -> Result<Option<Entry>> {
        if let Some(entry) = self.declared_in(self[class].scope, query) {
            return Ok(Some(entry));
        }
        let mut found: Option<Entry> = None;
        for base in self[class].bases.iter().filter(|base| sees_dependent || !base.is_dependent) {
            let Some(entry) = self.in_class(base.class, query, true)? else { continue };
            if found
                .as_ref()
                .is_some_and(|known| known.scope != entry.scope && !known.symbol.is_same_as(&entry.symbol))
            {
                let class = self.quoted(&class.ty());
                return problem(
                    query.span,
                    format!("`{}` is ambiguous: two bases of {class} have one.", query.name),
                );
            }
            found = Some(entry);
        }
        Ok(found)
    }

    fn in_scope(&mut self, scope: ScopeId, query: Query<'_>) -> Result<Option<Entry>> {
        match self[scope].kind {
            ScopeKind::Namespace { .. } => self.in_namespace(scope, query),
            ScopeKind::Class(class) => {
                self.try_to_complete(class, query.span)?;
                self.in_class(class, query, true)
            }
            _ => Ok(self.declared_in(scope, query)),
        }
    }

    pub fn member(&mut self, class: ClassId, name: &Name, span: Span) -> Result<Option<Entry>> {
        self.in_scope(self[class].scope, self.query(name, Wanted::Anything, span))
    }

    /// Outwards from `start`. What a `using namespace` brings counts as declared where the two scopes meet.
    fn unqualified(&self, start: ScopeId, query: Query<'_>) -> Result<Option<Entry>> {
        let mut nominated = Vec::new();
        for scope in self.outwards(start) {
            if let Some(class) = self[scope].class() {
                match self.in_class(class, query, false)? {
                    None => continue,
                    found => return Ok(found),
                }
            }
            let mut here = if self[scope].is_namespace() { self.with_twin(scope) } else { vec![scope] };
            let own = here.len();
            self.follow_directives(&mut here, query, |_| true);
            nominated.extend(here.drain(own..));
            if self[scope].is_namespace() {
                let meets_here =
                    |other: &mut ScopeId| self.outwards(*other).any(|outer| here.contains(&outer));
                let met: Vec<_> = nominated.extract_if(.., meets_here).collect();
                here.extend(met);
            }
            if let Some(entry) = self.in_any_of(&here, query)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    pub fn find(&self, name: &Name, span: Span) -> Result<Option<Entry>> {
        self.unqualified(self.context.scope, self.query(name, Wanted::Anything, span))
    }

    /// The free functions of a name that are in sight. For an operator, a class's members do not hide them.
    pub fn free_functions(&self, name: &Name, span: Span) -> Result<Vec<FunctionId>> {
        let query = self.query(name, Wanted::Anything, span);
        let mut found = self.unqualified(self.context.scope, query)?;
        if found.as_ref().is_some_and(|entry| self[entry.scope].class().is_some()) {
            found = self.unqualified(self.namespace_around(self.context.scope), query)?;
        }
        Ok(found.map_or_else(Vec::new, |entry| entry.symbol.functions()))
    }

    /// The scope that the qualifiers of a path name. `object` is the class after whose `.` it stands.
    pub fn qualifier(&mut self, path: &ast::Path, object: Option<ClassId>) -> Result<Option<ScopeId>> {
        let mut scope = path.is_global.then(|| self.outwards(self.context.scope).last().unwrap_or(LIBRARY));
        if let Some(root) = &path.root {
            let ty = self.decltype(root)?;
            scope = Some(self.scope_of(&ty, path.span)?);
        }
        for segment in &path.outer {
            let query = self.query(&segment.name, Wanted::Type, path.span);
            let found = match (scope, object) {
                (Some(scope), _) => self.in_scope(scope, query)?,
                (None, Some(class)) => match self.in_scope(self[class].scope, query)? {
                    None => self.unqualified(self.context.scope, query)?,
                    found => found,
                },
                (None, None) => self.unqualified(self.context.scope, query)?,
            };
            let Some(entry) = found else { return self.undeclared(scope, &segment.name, path.span) };
            scope = Some(match self.usable(entry.symbol, path.span)? {
                Symbol::Namespace(namespace) => namespace,
                symbol => {
                    let ty = self.type_named(symbol, segment, path.span)?;
                    self.scope_of(&ty, path.span)?
                }
            });
        }
        Ok(scope)
    }

    fn scope_of(&self, ty: &Ty, span: Span) -> Result<ScopeId> {
        match ty.form {
            Form::Class(class) => Ok(self[class].scope),
            Form::Enum(id) => Ok(self[id].scope),
            _ => problem(span, format!("{} has no members.", self.quoted(ty))),
        }
    }

    fn look_up_as(&mut self, path: &ast::Path, wanted: Wanted) -> Result<(Option<ScopeId>, Option<Entry>)> {
        let query = self.query(&path.last.name, wanted, path.span);
        Ok(match self.qualifier(path, None)? {
            Some(scope) => (Some(scope), self.in_scope(scope, query)?),
            None => (None, self.unqualified(self.context.scope, query)?),
        })
    }

    /// The last name of a path, without its template arguments. A pack stays a pack.
    pub fn look_up(&mut self, path: &ast::Path) -> Result<Option<Entry>> {
        Ok(self.look_up_as(path, Wanted::Anything)?.1)
    }

    pub fn look_up_type(&mut self, path: &ast::Path) -> Result<Option<Symbol>> {
        self.look_up_as(path, Wanted::Type)?.1.map(|entry| self.usable(entry.symbol, path.span)).transpose()
    }

    /// What a path stands for, if the code here may use it.
    pub fn symbol(&mut self, path: &ast::Path) -> Result<Symbol> {
        match self.look_up_as(path, Wanted::Anything)? {
            (_, Some(entry)) => self.accessible(entry, &path.last.name, path.span),
            (scope, None) => self.undeclared(scope, &path.last.name, path.span),
        }
    }

    /// Takes the current element of a pack.
    pub fn usable(&mut self, symbol: Symbol, span: Span) -> Result<Symbol> {
        match symbol {
            Symbol::Pack(_, items) => self.expansion.element(&items, span),
            Symbol::Unknown(_) => problem(span, "This depends on a template's arguments."),
            Symbol::Unusable(cause) => Err(cause),
            known => Ok(known),
        }
    }

    /// Something that the library declares, by its path.
    pub fn library_symbol(&mut self, names: &[&str]) -> Result<Symbol> {
        let mut symbol = Symbol::Namespace(LIBRARY);
        for &name in names {
            let found =
                if let Symbol::Namespace(scope) = symbol { self[scope].names.get(name) } else { None };
            let Some(entry) = found else { return problem(None, format!("The library lacks `{name}`.")) };
            symbol = entry.symbol.clone();
        }
        Ok(symbol)
    }
}

impl Names for Checker {
    fn meaning(&mut self, path: &ast::Path) -> Result<Meaning> {
        self.charge(1, path.span)?;
        let expansion = std::mem::take(&mut self.expansion);
        let found = self.unevaluated(|checker| checker.look_up_as(path, Wanted::Anything));
        self.expansion = expansion;
        let symbol = match found {
            Err(error) if error.may_be_skipped() => return Ok(Meaning::Undeclared),
            Ok((_, None)) => return Ok(Meaning::Undeclared),
            found => tried(found)?.and_then(|(_, entry)| entry),
        };
        let Some(Entry { symbol, .. }) = symbol else { return Ok(Meaning::Unknown) };
        Ok(match symbol {
            Symbol::Type(ty) if self.template_named(&ty, &path.last.name).is_some() => Meaning::TypeTemplate,
            Symbol::Type(_) | Symbol::Unknown(Sort::Type) | Symbol::Pack(Sort::Type, _) => Meaning::Type,
            Symbol::Template(id) if matches!(self[id].body, TemplateBody::Variable(..)) => {
                Meaning::ValueTemplate
            }
            Symbol::Template(_) | Symbol::Unknown(Sort::Template) => Meaning::TypeTemplate,
            Symbol::Functions(set) if set.iter().any(|&(id, _)| self[id].is_template) => {
                Meaning::ValueTemplate
            }
            Symbol::Unusable(_) => Meaning::Undeclared,
            _ => Meaning::Value,
        })
    }

    fn may_be_member_template(&self, name: &Name) -> bool {
        self.template_names.contains(name)
    }
}
