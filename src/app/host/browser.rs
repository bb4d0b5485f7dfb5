//! The window as a page. `web/main.js` starts it, and passes on what the browser brings.

use std::any::Any;
use std::path::{Path, PathBuf};

use eframe::web_sys::HtmlCanvasElement;
use eframe::{WebOptions, WebRunner};
use egui::{Context, OutputCommand, Ui};
use wasm_bindgen::prelude::*;

use super::rehearsal::Rehearsal;
use super::{Browse, Chosen, Purpose};
use crate::app::program::Document;
use crate::app::{App, Message, Startup, Storage};
use crate::backend::{DeviceChoice, SimProfile};
use crate::capture::course::{CourseDeck, DECKS};
use crate::platform::browser::{self, tab};
use crate::worker::{self, Target};
use crate::{export, files};

thread_local! {
    static RUNNER: WebRunner = WebRunner::new();
}

/// `site` is the page's own address. `scenes` is where this tab had its scenes from before it was reloaded.
#[cfg_attr(feature = "web-page", wasm_bindgen)]
pub async fn start(canvas: HtmlCanvasElement, site: String, scenes: Option<String>) -> Result<(), JsValue> {
    browser::on_panic(tab::show_crash);
    // A browser gives the generator no seed, and the names of kept files must differ between tabs.
    fastrand::seed(jiff::Timestamp::now().as_millisecond() as u64);
    let create = |creation: &eframe::CreationContext<'_>| {
        let ctx = creation.egui_ctx.clone();
        let simulator = Target::local(DeviceChoice::Simulator(SimProfile::default()));
        let startup = Startup { target: Target { program: "labs".into(), ..simulator }, file: None };
        let storage = Storage::in_folder(Path::new(files::STATE_FOLDER));
        let mut app = App::with_storage(&ctx, startup, Some(storage));
        app.links.site = site;
        scenes.inspect(|origin| reopen_scenes(&mut app, &ctx, origin));
        let page =
            Page { app, ctx, told: Told::default(), work_at_arrival: None, rehearsal: Rehearsal::Waiting };
        Ok(Box::new(page) as Box<dyn eframe::App>)
    };
    RUNNER.with(Clone::clone).start(canvas, WebOptions::default(), Box::new(create)).await
}

/// Opens files that the page holds, as a drop does on the desktop.
#[cfg_attr(feature = "web-page", wasm_bindgen(js_name = openFiles))]
pub fn open_files(names: Vec<String>) {
    let paths: Vec<PathBuf> = names.into_iter().map(PathBuf::from).collect();
    with_page(|page| page.arrive(|app| app.open_together(paths.iter().map(PathBuf::as_path).collect())));
}

#[cfg_attr(feature = "web-page", wasm_bindgen(js_name = openLink))]
pub fn open_link(address: &str) {
    with_page(|page| page.arrive(|app| app.open_link(address)));
}

#[cfg_attr(feature = "web-page", wasm_bindgen(js_name = showProblem))]
pub fn show_problem(sentence: String) {
    with_page(|page| page.app.messages.push(Message::Problem(sentence)));
}

/// Hands all unsaved work to the browser now, because the page is about to go.
#[cfg_attr(feature = "web-page", wasm_bindgen(js_name = keepWork))]
pub fn keep_work() {
    with_page(|page| drop(page.app.keep_work_now()));
}

#[cfg_attr(feature = "web-page", wasm_bindgen(js_name = stopPresenting))]
pub fn stop_presenting() {
    with_page(|page| page.app.presenting = None);
}

/// The entry to the `exporter` module.
#[cfg_attr(feature = "web-exporter", wasm_bindgen)]
pub fn exporter(frame: &[u8]) {
    worker::serve_frame(frame, export::jobs::register);
}

fn with_page(act: impl FnOnce(&mut Page)) {
    RUNNER.with(|runner| {
        if let Some(mut page) = runner.app_mut::<Page>() {
            act(&mut page);
            page.ctx.request_repaint();
        }
    });
}

/// Shows the browser's picker, and answers with the names under which the page then holds the files.
///
/// The page has one folder, so asking for another takes files into that one.
pub fn browse(Browse { purpose, extensions, .. }: Browse, answer: impl FnOnce(Chosen) + 'static) {
    let accept: Vec<_> = extensions.iter().map(|extension| format!(".{extension}")).collect();
    let answer = move |names: Vec<String>| {
        let is_folder = purpose == Purpose::Folder && !names.is_empty();
        answer(Ok(if is_folder { vec![".".into()] } else { names.into_iter().map(PathBuf::from).collect() }));
    };
    browser::files::choose(&accept.join(","), &Closure::once_into_js(answer));
}

/// Unsaved scenes are kept as on the desktop. The others can be had again from the capture, or the decks of the
/// course, that this names, the latter with the slide on screen. It is empty for neither.
fn origin_of_scenes(app: &App) -> String {
    if app.course_revision == Some(app.deck.revision()) && !app.files.has_current() {
        let slide = app.deck.on_screen().map(|index| index.to_string());
        return format!("{}#{}", course_name(app.course.decks), slide.unwrap_or_default());
    }
    app.file_with_the_scenes().map(|path| path.to_string_lossy().into_owned()).unwrap_or_default()
}

/// No file has a slash in its name.
fn course_name(decks: &[CourseDeck]) -> String {
    decks.iter().flat_map(|deck| ["/", deck.name]).collect()
}

fn reopen_scenes(app: &mut App, ctx: &Context, origin: &str) {
    let (name, slide) = origin.split_once('#').unwrap_or_default();
    match DECKS.chunks(1).chain([&DECKS[..]]).find(|decks| course_name(decks) == name) {
        Some(decks) => app.ask_for_course(ctx, decks, slide.parse().ok()),
        None => app.reopen_scenes(Path::new(origin)),
    }
}

struct Page {
    app: App,
    ctx: Context,
    told: Told,
    /// While the address is worth opening again on a reload, which is until this changes.
    work_at_arrival: Option<(Vec<Document>, u64)>,
    rehearsal: Rehearsal,
}

/// What the tab was last told, in place of the commands that a desktop's window takes.
#[derive(Default)]
struct Told {
    title: String,
    is_presenting: bool,
    origin_of_scenes: String,
}

impl Page {
    fn arrive(&mut self, open: impl FnOnce(&mut App)) {
        open(&mut self.app);
        self.app.offers_course = false;
        self.work_at_arrival = Some((self.drafts().cloned().collect(), self.app.deck.revision()));
    }

    fn drafts(&self) -> impl Iterator<Item = &Document> {
        self.app.views.iter().flat_map(crate::app::View::drafts)
    }

    fn tell_the_tab(&mut self) {
        if let Some((drafts, revision)) = &self.work_at_arrival
            && (*revision != self.app.deck.revision() || !self.drafts().eq(drafts))
        {
            self.work_at_arrival = None;
            tab::forget_address();
        }
        let told = &mut self.told;
        if told.title != self.app.files.window_title {
            told.title.clone_from(&self.app.files.window_title);
            tab::set_title(&told.title);
        }
        if told.is_presenting != self.app.presenting.is_some() {
            told.is_presenting ^= true;
            tab::set_full_screen(told.is_presenting);
        }
        let origin = origin_of_scenes(&self.app);
        if told.origin_of_scenes != origin {
            tab::remember_scenes(&origin);
            told.origin_of_scenes = origin;
        }
        self.ctx.output(|output| {
            for command in &output.commands {
                if let OutputCommand::CopyText(text) = command {
                    tab::copy_on_plain_http(text);
                }
            }
        });
    }
}

impl eframe::App for Page {
    fn logic(&mut self, ctx: &Context, frame: &mut eframe::Frame) {
        self.app.logic(ctx, frame);
    }

    fn raw_input_hook(&mut self, ctx: &Context, input: &mut egui::RawInput) {
        self.app.raw_input_hook(ctx, input);
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.rehearsal.tend(ui.ctx(), &self.app.worker);
        self.app.ui(ui, frame);
        self.tell_the_tab();
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn Any> {
        Some(self)
    }
}
