//! The Trace tab: a real program's timeline, memory and findings.

mod panel;
mod recorder;
mod timeline;

use std::sync::Arc;
use std::task::Poll;

use egui::{Rect, Role, Sense, Ui, WidgetInfo, vec2};
use serde::Deserialize;
use serde_json::Value;

use self::recorder::Recorder;
use super::canvas::Navigator;
use super::latest::Latest;
use super::{Message, View, ViewContext, controls};
use crate::capture::Capture;
use crate::figure::trace::{self as figure, Clickable, Target, Tools};
use crate::figure::{page, paint};
use crate::platform::{Asset, bundled};
use crate::report::trace::{Display, Page, TraceReport};
use crate::report::{Report, Snapshot, Source};

/// `scripts/record-trace` makes it.
const BUNDLED: Asset = bundled!("recordings/trace.loupe");
/// Points of scrolling for each row of a list.
const SCROLL_PER_ROW: f32 = 24.0;

#[derive(Default)]
pub struct TraceView {
    latest: Latest<TraceReport>,
    /// It is the one that comes with memloupe, and nothing of the user's.
    is_bundled: bool,
    /// How a link wants that one shown, once it is there.
    linked: Option<Display>,
    /// A browser could not fetch it.
    is_unavailable: bool,
    recorder: Recorder,
    navigator: Navigator,
    /// Scrolling that does not yet amount to a row.
    scrolled: f32,
    /// The timeline's lane that the keyboard reads.
    key_lane: usize,
}

impl TraceView {
    fn show(&mut self, snapshot: &Snapshot) -> bool {
        let Some(report) = TraceReport::within(snapshot) else { return false };
        self.latest.show(report.clone(), snapshot.source.clone());
        self.is_bundled = false;
        true
    }

    fn show_bundled(&mut self, cx: &mut ViewContext<'_>) {
        let ctx = cx.egui.clone();
        let Poll::Ready(bytes) = BUNDLED.poll(move || ctx.request_repaint()) else { return };
        match bytes.and_then(|bytes| Capture::read(bytes).map_err(|problem| problem.to_string())) {
            Ok(capture) => self.is_bundled = capture.first().is_some_and(|snapshot| self.show(snapshot)),
            Err(sentence) => cx.send(Message::Problem(sentence)),
        }
        self.is_unavailable = !self.is_bundled;
        if let (Some(display), Some(report)) = (self.linked.take(), self.latest.report_mut()) {
            report.display = display;
        }
    }

    fn follow_clicks(ui: &Ui, clickables: &[Clickable], report: &mut TraceReport) {
        for (index, clickable) in clickables.iter().enumerate() {
            let response = ui.interact(clickable.rect, ui.scope_id().with(("link", index)), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{}. {}", index + 1, clickable.name))
            });
            let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
            if matches!(clickable.target, Target::Site(_)) {
                response.clone().on_hover_text(&clickable.name);
            }
            if response.clicked() {
                go_to(report, clickable.target);
            }
        }
    }
}

/// `scrolled` carries what does not yet amount to a row.
fn rows_scrolled(ui: &Ui, list: Rect, most_skipped: usize, scrolled: &mut f32) -> Option<isize> {
    if most_skipped == 0 || !ui.rect_contains_pointer(list) {
        return None;
    }
    *scrolled -= ui.input(|input| input.smooth_scroll_delta().y) / SCROLL_PER_ROW;
    let rows = scrolled.trunc();
    *scrolled -= rows;
    Some(rows as isize)
}

/// Marks a line, and shows it in the timeline or, for a mistake whose bytes were kept, in those.
fn go_to(report: &mut TraceReport, target: Target) {
    let trace = Arc::clone(&report.trace);
    let site = match target {
        Target::Site(site) => site,
        Target::Finding(index) => {
            let finding = &trace.findings[index];
            if let Some((step, buffer)) = report.step_of(finding) {
                report.display = Display { page: Page::Bytes, step, buffer, ..report.display };
                return;
            }
            finding.site
        }
    };
    report.display.site = Some(site);
    report.display.stretch_ns = trace.stretch_of(site).or(report.display.stretch_ns);
    if report.display.page == Page::Findings {
        report.display.page = Page::Overview;
    }
}

impl View for TraceView {
    fn update(&mut self, cx: &mut ViewContext<'_>) {
        if let Some(trace) = self.recorder.poll(cx) {
            self.show(&TraceReport::new(trace).snapshot());
            cx.egui.request_repaint();
        }
        if self.latest.report().is_none() && !self.is_unavailable {
            self.show_bundled(cx);
        }
    }

    fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        if let Some(report) = self.latest.report_mut() {
            panel::show(ui, report);
        }
        self.recorder.controls(ui, cx);
        if self.is_bundled {
            controls::hint(
                ui,
                "On screen is a recording that comes with memloupe. File > Open takes your own.",
            );
        }
    }

    fn main_controls(&mut self, ui: &mut Ui, _: &mut ViewContext<'_>) {
        if let Some(report) = self.latest.report_mut() {
            panel::pages_in_a_row(ui, report);
        }
    }

    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>) {
        let Some(report) = self.latest.report_mut() else {
            return controls::hint(
                ui,
                if self.is_unavailable { "There is no trace to show." } else { "Loading…" },
            );
        };
        let before = report.display;
        page::heading(ui, &report.heading());
        let room = paint::claim(ui);
        let tools_height = if cx.presenting { 0.0 } else { Navigator::TOOLBAR_HEIGHT };
        let key_lane = timeline::follows_keys(ui).then_some(self.key_lane);
        let drawn = figure::draw(ui, room, report, Tools { height: tools_height, key_lane });
        if let Some(places) = &drawn.timeline {
            timeline::interact(ui, places, report, &mut self.key_lane);
        }
        Self::follow_clicks(ui, &drawn.clickables, report);
        if let Some((list, most_skipped)) = drawn.list {
            let rows = rows_scrolled(ui, list, most_skipped, &mut self.scrolled).unwrap_or(0);
            report.display.first_row = report.display.first_row.saturating_add_signed(rows).min(most_skipped);
        }
        let opened = report.open_step().filter(|_| drawn.canvas.is_some());
        let opened = opened.and_then(|open| Some((open.block.address, report.picture(&open)?)));
        if let Some((canvas, (address, picture))) = drawn.canvas.zip(opened) {
            let mut viewpoint = report.display.viewpoint;
            if !cx.presenting {
                let tools =
                    Rect::from_min_size(room.min + vec2(14.0, 30.0), vec2(room.width() - 28.0, tools_height));
                self.navigator.toolbar(ui, cx, tools, &canvas, address, &mut viewpoint);
            }
            let describe = |offset| figure::bytes::describe(report, &picture.contents, offset);
            self.navigator.interact(ui, cx, &canvas, &picture.contents, &mut viewpoint, describe);
            report.display.viewpoint = viewpoint;
        }
        if report.display != before {
            cx.egui.request_repaint();
        }
    }

    fn source(&self) -> Option<Source> {
        self.latest.source()
    }

    fn snapshot(&self) -> Option<Snapshot> {
        self.latest.snapshot()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> bool {
        self.show(snapshot)
    }

    fn settings(&self) -> Value {
        let display = self.latest.report().map(|report| report.display).unwrap_or_default();
        serde_json::to_value(Display {
            stretch_ns: None,
            first_row: 0,
            viewpoint: display.viewpoint.reset(),
            ..display
        })
        .unwrap_or_default()
    }

    fn set_settings(&mut self, settings: &Value) {
        if let (Ok(display), Some(report)) = (Display::deserialize(settings), self.latest.report_mut()) {
            report.display = Display { stretch_ns: report.display.stretch_ns, ..display };
        }
    }

    fn link_settings(&self) -> Result<Value, String> {
        let refusal = "A trace is too large for a link. Save it with File > Save as, and hand that file on.";
        let report = self.latest.report().filter(|_| self.is_bundled).ok_or(refusal)?;
        serde_json::to_value(report.display).map_err(|error| error.to_string())
    }

    /// A link is about the bundled trace. It never takes the place of the user's own, which may be unsaved.
    fn follow_link(&mut self, settings: &Value) -> bool {
        let Ok(display) = Display::deserialize(settings) else { return false };
        match self.latest.report_mut() {
            None => self.linked = Some(display),
            Some(report) if self.is_bundled => report.display = display,
            Some(_) => return false,
        }
        true
    }

    /// A command may hold a secret, and the display means nothing without its trace.
    fn lasting_settings(&self) -> Value {
        Value::Null
    }

    fn shortcuts(&self) -> &'static [(&'static str, &'static str)] {
        timeline::SHORTCUTS
    }
}
