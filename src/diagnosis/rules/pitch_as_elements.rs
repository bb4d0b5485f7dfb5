//! A pitch, which counts bytes, moves a pointer to wider elements.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::diagnosis::pitch::{ROW_FIX, Witness, describe_step, scales_pitch, wrong_rows};

#[derive(Clone, Default)]
pub struct PitchAsElements {
    /// Of the running kernel, by buffer.
    excursions: BTreeMap<BufferId, Excursion>,
}

/// A kernel's accesses past the last row, by the buffer's own pitch.
#[derive(Clone)]
struct Excursion {
    first: Witness,
    last_row: u64,
    /// Whether each row's number is a multiple of the access's size.
    is_scaled: bool,
}

impl Rule<'_> for PitchAsElements {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        match access.pointer.tag.sort() {
            Sort::ScaledPitch => {
                scaled_pointer(cx, access.buffer, access.pointer, access.bytes);
            }
            Sort::OwnPitch if !access.fits && access.on_device => {
                add_excursion(&mut self.excursions, cx, access);
            }
            _ => {}
        }
        None
    }

    fn kernel_end(&mut self, cx: &mut Context<'_>, _: &KernelEnd<'_>) -> Option<Cause> {
        for (id, excursion) in std::mem::take(&mut self.excursions) {
            judge_excursion(cx, id, &excursion);
        }
        None
    }

    fn transfer_start(
        &mut self,
        cx: &mut Context<'_>,
        TransferStart { transfer, .. }: &TransferStart<'_>,
    ) -> Option<Cause> {
        for (end, id) in transfer.ends() {
            let finding = if end.pointer.tag.sort() == Sort::ScaledPitch {
                scaled_pointer(cx, id, end.pointer, transfer.shape.width.bits)
            } else {
                scales_pitch(cx.ledger, end, transfer.shape).then(|| scaled_argument(cx, id, end.pitch))
            };
            if let Some(finding) = finding {
                cx.blame_transfer(id, finding);
            }
        }
        None
    }
}

fn scaled_pointer(cx: &mut Context<'_>, id: BufferId, pointer: Value, bytes: u64) -> Option<Cause> {
    let entry = &cx.ledger[id];
    let step = cx.ledger.provenance.last_wrong_step?;
    // A buffer without rows may well be laid out so; only leaving it shows that it is not.
    if entry.rows.is_none() && entry.holds(pointer.bits.wrapping_add(bytes)) {
        return None;
    }
    let pitch = entry.rows.map_or(step.stride.pitch, |rows| rows.pitch_bytes);
    let finding = cx.report(Code::PitchAsElements, Some(id), |cx| {
        describe_step(cx, step, draft(cx, id, pitch, step.element_bytes, step.bytes()), id, pointer, bytes)
    });
    cx.blame(id, finding);
    Some(finding)
}

fn scaled_argument(cx: &mut Context<'_>, id: BufferId, pitch: Value) -> Cause {
    cx.report(Code::PitchAsElements, Some(id), |cx| {
        wrong_rows(
            cx,
            id,
            &format!("this steps by {} B, as if the pitch counted elements", count(pitch.bits)),
        )
    })
}

fn add_excursion(excursions: &mut BTreeMap<BufferId, Excursion>, cx: &Context<'_>, access: &Access) {
    let Some(rows) = cx.ledger[access.buffer].rows else { return };
    let row = access.offset as u64 / rows.pitch_bytes;
    let new = || Excursion { first: Witness::of(cx, access), last_row: 0, is_scaled: true };
    let excursion = excursions.entry(access.buffer).or_insert_with(new);
    excursion.last_row = excursion.last_row.max(row);
    excursion.is_scaled &= row.is_multiple_of(access.bytes);
}

/// A plain number that scales the pitch leaves no tag, but the last row is then that many times too far.
fn judge_excursion(cx: &mut Context<'_>, id: BufferId, excursion: &Excursion) {
    let rows = cx.ledger[id].rows.unwrap_or_default();
    let first = &excursion.first;
    let total = rows.rows * rows.slices;
    if !excursion.is_scaled
        || excursion.last_row <= total
        || excursion.last_row != (total - 1).saturating_mul(first.bytes)
    {
        return;
    }
    let finding = cx.report_at(first.position, Code::PitchAsElements, Some(id), |cx| {
        let step_bytes = rows.pitch_bytes * first.bytes;
        first.describe(cx, draft(cx, id, rows.pitch_bytes, first.bytes, step_bytes), id)
    });
    cx.blame_kernel(id, finding);
}

fn draft(cx: &Context<'_>, id: BufferId, pitch: u64, element_bytes: u64, step_bytes: u64) -> Draft {
    let message = format!(
        "The pitch of {} is {} B, but it is counted in {element_bytes}-byte elements, so rows are taken to lie {} B apart.",
        cx.name_of(id),
        count(pitch),
        count(step_bytes)
    );
    Draft::new(message, ROW_FIX)
}
