//! Lists in braces: which of their many meanings applies.

use crate::language::check::call::{Call, Choice, Order, Route};
use crate::language::check::prelude::*;
use crate::language::check::tried;
use crate::language::front::ast::Cast;

impl Checker {
    /// The `E` of a `std::initializer_list<E>`.
    pub fn list_element(&self, ty: &Ty) -> Option<Ty> {
        let (template, arguments) = self[ty.class()?].instance_of.as_ref()?;
        let is_list = Some(*template) == self.list_template;
        if let [Argument::Type(element)] = &arguments[..] { is_list.then(|| element.clone()) } else { None }
    }

    /// What `auto` makes of a list.
    pub fn list_type_of(&mut self, items: &[Operand], span: Span) -> Result<Ty> {
        match (items.first().and_then(Operand::value), self.list_template) {
            (Some(first), Some(template)) => {
                self.template_type(template, &[Argument::Type(first.ty.decayed())], span)
            }
            _ => problem(span, "This list has no type to take here."),
        }
    }

    /// A list as an argument, a result, or what follows `=`.
    pub fn convert_list(&mut self, items: Vec<Operand>, to: &Ty, span: Span) -> Result<Value> {
        if to.is_scalar() || to.is_reference() {
            return self.scalar_from_list(items, to, false, span);
        }
        if to.class().is_none() && !to.is_array() {
            return problem(span, format!("A list in braces cannot be {}.", self.quoted(to)));
        }
        let init = Init::Copy(Operand::List(items, span));
        let ty = self.with_length_of(to.clone(), &init)?;
        self.refuse_abstract(&ty, span)?;
        self.built(&ty, span, |checker, place| checker.initialize(place, init))
    }

    pub fn scalar_from_list(
        &mut self,
        mut items: Vec<Operand>,
        to: &Ty,
        is_direct: bool,
        span: Span,
    ) -> Result<Value> {
        let target = to.referred();
        let only = if let [Operand::Value(only)] = &items[..] { Some(only.clone()) } else { None };
        if to.is_reference()
            && only.as_ref().map(|only| self.kinship(only, target)).transpose()?.flatten().is_none()
        {
            let temporary = self.convert_list(items, &target.plain(), span)?;
            return self.convert(temporary.into(), to);
        }
        let takes_number = matches!(to.form, Form::Enum(id) if self[id].is_fixed)
            && only.is_some_and(|only| only.ty.arithmetic().is_some());
        if let [only] = &items[..] {
            self.refuse_narrowing(only, to)?;
        }
        match items.len() {
            0 => Ok(self.constant(to.clone(), 0, span)),
            1 if is_direct && takes_number => self.cast(Cast::Static, items.remove(0), to, span),
            1 if is_direct => self.convert_explicitly(items.remove(0), to),
            1 => self.convert(items.remove(0), to),
            _ => problem(items[1].span(), format!("There are too many values for {}.", self.quoted(to))),
        }
    }

    /// The constructor that a list means, and whether it takes the list as a whole.
    fn list_constructor(&mut self, class: ClassId, items: &[Operand], span: Span) -> Result<(Choice, bool)> {
        let all = self.constructors(class, true);
        let takes_list = |&id: &FunctionId| {
            match (self[id].is_template, &self[id].declared) {
            (true, Some(declared)) => declared.parameters().list.first().is_some_and(|first| {
                matches!(&first.ty.base, ast::Base::Named(path) if &*path.last.name == "initializer_list")
            }),
            _ => self[id].signature.parameters.first().is_some_and(|first| self.list_element(first.referred()).is_some()),
        }
        };
        let for_lists: Vec<_> = all.iter().copied().filter(takes_list).collect();
        let by_items = |checker: &mut Self| {
            let mut set = all.clone();
            if matches!(items, [Operand::List(..)]) {
                set.retain(|&id| checker.copies_by(id).is_none());
            }
            checker.choose_overload(&Call::new(&set, items, span))
        };
        if items.is_empty()
            && let choice @ Choice::One(_) = by_items(self)?
        {
            return Ok((choice, false));
        }
        if !for_lists.is_empty() {
            let whole = [Operand::List(items.to_vec(), span)];
            if let choice @ (Choice::One(_) | Choice::Ambiguous(..)) =
                self.choose_overload(&Call::new(&for_lists, &whole, span))?
            {
                return Ok((choice, true));
            }
        }
        Ok((by_items(self)?, false))
    }

    /// How a list converts to a class, if it does.
    pub fn list_route(&mut self, class: ClassId, items: &[Operand], span: Span) -> Result<Option<Route>> {
        self.try_to_complete(class, span)?;
        if self[class].is_aggregate {
            let place = self.stand_in(&class.ty(), true);
            let filled = self.unevaluated(|checker| checker.initialize_aggregate(&place, items.to_vec()));
            return Ok(tried(filled)?.map(|_| Route::User(None)));
        }
        Ok(match self.list_constructor(class, items, span)?.0 {
            Choice::One(id) => Some(Route::User(Some(id))),
            Choice::Ambiguous(..) => Some(Route::User(None)),
            Choice::None => None,
        })
    }

    pub fn initialize_from_list(
        &mut self,
        place: Value,
        mut items: Vec<Operand>,
        is_direct: bool,
    ) -> Result<Expr> {
        let span = place.span();
        let is_aggregate = place.ty.class().is_none_or(|class| self[class].is_aggregate);
        if let [Operand::Value(only)] = &items[..]
            && (self.is_text_for(&place.ty, only)
                || is_aggregate && self.base_distance(&only.ty, &place.ty)?.is_some())
        {
            return self.initialize(place, Init::Copy(items.remove(0)));
        }
        if let Some(element) = self.list_element(&place.ty) {
            return self.initialize_list_object(&place, &element, items);
        }
        let Some(class) = place.ty.class().filter(|_| !is_aggregate) else {
            return self.initialize_aggregate(&place, items);
        };
        let (choice, is_whole) = self.list_constructor(class, &items, span)?;
        if matches!(choice, Choice::Ambiguous(..))
            && is_direct
            && !is_whole
            && let Some(code) = self.build_by_conversion(&place, &items)?
        {
            return Ok(code);
        }
        let set = self.constructors(class, true);
        let id = self.chosen(choice, &self.spell(&place.ty).into(), &Call::new(&set, &items, span))?;
        if self[id].has(Flag::Explicit) && !is_direct {
            return problem(
                span,
                format!("{} is `explicit`, so a list alone cannot call it.", self.quoted_function(id)),
            );
        }
        let signature = self[id].signature.clone();
        for (item, ty) in items.iter().zip(&signature.parameters).filter(|_| !is_whole) {
            self.refuse_narrowing(item, ty)?;
        }
        match (is_whole, items.len()) {
            (true, _) => self.construct_with(id, place, vec![Operand::List(items, span)], Order::Written),
            (false, 0) => self.value_initialize(place),
            (false, 1) if self.copies_by(id).is_some() => self.construct(place, items, true),
            _ => self.construct_with(id, place, items, Order::Written),
        }
    }

    /// A `std::initializer_list` points at a temporary array.
    fn initialize_list_object(&mut self, place: &Value, element: &Ty, items: Vec<Operand>) -> Result<Expr> {
        let span = place.span();
        let count = self.constant(Ty::SIZE, items.len() as u64, span);
        let first = if items.is_empty() {
            self.constant(Form::Null.into(), 0, span)
        } else {
            let array = self.built(
                &element.clone().array(Length::Fixed(items.len() as u64)),
                span,
                |checker, array| {
                    let mut steps = Vec::new();
                    let mut finish = Vec::new();
                    for (index, item) in (0..).zip(items) {
                        checker.refuse_narrowing(&item, element)?;
                        let part = checker.element_part(element, index, span)?;
                        let slot = checker.field_slot(array.clone(), &part)?;
                        steps.push(checker.initialize(slot.clone(), Init::Copy(item))?);
                        finish.extend(checker.guard_part(&slot, &mut steps)?);
                    }
                    Ok(Expr::sequence([steps, finish].concat(), span))
                },
            )?;
            self.read(array)?
        };
        let mut steps = Vec::new();
        for (field, value) in self.parts_of(&place.ty, span)?.iter().zip([first, count]) {
            let slot = self.field_slot(place.clone(), field)?;
            steps.push(self.initialize(slot, Init::Copy(value.into()))?);
        }
        Ok(Expr::sequence(steps, span))
    }
}
