//! Goes on past a declaration that uses something unsupported. Only a use of its name stops the program then.

use crate::language::check::prelude::*;
use crate::language::front::words;
use crate::language::front::{Kind, Token};
use crate::ledger::Remark;

/// The names that a declaration seems to declare, and whether parentheses follow each.
fn declared_names(mut cursor: Cursor, end: usize) -> Vec<(Name, bool)> {
    let mut names = Vec::new();
    while cursor.at < end && !cursor.is_any(&["=", ":"]) {
        let is_declared =
            cursor.ahead(1).is_any(&["(", ";", "=", ",", "[", "{"]) && !cursor.previous().is("::");
        if cursor.is_name(0) && is_declared && !words::is_attribute(&cursor.peek().text) {
            names.push((cursor.peek().text.clone(), cursor.ahead(1).is("(")));
        }
        cursor.skip();
    }
    names
}

impl Checker {
    pub fn skippable_declaration(&mut self) -> Result<()> {
        let start = self.cursor().clone();
        let unknown_macro = self.unknown_macro(&start)?;
        let outcome = self.declaration();
        let cause = match outcome
            .map_err(|error| unknown_macro.filter(|_| error.reason == Reason::Mistake).unwrap_or(error))
        {
            Err(cause) if cause.may_be_skipped() && !self.is_in_library() => cause,
            outcome => return outcome,
        };
        let mut end = start.clone();
        end.skip_declaration();
        let scope = self.context.scope;
        let takes_no_room =
            start.is_any(&["typedef", "using", "static", "template", "friend", "static_assert"]);
        let names = declared_names(start.clone(), end.at);
        let is_function = names.iter().any(|&(_, is_called)| is_called)
            || start.tokens()[start.at..end.at].iter().any(|token| token.is("operator"));
        if end.at == start.at || self[scope].class().is_some() && !is_function && !takes_no_room {
            return Err(cause);
        }
        for (name, is_called) in names {
            if is_called {
                self.add_unusable_function(scope, &name, &cause)?;
            } else if self[scope]
                .names
                .get(&name)
                .is_none_or(|known| matches!(known.symbol, Symbol::Variable(_)))
            {
                self.bind_in(scope, &name, Symbol::Unusable(cause.clone()));
            }
        }
        self.note_skipped("a declaration that is not used", &cause);
        *self.cursor() = end;
        Ok(())
    }

    /// A macro from a header that was not found garbles a declaration, as in `void CUPTIAPI handler()`.
    fn unknown_macro(&self, start: &Cursor) -> Result<Option<Problem>> {
        let mut cursor = start.clone();
        while !self.missing_headers.is_empty() && cursor.peek().kind == Kind::Word && !cursor.is("namespace")
        {
            let Token { text, span, .. } = cursor.peek();
            let is_in_capitals = text.len() > 2 && !text.contains(char::is_lowercase);
            let is_tag = cursor.previous().is_any(&["struct", "class", "union", "enum"]);
            let leads = cursor.at == start.at || cursor.ahead(1).kind == Kind::Word;
            if is_in_capitals && leads && !is_tag && self.find(text, *span)?.is_none() {
                return Ok(self.undeclared::<()>(None, text, *span).err());
            }
            cursor.advance();
        }
        Ok(None)
    }

    fn add_unusable_function(&mut self, scope: ScopeId, name: &Name, cause: &Problem) -> Result<()> {
        let span = cause.span.unwrap_or_default();
        let signature = Signature::new(Ty::VOID, Vec::new());
        let mut function = Callable::new(name.clone(), FunctionKind::Free, signature, self.context, span);
        function.definition = Definition::Unusable(cause.clone());
        let id = self.add_function(function);
        match self[scope].class().filter(|&class| self[class].name == *name) {
            Some(class) => self[class].constructors.push(id),
            None => super::super::tried(self.add_overload(scope, id, span)).map(drop)?,
        }
        Ok(())
    }

    /// A header is full of things that a program does not use, so only its own files get a word.
    pub fn note_skipped(&mut self, what: &str, cause: &Problem) {
        if cause.span.is_some_and(|span| !self.is_in_header(span)) {
            self.skipped
                .push(Remark { span: cause.span, message: format!("Left out {what}. {}", cause.message) });
        }
    }
}
