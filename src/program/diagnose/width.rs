//! Counts of elements given for bytes, and memset values taken for numbers.
//!
//! Neither is a mistake until the program relies on it, so the bytes are tagged and a later use reports.

use super::{Draft, End, Shape};
use crate::memory::size::count;
use crate::program::machine::{Machine, Sort, Tag, Value};
use crate::program::scalar::Scalar;
use crate::program::{BufferId, Code};

const MOST_RECORDS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fill {
    byte: u8,
    line: u32,
    buffer: BufferId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shortfall {
    line: u32,
    buffer: BufferId,
    offset: u64,
    given: u64,
    factor: u64,
    is_row: bool,
}

impl Fill {
    pub fn is_byte(self, bits: u64) -> bool {
        bits == u64::from(self.byte)
    }

    /// A comparison with the repeated pattern, or a test for zero, knows what a memset does.
    pub fn is_expected(self, scalar: Scalar, other: u64) -> bool {
        let pattern = u64::from_le_bytes([self.byte; 8]);
        other == 0 && !scalar.is_float()
            || [Scalar::I16, Scalar::U16, Scalar::I32, Scalar::U32, Scalar::U64]
                .iter()
                .any(|width| width.wrap(pattern) == other)
    }
}

/// Whether a memset value reads as a number rather than as a pattern: all ones, infinity or poison.
fn looks_like_number(value: i32) -> bool {
    match value {
        0 | -1 | -128 | 0x3f | 0x5a | 0x7e | 0x7f => false,
        // 0x11, 0x55, 0xaa and their kin.
        _ if value % 0x11 == 0 => false,
        128.. => matches!(value, 150 | 180 | 200 | 250),
        _ => true,
    }
}

fn record<T: PartialEq>(records: &mut Vec<T>, entry: T) -> Option<usize> {
    let recent = records.len().saturating_sub(64);
    records[recent..].iter().position(|known| *known == entry).map(|at| recent + at).or_else(|| {
        (records.len() < MOST_RECORDS).then(|| {
            records.push(entry);
            records.len() - 1
        })
    })
}

impl Machine {
    /// The byte that a memset writes, with its tag.
    pub fn memset_byte(&mut self, value: Value, buffer: BufferId) -> Value {
        let (number, byte) = (value.bits as i32, value.bits as u8);
        let is_pattern = number.to_le_bytes() == [byte; 4];
        let tag = if !value.tag.is_defined() {
            value.tag
        } else if !(-128..=255).contains(&number) && !is_pattern {
            self.report(Code::MemsetValue, Some(buffer), |machine| {
                let message = format!(
                    "A memset keeps only the low byte of {number}, so every byte of {} becomes {byte:#04x}.",
                    machine.name_of(buffer)
                );
                Draft::new(message, "Fill it with a loop or a small kernel.").bytes(
                    buffer,
                    0,
                    machine.memory[buffer].bytes,
                )
            });
            Tag::PLAIN
        } else if looks_like_number(number) && !is_pattern {
            let fill = Fill { byte, line: self.line(), buffer };
            record(&mut self.diagnosis.fills, fill)
                .map_or(Tag::PLAIN, |number| Tag::new(Sort::Filled, number))
        } else {
            Tag::PLAIN
        };
        Value { bits: byte.into(), tag }
    }

    pub(super) fn use_repeated(&mut self, number: usize) -> usize {
        let Fill { byte, line, buffer } = self.diagnosis.fills[number];
        self.report_on(line, Code::MemsetValue, Some(buffer), |machine| {
            let word = u32::from_le_bytes([byte; 4]);
            let message = format!(
                "Every byte of {} is set to {}, so a wider number there is not {1}: four such bytes read as {}.",
                machine.name_of(buffer), byte.cast_signed(), count(word.into()),
            );
            let draft = Draft::new(message, "Fill it with a loop or a small kernel; a memset suits only 0 and -1.");
            draft.bytes(buffer, 0, machine.memory[buffer].bytes).related(machine.line(), "used as a number here")
        })
    }

    /// By how much a copy or memset looks too short, and whether bytes that were written before count too.
    fn shortfall_factor(&self, ends: &[&End], shape: &Shape) -> Option<(u64, bool)> {
        let (given, types) = (shape.width.bits, &self.program.types);
        let counts_bytes = shape.width.tag.at_least(Sort::Bytes);
        let spans: Vec<u64> = ends.iter().flat_map(|end| self.natural_widths(end, shape)).collect();
        let matches = |factor: u64| factor > 1 && spans.contains(&given.saturating_mul(factor));
        let elements = || {
            ends.iter()
                .flat_map(|end| [end.element.as_ref(), end.buffer.and_then(|id| self.element_of(id))])
                .flatten()
        };
        let sizes = || elements().filter_map(|element| types.bytes(element.innermost()));
        let channels = elements()
            .filter_map(|element| Some(types.bytes(element.innermost())? / types.channel(element)?.bytes()));
        // One whole buffer fits the count, so the other is meant to be filled in part.
        let is_whole =
            ends.iter().any(|end| end.buffer.is_some_and(|id| self.memory[id].bytes == shape.bytes()));
        if is_whole && shape.is_pitched {
            return None;
        }
        // Rows that start inside the destination are a sub-rectangle, which is meant to leave the rest alone.
        let is_inset = shape.is_pitched && ends[0].offset > 0;
        let counts_bytes = counts_bytes || is_whole || is_inset;
        // A count that `sizeof` went into can only have left out the channels.
        let has_sizeof = shape.width.tag.at_least(Sort::Bytes);
        if let Some(size) = sizes().filter(|_| !has_sizeof).chain(channels).find(|&factor| matches(factor)) {
            return Some((size, !counts_bytes || shape.rows > 1 && given % size != 0));
        }
        let widest = sizes().max().unwrap_or(1);
        // Channels of a plain array, or a buffer with room to spare.
        let is_copy = ends.len() > 1;
        let channel_counts: &[u64] = if shape.rows > 1 || widest == 1 && !counts_bytes {
            &[3, 4]
        } else if is_copy && spans.iter().all(|&span| span == spans[0]) {
            &[3]
        } else {
            &[]
        };
        match channel_counts.iter().copied().find(|&factor| matches(factor)) {
            Some(factor) => Some((
                factor,
                is_copy && factor == 3 && shape.rows > 1 && spans.iter().all(|&span| span != given),
            )),
            None => (widest > 1
                && !counts_bytes
                && !spans.contains(&given)
                && (given > 16 || given % widest != 0))
                .then_some((widest, given % widest != 0)),
        }
    }

    /// The widths that would cover a whole row, or the whole buffer.
    fn natural_widths(&self, end: &End, shape: &Shape) -> Vec<u64> {
        let Some(block) = end.buffer.map(|id| &self.memory[id]) else { return Vec::new() };
        match block.rows {
            Some(rows) => vec![rows.row_bytes.saturating_sub(end.offset % rows.pitch_bytes)],
            None if shape.is_pitched => {
                vec![end.pitch.bits, block.bytes / shape.total_rows().max(1)]
            }
            None => vec![block.bytes, block.bytes.saturating_sub(end.offset)],
        }
    }

    /// Tags what a copy or memset would have covered, had its count been in bytes.
    pub fn mark_shortfall(&mut self, to: &End, from: Option<&End>, shape: &Shape) {
        let ends: Vec<&End> = [Some(to), from].into_iter().flatten().collect();
        let (Some(id), Some((factor, is_sure))) = (to.buffer, self.shortfall_factor(&ends, shape)) else {
            return;
        };
        let given = shape.width.bits;
        let shortfall = Shortfall {
            line: self.line(),
            buffer: id,
            offset: to.offset,
            given,
            factor,
            is_row: shape.is_pitched,
        };
        let Some(number) = record(&mut self.diagnosis.shortfalls, shortfall) else { return };
        let left_out = |tag: Tag| match tag.sort() {
            Sort::Unwritten | Sort::Unset => Tag::new(Sort::LeftOut, number),
            _ if is_sure && tag.buffer().is_none() => Tag::new(Sort::LeftOut, number),
            _ => tag,
        };
        let (full, bytes) = (given.saturating_mul(factor), self.memory[id].bytes);
        // Where the pitch was counted in elements too, the rows lie packed and the rest follows them.
        let packed_end = to.offset + shape.span(to);
        let rests: Vec<_> = if shape.is_pitched && to.pitch.bits < full {
            std::iter::once(packed_end..to.offset.saturating_add(shape.span(to).saturating_mul(factor)))
                .collect()
        } else {
            shape.row_offsets(to).map(|start| start + given..start.saturating_add(full)).collect()
        };
        let (storage, held) = self.memory.storage(id);
        for rest in rests {
            storage.retag(rest.start.min(bytes)..rest.end.min(bytes), left_out, held);
        }
    }

    pub(super) fn use_left_out(&mut self, number: usize, holder: BufferId) -> usize {
        let Shortfall { line, buffer, offset, given, factor, is_row } = self.diagnosis.shortfalls[number];
        let finding = self.report_on(line, Code::WidthAsElements, Some(buffer), |machine| {
            let part = if is_row { "each row of " } else { "" };
            let message = format!(
                "This covers {} B of {part}{} where {} B are due, and line {} uses the rest.",
                count(given),
                machine.name_of(buffer),
                count(given.saturating_mul(factor)),
                machine.line(),
            );
            let draft = Draft::new(
                message,
                format!("Give the size in bytes: multiply the count by the element's size, here {factor}."),
            );
            let draft = draft.bytes(buffer, (offset + given) as i64, given.saturating_mul(factor - 1));
            machine.with_origin(draft.related(machine.line(), "the rest is used here"), buffer)
        });
        if self.diagnosis.entries[finding].finding.count == 1 {
            self.excuse(holder, finding);
        }
        finding
    }
}
