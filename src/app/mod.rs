//! The window: its state, its controls and its messages.

mod actions;
mod background;
mod busy;
mod canvas;
mod code;
mod controls;
mod copies;
mod course;
mod deck;
mod device;
mod export_dialog;
mod export_preview;
mod exporting;
mod files;
mod focus;
mod help;
mod history;
mod host;
mod kernels;
mod keys;
mod latest;
mod layout;
mod links;
mod mapping;
mod meter;
mod notices;
mod panels;
mod paste;
mod path_field;
mod playback;
mod present;
mod program;
mod shell;
mod source_picker;
mod speaker_notes;
mod tabs;
mod terms;
mod top_bar;
mod trace;
mod transfers;
mod try_it;
mod type_ahead;
mod typing;
mod view;
mod zoom;

use std::path::PathBuf;

pub use files::Storage;
pub use host::*;
pub use program::Addition;
pub use shell::App;
use view::{Message, ProgramToOpen, View, ViewContext};

use crate::worker::Target;

pub struct Startup {
    pub target: Target,
    /// A program or a capture to open.
    pub file: Option<PathBuf>,
}
