//! Declarations that start with `template`.

use std::collections::HashMap;

use super::arguments::sort;
use crate::language::check::declare::Manner;
use crate::language::check::entity::{Friend, OutsideMember, Specialization, Template, TemplateBody};
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::Base;
use crate::language::front::words;

impl Checker {
    pub fn template_declaration(&mut self) -> Result<()> {
        let span = self.cursor().span();
        self.expect("template")?;
        if !self.is("<") {
            return self.simple_declaration(&Manner::Instantiation);
        }
        let header = self.template_header()?;
        words::refuse_keyword(self.cursor().peek())?;
        self.nested(span, |checker| {
            checker.within(header.inner, |checker| {
                if checker.outside_member(&header)? {
                    Ok(())
                } else if checker.is("template") {
                    checker.template_declaration()
                } else if checker.eat("using") {
                    checker.alias_template(&header)
                } else {
                    checker.simple_declaration(&Manner::Template(header.clone()))
                }
            })
        })
    }

    fn template_header(&mut self) -> Result<Header> {
        self.expect("<")?;
        let outer = self.here();
        let inner = Context { scope: self.new_scope(outer.scope, ScopeKind::Template), ..outer };
        let mut parameters = Vec::new();
        self.within(inner, |checker| {
            while !checker.eat(">") {
                if !parameters.is_empty() {
                    checker.expect(",")?;
                }
                let parameter = checker.parse(|parser| parser.template_parameter())?;
                checker.bind(&parameter.name, Symbol::Unknown(sort(&parameter)));
                parameters.push(parameter);
            }
            Ok(())
        })?;
        Ok(Header { parameters: parameters.into(), outer, inner })
    }

    /// Sets aside a member of a class template that is defined outside it, and says whether this was one.
    fn outside_member(&mut self, header: &Header) -> Result<bool> {
        if header.parameters.is_empty() || !self[self.declaring_scope()].is_namespace() {
            return Ok(false);
        }
        let start = self.cursor().clone();
        let name = self.reading(start.clone(), |checker| {
            let context =
                if checker.eat("template") { checker.template_header()?.inner } else { checker.context };
            checker.within(context, |checker| {
                checker.parse(|parser| {
                    let start = parser.specifiers(None)?;
                    match start.ty.base {
                        Base::Class(class) if class.body.is_some() => Ok(class.name.clone()),
                        _ => parser.next_declared_name(),
                    }
                })
            })
        });
        let Some(path) = tried(name)?.flatten() else { return Ok(false) };
        let Some(at) = path.outer.iter().position(|segment| segment.arguments.is_some()) else {
            return Ok(false);
        };
        if tried(self.qualifier(&path, None))?.is_some() {
            return Ok(false);
        }
        let owner =
            ast::Path { outer: path.outer[..at].to_vec(), last: path.outer[at].clone(), ..path.clone() };
        let (Symbol::Template(template), Some(arguments)) = (self.symbol(&owner)?, owner.last.arguments)
        else {
            return Ok(false);
        };
        let member = OutsideMember { name: path.last.name, header: header.clone(), arguments, start };
        self[template].outside_members.push(Arc::new(member));
        self.cursor().skip_declaration();
        Ok(true)
    }

    fn alias_template(&mut self, header: &Header) -> Result<()> {
        let span = self.cursor().span();
        let name = self.cursor().name()?;
        self.expect("=")?;
        let ty = self.parse(|parser| parser.type_name())?;
        self.expect(";")?;
        self.declare_template(&ast::Path::plain(&name, span), header, TemplateBody::Alias(ty))
    }

    /// A template for a class, an alias or a variable, or a specialisation of one.
    pub fn declare_template(&mut self, path: &ast::Path, header: &Header, body: TemplateBody) -> Result<()> {
        let name = &path.last.name;
        if let Some(arguments) = path.last.arguments.clone() {
            let Symbol::Template(template) = self.symbol(path)? else {
                return problem(
                    path.span,
                    format!("`{name}` is not a template, so it cannot be specialised."),
                );
            };
            if !matches!(&body, TemplateBody::Class(class) if class.body.is_none()) {
                self[template].specializations.push(Arc::new(Specialization {
                    header: header.clone(),
                    arguments,
                    body,
                }));
            }
            return Ok(());
        }
        let home = self.qualifier(path, None)?.unwrap_or_else(|| self.declaring_scope());
        let is_defined =
            |body: &TemplateBody| !matches!(body, TemplateBody::Class(class) if class.body.is_none());
        if let Some(&Symbol::Template(id)) = self[home].names.get(name).map(|entry| &entry.symbol) {
            let template = &mut self[id];
            if !is_defined(&body) {
                template.earlier.push(header.clone());
            } else if is_defined(&template.body) {
                return problem(path.span, format!("`{name}` is defined twice."));
            } else {
                template.earlier.push(std::mem::replace(&mut template.header, header.clone()));
                template.body = body;
            }
            return Ok(());
        }
        self.templates.push(Template {
            name: name.clone(),
            home,
            header: header.clone(),
            body,
            earlier: Vec::new(),
            specializations: Vec::new(),
            outside_members: Vec::new(),
            classes: HashMap::new(),
            variables: HashMap::new(),
        });
        let id = TemplateId(self.templates.len() - 1);
        if &**name == "initializer_list" && self.is_in_library() {
            self.list_template = Some(id);
        }
        self.bind_new(home, name, Symbol::Template(id), path.span)
    }

    /// `friend class Other;`, with or without a header.
    pub fn befriend_class(&mut self, class: ClassId, written: &ast::TypeName) -> Result<()> {
        let friend = match &written.base {
            Base::Class(head) if let Some(path) = &head.name => Friend::Named(path.last.name.clone()),
            _ => match self.resolve(written)?.class() {
                Some(other) => Friend::Class(other),
                None => return Ok(()),
            },
        };
        self[class].friends.push(friend);
        Ok(())
    }
}
