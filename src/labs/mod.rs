//! Experiments: settings in, a serialisable result out, on whichever backend the worker opened.

pub mod check;
pub mod copy;
mod faults;
pub mod health;
pub mod hierarchy;
mod job;
pub mod kernels;
pub mod layout;
pub mod mapping;
pub mod memtest;
mod pace;
mod ping;
pub mod timing;
pub mod transfers;
mod verdict;
pub mod waste;

pub use faults::{Faults, XID_WARNING};
pub use job::{Context, Job, LabError, Link, Order, Outcome, Registry, run_alone};
pub use pace::Pace;
pub use ping::Ping;
pub use verdict::{Status, Verdict};

/// Every lab's jobs.
pub fn registry() -> Registry {
    let mut jobs = Registry::default();
    jobs.add::<Ping>();
    jobs.add::<layout::RunLayout>();
    jobs.add::<layout::TryFaults>();
    jobs.add::<layout::FetchTiles>();
    jobs.add::<layout::FetchWhole>();
    jobs.add::<copy::RunCopy>();
    jobs.add::<copy::TryFaults>();
    jobs.add::<waste::Sweep>();
    mapping::register(&mut jobs);
    jobs.add::<transfers::Measure>();
    jobs.add::<kernels::Measure>();
    jobs.add::<check::Check>();
    jobs.add::<hierarchy::Measure>();
    jobs.add::<memtest::Test>();
    jobs
}
