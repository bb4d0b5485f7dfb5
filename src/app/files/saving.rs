//! Saving the picture on screen and the scenes as a capture.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::task::Poll;

use egui::Context;

use super::dialog::{Dialog, name_of};
use super::identity;
use crate::app::background::Task;
use crate::app::{App, Message};
use crate::capture::{self, Capture, Consent, Outcome, Saved};
use crate::labs::Tab;
use crate::memory::size;

#[derive(Default)]
pub(super) struct Saving {
    /// They go one at a time, so that an older one cannot land on top of a newer.
    waiting: VecDeque<Request>,
    writing: Task<Written>,
}

#[derive(PartialEq)]
struct Request {
    path: PathBuf,
    /// The tab that was on screen. No other tab's work goes into the file.
    tab: Tab,
    consent: Consent,
}

struct Written {
    path: PathBuf,
    /// The deck's, when the writing began.
    revision: u64,
    /// What a reader would learn from this save. See [`capture::disclosure`].
    disclosure: Option<String>,
    outcome: Result<Outcome, capture::Error>,
}

impl Saving {
    pub fn is_under_way(&self) -> bool {
        !self.waiting.is_empty() || self.writing.is_running()
    }
}

impl App {
    /// Saves to the file last opened or saved, or asks for one.
    pub(in crate::app) fn save(&mut self) {
        match self.files.current.clone() {
            Some(path) => self.save_to(path, Consent::NotAsked),
            None => self.ask_where_to_save(),
        }
    }

    pub(super) fn save_to(&mut self, path: PathBuf, consent: Consent) {
        let request = Request { path, tab: self.active, consent };
        if !self.files.saving.waiting.contains(&request) {
            self.files.saving.waiting.push_back(request);
        }
    }

    pub(in crate::app) fn continue_saving(&mut self, ctx: &Context) {
        if let Some(written) = self.files.saving.writing.poll() {
            self.finish_saving(written);
        }
        let saving = &self.files.saving;
        let next = saving.waiting.front().filter(|_| !saving.writing.is_running());
        let Some(tab) = next.map(|request| request.tab) else { return };
        // The view may have to fetch its bytes from the worker first.
        let Poll::Ready(result) = self.with_view(ctx, tab, |view, cx| view.snapshot_to_keep(cx)) else {
            return;
        };
        let Some(Request { path, consent, .. }) = self.files.saving.waiting.pop_front() else { return };
        // Behind a slide of text, the view is not on screen.
        let result = result.filter(|_| self.deck.shown_text().is_none());
        let capture = Capture::new(Vec::from_iter(result), self.deck.scenes().to_vec());
        let seen = self.files.seen.get(&identity(&path)).cloned().unwrap_or_default();
        let revision = self.deck.revision();
        self.files.saving.writing.start(ctx, move || {
            let disclosure = capture::disclosure(capture.snapshots());
            let outcome = capture.save_deck(&path, &seen, consent);
            Written { path, revision, disclosure, outcome }
        });
    }

    fn finish_saving(&mut self, Written { path, revision, disclosure, outcome }: Written) {
        match outcome {
            Ok(Outcome::Saved(saved)) => return self.take_saved(path, revision, saved),
            Ok(Outcome::HoldsOtherProgram(name)) => {
                self.files.dialog = Some(Dialog::OtherProgram { path, name, disclosure });
            }
            Ok(Outcome::LacksSource) => self.files.dialog = Some(Dialog::NewSource { path, disclosure }),
            Err(error) => self.messages.push(Message::Problem(error.to_string())),
        }
        // What waited for this save would now leave it undone.
        self.files.closing.call_off();
        self.files.opens_when_saved = None;
    }

    fn take_saved(&mut self, path: PathBuf, revision: u64, saved: Saved) {
        self.messages.push(Message::Note(sentences(&path, &saved)));
        let is_deck_as_saved = self.deck.revision() == revision;
        if !saved.gained.is_empty() {
            self.deck.append(saved.gained);
        }
        self.files.saved_revision = if is_deck_as_saved { self.deck.revision() } else { revision };
        self.files.seen.insert(identity(&path), saved.inventory);
        self.files.preferences.add_recent(&path);
        self.files.current = Some(path);
    }
}

fn sentences(path: &Path, saved: &Saved) -> String {
    let mut sentences = vec![format!("Saved {}.", path.display())];
    let added_elsewhere = saved.gained.len() - usize::from(saved.kept_program.is_some());
    if added_elsewhere > 0 {
        let scenes = size::counted(added_elsewhere as u64, "scene");
        sentences.push(format!("It had {scenes} from elsewhere, now after yours."));
    }
    if let Some(name) = &saved.kept_program {
        sentences.push(format!("{} is kept as scene {}.", name_of(Path::new(name)), saved.scene_count));
    }
    sentences.extend(saved.disclosure.iter().map(|contents| format!("It holds {contents}.")));
    sentences.join(" ")
}
