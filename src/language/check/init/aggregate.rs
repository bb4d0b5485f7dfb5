//! Arrays and plain structs from lists, with C's rules for braces that are left out and for designators.

use std::collections::{HashSet, VecDeque};

use super::object::UNROLLED;
use crate::language::check::expr::value::Designator;
use crate::language::check::prelude::*;

/// One list being used up.
#[derive(Default)]
struct Filling {
    items: VecDeque<Operand>,
    steps: Vec<Expr>,
    /// How many bytes the steps write. If that is not all, the object is zeroed first.
    bytes: u64,
    /// The last steps, after which an exception no longer destroys the parts one by one.
    finish: Vec<Expr>,
}

impl Checker {
    pub fn is_text_for(&self, ty: &Ty, value: &Value) -> bool {
        let holds_chars = matches!(&ty.form, Form::Array(element, _) if element.arithmetic().is_some_and(|number| number.scalar().bytes() == 1));
        holds_chars && self.literal_text(value).is_some()
    }

    pub fn initialize_from_text(&mut self, place: Value, text: Value) -> Result<Expr> {
        let span = text.span();
        let length = self.literal_text(&text).map_or(0, |bytes| bytes.len() as u64);
        if length > self.fixed_bytes(&place.ty, span)? {
            return problem(span, "This string is longer than its array.");
        }
        let ty = Ty::CHAR.array(Length::Fixed(length));
        let zero = self.zero(place.clone())?;
        let copy = self.copy_bytes(Value { ty, ..place }, text)?;
        Ok(Expr::sequence(vec![zero, copy], span))
    }

    /// Gives `T a[]` the length of its initialiser.
    pub fn with_length_of(&mut self, ty: Ty, init: &Init) -> Result<Ty> {
        let Form::Array(element, Length::Unknown) = &ty.form else { return Ok(ty) };
        let items = match init {
            Init::Copy(Operand::List(items, _)) | Init::List(items) => &items[..],
            Init::Copy(text @ Operand::Value(_)) => std::slice::from_ref(text),
            _ => return Ok(ty),
        };
        let length = match items {
            [Operand::Value(text)] if self.is_text_for(&ty, text) => {
                return Ok((**element)
                    .clone()
                    .array(Length::Fixed(self.fixed_bytes(&text.ty, text.span())?)));
            }
            _ if element.is_scalar() && items.iter().all(|item| item.value().is_some()) => items.len() as u64,
            _ => {
                let mut filling = Filling { items: items.to_vec().into(), ..Filling::default() };
                let nowhere = self.stand_in(&ty, true);
                self.unevaluated(|checker| checker.fill(&nowhere, &mut filling, true))?
            }
        };
        Ok((**element).clone().array(Length::Fixed(length)))
    }

    pub fn initialize_aggregate(&mut self, place: &Value, items: Vec<Operand>) -> Result<Expr> {
        let span = place.span();
        let mut filling = Filling { items: items.into(), ..Filling::default() };
        let has_designators = filling.items.iter().any(|item| matches!(item, Operand::Designated(..)));
        self.fill(place, &mut filling, true)?;
        if let Some(extra) = filling.items.front() {
            return problem(
                extra.span(),
                format!("There are too many values for {}.", self.quoted(&place.ty)),
            );
        }
        if has_designators || Some(filling.bytes) != self.out.types.bytes(&self.lower(&place.ty)) {
            filling.steps.insert(0, self.zero(place.clone())?);
        }
        filling.steps.append(&mut filling.finish);
        Ok(Expr::sequence(filling.steps, span))
    }

    /// A class's bases come before its members.
    fn part_number(&mut self, ty: &Ty, position: u64, span: Span) -> Result<Option<Arc<Field>>> {
        match &ty.form {
            Form::Array(_, Length::Fixed(length)) if position >= *length => Ok(None),
            Form::Array(element, _) => self.element_part(element, position, span).map(Some),
            Form::Class(class) => {
                let own = &self[*class];
                let base = own
                    .bases
                    .get(position as usize)
                    .map(|base| Arc::new(Field::unnamed(base.class.ty(), base.offset)));
                Ok(base.or_else(|| own.fields.get(position as usize - own.bases.len()).cloned()))
            }
            _ => Ok(None),
        }
    }

    /// Whether an item stands for a whole object, rather than for its first scalar.
    fn fills_whole(&mut self, ty: &Ty, item: &Operand) -> Result<bool> {
        self.require_complete(ty, item.span())?;
        Ok(match (item, &ty.form) {
            (Operand::Value(text), Form::Array(..)) => self.is_text_for(ty, text),
            (Operand::Value(_), &Form::Class(class)) => {
                !self[class].is_aggregate || self.conversion(item, ty, true)?.is_some()
            }
            _ => true,
        })
    }

    /// Takes items for the parts of an aggregate, and says how many parts it reached.
    fn fill(&mut self, place: &Value, filling: &mut Filling, is_braced: bool) -> Result<u64> {
        let is_union = place.ty.class().is_some_and(|class| self[class].is_union);
        let first_step = filling.steps.len();
        let mut given = HashSet::new();
        let mut position = 0;
        let mut reached = 0;
        while let Some(item) = filling.items.front() {
            let span = item.span();
            if let Operand::Designated(designator, _) = item {
                if !is_braced {
                    break;
                }
                position = self.designated(&place.ty, designator, span)?;
            }
            let Some(part) =
                self.part_number(&place.ty, position, span)?.filter(|_| !is_union || reached == 0)
            else {
                break;
            };
            let mut slot = self.field_slot(place.clone(), &part)?;
            slot.expr.span = span;
            if self.fills_whole(&part.ty, item)? {
                let item = filling
                    .items
                    .pop_front()
                    .map(|item| if let Operand::Designated(_, value) = item { *value } else { item });
                if part.packing == Packing::Aligned
                    && !part.ty.class().is_some_and(|class| self[class].is_empty)
                {
                    filling.bytes += self.out.types.bytes(&slot.expr.ty).unwrap_or(0);
                }
                if let Some(item) = &item {
                    self.refuse_narrowing(item, &part.ty)?;
                }
                filling.steps.push(self.initialize(slot.clone(), item.map_or(Init::Default, Init::Copy))?);
                filling.finish.extend(self.guard_part(&slot, &mut filling.steps)?);
            } else if self.nested(span, |checker| checker.fill(&slot, filling, false))? == 0 {
                return problem(span, "This value has no member to go to.");
            }
            given.insert(position);
            position += 1;
            reached = reached.max(position);
        }
        let is_complete =
            matches!(place.ty.form, Form::Array(_, Length::Fixed(length)) if length == given.len() as u64);
        if !(is_complete || is_union && reached > 0) {
            self.fill_the_rest(place, &given, filling, first_step)?;
        }
        Ok(reached)
    }

    /// The parts that no item named are zero already, but may have defaults or constructors.
    fn fill_the_rest(
        &mut self,
        place: &Value,
        given: &HashSet<u64>,
        Filling { steps, finish, .. }: &mut Filling,
        first_step: usize,
    ) -> Result<()> {
        let span = place.span();
        match place.ty.form {
            Form::Array(_, Length::Unknown) => return Ok(()),
            Form::Array(..) if !self.needs_construction(&place.ty, span)? => return Ok(()),
            Form::Array(_, Length::Fixed(..=UNROLLED)) if !given.is_empty() => {}
            Form::Array(..) if given.is_empty() || !self.needs_destruction(&place.ty) => {
                steps.insert(first_step, self.default_initialize(place.clone())?);
                return Ok(());
            }
            Form::Array(..) => {
                return unsupported(span, "a long array of objects with only some of them listed");
            }
            _ => {}
        }
        for position in (0..).filter(|position| !given.contains(position)) {
            let Some(part) = self.part_number(&place.ty, position, span)? else { break };
            let slot = self.field_slot(place.clone(), &part)?;
            if part.default.is_some() {
                steps.push(self.default_member(place, &part)?);
            } else if !part.ty.innermost().is_scalar() {
                steps.push(self.initialize(slot.clone(), Init::Default)?);
            }
            finish.extend(self.guard_part(&slot, steps)?);
        }
        Ok(())
    }

    /// Gives a member the value that its declaration has, which may use the other members.
    pub fn default_member(&mut self, object: &Value, field: &Field) -> Result<Expr> {
        let span = object.span();
        let slot = self.field_slot(object.clone(), field)?;
        let Some((initializer, context)) = &field.default else {
            return self.initialize(slot, Init::Default);
        };
        let holder = self.temporary(Type::Void.pointer(), span);
        let address = store(self.local(holder, span), self.address_of(object.expr.clone()));
        let this = Value::prvalue(self.load(self.local(holder, span)), object.ty.clone().pointer());
        let initialization = self.within(*context, |checker| {
            checker.scoped(ScopeKind::Block, |checker| {
                checker.bind_object(&"this".into(), this.clone(), &this.ty)?;
                let init = checker.deeper(span, |checker| checker.init_of(Some(initializer)))?;
                checker.initialize(slot, init)
            })
        })?;
        Ok(Expr::sequence(vec![address, initialization], span))
    }

    fn designated(&self, ty: &Ty, designator: &Designator, span: Span) -> Result<u64> {
        let position = match (designator, ty.class()) {
            (Designator::Field(name), Some(class)) => self[class]
                .fields
                .iter()
                .position(|field| field.name == *name)
                .map(|index| (index + self[class].bases.len()) as u64),
            (&Designator::Element(index @ ..0x1_0000_0000), None) => Some(index),
            _ => None,
        };
        position
            .map_or_else(|| problem(span, format!("{} has no such member or element.", self.quoted(ty))), Ok)
    }
}
