//! Saving into a file that may already hold a capture, without losing what is in it.
//!
//! The old capture is read, merged and replaced in one turn of the file's lock, so writers may run at once.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::path::Path;

use super::privacy::PIPED;
use super::{Capture, Error, Problem, disclosure};
use crate::files::{Destination, Kind, STORE};
use crate::program::InputFile;
use crate::report::program::ProgramReport;
use crate::report::{Content, Scene, Snapshot};

/// Which scenes a deck has, and how many of each, without their data.
#[derive(Clone, Debug, Default)]
pub struct Inventory(HashMap<u64, usize>);

impl Inventory {
    pub fn of(scenes: &[Scene]) -> Self {
        let mut counts = HashMap::new();
        for scene in scenes {
            *counts.entry(fingerprint(scene)).or_default() += 1;
        }
        Self(counts)
    }

    /// Each scene as often as either has it.
    fn union(mut self, other: &Self) -> Self {
        for (&scene, &count) in &other.0 {
            let own = self.0.entry(scene).or_default();
            *own = count.max(*own);
        }
        self
    }

    /// Those of `scenes` that this does not account for.
    fn lacking(mut self, mut scenes: Vec<Scene>) -> Vec<Scene> {
        scenes.retain(|scene| match self.0.get_mut(&fingerprint(scene)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        });
        scenes
    }
}

fn fingerprint(scene: &Scene) -> u64 {
    let mut hasher = DefaultHasher::new();
    rmp_serde::to_vec(scene).unwrap_or_default().hash(&mut hasher);
    hasher.finish()
}

/// What the user has agreed to about the programs in a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    NotAsked,
    /// Source that the file lacks may go in.
    AddSource,
    /// That, and the file's own program becomes a scene.
    KeepOldProgram,
    /// That, and the file's own program goes.
    ReplaceOldProgram,
}

/// What a save did.
#[derive(Debug, Default)]
pub struct Saved {
    pub scene_count: usize,
    /// The scenes that the file gave and the saver lacked. They come last.
    pub gained: Vec<Scene>,
    /// The name of the file's earlier program, if that became a scene.
    pub kept_program: Option<String>,
    /// See [`disclosure`].
    pub disclosure: Option<String>,
    /// The scenes that the file now has.
    pub inventory: Inventory,
}

#[derive(Debug)]
pub enum Outcome {
    Saved(Saved),
    /// Nothing was written, because the file's program of this name would have gone.
    HoldsOtherProgram(String),
    /// Nothing was written, because source that the file lacks would have gone in.
    LacksSource,
}

impl Capture {
    /// Saves as a command does. These results replace the file's, and these scenes follow its scenes.
    ///
    /// The user's program in the file gives way only to a new run of a file of that name. Else it becomes a scene.
    pub fn save(&self, path: &Path) -> Result<Saved, Error> {
        in_turn(path, |destination, mut file| {
            let fresh = Inventory::of(&file.scenes).lacking(self.scenes.clone());
            file.scenes.extend(fresh);
            if self.results.is_empty() {
                return file.write(destination);
            }
            let mut old_results = std::mem::replace(&mut file.results, self.results.clone());
            old_results.retain(|old| {
                program_of(old).is_some_and(|old| old.lesson.is_none() && !self.reruns(old) && !file.has(old))
            });
            let kept_program = old_results.iter().find_map(program_of).map(|old| old.name.clone());
            file.scenes.extend(old_results.into_iter().map(Scene::of));
            Ok(Saved { kept_program, ..file.write(destination)? })
        })
    }

    /// Adds a scene after the file's last. The file is made if need be.
    pub fn add_scene(path: &Path, scene: Scene) -> Result<Saved, Error> {
        in_turn(path, |destination, mut file| {
            file.scenes.push(scene);
            file.write(destination)
        })
    }

    /// Saves an exercise by itself, for students. It replaces nothing but an exercise of the same program.
    pub fn save_exercise(path: &Path, exercise: Snapshot) -> Result<Saved, Error> {
        in_turn(path, |destination, file| {
            let is_exercise = |old: &Snapshot| program_of(old).is_some_and(|old| old.exercise.is_some());
            if !file.scenes.is_empty() || !file.results.iter().all(is_exercise) {
                return Err(Problem::NotOnlyExercise);
            }
            let new = Self::new(vec![exercise], Vec::new());
            let other = file.programs().find(|old| !new.reruns(old) && !new.has(old));
            if let Some(other) = other {
                return Err(Problem::OtherExercise(other.name.clone()));
            }
            new.write(destination)
        })
    }

    /// Saves as the window does: a deck in which the user may have moved, changed and removed scenes.
    ///
    /// `seen` are the scenes that the file had when that deck last matched it. Any other scene in it was added
    /// elsewhere, and is kept. So are its results of other views than these.
    pub fn save_deck(mut self, path: &Path, seen: &Inventory, consent: Consent) -> Result<Outcome, Error> {
        in_turn(path, |destination, file| {
            let adds_source = self.programs().any(|new| new.lesson.is_none() && !file.has(new));
            let mut gained = Inventory::of(&self.scenes).union(seen).lacking(file.scenes);
            self.scenes.extend_from_slice(&gained);
            let has_view = |old: &Snapshot| {
                self.results.iter().any(|new| discriminant(&new.content) == discriminant(&old.content))
            };
            let (mut displaced, staying): (Vec<_>, Vec<_>) = file.results.into_iter().partition(has_view);
            self.results.extend(staying);
            displaced.retain(|old| program_of(old).is_some_and(|old| !self.has(old)));
            let mut kept_program = None;
            match (displaced.iter().find_map(program_of).map(|old| old.name.clone()), consent) {
                (Some(name), Consent::NotAsked | Consent::AddSource) => {
                    return Ok(Outcome::HoldsOtherProgram(name));
                }
                (None, Consent::NotAsked) if adds_source => return Ok(Outcome::LacksSource),
                (Some(name), Consent::KeepOldProgram) => {
                    kept_program = Some(name);
                    let scenes: Vec<_> = displaced.into_iter().map(Scene::of).collect();
                    self.scenes.extend_from_slice(&scenes);
                    gained.extend(scenes);
                }
                (None, _) | (_, Consent::ReplaceOldProgram) => {}
            }
            Ok(Outcome::Saved(Saved { gained, kept_program, ..self.write(destination)? }))
        })
    }

    fn programs(&self) -> impl Iterator<Item = &ProgramReport> {
        self.snapshots().filter_map(program_of)
    }

    /// Whether it has a program from a file of the same name.
    fn reruns(&self, old: &ProgramReport) -> bool {
        old.name != PIPED && self.programs().any(|new| new.name == old.name)
    }

    /// Whether that program's files are in a result or a scene, whatever their line ends.
    fn has(&self, program: &ProgramReport) -> bool {
        self.programs().any(|own| {
            let [own_lines, lines] = [own, program].map(|report| report.source.texts().flat_map(str::lines));
            let has_input = |input: &InputFile| own.source.inputs.iter().any(|own| own.bytes == input.bytes);
            own_lines.eq(lines) && program.source.inputs.iter().all(has_input)
        })
    }

    fn write(self, destination: Box<dyn Destination>) -> Result<Saved, Problem> {
        let capture = self.renewed();
        destination.write(&capture.encode()?)?;
        Ok(Saved {
            scene_count: capture.scenes.len(),
            disclosure: disclosure(capture.snapshots()),
            inventory: Inventory::of(&capture.scenes),
            ..Saved::default()
        })
    }
}

/// Runs `update` on what the file holds, while no other memloupe can write it.
fn in_turn<T>(
    path: &Path,
    update: impl FnOnce(Box<dyn Destination>, Capture) -> Result<T, Problem>,
) -> Result<T, Error> {
    let attempt = || {
        let destination = STORE.claim(path, Kind::Capture)?;
        // A capture that cannot be read may still hold scenes, so it is not written over.
        let file = match destination.existing()?.map(Capture::read) {
            None | Some(Err(Problem::Empty)) => Capture::default(),
            Some(read) => read?.renewed(),
        };
        update(destination, file)
    };
    attempt().map_err(|problem| Error::Save(path.into(), problem))
}

fn program_of(snapshot: &Snapshot) -> Option<&ProgramReport> {
    match &snapshot.content {
        Content::Program(report) => Some(report),
        _ => None,
    }
}
