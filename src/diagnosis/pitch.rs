//! What the rules about pitch share.

use super::code::Code;
use super::context::Context;
use super::finding::Draft;
use crate::ledger::event::{Access, Position};
use crate::ledger::{BufferId, Cause, End, Ledger, Shape, Sort, Span, Value, WrongStep};
use crate::memory::size::count;

pub const ROW_FIX: &str = "Step by the pitch, in bytes: `T *row = (T *)((char *)base + y * pitch);`.";
pub const OWN_PITCH_FIX: &str = "Set `pitchInBytes` to the pitch that `cudaMallocPitch` gave, in bytes.";

/// One access, kept for a finding that only the end of its kernel settles.
#[derive(Clone)]
pub struct Witness {
    pub position: Position,
    pub address_spans: Vec<Span>,
    /// Who did what, for a sentence.
    pub words: String,
    pub offset: u64,
    pub bytes: u64,
}

impl Witness {
    pub fn of(cx: &Context<'_>, access: &Access) -> Self {
        Self {
            position: cx.position(),
            address_spans: cx.evidence.address_spans(),
            words: cx.access_words(access),
            offset: access.offset as u64,
            bytes: access.bytes,
        }
    }

    /// Adds its bytes and places, once its kernel has ended.
    pub fn describe(&self, cx: &Context<'_>, draft: Draft, id: BufferId) -> Draft {
        let draft = draft.bytes(id, self.offset as i64, self.bytes).address(&self.address_spans);
        draft.related(cx.span(), "launched here").origin(cx.ledger, id)
    }
}

/// Adds the bytes that a wrongly moved pointer reaches, and the places that made it.
pub fn describe_step(
    cx: &Context<'_>,
    step: WrongStep,
    draft: Draft,
    id: BufferId,
    pointer: Value,
    bytes: u64,
) -> Draft {
    let draft = draft.bytes(id, cx.ledger[id].offset_of(pointer.bits), bytes);
    draft
        .related(step.span, "the step is taken here")
        .address(&cx.evidence.address_spans())
        .origin(cx.ledger, id)
}

/// Whether a copy's end is given its buffer's pitch times an element's size, and so runs out of it.
pub fn scales_pitch(ledger: &Ledger, end: &End, shape: &Shape) -> bool {
    let (Some(id), Some(stride)) = (end.buffer, ledger.provenance.stride_of(end.pitch.tag)) else {
        return false;
    };
    let buffer = &ledger[id];
    buffer.rows.is_some_and(|rows| stride.pitch == rows.pitch_bytes && stride.times > 1)
        && shape.overruns(end, buffer.bytes)
}

/// The finding's words for a copy or memset that takes a wrong `step` through a pitched buffer.
pub fn wrong_rows(cx: &Context<'_>, id: BufferId, step: &str) -> Draft {
    let rows = cx.ledger[id].rows.unwrap_or_default();
    let message = format!("{}, but {step}.", rows_words(cx, id));
    let draft = Draft::new(message, "Use the 2D or 3D call, and give each side its own pitch in bytes.");
    draft.bytes(id, rows.row_bytes as i64, rows.pitch_bytes - rows.row_bytes).origin(cx.ledger, id)
}

pub fn rows_words(cx: &Context<'_>, id: BufferId) -> String {
    let rows = cx.ledger[id].rows.unwrap_or_default();
    format!(
        "{} has rows of {} B that lie {} B apart",
        cx.name_of(id),
        count(rows.row_bytes),
        count(rows.pitch_bytes)
    )
}

/// The pointer was moved by another buffer's pitch, or by one that a division cut short.
pub fn wrong_stride(cx: &mut Context<'_>, id: BufferId, pointer: Value, bytes: u64) -> Option<Cause> {
    let rows = cx.ledger[id].rows?;
    let step = cx.ledger.provenance.last_wrong_step?;
    let finding = cx.report(Code::PitchIgnored, Some(id), |cx| {
        let name = cx.name_of(id);
        let pitch = count(rows.pitch_bytes);
        let draft = if pointer.tag.sort() == Sort::ForeignPitch {
            let theirs = count(step.stride.pitch);
            let message = format!("{name} has a pitch of {pitch} B, but is walked with another buffer's pitch of {theirs} B.");
            Draft::new(message, "Keep a pitch for each buffer, and use each with its own.")
        } else {
            let message = format!(
                "The pitch of {name}, {pitch} B, is not a multiple of {}, so dividing it gives a row step of {} B.",
                step.stride.divisor,
                count(step.bytes())
            );
            Draft::new(message, ROW_FIX)
        };
        describe_step(cx, step, draft, id, pointer, bytes)
    });
    cx.blame(id, finding);
    Some(finding)
}
