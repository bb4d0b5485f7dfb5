//! Pasted text with loose statements gets a `main` around them.

use super::{Cursor, words};
use super::{Kind, Remarks, Result, Token};
use crate::ledger::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Statement,
    Variable,
    Constant,
    /// A function, a type, or anything else that cannot stand in `main`.
    Other,
}

/// Whether parentheses hold parameters, rather than a variable's first values.
fn holds_parameters(group: &[Token]) -> bool {
    let is_word = |token: &Token| token.kind == Kind::Word;
    matches!(group, [_, first, second, ..] if words::starts_specifiers(&first.text) || is_word(first) && is_word(second))
        || group.len() == 2
}

/// What starts here. No names are known yet, so this goes by its shape.
fn classify(start: &Cursor, end: usize) -> Piece {
    const STATEMENT_WORDS: [&str; 9] =
        ["if", "for", "while", "do", "switch", "return", "delete", "try", "throw"];
    const OTHER_WORDS: [&str; 13] = [
        "typedef",
        "using",
        "template",
        "namespace",
        "extern",
        "static_assert",
        "constexpr",
        "operator",
        "__global__",
        "__device__",
        "__constant__",
        "__managed__",
        ";",
    ];
    let mut head = start.clone();
    head.skip_to(&["(", "=", "{", ";", "[", "<<", ".", "->", "++", "--", "+=", "-=", "*=", "/=", ","]);
    let before = &start.tokens()[start.at..head.at];
    let ends_in_body = start.tokens()[end - 1].is("}");
    // A declaration starts with a type and then a name.
    let names = before.iter().filter(|token| token.kind == Kind::Word).count();
    let joined = before.iter().filter(|token| token.is("::")).count();
    let is_one_name = names <= joined + 1 || before.last().is_some_and(|last| last.is(">"));
    if start.is_any(&STATEMENT_WORDS) || start.is("{") || start.is_name(0) && start.ahead(1).is(":") {
        Piece::Statement
    } else if ends_in_body
        || start.is_any(&OTHER_WORDS)
        || before.iter().any(|token| token.is_any(&OTHER_WORDS))
    {
        Piece::Other
    } else if is_one_name && !words::starts_specifiers(&start.peek().text) {
        Piece::Statement
    } else if head.is("(") && holds_parameters(head.group())
        || start.is_any(&["struct", "class", "union", "enum"]) && names < 3 + usize::from(head.is("{"))
    {
        Piece::Other
    } else if start.is("const") || start.ahead(1).is("const") {
        Piece::Constant
    } else {
        Piece::Variable
    }
}

pub fn wrap_in_main(tokens: &mut Vec<Token>, remarks: &mut Remarks) -> Result<()> {
    if tokens.windows(2).any(|pair| pair[0].is("main") && pair[1].is("(")) {
        return Ok(());
    }
    let mut cursor = Cursor::new(tokens)?;
    let last_device_word =
        cursor.tokens().iter().rposition(|token| token.is_any(&["__global__", "__device__"]));
    let mut outside = Vec::new();
    let mut loose = Vec::new();
    let mut first_statement = None;
    while !cursor.is_at_end() {
        let start = cursor.clone();
        if cursor.enter_namespace().is_some() {
            cursor = cursor.moved_to(cursor.at - 1);
            cursor.skip();
        } else {
            cursor.skip_declaration();
        }
        let piece = classify(&start, cursor.at.max(start.at + 1));
        if piece == Piece::Statement {
            cursor = start.clone();
            cursor.skip_statement();
            first_statement = first_statement.or(Some(start.span()));
        }
        cursor.at = cursor.at.max(start.at + 1);
        // Variables belong to `main`, unless they come first and a later function may use them.
        let comes_first = loose.is_empty() && (piece == Piece::Constant || last_device_word > Some(start.at));
        let stays_outside = piece == Piece::Other || piece != Piece::Statement && comes_first;
        if stays_outside { &mut outside } else { &mut loose }
            .extend_from_slice(&start.tokens()[start.at..cursor.at]);
    }
    let (Some(_), Some(first)) = (first_statement, loose.first()) else { return Ok(()) };
    remarks.repair(first.span, "Wrapped the loose statements in a `main`.");
    let added = |text: &str, span: Span| {
        Token::new(if text.len() == 1 { Kind::Punct } else { Kind::Word }, text, span)
    };
    outside.extend(["int", "main", "(", ")", "{"].map(|text| added(text, first.span)));
    *tokens = [outside, loose, vec![added("}", cursor.span())]].concat();
    Ok(())
}
