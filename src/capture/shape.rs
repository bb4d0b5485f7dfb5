//! Measures a MessagePack body before it is decoded.
//!
//! One byte can stand for a whole struct of defaults, so a limit on bytes alone does not bound memory.

use super::Problem;

const MAX_VALUES: u64 = 8_000_000;
/// Arrays and maps.
const MAX_CONTAINERS: u64 = 1_000_000;
const MAX_DEPTH: usize = 64;

const MALFORMED: Problem = Problem::Damaged("its contents are malformed");

pub(super) fn check(mut body: &[u8]) -> Result<(), Problem> {
    // For each open container, how many values it still awaits.
    let mut awaited = vec![1_u64];
    let (mut values, mut containers) = (0, 0);
    while let Some(left) = awaited.last_mut() {
        if *left == 0 {
            awaited.pop();
            continue;
        }
        *left -= 1;
        if let Some(children) = skip_value(&mut body)? {
            awaited.push(children);
            (values, containers) = (values + children, containers + 1);
            if values > MAX_VALUES || containers > MAX_CONTAINERS || awaited.len() > MAX_DEPTH {
                return Err(Problem::TooIntricate);
            }
        }
    }
    if body.is_empty() { Ok(()) } else { Err(MALFORMED) }
}

/// Passes one value, or only the start of a container, whose number of children it then gives.
fn skip_value(body: &mut &[u8]) -> Result<Option<u64>, Problem> {
    let marker = number(body, 1)? as u8;
    let payload_bytes = match marker {
        0x80..=0x8f => return Ok(Some(2 * u64::from(marker & 0xf))),
        0x90..=0x9f => return Ok(Some(u64::from(marker & 0xf))),
        0xdc | 0xdd => return Ok(Some(number(body, 2 << (marker - 0xdc))?)),
        0xde | 0xdf => return Ok(Some(2 * number(body, 2 << (marker - 0xde))?)),
        // Small integers, nil and booleans.
        0x00..=0x7f | 0xe0..=0xff | 0xc0 | 0xc2 | 0xc3 => 0,
        // Strings, then binary.
        0xa0..=0xbf => u64::from(marker & 0x1f),
        0xd9..=0xdb => number(body, 1 << (marker - 0xd9))?,
        0xc4..=0xc6 => number(body, 1 << (marker - 0xc4))?,
        // Floats, then unsigned and signed integers.
        0xca | 0xcb => 4 << (marker - 0xca),
        0xcc..=0xd3 => 1 << (marker & 3),
        _ => return Err(MALFORMED),
    };
    body.split_off(..payload_bytes as usize).map(|_| None).ok_or(MALFORMED)
}

fn number(body: &mut &[u8], bytes: usize) -> Result<u64, Problem> {
    let digits = body.split_off(..bytes).ok_or(MALFORMED)?;
    Ok(digits.iter().fold(0, |value, &digit| value << 8 | u64::from(digit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_every_type_that_is_written() {
        let numbers = (
            1_u8,
            200_u8,
            60_000_u16,
            u32::MAX,
            u64::MAX,
            -1,
            -100,
            -30_000,
            i32::MIN,
            i64::MIN,
            0.5_f32,
            0.1,
        );
        let lengths = [0, 20, 200, 70_000].map(|length| {
            let map: std::collections::BTreeMap<_, _> = (0..length).map(|key| (key, None::<u8>)).collect();
            ("x".repeat(length), serde_bytes::ByteBuf::from(vec![0xc1; length]), vec![true; length], map)
        });
        let body = rmp_serde::to_vec(&(numbers, lengths)).unwrap();
        assert!(check(&body).is_ok());
        assert!(check(&body[..body.len() - 1]).is_err());
    }
}
