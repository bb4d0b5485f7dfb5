//! A kernel's access is not aligned to its size.

use super::prelude::*;

#[derive(Clone, Default)]
pub struct Misaligned;

impl Rule<'_> for Misaligned {
    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        outcome::is_misaligned(access).then(|| report(cx, access))
    }
}

fn report(cx: &mut Context<'_>, access: &Access) -> Cause {
    if let Some(cause) = cx.blamed_for(access.buffer) {
        return cx.symptom(cause);
    }
    cx.report(Code::Misaligned, Some(access.buffer), |cx| {
        let action = cx.access_words(access);
        let name = cx.name_of(access.buffer);
        let align = access.align;
        let offset = count(access.offset as u64);
        let message =
            format!("{action} at offset {offset} of {name}, an address that is not a multiple of {align}.");
        let fix = format!("Start at a multiple of {align} bytes, or use narrower accesses.");
        Draft::new(message, fix).at(access).address(&cx.evidence.address_spans())
    })
}
