//! The pitch is ignored, which works only because this width has no padding.

use super::prelude::*;
use crate::diagnosis::pitch::{OWN_PITCH_FIX, ROW_FIX};
use crate::ledger::Layout;

#[derive(Clone, Default)]
pub struct PitchLatent;

impl Rule<'_> for PitchLatent {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        if access.pointer.tag.sort() == Sort::Pointer
            && let Some(rows) = unpadded_rows(cx, access.buffer)
            && access.fits
            && access.offset as u64 >= rows.pitch_bytes
        {
            report(cx, access.buffer, rows, ROW_FIX);
        }
        None
    }

    fn texture_made(
        &mut self,
        cx: &mut Context<'_>,
        &TextureMade(texture): &TextureMade<'_>,
    ) -> Option<Cause> {
        if let Layout::Pitched { height: 2.., pitch, .. } = texture.layout
            && let Some(rows) = unpadded_rows(cx, texture.buffer)
            && pitch.bits == rows.pitch_bytes
            && pitch.tag.sort() != Sort::Pitch
        {
            report(cx, texture.buffer, rows, OWN_PITCH_FIX);
        }
        None
    }

    fn transfer_start(
        &mut self,
        cx: &mut Context<'_>,
        TransferStart { transfer, .. }: &TransferStart<'_>,
    ) -> Option<Cause> {
        let shape = transfer.shape;
        for (end, id) in transfer.ends() {
            let Some(rows) = unpadded_rows(cx, id) else { continue };
            let (size, leaves_row) = if shape.is_pitched {
                (end.pitch, shape.rows > 1 && end.pitch.bits == rows.pitch_bytes)
            } else {
                (shape.width, shape.width.bits > rows.pitch_bytes)
            };
            if leaves_row && size.tag.sort() != Sort::Pitch && cx.blamed_for(id).is_none() {
                report(cx, id, rows, ROW_FIX);
            }
        }
        None
    }
}

fn unpadded_rows(cx: &Context<'_>, id: BufferId) -> Option<Rows> {
    cx.ledger[id].rows.filter(|rows| rows.row_bytes == rows.pitch_bytes && !cx.ledger[id].is_array())
}

fn report(cx: &mut Context<'_>, id: BufferId, rows: Rows, fix: &str) {
    cx.report(Code::PitchLatent, Some(id), |cx| {
        let message = format!(
            "{} is walked without its pitch, which works only because rows of {} B need no padding.",
            cx.name_of(id),
            count(rows.row_bytes)
        );
        Draft::new(message, fix).bytes(id, rows.pitch_bytes as i64, rows.row_bytes).origin(cx.ledger, id)
    });
}
