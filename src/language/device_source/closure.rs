//! A lambda that the host makes for a kernel. NVRTC sees no host function, so it gets a struct in its place.
//!
//! The struct has the captures as members, and calls the lambda's own text, which finds them by their names.

use std::fmt::Write;

use super::text;
use crate::language::check::Closure;
use crate::language::front::{Kind, Token};
use crate::ledger::Spans;

impl Closure {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let spelled =
            self.members.iter().map(|(ty, _)| ty).chain(&self.surroundings).chain(self.renamed.values());
        let written = self.tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| &*token.text);
        spelled.flat_map(|words| words.split(text::is_separator)).chain(written)
    }

    pub fn write(&self, number: usize, spans: &Spans, out: &mut String) {
        _ = write!(out, "\ntemplate <> struct {} {{", Self::type_name(number));
        for (ty, name) in &self.members {
            _ = write!(out, " using __type_of_{name} = {}; __type_of_{name} {name};", text::spelled(ty));
        }
        let qualifier = if self.is_mutable { "" } else { "const" };
        _ = write!(out, " template <class... __A> decltype(auto) operator()(__A &&...__a) {qualifier} {{");
        out.extend(self.surroundings.iter().map(|declaration| text::spelled(declaration) + " "));
        out.push_str("return [&]");
        text::write(&self.renamed_tokens(), false, spans, out);
        out.push_str("(static_cast<__A &&>(__a)...); } };");
    }

    fn renamed_tokens(&self) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        for token in self.tokens.iter().filter(|token| !token.is_any(&["__host__", "__device__"])) {
            let is_qualified = tokens.last().is_some_and(|before| before.is_any(&[".", "->", "::"]));
            tokens.push(match self.renamed.get(&token.text) {
                Some(words) if !is_qualified => Token::new(Kind::Word, words.as_str(), token.span),
                _ => token.clone(),
            });
        }
        tokens
    }
}
