//! Namespaces, `extern "C"` and `using`.

use crate::language::check::names::scope::Directive;
use crate::language::check::prelude::*;

impl Checker {
    /// Up to the `}` of a namespace, or the end of the unit.
    pub fn namespace_members(&mut self) -> Result<()> {
        loop {
            // What only the host's reading has. Where both readings define a name, the device's stands.
            for start in self.cursor().host_only_declarations() {
                self.order += 1;
                super::super::tried(self.reading(start, Self::skippable_declaration))?;
            }
            if self.is("}") || self.cursor().is_at_end() {
                return Ok(());
            }
            self.order += 1;
            self.skippable_declaration()?;
        }
    }

    fn braced_members(&mut self, scope: ScopeId) -> Result<()> {
        self.expect("{")?;
        self.within(Context { scope, ..self.context }, Self::namespace_members)?;
        self.expect("}")
    }

    pub fn linkage_block(&mut self) -> Result<()> {
        self.cursor().at += 2;
        self.braced_members(self.context.scope)
    }

    pub fn namespace(&mut self) -> Result<()> {
        let span = self.cursor().span();
        let is_inline = self.eat("inline");
        self.expect("namespace")?;
        if self.cursor().ahead(1).is("=") {
            let name = self.cursor().name()?;
            self.expect("=")?;
            let target = self.named_namespace()?;
            return self.bind_new(self.context.scope, &name, Symbol::Namespace(target), span);
        }
        let mut scope = self.context.scope;
        if !self[scope].is_namespace() {
            return problem(span, "A namespace cannot be defined here.");
        }
        loop {
            let name = if self.is("{") { Name::default() } else { self.cursor().name()? };
            scope = self.open_namespace(scope, &name, is_inline || name.is_empty(), span)?;
            if !self.eat("::") {
                return self.nested(span, |checker| checker.braced_members(scope));
            }
        }
    }

    fn open_namespace(
        &mut self,
        outer: ScopeId,
        name: &Name,
        is_inline: bool,
        span: Span,
    ) -> Result<ScopeId> {
        let namespace_in = |scope: ScopeId| match self[scope].names.get(name)?.symbol {
            Symbol::Namespace(namespace) => Some(namespace),
            _ => None,
        };
        if let Some(known) = namespace_in(outer) {
            return Ok(known);
        }
        let twin = self[outer]
            .twins()
            .first()
            .filter(|_| !self[outer].is_library)
            .and_then(|&twin| namespace_in(twin));
        let namespace = self.new_scope(outer, ScopeKind::namespace(name, twin));
        if let Some(twin) = twin {
            self.add_twin(twin, namespace);
        }
        self.bind_new(outer, name, Symbol::Namespace(namespace), span)?;
        if is_inline {
            self.add_directive(outer, namespace, true);
        }
        Ok(namespace)
    }

    fn add_directive(&mut self, scope: ScopeId, namespace: ScopeId, is_inline: bool) {
        let order = if self[scope].is_library { 0 } else { self.order };
        self[scope].directives.push(Directive { namespace, order, is_inline });
    }

    /// A namespace's name, and the `;` after it.
    fn named_namespace(&mut self) -> Result<ScopeId> {
        let path = self.parse(|parser| parser.declared_path())?;
        self.expect(";")?;
        match self.look_up_type(&path)? {
            Some(Symbol::Namespace(namespace)) => Ok(namespace),
            _ => {
                self.symbol(&path).and(problem(path.span, format!("`{}` is not a namespace.", path.spell())))
            }
        }
    }

    pub fn using(&mut self) -> Result<()> {
        self.expect("using")?;
        let span = self.cursor().span();
        if self.eat("namespace") {
            let namespace = self.named_namespace()?;
            self.add_directive(self.context.scope, namespace, false);
            return Ok(());
        }
        if self.cursor().ahead(1).is("=") {
            let name = self.cursor().name()?;
            self.expect("=")?;
            let written = self.parse(|parser| parser.type_name())?;
            self.define_alias(&name, &written, span)?;
            return self.expect(";");
        }
        loop {
            self.eat("typename");
            let path = self.parse(|parser| parser.declared_path())?;
            let expands = self.eat("...");
            self.expand_if(expands, span, |checker| checker.using_declaration(&path))?;
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    fn using_declaration(&mut self, path: &ast::Path) -> Result<()> {
        let scope = self.context.scope;
        let name = &path.last.name;
        let base = self.qualifier(path, None)?.and_then(|owner| self[owner].class());
        if let (Some(class), Some(base)) = (self[scope].class(), base)
            && (self[base].name == *name || path.outer.last().is_some_and(|outer| outer.name == *name))
        {
            return self.inherit_constructors(class, base, path.span);
        }
        let Some(found) = self.look_up(path)? else { return self.symbol(path).map(drop) };
        if !matches!(found.symbol, Symbol::Functions(_)) {
            return self.bind_new(scope, name, found.symbol, path.span);
        }
        for id in found.symbol.functions() {
            if let Some(class) = self[scope].class() {
                self[id].access = self[id].access.min(self[class].access);
            }
            self.add_overload(scope, id, path.span)?;
        }
        Ok(())
    }
}
