//! Runs a job that keeps nothing in the worker, and runs it again when its settings change.

use crate::app::ViewContext;
use crate::app::latest::Latest;
use crate::labs::Job;
use crate::report::{Content, Report, Source};
use crate::worker::{Slot, Status};

pub struct Feed<J: Job, R> {
    pub latest: Latest<R, J>,
    slot: Slot<J>,
}

impl<J: Job, R> Default for Feed<J, R> {
    fn default() -> Self {
        Self { latest: Latest::default(), slot: Slot::default() }
    }
}

impl<J: Job + PartialEq, R: Report + Clone + Into<Content>> Feed<J, R> {
    pub fn resting(job: J, report: R, source: Source) -> Self {
        Self { latest: Latest::resting(job, report, source), slot: Slot::default() }
    }

    /// `make` turns an answer into a report, given the one that it replaces.
    pub fn update(&mut self, cx: &ViewContext<'_>, job: J, make: impl FnOnce(J::Output, Option<&R>) -> R) {
        if self.latest.source_changed(cx.worker) {
            self.slot.clear();
        }
        if !self.latest.has_asked(&job) {
            self.slot.request(cx.worker, &job);
            self.latest.asked = Some(job);
        }
        let Some(result) = self.slot.poll_or_cancelled() else { return };
        match (result, cx.worker.status()) {
            (Ok(output), Status::Ready(opened)) => {
                let report = make(output, self.latest.report());
                self.latest.show(report, Source::of(&opened.info));
            }
            // The worker ended just after it answered, so the source is not known: ask its successor.
            (Ok(_), _) => self.latest.asked = None,
            (Err(failure), _) => self.latest.fail(&failure),
        }
        cx.egui.request_repaint();
    }

    /// Whether the report on screen answers the last request.
    pub fn is_current(&self) -> bool {
        !self.slot.is_busy() && self.latest.problem.is_none()
    }
}
