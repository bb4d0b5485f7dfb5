//! Rows are found without the pitch, and that works by luck: they have no padding, or a number happens to equal it.
//!
//! A tag can be lost on its way from the pitch, so this only suspects. A run keeps the note if the program goes wrong
//! with another pitch.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::diagnosis::pitch::{OWN_PITCH_FIX, ROW_FIX, Witness};
use crate::ledger::Layout;

#[derive(Clone, Default)]
pub struct PitchLatent {
    /// For the running kernel, by buffer: its accesses made without the pitch.
    walks: BTreeMap<BufferId, Walk>,
}

#[derive(Clone, Default)]
struct Walk {
    /// The first access past the first row.
    witness: Option<Witness>,
    /// Then it is a sweep of the whole block, or `pitch-ignored`.
    touches_padding: bool,
}

impl Rule<'_> for PitchLatent {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        if access.pointer.tag.sort() == Sort::Pointer
            && let Some(rows) = rows_of(cx, access.buffer)
            && access.fits
            && access.on_device
        {
            let offset = access.offset as u64;
            let walk = self.walks.entry(access.buffer).or_default();
            walk.touches_padding |= offset % rows.pitch_bytes >= rows.row_bytes;
            if offset >= rows.pitch_bytes {
                walk.witness.get_or_insert_with(|| Witness::of(cx, access));
            }
        }
        None
    }

    fn kernel_end(&mut self, cx: &mut Context<'_>, _: &KernelEnd<'_>) -> Option<Cause> {
        for (id, walk) in std::mem::take(&mut self.walks) {
            if let Some(witness) = walk.witness.filter(|_| !walk.touches_padding) {
                cx.report_at(witness.position, Code::PitchLatent, Some(id), |cx| {
                    draft(cx, id, ROW_FIX).related(cx.span(), "launched here").address(&witness.address_spans)
                });
            }
        }
        None
    }

    fn texture_made(
        &mut self,
        cx: &mut Context<'_>,
        &TextureMade(texture): &TextureMade<'_>,
    ) -> Option<Cause> {
        let id = texture.buffer;
        if let Layout::Pitched { height: 2.., pitch, .. } = texture.layout
            && let Some(rows) = rows_of(cx, id)
            && pitch.bits == rows.pitch_bytes
            && pitch.tag.sort() != Sort::Pitch
        {
            cx.report(Code::PitchLatent, Some(id), |cx| draft(cx, id, OWN_PITCH_FIX));
        }
        None
    }

    fn transfer_start(
        &mut self,
        cx: &mut Context<'_>,
        TransferStart { transfer, .. }: &TransferStart<'_>,
    ) -> Option<Cause> {
        for (end, id) in transfer.ends() {
            if let Some(rows) = rows_of(cx, id)
                && guesses_rows(end, transfer.shape, rows)
                && cx.blamed_for(id).is_none()
            {
                cx.report(Code::PitchLatent, Some(id), |cx| draft(cx, id, ROW_FIX));
            }
        }
        None
    }
}

fn rows_of(cx: &Context<'_>, id: BufferId) -> Option<Rows> {
    cx.ledger[id].rows.filter(|_| !cx.ledger[id].is_array())
}

/// Whether one end of a copy or a memset gets past the first row without the pitch.
fn guesses_rows(end: &End, shape: &Shape, rows: Rows) -> bool {
    let (size, leaves_row) = if shape.is_pitched {
        (end.pitch, shape.rows > 1 && end.pitch.bits == rows.pitch_bytes)
    } else {
        (shape.width, shape.width.bits > rows.pitch_bytes)
    };
    let starts_past_first_row = end.pointer.tag.sort() == Sort::Pointer && end.offset >= rows.pitch_bytes;
    starts_past_first_row || leaves_row && size.tag.sort() != Sort::Pitch
}

fn draft(cx: &Context<'_>, id: BufferId, fix: &str) -> Draft {
    let rows = cx.ledger[id].rows.unwrap_or_default();
    let luck = if rows.row_bytes == rows.pitch_bytes {
        format!("rows of {} B need no padding", count(rows.row_bytes))
    } else {
        format!("the driver chose {} B here. Another card may choose another", count(rows.pitch_bytes))
    };
    let message = format!("{} is walked without its pitch, which works only because {luck}.", cx.name_of(id));
    Draft::new(message, fix).bytes(id, rows.pitch_bytes as i64, rows.row_bytes).origin(cx.ledger, id)
}
