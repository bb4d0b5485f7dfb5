//! Carries settings, unsaved scenes and drafts from one run to the next.

use std::path::{Path, PathBuf};

use egui::{Context, ThemePreference};
use serde_json::Value;

use super::keeper::{Change, Keeper, Places};
use super::preferences::Preferences;
use super::recovery::Recovery;
use super::storage::Storage;
use crate::app::program::Document;
use crate::app::{App, Message, View};
use crate::files::STORE;
use crate::labs::Tab;
use crate::memory::size;
use crate::report::Scene;

/// The keeper, and what it was last given.
pub(super) struct Persistence {
    keeper: Keeper,
    preferences: Option<Preferences>,
    /// The deck's, while it has unsaved scenes.
    revision: Option<u64>,
    drafts: Vec<Document>,
}

impl App {
    /// Takes up where the last run left off. Scenes left behind wait for a start with no capture to open.
    pub(in crate::app) fn resume(&mut self, ctx: &Context, storage: Storage, opens_capture: bool) {
        self.offers_course = !STORE.exists(&storage.settings_file) && !opens_capture;
        let (preferences, is_damaged) = Preferences::read(&storage.settings_file);
        let mut places = Places {
            settings_file: if is_damaged {
                self.set_aside(&storage.settings_file)
            } else {
                Some(storage.settings_file)
            },
            scenes: Recovery::<Scene>::new(storage.recovery_folder.clone()),
            drafts: Recovery::<Document>::new(storage.recovery_folder),
        };
        let drafts: Vec<_> = places.drafts.adopt().into_iter().rev().flatten().collect();
        self.apply(ctx, preferences, &drafts);
        let scenes = if opens_capture { Vec::new() } else { places.scenes.adopt().concat() };
        if !scenes.is_empty() {
            let count = size::counted(scenes.len() as u64, "unsaved scene");
            self.messages.push(Message::Note(format!("Brought back {count} from last time. See Scenes.")));
            self.deck.append(scenes);
        }
        let keeper = Keeper::start(ctx, places);
        self.files.persistence =
            Some(Persistence { keeper, preferences: None, revision: None, drafts: Vec::new() });
    }

    /// Copies a damaged settings file. Gives the file if it may now be written over.
    fn set_aside(&mut self, file: &Path) -> Option<PathBuf> {
        let copy = Preferences::set_aside(file);
        let kept = copy.as_deref().unwrap_or(file).display();
        self.messages.push(Message::Problem(format!(
            "Some settings could not be read. Their file is kept as {kept}."
        )));
        copy.map(|_| file.to_owned())
    }

    fn apply(&mut self, ctx: &Context, mut preferences: Preferences, drafts: &[Document]) {
        if let Some(is_dark) = preferences.dark {
            ctx.set_theme(egui::Theme::from_dark_mode(is_dark));
        }
        for &tab in Tab::ALL {
            let view = &mut self.views[tab];
            let stored = preferences.views.get_mut(tab.title());
            view.resume(stored.as_deref().unwrap_or(&Value::Null), drafts);
            // Any drafts that these settings held are kept apart from now on.
            if let Some(stored) = stored.filter(|_| !view.drafts().is_empty()) {
                *stored = view.lasting_settings();
            }
        }
        self.active = Tab::titled(&preferences.tab).unwrap_or(self.active);
        self.export.style = preferences.export;
        self.zoom.chosen = preferences.type_scale;
        if self.picker.host.is_empty() {
            self.picker.host.clone_from(&preferences.remote_host);
            self.picker.program.clone_from(&preferences.remote_program);
        }
        self.links.site.clone_from(&preferences.link_site);
        self.files.preferences = preferences;
    }

    /// Hands whatever has changed to the keeper.
    pub(super) fn keep_changes(&mut self, ctx: &Context) {
        self.keep_work();
        let Some(kept) = &mut self.files.persistence else { return };
        self.messages.extend(kept.keeper.take_problem().map(Message::Problem));

        let view = &self.views[self.active];
        let now = &mut self.files.preferences;
        let theme = ctx.options(|options| options.theme_preference);
        now.dark = (theme != ThemePreference::System).then_some(theme == ThemePreference::Dark);
        self.active.title().clone_into(&mut now.tab);
        now.export = self.export.style;
        now.type_scale = self.zoom.chosen;
        if self.presenting.is_none() {
            now.note_window(ctx);
        }
        now.remote_host.clone_from(&self.picker.host);
        now.remote_program.clone_from(&self.picker.program);
        now.link_site.clone_from(&self.links.site);
        now.views.insert(self.active.title().to_owned(), view.lasting_settings());
        if kept.preferences.as_ref() != Some(now) {
            kept.preferences = Some(now.clone());
            kept.keeper.note(Change::Preferences(Box::new(now.clone())));
        }
    }

    /// Waits until all unsaved work is on disk. The error is a sentence.
    pub(in crate::app) fn keep_work_now(&mut self) -> Result<(), String> {
        self.keep_work();
        self.files.persistence.as_ref().ok_or("There is no home folder to keep it in.")?.keeper.flush()
    }

    fn keep_work(&mut self) {
        let unsaved = self.has_unsaved_scenes().then(|| self.deck.revision());
        let Some(kept) = &mut self.files.persistence else { return };
        if kept.revision != unsaved {
            kept.revision = unsaved;
            kept.keeper
                .note(Change::Scenes(unsaved.map(|_| self.deck.scenes().to_vec()).unwrap_or_default()));
        }
        let drafts: Vec<_> = self.views.iter().flat_map(View::drafts).collect();
        if !kept.drafts.iter().eq(drafts.iter().copied()) {
            kept.drafts = drafts.into_iter().cloned().collect();
            kept.keeper.note(Change::Drafts(kept.drafts.clone()));
        }
    }
}
