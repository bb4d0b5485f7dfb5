//! The document on screen, and the drafts that gave way to another.

use serde::Deserialize;
use serde_json::{Value, json};

use super::carried::Carried;
use super::disk;
use super::document::{Document, Origin, OtherFile, Project};
use crate::program::exercise::Exercise;

/// It is read from the settings. Those of the first release also hold its drafts; later ones never do.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Desk {
    pub current: Document,
    /// Newest first. One goes only when it is taken up or discarded.
    pub set_aside: Vec<Document>,
    /// They can be put back until the window closes.
    #[serde(skip)]
    pub discarded: Vec<Document>,
    /// Those of every program that has been on screen, for Undo.
    #[serde(skip)]
    pub carried: Carried,
}

impl Desk {
    /// As it was left: from what [`Desk::settings`] and [`Desk::drafts`] gave.
    pub fn resume(settings: &Value, drafts: &[Document]) -> Self {
        let mut desk = Self::deserialize(settings).unwrap_or_default();
        desk.read_named_file();
        if let Some(newest) = drafts.first().filter(|_| settings.get("current").is_none()) {
            desk.current = newest.clone();
        }
        for draft in drafts {
            desk.carried.add(draft);
            if *draft != desk.current && !desk.set_aside.contains(draft) {
                desk.set_aside.push(draft.clone());
            }
        }
        desk
    }

    /// What the settings file keeps: a lesson, or where a program's files are, with its sliders.
    /// All windows share that file and people pass it on, so it gets none of the user's source or arguments.
    pub fn settings(&self) -> Value {
        let current = &self.current;
        let kept = match &current.origin {
            _ if self.is_current_a_draft() || current.is_oversize() => return json!({}),
            Origin::Text(_) => return json!({}),
            Origin::Lesson { .. } => Document { arguments: Vec::new(), ..current.clone() },
            Origin::File(_) => {
                let project = places_only(&current.project);
                Document {
                    defines: current.defines.clone(),
                    project,
                    exercise: current.exercise.clone(),
                    ..Document::new(current.origin.clone(), "")
                }
            }
        };
        serde_json::to_value(kept).map_or_else(|_| json!({}), |kept| json!({ "current": kept }))
    }

    /// Reads the files that the settings only name. If the first has gone, the first lesson takes its place.
    fn read_named_file(&mut self) {
        let Origin::File(path) = &self.current.origin else { return };
        if self.current.text.is_empty() {
            let defines = self.current.defines.clone();
            let exercise = self.current.exercise.clone();
            let mut project = self.current.project.clone();
            project.others.retain_mut(|other| {
                let read = other.document.path().and_then(|path| disk::read(path).ok());
                read.map(|read| other.document = read).is_some()
            });
            self.current = disk::read(path)
                .map(|read| Document { defines, project, exercise, ..read })
                .unwrap_or_default();
        }
    }

    fn is_current_a_draft(&self) -> bool {
        self.current.is_draft() || self.current.is_saved_in_part()
    }

    /// Newest first.
    pub fn drafts(&self) -> Vec<&Document> {
        self.is_current_a_draft().then_some(&self.current).into_iter().chain(&self.set_aside).collect()
    }

    /// Gives whether edits were set aside.
    pub fn replace(&mut self, document: Document) -> bool {
        self.carried.add(&document);
        let old = std::mem::replace(&mut self.current, document);
        let is_worth_keeping = old.is_draft() && !old.texts().eq(self.current.texts());
        self.set_aside.retain(|other| *other != self.current && *other != old);
        if is_worth_keeping {
            self.set_aside.insert(0, old);
        }
        is_worth_keeping
    }

    /// Whether going to `document` is more than an edit of the text on screen.
    pub fn is_another(&self, document: &Document) -> bool {
        let terms = |own: &Document| own.exercise.as_ref().map(Exercise::without_hints);
        document.origin != self.current.origin
            || terms(document) != terms(&self.current)
            || self.set_aside.contains(document)
    }

    pub fn discard(&mut self, index: usize) {
        if index < self.set_aside.len() {
            self.discarded.push(self.set_aside.remove(index));
        }
    }

    pub fn put_back(&mut self) {
        self.set_aside.splice(..0, self.discarded.pop());
    }

    /// The other side of the lesson on screen, with any edits made to it earlier and the same sliders.
    pub fn other_side(&self) -> Option<Document> {
        let (lesson, is_fixed) = self.current.taught()?;
        let fresh = Document::lesson(lesson, !is_fixed);
        let edited = self.set_aside.iter().find(|document| document.origin == fresh.origin).cloned();
        Some(edited.unwrap_or(Document { defines: self.current.defines.clone(), ..fresh }))
    }
}

/// Where a project's units and include folders are, and nothing that is in them.
fn places_only(project: &Project) -> Project {
    let units = project.others.iter().filter(|other| other.is_unit && other.document.path().is_some());
    let place = |unit: &OtherFile| OtherFile {
        name: unit.name.clone(),
        is_unit: true,
        document: Document::new(unit.document.origin.clone(), ""),
    };
    Project {
        root: project.root.clone(),
        others: units.map(place).collect(),
        include_folders: project.include_folders.clone(),
        ..Project::default()
    }
}
