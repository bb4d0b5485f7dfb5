//! Measures a MessagePack body before it is decoded.
//!
//! One byte can stand for a whole struct of defaults, so a limit on bytes alone does not bound memory.

use rmp::{Marker, decode};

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
    let payload_bytes = match Marker::from_u8(*body.first().ok_or(MALFORMED)?) {
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            return decode::read_map_len(body).map(|pairs| Some(2 * u64::from(pairs))).or(Err(MALFORMED));
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            return decode::read_array_len(body).map(|items| Some(items.into())).or(Err(MALFORMED));
        }
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => decode::read_str_len(body).ok(),
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => decode::read_bin_len(body).ok(),
        Marker::Null => decode::read_nil(body).ok().map(|()| 0),
        Marker::True | Marker::False => decode::read_bool(body).ok().map(|_| 0),
        Marker::F32 => decode::read_f32(body).ok().map(|_| 0),
        Marker::F64 => decode::read_f64(body).ok().map(|_| 0),
        _ => decode::read_int::<i128, _>(body).ok().map(|_| 0),
    };
    body.split_off(..payload_bytes.ok_or(MALFORMED)? as usize).map(|_| None).ok_or(MALFORMED)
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
