//! The Layout view: where a buffer's rows lie, and what a kernel and a copy make of them.

mod controls;
mod feed;
mod hover;

use std::cell::Cell;
use std::task::Poll;

use egui::{Align, Layout, Rect, RichText, Ui, UiBuilder};
use serde_json::Value;

use self::controls::Choices;
use self::feed::Feed;
use super::busy::Patience;
use super::canvas::Navigator;
use super::code::{self, Listing};
use super::latest::Latest;
use super::{View, ViewContext, try_it};
use crate::figure::layout::{self as figure, Places, TITLE_HEIGHT};
use crate::figure::theme::palette;
use crate::figure::{page, paint};
use crate::labs::layout::{Observation, Settings, source};
use crate::memory::size::count;
use crate::report::layout::{ColourBy, LayoutReport};
use crate::report::{Content, CudaLines, Playback, Snapshot, Source};

const STALE_OPACITY: f32 = 0.35;

#[derive(Default)]
pub struct LayoutView {
    choices: Choices,
    feed: Feed,
    latest: Latest<LayoutReport, Settings>,
    navigator: Navigator,
    patience: Patience,
}

impl LayoutView {
    fn show(&mut self, seen: Observation, source: Source) {
        let mut report = LayoutReport::new(seen, ColourBy::default());
        if let Some(old) = self.latest.report() {
            let shape =
                |report: &LayoutReport| (report.seen.geometry().pitch_bytes(), report.seen.geometry().rows());
            report.viewpoint =
                if shape(old) == shape(&report) { old.viewpoint } else { old.viewpoint.reset() };
        }
        self.latest.show(report, source);
    }

    fn result(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        page::heading(ui, &self.latest.heading());
        if let Some((report, source)) = self.latest.shown().filter(|(report, _)| report.seen.is_predicted) {
            let is_current = report.seen.settings == self.choices.settings && !self.feed.is_running();
            if try_it::offer(ui, "Kernel not run.", source, !is_current) {
                self.feed.try_faults(cx.worker, report.seen.settings);
            }
        }
        let Some(report) = self.latest.report_mut() else { return };
        let mut room = paint::claim(ui);
        let folded_code = if cx.presenting { None } else { code::folded(&mut room) };
        let places = Places::new(room, report.colour_by, !cx.presenting && folded_code.is_none());
        let title_height = if cx.presenting { TITLE_HEIGHT - 12.0 } else { TITLE_HEIGHT };
        let drawn = figure::draw_in(ui, report, &places, title_height);
        let mut title = places.device.with_max_y(places.device.min.y + title_height - 4.0);
        let mut viewpoint = report.viewpoint;
        if let Some(drawn) = drawn {
            if !cx.presenting {
                title = self.navigator.toolbar(ui, cx, title, &drawn, report.seen.base, &mut viewpoint);
            }
            let pointed = Cell::new(None);
            self.navigator.interact(ui, cx, &drawn, &report.seen.device, &mut viewpoint, |offset| {
                pointed.set(pointed.get().or(Some(offset)));
                hover::describe(report, self.feed.close_up(), offset)
            });
            self.feed.fetch(cx.worker, &report.seen, &drawn.missing, pointed.get());
        }
        if let Some(offset) = extras(ui, &mut title, report.seen.first_mistake.filter(|_| !cx.presenting)) {
            viewpoint.go_to(report.seen.geometry(), offset);
        }
        report.viewpoint = viewpoint;
        figure::title(ui, report, title);

        if let Some(rect) = places.code.or(folded_code) {
            let program = source::program(&report.seen);
            let (excerpt, mistake) = source::excerpt(&report.seen, rect.height() < 165.0);
            code::card(
                ui,
                rect,
                &Listing { name: "layout.cu", program: &program, excerpt: &excerpt, mistake },
                cx,
            );
        }
    }
}

impl View for LayoutView {
    fn update(&mut self, cx: &mut ViewContext<'_>) {
        self.feed.request(cx.worker, &mut self.latest, self.choices.settings);
        if let Some(result) = self.feed.poll_run(cx.worker) {
            match result {
                Ok((seen, source)) => self.show(seen, source),
                Err(sentence) => self.latest.fail(&sentence),
            }
            self.patience = Patience::default();
            cx.egui.request_repaint();
        }
        if let Some(report) = self.latest.report_mut() {
            if self.feed.poll_tiles(&mut report.seen.device) {
                cx.egui.request_repaint();
            }
            // A colouring waits for the run that stores what it needs.
            if self.choices.colour_by.content() == report.seen.settings.content {
                report.colour_by = self.choices.colour_by;
            }
        }
    }

    fn controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        let pitch_bytes = self.latest.report().map(|report| report.seen.geometry().pitch_bytes());
        self.choices.panel(ui, pitch_bytes);
    }

    fn main_controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        self.choices.row(ui);
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let is_slow = self.patience.has_run_out(ui, self.feed.is_running());
        let room = ui.max_rect();
        // The last result fades once the controls say something else, so that it is not read as theirs.
        if is_slow {
            ui.multiply_opacity(STALE_OPACITY);
        }
        self.result(ui, cx);
        if is_slow {
            ui.set_opacity(1.0);
            let words = format!(
                "Running {} × {}…",
                count(self.choices.settings.width),
                count(self.choices.settings.height)
            );
            paint::stamp(ui, room, &words, palette(ui).text);
        }
    }

    fn source(&self) -> Option<Source> {
        self.latest.source()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.latest.snapshot()
    }

    fn snapshot_to_keep(&mut self, cx: &mut ViewContext<'_>) -> Poll<Option<Snapshot>> {
        let Some((report, source)) = self.latest.shown() else { return Poll::Ready(None) };
        self.feed
            .whole(cx.worker, &report.seen)
            .map(|whole| Some(Snapshot::new(source.clone(), report.clone().kept_with(whole))))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        let Content::Layout(report) = &snapshot.content else { return false };
        *self = Self {
            choices: Choices { settings: report.seen.settings, colour_by: report.colour_by },
            latest: Latest::resting(report.seen.settings, (**report).clone(), snapshot.source.clone()),
            ..Self::default()
        };
        true
    }

    fn cuda_lines(&self) -> Option<CudaLines> {
        self.latest.cuda_lines()
    }

    fn settings(&self) -> Value {
        serde_json::to_value(self.choices).unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        self.choices = serde_json::from_value(settings.clone()).unwrap_or(self.choices);
        self.choices.settings.content = self.choices.colour_by.content();
    }

    fn playback(&self) -> Option<Playback> {
        self.latest.playback()
    }

    fn seek(&mut self, step: Option<u64>) {
        self.latest.seek(step);
    }
}

/// Adds to the toolbar, at the right end of `room`. Gives the first mistake's offset if the user asks for it.
fn extras(ui: &mut Ui, room: &mut Rect, first_mistake: Option<u64>) -> Option<u64> {
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(*room).layout(Layout::right_to_left(Align::Center)));
    let link = |ui: &mut Ui| {
        ui.link(RichText::new("First mistake").size(12.0)).on_hover_text("Zoom in on it").clicked()
    };
    let wanted = first_mistake.filter(|_| room.width() >= 180.0 && link(ui));
    if wanted.is_some() {
        ui.ctx().request_repaint();
    }
    room.max.x = ui.cursor().max.x;
    wanted
}
