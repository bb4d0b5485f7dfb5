//! Reads the MessagePack that `rmp_serde` writes: a worker's frames, its jobs and captures.
//!
//! `rmp_serde`'s own reader compiles the whole format into each type that it reads, which for some 500 types is
//! megabytes for a page to download. Here `rmp` parses in one place, and a type gets only the kinds that it asks for.

use rmp::{Marker, decode};
use serde::de::value::Error;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, Expected, MapAccess, SeqAccess,
    Unexpected, VariantAccess, Visitor,
};

/// Far more than any message needs, and far less than a stack holds.
pub const MAX_DEPTH: usize = 64;

/// Takes bounded stack, and no more time than the bytes are long.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    T::deserialize(&mut Reader { rest: bytes, depth: 0 })
}

/// A whole value, or the start of a container with its length.
#[derive(Clone, Copy, Debug)]
pub enum Head<'a> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    Array(u32),
    Map(u32),
}

/// Takes the next head off the front of `rest`. `None` where that is cut short or is no MessagePack.
#[inline(never)]
pub fn take_head<'a>(rest: &mut &'a [u8]) -> Option<Head<'a>> {
    Some(match Marker::from_u8(*rest.first()?) {
        Marker::Null => decode::read_nil(rest).map(|()| Head::Nil).ok()?,
        Marker::True | Marker::False => Head::Bool(decode::read_bool(rest).ok()?),
        Marker::F32 => Head::Float(decode::read_f32(rest).ok()?.into()),
        Marker::F64 => Head::Float(decode::read_f64(rest).ok()?),
        Marker::FixNeg(_) | Marker::I8 | Marker::I16 | Marker::I32 | Marker::I64 => {
            Head::Signed(decode::read_int(rest).ok()?)
        }
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            Head::Array(decode::read_array_len(rest).ok()?)
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => Head::Map(decode::read_map_len(rest).ok()?),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            let length = decode::read_str_len(rest).ok()?;
            Head::Text(rest.split_off(..length as usize)?)
        }
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => {
            let length = decode::read_bin_len(rest).ok()?;
            Head::Bytes(rest.split_off(..length as usize)?)
        }
        // This refuses extensions, which memloupe never writes.
        _ => Head::Unsigned(decode::read_int(rest).ok()?),
    })
}

impl Head<'_> {
    /// How many values follow as part of it, if it is a container.
    pub fn children(self) -> Option<u64> {
        match self {
            Self::Array(length) => Some(length.into()),
            Self::Map(length) => Some(2 * u64::from(length)),
            _ => None,
        }
    }

    #[cold]
    fn mismatch(self, wanted: &dyn Expected) -> Error {
        let found = match self {
            Self::Nil => Unexpected::Unit,
            Self::Bool(value) => Unexpected::Bool(value),
            Self::Unsigned(value) => Unexpected::Unsigned(value),
            Self::Signed(value) => Unexpected::Signed(value),
            Self::Float(value) => Unexpected::Float(value),
            Self::Text(_) => Unexpected::Other("text"),
            Self::Bytes(_) => Unexpected::Other("bytes"),
            Self::Array(_) => Unexpected::Seq,
            Self::Map(_) => Unexpected::Map,
        };
        Error::invalid_type(found, wanted)
    }
}

fn text(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(Error::custom)
}

struct Reader<'de> {
    rest: &'de [u8],
    /// How many containers are open.
    depth: usize,
}

impl<'de> Reader<'de> {
    #[inline(never)]
    fn head(&mut self) -> Result<Head<'de>, Error> {
        take_head(&mut self.rest).ok_or_else(|| Error::custom("it is cut short or malformed"))
    }

    #[inline(never)]
    fn open(&mut self, length: u32) -> Result<Items<'_, 'de>, Error> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::custom("it is nested too deeply"));
        }
        self.depth += 1;
        Ok(Items { reader: self, left: length })
    }

    fn array<V: Visitor<'de>>(&mut self, length: u32, visitor: V) -> Result<V::Value, Error> {
        let mut items = self.open(length)?;
        let value = visitor.visit_seq(&mut items)?;
        items.close().map(|()| value)
    }

    fn map<V: Visitor<'de>>(&mut self, length: u32, visitor: V) -> Result<V::Value, Error> {
        let mut items = self.open(length)?;
        let value = visitor.visit_map(&mut items)?;
        items.close().map(|()| value)
    }

    fn skip(&mut self) -> Result<(), Error> {
        let mut awaited = 1_u64;
        while awaited > 0 {
            awaited = (awaited - 1).saturating_add(self.head()?.children().unwrap_or(0));
        }
        Ok(())
    }
}

/// Methods of [`Deserializer`] that take the same kinds of value.
macro_rules! accept {
    ($($method:ident($($unused:ty),*))+ => |$reader:ident, $visitor:ident| $arms:tt) => {$(
        accept!(@one $method($($unused),*) $reader $visitor $arms);
    )+};
    (@one $method:ident($($unused:ty),*) $reader:ident $visitor:ident { $($head:pat => $value:expr,)+ }) => {
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* $visitor: V) -> Result<V::Value, Error> {
            let $reader = self;
            match $reader.head()? {
                $($head => $value,)+
                other => Err(other.mismatch(&$visitor)),
            }
        }
    };
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.head()? {
            Head::Nil => visitor.visit_unit(),
            Head::Bool(value) => visitor.visit_bool(value),
            Head::Unsigned(value) => visitor.visit_u64(value),
            Head::Signed(value) => visitor.visit_i64(value),
            Head::Float(value) => visitor.visit_f64(value),
            Head::Text(bytes) => visitor.visit_str(text(bytes)?),
            Head::Bytes(bytes) => visitor.visit_bytes(bytes),
            Head::Array(length) => self.array(length, visitor),
            Head::Map(length) => self.map(length, visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit
    }

    accept!(deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize) => |reader, visitor| {
        Head::Array(length) => reader.array(length, visitor),
    });

    accept!(deserialize_map() deserialize_struct(&str, &[&str]) => |reader, visitor| {
        Head::Map(length) => reader.map(length, visitor),
    });

    accept!(deserialize_unit_struct(&str) => |reader, visitor| {
        Head::Array(0) => visitor.visit_unit(),
    });

    accept!(deserialize_identifier() => |reader, visitor| {
        Head::Text(bytes) => visitor.visit_str(text(bytes)?),
    });

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.rest {
            [first, rest @ ..] if Marker::from_u8(*first) == Marker::Null => {
                self.rest = rest;
                visitor.visit_none()
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    /// A variant is its name, or a map from its name to its contents.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        let has_contents = self.rest.first() == Some(&Marker::FixMap(1).to_u8());
        self.rest = &self.rest[usize::from(has_contents)..];
        let mut items = self.open(has_contents.into())?;
        let value = visitor.visit_enum(&mut items)?;
        items.close().map(|()| value)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.skip()?;
        visitor.visit_unit()
    }
}

/// An open array, map or variant.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: u32,
}

impl<'de> Items<'_, 'de> {
    fn next(&mut self) -> Option<&mut Reader<'de>> {
        self.left = self.left.checked_sub(1)?;
        Some(self.reader)
    }

    fn contents(&mut self) -> Result<&mut Reader<'de>, Error> {
        self.next().ok_or_else(|| Error::custom("a variant lacks its contents"))
    }

    #[inline(never)]
    fn close(self) -> Result<(), Error> {
        self.reader.depth -= 1;
        if self.left == 0 { Ok(()) } else { Err(Error::custom("a list is longer than its type")) }
    }
}

impl<'de> SeqAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        self.next().map(|reader| seed.deserialize(reader)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.reader.rest.len().min(self.left as usize))
    }
}

impl<'de> MapAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.next().map(|reader| seed.deserialize(reader)).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(&mut *self.reader)
    }
}

impl<'de> EnumAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(&mut *self.reader)?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Items<'_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.next().map_or(Ok(()), Reader::skip)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.contents()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.contents()?.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.contents()?.deserialize_map(visitor)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use serde::{Deserialize, Serialize};
    use serde_bytes::ByteBuf;

    use super::*;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Tree {
        Leaf,
        Unit(Unit, ()),
        Numbers(i64, u64, f32, f64),
        Named { text: String, bytes: ByteBuf, flag: Option<bool> },
        List(Vec<Tree>),
        Table(BTreeMap<i16, Tree>),
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Unit;

    fn trees() -> impl Strategy<Value = Tree> {
        // The shift brings every width of integer.
        let numbers = (any::<i64>(), 0..64, -1e30_f32..1e30, -1e300..1e300_f64).prop_map(
            |(bits, shift, single, double)| {
                Tree::Numbers(bits >> shift, bits as u64 >> shift, single, double)
            },
        );
        let named = (".{0,300}", prop::collection::vec(any::<u8>(), 0..300), any::<Option<bool>>())
            .prop_map(|(text, bytes, flag)| Tree::Named { text, bytes: bytes.into(), flag });
        prop_oneof![Just(Tree::Leaf), Just(Tree::Unit(Unit, ())), numbers, named].prop_recursive(
            3,
            40,
            20,
            |inner| {
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..20).prop_map(Tree::List),
                    prop::collection::btree_map(any::<i16>(), inner, 0..20).prop_map(Tree::Table),
                ]
            },
        )
    }

    proptest! {
        #[test]
        fn it_reads_what_was_written_and_no_part_of_it(tree in trees(), share in 0.0..1.0_f64) {
            let bytes = rmp_serde::to_vec_named(&tree).unwrap();
            prop_assert_eq!(unpack::<Tree>(&bytes).unwrap(), tree);
            prop_assert!(unpack::<serde::de::IgnoredAny>(&bytes).is_ok());
            prop_assert!(unpack::<Tree>(&bytes[..(share * bytes.len() as f64) as usize]).is_err());
        }
    }

    #[test]
    fn depth_and_length_are_not_taken_on_trust() {
        let deep = [vec![0x91; 100_000], vec![0]].concat();
        assert!(unpack::<serde_json::Value>(&deep).unwrap_err().to_string().contains("too deeply"));
        assert!(unpack::<Vec<u64>>(&[0xdd, 0xff, 0xff, 0xff, 0xff, 1]).is_err());
        assert!(unpack::<[u8; 1]>(&[0x92, 1, 2]).is_err());
    }
}
