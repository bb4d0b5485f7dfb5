//! A program that ends normally never released an allocation.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::ledger::Allocator;

const MOST_LINES: usize = 20;

#[derive(Clone, Default)]
pub struct Leak;

impl Rule<'_> for Leak {
    fn exited(&mut self, cx: &mut Context<'_>, exited: &Exited) -> Option<Cause> {
        // Only a program that ran to its end without a fault has had its chance to release everything.
        if exited.status != 0 || cx.ledger.fault.is_some() {
            return None;
        }
        let mut by_line = BTreeMap::<_, Vec<BufferId>>::new();
        for (id, buffer) in cx.ledger.buffers.iter() {
            let is_programs = buffer.allocator().is_some_and(|allocator| allocator != Allocator::Container);
            if is_programs && buffer.is_live() && cx.blamed_for(id).is_none() {
                by_line.entry(cx.ledger.line(buffer.span)).or_default().push(id);
            }
        }
        for leaked in by_line.into_values().take(MOST_LINES) {
            cx.report_on(cx.ledger[leaked[0]].span, Code::Leak, None, |cx| describe(cx, &leaked));
        }
        None
    }
}

/// `leaked` holds at least one allocation.
fn describe(cx: &Context<'_>, leaked: &[BufferId]) -> Draft {
    let first = leaked[0];
    let bytes = size::bytes(leaked.iter().map(|&id| cx.ledger[id].bytes).sum());
    let message = match leaked.len() as u64 {
        1 => format!("{} ({bytes}) is never released.", cx.name_of(first)),
        several => format!("{} allocations made here ({bytes} in all) are never released.", count(several)),
    };
    let right = cx.ledger[first].allocator().map_or("", |allocator| allocator.releaser().name());
    Draft::new(message, format!("Release it with `{right}`.")).whole(cx.ledger, first)
}
