//! Keeps the report on screen in step with the source and the chosen moment, by way of the worker.

use std::task::Poll;

use crate::app::latest::Latest;
use crate::app::try_it::Attempt;
use crate::labs::{Faults, LabError};
use crate::memory::TileRequest;
use crate::program::exercise::Exercise;
use crate::program::{
    AccessChoice, BufferId, BufferTiles, Bytes, Ending, FollowThread, Look, Moment, Position, ProgramSource,
    RunAndLook, SeekLine, Seen, SourceLine, ThreadId,
};
use crate::report::program::{OpenBuffer, ProgramReport, sample_words};
use crate::report::{self, Snapshot};
use crate::worker::{Failure, Slot, Ticket, Worker};

use super::document::Document;
use super::lens::Lens;

/// A typist's pause after which the program is run again.
const PAUSE_SECONDS: f64 = 0.35;

/// All that a report depends on.
pub type Request = (ProgramSource, Option<Exercise>);

fn request_of(document: &Document) -> Request {
    (document.source(), document.exercise.clone())
}

#[derive(Default)]
pub struct Feed {
    pub latest: Latest<ProgramReport, Request>,
    /// While the source is refused, the last report that had a picture.
    pub last_good: Option<ProgramReport>,
    pub lens: Lens,
    /// The moment wanted, which the report may not have reached yet.
    at: Option<Position>,
    /// The report came from a scene or a capture, and the worker knows nothing of it.
    is_stored: bool,
    /// The report is of the program that was open before, and stays only until this one has run.
    is_left_over: bool,
    due_at: f64,
    /// The finding to put in focus when the run in progress ends.
    kept_finding: Option<usize>,
    run: Slot<RunAndLook>,
    /// The one run that may fault the card.
    attempt: Option<Attempt<RunAndLook>>,
    look: Slot<Look>,
    follow: Option<Ticket<FollowThread>>,
    seek: Option<(SourceLine, Ticket<SeekLine>)>,
    tiles: (Slot<BufferTiles>, Vec<TileRequest>),
    writer: (Slot<Bytes>, Option<u64>),
    keep: Option<(Snapshot, Ticket<Look>)>,
}

impl Feed {
    /// Shows a stored report, and runs nothing until something is asked that it cannot answer.
    pub fn resting_on(report: ProgramReport, source: report::Source, document: &Document) -> Self {
        let lens = Lens::resting_on(&report);
        Self {
            latest: Latest::resting(request_of(document), report, source),
            lens,
            is_stored: true,
            ..Self::default()
        }
    }

    pub fn report(&self) -> Option<&ProgramReport> {
        self.latest.report()
    }

    pub fn report_mut(&mut self) -> Option<&mut ProgramReport> {
        self.latest.report_mut()
    }

    pub fn position(&self) -> Position {
        self.at.or(self.report().map(|report| report.moment.at)).unwrap_or(Position::END)
    }

    pub fn is_running(&self) -> bool {
        self.run.is_busy() || self.attempt.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.is_running() || self.look.is_busy() || self.seek.is_some() || self.lens.is_busy()
    }

    pub fn wait_for_a_pause(&mut self, now: f64) {
        self.due_at = now + PAUSE_SECONDS;
    }

    pub fn cancel(&mut self) {
        if self.is_running() {
            self.latest.fail(&"The run was cancelled.");
        }
        self.run.clear();
        self.forget_moment();
        let shown = self.report().and_then(|report| report.closeup.as_ref());
        self.lens.choice = shown.map(|shown| shown.closeup.choice());
    }

    pub fn run_again(&mut self) {
        self.latest.asked = None;
        self.due_at = 0.0;
    }

    /// For another program, whose buffers and picture have nothing to do with these.
    pub fn turn_page(&mut self) {
        self.run.clear();
        self.forget_moment();
        self.run_again();
        self.last_good = None;
        self.lens = Lens::default();
        self.is_left_over = true;
        if let Some(report) = self.report_mut() {
            report.opened = None;
        }
    }

    fn forget_moment(&mut self) {
        self.attempt = None;
        self.look.clear();
        self.lens.cancel();
        (self.at, self.follow, self.seek, self.tiles, self.writer) = Default::default();
    }

    /// Whether [`Feed::update`] is about to run the program.
    pub fn is_due(&self, ctx: &egui::Context, document: &Document) -> bool {
        self.due_at <= ctx.input(|input| input.time) && !self.latest.has_asked(&request_of(document))
    }

    /// Gives a sentence for the user when a search or a move came to nothing.
    pub fn update(&mut self, ctx: &egui::Context, worker: &Worker, document: &Document) -> Option<String> {
        if self.latest.source_changed(worker) {
            self.run.clear();
            self.run_again();
        }
        let wait_seconds = self.due_at - ctx.input(|input| input.time);
        if !self.latest.has_asked(&request_of(document)) {
            if wait_seconds > 0.0 {
                ctx.request_repaint_after_secs(wait_seconds as f32);
            } else {
                self.kept_finding = None;
                self.start_run(worker, document, None);
            }
        }
        let was_busy = self.is_busy();
        match self.run.poll().or_else(|| Attempt::finish(&mut self.attempt)) {
            Some(Ok(seen)) => self.take_run(worker, document, seen),
            Some(Err(failure)) => self.latest.fail(&failure),
            None => {}
        }
        match self.look.poll() {
            Some(Ok(moment)) => self.take_moment(worker, moment),
            Some(Err(failure)) => {
                self.latest.fail(&failure);
                self.at = None;
            }
            None => {}
        }
        let was_following = self.follow.is_some();
        let remark = self.poll_seek(worker, document).or_else(|| self.poll_follow(worker, document));
        let failure = self.latest.report_mut().and_then(|report| self.lens.poll(report));
        let remark = remark.or(failure.map(|failure| failure.to_string()));
        if self.poll_details() || was_following != self.follow.is_some() || was_busy != self.is_busy() {
            ctx.request_repaint();
        }
        remark
    }

    fn open_buffer(&self) -> Option<BufferId> {
        Some(self.report()?.opened?.buffer)
    }

    fn run_job(&self, document: &Document, at: Option<Position>, faults: Faults) -> RunAndLook {
        let asked = document.exercise.as_ref().and_then(|exercise| exercise.asked);
        let code = document.taught().map(|(lesson, _)| lesson.code).or(asked.map(|asked| asked.code));
        let source = document.source();
        RunAndLook { wish: self.lens.wish(&source), source, code, at, open: self.open_buffer(), faults }
    }

    fn start_run(&mut self, worker: &Worker, document: &Document, at: Option<Position>) {
        self.forget_moment();
        self.run.request(worker, &self.run_job(document, at, Faults::Predict));
        self.latest.asked = Some(request_of(document));
        self.at = at;
        self.latest.problem = None;
    }

    /// Whether the report is of this very document, and no other is on its way.
    pub fn is_current(&self, document: &Document) -> bool {
        let is_same = |report: &ProgramReport| report.source == document.source();
        !self.is_running() && self.report().is_some_and(is_same)
    }

    /// Really launches the kernels that were kept from the card, once.
    pub fn try_faults(&mut self, worker: &Worker, document: &Document) {
        if self.is_current(document) {
            self.forget_moment();
            self.kept_finding = None;
            self.attempt = Some(Attempt::start(worker, &self.run_job(document, None, Faults::Try)));
        }
    }

    fn take_run(&mut self, worker: &Worker, document: &Document, seen: Seen) {
        let Seen { source, mut run, mut moment, mut closeup, device, handover } = seen;
        if let Some(adopt) = handover.filter(|_| !self.run.is_busy()) {
            worker.submit(&adopt);
        }
        run.repairs.splice(..0, document.all_repairs());
        let origin = report::Source::of(&device).of_run(&run);
        let mut report = ProgramReport::new(document.file_name(), source, run);
        if let Some((lesson, is_fixed)) = document.taught() {
            report = report.teaching(lesson, is_fixed);
            // The explanation and the marks of the fix are true of the lesson's own text only.
            report.lesson.take_if(|_| document.has_edits());
        }
        if let Some(exercise) = &document.exercise {
            report.set_as_exercise(exercise);
        }
        report.finding = self.kept_finding.or(report.finding);
        // The worker went to the most telling moment, which is the answer.
        let shows_task = report.exercise.is_some() && report.finding.is_none() && self.at.is_none();
        if shows_task {
            moment = ProgramReport::task_moment();
        }
        closeup.take_if(|_| shows_task || report.hides_answer());
        let old = self.latest.take_report();
        // A race opens its own bytes, unless a moment was asked for. Else what was open stays so.
        let contested = report.opened.filter(|_| self.at.is_none());
        let is_kept =
            |opened: &OpenBuffer| contested.is_none_or(|contested| contested.buffer == opened.buffer);
        report.opened =
            old.as_ref().and_then(|old| old.opened).filter(is_kept).or(contested).filter(|_| !shows_task);
        let is_refused = |report: &ProgramReport| matches!(report.run.ending, Ending::Refused(_));
        if !is_refused(&report) {
            let before = old.as_ref().filter(|old| !is_refused(old)).or(self.last_good.as_ref());
            self.lens.take_run(&mut report, before.filter(|_| !self.is_left_over), closeup);
        }
        let is_same_program = |old: &ProgramReport| old.name == report.name && !is_refused(old);
        self.last_good =
            old.filter(is_same_program).or(self.last_good.take()).filter(|_| is_refused(&report));
        self.latest.show(report, origin);
        self.is_stored = false;
        self.is_left_over = false;
        self.take_moment(worker, moment);
    }

    fn take_moment(&mut self, worker: &Worker, moment: Moment) {
        let Some(report) = self.latest.report_mut() else { return };
        let thread = moment.thread().map(|at| at.thread);
        if thread != report.moment.thread().map(|at| at.thread) {
            report.thread = None;
            let source = report.source.clone();
            self.follow = thread.map(|thread| worker.submit(&FollowThread { source, thread }));
        }
        let before = std::mem::replace(&mut report.moment, moment).state;
        report.previous = (!before.frames.is_empty()).then_some(before);
        report.keep_selection_inside();
        report.refold();
        (self.tiles, self.writer) = Default::default();
    }

    pub fn go_to(&mut self, worker: &Worker, document: &Document, at: Position) {
        let Some(report) = self.latest.report() else { return };
        let open = self.open_buffer();
        let has_bytes = open.is_none_or(|buffer| report.moment.bytes_of(buffer).is_some());
        if self.is_running() || (at == report.moment.at && has_bytes && !self.look.is_busy()) {
            return;
        }
        if self.is_stored {
            self.kept_finding = report.finding;
            return self.start_run(worker, document, Some(at));
        }
        self.look.request(worker, &Look { source: report.source.clone(), at, open, keeps_bytes: false });
        self.at = Some(at);
    }

    /// Shows a request in place of the memory.
    pub fn examine(&mut self, worker: &Worker, document: &Document, choice: AccessChoice) {
        let Some(report) = self.latest.report().filter(|_| !self.is_running()) else { return };
        self.lens.choose(choice, report);
        if self.is_stored {
            self.kept_finding = report.finding;
            return self.start_run(worker, document, Some(report.moment.at));
        }
        self.lens.ask(worker, &report.source);
    }

    pub fn close_closeup(&mut self) {
        if let Some(report) = self.latest.report_mut() {
            self.lens.close(report);
        }
    }

    /// Goes to the next time that `line` runs: on the host, or else in one of `threads`.
    pub fn seek(&mut self, worker: &Worker, line: SourceLine, from: Position, threads: Vec<ThreadId>) {
        let Some(report) = self.report().filter(|_| !self.is_running()) else { return };
        let source = report.source.clone();
        let host_step = report.moment.state.step;
        self.seek = Some((line, worker.submit(&SeekLine { source, line, from, host_step, threads })));
    }

    fn poll_seek(&mut self, worker: &Worker, document: &Document) -> Option<String> {
        let (line, result) = self.seek.as_mut().and_then(|(line, ticket)| Some((*line, ticket.poll()?)))?;
        self.seek = None;
        match result {
            Ok(Some(at)) => self.go_to(worker, document, at),
            Ok(None) => {
                let line = self.report()?.run.named(line);
                return Some(format!(
                    "Neither the host nor a kernel's first thread runs a statement on line {line}."
                ));
            }
            Err(failure) => return Some(failure.to_string()),
        }
        None
    }

    /// A thread that never ran, as in a block left out of a sample, has no moments: the host's takes their place.
    fn poll_follow(&mut self, worker: &Worker, document: &Document) -> Option<String> {
        let result = self.follow.as_mut()?.poll()?;
        self.follow = None;
        let report = self.report_mut()?;
        match result {
            Ok(timeline) => report.thread = Some(timeline),
            Err(Failure::Lab(LabError::Refused(reason))) => {
                let launch = report.call(report.moment.thread()?.thread.call)?;
                let sample = sample_words(launch).map(|words| format!(" Only {words}.")).unwrap_or_default();
                let after = Position::Host(launch.step.saturating_add(1));
                self.go_to(worker, document, after);
                return Some(format!("{reason}{sample}"));
            }
            Err(_) => {}
        }
        None
    }

    /// Asks for the tiles that the canvas lacks, and for the writer of the byte at `offset`.
    pub fn fetch_details(&mut self, worker: &Worker, missing: &[TileRequest], offset: Option<u64>) {
        let Some(report) = self.latest.report().filter(|_| !self.is_stored && !self.is_busy()) else {
            return;
        };
        let Some((_, buffer, bytes)) = report.opened_bytes() else { return };
        let source = || report.source.clone();
        let at = report.moment.at;
        let buffer = buffer.id;
        if !missing.is_empty() && missing != self.tiles.1 {
            let geometry = bytes.contents.geometry;
            let requests = missing.to_vec();
            self.tiles.1.clone_from(&requests);
            self.tiles.0.request(worker, &BufferTiles { source: source(), at, buffer, geometry, requests });
        }
        if let Some(offset) =
            offset.filter(|&offset| bytes.writer(offset).is_none() && self.writer.1 != Some(offset))
        {
            self.writer.1 = Some(offset);
            self.writer.0.request(worker, &Bytes { source: source(), at, buffer, offset, bytes: 1 });
        }
    }

    /// Gives whether anything came. A detail that fails to come is simply not shown.
    fn poll_details(&mut self) -> bool {
        let Some(report) = self.latest.report_mut() else { return false };
        let tiles = self.tiles.0.poll().and_then(Result::ok);
        let range = self.writer.0.poll().and_then(Result::ok);
        let has_news = tiles.is_some() || range.is_some();
        let open = report.opened.map(|opened| opened.buffer);
        if let Some(bytes) = report.moment.bytes.iter_mut().find(|bytes| Some(bytes.buffer) == open) {
            if let Some(tiles) = tiles {
                bytes.contents.set_viewed(tiles);
            }
            range.into_iter().flat_map(|range| range.writers).for_each(|writer| bytes.learn(writer));
        }
        has_news
    }

    /// The picture as it was at the first call, with the bytes of its buffers.
    pub fn snapshot_to_keep(&mut self, worker: &Worker) -> Poll<Option<Snapshot>> {
        if let Some((snapshot, ticket)) = &mut self.keep {
            let Some(result) = ticket.poll() else { return Poll::Pending };
            add_bytes(snapshot, result);
            return Poll::Ready(self.keep.take().map(|(snapshot, _)| snapshot));
        }
        // Its source is no longer on screen, and so must not go into a file.
        if self.is_left_over {
            return Poll::Ready(None);
        }
        let is_live = !self.is_stored && !self.is_running();
        let (Some(snapshot), Some(report)) = (self.latest.snapshot(), self.report()) else {
            return Poll::Ready(None);
        };
        if !is_live || report.moment.state.buffers.is_empty() {
            return Poll::Ready(Some(snapshot));
        }
        let look = Look { at: report.moment.at, ..report.look() };
        self.keep = Some((snapshot, worker.submit(&look)));
        Poll::Pending
    }
}

/// Without the bytes, the picture is still worth keeping.
fn add_bytes(snapshot: &mut Snapshot, result: Result<Moment, Failure>) {
    let (report::Content::Program(report), Ok(moment)) = (&mut snapshot.content, result) else { return };
    let mut seen = std::mem::replace(&mut report.moment.bytes, moment.bytes);
    seen.retain(|bytes| report.moment.bytes_of(bytes.buffer).is_none());
    report.moment.bytes.append(&mut seen);
    report.refold();
}
