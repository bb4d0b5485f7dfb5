//! `memloupe trace -- COMMAND`: what any built program does with memory.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::session::Session;
use super::{Error, Options, Result, output};
use crate::backend::{DeviceChoice, SimProfile};
use crate::files::{self, Kind};
use crate::memory::{Element, size};
use crate::platform::foreground;
use crate::report::trace::{Page, TraceReport};
use crate::report::{Content, Snapshot};
use crate::trace::{self, Printed, Record, Recording, Setup, Trace, format, perfetto};
use crate::worker::Target;

#[derive(clap::Args)]
pub struct Args {
    /// Wait after each copy and launch, and keep the buffers that it could touch
    #[arg(long)]
    bytes: bool,

    /// Do not measure the card's copy speeds afterwards
    #[arg(long)]
    no_curves: bool,

    /// Leave the recorder's own files in this folder. They name the program's folders
    #[arg(long, value_name = "DIR", conflicts_with = "remote")]
    keep_records: Option<PathBuf>,

    /// Read such a folder instead of running anything
    #[arg(long, value_name = "DIR", conflicts_with_all = ["command", "bytes", "keep_records", "remote"])]
    records: Option<PathBuf>,

    #[command(flatten)]
    view: ViewArgs,

    /// The program and its arguments
    #[arg(value_name = "COMMAND", trailing_var_arg = true, required_unless_present = "records")]
    command: Vec<OsString>,
}

/// What `trace` and `show` both make of a trace.
#[derive(clap::Args)]
#[command(next_help_heading = "A trace's output")]
pub struct ViewArgs {
    /// Write the timeline for Perfetto and Chrome
    #[arg(long, value_name = "FILE.json")]
    perfetto: Option<PathBuf>,

    /// Which picture to export or keep
    #[arg(long, value_enum)]
    view: Option<Page>,

    /// Show the bytes after this step of --bytes, counted from 1
    #[arg(long, value_name = "N")]
    step: Option<usize>,

    /// Read those bytes as u8, rgb8, rgba8, u16, i32, u32, u64, f32, f64, float4, or struct:BYTES
    #[arg(long = "type", value_name = "TYPE")]
    element: Option<Element>,
}

impl ViewArgs {
    pub fn vet(&self) -> Result<()> {
        if self.step.is_some() && self.view.is_some_and(|view| view != Page::Bytes) {
            return Err(Error::Input("--step shows bytes, so it goes with no other --view.".to_owned()));
        }
        Ok(self.perfetto.iter().try_for_each(|path| files::rehearse(path, Kind::Timeline))?)
    }

    pub fn choose_picture(&self, snapshot: &mut Snapshot) -> Result<()> {
        let Content::Trace(report) = &mut snapshot.content else {
            let is_given = self.perfetto.is_some()
                || self.view.is_some()
                || self.step.is_some()
                || self.element.is_some();
            let refusal = "--perfetto, --view, --step and --type are for a trace, and this is none.";
            return if is_given { Err(Error::Input(refusal.to_owned())) } else { Ok(()) };
        };
        let display = &mut report.display;
        display.page = self.view.unwrap_or(display.page);
        display.element = self.element.or(display.element);
        if let Some(number) = self.step {
            let steps = report.trace.steps.len();
            if !(1..=steps).contains(&number) {
                let has = size::counted(steps as u64, "step");
                return Err(Error::Input(format!(
                    "There is no step {number}: this trace has {has}. --bytes records them."
                )));
            }
            display.page = Page::Bytes;
            display.step = number - 1;
            display.buffer = 0;
        }
        Ok(())
    }

    pub fn write_perfetto(&self, snapshot: &Snapshot) -> Result<()> {
        match self.perfetto.as_ref().zip(TraceReport::within(snapshot)) {
            Some((path, report)) => output::write(path, Kind::Timeline, &perfetto::document(&report.trace)),
            None => Ok(()),
        }
    }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    if options.device.is_some() {
        let reason =
            "A traced program picks its own cards, so --device does not apply. Set CUDA_VISIBLE_DEVICES.";
        return Err(Error::Input(reason.to_owned()));
    }
    // Ranks are given one command line, and must not write over each other.
    let rank = format::rank().filter(|_| args.records.is_none());
    let own = |path: &Option<PathBuf>| path.as_deref().map(|path| of_rank(path, rank));
    let mut options = options.clone();
    options.save = own(&options.save);
    options.export = own(&options.export);
    let view = ViewArgs { perfetto: own(&args.view.perfetto), ..args.view };
    output::vet(&options)?;
    view.vet()?;

    let mut trace = match &args.records {
        Some(folder) => trace::read_folder(folder)?,
        None if options.target().remote.is_some() => record_remotely(args, &options)?,
        None => record(args, own(&args.keep_records).as_deref(), &options)?,
    };
    let may_measure = !args.no_curves && rank.is_none() && args.records.is_none() && !trace.was_interrupted();
    if may_measure && (options.stores() || options.export.is_some() || trace.has_pageable_cost()) {
        measure_curves(&mut trace, &options);
    }
    let failure = trace.ending.map(trace::Ending::status).filter(|&status| status != 0);
    let is_unrecorded = trace.problem.is_some();
    let mut snapshot = TraceReport::new(trace).snapshot();
    // The run cannot be had again, so whatever can be written is.
    let chosen = view.choose_picture(&mut snapshot);
    let finished = output::finish(&snapshot, None, &options);
    let converted = view.write_perfetto(&snapshot);
    let status = finished.and_then(|status| converted.and(chosen).map(|()| status));
    match (failure, status) {
        (Some(failure), status) => {
            status.inspect_err(|error| output::note(&format!("error: {error}"))).ok();
            Ok(ExitCode::from(failure))
        }
        (None, Ok(_)) if is_unrecorded => {
            Err(Error::Unavailable("The program ran, but nothing was recorded.".to_owned()))
        }
        (None, status) => status,
    }
}

/// `run.loupe` as `run.rank3.loupe`.
fn of_rank(path: &Path, rank: Option<u32>) -> PathBuf {
    let Some(rank) = rank else { return path.to_owned() };
    let ranked = path.with_extension(format!("rank{rank}"));
    path.extension().map_or_else(|| ranked.clone(), |extension| ranked.with_added_extension(extension))
}

fn record(args: &Args, records_folder: Option<&Path>, options: &Options) -> Result<Trace> {
    let mut recording =
        Recording::prepare(&Setup { command: &args.command, keeps_bytes: args.bytes, records_folder })?;
    if let Some(warning) = &recording.warning {
        output::note(&format!("note: {warning}"));
    }
    if options.json {
        recording.command.stdout(io::stderr());
    }
    let status = foreground::run(&mut recording.command).map_err(|error| recording.cannot_start(&error))?;
    let trace = recording.read(status)?;
    // A framework falls back to the CPU in silence when it finds no card.
    if trace.processes.is_empty()
        && let Err(reason) = Session::open_quietly(Target::local(DeviceChoice::Card(0)))
    {
        output::note(&format!("note: {reason}"));
    }
    Ok(trace)
}

fn record_remotely(args: &Args, options: &Options) -> Result<Trace> {
    let words = args.command.iter().map(|word| word.to_str().map(str::to_owned)).collect::<Option<_>>();
    let command =
        words.ok_or_else(|| Error::Input("A command for another machine must be UTF-8 text.".to_owned()))?;
    let job = Record { command, folder: String::new(), keeps_bytes: args.bytes };
    let device = DeviceChoice::Simulator(SimProfile::default());
    Session::open_quietly(Target { device, ..options.target() })?.watch(
        &job,
        |Printed { is_error_stream, bytes }| {
            if is_error_stream || options.json {
                io::stderr().write_all(&bytes).ok();
            } else {
                output::print(&bytes).ok();
            }
        },
    )
}

/// The trace stands without them, so a card that is busy or gone is no error.
fn measure_curves(trace: &mut Trace, options: &Options) {
    let Some((sweep, card)) = trace.sweep().zip(trace.cards.first()) else { return };
    let session =
        Session::open_quietly(Target { device: DeviceChoice::Card(card.ordinal), ..options.target() });
    if let Ok(results) = session.and_then(|session| session.watch(&sweep, |_| ())) {
        trace.set_curves(&results);
    }
}
