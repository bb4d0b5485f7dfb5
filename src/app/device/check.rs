//! The pages that show a check: its verdicts, the card's capabilities and its attributes.

use egui::{Rect, ScrollArea, Ui, vec2};

use crate::app::meter::{self, Meter, News, Supply};
use crate::app::{ViewContext, controls};
use crate::figure::{self, page, paint};
use crate::labs::check::{Check, Checkup};
use crate::report::device::{self, DeviceReport, Display};
use crate::report::{Content, Heading, Snapshot};

#[derive(Default)]
pub struct CheckPages {
    /// A check, or a stored comparison of checks.
    pub shown: Option<Snapshot>,
    has_asked: bool,
    meter: Meter<Check>,
}

impl CheckPages {
    pub fn stored(snapshot: Snapshot) -> Self {
        Self { shown: Some(snapshot), has_asked: true, meter: Meter::default() }
    }

    fn report(&self) -> Option<&DeviceReport> {
        match &self.shown.as_ref()?.content {
            Content::Device(report) => Some(report),
            _ => None,
        }
    }

    pub fn is_comparison(&self) -> bool {
        self.shown.is_some() && self.report().is_none()
    }

    /// `display` is `None` while another page is on screen, and nothing is then started.
    pub fn update(&mut self, cx: &ViewContext<'_>, display: Option<Display>) {
        if self.meter.source_changed(cx) {
            self.shown = None;
            self.has_asked = false;
        }
        match self.meter.poll() {
            Some((_, News::Progress(progress))) => self.meter.done = progress.done,
            Some((source, News::Finished(card))) => {
                self.shown = Some(Snapshot::new(source, DeviceReport::of(card)));
                cx.egui.request_repaint();
            }
            None => {}
        }
        let Some(display) = display else { return };
        if !self.has_asked {
            self.ask(cx);
        }
        if let Some(Snapshot { content: Content::Device(report), .. }) = &mut self.shown
            && report.display != display
        {
            report.display = display;
            cx.egui.request_repaint();
        }
    }

    fn ask(&mut self, cx: &ViewContext<'_>) {
        match meter::supply(cx) {
            Some(Supply::Card(source)) => {
                let check = Check { own_spares: cx.worker.running_spares(), ..Check::default() };
                self.meter.start(cx, &check, source);
            }
            Some(Supply::Recording) => {
                let (source, card) = device::recording();
                self.shown = Some(Snapshot::new(source, DeviceReport::of(card)));
            }
            None => return,
        }
        self.has_asked = true;
    }

    /// For a capture of `check --all`. Gives the card that has just been chosen.
    pub fn card_choice(&mut self, ui: &mut Ui) -> Option<Checkup> {
        let Some(Snapshot { content: Content::Device(report), .. }) = &mut self.shown else { return None };
        let mut chosen = None;
        for card in report.all_cards.iter().filter(|_| report.all_cards.len() > 1) {
            let name = format!("Card {}: {}", card.device.index.unwrap_or(0), card.status().name());
            if controls::radio(ui, card.device.index == report.card.device.index, &name).clicked() {
                report.card = card.clone();
                chosen = Some(card.clone());
            }
        }
        chosen
    }

    pub fn run_controls(&mut self, ui: &mut Ui, cx: &ViewContext<'_>) {
        if self.is_comparison() {
            self.has_asked &= !controls::primary(ui, "Back to this machine").clicked();
        } else {
            self.has_asked &= !self.meter.controls(ui, cx, "Check again");
        }
        if !cx.presenting {
            self.meter.show_problem(ui);
        }
    }

    pub fn picture(&self, ui: &mut Ui) {
        let Some(snapshot) = &self.shown else {
            let detail = self.meter.problem.as_deref().unwrap_or("Checking…");
            return page::heading(ui, &Heading::new("Is this card as fast as it should be?", detail));
        };
        page::heading(ui, &snapshot.content.report().heading());
        let room = ui.available_size();
        let needed = self.report().map_or(0.0, |report| figure::device::full_height(report, room.x));
        let page = self.report().map(|report| report.display.page as u8);
        ScrollArea::vertical().id_salt(page).auto_shrink(false).show(ui, |ui| {
            controls::scroll_by_keys(ui);
            let rect = Rect::from_min_size(ui.cursor().min, vec2(room.x, room.y.max(needed)));
            paint::within(ui, rect, |ui| figure::of(&snapshot.content).draw(ui));
            ui.advance_cursor_after_rect(rect);
        });
    }
}
