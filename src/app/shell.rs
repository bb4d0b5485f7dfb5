//! The window's state, and what each message does to it.

use std::sync::Arc;
use std::task::Poll;

use egui::Ui;

use super::busy::Patience;
use super::deck::{Deck, Pinning};
use super::export_dialog::ExportDialog;
use super::files::{Files, Storage};
use super::focus::Focus;
use super::help::Help;
use super::history::History;
use super::links::Links;
use super::notices::Notices;
use super::playback::Player;
use super::present::Presenting;
use super::source_picker::SourcePicker;
use super::tabs::Views;
use super::type_ahead::TypeAhead;
use super::zoom::Zoom;
use super::{Addition, Message, ProgramToOpen, Startup, View, ViewContext, paste, terms};
use crate::capture;
use crate::figure::theme;
use crate::labs::Tab;
use crate::report::{Scene, Snapshot};
use crate::worker::{Ending, Status, Worker};

pub struct App {
    pub(super) views: Views,
    pub(super) active: Tab,
    pub(super) worker: Worker,
    pub(super) messages: Vec<Message>,
    pub(super) deck: Deck,
    pub(super) pinning: Option<Pinning>,
    pub(super) presenting: Option<Presenting>,
    pub(super) export: ExportDialog,
    pub(super) files: Files,
    pub(super) links: Links,
    pub(super) picker: SourcePicker,
    pub(super) history: History,
    pub(super) player: Player,
    pub(super) patience: Patience,
    pub(super) focus: Focus,
    pub(super) help: Option<Help>,
    pub(super) offers_course: bool,
    /// The deck's revision when it last held the course and nothing else.
    pub(super) course_revision: Option<u64>,
    pub(super) course: super::course::Opening,
    pub(super) type_ahead: TypeAhead,
    pub(super) notices: Notices,
    pub(super) zoom: Zoom,
}

impl App {
    /// A window that keeps nothing between runs.
    pub fn new(ctx: &egui::Context, startup: Startup) -> Self {
        Self::with_storage(ctx, startup, None)
    }

    pub fn with_storage(ctx: &egui::Context, startup: Startup, storage: Option<Storage>) -> Self {
        theme::install(ctx);
        let waker = ctx.clone();
        let mut app = Self {
            files: Files::default(),
            links: Links::default(),
            picker: SourcePicker::new(&startup.target),
            views: Views::default(),
            active: Tab::Layout,
            worker: Worker::waking(startup.target, Arc::new(move || waker.request_repaint())),
            messages: Vec::new(),
            deck: Deck::default(),
            pinning: None,
            presenting: None,
            export: ExportDialog::default(),
            history: History::default(),
            player: Player::default(),
            patience: Patience::default(),
            focus: Focus::default(),
            help: None,
            offers_course: false,
            course_revision: None,
            course: super::course::Opening::default(),
            type_ahead: TypeAhead::default(),
            notices: Notices::default(),
            zoom: Zoom::default(),
        };
        if let Some(storage) = storage {
            app.resume(ctx, storage, startup.file.as_deref().is_some_and(capture::is_capture));
        }
        if let Some(file) = startup.file {
            app.open_file(&file);
        }
        app
    }

    pub fn worker(&self) -> &Worker {
        &self.worker
    }

    pub fn scenes(&self) -> &[Scene] {
        self.deck.scenes()
    }

    /// What is on screen: a slide of text, or else the tab's picture.
    pub fn snapshot(&self) -> Option<Snapshot> {
        match self.deck.shown_text() {
            Some(scene) => Some(scene.snapshot.clone()),
            None => self.views[self.active].snapshot(),
        }
    }

    /// The scene on screen, unless the controls have made another picture of it.
    pub(super) fn unchanged_scene(&self) -> Option<&Scene> {
        self.deck.unchanged_scene(&self.views[self.active])
    }

    /// The picture as it is now, with the words that still apply to it.
    pub(super) fn scene_on_screen(&self) -> Option<Scene> {
        let snapshot = self.snapshot()?;
        let scene = match self.unchanged_scene() {
            Some(scene) => Scene { snapshot, ..scene.clone() },
            None => Scene::of(snapshot),
        };
        Some(Scene { shows_code: self.shows_code(), ..scene })
    }

    /// Shows a snapshot in the view of its kind.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.hand_to_a_view(|view| view.restore(snapshot));
    }

    pub(super) fn open_program(&mut self, program: &ProgramToOpen) {
        self.hand_to_a_view(|view| view.open_program(program));
    }

    pub fn add_to_program(&mut self, addition: Addition) {
        self.open_program(&ProgramToOpen::Addition(addition));
    }

    fn hand_to_a_view(&mut self, mut takes: impl FnMut(&mut dyn View) -> bool) {
        // Noting the settings first lets Undo bring back what is about to be replaced.
        let accepting = Tab::ALL.iter().copied().find(|&tab| {
            self.history.observe(tab, &self.views);
            takes(&mut self.views[tab])
        });
        self.show_tab(accepting.unwrap_or(self.active));
    }

    pub(super) fn show_scene(&mut self, index: usize) {
        self.player = Player::default();
        if self.swap_class_work(index) {
            return;
        }
        if let Some(scene) = self.deck.scenes().get(index) {
            self.restore(&scene.snapshot.clone());
            self.deck.go_to(index, self.views[self.active].settings());
        }
    }

    pub(super) fn show_tab(&mut self, tab: Tab) {
        self.active = tab;
        self.deck.leave();
    }

    pub(super) fn with_view<R>(
        &mut self,
        ctx: &egui::Context,
        tab: Tab,
        act: impl FnOnce(&mut dyn View, &mut ViewContext<'_>) -> R,
    ) -> R {
        let presenting = self.presenting.is_some();
        act(
            &mut self.views[tab],
            &mut ViewContext { egui: ctx, worker: &self.worker, presenting, messages: &mut self.messages },
        )
    }

    fn handle(&mut self, ctx: &egui::Context, message: Message) {
        match message {
            Message::Note(text) => self.notices.note(text),
            Message::Problem(text) => self.notices.problem(text),
            Message::OpenProgram(program) => self.open_program(&program),
            Message::OpenFile(path) => self.open_file(&path),
            Message::UseSource(target) => {
                self.worker = self.worker.sibling(target);
                self.worker.start();
            }
            Message::Do(action) => self.perform(ctx, action),
            Message::CopyLinkTo { tab, settings } => self.copy_link_to(ctx, tab, settings),
            Message::AskForSite => self.ask_for_site(None),
            Message::ShowTab(tab) => self.show_tab(tab),
            Message::ShowScene(index) => self.show_scene(index),
            Message::UpdateScene(index) => {
                self.pinning = Some(Pinning { tab: self.active, scene: Some(index) });
            }
            Message::ExportDeck => self.export.open(&self.files.deck_name(), self.deck.scenes().to_vec()),
            Message::WorkBeforeTheClass => {
                self.deck.is_listed = false;
                self.toggle_presenting(ctx);
            }
            Message::OpenCourse(decks) => self.ask_for_course(ctx, decks, Some(0)),
        }
    }

    fn replace_ended_worker(&mut self) {
        if let Some(ending) = self.worker.take_ending() {
            let next = if matches!(ending, Ending::LinkLost { .. }) {
                "Connecting again"
            } else {
                "A new worker has taken over"
            };
            self.notices.note(format!("{ending} {next}; settings and results are kept."));
            if self.worker.status() == Status::Stopped {
                self.worker.start();
            }
        }
    }

    fn finish_pinning(&mut self, ctx: &egui::Context) {
        let Some(Pinning { tab, scene }) = self.pinning else { return };
        let Poll::Ready(snapshot) = self.with_view(ctx, tab, |view, cx| view.snapshot_to_keep(cx)) else {
            return;
        };
        self.pinning = None;
        ctx.request_repaint();
        let Some(Snapshot { source, content }) = snapshot else {
            return self.notices.note("There is no picture to pin yet.".to_owned());
        };
        let place = self.deck.pin(Snapshot::new(source.recorded(), content), scene);
        self.deck.go_to(place, self.views[tab].settings());
        if tab != self.active {
            self.deck.leave();
        }
        if self.presenting.is_some() {
            self.notices.note(format!("Pinned as scene {}.", place + 1));
        } else if scene.is_none() {
            self.deck.edit_words();
        }
    }

    /// A view that a slide of text hides reads no keys, and starts no work.
    fn update_view(&mut self, ctx: &egui::Context) {
        if self.deck.shown_text().is_none() {
            self.with_view(ctx, self.active, |view, cx| view.update(cx));
        }
    }
}

impl eframe::App for App {
    /// Unlike `ui`, this also runs while the window is minimised, when it can be closed too.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.continue_saving(ctx);
        self.hold_closing(ctx);
    }

    fn raw_input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        self.rest_pointer(input);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        self.messages.extend(paste::refuse_oversize(ctx).map(Message::Note));
        self.follow_pasted_link(ctx);
        self.open_course_when_fetched(ctx);
        self.replace_ended_worker();
        self.focus.begin_frame(ctx);
        self.read_keys(ctx);
        self.zoom.follow(ctx, self.presenting.is_some());
        let is_held = ctx.input(|input| input.pointer.any_down()) || ctx.text_edit_focused();
        if !is_held && self.history.observe(self.active, &self.views) {
            self.deck.is_loss_newest = false;
        }

        self.update_view(ctx);
        if self.presenting.is_some() {
            self.present(ui);
        } else {
            self.workbench(ui);
        }
        self.update_view(ctx);

        self.tend_files(ctx);
        self.show_site_dialog(ctx);
        self.export.show(ctx, &self.worker, &mut self.messages);
        self.help = self
            .help
            .and_then(|help| help.show(ctx, self.active, &self.views[self.active], &mut self.messages));
        for message in std::mem::take(&mut self.messages) {
            self.handle(ctx, message);
            ctx.request_repaint();
        }
        self.finish_pinning(ctx);
        self.notices.show(ui);
        self.focus.end_frame(ui);
        terms::explain_under_pointer(ctx);
    }
}
