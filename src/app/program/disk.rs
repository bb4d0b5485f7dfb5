//! Reading a program's file, noticing when it changes, and saving it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use egui::{Id, Modal};

use super::document::{Document, Origin};
use crate::app::controls;
use crate::app::path_field::PathField;
use crate::files;
use crate::memory::size::{self, MIB};
use crate::program;

/// Twice the limit on source text, which UTF-16 may need.
const MAX_FILE_BYTES: u64 = 4 * MIB;
const WATCH_INTERVAL: Duration = Duration::from_millis(300);

/// The error is a sentence.
pub fn read(path: &Path) -> Result<Document, String> {
    let refusal = |reason: &dyn std::fmt::Display| format!("Cannot open {}: {reason}.", path.display());
    let metadata = path.metadata().map_err(|error| refusal(&files::cause(&error)))?;
    if !metadata.is_file() {
        return Err(refusal(&"it is not an ordinary file"));
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err(refusal(&format!("at {} it is too large to be a program", size::bytes(metadata.len()))));
    }
    let (text, notes) =
        program::decode(&std::fs::read(path).map_err(|error| refusal(&files::cause(&error)))?);
    if text.contains('\0') {
        return Err(refusal(&"it is neither source text nor a capture"));
    }
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut document = Document::new(Origin::File(path), &text);
    document.repairs.splice(..0, notes);
    Ok(document)
}

/// Writes UTF-8. The error is a sentence.
pub fn write(document: &mut Document, path: &Path) -> Result<(), String> {
    let text = if document.had_crlf { document.text.replace('\n', "\r\n") } else { document.text.clone() };
    files::write_atomically(path, text.as_bytes())
        .map_err(|error| format!("Cannot write {}: {}.", path.display(), files::cause(&error)))?;
    document.mark_saved(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    Ok(())
}

/// Wakes the window when a file changes, and once at the start. It ends when this is dropped.
pub struct Watch {
    pub path: PathBuf,
    changes: Receiver<()>,
    _keep_going: Sender<()>,
}

impl Watch {
    pub fn start(ctx: &egui::Context, path: PathBuf) -> Self {
        let ((sender, changes), (keep_going, stop)) = (mpsc::channel(), mpsc::channel());
        let (ctx, watched) = (ctx.clone(), path.clone());
        std::thread::spawn(move || {
            let stamp = || watched.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()));
            let mut last = None;
            loop {
                // An editor that saves by renaming leaves no file for a moment; that is not a change.
                if let Some(now) = stamp().filter(|now| Some(now) != last.as_ref()) {
                    last = Some(now);
                    sender.send(()).ok();
                    ctx.request_repaint();
                }
                if stop.recv_timeout(WATCH_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        });
        Self { path, changes, _keep_going: keep_going }
    }

    pub fn has_fired(&self) -> bool {
        self.changes.try_iter().count() > 0
    }
}

/// Asks where to save, for as long as there is a `field`. Gives the answer.
pub fn ask_where_to_save(ctx: &egui::Context, field: &mut Option<PathField>) -> Option<PathBuf> {
    let asking = field.as_mut()?;
    let modal = Modal::new(Id::unique("save program")).frame(controls::dialog_frame(ctx)).show(ctx, |ui| {
        ui.set_width(560.0);
        ui.heading("Save the program");
        asking.confirm_save(ui, &["cu", "cuh", "c", "cc", "cpp", "txt"])
    });
    field.take_if(|_| modal.should_close() || modal.inner.is_some());
    modal.inner
}
