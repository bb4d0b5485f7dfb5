//! Macro definitions and their expansion.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::lex::{self, spell};
use super::{Kind, Name, Result, Token, past_limit, problem};
use crate::language::limits;
use crate::ledger::Span;
use crate::ledger::Spans;
use crate::memory::size::count;

/// The macros whose value the preprocessor works out.
const COMPUTED: [&str; 6] = ["__LINE__", "__FILE__", "__FILE_NAME__", "__COUNTER__", "__DATE__", "__TIME__"];

pub struct Macro {
    /// `None` for an object-like macro.
    parameters: Option<Vec<Name>>,
    variadic: bool,
    /// Its body has a `__VA_OPT__`.
    has_optional_parts: bool,
    pub body: Vec<Token>,
}

impl Macro {
    /// Reads what follows the name in a `#define`.
    pub fn parse(span: Span, tokens: &[Token]) -> Result<Self> {
        if !tokens.first().is_some_and(|open| open.is("(") && !open.spaced) {
            return Ok(Self {
                parameters: None,
                variadic: false,
                has_optional_parts: false,
                body: tokens.to_vec(),
            });
        }
        let Some(close) = tokens.iter().position(|token| token.is(")")) else {
            return problem(span, "This macro's parameters lack their `)`.");
        };
        let mut parameters = Vec::new();
        for parameter in tokens[1..close].split(|token| token.is(",")).filter(|_| close > 1) {
            parameters.push(match parameter {
                [dots] if dots.is("...") => "__VA_ARGS__".into(),
                [name] | [name, _] if name.kind == Kind::Word => name.text.clone(),
                _ => return problem(span, "A macro's parameters must be names."),
            });
        }
        if parameters.len() > limits::NESTING {
            return past_limit(
                span,
                format!("This macro has more parameters than the limit of {}.", limits::NESTING),
            );
        }
        let variadic = tokens[close - 1].is("...");
        let body = tokens[close + 1..].to_vec();
        let has_optional_parts = variadic && body.iter().any(|token| token.is("__VA_OPT__"));
        Ok(Self { parameters: Some(parameters), variadic, has_optional_parts, body })
    }

    pub fn is_object_like(&self) -> bool {
        self.parameters.is_none()
    }

    /// The body with what each `__VA_OPT__(...)` holds, or with an empty token in its place.
    fn chosen_body(&self, keeps_optional_parts: bool) -> Cow<'_, [Token]> {
        if !self.has_optional_parts {
            return Cow::Borrowed(&self.body);
        }
        let mut chosen = Vec::new();
        let mut body = self.body.iter();
        while let Some(token) = body.next() {
            if !token.is("__VA_OPT__") {
                chosen.push(token.clone());
                continue;
            }
            let mut depth = 1;
            let part = body.by_ref().skip(1).take_while(|token| {
                depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                depth > 0
            });
            let part: Vec<Token> = part.cloned().collect();
            if keeps_optional_parts && !part.is_empty() {
                chosen.extend(part);
            } else {
                chosen.push(Token::new(Kind::End, "", token.span));
            }
        }
        Cow::Owned(chosen)
    }

    fn parameter(&self, token: &Token) -> Option<usize> {
        self.parameters.as_ref()?.iter().position(|name| *name == token.text)
    }
}

#[derive(Clone, Default)]
pub struct Macros {
    pub table: HashMap<Name, Arc<Macro>>,
    pub spans: Arc<Spans>,
    /// The macros being expanded. A `Kind::End` token in the input closes the innermost.
    active: Vec<Name>,
    pub produced: usize,
    /// The next value of `__COUNTER__`.
    counter: u64,
    /// The test of an `#if` is being expanded.
    is_in_test: bool,
    depth: usize,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.table.contains_key(name) || COMPUTED.contains(&name) || lex::FEATURE_TESTS.contains(&name)
    }

    /// Expands the test of an `#if`, but for the operands of `defined` and its kin.
    pub fn expand_test(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.is_in_test = true;
        let expanded = self.expand(tokens);
        self.is_in_test = false;
        expanded
    }

    pub fn expand(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        let mut input: Vec<Token> = tokens.iter().rev().cloned().collect();
        let mut out = Vec::with_capacity(tokens.len());
        while let Some(token) = self.next(&mut input) {
            if self.is_in_test && token.asks_the_preprocessor() && !self.table.contains_key(&token.text) {
                let is_angled = input.iter().nth_back(1).is_some_and(|first| first.is("<"));
                let is_literal = is_angled || !token.is("__has_include");
                out.push(token);
                if is_literal {
                    self.copy_operand(&mut input, &mut out);
                }
                continue;
            }
            let found = (token.kind == Kind::Word && !token.painted).then(|| self.table.get(&token.text));
            let Some(definition) = found.flatten().cloned() else {
                out.push(self.computed(&token).unwrap_or(token));
                continue;
            };
            let mut arguments = Vec::new();
            if definition.parameters.is_some() {
                if !input.iter().rfind(|next| next.kind != Kind::End).is_some_and(|next| next.is("(")) {
                    out.push(token);
                    continue;
                }
                arguments = self.arguments(&token, &definition, &mut input)?;
            }
            let mut body = self.substitute(&token, &definition, &arguments)?;
            if let Some(first) = body.first_mut() {
                first.spaced = token.spaced;
            }
            if self.active.len() >= limits::NESTING {
                return too_deep(&token);
            }
            self.active.push(token.text.clone());
            input.push(Token { kind: Kind::End, ..token });
            input.extend(body.into_iter().rev());
        }
        Ok(out)
    }

    /// The value of one of [`COMPUTED`]. The date is fixed, so that a run never depends on the clock.
    fn computed(&mut self, name: &Token) -> Option<Token> {
        let file = || self.spans.file_name(name.span).unwrap_or_default();
        let (kind, text) = match &*name.text {
            "__LINE__" => (Kind::Number, self.spans.line(name.span).number.to_string()),
            "__FILE__" => (Kind::Text, lex::quote(file())),
            "__FILE_NAME__" => (Kind::Text, lex::quote(file().rsplit('/').next().unwrap_or_default())),
            "__COUNTER__" => {
                self.counter += 1;
                (Kind::Number, (self.counter - 1).to_string())
            }
            "__DATE__" => (Kind::Text, lex::quote("Jan  1 1970")),
            "__TIME__" => (Kind::Text, lex::quote("00:00:00")),
            _ => return None,
        };
        Some(Token { spaced: name.spaced, ..Token::new(kind, text, name.span) })
    }

    /// Passes on one name, or all up to `)`, unexpanded.
    fn copy_operand(&mut self, input: &mut Vec<Token>, out: &mut Vec<Token>) {
        let mut is_open = false;
        while let Some(token) = self.next(input) {
            is_open = (is_open || token.is("(")) && !token.is(")");
            out.push(Token { painted: true, ..token });
            if !is_open {
                return;
            }
        }
    }

    fn next(&mut self, input: &mut Vec<Token>) -> Option<Token> {
        loop {
            let mut token = input.pop()?;
            if token.kind != Kind::End {
                token.painted |= token.kind == Kind::Word && self.active.contains(&token.text);
                return Some(token);
            }
            self.active.pop();
        }
    }

    fn arguments(
        &mut self,
        name: &Token,
        definition: &Macro,
        input: &mut Vec<Token>,
    ) -> Result<Vec<Vec<Token>>> {
        let wanted = definition.parameters.as_ref().map_or(0, Vec::len);
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        self.next(input);
        loop {
            let Some(token) = self.next(input) else {
                return problem(name.span, format!("The arguments of the macro `{}` never end.", name.text));
            };
            self.charge(name, 1)?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !(definition.variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if wanted > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if definition.variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let given = arguments.len();
            return problem(
                name.span,
                format!("The macro `{}` takes {wanted} arguments, not {given}.", name.text),
            );
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        name: &Token,
        definition: &Macro,
        arguments: &[Vec<Token>],
    ) -> Result<Vec<Token>> {
        let mut out: Vec<Token> = Vec::new();
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut has_rest = false;
        if definition.has_optional_parts
            && let Some(rest) = arguments.last()
        {
            let rest = self.expand_argument(name, rest)?;
            has_rest = !rest.is_empty();
            expanded[arguments.len() - 1] = Some(rest);
        }
        let body = definition.chosen_body(has_rest);
        let mut body = body.iter().peekable();
        let mut pasting = false;
        let mut left_is_empty = true;
        while let Some(token) = body.next() {
            if token.is("##") {
                pasting = true;
                continue;
            }
            let quoted = body.peek().and_then(|next| definition.parameter(next)).filter(|_| token.is("#"));
            let mut piece = match (quoted, definition.parameter(token)) {
                (Some(index), _) => {
                    body.next();
                    vec![stringify(&arguments[index], name.span)?]
                }
                (_, Some(index)) if pasting || body.peek().is_some_and(|next| next.is("##")) => {
                    arguments[index].clone()
                }
                (_, Some(index)) => {
                    if expanded[index].is_none() {
                        expanded[index] = Some(self.expand_argument(name, &arguments[index])?);
                    }
                    expanded[index].clone().unwrap_or_default()
                }
                _ if token.kind == Kind::End => Vec::new(),
                _ => vec![Token { span: name.span, ..token.clone() }],
            };
            self.charge(name, piece.iter().map(|token| 1 + token.text.len() / 64).sum::<usize>() + 1)?;
            if let Some(first) = piece.first_mut() {
                first.spaced = token.spaced;
            }
            if pasting && out.last().is_some_and(|comma| comma.is(",")) {
                // GNU's `, ## __VA_ARGS__` drops the comma when there are no arguments.
                out.truncate(out.len() - usize::from(piece.is_empty()));
            } else if let (true, Some(left), Some(right)) =
                (pasting && !left_is_empty, out.last(), piece.first())
            {
                piece[0] = paste(left, right)?;
                out.pop();
            }
            left_is_empty = piece.is_empty() && (left_is_empty || !pasting);
            pasting = false;
            out.extend(piece);
        }
        Ok(out)
    }

    fn expand_argument(&mut self, name: &Token, argument: &[Token]) -> Result<Vec<Token>> {
        if self.depth >= limits::NESTING {
            return too_deep(name);
        }
        self.depth += 1;
        let expanded = self.expand(argument);
        self.depth -= 1;
        expanded
    }

    fn charge(&mut self, name: &Token, tokens: usize) -> Result<()> {
        self.produced += tokens;
        if self.produced > limits::TOKENS {
            return past_limit(
                name.span,
                format!("Macros expand past the limit of {} tokens.", count(limits::TOKENS as u64)),
            );
        }
        Ok(())
    }
}

fn too_deep<T>(name: &Token) -> Result<T> {
    past_limit(name.span, format!("Macros are nested past the limit of {} levels.", limits::NESTING))
}

fn within_length(text: &str, span: Span) -> Result<()> {
    if text.len() > limits::TOKEN_BYTES {
        return past_limit(
            span,
            format!("A macro makes a token past the limit of {} bytes.", limits::TOKEN_BYTES),
        );
    }
    Ok(())
}

fn stringify(tokens: &[Token], span: Span) -> Result<Token> {
    let text = lex::quote(&spell(tokens));
    within_length(&text, span)?;
    Ok(Token::new(Kind::Text, text, span))
}

fn paste(left: &Token, right: &Token) -> Result<Token> {
    let text = format!("{}{}", left.text, right.text);
    within_length(&text, left.span)?;
    match lex::built_in_tokens(&text).as_deref() {
        Ok([token]) => {
            Ok(Token { span: left.span, spaced: left.spaced, starts_line: false, ..token.clone() })
        }
        _ => problem(left.span, format!("`##` makes `{text}`, which is not one token.")),
    }
}
