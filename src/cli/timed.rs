//! What the commands that time a card share.

use std::fmt::Display;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::session::Session;
use super::{Error, Result, output};
use crate::backend::DeviceChoice;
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

    /// Gives it a line of its own among `bars`.
    pub fn among(self, bars: &MultiProgress) -> Self {
        Self(bars.add(self.0))
    }

    pub fn say(&self, what: String) {
        self.0.set_message(what);
    }

    /// Writes a line that stays, terminal or not.
    pub fn note(&self, message: &str) {
        self.0.suspend(|| output::note(message));
    }

    pub fn show(&self, done: f32) {
        self.0.set_position((done * BAR_STEPS as f32) as u64);
    }
}
