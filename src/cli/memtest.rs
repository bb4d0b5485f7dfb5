//! `memloupe memtest`: does every byte hold what is written to it?

use std::path::PathBuf;
use std::process::ExitCode;
use std::{panic, thread};

use indicatif::MultiProgress;
use jiff::SignedDuration;

use super::session::{self, Card, Session};
use super::timed::Progress;
use super::{Error, Options, Result, output};
use crate::backend::DeviceChoice;
use crate::labs::memtest::{Plant, PlantKind, Results, Settings, Test};
use crate::labs::timing::Testbed;
use crate::memory::size;
use crate::report::device::memtest::{self, MemtestReport};
use crate::report::{Snapshot, Source, SourceKind};

#[derive(clap::Args)]
pub struct Args {
    /// Test every card, all at the same time
    #[arg(long, conflicts_with = "device")]
    all: bool,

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
    #[arg(long, conflicts_with_all = ["all", "size", "rounds", "duration", "plant"])]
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

/// One card's test, whole or as far as it came.
pub struct Tested {
    pub results: Results,
    /// What ended it before it could answer.
    pub ending: Option<Error>,
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    output::vet_html(args.html.as_deref())?;
    let cards: Vec<_> = if args.all { session::each_card(options)?.collect() } else { Vec::new() };
    let (source, mut report, ending) = if args.recorded {
        let (source, report) = memtest::recording();
        (source, report, None)
    } else if cards.is_empty() {
        let session = open(options)?;
        let tested = test(&session, args.settings(), &MultiProgress::new())?;
        let results = Results { host_cards: session.host_cards(), ..tested.results };
        (session.source(), MemtestReport::of(results), tested.ending)
    } else {
        let mut all = test_together(cards, args)?;
        let ending = all.iter_mut().find_map(|tested| tested.ending.take());
        let host_cards = Some(all.len() as u32);
        let report =
            MemtestReport::of_all(all.into_iter().map(|it| Results { host_cards, ..it.results }).collect());
        let device = report.results.machine.card.clone();
        (Source { kind: SourceKind::Live, device, date: None }, report, ending)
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
    let is_complete = report.cards().iter().all(|card| card.complete);
    let snapshot = Snapshot::new(source, report);
    let status = output::finish(&snapshot, output::csv(&snapshot, args.csv), options)?;
    output::write_html(args.html.as_deref(), &snapshot)?;
    if is_complete { Ok(status) } else { Err(ending.unwrap_or(Error::Interrupted)) }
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

/// A soak test of eight cards then takes no longer than that of one, and heats the server as real work does.
fn test_together(cards: Vec<Card>, args: &Args) -> Result<Vec<Tested>> {
    let untested = |card: &Card| Results {
        card_index: Some(card.index),
        machine: Testbed { card: card.name.clone(), ..Testbed::default() },
        ..Results::default()
    };
    let blanks: Vec<_> = cards.iter().map(untested).collect();
    let bars = &MultiProgress::new();
    let outcomes: Vec<_> = thread::scope(|scope| {
        let start = |card: Card| scope.spawn(move || test(&card.session?, args.settings(), bars));
        let running: Vec<_> = cards.into_iter().map(start).collect();
        running.into_iter().map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
    });
    // Settings that every card refuses are the user's slip, and no fault of the cards.
    if outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Input(_)))) {
        return outcomes.into_iter().collect();
    }
    let host = outcomes.iter().flatten().find_map(|tested| tested.results.host.clone());
    let or_untested = |(outcome, blank): (Result<Tested>, Results)| {
        outcome.unwrap_or_else(|error| {
            let unavailable = (!matches!(error, Error::Interrupted)).then(|| error.to_string());
            let results =
                Results { host: host.clone(), complete: unavailable.is_some(), unavailable, ..blank };
            Tested { results, ending: None }
        })
    };
    Ok(outcomes.into_iter().zip(blanks).map(or_untested).collect())
}

/// A worker that ends hours into a soak test does not take the result with it.
pub fn test(session: &Session, settings: Settings, bars: &MultiProgress) -> Result<Tested> {
    let place = session.opened.info.index.map(|index| format!(" of card {index}")).unwrap_or_default();
    let bar = Progress::new(format!("Testing the memory{place}")).among(bars);
    let mut has_warned = false;
    let mut last_seen = None;
    let outcome = session.watch(&Test { settings, own_spares: 0 }, |progress| {
        let results = &progress.results;
        let wrong = size::counted(results.wrong_words, "wrong word");
        bar.say(format!(
            "Testing {}{place}, round {}: {wrong}",
            size::bytes(results.bytes),
            results.rounds + 1
        ));
        bar.show(progress.done);
        // A soak test's log should not stay silent for hours after the first fault.
        if let Some(word) = results.words.first().filter(|_| !has_warned && results.rounds > 0) {
            has_warned = true;
            bar.note(&format!(
                "note: the word at offset {:#x}{place} was wrong in round {}.",
                word.offset, word.round
            ));
        }
        last_seen = Some(progress.results);
    });
    match (outcome, last_seen) {
        (Ok(results), _) => Ok(Tested { results, ending: None }),
        (Err(error), Some(results)) => Ok(Tested { results, ending: Some(error) }),
        (Err(error), None) => Err(error),
    }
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
