//! Extracts the device code from the preprocessed program, for NVRTC.

use std::collections::{HashMap, HashSet};

use crate::language::check::Checked;
use crate::language::front::ast::{Declaration, Flag, Item, Specifiers, Unit};
use crate::language::front::{Kind, Token};
use crate::language::tree::{Function, Side};
use crate::ledger::{BufferId, Home, Spans};

const LONG_IS_NARROW: bool = size_of::<std::ffi::c_long>() < 8;

#[derive(Debug, Default)]
pub struct DeviceSource {
    pub text: String,
    /// Each kernel's routine, and an expression that names it.
    pub kernels: Vec<(usize, String)>,
    pub symbols: Vec<(BufferId, String)>,
}

fn has_any(specifiers: &Specifiers, flags: &[Flag]) -> bool {
    flags.iter().any(|&flag| specifiers.has(flag))
}

fn is_root(item: &Item) -> bool {
    match &item.declaration {
        Declaration::Function(function) => function.specifiers.has(Flag::Global),
        Declaration::Variables(variables) => has_any(&variables.specifiers, &[Flag::Device, Flag::Constant]),
        _ => false,
    }
}

fn serves_device(item: &Item) -> bool {
    match &item.declaration {
        Declaration::Function(function) => {
            has_any(&function.specifiers, &[Flag::Global, Flag::Device, Flag::Constexpr])
        }
        Declaration::Variables(variables) => {
            let flags =
                [Flag::Typedef, Flag::Const, Flag::Constexpr, Flag::Device, Flag::Constant, Flag::Shared];
            variables.declarators.is_empty()
                || item.names.len() > variables.declarators.len()
                || has_any(&variables.specifiers, &flags)
        }
        Declaration::StructTemplate(..) => true,
        Declaration::Assert(_) => false,
    }
}

impl DeviceSource {
    pub fn extract(unit: &Unit, checked: &Checked, spans: &Spans) -> Self {
        let own: Vec<&Item> = unit
            .items
            .iter()
            .filter(|item| {
                unit.tokens[item.tokens.clone()].first().is_some_and(|first| !first.span.is_built_in())
            })
            .collect();
        let (chosen, words) = needed(unit, &own);
        let declared: HashSet<&str> = own
            .iter()
            .zip(&chosen)
            .filter(|(_, chosen)| **chosen)
            .flat_map(|(item, _)| &item.names)
            .map(|name| &**name)
            .collect();
        let mut text = library(|name| words.contains(name) && !declared.contains(name));
        let namespaces: HashSet<&str> = unit
            .tokens
            .windows(2)
            .filter(|pair| pair[0].is("namespace"))
            .map(|pair| &*pair[1].text)
            .chain(["std"])
            .collect();
        let mut previous_end = own.first().map_or(0, |first| first.tokens.start.saturating_sub(8));
        for (item, _) in own.iter().zip(chosen).filter(|(_, chosen)| *chosen) {
            pragmas(unit.tokens.get(previous_end..item.tokens.start).unwrap_or_default(), &mut text);
            spell(&unit.tokens[item.tokens.clone()], &namespaces, is_root(item), spans, &mut text);
            previous_end = item.tokens.end;
        }
        let kernels =
            checked.functions.iter().enumerate().filter(|(_, function)| function.side == Side::Kernel);
        let symbols = checked
            .globals
            .iter()
            .enumerate()
            .filter(|(_, global)| global.home == Home::Symbol && global.at_file_scope);
        Self {
            text,
            kernels: kernels
                .map(|(routine, function)| (routine, kernel_name(function, unit, &own)))
                .collect(),
            symbols: symbols
                .map(|(index, global)| (BufferId(index as u32), format!("&{}", global.name)))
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

/// Which items the kernels need, and every word in those.
fn needed<'a>(unit: &'a Unit, items: &[&Item]) -> (Vec<bool>, HashSet<&'a str>) {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate().filter(|(_, item)| serves_device(item)) {
        item.names.iter().for_each(|name| by_name.entry(name).or_default().push(index));
    }
    // A template's arguments may be any type, and an operator is used without its name.
    let is_implied = |item: &Item| match &item.declaration {
        Declaration::Function(function) => function.name.starts_with("operator") && serves_device(item),
        _ => false,
    };
    let launched = unit.tokens.windows(4).filter(|four| {
        four[0].kind == Kind::Word
            && (four[1].is(",") || four[1].is(">"))
            && four[1..].iter().any(|token| token.is("<<"))
    });
    let mut queue: Vec<usize> =
        (0..items.len()).filter(|&index| is_root(items[index]) || is_implied(items[index])).collect();
    queue.extend(launched.filter_map(|four| by_name.get(&*four[0].text)).flatten());
    let (mut chosen, mut words) = (vec![false; items.len()], HashSet::new());
    while let Some(index) = queue.pop() {
        if !std::mem::replace(&mut chosen[index], true) {
            for token in
                unit.tokens[items[index].tokens.clone()].iter().filter(|token| words.insert(&*token.text))
            {
                queue.extend(by_name.get(&*token.text).into_iter().flatten());
            }
        }
    }
    (chosen, words)
}

fn pragmas(tokens: &[Token], text: &mut String) {
    for (at, _) in tokens.iter().enumerate().filter(|(_, token)| token.is("__pragma_pack")) {
        let arguments = tokens[at + 1..].iter().take_while(|token| !token.is(")"));
        text.extend(["\n#pragma pack"].into_iter().chain(arguments.map(|token| &*token.text)).chain([")\n"]));
    }
}

/// Writes tokens out with the program's own line numbers, so that NVRTC's messages point at it.
fn spell(tokens: &[Token], namespaces: &HashSet<&str>, is_exported: bool, spans: &Spans, text: &mut String) {
    let (mut line, mut skips_colons) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        let is_namespace =
            namespaces.contains(&*token.text) && tokens.get(index + 1).is_some_and(|next| next.is("::"));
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

fn kernel_name(function: &Function, unit: &Unit, items: &[&Item]) -> String {
    // The model has one 64-bit integer, and CUDA's functions are declared for `long long`.
    let name = match function.name.split_once('<') {
        Some((template, arguments)) => {
            let words = arguments.split_inclusive([' ', ',', '>', '<']);
            let longer = |word: &str| {
                if word.trim_end_matches([' ', ',', '>']) == "long" {
                    format!("long {word}")
                } else {
                    word.to_owned()
                }
            };
            return format!("{template}<{}", words.map(longer).collect::<String>());
        }
        None => &function.name,
    };
    let is_it = |item: &&&Item| matches!(&item.declaration, Declaration::Function(own) if own.span == function.span && *own.name == **name);
    let Some(item) = items.iter().find(is_it).filter(|_| function.is_overloaded) else { return name.clone() };
    let parameters = unit.tokens[item.tokens.clone()]
        .iter()
        .skip_while(|token| !token.is(name))
        .skip(1)
        .take_while(|token| !token.is("{"));
    format!("(void (*){}){name}", parameters.map(|token| &*token.text).collect::<Vec<_>>().join(" "))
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
