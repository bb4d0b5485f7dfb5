//! `printf`'s formats, as glibc prints them.

use super::figures::{Figure, Text};
use super::printed::check_room;
use super::strings::text_with_figures;
use crate::ledger::event::Purpose;
use crate::ledger::scalar::Scalar;
use crate::ledger::{Sort, Value};
use crate::machine::{Machine, Result};

/// After this many, the digits of any double are zeros.
const EXACT_DIGITS: usize = 1100;

#[derive(Default)]
struct Directive {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// The operand's size in bytes; 0 is an `int`.
    bytes: u64,
    conversion: u8,
}

/// The arguments that are left. Integers and floating values travel apart, as they do in registers.
pub struct Arguments<'a> {
    values: &'a [(Value, Scalar)],
    taken: [usize; 2],
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [(Value, Scalar)]) -> Self {
        Self { values, taken: [0; 2] }
    }

    fn next(&mut self, float: bool) -> Option<Value> {
        let taken = &mut self.taken[usize::from(float)];
        *taken += 1;
        self.values
            .iter()
            .filter(|(_, scalar)| scalar.is_float() == float)
            .nth(*taken - 1)
            .map(|&(value, _)| value)
    }
}

impl Directive {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn parse(text: &mut &[u8], arguments: &mut Arguments<'_>) -> Self {
        let mut take = |wanted: &[u8]| {
            let (taken, rest) = text.split_at(text.iter().take_while(|byte| wanted.contains(byte)).count());
            *text = rest;
            taken.to_vec()
        };
        let mut number = |digits: Vec<u8>| match &digits[..] {
            b"*" => i64::from(arguments.next(false).unwrap_or_default().bits as i32),
            b"" => 0,
            _ => String::from_utf8_lossy(&digits).parse().unwrap_or(i32::MAX).into(),
        };
        let mut flags = take(b"-+ #0'");
        let width = number(take(b"0123456789*"));
        flags.extend((width < 0).then_some(b'-'));
        let precision = if take(b".").is_empty() { -1 } else { number(take(b"0123456789*")) };
        let bytes = match &take(b"hlLqjzt")[..] {
            b"" => 4,
            b"hh" => 1,
            b"h" => 2,
            _ => 8,
        };
        let conversion = text.split_off_first().copied().unwrap_or(b'%');
        let precision = usize::try_from(precision).ok();
        Self { flags, width: width.unsigned_abs() as usize, precision, bytes, conversion }
    }

    fn sign(&self, negative: bool) -> &'static str {
        match () {
            () if negative => "-",
            () if self.has(b'+') => "+",
            () if self.has(b' ') => " ",
            () => "",
        }
    }

    fn pad(&self, prefix: &str, body: &[u8], may_fill_zeros: bool, out: &mut Vec<u8>) {
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match () {
            () if self.has(b'-') => (0, 0, room),
            () if self.has(b'0') && may_fill_zeros => (0, room, 0),
            () => (room, 0, 0),
        };
        out.extend(
            [&b" ".repeat(before), prefix.as_bytes(), &b"0".repeat(zeros), body, &b" ".repeat(after)]
                .concat(),
        );
    }

    fn text(&self, text: Text, out: &mut Text, is_kept: bool) {
        if !is_kept {
            return self.pad("", &text.spelled_out(), false, &mut out.bytes);
        }
        let before = out.bytes.len();
        self.pad("", &text.bytes, false, &mut out.bytes);
        let start = if self.has(b'-') { before } else { out.bytes.len() - text.bytes.len() };
        out.figures.extend(text.figures.iter().map(|&(at, figure)| (start + at, figure)));
    }

    fn integer(&self, bits: u64, out: &mut Vec<u8>) {
        let unused = 64 - 8 * self.bytes;
        let signed = (bits << unused) as i64 >> unused;
        let unsigned = bits << unused >> unused;
        let marked = |prefix| if self.has(b'#') && unsigned != 0 { prefix } else { "" };
        let (prefix, digits) = match self.conversion {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", marked("0"))),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = match self.precision {
            Some(0) if unsigned == 0 && !(self.conversion == b'o' && self.has(b'#')) => String::new(),
            precision => zeros(precision.unwrap_or(0).saturating_sub(digits.len())) + &digits,
        };
        self.pad(prefix, digits.as_bytes(), self.precision.is_none(), out);
    }

    fn float(&self, value: f64, out: &mut Vec<u8>) {
        let size = value.abs();
        let precision = self.precision.unwrap_or(6);
        let mut body = match self.conversion.to_ascii_lowercase() {
            _ if value.is_nan() => "nan".to_owned(),
            _ if value.is_infinite() => "inf".to_owned(),
            b'f' => fixed(size, precision),
            b'a' => hexadecimal(size, self.precision),
            b'e' => joined(scientific(size, precision)),
            _ => general(size, precision.max(1), self.has(b'#')),
        };
        if self.has(b'#') && value.is_finite() && !body.contains('.') {
            body.insert(body.find(['e', 'p']).unwrap_or(body.len()), '.');
        }
        let is_hexadecimal = self.conversion.eq_ignore_ascii_case(&b'a') && value.is_finite();
        let mut prefix =
            [self.sign(value.is_sign_negative()), if is_hexadecimal { "0x" } else { "" }].concat();
        if self.conversion.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(&prefix, body.as_bytes(), value.is_finite(), out);
    }
}

/// Without a precision, as many digits as it takes to be exact.
fn hexadecimal(size: f64, precision: Option<usize>) -> String {
    const DIGITS: usize = 13;
    let biased = (size.to_bits() >> 52) as i32;
    let fraction = size.to_bits() % (1 << 52);
    let exponent = if size == 0.0 { 0 } else { biased.max(1) - 1023 };
    let digits = precision.unwrap_or(DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4));
    let whole = fraction + (u64::from(biased > 0) << 52);
    let kept = digits.min(DIGITS);
    let rounded = (whole as f64 / 16f64.powi((DIGITS - kept) as i32)).round_ties_even() as u64;
    let text = format!("{rounded:00$x}{1}", kept + 1, zeros(digits - kept));
    format!("{}{}{}p{exponent:+}", &text[..1], if digits > 0 { "." } else { "" }, &text[1..])
}

fn zeros(count: usize) -> String {
    "0".repeat(count)
}

fn fixed(size: f64, precision: usize) -> String {
    format!("{size:.0$}", precision.min(EXACT_DIGITS)) + &zeros(precision.saturating_sub(EXACT_DIGITS))
}

fn scientific(size: f64, precision: usize) -> (String, i32) {
    let text = format!("{size:.0$e}", precision.min(EXACT_DIGITS));
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned() + &zeros(precision.saturating_sub(EXACT_DIGITS)), exponent.parse().unwrap_or(0))
}

fn joined((digits, exponent): (String, i32)) -> String {
    format!("{digits}e{exponent:+03}")
}

fn general(size: f64, digits: usize, keeps_zeros: bool) -> String {
    let trimmed = |text: String| {
        if keeps_zeros || !text.contains('.') {
            text
        } else {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
    };
    match scientific(size, digits - 1) {
        (_, exponent) if (-4..digits as i32).contains(&exponent) => {
            trimmed(fixed(size, (digits as i32 - 1 - exponent) as usize))
        }
        (mantissa, exponent) => joined((trimmed(mantissa), exponent)),
    }
}

/// Text that `is_kept` in memory has a digit for each figure that the model lacks. Other text has the words.
pub fn format(
    machine: &mut Machine,
    format: Value,
    mut arguments: Arguments<'_>,
    is_kept: bool,
) -> Result<Text> {
    let format = text_with_figures(machine, format, usize::MAX, Purpose::Print)?.spelled_out();
    let mut rest = &format[..];
    let mut out = Text::default();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'%' {
            out.bytes.push(byte);
            continue;
        }
        let directive = Directive::parse(&mut rest, &mut arguments);
        match directive.conversion {
            b'%' => out.bytes.push(b'%'),
            b'n' => return machine.problem("Not supported: the format `%n`."),
            b'm' => return machine.problem("Not supported: the format `%m`."),
            b'$' => return machine.problem("Not supported: numbered arguments in a format, as in `%1$d`."),
            b'c' | b's' if directive.bytes == 8 => {
                return machine.problem("Not supported: printing wide characters.");
            }
            known if b"diuoxXcspaAfFeEgG".contains(&known) => {
                let digits = directive.precision.filter(|_| known != b's').unwrap_or(0);
                check_room(machine, directive.width.max(digits))?;
                let value = arguments.next(b"aAfFeEgG".contains(&known));
                convert(machine, &directive, value, &mut out, is_kept)?;
            }
            other => out.bytes.extend([b'%', other]),
        }
        check_room(machine, out.bytes.len())?;
    }
    Ok(out)
}

fn convert(
    machine: &mut Machine,
    directive: &Directive,
    value: Option<Value>,
    text: &mut Text,
    is_kept: bool,
) -> Result<()> {
    let value = value.unwrap_or_else(|| {
        machine.note(
            "A `printf` format has no argument of its type: 0 stands for whatever a real run would print.",
        );
        Value::ZERO
    });
    let shows_bytes = matches!(directive.conversion, b'x' | b'X') && value.tag.sort() == Sort::Repeated;
    if !shows_bytes && directive.conversion != b's' {
        machine.rely_on(value, Purpose::Print)?;
    }
    let character = Figure::behind(value).filter(|_| directive.conversion == b'c');
    if let Some(figure) = character.or(Figure::of(value)) {
        if figure == Figure::NotMeasured {
            machine.note("Timers are not measured here, so figures that depend on them are not printed.");
        }
        directive.text(Text { bytes: vec![figure as u8], figures: vec![(0, figure)] }, text, is_kept);
        return Ok(());
    }
    let out = &mut text.bytes;
    match directive.conversion {
        b'c' => directive.pad("", &[value.bits as u8], false, out),
        b's' | b'p' if value.bits == 0 && (value.tag.is_defined() || directive.conversion == b'p') => {
            directive.pad("", if directive.conversion == b's' { b"(null)" } else { b"(nil)" }, false, out);
        }
        b's' => {
            let most = directive.precision.unwrap_or(usize::MAX);
            directive.text(text_with_figures(machine, value, most, Purpose::Print)?, text, is_kept);
        }
        b'p' => directive.pad("", format!("{:#x}", value.bits).as_bytes(), false, out),
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => directive.integer(value.bits, out),
        _ => directive.float(f64::from_bits(value.bits), out),
    }
    Ok(())
}
