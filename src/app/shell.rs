//! The window's state, and the frame in which a view sits.

use std::sync::Arc;

use egui::{CentralPanel, Frame, Margin, Panel, ScrollArea, Ui};

use super::export_menu::ExportMenu;
use super::notices::Notices;
use super::playback::Player;
use super::{Message, ProgramSource, Startup, View, ViewContext, tabs};
use crate::figure::theme::{self, palette};
use crate::figure::{page, paint};
use crate::report::Snapshot;
use crate::worker::{Status, Worker};

pub struct App {
    pub(super) views: Vec<Box<dyn View>>,
    pub(super) active: usize,
    pub(super) worker: Worker,
    pub(super) messages: Vec<Message>,
    pub(super) export: ExportMenu,
    notices: Notices,
    player: Player,
}

impl App {
    pub fn new(ctx: &egui::Context, startup: Startup) -> Self {
        theme::install(ctx);
        let waker = ctx.clone();
        let mut app = Self {
            views: tabs::all(),
            active: 0,
            worker: Worker::waking(startup.target, Arc::new(move || waker.request_repaint())),
            messages: Vec::new(),
            export: ExportMenu::default(),
            notices: Notices::default(),
            player: Player::default(),
        };
        if let Some(file) = startup.file {
            app.open_program(&ProgramSource::File(file));
        }
        app
    }

    pub fn worker(&self) -> &Worker {
        &self.worker
    }

    /// What the tab on screen shows.
    pub fn snapshot(&self) -> Option<Snapshot> {
        self.views.get(self.active)?.snapshot()
    }

    /// Shows a snapshot in the view of its kind.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.active = self.views.iter_mut().position(|view| view.restore(snapshot)).unwrap_or(self.active);
    }

    fn open_program(&mut self, program: &ProgramSource) {
        self.active =
            self.views.iter_mut().position(|view| view.open_program(program)).unwrap_or(self.active);
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::Note(text) => self.notices.note(text),
            Message::Problem(text) => self.notices.problem(text),
            Message::OpenProgram(program) => self.open_program(&program),
            Message::UseSource(target) => {
                self.worker = self.worker.sibling(target);
                self.worker.start();
            }
        }
    }

    fn replace_ended_worker(&mut self) {
        if let Some(ending) = self.worker.take_ending() {
            self.notices
                .note(format!("{ending} A new worker has taken over; settings and results are kept."));
            if self.worker.status() == Status::Stopped {
                self.worker.start();
            }
        }
    }

    fn active_view(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let Some(view) = self.views.get_mut(self.active) else { return };
        let mut cx =
            ViewContext { egui: &ctx, worker: &self.worker, presenting: false, messages: &mut self.messages };
        view.update(&mut cx);

        let own_width = view.controls_width(ui.available_width());
        let is_narrow = ui.available_width() < 1200.0;
        let frame = Frame::new().fill(palette(ui).card);
        let width = own_width.unwrap_or(if is_narrow { 252.0 } else { 284.0 });
        Panel::left("controls").frame(frame).resizable(false).exact_size(width).show(ui, |ui| {
            ui.push_id(view.title(), |ui| {
                let mut controls = |ui: &mut Ui| {
                    Frame::new()
                        .inner_margin(Margin::symmetric(18, 10))
                        .show(ui, |ui| view.controls(ui, &mut cx));
                };
                match own_width {
                    Some(_) => controls(ui),
                    None => drop(ScrollArea::vertical().auto_shrink(false).show(ui, controls)),
                }
            });
        });

        let side = if is_narrow { 18 } else { 28 };
        let frame = Frame::new().fill(palette(ui).page).inner_margin(Margin {
            left: side,
            right: side,
            top: side - 6,
            bottom: 6,
        });
        CentralPanel::default().frame(frame).show(ui, |ui| {
            let room = paint::claim(ui);
            let (room, mut strip) = room.split_top_bottom_at_y(room.max.y - 26.0);
            paint::within(ui, room.with_max_y(room.max.y - 6.0), |ui| {
                ui.push_id(view.title(), |ui| view.picture(ui, &mut cx))
            });
            strip.max.x -= self.player.show(ui, strip, view.as_mut());
            if let Some(source) = view.source() {
                page::footer(ui, strip, &source, view.playback());
            }
        });
        view.update(&mut cx);
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.replace_ended_worker();
        self.top_bar(ui);
        self.active_view(ui);
        self.export.collect(ui.ctx(), &mut self.messages);
        for message in std::mem::take(&mut self.messages) {
            self.handle(message);
            ui.ctx().request_repaint();
        }
        self.notices.show(ui);
    }
}
