//! The window's files: opening and saving captures, and what it keeps between runs.

mod closing;
mod dialog;
mod keeper;
mod persistence;
mod preferences;
mod recovery;
mod saving;
mod storage;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

pub use storage::Storage;

use self::closing::Closing;
use self::dialog::Dialog;
use self::persistence::Persistence;
use self::preferences::Preferences;
use self::saving::Saving;
use super::background::Task;
use super::host::Chosen;
use super::{Addition, App, Message, ProgramToOpen};
use crate::capture::{self, Capture, Inventory};
use crate::files::STORE;
use crate::program;
use crate::report::Scene;

#[derive(Default)]
pub(super) struct Files {
    /// Where Save writes without asking.
    current: Option<PathBuf>,
    /// The deck's revision when it was last saved or opened.
    saved_revision: u64,
    /// For each file that this deck came from or went into, the scenes that it had then. See [`identity`].
    seen: HashMap<PathBuf, Inventory>,
    dialog: Option<Dialog>,
    saving: Saving,
    /// A capture that waits to replace the deck until that has been saved.
    opens_when_saved: Option<PathBuf>,
    closing: Closing,
    preferences: Preferences,
    /// `None` keeps nothing between runs.
    persistence: Option<Persistence>,
    /// The browser's picker, while it is open.
    picking: Task<Chosen>,
    pub window_title: String,
}

/// One name for a file, however it was reached.
fn identity(path: &Path) -> PathBuf {
    STORE.real(path).unwrap_or_else(|_| path.to_owned())
}

impl Files {
    /// What to call a file that is made from the scenes.
    pub fn deck_name(&self) -> String {
        let stem = self.current.as_deref().and_then(Path::file_stem);
        stem.map_or_else(|| "scenes".to_owned(), |stem| stem.to_string_lossy().into_owned())
    }

    /// Whether the scenes came from a file, or went into one.
    pub fn has_current(&self) -> bool {
        self.current.is_some()
    }

    fn set_title(&mut self, ctx: &Context, title: String) {
        if self.window_title != title {
            self.window_title.clone_from(&title);
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }
}

impl App {
    pub(super) fn tend_files(&mut self, ctx: &Context) {
        let dropped = ctx.input(|input| input.raw.dropped_files.clone());
        self.open_together(dropped.iter().map(|file| file.path()).collect());
        if let Some(Ok(picked)) = self.files.picking.poll() {
            self.open_together(picked.iter().map(PathBuf::as_path).collect());
        }
        self.show_file_dialog(ctx);
        if let Some(path) = self.files.opens_when_saved.take() {
            self.open_file(&path);
        }
        self.keep_changes(ctx);
        self.name_window(ctx);
    }

    /// Files to compile make one program, which finds any headers among the others by including them.
    /// The traces of several ranks make one trace.
    pub(super) fn open_together(&mut self, paths: Vec<&Path>) {
        if paths.len() > 1
            && paths.iter().all(|path| capture::is_capture(path))
            && let Ok(ranks) = Capture::open_together(&paths)
        {
            return ranks.results.iter().for_each(|result| self.restore(result));
        }
        let (units, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| program::is_unit(path));
        for path in others.into_iter().filter(|path| units.is_empty() || !program::is_source_file(path)) {
            self.open_file(path);
        }
        if let Some((first, rest)) = units.split_first() {
            self.open_file(first);
            for path in rest {
                self.add_to_program(Addition::Source(path.to_path_buf()));
            }
        }
    }

    /// Opens a capture or a program. A capture starts no worker.
    pub(super) fn open_file(&mut self, path: &Path) {
        if !capture::is_capture(path) {
            if STORE.is_file(path) {
                self.files.preferences.add_recent(path);
            }
            return self.open_program(&ProgramToOpen::File(path.to_owned()));
        }
        if self.files.saving.is_under_way() {
            self.files.opens_when_saved = Some(path.to_owned());
            return;
        }
        match Capture::open(path).map(Capture::renewed) {
            Ok(capture) if self.has_unsaved_scenes() && !capture.scenes.is_empty() => {
                self.files.dialog = Some(Dialog::Unsaved(path.to_owned(), capture));
            }
            Ok(capture) => self.show_capture(path, capture, self.has_unsaved_scenes()),
            Err(error) => self.messages.push(Message::Problem(error.to_string())),
        }
    }

    /// Gives the index of the first.
    fn take_scenes(&mut self, path: &Path, scenes: Vec<Scene>, keeps_scenes: bool) -> usize {
        if !keeps_scenes {
            self.files.seen.clear();
        }
        self.files.seen.insert(identity(path), Inventory::of(&scenes));
        let discarded =
            if self.has_unsaved_scenes() && !keeps_scenes { self.deck.scenes().to_vec() } else { Vec::new() };
        if keeps_scenes {
            // The window now holds more than that file, so Save must ask before writing over it.
            self.files.current = None;
            self.deck.append(scenes)
        } else {
            self.deck.replace(scenes, discarded);
            // In a field of the new deck, Undo would mean its text and not the discarded scenes.
            self.focus.forget_place();
            self.files.current = Some(path.to_owned());
            self.files.saved_revision = self.deck.revision();
            0
        }
    }

    fn show_capture(&mut self, path: &Path, capture: Capture, keeps_scenes: bool) {
        let first_scene = self.take_scenes(path, capture.scenes, keeps_scenes);
        if capture.results.is_empty() {
            self.show_scene(first_scene);
        }
        for result in capture.results.iter().rev() {
            self.restore(result);
        }
        // Noted now, so that Undo means the discarded scenes before it means the picture.
        self.history.observe(self.active, &self.views);
        self.files.preferences.add_recent(path);
    }

    /// The capture that has the window's scenes as they are, so that nothing else keeps them.
    pub fn file_with_the_scenes(&self) -> Option<&Path> {
        self.files.current.as_deref().filter(|_| !self.has_unsaved_scenes())
    }

    /// Takes up the scenes of such a capture again, and leaves the picture as it is.
    pub fn reopen_scenes(&mut self, path: &Path) {
        if let Some(capture) = Capture::open(path).ok().filter(|_| self.deck.scenes().is_empty()) {
            self.take_scenes(path, capture.renewed().scenes, false);
        }
    }

    fn has_unsaved_scenes(&self) -> bool {
        !self.deck.scenes().is_empty() && self.deck.revision() != self.files.saved_revision
    }

    /// For scenes that can be had again, and so are not worth recovering until they are edited.
    pub(super) fn treat_scenes_as_saved(&mut self) {
        self.files.saved_revision = self.deck.revision();
    }

    /// The title bar names the file that Save writes, with a star while it lacks some of the scenes.
    fn name_window(&mut self, ctx: &Context) {
        let star = if self.deck.revision() == self.files.saved_revision { "" } else { "*" };
        let Some(path) = &self.files.current else { return self.files.set_title(ctx, "memloupe".to_owned()) };
        let title = format!("{}{star} - memloupe", dialog::name_of(path));
        self.files.set_title(ctx, title);
    }
}
