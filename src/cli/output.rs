//! Results to standard output and to files; notes to standard error.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Error, Options, Result};
use crate::capture::{Capture, Saved};
use crate::export::{self, Format};
use crate::files::{self, Kind};
use crate::memory::size;
use crate::report::{Content, Scene, Snapshot, text};

/// Refuses, before anything is run, a file that the options name and that cannot be written or must not be replaced.
pub fn vet(options: &Options) -> Result<()> {
    for path in options.save.iter().chain(&options.add_scene) {
        files::rehearse(path, Kind::Capture)?;
    }
    if let Some(path) = &options.export {
        files::rehearse(path, Format::of(path)?.kind())?;
    }
    Ok(())
}

/// Prints a snapshot as text or JSON, or else what the command made `instead`, such as CSV. Then writes the
/// files that the options ask for.
pub fn finish(snapshot: &Snapshot, instead: Option<String>, options: &Options) -> Result<ExitCode> {
    print_and_store(snapshot, instead, options)?;
    export(vec![options.scene(snapshot.clone())], options)?;
    Ok(status(snapshot))
}

/// [`finish`], but for the figure.
pub fn print_and_store(snapshot: &Snapshot, instead: Option<String>, options: &Options) -> Result<()> {
    let usual = || if options.json { format!("{:#}\n", snapshot.json()) } else { snapshot.text() };
    let document = instead.unwrap_or_else(usual);
    // Printing comes first, so that a file that cannot be written loses no measurement.
    // Nor does a terminal that has gone keep the files from being written.
    let printed = print(document.as_bytes());
    match (&options.save, &snapshot.content) {
        (Some(path), Content::Program(report)) if report.hides_answer() => {
            let saved = Capture::save_exercise(path, snapshot.clone())?;
            wrote(path);
            disclose(path, &saved);
        }
        _ => save(&Capture::new(vec![snapshot.clone()], Vec::new()), options)?,
    }
    add_scene(snapshot, options).and(printed)
}

/// Writes the figure or the deck if the options ask for one. A terminal shows how far it has got.
pub fn export(mut scenes: Vec<Scene>, options: &Options) -> Result<()> {
    const BAR_STEPS: u64 = 1000;
    let Some(path) = &options.export else { return Ok(()) };
    if options.code {
        Scene::set_code_shown(&mut scenes, true);
    }
    let look = ProgressStyle::with_template("Exporting {wide_bar} {percent:>3} %");
    let bar = ProgressBar::new(BAR_STEPS).with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let written = export::scenes_to_file(&scenes, options.style(), path, &mut |done| {
        bar.set_position((done * BAR_STEPS as f32) as u64);
        true
    });
    bar.finish_and_clear();
    let warning = written?;
    wrote(path);
    if let Some(warning) = warning {
        note(&format!("warning: {warning}"));
    }
    // A scene that was added has been warned of.
    if options.add_scene.is_none() {
        warn_of_cuts(&scenes, options);
    }
    Ok(())
}

/// The snapshot's table, if CSV is wanted.
pub fn csv(snapshot: &Snapshot, is_wanted: bool) -> Option<String> {
    is_wanted.then(|| snapshot.content.report().csv()).flatten()
}

pub fn status(snapshot: &Snapshot) -> ExitCode {
    ExitCode::from(u8::from(snapshot.content.report().failed()))
}

/// Writes the capture if the options ask for one.
pub fn save(capture: &Capture, options: &Options) -> Result<()> {
    let Some(path) = &options.save else { return Ok(()) };
    let saved = capture.save(path)?;
    wrote(path);
    if let Some(name) = &saved.kept_program {
        note(&format!("note: the program that it held, {name}, is kept as scene {}.", saved.scene_count));
    } else if saved.scene_count > capture.scenes.len() {
        note(&format!("note: it keeps its scenes, and has {}.", size::count(saved.scene_count as u64)));
    }
    disclose(path, &saved);
    Ok(())
}

/// Adds a scene to a capture if the options name one.
pub fn add_scene(snapshot: &Snapshot, options: &Options) -> Result<()> {
    let Some(path) = &options.add_scene else { return Ok(()) };
    let scene = options.scene(snapshot.clone());
    let saved = Capture::add_scene(path, scene.clone())?;
    note(&format!("Added scene {} to {}", saved.scene_count, path.display()));
    warn_of_cuts(&[scene], options);
    disclose(path, &saved);
    Ok(())
}

fn warn_of_cuts(scenes: &[Scene], options: &Options) {
    for warning in export::cut_words(scenes, options.style()) {
        note(&format!("note: {warning}"));
    }
}

fn disclose(path: &Path, saved: &Saved) {
    if let Some(contents) = &saved.disclosure {
        note(&format!("note: {} holds {contents}.", path.display()));
    }
}

/// Writes a document that a command made besides its result.
pub fn write(path: &Path, kind: Kind, document: &str) -> Result<()> {
    files::write(path, kind, document.as_bytes())?;
    wrote(path);
    Ok(())
}

/// The same as [`vet`], for an HTML report's file.
pub fn vet_html(path: Option<&Path>) -> Result<()> {
    Ok(path.map_or(Ok(()), |path| files::rehearse(path, Kind::Html))?)
}

/// Writes the snapshot's HTML report, if one is asked for.
pub fn write_html(path: Option<&Path>, snapshot: &Snapshot) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    export::report_html(snapshot).map_or(Ok(()), |html| write(path, Kind::Html, &html))
}

pub fn wrote(path: &Path) {
    note(&format!("Wrote {}", path.display()));
}

/// A reader that has closed the pipe wanted no more, which is not an error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Input(format!("Cannot write the result: {}.", files::cause(&error))))
        }
        _ => Ok(()),
    }
}

pub fn note(message: &str) {
    writeln!(io::stderr(), "{}", text::printable(message)).ok();
}
