//! Declares functions. Their bodies are only noted here.

use super::Manner;
use crate::language::check::entity::Friend;
use crate::language::check::prelude::*;
use crate::language::front::ast::{Base, CONVERSION, DESTRUCTOR};
use crate::ledger::Remark;

type Defaults = Vec<Option<(Arc<ast::Expr>, Context)>>;

impl Checker {
    pub fn add_function(&mut self, function: Callable) -> FunctionId {
        self.functions.push(function);
        FunctionId(self.functions.len() - 1)
    }

    /// Makes a function known under its name in a scope.
    pub fn add_overload(&mut self, scope: ScopeId, id: FunctionId, span: Span) -> Result<()> {
        let name = self[id].name.clone();
        let order = self.entry(scope, Symbol::Functions(Vec::new())).order;
        match self[scope].names.get_mut(&name).map(|entry| &mut entry.symbol) {
            Some(Symbol::Functions(set)) if set.iter().any(|&(known, _)| known == id) => {}
            Some(Symbol::Functions(set)) => set.push((id, order)),
            _ => self.bind_new(scope, &name, Symbol::Functions(vec![(id, order)]), span)?,
        }
        Ok(())
    }

    pub fn add_member(&mut self, class: ClassId, id: FunctionId) -> Result<()> {
        let function = &self[id];
        let span = function.span;
        let overrides = |&other: &FunctionId| {
            self[other].name == function.name && self[other].signature.takes_the_same_as(&function.signature)
        };
        let may_be_virtual = function.needs_object() && !function.is_template;
        let slot = self[class].virtuals.iter().position(overrides).filter(|_| may_be_virtual);
        if let Some(slot) = slot {
            if self[self[class].virtuals[slot]].has(Flag::Final) {
                return problem(span, format!("{} overrides a `final` function.", self.quoted_function(id)));
            }
            let results = [self[class].virtuals[slot], id].map(|own| &self[own].signature.result);
            let names_class = |ty: &&Ty| {
                ty.pointee()
                    .or(ty.is_reference().then(|| ty.referred()))
                    .is_some_and(|target| target.class().is_some())
            };
            if results[0] != results[1] && !results.iter().all(names_class) {
                let [own, wanted] = [self.quoted_function(id), self.quoted(results[0])];
                return problem(
                    span,
                    format!("{own} overrides a function that returns {wanted}, and must do so too."),
                );
            }
            self[class].virtuals[slot] = id;
            self[id].slot = Some(slot);
        } else if function.has(Flag::Override) {
            return problem(
                span,
                format!("{} is marked `override`, but overrides nothing.", self.quoted_function(id)),
            );
        } else if function.has(Flag::Virtual) && may_be_virtual {
            self[id].slot = Some(self[class].virtuals.len());
            self[class].virtuals.push(id);
        }
        match self[id].kind {
            FunctionKind::Constructor => self[class].constructors.push(id),
            FunctionKind::Destructor => self[class].destructor = Some(id),
            _ => self.add_overload(self[class].scope, id, span)?,
        }
        Ok(())
    }

    pub fn declared_signature(&mut self, declared: &Declared, owner: Option<ClassId>) -> Result<Signature> {
        let parameters = declared.parameters();
        let is_main = declared.declarator.name.as_ref().is_some_and(|path| &*path.last.name == "main");
        let result = match declared.result() {
            _ if parameters.result.is_some() => Ty::VOID,
            written if is_main && matches!(written.base, Base::Missing) => Ty::INT,
            written => self.resolve(&written)?,
        };
        let signature = self.signature(result, &parameters, owner)?;
        let is_kernel = declared.declarator.specifiers.has(Flag::Global);
        let span = declared.declarator.span;
        if is_kernel && !signature.result.is_void() {
            return problem(
                span,
                "A kernel cannot return a value: make it `void`, and have it write through a pointer.",
            );
        }
        if matches!(signature.result.form, Form::Array(..) | Form::Function(_)) {
            return problem(span, format!("A function cannot return {}.", self.quoted(&signature.result)));
        }
        Ok(signature)
    }

    pub fn add_defaults(
        &mut self,
        defaults: &mut Defaults,
        declared: &Declared,
        context: Context,
    ) -> Result<()> {
        let mut index = 0;
        for parameter in &declared.parameters().list {
            if let Some(default) = &parameter.default {
                defaults.resize(defaults.len().max(index + 1), None);
                defaults[index] = Some((default.clone(), context));
            }
            index += if parameter.is_pack { self.parameter_types(parameter)?.len() } else { 1 };
        }
        Ok(())
    }

    /// Says whether it has a body.
    pub fn declare_function(
        &mut self,
        declarator: ast::Declarator,
        manner: &Manner,
        is_outside: bool,
    ) -> Result<bool> {
        let Some(path) = declarator.name.clone() else { return self.cursor().expected("a name") };
        let header = manner.header().cloned();
        let context = header.as_ref().map_or_else(|| self.here(), |header| header.outer);
        let declared = Arc::new(Declared { declarator, header, context });
        let has_body = self.cursor().is_any(&["{", ":", "try"]);
        let scope = self.declaring_scope();
        let befriender = self.open_class().filter(|_| declared.declarator.specifiers.has(Flag::Friend));
        if let Some(class) = befriender {
            self[class].friends.push(Friend::Named(path.last.name.clone()));
            let is_plain = path.word().is_some() && declared.header.is_none() && !self.is_in_template(scope);
            if !has_body && !is_plain {
                self.cursor().skip_to(&[";"]);
                return Ok(false);
            }
        }
        if has_body && self[scope].is_local() {
            return problem(path.span, "A function cannot be defined inside another.");
        }
        let is_member = self[scope].class().is_some() && befriender.is_none();
        let home = if is_member { scope } else { self.namespace_around(scope) };
        let function = self.new_callable(&declared, &path, home)?;
        let is_instance = !matches!(manner, Manner::Plain) && declared.header.is_none();
        let earlier = if is_instance {
            self.named_instance(&function, &path)?
        } else {
            self.earlier_declaration(&function, has_body)?
        };
        let id = match (earlier, function.owner) {
            (Some(_), Some(_)) if !is_outside && !is_instance => {
                return problem(path.span, format!("`{}` is declared twice.", path.last.name));
            }
            (Some(id), _) => id,
            _ if is_outside || is_instance => {
                return problem(
                    path.span,
                    format!("This `{}` matches no earlier declaration.", path.spell()),
                );
            }
            _ if !has_body && self.repeats_the_library(&function) => return Ok(false),
            (None, owner) => {
                let id = self.add_function(function);
                match (owner, befriender) {
                    (Some(class), _) => self.add_member(class, id)?,
                    (_, Some(class)) if has_body => self[class].hidden_friends.push(id),
                    _ => self.add_overload(home, id, path.span)?,
                }
                id
            }
        };
        if self[scope].is_local() {
            self.add_overload(scope, id, path.span)?;
        }
        if matches!(manner, Manner::Instantiation) {
            self.linker.optional.push(id);
            return Ok(false);
        }
        self[id].is_specialized |= is_instance;
        self.absorb_declaration(id, &declared)?;
        self.definition(id, &declared, earlier.is_none())
    }

    fn new_callable(
        &mut self,
        declared: &Arc<Declared>,
        path: &ast::Path,
        home: ScopeId,
    ) -> Result<Callable> {
        let declarator = &declared.declarator;
        let owner = self[home].class();
        let name = &path.last.name;
        if owner.is_some() && declarator.specifiers.has(Flag::Global) {
            return problem(
                path.span,
                format!(
                    "`{name}` is a member, so it cannot be a kernel. Have a kernel outside the class call it."
                ),
            );
        }
        let has_no_type = matches!(declarator.ty.base, Base::Missing);
        let is_static = declarator.specifiers.has(Flag::Static)
            || name.starts_with("operator new")
            || name.starts_with("operator delete");
        let kind = match owner {
            Some(_) if &**name == DESTRUCTOR => FunctionKind::Destructor,
            Some(_) if &**name == CONVERSION => FunctionKind::Conversion,
            Some(_) if has_no_type => FunctionKind::Constructor,
            Some(_) if is_static => FunctionKind::Static,
            Some(_) => FunctionKind::Method,
            None if has_no_type && &**name != "main" => {
                return problem(path.span, format!("`{name}` has no result type."));
            }
            None => FunctionKind::Free,
        };
        if has_no_type && kind == FunctionKind::Free {
            self.skipped
                .push(Remark { span: Some(path.span), message: "Read `main()` as `int main()`.".to_owned() });
        }
        let is_template = declared.header.is_some();
        let signature = if is_template {
            Signature::new(Ty::VOID, Vec::new())
        } else {
            self.declared_signature(declared, owner)?
        };
        Ok(Callable {
            home,
            owner,
            declared: Some(declared.clone()),
            specifiers: declarator.specifiers.clone(),
            access: owner.map_or(Access::Public, |class| self[class].access),
            definition: Definition::Missing,
            is_template,
            is_user_provided: true,
            ..Callable::new(name.clone(), kind, signature, declared.context, path.span)
        })
    }

    /// The functions of the same name and home.
    fn namesakes(&self, function: &Callable) -> Vec<FunctionId> {
        let all = match (function.kind, function.owner) {
            (FunctionKind::Constructor, Some(class)) => self[class].constructors.clone(),
            (FunctionKind::Destructor, Some(class)) => self[class].destructor.into_iter().collect(),
            _ => self[function.home]
                .names
                .get(&function.name)
                .map(|entry| entry.symbol.functions())
                .unwrap_or_default(),
        };
        let is_own = |&id: &FunctionId| {
            self[id].home == function.home
                && !matches!(self[id].definition, Definition::Inherited(_) | Definition::Unusable(_))
        };
        all.into_iter().filter(is_own).collect()
    }

    fn earlier_declaration(&mut self, function: &Callable, has_body: bool) -> Result<Option<FunctionId>> {
        let namesakes = self.namesakes(function);
        self.charge(1 + namesakes.len() / 4, function.span)?;
        for id in namesakes {
            let is_same = match (&function.declared, self[id].declared.clone()) {
                _ if function.is_template != self[id].is_template => false,
                (Some(new), Some(old)) if function.is_template => {
                    let is_open =
                        function.owner.is_some_and(|class| matches!(self[class].progress, Progress::Open));
                    let is_defined = !matches!(self[id].definition, Definition::Missing);
                    !is_open && is_defined != has_body && self.is_same_template(&old, new, function.owner)?
                }
                _ => {
                    self[id].signature.takes_the_same_as(&function.signature)
                        && (function.kind != FunctionKind::Conversion
                            || self[id].signature.result == function.signature.result)
                }
            };
            if is_same && !function.is_template && self[id].signature.result != function.signature.result {
                let message = format!("{} was declared with another result type.", self.quoted_function(id));
                return problem(function.span, message);
            }
            if is_same {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// What an explicit specialisation or instantiation names.
    fn named_instance(&mut self, function: &Callable, path: &ast::Path) -> Result<Option<FunctionId>> {
        if path.last.arguments.is_none()
            && function.owner.is_some()
            && let Some(member) = self.earlier_declaration(function, false)?
        {
            return Ok(Some(member));
        }
        let explicit = self.template_arguments(path.last.arguments.as_deref().unwrap_or_default())?;
        let mut set = self.namesakes(function);
        if function.owner.is_none() {
            set = self.functions_in(function.home, &function.name, u32::MAX);
        }
        set.retain(|&id| self[id].is_template);
        self.function_of_type(&set, Some(&explicit), &function.signature, path.span)
    }

    /// Old programs declare `sqrt` or `printf` for themselves.
    fn repeats_the_library(&self, function: &Callable) -> bool {
        let library =
            self[function.home].twins().iter().filter_map(|&twin| self[twin].names.get(&function.name));
        let is_same =
            |id: FunctionId| function.signature.variadic || self[id].signature == function.signature;
        !self[function.home].is_library
            && !function.is_template
            && library.flat_map(|entry| entry.symbol.functions()).any(is_same)
    }

    fn absorb_declaration(&mut self, id: FunctionId, declared: &Declared) -> Result<()> {
        if !self[id].is_template {
            let mut defaults = std::mem::take(&mut self[id].defaults);
            self.add_defaults(&mut defaults, declared, declared.context)?;
            self[id].defaults = defaults;
        }
        self[id].specifiers.absorb(&declared.declarator.specifiers);
        let function = &self[id];
        let namespaces: Vec<_> = self.outwards(function.home).collect();
        let is_standard = matches!(namespaces[..], [.., outermost, _]
            if matches!(&self[outermost].kind, ScopeKind::Namespace { name, .. } if &**name == "std"));
        self[id].side = match (function.has(Flag::Host), function.has(Flag::Device)) {
            _ if function.has(Flag::Global) => Side::Kernel,
            _ if function.has(Flag::Constexpr) => Side::Both,
            (_, is_marked) if self[function.home].is_library && (is_marked || !is_standard) => Side::Both,
            (true, true) => Side::Both,
            (false, true) => Side::Device,
            (_, false) => Side::Host,
        };
        Ok(())
    }

    /// Reads what follows the declarator, and says whether that is a body.
    fn definition(&mut self, id: FunctionId, declared: &Arc<Declared>, is_first: bool) -> Result<bool> {
        let span = declared.declarator.span;
        let start = self.cursor().clone();
        let definition = if start.is_any(&["{", ":", "try"]) {
            self.cursor().skip_body()?;
            Definition::Written(declared.clone(), start)
        } else if !self.eat("=") {
            return Ok(false);
        } else if self.eat("default") {
            self[id].side = Side::Both;
            Definition::Defaulted
        } else if self.eat("delete") {
            Definition::Deleted
        } else {
            self[id].is_pure = true;
            return self.expect("0").map(|()| false);
        };
        if !matches!(self[id].definition, Definition::Missing) && !self[id].is_specialized {
            return problem(span, format!("{} is defined twice.", self.quoted_function(id)));
        }
        let has_body = matches!(definition, Definition::Written(..));
        let function = &mut self[id];
        function.is_user_provided = has_body || !is_first;
        function.definition = definition;
        function.span = span;
        let is_own =
            !self.is_in_library() && !self.is_in_template(declared.context.scope) && !self[id].is_template;
        if has_body && is_own {
            let is_inline =
                self.open_class().is_some() || self[id].has(Flag::Inline) || self[id].has(Flag::Constexpr);
            self.note_definition(id, is_inline)?;
        }
        Ok(has_body)
    }
}
