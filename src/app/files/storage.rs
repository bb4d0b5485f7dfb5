//! Where the window keeps things between runs.

use std::path::{Path, PathBuf};

use super::preferences::Preferences;

#[derive(Clone, Debug)]
pub struct Storage {
    pub settings_file: PathBuf,
    pub recovery_folder: PathBuf,
}

impl Storage {
    /// The window's size as it was left, and whether it was maximised.
    pub fn last_window(&self) -> (Option<egui::Vec2>, bool) {
        let (Preferences { window_size, is_maximised, .. }, _) = Preferences::read(&self.settings_file);
        (window_size.map(|size| size.map(f32::from).into()), is_maximised)
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self { settings_file: folder.join("settings.json"), recovery_folder: folder.join("unsaved") }
    }
}
