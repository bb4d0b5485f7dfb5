//! `memloupe hierarchy`: how far away is each level of memory?

use std::path::PathBuf;
use std::process::ExitCode;

use super::session::Session;
use super::timed::{self, Progress};
use super::{Error, Options, Result, output};
use crate::labs::hierarchy::{Measure, Results, Settings};
use crate::memory::size;
use crate::report::Snapshot;
use crate::report::device::hierarchy::{self, Display, HierarchyReport, Part};

#[derive(clap::Args)]
pub struct Args {
    /// Give the bundled hierarchy of a real card, and measure nothing
    #[arg(long, conflicts_with_all = ["max_size", "stride"])]
    recorded: bool,

    /// The largest working set: 1 MiB to 4 GiB [default: 1 GiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_largest, allow_hyphen_values = true)]
    max_size: Option<u64>,

    /// Bytes between the pointers in each cache line: 8, 16, 32, 64 or 128 [default: 128]
    #[arg(long, value_name = "BYTES", value_parser = parse_stride, allow_hyphen_values = true)]
    stride: Option<u64>,

    /// Give latency in cycles instead of nanoseconds, in the headline and the figure
    #[arg(long, help_heading = "Output")]
    cycles: bool,

    /// What the figure shows
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    part: Part,

    /// Write a self-contained report
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    /// Print every working set's figures as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    output::vet_html(args.html.as_deref())?;
    let (source, mut report) = if args.recorded {
        hierarchy::recording()
    } else {
        let usual = Settings::default();
        let settings = Settings {
            largest_bytes: args.max_size.unwrap_or(usual.largest_bytes),
            stride_bytes: args.stride.unwrap_or(usual.stride_bytes),
        };
        let session = timed::open_card(options.target())?;
        (session.source(), HierarchyReport::of(measure(&session, settings)?))
    };
    let is_complete = report.results.complete;
    report.display = Display { part: args.part, in_cycles: args.cycles };
    let snapshot = Snapshot::new(source, report);
    let status = output::finish(&snapshot, output::csv(&snapshot, args.csv), options)?;
    output::write_html(args.html.as_deref(), &snapshot)?;
    if is_complete { Ok(status) } else { Err(Error::Interrupted) }
}

pub fn measure(session: &Session, settings: Settings) -> Result<Results> {
    let bar = Progress::new("Measuring the hierarchy".to_owned());
    session.watch(&Measure { settings, own_spares: 0 }, |progress| bar.show(progress.done))
}

fn parse_largest(text: &str) -> std::result::Result<u64, String> {
    let bytes = size::parse(text).map_err(|error| error.to_string())?;
    Settings::LARGEST.contains(&bytes).then_some(bytes).ok_or_else(|| "give 1 MiB to 4 GiB".to_owned())
}

fn parse_stride(text: &str) -> std::result::Result<u64, String> {
    let bytes = size::parse(text).map_err(|error| error.to_string())?;
    Settings::STRIDES.contains(&bytes).then_some(bytes).ok_or_else(|| "give 8, 16, 32, 64 or 128".to_owned())
}
