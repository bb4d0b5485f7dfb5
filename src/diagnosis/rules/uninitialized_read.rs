//! A value that nothing wrote is printed, branched on, or used as an offset or a size.

use super::prelude::*;
use crate::ledger::{BlankRead, VariableId};

#[derive(Clone, Default)]
pub struct UninitializedRead;

impl Rule<'_> for UninitializedRead {
    fn used(&mut self, cx: &mut Context<'_>, &Used { value, purpose }: &Used) -> Option<Cause> {
        let finding = if value.tag.sort() == Sort::Unset {
            cx.report(Code::UninitializedRead, None, |cx| unset(cx, value.tag.number(), purpose))
        } else if let Some(shuffle) = value.tag.shuffle_span() {
            cx.report(Code::UninitializedRead, None, |cx| unoffered(cx, shuffle, purpose))
        } else {
            let read = cx.ledger.provenance.blank_read(value)?;
            cx.report(Code::UninitializedRead, Some(read.origin), |cx| blank(cx, &read, purpose))
        };
        Some(finding)
    }
}

fn unset(cx: &Context<'_>, variable: usize, purpose: Purpose) -> Draft {
    let uses = cx.use_words(purpose);
    let local = cx.ledger.variable(VariableId(variable));
    if local.name.is_empty() {
        let message = format!("{uses} the result of a function that ended without `return`.");
        return Draft::new(message, "Return a value on every path.");
    }
    let message = format!("{uses} a value from `{}` that nothing wrote.", local.name);
    Draft::new(message, "Give it a value before this use.").related(local.span, "declared here")
}

fn unoffered(cx: &Context<'_>, shuffle: Span, purpose: Purpose) -> Draft {
    let message = format!(
        "{} a value that the shuffle on line {} read from a lane outside its mask, which is undefined.",
        cx.use_words(purpose),
        cx.line(shuffle)
    );
    let fix = "Use a shuffle's result only where its source lane is in the mask, or let all lanes take part with a neutral value.";
    Draft::new(message, fix).related(shuffle, "shuffled here")
}

fn blank(cx: &Context<'_>, read: &BlankRead, purpose: Purpose) -> Draft {
    let (lack, fix) = if cx.ledger[read.origin].home == Home::Shared {
        ("no thread had written yet", "Write every element, then `__syncthreads()` before reading.")
    } else if cx.position().thread.is_some_and(|_| cx.ledger[read.origin].home == Home::Device) {
        let fix = "Make sure that an earlier kernel, a copy or a memset covers these bytes. Blocks of one launch do not wait for each other.";
        ("nothing had written", fix)
    } else {
        ("nothing wrote", "Make sure that a kernel, a copy or a memset covers these bytes first.")
    };
    let message = format!("{} a value from {}, which {lack}.", cx.use_words(purpose), cx.blank_place(read));
    cx.with_blank_read(Draft::new(message, fix), read)
}
