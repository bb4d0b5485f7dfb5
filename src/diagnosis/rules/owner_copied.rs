//! A copy of an object runs its destructor, and so releases memory that the original still holds.
//!
//! That is no mistake until the memory is used or released again. The finding then names the copy as the cause.

use std::collections::BTreeMap;

use super::prelude::*;

const FIX: &str = "Pass the pointer itself, or a view with no destructor, and forbid copies of the owner with \
                   `= delete`.";
const HOST_FIX: &str = "Pass it by reference or move it, and give the class a copy constructor that \
                        allocates, or forbid copies with `= delete`.";

#[derive(Clone)]
struct EarlyRelease {
    destruction: Destruction,
    /// The launch that the copy was made for, and its kernel.
    launch: Option<(Span, String)>,
    /// The original's name, which may be gone by the time of the finding.
    survivor: String,
}

#[derive(Clone, Default)]
pub struct OwnerCopied {
    releases: BTreeMap<BufferId, EarlyRelease>,
    last_launch: Option<(Span, String)>,
    /// The buffers that the last launch's struct arguments point at.
    held_by_arguments: Vec<BufferId>,
}

impl Rule<'_> for OwnerCopied {
    fn launch(&mut self, cx: &mut Context<'_>, launch: &Launch<'_>) -> Option<Cause> {
        self.last_launch = Some((cx.span(), launch.kernel.to_owned()));
        None
    }

    fn launch_end(&mut self, cx: &mut Context<'_>, end: &LaunchEnd<'_>) -> Option<Cause> {
        let buffers = end.arguments.iter().filter_map(|argument| argument.tag.buffer());
        let structs = buffers.filter(|&id| cx.ledger[id].is_kernel_argument());
        self.held_by_arguments = structs.flat_map(|id| cx.evidence.pointed_at_from(id)).collect();
        None
    }

    fn release(&mut self, cx: &mut Context<'_>, release: &Release) -> Option<Cause> {
        let id = release.buffer;
        if !cx.ledger[id].is_live() {
            let again = format!("`{}` releases it again", release.by.name());
            return self.report(cx, Code::DoubleFree, id, |_| again);
        }
        let destruction = cx.evidence.destruction_of_copy(id)?;
        let is_argument = self.held_by_arguments.contains(&id) && cx.ledger.label(destruction.copy).is_none();
        let is_same_type = cx.ledger[destruction.copy].element == cx.ledger[destruction.survivor].element;
        if is_argument || is_same_type {
            let launch = self.last_launch.clone().filter(|_| is_argument);
            let part = if is_same_type { "" } else { "an object in " };
            let survivor = format!("{part}{}", cx.name_of(destruction.survivor));
            self.releases.insert(id, EarlyRelease { destruction, launch, survivor });
        }
        None
    }

    fn access(&mut self, cx: &mut Context<'_>, access: &Access) -> Option<Cause> {
        let what = |cx: &Context<'_>| format!("{} of it", cx.access_words(access));
        self.report(cx, Code::UseAfterFree, access.buffer, what)
    }

    fn handed(&mut self, cx: &mut Context<'_>, handed: &Handed<'_>) -> Option<Cause> {
        let what = |cx: &Context<'_>| format!("{} of it", cx.action_words(handed.action));
        self.report(cx, Code::UseAfterFree, handed.buffer, what)
    }
}

impl OwnerCopied {
    /// `what` says what is done with the released memory.
    fn report(
        &self,
        cx: &mut Context<'_>,
        code: Code,
        id: BufferId,
        what: impl FnOnce(&Context<'_>) -> String,
    ) -> Option<Cause> {
        let EarlyRelease { destruction, launch, survivor } = self.releases.get(&id)?;
        let released = cx.ledger[id].released?;
        let span = launch.as_ref().map_or(destruction.span, |(span, _)| *span);
        // The copy of an object with several buffers is one mistake.
        let same_copy = cx.findings.find(|entry| {
            matches!(entry.finding.code, Code::UseAfterFree | Code::DoubleFree)
                && cx.share_a_line(entry.finding.position.span, span)
        });
        if let Some(cause) = same_copy {
            return Some(cx.symptom(cause));
        }
        Some(cx.report_on(span, code, Some(id), |cx| {
            let (copy, fix) = match launch {
                Some((_, kernel)) => (
                    format!(
                        "Launching `{kernel}` copies {survivor}, and the host destroys its duplicate at once"
                    ),
                    FIX,
                ),
                None => (format!("A copy of {survivor} that shares its pointer is destroyed here"), HOST_FIX),
            };
            let message = format!(
                "{copy}. Its destructor releases {}, and then on line {} {}.",
                cx.name_of(id),
                cx.line(cx.span()),
                what(cx)
            );
            Draft::new(message, fix)
                .whole(cx.ledger, id)
                .related(released.span, "the destructor releases it here")
                .related(cx.span(), "the damage shows here")
                .related(cx.evidence.caller(), "called from here")
                .origin(cx.ledger, id)
        }))
    }
}
