//! What the window asks of a view, and what a view may ask of the window.

use std::task::Poll;

use egui::Ui;
use serde_json::Value;

use super::program::{Addition, Document};
use crate::labs::Tab;
use crate::program::AccessChoice;
use crate::report::{CudaLines, Playback, Snapshot, Source};
use crate::worker::Worker;

/// One tab. Only the tab on screen is updated, so a view starts no work until it is looked at.
pub trait View {
    /// Collects answers and asks for what is out of date. It runs before and after drawing, every frame.
    fn update(&mut self, cx: &mut ViewContext<'_>);

    /// The panel on the left, which scrolls.
    fn controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>);

    /// For a view that wants another width for its panel than the usual, in a window this wide.
    /// Such a panel does not scroll by itself.
    fn controls_width(&self, _window_width: f32) -> Option<f32> {
        None
    }

    /// The few controls to keep while presenting, in a row that wraps.
    fn main_controls(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>);

    /// The heading and the picture, filling `ui`; nothing else when `cx.presenting`.
    fn picture(&mut self, ui: &mut Ui, cx: &mut ViewContext<'_>);

    /// Whether it shows how far its own jobs are. If not, the window does.
    fn shows_progress(&self) -> bool {
        false
    }

    /// Where the picture on screen came from.
    fn source(&self) -> Option<Source>;

    /// What is on screen now.
    fn snapshot(&self) -> Option<Snapshot>;

    /// [`View::snapshot`] with the bytes needed to explore it later. It is asked every frame until it is
    /// ready, also while another tab is on screen.
    fn snapshot_to_keep(&mut self, _cx: &mut ViewContext<'_>) -> Poll<Option<Snapshot>> {
        Poll::Ready(self.snapshot())
    }

    /// Takes a snapshot's settings and result if it is this view's kind. The view then runs nothing until
    /// the user changes a setting that the snapshot cannot answer, or picks a source.
    fn restore(&mut self, snapshot: &Snapshot) -> bool;

    /// The lines that can be shown while presenting.
    fn cuda_lines(&self) -> Option<CudaLines> {
        None
    }

    /// What the controls hold, for Undo to go back to. It is read every frame.
    fn settings(&self) -> Value;

    /// Takes back what [`View::settings`] gave, perhaps in another version, and ignores what it cannot read.
    fn set_settings(&mut self, settings: &Value);

    /// What a link to this view holds. The error is a sentence on why no link can show it.
    fn link_settings(&self) -> Result<Value, String> {
        Ok(self.settings())
    }

    /// What a link's reader learns, to follow "It holds".
    fn link_contents(&self) -> &'static str {
        "this view's settings, and no result of yours"
    }

    /// Takes what [`View::link_settings`] gave, or what anyone wrote in its place. Gives whether it could use it all.
    fn follow_link(&mut self, settings: &Value) -> bool {
        self.set_settings(settings);
        super::links::has_all_of(&self.settings(), settings)
    }

    /// What the settings file keeps for the next start. It is read every frame.
    fn lasting_settings(&self) -> Value {
        self.settings()
    }

    /// Text that no file holds, newest first. The window keeps it as it keeps unsaved scenes.
    fn drafts(&self) -> Vec<&Document> {
        Vec::new()
    }

    /// Takes up where the last run left off. `settings` is null if it left none.
    fn resume(&mut self, settings: &Value, _drafts: &[Document]) {
        if !settings.is_null() {
            self.set_settings(settings);
        }
    }

    fn playback(&self) -> Option<Playback> {
        None
    }

    /// Shows the picture after `step` steps, or complete for `None`.
    fn seek(&mut self, _step: Option<u64>) {}

    /// This view's own keys and what they do, for the shortcut sheet.
    fn shortcuts(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Takes CUDA source if this is the view for it.
    fn open_program(&mut self, _program: &ProgramToOpen) -> bool {
        false
    }

    /// Saves text that the user has edited, if there is any. Save then means that, and not a capture.
    fn save_edits(&mut self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramToOpen {
    File(std::path::PathBuf),
    Text {
        name: String,
        text: String,
    },
    /// Text, to be opened on one of its requests.
    Example {
        name: String,
        text: String,
        choice: AccessChoice,
    },
    /// To the program that is open.
    Addition(Addition),
}

pub struct ViewContext<'a> {
    pub egui: &'a egui::Context,
    pub worker: &'a Worker,
    pub presenting: bool,
    pub(super) messages: &'a mut Vec<Message>,
}

impl ViewContext<'_> {
    pub fn send(&mut self, message: Message) {
        self.messages.push(message);
    }
}

/// What a part of the window wants done once the frame is drawn.
#[derive(Debug)]
pub enum Message {
    /// Tell the user, for a few seconds.
    Note(String),
    /// Tell the user, until dismissed.
    Problem(String),
    OpenProgram(ProgramToOpen),
    /// A capture or a program.
    OpenFile(std::path::PathBuf),
    UseSource(crate::worker::Target),
    Do(super::actions::Action),
    /// `settings` are as [`View::link_settings`] gives them.
    CopyLinkTo {
        tab: Tab,
        settings: Value,
    },
    AskForSite,
    ShowTab(Tab),
    ShowScene(usize),
    /// Give this scene the picture on screen.
    UpdateScene(usize),
    ExportDeck,
    /// Stop presenting, and keep the scenes and their notes off the screen.
    WorkBeforeTheClass,
    OpenCourse(&'static [crate::capture::course::CourseDeck]),
}
