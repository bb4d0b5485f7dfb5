//! A copy or memset gets a count of elements where bytes are due.
//!
//! That is no mistake until the program relies on the rest, so those bytes are tagged and a later load reports.

use std::ops::Range;

use super::prelude::*;
use crate::diagnosis::rule::{RECENT, record};

/// A copy or memset that looks `factor` times too short.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shortfall {
    span: Span,
    buffer: BufferId,
    offset: u64,
    source_offset: u64,
    given: u64,
    factor: u64,
    is_row: bool,
}

impl Shortfall {
    /// Whether both of its ends start where an earlier chunk's would have stopped, had that been counted in bytes.
    fn follows(&self, earlier: &Self) -> bool {
        let full = earlier.given.saturating_mul(earlier.factor);
        let [offset, source_offset] =
            [earlier.offset, earlier.source_offset].map(|start| start.saturating_add(full));
        !self.is_row && *self == Self { offset, source_offset, ..*earlier }
    }
}

#[derive(Clone, Default)]
pub struct WidthAsElements {
    shortfalls: Vec<Shortfall>,
}

impl Rule<'_> for WidthAsElements {
    /// Tags what would have been covered, had the count been in bytes.
    fn transferred(
        &mut self,
        cx: &mut Context<'_>,
        &Transferred(Transfer { to, supply, shape, .. }): &Transferred<'_>,
    ) -> Option<Cause> {
        let ends: Vec<&End> = [Some(to), supply.source()].into_iter().flatten().collect();
        let id = to.buffer?;
        let (factor, is_sure) = shortfall_factor(cx, &ends, shape)?;
        let given = shape.width.bits;
        let shortfall = Shortfall {
            span: cx.span(),
            buffer: id,
            offset: to.offset,
            source_offset: supply.source().map_or(0, |from| from.offset),
            given,
            factor,
            is_row: shape.is_pitched,
        };
        let shortfalls = &mut self.shortfalls;
        // One whole element of four, or one in every four, is how a counter is reset or a result fetched.
        let is_one_element = given == factor && !shape.is_pitched;
        let mut recent = (0..shortfalls.len()).rev().take(RECENT);
        let previous =
            recent.find(|&index| ends.len() > 1 && !is_one_element && shortfall.follows(&shortfalls[index]));
        let number = record(shortfalls, shortfall)?;
        let full = given.saturating_mul(factor);
        if let Some(previous) = previous {
            leave_out(cx, id, to.offset - full + given..to.offset, previous, true);
        }
        let is_sure = is_sure && !is_one_element || previous.is_some();
        if shape.is_pitched && to.pitch.bits < full {
            // The pitch was counted in elements too, so the rows lie packed and the rest follows them.
            let extent = shape.extent(to);
            let rest = to.offset + extent..to.offset.saturating_add(extent.saturating_mul(factor));
            leave_out(cx, id, rest, number, is_sure);
        } else {
            for start in shape.row_offsets(to) {
                leave_out(cx, id, start + given..start.saturating_add(full), number, is_sure);
            }
        }
        None
    }

    fn loaded(&mut self, cx: &mut Context<'_>, &Loaded { buffer, tag }: &Loaded) -> Option<Cause> {
        let shortfalls = &self.shortfalls;
        let shortfall = (tag.sort() == Sort::LeftOut).then(|| shortfalls[tag.number()])?;
        let finding = report(cx, shortfall);
        if cx.findings[finding].count == 1 {
            cx.explain_gaps(buffer, finding);
        }
        Some(finding)
    }
}

/// Tags the bytes that nothing wrote; when the shortfall is sure, the stale ones too.
fn leave_out(cx: &mut Context<'_>, id: BufferId, range: Range<u64>, shortfall: usize, is_sure: bool) {
    let left_out = |tag: Tag| {
        let counts = matches!(tag.sort(), Sort::Unwritten | Sort::Unset) || is_sure && tag.buffer().is_none();
        if counts { Tag::new(Sort::LeftOut, shortfall) } else { tag }
    };
    cx.evidence.retag(id, range, &left_out);
}

/// By how much a copy or memset looks too short, and whether bytes that were written before count too.
fn shortfall_factor(cx: &Context<'_>, ends: &[&End], shape: &Shape) -> Option<(u64, bool)> {
    let given = shape.width.bits;
    let widths: Vec<u64> = ends.iter().flat_map(|end| natural_widths(cx, end, shape)).collect();
    let matches = |factor: u64| factor > 1 && widths.contains(&given.saturating_mul(factor));
    let elements = || {
        ends.iter()
            .flat_map(|end| {
                [cx.ledger.element(end.element), end.buffer.and_then(|id| cx.ledger.element_of(id))]
            })
            .flatten()
    };
    let sizes = || elements().filter_map(|element| element.bytes);
    let channels = elements().filter_map(|element| Some(element.bytes? / element.channel?.bytes()));
    // One whole buffer fits the count, so the other is meant to be filled in part.
    let is_whole = ends.iter().any(|end| end.buffer.is_some_and(|id| cx.ledger[id].bytes == shape.bytes()));
    if is_whole && shape.is_pitched {
        return None;
    }
    // Rows that start inside the destination are a sub-rectangle, which is meant to leave the rest alone.
    let is_inset = shape.is_pitched && ends[0].offset > 0;
    let has_sizeof = shape.width.tag.at_least(Sort::Bytes);
    let counts_bytes = has_sizeof || is_whole || is_inset;
    // A count that `sizeof` went into can only have left out the channels.
    if let Some(size) = sizes().filter(|_| !has_sizeof).chain(channels).find(|&factor| matches(factor)) {
        return Some((size, !counts_bytes || shape.rows > 1 && !given.is_multiple_of(size)));
    }
    let widest = sizes().max().unwrap_or(1);
    // Channels of a plain array, or a buffer with room to spare.
    let is_copy = ends.len() > 1;
    let channel_counts: &[u64] = if shape.rows > 1 || widest == 1 && !counts_bytes {
        &[3, 4]
    } else if is_copy && widths.iter().all(|&width| width == widths[0]) {
        &[3]
    } else {
        &[]
    };
    match channel_counts.iter().copied().find(|&factor| matches(factor)) {
        Some(factor) => Some((
            factor,
            is_copy && factor == 3 && shape.rows > 1 && widths.iter().all(|&width| width != given),
        )),
        None => (widest > 1
            && !counts_bytes
            && !widths.contains(&given)
            && (given > 16 || !given.is_multiple_of(widest)))
        .then_some((widest, !given.is_multiple_of(widest))),
    }
}

/// The widths that would cover a whole row, or the whole buffer.
fn natural_widths(cx: &Context<'_>, end: &End, shape: &Shape) -> Vec<u64> {
    let Some(entry) = end.buffer.map(|id| &cx.ledger[id]) else { return Vec::new() };
    match entry.rows {
        Some(rows) => vec![rows.row_bytes.saturating_sub(end.offset % rows.pitch_bytes)],
        None if shape.is_pitched => {
            vec![end.pitch.bits, entry.bytes / shape.total_rows().max(1)]
        }
        None => vec![entry.bytes, entry.bytes.saturating_sub(end.offset)],
    }
}

fn report(cx: &mut Context<'_>, shortfall: Shortfall) -> Cause {
    let Shortfall { span, buffer, offset, given, factor, is_row, .. } = shortfall;
    cx.report_on(span, Code::WidthAsElements, Some(buffer), |cx| {
        let message = format!(
            "This covers {} B of {}{} where {} B are due, and line {} uses the rest.",
            count(given),
            if is_row { "each row of " } else { "" },
            cx.name_of(buffer),
            count(given.saturating_mul(factor)),
            cx.line(cx.span()),
        );
        let fix = format!("Give the size in bytes: multiply the count by the element's size, here {factor}.");
        Draft::new(message, fix)
            .bytes(buffer, (offset + given) as i64, given.saturating_mul(factor - 1))
            .related(cx.span(), "the rest is used here")
            .origin(cx.ledger, buffer)
    })
}
