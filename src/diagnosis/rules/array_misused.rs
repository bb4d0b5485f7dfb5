//! A CUDA array is taken for a pointer or a pointer for an array, or a copy leaves an array's sides.

use super::prelude::*;
use crate::diagnosis::words::transfer_words;

#[derive(Clone, Default)]
pub struct ArrayMisused;

impl Rule<'_> for ArrayMisused {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        let buffer = &cx.ledger[access.buffer];
        (buffer.is_array() && buffer.is_live())
            .then(|| as_pointer(cx, access.buffer, &cx.access_words(access)))
    }

    fn transfer_start(&mut self, cx: &mut Context<'_>, start: &TransferStart<'_>) -> Option<Cause> {
        let transfer = &start.transfer;
        transfer.ends().find_map(|(end, id)| {
            if cx.ledger[id].is_array() && end.corner.is_none() {
                return Some(as_pointer(cx, id, &format!("{} bytes", transfer_words(transfer, end))));
            }
            outcome::leaves_array(&cx.ledger[id], end, transfer.shape)
                .then(|| past_sides(cx, transfer, end, id))
        })
    }

    fn no_array(&mut self, cx: &mut Context<'_>, &NoArray { call, buffer }: &NoArray<'_>) -> Option<Cause> {
        Some(cx.report(Code::InvalidPointer, Some(buffer), |cx| {
            let message = format!("`{call}` needs a CUDA array, and {} is none.", cx.name_of(buffer));
            let fix =
                "Pass what `cudaMallocArray` gave. For a texture over other memory, set `resType` to say so.";
            Draft::new(message, fix).whole(cx.ledger, buffer).origin(cx.ledger, buffer)
        }))
    }
}

fn as_pointer(cx: &mut Context<'_>, id: BufferId, action: &str) -> Cause {
    cx.report(Code::InvalidPointer, Some(id), |cx| {
        let message =
            format!("{action} through {}, which is a CUDA array's handle and no address.", cx.name_of(id));
        let fix = "Copy with `cudaMemcpy2DToArray` and its kin, and read it in a kernel through a texture.";
        Draft::new(message, fix).whole(cx.ledger, id).origin(cx.ledger, id)
    })
}

fn past_sides(cx: &mut Context<'_>, transfer: &Transfer<'_>, end: &End, id: BufferId) -> Cause {
    const FIX: &str = "Keep the copy within the array. Its allocation and `cudaMemcpy3D` count texels, and \
                       other copies count bytes.";
    cx.report(Code::OutOfBounds, Some(id), |cx| {
        let (reach, has) = exceeded_side(end, transfer.shape, cx.ledger[id].rows.unwrap_or_default());
        let action = transfer_words(transfer, end);
        let message = format!("{action} up to {reach} of {}, which has {has}.", cx.name_of(id));
        Draft::new(message, FIX).whole(cx.ledger, id).origin(cx.ledger, id)
    })
}

/// How far a copy goes along the side that it leaves, and how long that side is.
fn exceeded_side(end: &End, shape: &Shape, rows: Rows) -> (String, String) {
    if !shape.is_pitched {
        let last_byte = end.offset.saturating_add(shape.width.bits);
        return (format!("byte {}", count(last_byte)), size::bytes(rows.row_bytes * rows.rows));
    }
    let [x, y, z] = end.corner.unwrap_or_default();
    let last_byte = x.saturating_add(shape.width.bits);
    let last_row = y.saturating_add(shape.rows);
    if last_byte > rows.row_bytes {
        (format!("byte {} of each row", count(last_byte)), format!("rows of {} B", count(rows.row_bytes)))
    } else if last_row > rows.rows {
        (format!("row {}", count(last_row)), size::counted(rows.rows, "row"))
    } else {
        (format!("slice {}", count(z.saturating_add(shape.slices))), size::counted(rows.slices, "slice"))
    }
}
