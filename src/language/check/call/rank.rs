//! Whether an argument converts to a parameter's type, and how well.

use std::cmp::Ordering;

use crate::language::check::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Standard,
    /// Through a constructor or a conversion function. `None` for an aggregate, or if several suit equally.
    User(Option<FunctionId>),
    Ellipsis,
}

#[derive(Clone, Debug)]
pub struct Conversion {
    pub route: Route,
    /// Of the last step, as is everything below.
    pub rank: Rank,
    /// Orders conversions of one rank: a nearer base, then `void *`, then `bool`.
    pub distance: u32,
    pub to: Ty,
    /// An object's own reference counts only if the function says which kind it wants.
    pub ranks_reference: bool,
    pub makes_list: bool,
}

const TO_VOID: u32 = u32::MAX - 1;
const TO_BOOL: u32 = u32::MAX;

impl Conversion {
    pub fn new(rank: Rank, distance: u32, to: &Ty) -> Self {
        Self {
            route: Route::Standard,
            rank,
            distance,
            to: to.clone(),
            ranks_reference: true,
            makes_list: false,
        }
    }

    pub fn exact(to: &Ty) -> Self {
        Self::new(Rank::Exact, 0, to)
    }

    /// `Less` if it is better than the other.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.route, other.route) {
            _ if self.makes_list != other.makes_list => return other.makes_list.cmp(&self.makes_list),
            (Route::User(a), Route::User(b))
                if a != b || a.is_none() && self.to.referred().plain() != other.to.referred().plain() =>
            {
                return Ordering::Equal;
            }
            (a, b) if a != b => return a.cmp(&b),
            _ => {}
        }
        let [a, b] = [self, other].map(|conversion| conversion.to.referred());
        let by_pointer = || {
            let adds = |from: &Ty, to: &Ty| {
                from.pointee().zip(to.pointee()).is_some_and(|(from, to)| adds_qualifiers(from, to))
            };
            adds(b, a).cmp(&adds(a, b))
        };
        let by_reference = || match (&self.to.form, &other.to.form) {
            (Form::Reference(_, x), Form::Reference(_, y))
                if x != y && self.ranks_reference && other.ranks_reference =>
            {
                if (*x == Reference::Rvalue) == a.signature().is_none() {
                    Ordering::Less
                } else {
                    Ordering::Greater
                }
            }
            (Form::Reference(..), Form::Reference(..)) if a.plain() == b.plain() => {
                a.qualifiers.includes(b.qualifiers).cmp(&b.qualifiers.includes(a.qualifiers))
            }
            _ => Ordering::Equal,
        };
        self.rank
            .cmp(&other.rank)
            .then(self.distance.cmp(&other.distance))
            .then_with(by_pointer)
            .then_with(by_reference)
    }
}

/// Array lengths that are only known at run time match any.
fn alike(a: &Ty, b: &Ty) -> bool {
    match (&a.form, &b.form) {
        (Form::Array(_, Length::Fixed(m)), Form::Array(_, Length::Fixed(n))) if m != n => false,
        (Form::Array(a, _), Form::Array(b, _)) => alike(a, b),
        (a, b) => a == b,
    }
}

/// Whether a pointer to `from` becomes one to `to` by gaining `const` or `volatile` alone.
fn adds_qualifiers(from: &Ty, to: &Ty) -> bool {
    let is_inner_safe = match (from.pointee(), to.pointee()) {
        (Some(a), Some(b)) => a == b || to.is_const() && adds_qualifiers(a, b),
        _ => alike(from, to),
    };
    is_inner_safe && to.qualifiers.includes(from.qualifiers)
}

impl Checker {
    pub fn conversion(
        &mut self,
        operand: &Operand,
        to: &Ty,
        allows_user: bool,
    ) -> Result<Option<Conversion>> {
        self.nested(operand.span(), |checker| match operand {
            Operand::Value(value) if to.is_reference() => checker.binding(value, to, allows_user),
            Operand::Value(value) => checker.value_conversion(value, to, allows_user),
            Operand::List(items, span) => checker.list_conversion(items, to, allows_user, *span),
            Operand::Designated(..) => Ok(None),
            Operand::Functions(overloads) => match checker.function_for(overloads, to)? {
                Some(value) => checker.conversion(&value.into(), to, allows_user),
                None => Ok(None),
            },
        })
    }

    fn value_conversion(&mut self, value: &Value, to: &Ty, allows_user: bool) -> Result<Option<Conversion>> {
        if let Some(distance) = self.base_distance(&value.ty, to)? {
            return Ok(Some(Conversion::new(
                if distance == 0 { Rank::Exact } else { Rank::Conversion },
                distance,
                to,
            )));
        }
        if value.ty.class().is_none() && to.class().is_none() {
            return self.standard_conversion(value, to);
        }
        if allows_user { self.user_conversion(value, to, false) } else { Ok(None) }
    }

    /// Between types that are no classes.
    pub fn standard_conversion(&mut self, value: &Value, to: &Ty) -> Result<Option<Conversion>> {
        let from = value.ty.decayed();
        let found = |rank, distance| Ok(Some(Conversion::new(rank, distance, to)));
        let is_narrow_field = matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { width: ..32, .. }));
        match (&from.form, &to.form) {
            (a, b) if a == b && from.is_scalar() => found(Rank::Exact, 0),
            (&Form::Enum(id), &Form::Number(number))
                if self[id].is_fixed && !self[id].is_scoped && self[id].number == number =>
            {
                found(Rank::Promotion, 0)
            }
            (_, &Form::Number(number)) if let Some(own) = self.number_of(&from) => {
                let promoted = if is_narrow_field {
                    Number::Int
                } else if own == Number::Float {
                    Number::Double
                } else {
                    own.promoted()
                };
                if number == promoted {
                    found(Rank::Promotion, from.is_enum().into())
                } else {
                    found(Rank::Conversion, 0)
                }
            }
            (_, Form::Pointer(_) | Form::Null) if value.is_null_literal || from.form == Form::Null => {
                found(Rank::Conversion, 0)
            }
            (Form::Pointer(_), Form::Number(Number::Bool)) => found(Rank::Conversion, TO_BOOL),
            (Form::Pointer(a), Form::Pointer(b)) if adds_qualifiers(a, b) => found(Rank::Exact, 0),
            (Form::Pointer(a), Form::Pointer(_)) if a.is_void() && self.is_in_c_file(value.span()) => {
                found(Rank::Conversion, 0)
            }
            // g++ still lets a literal be a `char *`.
            (_, Form::Pointer(b)) if **b == Ty::CHAR && self.literal_text(value).is_some() => {
                found(Rank::Exact, 1)
            }
            (Form::Pointer(a), Form::Pointer(b))
                if b.qualifiers.includes(a.qualifiers) && a.signature().is_none() =>
            {
                let distance = if b.is_void() { Some(TO_VOID) } else { self.base_distance(a, b)? };
                Ok(distance.map(|distance| Conversion::new(Rank::Conversion, distance, to)))
            }
            _ => Ok(None),
        }
    }

    /// How far a reference's target is from the value's own type, if it can refer to the value itself.
    pub fn kinship(&mut self, value: &Value, target: &Ty) -> Result<Option<u32>> {
        if alike(&value.ty, target) { Ok(Some(0)) } else { self.base_distance(&value.ty, target) }
    }

    fn binding(&mut self, value: &Value, to: &Ty, allows_user: bool) -> Result<Option<Conversion>> {
        let target = to.referred();
        let is_rvalue_reference = matches!(to.form, Form::Reference(_, Reference::Rvalue));
        let takes_rvalues = is_rvalue_reference || target.qualifiers == Qualifiers::CONST;
        if let Some(distance) = self.kinship(value, target)? {
            let is_bit_field = matches!(value.expr.kind, Kind::Deref(_, Packing::Bits { .. }));
            let suits = if value.category == Category::Lvalue {
                !is_rvalue_reference && (takes_rvalues || !is_bit_field) || target.signature().is_some()
            } else {
                takes_rvalues
            };
            let rank = if distance == 0 { Rank::Exact } else { Rank::Conversion };
            return Ok((suits && target.qualifiers.includes(value.ty.qualifiers))
                .then(|| Conversion::new(rank, distance, to)));
        }
        if value.ty.class().is_some() || target.class().is_some() {
            return if allows_user { self.user_conversion(value, to, false) } else { Ok(None) };
        }
        let converted = self.standard_conversion(value, &target.plain())?.filter(|_| takes_rvalues);
        Ok(converted.map(|conversion| Conversion { to: to.clone(), ..conversion }))
    }

    /// The object of a member function.
    pub fn object_conversion(
        &self,
        object: &Value,
        id: FunctionId,
        found_in: Option<ClassId>,
    ) -> Option<Conversion> {
        let signature = &self[id].signature;
        let qualifiers = signature.qualifiers;
        let is_lvalue = object.category == Category::Lvalue;
        let suits = match signature.reference {
            None => true,
            Some(Reference::Lvalue) => is_lvalue || qualifiers == Qualifiers::CONST,
            Some(Reference::Rvalue) => !is_lvalue,
        };
        // A base's function that `using` brings in counts as one of the class that it is found in.
        let class = found_in.or(object.ty.class())?;
        let distance = self.paths_to_base(object.ty.class()?, class).first()?.len() as u32;
        let rank = if distance == 0 { Rank::Exact } else { Rank::Conversion };
        let to = class.ty().with(qualifiers).reference(signature.reference.unwrap_or(Reference::Lvalue));
        (suits && qualifiers.includes(object.ty.qualifiers)).then(|| Conversion {
            ranks_reference: signature.reference.is_some(),
            ..Conversion::new(rank, distance, &to)
        })
    }

    fn list_conversion(
        &mut self,
        items: &[Operand],
        to: &Ty,
        allows_user: bool,
        span: Span,
    ) -> Result<Option<Conversion>> {
        let target = to.referred();
        if let [only @ Operand::Value(value)] = items
            && (target.is_scalar()
                || self.kinship(value, target)?.is_some() && self.list_element(target).is_none())
        {
            return self.conversion(only, to, allows_user);
        }
        if matches!(to.form, Form::Reference(_, Reference::Lvalue)) && !target.is_const() {
            return Ok(None);
        }
        let element = match &target.form {
            Form::Array(_, Length::Fixed(length)) if *length < items.len() as u64 => return Ok(None),
            Form::Array(element, _) => Some((**element).clone()),
            _ => self.list_element(target),
        };
        if let Some(element) = element {
            let mut worst = Conversion::exact(&element);
            for item in items {
                let Some(conversion) = self.conversion(item, &element.plain(), true)? else {
                    return Ok(None);
                };
                if conversion.compare(&worst) == Ordering::Greater {
                    worst = conversion;
                }
            }
            return Ok(Some(Conversion { to: to.clone(), makes_list: !target.is_array(), ..worst }));
        }
        if target.is_scalar() {
            return Ok(items.is_empty().then(|| Conversion::exact(to)));
        }
        let Some(class) = target.class().filter(|_| allows_user) else { return Ok(None) };
        let via = self.list_route(class, items, span)?;
        Ok(via.map(|route| Conversion { route, ..Conversion::exact(to) }))
    }
}
