//! Mends pasted code: the underscores and `#` that Markdown ate, missing includes, and a console's pause.

use std::collections::HashSet;

use super::{Kind, Name, Remarks, Token};

const QUALIFIERS: [&str; 7] = ["global", "device", "host", "shared", "constant", "managed", "forceinline"];

/// `declared` are the [`declared_words`] of every file.
pub fn underscores(tokens: &mut Vec<Token>, declared: &HashSet<Name>, remarks: &mut Remarks) {
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = &tokens[..];
    while let [first, tail @ ..] = rest {
        let (word, tail) = match rest {
            [a, b, word, c, d, tail @ ..] if [a, b, c, d].iter().all(|star| star.is("*")) => (word, tail),
            _ => (first, tail),
        };
        let bare = word.text.trim_matches('_');
        let eaten = word.kind == Kind::Word && !word.text.starts_with("__") && {
            is_qualifier(bare, out.last(), first.starts_line, tail) || is_barrier(bare, out.last(), tail)
        };
        if eaten && !declared.contains(&*word.text) {
            let whole = if bare == "syncthreads" { format!("__{bare}") } else { format!("__{bare}__") };
            remarks.repair(word.span, format!("Read `{}` as `{whole}`.", word.text));
            out.push(Token { kind: Kind::Word, text: whole.into(), ..first.clone() });
            rest = tail;
            continue;
        }
        out.push(first.clone());
        rest = &rest[1..];
    }
    *tokens = out;
}

pub fn hashes(tokens: &mut Vec<Token>, remarks: &mut Remarks) {
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    for (at, first) in tokens.iter().enumerate() {
        if lost_its_hash(&tokens[at..]) {
            remarks.repair(first.span, format!("Read `{0}` as `#{0}`.", first.text));
            out.push(Token { starts_line: true, ..Token::new(Kind::Punct, "#", first.span) });
            out.push(Token { starts_line: false, ..first.clone() });
        } else {
            out.push(first.clone());
        }
    }
    *tokens = out;
}

/// A qualifier starts a declaration, and a type and a name follow it.
fn is_qualifier(bare: &str, before: Option<&Token>, starts_line: bool, after: &[Token]) -> bool {
    let opens = |token: &Token| {
        token.is_any(&[";", "{", "}", ">", "extern", "static", "inline", "volatile", "void"])
            || token.text.starts_with("__")
    };
    QUALIFIERS.contains(&bare)
        && (starts_line || before.is_none_or(opens))
        && matches!(after, [a, b, ..] if a.kind == Kind::Word
            && (b.kind == Kind::Word || b.is("*") || before.is_some_and(|token| token.is("void"))))
}

fn is_barrier(bare: &str, before: Option<&Token>, after: &[Token]) -> bool {
    bare == "syncthreads"
        && before.is_some_and(|token| token.kind == Kind::Punct)
        && after.first().is_some_and(|token| token.is("("))
}

/// The words that the program gives a meaning of its own.
pub fn declared_words(tokens: &[Token]) -> HashSet<Name> {
    let declares =
        |three: &&[Token]| three[0].is_any(&["define", "struct"]) || three[0].is("void") && three[2].is("(");
    tokens.windows(3).filter(declares).map(|three| three[1].text.clone()).collect()
}

fn lost_its_hash(tokens: &[Token]) -> bool {
    let [first, second, third, ..] = tokens else { return false };
    first.starts_line
        && !second.starts_line
        && (first.is("include") && (second.kind == Kind::Text || second.is("<") && third.kind == Kind::Word)
            || first.is("define") && second.kind == Kind::Word && !third.is_any(&["=", ";", ","]))
}

/// Programs from Windows end with `system("pause")` to keep their console open. Any other command is refused.
pub fn drop_pauses(tokens: &mut [Token], remarks: &mut Remarks) {
    let mut at = 0;
    while let Some([name, open, command, close]) = tokens.get(at..at + 4) {
        if name.is("system")
            && open.is("(")
            && command.text.eq_ignore_ascii_case("\"pause\"")
            && close.is(")")
        {
            remarks.repair(name.span, "Skipped `system(\"pause\")`.".to_owned());
            tokens[at] = Token { text: "__skipped".into(), ..name.clone() };
        }
        at += 1;
    }
}

/// Every header is built in, so a missing one only needs saying. nvcc itself supplies CUDA's and most of C's.
pub fn note_missing_includes(files: &[&[Token]], remarks: &mut Remarks) {
    const NEEDS: [(&str, &[&str]); 3] =
        [("printf", &["stdio", "cstdio", "iostream"]), ("cout", &["iostream"]), ("vector", &["vector"])];
    let mut included = Vec::new();
    for three in files.iter().flat_map(|tokens| tokens.windows(3)).filter(|three| three[0].is("include")) {
        included.push(if three[1].is("<") {
            &*three[2].text
        } else {
            three[1].text.trim_matches('"').trim_end_matches(".h")
        });
    }
    for (name, headers) in NEEDS {
        let used = files
            .iter()
            .flat_map(|tokens| tokens.windows(2))
            .find(|pair| pair[0].is(name) && pair[1].is_any(&["(", "<", "<<"]));
        if let Some(pair) = used.filter(|_| !headers.iter().any(|header| included.contains(header))) {
            let header = headers[0].replace("stdio", "stdio.h");
            remarks.repair(pair[0].span, format!("Supplied the missing `#include <{header}>`."));
        }
    }
}
