//! The sums over a whole trace.

use serde::{Deserialize, Serialize};

use super::{Kind, Route};

/// These count everything, also what the timeline has left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub allocations: u64,
    pub copies: u64,
    pub memsets: u64,
    /// Kernels, those of graphs included.
    pub launches: u64,
    pub graph_launches: u64,
    pub waits: u64,
    pub failed_calls: u64,
    pub bytes_to_device: u64,
    pub bytes_to_host: u64,
    pub bytes_on_device: u64,
    pub pageable_bytes_to_device: u64,
    pub pageable_bytes_to_host: u64,
    pub peak_device_bytes: u64,
    /// Records that CUPTI or the disk had no room for.
    pub dropped: u64,
    /// Events that the timeline had no room for.
    pub thinned: u64,
}

impl Totals {
    pub(super) fn count(&mut self, kind: Kind, bytes: u64) {
        let add = |sum: &mut u64| *sum = sum.saturating_add(bytes);
        match kind {
            Kind::Allocate(_) => self.allocations += 1,
            Kind::Memset => self.memsets += 1,
            Kind::Launch => self.launches += 1,
            Kind::GraphLaunch => self.graph_launches += 1,
            Kind::Wait => self.waits += 1,
            Kind::Failure => self.failed_calls += 1,
            Kind::Release | Kind::Range | Kind::Start => {}
            Kind::Copy { route, is_pageable } => {
                self.copies += 1;
                let (all, pageable) = match route {
                    Route::ToDevice => (&mut self.bytes_to_device, &mut self.pageable_bytes_to_device),
                    Route::ToHost => (&mut self.bytes_to_host, &mut self.pageable_bytes_to_host),
                    Route::OnDevice => return add(&mut self.bytes_on_device),
                    Route::OnHost => return,
                };
                add(all);
                if is_pageable {
                    add(pageable);
                }
            }
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        for (sum, more) in [
            (&mut self.allocations, other.allocations),
            (&mut self.copies, other.copies),
            (&mut self.memsets, other.memsets),
            (&mut self.launches, other.launches),
            (&mut self.graph_launches, other.graph_launches),
            (&mut self.waits, other.waits),
            (&mut self.failed_calls, other.failed_calls),
            (&mut self.bytes_to_device, other.bytes_to_device),
            (&mut self.bytes_to_host, other.bytes_to_host),
            (&mut self.bytes_on_device, other.bytes_on_device),
            (&mut self.pageable_bytes_to_device, other.pageable_bytes_to_device),
            (&mut self.pageable_bytes_to_host, other.pageable_bytes_to_host),
            (&mut self.dropped, other.dropped),
            (&mut self.thinned, other.thinned),
        ] {
            *sum = sum.saturating_add(more);
        }
        self.peak_device_bytes = self.peak_device_bytes.max(other.peak_device_bytes);
    }
}
