//! A constant in braces must fit its type.
//!
//! That is all that g++ refuses: a variable that may not fit is only a warning, as any narrowing is in device code.

use crate::language::check::prelude::*;
use crate::ledger::scalar::Scalar;

fn whole_number(scalar: Scalar, bits: u64) -> i128 {
    if scalar.is_signed() { (bits as i64).into() } else { bits.into() }
}

fn fits(from: Scalar, bits: u64, to: Scalar) -> bool {
    let converted = from.convert(to, bits, false);
    match (from.is_float(), to.is_float()) {
        (true, true) => to.to_f64(converted).is_finite() == from.to_f64(bits).is_finite(),
        (true, false) => false,
        (false, true) => to.to_f64(converted) as i128 == whole_number(from, bits),
        (false, false) => whole_number(to, converted) == whole_number(from, bits),
    }
}

impl Checker {
    pub fn refuse_narrowing(&mut self, item: &Operand, to: &Ty) -> Result<()> {
        let is_for_gxx =
            self.body.function.side == Side::Host && !self.is_unevaluated && !self.is_in_library();
        let Some(value) = item.value().filter(|_| is_for_gxx) else { return Ok(()) };
        let (Some(from), Some(target)) = (self.number_of(&value.ty), to.referred().arithmetic()) else {
            return Ok(());
        };
        let [from, target] = [from, target].map(Number::scalar);
        if from == target {
            return Ok(());
        }
        match self.read(value.clone())?.expr.bits() {
            Some(bits) if !fits(from, bits, target) => {
                let [own, wanted] = [&value.ty, to.referred()].map(|ty| self.quoted(&ty.plain()));
                let number = from.show(bits);
                problem(
                    value.span(),
                    format!("In braces, the {own} {number} cannot be narrowed to {wanted} without a cast."),
                )
            }
            _ => Ok(()),
        }
    }
}
