//! Stepping through a program as a playback, for export.

use super::ProgramReport;
use crate::program::{Film, Reel};
use crate::report::{Content, Playback, Snapshot, Source};

impl Snapshot {
    /// The job that a program's picture needs before it can be played back.
    pub fn film(&self) -> Option<Film> {
        let Content::Program(report) = &self.content else { return None };
        (report.closeup.is_none() && report.run.timeline.count > 0).then(|| Film {
            source: report.source.clone(),
            thread: report.moment.thread().map(|at| at.thread),
            open: report.opened.map(|opened| opened.buffer),
        })
    }

    /// Takes the answer to [`Snapshot::film`]. Every frame then comes from the device that gave it.
    pub fn load_reel(&mut self, reel: Reel) {
        let Content::Program(report) = &mut self.content else { return };
        self.source = Source::of(&reel.device).of_run(&reel.run);
        report.thread = reel.thread;
        report.reel = reel.moments.into();
    }
}

impl ProgramReport {
    pub(super) fn reel_playback(&self) -> Option<Playback> {
        let steps = self.reel.len().checked_sub(1)? as u64;
        let position = self.reel.iter().position(|moment| moment.at == self.moment.at);
        Some(Playback { unit: "step", steps, position: position.map(|index| index as u64), is_ordered: true })
    }

    pub(super) fn wind_reel(&mut self, frame: Option<u64>) {
        let Some(last) = self.reel.len().checked_sub(1) else { return };
        let index = frame.map_or(last, |frame| frame.min(last as u64) as usize);
        self.moment = self.reel[index].clone();
        self.previous = index.checked_sub(1).map(|before| self.reel[before].state.clone());
        self.keep_selection_inside();
        self.refold();
    }
}
