//! A unit's declarations, cut apart by their tokens, each without the members that only the host has.

use std::collections::HashSet;

use crate::language::front::{Cursor, words};
use crate::language::front::{Kind, Token};
use crate::ledger::Span;

/// What may follow a name where it is declared.
const AFTER_NAME: [&str; 10] = ["(", ";", "=", ",", "[", "{", ":", "::", "<", "final"];
/// One of these is in each declaration, other than a function's, that device code can use.
const USABLE: [&str; 10] = [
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

/// A declaration in a namespace, or in a class.
pub struct Item {
    /// What opens each namespace around it.
    pub namespaces: Vec<String>,
    pub pack: Option<u64>,
    pub tokens: Vec<Token>,
    /// The names that it may declare, and those of them that it surely does.
    pub names: Vec<String>,
    pub sure_names: Vec<String>,
    /// Its tokens up to its body or its value, outside any brackets.
    head: Vec<Token>,
    is_function: bool,
}

/// A header's declarations come once, though several units read it.
pub fn all_in(units: &[Cursor]) -> Vec<Item> {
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
                if !seen.contains(&start.span()) {
                    items.push(Item::read(&start, cursor.at, &namespaces));
                }
            }
        }
        seen.extend(unit.tokens().iter().map(|token| token.span));
    }
    items
}

impl Item {
    fn read(start: &Cursor, end: usize, namespaces: &[String]) -> Self {
        let mut item = Self {
            namespaces: namespaces.to_vec(),
            pack: start.pack(),
            tokens: Vec::new(),
            names: Vec::new(),
            sure_names: Vec::new(),
            head: Vec::new(),
            is_function: false,
        };
        let mut cursor = start.clone();
        let mut is_in_head = true;
        let mut is_in_value = false;
        while cursor.at < end {
            if cursor.is_name(0) && cursor.ahead(1).is_any(&AFTER_NAME) && !item.is_function && !is_in_value {
                item.names.push(cursor.peek().text.to_string());
                item.sure_names.extend(follows_type(&cursor).then(|| cursor.peek().text.to_string()));
            }
            let is_template_default = start.is("template") && !item.has(&["constexpr", "using"]);
            let starts_value = cursor.is("=") && !is_template_default && !cursor.previous().is("operator");
            is_in_value = starts_value || is_in_value && !cursor.is(",");
            item.is_function |= is_in_head && (cursor.is("operator") || opens_parameters(&cursor));
            is_in_head &= !cursor.is("{") && !starts_value;
            if is_in_head {
                item.head.push(cursor.peek().clone());
            }
            if cursor.is("{") && item.has(&["enum"]) || opens_declarator(&cursor) {
                item.names.extend(cursor.group().iter().map(|token| token.text.to_string()));
            }
            if cursor.is("{") && !is_in_value && item.is_class() {
                item.add_members(&cursor);
            } else {
                item.tokens.extend_from_slice(cursor.group());
            }
            cursor.skip();
        }
        item.is_function &= !item.has(&["typedef", "using", "static_assert"]);
        item
    }

    fn is_class(&self) -> bool {
        !self.is_function && !self.has(&["enum"]) && self.has(&["struct", "class", "union"])
    }

    /// A stand-in for a virtual function that is left out keeps the object's pointer to its table.
    fn add_members(&mut self, body: &Cursor) {
        let words = |text: &str| Token::new(Kind::Word, text, body.span());
        self.tokens.push(body.peek().clone());
        if !body.previous().is_any(&["struct", "class", "union"]) {
            self.tokens.push(words("template <int> friend struct ::__closure;"));
        }
        let mut cursor = body.moved_to(body.at + 1);
        while cursor.at < body.closer() {
            let start = cursor.clone();
            if cursor.is_any(&["public", "protected", "private"]) {
                cursor.at += 2;
            } else {
                cursor.skip_declaration();
            }
            cursor.at = cursor.at.max(start.at + 1);
            let member = Self::read(&start, cursor.at, &[]);
            let is_defaulted = matches!(&member.tokens[..], [.., word, _] if word.is("default"));
            if !member.is_function || member.runs_on_device() || is_defaulted {
                self.tokens.extend(member.tokens);
            } else if member.has(&["virtual"]) {
                self.tokens.push(words(&format!("virtual __device__ void __host_only_{}() {{}}", start.at)));
            }
        }
        self.tokens.push(body.moved_to(body.closer()).peek().clone());
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.head.iter().any(|token| token.is_any(words))
    }

    fn runs_on_device(&self) -> bool {
        self.has(&["__global__", "__device__", "constexpr"])
    }

    /// The standard library's names are all global in device code, so nothing need bring them into sight.
    pub fn serves_device(&self) -> bool {
        let uses_std =
            self.has(&["using"]) && self.tokens.iter().skip(1).take(2).any(|token| token.is("std"));
        !uses_std && (self.runs_on_device() || !self.is_function && self.has(&USABLE))
    }

    /// Whether it may be used without its name.
    pub fn is_implied(&self) -> bool {
        let is_variable = !self.is_function && self.has(&["__device__", "__constant__"]);
        let is_free_operator = self.has(&["operator"]) && !self.has(&["::"]);
        is_variable || is_free_operator && self.runs_on_device()
    }

    /// The last name of the namespace, if it is a `using namespace`.
    pub fn used_namespace(&self) -> Option<&str> {
        match &self.tokens[..] {
            [using, word, .., name, _] if using.is("using") && word.is("namespace") => Some(&name.text),
            _ => None,
        }
    }
}

/// Whether the name here stands where only a new one can.
fn follows_type(cursor: &Cursor) -> bool {
    let before = cursor.previous();
    let leads_to_known = before.is_any(&["namespace", "using", "const", "typedef", "typename", "public"]);
    let may_end_type = before.kind == Kind::Word && !leads_to_known || before.is_any(&["*", "&", "}", ">"]);
    cursor.ahead(1).is("=") || may_end_type && !cursor.ahead(1).is_any(&["::", "<"])
}

/// `(*name)`, as in a pointer to a function.
fn opens_declarator(cursor: &Cursor) -> bool {
    cursor.is("(") && cursor.ahead(1).is_any(&["*", "&"])
}

fn opens_parameters(cursor: &Cursor) -> bool {
    let before = cursor.previous();
    let follows_name = before.kind == Kind::Word && !words::takes_parentheses(&before.text) || before.is(">");
    cursor.is("(") && follows_name && !opens_declarator(cursor) && cursor.ahead(1).kind != Kind::Number
}
