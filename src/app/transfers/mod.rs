//! The Transfers tab: its state, and when it measures.

mod overlays;
mod panel;

use std::collections::{BTreeMap, HashMap};

use egui::Ui;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::code::{self, Listing};
use super::latest::Latest;
use super::meter::{self, Meter, News, Supply};
use super::{View, ViewContext};
use crate::figure::theme::GAP;
use crate::figure::{Figure, page, paint};
use crate::labs::transfers::{self, EXPERIMENTS, Experiment, Measure, Results, Settings};
use crate::report::transfers::{TransfersReport, recording};
use crate::report::{Content, CudaLines, Heading, Playback, Report, Snapshot, Source};
use overlays::Overlays;

const CODE_HEIGHT: f32 = 112.0;
/// The CUDA card is left out where the chart would get less than this.
const LEAST_CHART_HEIGHT: f32 = 420.0;

/// What the controls hold.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Choices {
    current: Settings,
    /// The settings that the other experiments were left with.
    others: BTreeMap<String, Settings>,
}

/// What is known of one experiment.
#[derive(Default)]
struct Held {
    /// What was last asked for, whether it came, failed or was cancelled.
    asked: Option<Settings>,
    results: Option<(Source, Results)>,
}

#[derive(Default)]
pub struct TransfersView {
    choices: Choices,
    held: HashMap<&'static str, Held>,
    meter: Meter<Measure>,
    /// The experiment that the meter was last started on.
    measuring: &'static str,
    overlays: Overlays,
    /// The picture, while it is up to date.
    latest: Latest<TransfersReport>,
    /// Whether the last frame had room for the CUDA card.
    shows_code: bool,
}

impl Choices {
    fn choose(&mut self, experiment: &Experiment) {
        if self.current.experiment == experiment.name {
            return;
        }
        let next = self
            .others
            .remove(experiment.name)
            .filter(|it| it.experiment == experiment.name && it.validate().is_ok());
        let left = std::mem::replace(&mut self.current, next.unwrap_or_else(|| Settings::of(experiment)));
        self.others.insert(left.experiment.clone(), left);
    }
}

impl TransfersView {
    fn held(&mut self) -> &mut Held {
        self.held.entry(self.choices.current.experiment().name).or_default()
    }

    /// An experiment that loses the card halfway is measured again when it is next shown.
    fn abandon_run(&mut self) {
        if let Some(held) = self.held.get_mut(self.measuring).filter(|_| self.meter.is_running()) {
            held.asked = None;
        }
    }

    fn ask(&mut self, cx: &ViewContext<'_>) {
        let settings = self.choices.current.clone();
        let experiment = self.choices.current.experiment();
        match meter::supply(cx) {
            Some(Supply::Card(source)) => {
                self.abandon_run();
                self.meter.start(cx, &Measure(settings.clone()), source);
                (self.held().asked, self.measuring) = (Some(settings), experiment.name);
            }
            Some(Supply::Recording) => {
                // Settings from a card may name what the recording lacks.
                let full = Settings::full(experiment);
                let current = &mut self.choices.current;
                if !full.covers(current) {
                    let Settings { size_bytes, amounts, .. } = Settings::of(experiment);
                    current.size_bytes = size_bytes;
                    current.amounts = amounts;
                }
                *self.held() = Held { asked: Some(full), results: Some(recording(experiment)) };
                self.latest.take_report();
            }
            None => {}
        }
    }

    fn collect(&mut self) {
        let Some((source, news)) = self.meter.poll() else { return };
        let results = match news {
            News::Progress(progress) => {
                self.meter.done = progress.done;
                progress.results
            }
            News::Finished(results) => results,
        };
        self.held.entry(self.measuring).or_default().results = Some((source, results));
        self.latest.take_report();
    }

    fn waiting_heading(&self) -> Heading {
        let detail = self.meter.problem.as_deref().unwrap_or("Measuring…");
        Heading::new(self.choices.current.experiment().question, detail)
    }
}

impl View for TransfersView {
    fn shows_progress(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut ViewContext<'_>) {
        if self.meter.source_changed(cx) {
            self.held.clear();
            self.latest.take_report();
        }
        self.collect();
        if self.overlays.collect() {
            self.latest.take_report();
        }
        let settings = self.choices.current.clone();
        let is_answered = self.held().asked.as_ref().is_some_and(|asked| asked.covers(&settings));
        if !is_answered && cx.egui.dragged_id().is_none() {
            self.ask(cx);
        }
        let settings = &self.choices.current;
        if self.latest.report().is_none_or(|report| report.settings != *settings) {
            self.latest.take_report();
            let held = self.held.get(settings.experiment().name);
            if let Some((source, results)) = held.and_then(|held| held.results.as_ref()) {
                self.latest.show(TransfersReport::new(settings, results, &self.overlays.all), source.clone());
                cx.egui.request_repaint();
            }
        }
    }

    fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        panel::experiments(ui, &mut self.choices);
        panel::measurement(ui, &mut self.choices.current);
        ui.add_space(4.0);
        panel::display(ui, &mut self.choices.current);
        ui.add_space(6.0);
        if self.meter.controls(ui, cx, "Measure again") {
            self.ask(cx);
        }
        self.meter.show_problem(ui);
        let experiment = self.choices.current.experiment();
        let results = self.held.get(experiment.name).and_then(|held| held.results.as_ref());
        if self.overlays.controls(ui, experiment, results) {
            self.latest.take_report();
        }
        if let Some(report) = self.latest.report().filter(|_| !self.shows_code) {
            ui.add_space(4.0);
            if ui.button("Copy as CUDA").clicked() {
                code::copy(&report.cuda_program(), cx);
            }
        }
        // Dropping the picture must not blank this frame.
        self.update(cx);
    }

    fn main_controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        panel::experiment_menu(ui, &mut self.choices);
        panel::display(ui, &mut self.choices.current);
        if self.meter.controls(ui, cx, "Measure again") {
            self.ask(cx);
        }
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let Some(report) = self.latest.report() else { return page::heading(ui, &self.waiting_heading()) };
        page::heading(ui, &report.heading());
        let mut room = paint::claim(ui);
        self.shows_code = !cx.presenting && room.height() >= LEAST_CHART_HEIGHT + GAP + CODE_HEIGHT;
        if self.shows_code {
            let program = report.cuda_program();
            let excerpt = report.cuda_excerpt();
            let name = format!("{}.cu", report.settings.experiment().name);
            let listing = Listing { name: &name, program: &program, excerpt: &excerpt, mistake: None };
            code::card(ui, room.with_min_y(room.max.y - CODE_HEIGHT), &listing, cx);
            room.max.y -= CODE_HEIGHT + GAP;
        }
        paint::within(ui, room, |ui| report.draw(ui));
    }

    fn source(&self) -> Option<Source> {
        self.latest.source()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.latest.snapshot()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let Content::Transfers(report) = &snapshot.content else { return false };
        let experiment = transfers::find(&report.settings.experiment).unwrap_or(EXPERIMENTS[0]);
        self.choices.choose(experiment);
        if report.settings.validate().is_ok() {
            self.choices.current = report.settings.clone();
        }
        self.abandon_run();
        let results = Some((snapshot.source.clone(), report.results.clone()));
        *self.held() = Held { asked: Some(self.choices.current.clone()), results };
        self.overlays.replace(experiment, &report.overlays);
        self.meter = Meter::default();
        self.latest.show((**report).clone(), snapshot.source.clone());
        true
    }

    fn cuda_lines(&self) -> Option<CudaLines> {
        self.latest.cuda_lines()
    }

    fn playback(&self) -> Option<Playback> {
        self.latest.playback()
    }

    fn seek(&mut self, step: Option<u64>) {
        self.latest.seek(step);
    }

    fn settings(&self) -> Value {
        serde_json::to_value(&self.choices).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        if let Some(choices) = Choices::deserialize(settings).ok().filter(|it| it.current.validate().is_ok())
        {
            self.choices = choices;
        }
    }
}
