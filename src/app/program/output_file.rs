//! Saving a file that the program wrote, which until then is only in the worker's memory.

use std::path::{Path, PathBuf};

use egui::{Id, Modal};

use crate::app::path_field::PathField;
use crate::app::{Message, controls};
use crate::files::{self, Kind};
use crate::program::ReadWrittenFile;
use crate::worker::{Ticket, Worker};

pub enum OutputFile {
    Asking(Box<ReadWrittenFile>, PathField),
    Fetching(Ticket<ReadWrittenFile>, PathBuf),
}

impl OutputFile {
    /// The program chose the path, so only its last part is offered.
    pub fn new(job: ReadWrittenFile, folder: &Path) -> Self {
        let field = PathField::focused(&folder.join(Path::new(&job.path).file_name().unwrap_or_default()));
        Self::Asking(Box::new(job), field)
    }

    /// Asks where, then waits for the bytes. Gives what came of it.
    pub fn tend(ctx: &egui::Context, worker: &Worker, saving: &mut Option<Self>) -> Option<Message> {
        match saving.as_mut()? {
            Self::Asking(job, field) => {
                let modal = Modal::new(Id::unique("save output")).frame(controls::dialog_frame(ctx)).show(
                    ctx,
                    |ui| {
                        ui.set_width(560.0);
                        ui.heading("Save what the program wrote");
                        field.confirm_save(ui, &[], Kind::Output)
                    },
                );
                if let Some(path) = modal.inner {
                    *saving = Some(Self::Fetching(worker.submit(&**job), path));
                } else if modal.should_close() {
                    *saving = None;
                }
                None
            }
            Self::Fetching(ticket, path) => {
                let bytes = ticket.poll()?.map_err(|failure| failure.to_string());
                let written = bytes.and_then(|bytes| {
                    files::write(path, Kind::Output, &bytes).map_err(|error| error.to_string())
                });
                let message = written
                    .map_or_else(Message::Problem, |()| Message::Note(format!("Saved {}", path.display())));
                *saving = None;
                Some(message)
            }
        }
    }
}
