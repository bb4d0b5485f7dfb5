//! What is asked of the hierarchy, and what was measured of it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::labs::timing::Testbed;
use crate::memory::size::{GIB, KIB, MIB};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The largest working set.
    pub largest_bytes: u64,
    /// The distance between the pointers in a cache line. Below 128, a load may find what the last one fetched.
    pub stride_bytes: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { largest_bytes: GIB, stride_bytes: 128 }
    }
}

impl Settings {
    pub const LARGEST: RangeInclusive<u64> = MIB..=4 * GIB;
    /// From a pointer to a cache line. A longer stride would skip lines, and make each cache seem larger.
    pub const STRIDES: [u64; 5] = [8, 16, 32, 64, 128];
    const SMALLEST_BYTES: u64 = 4 * KIB;

    /// Three sizes in each doubling, as in 4, 5, 6 and 8 KiB.
    pub fn working_sets(self) -> Vec<u64> {
        let doublings = (0..32).map(|doubling| Self::SMALLEST_BYTES << doubling);
        let sizes = doublings.flat_map(|bytes| [4, 5, 6].map(|quarters| bytes / 4 * quarters));
        sizes.take_while(|&bytes| bytes <= self.largest_bytes).collect()
    }
}

/// The speed of memory for one size of data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Point {
    pub bytes: u64,
    pub latency_ns: f64,
    pub latency_cycles: f64,
    /// Read by all multiprocessors together.
    pub gb_per_s: f64,
}

/// What the driver and the system say of the machine's parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sizes {
    pub multiprocessors: u32,
    /// Of one multiprocessor.
    pub register_bytes: Option<u64>,
    /// Of one multiprocessor.
    pub shared_bytes: Option<u64>,
    pub l2_bytes: u64,
    pub device_bytes: u64,
    /// What the host had available.
    pub host_bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Results {
    /// False after a cancel.
    pub complete: bool,
    pub settings: Settings,
    pub machine: Testbed,
    pub sizes: Sizes,
    /// Data in device memory, from the smallest working set up.
    pub points: Vec<Point>,
    pub shared: Option<Point>,
    /// Pinned memory, read by a kernel.
    pub host: Option<Point>,
    /// Sentences about what had to be shrunk, or may have disturbed the figures.
    pub notes: Vec<String>,
}
