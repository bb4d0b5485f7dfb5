//! A real card ran a kernel whose accesses nobody saw, and it faulted or was given a doubtful pointer.
//!
//! A kernel may ignore a pointer, and a number may look like one. So an argument is blamed only when its type is a
//! pointer and the card then met an illegal address. Short of that it is only mentioned.

use super::prelude::*;
use crate::backend::DriverError;
use crate::ledger::status;

const FIND_THE_ACCESS: &str =
    "NVIDIA's compute-sanitizer finds the access itself, as `memloupe run` does in a small C++ program.";
const READ_THE_ASSERTION: &str = "The program's standard error has the assertion. In a framework's kernel, \
    it most often means an index or a label that is out of range.";
/// The status after a kernel's assertion has failed.
const ASSERTION_FAILED: u32 = 710;

#[derive(Clone, Default)]
pub struct SuspectLaunches;

impl Rule<'_> for SuspectLaunches {
    fn faulted(&mut self, cx: &mut Context<'_>, fault: &Faulted<'_>) -> Option<Cause> {
        let doubts = doubts(cx, fault);
        let proof =
            doubts.iter().find(|(_, argument)| argument.is_pointer && argument.target != Target::Null);
        let culprit = proof.or(doubts.first()).map(|&(suspect, _)| suspect).or(fault.suspects.last());
        let shown_at = cx.position();
        let position = culprit.map_or(shown_at, |suspect| Position {
            span: suspect.span,
            step: suspect.step,
            thread: None,
        });
        let (code, buffer) = match proof.map(|(_, argument)| argument.target) {
            Some(Target::Released(buffer)) => (Code::UseAfterFree, Some(buffer)),
            Some(_) => (Code::DeviceDerefHost, None),
            None if fault.status == DriverError::MISALIGNED_ADDRESS.0 => (Code::Misaligned, None),
            None => (Code::Crash, None),
        };
        Some(cx.report_at(position, code, buffer, |cx| {
            let draft = match proof {
                Some(&(suspect, argument)) => blame(cx, suspect.kernel, argument),
                None => list_suspects(cx, fault, doubts.first().copied()),
            };
            let mut draft = draft.related(shown_at.span, "the fault shows here");
            if culprit.is_some_and(|suspect| suspect.is_placed_by_kin) {
                draft.message += " The line is that of the kernel's first launch.";
            }
            draft
        }))
    }

    fn stale_argument(&mut self, cx: &mut Context<'_>, stale: &StaleArgument<'_>) -> Option<Cause> {
        let Target::Released(buffer) = stale.argument.target else { return None };
        let cause = cx.report(Code::UseAfterFree, Some(buffer), |cx| {
            let message = format!(
                "{}. A card does not notice every use of released memory, and a trace cannot see whether the kernel follows it.",
                argument_words(cx, stale.kernel, &stale.argument)
            );
            let fix = "Release it only after its last use. If the kernel ignores it, pass a null pointer.";
            Draft { is_unproven: true, ..with_release(cx, Draft::new(message, fix), buffer) }
        });
        cx.findings.repeat(cause, stale.count - 1);
        Some(cause)
    }
}

/// The arguments that would explain an illegal address, the likeliest first.
fn doubts<'a>(cx: &Context<'_>, fault: &'a Faulted<'a>) -> Vec<(&'a Suspect<'a>, &'a SuspectArgument)> {
    let all = fault
        .suspects
        .iter()
        .flat_map(|suspect| suspect.arguments.iter().map(move |argument| (suspect, argument)));
    let could_fault = |argument: &SuspectArgument| {
        fault.status == DriverError::ILLEGAL_ADDRESS.0
            && !(argument.target == Target::Pageable && cx.ledger.device.info.kernels_reach_pageable)
    };
    let mut doubts: Vec<_> = all.filter(|(_, argument)| could_fault(argument)).collect();
    doubts
        .sort_by_key(|(_, argument)| (argument.target == Target::Null, argument.target != Target::Pageable));
    doubts
}

fn argument_words(cx: &Context<'_>, kernel: &str, argument: &SuspectArgument) -> String {
    let holder = match argument.index {
        Some(index) if argument.is_pointer => format!("argument {} of `{kernel}` is", index + 1),
        Some(index) => format!("argument {} of `{kernel}` holds", index + 1),
        None => format!("a buffer that `{kernel}` is given holds"),
    };
    match argument.target {
        Target::Null => format!("{holder} a null pointer"),
        Target::Pageable => format!("{holder} {:#x}, an address in pageable host memory", argument.address),
        Target::Released(buffer) => {
            let released = cx.ledger[buffer].released.map(|released| {
                format!(", which `{}` released on line {}", released.by.name(), cx.line(released.span))
            });
            format!("{holder} a pointer into {}{}", cx.name_of(buffer), released.unwrap_or_default())
        }
    }
}

fn with_release(cx: &Context<'_>, draft: Draft, buffer: BufferId) -> Draft {
    let released = cx.ledger[buffer].released.map(|released| released.span);
    draft.whole(cx.ledger, buffer).related(released, "released here").origin(cx.ledger, buffer)
}

fn blame(cx: &Context<'_>, kernel: &str, argument: &SuspectArgument) -> Draft {
    let message =
        format!("{}, and the card then met an illegal address.", argument_words(cx, kernel, argument));
    match argument.target {
        Target::Released(buffer) => {
            with_release(cx, Draft::new(message, "Release it only after its last use."), buffer)
        }
        _ => Draft::new(
            message,
            "Copy it to memory from `cudaMalloc` and pass that, or allocate it with `cudaHostAlloc`.",
        ),
    }
}

fn list_suspects(
    cx: &Context<'_>,
    fault: &Faulted<'_>,
    doubt: Option<(&Suspect<'_>, &SuspectArgument)>,
) -> Draft {
    let error = status::name(fault.status);
    let mut kernels: Vec<String> = Vec::new();
    for name in fault.suspects.iter().rev().map(|suspect| format!("`{}`", suspect.kernel)) {
        if !kernels.contains(&name) {
            kernels.push(name);
        }
    }
    let is_certain = fault.suspects.len() == 1 && !fault.has_more;
    let mut message = match &kernels[..] {
        [] => format!("The card stopped with {error}, and no launch was under way."),
        [kernel] if !fault.has_more => format!("{kernel} faulted with {error}."),
        _ => {
            let rest = if kernels.len() > 3 || fault.has_more { " and earlier ones" } else { "" };
            let newest = kernels[..kernels.len().min(3)].join(", ");
            format!(
                "A kernel faulted with {error}. Nothing had waited for these, newest first: {newest}{rest}."
            )
        }
    };
    if let Some((suspect, argument)) = doubt {
        message = format!("{message} A possible cause: {}.", argument_words(cx, suspect.kernel, argument));
    }
    let narrow = if is_certain {
        ""
    } else {
        "`memloupe trace --bytes` waits after each launch, and so names the one. "
    };
    let next = if fault.status == ASSERTION_FAILED { READ_THE_ASSERTION } else { FIND_THE_ACCESS };
    let draft = Draft::new(message, format!("{narrow}{next}"));
    let mut others: Vec<Span> = fault.suspects.iter().rev().map(|suspect| suspect.span).collect();
    others.dedup();
    others.into_iter().take(3).fold(draft, |draft, span| draft.related(span, "or this launch"))
}
