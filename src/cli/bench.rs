//! `memloupe bench`: runs one transfer experiment.

use std::path::PathBuf;
use std::process::ExitCode;

use super::knobs::Knobs;
use super::timed::{self, Progress};
use super::values::one_of;
use super::{Error, Options, Result, output};
use crate::labs::timing::{Direction, Engine, HostMemory};
use crate::labs::transfers::{EXPERIMENTS, Experiment, Measure, Results, Settings};
use crate::memory::size;
use crate::report::transfers::{self, Overlay, TransfersReport};
use crate::report::{Snapshot, Source};
use crate::saved;

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    #[arg(default_value = EXPERIMENTS[0].name, value_parser = one_of(EXPERIMENTS.iter().copied(), |it| [it.name, it.question]))]
    experiment: &'static Experiment,

    /// Kinds of host memory, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = one_of(HostMemory::ALL, |it| [it.name(), it.meaning()]))]
    memory: Vec<HostMemory>,

    /// Directions, for sweep and rows
    #[arg(long, value_delimiter = ',', value_parser = one_of(Direction::ALL, |it| [it.name(), it.meaning()]))]
    direction: Vec<Direction>,

    /// What moves the bytes, for sweep
    #[arg(long, value_delimiter = ',', value_parser = one_of(Engine::ALL, |it| [it.name(), it.meaning()]))]
    engine: Vec<Engine>,

    /// The largest copy for sweep and pinning, else the buffer: 64 KiB to 1 GiB
    #[arg(long, visible_alias = "max-size", value_parser = size::parse, allow_hyphen_values = true)]
    size: Option<u64>,

    #[command(flatten)]
    knobs: Knobs,

    /// For overlap: the number of streams whose timeline is shown [default: 4]
    #[arg(long, value_name = "N", value_parser = size::parse, allow_hyphen_values = true)]
    streams: Option<u64>,

    /// Measure everything that the options above do not narrow
    #[arg(long)]
    full: bool,

    /// Which of an experiment's pictures comes first and is exported
    #[arg(long, value_name = "NAME")]
    part: Option<String>,

    /// Show time instead of bandwidth
    #[arg(long)]
    time: bool,

    /// Draw earlier results, from --json or --save, behind these in the exported figure
    #[arg(long, value_name = "FILE")]
    overlay: Vec<PathBuf>,

    /// Give the bundled results of a real card, and measure nothing
    #[arg(long)]
    recorded: bool,

    /// Print the experiment as a complete CUDA program, and measure nothing
    #[arg(long, conflicts_with_all = ["json", "csv", "export", "save"], help_heading = "Output")]
    cuda: bool,

    /// Print one row for each point, as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let settings = args.settings().map_err(Error::Input)?;
    let overlays = args.overlays()?;
    if args.cuda {
        let program = TransfersReport { settings, ..TransfersReport::default() }.cuda_program();
        return output::print(program.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    let (source, results) = if args.recorded {
        recorded(args, &settings)?
    } else {
        let session = timed::open_card(options.target())?;
        let bar = Progress::new(args.experiment.title.to_owned());
        (session.source(), session.watch(&Measure(settings.clone()), |progress| bar.show(progress.done))?)
    };
    let snapshot = Snapshot::new(source, TransfersReport::new(&settings, &results, &overlays));
    let status = output::finish(&snapshot, output::csv(&snapshot, args.csv), options)?;
    if results.wrong_bytes() > 0 {
        output::note(&format!("warning: {} arrived wrong.", size::counted(results.wrong_bytes(), "byte")));
    }
    if results.complete { Ok(status) } else { Err(Error::Interrupted) }
}

fn recorded(args: &Args, settings: &Settings) -> Result<(Source, Results)> {
    let experiment = args.experiment;
    if !experiment.sweeps_size && settings.size_bytes != experiment.default_bytes {
        return Err(Error::Input(format!(
            "The recording has only --size {:?}.",
            size::bytes(experiment.default_bytes)
        )));
    }
    if let Some(knob) =
        experiment.knob.as_ref().filter(|knob| settings.amounts.iter().any(|it| !knob.stops.contains(it)))
    {
        let stops: Vec<_> = knob.stops.iter().map(u64::to_string).collect();
        return Err(Error::Input(format!("The recording has only --{} {}.", knob.flag, stops.join(", "))));
    }
    Ok(transfers::recording(experiment))
}

impl Args {
    /// The error is a sentence.
    fn settings(&self) -> std::result::Result<Settings, String> {
        fn choose<T: Copy + PartialEq>(setting: &mut Vec<T>, chosen: &[T]) {
            if !chosen.is_empty() {
                let first_time =
                    chosen.iter().enumerate().filter(|&(index, it)| !chosen[..index].contains(it));
                *setting = first_time.map(|(_, &it)| it).collect();
            }
        }
        let experiment = self.experiment;
        let name = self.experiment.name;
        let mut settings = if self.full { Settings::full(experiment) } else { Settings::of(experiment) };
        choose(&mut settings.memories, &self.memory);
        choose(&mut settings.directions, &self.direction);
        choose(&mut settings.engines, &self.engine);
        for &(flag, amount) in &self.knobs.0 {
            if experiment.knob.as_ref().is_none_or(|knob| knob.flag != flag) {
                return Err(format!("The {name} experiment takes no --{flag}."));
            }
            settings.amounts = vec![amount];
        }
        if self.streams.is_some() && !experiment.parts.iter().any(|part| part.picks_streams) {
            return Err(format!("The {name} experiment takes no --streams."));
        }
        if let Some(part) = &self.part {
            let parts: Vec<_> = experiment.parts.iter().map(|part| part.name).collect();
            if !parts.contains(&part.as_str()) {
                return Err(format!(
                    "The {name} experiment has no part {part:?}. It has: {}.",
                    parts.join(", ")
                ));
            }
            settings.part.clone_from(part);
        }
        settings.size_bytes = self.size.unwrap_or(settings.size_bytes);
        settings.streams = self.streams.unwrap_or(settings.streams);
        settings.show_time = self.time;
        settings.validate().map(|()| settings)
    }

    fn overlays(&self) -> Result<Vec<Overlay>> {
        let mut overlays = Vec::new();
        let name = self.experiment.name;
        for path in &self.overlay {
            let found = saved::overlays(path)?;
            if found.iter().all(|overlay| overlay.results.experiment != name) {
                return Err(Error::Input(format!(
                    "{} holds no results of the {name} experiment.",
                    path.display()
                )));
            }
            overlays.extend(found);
        }
        Ok(overlays)
    }
}
