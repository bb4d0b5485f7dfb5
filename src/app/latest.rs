//! A view's newest result: what was last asked, the report on screen, and why there is no newer one.

use crate::report::{Content, CudaLines, Heading, Playback, Report, Snapshot, Source};
use crate::worker::Worker;

/// `Q` is all that the report `R` depends on. How it is asked for is the view's own business.
pub struct Latest<R, Q = ()> {
    /// The last question, whether its answer came, failed or is still on its way.
    pub asked: Option<Q>,
    /// The [`Worker::identity`] that was picked when the view last looked. A stored report has none.
    worker: Option<u64>,
    shown: Option<(R, Source)>,
    /// Why the last question got no report.
    pub problem: Option<String>,
}

impl<R, Q> Default for Latest<R, Q> {
    fn default() -> Self {
        Self { asked: None, worker: None, shown: None, problem: None }
    }
}

impl<R: Report + Clone + Into<Content>, Q: PartialEq> Latest<R, Q> {
    /// Shows a stored report as the answer to `question`, so that nothing runs until that changes.
    pub fn resting(question: Q, report: R, source: Source) -> Self {
        Self { asked: Some(question), shown: Some((report, source)), ..Self::default() }
    }

    /// Whether the user has picked another source since the last call. That forgets the question.
    pub fn source_changed(&mut self, worker: &Worker) -> bool {
        let is_changed = self.worker.replace(worker.identity()).is_some_and(|old| old != worker.identity());
        if is_changed {
            self.asked = None;
        }
        is_changed
    }

    pub fn has_asked(&self, question: &Q) -> bool {
        self.asked.as_ref() == Some(question)
    }

    pub fn show(&mut self, report: R, source: Source) {
        self.shown = Some((report, source));
        self.problem = None;
    }

    /// The last report stays on screen.
    pub fn fail(&mut self, cause: &impl ToString) {
        self.problem = Some(cause.to_string());
    }

    /// Leaves nothing on screen.
    pub fn take_report(&mut self) -> Option<R> {
        self.shown.take().map(|(report, _)| report)
    }

    pub fn shown(&self) -> Option<(&R, &Source)> {
        self.shown.as_ref().map(|(report, source)| (report, source))
    }

    pub fn report(&self) -> Option<&R> {
        self.shown.as_ref().map(|(report, _)| report)
    }

    pub fn report_mut(&mut self) -> Option<&mut R> {
        self.shown.as_mut().map(|(report, _)| report)
    }

    pub fn source(&self) -> Option<Source> {
        self.shown.as_ref().map(|(_, source)| source.clone())
    }

    pub fn snapshot(&self) -> Option<Snapshot> {
        self.shown.clone().map(|(report, source)| Snapshot::new(source, report))
    }

    /// The problem takes the heading's place, when there is one.
    pub fn heading(&self) -> Heading {
        Heading::of_last_run(self.report().map(Report::heading), self.problem.as_deref())
    }

    pub fn cuda_lines(&self) -> Option<CudaLines> {
        self.report()?.cuda_lines()
    }

    pub fn playback(&self) -> Option<Playback> {
        self.report()?.playback()
    }

    pub fn seek(&mut self, step: Option<u64>) {
        if let Some(report) = self.report_mut() {
            report.seek(step);
        }
    }
}
