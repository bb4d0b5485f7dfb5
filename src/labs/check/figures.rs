//! The figures of a check. Where nvbandwidth measures the same thing, they have its name and its counting.

use serde::{Deserialize, Serialize};

use crate::labs::timing::{self, Direction, Testbed, Timing};
use crate::memory::{MemoryKind, size};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FigureKind {
    Upload,
    Download,
    UploadBothWays,
    DownloadBothWays,
    KernelUpload,
    KernelDownload,
    PageableUpload,
    PageableDownload,
    DeviceCopy,
    KernelDeviceCopy,
    Latency,
    /// The speed of a memory test, which only a comparison shows beside the others.
    Memtest,
}

impl FigureKind {
    /// Those that a check measures.
    pub const ALL: [Self; 11] = [
        Self::Upload,
        Self::Download,
        Self::UploadBothWays,
        Self::DownloadBothWays,
        Self::KernelUpload,
        Self::KernelDownload,
        Self::PageableUpload,
        Self::PageableDownload,
        Self::DeviceCopy,
        Self::KernelDeviceCopy,
        Self::Latency,
    ];

    pub fn compared() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().chain([Self::Memtest])
    }

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Upload => ["host_to_device_memcpy_ce", "Pinned to GPU"],
            Self::Download => ["device_to_host_memcpy_ce", "Pinned to host"],
            Self::UploadBothWays => ["host_to_device_bidirectional_memcpy_ce", "To GPU, while downloading"],
            Self::DownloadBothWays => ["device_to_host_bidirectional_memcpy_ce", "To host, while uploading"],
            Self::KernelUpload => ["host_to_device_memcpy_sm", "To GPU by kernel"],
            Self::KernelDownload => ["device_to_host_memcpy_sm", "To host by kernel"],
            Self::PageableUpload => ["host_to_device_pageable", "Pageable to GPU"],
            Self::PageableDownload => ["device_to_host_pageable", "Pageable to host"],
            Self::DeviceCopy => ["device_local_copy", "Device copy, counted once"],
            Self::KernelDeviceCopy => ["device_kernel_read_write", "Device kernel, read + written"],
            Self::Latency => ["host_device_latency_sm", "Host memory latency"],
            Self::Memtest => ["memtest_read_write", "Memory test, read + written"],
        }
    }

    pub fn id(self) -> &'static str {
        self.names()[0]
    }

    pub fn label(self) -> &'static str {
        self.names()[1]
    }

    /// Two short lines for the head of a table.
    pub fn column_title(self) -> [&'static str; 2] {
        match self {
            Self::Upload => ["Pinned", "up"],
            Self::Download => ["Pinned", "down"],
            Self::UploadBothWays => ["Both", "up"],
            Self::DownloadBothWays => ["Both", "down"],
            Self::KernelUpload => ["Kernel", "up"],
            Self::KernelDownload => ["Kernel", "down"],
            Self::PageableUpload => ["Pageable", "up"],
            Self::PageableDownload => ["Pageable", "down"],
            Self::DeviceCopy => ["Device", "copy"],
            Self::KernelDeviceCopy => ["Device", "kernel"],
            Self::Latency => ["Host", "latency"],
            Self::Memtest => ["Memory", "test"],
        }
    }

    pub fn from_id(id: &str) -> Option<Self> {
        Self::compared().find(|kind| kind.id() == id)
    }

    pub fn unit(self) -> &'static str {
        if self == Self::Latency { "ns" } else { "GB/s" }
    }

    pub fn memory(self) -> MemoryKind {
        match self {
            Self::PageableUpload | Self::PageableDownload => MemoryKind::Pageable,
            Self::DeviceCopy | Self::KernelDeviceCopy | Self::Memtest => MemoryKind::Device,
            _ => MemoryKind::Pinned,
        }
    }

    pub fn is_two_way(self) -> bool {
        matches!(self, Self::UploadBothWays | Self::DownloadBothWays)
    }

    /// Whether it varies on healthy machines too: pageable copies do with the CPU's caches, and two-way copies
    /// with how the host shares its memory between the directions.
    pub fn varies(self) -> bool {
        self.is_two_way() || self.memory() == MemoryKind::Pageable
    }

    fn ceiling(self, machine: &Testbed) -> Option<f64> {
        match self {
            Self::Latency => None,
            Self::DeviceCopy => machine.ceiling_gb_per_s(Direction::OnDevice).map(|ceiling| ceiling / 2.0),
            Self::KernelDeviceCopy | Self::Memtest => machine.ceiling_gb_per_s(Direction::OnDevice),
            _ => machine.ceiling_gb_per_s(Direction::ToDevice),
        }
    }
}

/// Its `id` is text, so that a report from a later release can still be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub id: String,
    /// The median.
    pub value: f64,
    pub unit: String,
    #[serde(default)]
    pub ceiling: Option<f64>,
    /// The interquartile range, in percent of the median.
    #[serde(default)]
    pub spread_percent: f64,
    #[serde(default)]
    pub samples: u32,
    #[serde(default)]
    pub noisy: bool,
    /// The bytes that one copy counts.
    #[serde(default)]
    pub bytes: u64,
    #[serde(default)]
    pub wrong_bytes: u64,
}

impl Figure {
    pub(super) fn new(
        kind: FigureKind,
        machine: &Testbed,
        bytes: u64,
        timing: Timing,
        wrong_bytes: u64,
    ) -> Self {
        let seconds = timing.median_seconds;
        Self {
            id: kind.id().into(),
            value: if kind == FigureKind::Latency { seconds * 1e9 } else { timing::gb_per_s(bytes, seconds) },
            unit: kind.unit().into(),
            ceiling: kind.ceiling(machine),
            spread_percent: timing.spread().max(0.0) * 100.0,
            samples: timing.samples,
            noisy: timing.noisy,
            bytes,
            wrong_bytes,
        }
    }

    pub fn kind(&self) -> Option<FigureKind> {
        FigureKind::from_id(&self.id)
    }

    pub fn label(&self) -> &str {
        self.kind().map_or(&self.id, |kind| kind.label())
    }

    /// `49.0 GB/s`.
    pub fn text(&self) -> String {
        format!("{} {}", size::three_digits(self.value), self.unit)
    }

    /// How far the true median may lie from `value`, in percent: the notch of a box plot, about 95 % sure.
    pub fn uncertainty_percent(&self) -> f64 {
        1.57 * self.spread_percent / f64::from(self.samples.max(1)).sqrt()
    }

    /// Its share of the ceiling, in percent.
    pub fn share_percent(&self) -> Option<f64> {
        self.ceiling.filter(|&ceiling| ceiling > 0.0).map(|ceiling| 100.0 * self.value / ceiling)
    }
}
