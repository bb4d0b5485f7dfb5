//! A line's shared accesses take at least twice the turns that they need.

use super::prelude::*;
use crate::diagnosis::waste;
use crate::ledger::LaunchShape;
use crate::ledger::traffic::{BANK_BYTES, BANKS, Spacing, Traffic};

/// Lanes that lie this many elements apart are taken to go down a column.
const LEAST_ROW: u64 = 8;

#[derive(Clone, Default)]
pub struct BankConflict;

impl Rule<'_> for BankConflict {
    fn kernel_end(&mut self, cx: &mut Context<'_>, end: &KernelEnd<'_>) -> Option<Cause> {
        let is_wasteful =
            |line: &Traffic| line.site.kind.is_shared() && line.cost.units >= 2 * line.cost.needed_units;
        waste::report(cx, end, Code::BankConflict, is_wasteful, |cx, line| describe(cx, line, end.shape));
        None
    }
}

fn describe(cx: &Context<'_>, line: &Traffic, shape: LaunchShape) -> Draft {
    let apart = match line.spacing {
        Some(Spacing::Even(step)) if step > line.lane_bytes => format!(", {} apart,", size::bytes(step)),
        _ => String::new(),
    };
    let message = format!(
        "{} takes {} turns where {} would do: its threads want different words{apart} of the same bank.",
        waste::request_words(cx, line),
        waste::each(line.cost.units, line),
        waste::each(line.cost.needed_units, line),
    );
    Draft::new(message, fix(cx, line, shape))
}

fn fix(cx: &Context<'_>, line: &Traffic, shape: LaunchShape) -> String {
    if let Some(name) = waste::struct_stepped_over(cx, line) {
        return format!("Keep each member of `{name}` in an array of its own.");
    }
    let element =
        cx.ledger.element_of(line.site.buffer).and_then(|element| element.bytes).unwrap_or(line.lane_bytes);
    let slot = element.max(BANK_BYTES);
    // The rows of threads that are served together each need a bank beside the first row's.
    let width = u64::from(shape.block[0]);
    let rows = (BANKS * BANK_BYTES / slot / width).clamp(1, shape.block_threads() / width);
    let padded = |step: u64| (step + rows * slot).next_multiple_of(2 * rows * slot) - rows * slot;
    match line.spacing {
        Some(Spacing::Even(step)) if step >= LEAST_ROW * slot && padded(step) > step => format!(
            "Pad each row of {} elements to {}, so that the elements of a column lie in different banks.",
            step / element,
            padded(step) / element
        ),
        Some(Spacing::Even(step)) if step <= line.lane_bytes => {
            "A warp spans several rows here, and the gaps between them put two in the same banks. Leave the gaps out, \
             or make the block 32 threads wide."
                .to_owned()
        }
        Some(Spacing::Scattered) | None => {
            "Arrange the indices so that the threads of a warp want different banks, or the very same word. \
             A word's bank is its index modulo 32."
                .to_owned()
        }
        _ => "Let neighbouring threads take neighbouring elements, as in `s[t]` and `s[t + half]`.".to_owned(),
    }
}
