//! Overload resolution.

use std::cmp::Ordering;

use super::rank::{Conversion, Rank, Route};
use crate::language::check::prelude::*;

pub struct Call<'a> {
    pub set: &'a [FunctionId],
    /// The template arguments that are written out.
    pub explicit: Option<&'a [Argument]>,
    pub operands: &'a [Operand],
    /// For a member function, the first operand is its object.
    pub has_object: bool,
    /// The class in which the members were found, where they compete with free functions.
    pub found_in: Option<ClassId>,
    pub allows_user_conversions: bool,
    pub span: Span,
}

impl<'a> Call<'a> {
    pub fn new(set: &'a [FunctionId], operands: &'a [Operand], span: Span) -> Self {
        Self {
            set,
            explicit: None,
            operands,
            has_object: false,
            found_in: None,
            allows_user_conversions: true,
            span,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Choice {
    One(FunctionId),
    None,
    Ambiguous(FunctionId, FunctionId),
}

pub struct Candidate {
    pub id: FunctionId,
    /// One for each operand.
    pub conversions: Vec<Conversion>,
}

impl Checker {
    /// The operands that go to a function's parameters.
    fn arguments_among<'a>(&self, id: FunctionId, call: &Call<'a>) -> &'a [Operand] {
        &call.operands[usize::from(call.has_object && self[id].owner.is_some())..]
    }

    fn candidate(&mut self, id: FunctionId, call: &Call<'_>) -> Result<Option<Candidate>> {
        self.charge(1, call.span)?;
        let arguments = self.arguments_among(id, call);
        let id = match (self[id].is_template, call.explicit) {
            (true, explicit) => self.deduce_call(id, explicit.unwrap_or_default(), arguments, call.span)?,
            (false, explicit) => explicit.is_none().then_some(id),
        };
        let Some(id) = id.filter(|&id| self.takes_count(id, arguments.len())) else { return Ok(None) };
        let signature = self[id].signature.clone();
        // `T(T)` would call itself, and a move that cannot be defaulted leaves the work to the copy.
        let takes_own_value = self[id].kind == FunctionKind::Constructor
            && matches!(&signature.parameters[..], [only] if only.class() == self[id].owner);
        if takes_own_value || self.copies_by(id) == Some(Reference::Rvalue) && self.cannot_be_defaulted(id)? {
            return Ok(None);
        }
        let mut conversions = Vec::with_capacity(call.operands.len());
        if arguments.len() < call.operands.len() {
            let conversion = match call.operands[0].value() {
                Some(object) if self[id].needs_object() => self.object_conversion(object, id, call.found_in),
                _ => Some(Conversion::exact(&Ty::VOID)),
            };
            let Some(conversion) = conversion else { return Ok(None) };
            conversions.push(conversion);
        }
        for (index, operand) in arguments.iter().enumerate() {
            let conversion = match signature.parameters.get(index) {
                Some(ty) => self.conversion(operand, ty, call.allows_user_conversions)?,
                None => Some(Conversion { route: Route::Ellipsis, ..Conversion::exact(&Ty::VOID) }),
            };
            let Some(conversion) = conversion else { return Ok(None) };
            conversions.push(conversion);
        }
        Ok(Some(Candidate { id, conversions }))
    }

    fn takes_count(&self, id: FunctionId, count: usize) -> bool {
        let function = &self[id];
        let is_usable = !matches!(function.definition, Definition::Unusable(_));
        is_usable
            && count >= function.least_arguments()
            && (count <= function.signature.parameters.len() || function.signature.variadic)
    }

    fn is_better(&mut self, a: &Candidate, b: &Candidate) -> Result<bool> {
        let orders: Vec<_> = a.conversions.iter().zip(&b.conversions).map(|(a, b)| a.compare(b)).collect();
        if orders.iter().any(|&order| order != Ordering::Equal) {
            return Ok(!orders.contains(&Ordering::Greater));
        }
        let (x, y) = (&self[a.id], &self[b.id]);
        let is_inherited = |function: &Callable| {
            let template = function.instance_of.as_ref().map_or(function, |(template, _)| &self[*template]);
            matches!(template.definition, Definition::Inherited(_))
        };
        let hides = x.owner.zip(y.owner).is_some_and(|(heir, base)| self.derives_from(heir, base))
            || is_inherited(y) && !is_inherited(x);
        match (x.instance_of.is_some(), y.instance_of.is_some()) {
            (a, b) if a != b => Ok(b),
            _ if hides && x.signature.parameters == y.signature.parameters => Ok(true),
            (true, _) => {
                let count = a.conversions.len() - usize::from(x.needs_object() && y.needs_object());
                self.is_narrower_function(a.id, b.id, count)
            }
            (false, _) => Ok(false),
        }
    }

    /// Those that take the operands, and that no other beats.
    pub fn best_candidates(&mut self, call: &Call<'_>) -> Result<Vec<Candidate>> {
        let mut best: Vec<Candidate> = Vec::new();
        let mut beaten = Vec::new();
        'next: for &id in call.set {
            let Some(candidate) = self.candidate(id, call)? else { continue };
            let mut index = 0;
            while let Some(known) = best.get(index) {
                if known.id == candidate.id || self.is_better(known, &candidate)? {
                    beaten.push(candidate);
                    continue 'next;
                }
                if self.is_better(&candidate, known)? { beaten.push(best.remove(index)) } else { index += 1 }
            }
            best.push(candidate);
        }
        // Being better is not transitive, so a lone winner must also beat those that others put out.
        for rival in beaten {
            if let [winner] = &best[..]
                && winner.id != rival.id
                && !self.is_better(winner, &rival)?
            {
                best.push(rival);
            }
        }
        let is_exact =
            |conversion: &Conversion| conversion.route == Route::Standard && conversion.rank == Rank::Exact;
        for &id in call.set {
            // An overload that could not be read might have been the better one.
            if let Definition::Unusable(cause) = &self[id].definition
                && !best.iter().any(|candidate| candidate.conversions.iter().all(is_exact))
            {
                return Err(cause.clone());
            }
        }
        Ok(best)
    }

    pub fn choose_overload(&mut self, call: &Call<'_>) -> Result<Choice> {
        let is_seen = |&id: &FunctionId| {
            !self[self[id].home].is_library || !self.not_included.contains(&*self[id].name)
        };
        if call.set.iter().any(is_seen) && !call.set.iter().all(is_seen) && !self.is_in_library() {
            let set: Vec<_> = call.set.iter().copied().filter(is_seen).collect();
            if let choice @ Choice::One(_) = self.choose_overload(&Call { set: &set, ..*call })? {
                return Ok(choice);
            }
        }
        let mut best: Vec<_> =
            self.best_candidates(call)?.into_iter().map(|candidate| candidate.id).collect();
        // The whole library is always in sight, so the program's own function wins where it can be called.
        let is_own = |&id: &FunctionId| !self[self[id].home].is_library;
        if best.iter().any(is_own) && !best.iter().all(is_own) {
            let prefers_own = best.iter().any(|id| is_own(id) && self.can_call_side(self[*id].side));
            best.retain(|id| is_own(id) == prefers_own);
        }
        Ok(match best[..] {
            [] => Choice::None,
            [only] => Choice::One(only),
            [a, b, ..] => Choice::Ambiguous(a, b),
        })
    }

    /// The function, or why there is not just one.
    pub fn chosen(&mut self, choice: Choice, name: &Name, call: &Call<'_>) -> Result<FunctionId> {
        let span = call.span;
        match choice {
            Choice::One(id) => Ok(id),
            Choice::Ambiguous(a, b) => {
                let [a, b] = [a, b].map(|id| self.quoted_function(id));
                problem(span, format!("This call is ambiguous: {a} and {b} suit it equally well."))
            }
            Choice::None => {
                let arguments = call.set.first().map_or(call.operands, |&id| self.arguments_among(id, call));
                let own: Vec<_> =
                    call.set.iter().copied().filter(|&id| self[id].declared.is_some()).collect();
                if let [only] = own[..]
                    && !self[only].is_template
                    && call.explicit.is_none()
                {
                    self.explain_refusal(only, call)?;
                }
                let types: Vec<_> = arguments.iter().map(|operand| self.describe_operand(operand)).collect();
                let given = if types.is_empty() { "no arguments".to_owned() } else { types.join(", ") };
                let is_library = call.set.iter().all(|&id| self[self[id].home].is_library);
                let reason = if is_library { Reason::NotInLibrary } else { Reason::Mistake };
                Err(Problem {
                    reason,
                    ..Problem::new(span, format!("No version of `{name}` takes {given}."))
                })
            }
        }
    }

    fn explain_refusal(&mut self, id: FunctionId, call: &Call<'_>) -> Result<()> {
        let arguments = self.arguments_among(id, call);
        let signature = self[id].signature.clone();
        let name = self.function_name(id);
        if !self.takes_count(id, arguments.len()) {
            let wanted = if arguments.len() < self[id].least_arguments() {
                self[id].least_arguments()
            } else {
                signature.parameters.len()
            };
            let plural = if wanted == 1 { "" } else { "s" };
            return problem(
                call.span,
                format!("`{name}` takes {wanted} argument{plural}, not {}.", arguments.len()),
            );
        }
        if let Some(object) = call
            .operands
            .first()
            .and_then(Operand::value)
            .filter(|_| call.has_object && self[id].needs_object())
            && object.ty.is_const()
            && !signature.qualifiers.is_const
        {
            return problem(
                call.span,
                format!("`{name}` is not `const`, so it cannot be called on a `const` object."),
            );
        }
        for (index, (operand, ty)) in arguments.iter().zip(&signature.parameters).enumerate() {
            if let Err(error) = self.unevaluated(|checker| checker.convert(operand.clone(), ty)) {
                let message = format!("In argument {} of `{name}`, {}", index + 1, error.message);
                return Err(Problem { message, span: error.span.or(call.span.written()), ..error });
            }
        }
        Ok(())
    }
}
