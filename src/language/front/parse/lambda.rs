//! The head of a lambda.

use std::sync::Arc;

use super::{Parser, words};
use crate::language::front::ast::{
    Base, Capture, Lambda, ParameterKind, Parameters, Path, Specifiers, TemplateParameter,
};
use crate::language::front::{Name, Result, unsupported};

/// Makes each `auto` among the parameters a template parameter.
fn invent_template(parameters: &mut Parameters) -> Vec<TemplateParameter> {
    let mut template = Vec::new();
    for parameter in parameters.list.iter_mut().filter(|parameter| matches!(parameter.ty.base, Base::Auto)) {
        let name: Name = format!("auto {}", template.len() + 1).into();
        parameter.ty.base = Base::Named(Arc::new(Path::plain(&name, parameter.ty.span)));
        template.push(TemplateParameter {
            name,
            kind: ParameterKind::Type,
            is_pack: parameter.is_pack,
            default: None,
        });
    }
    template
}

impl Parser<'_> {
    pub(super) fn lambda(&mut self) -> Result<Lambda> {
        self.expect("[")?;
        let mut default_by_reference = None;
        let captures = self.list("]", |parser| {
            if parser.cursor.ahead(1).is_any(&[",", "]"]) && (parser.eat("=") || parser.eat("&")) {
                default_by_reference = Some(parser.cursor.previous().is("&"));
                return Ok(None);
            }
            parser.capture().map(Some)
        })?;
        if self.is("<") {
            return unsupported(self.cursor.span(), "a lambda with template parameters");
        }
        let after_captures = self.cursor.at;
        let mut specifiers = Specifiers::default();
        self.lambda_specifiers(&mut specifiers)?;
        let mut parameters = if self.is("(") { self.parameter_list()? } else { Parameters::default() };
        self.lambda_specifiers(&mut specifiers)?;
        self.after_parameters(&mut parameters)?;
        let body = self.cursor.clone();
        self.skip_braces()?;
        Ok(Lambda {
            default_by_reference,
            captures: captures.into_iter().flatten().collect(),
            specifiers,
            template: invent_template(&mut parameters),
            parameters: Arc::new(parameters),
            after_captures,
            body,
        })
    }

    fn capture(&mut self) -> Result<Capture> {
        let is_copy = self.eat("*");
        if self.eat("this") {
            return Ok(Capture { name: "this".into(), by_reference: !is_copy, initializer: None });
        }
        let by_reference = self.eat("&");
        let name = self.cursor.name()?;
        self.eat("...");
        Ok(Capture { name, by_reference, initializer: self.initializer()? })
    }

    fn lambda_specifiers(&mut self, specifiers: &mut Specifiers) -> Result<()> {
        loop {
            self.attributes(specifiers)?;
            let Some(flag) = words::flag(&self.cursor.peek().text) else { return Ok(()) };
            self.cursor.advance();
            specifiers.set(flag);
        }
    }
}
