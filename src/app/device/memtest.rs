//! The page of the memory test. It takes the card's free memory, so it runs only when asked to.

use std::ops::RangeInclusive;

use egui::Ui;
use serde::{Deserialize, Serialize};

use crate::app::ViewContext;
use crate::app::canvas::Navigator;
use crate::app::controls::{self, Number};
use crate::app::meter::{self, Meter, News, Supply};
use crate::figure::device::memtest as figure;
use crate::figure::page;
use crate::labs::memtest::{Plant, PlantKind, Results, SIMULATOR_BYTES, Settings, Test};
use crate::memory::size::{KIB, MIB};
use crate::report::device::memtest::{self, Display, MemtestReport};
use crate::report::{Content, Report, Snapshot, Source};
use crate::worker::Status;

/// In seconds. Zero is one round.
const DURATIONS: [(u32, &str); 4] = [(0, "Once"), (60, "1 min"), (600, "10 min"), (3600, "1 h")];
/// The simulator's memory is the host's, or a browser's.
const SIMULATOR_SIZES: RangeInclusive<u64> = 64 * KIB..=256 * MIB;
const SIMULATOR_ROUNDS: RangeInclusive<u64> = 1..=100;
/// How near a wrong word a click on the map must be.
const REACH: f32 = 16.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// `None` is all free memory.
    size_bytes: Option<u64>,
    duration_seconds: u32,
    simulator_bytes: u64,
    simulator_rounds: u64,
}

impl Default for Choices {
    fn default() -> Self {
        Self { size_bytes: None, duration_seconds: 0, simulator_bytes: SIMULATOR_BYTES, simulator_rounds: 1 }
    }
}

impl Choices {
    fn settings(self, is_card: bool) -> Settings {
        if is_card {
            let duration_seconds = Some(self.duration_seconds).filter(|&it| it > 0).map(f64::from);
            return Settings { size_bytes: self.size_bytes, duration_seconds, ..Settings::default() };
        }
        // A link or a settings file may hold any number.
        let size_bytes = Some(self.simulator_bytes.min(*SIMULATOR_SIZES.end()));
        let rounds = Some(self.simulator_rounds.min(*SIMULATOR_ROUNDS.end()) as u32);
        Settings { size_bytes, rounds, ..Settings::default() }
    }
}

#[derive(Default)]
pub struct MemtestPage {
    pub choices: Choices,
    pub shown: Option<Snapshot>,
    /// They are not among the choices, which outlast the window.
    plants: Vec<PlantKind>,
    meter: Meter<Test>,
    navigator: Navigator,
}

impl MemtestPage {
    pub fn restore(&mut self, snapshot: Snapshot) {
        *self = Self { choices: self.choices, shown: Some(snapshot), ..Self::default() };
        // A picture that was pinned during a test does not go on.
        if let Some(report) = self.report_mut() {
            report.is_running = false;
        }
    }

    pub fn report_mut(&mut self) -> Option<&mut MemtestReport> {
        match &mut self.shown.as_mut()?.content {
            Content::Memtest(report) => Some(report),
            _ => None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.meter.is_running()
    }

    pub fn update(&mut self, cx: &ViewContext<'_>, is_on_screen: bool) {
        if self.meter.source_changed(cx) {
            self.shown = None;
        }
        match self.meter.poll() {
            Some((source, News::Progress(progress))) => {
                self.meter.done = progress.done;
                self.show(cx, source, progress.results);
            }
            Some((source, News::Finished(results))) => self.show(cx, source, results),
            None => {}
        }
        let is_running = self.meter.is_running();
        if let Some(report) = self.report_mut() {
            report.is_running = is_running;
        }
        let is_blank = self.shown.is_none() && !is_running;
        if is_on_screen && is_blank && matches!(meter::supply(cx), Some(Supply::Recording)) {
            let (source, report) = memtest::recording();
            self.shown = Some(Snapshot::new(source, report));
            cx.egui.request_repaint();
        }
    }

    fn show(&mut self, cx: &ViewContext<'_>, source: Source, results: Results) {
        let display = self.report_mut().map(|report| report.display).unwrap_or_default();
        self.shown = Some(Snapshot::new(source, MemtestReport { display, ..MemtestReport::of(results) }));
        cx.egui.request_repaint();
    }

    pub fn run_controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        let Status::Ready(opened) = cx.worker.status() else { return };
        if self.meter.is_running() {
            self.meter.controls(ui, cx, "");
            return;
        }
        let is_card = !opened.info.is_simulator();
        if !controls::primary(ui, if is_card { "Test the memory" } else { "Test the simulator" }).clicked() {
            return;
        }
        let plants = self.plants.iter().filter(|kind| !is_card || !kind.needs_simulator());
        let settings =
            Settings { plants: plants.copied().map(Plant::of).collect(), ..self.choices.settings(is_card) };
        self.shown = None;
        self.meter.start(
            cx,
            &Test { settings, own_spares: cx.worker.running_spares() },
            Source::of(&opened.info),
        );
    }

    pub fn controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        if let Status::Ready(opened) = cx.worker.status() {
            let is_card = !opened.info.is_simulator();
            controls::section(ui, "Test");
            if is_card {
                self.extent(ui, opened.info.total_bytes);
            } else {
                let Choices { simulator_bytes, simulator_rounds, .. } = &mut self.choices;
                Number::new("Size", simulator_bytes, SIMULATOR_SIZES).bytes().logarithmic().strict().show(ui);
                Number::new("Rounds", simulator_rounds, SIMULATOR_ROUNDS).strict().show(ui);
            }
            self.plant_choice(ui, is_card);
            ui.add_space(6.0);
            self.run_controls(ui, cx);
            let hint = if is_card {
                "While it runs, other programs find little memory free on this card."
            } else {
                "With no card, it tests simulated memory."
            };
            controls::hint(ui, hint);
        }
        self.meter.show_problem(ui);
        self.card_choice(ui);
        self.word_choice(ui);
    }

    fn extent(&mut self, ui: &mut Ui, total_bytes: u64) {
        let mut is_all = self.choices.size_bytes.is_none();
        if controls::checkbox(ui, &mut is_all, "All free memory").changed() {
            self.choices.size_bytes = (!is_all).then_some((total_bytes / 4).next_power_of_two());
        }
        if let Some(bytes) = &mut self.choices.size_bytes {
            Number::new("Size", bytes, MIB..=total_bytes).bytes().logarithmic().show(ui);
        }
        controls::segmented(ui, &mut self.choices.duration_seconds, &DURATIONS);
    }

    fn plant_choice(&mut self, ui: &mut Ui, is_card: bool) {
        controls::section(ui, "Plant a fault, to see it found");
        for kind in PlantKind::ALL.into_iter().filter(|kind| !is_card || !kind.needs_simulator()) {
            let mut is_on = self.plants.contains(&kind);
            if controls::checkbox(ui, &mut is_on, kind.label()).changed() {
                self.plants.retain(|&other| other != kind);
                self.plants.extend(is_on.then_some(kind));
            }
        }
        if is_card {
            controls::hint(ui, "The test flips it in its own buffer. The simulator offers more faults.");
        }
    }

    /// For a capture of `memtest --all`.
    fn card_choice(&mut self, ui: &mut Ui) {
        let Some(report) = self.report_mut().filter(|report| report.all_cards.len() > 1) else { return };
        controls::section(ui, "Cards");
        for card in &report.all_cards {
            let name = format!("{}: {}", memtest::card_name(card), card.status().name());
            if controls::radio(ui, card.card_index == report.results.card_index, &name).clicked() {
                report.results = card.clone();
                report.display = Display::default();
            }
        }
    }

    fn word_choice(&mut self, ui: &mut Ui) {
        let Some(report) = self.report_mut().filter(|report| !report.results.words.is_empty()) else {
            return;
        };
        controls::section(ui, "Wrong words");
        let names: Vec<_> =
            report.results.words.iter().map(|it| format!("{:#x}, {}", it.offset, it.bits_text())).collect();
        let options: Vec<_> = names.iter().map(String::as_str).enumerate().collect();
        let mut word = report.display.word;
        if controls::radios(ui, &mut word, &options) {
            report.display = Display { word, ..Display::default() };
        }
    }

    pub fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let mut blank = MemtestReport::default();
        let report = match &mut self.shown {
            Some(Snapshot { content: Content::Memtest(report), .. }) => report,
            _ => &mut blank,
        };
        page::heading(ui, &report.heading());
        let shown = figure::draw(ui, report);
        if let Some(((drawn, contents), word)) = shown.canvas.zip(report.open_word().cloned()) {
            let describe = |offset| figure::describe_byte(&word, offset);
            self.navigator.interact(ui, cx, &drawn, &contents, &mut report.display.viewpoint, describe);
        }
        if let Some((area, words)) = shown.map
            && ui.rect_contains_pointer(area)
            && let Some(pointer) = ui.input(|input| input.pointer.interact_pos())
        {
            let distances = words.iter().map(|rect| rect.distance_to_pos(pointer)).enumerate();
            let Some((word, _)) = distances.filter(|it| it.1 <= REACH).min_by(|a, b| a.1.total_cmp(&b.1))
            else {
                return;
            };
            ui.ctx().set_cursor_icon(egui::CursorIcon::PointingHand);
            if ui.input(|input| input.pointer.primary_clicked()) {
                report.display = Display { word, ..Display::default() };
                ui.ctx().request_repaint();
            }
        }
    }
}
