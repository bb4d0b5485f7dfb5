//! The Mapping tab: its state, and its traffic with the workers.

mod panel;
mod picture;

use std::task::Poll;
use std::time::Duration;

use egui::Ui;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::background::Task;
use super::latest::Latest;
use super::{View, ViewContext, try_it};
use crate::backend::DeviceInfo;
use crate::figure::page;
use crate::labs::Faults;
use crate::labs::mapping::{AccessTable, Arrange, Observation, Settings};
use crate::memory::size::MIB;
use crate::memory::{HostFlags, MemoryKind};
use crate::report::mapping::{MappingReport, Picture};
use crate::report::{Content, CudaLines, Report, Snapshot, Source};
use crate::worker::{Failure, Slot, Survey};

/// What the controls hold.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
struct Choices {
    settings: Settings,
    picture: Picture,
    new_kind: MemoryKind,
    new_bytes: u64,
    new_flags: HostFlags,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            picture: Picture::default(),
            new_kind: MemoryKind::Pinned,
            new_bytes: MIB,
            new_flags: HostFlags::MAPPED,
        }
    }
}

#[derive(Default)]
pub struct MappingView {
    choices: Choices,
    latest: Latest<MappingReport, Settings>,
    /// Why a buffer could not be had. It outlasts the run that takes the change back.
    refusal: Option<String>,
    slot: Slot<Arrange>,
    /// The [`generation`](crate::worker::Worker::generation) of the process that holds the buffers. `None` for a
    /// stored picture or a failed request, which a new process should not run again.
    holder: Option<u64>,
    /// The worker whose device the access table describes.
    surveyed: Option<u64>,
    survey: Task<AccessTable>,
}

impl MappingView {
    fn ask_if_out_of_date(&mut self, cx: &ViewContext<'_>) {
        if self.latest.source_changed(cx.worker) {
            (self.slot, self.survey) = Default::default();
        }
        let generation = cx.worker.generation();
        let are_buffers_lost = self.holder.is_some_and(|holder| holder != generation);
        if self.latest.has_asked(&self.choices.settings) && !are_buffers_lost {
            return;
        }
        // Spare workers take and return GPU memory, which would count as the cost of a new buffer.
        if !self.survey.is_running() {
            let settings = self.choices.settings.clone();
            self.slot.request(cx.worker, &Arrange(settings.clone()));
            self.latest.asked = Some(settings);
            self.holder = Some(generation);
        }
    }

    fn receive(&mut self, result: Result<Observation, Failure>, cx: &ViewContext<'_>) {
        let seen = match result {
            Ok(seen) => seen,
            Err(failure) => {
                self.latest.fail(&failure);
                self.holder = None;
                return;
            }
        };
        if let Some(refusal) = seen.refusals.first() {
            self.refusal = Some(refusal.reason.clone());
            if self.take_back_refused_changes(&seen) {
                return;
            }
        }
        let source = Source::of(&seen.card);
        let access = match self.latest.take_report() {
            Some(report) if self.surveyed == Some(cx.worker.identity()) => report.access,
            _ => {
                self.start_survey(seen.card.clone(), Faults::Predict, cx);
                AccessTable::default()
            }
        };
        self.latest.show(MappingReport { seen, access, picture: self.choices.picture }, source);
    }

    /// Gives whether there was such a change. A buffer that only another device could hold stays listed.
    fn take_back_refused_changes(&mut self, seen: &Observation) -> bool {
        let Some(shown) = self.latest.report() else { return false };
        let settings = &mut self.choices.settings;
        let before = &shown.seen.settings;
        let asked = settings.clone();
        for refusal in &seen.refusals {
            let old = before.buffers.iter().find(|spec| spec.id == refusal.id);
            match (old, settings.buffers.iter_mut().find(|spec| spec.id == refusal.id)) {
                (Some(old), Some(spec)) => spec.clone_from(old),
                _ => settings.remove(refusal.id),
            }
        }
        let is_changed = *settings != asked;
        if is_changed && settings.buffers == before.buffers {
            settings.selected = before.selected;
        }
        is_changed
    }

    fn start_survey(&mut self, card: DeviceInfo, faults: Faults, cx: &ViewContext<'_>) {
        let spares = [cx.worker.spare(), cx.worker.spare()];
        let mut survey = Survey::start(spares.each_ref(), card, faults);
        let mut spares = Some(spares);
        self.survey.watch(cx.egui, move || {
            let table = survey.wait_for(spares.as_ref()?.each_ref(), Duration::ZERO)?;
            // They give their GPU memory back before the view goes on.
            spares = None;
            Some(table)
        });
        self.surveyed = Some(cx.worker.identity());
    }

    fn collect_survey(&mut self, cx: &ViewContext<'_>) {
        if let (Some(table), Some(report)) = (self.survey.poll(), self.latest.report_mut()) {
            report.access = table;
            cx.egui.request_repaint();
        }
    }

    fn problem(&self) -> Option<&str> {
        self.latest.problem.as_deref().or(self.refusal.as_deref())
    }

    /// Runs `controls`, and forgets the last refusal if they change a buffer.
    fn edit(&mut self, controls: impl FnOnce(&mut Self)) {
        let before = self.choices.settings.clone();
        controls(self);
        if self.choices.settings != before {
            self.refusal = None;
            self.latest.problem = None;
        }
    }
}

impl View for MappingView {
    fn update(&mut self, cx: &mut ViewContext<'_>) {
        self.ask_if_out_of_date(cx);
        if let Some(result) = self.slot.poll() {
            self.receive(result, cx);
            cx.egui.request_repaint();
        }
        self.collect_survey(cx);
        if let Some(report) = self.latest.report_mut() {
            report.picture = self.choices.picture;
        }
    }

    fn controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        let problem = self.problem().map(str::to_owned);
        self.edit(|view| panel::show(ui, &mut view.choices, problem.as_deref()));
    }

    fn main_controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        panel::pictures(ui, &mut self.choices.picture);
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        if let Some((report, source)) = self.latest.shown() {
            page::heading(ui, &report.heading());
            // After a change of source, the picture is about the last card until the new one has answered.
            let is_current = self.surveyed == Some(cx.worker.identity()) && !self.survey.is_running();
            if report.shows_prediction() && try_it::offer(ui, "Risky kernels not run.", source, !is_current) {
                self.start_survey(report.seen.card.clone(), Faults::Try, cx);
            }
        }
        self.edit(|view| match view.latest.report() {
            Some(report) => picture::show(ui, report, &mut view.choices.settings, cx),
            None => drop(ui.weak(view.problem().unwrap_or("Allocating…"))),
        });
    }

    fn source(&self) -> Option<Source> {
        self.latest.source()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.latest.snapshot()
    }

    fn snapshot_to_keep(&mut self, cx: &mut ViewContext<'_>) -> Poll<Option<Snapshot>> {
        self.collect_survey(cx);
        if self.survey.is_running() { Poll::Pending } else { Poll::Ready(self.snapshot()) }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let Content::Mapping(report) = &snapshot.content else { return false };
        let settings = report.seen.settings.clone();
        *self = Self {
            choices: Choices { settings: settings.clone(), picture: report.picture, ..self.choices.clone() },
            latest: Latest::resting(settings, (**report).clone(), snapshot.source.clone()),
            ..Self::default()
        };
        true
    }

    fn cuda_lines(&self) -> Option<CudaLines> {
        self.latest.cuda_lines()
    }

    fn settings(&self) -> Value {
        serde_json::to_value(&self.choices).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        if let Ok(choices) = Choices::deserialize(settings) {
            self.choices = choices;
        }
    }
}
