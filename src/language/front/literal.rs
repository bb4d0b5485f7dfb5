//! The values of number, character and string tokens.

use super::{Number, Result, Token, problem, unsupported};
use crate::ledger::scalar::{Scalar, float_bits};

pub fn number(token: &Token) -> Result<(Number, u64)> {
    let text = token.text.to_ascii_lowercase().replace('\'', "");
    let parsed = match text.strip_prefix("0x") {
        Some(digits) if digits.contains('p') => hex_float(digits),
        Some(digits) => integer(digits, 16),
        None if text.starts_with("0b") => integer(&text[2..], 2),
        None if text.contains(['.', 'e']) => match text.strip_suffix('f') {
            Some(digits) => digits.parse().ok().map(|value| (Number::Float, float_bits(value))),
            None if text.ends_with('l') => return unsupported(token.span, "`long double`"),
            None => text.parse().ok().map(|value: f64| (Number::Double, value.to_bits())),
        },
        None => integer(&text, if text.starts_with('0') { 8 } else { 10 }),
    };
    let suffix = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    match parsed {
        Some(number) => Ok(number),
        None if suffix.starts_with('_') || ["ns", "us", "ms", "s", "min", "h", "i"].contains(&suffix) => {
            unsupported(token.span, &format!("user-defined literals (`{}`)", token.text))
        }
        None => problem(token.span, format!("`{}` is not a number that C knows.", token.text)),
    }
}

fn integer(text: &str, radix: u32) -> Option<(Number, u64)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let value = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = suffix.contains('u');
    let least = [Number::Int, Number::Long, Number::LongLong].get(suffix.matches('l').count())?;
    let suits = |number: &Number| {
        let scalar = number.scalar();
        let is_allowed = if scalar.is_signed() { !is_unsigned } else { is_unsigned || radix != 10 };
        let most = u64::MAX >> (64 - 8 * scalar.bytes() + u64::from(scalar.is_signed()));
        number >= least && is_allowed && value <= most
    };
    let integers = [Number::Int, Number::Unsigned, Number::Long, Number::UnsignedLong, Number::LongLong];
    Some((integers.into_iter().find(suits).unwrap_or(Number::UnsignedLongLong), value))
}

fn hex_float(text: &str) -> Option<(Number, u64)> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let number = if exponent.ends_with('f') { Number::Float } else { Number::Double };
    let exponent = i32::from(exponent.trim_end_matches(['f', 'l']).parse::<i16>().ok()?);
    let value = libm::scalbn(mantissa as f64, exponent - 4 * fraction.len() as i32);
    Some((number, number.scalar().encode(value)))
}

pub fn character(token: &Token) -> Result<(Number, u64)> {
    match bytes(token)?[..] {
        [] => problem(token.span, "A character constant cannot be empty."),
        [byte] => Ok((Number::Char, Scalar::I8.wrap(byte.into()))),
        ref several => Ok((
            Number::Int,
            Scalar::I32.wrap(several.iter().fold(0, |all, &byte| all << 8 | u64::from(byte))),
        )),
    }
}

/// What stands between a token's quotes, with its escapes resolved.
pub fn bytes(token: &Token) -> Result<Vec<u8>> {
    let (prefix, quoted) = token.text.split_at(token.text.find(['"', '\'']).unwrap_or(0));
    let inner = &quoted[1..quoted.len() - 1];
    match prefix.trim_start_matches("u8") {
        "" => Ok(unescaped(inner.as_bytes())),
        "R" => {
            let fence = inner.find('(').map_or(0, |open| open + 1);
            Ok(inner.get(fence..inner.len() - fence).unwrap_or_default().into())
        }
        _ => unsupported(token.span, "wide strings and characters"),
    }
}

fn unescaped(mut rest: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let [first, tail @ ..] = rest {
        rest = tail;
        let (b'\\', [escape, tail @ ..]) = (first, rest) else {
            out.push(*first);
            continue;
        };
        if escape.is_ascii_digit() && *escape < b'8' {
            out.push(digits(&mut rest, 8, 3) as u8);
            continue;
        }
        rest = tail;
        match escape {
            b'x' => out.push(digits(&mut rest, 16, 8) as u8),
            b'u' | b'U' => {
                let code = digits(&mut rest, 16, if *escape == b'u' { 4 } else { 8 });
                out.extend(char::from_u32(code).unwrap_or('?').to_string().bytes());
            }
            _ => out.push(
                b"ntrabfve"
                    .iter()
                    .position(|c| c == escape)
                    .map_or(*escape, |at| b"\n\t\r\x07\x08\x0c\x0b\x1b"[at]),
            ),
        }
    }
    out
}

fn digits(rest: &mut &[u8], radix: u32, most: usize) -> u32 {
    let values: Vec<u32> =
        rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix)).collect();
    *rest = &rest[values.len()..];
    values.iter().fold(0, |all, digit| all * radix + digit)
}
