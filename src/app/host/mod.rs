//! What the window runs in: the desktop, or a page. Each starts the app, and has its own file dialog.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(target_family = "wasm")]
mod rehearsal;

#[cfg(target_family = "wasm")]
pub use browser::*;
#[cfg(not(target_family = "wasm"))]
pub use desktop::*;

use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Open,
    OpenSeveral,
    Folder,
    Save,
}

/// What a file dialog is to ask.
pub struct Browse {
    pub start: PathBuf,
    pub purpose: Purpose,
    pub extensions: &'static [&'static str],
}

/// Empty when it was cancelled. The error is a sentence.
pub type Chosen = Result<Vec<PathBuf>, &'static str>;
