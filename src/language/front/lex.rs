//! Text to preprocessing tokens.

use std::ops::Range;

use foldhash::HashSet;

use super::{Result, problem};
use crate::ledger::{Name, Place, Span, Spans};

/// What an `#if` may ask of the compiler, besides `defined`.
pub const FEATURE_TESTS: [&str; 4] =
    ["__has_include", "__has_attribute", "__has_cpp_attribute", "__has_builtin"];
const ENCODINGS: [&str; 5] = ["", "L", "u", "U", "u8"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// With its quotes, after any prefix such as `L` or `u8`.
    Char,
    /// Likewise. A raw string is given as the ordinary string that means the same.
    Text,
    Punct,
    /// Not C; an error only if it survives preprocessing.
    Stray,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    pub span: Span,
    pub spaced: bool,
    pub starts_line: bool,
    /// A macro's name met inside its own expansion, which is never expanded again.
    pub painted: bool,
}

impl Token {
    pub fn new(kind: Kind, text: impl Into<Name>, span: Span) -> Self {
        Self { kind, text: text.into(), span, spaced: true, starts_line: false, painted: false }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    /// Whether, in an `#if`, its operand is a name and not a value.
    pub fn asks_the_preprocessor(&self) -> bool {
        self.is("defined") || self.is_any(&FEATURE_TESTS)
    }
}

/// Tokens as they were written, on one line.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

/// The string literal that means `text`.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn punctuation(rest: &[u8]) -> Option<usize> {
    Some(match rest {
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] | [b'-', b'>', b'*', ..] => {
            3
        }
        [b'-', b'>', ..] | [b'.', b'*', ..] => 2,
        [a @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b':' | b'#'), b, ..] if a == b => 2,
        [a, b'=', ..] if b"+-*/%&|^<>=!".contains(a) => 2,
        [a, ..] if b"+-*/%&|^<>=!~?:;,.(){}[]#".contains(a) => 1,
        _ => return None,
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn number_length(rest: &[u8]) -> usize {
    let continues = |at: usize| match rest[at] {
        b'+' | b'-' => b"eEpP".contains(&rest[at - 1]),
        b'\'' => rest.get(at + 1).is_some_and(u8::is_ascii_hexdigit),
        byte => is_word(byte) || byte == b'.',
    };
    (1..rest.len()).find(|&at| !continues(at)).unwrap_or(rest.len())
}

fn quoted_length(rest: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *rest.get(at)? {
            b'\\' => at += 2,
            b'\n' => return None,
            byte if byte == rest[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Where the contents lie in a raw string that starts at its `"`, and its whole length.
pub fn raw_string(rest: &str) -> Option<(Range<usize>, usize)> {
    const LONGEST_DELIMITER: usize = 16;
    let open = rest.bytes().take(LONGEST_DELIMITER + 2).position(|byte| byte == b'(')?;
    let ending = format!("){}\"", &rest[1..open]);
    let close = open + rest[open..].find(&ending)?;
    Some((open + 1..close, close + ending.len()))
}

/// What stands before the `R"` of a raw string.
fn raw_encoding(rest: &str) -> Option<&'static str> {
    ENCODINGS
        .into_iter()
        .find(|encoding| rest.strip_prefix(encoding).is_some_and(|rest| rest.starts_with("R\"")))
}

fn next_token(rest: &str) -> (Kind, usize) {
    let bytes = rest.as_bytes();
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(bytes)),
        [first, ..] if is_word(*first) => {
            let length = bytes.iter().take_while(|&&byte| is_word(byte)).count();
            let is_prefix = rest[length..].starts_with(['"', '\'']) && ENCODINGS.contains(&&rest[..length]);
            match is_prefix.then(|| next_token(&rest[length..])) {
                Some((kind @ (Kind::Text | Kind::Char), quoted)) => (kind, length + quoted),
                _ => (Kind::Word, length),
            }
        }
        [quote @ (b'"' | b'\''), ..] => match quoted_length(bytes) {
            Some(length) => (if *quote == b'"' { Kind::Text } else { Kind::Char }, length),
            None => (Kind::Stray, 1),
        },
        _ => match punctuation(bytes) {
            Some(length) => (Kind::Punct, length),
            None => (Kind::Stray, rest.chars().next().map_or(1, char::len_utf8)),
        },
    }
}

/// Text in which the lines that ended in a backslash are joined.
struct Spliced<'a> {
    text: String,
    /// The offset at which each line after the first began.
    line_starts: Vec<usize>,
    /// What was taken out before each joining newline, by offset.
    joints: Vec<(usize, &'a str)>,
}

impl<'a> Spliced<'a> {
    fn of(text: &'a str) -> Self {
        let mut spliced =
            Self { text: String::with_capacity(text.len()), line_starts: Vec::new(), joints: Vec::new() };
        for line in text.split('\n') {
            if let Some(continued) = line.trim_end().strip_suffix('\\') {
                spliced.text.push_str(continued);
                spliced.joints.push((spliced.text.len(), &line[continued.len()..]));
            } else {
                spliced.text.extend([line, "\n"]);
            }
            spliced.line_starts.push(spliced.text.len());
        }
        spliced
    }

    /// A part as it was written, which is what a raw string holds.
    fn as_written(&self, part: Range<usize>) -> String {
        let mut written = String::new();
        let mut copied = part.start;
        let first = self.joints.partition_point(|&(at, _)| at < part.start);
        for &(at, removed) in self.joints[first..].iter().take_while(|&&(at, _)| at <= part.end) {
            written.extend([&self.text[copied..at], removed, "\n"]);
            copied = at;
        }
        written + &self.text[copied..part.end]
    }
}

/// The tokens of one of the user's files.
pub fn tokens(text: &str, file: u32, spans: &mut Spans) -> Result<Vec<Token>> {
    let spliced = Spliced::of(text);
    let Spliced { text, line_starts, .. } = &spliced;
    // The last token's offset and place, from which the next one's column is counted.
    let mut last = (0, Place { file, line: 1, column: 1 });
    split(&spliced, |at| {
        let earlier_lines = line_starts.partition_point(|&start| start <= at);
        let line = earlier_lines as u32 + 1;
        let (from, column) =
            if line == last.1.line { (last.0, last.1.column) } else { (line_starts[earlier_lines - 1], 1) };
        last = (at, Place { file, line, column: column + text[from..at].chars().count() as u32 });
        spans.intern(last.1)
    })
}

/// The tokens of text that has no place in the user's files.
pub fn built_in_tokens(text: &str) -> Result<Vec<Token>> {
    split(&Spliced::of(text), |_| Span::BUILT_IN)
}

fn split(spliced: &Spliced<'_>, mut span_at: impl FnMut(usize) -> Span) -> Result<Vec<Token>> {
    let text = &spliced.text;
    let mut tokens = Vec::new();
    // Tokens that are spelled alike share their text.
    let mut spellings = HashSet::<Name>::default();
    let mut at = 0;
    let mut spaced = true;
    let mut starts_line = true;
    while at < text.len() {
        let rest = &text[at..];
        at += match rest.as_bytes() {
            [b'\n', ..] => {
                starts_line = true;
                1
            }
            [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(end) => end + 4,
                None => return problem(span_at(at), "This comment never ends."),
            },
            _ => {
                let span = span_at(at);
                let (token, length) = if let Some(encoding) = raw_encoding(rest) {
                    let from = at + encoding.len() + 1;
                    let Some((contents, length)) = raw_string(&text[from..]) else {
                        return problem(span, "This raw string never ends.");
                    };
                    let quoted = quote(&spliced.as_written(from + contents.start..from + contents.end));
                    (Token::new(Kind::Text, format!("{encoding}{quoted}"), span), from + length - at)
                } else {
                    let (kind, length) = next_token(rest);
                    let text = spellings.get(&rest[..length]).cloned().unwrap_or_else(|| {
                        let text = Name::from(&rest[..length]);
                        spellings.insert(text.clone());
                        text
                    });
                    (Token::new(kind, text, span), length)
                };
                tokens.push(Token { spaced, starts_line, ..token });
                spaced = false;
                starts_line = false;
                at += length;
                continue;
            }
        };
        spaced = true;
    }
    Ok(tokens)
}
