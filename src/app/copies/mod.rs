//! The Copies tab: the copy bench, and pitch and waste against width.

mod bench;
mod drag;
mod feed;
mod panel;

use egui::Ui;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::bench::Bench;
use self::feed::Feed;
use super::code::{self, Listing};
use super::try_it::{self, Attempt};
use super::{View, ViewContext};
use crate::figure::theme::GAP;
use crate::figure::{Figure, page, paint};
use crate::labs::copy::{RunCopy, Settings, Side, TryFaults, source};
use crate::labs::waste::Sweep;
use crate::report::copy::CopyReport;
use crate::report::waste::WasteReport;
use crate::report::{Content, CudaLines, Heading, Playback, Snapshot, Source};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Subject {
    #[default]
    Copy,
    Waste,
}

/// What the controls hold.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
struct Choices {
    subject: Subject,
    copy: Settings,
    sweep: Sweep,
    marked_width: u64,
}

impl Default for Choices {
    fn default() -> Self {
        let copy = Settings::default();
        let sweep = Sweep { element: copy.element, max_width: 1024 };
        Self { subject: Subject::default(), copy, sweep, marked_width: copy.ends.source.size[0] }
    }
}

#[derive(Default)]
pub struct CopiesView {
    choices: Choices,
    copy: Feed<RunCopy, CopyReport>,
    waste: Feed<Sweep, WasteReport>,
    bench: Bench,
    /// The copy on screen, being really made although it may fault the card.
    attempt: Option<Attempt<TryFaults>>,
}

impl CopiesView {
    fn offer_to_try(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        let Some((report, source)) = self.copy.latest.shown() else { return };
        let is_busy = !self.copy.is_current() || self.attempt.is_some();
        if self.choices.subject == Subject::Copy
            && report.seen.is_predicted
            && try_it::offer(ui, "Call not made.", source, is_busy)
        {
            self.attempt = Some(Attempt::start(cx.worker, &TryFaults(report.seen.settings)));
        }
    }

    /// The program's name, its text and its key lines.
    fn code(&self) -> Option<(&'static str, String, String)> {
        Some(match self.choices.subject {
            Subject::Copy => {
                let seen = &self.copy.latest.report()?.seen;
                ("copy.cu", source::program(seen), source::call(seen))
            }
            Subject::Waste => {
                let sweep = self.waste.latest.report()?.pitches.sweep;
                ("waste.cu", sweep.program(), sweep.excerpt())
            }
        })
    }

    fn heading(&self) -> Heading {
        match self.choices.subject {
            Subject::Copy => self.copy.latest.heading(),
            Subject::Waste => self.waste.latest.heading(),
        }
    }
}

impl View for CopiesView {
    fn update(&mut self, cx: &mut ViewContext<'_>) {
        let Choices { subject, copy, sweep, marked_width } = self.choices;
        // An attempt is about the report on screen, so it ends when a newer one is asked for.
        if !self.copy.is_current() {
            self.attempt = None;
        }
        if let Some(result) = Attempt::finish(&mut self.attempt) {
            match (result, self.copy.latest.source()) {
                (Ok(seen), Some(source)) => self.copy.latest.show(CopyReport::new(seen), source),
                (Ok(_), None) => {}
                (Err(failure), _) => self.copy.latest.fail(&failure),
            }
            cx.egui.request_repaint();
        }
        match subject {
            Subject::Copy => self.copy.update(cx, RunCopy(copy), |seen, old| {
                let mut report = CopyReport::new(seen);
                for side in Side::BOTH {
                    let Some(old) = old else { break };
                    let [was, is] =
                        [&old.seen, &report.seen].map(|seen| seen.contents[side].geometry.dense());
                    report.viewpoints[side] =
                        if was == is { old.viewpoints[side] } else { old.viewpoints[side].reset() };
                }
                report
            }),
            Subject::Waste => {
                self.waste.update(cx, sweep, |pitches, _| WasteReport { pitches, marked_width });
            }
        }
        if let Some(report) = self.waste.latest.report_mut() {
            report.marked_width = marked_width;
        }
    }

    fn controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        panel::show(ui, &mut self.choices, self.copy.latest.report().map(|report| &report.seen));
    }

    fn main_controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        panel::row(ui, &mut self.choices);
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        page::heading(ui, &self.heading());
        self.offer_to_try(ui, cx);
        let (mut room, Some((name, program, excerpt))) = (paint::claim(ui), self.code()) else { return };
        if !cx.presenting {
            let listing = code::folded(&mut room).unwrap_or_else(|| {
                let needed = 50.0 + 19.0 * excerpt.lines().count() as f32;
                let listing =
                    room.with_min_y(room.max.y - needed.max(room.height() * 0.18).min(room.height() * 0.3));
                room.max.y = listing.min.y - GAP;
                listing
            });
            let mistake = Some(source::FAULT_MARK);
            code::card(ui, listing, &Listing { name, program: &program, excerpt: &excerpt, mistake }, cx);
        }
        match (self.choices.subject, self.copy.latest.report_mut(), self.waste.latest.report()) {
            (Subject::Copy, Some(report), _) => self.bench.show(ui, room, report, &mut self.choices.copy, cx),
            (Subject::Waste, _, Some(report)) => paint::within(ui, room, |ui| report.draw(ui)),
            _ => {}
        }
    }

    fn source(&self) -> Option<Source> {
        match self.choices.subject {
            Subject::Copy => self.copy.latest.source(),
            Subject::Waste => self.waste.latest.source(),
        }
    }

    fn snapshot(&self) -> Option<Snapshot> {
        match self.choices.subject {
            Subject::Copy => self.copy.latest.snapshot(),
            Subject::Waste => self.waste.latest.snapshot(),
        }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let choices = &mut self.choices;
        match &snapshot.content {
            Content::Copy(report) => {
                choices.subject = Subject::Copy;
                choices.copy = report.seen.settings;
                self.attempt = None;
                self.copy = Feed::resting(RunCopy(choices.copy), (**report).clone(), snapshot.source.clone());
            }
            Content::Waste(report) => {
                choices.subject = Subject::Waste;
                choices.sweep = report.pitches.sweep;
                choices.marked_width = report.marked_width;
                self.waste = Feed::resting(report.pitches.sweep, (**report).clone(), snapshot.source.clone());
            }
            _ => return false,
        }
        true
    }

    fn cuda_lines(&self) -> Option<CudaLines> {
        match self.choices.subject {
            Subject::Copy => self.copy.latest.cuda_lines(),
            Subject::Waste => self.waste.latest.cuda_lines(),
        }
    }

    fn settings(&self) -> Value {
        serde_json::to_value(self.choices).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        self.choices = Choices::deserialize(settings).unwrap_or(self.choices);
    }

    fn playback(&self) -> Option<Playback> {
        self.copy.latest.playback().filter(|_| self.choices.subject == Subject::Copy)
    }

    fn seek(&mut self, step: Option<u64>) {
        self.copy.latest.seek(step);
    }

    fn shortcuts(&self) -> &'static [(&'static str, &'static str)] {
        drag::SHORTCUTS
    }
}
