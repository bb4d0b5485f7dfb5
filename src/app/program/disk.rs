//! Reading a program's file, noticing when it changes, and saving it.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::Duration;

use egui::{Id, Modal};

use super::document::{Document, Origin};
use crate::app::controls;
use crate::app::path_field::PathField;
use crate::files::{self, Kind, STORE, WriteError};
use crate::memory::size;
use crate::platform::background;
use crate::program::{self, SOURCE_BYTES};

/// What the longest source takes in UTF-16, with its byte order mark.
const MAX_FILE_BYTES: u64 = 2 * SOURCE_BYTES as u64 + 2;
const UTF8_MARK: &str = "\u{feff}";
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

/// The error is a sentence.
pub fn read(path: &Path) -> Result<Document, String> {
    let refusal = |reason: &dyn std::fmt::Display| format!("Cannot open {}: {reason}.", path.display());
    let found = STORE.look_up(path).map_err(|error| refusal(&files::cause(&error)))?;
    let too_long = || {
        let limit = size::bytes(SOURCE_BYTES as u64);
        refusal(&format!("it is longer than the {limit} that a program may be"))
    };
    if !found.is_file {
        return Err(refusal(&"it is not an ordinary file"));
    } else if found.bytes > MAX_FILE_BYTES {
        return Err(too_long());
    }
    let bytes = STORE.read(path).map_err(|error| refusal(&files::cause(&error)))?;
    let (text, notes) = program::decode(&bytes);
    if text.contains('\0') {
        return Err(refusal(&"it is neither source text nor a capture. UTF-16 needs a byte order mark"));
    }
    let mut document = Document::new(Origin::File(STORE.absolute(path)), &text);
    document.repairs.splice(..0, notes);
    document.had_mark = bytes.starts_with(UTF8_MARK.as_bytes());
    if document.is_oversize() { Err(too_long()) } else { Ok(document) }
}

/// Whether a program may go back to its own file unasked. The error is a sentence.
pub fn may_save_over(path: &Path) -> Result<(), String> {
    files::vet(path, Kind::Source).map_err(|refusal| refusal.to_string())?;
    // A file that no longer opens has changed in a way that the user was never shown.
    if STORE.exists(path) { read(path).map(drop) } else { Ok(()) }
}

/// Writes UTF-8.
pub fn write(document: &mut Document, path: &Path) -> Result<(), WriteError> {
    let mut text =
        if document.had_crlf { document.text.replace('\n', "\r\n") } else { document.text.clone() };
    if document.had_mark {
        text.insert_str(0, UTF8_MARK);
    }
    files::write(path, Kind::Source, text.as_bytes())?;
    document.mark_saved(STORE.absolute(path));
    // They were about the bytes that were read, and the file no longer has those.
    document.repairs.clear();
    Ok(())
}

/// Wakes the window when one of some files changes, and once at the start. It ends when this is dropped.
pub struct Watch {
    pub paths: Vec<PathBuf>,
    changes: Receiver<PathBuf>,
    _keep_going: Sender<()>,
}

impl Watch {
    pub fn start(ctx: &egui::Context, paths: Vec<PathBuf>) -> Self {
        let (sender, changes) = mpsc::channel();
        let (keep_going, stop) = mpsc::channel();
        let ctx = ctx.clone();
        let mut watched: Vec<_> = paths.iter().map(|path| (path.clone(), None)).collect();
        background::repeat(WATCH_INTERVAL, move || {
            if stop.try_recv() == Err(TryRecvError::Disconnected) {
                return ControlFlow::Break(());
            }
            for (path, last) in &mut watched {
                let found = STORE.look_up(path).ok();
                // An editor that saves by renaming leaves no file for a moment; that is not a change.
                if found.is_some() && found != *last {
                    *last = found;
                    sender.send(path.clone()).ok();
                    ctx.request_repaint();
                }
            }
            ControlFlow::Continue(())
        });
        Self { paths, changes, _keep_going: keep_going }
    }

    /// Since it was last asked.
    pub fn changed(&self) -> Vec<PathBuf> {
        self.changes.try_iter().collect()
    }
}

/// The question of where to save.
pub struct Saving {
    /// Which of the program's files.
    file: u32,
    field: PathField,
    /// Why the program's own file will not do.
    reason: Option<String>,
}

impl Saving {
    pub fn to(file: u32, path: &Path) -> Self {
        Self { file, field: PathField::focused(path), reason: None }
    }

    pub fn instead(file: u32, path: &Path, refusal: &str) -> Self {
        Self { reason: Some(format!("{refusal} Save your text under another name.")), ..Self::to(file, path) }
    }
}

/// Asks for as long as there is a question. Gives the file, and where it goes.
pub fn ask_where_to_save(ctx: &egui::Context, saving: &mut Option<Saving>) -> Option<(u32, PathBuf)> {
    let Saving { file, field, reason } = saving.as_mut()?;
    let modal = Modal::new(Id::unique("save program")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
        ui.set_width(560.0);
        ui.heading("Save the program");
        if let Some(reason) = reason {
            controls::hint(ui, reason);
        }
        field
            .confirm_save(ui, &["cu", "cuh", "c", "cc", "cpp", "h", "hpp", "txt"], Kind::Source)
            .map(|path| (*file, path))
    });
    saving.take_if(|_| modal.should_close() || modal.inner.is_some());
    modal.inner
}
