//! Colours for CUDA source. It looks at spelling alone, so it copes with text that does not compile.

use egui::text::LayoutJob;
use egui::{Color32, TextFormat};

use crate::figure::fonts;
use crate::figure::theme::Palette;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Plain,
    Comment,
    Keyword,
    Cuda,
    Literal,
}

const KEYWORDS: &str = "auto bool break case char class const const_cast constexpr continue default delete do \
    double else enum extern false float for goto if inline int long namespace new nullptr reinterpret_cast return \
    short signed size_t sizeof static static_cast struct switch template true typedef typename union unsigned \
    using void volatile while NULL";
const BUILT_INS: [&str; 6] = ["threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize", "dim3"];

/// The class and the length in bytes of the piece that `text` starts with.
fn first_piece(text: &str) -> (Class, usize) {
    let until =
        |from: usize, is_end: fn(char) -> bool| text[from..].find(is_end).map_or(text.len(), |at| from + at);
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    match text.as_bytes() {
        [b'/', b'/', ..] => (Class::Comment, until(0, |c| c == '\n')),
        [b'/', b'*', ..] => (Class::Comment, text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        [b'<', b'<', b'<', ..] | [b'>', b'>', b'>', ..] => (Class::Cuda, 3),
        [b'#', ..] => (Class::Keyword, until(1, ends_word)),
        [b'"' | b'\'', ..] => (Class::Literal, quoted_length(text)),
        [b'0'..=b'9', ..] => (Class::Literal, until(0, |c| !c.is_ascii_alphanumeric() && c != '.')),
        _ => match until(0, ends_word) {
            0 => (Class::Plain, text.chars().next().map_or(0, char::len_utf8)),
            length => (word_class(&text[..length]), length),
        },
    }
}

fn word_class(word: &str) -> Class {
    if word.starts_with("cuda") || word.starts_with("__") || BUILT_INS.contains(&word) {
        Class::Cuda
    } else if word.len() > 1 && KEYWORDS.split(' ').any(|keyword| keyword == word) {
        Class::Keyword
    } else {
        Class::Plain
    }
}

/// An unclosed quote ends with its line.
fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut is_escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        if byte == b'\n' || (byte == bytes[0] && !is_escaped) {
            return index + usize::from(byte != b'\n');
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

/// Runs of one class, which together are all of `text`.
fn pieces(mut text: &str) -> impl Iterator<Item = (Class, &str)> {
    std::iter::from_fn(move || {
        let (class, mut length) = first_piece(text);
        while let (next, more @ 1..) = first_piece(&text[length..])
            && next == class
        {
            length += more;
        }
        let (piece, rest) = text.split_at(length);
        text = rest;
        (length > 0).then_some((class, piece))
    })
}

fn colour(class: Class, palette: &Palette) -> Color32 {
    match class {
        Class::Plain => palette.text,
        Class::Comment => palette.faint,
        Class::Keyword => palette.accent,
        Class::Cuda => palette.good,
        Class::Literal => palette.pageable,
    }
}

pub fn highlighted(text: &str, size: f32, line_height: Option<f32>, palette: &Palette) -> LayoutJob {
    let format =
        |class| TextFormat { line_height, ..TextFormat::simple(fonts::mono(size), colour(class, palette)) };
    let mut job = LayoutJob::default();
    for (class, piece) in pieces(text) {
        job.append(piece, 0.0, format(class));
    }
    if text.is_empty() {
        job.append("", 0.0, format(Class::Plain));
    }
    job
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_code_from_strings_and_comments() {
        let found: Vec<_> = pieces("int x2 = 1.5f; /* if */cudaFree(\"a\\\"//\") // é").collect();
        let marked: Vec<_> = found.into_iter().filter(|(class, _)| *class != Class::Plain).collect();
        let expected = [
            (Class::Keyword, "int"),
            (Class::Literal, "1.5f"),
            (Class::Comment, "/* if */"),
            (Class::Cuda, "cudaFree"),
            (Class::Literal, "\"a\\\"//\""),
            (Class::Comment, "// é"),
        ];
        assert_eq!(marked, expected);
    }

    proptest::proptest! {
        #[test]
        fn keeps_every_character(text in "[a-z0-9_/*#\"'\\\\<>é“ \n]{0,40}") {
            proptest::prop_assert_eq!(pieces(&text).map(|(_, piece)| piece).collect::<String>(), text);
        }
    }
}
