//! Finds the kernels in preprocessed tokens, with their parameters as they are written.
//!
//! That is enough to write a `main` that launches one, and it works where the program does not compile yet.

use super::lex::spell;
use super::{Kind, Token};
use crate::language::limits::NESTING;
use crate::ledger::Span;

const MOST_KERNELS: usize = 500;
/// Words that a variable to pass as the argument does without.
const QUALIFIERS: [&str; 6] =
    ["const", "volatile", "__restrict__", "__restrict", "restrict", "__grid_constant__"];
const TYPE_WORDS: [&str; 10] =
    ["bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "void"];

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub kernels: Vec<KernelOutline>,
    /// The files of the units that define `main`.
    pub mains: Vec<usize>,
    /// The source could not even be preprocessed.
    pub is_unread: bool,
}

#[derive(Clone, Debug)]
pub struct KernelOutline {
    pub name: String,
    /// From the outermost. An anonymous one is left out.
    pub namespaces: Vec<String>,
    pub span: Span,
    /// The file of its unit.
    pub unit: usize,
    pub template_parameters: Vec<Parameter>,
    pub parameters: Vec<Parameter>,
}

/// It is declared as `{before}{name}{after}`, with no qualifiers and with an array as the pointer that it is.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub before: String,
    pub after: String,
    /// 1 for a pointer, 2 for a pointer to pointers.
    pub indirections: usize,
    pub default: Option<String>,
}

impl Outline {
    pub fn add_unit(&mut self, unit: usize, tokens: &[Token]) {
        // For each open brace, the namespaces that it opens, or `None` if it opens a body.
        let mut scopes: Vec<Option<Vec<String>>> = Vec::new();
        let mut start = 0;
        for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_any(&["{", "}", ";"])) {
            let head = &tokens[start..at];
            start = at + 1;
            if token.is("}") {
                scopes.pop();
            } else if token.is("{") && (scopes.last().is_some_and(Option::is_none) || scopes.len() > NESTING)
            {
                scopes.push(None);
            } else if token.is("{") {
                if head.windows(2).any(|pair| pair[0].is("main") && pair[1].is("(")) {
                    self.mains.push(unit);
                }
                if head.iter().any(|token| token.is("__global__")) && self.kernels.len() < MOST_KERNELS {
                    let namespaces = scopes.iter().flatten().flatten().cloned().collect();
                    let is_new = |kernel: &KernelOutline| {
                        self.kernels
                            .iter()
                            .all(|known| (known.span, &known.name) != (kernel.span, &kernel.name))
                    };
                    self.kernels.extend(kernel(head, namespaces, unit).filter(is_new));
                }
                scopes.push(opened_namespaces(head));
            }
        }
    }
}

fn opened_namespaces(head: &[Token]) -> Option<Vec<String>> {
    if matches!(head, [.., word, language] if word.is("extern") && language.kind == Kind::Text) {
        return Some(Vec::new());
    }
    let names = &head[head.iter().position(|token| token.is("namespace"))? + 1..];
    Some(names.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text.to_string()).collect())
}

/// Each token, with how many brackets of any kind enclose it. A bracket lies outside itself.
fn with_depths(tokens: &[Token]) -> impl Iterator<Item = (usize, &Token, usize)> {
    let mut angles = 0_usize;
    let mut others = 0_usize;
    tokens.iter().enumerate().map(move |(at, token)| {
        match &*token.text {
            ")" | "]" => others = others.saturating_sub(1),
            ">" | ">>" if others == 0 => angles = angles.saturating_sub(token.text.len()),
            _ => {}
        }
        let depth = angles + others;
        match &*token.text {
            "(" | "[" => others += 1,
            "<" if others == 0 => angles += 1,
            _ => {}
        }
        (at, token, depth)
    })
}

fn find_outermost(tokens: &[Token], texts: &[&str]) -> Option<usize> {
    with_depths(tokens).find(|(_, token, depth)| *depth == 0 && token.is_any(texts)).map(|(at, ..)| at)
}

/// What the bracket at the start of `tokens` encloses.
fn enclosed(tokens: &[Token]) -> Option<&[Token]> {
    let (close, ..) = with_depths(tokens).skip(1).find(|(_, _, depth)| *depth == 0)?;
    Some(&tokens[1..close])
}

fn kernel(head: &[Token], mut namespaces: Vec<String>, unit: usize) -> Option<KernelOutline> {
    let is_name = |token: &Token| {
        token.kind == Kind::Word
            && !token.is("noexcept")
            && !(token.text.starts_with("__") && token.text.ends_with("__"))
    };
    let opens = with_depths(head).filter(|&(at, token, depth)| depth == 0 && token.is("(") && at > 0);
    let open = opens.map(|(at, ..)| at).filter(|&at| is_name(&head[at - 1])).last()?;
    let qualified = head[..open - 1].rchunks_exact(2).take_while(|pair| pair[1].is("::"));
    let outer = namespaces.len();
    qualified.for_each(|pair| namespaces.insert(outer, pair[0].text.to_string()));
    let template =
        head.iter().position(|token| token.is("template")).and_then(|at| enclosed(&head[at + 1..]));
    Some(KernelOutline {
        name: head[open - 1].text.to_string(),
        namespaces,
        span: head[open - 1].span,
        unit,
        template_parameters: parameters(template.unwrap_or_default(), "T"),
        parameters: parameters(enclosed(&head[open..])?, "argument"),
    })
}

/// One with no name is called `stem` and its number.
fn parameters(mut tokens: &[Token], stem: &str) -> Vec<Parameter> {
    let mut all = Vec::new();
    while !tokens.is_empty() && !matches!(tokens, [void] if void.is("void")) {
        let end = find_outermost(tokens, &[","]).unwrap_or(tokens.len());
        all.push(parameter(&tokens[..end], format!("{stem}{}", all.len() + 1)));
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    all
}

fn parameter(written: &[Token], spare_name: String) -> Parameter {
    let equals = find_outermost(written, &["="]);
    let default = equals.map(|at| spell(&written[at + 1..]));
    let declared = &written[..equals.unwrap_or(written.len())];
    let has_angles = declared.iter().any(|token| token.is("<"));
    let kept = with_depths(declared)
        .filter(|&(_, token, depth)| !token.is_any(&QUALIFIERS) || has_angles && depth > 0);
    let tokens: Vec<Token> = kept.map(|(_, token, _)| token.clone()).collect();

    let end = match find_outermost(&tokens, &["(", "["]) {
        Some(at) if tokens[at].is("(") => at + 1 + enclosed(&tokens[at..]).map_or(0, <[Token]>::len),
        found => found.unwrap_or(tokens.len()),
    };
    let (front, mut back) = tokens.split_at(end);
    let (name, front) = match front {
        [.., before, name] if name.kind == Kind::Word && !name.is_any(&TYPE_WORDS) && !before.is("::") => {
            (name.text.to_string(), &front[..end - 1])
        }
        _ => (spare_name, front),
    };
    let stars = with_depths(front).filter(|&(_, token, depth)| token.is("*") && (depth == 0 || !has_angles));
    let mut indirections = stars.count();
    let mut before = spell(front);
    let mut closing = "";
    if let Some(length) = enclosed(back).filter(|_| back[0].is("[")) {
        back = &back[length.len() + 2..];
        indirections += 1;
        before.push_str(if back.is_empty() { " *" } else { " (*" });
        closing = if back.is_empty() { "" } else { ")" };
    }
    if !before.ends_with(" *") && !before.ends_with("(*") {
        before.push(' ');
    }
    Parameter { name, before, after: format!("{closing}{}", spell(back)), indirections, default }
}
