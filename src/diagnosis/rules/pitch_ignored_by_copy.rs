//! A copy or a memset steps through a pitched buffer by something other than its pitch.

use super::prelude::*;
use crate::diagnosis::pitch::{scales_pitch, wrong_rows, wrong_stride};

#[derive(Clone, Default)]
pub struct PitchIgnoredByCopy;

impl Rule<'_> for PitchIgnoredByCopy {
    fn transfer_start(
        &mut self,
        cx: &mut Context<'_>,
        TransferStart { transfer, .. }: &TransferStart<'_>,
    ) -> Option<Cause> {
        for (end, id) in transfer.ends() {
            if let Some(finding) = vet_rows(cx, transfer, end, id) {
                cx.blame_transfer(id, finding);
            }
        }
        None
    }

    /// Padding that a flat copy takes along stays known as padding.
    fn transferred(
        &mut self,
        cx: &mut Context<'_>,
        &Transferred(Transfer { to, supply, shape, .. }): &Transferred<'_>,
    ) -> Option<Cause> {
        let from = supply.source().filter(|from| !shape.is_pitched && from.offset == 0)?;
        let id = to.buffer.filter(|&id| cx.ledger[id].rows.is_none())?;
        let rows = cx.ledger[from.buffer?].rows?;
        let as_padding = |tag: Tag| {
            if tag.sort() == Sort::Unwritten { Tag::new(Sort::Padding, tag.number()) } else { tag }
        };
        for start in (0..shape.width.bits / rows.pitch_bytes).map(|row| to.offset + row * rows.pitch_bytes) {
            cx.evidence.retag(id, start + rows.row_bytes..start + rows.pitch_bytes, &as_padding);
        }
        None
    }

    fn used(&mut self, cx: &mut Context<'_>, used: &Used) -> Option<Cause> {
        let read = cx.ledger.provenance.blank_read(used.value).filter(|read| read.is_padding)?;
        Some(cx.report(Code::PitchIgnored, Some(read.origin), |cx| {
            let action = cx.use_words(used.purpose);
            let place = cx.blank_place(&read);
            let fix = "Step through the copy by the pitch, or copy with `cudaMemcpy2D`.";
            cx.with_blank_read(
                Draft::new(format!("{action} padding that was copied from {place}."), fix),
                &read,
            )
        }))
    }
}

fn vet_rows(cx: &mut Context<'_>, transfer: &Transfer<'_>, end: &End, id: BufferId) -> Option<Cause> {
    // The runtime itself steps through an array.
    let rows = cx.ledger[id].rows.filter(|_| end.corner.is_none())?;
    let shape = transfer.shape;
    let step = match end.pointer.tag.sort() {
        Sort::TruncatedPitch | Sort::ForeignPitch => {
            return wrong_stride(cx, id, end.pointer, shape.width.bits);
        }
        // Both are `pitch-as-elements`.
        sort if sort == Sort::ScaledPitch || scales_pitch(cx.ledger, end, shape) => return None,
        _ if shape.is_pitched => wrong_step(cx, end, shape, rows)?,
        _ => wrong_flat_run(cx, transfer, end, rows)?,
    };
    Some(cx.report(Code::PitchIgnored, Some(id), |cx| {
        let draft = wrong_rows(cx, id, &step);
        match pitched_call(cx, transfer, rows) {
            Some(call) => {
                Draft { fix: format!("Give each side its own pitch, in bytes: `{call}`."), ..draft }
            }
            None => draft,
        }
    }))
}

/// The 2D call that a flat one stands for, when it is plainly meant to cover all of these `rows`.
fn pitched_call(cx: &Context<'_>, transfer: &Transfer<'_>, rows: Rows) -> Option<String> {
    let width = rows.row_bytes;
    let height = rows.rows;
    let bytes = transfer.shape.bytes();
    let has_array = transfer.ends().any(|(end, _)| end.corner.is_some());
    if has_array || transfer.shape.is_pitched || rows.slices > 1 || width.checked_mul(height) != Some(bytes) {
        return None;
    }
    let side = |name: &str, end: &End| match cx.ledger[end.buffer?].rows {
        None => Some(format!("{name}, {width}")),
        Some(its) => (its.row_bytes == width && end.offset == 0).then(|| format!("{name}, {name}_pitch")),
    };
    let to = side("dst", transfer.to)?;
    let (suffix, stream) = if transfer.is_async { ("Async", ", stream") } else { ("", "") };
    Some(match transfer.supply.source() {
        Some(from) => {
            format!("cudaMemcpy2D{suffix}({to}, {}, {width}, {height}, kind{stream})", side("src", from)?)
        }
        None => format!("cudaMemset2D{suffix}({to}, value, {width}, {height}{stream})"),
    })
}

fn wrong_step(cx: &Context<'_>, end: &End, shape: &Shape, rows: Rows) -> Option<String> {
    let given = end.pitch.bits;
    let own = rows.pitch_bytes;
    if shape.slices > 1 && rows.slices > 1 && given == own && !end.slice_rows.is_multiple_of(rows.rows) {
        return Some(format!(
            "its slices of {} rows are taken to have {}",
            count(rows.rows),
            count(end.slice_rows)
        ));
    }
    let overruns = shape.overruns(end, cx.ledger[end.buffer?].bytes);
    let stride = cx.ledger.provenance.stride_of(end.pitch.tag);
    let touches_padding = || {
        let mut starts = shape.row_offsets(end).take(1 << 16);
        starts.any(|start| (start % own).saturating_add(shape.width.bits) > rows.row_bytes)
    };
    let is_foreign = stride.is_some_and(|stride| stride.pitch != own && stride.pitch == given);
    let is_wrong = shape.total_rows() > 1
        && (is_foreign
            || !given.is_multiple_of(own) && (overruns || touches_padding())
            || stride.is_none() && given > own && overruns);
    if is_wrong {
        return Some(format!("this steps by {} B", count(given)));
    }
    let starts_astray = end.pointer.tag.sort() == Sort::Pointer && end.offset % own > rows.row_bytes;
    starts_astray.then(|| "this starts in the padding".to_owned())
}

fn wrong_flat_run(cx: &Context<'_>, transfer: &Transfer<'_>, end: &End, rows: Rows) -> Option<String> {
    let size = transfer.shape.width;
    let pitch = rows.pitch_bytes;
    let theirs = transfer.other_end(end).and_then(|other| cx.ledger[other.buffer?].rows);
    if let Some(theirs) = theirs.map(|theirs| theirs.pitch_bytes)
        && theirs != pitch
        && size.bits > pitch.min(theirs)
    {
        return Some(format!("this copies it flat with rows that lie {} B apart", count(theirs)));
    }
    let column = end.offset % pitch;
    let is_deliberate = size.tag.sort() == Sort::Pitch
        || size.bits >= cx.ledger[end.buffer?].bytes
        || end.pointer.tag.sort() == Sort::OwnPitch && size.bits <= pitch - column;
    let touches_padding = pitch != rows.row_bytes && column.saturating_add(size.bits) > rows.row_bytes;
    (touches_padding && !is_deliberate)
        .then(|| format!("this call runs flat over {} B, padding included", count(size.bits)))
}
