//! Templates. An instance is the template's own tokens, read again with its parameters bound to arguments.

mod arguments;
mod declare;
mod deduce;
mod deduction;
mod instance;
mod matching;
mod order;

use std::collections::{HashMap, HashSet};

use super::prelude::*;

#[derive(Clone, Default)]
pub struct Instances {
    functions: HashMap<(FunctionId, Vec<Argument>), FunctionId>,
    /// The members that have been looked for outside their class.
    sought: HashSet<(ClassId, usize)>,
    /// Types like no other, which stand for a template's parameters when two templates are compared.
    placeholders: Vec<ClassId>,
    count: usize,
}

/// How far the innermost `...` has got. Its pattern is checked once for each element of the packs that it names.
#[derive(Clone, Default)]
pub struct Expansion {
    index: Option<usize>,
    /// Of the packs met so far.
    length: Option<usize>,
}

impl Expansion {
    pub fn element(&mut self, items: &[Symbol], span: Span) -> Result<Symbol> {
        let Some(index) = self.index else { return problem(span, "This pack needs `...` after it.") };
        if *self.length.get_or_insert(items.len()) != items.len() {
            return problem(span, "These packs differ in length.");
        }
        items.get(index).cloned().map_or_else(|| problem(span, "This pack is empty."), Ok)
    }
}

impl Checker {
    /// Checks a pattern once for each element if it `expands`, or else once.
    pub fn expand_if<T>(
        &mut self,
        expands: bool,
        span: Span,
        mut check: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if !expands {
            return Ok(vec![check(self)?]);
        }
        let outer = std::mem::take(&mut self.expansion);
        let mut found = Vec::new();
        let outcome = loop {
            self.expansion.index = Some(found.len());
            match (check(self), self.expansion.length) {
                (_, Some(0)) => break Ok(()),
                (Err(error), _) => break Err(error),
                (Ok(_), None) => break problem(span, "Nothing before this `...` is a pack."),
                (Ok(item), Some(length)) => {
                    found.push(item);
                    if found.len() == length {
                        break Ok(());
                    }
                }
            }
        };
        self.expansion = outer;
        outcome.map(|()| found)
    }
}
