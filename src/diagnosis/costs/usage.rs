//! What a line of a traced program did in a whole run, as the notes on its cost need to know it.

use crate::diagnosis::framework::Framework;

/// What holds for a whole process.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub is_python: bool,
    pub framework: Option<Framework>,
    pub sharing: Sharing,
    /// The recorder has waited too, which spoils every time.
    pub has_added_waits: bool,
}

/// Which of the card's work touches the host's memory with no call to copy it. A wait for that work may be needed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    #[default]
    Nothing,
    Graphs,
    AnyKernel,
}

impl Setting {
    pub fn shares(&mut self, sharing: Sharing) {
        self.sharing = self.sharing.max(sharing);
    }
}

/// The run that a cost is held against.
#[derive(Clone, Copy, Default)]
pub struct Yardstick {
    /// From the card's first work to its last.
    pub working_ns: u64,
    /// The first tenth of the kernels has started by then. What is over before that only sets the run up.
    pub set_up_until_ns: u64,
    /// From then to the card's last work.
    pub steady_ns: u64,
}

/// A sum of times.
#[derive(Clone, Copy, Default)]
pub struct Time {
    pub(super) count: u64,
    pub(super) sum_ns: u64,
    pub(super) longest_ns: u64,
    /// When the last of them began.
    pub(super) last_ns: u64,
}

impl Time {
    pub fn add(&mut self, start_ns: u64, time_ns: u64) {
        self.count += 1;
        self.sum_ns = self.sum_ns.saturating_add(time_ns);
        self.longest_ns = self.longest_ns.max(time_ns);
        self.last_ns = self.last_ns.max(start_ns);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Copies {
    pub count: u64,
    pub bytes: u64,
    /// That the host spent on them while no kernel ran.
    pub time: Time,
}

/// What one line did in a whole run.
#[derive(Default)]
pub struct LineUse {
    pub first_ns: u64,
    pub pageable_uploads: Copies,
    pub pageable_downloads: Copies,
    pub pageable_gb_per_s: Option<f64>,
    pub small: Copies,
    pub small_downloads: u64,
    /// The host's own work after small copies that waited for kernels, which it could have done beside them.
    pub stalls: Time,
    /// Before its calls, with no work on the card and no thread in a call.
    pub pauses: Time,
    /// For each tenth of the kernels, whether such a pause fell in it.
    pub paused_in_tenths: [bool; 10],
    /// Waits that fetched nothing, after which the host only launched more.
    pub bare_waits: u64,
    pub idle_after_waits: Time,
    /// Of its allocations, wherever that was done.
    pub releases: u64,
    /// Those releases that came only after the card had stopped working.
    pub outliving: u64,
    /// In allocating and releasing, while no kernel ran.
    pub allocating: Time,
    /// Allocations that were still live when the card stopped working.
    pub kept: u64,
    pub kept_bytes: u64,
    /// The part of them that is page-locked host memory.
    pub kept_pinned_bytes: u64,
    pub kept_between: Option<[u64; 2]>,
    /// For each tenth of the kernels, whether one of those was made during it.
    pub kept_in_tenths: [bool; 10],
}
