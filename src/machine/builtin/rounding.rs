//! Results that are rounded in a chosen direction, such as `__fadd_rz`'s, and the 16-bit floats.
//!
//! Each starts from the nearest result, finds on which side the exact one lies, and moves by one step if need be.

use std::cmp::Ordering;

use half::{bf16, f16};

use super::Call;
use crate::ledger::scalar::{Scalar, float_bits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

#[derive(Clone, Copy)]
pub enum Narrow {
    Half,
    BFloat,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    MulAdd,
    /// From the argument's type to this one.
    Convert(Scalar),
    ToNarrow(Narrow),
}

/// The operation that a name such as `fadd_rz` stands for.
pub fn named(name: &str) -> Option<(Operation, Rounding)> {
    let (operation, suffix) = name.rsplit_once('_')?;
    let rounding = match suffix {
        "rn" => Rounding::Nearest,
        "rz" => Rounding::TowardZero,
        "ru" => Rounding::Up,
        "rd" => Rounding::Down,
        _ => return None,
    };
    let operation = match operation {
        "fadd" | "dadd" => Operation::Add,
        "fsub" | "dsub" => Operation::Subtract,
        "fmul" | "dmul" => Operation::Multiply,
        "fdiv" | "ddiv" => Operation::Divide,
        "fsqrt" | "dsqrt" => Operation::SquareRoot,
        "fmaf" | "fma" => Operation::MulAdd,
        "double2float" | "int2float" | "uint2float" | "ll2float" | "ull2float" => {
            Operation::Convert(Scalar::F32)
        }
        "ll2double" | "ull2double" => Operation::Convert(Scalar::F64),
        "half_bits" => Operation::ToNarrow(Narrow::Half),
        "bfloat16_bits" => Operation::ToNarrow(Narrow::BFloat),
        _ => return None,
    };
    Some((operation, rounding))
}

impl Operation {
    /// The bits of the result.
    pub fn apply(self, rounding: Rounding, call: &Call<'_>) -> u64 {
        let scalar = call.scalar(0);
        let [a, b, c] = [0, 1, 2].map(|index| scalar.to_f64(call.bits(index)));
        match self {
            Self::Add => mul_add([a, 1.0, b], scalar, rounding),
            Self::Subtract => mul_add([a, 1.0, -b], scalar, rounding),
            // Adding a zero of the product's own sign changes nothing.
            Self::Multiply => mul_add([a, b, 0.0_f64.copysign(a * b)], scalar, rounding),
            Self::MulAdd => mul_add([a, b, c], scalar, rounding),
            Self::Divide => rounding.adjust(scalar.encode(a / b), scalar, |nearest| {
                let is_exact = !a.is_finite() || !b.is_finite() || b == 0.0;
                if is_exact {
                    Ordering::Equal
                } else {
                    sign_of_sum([-nearest, b.abs()], [a * b.signum(), 0.0])
                }
            }),
            Self::SquareRoot => rounding.adjust(scalar.encode(a.sqrt()), scalar, |nearest| {
                if a.is_finite() { sign_of_sum([-nearest, nearest], [a, 0.0]) } else { Ordering::Equal }
            }),
            Self::Convert(to) => convert(call.bits(0), scalar, to, rounding),
            Self::ToNarrow(narrow) => narrow.bits(a, rounding),
        }
    }
}

fn mul_add([a, b, c]: [f64; 3], scalar: Scalar, rounding: Rounding) -> u64 {
    let nearest = |a: f64, c: f64| match scalar {
        Scalar::F32 => float_bits((a as f32).mul_add(b as f32, c as f32)),
        _ => a.mul_add(b, c).to_bits(),
    };
    // Terms that cancel give -0 when rounding down.
    let bits = if rounding == Rounding::Down { scalar.negate(nearest(-a, -c)) } else { nearest(a, c) };
    rounding.adjust(bits, scalar, |nearest| {
        let is_exact = [a, b, c].iter().any(|term| !term.is_finite());
        if is_exact { Ordering::Equal } else { sign_of_sum([a, b], [c, -nearest]) }
    })
}

fn convert(bits: u64, from: Scalar, to: Scalar, rounding: Rounding) -> u64 {
    if from.is_float() {
        let exact = from.to_f64(bits);
        return rounding.adjust(to.encode(exact), to, |nearest| side_of(exact, nearest));
    }
    let exact = if from.is_signed() { i128::from(bits as i64) } else { i128::from(bits) };
    let nearest = if to == Scalar::F32 { float_bits(exact as f32) } else { (exact as f64).to_bits() };
    rounding.adjust(nearest, to, |nearest| exact.cmp(&(nearest as i128)))
}

fn side_of(exact: f64, nearest: f64) -> Ordering {
    exact.partial_cmp(&nearest).unwrap_or(Ordering::Equal)
}

/// The exact sign of a product plus two numbers, of which one may be infinite.
fn sign_of_sum(product: [f64; 2], [first, second]: [f64; 2]) -> Ordering {
    /// Enough 16-bit places for any product of two doubles, counted from this far below 1.
    const PLACES: usize = 280;
    const LOWEST_BIT: i32 = 2200;
    let [a, b] = product;
    if [a, b, first, second].iter().any(|term| !term.is_finite()) {
        let infinite = if a.is_finite() && b.is_finite() { first + second } else { a * b };
        return side_of(infinite, 0.0);
    }
    let mut places = [0_i128; PLACES];
    for factors in [product, [first, 1.0], [second, 1.0]] {
        let [(x, x_exponent), (y, y_exponent)] = factors.map(libm::frexp);
        let [x, y] = [x, y].map(|fraction| libm::ldexp(fraction, 53) as i128);
        let bit = (x_exponent + y_exponent + LOWEST_BIT) as usize;
        places[bit / 16] += (x * y) << (bit % 16);
    }
    let mut carry = 0;
    let mut has_remainder = false;
    for place in places {
        has_remainder |= (place + carry) & 0xffff != 0;
        carry = (place + carry) >> 16;
    }
    carry.cmp(&0).then(has_remainder.cmp(&false))
}

impl Rounding {
    /// `side` is given the nearest result, and compares the exact one with it.
    fn adjust(self, nearest: u64, scalar: Scalar, side: impl FnOnce(f64) -> Ordering) -> u64 {
        let value = scalar.to_f64(nearest);
        if self == Self::Nearest || value.is_nan() {
            return nearest;
        }
        self.step(nearest, value.is_sign_negative(), side(value))
    }

    /// A float's bits count its size, whatever its sign and width.
    fn step(self, bits: u64, is_negative: bool, side: Ordering) -> u64 {
        let goes_outward = self == if is_negative { Self::Down } else { Self::Up };
        match if is_negative { side.reverse() } else { side } {
            _ if self == Self::Nearest => bits,
            Ordering::Greater if goes_outward => bits + 1,
            Ordering::Less if !goes_outward => bits - 1,
            _ => bits,
        }
    }
}

impl Narrow {
    pub fn value(self, bits: u64) -> f32 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f32(),
            Self::BFloat => bf16::from_bits(bits as u16).to_f32(),
        }
    }

    pub fn bits(self, exact: f64, rounding: Rounding) -> u64 {
        const CUDA_NAN: u64 = 0x7fff;
        if exact.is_nan() {
            return CUDA_NAN;
        }
        // A last bit that is set for whatever was cut off keeps the second rounding right.
        let cut =
            f32::from_bits(convert(exact.to_bits(), Scalar::F64, Scalar::F32, Rounding::TowardZero) as u32);
        let single = f32::from_bits(cut.to_bits() | u32::from(side_of(exact, cut.into()).is_ne()));
        let nearest = u64::from(match self {
            Self::Half => f16::from_f32(single).to_bits(),
            Self::BFloat => bf16::from_f32(single).to_bits(),
        });
        rounding.step(nearest, exact.is_sign_negative(), side_of(exact, self.value(nearest).into()))
    }
}
