//! Floating-point numbers in text, as `strtod` reads them.

use super::figures::tag_within;
use super::strings::text_with_figures;
use super::{BuiltIn, Call};
use crate::ledger::Value;
use crate::ledger::event::Purpose;
use crate::ledger::scalar::Scalar;
use crate::machine::{Machine, Result};

const ERANGE: u64 = 34;
/// Enough for nearly any number, so that one in a long text does not cost the whole text.
const USUAL_BYTES: usize = 64;

pub fn named(name: &str) -> Option<BuiltIn> {
    Some(BuiltIn::Host(match name {
        "__parse_double" => |machine, call| parse_into(machine, call, Scalar::F64),
        "__parse_float" => |machine, call| parse_into(machine, call, Scalar::F32),
        _ => return None,
    }))
}

/// C's `isspace`, which unlike Rust's counts the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[derive(Default)]
pub struct Real {
    /// Rounded to the type that was asked for.
    pub value: f64,
    /// How much of the text it took: 0 if there is no number.
    pub length: usize,
    is_out_of_range: bool,
}

/// The longest number that starts the text.
pub fn real(text: &[u8], scalar: Scalar) -> Real {
    let spaces = text.iter().take_while(|&&byte| is_space(byte)).count();
    let start = spaces + usize::from(matches!(text.get(spaces), Some(b'+' | b'-')));
    let rest = &text[start..];
    let Some(size) = word(rest).or_else(|| hexadecimal(rest, scalar)).or_else(|| decimal(rest, scalar))
    else {
        return Real::default();
    };
    let value = if text[spaces] == b'-' { -size.value } else { size.value };
    Real { value, length: start + size.length, ..size }
}

fn word(text: &[u8]) -> Option<Real> {
    let words = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let starts =
        |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    let (word, value) = words.into_iter().find(|(word, _)| starts(word))?;
    Some(Real { value, length: word.len(), is_out_of_range: false })
}

/// Digits with at most one point among them.
fn mantissa(text: &[u8], is_digit: fn(&u8) -> bool) -> Option<&[u8]> {
    let digits_from = |start: usize| text[start..].iter().take_while(|byte| is_digit(byte)).count();
    let whole = digits_from(0);
    let length = if text.get(whole) == Some(&b'.') { whole + 1 + digits_from(whole + 1) } else { whole };
    Some(&text[..length]).filter(|mantissa| mantissa.iter().any(is_digit))
}

/// The letter, a sign and digits. Empty if the digits are missing.
fn exponent(text: &[u8], letter: u8) -> &[u8] {
    if text.first().map(u8::to_ascii_lowercase) != Some(letter) {
        return &[];
    }
    let start = 1 + usize::from(matches!(text.get(1), Some(b'+' | b'-')));
    let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if digits == 0 { &[] } else { &text[..start + digits] }
}

fn decimal(text: &[u8], scalar: Scalar) -> Option<Real> {
    let mantissa = mantissa(text, u8::is_ascii_digit)?;
    let length = mantissa.len() + exponent(&text[mantissa.len()..], b'e').len();
    let number = std::str::from_utf8(&text[..length]).ok()?;
    let is_single = scalar == Scalar::F32;
    let value = if is_single { number.parse::<f32>().ok()?.into() } else { number.parse::<f64>().ok()? };
    let least = if is_single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let is_zero = mantissa.iter().all(|byte| b"0.".contains(byte));
    Some(Real { value, length, is_out_of_range: value.is_infinite() || (value < least && !is_zero) })
}

fn hexadecimal(text: &[u8], scalar: Scalar) -> Option<Real> {
    let text = text.strip_prefix(b"0x").or_else(|| text.strip_prefix(b"0X"))?;
    let mantissa = mantissa(text, u8::is_ascii_hexdigit)?;
    let exponent = exponent(&text[mantissa.len()..], b'p');
    let written: f64 = String::from_utf8_lossy(exponent.get(1..).unwrap_or(b"0")).parse().ok()?;
    let fraction_digits = mantissa.iter().skip_while(|&&byte| byte != b'.').skip(1).count();
    let mut power = written - 4.0 * fraction_digits as f64;
    let mut bits = 0_u64;
    for digit in mantissa.iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
        if bits >> 60 == 0 {
            bits = bits << 4 | u64::from(digit);
        } else {
            // A digit that has no room can still decide the rounding.
            bits |= u64::from(digit != 0);
            power += 4.0;
        }
    }
    let value = match scalar {
        Scalar::F32 => libm::ldexpf(bits as f32, power as i32).into(),
        _ => libm::ldexp(bits as f64, power as i32),
    };
    let is_out_of_range = value.is_infinite() || (value == 0.0 && bits != 0);
    Some(Real { value, length: 2 + mantissa.len() + exponent.len(), is_out_of_range })
}

/// The arguments are the text, where to store its end, and where to store an error.
fn parse_into(machine: &mut Machine, call: &Call<'_>, scalar: Scalar) -> Result<Value> {
    let mut text = text_with_figures(machine, call.value(0), USUAL_BYTES, Purpose::Branch)?;
    let is_cut = |text: &[u8]| {
        !text.iter().skip_while(|&&byte| is_space(byte)).any(|&byte| is_space(byte) || byte == b',')
    };
    if text.bytes.len() == USUAL_BYTES && is_cut(&text.bytes) {
        text = text_with_figures(machine, call.value(0), usize::MAX, Purpose::Branch)?;
    }
    let real = real(&text.bytes, scalar);
    if call.bits(1) != 0 {
        machine.store(call.value(1), Scalar::U64, call.value(0).plus(real.length as u64))?;
    }
    if real.is_out_of_range {
        machine.store(call.value(2), Scalar::I32, Value::plain(ERANGE))?;
    }
    Ok(Value { bits: scalar.encode(real.value), tag: tag_within(&text.figures, 0..real.length) })
}
