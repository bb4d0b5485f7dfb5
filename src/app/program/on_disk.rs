//! Keeps the program in step with its files: opening, adding, reloading and saving them.

use std::path::{Path, PathBuf};

use super::ProgramView;
use super::disk::{self, Saving, Watch};
use super::document::{Document, Origin};
use super::files_menu::Part;
use super::project::Addition;
use crate::app::Message;
use crate::files::STORE;

/// More paths at which headers were sought in vain are not watched.
const MOST_ABSENT: usize = 200;

/// A file's new text, while it conflicts with unsaved edits.
pub struct Conflict {
    pub path: PathBuf,
    pub on_disk: Document,
}

#[derive(Default)]
pub struct OnDisk {
    watch: Option<Watch>,
    pub conflict: Option<Conflict>,
    absent: Vec<PathBuf>,
    missing: Vec<String>,
    /// Missing headers, each with a folder that holds it.
    pub nearby: Vec<(String, PathBuf)>,
    /// The sentences that the user has been told about headers that cannot be read.
    failures: Vec<String>,
}

impl ProgramView {
    pub(super) fn open_file(&mut self, path: &Path) {
        match disk::read(path) {
            Ok(document) => self.open(document),
            Err(sentence) => self.outbox.push(Message::Problem(sentence)),
        }
    }

    /// Where a dialog starts.
    pub(super) fn folder(&self) -> PathBuf {
        let own = self.desk.current.path().and_then(Path::parent).map(Path::to_owned);
        own.unwrap_or_else(|| STORE.current_folder())
    }

    pub(super) fn add(&mut self, addition: &Addition) {
        let wanted = self.feed.report().map_or(&[][..], |report| &report.run.missing_files);
        self.outbox.extend(self.desk.current.add(addition, wanted).err().map(Message::Problem));
    }

    pub(super) fn remove(&mut self, part: Part) {
        let project = &mut self.desk.current.project;
        match part {
            Part::Source(index)
                if project.others.get(index).is_some_and(|other| other.document.is_edited()) =>
            {
                self.outbox.push(Message::Note("That file has unsaved edits. Save them first.".to_owned()));
            }
            Part::Source(index) if index < project.others.len() => {
                project.others.remove(index);
                self.editor.turn_page();
            }
            Part::IncludeFolder(index) if index < project.include_folders.len() => {
                project.include_folders.remove(index);
            }
            Part::Input(index) if index < project.inputs.len() => drop(project.inputs.remove(index)),
            _ => {}
        }
    }

    /// Call before a run, which gets only what is in the document.
    pub(super) fn gather(&mut self) {
        let document = &mut self.desk.current;
        let other = (self.editor.file as usize).checked_sub(1);
        let shown =
            other.and_then(|other| document.project.others.get(other)).map(|other| other.name.clone());
        let mut gathered = document.gather(shown.as_deref());
        let index = document.project.others.iter().position(|other| Some(&other.name) == shown.as_ref());
        self.editor.file = index.map_or(self.editor.file, |index| index as u32 + 1);

        let known = &mut self.on_disk;
        if known.missing != gathered.missing {
            known.nearby = document.project.nearby(&gathered.missing);
            known.missing = gathered.missing;
        }
        gathered.absent.truncate(MOST_ABSENT);
        known.absent = gathered.absent;
        let news = gathered.failures.iter().filter(|failure| !known.failures.contains(failure)).cloned();
        self.outbox.extend(news.chain(document.project.read_inputs()).map(Message::Problem));
        known.failures = gathered.failures;
    }

    /// Reloads each file that has changed, unless that would lose edits.
    pub(super) fn follow_disk(&mut self, ctx: &egui::Context) {
        let mut paths = self.desk.current.paths();
        paths.extend_from_slice(&self.on_disk.absent);
        self.on_disk.watch.take_if(|watch| watch.paths != paths);
        if paths.is_empty() {
            return;
        }
        let changed = self.on_disk.watch.get_or_insert_with(|| Watch::start(ctx, paths)).changed();
        if changed.is_empty() {
            return;
        }
        let failures = self.desk.current.project.read_inputs_again(&changed);
        self.outbox.extend(failures.into_iter().map(Message::Problem));
        self.compare_with_disk();
        self.gather();
        ctx.request_repaint();
    }

    /// Of several conflicts, the first is asked about.
    fn compare_with_disk(&mut self) {
        self.on_disk.conflict = None;
        for index in (0..self.desk.current.file_count()).rev() {
            let file = self.desk.current.file_mut(index);
            let Some(path) = file.path().map(Path::to_owned) else { continue };
            let Some(on_disk) = disk::read(&path).ok().filter(|on_disk| on_disk.unedited != file.unedited)
            else {
                continue;
            };
            if file.is_edited() && on_disk.text != file.text {
                self.on_disk.conflict = Some(Conflict { path, on_disk });
            } else {
                file.take_text_of(on_disk);
            }
        }
    }

    pub(super) fn settle_conflict(&mut self, keeps_edits: bool) {
        let Some(Conflict { path, on_disk }) = self.on_disk.conflict.take() else { return };
        let mut document = self.desk.current.clone();
        let Some(index) = document.files().position(|file| file.path() == Some(&path)) else { return };
        if keeps_edits {
            self.desk.current.file_mut(index as u32).unedited = on_disk.unedited;
        } else {
            document.file_mut(index as u32).take_text_of(on_disk);
            self.open(document);
            self.editor.turn_to(index as u32);
        }
        self.compare_with_disk();
    }

    /// Saves every file that has edits or, if none has, the one on screen. It stops at one that needs a name.
    pub(super) fn save(&mut self) {
        self.compare_with_disk();
        if self.on_disk.conflict.is_some() {
            let note = "Not saved: the file has changed on disk. Choose which text to keep first.";
            return self.outbox.push(Message::Note(note.to_owned()));
        }
        let files = (0..).zip(self.desk.current.files());
        let mut edited: Vec<u32> =
            files.filter(|(_, file)| file.is_edited()).map(|(index, _)| index).collect();
        if edited.is_empty() {
            edited.push(self.editor.file);
        }
        for index in edited {
            let Some(path) = self.desk.current.file(index).path().map(Path::to_owned) else {
                return self.ask_where_to_save(index);
            };
            if let Err(refusal) = disk::may_save_over(&path) {
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let extension =
                    path.extension().filter(|_| index > 0).map_or("cu".into(), |end| end.to_string_lossy());
                let copy = path.with_file_name(format!("{stem}-edited.{extension}"));
                self.saving = Some(Saving::instead(index, &copy, &refusal));
                return;
            }
            self.save_to(index, &path);
        }
    }

    pub(super) fn ask_where_to_save(&mut self, index: u32) {
        let file = self.desk.current.file(index);
        let path = match &file.origin {
            Origin::File(path) => path.clone(),
            // The name may come from a capture, so only its last part is used.
            Origin::Lesson { .. } | Origin::Text(_) => {
                self.folder().join(Path::new(&file.file_name()).file_name().unwrap_or_default())
            }
        };
        self.saving = Some(Saving::to(index, &path));
    }

    pub(super) fn save_to(&mut self, index: u32, path: &Path) {
        let document = &mut self.desk.current;
        self.outbox.push(match disk::write(document.file_mut(index), path) {
            Ok(()) => Message::Note(format!("Saved {}", path.display())),
            Err(error) => Message::Problem(error.to_string()),
        });
        // A lone file looks for headers where it now lies.
        if document.project.others.is_empty() && document.project.include_folders.is_empty() {
            document.project.root = None;
        }
    }
}
