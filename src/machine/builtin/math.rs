//! Mathematics, in the precision of the first argument.

use super::rounding::{self, Narrow, Operation, Rounding};
use super::{BuiltIn, Call};
use crate::ledger::scalar::{Compare, Scalar, float, float_bits};
use crate::ledger::{Sort, Value};

#[derive(Clone, Copy)]
pub enum Function {
    Unary(fn(f64) -> f64, fn(f32) -> f32),
    Binary(fn(f64, f64) -> f64, fn(f32, f32) -> f32),
    MulAdd,
    /// `min` or `max` of any one type, which hands on the chosen operand.
    Pick(Compare),
    Abs,
    Rounded(Operation, Rounding),
    /// The upper half of a product of 64-bit integers.
    HighProduct,
    Bits(fn(u64, Scalar) -> u64),
}

macro_rules! both {
    ($variant:ident $method:ident) => {
        Function::$variant(f64::$method, f32::$method)
    };
}

pub fn named(name: &str) -> Option<BuiltIn> {
    // `sinf`, `__sinf` and `sin` are one function, which the argument's type tells apart.
    let bare = name.trim_start_matches("__");
    function(bare).or_else(|| function(bare.strip_suffix('f')?)).map(BuiltIn::Math)
}

fn function(name: &str) -> Option<Function> {
    use Function::{Binary, Bits, Unary};
    Some(match name {
        "sqrt" => both!(Unary sqrt),
        "cbrt" => both!(Unary cbrt),
        "sin" => both!(Unary sin),
        "cos" => both!(Unary cos),
        "tan" => both!(Unary tan),
        "asin" => both!(Unary asin),
        "acos" => both!(Unary acos),
        "atan" => both!(Unary atan),
        "sinh" => both!(Unary sinh),
        "cosh" => both!(Unary cosh),
        "tanh" => both!(Unary tanh),
        "exp" => both!(Unary exp),
        "exp2" => both!(Unary exp2),
        "expm1" => both!(Unary exp_m1),
        "log" => both!(Unary ln),
        "log2" => both!(Unary log2),
        "log10" => both!(Unary log10),
        "log1p" => both!(Unary ln_1p),
        "floor" => both!(Unary floor),
        "ceil" => both!(Unary ceil),
        "trunc" => both!(Unary trunc),
        "round" => both!(Unary round),
        "rint" | "nearbyint" => both!(Unary round_ties_even),
        "asinh" => Unary(libm::asinh, libm::asinhf),
        "acosh" => Unary(libm::acosh, libm::acoshf),
        "atanh" => Unary(libm::atanh, libm::atanhf),
        "exp10" => Unary(libm::exp10, libm::exp10f),
        "erf" => Unary(libm::erf, libm::erff),
        "erfc" => Unary(libm::erfc, libm::erfcf),
        "tgamma" => Unary(libm::tgamma, libm::tgammaf),
        "lgamma" => Unary(libm::lgamma, libm::lgammaf),
        "rsqrt" => Unary(|x| x.sqrt().recip(), |x| f64::from(x).sqrt().recip() as f32),
        "pow" => both!(Binary powf),
        "atan2" => both!(Binary atan2),
        "hypot" => both!(Binary hypot),
        "fmin" => both!(Binary min),
        "fmax" => both!(Binary max),
        "copysign" => both!(Binary copysign),
        "fmod" => Binary(libm::fmod, libm::fmodf),
        "remainder" => Binary(libm::remainder, libm::remainderf),
        "nextafter" => Binary(libm::nextafter, libm::nextafterf),
        "fdim" => Binary(libm::fdim, libm::fdimf),
        "sinpi" => Unary(sin_pi, |x| sin_pi(x.into()) as f32),
        "cospi" => Unary(cos_pi, |x| cos_pi(x.into()) as f32),
        "mul64hi" | "umul64hi" => Function::HighProduct,
        "half_value" => Bits(|bits, _| float_bits(Narrow::Half.value(bits))),
        "bfloat16_value" => Bits(|bits, _| float_bits(Narrow::BFloat.value(bits))),
        "fdivide" => Binary(|a, b| a / b, |a, b| a / b),
        "fma" => Function::MulAdd,
        "min" => Function::Pick(Compare::Lt),
        "max" => Function::Pick(Compare::Gt),
        "abs" | "labs" | "llabs" | "fabs" => Function::Abs,
        "popc" | "popcll" | "builtin_popcount" | "builtin_popcountll" => {
            Bits(|bits, _| bits.count_ones().into())
        }
        "clz" | "clzll" | "builtin_clz" | "builtin_clzll" => {
            Bits(|bits, scalar| u64::from(bits.leading_zeros()) + 8 * scalar.bytes() - 64)
        }
        "builtin_ctz" | "builtin_ctzll" => Bits(|bits, _| bits.trailing_zeros().into()),
        "ffs" | "ffsll" => Bits(|bits, _| if bits == 0 { 0 } else { u64::from(bits.trailing_zeros()) + 1 }),
        "brev" | "brevll" => Bits(|bits, scalar| bits.reverse_bits() >> (64 - 8 * scalar.bytes())),
        "float_as_int" => Bits(|bits, _| Scalar::I32.wrap(bits)),
        "float_as_uint" | "int_as_float" | "uint_as_float" => Bits(|bits, _| Scalar::U32.wrap(bits)),
        "double_as_longlong" | "longlong_as_double" => Bits(|bits, _| bits),
        _ => return rounding::named(name).map(|(operation, mode)| Function::Rounded(operation, mode)),
    })
}

/// Exact at the multiples of a half, since the angle is reduced before it meets π.
fn sin_pi(turns: f64) -> f64 {
    let whole = turns.round_ties_even();
    let sine = ((turns - whole) * std::f64::consts::PI).sin();
    if whole % 2.0 == 0.0 || sine == 0.0 { sine } else { -sine }
}

fn cos_pi(turns: f64) -> f64 {
    sin_pi(0.5 - (turns % 2.0).abs())
}

impl Function {
    pub fn apply(self, call: &Call<'_>) -> Value {
        let scalar = call.scalar(0);
        let [a, b, c] = [0, 1, 2].map(|index| call.bits(index));
        let is_single = scalar == Scalar::F32;
        let double = f64::from_bits;
        call.derived(match self {
            Self::Unary(_, single) if is_single => float_bits(single(float(a))),
            Self::Unary(function, _) => function(double(a)).to_bits(),
            Self::Binary(_, single) if is_single => float_bits(single(float(a), float(b))),
            Self::Binary(function, _) => function(double(a), double(b)).to_bits(),
            Self::MulAdd if is_single => float_bits(float(a).mul_add(float(b), float(c))),
            Self::MulAdd => double(a).mul_add(double(b), double(c)).to_bits(),
            Self::Pick(order) => {
                let chosen =
                    call.value(usize::from(scalar.compare(order, b, a) || scalar.compare(Compare::Ne, a, a)));
                let merged = call.derived(chosen.bits);
                return Value {
                    tag: if merged.tag.is_defined() { chosen.tag } else { merged.tag },
                    ..chosen
                };
            }
            Self::Rounded(operation, rounding) => operation.apply(rounding, call),
            Self::HighProduct if scalar.is_signed() => {
                ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64
            }
            Self::HighProduct => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Self::Abs if scalar.is_float() => scalar.encode(scalar.to_f64(a).abs()),
            Self::Abs => scalar.wrap((a as i64).unsigned_abs()),
            // Whoever counts a memset's bits knows that it sets bytes.
            Self::Bits(function) if call.value(0).tag.sort() == Sort::Repeated => {
                return Value::plain(function(a, scalar));
            }
            Self::Bits(function) => function(a, scalar),
        })
    }
}
