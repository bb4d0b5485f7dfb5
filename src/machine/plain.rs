//! Arithmetic in the usual case, where nothing wraps and no tag needs a record.
//!
//! The host and the lanes of a warp share these. Given a constant operation they have no branches, so a loop over
//! lanes becomes vector instructions.

use crate::language::code::{Op, Routine};
use crate::ledger::scalar::{Arith, Scalar, float, float_bits};
use crate::ledger::{Provenance, Rows, Sort, Tag, Value};

/// Unsigned values that are too large for an `int`, and too far below 2³² to be a small negative number.
pub const TURNS_NEGATIVE: std::ops::Range<u64> = 0x8000_0000..0xf000_0000;

/// What the register of a local holds until the program writes it.
#[inline]
pub fn unset(routine: &Routine, local: usize) -> Value {
    Value { bits: 0, tag: Tag::new(Sort::Unset, routine.variable(local).0) }
}

/// `None` when the result needs the whole machine.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn evaluate(op: Op, [b, c, d]: [Value; 3], on_device: bool) -> Option<Value> {
    let tag = tag(op, [b.tag, c.tag, d.tag])?;
    let (bits, is_unusual) = bits(op, [b.bits, c.bits, d.bits], on_device);
    (!is_unusual).then_some(Value { bits, tag })
}

/// The result's tag, if that follows from the operands' tags alone.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn tag(op: Op, [b, c, d]: [Tag; 3]) -> Option<Tag> {
    if b.joined(c).joined(d) == Tag::PLAIN && op.is_arithmetic() {
        return Some(Tag::PLAIN);
    }
    let both = b.max(c);
    let multiplies_plainly =
        b.min(c) == Tag::PLAIN && !both.at_least(Sort::Unset) || both == Tag::NOT_COMPUTED;
    match op {
        Op::Arith(Arith::Sub, _) if both.at_least(Sort::Repeated) && both != Tag::NOT_COMPUTED => None,
        Op::Arith(Arith::Add, _) | Op::Arith(_, Scalar::F32 | Scalar::F64) => Some(both),
        Op::Arith(Arith::Mul, _) => multiplies_plainly.then_some(both),
        Op::Arith(..) => (both == Tag::PLAIN || both == Tag::NOT_COMPUTED).then_some(both),
        Op::Index(_) => multiplies_plainly.then_some(both.max(d)),
        Op::MulAdd(_) => Some(both.max(d)),
        Op::Resign(_) | Op::Negate(_) | Op::Extract(..) => Some(b),
        Op::Insert(..) => Some(c),
        Op::Compare(..) => (!both.at_least(Sort::Unmeasured)).then_some(Tag::PLAIN),
        Op::Convert(..) if b == Tag::PLAIN => Some(b),
        Op::Convert(_, to) => (b.sort() != Sort::Blank).then(|| b.converted(to)),
        Op::ToInteger => Some(if b.buffer().is_some() { Tag::PLAIN } else { b }),
        _ => None,
    }
}

/// The result's bits, and whether it wrapped or is otherwise out of the usual.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn bits(op: Op, [b, c, d]: [u64; 3], on_device: bool) -> (u64, bool) {
    match op {
        Op::Arith(op, scalar) => arithmetic(op, scalar, b, c),
        Op::Index(scalar) => {
            let (product, product_wraps) = arithmetic(Arith::Mul, scalar, b, c);
            let (sum, sum_wraps) = arithmetic(Arith::Add, scalar, product, d);
            (sum, product_wraps | sum_wraps)
        }
        Op::MulAdd(Scalar::F32) => {
            let [b, c, d] = [float(b), float(c), float(d)];
            (float_bits(if on_device { b.mul_add(c, d) } else { b * c + d }), false)
        }
        Op::MulAdd(_) => {
            let [b, c, d] = [f64::from_bits(b), f64::from_bits(c), f64::from_bits(d)];
            (if on_device { b.mul_add(c, d) } else { b * c + d }.to_bits(), false)
        }
        Op::Resign(to) => (to.wrap(b), (to == Scalar::I32) & TURNS_NEGATIVE.contains(&b)),
        Op::Negate(scalar) => (scalar.negate(b), false),
        Op::Compare(op, scalar) => (scalar.compare(op, b, c).into(), false),
        Op::Convert(from, to) => (from.convert(to, b, on_device), from.narrows(to, b)),
        Op::Extract(shift, width, is_signed) => (bit_field(b, shift, width, is_signed), false),
        Op::Insert(shift, width) => {
            let mask = u64::MAX >> (64 - width) << shift;
            (b & !mask | c << shift & mask, false)
        }
        _ => (b, op != Op::ToInteger),
    }
}

pub fn bit_field(bits: u64, shift: u8, width: u8, is_signed: bool) -> u64 {
    let top = bits << (64 - shift - width);
    if is_signed { (top as i64 >> (64 - width)) as u64 } else { top >> (64 - width) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn arithmetic(op: Arith, scalar: Scalar, a: u64, b: u64) -> (u64, bool) {
    let is_unusual = match op {
        _ if scalar.is_float() => false,
        Arith::Div | Arith::Rem => b == 0,
        Arith::Shl | Arith::Shr => (b >= 8 * scalar.bytes()) | scalar.overflows(op, a, b),
        _ => scalar.overflows(op, a, b),
    };
    (scalar.apply(op, a, b).unwrap_or(0), is_unusual)
}

/// The tag of a pointer after an index of `scale`-byte elements is added, if the index's value cannot change it.
pub fn moved(
    pointer: Tag,
    index: Tag,
    scale: u64,
    provenance: &Provenance,
    rows: Option<Rows>,
) -> Option<Tag> {
    if index.at_least(Sort::Wrapped) || index.sort() == Sort::Distance {
        return None;
    }
    let (Some(stride), Some(buffer)) = (provenance.stride_of(index), pointer.buffer()) else {
        return Some(pointer);
    };
    match rows {
        _ if stride.times > 1 => None,
        None => (scale <= stride.divisor).then_some(pointer),
        Some(rows) => {
            let is_own = scale == stride.divisor
                && stride.pitch == rows.pitch_bytes
                && (scale == 1 || stride.pitch % scale == 0);
            is_own.then(|| pointer.max(Tag::pointer(Sort::OwnPitch, buffer)))
        }
    }
}

/// The tag of a value loaded from bytes with this one, if that needs no record.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn loaded(tag: Tag, scalar: Scalar) -> Option<Tag> {
    match tag {
        _ if !tag.at_least(Sort::Unwritten) => Some(tag),
        _ if tag.sort() != Sort::Filled => None,
        _ if scalar.bytes() == 1 => Some(Tag::PLAIN),
        _ => Some(Tag::new(Sort::Repeated, tag.number())),
    }
}
