//! Pinned scenes, in the order of the talk.

mod list;

use crate::report::Scene;

#[derive(Default)]
pub struct Deck {
    scenes: Vec<Scene>,
    /// The scene last shown or pinned, from which the next and previous are counted.
    position: Option<usize>,
    /// Whether that scene's caption belongs to what is on screen.
    is_on_screen: bool,
    removed: Vec<(usize, Scene)>,
    revision: u64,
    pub is_listed: bool,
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
        self.scenes.extend(scenes);
        self.revision += 1;
        first
    }

    pub fn replace(&mut self, scenes: Vec<Scene>) {
        *self =
            Self { is_listed: !scenes.is_empty(), scenes, revision: self.revision + 1, ..Self::default() };
    }

    pub fn go_to(&mut self, index: usize) -> Option<&Scene> {
        let scene = self.scenes.get(index)?;
        (self.position, self.is_on_screen) = (Some(index), true);
        Some(scene)
    }

    pub fn leave(&mut self) {
        self.is_on_screen = false;
    }

    pub fn on_screen(&self) -> Option<usize> {
        self.position.filter(|_| self.is_on_screen)
    }

    pub fn caption(&self) -> &str {
        self.on_screen().and_then(|index| self.scenes.get(index)).map_or("", |scene| &scene.caption)
    }

    pub fn neighbour(&self, step: isize) -> Option<usize> {
        self.position
            .map_or(Some(0), |position| position.checked_add_signed(step))
            .filter(|&index| index < self.scenes.len())
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.scenes.swap(a, b);
        self.position = self
            .position
            .map(|at| [(a, b), (b, a)].iter().find(|(from, _)| *from == at).map_or(at, |(_, to)| *to));
        self.revision += 1;
    }

    fn remove(&mut self, index: usize) {
        self.removed.push((index, self.scenes.remove(index)));
        self.is_on_screen &= self.position != Some(index);
        self.position = self.position.and_then(|at| at.checked_sub(usize::from(at >= index)));
        self.revision += 1;
    }

    fn put_back(&mut self) {
        if let Some((index, scene)) = self.removed.pop() {
            let index = index.min(self.scenes.len());
            self.scenes.insert(index, scene);
            self.position = self.position.map(|at| at + usize::from(at >= index));
            self.revision += 1;
        }
    }
}
