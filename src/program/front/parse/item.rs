//! File scope: namespaces, a `main` with no type, and fragments with no `main` at all.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Parser;
use crate::program::front::ast::{
    Base, Declaration, Flag, Function, Item, Parameters, Specifiers, Stmt, StmtKind, TypeName, Unit,
};
use crate::program::front::{Kind, Remarks, Result, Token, literal, problem};
use crate::program::scalar::Scalar;

pub fn unit(tokens: Vec<Token>, remarks: &mut Remarks) -> Result<Unit> {
    let last_line = tokens.last().map_or(1, |token| token.line.max(1));
    let has_main = tokens.windows(2).any(|pair| pair[0].is("main") && pair[1].is("("));
    let mut parser = Parser::new(tokens, last_line)?;
    let mut items = Vec::new();
    while parser.line() == 0 {
        items.extend(parser.item()?);
    }
    parser.scopes.push(HashMap::new());

    let (mut loose, mut open_namespaces) = (Vec::new(), 0);
    while parser.peek().kind != Kind::End {
        let line = parser.line();
        if parser.eat(";") || parser.pragma_pack()? {
        } else if parser.open_namespace()? {
            open_namespaces += 1;
        } else if open_namespaces > 0 && parser.eat("}") {
            open_namespaces -= 1;
        } else if parser.is("main") && parser.ahead(1).is("(") {
            remarks.repair(line, "Read `main()` as `int main()`.");
            parser.tokens.insert(parser.at, Token::new(Kind::Word, "int", line));
        } else if !has_main && !parser.starts_declaration() {
            loose.push(parser.statement()?);
        } else if let Some(item) = parser.item()? {
            if has_main || stays_global(&item.declaration, &parser, loose.is_empty()) {
                items.push(item);
            } else {
                loose.push(Stmt { kind: StmtKind::Declare(item.declaration), line });
            }
        }
    }
    if let Some(first) = loose.first() {
        remarks.repair(first.line, "Wrapped the loose statements in a `main`.");
        items.push(wrap_in_main(loose, last_line));
    }
    // A function may be used before its declaration.
    let functions: HashSet<_> = items
        .iter()
        .filter(|item| matches!(item.declaration, Declaration::Function(_)))
        .flat_map(|item| &item.names)
        .collect();
    let mut seen = HashSet::new();
    let mut undeclared = std::mem::take(&mut parser.used);
    undeclared.retain(|(name, _)| !functions.contains(name) && seen.insert(name.clone()));
    Ok(Unit { tokens: parser.tokens, items, undeclared })
}

/// In a fragment, plain variables belong to `main`, unless they come first and a later function may use them.
fn stays_global(declaration: &Declaration, parser: &Parser, comes_first: bool) -> bool {
    let Declaration::Variables(variables) = declaration else { return true };
    let has = |flag| variables.specifiers.has(flag);
    let function_follows =
        || parser.tokens[parser.at..].iter().any(|token| token.is_any(&["__global__", "__device__"]));
    variables.declarators.is_empty()
        || [Flag::Typedef, Flag::Device, Flag::Constant, Flag::Managed, Flag::Constexpr].into_iter().any(has)
        || comes_first && (has(Flag::Const) || function_follows())
}

fn wrap_in_main(body: Vec<Stmt>, end_line: u32) -> Item {
    let line = body[0].line;
    let main = Function {
        name: "main".into(),
        specifiers: Specifiers::default(),
        template: None,
        specializes: None,
        result: TypeName { base: Base::Scalar(Scalar::I32), derived: Vec::new(), line },
        parameters: Parameters::default(),
        body: Some(body),
        mentions_volatile: false,
        line,
        end_line,
    };
    Item { declaration: Declaration::Function(Rc::new(main)), tokens: 0..0, names: Vec::new() }
}

impl Parser {
    fn item(&mut self) -> Result<Option<Item>> {
        let start = self.at;
        self.item_names.clear();
        if !self.starts_declaration() && self.ahead(1).is_any(&["(", "=", "<<", "[", "."]) {
            return problem(
                self.line(),
                format!("`{}` starts a statement outside any function.", self.peek().text),
            );
        }
        let declaration = self.declaration()?;
        let names = std::mem::take(&mut self.item_names);
        Ok(declaration.map(|declaration| Item { declaration, tokens: start..self.at, names }))
    }

    /// Namespaces only group: their names all land in file scope.
    fn open_namespace(&mut self) -> Result<bool> {
        if self.is("extern") && self.ahead(1).kind == Kind::Text && self.ahead(2).is("{") {
            self.at += 3;
            return Ok(true);
        }
        if !self.eat("namespace") {
            return Ok(false);
        }
        while !self.eat("{") {
            if self.eat("=") {
                self.path()?;
                // An alias changes nothing, and stands for an empty namespace.
                self.tokens.insert(self.at, Token::new(Kind::Punct, "}", self.line()));
                break;
            }
            if !self.eat("::") {
                self.name()?;
            }
        }
        Ok(true)
    }

    pub(super) fn pragma_pack(&mut self) -> Result<bool> {
        if !self.eat("__pragma_pack") {
            return Ok(false);
        }
        self.expect("(")?;
        let words = self.list(")", |parser| Ok(parser.advance()))?;
        let number =
            words.iter().find(|token| token.kind == Kind::Number).map(literal::number).transpose()?;
        let pack = number.map(|(_, bytes)| bytes).filter(|bytes| bytes.is_power_of_two());
        if !words.first().is_some_and(|token| token.is("push")) {
            self.packs.pop();
        }
        if !words.first().is_some_and(|token| token.is("pop")) {
            self.packs.push(pack);
        }
        Ok(true)
    }
}
