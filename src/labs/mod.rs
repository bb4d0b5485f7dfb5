//! Experiments: settings in, a serialisable result out, on whichever backend the worker opened.

mod job;
mod ping;

pub use job::{Context, Job, LabError, Link, Order, Outcome, Registry, run_alone};
pub use ping::Ping;

/// Every job that a worker can run.
pub fn registry() -> Registry {
    let mut jobs = Registry::default();
    jobs.add::<Ping>();
    crate::program::register(&mut jobs);

    jobs
}
