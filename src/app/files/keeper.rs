//! Writes settings and unsaved work in the background, so that the window never waits for a disk.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use web_time::Instant;

use super::preferences::Preferences;
use super::recovery::Recovery;
use crate::app::program::Document;
use crate::platform::background::{Actor, Running};
use crate::report::Scene;

/// Changes that come within this time, as in a drag, are written once.
const GATHERING: Duration = Duration::from_millis(300);

pub(super) enum Change {
    Preferences(Box<Preferences>),
    /// The scenes that no file holds; none once they are saved.
    Scenes(Vec<Scene>),
    /// Likewise for source.
    Drafts(Vec<Document>),
}

enum Order {
    Note(Change),
    /// Write now, and answer whether all unsaved work is on disk.
    Flush(Sender<Result<(), String>>),
}

/// Where each kind of change goes.
pub(super) struct Places {
    /// `None` when the file there must not be written over.
    pub settings_file: Option<PathBuf>,
    pub scenes: Recovery<Scene>,
    pub drafts: Recovery<Document>,
}

/// The newest of each kind that is not yet on disk.
#[derive(Default)]
struct Unwritten {
    preferences: Option<Box<Preferences>>,
    scenes: Option<Vec<Scene>>,
    drafts: Option<Vec<Document>>,
}

/// Dropping it waits for the last write.
pub(super) struct Keeper {
    writer: Running<Order>,
    problems: Receiver<String>,
}

impl Keeper {
    pub fn start(ctx: &egui::Context, places: Places) -> Self {
        let (complaints, problems) = mpsc::channel();
        let writer = Writer {
            ctx: ctx.clone(),
            places,
            unwritten: Unwritten::default(),
            due: None,
            was_failing: false,
            complaints,
        };
        Self { writer: Running::start(|_| writer), problems }
    }

    pub fn note(&self, change: Change) {
        self.writer.mailbox().send(Order::Note(change));
    }

    /// Waits until all unsaved work is on disk. The error is a sentence.
    pub fn flush(&self) -> Result<(), String> {
        let (asker, answer) = mpsc::channel();
        self.writer.mailbox().send(Order::Flush(asker));
        answer.recv().unwrap_or_else(|_| Err("Writing it has stopped.".to_owned()))
    }

    pub fn take_problem(&self) -> Option<String> {
        self.problems.try_recv().ok()
    }
}

struct Writer {
    ctx: egui::Context,
    places: Places,
    unwritten: Unwritten,
    /// When the changes that are being gathered get written.
    due: Option<Instant>,
    was_failing: bool,
    complaints: Sender<String>,
}

impl Actor for Writer {
    type Message = Order;

    fn handle(&mut self, order: Order) {
        match order {
            Order::Note(Change::Preferences(newer)) => self.unwritten.preferences = Some(newer),
            Order::Note(Change::Scenes(newer)) => self.unwritten.scenes = Some(newer),
            Order::Note(Change::Drafts(newer)) => self.unwritten.drafts = Some(newer),
            Order::Flush(asker) => return drop(asker.send(self.write())),
        }
        self.due.get_or_insert_with(|| Instant::now() + GATHERING);
    }

    fn deadline(&self) -> Option<Instant> {
        self.due
    }

    fn time_out(&mut self) {
        self.write().ok();
    }
}

impl Writer {
    fn write(&mut self) -> Result<(), String> {
        self.due = None;
        let result = self.unwritten.write(&mut self.places);
        // Said once, or every edit would bring it up again.
        if let (Err(cause), false) = (&result, self.was_failing) {
            let warning = "Scenes and edits will be lost with this window unless you save them.";
            self.complaints.send(format!("{warning} {cause}")).ok();
            self.ctx.request_repaint();
        }
        self.was_failing = result.is_err();
        result
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.due.is_some() {
            self.time_out();
        }
    }
}

impl Unwritten {
    /// Work that could not be written stays, to be tried again. The error is a sentence.
    fn write(&mut self, places: &mut Places) -> Result<(), String> {
        let scenes = places.scenes.keep(&mut self.scenes);
        // Settings from the first release hold drafts, so they stay as they are until the drafts are safe.
        places.drafts.keep(&mut self.drafts)?;
        if let Some((preferences, file)) = self.preferences.take().zip(places.settings_file.as_ref()) {
            // Settings that cannot be written are not worth a word: the defaults serve next time.
            preferences.write(file).ok();
        }
        scenes
    }
}
