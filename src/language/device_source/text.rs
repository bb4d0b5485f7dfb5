//! Writes tokens out as source text for NVRTC.

use crate::language::front::Token;
use crate::ledger::Spans;

const LONG_IS_NARROW: bool = size_of::<std::ffi::c_long>() < 8;

/// Writes with the program's own line numbers, so that NVRTC's messages point at it.
/// What the driver is to find by name loses its `static`.
pub fn write(tokens: &[Token], is_exported: bool, spans: &Spans, text: &mut String) {
    let mut line = 0;
    for (index, token) in tokens.iter().enumerate() {
        let before = |distance: usize| index.checked_sub(distance).map(|index| &tokens[index]);
        let is_in_std = names_std(tokens, index) || index > 0 && names_std(tokens, index - 1);
        if is_in_std || is_exported && index < 3 && token.is("static") {
            continue;
        }
        let is_shift = token.is(">") && !token.spaced && before(1).is_some_and(|other| other.is(">"));
        if spans.line(token.span).number != line && !is_shift {
            line = spans.line(token.span).number;
            text.extend(["\n#line ", &line.to_string(), "\n"]);
        }
        let is_beside_long = before(1).into_iter().chain(tokens.get(index + 1)).any(|other| other.is("long"));
        let widened = widened(&token.text, is_beside_long).filter(|_| LONG_IS_NARROW);
        text.extend([if is_shift { "" } else { " " }, widened.as_deref().unwrap_or(&token.text)]);
    }
}

/// Whether `std::` starts here, other than in `cuda::std::`.
fn names_std(tokens: &[Token], index: usize) -> bool {
    let is_cudas = index >= 2 && tokens[index - 2].is("cuda") && tokens[index - 1].is("::");
    !is_cudas && tokens[index].is("std") && tokens.get(index + 1).is_some_and(|next| next.is("::"))
}

/// A type or a name as the checker spells it, with each `long` as wide as the model's.
pub fn spelled(words: &str) -> String {
    if LONG_IS_NARROW { with_wide_longs(words) } else { words.to_owned() }
}

fn with_wide_longs(words: &str) -> String {
    let single = words.replace("long long", "long");
    let widen = |piece: &str| {
        let is_long = piece.trim_end_matches(is_separator) == "long";
        if is_long { format!("long {piece}") } else { piece.to_owned() }
    };
    single.split_inclusive(is_separator).map(widen).collect()
}

pub fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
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
    use super::{widened, with_wide_longs};

    #[test]
    fn only_what_is_long_is_widened() {
        for (word, wide) in [("long", "long long"), ("1L", "1LL"), ("40ul", "40ULL"), ("0xeLu", "0xeLLU")] {
            assert_eq!(widened(word, false).as_deref(), Some(wide));
        }
        for word in ["1ll", "1ULL", "1u", "1.0L", "1e3L", "null", "7"] {
            assert_eq!(widened(word, false), None, "{word}");
        }
        assert_eq!(widened("long", true), None);
        assert_eq!(
            with_wide_longs("along<long, unsigned long long>"),
            "along<long long, unsigned long long>"
        );
    }
}
