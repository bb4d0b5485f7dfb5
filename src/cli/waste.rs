//! `memloupe waste`: pitch and waste against width.

use std::process::ExitCode;

use super::session::Session;
use super::{Error, Options, Result, output};
use crate::labs::waste::{MAX_WIDTH, Sweep};
use crate::memory::{Element, size};
use crate::report::Snapshot;
use crate::report::waste::WasteReport;

const USUAL_MAX_WIDTH: u64 = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// The width to mark, in elements [default: 100]
    #[arg(long, value_name = "N", value_parser = size::parse, allow_hyphen_values = true)]
    width: Option<u64>,

    /// Ask about every width up to this one, at most 8192 [default: 1024, or twice the marked width]
    #[arg(long, value_name = "N", value_parser = size::parse, allow_hyphen_values = true)]
    max_width: Option<u64>,

    /// u8, rgb8, rgba8, u16, i32, u32, u64, f32, f64, float4, or struct:BYTES
    #[arg(long = "type", value_name = "TYPE", default_value_t)]
    element: Element,

    /// Print every width as CSV instead
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,

    /// Print the same as a CUDA program instead
    #[arg(long, conflicts_with_all = ["json", "csv"], help_heading = "Output")]
    cuda: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let roomy = args.width.unwrap_or(0).saturating_mul(2).clamp(USUAL_MAX_WIDTH, MAX_WIDTH);
    let max_width = args.max_width.unwrap_or(roomy);
    if args.width.is_some_and(|width| width > max_width) {
        return Err(Error::Input(format!(
            "--width must not be more than --max-width, which is {max_width}."
        )));
    }
    let sweep = Sweep { element: args.element, max_width };
    let session = Session::open(options)?;
    let report =
        WasteReport { pitches: session.worker.call(&sweep)?, marked_width: args.width.unwrap_or(100) };
    let snapshot = Snapshot::new(session.source(), report);
    let instead = args.cuda.then(|| sweep.program()).or_else(|| output::csv(&snapshot, args.csv));
    output::finish(&snapshot, instead, options)
}
