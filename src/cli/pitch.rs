//! `memloupe pitch`: the Layout view as a command.

use std::process::ExitCode;

use super::args::FaultOption;
use super::session::Session;
use super::{Error, Options, Result, output};
use crate::labs::Faults;
use crate::labs::layout::{
    Beyond, FetchTiles, FetchWhole, Pitch, ReadBack, RowRule, RunLayout, Settings, TryFaults, source,
};
use crate::memory::{Element, TileRequest, size};
use crate::report::layout::{ColourBy, LayoutReport};
use crate::report::{Snapshot, parse_place};

#[derive(clap::Args)]
pub struct Args {
    /// Elements in a row
    #[arg(long, value_name = "N", default_value_t = Settings::USUAL.width, value_parser = size::parse, allow_hyphen_values = true)]
    width: u64,

    /// Rows, in each slice
    #[arg(long, value_name = "N", default_value_t = Settings::USUAL.height, value_parser = size::parse, allow_hyphen_values = true)]
    height: u64,

    /// Slices, for a 3D buffer
    #[arg(long, value_name = "N", value_parser = size::parse, allow_hyphen_values = true)]
    depth: Option<u64>,

    /// u8, rgb8, rgba8, u16, i32, u32, u64, f32, f64, float4, or struct:BYTES
    #[arg(long = "type", value_name = "TYPE", default_value_t)]
    element: Element,

    /// How the kernel finds a row
    #[arg(long, value_enum, default_value_t = RowRule::Pitched)]
    kernel: RowRule,

    /// Use this pitch instead of the driver's
    #[arg(long, value_name = "BYTES", value_parser = size::parse, allow_hyphen_values = true)]
    pitch: Option<u64>,

    /// Use a linear buffer, with no padding
    #[arg(long, conflicts_with = "pitch")]
    linear: bool,

    /// Threads in a block
    #[arg(long, value_name = "XxY", default_value = "32x8", value_parser = parse_block, allow_hyphen_values = true)]
    block: [u32; 2],

    /// How the host fetches the buffer
    #[arg(long, value_enum, default_value_t = ReadBack::Pitched)]
    read_back: ReadBack,

    /// What lies past the end of the buffer
    #[arg(long, value_enum, default_value_t = Beyond::Guard)]
    beyond: Beyond,

    /// Spoil the byte at this offset after the kernel has run
    #[arg(long, value_name = "OFFSET", value_parser = size::parse_offset, allow_hyphen_values = true)]
    stray_byte: Option<u64>,

    #[command(flatten)]
    shown: Shown,

    #[command(flatten)]
    fault: FaultOption,
}

#[derive(clap::Args)]
struct Shown {
    /// How the figure is coloured
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    colour: ColourBy,

    /// Draw the buffer as one line of bytes
    #[arg(long, help_heading = "Output")]
    unrolled: bool,

    /// Select ROW, ROW:COLUMN or +OFFSET: with `--colour warp` this picks the warp
    #[arg(long, value_name = "PLACE", help_heading = "Output")]
    select: Option<String>,

    /// Zoom the figure in on the selection until its bytes can be read
    #[arg(long, requires = "select", help_heading = "Output")]
    zoom: bool,

    /// Print the same experiment as a complete CUDA program
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    cuda: bool,
}

fn parse_block(text: &str) -> std::result::Result<[u32; 2], String> {
    let (across, down) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, "1"));
    let threads = |text: &str| text.trim().parse().map_err(|_| "write it like 32x8 or 256".to_owned());
    Ok([threads(across)?, threads(down)?])
}

impl Args {
    fn settings(&self) -> Settings {
        let &Self { width, height, depth, element, kernel, block, read_back, beyond, stray_byte, .. } = self;
        let pitch = self.pitch.map_or(if self.linear { Pitch::Linear } else { Pitch::Driver }, Pitch::Chosen);
        let content = self.shown.colour.content();
        Settings {
            width,
            height,
            depth,
            element,
            pitch,
            kernel,
            block,
            content,
            read_back,
            beyond,
            stray_byte,
        }
    }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let settings = args.settings();
    settings.check().map_err(|refusal| Error::Input(refusal.to_string()))?;
    let session = Session::open(options)?;
    let seen = match args.fault.faults() {
        Faults::Predict => session.worker.call(&RunLayout(settings)),
        Faults::Try => session.worker.call(&TryFaults(settings)),
    }?;
    if seen.is_predicted {
        FaultOption::offer();
    }
    let mut report = LayoutReport::new(seen, args.shown.colour);
    report.viewpoint.is_unrolled = args.shown.unrolled;
    if let Some(place) = &args.shown.select {
        select(&session, &mut report, place, args.shown.zoom)?;
    }
    if options.stores() {
        let whole =
            FetchWhole::is_needed_for(&report.seen).then(|| session.worker.call(&FetchWhole(settings)));
        report = report.kept_with(whole.transpose()?);
        if report.is_abridged {
            let limit = size::bytes(FetchWhole::MAX_BYTES);
            output::note(&format!(
                "note: the buffer is over {limit}, so only its overview and the viewed region are saved."
            ));
        }
    }
    let program = args.shown.cuda.then(|| source::program(&report.seen));
    output::finish(&Snapshot::new(session.source(), report), program, options)
}

fn select(session: &Session, report: &mut LayoutReport, place: &str, is_zoomed: bool) -> Result<()> {
    let geometry = *report.seen.geometry();
    let seen = &mut report.seen;
    let offset = parse_place(place, &geometry, seen.base.0).map_err(Error::Input)?;
    report.viewpoint.go_to(&geometry, offset);
    if !is_zoomed {
        report.viewpoint.zoom = [0.0; 2];
    } else if seen.device.stored().is_none() && seen.fault.is_none() {
        let requests = vec![TileRequest::around(&geometry, offset)];
        seen.device.set_viewed(session.worker.call(&FetchTiles(seen.settings, requests))?);
    }
    Ok(())
}
