//! Declarations, in namespaces, classes and blocks.

mod class;
mod enumeration;
mod function;
mod global;
mod layout;
mod local;
mod namespace;
mod skip;
mod special;

use super::entity::TemplateBody;
use super::prelude::*;
use crate::language::front::ast::{Base, Derived};
use crate::language::front::parse::Setting;

/// What stands before a declaration.
#[derive(Clone)]
pub enum Manner {
    Plain,
    /// A header, which is empty for an explicit specialisation.
    Template(Header),
    /// `template` with no header.
    Instantiation,
}

impl Manner {
    /// Its header, unless that has no parameters.
    fn header(&self) -> Option<&Header> {
        if let Self::Template(header) = self {
            Some(header).filter(|header| !header.parameters.is_empty())
        } else {
            None
        }
    }
}

impl Checker {
    pub fn declaration(&mut self) -> Result<()> {
        let cursor = self.cursor().clone();
        let next = cursor.ahead(1);
        match &*cursor.peek().text {
            ";" => self.expect(";"),
            "namespace" => self.namespace(),
            "inline" if next.is("namespace") => self.namespace(),
            "extern" if cursor.ahead(2).is("{") => self.linkage_block(),
            "extern" if next.is("template") => {
                self.cursor().skip_declaration();
                Ok(())
            }
            "using" => self.using(),
            "static_assert" => self.static_assertion(),
            "template" => self.template_declaration(),
            _ => self.simple_declaration(&Manner::Plain),
        }
    }

    fn static_assertion(&mut self) -> Result<()> {
        let span = self.cursor().span();
        self.cursor().advance();
        self.expect("(")?;
        let test = self.parse(|parser| parser.assignment())?;
        let reason = self.eat(",").then(|| self.parse(|parser| parser.assignment())).transpose()?;
        self.expect(")")?;
        self.expect(";")?;
        match (self.constant_test(&test)?, reason.map(|reason| reason.kind)) {
            (true, _) => Ok(()),
            (false, Some(ExprKind::Text(words))) => {
                problem(span, format!("This `static_assert` fails: {}", String::from_utf8_lossy(&words)))
            }
            (false, _) => problem(span, "This `static_assert` fails."),
        }
    }

    /// The class whose members are being read.
    fn open_class(&self) -> Option<ClassId> {
        self[self.declaring_scope()].class().filter(|&class| matches!(self[class].progress, Progress::Open))
    }

    pub fn simple_declaration(&mut self, manner: &Manner) -> Result<()> {
        let own_name = self.open_class().map(|class| self[class].name.clone());
        let mut start = self.parse(|parser| parser.specifiers(own_name.as_ref()))?;
        if self.eat(";") {
            return self.type_declaration(&start, manner);
        }
        if matches!(start.ty.base, Base::Missing)
            && !self.parse(|parser| Ok(parser.starts_path()))?
            && !self.is("~")
        {
            return self.cursor().expected("a declaration");
        }
        self.settle_base(&mut start)?;
        loop {
            if self.declarator(&start, manner)? {
                return Ok(());
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    /// Defines a class or an enum that several declarators may share, and names it instead.
    pub fn settle_base(&mut self, start: &mut ast::Declarator) -> Result<()> {
        let has_body = match &start.ty.base {
            Base::Class(class) => class.body.is_some(),
            Base::Enum(written) => written.body.is_some(),
            _ => false,
        };
        if has_body {
            let ty = self.base(&start.ty)?;
            let name = format!("type {}", self.classes.len() + self.enums.len());
            self.bind(&name.as_str().into(), Symbol::Type(ty));
            start.ty.base = Base::Named(Arc::new(ast::Path::plain(&name, start.span)));
        }
        Ok(())
    }

    /// A declaration with no declarator.
    fn type_declaration(&mut self, start: &ast::Declarator, manner: &Manner) -> Result<()> {
        if let (Some(class), true) = (self.open_class(), start.specifiers.has(Flag::Friend)) {
            return self.befriend_class(class, &start.ty);
        }
        let Base::Class(head) = &start.ty.base else { return self.base(&start.ty).map(drop) };
        match (manner, &head.name) {
            (Manner::Instantiation, _) => self.instantiate_class(&start.ty),
            (Manner::Template(header), Some(path)) => {
                self.declare_template(path, header, TemplateBody::Class(head.clone()))
            }
            (_, Some(path)) if head.body.is_none() => self.declare_class(path).map(drop),
            (_, Some(_)) => self.class_type(head).map(drop),
            (_, None) => self.anonymous_member(head),
        }
    }

    /// Says whether it ended in a function's body.
    fn declarator(&mut self, start: &ast::Declarator, manner: &Manner) -> Result<bool> {
        let name = self.parse(|parser| parser.next_declared_name())?;
        let is_friend = start.specifiers.has(Flag::Friend);
        let owner = match name.filter(|path| path.is_qualified() && !is_friend) {
            Some(path) => self.qualifier(&path, None)?,
            None => None,
        };
        let Some(owner) = owner else { return self.declarator_here(start, manner, false) };
        if let Some(class) = self[owner].class() {
            self.require_complete(&class.ty(), start.span)?;
        }
        let manner = match manner {
            Manner::Template(header) => {
                let outer = self.moved_into(owner, header.outer);
                Manner::Template(self.header(header.parameters.clone(), outer))
            }
            other => other.clone(),
        };
        let context = self.moved_into(owner, self.context);
        self.within(context, |checker| checker.declarator_here(start, &manner, true))
    }

    fn declarator_here(
        &mut self,
        start: &ast::Declarator,
        manner: &Manner,
        is_outside: bool,
    ) -> Result<bool> {
        let scope = self.declaring_scope();
        let class = self.open_class().filter(|_| !is_outside);
        let setting = match class {
            Some(_) => Setting::Member,
            None if self[scope].is_local() => Setting::Block,
            None => Setting::Namespace,
        };
        let declarator = self.parse(|parser| parser.declarator(start, setting))?;
        let is_unnamed = declarator.name.is_none() && declarator.bindings.is_empty();
        if is_unnamed && !(class.is_some() && self.is(":")) {
            return self.cursor().expected("a name");
        }
        let is_typedef = declarator.specifiers.has(Flag::Typedef);
        if matches!(declarator.ty.derived.last(), Some(Derived::Function(_))) && !is_typedef {
            return self.declare_function(declarator, manner, is_outside);
        }
        match (declarator.name.clone(), class) {
            _ if matches!(declarator.ty.base, Base::Missing) => {
                return problem(declarator.span, "This has no type.");
            }
            (Some(path), _) if is_typedef => self.define_alias(&path.last.name, &declarator.ty, path.span)?,
            (Some(path), _)
                if let Manner::Template(header) = manner
                    && (!is_outside || manner.header().is_some()) =>
            {
                let initializer = self.parse(|parser| parser.initializer())?;
                self.declare_template(
                    &path,
                    header,
                    TemplateBody::Variable(Box::new(declarator), initializer),
                )?;
            }
            (_, Some(class)) if !declarator.specifiers.has(Flag::Static) => {
                self.declare_field(class, &declarator)?;
            }
            _ if self[scope].is_local() => {
                let initializer = self.parse(|parser| parser.initializer())?;
                self.declare_local(&declarator, initializer.as_ref())?;
            }
            _ => self.declare_global(declarator, is_outside)?,
        }
        Ok(false)
    }

    pub fn define_alias(&mut self, name: &Name, written: &ast::TypeName, span: Span) -> Result<()> {
        let ty = self.resolve(written)?;
        match ty.form {
            Form::Class(class) if self[class].name.is_empty() => {
                self[class].name = name.clone();
                self.out.types.0[class.0].name = name.to_string();
            }
            Form::Enum(id) if self[self[id].scope].parent == Some(self.context.scope) => {
                self.alias_enum(id, name);
            }
            _ => {}
        }
        self.bind_new(self.declaring_scope(), name, Symbol::Type(ty), span)
    }
}
