//! Measures a MessagePack body before it is decoded.
//!
//! One byte can stand for a whole struct of defaults, so a limit on bytes alone does not bound memory.

use std::fmt;

use rmp_serde::decode::Error;
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::Problem;
use crate::msgpack::MAX_DEPTH;

const MAX_VALUES: u64 = 8_000_000;
/// Arrays and maps.
const MAX_CONTAINERS: u64 = 1_000_000;

pub(super) fn check(mut body: &[u8]) -> Result<(), Problem> {
    let mut count = Count::default();
    let mut reader = rmp_serde::Deserializer::new(&mut body);
    reader.set_max_depth(MAX_DEPTH);
    match count.deserialize(&mut reader) {
        Ok(()) if body.is_empty() => Ok(()),
        Err(Error::DepthLimitExceeded) => Err(Problem::TooIntricate),
        _ if count.is_over_a_limit() => Err(Problem::TooIntricate),
        _ => Err(Problem::Damaged("its contents are malformed")),
    }
}

/// Visits every value, and keeps none.
#[derive(Default)]
struct Count {
    values: u64,
    containers: u64,
}

impl Count {
    fn is_over_a_limit(&self) -> bool {
        self.values > MAX_VALUES || self.containers > MAX_CONTAINERS
    }

    fn add_container<E: de::Error>(&mut self, values: u64) -> Result<(), E> {
        self.containers += 1;
        self.values += values;
        if self.is_over_a_limit() { Err(E::custom("too many values")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Count {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for &mut Count {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value but an extension")
    }

    pass_over!(visit_unit(), visit_bool(bool), visit_str(&str), visit_bytes(&[u8]));
    pass_over!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<(), A::Error> {
        self.add_container::<A::Error>(array.size_hint().unwrap_or(0) as u64)?;
        while array.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.add_container::<A::Error>(2 * map.size_hint().unwrap_or(0) as u64)?;
        while map.next_key_seed(&mut *self)?.is_some() {
            map.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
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

    #[test]
    fn tells_too_much_from_malformed() {
        let deep = [vec![0x91; MAX_DEPTH], vec![0]].concat();
        let long_array = [0xdd, 0xff, 0xff, 0xff, 0xff];
        let long_map = [0xdf, 0x00, 0x40, 0x00, 0x00];
        for body in [&deep[..], &long_array, &long_map] {
            assert!(matches!(check(body), Err(Problem::TooIntricate)), "{body:x?}");
        }
        let extension = [0xd4, 1, 1];
        let long_text = [0xdb, 0xff, 0xff, 0xff, 0xff, b'x'];
        let two_values = [1, 2];
        for body in [&extension[..], &long_text, &two_values, &[]] {
            assert!(matches!(check(body), Err(Problem::Damaged(_))), "{body:x?}");
        }
    }
}
