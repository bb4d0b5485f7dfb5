//! A recursive-descent parser. It tracks which names are types, because C cannot be parsed without that.

mod declaration;
mod expression;
mod item;
mod refusal;
mod statement;
mod structure;
mod types;

use std::collections::{HashMap, HashSet};

pub use item::{Library, library, unit};
pub use refusal::refuse_name;

use super::{Kind, Name, Result, Token, past_limit, problem};
use crate::language::limits;
use crate::ledger::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Value,
    Type,
    TypeTemplate,
    FunctionTemplate,
}

/// What ends the expression being read, besides the usual.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Closer {
    None,
    Angle,
    Chevrons,
}

struct Parser {
    /// Ends with a `Kind::End`.
    tokens: Vec<Token>,
    at: usize,
    /// The library's names, the file's, then those of each open block.
    scopes: Vec<HashMap<Name, Meaning>>,
    /// The names that the current item has declared at file scope.
    item_names: Vec<Name>,
    /// Every name that the program has declared so far, in any scope.
    declared: HashSet<Name>,
    used: Vec<(Name, Span)>,
    closer: Closer,
    depth: usize,
    /// Operators chained so far in the statement being read.
    chain: usize,
    packs: Vec<Option<u64>>,
}

impl Parser {
    fn new(written: Vec<Token>, last_span: Span) -> Result<Self> {
        let mut tokens = Vec::with_capacity(written.len() + 1);
        for token in written {
            let spelled = |text: &str, spaced| Token { spaced, ..Token::new(Kind::Punct, text, token.span) };
            match (&*token.text, token.kind) {
                ("\"" | "'", Kind::Stray) => return problem(token.span, "This quotation never ends."),
                (text, Kind::Stray) => return problem(token.span, format!("`{text}` has no meaning in C.")),
                // Two closing angles and a shift are told apart later.
                (">>", _) => tokens.extend([spelled(">", token.spaced), spelled(">", false)]),
                ("and", _) => tokens.push(spelled("&&", true)),
                ("or", _) => tokens.push(spelled("||", true)),
                ("not", _) => tokens.push(spelled("!", true)),
                ("xor", _) => tokens.push(spelled("^", true)),
                _ => tokens.push(token),
            }
        }
        tokens.push(Token::new(Kind::End, "", last_span));
        Ok(Self {
            tokens,
            at: 0,
            scopes: vec![HashMap::new()],
            item_names: Vec::new(),
            declared: HashSet::new(),
            used: Vec::new(),
            closer: Closer::None,
            depth: 0,
            chain: 0,
            packs: Vec::new(),
        })
    }

    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn span(&self) -> Span {
        self.peek().span
    }

    fn is(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let (token, before) = (self.peek(), &self.tokens[self.at.saturating_sub(1)]);
        refusal::check(token)?;
        if before.kind == Kind::Word
            && !self.declared.contains(&before.text)
            && self.meaning(&before.text, true).is_none()
        {
            refusal::check(before)?;
        }
        if token.kind == Kind::End {
            return problem(token.span, format!("Expected {what}, but the text ends."));
        }
        let span = if what == "`;`" { before.span } else { token.span };
        problem(span, format!("Expected {what} before `{}`.", token.text))
    }

    fn is_name(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && !types::is_keyword(&token.text)
    }

    fn name(&mut self) -> Result<Name> {
        if self.is_name(0) { Ok(self.advance().text) } else { self.expected("a name") }
    }

    fn declare(&mut self, name: &Name, meaning: Meaning) {
        if self.scopes.len() <= 2 {
            self.item_names.push(name.clone());
        }
        self.declared.insert(name.clone());
        if let Some(scope) = self.scopes.last_mut() {
            let known = scope.entry(name.clone()).or_insert(meaning);
            if *known != Meaning::FunctionTemplate {
                *known = meaning;
            }
        }
    }

    fn meaning(&self, name: &str, in_library: bool) -> Option<Meaning> {
        let scopes = if in_library { &self.scopes[..1] } else { &self.scopes[..] };
        scopes.iter().rev().find_map(|scope| scope.get(name)).copied()
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(HashMap::new());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return past_limit(
                self.span(),
                format!("The code is nested past the limit of {} levels.", limits::NESTING),
            );
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Counts one more link of a chain, which deepens the tree without deepening the parser.
    fn link(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain > limits::CHAIN {
            return past_limit(
                self.span(),
                format!("Operators are chained past the limit of {}.", limits::CHAIN),
            );
        }
        Ok(())
    }

    fn until<T>(&mut self, closer: Closer, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.closer, closer);
        let parsed = self.nested(parse);
        self.closer = outer;
        parsed
    }

    /// Items separated by commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.until(if close == ">" { Closer::Angle } else { Closer::None }, |parser| {
            let (mut items, chain) = (Vec::new(), parser.chain);
            let mut longest = chain;
            while !parser.eat(close) {
                parser.chain = chain;
                items.push(item(parser)?);
                longest = longest.max(parser.chain);
                if !parser.is(close) && !parser.eat(",") {
                    return parser.expected(&format!("`,` or `{close}`"));
                }
            }
            parser.chain = longest;
            Ok(items)
        })
    }

    /// Skips a parenthesised group.
    fn skip_group(&mut self) -> Result<()> {
        self.expect("(")?;
        let mut depth = 1;
        while depth > 0 {
            if self.peek().kind == Kind::End {
                return self.expected("`)`");
            }
            depth += i32::from(self.is("(")) - i32::from(self.is(")"));
            self.at += 1;
        }
        Ok(())
    }
}
