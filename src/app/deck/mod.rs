//! Pinned scenes, in the order of the talk.

mod fields;
mod list;
mod thumbnails;

use serde_json::Value;

use self::fields::Field;
use self::thumbnails::{PictureId, Thumbnails};
use super::View;
use crate::labs::Tab;
use crate::report::{Scene, Snapshot};

/// A picture whose bytes are being gathered.
#[derive(Clone, Copy)]
pub struct Pinning {
    pub tab: Tab,
    /// The scene that takes it, unless it is to be a new one.
    pub scene: Option<usize>,
}

/// Scenes that can be put back where they were.
struct Loss {
    index: usize,
    scenes: Vec<Scene>,
}

#[derive(Default)]
pub struct Deck {
    scenes: Vec<Scene>,
    /// One for each scene.
    pictures: Vec<PictureId>,
    thumbnails: Thumbnails,
    /// The scene last shown or pinned, from which the next and previous are counted.
    position: Option<usize>,
    /// The settings with which that scene came on screen, while its tab still shows it.
    shown_with: Option<Value>,
    losses: Vec<Loss>,
    /// Whether Undo means the last loss, because no setting has changed since.
    pub is_loss_newest: bool,
    revision: u64,
    pub is_listed: bool,
    /// The field that takes the keyboard when it is next drawn.
    wanted_field: Option<Field>,
}

impl Deck {
    pub fn scenes(&self) -> &[Scene] {
        &self.scenes
    }

    /// Grows with every edit.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Adds scenes after the last, and gives the place of the first of them.
    pub fn append(&mut self, scenes: impl IntoIterator<Item = Scene>) -> usize {
        let first = self.scenes.len();
        self.insert(first, scenes.into_iter().collect());
        first
    }

    fn insert(&mut self, index: usize, scenes: Vec<Scene>) {
        self.position = self.position.map(|at| if at >= index { at + scenes.len() } else { at });
        self.pictures.splice(index..index, scenes.iter().map(|_| self.thumbnails.new_id()));
        self.scenes.splice(index..index, scenes);
        self.revision += 1;
    }

    /// Adds an empty slide of text after the scene last shown, and goes to its title. `settings` are the view's.
    pub fn add_text(&mut self, settings: Value) {
        let index = self.position.map_or(self.scenes.len(), |at| (at + 1).min(self.scenes.len()));
        self.insert(index, vec![Scene::of_text("", "")]);
        self.go_to(index, settings);
        self.edit_words();
    }

    /// Gives `scene` a new picture under its words, or adds a scene. Gives its place.
    pub fn pin(&mut self, snapshot: Snapshot, scene: Option<usize>) -> usize {
        let Some(index) = scene.filter(|&index| index < self.scenes.len()) else {
            return self.append([Scene::of(snapshot)]);
        };
        self.lose(index, vec![self.scenes[index].clone()]);
        self.scenes[index].snapshot = snapshot;
        self.pictures[index] = self.thumbnails.new_id();
        index
    }

    /// Starts afresh with `scenes`. Only those `discarded` can be put back.
    pub fn replace(&mut self, scenes: Vec<Scene>, discarded: Vec<Scene>) {
        // No picture gets an old one's id, with which its fields would get that one's undo history.
        let thumbnails = std::mem::take(&mut self.thumbnails);
        *self =
            Self { is_listed: !scenes.is_empty(), revision: self.revision, thumbnails, ..Self::default() };
        self.append(scenes);
        if !discarded.is_empty() {
            self.lose(0, discarded);
        }
    }

    pub fn go_to(&mut self, index: usize, settings: Value) {
        self.position = Some(index);
        self.shown_with = Some(settings);
    }

    pub fn leave(&mut self) {
        self.shown_with = None;
    }

    pub fn on_screen(&self) -> Option<usize> {
        self.position.filter(|_| self.shown_with.is_some())
    }

    pub fn shown(&self) -> Option<&Scene> {
        self.scenes.get(self.on_screen()?)
    }

    /// The scene on screen, if it is a slide of text. It then stands in front of the view.
    pub fn shown_text(&self) -> Option<&Scene> {
        self.shown().filter(|scene| scene.text_slide().is_some())
    }

    /// The scene on screen, while `view` has the settings that its words are about.
    pub fn unchanged_scene(&self, view: &dyn View) -> Option<&Scene> {
        self.shown_text().or_else(|| self.shown().filter(|_| self.shown_with == Some(view.settings())))
    }

    pub fn neighbour(&self, step: isize) -> Option<usize> {
        self.position
            .map_or(Some(0), |position| position.checked_add_signed(step))
            .filter(|&index| index < self.scenes.len())
    }

    /// Lists the scenes, and gives the keyboard to the caption, or to the title of a slide of text.
    pub fn edit_words(&mut self) {
        self.is_listed = true;
        self.wanted_field = match self.position.and_then(|index| self.scenes.get(index)) {
            Some(scene) if scene.text_slide().is_none() => Some(Field::Caption),
            _ => self.shown_text().map(|_| Field::Title),
        };
    }

    /// Whether a field is about to take the keyboard.
    pub fn awaits_keyboard(&self) -> bool {
        self.wanted_field.is_some() && self.is_listed
    }

    /// Gives the scene to show in its place.
    pub fn remove_shown(&mut self) -> Option<usize> {
        let index = self.on_screen()?;
        self.remove(index);
        // The list shows what happened, and offers to put the scene back.
        self.is_listed = true;
        Some(index.min(self.scenes.len().checked_sub(1)?))
    }

    pub fn move_shown(&mut self, step: isize) {
        if let (Some(from), Some(to)) = (self.on_screen(), self.neighbour(step)) {
            self.shift(from, to);
        }
    }

    fn shift(&mut self, from: usize, to: usize) {
        // An undo or an opened file can shorten the deck during a drag.
        if from >= self.scenes.len() {
            return;
        }
        let scene = self.scenes.remove(from);
        self.scenes.insert(to, scene);
        let picture = self.pictures.remove(from);
        self.pictures.insert(to, picture);
        self.position = self.position.map(|at| {
            let closed_up = at - usize::from(at > from);
            if at == from { to } else { closed_up + usize::from(closed_up >= to) }
        });
        self.revision += 1;
    }

    fn remove(&mut self, index: usize) {
        let scene = self.scenes.remove(index);
        self.pictures.remove(index);
        self.lose(index, vec![scene]);
        self.shown_with.take_if(|_| self.position == Some(index));
        self.position = self.position.and_then(|at| at.checked_sub(usize::from(at >= index)));
    }

    fn remove_all(&mut self) {
        let scenes = std::mem::take(&mut self.scenes);
        self.pictures.clear();
        self.lose(0, scenes);
        self.position = None;
    }

    fn lose(&mut self, index: usize, scenes: Vec<Scene>) {
        self.losses.push(Loss { index, scenes });
        self.is_loss_newest = true;
        self.revision += 1;
    }

    /// An updated scene's old picture comes back as a scene before the new one, so that neither is lost.
    pub fn put_back(&mut self) {
        if let Some(Loss { index, scenes }) = self.losses.pop() {
            self.insert(index.min(self.scenes.len()), scenes);
        }
        self.is_loss_newest &= !self.losses.is_empty();
    }
}
