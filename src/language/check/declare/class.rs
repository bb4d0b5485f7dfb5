//! Classes: declaring and defining them, and how they derive from one another.

use crate::language::check::entity::{BaseClass, Class};
use crate::language::check::prelude::*;
use crate::language::front::ast::{Base, ClassKey};
use crate::language::types::Layout;

impl Checker {
    pub fn new_class(&mut self, name: &Name, home: ScopeId, span: Span) -> ClassId {
        let class = ClassId(self.classes.len());
        let scope = self.new_scope(home, ScopeKind::Class(class));
        self.classes.push(Class { name: name.clone(), span, scope, ..Class::default() });
        self.out.types.0.push(Layout { name: name.to_string(), ..Layout::default() });
        class
    }

    /// The class of this name in the scope that it is declared in, which may be new.
    pub fn declare_class(&mut self, path: &ast::Path) -> Result<ClassId> {
        let scope = self.qualifier(path, None)?.unwrap_or_else(|| self.declaring_scope());
        self.declare_class_in(scope, &path.last.name, path.span)
    }

    fn declare_class_in(&mut self, scope: ScopeId, name: &Name, span: Span) -> Result<ClassId> {
        match self[scope].tags.get(name).map(|entry| &entry.symbol) {
            Some(Symbol::Type(Ty { form: Form::Class(class), .. })) => Ok(*class),
            Some(_) => problem(span, format!("`{name}` is declared twice, as different things.")),
            None => {
                let class = self.new_class(name, scope, span);
                self.bind_tag(scope, name, class.ty());
                Ok(class)
            }
        }
    }

    /// What `struct Name`, with or without a body, stands for.
    pub fn class_type(&mut self, head: &Arc<ast::Class>) -> Result<Ty> {
        let class = match &head.name {
            None => self.new_class(&Name::default(), self.declaring_scope(), head.span),
            Some(path) if head.body.is_some() => self.declare_class(path)?,
            Some(path) => {
                if let Some(symbol) = self.look_up_type(path)? {
                    return self.type_named(symbol, &path.last, path.span);
                }
                let may_hold = |&scope: &ScopeId| {
                    self[scope].is_namespace() || matches!(self[scope].kind, ScopeKind::Block)
                };
                let scope = self.outwards(self.context.scope).find(may_hold).unwrap_or_default();
                return Ok(self.declare_class_in(scope, &path.last.name, path.span)?.ty());
            }
        };
        if !matches!(self[class].progress, Progress::Declared) {
            return problem(head.span, format!("`{}` is defined twice.", self[class].name));
        }
        let mut context = self.here();
        let home = self[self[class].scope].parent.unwrap_or_default();
        if head.name.as_ref().is_some_and(ast::Path::is_qualified) {
            context = self.moved_into(home, context);
        }
        self[class].progress = Progress::Deferred(head.clone(), context);
        if head.name.is_none() || self[home].class().is_none() || !self.is_in_template(home) {
            self.try_to_complete(class, head.span)?;
        }
        Ok(class.ty())
    }

    /// `template class Name<…>;`
    pub fn instantiate_class(&mut self, written: &ast::TypeName) -> Result<()> {
        let ty = self.base(written)?;
        self.require_complete(&ty, written.span)?;
        // Other units may need its static members. They find its functions by name when they are linked.
        let members = ty.class().map(|class| self.static_members(class)).unwrap_or_default();
        members.into_iter().try_for_each(|id| self.variable_type(id).map(drop))
    }

    /// Defines a class if its definition is known. It may stay incomplete.
    pub fn try_to_complete(&mut self, class: ClassId, span: Span) -> Result<()> {
        if matches!(self[class].progress, Progress::Declared) {
            self.find_class_definition(class, span)?;
        }
        if let Progress::Deferred(head, context) = self[class].progress.clone() {
            let scope = self[class].scope;
            self[scope].parent = Some(context.scope);
            self[scope].is_library = self[context.scope].is_library;
            self[class].progress = Progress::Open;
            let is_unevaluated = std::mem::take(&mut self.is_unevaluated);
            let define = |checker: &mut Self| checker.define_class(class, &head);
            let defined = self.deeper(span, |checker| checker.within(Context { scope, ..context }, define));
            self.is_unevaluated = is_unevaluated;
            if let Err(error) = defined {
                self[class].progress = Progress::Failed(error);
            }
        }
        if let Progress::Failed(error) = &self[class].progress { Err(error.clone()) } else { Ok(()) }
    }

    pub fn require_complete(&mut self, ty: &Ty, span: Span) -> Result<()> {
        let Some(class) = ty.innermost().class() else { return Ok(()) };
        self.try_to_complete(class, span)?;
        match self[class].progress {
            Progress::Complete => Ok(()),
            Progress::Open => problem(
                span,
                format!("{} is not complete until its definition ends.", self.quoted(&class.ty())),
            ),
            _ => problem(span, format!("{} is declared, but not defined.", self.quoted(&class.ty()))),
        }
    }

    fn define_class(&mut self, class: ClassId, head: &ast::Class) -> Result<()> {
        let Some(body) = head.body.clone() else { return Ok(()) };
        let own = &mut self[class];
        own.span = head.span;
        own.is_union = head.key == ClassKey::Union;
        own.is_final = head.attributes.has(Flag::Final);
        own.pack = if head.attributes.has(Flag::Packed) { Some(1) } else { head.pack };
        let name = own.name.clone();
        if !name.is_empty() {
            self.bind_tag(self[class].scope, &name, class.ty());
        }
        let access = if head.key == ClassKey::Class { Access::Private } else { Access::Public };
        self.reading(body, |checker| {
            let bases = checker.bases(class, access)?;
            let declares_virtual = checker.declares_virtual();
            checker.place_bases(class, bases, declares_virtual, head.span)?;
            checker[class].access = access;
            checker.expect("{")?;
            while !checker.eat("}") {
                if let Some(access) = checker.access_word() {
                    checker[class].access = access;
                    checker.expect(":")?;
                } else {
                    checker.skippable_declaration()?;
                }
            }
            Ok(())
        })?;
        self.finish_class(class, &head.attributes)?;
        self.prepare_static_members(class)
    }

    fn access_word(&mut self) -> Option<Access> {
        let words =
            [("public", Access::Public), ("protected", Access::Protected), ("private", Access::Private)];
        words.into_iter().find(|(word, _)| self.eat(word)).map(|(_, access)| access)
    }

    /// At a class's `{`.
    fn declares_virtual(&mut self) -> bool {
        let mut cursor = self.cursor().clone();
        cursor.advance();
        cursor.skip_to(&["virtual"]);
        cursor.is("virtual")
    }

    fn bases(&mut self, class: ClassId, default: Access) -> Result<Vec<BaseClass>> {
        let mut bases = Vec::new();
        let mut has_more = self.eat(":");
        while has_more {
            let start = self.cursor().clone();
            let access = self.access_word().unwrap_or(default);
            if self.is("virtual") {
                return unsupported(start.span(), "virtual inheritance");
            }
            let written = self.parse(|parser| parser.typed_specifiers())?.ty;
            let end = self.cursor().at;
            let is_parameter = |name: &Name| {
                let mut scopes = self.outwards(self[class].scope);
                scopes.any(|scope| {
                    matches!(self[scope].kind, ScopeKind::Template) && self[scope].names.contains_key(name)
                })
            };
            let is_dependent = start.tokens()[start.at..end].iter().any(|token| is_parameter(&token.text));
            let expands = self.eat("...");
            for ty in self.expand_if(expands, written.span, |checker| checker.resolve(&written))? {
                self.require_complete(&ty, written.span)?;
                match ty.class().filter(|&base| !self[base].is_final && !self[base].is_union) {
                    Some(base) => bases.push(BaseClass { class: base, offset: 0, access, is_dependent }),
                    None => {
                        return problem(
                            written.span,
                            format!("Nothing can derive from {}.", self.quoted(&ty)),
                        );
                    }
                }
            }
            has_more = self.eat(",");
        }
        Ok(bases)
    }

    /// An unnamed struct or union, whose members count as those of the class around it.
    pub fn anonymous_member(&mut self, head: &Arc<ast::Class>) -> Result<()> {
        let Some(outer) = self.open_class() else {
            return unsupported(head.span, "an anonymous struct or union outside a class");
        };
        let written = ast::TypeName::plain(Base::Class(head.clone()), head.span);
        let ty = self.base(&written)?;
        let whole = self.add_field(outer, &Name::default(), ty.clone(), head.span)?;
        let members = ty.class().map(|inner| self[self[inner].scope].names.clone()).unwrap_or_default();
        for (name, entry) in members {
            if let Symbol::Field(_, field) = entry.symbol {
                let field = Field { offset: whole.offset + field.offset, ..(*field).clone() };
                self.bind_new(self[outer].scope, &name, Symbol::Field(outer, Arc::new(field)), head.span)?;
            }
        }
        Ok(())
    }

    pub fn derives_from(&self, class: ClassId, base: ClassId) -> bool {
        self[class].bases.iter().any(|own| own.class == base || self.derives_from(own.class, base))
    }

    /// Every way from a class to one of its bases, or to itself. Each step has the class that it starts from.
    pub fn paths_to_base(&self, class: ClassId, base: ClassId) -> Vec<Vec<(ClassId, BaseClass)>> {
        if class == base {
            return vec![Vec::new()];
        }
        let through = |step: &BaseClass| {
            let onward = self.paths_to_base(step.class, base).into_iter();
            onward.map(|rest| [vec![(class, step.clone())], rest].concat()).collect::<Vec<_>>()
        };
        self[class].bases.iter().flat_map(through).collect()
    }

    /// How many steps of derivation lie between two class types. 0 if they are one.
    pub fn base_distance(&mut self, derived: &Ty, base: &Ty) -> Result<Option<u32>> {
        let (Some(derived), Some(base)) = (derived.class(), base.class()) else { return Ok(None) };
        if derived != base {
            self.try_to_complete(derived, Span::BUILT_IN)?;
        }
        Ok(self.paths_to_base(derived, base).first().map(|path| path.len() as u32))
    }

    pub fn base_offset(&self, class: ClassId, base: ClassId, checks_access: bool, span: Span) -> Result<u64> {
        let [name, base_name] = [class, base].map(|class| self.quoted(&class.ty()));
        let [path] = &self.paths_to_base(class, base)[..] else {
            return problem(span, format!("{base_name} is ambiguous as a base of {name}."));
        };
        if checks_access && !path.iter().all(|(heir, step)| self.may_access(*heir, step.access)) {
            return problem(span, format!("{base_name} is a private or protected base of {name}."));
        }
        Ok(path.iter().map(|(_, step)| step.offset).sum())
    }
}
