//! The numbers that set a program's size: numeric macros, and integer variables that start at a literal.
//!
//! Each gets a slider, and a definition from outside replaces it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Kind, Result, Token, condition, lex, literal};
use crate::ledger::{Name, Span};

const MOST_SIZES: usize = 256;
/// A longer initialiser is no plain size.
const MOST_TOKENS: usize = 32;
const INTEGER_WORDS: [&str; 12] = [
    "int", "unsigned", "long", "short", "size_t", "auto", "uint", "int32_t", "uint32_t", "int64_t",
    "uint64_t", "ssize_t",
];
const UPDATES: [&str; 12] = ["++", "--", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="];

#[derive(Clone, Debug)]
pub struct Size {
    pub name: Name,
    pub span: Span,
    /// The value in the source.
    pub written: f64,
    /// The value in this run.
    pub value: f64,
    pub is_integer: bool,
}

impl Size {
    pub fn add_to(self, list: &mut Vec<Self>) {
        if list.len() < MOST_SIZES && list.iter().all(|known| known.name != self.name) {
            list.push(self);
        }
    }
}

/// The value of text such as `256`, `(-1)`, `0.5f` or `(1 << 20)`, and whether it is an integer.
pub fn number(tokens: &[Token]) -> Option<(f64, bool)> {
    let inner = match tokens {
        [open, inner @ .., close] if open.is("(") && close.is(")") => inner,
        _ => tokens,
    };
    let (sign, number) = match inner {
        [minus, number] if minus.is("-") => (-1.0, number),
        [number] => (1.0, number),
        _ => return arithmetic(tokens).map(|value| (value as f64, true)),
    };
    let (number, bits) = literal::number(number).ok().filter(|_| number.kind == Kind::Number)?;
    let value = number.scalar().show(bits).parse::<f64>().ok().filter(|value| value.is_finite())?;
    Some((sign * value, !number.is_float()))
}

fn arithmetic(tokens: &[Token]) -> Option<i64> {
    let is_plain =
        |token: &Token| token.kind == Kind::Number || token.is_any(&["(", ")", "<<", "*", "+", "-", "/"]);
    let first = tokens.first().filter(|_| tokens.len() <= MOST_TOKENS && tokens.iter().all(is_plain))?;
    condition::integer(tokens, first.span).ok()
}

/// An integer variable that starts at a number.
struct Declaration {
    name: Name,
    span: Span,
    is_constant: bool,
    value: f64,
    initializer: Range<usize>,
}

fn declarations(tokens: &[Token]) -> Vec<Declaration> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        if token.is("(") {
            depth += 1;
        } else if token.is(")") {
            depth = depth.saturating_sub(1);
        } else if token.is_any(&[";", "{", "}"]) {
            start = at + 1;
        } else if depth == 0 && token.kind == Kind::Word && at > start {
            found.extend(declaration(tokens, start, at));
        }
    }
    found
}

/// Reads `NAME = 5` at `at`, in the statement that begins at `start`.
fn declaration(tokens: &[Token], start: usize, at: usize) -> Option<Declaration> {
    tokens.get(at + 1).filter(|next| next.is("="))?;
    let head = &tokens[start.max(at.saturating_sub(4 * MOST_TOKENS))..at];
    let last_type = head.iter().rposition(|token| token.is_any(&INTEGER_WORDS))?;
    if last_type + 1 < head.len() && !tokens[at - 1].is(",") {
        return None;
    }
    let first = at + 2;
    let length = tokens[first..].iter().take(MOST_TOKENS).position(|token| token.is_any(&[",", ";"]))?;
    let (value, _) = number(&tokens[first..first + length]).filter(|&(_, is_integer)| is_integer)?;
    Some(Declaration {
        name: tokens[at].text.clone(),
        span: tokens[at].span,
        is_constant: head.iter().any(|token| token.is_any(&["const", "constexpr"])),
        value,
        initializer: first..first + length,
    })
}

/// The variables in text that is not yet preprocessed which a definition from outside may replace.
///
/// A name that a directive defines or tests is meant as a macro.
pub fn variable_names(files: &[&[Token]]) -> HashSet<Name> {
    let lines = files.iter().flat_map(|tokens| tokens.chunk_by(|_, next| !next.starts_line));
    let (directives, text): (Vec<_>, Vec<_>) = lines.partition(|line| line[0].is("#"));
    let macros: HashSet<&Name> = directives
        .iter()
        .flat_map(|line| {
            if line.get(1).is_some_and(|word| word.is("define")) { &line[..line.len().min(3)] } else { line }
        })
        .map(|token| &token.text)
        .collect();
    let names = declarations(&text.concat()).into_iter().map(|declaration| declaration.name);
    names.filter(|name| !macros.contains(name)).collect()
}

/// Lists those of `names` that are sizes in any of `units`, and gives those that `defines` has their new values.
pub fn list_and_replace(
    units: Vec<&mut Vec<Token>>,
    names: &HashSet<Name>,
    defines: &[(String, String)],
    sizes: &mut Vec<Size>,
) -> Result<()> {
    let found: Vec<Vec<Declaration>> = units.iter().map(|tokens| declarations(tokens)).collect();
    // Where a name is declared more than once, the size is its largest.
    let mut largest: HashMap<Name, f64> = HashMap::new();
    for Declaration { name, value, .. } in found.iter().flatten() {
        largest.entry(name.clone()).and_modify(|known| *known = known.max(*value)).or_insert(*value);
    }
    for (tokens, mut found) in units.into_iter().zip(found) {
        found.retain(|declaration| {
            names.contains(&declaration.name) && declaration.value >= largest[&declaration.name]
        });
        replace(tokens, found, defines, sizes)?;
    }
    Ok(())
}

fn replace(
    tokens: &mut Vec<Token>,
    found: Vec<Declaration>,
    defines: &[(String, String)],
    sizes: &mut Vec<Size>,
) -> Result<()> {
    let updated: HashSet<&Name> = tokens
        .windows(2)
        .filter_map(|pair| (0..2).find(|&side| pair[side].is_any(&UPDATES)).map(|side| &pair[1 - side].text))
        .collect();
    let mut replaced = Vec::with_capacity(tokens.len());
    let mut copied = 0;
    for Declaration { name, span, is_constant, value: written, initializer } in found {
        let mut value = written;
        if let Some((_, text)) = defines.iter().rfind(|(defined, _)| *defined == *name) {
            let given = lex::built_in_tokens(text)?;
            value = number(&given).map_or(written, |(value, _)| value);
            replaced.extend_from_slice(&tokens[copied..initializer.start]);
            replaced.extend(given.into_iter().map(|token| Token { span, ..token }));
            copied = initializer.end;
        }
        // A counter or a flag starts small, or is changed later.
        if is_constant || written >= 2.0 && !updated.contains(&name) {
            Size { name, span, written, value, is_integer: true }.add_to(sizes);
        }
    }
    replaced.extend_from_slice(&tokens[copied..]);
    *tokens = replaced;
    Ok(())
}
