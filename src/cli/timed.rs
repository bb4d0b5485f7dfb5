//! What the commands that time a card share.

use std::fmt::Display;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::session::Session;
use super::{Error, Options, Result, output};
use crate::backend::DeviceChoice;
use crate::report::Snapshot;
use crate::worker::Target;

const BAR_STEPS: u64 = 1000;

/// Opens a real card, since the simulator gives no times.
pub fn open_card(mut target: Target) -> Result<Session> {
    let refuse = |reason: &dyn Display| {
        Error::Unavailable(format!("{reason}\nAdd --recorded to see the bundled results of a real card."))
    };
    match target.device {
        DeviceChoice::Simulator(_) => {
            return Err(refuse(&"Times are never simulated, so this needs a card."));
        }
        DeviceChoice::Auto => target.device = DeviceChoice::Card(0),
        DeviceChoice::Card(_) => {}
    }
    Session::open_quietly(target).map_err(|error| match error {
        Error::Unavailable(reason) => refuse(&reason),
        other => other,
    })
}

/// A bar on standard error, drawn only on a terminal.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(what: String) -> Self {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent:>3} %  Ctrl-C keeps what is measured");
        let bar =
            ProgressBar::new(BAR_STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_message(what).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, done: f32) {
        self.0.set_position((done * BAR_STEPS as f32) as u64);
    }
}

/// [`output::finish`], or the same with CSV in place of the text.
pub fn finish(snapshot: &Snapshot, wants_csv: bool, options: &Options) -> Result<std::process::ExitCode> {
    match wants_csv.then(|| snapshot.content.report().csv()).flatten() {
        Some(csv) => output::finish_with(&csv, snapshot, options),
        None => output::finish(snapshot, options),
    }
}

/// Parses one of `all` by its name. `describe` gives the name and a line of help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    describe: fn(T) -> [&'static str; 2],
) -> impl TypedValueParser<Value = T> {
    let values =
        all.iter().map(|&each| describe(each)).map(|[name, help]| PossibleValue::new(name).help(help));
    let find =
        move |name: String| all.iter().copied().find(|&each| describe(each)[0] == name).unwrap_or(all[0]);
    PossibleValuesParser::new(values).map(find)
}

/// A number from 0 up, with or without `%`.
pub fn parse_amount(text: &str) -> std::result::Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    number
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or_else(|| "give a number, 0 or more".to_owned())
}
