//! Sizes and counts, read as people type them and written as people read them.

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;
pub const TIB: u64 = 1 << 40;

/// For a number that may be anything. Where a `usize` has 32 bits, a larger one stays out of every range.
#[inline]
pub fn as_index(number: u64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("it is not a number; write it like 4096, 4k, 64 MiB, 1.5GB or 0x1000")]
    NotANumber,
    #[error("`{0}` is not a unit; use B, k, M, G, T, KiB to TiB, or kB to TB")]
    UnknownUnit(String),
    #[error("a comma may only separate groups of three digits; write fractions with a point")]
    AmbiguousComma,
    #[error("it cannot be negative")]
    Negative,
    #[error("it must be at least 1")]
    Zero,
    #[error("it is not a whole number")]
    Fraction,
    #[error("it does not fit in 64 bits")]
    Overflow,
}

/// Reads a size or count that must be at least 1. See [`parse_offset`] for the forms.
pub fn parse(text: &str) -> Result<u64, SizeError> {
    match parse_offset(text)? {
        0 => Err(SizeError::Zero),
        value => Ok(value),
    }
}

/// Reads a size, count or offset, zero included.
///
/// `k`, `M`, `G`, `T` and `KiB` to `TiB` are powers of 1,024; `kB` to `TB` are powers of 1,000. Case does
/// not matter. With a unit, a fraction is rounded to the nearest byte.
pub fn parse_offset(text: &str) -> Result<u64, SizeError> {
    let text = text.trim().to_lowercase().replace('_', "");
    if text.starts_with(['-', '−']) {
        return Err(SizeError::Negative);
    }
    let text = text.strip_prefix('+').unwrap_or(&text);
    if let Some(hex) = text.strip_prefix("0x") {
        return digits(hex, 16)?.try_into().map_err(|_| SizeError::Overflow);
    }
    let (number, unit) =
        text.split_at(text.find(|c| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let value = digits(&(ungrouped(whole)? + fraction), 10)?;
    let unit_bytes = u128::from(unit_bytes(unit.trim())?);
    let scale = 10_u128.checked_pow(fraction.len() as u32).ok_or(SizeError::Overflow)?;
    let scaled = value.checked_mul(unit_bytes).ok_or(SizeError::Overflow)?;
    if unit_bytes == 1 && scaled % scale != 0 {
        return Err(SizeError::Fraction);
    }
    (scaled.saturating_add(scale / 2) / scale).try_into().map_err(|_| SizeError::Overflow)
}

fn digits(text: &str, radix: u32) -> Result<u128, SizeError> {
    if text.is_empty() || !text.chars().all(|c| c.is_digit(radix)) {
        return Err(SizeError::NotANumber);
    }
    u128::from_str_radix(text, radix).map_err(|_| SizeError::Overflow)
}

fn ungrouped(whole: &str) -> Result<String, SizeError> {
    match whole.split_once(',') {
        Some((first, rest))
            if !(1..=3).contains(&first.len()) || rest.split(',').any(|group| group.len() != 3) =>
        {
            Err(SizeError::AmbiguousComma)
        }
        _ => Ok(whole.replace(',', "")),
    }
}

fn unit_bytes(unit: &str) -> Result<u64, SizeError> {
    Ok(match unit {
        "" | "b" | "byte" | "bytes" => 1,
        "k" | "ki" | "kib" => KIB,
        "m" | "mi" | "mib" => MIB,
        "g" | "gi" | "gib" => GIB,
        "t" | "ti" | "tib" => TIB,
        "kb" => 1_000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "tb" => 1_000_000_000_000,
        other => return Err(SizeError::UnknownUnit(other.to_owned())),
    })
}

/// `2016` as `2,016`.
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 row`, `2,400 rows`: for nouns whose plural adds an s.
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A size to about three digits in binary units: `400 B`, `2,016 B`, `4 KiB`, `1.50 GiB`.
pub fn bytes(value: u64) -> String {
    match [(TIB, "TiB"), (GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")]
        .into_iter()
        .find(|&(unit, _)| value >= unit)
    {
        Some((unit, name)) if value.is_multiple_of(unit) => format!("{} {name}", count(value / unit)),
        Some((unit, name)) if value >= 10_000 => {
            format!("{} {name}", three_digits(value as f64 / unit as f64))
        }
        _ => format!("{} B", count(value)),
    }
}

/// A size that [`parse`] reads back unchanged: `4 KiB`, `1,000,001 B`.
pub fn exact_bytes(value: u64) -> String {
    let short = bytes(value);
    if parse(&short) == Ok(value) { short } else { format!("{} B", count(value)) }
}

/// `6.13`, `49.0`, `256`, `3,040`.
pub fn three_digits(value: f64) -> String {
    match value.abs() {
        size if size < 9.995 => format!("{value:.2}"),
        size if size < 99.95 => format!("{value:.1}"),
        _ if value > 0.0 => count(value.round() as u64),
        _ => format!("{value:.0}"),
    }
}

/// `612 ns`, `6.13 µs`, `1.20 s`.
pub fn seconds(value: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
        .into_iter()
        .find(|&(scale, _)| value.abs() >= scale * 0.9995)
        .unwrap_or((1e-9, "ns"));
    format!("{} {unit}", three_digits(value / scale))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_text_is_refused_or_is_a_size_that_reads_back(
            text in "(0x|-)?[0-9,_]{0,22}(\\.[0-9]{0,22})?( |e9|[kMGTµ٣]|i?B){0,3}"
        ) {
            if let Ok(value) = parse(&text) {
                assert!(value > 0);
                assert_eq!(parse_offset(&text), Ok(value));
                assert_eq!(parse(&exact_bytes(value)), Ok(value));
            }
        }
    }

    #[test]
    fn reads_sizes_as_people_type_them() {
        for (text, expected) in [
            ("4096", 4096),
            ("4k", 4096),
            ("64 MiB", 64 * MIB),
            ("1.5GB", 1_500_000_000),
            ("0x1000", 4096),
            (" 1,048,576 bytes ", MIB),
            ("1_000", 1000),
            (".5m", 512 * KIB),
            ("1.1\u{a0}KiB", 1126),
            ("18446744073709551615", u64::MAX),
        ] {
            assert_eq!(parse(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        for (text, expected) in [
            ("0", SizeError::Zero),
            ("-4k", SizeError::Negative),
            ("", SizeError::NotANumber),
            ("1.2.3", SizeError::NotANumber),
            ("0xZ", SizeError::NotANumber),
            ("1.5", SizeError::Fraction),
            ("1,5 GB", SizeError::AmbiguousComma),
            ("4 parsecs", SizeError::UnknownUnit("parsecs".into())),
            ("18446744073709551616", SizeError::Overflow),
            ("99999999999T", SizeError::Overflow),
        ] {
            assert_eq!(parse(text), Err(expected), "{text}");
        }
    }

    #[test]
    fn writes_sizes_and_times() {
        assert_eq!(
            [400, 2016, 4096, GIB + GIB / 2 + 1].map(bytes),
            ["400 B", "2,016 B", "4 KiB", "1.50 GiB"]
        );
        assert_eq!([6.13e-6, 0.99999e-3, 1.2].map(seconds), ["6.13 µs", "1.00 ms", "1.20 s"]);
    }

    #[test]
    fn exact_sizes_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let value = (random.u64(..) >> random.u32(0..64) << random.u32(0..40)).max(1);
            assert_eq!(parse(&exact_bytes(value)), Ok(value));
        }
    }
}
