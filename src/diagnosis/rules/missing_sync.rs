//! The host or another stream touches bytes that queued work may still be using.

use std::ops::Range;

use super::prelude::*;
use crate::ledger::Use;

const HOST_FIX: &str =
    "First make the host wait: `cudaStreamSynchronize`, `cudaEventSynchronize` or `cudaDeviceSynchronize`.";
const STREAM_FIX: &str =
    "Put both in one stream, or record an event after the first and `cudaStreamWaitEvent` on it.";

#[derive(Clone, Default)]
pub struct MissingSync;

impl Rule<'_> for MissingSync {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        if access.on_device || cx.ledger[access.buffer].uses.is_empty() {
            return None;
        }
        let range = access.offset as u64..access.offset as u64 + access.bytes;
        self.host_use(cx, &HostUse { buffer: access.buffer, range, touch: access.touch })
    }

    fn host_use(&mut self, cx: &mut Context<'_>, host: &HostUse) -> Option<Cause> {
        let id = host.buffer;
        let may_meet_atomics = cx.evidence.only_glimpses();
        let clashes =
            |touch: &Touch| touch.clashes_with(host.touch) && !(may_meet_atomics && *touch == Touch::Atomic);
        let clash = |earlier: &Use| {
            let mut clashing = Touch::ALL.into_iter().filter(clashes);
            clashing.find_map(|touch| Some((touch, earlier.touches.of(touch).meets(&host.range)?)))
        };
        let follows = cx.ledger.host_function_follows.as_ref();
        let is_over = |work: &Use| follows.is_some_and(|clock| clock.covers(work.stream, work.tick));
        let mut pending = cx.ledger[id].uses.iter().rev().filter(|earlier| !is_over(earlier));
        let (earlier, (touch, overlap)) = pending.find_map(|earlier| Some((earlier, clash(earlier)?)))?;
        cx.report(Code::MissingSync, Some(id), |cx| {
            let verb = if host.touch == Touch::Read { "reads" } else { "changes" };
            let message = format!(
                "The host {verb} bytes of {} while {}.",
                cx.name_of(id),
                work_words(cx, earlier, touch)
            );
            describe(Draft::new(message, HOST_FIX), id, overlap, earlier)
        });
        None
    }

    fn queued(&mut self, cx: &mut Context<'_>, queued: &Queued<'_>) -> Option<Cause> {
        let &Queued { buffer: id, work, turn, first_touch } = queued;
        let mut unordered = cx.ledger[id]
            .uses
            .iter()
            .rev()
            .filter(|earlier| !turn.after.covers(earlier.stream, earlier.tick));
        let (earlier, (touch, overlap)) =
            unordered.find_map(|earlier| Some((earlier, clash(earlier, work)?)))?;
        cx.report(Code::MissingSync, Some(id), |cx| {
            let message = format!(
                "`{}` in stream {} uses bytes of {} while, in stream {}, {}.",
                work.name,
                work.stream.number(),
                cx.name_of(id),
                earlier.stream.number(),
                work_words(cx, earlier, touch),
            );
            describe(Draft::new(message, STREAM_FIX), id, overlap, earlier).related(first_touch, "used here")
        });
        None
    }
}

/// The bytes in which two operations clash, and what the earlier does to them.
fn clash(earlier: &Use, later: &Use) -> Option<(Touch, Range<u64>)> {
    let pairs = Touch::ALL.into_iter().flat_map(|own| Touch::ALL.map(|theirs| (own, theirs)));
    pairs.filter(|&(own, theirs)| own.clashes_with(theirs)).find_map(|(own, theirs)| {
        Some((own, earlier.touches.of(own).first_overlap(later.touches.of(theirs))?))
    })
}

fn work_words(cx: &Context<'_>, work: &Use, touch: Touch) -> String {
    let verb = if touch == Touch::Read { "reading" } else { "writing" };
    format!("`{}` on line {} may still be {verb} them", work.name, cx.line(work.span))
}

fn describe(draft: Draft, id: BufferId, overlap: Range<u64>, earlier: &Use) -> Draft {
    draft.bytes(id, overlap.start as i64, overlap.end - overlap.start).related(earlier.span, "queued here")
}
