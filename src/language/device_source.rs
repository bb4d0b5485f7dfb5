//! Extracts the device code from the preprocessed program, for NVRTC.

use std::collections::{HashMap, HashSet};

use crate::language::check::Checked;
use crate::language::front::parse::{Cursor, words};
use crate::language::front::{Kind, Token};
use crate::language::tree::Side;
use crate::ledger::{BufferId, Home, Span, Spans};

const LONG_IS_NARROW: bool = size_of::<std::ffi::c_long>() < 8;

#[derive(Debug, Default)]
pub struct DeviceSource {
    pub text: String,
    /// Each kernel's routine, and an expression that names it.
    pub kernels: Vec<(usize, String)>,
    pub symbols: Vec<(BufferId, String)>,
}

/// A declaration in a namespace, without the members that only the host has.
struct Item {
    /// What opens each namespace around it.
    namespaces: Vec<String>,
    pack: Option<u64>,
    tokens: Vec<Token>,
    names: Vec<String>,
    /// Its tokens up to its body or its value.
    head: Vec<Token>,
    is_function: bool,
}

impl Item {
    fn read(start: &Cursor, end: usize, namespaces: &[String]) -> Self {
        let mut item = Self {
            namespaces: namespaces.to_vec(),
            pack: start.pack(),
            tokens: Vec::new(),
            names: Vec::new(),
            head: Vec::new(),
            is_function: false,
        };
        let mut cursor = start.clone();
        let mut is_in_head = true;
        while cursor.at < end {
            let is_declared =
                cursor.ahead(1).is_any(&["(", ";", "=", ",", "[", "{", ":", "::", "<", "final"]);
            if cursor.is_name(0) && is_declared && !item.is_function {
                item.names.push(cursor.peek().text.to_string());
            }
            item.is_function |= is_in_head
                && (cursor.is("operator")
                    || cursor.is("(") && !words::takes_parentheses(&cursor.previous().text));
            is_in_head &= !cursor.is("{") && (!cursor.is("=") || start.is("template"));
            item.head.extend(is_in_head.then(|| cursor.peek().clone()));
            if cursor.is("{") && item.has(&["enum"]) || cursor.is("(") && item.has(&["typedef"]) {
                item.names.extend(cursor.group().iter().map(|token| token.text.to_string()));
            }
            if cursor.is("{")
                && !item.is_function
                && !item.has(&["enum"])
                && item.has(&["struct", "class", "union"])
            {
                item.add_members(&cursor);
            } else {
                item.tokens.extend_from_slice(cursor.group());
            }
            cursor.skip();
        }
        item.is_function &= !item.has(&["typedef", "using", "static_assert"]);
        item
    }

    fn add_members(&mut self, body: &Cursor) {
        let mut cursor = body.moved_to(body.at + 1);
        self.tokens.push(body.peek().clone());
        while cursor.at < body.closer() {
            let start = cursor.clone();
            if cursor.is_any(&["public", "protected", "private"]) {
                cursor.at += 2;
            } else {
                cursor.skip_declaration();
            }
            cursor.at = cursor.at.max(start.at + 1);
            let member = Self::read(&start, cursor.at, &[]);
            let is_data =
                start.tokens()[start.at..cursor.at].windows(2).any(|pair| pair[0].is("(") && pair[1].is("*"));
            if !member.is_function || member.runs_on_device() || is_data && !cursor.previous().is("}") {
                self.tokens.extend(member.tokens);
            } else if member.has(&["virtual"]) {
                // The object keeps its pointer to a virtual table.
                let stand_in = format!("virtual __device__ void __host_only_{}() {{}}", start.at);
                self.tokens.push(Token::new(Kind::Word, &stand_in, start.span()));
            }
        }
        self.tokens.push(body.moved_to(body.closer()).peek().clone());
    }

    fn has(&self, words: &[&str]) -> bool {
        self.head.iter().any(|token| token.is_any(words))
    }

    fn runs_on_device(&self) -> bool {
        self.has(&["__global__", "__device__", "constexpr"])
    }

    fn serves_device(&self) -> bool {
        let words = [
            "typedef",
            "using",
            "namespace",
            "const",
            "struct",
            "class",
            "union",
            "enum",
            "__constant__",
            "__shared__",
        ];
        self.runs_on_device() || !self.is_function && self.has(&words)
    }

    /// Whether it may be used without its name.
    fn is_implied(&self) -> bool {
        let is_variable = !self.is_function && self.has(&["__device__", "__constant__"]);
        is_variable || self.has(&["operator"]) && self.runs_on_device()
    }
}

/// A header's declarations come once, though several units read it.
fn items(units: &[Cursor]) -> Vec<Item> {
    let mut items = Vec::new();
    let mut seen: HashSet<Span> = HashSet::new();
    for unit in units {
        let mut cursor = unit.clone();
        let mut namespaces = Vec::new();
        while !cursor.is_at_end() {
            let start = cursor.clone();
            if let Some(opening) = cursor.enter_namespace() {
                namespaces.push(opening.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" "));
            } else if cursor.eat("}") {
                namespaces.pop();
            } else {
                cursor.skip_declaration();
                cursor.at = cursor.at.max(start.at + 1);
                items.extend(
                    (!seen.contains(&start.span())).then(|| Item::read(&start, cursor.at, &namespaces)),
                );
            }
        }
        seen.extend(unit.tokens().iter().map(|token| token.span));
    }
    items
}

impl DeviceSource {
    pub fn extract(units: &[Cursor], checked: &Checked, spans: &Spans) -> Self {
        let kernels: Vec<_> = checked
            .functions
            .iter()
            .enumerate()
            .filter(|(_, function)| function.side == Side::Kernel)
            .collect();
        if kernels.is_empty() && checked.globals.iter().all(|global| global.home != Home::Symbol) {
            return Self::default();
        }
        let mut items = items(units);
        items.retain(Item::serves_device);
        let named = kernels.iter().flat_map(|(_, kernel)| {
            kernel.device_name.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        });
        let (chosen, words) = needed(&items, named.collect());
        let declared: HashSet<&str> =
            chosen.iter().flat_map(|item| &item.names).map(String::as_str).collect();
        let mut text = library(|name| words.contains(name) && !declared.contains(name));
        for item in chosen {
            text.extend(item.pack.map(|pack| format!("\n#pragma pack(push, {pack})\n")));
            text.extend(item.namespaces.iter().map(|opening| format!("\n{opening} {{")));
            spell(&item.tokens, item.has(&["__global__"]) || item.is_implied(), spans, &mut text);
            text.push_str(&"}".repeat(item.namespaces.len()));
            text.extend(item.pack.map(|_| "\n#pragma pack(pop)\n"));
        }
        let symbols = checked.globals.iter().enumerate().filter(|(_, global)| global.home == Home::Symbol);
        Self {
            text,
            kernels: kernels.iter().map(|(routine, kernel)| (*routine, kernel.device_name.clone())).collect(),
            symbols: symbols
                .filter_map(|(index, global)| {
                    Some((BufferId(index as u32), format!("&{}", global.full_name.as_ref()?)))
                })
                .collect(),
        }
    }

    /// The expressions whose symbols are wanted: the kernels, then the variables.
    pub fn names(&self) -> Vec<&str> {
        self.kernels
            .iter()
            .map(|(_, name)| &**name)
            .chain(self.symbols.iter().map(|(_, name)| &**name))
            .collect()
    }
}

/// The definitions that NVRTC lacks, of those names that are wanted.
fn library(is_wanted: impl Fn(&str) -> bool) -> String {
    let entries = include_str!("library/nvrtc.txt").lines().filter_map(|span| span.split_once(": "));
    let spelt = entries.filter(|(name, _)| is_wanted(name)).map(|(name, definition)| match name {
        // The arguments of `printf` are still evaluated, so that a fault in them happens on the card too.
        "printf" => format!("{definition}\n#define printf __unprinted\n"),
        _ if name.starts_with("cuda") => format!("#define {name} __own_{name}\n{definition}\n"),
        _ => format!("{definition}\n"),
    });
    spelt.collect()
}

/// The items that `words` lead to, and every word in those.
fn needed<'a>(items: &'a [Item], mut words: HashSet<&'a str>) -> (Vec<&'a Item>, HashSet<&'a str>) {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        item.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
    }
    let mut queue: Vec<usize> = (0..items.len()).filter(|&index| items[index].is_implied()).collect();
    queue.extend(words.iter().filter_map(|word| by_name.get(word)).flatten());
    let mut chosen = vec![false; items.len()];
    while let Some(index) = queue.pop() {
        if !std::mem::replace(&mut chosen[index], true) {
            for token in items[index]
                .tokens
                .iter()
                .filter(|token| token.kind == Kind::Word && words.insert(&*token.text))
            {
                queue.extend(by_name.get(&*token.text).into_iter().flatten());
            }
        }
    }
    let opened: HashSet<&str> = items
        .iter()
        .zip(&chosen)
        .filter(|(_, chosen)| **chosen)
        .flat_map(|(item, _)| &item.namespaces)
        .flat_map(|opening| opening.split(' '))
        .collect();
    let is_directive = |item: &Item| matches!(&item.tokens[..], [using, word, .., name, _] if using.is("using") && word.is("namespace") && opened.contains(&*name.text));
    (
        items
            .iter()
            .zip(chosen)
            .filter(|(item, chosen)| *chosen || is_directive(item))
            .map(|(item, _)| item)
            .collect(),
        words,
    )
}

/// Writes tokens out with the program's own line numbers, so that NVRTC's messages point at it.
fn spell(tokens: &[Token], is_exported: bool, spans: &Spans, text: &mut String) {
    let (mut line, mut skips_colons) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        let is_namespace = token.is("std") && tokens.get(index + 1).is_some_and(|next| next.is("::"));
        if std::mem::replace(&mut skips_colons, is_namespace)
            || is_namespace
            || is_exported && index < 3 && token.is("static")
        {
            continue;
        }
        let is_shift = token.is(">") && !token.spaced && index > 0 && tokens[index - 1].is(">");
        if spans.line(token.span).number != line && !is_shift {
            line = spans.line(token.span).number;
            text.extend(["\n#line ", &line.to_string(), "\n"]);
        }
        let neighbours = [index.wrapping_sub(1), index + 1].map(|index| tokens.get(index));
        let is_beside_long = neighbours.into_iter().flatten().any(|other| other.is("long"));
        let widened = widened(&token.text, is_beside_long).filter(|_| LONG_IS_NARROW);
        text.extend([if is_shift { "" } else { " " }, widened.as_deref().unwrap_or(&token.text)]);
    }
}

/// A `long`, or a literal of that type, as `long long`. The model's `long` has 64 bits, and on Windows NVRTC's has 32.
fn widened(word: &str, is_beside_long: bool) -> Option<String> {
    if word == "long" {
        return (!is_beside_long).then(|| "long long".to_owned());
    }
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = word[digits.len()..].to_ascii_uppercase();
    let is_hexadecimal = digits.to_ascii_lowercase().starts_with("0x");
    let is_integer = digits.starts_with(|first: char| first.is_ascii_digit())
        && !digits.contains('.')
        && (is_hexadecimal || !digits.contains(['e', 'E']));
    (is_integer && suffix.matches('L').count() == 1).then(|| format!("{digits}{}", suffix.replace('L', "LL")))
}

#[cfg(test)]
mod tests {
    use super::widened;

    #[test]
    fn only_what_is_long_is_widened() {
        for (word, wide) in [("long", "long long"), ("1L", "1LL"), ("40ul", "40ULL"), ("0xeLu", "0xeLLU")] {
            assert_eq!(widened(word, false).as_deref(), Some(wide));
        }
        for word in ["1ll", "1ULL", "1u", "1.0L", "1e3L", "null", "7"] {
            assert_eq!(widened(word, false), None, "{word}");
        }
        assert_eq!(widened("long", true), None);
    }
}
