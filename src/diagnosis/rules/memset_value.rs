//! A memset's value does not fit in a byte, or its repeated byte is taken for that number.
//!
//! The second is no mistake until the program relies on it, so the bytes are tagged and a later use reports.

use super::prelude::*;
use crate::diagnosis::rule::record;
use crate::ledger::scalar::Scalar;

/// From this byte up, a word of them is a plausible infinity: over 500 million.
const LEAST_INFINITY: i32 = 0x20;
/// The same for a `float`.
const LEAST_FLOAT_INFINITY: i32 = 0x50;

#[derive(Clone, Default)]
pub struct MemsetValue {
    /// What the numbers in tags refer to.
    fills: Vec<Fill>,
}

/// A memset to something other than zero.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fill {
    value: i32,
    span: Span,
    buffer: BufferId,
}

impl Rule<'_> for MemsetValue {
    fn transferred(
        &mut self,
        cx: &mut Context<'_>,
        &Transferred(Transfer { to, supply, shape, .. }): &Transferred<'_>,
    ) -> Option<Cause> {
        let (Supply::Fill(given), Some(buffer)) = (supply, to.buffer) else { return None };
        let value = Some(given.bits as i32).filter(|&value| value != 0 && given.tag.is_defined())?;
        let fill = Fill { value, span: cx.span(), buffer };
        if fill.is_too_wide() {
            too_wide(cx, fill);
        } else if fill.fits_byte() {
            let tag = Tag::new(Sort::Filled, record(&mut self.fills, fill)?);
            for start in shape.row_offsets(to) {
                cx.evidence.retag(buffer, start..start + shape.width.bits, &|_| tag);
            }
        }
        None
    }

    /// With the arguments swapped, the size is the value.
    fn empty_fill(
        &mut self,
        cx: &mut Context<'_>,
        &EmptyFill { buffer, value }: &EmptyFill,
    ) -> Option<Cause> {
        let fill = Fill { value: value.bits as i32, span: cx.span(), buffer };
        let is_size = value.tag.sort() == Sort::Bytes
            || value.bits == cx.ledger[buffer].bytes && fill.looks_like_number()
            || fill.is_too_wide();
        if is_size && fill.value > 0 && value.tag.is_defined() {
            let finding = cx.report(Code::MemsetValue, Some(buffer), |cx| {
                let name = cx.name_of(buffer);
                let value = count(value.bits);
                let message = format!("This sets 0 B of {name} to {value}, so it does nothing.");
                Draft::new(message, "Give the value first, and then the size.").whole(cx.ledger, buffer)
            });
            cx.explain_gaps(buffer, finding);
        }
        None
    }

    fn compared(&mut self, cx: &mut Context<'_>, compared: &Compared) -> Option<Cause> {
        let fill = self.fill_of(compared.value)?;
        let is_mistaken = if fill.looks_like_number() {
            !fill.is_expected(compared) && !fill.serves_as_infinity(compared)
        } else {
            // A table's keys may equal anything by chance, but a literal shows what the author expects.
            fill.is_sought(compared) && cx.evidence.compares_with_literal()
        };
        is_mistaken.then(|| taken_for_number(cx, fill))
    }

    fn used(&mut self, cx: &mut Context<'_>, &Used { value, purpose }: &Used) -> Option<Cause> {
        let fill = self.fill_of(value).filter(|fill| fill.looks_like_number())?;
        // Moved as a word, but printed as the byte that it was set to.
        let is_byte = purpose == Purpose::Print && value.bits == fill.pattern() & 0xff;
        (!is_byte).then(|| taken_for_number(cx, fill))
    }
}

impl Fill {
    fn pattern(self) -> u64 {
        u64::from_le_bytes([self.value as u8; 8])
    }

    fn is_pattern(self, bits: u64) -> bool {
        let widths = [Scalar::I16, Scalar::U16, Scalar::I32, Scalar::U32, Scalar::U64];
        widths.iter().any(|width| width.wrap(self.pattern()) == bits)
    }

    fn fits_byte(self) -> bool {
        (-128..=255).contains(&self.value)
    }

    /// A word of equal bytes, such as `0x3f3f3f3f`, comes out as it was written.
    fn is_too_wide(self) -> bool {
        !self.fits_byte() && self.value != self.pattern() as i32
    }

    /// Rather than like a pattern: all ones, infinity or poison.
    fn looks_like_number(self) -> bool {
        match self.value {
            -1 | -128 | 0x3f | 0x5a | 0x7e | 0x7f => false,
            // 0x11, 0x55, 0xaa and their kin.
            value if value % 0x11 == 0 => false,
            value @ 128.. => matches!(value, 150 | 180 | 200 | 250),
            _ => true,
        }
    }

    /// A comparison with the repeated pattern, or a test for zero, knows what a memset does.
    fn is_expected(self, &Compared { other, scalar, .. }: &Compared) -> bool {
        other.bits == 0 && !scalar.is_float() || self.is_pattern(other.bits)
    }

    /// A large pattern, perhaps with something added, is only asked to exceed something.
    fn serves_as_infinity(self, &Compared { value, scalar, is_ordered, .. }: &Compared) -> bool {
        let least = if scalar.is_float() { LEAST_FLOAT_INFINITY } else { LEAST_INFINITY };
        let is_undiminished = self.is_pattern(value.bits) || value.bits >= self.pattern() & 0xffff_ffff;
        is_ordered && is_undiminished && (least..0x80).contains(&self.value)
    }

    /// Whether the untouched pattern is tested for being the value, which it is not.
    fn is_sought(self, &Compared { value, other, scalar, is_ordered }: &Compared) -> bool {
        let (is_untouched, sought) = if scalar.is_float() {
            let is_untouched = scalar.to_f64(value.bits).is_nan() || self.is_pattern(value.bits);
            (is_untouched, scalar.encode(self.value.into()))
        } else {
            (self.is_pattern(value.bits) && self.value != -1, scalar.wrap(i64::from(self.value) as u64))
        };
        is_untouched && !is_ordered && other.bits == sought
    }
}

impl MemsetValue {
    fn fill_of(&self, value: Value) -> Option<Fill> {
        (value.tag.sort() == Sort::Repeated).then(|| self.fills[value.tag.number()])
    }
}

fn too_wide(cx: &mut Context<'_>, Fill { value, buffer, .. }: Fill) {
    cx.report(Code::MemsetValue, Some(buffer), |cx| {
        let name = cx.name_of(buffer);
        let byte = value as u8;
        let message = format!(
            "A memset keeps only the low byte of {value}, so every byte of {name} becomes {byte:#04x}."
        );
        Draft::new(message, "Fill it with a loop or a small kernel.").whole(cx.ledger, buffer)
    });
}

fn taken_for_number(cx: &mut Context<'_>, fill: Fill) -> Cause {
    let Fill { value, span, buffer } = fill;
    cx.report_on(span, Code::MemsetValue, Some(buffer), |cx| {
        // Only a float can be mistaken about -1.
        let (word, suits) = match value {
            -1 => ("a NaN".to_owned(), "0 for floats"),
            _ => (count(fill.pattern() & 0xffff_ffff), "0 and -1"),
        };
        let message = format!(
            "Every byte of {} is set to {value}, so a wider number there is not {value}: four such bytes read as {word}.",
            cx.name_of(buffer),
        );
        let fix = format!("Fill it with a loop or a small kernel; a memset suits only {suits}.");
        Draft::new(message, fix).whole(cx.ledger, buffer).related(cx.span(), "used as a number here")
    })
}
