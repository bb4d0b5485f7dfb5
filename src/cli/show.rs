//! `memloupe show FILE.loupe`: a capture's results, as the command that made it gave them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::Value;

use super::trace::ViewArgs;
use super::{Error, Options, Result, output};
use crate::capture::{self, Capture};
use crate::files::Kind;
use crate::memory::size;
use crate::report::device::DeviceReport;
use crate::report::{Scene, Snapshot, Source, text};
use crate::{export, saved};

#[derive(clap::Args)]
pub struct Args {
    /// A capture, from --save or File > Save, or the --json output of `check`, `hierarchy` or `memtest`; or the traces of several ranks
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Only this scene, counted from 1
    #[arg(long, value_name = "N")]
    scene: Option<usize>,

    /// Print a table of measurements as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// Write the self-contained report of a check, a comparison, a hierarchy or a memory test
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    view: ViewArgs,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    args.view.vet()?;
    output::vet_html(args.html.as_deref())?;
    let mut capture = match &args.files[..] {
        [file] => open(file)?,
        files => Capture::open_together(files)?,
    };
    if let Some(number) = args.scene {
        capture = Capture::new(Vec::new(), vec![scene(&capture, number)?.clone()]);
    }
    if let Some(first) = capture.snapshots_mut().next() {
        args.view.choose_picture(first)?;
    }
    let Some(first) = capture.first() else { return Ok(ExitCode::SUCCESS) };
    let html = args.html.as_ref().map(|path| html(&capture).map(|html| (path, html))).transpose()?;
    let document = if args.csv {
        let table = capture.snapshots().find_map(|snapshot| snapshot.content.report().csv());
        table
            .map(|table| text::printable(&table))
            .ok_or_else(|| Error::Input("This capture holds no table to print as CSV.".to_owned()))?
    } else if options.json {
        format!("{:#}\n", json(&capture, first))
    } else {
        words(&capture, first, args.scene.unwrap_or(1))
    };
    output::print(document.as_bytes())?;
    output::save(&capture.clone().renewed(), options)?;
    output::add_scene(first, options)?;
    args.view.write_perfetto(first)?;
    if let Some((path, html)) = html {
        output::write(path, Kind::Html, &html)?;
    }
    if let Some(path) = &options.export {
        let wants_scenes = capture.results.is_empty() || export::holds_several(path);
        let has_scenes = wants_scenes && !capture.scenes.is_empty();
        output::export(
            if has_scenes { capture.scenes.clone() } else { vec![options.scene(first.clone())] },
            options,
        )?;
    }
    Ok(output::status(first))
}

fn html(capture: &Capture) -> Result<String> {
    let refusal = "--html needs a check, a comparison, a hierarchy or a memory test, and this holds none.";
    capture.snapshots().find_map(export::report_html).ok_or_else(|| Error::Input(refusal.to_owned()))
}

fn open(path: &Path) -> Result<Capture> {
    if capture::is_capture(path) || !path.is_file() {
        return Ok(Capture::open(path)?);
    }
    if let Some(snapshot) = saved::hierarchy_or_memtest(path)? {
        return Ok(Capture::new(vec![snapshot], Vec::new()));
    }
    let mut cards: Vec<_> = saved::checks(path)?.found.into_iter().map(|(_, card)| card).collect();
    let machines = cards.iter().map(|card| &card.host).collect::<BTreeSet<_>>().len();
    if machines > 1 {
        let advice = format!("{} holds the checks of {machines} machines: use `compare`.", path.display());
        return Err(Error::Input(advice));
    }
    let report = if cards.len() > 1 {
        DeviceReport::of_all(cards)
    } else {
        DeviceReport::of(cards.pop().unwrap_or_default())
    };
    Ok(Capture::new(vec![Snapshot::new(Source::recording_of(&report.card.machine), report)], Vec::new()))
}

fn scene(capture: &Capture, number: usize) -> Result<&Scene> {
    capture.scenes.get(number.wrapping_sub(1)).ok_or_else(|| {
        let scenes = size::counted(capture.scenes.len() as u64, "scene");
        Error::Input(format!("There is no scene {number}: this capture has {scenes}."))
    })
}

/// The first result's own document, with the rest under keys that only such captures have.
fn json(capture: &Capture, first: &Snapshot) -> Value {
    let mut document = first.json();
    if capture.results.len() > 1 {
        document["other_results"] = capture.results[1..].iter().map(Snapshot::json).collect();
    }
    if !capture.scenes.is_empty() {
        document["scenes"] = capture.scenes.iter().map(Scene::json).collect();
    }
    document
}

fn words(capture: &Capture, first: &Snapshot, first_scene: usize) -> String {
    let mut parts: Vec<String> =
        std::iter::once(first).chain(capture.results.iter().skip(1)).map(Snapshot::text).collect();
    if !capture.scenes.is_empty() {
        let row = |(number, scene): (usize, &Scene)| {
            let has_only_caption = scene.title.is_empty() && !scene.caption.is_empty();
            vec![
                number.to_string(),
                if has_only_caption { scene.caption.clone() } else { scene.shown_title() },
            ]
        };
        let rows: Vec<_> = (first_scene..).zip(&capture.scenes).map(row).collect();
        parts.push(format!("Scenes\n{}", text::table(&rows, &[0])));
    }
    parts.join("\n")
}
