//! A recursive-descent parser for types, declarators and expressions.
//!
//! C++ cannot be parsed without knowing which names are types and templates. So the checker calls the parser for
//! one piece at a time, and the parser asks it about names.

mod declarator;
mod expression;
mod lambda;
mod path;
mod primary;
mod skip;
mod specifiers;

use std::collections::HashMap;

pub use declarator::Setting;

use super::ast::Path;
use super::{Cursor, Name, Result, past_limit, words};
use crate::language::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Value,
    Type,
    TypeTemplate,
    /// A function template or a variable template.
    ValueTemplate,
    /// It depends on template arguments that are not known yet.
    Unknown,
    Undeclared,
}

/// What the parser needs to know of the declarations so far.
pub trait Names {
    /// Fails only at a limit.
    fn meaning(&mut self, path: &Path) -> Result<Meaning>;

    /// Whether some class may have a member template of this name.
    fn may_be_member_template(&self, name: &Name) -> bool;
}

/// What ends the expression being read, besides the usual.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Closer {
    None,
    Angle,
    Chevrons,
}

pub struct Parser<'a> {
    pub cursor: Cursor,
    /// The first name that nothing declares. If reading fails, that is the likely cause.
    pub undeclared: Option<Path>,
    names: &'a mut dyn Names,
    /// The paths with template arguments that were read, by their start, each with its end.
    paths: HashMap<usize, (Path, usize)>,
    closer: Closer,
    depth: usize,
    /// Operators chained so far in the expression being read.
    chain: usize,
    /// Tokens that were read in vain, on a guess.
    wasted: usize,
}

impl<'a> Parser<'a> {
    pub fn new(cursor: Cursor, names: &'a mut dyn Names) -> Self {
        Self {
            cursor,
            undeclared: None,
            names,
            paths: HashMap::new(),
            closer: Closer::None,
            depth: 0,
            chain: 0,
            wasted: 0,
        }
    }

    fn is(&self, text: &str) -> bool {
        self.cursor.is(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.cursor.eat(text)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        self.cursor.expect(text)
    }

    fn meaning(&mut self, path: &Path) -> Result<Meaning> {
        let meaning = self.names.meaning(path)?;
        if meaning == Meaning::Undeclared && self.undeclared.is_none() {
            self.undeclared = Some(path.clone());
        }
        Ok(meaning)
    }

    /// Reads on a guess. If `read` fails or gives `None`, nothing has been read.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<Option<T>>) -> Result<Option<T>> {
        let start = self.cursor.at;
        match read(self) {
            Ok(Some(found)) => return Ok(Some(found)),
            Err(error) if !error.allows_another_try() => return Err(error),
            _ => {}
        }
        self.wasted += 1 + self.cursor.at.saturating_sub(start);
        self.cursor.at = start;
        if self.wasted > limits::TOKENS {
            return past_limit(self.cursor.span(), "This is past the limit of how ambiguous code may be.");
        }
        Ok(None)
    }

    /// What `read` gives, with nothing read.
    fn look<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let mut found = None;
        self.attempt(|parser| {
            found = Some(read(parser)?);
            Ok(None::<()>)
        })?;
        Ok(found)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            let limit = limits::NESTING;
            return past_limit(
                self.cursor.span(),
                format!("The code is nested past the limit of {limit} levels."),
            );
        }
        self.depth += 1;
        let found = read(self);
        self.depth -= 1;
        found
    }

    /// Counts one more link of a chain, which deepens the tree without deepening the parser.
    fn link(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain > limits::CHAIN {
            let limit = limits::CHAIN;
            return past_limit(
                self.cursor.span(),
                format!("Operators are chained past the limit of {limit}."),
            );
        }
        Ok(())
    }

    fn until<T>(&mut self, closer: Closer, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.closer, closer);
        let found = self.nested(read);
        self.closer = outer;
        found
    }

    /// Items separated by commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.until(if close == ">" { Closer::Angle } else { Closer::None }, |parser| {
            let mut items = Vec::new();
            let chain = parser.chain;
            let mut longest = chain;
            while !parser.eat(close) {
                parser.chain = chain;
                items.push(item(parser)?);
                longest = longest.max(parser.chain);
                if !parser.is(close) && !parser.eat(",") {
                    return parser.cursor.expected(&format!("`,` or `{close}`"));
                }
            }
            parser.chain = longest;
            Ok(items)
        })
    }

    /// What stands between parentheses.
    fn enclosed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let found = self.until(Closer::None, read)?;
        self.expect(")")?;
        Ok(found)
    }
}
