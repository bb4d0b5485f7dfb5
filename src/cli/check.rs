//! `memloupe check`: is this card as fast as it should be?

use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::MultiProgress;

use super::session::{self, Card, Session};
use super::timed::{self, Progress};
use super::{Error, Options, Result, hierarchy, memtest, output, values};
use crate::export;
use crate::files::{self, Kind};
use crate::labs;
use crate::labs::check::{Check, Checkup, FigureKind, Skipped, Thresholds};
use crate::labs::transfers::{Measure, Settings};
use crate::memory::size::MIB;
use crate::report::device::{self, DeviceReport, Display, Page};
use crate::report::transfers::TransfersReport;
use crate::report::{Snapshot, Source, SourceKind};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// Check every card, one after the other
    #[arg(long, conflicts_with = "device")]
    all: bool,

    /// Also measure the memory hierarchy, and test all free memory
    #[arg(long)]
    deep: bool,

    /// Give the bundled check of a real card, and measure nothing
    #[arg(long)]
    recorded: bool,

    /// Samples of each figure; one that is unsteady or near a limit gets more
    #[arg(long, default_value_t = Check::default().rounds, value_parser = clap::value_parser!(u32).range(3..=1000))]
    rounds: u32,

    /// List the device attributes whose names contain these words, or all of them
    #[arg(long, value_name = "WORDS", num_args = 0..=1, default_missing_value = "", help_heading = "Output")]
    attributes: Option<String>,

    /// Write a self-contained report with charts; on a card it adds a short size sweep
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,

    /// Print Markdown for a bug report, or write it to FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = "Output")]
    markdown: Option<PathBuf>,

    /// Print the figures as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,

    /// Fail if pinned copies are slower than this in either direction
    #[arg(long, value_name = "GB/S", value_parser = parse_bandwidth, allow_hyphen_values = true, help_heading = "Thresholds")]
    min_bandwidth: Option<f64>,

    /// Fail if they reach less than this share of the link's ceiling
    #[arg(long, value_name = "PERCENT", value_parser = values::amount, allow_hyphen_values = true, help_heading = "Thresholds")]
    min_share: Option<f64>,

    /// Fail if a figure is below the value, in its own unit; the last column of a check has the names
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_bound, help_heading = "Thresholds")]
    min: Vec<(String, f64)>,

    /// Fail if the named figure is above the value
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_bound, help_heading = "Thresholds")]
    max: Vec<(String, f64)>,

    /// The PCIe lanes to expect, in place of what card and slot report
    #[arg(long, value_name = "LANES", value_parser = clap::value_parser!(u32).range(1..=32), help_heading = "Thresholds")]
    min_width: Option<u32>,

    /// The PCIe generation to expect, likewise
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=9), help_heading = "Thresholds")]
    min_generation: Option<u32>,

    /// Fail on warnings too
    #[arg(long, help_heading = "Thresholds")]
    strict: bool,
}

/// A card's check, and its size sweep if the HTML report is wanted.
type Checked = (Checkup, Option<Snapshot>);

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let prints_markdown = args.markdown.as_ref().is_some_and(|path| path == "-");
    if prints_markdown && (options.json || args.csv) {
        return Err(Error::Input("Only one format can be printed. Give --markdown a file to write.".into()));
    }
    if let Some(path) = args.markdown.as_ref().filter(|_| !prints_markdown) {
        files::rehearse(path, Kind::Markdown)?;
    }
    output::vet_html(args.html.as_deref())?;
    let (cards, sweeps): (Vec<_>, Vec<_>) = args.checks(options)?.into_iter().unzip();
    let is_complete = cards.iter().all(|card| card.complete);
    let mut report = if args.all {
        DeviceReport::of_all(cards)
    } else {
        DeviceReport::of(cards.into_iter().next().unwrap_or_default())
    };
    if let Some(search) = &args.attributes {
        report.display = Display { page: Page::Attributes, search: search.clone() };
    }
    let recording = Source::recording_of(&report.card.machine);
    let source =
        if args.recorded { recording } else { Source { kind: SourceKind::Live, date: None, ..recording } };
    let snapshot = Snapshot::new(source.clone(), report.clone());
    let markdown = || device::markdown(&report, &source);
    let instead = prints_markdown.then(markdown).or_else(|| output::csv(&snapshot, args.csv));
    let status = output::finish(&snapshot, instead, options)?;
    if let Some(path) = args.markdown.as_ref().filter(|_| !prints_markdown) {
        output::write(path, Kind::Markdown, &markdown())?;
    }
    if let Some(path) = &args.html {
        output::write(path, Kind::Html, &export::check_html(&report, &source, &sweeps))?;
    }
    if is_complete { Ok(status) } else { Err(Error::Interrupted) }
}

impl Args {
    fn thresholds(&self) -> Thresholds {
        let both_ways = [FigureKind::Upload, FigureKind::Download].map(FigureKind::id);
        let bandwidth =
            self.min_bandwidth.into_iter().flat_map(|least| both_ways.map(|id| (id.to_owned(), least)));
        Thresholds {
            least: bandwidth.chain(self.min.iter().cloned()).collect(),
            most: self.max.clone(),
            least_share_percent: self.min_share,
            least_width: self.min_width,
            least_generation: self.min_generation,
            strict: self.strict,
        }
    }

    fn checks(&self, options: &Options) -> Result<Vec<Checked>> {
        if self.recorded {
            let mut card = device::recording().1;
            if self.deep {
                card.hierarchy = Some(device::hierarchy::recording().1.results);
                card.memtest = Some(device::memtest::recording().1.results);
            }
            card.judge(&self.thresholds());
            // The bundled sweep is of another host, whose speeds would contradict these.
            return Ok(vec![(card, None)]);
        }
        let cards = self.all.then(|| session::each_card(options)).transpose()?;
        let Some(cards) = cards.filter(|cards| cards.len() > 0) else {
            let (mut card, sweep) = self.check(&timed::open_card(options.target())?)?;
            card.note_other_cards();
            return Ok(vec![(card, sweep)]);
        };
        let host_cards = Some(cards.len() as u32);
        let mut checks = Vec::<Checked>::new();
        for Card { index, name, session } in cards {
            checks.push(match session.and_then(|session| self.check(&session)) {
                Err(Error::Unavailable(reason)) => {
                    (Checkup { host_cards, ..Checkup::unavailable(index, name, reason) }, None)
                }
                checked => checked?,
            });
            if checks.iter().any(|(card, _)| !card.complete) {
                break;
            }
        }
        // A card that did not open could not tell its host.
        let host = checks.iter().find_map(|(card, _)| card.host.clone());
        for (card, _) in &mut checks {
            card.host.clone_from(&host);
        }
        Ok(checks)
    }

    fn check(&self, session: &Session) -> Result<Checked> {
        let bar = Progress::new(format!("Checking card {}", session.opened.info.index.unwrap_or(0)));
        let job = Check { rounds: self.rounds, thresholds: self.thresholds(), ..Check::default() };
        let mut card = session.watch(&job, |progress| bar.show(progress.done))?;
        drop(bar);
        card.host_cards = session.host_cards();
        if self.deep && card.complete {
            deepen(session, &mut card);
            card.judge(&self.thresholds());
        }
        if self.html.is_none() || !card.complete {
            return Ok((card, None));
        }
        // The check stands without its sweep.
        let bar = Progress::new("Sweeping sizes".to_owned());
        let settings = Settings { size_bytes: 64 * MIB, ..Settings::default() };
        let results = session.watch(&Measure(settings.clone()), |progress| bar.show(progress.done));
        let results = results
            .inspect_err(|error| output::note(&format!("note: the report has no size sweep. {error}")));
        Ok((
            card,
            results.ok().map(|results| {
                Snapshot::new(session.source(), TransfersReport::new(&settings, &results, &[]))
            }),
        ))
    }
}

/// Adds the hierarchy and the memory test. The check stands without them, and says why they are missing.
fn deepen(session: &Session, card: &mut Checkup) {
    let levels = hierarchy::measure(session, labs::hierarchy::Settings::default());
    card.hierarchy = kept(levels, "hierarchy", card);
    card.complete &= card.hierarchy.as_ref().is_none_or(|results| results.complete);
    if card.complete {
        let test = memtest::test(session, labs::memtest::Settings::default(), &MultiProgress::new());
        let test = test.and_then(|tested| tested.ending.map_or(Ok(tested.results), Err));
        card.memtest = kept(test, "memtest", card);
        card.complete &= card.memtest.as_ref().is_none_or(|results| results.complete);
    }
}

fn kept<T>(part: Result<T>, id: &str, card: &mut Checkup) -> Option<T> {
    match &part {
        Ok(_) => {}
        Err(Error::Interrupted) => card.complete = false,
        Err(error) => card.skipped.push(Skipped { id: id.to_owned(), reason: error.to_string() }),
    }
    part.ok()
}

/// A figure's value, with or without its unit.
fn parse_value(text: &str, kind: FigureKind) -> std::result::Result<f64, String> {
    values::amount(text.trim_end().trim_end_matches(kind.unit()))
}

fn parse_bandwidth(text: &str) -> std::result::Result<f64, String> {
    parse_value(text, FigureKind::Upload)
}

fn parse_bound(text: &str) -> std::result::Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    let kind = FigureKind::ALL.into_iter().find(|kind| kind.id() == name.trim());
    let kind =
        kind.ok_or_else(|| format!("the figures are {}", FigureKind::ALL.map(FigureKind::id).join(", ")))?;
    Ok((kind.id().to_owned(), parse_value(value, kind)?))
}
