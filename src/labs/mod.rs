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
mod tab;
pub mod timing;
pub mod transfers;
mod verdict;
pub mod waste;

pub use faults::{Faults, XID_WARNING};
pub(crate) use job::list_jobs;
pub use job::{Caller, Context, Job, LabError, Listed, Order, Outcome, Registry, run_alone};
pub use pace::Pace;
pub use ping::Ping;
pub use tab::Tab;
pub use verdict::{Status, Verdict};

list_jobs! {
    None => [Ping],
    Some(Tab::Layout) => [layout::RunLayout, layout::TryFaults, layout::FetchTiles, layout::FetchWhole],
    Some(Tab::Copies) => [copy::RunCopy, copy::TryFaults, waste::Sweep],
    Some(Tab::Mapping) => [mapping::Arrange, mapping::Trial],
    Some(Tab::Transfers) => [transfers::Measure],
    Some(Tab::Kernels) => [kernels::Measure],
    Some(Tab::Device) => [check::Check, hierarchy::Measure, memtest::Test],
}
