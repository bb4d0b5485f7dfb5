//! `memloupe compare`: saved checks and memory tests side by side.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Error, Options, Result, output, values};
use crate::labs::check;
use crate::memory::size;
use crate::report::compare::CompareReport;
use crate::report::{Snapshot, Source, SourceKind};
use crate::saved::{self, Checks};

const MOST_REPORTS: usize = 1000;
const MOST_ERRORS_LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Output of `check --json` or `memtest --json`, also from pdsh or `srun --label`, or captures; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How far a figure may lie from the median
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = values::amount, allow_hyphen_values = true)]
    tolerance: f64,

    /// Exit with status 1 if there is an outlier, a host with no whole report, or a report that is no card's own
    #[arg(long)]
    strict: bool,

    /// Write a self-contained report, with the chart and every table
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    /// Print one row for each report, as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    output::vet_html(args.html.as_deref())?;
    let Checks { found, silent_hosts } = read(&args.files)?;
    let members = check::compare(&found, args.tolerance);
    let report = CompareReport {
        members,
        tolerance_percent: args.tolerance,
        strict: args.strict,
        notes: silent_hosts,
    };
    let device = match Vec::from_iter(report.devices())[..] {
        [one] => one.to_owned(),
        ref several => format!("{} models of card", several.len()),
    };
    let date =
        found.iter().map(|(_, check)| &check.machine.date).filter(|date| !date.is_empty()).max().cloned();
    let snapshot = Snapshot::new(Source { kind: SourceKind::Recorded, device, date }, report);
    let status = output::finish(&snapshot, output::csv(&snapshot, args.csv), options)?;
    output::write_html(args.html.as_deref(), &snapshot)?;
    Ok(status)
}

/// At least two checks. A report that cannot be used becomes a note, since that is one host's trouble.
/// A file that does not exist is an error, which names them all, so that one run finds them.
fn read(files: &[PathBuf]) -> Result<Checks> {
    let mut all = Checks::default();
    let mut left_out = Vec::new();
    let mut errors = Vec::new();
    for file in files {
        match saved::usable_checks(file) {
            Ok((checks, broken)) => {
                all.found.extend(checks.found);
                all.silent_hosts.extend(checks.silent_hosts);
                left_out.extend(broken);
            }
            Err(error) => errors.push(error.to_string()),
        }
        if all.found.len() + left_out.len() > MOST_REPORTS {
            let most = size::count(MOST_REPORTS as u64);
            return Err(Error::Input(format!("Comparing takes at most {most} reports, and these are more.")));
        }
    }
    if errors.is_empty() && all.found.len() >= 2 {
        all.silent_hosts.extend(left_out.iter().map(saved::Error::as_note));
        return Ok(all);
    }
    let too_few = errors
        .is_empty()
        .then(|| format!("Comparing takes at least 2 reports, and this is {}.", all.found.len()));
    errors.extend(left_out.iter().map(ToString::to_string));
    if errors.len() > MOST_ERRORS_LISTED {
        let rest = errors.split_off(MOST_ERRORS_LISTED);
        errors.push(format!("{} more cannot be used either.", rest.len()));
    }
    errors.extend(too_few);
    Err(Error::Input(errors.join("\n")))
}
