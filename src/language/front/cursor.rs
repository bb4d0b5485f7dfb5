//! A position among preprocessed tokens. Brackets are paired once, so that skipping a body costs nothing.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use super::words::is_keyword;
use super::{Kind, Name, Result, Token, literal, past_limit, problem};
use crate::language::limits;
use crate::ledger::Span;

/// The tokens of one translation unit.
struct Stream {
    /// Ends with a `Kind::End`.
    tokens: Vec<Token>,
    /// For each opening bracket, where it is closed.
    closers: Vec<u32>,
    /// Where `#pragma pack` changes, and to what.
    packs: Vec<(usize, Option<u64>)>,
    sides: Sides,
}

/// How the host's reading of a unit differs from the device's. Its tokens follow the device's in the stream.
#[derive(Default)]
pub struct Sides {
    /// For each `{` that holds something else in the other reading: where it is for the device, and for the host.
    pub bodies: HashMap<usize, [usize; 2]>,
    /// Where the host has declarations that the device lacks, by the device's token that follows them.
    pub host_only: HashMap<usize, Vec<usize>>,
}

#[derive(Clone)]
pub struct Cursor {
    stream: Arc<Stream>,
    pub at: usize,
}

impl fmt::Debug for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "at `{}`", self.peek().text)
    }
}

/// The operator that a word such as `and` stands for.
fn spelled_out(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" => "&&",
        "or" => "||",
        "not" => "!",
        "xor" => "^",
        "bitand" => "&",
        "bitor" => "|",
        "compl" => "~",
        "not_eq" => "!=",
        _ => return None,
    })
}

/// Carries out the arguments of a `#pragma pack`.
fn change_pack(arguments: &[Token], packs: &mut Vec<Option<u64>>) -> Result<()> {
    let number =
        arguments.iter().find(|token| token.kind == Kind::Number).map(literal::number).transpose()?;
    let pack = number.map(|(_, bytes)| bytes).filter(|bytes| bytes.is_power_of_two());
    let has = |word| arguments.iter().any(|token| token.is(word));
    let outer = if has("push") { packs.last().copied().flatten() } else { packs.pop().and(None) };
    if !has("pop") {
        packs.push(pack.or(outer));
    }
    Ok(())
}

fn pair_brackets(tokens: &[Token]) -> Result<Vec<u32>> {
    let mut closers = vec![0; tokens.len()];
    let mut open: Vec<(usize, &str)> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Punct) {
        match &*token.text {
            "(" => open.push((at, ")")),
            "[" => open.push((at, "]")),
            "{" => open.push((at, "}")),
            found @ (")" | "]" | "}") => match open.pop() {
                Some((start, wanted)) if wanted == found => closers[start] = at as u32,
                Some((start, "}")) if start < at => {
                    return problem(token.span, format!("This `{found}` closes nothing."));
                }
                Some((start, wanted)) => {
                    let opener = &tokens[start];
                    return problem(
                        opener.span,
                        format!("Expected `{wanted}` to close this `{}`.", opener.text),
                    );
                }
                None => return problem(token.span, format!("This `{found}` closes nothing.")),
            },
            _ => {}
        }
        if open.len() > limits::NESTING {
            let limit = limits::NESTING;
            return past_limit(token.span, format!("The code is nested past the limit of {limit} levels."));
        }
    }
    match open.pop() {
        Some((start, wanted)) => problem(
            tokens[start].span,
            format!("Expected `{wanted}` to close this `{}`, but the text ends.", tokens[start].text),
        ),
        None => Ok(closers),
    }
}

impl Cursor {
    pub fn new(written: &[Token]) -> Result<Self> {
        let mut tokens = Vec::with_capacity(written.len() + 1);
        let mut open_packs = Vec::new();
        let mut packs = Vec::new();
        let mut rest = written.iter();
        while let Some(token) = rest.next() {
            let spelled = |text: &str, spaced| Token { spaced, ..Token::new(Kind::Punct, text, token.span) };
            match (&*token.text, token.kind) {
                ("\"" | "'", Kind::Stray) => return problem(token.span, "This quotation never ends."),
                (text, Kind::Stray) => return problem(token.span, format!("`{text}` has no meaning in C.")),
                // Two closing angles and a shift are told apart later.
                (">>", _) => tokens.extend([spelled(">", token.spaced), spelled(">", false)]),
                ("__pragma_pack", _) => {
                    let arguments: Vec<_> =
                        rest.by_ref().take_while(|token| !token.is(")")).cloned().collect();
                    change_pack(&arguments, &mut open_packs)?;
                    packs.push((tokens.len(), open_packs.last().copied().flatten()));
                }
                (word, _) => {
                    tokens.push(spelled_out(word).map_or_else(|| token.clone(), |text| spelled(text, true)));
                }
            }
        }
        let last = written.iter().rev().find_map(|token| token.span.written());
        tokens.push(Token::new(Kind::End, "", last.unwrap_or(Span::BUILT_IN)));
        let closers = pair_brackets(&tokens)?;
        Ok(Self { stream: Arc::new(Stream { tokens, closers, packs, sides: Sides::default() }), at: 0 })
    }

    pub fn empty() -> Self {
        let tokens = vec![Token::new(Kind::End, "", Span::BUILT_IN)];
        Self {
            stream: Arc::new(Stream { tokens, closers: vec![0], packs: Vec::new(), sides: Sides::default() }),
            at: 0,
        }
    }

    /// The device's reading, with the host's after its end.
    pub fn with_host_reading(&self, host: &Self, sides: Sides) -> Self {
        let [device, host] = [&self.stream, &host.stream];
        let start = device.tokens.len();
        let closers = host.closers.iter().map(|&closer| if closer == 0 { 0 } else { closer + start as u32 });
        let packs = host.packs.iter().map(|&(from, pack)| (from + start, pack));
        let stream = Stream {
            tokens: [&device.tokens[..], &host.tokens].concat(),
            closers: device.closers.iter().copied().chain(closers).collect(),
            packs: device.packs.iter().copied().chain([(start, None)]).chain(packs).collect(),
            sides,
        };
        Self { stream: Arc::new(stream), at: 0 }
    }

    /// The body here as the device and as the host read it, if those differ.
    pub fn readings(&self) -> Option<[Self; 2]> {
        self.stream.sides.bodies.get(&self.at).map(|both| both.map(|at| self.moved_to(at)))
    }

    pub fn host_only_declarations(&self) -> Vec<Self> {
        self.stream.sides.host_only.get(&self.at).into_iter().flatten().map(|&at| self.moved_to(at)).collect()
    }

    pub fn tokens(&self) -> &[Token] {
        &self.stream.tokens
    }

    pub fn moved_to(&self, at: usize) -> Self {
        Self { stream: self.stream.clone(), at }
    }

    pub fn ahead(&self, distance: usize) -> &Token {
        let tokens = self.tokens();
        &tokens[(self.at + distance).min(tokens.len() - 1)]
    }

    pub fn peek(&self) -> &Token {
        self.ahead(0)
    }

    pub fn previous(&self) -> &Token {
        &self.tokens()[self.at.saturating_sub(1)]
    }

    pub fn span(&self) -> Span {
        self.peek().span
    }

    pub fn is(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        self.peek().is_any(texts)
    }

    pub fn is_at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub fn is_name(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && !is_keyword(&token.text)
    }

    pub fn advance(&mut self) {
        self.at += usize::from(!self.is_at_end());
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let token = self.peek();
        super::words::refuse_keyword(token)?;
        if token.kind == Kind::End {
            return problem(token.span, format!("Expected {what}, but the text ends."));
        }
        let span = if what == "`;`" { self.previous().span } else { token.span };
        problem(span, format!("Expected {what} before `{}`.", token.text))
    }

    pub fn name(&mut self) -> Result<Name> {
        if !self.is_name(0) {
            return self.expected("a name");
        }
        self.advance();
        Ok(self.previous().text.clone())
    }

    /// Where the bracket here is closed. Any other token closes itself.
    pub fn closer(&self) -> usize {
        (self.stream.closers[self.at] as usize).max(self.at)
    }

    /// The tokens from the bracket here to the one that closes it.
    pub fn group(&self) -> &[Token] {
        &self.tokens()[self.at..=self.closer()]
    }

    /// Passes one token, or a bracket with all that it holds.
    pub fn skip(&mut self) {
        self.at = self.closer();
        self.advance();
    }

    /// Stops at one of `stops` outside any brackets, or where the enclosing bracket closes.
    pub fn skip_to(&mut self, stops: &[&str]) {
        while !self.is_any(stops) && !self.is_any(&[")", "]", "}"]) && !self.is_at_end() {
            self.skip();
        }
    }

    /// What `#pragma pack` asks for here.
    pub fn pack(&self) -> Option<u64> {
        let packs = &self.stream.packs;
        packs[..packs.partition_point(|&(from, _)| from <= self.at)].last()?.1
    }

    /// The names that may be function templates, and so may take `<…>` after a `.` or a `->`.
    pub fn template_names(&self) -> HashSet<Name> {
        let mut names = HashSet::new();
        let mut is_in_head = false;
        for pair in self.tokens().windows(2) {
            if pair[0].is("template") || pair[0].is_any(&["{", ";"]) {
                is_in_head = pair[0].is("template");
            } else if is_in_head && pair[0].kind == Kind::Word && pair[1].is("(") {
                names.insert(pair[0].text.clone());
            }
        }
        names
    }
}
