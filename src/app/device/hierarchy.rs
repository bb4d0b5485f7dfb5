//! The page of the memory hierarchy.

use egui::{Align2, Sense, Ui, vec2};
use serde::{Deserialize, Serialize};

use crate::app::ViewContext;
use crate::app::controls::{self, Number};
use crate::app::meter::{self, Meter, News, Supply};
use crate::figure::device::hierarchy::colour;
use crate::figure::theme::palette;
use crate::figure::{self, fonts, page, paint};
use crate::labs::hierarchy::{Measure, Settings};
use crate::report::device::hierarchy::{self, Display, HierarchyReport, Part};
use crate::report::{Content, Heading, Snapshot};
use crate::worker::Status;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub settings: Settings,
    pub display: Display,
}

#[derive(Default)]
pub struct HierarchyPage {
    pub choices: Choices,
    pub shown: Option<Snapshot>,
    /// The settings of the picture, or of the measurement that will replace it.
    asked: Option<Settings>,
    meter: Meter<Measure>,
}

impl HierarchyPage {
    pub fn stored(snapshot: Snapshot, report: &HierarchyReport) -> Self {
        let choices = Choices { settings: report.results.settings, display: report.display };
        Self { choices, shown: Some(snapshot), asked: Some(choices.settings), meter: Meter::default() }
    }

    fn report(&self) -> Option<&HierarchyReport> {
        match &self.shown.as_ref()?.content {
            Content::Hierarchy(report) => Some(report),
            _ => None,
        }
    }

    pub fn update(&mut self, cx: &ViewContext<'_>, is_on_screen: bool) {
        if self.meter.source_changed(cx) {
            self.shown = None;
            self.asked = None;
        }
        match self.meter.poll() {
            Some((_, News::Progress(progress))) => self.meter.done = progress.done,
            Some((source, News::Finished(results))) => {
                self.shown = Some(Snapshot::new(source, HierarchyReport::of(results)));
                cx.egui.request_repaint();
            }
            None => {}
        }
        if is_on_screen && self.asked != Some(self.choices.settings) {
            self.ask(cx);
        }
        if let Some(Snapshot { content: Content::Hierarchy(report), .. }) = &mut self.shown {
            report.display = self.choices.display;
        }
    }

    fn ask(&mut self, cx: &ViewContext<'_>) {
        let settings = self.choices.settings;
        match meter::supply(cx) {
            Some(Supply::Card(source)) => {
                self.meter.start(cx, &Measure { settings, own_spares: cx.worker.running_spares() }, source);
            }
            Some(Supply::Recording) => {
                // A recording has one stride. A smaller working set is simply fewer of its points.
                let (source, mut report) = hierarchy::recording();
                let results = &mut report.results;
                results.points.retain(|point| point.bytes <= settings.largest_bytes);
                results.settings.largest_bytes = results.settings.largest_bytes.min(settings.largest_bytes);
                self.shown = Some(Snapshot::new(source, report));
                cx.egui.request_repaint();
            }
            None => return,
        }
        self.asked = Some(settings);
    }

    pub fn display_controls(&mut self, ui: &mut Ui) {
        let display = &mut self.choices.display;
        let parts = [(Part::Both, "Both"), (Part::Machine, "Machine"), (Part::Staircases, "Staircases")];
        controls::segmented(ui, &mut display.part, &parts);
        controls::segmented(ui, &mut display.in_cycles, &[(false, "Nanoseconds"), (true, "Cycles")]);
    }

    pub fn controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        controls::section(ui, "Picture");
        self.display_controls(ui);
        ui.add_space(4.0);
        let has_card = matches!(cx.worker.status(), Status::Ready(opened) if !opened.info.is_simulator());
        let settings = &mut self.choices.settings;
        let most = if has_card { *Settings::LARGEST.end() } else { Settings::default().largest_bytes };
        let sizes = *Settings::LARGEST.start()..=most;
        Number::new("Largest working set", &mut settings.largest_bytes, sizes)
            .bytes()
            .logarithmic()
            .strict()
            .show(ui);
        if has_card {
            controls::section(ui, "Bytes between pointers");
            let labels = Settings::STRIDES.map(|bytes| bytes.to_string());
            let options: Vec<_> =
                Settings::STRIDES.into_iter().zip(labels.iter().map(String::as_str)).collect();
            controls::segmented(ui, &mut settings.stride_bytes, &options);
        }
        ui.add_space(6.0);
        if self.meter.controls(ui, cx, "Measure again") {
            self.asked = None;
        }
        self.meter.show_problem(ui);
        if let Some(report) = self.report() {
            human_scale(ui, report);
        }
        controls::section(ui, "How it is measured");
        controls::hint(ui, "Latency: one thread chases pointers, so each load waits for the last.");
        controls::hint(ui, "Bandwidth: all multiprocessors read the working set at once.");
    }

    pub fn picture(&self, ui: &mut Ui) {
        let Some(snapshot) = &self.shown else {
            let detail = self.meter.problem.as_deref().unwrap_or("Measuring…");
            return page::heading(ui, &Heading::new("How far away is each level of memory?", detail));
        };
        page::heading(ui, &snapshot.content.report().heading());
        figure::of(&snapshot.content).draw(ui);
    }
}

/// Each level's latency as a bar, stretched until the nearest cache takes a second.
fn human_scale(ui: &mut Ui, report: &HierarchyReport) {
    let levels = report.results.levels();
    let Some((nearest, _)) = hierarchy::yardstick(&levels) else { return };
    controls::section(ui, &format!("If a hit in {} took one second", nearest.short_label()));
    let times =
        levels.iter().filter_map(|level| Some((level.name, hierarchy::times_nearest(&levels, level)?)));
    let longest = times.clone().map(|(_, seconds)| seconds).fold(1.0, f64::max);
    let palette = palette(ui);
    for (name, seconds) in times {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 25.0), Sense::hover());
        let colour = colour(palette, name);
        let time = format!("{} s", hierarchy::rounded(seconds));
        let painter = ui.painter();
        painter.text(rect.left_top(), Align2::LEFT_TOP, name.label(), fonts::text(12.5), palette.muted);
        painter.text(rect.right_top(), Align2::RIGHT_TOP, &time, fonts::mono(12.5), colour);
        let track = rect.with_min_y(rect.max.y - 6.0);
        let length = (track.width() * (seconds / longest) as f32).max(3.0);
        painter.rect_filled(track, 2, palette.raised);
        painter.rect_filled(track.with_max_x(track.min.x + length), 2, colour);
        paint::announce(ui, rect, &format!("{}: {time}", name.label()));
    }
}
