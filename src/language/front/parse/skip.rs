//! Passes over bodies, declarations and statements by their brackets alone.

use super::Cursor;
use crate::language::front::{Kind, Result, Token};

impl Cursor {
    /// From a function's `{`, or the `:` or `try` before it, to past its end.
    pub fn skip_body(&mut self) -> Result<()> {
        self.eat("try");
        let mut has_more = self.eat(":");
        while has_more {
            self.skip_to(&["(", "{", ";"]);
            self.skip();
            self.eat("...");
            has_more = self.eat(",");
        }
        if !self.is("{") {
            return self.expected("`{`");
        }
        self.skip();
        self.skip_handlers();
        Ok(())
    }

    pub fn skip_handlers(&mut self) {
        while self.eat("catch") {
            self.skip();
            self.skip();
        }
    }

    /// To past the `;` of a declaration, or the body of a function.
    pub fn skip_declaration(&mut self) {
        let mut is_function = false;
        let mut has_value = false;
        loop {
            self.skip_to(&[";", "(", "{", "=", "operator", "template"]);
            if self.eat("operator") {
                self.skip();
            } else if self.eat("template") {
                self.skip_angles();
            } else if self.eat("=") {
                has_value = true;
            } else if self.is("(") {
                let is_attribute = super::words::takes_parentheses(&self.previous().text);
                is_function |= !has_value && !is_attribute;
                self.skip();
                if is_function && self.is(":") && self.skip_body().is_ok() {
                    return;
                }
            } else if self.is("{") {
                self.skip();
                if is_function && !self.is_any(&[",", "{"]) {
                    return self.skip_handlers();
                }
            } else {
                self.eat(";");
                return;
            }
        }
    }

    /// Passes the start of a namespace or of `extern "C" {`, and gives the tokens before its `{`.
    pub fn enter_namespace(&mut self) -> Option<&[Token]> {
        let mut brace = self.clone();
        brace.skip_to(&["{", ";"]);
        let is_namespace = self.is("namespace") || self.is("inline") && self.ahead(1).is("namespace");
        let opens = brace.is("{") && (is_namespace || self.is("extern") && brace.at == self.at + 2);
        let start = self.at;
        self.at = opens.then_some(brace.at + 1)?;
        Some(&self.tokens()[start..brace.at])
    }

    fn skip_angles(&mut self) {
        let mut depth = 0;
        while depth > 0 && !self.is_any(&[";", "}"]) && !self.is_at_end() || depth == 0 && self.is("<") {
            depth += i32::from(self.is("<")) - i32::from(self.is(">"));
            self.skip();
        }
    }

    pub fn skip_statement(&mut self) {
        // The `if`s that may still meet an `else`, and the `do`s that still need their `while`.
        let mut open = Vec::new();
        loop {
            if self.is_any(&["if", "do"]) {
                open.push(self.peek().text.clone());
            }
            if self.is_any(&["if", "for", "while", "switch"]) {
                self.advance();
                self.eat("constexpr");
                self.skip();
            } else if !self.eat("do") && !self.eat("try") {
                if !self.is("{") {
                    self.skip_to(&[";"]);
                }
                if !self.is("}") {
                    self.skip();
                }
                self.skip_handlers();
                loop {
                    match open.pop().as_deref() {
                        None => return,
                        Some("if") if self.eat("else") => break,
                        Some("if") => {}
                        Some(_) => {
                            self.skip_to(&[";"]);
                            self.eat(";");
                        }
                    }
                }
            }
        }
    }

    /// Whether a `[` here opens a lambda, rather than a subscript or an attribute.
    pub fn is_at_lambda(&self) -> bool {
        let before = self.previous();
        let follows_operand =
            before.kind != Kind::Punct && !before.is("return") || before.is_any(&[")", "]"]);
        let is_binding = before.is_any(&["&", "&&"]);
        self.is("[") && !self.ahead(1).is("[") && !before.is("[") && !follows_operand && !is_binding
    }
}
