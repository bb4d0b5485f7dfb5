//! `memloupe memtest`: does every byte hold what is written to it?

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jiff::SignedDuration;

use super::session::Session;
use super::timed::Progress;
use super::{Error, Options, Result, output};
use crate::backend::DeviceChoice;
use crate::labs::memtest::{Plant, PlantKind, Results, Settings, Test};
use crate::memory::size;
use crate::report::Snapshot;
use crate::report::device::memtest::{self, MemtestReport};

#[derive(clap::Args)]
pub struct Args {
    /// How much to test [default: all free memory, less a reserve if others use the card; 16 MiB of the simulator]
    #[arg(long, value_parser = size::parse, allow_hyphen_values = true)]
    size: Option<u64>,

    /// Repeat all patterns this often, with new random words each time [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), allow_hyphen_values = true)]
    rounds: Option<u32>,

    /// Repeat them for this long, as in 90s, 10m or 2h; with --rounds, whichever ends first
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    duration: Option<f64>,

    /// Plant faults, to see them found: stuck, coupled or aliased with --device sim, or flip anywhere
    ///
    /// A flip is one bit that the test changes in its own buffer, which does a card no harm. Add @OFFSET to
    /// choose the word, as in stuck@0x1000. Separate several with commas.
    #[arg(long, value_name = "FAULT", value_delimiter = ',', value_parser = parse_plant)]
    plant: Vec<Plant>,

    /// Give the bundled test of a real card, and test nothing
    #[arg(long, conflicts_with_all = ["size", "rounds", "duration", "plant"])]
    recorded: bool,

    /// Which of the listed wrong words the figure opens, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Output")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    word: u32,

    /// Write a self-contained report
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    /// Print each pattern's figures as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    output::vet_html(args.html.as_deref())?;
    let files = [&options.save, &options.add_scene, &options.export, &args.html];
    files.into_iter().flatten().try_for_each(|path| require_folder(path))?;
    let mut ending = Error::Interrupted;
    let (source, mut report) = if args.recorded {
        memtest::recording()
    } else {
        let session = open(options)?;
        let mut last_seen = None;
        // A worker that ends hours into a soak test does not take the result with it.
        let results = match test(&session, args.settings(), &mut last_seen) {
            Ok(results) => results,
            Err(error) => {
                let Some(results) = last_seen else { return Err(error) };
                ending = error;
                results
            }
        };
        (session.source(), MemtestReport::of(results))
    };
    let listed = report.results.words.len();
    if args.word as usize <= listed {
        report.display.word = args.word as usize - 1;
    } else if args.word > 1 {
        output::note(&format!(
            "note: there is no wrong word {} to open: the test lists {listed}.",
            args.word
        ));
    }
    let is_complete = report.results.complete;
    let snapshot = Snapshot::new(source, report);
    let status = output::finish(&snapshot, output::csv(&snapshot, args.csv), options)?;
    output::write_html(args.html.as_deref(), &snapshot)?;
    if is_complete { Ok(status) } else { Err(ending) }
}

impl Args {
    fn settings(&self) -> Settings {
        Settings {
            size_bytes: self.size,
            rounds: self.rounds,
            duration_seconds: self.duration,
            plants: self.plant.clone(),
        }
    }
}

/// A slip in a path is better found before a night's test than after it.
fn require_folder(path: &Path) -> Result<()> {
    match path.parent().filter(|folder| *folder != "" && !folder.is_dir()) {
        Some(folder) => Err(Error::Input(format!(
            "Cannot write {}: there is no folder {}.",
            path.display(),
            folder.display()
        ))),
        None => Ok(()),
    }
}

/// The simulator never stands in unasked, since its pass would be taken for the card's.
fn open(options: &Options) -> Result<Session> {
    let mut target = options.target();
    if target.device == DeviceChoice::Auto {
        target.device = DeviceChoice::Card(0);
    }
    Session::open_quietly(target).map_err(|error| match error {
        Error::Unavailable(reason) => Error::Unavailable(format!(
            "{reason}\nAdd --recorded to see the bundled test of a real card, or --device sim --plant stuck to \
             see a fault found."
        )),
        other => other,
    })
}

/// `last_seen` gets the result so far, whenever the worker tells it.
pub fn test(session: &Session, settings: Settings, last_seen: &mut Option<Results>) -> Result<Results> {
    let bar = Progress::new("Testing memory".to_owned());
    let mut has_warned = false;
    session.watch(&Test { settings, own_spares: 0 }, |progress| {
        let results = &progress.results;
        let wrong = size::counted(results.wrong_words, "wrong word");
        bar.say(format!("Testing {}, round {}: {wrong}", size::bytes(results.bytes), results.rounds + 1));
        bar.show(progress.done);
        // A soak test's log should not stay silent for hours after the first fault.
        if let Some(word) = results.words.first().filter(|_| !has_warned && results.rounds > 0) {
            has_warned = true;
            bar.note(&format!(
                "note: the word at offset {:#x} was wrong in round {}.",
                word.offset, word.round
            ));
        }
        *last_seen = Some(progress.results);
    })
}

/// In seconds, which is also what a bare number means.
fn parse_duration(text: &str) -> std::result::Result<f64, String> {
    let text = text.trim();
    let seconds = text.parse().ok().or_else(|| Some(text.parse::<SignedDuration>().ok()?.as_secs_f64()));
    seconds
        .filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0)
        .ok_or_else(|| "give a time above zero in seconds, minutes or hours, as in 90s, 10m or 2h".to_owned())
}

fn parse_plant(text: &str) -> std::result::Result<Plant, String> {
    let (name, offset) = text.split_once('@').map_or((text, None), |(name, offset)| (name, Some(offset)));
    let kind = PlantKind::ALL.into_iter().find(|kind| kind.name() == name.trim());
    Ok(Plant {
        kind: kind
            .ok_or_else(|| format!("the faults are {}", PlantKind::ALL.map(PlantKind::name).join(", ")))?,
        offset: offset
            .map(size::parse_offset)
            .transpose()
            .map_err(|error| format!("as for the offset, {error}"))?,
    })
}
