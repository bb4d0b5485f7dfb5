//! The window: its state, its controls and its messages.

mod actions;
mod background;
pub mod canvas;
pub mod code;
pub mod controls;
mod copies;
mod deck;
mod device;
mod export_dialog;
mod files;
mod history;
mod layout;
mod mapping;
mod meter;
mod notices;
mod panels;
mod path_field;
mod playback;
mod present;
mod program;
mod shell;
mod shortcut_sheet;
mod source_picker;
mod tabs;
mod top_bar;
mod tour;
mod transfers;
mod view;
mod zoom;

use std::path::PathBuf;

pub use files::Storage;
pub use shell::App;
pub use view::{Message, ProgramSource, View, ViewContext};

use crate::worker::Target;

pub struct Startup {
    pub target: Target,
    /// A program or a capture to open.
    pub file: Option<PathBuf>,
}

/// Shows the window until it is closed.
pub fn run(startup: Startup) -> eframe::Result {
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("memloupe")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([880.0, 460.0]);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(
        "memloupe",
        options,
        Box::new(|creation| Ok(Box::new(App::with_storage(&creation.egui_ctx, startup, Storage::of_user())))),
    )
}
