//! `memloupe [FILE]...`: the window.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::{Error, Options, Result};
use crate::app::{self, Addition, Startup};
use crate::capture::{self, Capture};
use crate::platform::process;

const WITHOUT_A_DISPLAY: &str = "These commands work without one: check, bench, pitch, map, hierarchy, memtest, run, trace, show and compare; \
    --export FILE.svg draws their figures. To use this machine's card from a desktop, run `memloupe --remote HOST` there.";

/// The command that gives this file's result as text.
fn in_the_terminal(file: &Path) -> String {
    let is_result = capture::is_capture(file) || file.extension().is_some_and(|end| end == "json");
    format!("`memloupe {} {}` needs none.", if is_result { "show" } else { "run" }, file.display())
}

pub fn open(files: &[PathBuf], include_folders: &[PathBuf], options: &Options) -> Result<ExitCode> {
    if let Some(file) = files.iter().find(|file| !file.exists()) {
        let file = file.display();
        return Err(Error::Input(format!(
            "`{file}` is neither a command nor a file. See `memloupe --help`."
        )));
    }
    let are_ranks =
        files.len() > 1 && include_folders.is_empty() && files.iter().all(|file| capture::is_capture(file));
    let ranks = are_ranks.then(|| Capture::open_together(files)).transpose()?;
    let units = if are_ranks { Vec::new() } else { super::run::project::units(files)? };
    let file = units.first().map(|first| first.to_path_buf());
    if file.as_deref().is_some_and(capture::is_capture) && files.len() + include_folders.len() > 1 {
        return Err(Error::Input("A capture is opened by itself, or with other ranks' traces.".to_owned()));
    }
    let sources = units.iter().skip(1).map(|path| Addition::Source(path.to_path_buf()));
    let additions = sources.chain(include_folders.iter().cloned().map(Addition::IncludeFolder)).collect();
    if options.json || options.export.is_some() || options.stores() {
        return Err(Error::Input(
            "--json, --export and --save need a command, such as pitch, run or show.".to_owned(),
        ));
    }
    if let Some(file) = file.as_ref().filter(|file| capture::is_capture(file)) {
        Capture::open(file)?;
    }
    if !process::has_display() {
        let advice = file.as_deref().map_or(WITHOUT_A_DISPLAY.to_owned(), in_the_terminal);
        return Err(Error::Unavailable(format!("There is no display to open a window on. {advice}")));
    }
    app::run(Startup { target: options.target(), file }, additions, ranks.as_ref().and_then(Capture::first))
        .map(|()| ExitCode::SUCCESS)
        .map_err(|cause| {
            Error::Unavailable(format!("The display cannot show a window: {cause}. {WITHOUT_A_DISPLAY}"))
        })
}
