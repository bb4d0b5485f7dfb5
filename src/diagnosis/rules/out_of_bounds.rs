//! The host, a kernel, a copy or a registration leaves its buffer, or an index leaves its row.

use super::prelude::*;
use crate::diagnosis::words::transfer_words;
use crate::ledger::Allocator;

#[derive(Clone, Default)]
pub struct OutOfBounds;

impl Rule<'_> for OutOfBounds {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        (!access.fits).then(|| stray_access(cx, access))
    }

    fn overrun(&mut self, cx: &mut Context<'_>, overrun: &Overrun) -> Option<Cause> {
        let cause = cx.report(Code::OutOfBounds, Some(overrun.buffer), |cx| describe_overrun(cx, overrun));
        cx.findings.blame_if_first(cx.ledger, overrun.buffer, cause);
        Some(cause)
    }

    fn past_last(&mut self, cx: &mut Context<'_>, _: &PastLast) -> Option<Cause> {
        Some(cx.report(Code::OutOfBounds, None, |cx| {
            let message = format!(
                "{} reaches for an element that is not there: the container is empty, or the iterator is its `end()`.",
                cx.actor()
            );
            Draft::new(message, "Test `empty()` first, and compare what `find` gives with `end()`.")
        }))
    }

    fn transfer_start(&mut self, cx: &mut Context<'_>, start: &TransferStart<'_>) -> Option<Cause> {
        start.transfer.ends().find_map(|(end, id)| vet_extent(cx, start, end, id))
    }

    fn register(
        &mut self,
        cx: &mut Context<'_>,
        &Register { buffer, offset, bytes }: &Register,
    ) -> Option<Cause> {
        let entry = &cx.ledger[buffer];
        let end = offset.saturating_add(bytes);
        if entry.home.is_pageable() && (offset..end).contains(&entry.bytes) {
            cx.report(Code::OutOfBounds, Some(buffer), |cx| {
                let message = format!(
                    "The registration runs to offset {} of {}, which has {} B.",
                    count(end),
                    cx.name_of(buffer),
                    count(cx.ledger[buffer].bytes)
                );
                Draft::new(message, "Register no more than was allocated.").bytes(
                    buffer,
                    offset as i64,
                    bytes,
                )
            });
        }
        None
    }
}

fn stray_access(cx: &mut Context<'_>, access: &Access) -> Cause {
    let id = access.buffer;
    let Position { span, step, thread } = cx.position();
    let is_known = cx.findings.find(|entry| cx.share_a_line(entry.finding.position.span, span)).is_some();
    // A thread past the edge of one array is past the edge of the others for the same reason.
    let is_by_this_thread = |position: Position| {
        position.step == step && position.thread.zip(thread).is_some_and(|(a, b)| a.0 == b.0)
    };
    let earlier = cx
        .findings
        .find(|entry| entry.finding.code == Code::OutOfBounds && is_by_this_thread(entry.finding.position));
    if let Some(cause) = earlier.filter(|_| !is_known && cx.ledger[id].rows.is_none()) {
        cx.findings.blame_if_first(cx.ledger, id, cause);
    }
    match cx.blamed_for(id) {
        Some(cause) => cx.symptom(cause),
        None => cx.report(Code::OutOfBounds, Some(id), |cx| describe_access(cx, access)),
    }
}

/// An access just past the end may come from a test that lets its index equal the length.
fn off_by_one(cx: &Context<'_>, draft: Draft) -> Draft {
    let Some(test) = cx.evidence.inclusive_bound() else { return draft };
    let fix = format!(
        "The test on line {} lets the index go one too far: go on only while it is `<` the length.",
        cx.line(test)
    );
    Draft { fix, ..draft }.related(test, "this lets the index reach the length")
}

fn describe_overrun(cx: &Context<'_>, &Overrun { buffer, offset, bytes, index, length }: &Overrun) -> Draft {
    let name = cx.name_of(buffer);
    let uses = format!("{} uses index {index} of", cx.actor());
    let elements = size::counted(length, "element");
    let draft = if cx.ledger[buffer].allocator() == Some(Allocator::Container) {
        let fix = "Keep the index below `size()`. `reserve` only makes room: `resize` adds elements.";
        Draft::new(format!("{uses} {name}, which has {elements}."), fix)
    } else {
        let message =
            format!("{uses} a row or member of {name} that has {elements}, and reaches its neighbour.");
        Draft::new(message, "Keep each index within its own dimension.")
    };
    let draft = if index as u64 == length { off_by_one(cx, draft) } else { draft };
    draft.bytes(buffer, offset as i64, bytes).origin(cx.ledger, buffer).address(&cx.evidence.address_spans())
}

fn describe_access(cx: &Context<'_>, access: &Access) -> Draft {
    let id = access.buffer;
    let distance = access.offset.unsigned_abs();
    let bytes = cx.ledger[id].bytes;
    let name = cx.name_of(id);
    let place = match access.offset {
        ..0 => format!("at a place {} before the start of {name}", size::bytes(distance)),
        _ => format!("at offset {} of {name}, which has {} B", count(distance), count(bytes)),
    };
    let fix = match access.home {
        Home::Shared if bytes == 0 => {
            "An `extern __shared__` array gets its bytes from the launch's third argument."
        }
        _ if access.offset == 0 && bytes > 0 => {
            "One access is wider than the whole object. Check the pointer's type, and the object's size in bytes."
        }
        Home::Shared => {
            "Keep the index within the shared array, and check that its size in bytes suits the block."
        }
        _ if access.on_device => {
            "Have threads past the edge of the data do nothing, and check the allocation's size in bytes."
        }
        _ => "Keep the index within the allocation, and check the allocation's size in bytes.",
    };
    let draft = Draft::new(format!("{} {place}.", cx.access_words(access)), fix);
    let draft = if access.offset > 0 && bytes > 0 { off_by_one(cx, draft) } else { draft };
    draft.at(access).origin(cx.ledger, id).address(&cx.evidence.address_spans())
}

fn vet_extent(cx: &mut Context<'_>, start: &TransferStart<'_>, end: &End, id: BufferId) -> Option<Cause> {
    let transfer = &start.transfer;
    let shape = transfer.shape;
    let limit = outcome::reach_of(&cx.ledger[id], end);
    if !shape.overruns(end, limit) {
        return None;
    }
    Some(match start.cause.or(cx.blamed_for(id)) {
        Some(cause) => cx.symptom(cause),
        None => cx.report(Code::OutOfBounds, Some(id), |cx| {
            let (how, fix) = if shape.rows > 1 {
                let how = format!("{} rows, {} B apart, ", count(shape.rows), count(end.pitch.bits));
                (how, "Give each side its own pitch: a dense array's is `width * sizeof(T)`.")
            } else {
                (String::new(), "Make the count, in bytes, fit both allocations.")
            };
            let reach = i128::from(end.offset as i64) + i128::from(shape.extent(end));
            let place = match end.offset as i64 {
                ..0 => "from before the start".to_owned(),
                _ => format!("up to offset {}", count(reach as u64)),
            };
            let part = if cx.ledger[id].registration_at(end.offset).is_some() {
                "registered part ends at"
            } else {
                "size is"
            };
            let action = transfer_words(transfer, end);
            let name = cx.name_of(id);
            let message = format!("{action} {how}{place} of {name}, whose {part} {} B.", count(limit));
            let beyond = (reach - i128::from(limit)).clamp(1, u64::MAX.into()) as u64;
            Draft::new(message, fix).bytes(id, limit as i64, beyond).origin(cx.ledger, id)
        }),
    })
}
