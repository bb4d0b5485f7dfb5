//! Qualified names, operator names, and template arguments and parameters.

use std::sync::Arc;

use super::{Closer, Meaning, Parser, Setting, words};
use crate::language::front::ast::{
    CONVERSION, DESTRUCTOR, ParameterKind, Path, Segment, TemplateArgument, TemplateParameter, TypeOrExpr,
};
use crate::language::front::{Kind, Name, Result, unsupported};

/// How to tell whether a `<` after a name opens template arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Angles {
    ByMeaning,
    /// No expression can stand here.
    Always,
    /// After a `.` or a `->`.
    Member,
}

impl Parser<'_> {
    pub fn starts_path(&self) -> bool {
        let is_global = self.is("::") && !self.cursor.ahead(1).is_any(&["new", "delete"]);
        self.cursor.is_name(0) || is_global || self.is("operator") || self.starts_decltype_path()
    }

    pub(super) fn starts_decltype_path(&self) -> bool {
        let after =
            || self.cursor.moved_to(self.cursor.moved_to(self.cursor.at + 1).closer()).ahead(1).is("::");
        self.is("decltype") && after()
    }

    /// A name in a declaration, where no expression can stand.
    pub fn declared_path(&mut self) -> Result<Path> {
        self.path(Angles::Always)
    }

    pub(super) fn path(&mut self, angles: Angles) -> Result<Path> {
        let start = self.cursor.at;
        if let Some((path, end)) = self.paths.get(&start) {
            self.cursor.at = *end;
            return Ok(path.clone());
        }
        let span = self.cursor.span();
        let mut root = None;
        if self.eat("decltype") {
            root = Some(Arc::new(self.enclosed(Self::expression)?));
            self.expect("::")?;
        }
        let is_global = self.eat("::");
        let mut is_template = self.eat("template");
        let mut path = Path { is_global, root, outer: Vec::new(), last: self.segment()?, span };
        loop {
            if self.is("<") {
                path.last.arguments =
                    self.arguments_of(&path, if is_template { Angles::Always } else { angles })?;
            }
            if !self.is("::") || self.cursor.ahead(1).is_any(&["new", "delete"]) {
                break;
            }
            self.cursor.advance();
            if self.is("*") {
                return unsupported(span, "pointers to members");
            }
            is_template = self.eat("template");
            let next = self.segment()?;
            path.outer.push(std::mem::replace(&mut path.last, next));
            self.link()?;
        }
        if path.outer.iter().chain([&path.last]).any(|segment| segment.arguments.is_some()) && !self.is("<") {
            self.paths.insert(start, (path.clone(), self.cursor.at));
        }
        Ok(path)
    }

    /// At a `<` after `path`.
    fn arguments_of(&mut self, path: &Path, angles: Angles) -> Result<Option<Arc<[TemplateArgument]>>> {
        let meaning = match angles {
            Angles::Always => Meaning::TypeTemplate,
            _ if path.last.name.starts_with("operator") => Meaning::Undeclared,
            Angles::Member => match self.names.meaning(path)? {
                Meaning::TypeTemplate => Meaning::Undeclared,
                _ if self.names.may_be_member_template(&path.last.name) => Meaning::Undeclared,
                _ => Meaning::Value,
            },
            Angles::ByMeaning => self.meaning(path)?,
        };
        match meaning {
            Meaning::TypeTemplate | Meaning::ValueTemplate => self.template_arguments().map(Some),
            Meaning::Undeclared => self.attempt(|parser| {
                let arguments = parser.template_arguments()?;
                Ok(parser.cursor.is_any(&["(", "::"]).then_some(arguments))
            }),
            _ => Ok(None),
        }
    }

    fn segment(&mut self) -> Result<Segment> {
        let mut target = None;
        let name = if self.eat("~") {
            self.cursor.name()?;
            DESTRUCTOR.into()
        } else if !self.eat("operator") {
            self.cursor.name()?
        } else if let Some(symbol) = self.operator_symbol()? {
            format!("operator{symbol}").into()
        } else {
            target = Some(Arc::new(self.conversion_type()?));
            CONVERSION.into()
        };
        Ok(Segment { name, arguments: None, target })
    }

    fn operator_symbol(&mut self) -> Result<Option<String>> {
        let token = self.cursor.peek().clone();
        words::refuse_keyword(&token)?;
        if token.kind == Kind::Text {
            return unsupported(token.span, "user-defined literals");
        }
        let is_allocation = token.is_any(&["new", "delete"]);
        if token.is("::") || token.kind != Kind::Punct && !is_allocation {
            return Ok(None);
        }
        self.cursor.skip();
        Ok(Some(match &*token.text {
            "(" => "()".to_owned(),
            "[" => "[]".to_owned(),
            ">" if !self.cursor.peek().spaced && self.eat(">") => ">>".to_owned(),
            word if is_allocation && self.is("[") => {
                self.cursor.skip();
                format!(" {word}[]")
            }
            word if is_allocation => format!(" {word}"),
            symbol => symbol.to_owned(),
        }))
    }

    fn template_arguments(&mut self) -> Result<Arc<[TemplateArgument]>> {
        self.expect("<")?;
        self.arguments_until(">")
    }

    pub(super) fn arguments_until(&mut self, close: &str) -> Result<Arc<[TemplateArgument]>> {
        let argument = |parser: &mut Self| {
            Ok(TemplateArgument { value: parser.type_or_expression()?, expands: parser.eat("...") })
        };
        Ok(self.list(close, argument)?.into())
    }

    pub(super) fn type_or_expression(&mut self) -> Result<TypeOrExpr> {
        if self.starts_type()? {
            let whole = |parser: &mut Self| {
                let ty = parser.type_name()?;
                Ok(parser.cursor.is_any(&[",", ">", ")", "..."]).then_some(ty))
            };
            if let Some(ty) = self.attempt(whole)? {
                return Ok(TypeOrExpr::Type(ty));
            }
        }
        Ok(TypeOrExpr::Expr(if self.closer == Closer::Angle {
            self.conditional()?
        } else {
            self.assignment()?
        }))
    }

    pub fn template_parameter(&mut self) -> Result<TemplateParameter> {
        self.until(Closer::Angle, |parser| {
            let is_template = parser.eat("template");
            if is_template {
                parser.expect("<")?;
                parser.list(">", Self::template_parameter)?;
            }
            let after_name = usize::from(parser.cursor.is_name(1)) + 1;
            let is_type = parser.cursor.is_any(&["class", "typename"])
                && parser.cursor.ahead(after_name).is_any(&[",", ">", "=", "..."]);
            let mut parameter = if is_type {
                parser.cursor.advance();
                let is_pack = parser.eat("...");
                let name = if parser.cursor.is_name(0) { parser.cursor.name()? } else { Name::default() };
                let kind = if is_template { ParameterKind::Template } else { ParameterKind::Type };
                TemplateParameter { name, kind, is_pack, default: None }
            } else {
                let start = parser.specifiers(None)?;
                let declarator = parser.declarator(&start, Setting::Parameter)?;
                TemplateParameter {
                    name: declarator.name.map(|path| path.last.name).unwrap_or_default(),
                    kind: ParameterKind::Value(declarator.ty),
                    is_pack: declarator.is_pack,
                    default: None,
                }
            };
            if parser.eat("=") {
                let default = if is_type {
                    TypeOrExpr::Type(parser.type_name()?)
                } else {
                    TypeOrExpr::Expr(parser.conditional()?)
                };
                parameter.default = Some(default);
            }
            Ok(parameter)
        })
    }
}
