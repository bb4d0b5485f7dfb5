//! Neighbouring elements in memory, to and from lanes.

use crate::ledger::scalar::Scalar;

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn unpack(bytes: &[u8], scalar: Scalar, lanes: &mut [u64]) {
    macro_rules! widen {
        ($narrow:ty) => {
            in_groups(lanes, bytes.as_chunks().0, |element| {
                i128::from(<$narrow>::from_le_bytes(element)) as u64
            })
        };
    }
    match scalar {
        Scalar::Bool | Scalar::U8 => widen!(u8),
        Scalar::I8 => widen!(i8),
        Scalar::U16 => widen!(u16),
        Scalar::I16 => widen!(i16),
        Scalar::U32 | Scalar::F32 => widen!(u32),
        Scalar::I32 => widen!(i32),
        Scalar::I64 | Scalar::U64 | Scalar::F64 => widen!(u64),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn pack(lanes: &[u64], size: u64, bytes: &mut [u8]) {
    macro_rules! narrow {
        ($size:literal) => {
            in_groups(bytes.as_chunks_mut::<$size>().0, lanes, |lane| {
                std::array::from_fn(|byte| lane.to_le_bytes()[byte])
            })
        };
    }
    match size {
        1 => narrow!(1),
        2 => narrow!(2),
        4 => narrow!(4),
        _ => narrow!(8),
    }
}

/// Converts eight at a time, which suits vector instructions better than a loop of unknown length does.
#[cfg_attr(not(debug_assertions), inline(always))]
fn in_groups<From: Copy, To>(to: &mut [To], from: &[From], convert: impl Fn(From) -> To) {
    let (to_groups, to_rest) = to.as_chunks_mut::<8>();
    let (from_groups, from_rest) = from.as_chunks::<8>();
    for (to, &[a, b, c, d, e, f, g, h]) in to_groups.iter_mut().zip(from_groups) {
        *to =
            [convert(a), convert(b), convert(c), convert(d), convert(e), convert(f), convert(g), convert(h)];
    }
    for (to, &from) in to_rest.iter_mut().zip(from_rest) {
        *to = convert(from);
    }
}
