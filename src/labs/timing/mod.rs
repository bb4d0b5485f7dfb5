//! What every timed experiment shares: buffers, verified copies, clocks, statistics and the machine's ceilings.

pub mod kernels;
mod rig;
mod route;
mod statistics;
mod testbed;
mod transfer;

pub use rig::{Buffer, Rig, Stopwatch};
pub use route::{Direction, Engine, HostMemory};
pub use statistics::{NOISY_SPREAD, Timing, gb_per_s, quantile};
pub use testbed::{LinkReadings, Numa, Survey, Testbed};
pub use transfer::Transfer;
