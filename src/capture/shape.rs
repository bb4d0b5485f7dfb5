//! Measures a MessagePack body before it is decoded.
//!
//! One byte can stand for a whole struct of defaults, so a limit on bytes alone does not bound memory.

use super::Problem;
use crate::unpack::{MAX_DEPTH, take_head};

const MAX_VALUES: u64 = 8_000_000;
/// Arrays and maps.
const MAX_CONTAINERS: u64 = 1_000_000;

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
        if let Some(children) = take_head(&mut body).ok_or(MALFORMED)?.children() {
            awaited.push(children);
            (values, containers) = (values + children, containers + 1);
            if values > MAX_VALUES || containers > MAX_CONTAINERS || awaited.len() > MAX_DEPTH {
                return Err(Problem::TooIntricate);
            }
        }
    }
    if body.is_empty() { Ok(()) } else { Err(MALFORMED) }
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
