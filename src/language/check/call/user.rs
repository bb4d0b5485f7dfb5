//! Conversions through constructors and conversion functions.

use std::cmp::Ordering;

use super::rank::{Conversion, Route};
use crate::language::check::prelude::*;
use crate::language::front::ast::CONVERSION;

/// A function that converts: how well it takes the value, and how well its result suits.
struct Converter {
    id: FunctionId,
    argument: Conversion,
    result: Conversion,
}

impl Checker {
    /// Those of a class and of its bases.
    pub fn conversion_functions(&mut self, class: ClassId, span: Span) -> Result<Vec<FunctionId>> {
        self.try_to_complete(class, span)?;
        let mut all = self[self[class].scope]
            .names
            .get(CONVERSION)
            .map(|entry| entry.symbol.functions())
            .unwrap_or_default();
        let own = all.len();
        for base in self[class].bases.clone() {
            for id in self.conversion_functions(base.class, span)? {
                if all[..own].iter().all(|&known| self[known].signature.result != self[id].signature.result) {
                    all.push(id);
                }
            }
        }
        Ok(all)
    }

    pub fn user_conversion(
        &mut self,
        value: &Value,
        to: &Ty,
        allows_explicit: bool,
    ) -> Result<Option<Conversion>> {
        let span = value.span();
        let mut found = self.converting_constructors(value, to)?;
        for id in value.ty.class().map_or(Ok(Vec::new()), |class| self.conversion_functions(class, span))? {
            let id = if self[id].is_template { self.deduce_conversion(id, to, span)? } else { Some(id) };
            let Some((id, argument)) = id.and_then(|id| Some((id, self.object_conversion(value, id, None)?)))
            else {
                continue;
            };
            let result = self.result_type(id, span)?;
            let is_allowed = !self[id].has(Flag::Explicit)
                || allows_explicit && result.referred().plain() == to.referred().plain();
            let given = self.stand_in(&result, false).into();
            if is_allowed && let Some(result) = self.conversion(&given, to, false)? {
                found.push(Converter { id, argument, result });
            }
        }
        let beats = |a: &Converter, b: &Converter| {
            let is_instance = |own: &Converter| self[own.id].instance_of.is_some();
            a.argument
                .compare(&b.argument)
                .then(a.result.compare(&b.result))
                .then(is_instance(a).cmp(&is_instance(b)))
                == Ordering::Less
        };
        let best = found.iter().find(|a| found.iter().all(|b| a.id == b.id || beats(a, b)));
        Ok(match best {
            Some(best) => Some(Conversion { route: Route::User(Some(best.id)), ..best.result.clone() }),
            None => {
                (!found.is_empty()).then(|| Conversion { route: Route::User(None), ..Conversion::exact(to) })
            }
        })
    }

    fn converting_constructors(&mut self, value: &Value, to: &Ty) -> Result<Vec<Converter>> {
        let span = value.span();
        let target = to.referred();
        let takes_temporary = !matches!(to.form, Form::Reference(_, Reference::Lvalue)) || target.is_const();
        let Some(class) = target.class().filter(|_| takes_temporary) else { return Ok(Vec::new()) };
        self.try_to_complete(class, span)?;
        let set = self.constructors(class, false);
        let operands = [value.clone().into()];
        let call = super::Call { allows_user_conversions: false, ..super::Call::new(&set, &operands, span) };
        let candidates = self.best_candidates(&call)?;
        let converter = |mut candidate: super::overload::Candidate| {
            Some(Converter {
                id: candidate.id,
                argument: candidate.conversions.pop()?,
                result: Conversion::exact(to),
            })
        };
        Ok(candidates.into_iter().filter_map(converter).collect())
    }

    pub fn constructors(&self, class: ClassId, with_explicit: bool) -> Vec<FunctionId> {
        self[class]
            .constructors
            .iter()
            .copied()
            .filter(|&id| with_explicit || !self[id].has(Flag::Explicit))
            .collect()
    }
}
