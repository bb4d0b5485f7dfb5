//! Experiments: settings in, a serialisable result out, on whichever backend the worker opened.

mod job;

pub use job::{Context, Job, LabError, Link, Order, Outcome, Registry, run_alone};

/// Every job that a worker can run.
pub fn registry() -> Registry {
    let mut jobs = Registry::default();
    crate::program::register(&mut jobs);

    jobs
}
